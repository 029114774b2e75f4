"""ccew, ccni, companies and schools_gias, from the publishers' real files at the publishers' own URLs."""

import pytest

from ftc_assets.fetching.sample import zipped
from ftc_assets.sources.registers import ccew_extracts, companies, schools_gias
from ftc_assets_tests.support.corpus import real_file, real_files
from ftc_assets_tests.support.expectations import assert_expected_organisations
from ftc_assets_tests.support.publishers import main_reply

pytestmark = pytest.mark.slow
COUNTS = "SELECT [count(*), count(*) FILTER (active)] FROM organisation"


def test_ccew_text_edition_gives_main_charities_with_their_other_names(ftc, publishers):
    for file in real_files("ccew/publicextract.*.zip"):
        publishers.serve(f"{ccew_extracts.DATA}/txt/{file.name}", file)
    ftc.build("ccew", only=True)
    assert ftc.value(COUNTS) == [200, 122]
    assert_expected_organisations(ftc, "ccew", "publicextract.charity.zip")
    assert ftc.organisation("GB-CHC-525394")["alternateName"] == ["Joyce borough Disaster Relief CIO"]
    assert ftc.sql("FROM rejected_row") == []


def test_ccew_json_edition_needs_only_its_main_file(ftc, publishers):
    rows = real_file("ccew/charity-rows-2026-10-12.json").read_bytes()
    publishers.serve(main_reply("ccew").url, zipped({"publicextract.charity.json": rows}))
    ftc.build("ccew", only=True)
    assert ftc.value("SELECT count(*) FROM organisation") == 5
    assert_expected_organisations(ftc, "ccew", "charity-rows-2026-10-12.json")


def test_ccew_takes_every_extract_by_hand_and_uses_those_it_needs(ftc):
    ftc("add", "ccew", *real_files("ccew/publicextract.*.zip"))
    ftc.build("ccew", only=True, offline=True)
    assert ftc.value(COUNTS) == [200, 122]
    assert ftc.organisation("GB-CHC-1071186")["alternateName"] == ["Judith side Children CIO"]


def test_ccni_counts_charities_that_are_late_with_their_accounts_as_live(ftc, publishers):
    publishers.serve(main_reply("ccni").url, real_file("ccni/charitydetails_test.csv"))
    ftc.build("ccni", only=True)
    assert ftc.value(COUNTS) == [365, 329]
    assert_expected_organisations(ftc, "ccni", "charitydetails_test.csv")


@pytest.mark.parametrize("file", ["CompaniesHouseTestData.zip", "BasicCompanyData-2020-06-01-part6_7.csv"])
def test_companies_keeps_all_in_company_and_non_profits_in_organisation(ftc, publishers, file):
    content = real_file(f"companies/{file}").read_bytes()
    publishers.serve(companies.PAGE, real_file("companies/CompaniesHomePage.html"))
    publishers.serve(
        "https://download.companieshouse.gov.uk/BasicCompanyDataAsOneFile-2020-06-01.zip",
        content if file.endswith(".zip") else zipped({file: content}),
    )
    ftc.build("companies", only=True)
    assert ftc.value("SELECT [(SELECT count(*) FROM organisation), count(*)] FROM company") == [77, 87]
    assert_expected_organisations(ftc, "companies", file)
    assert ftc.organisation("GB-COH-11990344") is None


@pytest.mark.parametrize(("file", "count"), [("133col-a", 3), ("133col-b", 4), ("139col", 5)])
def test_schools_gias_reads_each_layout(ftc, publishers, file, count):
    publishers.serve(main_reply("schools_gias").url, real_file(f"schools_gias/edubasealldata-{file}.csv"))
    ftc.build("schools_gias", only=True)
    assert ftc.value("SELECT count(*) FROM organisation") == count
    assert_expected_organisations(ftc, "schools_gias", f"edubasealldata-{file}.csv")


def test_schools_gias_gives_trusts_and_successions(ftc, publishers):
    publishers.serve_sample("schools_gias")
    publishers.serve(f"{schools_gias.DOWNLOADS}/allgroupsdata*", real_file("schools_gias/allgroupsdata-sample.csv"))
    publishers.serve(f"{schools_gias.DOWNLOADS}/links_*", real_file("schools_gias/links_edubasealldata20250422.csv"))
    ftc.build("schools_gias", only=True)
    assert_expected_organisations(ftc, "schools_gias", "allgroupsdata-sample.csv")
    links = ftc.column("SELECT organisation_id_a[8:] || '>' || organisation_id_b[8:] FROM register_link")
    assert {"134643>100006", "100012>100021", "100016>132245"} <= set(links)
    assert ftc.column("SELECT DISTINCT relationship FROM register_link") == ["successor"]
