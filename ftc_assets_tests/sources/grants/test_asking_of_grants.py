"""The commands, pages and API, on the sample."""

import pytest

from ftc_assets_tests.support.website import Site

HOSPICE, HOUSE, GIVING = "GB-CHC-9000006", "GB-CHC-9000002", "GB-CHC-9000001"


def test_a_recipients_grants_lead_to_their_source_and_name_their_licence(sample):
    latest, earlier = sample.json("grants", "9000002")
    assert (latest["funder"], earlier["funder_id"]) == ("The Fenwick Fund", GIVING)
    assert (latest["url"], latest["remark"]) == ("https://fenwick-fund.example/360giving", "from The Fenwick Fund; CC0")


@pytest.mark.slow
def test_a_funders_grants_can_be_narrowed_by_words_and_dates_and_include_those_to_people(sample):
    assert [row["title"] for row in sample.json("grants", GIVING, "--text", "carers")] == ["Summer school"]
    assert len(sample.json("grants", GIVING, "--from", "2026-01-01")) == 2
    assert Site(sample).totals("/grants", funder="Fenwick") == {"GBP": 3750}


def test_none_found_says_that_there_may_be_some(sample):
    assert "does not mean not funded" in " ".join(sample("grants", "9000008").stderr.split())


@pytest.mark.slow
def test_the_site_has_a_section_an_api_and_a_download_without_descriptions(sample):
    site = Site(sample)
    assert "Grants received" in site.text(f"/orgid/{HOSPICE}")
    assert "Grants made" in site.text(f"/orgid/{GIVING}")
    assert [row["title"] for row in site.result("/api/v1/grants", body=HOSPICE)] == ["Night nurses"]
    assert "through the night" not in str(site.rows("/grants", body=HOSPICE, filetype="csv"))


@pytest.mark.slow
def test_funders_of_like_bodies_are_found_by_cause_and_area(sample):
    found = {row["funder"]: row for row in sample.json("funders", HOSPICE, "--area", "anywhere")}
    assert {name: row["has_funded_it"] for name, row in found.items()} == {
        "GIVING TOGETHER": True,
        "The Fenwick Fund": False,
    }
    assert (found["GIVING TOGETHER"]["bodies"], float(found["GIVING TOGETHER"]["median_pounds"])) == (1, 8000)
    assert sample.json("funders", HOSPICE) == []
    site = Site(sample)
    assert len(site.result("/api/v1/funders", cause="health", area="Wales")) == 2
    assert "has funded this body" in site.text("/funders", body=HOSPICE, area="anywhere")
    assert "Did you mean health" in site.text("/funders", 400, cause="helth")
    assert sample("funders", HOSPICE, "--area", "Narnia").exit_code == 1
