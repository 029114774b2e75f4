import pytest

from ftc_assets.sources.registers import grid, oscr, schools_scotland
from ftc_assets_tests.support.publishers import main_reply

FORMER = f"{oscr.DOWNLOADS}/charity-former-register"


@pytest.mark.parametrize("status", [202, 403, 429, 500, 503])
def test_an_optional_file_that_fails_costs_nothing_that_was_loaded(ftc, publishers, status):
    publishers.serve_sample("oscr")
    ftc.build("oscr", only=True)
    before = ftc.sql("SELECT id, name, active FROM organisation ORDER BY id")
    publishers.serve(FORMER, status=status)
    ftc.build("oscr", only=True, fresh=True)
    assert ftc.sql("SELECT id, name, active FROM organisation ORDER BY id") == before
    assert f"{FORMER}{' is blocked: it' * (status < 429)} answered HTTP {status}" in ftc("status").stdout

    publishers.serve_sample("oscr")
    ftc.build("oscr", only=True, fresh=True)
    assert FORMER not in ftc("status").stdout


def test_a_source_loads_for_the_first_time_without_its_optional_file(ftc, publishers):
    publishers.serve_sample("oscr")
    publishers.serve(FORMER, status=503)
    ftc.build("oscr", only=True)
    assert ftc.column("SELECT DISTINCT active FROM organisation") == [True]


@pytest.mark.parametrize("wall", [{"status": 202}, {"content": "<html><title>Human Verification</title></html>"}])
def test_a_wall_names_the_page_and_the_command_and_no_older_table_stands_in(ftc, publishers, wall):
    publishers.serve(schools_scotland.PAGE, **wall)
    (error,) = ftc.attempt("schools_scotland", only=True)
    assert "is blocked" in error
    assert f"Open {schools_scotland.PAGE} in a browser" in error
    assert "`ftc add schools_scotland FILE...`" in error
    assert "again later" not in error
    assert [request.url for request in publishers.requests] == [schools_scotland.PAGE]


def test_ror_is_found_at_either_of_zenodos_addresses_and_told_whom_to_contact(ftc, publishers):
    publishers.serve_sample("grid")
    publishers.serve(grid.OLDER_SEARCH, main_reply("grid").file.with_name("zenodo-search.json"))
    publishers.serve(grid.SEARCH, status=404)
    ftc.env["FTC_CONTACT"] = "data@example.org"
    ftc.build("grid", only=True)
    assert "/communities/ror-data/records" in publishers.requests[0].url
    assert all("data@example.org" in request.headers["User-Agent"] for request in publishers.requests)
