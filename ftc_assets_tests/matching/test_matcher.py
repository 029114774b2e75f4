from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ftc_assets.matching.matcher.answers import Matcher, Query
from ftc_assets.matching.matcher.index import NameIndex, Search
from ftc_assets.matching.matcher.writer import RECORD, build_index

REGISTER = [
    {"id": "GB-COH-09900201", "name": "KESTREL DIGITAL SERVICES LIMITED", "types": ["Company"]},
    {"id": "GB-COH-09900211", "name": "KESTREL DIGITAL SERVICES (HOLDINGS) LIMITED", "types": ["Company"]},
    {"id": "GB-COH-00990123", "name": "QUILLFEATHER PRINT LIMITED"},
    {"id": "GB-COH-09900212", "name": "LARKSPUR ANALYTICS LTD", "formed": date(2021, 3, 1)},
    {"id": "GB-COH-09900213", "name": "HELEN ASHGROVE LIMITED", "postcode": "YO1 9ZA"},
    {"id": "GB-COH-09900214", "name": "VARIOUS LIMITED"},
    {"id": "GB-COH-09900215", "name": "REDACTED LTD"},
    {"id": "GB-COH-09900216", "name": "VANTERRA SYSTEMS LIMITED"},
    {"id": "GB-COH-09900217", "name": "CO-OP-BAKERIES LIMITED"},
    {"id": "GB-COH-09900218", "name": "CIS VANTERRA SYSTEMS LIMITED"},
    {"id": "GB-COH-09900219", "name": "WDRA LIMITED", "postcode": "LS1 9ZB"},
    {"id": "GB-CHC-9000007", "name": "FENWICK AND HARBY HEALTH FORUM"},
    {"id": "GB-LAE-ZZC", "name": "Harbyminster City Council"},
    {"id": "GB-CHC-9000001", "name": "GIVING TOGETHER", "alternate_names": ["WESSEX GIVERS"], "types": ["Charity"]},
    {"id": "GB-COH-09900101", "name": "GT WESSEX LTD", "body_id": "GB-CHC-9000001", "body_name": "GIVING TOGETHER"},
    {"id": "GB-CHC-9000002", "name": "TŶ GOBAITH MÔN"},
    {"id": "GB-CHC-9000003", "name": "ST ALDHELM'S VILLAGE HALL", "postcode": "DT9 9ZG", "types": ["Charity"]},
    {"id": "GB-CHC-9000004", "name": "ST ALDHELM'S VILLAGE HALL", "postcode": "NR1 9ZT", "types": ["Hall"]},
    {"id": "GB-CHC-9000005", "name": "SUE HOLLOWELL"},
    {"id": "GB-CHC-9000006", "name": "WHARFEDALE HOSPITALS NHS FOUNDATION TRUST CHARITABLE FUND"},
    {"id": "GB-CHC-990124", "name": "ERNE ANGLING TRUST"},
    {"id": "GB-COH-00990124", "name": "CAXTON BINDERY LIMITED"},
    {"id": "GB-NIC-109901", "name": "Lagan Valley Mediation"},
    {"id": "GB-NHS-RZZ", "name": "WHARFEDALE HOSPITALS NHS FOUNDATION TRUST"},
    {"id": "GB-GOR-D991", "name": "Department for Coast and Rivers", "alternate_names": ["DfCR"]},
    {"id": "GB-LAE-ZZA", "name": "Calderbridge Metropolitan Borough Council"},
    {"id": "GB-LAE-ZZB", "name": "Fenshire County Council"},
    {"id": "GB-SHPE-00ZZ", "name": "Fenshire County Council", "secondary": True},
    {"id": "GB-HESA-9901", "name": "The University of Wharfedale"},
    {"id": "GB-CASC-0000aa01", "name": "Evergreen Bowling Club"},
    {"id": "GB-COH-09900220", "name": "EVERGREEN LIMITED"},
    {"id": "GB-EDU-990001", "name": "Moor Lane Primary School", "active": False, "closed": date(2015, 8, 31)},
    {"id": "GB-EDU-990002", "name": "Moor Lane Primary School", "active": True},
]


@pytest.fixture(scope="module")
def matcher(tmp_path_factory):
    path = tmp_path_factory.mktemp("index") / "names.index"
    build_index([pa.Table.from_pylist(REGISTER, RECORD.arrow)], path)
    return Matcher(path)


def matched(matcher, *query, **details):
    (answer,) = matcher.match([Query(*query, **details)])
    return answer.best.id if answer.status == "matched" else None


@pytest.mark.parametrize(
    ("name", "org_id"),
    [
        ("Kestrel Digital Services Ltd.", "GB-COH-09900201"),
        ("KESTREL DIGITAL SVCS LTD", "GB-COH-09900201"),
        ("KESTREL DIGITAL SERVICES LTD T/A KESTREL CLOUD", "GB-COH-09900201"),
        ("KESTREL DIGITAL SERVICES LTD C/O QUILLFEATHER PRINT LIMITED", "GB-COH-09900201"),
        ("1004522 - KESTREL DIGITAL SERVICES LIMITED", "GB-COH-09900201"),
        ("Kestrel Digital Services (Holdings) Ltd", "GB-COH-09900211"),
        ("QUILLFEATHER PRINT LIMIT", "GB-COH-00990123"),
        ("QUILLFEATHER PRINT LTD (BACS)", "GB-COH-00990123"),
        ("Co-op-Bakeries Ltd", "GB-COH-09900217"),
        ("CIS Vanterra Systems Ltd", "GB-COH-09900218"),
        ("Ty Gobaith Mon", "GB-CHC-9000002"),
        ("WHARFEDALE HOSPITALS NHS FT", "GB-NHS-RZZ"),
        ("WHARFEDALE HOSPITALS NHS FOUNDATION TR", "GB-NHS-RZZ"),
        ("WHARFEDALE HOSPTIALS NHS FOUNDATION TRUST", "GB-NHS-RZZ"),
        ("DEPT FOR COAST & RIVERS (DFCR)", "GB-GOR-D991"),
        ("DEPARTMENT FOR COAST AND RIVERS CBA033", "GB-GOR-D991"),
        ("DFCR", "GB-GOR-D991"),
        ("DFCR RECEIPTS", "GB-GOR-D991"),
        ("WHARFEDALE UNIVERSITY OF", "GB-HESA-9901"),
        ("CALDERBRIDGE COUNCIL", "GB-LAE-ZZA"),
        ("CALDERBRIDGE MBC", "GB-LAE-ZZA"),
        ("FENSHIRE CC", "GB-LAE-ZZB"),
        ("CITY OF HARBYMINSTER", "GB-LAE-ZZC"),
        ("FENWICKANDHARBY HEALTH FORUM", "GB-CHC-9000007"),
        ("FENWICK & HARBY HLTH FORUM", "GB-CHC-9000007"),
        ("FENWICKAA ANDAA HARBYAA HEALTHAA FORUM", "GB-CHC-9000007"),
        ("NHS0000RZZ01 : Wharfedale Hospitals NHS FT", "GB-NHS-RZZ"),
        ("Rzz Ft : Wharfedale Hospitals Nhs Ft", "GB-NHS-RZZ"),
        ("004512FENSHIRE COUNTY COUNCIL", "GB-LAE-ZZB"),
        ("FOUNDATION TRUST QUILLFEATHER PRINT LTD", "GB-COH-00990123"),
        ("Sue Hollowell", "GB-CHC-9000005"),
    ],
)
def test_a_name_is_found_as_ledgers_write_it(matcher, name, org_id):
    assert matched(matcher, name) == org_id


@pytest.mark.parametrize("name", ["Wessex Givers", "Giving Together", "GT Wessex Limited", "GB-COH-09900101"])
def test_every_name_and_id_of_a_body_gives_its_preferred_id_and_name(matcher, name):
    (answer,) = matcher.match([Query(name)])
    assert (answer.status, answer.best.id, answer.best.name) == ("matched", "GB-CHC-9000001", "GIVING TOGETHER")


@pytest.mark.parametrize(
    ("cell", "org_id"),
    [
        ("109901", "GB-NIC-109901"),
        ("NIC109901", "GB-NIC-109901"),
        ("nic 109901", "GB-NIC-109901"),
        ("990123", "GB-COH-00990123"),
        ("990123.0", "GB-COH-00990123"),
        ("00990124", "GB-COH-00990124"),
        ("gb-nhs-rzz", "GB-NHS-RZZ"),
        ("990124", None),
        ("GB-CHC-9999999", None),
    ],
)
def test_an_id_or_number_is_looked_up_unless_two_registers_have_it(matcher, cell, org_id):
    assert matched(matcher, cell) == org_id


def test_namesakes_are_held_back_and_the_reason_names_the_other(matcher):
    (answer,) = matcher.match([Query("St Aldhelms Village Hall")], limit=5)
    first, second = answer.candidates[:2]
    assert answer.status == "review"
    assert first.score == second.score <= 0.5
    assert second.id in answer.reason


def test_a_crowd_of_namesakes_is_not_reported_as_nothing_close(tmp_path):
    build_index([pa.table({"id": list("abcdefgh"), "name": ["Parish Hall"] * 8})], tmp_path / "index")
    (answer,) = Matcher(tmp_path / "index").match([Query("Parish Hall")])
    assert (answer.status, answer.reason) == ("none", "Several bodies have this name, and nothing tells them apart.")


def test_a_short_common_name_is_not_taken_for_a_body_with_a_similar_one(matcher):
    assert matched(matcher, "EVERGREENS") is None


def test_the_reason_says_when_the_postcodes_differ(matcher):
    (answer,) = matcher.match([Query("WDRA Ltd", "TF10 9ZA")])
    assert "the postcodes differ" in answer.reason


def test_a_postcode_or_a_type_separates_namesakes(matcher):
    assert matched(matcher, "St Aldhelms Village Hall", "nr19zt") == "GB-CHC-9000004"
    assert matched(matcher, "St Aldhelms Village Hall", types=["Charity"]) == "GB-CHC-9000003"


def test_a_closed_body_yields_its_name_unless_it_was_open_when_paid(matcher):
    assert matched(matcher, "Moor Lane Primary School") == "GB-EDU-990002"
    assert matched(matcher, "Moor Lane Primary School", paid_on=date(2012, 1, 1)) is None


def test_a_company_formed_after_the_payment_is_no_candidate(matcher):
    assert matched(matcher, "Larkspur Analytics Ltd", paid_on=date(2021, 3, 1)) == "GB-COH-09900212"
    assert not matcher.match([Query("Larkspur Analytics Ltd", paid_on=date(2021, 2, 28))])[0].candidates


@pytest.mark.parametrize(
    "name", ["", " - ", "REDACTED", "Name withheld", "Various", "SUNDRY CREDITORS", "Mrs H Ashgrove"]
)
def test_what_names_no_body_has_no_candidate(matcher, name):
    (answer,) = matcher.match([Query(name)])
    assert (answer.status, answer.candidates) == ("none", ())
    assert answer.refusal


@pytest.mark.parametrize("name", ["Helen Ashgrove", "Ashgrove, Helen", "Dr Helen Ashgrove", "Vanterra Systems GmbH"])
def test_a_person_or_a_foreign_firm_is_not_taken_for_a_company_of_that_name(matcher, name):
    assert matched(matcher, name) is None


def test_initials_are_not_taken_for_a_company_without_its_form_or_postcode(matcher):
    assert matched(matcher, "WDRA") is None
    assert matched(matcher, "WDRA Ltd") == matched(matcher, "WDRA", "LS1 9ZB") == "GB-COH-09900219"


def test_a_body_is_not_taken_for_its_charity(matcher):
    assert matched(matcher, "Friends of Tŷ Gobaith Môn") is None
    assert matched(matcher, "Fenshire County Council Pension Fund") is None
    assert matched(matcher, "Wharfedale Hospitals NHS PCT") is None


def test_an_answer_depends_neither_on_the_batch_nor_on_other_threads(matcher):
    queries = [Query(record["name"][:-2]) for record in REGISTER]
    with ThreadPoolExecutor(4) as threads:
        alone = list(threads.map(lambda query: matcher.match([query], limit=3)[0], queries))
    assert matcher.match(queries[::-1] * 12, limit=3) == alone[::-1] * 12


@given(st.lists(st.text() | st.text(" ()[]/-:;,&*'\n\x1fACOSTL1"), max_size=8), st.text(max_size=8))
def test_any_text_gets_scores_that_can_be_probabilities(matcher, names, postcode):
    answers = matcher.match([Query(name, postcode) for name in names], limit=10)
    assert len(answers) == len(names)
    assert all(answer.reason and sum(each.score for each in answer.candidates) < 1.001 for answer in answers)


@settings(max_examples=15)
@given(st.lists(st.sampled_from(["base", "own", "both"]), min_size=len(REGISTER), max_size=len(REGISTER)))
def test_an_index_that_extends_another_finds_what_one_file_would(tmp_path_factory, homes):
    def built(name, records, base=None):
        path = tmp_path_factory.getbasetemp() / name
        return path, build_index([pa.Table.from_pylist(records, RECORD.arrow)], path, base)

    placed = list(zip(REGISTER, homes, strict=True))
    stale = {"name": "KESTREL HOSPITALS COUNCIL", "alternate_names": ["WESSEX PRINT"], "types": ["Stale"]}
    base, _ = built("base", [each | (stale if home == "both" else {}) for each, home in placed if home != "own"])
    own, names = built("own", [each for each, home in placed if home != "base"], base)
    whole, all_names = built("whole", REGISTER)
    searches = [Search(each["name"].upper(), "", ()) for each in [*REGISTER, stale, {"name": "WESSEX PRINT"}]]
    split, single = (
        [{(entry, round(share, 9)) for entry, share in found} for found in index.search(searches)]
        for index in (NameIndex(base, own), NameIndex(whole))
    )
    assert (split, names) == (single, all_names)
    assert [NameIndex(base, own).with_id(each["id"]).spelling for each in REGISTER] == [e["name"] for e in REGISTER]


@given(st.lists(st.text(max_size=20), min_size=1, max_size=6))
def test_any_names_can_be_indexed_and_read_back(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "any.index"
    ids = [f"id-{number}" for number in range(len(names))]
    build_index([pa.table({"id": ids, "name": names, "postcode": names})], path)
    assert [Matcher(path).body(each).name for each in ids] == [name.replace("\x1f", " ") for name in names]
