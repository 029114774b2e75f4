import pyarrow as pa
import pytest

import ftc_assets
from ftc_assets.errors import FtcError
from ftc_assets.schema.postcodes import LISTED_POSTCODE
from ftc_assets.schema.search import BODY_ENTRY, COMPANY_ENTRY
from ftc_assets.search.finder import Filters, search
from ftc_assets.storage.draft import Draft
from ftc_assets.web import editions
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.identity import company, publish, record, relink

CHARITY = {"organisationType": ["Registered Charity"], "spider": "ccew", "source": "ccew"}
IN_DOVER = {"postalCode": "CT14 9ZA", "location": [{"geoCode": "E07000108"}]}
RECORDS = [
    record("GB-CHC-9000001", "Giving Together", "GB-COH-09900101", alternateName=["Wessex Givers"], **CHARITY),
    record("GB-COH-09900101", "GIVING TOGETHER LIMITED", **IN_DOVER),
    record("GB-CHC-9000002", "Tŷ Gobaith Môn", "GB-COH-09900102", **CHARITY),
    record("GB-CHC-9000003", "St Aldhelm’s B.B.C. Choir", **CHARITY),
    record("GB-CHC-9000004", "The Harbour", postalCode="CT1 9ZZ", **CHARITY),
    record("GB-CHC-9000005", "Harbour Rescue", latestIncome=900, **CHARITY, **IN_DOVER),
    record("GB-CHC-9000006", "Harbour Arts", latestIncome=5, **CHARITY),
    record("GB-CHC-9000007", "Belfast Harbour Singers", latestIncome=99_000, **CHARITY),
    record("GB-EDU-990001", "Harbour School", active=False, spider="schools_gias", source="gias"),
]
COMPANIES = [
    company("09900101", "GIVING TOGETHER LIMITED"),
    company("09900102", "HOPE HOUSE LTD"),
    company("09900201", "HARBOUR PLUMBING LTD", previous_names=["QUAYSIDE PIPES LTD"], postcode="CT14 1AA"),
]
DEAL = {"postcode": "CT14 1AA", "rgn": "E12000008", "cty": "E10000016", "laua": "E07000108", "ward": "E05012883"}
HARBOURS = ["The Harbour", "Harbour Rescue", "Harbour Arts", "Belfast Harbour Singers", "Harbour School"]


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    ftc = Ftc(tmp_path_factory.mktemp("indexed"))
    publish(ftc, RECORDS, companies=COMPANIES)
    ftc.store.update("places", lambda _: Draft("", tables={LISTED_POSTCODE: [pa.Table.from_pylist([DEAL])]}))
    relink(ftc, index=True)
    return ftc


@pytest.fixture(scope="module")
def database(indexed):
    with indexed.environment():
        return ftc_assets.connect()


def names(database, text, **filters):
    return [hit["name"] for hit in search(database, text, Filters(**filters)).hits]


@pytest.mark.parametrize(
    ("text", "org_id"),
    [
        *((text, "GB-CHC-9000001") for text in ("Wessex Givers", "giving together", "toge giv", "Giving Together Lim")),
        *((text, "GB-CHC-9000002") for text in ("ty gobaith mon", "MÔN", "hope house", "gb-coh-9900102")),
        *((text, "GB-CHC-9000003") for text in ("st. aldhelm's", "aldhelms bbc")),
        ("quayside", "GB-COH-09900201"),
    ],
)
def test_any_name_of_any_record_gives_one_hit_under_the_preferred_id(database, text, org_id):
    assert [hit["id"] for hit in search(database, text).hits] == [org_id]


def test_a_hit_by_a_former_name_gives_both_names(indexed):
    (hit,) = indexed.json("search", "wessex")
    assert (hit["name"], hit["matched_name"]) == ("Giving Together", "Wessex Givers")


def test_the_exact_name_comes_first_then_live_and_large_bodies_then_other_companies(database):
    assert names(database, "harbour") == [*HARBOURS, "HARBOUR PLUMBING LTD"]


def test_pages_neither_repeat_nor_skip(indexed, database):
    pages = [indexed.json("search", "harbour", "--limit", 4, "--page", page) for page in (1, 2, 3)]
    assert [hit["name"] for page in pages for hit in page] == names(database, "harbour")
    assert search(database, "harbour", offset=100).total == 6


@pytest.mark.parametrize(
    ("text", "filters", "found"),
    [
        ("harbour", {"active": False}, ["Harbour School"]),
        ("harbour", {"registers": ["GIAS"]}, ["Harbour School"]),
        ("harbour", {"types": ["registered-charity"]}, HARBOURS[:4]),
        ("harbour", {"types": ["Private Limited Company"]}, ["HARBOUR PLUMBING LTD"]),
        ("harbour", {"postcode": "ct1"}, ["The Harbour"]),
        ("harbour", {"postcode": "CT14"}, ["Harbour Rescue", "HARBOUR PLUMBING LTD"]),
        ("harbour", {"postcode": "ct149za"}, ["Harbour Rescue"]),
        ("harbour", {"postcode": "C"}, []),
        ("harbour", {"postcode": "ct", "types": ["Private Limited Company"]}, ["HARBOUR PLUMBING LTD"]),
        ("harbour", {"postcode": "CT14 1"}, ["HARBOUR PLUMBING LTD"]),
        *(("harb plum", {"areas": [code, "E07000001"]}, ["HARBOUR PLUMBING LTD"]) for code in list(DEAL.values())[1:]),
        ("plumbing", {"areas": ["W07000108", "E07000016", "Wales"]}, []),
        ("", {"areas": ["e07000108"], "types": ["Registered Charity"]}, ["Harbour Rescue", "Giving Together"]),
    ],
)
def test_filters_narrow_by_any_of_a_bodys_records(database, text, filters, found):
    assert names(database, text, **filters) == found


@pytest.mark.parametrize("text", ["%", "'; DROP TABLE company; --", "\0", "$text \\ \udc80", "x" * 5000])
def test_odd_text_finds_nothing_and_is_no_filter(database, text):
    assert names(database, text) == []
    for kind in ("types", "areas", "registers"):
        with pytest.raises(FtcError):
            names(database, "harbour", **{kind: [text]})


def test_a_bad_postcode_or_an_essay_is_refused(indexed):
    assert "is not a postcode" in indexed("search", "harbour", "--postcode", "Dover").stderr
    assert "at most 40" in indexed("search", "word " * 41).stderr


@pytest.mark.slow
def test_search_sees_a_load_that_the_index_has_not_caught_up_with(ftc, monkeypatch):
    publish(ftc, RECORDS, companies=COMPANIES)
    assert [hit["name"] for hit in ftc.json("search", "harbour")] == [*HARBOURS, "HARBOUR PLUMBING LTD"]
    relink(ftc, index=True)
    publish(ftc, [*RECORDS, record("GB-CHC-9000008", "Hope Valley Newcomers")], companies=COMPANIES)
    assert [hit["id"] for hit in ftc.json("search", "hope")] == ["GB-CHC-9000008", "GB-CHC-9000002"]

    monkeypatch.setattr(editions, "MOST_ROWS_SEARCHED_WITHOUT_AN_INDEX", 5)
    assert names(editions.Editions(ftc.store).current.cursor(), "hope") == ["Tŷ Gobaith Môn"]


@pytest.mark.slow
def test_search_answers_alike_while_only_the_index_of_companies_is_current(ftc):
    def answers():
        with ftc.environment():
            database = ftc_assets.connect()
            return [search(database, *question) for question in questions]

    questions = [
        *((text,) for text in ("harbour", "hope house", "quayside", "giving together")),
        ("", Filters(["private-limited-company"])),
        ("harb", Filters(postcode="CT14")),
        *((number, Filters(active=True)) for number in ("9000002", "09900201")),
    ]
    publish(ftc, RECORDS[:-1], companies=COMPANIES)
    relink(ftc, index=True)
    publish(ftc, RECORDS, companies=COMPANIES)
    relink(ftc)
    manifest, behind = ftc.store.manifest(), answers()
    assert manifest.files_of(COMPANY_ENTRY)
    assert not manifest.files_of(BODY_ENTRY)

    relink(ftc, index=True)
    assert all(found.total for found in behind)
    assert behind == answers()


def test_a_body_with_many_matching_names_leaves_room_for_the_others(ftc):
    names_of_one = [f"Harbour Quay {number}" for number in range(20)]
    crowding = record("GB-CHC-9000008", "Harbour Quay", alternateName=names_of_one, latestIncome=9_000_000)
    publish(ftc, [crowding, RECORDS[5]], companies=[company("09900202", "HARBOUR HARBOURS LTD")])
    with ftc.environment():
        found = search(ftc_assets.connect(), "harb", limit=2)
    assert ([hit["name"] for hit in found.hits], found.total) == (["Harbour Quay", "Harbour Rescue"], 3)


def test_a_non_profit_company_is_found_once(sample):
    non_profit = "SELECT {} FROM organisation WHERE spider = 'companies' ORDER BY id LIMIT 1"
    name, org_id = (sample.value(non_profit.format(column)) for column in ("name", "id"))
    assert [hit["id"] for hit in sample.json("search", name)] == [sample.json("show", org_id)[0]["id"]]
