"""Reading one file of grants, through `ftc parse`."""

import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ftc_assets.reading import extents
from ftc_assets.sources.grants.stated_ids import register_id
from ftc_assets_tests.support.files import saved
from ftc_assets_tests.support.grants import as_csv, as_workbook, grant, rows


@pytest.fixture
def read(ftc):
    def read(content, *columns, name="download"):
        grants = ftc.parse("grants", saved(name, content))
        return [tuple(one[name] for name in columns) if columns[1:] else one[columns[0]] for one in grants]

    return read


def test_ids_are_mended_only_where_one_meaning_is_possible(read):
    meanings = {
        "GB-COH-7398812": "GB-COH-07398812",
        "GB-SC-017242": "GB-SC-SC017242",
        "GB-SC-SCO44652": "GB-SC-SC044652",
        "GB-CHC-SC035154": "GB-SC-SC035154",
        "GB-NIC-NIC101848": "GB-NIC-101848",
        "GB-CHC- 1153055": "GB-CHC-1153055",
        "gb-lae-trf": "GB-LAE-TRF",
        **dict.fromkeys(("360G-ant-org-1", "360g-ant-org-1", "GB-COH-", "GB-CHC-24377R", "GB-NIC-XR16403", "DUMMY01")),
        **dict.fromkeys(("GB-CHC-1075920:org-41512", "GB-CHC-1075920-1", "GB-CHC-01157343", "GB-COH-00000000")),
        **dict.fromkeys(("3134175", "GB452364554")),
    }
    content = as_csv(*(grant(number, org_id=stated) for number, stated in enumerate(meanings)))
    assert dict(read(content, "recipient_stated_id", "recipient_org_id")) == meanings


@given(st.sampled_from(["GB-CHC-", "GB-SC-", "GB-COH-", "GB-NIC-", ""]), st.text("0123456789SCONIR :-/.", max_size=12))
def test_a_mended_id_needs_no_more_mending(scheme, number):
    if mended := register_id(scheme + number):
        assert register_id(mended) == mended


def test_the_charity_number_and_then_the_company_number_stand_in_for_a_funders_own_id(read):
    def numbered(number, charity, company):
        numbers = {"Recipient Org:Charity Number": charity, "Recipient Org:Company Number": company}
        return grant(number, org_id="360G-ant-org", more=numbers)

    sheet = rows(numbered(1, 1146058.0, 493550.0), numbered(2, "n/a", 493550), numbered(3, 102334, 0))
    assert read(as_workbook({"x": sheet}), "recipient_org_id", "recipient_company_id") == [
        ("GB-CHC-1146058", "GB-COH-00493550"),
        ("GB-COH-00493550", None),
        ("GB-NIC-102334", None),
    ]


def test_titles_are_matched_whole_whatever_their_case_spaces_index_or_code_page(read):
    text = "Amount Awarded - website,Amount Applied For,identifier,RECIPIENT ORG:0:NAME,AmountAwarded\n9,8,a,Café,£7\n"
    assert read(text.encode("cp1252"), "id", "recipient_name", "amount", "currency") == [("a", "Café", 7, "GBP")]


def test_child_sheets_and_continued_rows_add_to_a_grant(read):
    sheets = {
        "Meta": [["Identifier", "Amount Awarded"], ["Title", "All"]],
        "Programme": [["Identifier", "Grant Programme:Title"], ["360G-ant-2", "Arts"]],
        "2023": rows(grant(1), {"Identifier": "360G-ant-1", "Recipient Org:Postal Code": "sw1h0tl"}),
        "2024": rows(grant(2)),
        "#Notes": rows(grant(3)),
    }
    found = read(as_workbook(sheets), "id", "programme", "recipient_postcode")
    assert found == [("360G-ant-1", None, "SW1H 0TL"), ("360G-ant-2", "Arts", None)]


def test_a_first_row_of_commands_is_obeyed(read):
    titles, *body = rows(grant(1, more={"#Amount Awarded": 5}), grant(2, more={"Identifier": "#2"}))
    sheets = {
        "Meta": [["#", "headerRows 2"]],
        "a": [["#", "skipRows 1"], [*titles, "URL"], titles, ["The grant's id"], *body],
        "b": [["#", "ignore"], titles, *body],
    }
    assert read(as_workbook(sheets), "id", "amount") == [("360G-ant-1", 100), ("#2", 100)]


def test_the_governments_register_is_read_from_its_departments_or_its_awards_and_never_its_schemes(read):
    def award(number, kind):
        more = {"Identifier": f"360G-cabinetoffice-{number}", "Award type": kind, "Managed by: Organisation Name": "X"}
        return grant(more=more)

    sheets = {"#Schemes": rows(grant(9)), "#Awards": rows(award(1, "Organisation"), award(2, "Aggregate"))}
    for content in (sheets, sheets | {"DfT": rows(award(1, "Organisation"))}):
        found = read(as_workbook(content), "id", "register_year", "managed_by", name="register_2024_to_2025.xlsx")
        assert found == [("360G-cabinetoffice-1", "2024-25", "X")]


def test_an_ods_file_is_measured_alike_in_pieces_of_any_size(monkeypatch):
    cell = b'<table:table-cell table:number-columns-repeated="3" office:value-type="float" office:value="1"/>'
    row = b'<table:table-row table:number-rows-repeated="%d">%b</table:table-row>'
    sheet = b"<table:table>" + row % (2, b"") + row % (5, cell) + row % (10**6, b"") + b"</table:table>"
    for size in (7, 2**20):
        monkeypatch.setattr(extents, "_CHUNK_BYTES", size)
        with saved("content.xml", b"<body>" + sheet * 2).open("rb") as content:
            assert extents._ods_span(content) == 2 * 7 * 3


def test_dates_keep_their_day_and_a_grant_outlives_an_unreadable_one(read):
    days = ["2020-03-31T23:30:00-05:00", "18/07/2012 00:00", "01/02/2012", date(2019, 5, 6), "02/2010"]
    sheet = rows(
        *(grant(n, more={"Award Date": day, "Planned Dates:End Date": "2019-05"}) for n, day in enumerate(days))
    )
    awarded, ends = zip(*read(as_workbook({"x": sheet}), "awarded", "ends"), strict=True)
    assert (awarded, set(ends)) == (("2020-03-31", "2012-07-18", "2012-02-01", "2019-05-06", None), {"2019-05"})


def test_what_cannot_be_read_or_repeats_is_reported(ftc):
    others = grant(3, more={"Identifier": ""}), {"Identifier": "Total", "Amount Awarded": 110}, {"Identifier": "End"}
    content = as_csv(grant(1, 0), grant(1, 5), grant(1, 5), grant(2, "tbc"), *others)
    result = ftc("parse", "grants", saved("a.csv", content))
    told = " ".join(result.stderr.split())
    assert [json.loads(line)["amount"] for line in result.stdout.splitlines()] == [0, 5, 5, None]
    assert all(words in told for words in ("1 that differ and count, and 1 copies", "'tbc'", "`Identifier`: 2 rows"))


def test_nothing_personal_is_read(ftc):
    private = {"Title": "For Jo Bloggs", "Description": "Jo Bloggs is ill", "Recipient Org:Postal Code": "SW1H 0TL"}
    contact = {"Description": "Ask bloggs@fen.example", "URL": "http://fen.example/?bloggs@fen.example"}
    content = as_csv(
        grant(1, 10, name="", more=private | {"Recipient Ind:Name": "Jo Bloggs"}),
        grant(2, 20, name="Mrs Jo Bloggs", org_id="360G-ant-bloggs", more=private),
        grant(3, 30, name="Individual", more=private),
        grant(4, 40, name="Fen Choir c/o J Bloggs", more=contact | {"Recipient Org:Street Address": "1 Bloggs Row"}),
        grant(5, 50, name="Mrs Smith Trust"),
        grant(6, 60, name="MS Therapy Bedford"),
    )
    grants = ftc.parse("grants", saved("a.csv", content))
    assert not any(word in json.dumps(grants).lower() for word in ("bloggs", "sw1h"))
    names = [None, None, None, "Fen Choir", "Mrs Smith Trust", "MS Therapy Bedford"]
    assert [(one["amount"], one["recipient_name"]) for one in grants] == [*zip(range(10, 70, 10), names, strict=True)]


def test_json_is_read_from_a_package_or_a_page_of_the_api(read):
    one = {"id": 7, "amountAwarded": "1,200", "regrantType": "FRG010", "recipientOrganization": [{"name": "Fen"}]}
    person = {"id": "b", "amountAwarded": 5.5, "title": "Jo", "recipientIndividual": {"id": "x"}, "plannedDates": []}
    for content in ({"version": 1, "grants": [one, person]}, {"results": [{"data": one}, {"data": person}]}):
        found = read(json.dumps(content), "id", "amount", "regrant_type", "recipient_name", "title")
        assert found == [("7", 1200, "FRG010", "Fen", None), ("b", 5.5, None, None, None)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("<html>Moved</html>", "HTML"), ("url\nhttp://a.example\n", "Amount Awarded"), ('{"grants": [{', "cut short")],
)
def test_a_file_without_grants_is_refused_with_its_cause(ftc, content, cause):
    result = ftc("parse", "grants", saved("a.csv", content))
    assert result.exit_code == 1
    assert cause in " ".join(result.stderr.split())
