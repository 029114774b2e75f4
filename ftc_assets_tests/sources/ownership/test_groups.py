"""Groups, what they were paid, and people's decisions about them."""

import csv
import json
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ftc_assets.sources.ownership.groups import place_in_trees
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.ownership import form_groups, holding, offer_companies, offer_snapshot
from ftc_assets_tests.support.publishers import Publishers
from ftc_assets_tests.support.website import Site

NAMES = {
    "07000001": "HALCYON PLC",
    "07000002": "HALCYON BUSINESS SERVICES LIMITED",
    "07000003": "ORMSKIRK TELEMETRY LIMITED",
    "07000004": "QUAYSIDE VENTURE LIMITED",
    "07000005": "BRAMBLING PRINT LIMITED",
}
TOP, MIDDLE, LEAF, VENTURE, STRANGER = (f"GB-COH-{number}" for number in NAMES)
PAYMENTS = """Date,Supplier,Amount,Currency
01/04/2025,Halcyon Business Services Ltd,60000,GBP
02/04/2026,Halcyon Business Services Ltd,50000,GBP
03/04/2026,Halcyon Business Services Ltd,700,USD
04/04/2026,Ormskirk Telemetry Ltd,30000,GBP
05/04/2026,Quayside Venture Ltd,120000,GBP
06/04/2026,Brambling Print Ltd,26000,GBP
07/04/2026,Halcyon Pension Solutions,27000,GBP
08/04/2026,Fulmar Lantern Hire,28000,GBP
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder, server = tmp_path_factory.mktemp("groups"), Publishers()
    ftc = Ftc(folder / "store", server.url)
    offer_companies(server, *NAMES.items())
    lines = [
        holding("07000001", "Halcyon, Inc.", "7000005", country="Delaware"),
        holding("07000002", "Halcyon Plc", "07000001"),
        holding("07000003", "Halcyon Business Services Ltd", "07000002"),
        holding("07000004", "Halcyon Plc", "07000001", "voting-rights-25-to-50-percent"),
        holding("07000005", "Halcyon Plc", "07000001", ceased_on="2020-01-01"),
    ]
    offer_snapshot(server, lines)
    ftc.build("companies", "ownership", only=True)
    server.close()
    (folder / "paid.csv").write_text(PAYMENTS)
    assert ftc("add", "spending", folder / "paid.csv", "--publisher", "hm-treasury").exit_code == 0
    ftc.build("companies", "spending", offline=True)
    return ftc


@pytest.fixture
def own(built, tmp_path):
    return Ftc(shutil.copytree(built.home, tmp_path / "own"))


def pounds(rows, key):
    return {row[key]: float(row["amount"]) for row in rows if row["currency"] == "GBP"}


def members(ftc, head):
    return [member["id"] for member in ftc.json("group", head)]


def walked_top(parents, node):
    trail = []
    while node >= 0 and node not in trail:
        trail.append(node)
        node = parents[node]
    top = trail[-1] if node < 0 else min(trail[trail.index(node) :])
    return trail[: trail.index(top) + 1]


@settings(max_examples=200)
@given(st.integers(0, 25).flatmap(lambda n: st.lists(st.integers(-1, max(n - 1, -1)), min_size=n, max_size=n)))
def test_groups_agree_with_walking_up_from_each_company(parents):
    placed = place_in_trees(np.array(parents, np.int64))
    trails = [walked_top(parents, node) for node in range(len(parents))]
    assert placed["top"].tolist() == [trail[-1] for trail in trails]
    assert placed["depth"].tolist() == [len(trail) - 1 for trail in trails]
    for node, (top, first, below) in enumerate(zip(placed["top"], placed["position"], placed["below"], strict=True)):
        span = (placed["top"] == top) & (placed["position"] >= first) & (placed["position"] <= first + below)
        assert np.flatnonzero(span).tolist() == [other for other, trail in enumerate(trails) if node in trail]


def test_a_long_chain_reaches_its_top_and_a_cycle_is_cut_and_marked(ftc, publishers):
    links = [*((n + 1, n) for n in range(1, 80)), (101, 102), (102, 103), (103, 101), (104, 103)]
    offer_snapshot(publishers, [holding(f"{child:08}", f"Co {n}", f"{n:08}", country="Uk") for child, n in links])
    ftc.build("ownership", only=True)
    form_groups(ftc)
    tops = ftc.column("SELECT (top_id[8:]::INT, count(*), max(depth)) FROM group_member GROUP BY top_id ORDER BY 1")
    assert tops == [(1, 80, 79), (101, 4, 2)]
    assert "which a member owns in turn" in ftc("group", "00000101").stdout


def test_a_groups_payments_have_a_line_for_each_member_and_say_what_is_left_out(built):
    assert pounds(built.json("payments", TOP, "--group"), "id") == {MIDDLE: 110_000, LEAF: 30_000, TOP: 0}
    said = built("payments", "07000001", "--group").stderr
    for words in ("£140,000", "700", "today's owners, as filed by 2026-12-01", "Halcyon, Inc.", "stake in them: 1"):
        assert words in said
    assert "Halcyon Pension Solutions" in said
    assert "Fulmar" not in said


def test_a_group_is_totalled_by_year_and_at_any_level(built):
    assert pounds(built.json("payments", TOP, "--group", "--by", "year"), "year") == {2025: 60_000, 2026: 80_000}
    assert pounds(built.json("payments", MIDDLE, "--group", "--year", "2025"), "id") == {MIDDLE: 60_000, LEAF: 0}
    assert f"give the id {TOP}" in built("payments", LEAF, "--group").stderr


def test_a_group_takes_the_filters_and_years_of_any_other_question(built):
    site, asked = Site(built), {"body": TOP, "group": "true"}
    totals = built.json("payments", TOP, "--group", "--min", "40k", "--text", "halcyon", "--by", "financial-year")
    assert pounds(totals, "financial_year") == {"2025-26": 60_000, "2026-27": 50_000}
    assert site.result("/api/v1/totals", **asked, min="40k", text="halcyon", by="financial-year") == totals
    ranked = built.json("payments", "--group", "--to", "3/4/26", "--by", "financial-year")
    assert (pounds(ranked, "financial_year"), ranked[0]["group_id"]) == (pounds(totals, "financial_year"), TOP)
    assert site.result("/api/v1/groups", to="3/4/26", by="financial-year") == ranked
    assert site.totals("/payments", **asked, financial_year="2026-27") == {"GBP": 80_000, "USD": 700}


def test_suppliers_are_ranked_by_group(built):
    ranked = pounds(built.json("payments", "--group"), "group_id")
    assert list(ranked.items()) == [(TOP, 140_000), (VENTURE, 120_000), (STRANGER, 26_000)]


def test_the_tree_is_shown_in_the_terminal_and_on_the_page(built):
    assert f"\n  {NAMES['07000002']} ({MIDDLE})  <- this body\n    {NAMES['07000003']}" in built("show", MIDDLE).stdout
    site = Site(built)
    tree = site.page(f"/orgid/{MIDDLE}").select_one(".tree")
    nested = [(len(link.find_parents("li")), link.text) for link in tree.select("a, strong")]
    assert nested == list(enumerate(list(NAMES.values())[:3], 1))
    assert VENTURE in site.text(f"/orgid/{TOP}").partition("Stakes in other companies")[2]


def test_the_api_spreadsheets_and_the_report_give_the_same_groups(built, tmp_path):
    site = Site(built)
    assert pounds(site.get("/api/v1/groups").json()["result"], "group_id")[TOP] == 140_000
    paid = site.get(f"/api/v1/groups/{TOP}?year=2026").json()["result"]["paid"]
    assert pounds(paid, "id") == {MIDDLE: 50_000, LEAF: 30_000, TOP: 0}
    extend = json.dumps({"ids": [LEAF], "properties": [{"id": "group_id"}]})
    assert site.post("/reconcile", data={"extend": extend}).json()["rows"][LEAF] == {"group_id": [{"str": TOP}]}

    (sheet := tmp_path / "list.csv").write_text("Name\nOrmskirk Telemetry Ltd\n")
    assert NAMES["07000001"] in built("match", sheet, "--column", "Name", "--add", "group_name").stdout
    assert built("report", "--output", tmp_path / "report").exit_code == 0
    with (tmp_path / "report/spend-by-group.csv").open(encoding="utf-8-sig") as file:
        assert pounds(csv.DictReader(file), "group_id")[TOP] == 140_000


def test_a_correction_outlives_a_rebuild_and_can_be_undone(own):
    assert own("group", VENTURE, "--under", "07000002", "--note", "Consolidated").exit_code == 0
    assert own("group", LEAF, "--apart").exit_code == 0
    own.build("ownership", offline=True, only=True, fresh=True)
    form_groups(own)
    assert members(own, TOP) == [TOP, MIDDLE, VENTURE]
    assert [row["note"] for row in own.json("group")] == ["Consolidated", ""]
    assert own("group", VENTURE, LEAF, "--undo").exit_code == 0
    assert members(own, TOP) == [TOP, MIDDLE, LEAF]


def test_a_group_of_ones_own_is_totalled_by_its_name(own):
    assert own("group", MIDDLE, STRANGER, "--name", "Lot 2").exit_code == 0
    assert sum(pounds(own.json("payments", "lot 2", "--group"), "id").values()) == 166_000
    assert own("group", "Lot 2", "--undo").exit_code == 0
    assert members(own, TOP) == [TOP, MIDDLE, LEAF]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([TOP, "--under", LEAF], "cannot be its parent"),
        ([VENTURE, "07999999", "--under", TOP], "No organisation"),
        ([LEAF, "--undo"], "Nothing has been decided"),
        ([LEAF, "--apart", "--under", TOP], "one of"),
    ],
)
def test_a_mistaken_decision_records_nothing(own, arguments, cause):
    result = own("group", *arguments)
    assert (result.exit_code, cause in result.stderr) == (1, True)
    assert own.json("group") == []
