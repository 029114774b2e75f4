"""Who a holder is, and whether it is a parent."""

import csv
import json

import pytest

from ftc_assets.linkage.steps import IDENTITY
from ftc_assets.pipeline.attempt import rebuild
from ftc_assets.settings import Settings
from ftc_assets_tests.support.corpus import expected, real_file, real_files
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.ownership import MAJORITY, form_groups, holding, offer_companies, offer_snapshot
from ftc_assets_tests.support.publishers import Publishers

TERN, BOARD, QUARTER = "GB-COH-02786492", "right-to-appoint-and-remove-directors", "voting-rights-25-to-50-percent"
COMPANIES = [
    ("02786492", "TERN & CO. LIMITED", "OLD TERN LIMITED"),
    ("SC012345", "SKUA PLC"),
    ("IP12345R", "WHARF SOCIETY LIMITED"),
    ("03000001", "TWIN LIMITED"),
    ("03000002", "TWIN LTD"),
    ("03000003", "LATECOMER LIMITED", "", "01/02/2020"),
    ("09900106", "ST ALDHELM'S HOSPICE"),
]
# Each case: the holder's name, number and other particulars; then the id that it is given, and how.
HOLDERS = {
    "lost zeros": ("Tern And Co Ltd", "2786492", {}, TERN, "number and name"),
    "spaced prefix": ("Skua Plc", "sc 12345", {}, "GB-COH-SC012345", "number and name"),
    "society": ("Wharf Society Ltd", "IP12345R", {}, "GB-COH-IP12345R", "number and name"),
    "former name": ("Old Tern Limited", "02786492", {}, TERN, "number and name"),
    "other name in the UK": ("Gull Ltd", "2786492", {"country": "England & Wales"}, TERN, "number"),
    "misspelt UK": ("Gull Ltd", "2786492", {"country": "Untied Kingdom"}, TERN, "number"),
    "Northern Ireland": ("Gull Ltd", "NI1", {"country": "N. Ireland"}, "GB-COH-NI000001", "number"),
    "other name and no country": ("Gull Ltd", "02786492", {"country": "Not Specified/Other"}, None, None),
    "padded and unknown": ("Gull Inc", "5786925", {}, None, None),
    "whole but unknown": ("Gull Ltd", "05786925", {}, "GB-COH-05786925", "number"),
    "foreign country": ("Tern & Co Ltd", "2786492", {"country": "Delaware"}, None, None),
    "country that holds a UK one": ("Gull Pty", "2786492", {"country": "New South Wales"}, None, None),
    "Ireland": ("Gull Ltd", "2786492", {"country": "Ireland"}, None, None),
    "foreign place": ("Tern & Co Ltd", "2786492", {"country": "Uk", "place": "Jersey Registry"}, None, None),
    "foreign address": ("Tern & Co Ltd", None, {"address": {"country": "Switzerland"}}, None, None),
    "hyphen": ("Gull Ltd", "27-86492", {"country": "England"}, None, None),
    "German number": ("Gull Gmbh", "HRB 6684", {"country": "England"}, None, None),
    "no number": ("Tern & Co Limited", "N/A", {}, TERN, "name"),
    "another legal form": ("Skua Ltd", None, {}, None, None),
    "shared name": ("Twin Ltd", None, {}, None, None),
    "name taken over since": ("Latecomer Ltd", None, {}, None, None),
    "charity number": (
        "St Aldhelm's Hospice",
        "CHARITY",
        {"place": "Charity Commission"},
        "GB-COH-09900106",
        "number and name",
    ),
    "unknown charity": ("Gull Trust", "2786492", {"country": "England", "place": "Charity Commission"}, None, None),
    "mutuals register": ("Gull Society", "2786492", {"country": "England", "place": "Fca"}, None, None),
}
# Each case: the natures of control of two holders, and which is the parent.
CONTROL = {
    "shares": ([MAJORITY, QUARTER], [QUARTER], ["A"]),
    "votes": (["voting-rights-50-to-75-percent"], [BOARD], ["A"]),
    "as a firm": ([f"{MAJORITY}-as-firm"], [QUARTER], ["A"]),
    "as a trustee": ([f"{MAJORITY}-as-trust", f"{BOARD}-as-trust"], [QUARTER], []),
    "partnership": (
        ["right-to-share-surplus-assets-75-to-100-percent-limited-liability-partnership"],
        [QUARTER],
        ["A"],
    ),
    "board alone": ([BOARD], [QUARTER], ["A"]),
    "joint venture": ([BOARD, QUARTER], [QUARTER], []),
    "two boards": ([BOARD], [BOARD], []),
    "two majorities": ([MAJORITY], [MAJORITY], []),
    "influence": (["significant-influence-or-control"], ["a-new-code"], []),
}


def child(case):
    return f"{80_000_000 + [*HOLDERS, *CONTROL].index(case)}"


@pytest.fixture(scope="module")
def filed(tmp_path_factory):
    server = Publishers()
    ftc = Ftc(tmp_path_factory.mktemp("owners") / "store", server.url)
    server.serve_sample("ccew")
    offer_companies(server, *COMPANIES)
    ftc.build("companies", "ccew", only=True)
    charity = ftc.value("SELECT id[8:] FROM organisation WHERE companyNumber = '09900106' AND spider = 'ccew'")
    lines = [holding(child(case), name, number, **rest) for case, (name, number, rest, *_) in HOLDERS.items()]
    for case, (first, second, _) in CONTROL.items():
        lines += [holding(child(case), "A", None, *first), holding(child(case), "B", None, *second)]
    lines += [
        holding("81000001", "Skua Plc", "SC012345", ceased_on="0224-01-01"),
        holding("81000001", "Twin Ltd", "03000001", ceased=True),
        holding("81000001", "Tern & Co Ltd", "02786492", notified_on="9999-12-31"),
        holding("81000001", "Old Tern Limited", "2786492"),
        holding("81000002", "Tern & Co Ltd", "81000002", country="England"),
        holding("81000003", "Itself Ltd", "81000003", country="England"),
        holding("OE000001", "Tern & Co Ltd", "02786492", kind="corporate-entity-beneficial-owner"),
        holding("81000004", "St Aldhelm's Hospice", "09900106"),
        json.dumps({"company_number": "02786492", "data": {"kind": "exemptions", "exemptions": {}}}),
    ]
    offer_snapshot(server, [line.replace("CHARITY", charity) for line in lines])
    ftc.build("ownership", only=True)
    server.close()
    with ftc.environment():
        assert rebuild([IDENTITY], Settings.load()) is None
    form_groups(ftc)
    ftc.holdings = ftc.sql("FROM ownership")
    return ftc


def holdings_in(filed, number):
    return [row for row in filed.holdings if row["child_id"] == f"GB-COH-{number}"]


@pytest.mark.parametrize("case", HOLDERS)
def test_a_holder_gets_an_id_only_on_evidence(filed, case):
    (row,) = holdings_in(filed, child(case))
    assert (row["owner_id"], row["found_by"], row["relationship"]) == (*HOLDERS[case][3:], "parent")


@pytest.mark.parametrize("case", CONTROL)
def test_only_the_one_holder_in_control_is_a_parent(filed, case):
    rows = holdings_in(filed, child(case))
    assert len(rows) == 2
    assert [row["owner_name"] for row in rows if row["relationship"] == "parent"] == CONTROL[case][2]


def test_ceased_and_repeated_filings_do_not_rival_the_parent_and_a_wild_date_costs_only_itself(filed):
    assert [(row["owner_id"], row["relationship"]) for row in holdings_in(filed, "81000001")] == [(TERN, "parent")]
    dates = "SELECT [count(*), count(notified), count(ceased_on), sum(ceased::INT)] FROM filed_holding"
    assert filed.value(f"{dates} WHERE child_id = 'GB-COH-81000001'") == [4, 3, 0, 2]


def test_a_company_that_files_its_own_number_does_not_own_itself(filed):
    assert [row["owner_id"] for number in ("81000002", "81000003") for row in holdings_in(filed, number)] == [
        TERN,
        None,
    ]


def test_exemptions_and_overseas_entities_give_no_owner_and_unknown_codes_are_counted(filed):
    assert not holdings_in(filed, "OE000001") + holdings_in(filed, "02786492")
    assert "a-new-code (1)" in filed.value("SELECT log FROM scrape WHERE spider = 'ownership'")


def test_a_charity_heads_its_trading_companies_without_being_one_body_with_them(filed):
    charity = filed.value("SELECT preferred_id FROM linked_organisation WHERE org_id = 'GB-COH-09900106'")
    assert charity.startswith("GB-CHC-")
    members = [member["id"] for member in filed.json("group", charity)]
    assert members == [charity, f"GB-COH-{child('charity number')}", "GB-COH-81000004"]


@pytest.mark.slow
@pytest.mark.parametrize("with_register", [True, False])
def test_real_filings_give_the_expected_parents_and_tops(ftc, publishers, with_register):
    rows = expected("ownership")
    if with_register:
        offer_companies(publishers, *list(csv.reader(real_file("ownership/psc-groups-companies.csv").open()))[1:])
        ftc.build("companies", only=True)
    offer_snapshot(publishers, *(file.read_text("utf-8").splitlines() for file in real_files("ownership/*.txt")))
    ftc.build("ownership", only=True)
    form_groups(ftc)
    parents = dict(ftc.column("SELECT [child_id, owner_id] FROM ownership WHERE relationship = 'parent'"))
    tops = dict(ftc.column("SELECT [org_id, top_id] FROM group_member WHERE depth > 0"))
    assert {row["child"]: parents.get(row["child"]) or "" for row in rows} == {r["child"]: r["parent"] for r in rows}
    rebuilt = [row for row in rows if row["file"] == "psc-groups-rebuilt.txt"]
    assert {row["child"]: tops.get(row["child"], "") for row in rebuilt} == {r["child"]: r["top"] for r in rebuilt}
    abroad = ftc.column("SELECT child_id[8:] FROM ownership WHERE abroad ORDER BY 1")
    assert abroad == ["01507964", "02847483", "03977902", "07102351"]
    assert "a company with no owner here may have one" in ftc.value("SELECT log FROM scrape WHERE spider = 'ownership'")
