import ast
import json

import pytest


def test_a_record_has_find_that_charitys_fields(site):
    record = site.get("/orgid/GB-CHC-9000001.json").json()
    assert (record["id"], record["charityNumber"], record["latestIncome"]) == ("GB-CHC-9000001", "9000001", 12_650_000)
    assert record["telephone"] is record["email"] is record["address"]["streetAddress"] is None
    assert [site.get(one["url"]).json()["id"] for one in record["linked_records"]] == record["orgIDs"]


def test_the_canonical_record_is_the_same_from_any_id(site):
    merged = site.get("/orgid/GB-COH-09900101/canonical.json").json()
    assert merged == site.get("/orgid/GB-CHC-9000001/canonical.json").json()
    assert (merged["id"], merged["sources"]) == ("GB-CHC-9000001", ["ccew", "companies"])


@pytest.mark.parametrize("url", ["/orgid/GB-CHC-1.json", "/orgid/a/b.c.json", "/api/v1/organisations/GB-CHC-1"])
def test_an_unknown_id_is_a_404_in_json(site, url):
    reply = site.get(url)
    assert (reply.status_code, reply.json()["success"]) == (404, False)


@pytest.mark.parametrize(
    ("number", "field"), [("9000001", "ccew_number"), ("SC990002", "oscr_number"), ("109901", "ccni_number")]
)
def test_a_charity_is_found_by_its_bare_number(site, number, field):
    charity = site.get(f"/charity/{number}.json").json()
    assert charity[field] == number
    assert site.page(f"/charity/{number}").h1.text == charity["known_as"]


def test_a_sources_csv_loads_as_the_360giving_datastore_loads_it(sample, site):
    reply = site.get("/orgid/source/ccew.csv")
    assert reply.content.startswith(b"id,name,charityNumber,companyNumber,postalCode,url,latestIncome,")
    rows = site.rows("/orgid/source/ccew.csv")
    assert [row["id"] for row in rows] == sample.column("SELECT id FROM organisation WHERE source = 'ccew' ORDER BY 1")
    assert all(json.loads(row["orgIDs"].replace("'", '"'))[0] == row["id"] for row in rows)
    assert {row["active"] for row in rows} == {"True", "False"}
    assert ast.literal_eval(rows[0]["linked_orgs"]) == ["GB-CHC-9000001", "GB-COH-09900101"]


@pytest.mark.slow
def test_the_sources_that_the_360giving_datastore_asks_for_hold_each_record_once(sample, site):
    names = "casc ccew ccni oscr companies mutuals gor ror hesa lae lani las pla rsl gias nideptofeducation"
    reports = [f"nhsods-{name}" for name in ("epraccur", "etr", "ensa", "eccg", "ecsu", "espha", "wlhb", "ect")]
    sources = [*names.split(), "schoolsscotland", "walesschools", *reports]
    ids = [row["id"] for source in sources for row in site.rows(f"/orgid/source/{source}.csv")]
    assert sorted(ids) == sample.column("SELECT id FROM organisation ORDER BY id")


def test_a_source_goes_by_either_name_and_an_unknown_one_is_not_an_empty_list(site):
    assert site.rows("/orgid/source/gias.csv") == site.rows("/orgid/source/schools_gias.csv") != []
    assert site.get("/orgid/source/unicorns.csv").status_code == 404


@pytest.mark.slow
def test_types_can_be_listed_and_downloaded(sample, site):
    scottish = sample.column("SELECT id FROM organisation WHERE source = 'oscr' ORDER BY 1")
    assert [row["id"] for row in site.rows("/orgid/type/registered-charity-scotland.csv")] == scottish
    assert f"{len(scottish)} results" in site.text("/orgid/type/registered-charity-scotland")
    assert len(site.rows("/orgid/all.csv")) == sample.value("SELECT count(*) FROM organisation")


def test_a_list_in_the_api_leads_to_its_next_page(site):
    first = site.get("/api/v1/organisations?q=trust&limit=2").json()
    second = site.get(first["next"]).json()
    assert first["result"] + second["result"] == site.result("/api/v1/organisations?q=trust&limit=4")
    assert site.get(second["previous"]).json() == first


def test_a_misspelt_filter_is_refused_and_not_ignored(site):
    reply = site.get("/api/v1/totals?publsher=heritage-standards-office")
    assert reply.status_code == 400
    assert "publisher" in reply.json()["error"]
