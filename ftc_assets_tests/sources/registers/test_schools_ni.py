from urllib.parse import parse_qsl

import pytest

from ftc_assets.sources.registers import schools_ni
from ftc_assets_tests.support.registers import edited, records


def test_the_export_is_asked_for_with_the_forms_state_and_cookie(ftc, publishers):
    publishers.serve_sample("schools_ni")
    publishers.serve(schools_ni.FORM, edited("schools_ni/default.html"), headers={"Set-Cookie": "session=1; Path=/"})
    ftc.build("schools_ni", only=True)
    _, post = publishers.requests
    form = dict(parse_qsl(post.body.decode(), keep_blank_values=True))
    assert (form["__VIEWSTATE"], form["__VIEWSTATEENCRYPTED"]) == ("c2FtcGxl+c3RhdGU=", "")
    assert form["__EVENTTARGET"] == "ctl00$ContentPlaceHolder1$lvSchools$btnDoExport"
    assert form["ctl00$ContentPlaceHolder1$instStatus"] == "0"
    assert (post.headers["Cookie"], post.headers["User-Agent"][:10]) == ("session=1", "ftc-assets")


@pytest.mark.parametrize(("method", "cause"), [("GET", "without the search form"), ("POST", "is an HTML page")])
def test_an_error_page_sent_as_a_success_is_refused(ftc, publishers, method, cause):
    publishers.serve_sample("schools_ni")
    publishers.serve(schools_ni.FORM, "<html>Something went wrong</html>", method)
    (error,) = ftc.attempt("schools_ni", only=True)
    assert cause in error
    assert "ftc add schools_ni" in error


def test_references_postcodes_and_telephones_are_mended(ftc):
    schools = records(ftc, "schools_ni", edited("schools_ni/institutions.csv", ("991-0001", "9910001")))
    assert schools["GB-NIEDU-IS996"]["orgIDs"] == ["GB-NIEDU-IS996", "GB-IRN-IS996"]
    assert schools["GB-NIEDU-991-0001"]["addressRegion"] == "Antrim"
    assert schools["GB-NIEDU-992-0003"]["postalCode"] == "BT20 9ZD"
    assert schools["GB-NIEDU-993-0002"]["telephone"] == "028 9649 6002"
    assert [school["dateRemoved"] for school in schools.values() if not school["active"]] == ["2019-08-31"]


def test_colleges_with_no_reference_are_skipped_and_counted(ftc):
    result = ftc("parse", "schools_ni", edited("schools_ni/institutions.csv"))
    assert "Regional College" not in result.stdout
    assert "skipped 1 institution" in result.stderr
