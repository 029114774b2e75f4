"""What people see of the sample's finances, warnings and causes."""

import csv
from decimal import Decimal

import pytest

from ftc_assets_tests.support.files import saved
from ftc_assets_tests.support.website import Site


@pytest.fixture(scope="module")
def site(sample):
    return Site(sample)


@pytest.mark.slow
def test_show_and_the_page_open_with_warnings_and_then_the_chart(sample, site):
    lines = sample("show", "9000003").stdout.splitlines()
    titles = [line.split("  ")[0] for line in lines if line.startswith(("Warnings", "Income and", "Record"))]
    assert titles[:3] == ["Warnings", "Income and spending", "Record"]
    assert any("█" in line and "£238,000" in line for line in lines)
    assert [title.text for title in site.page("/orgid/GB-CHC-9000003").select("h2")][:2] == titles[:2]


@pytest.mark.slow
def test_the_share_from_government_is_the_same_everywhere(sample, site):
    assert "30% from government" in sample("show", "9000001").stdout
    assert "30.0%" in site.text("/orgid/GB-CHC-9000001")
    assert site.result("/api/v1/organisations/9000001")["sections"]["finances"][-1]["government_share"] == 30
    rows = site.extend(["GB-COH-09900101", "GB-CHC-9000008"], "government_share", "warnings")["rows"]
    assert rows["GB-COH-09900101"] == {"government_share": [{"float": 30}], "warnings": []}
    assert rows["GB-CHC-9000008"] == {"government_share": [], "warnings": [{"str": "regulator_report"}]}


def test_an_unfiled_year_is_drawn_as_having_no_figures(sample, site):
    assert "2021-03-31  no figures" in sample("show", "9000009").stdout
    assert "No figures" in site.text("/orgid/GB-CHC-9000009")


def test_one_command_vets_a_list_of_applicants(sample):
    file = saved("applicants.csv", "Name\nGiving Together\nMoorland Rivers Trust\nMeridian Facilities Management Ltd\n")
    result = sample(
        "match", file, "--column", "Name", "--add", "warnings,spending,size_proxy", "--output", "vetted.csv"
    )
    assert result.exit_code == 0, result.output
    rows = csv.DictReader(file.with_name("vetted.csv").read_text("utf-8-sig").splitlines())
    assert [(row["warnings"], row["spending"], row["size_proxy"]) for row in rows] == [
        ("", "12100000", ""),
        ("regulator_report", "", ""),
        ("overdue", "", "medium"),
    ]


@pytest.mark.parametrize(
    ("option", "value", "numbers"),
    [
        ("cause", "children/young people", {"9000002", "9000003"}),
        ("cause", "Arts", {"9000003", "109905"}),
        ("cause", "a", {"9000003"}),
        ("cause", "animals", {"9000008", "SC990007", "109906"}),
        ("operates_in", "Bristol", {"9000001"}),
        ("operates_in", "west yorkshire", {"9000003"}),
        ("operates_in", "Wales", {"9000002"}),
        ("operates_in", "E10000016", {"9000004"}),
    ],
)
def test_causes_and_areas_filter_a_search_by_command_site_and_api(sample, site, option, value, numbers):
    by_command = sample.json("search", f"--{option.replace('_', '-')}", value)
    for hits in (by_command, site.result("/api/v1/organisations", **{option: value})):
        assert {hit["id"].rpartition("-")[2] for hit in hits} == numbers
    assert len(site.page("/", **{option: value}).select(".results > li")) == len(numbers)


def test_a_cause_narrows_a_search_by_name_and_a_mistyped_one_is_refused(sample):
    assert [hit["id"] for hit in sample.json("search", "northgate", "--cause", "109")] == ["GB-CHC-9000003"]
    assert "Did you mean animals?" in sample("search", "--cause", "anmals").stderr
    assert "Did you mean kent?" in sample("search", "--operates-in", "Kennt").stderr


def test_a_linked_charitys_cause_is_not_its_main_charitys(sample):
    assert sample.column("SELECT code FROM classification WHERE org_id = 'GB-CHC-9000004'") == ["103"]


@pytest.mark.slow
def test_the_report_divides_all_spend_by_size_and_lists_flagged_suppliers(sample, tmp_path):
    def pounds(name, key):
        rows = csv.DictReader(next(tmp_path.glob(f"out/**/{name}.csv")).read_text("utf-8-sig").splitlines())
        return {row[key]: Decimal(row["amount"]) for row in rows if row["currency"] == "GBP"}

    assert sample("report", "--output", tmp_path / "out").exit_code == 0
    sizes, flagged = pounds("spend-by-size", "size_proxy"), pounds("flagged-suppliers", "match_id")
    assert sum(sizes.values()) == pounds("totals", "currency")["GBP"]
    assert sizes["Medium"] == flagged["GB-COH-09900203"] == pounds("spend-by-body", "match_id")["GB-COH-09900203"]
    assert pounds("spend-by-warning", "warning")["Paid while dormant"] == flagged["GB-COH-09900204"]


def test_each_body_is_summed_up_with_its_own_warnings_and_no_others(sample):
    differing = sample.sql("""
        WITH own AS (
            SELECT DISTINCT coalesce(preferred_id, org_id) AS id, concat_ws(': ', date, detail) AS text
            FROM body_warning LEFT JOIN linked_organisation USING (org_id)
        )
        SELECT count(*) AS bodies, count(*) FILTER (expected IS DISTINCT FROM warning_details) AS wrong
        FROM (SELECT id, string_agg(text, ' ' ORDER BY text) AS expected FROM own GROUP BY id)
        FULL JOIN (FROM body_summary WHERE warnings IS NOT NULL) USING (id)
    """)
    assert differing[0]["bodies"] > 1
    assert differing[0]["wrong"] == 0
