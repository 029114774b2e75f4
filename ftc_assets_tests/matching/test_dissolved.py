import json
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from ftc_assets.matching.parties import dissolved
from ftc_assets.matching.parties.steps import CANDIDATES, DISSOLVED, DISSOLVED_SEARCH, MATCHES, NAME_INDEX
from ftc_assets_tests.support.publishers import Answer

HEADER = (
    "company_name,company_number,company_status,company_type,company_subtype,dissolution_date,incorporation_date,"
    "removed_date,registered_date,nature_of_business,registered_office_address\n"
)
LANTERNS = "ORMSKIRK LANTERN HIRE LIMITED"


def item(name, number, ended):
    dates = {"date_of_creation": "2001-02-03", "date_of_cessation": ended}
    return {"company_name": name, "company_number": number, "company_status": "dissolved", **dates}


def search(books, publishers, *items):
    asked = []

    def answer(request):
        asked.append(words := parse_qs(urlsplit(request.url).query)["company_name_includes"][0])
        found = [each for each in items if words in each["company_name"]]
        return Answer(json.dumps({"hits": len(found), "items": found}).encode(), status=200 if found else 404)

    publishers.serve(dissolved.URL, answer)
    books.env["FTC_CH_API_KEY"] = "key-for-tests"
    outcomes = books.rerun(DISSOLVED_SEARCH, DISSOLVED, NAME_INDEX, CANDIDATES, MATCHES)
    assert [outcome.error for outcome in outcomes.values() if outcome.error] == []
    return asked


def test_the_largest_unmatched_names_are_searched_for_once_and_matched_by_date(books, publishers):
    earlier, later = item(LANTERNS, "09900701", "2009-05-01"), item(LANTERNS, "09900702", "2026-09-01")
    asked = search(books, publishers, earlier, later, item("NORTH ORMSKIRK LANTERN HIRE LTD", "09900703", "2020-01-01"))
    assert asked == ["THORNBURY RAIL", "KESTREL DIGITAL", "ORMSKIRK LANTERN HIRE"]
    assert books.column("SELECT number FROM dissolved_company") == ["09900701", "09900702"]
    assert books.verdict("Ormskirk Lantern Hire") == ("matched", "GB-COH-09900702", "matcher")
    assert search(books, publishers) == []


def test_a_reply_that_is_no_list_fails_the_search_and_is_asked_again(books, publishers):
    publishers.serve(dissolved.URL, "<html>Down for maintenance</html>")
    books.env["FTC_CH_API_KEY"] = "key-for-tests"
    assert "something other than a list" in books.rerun(DISSOLVED_SEARCH)["dissolved_search"].error
    assert len(search(books, publishers)) == 3


@pytest.mark.slow
def test_downloads_of_the_search_add_up_and_never_replace_the_bulk_files_companies(books):
    first = [
        f"{LANTERNS},9900702,Dissolved,Private limited company,,2026-09-01,2001-02-03,,,77390 77290,Ormskirk L39 9ZZ",
        "KESTREL OF OLD LIMITED,09900201,Dissolved,Private limited company,,2019-01-01,2001-02-03,,,,",
        "STILL GOING LIMITED,09900704,Active,Private limited company,,,2001-02-03,,,,",
    ]
    second = ["GONE AWAY LIMITED,SC990705,Dissolved,Private limited company,,2015-01-01,2001-02-03,,,,"]
    for name, rows in (("Companies-House-search-results.csv", first), ("renamed.csv", second)):
        Path(name).write_text(HEADER + "\n".join(rows) + "\n")
        assert books("add", "companies", name).exit_code == 0
    books.build("companies", "spending", offline=True)
    assert books.column("SELECT number FROM dissolved_company") == ["09900702", "SC990705"]
    assert books.verdict("Ormskirk Lantern Hire") == ("matched", "GB-COH-09900702", "matcher")
    (company,) = books.sql("FROM supplier_company WHERE number = '09900702'")
    assert (company["status"], company["postcode"], company["sic_codes"]) == (
        "Dissolved",
        "L39 9ZZ",
        ["77390", "77290"],
    )
    assert books.json("show", "GB-COH-SC990705")[0]["active"] is False
    assert books.json("search", "gone away")[0]["id"] == "GB-COH-SC990705"
    assert books.verdict("KESTREL DIGITAL SERVICES LTD") == ("matched", "GB-COH-09900201", "matcher")


def test_a_download_of_the_search_that_is_added_first_is_loaded_with_the_first_bulk_file(ftc, publishers):
    Path("a.csv").write_text(f"{HEADER}{LANTERNS},09900702,Dissolved,,,2026-09-01,2001-02-03,,,,\n")
    assert ftc("add", "companies", "a.csv").exit_code == 0
    publishers.serve_sample("companies")
    ftc.build("companies", only=True)
    assert ftc.column("SELECT number FROM dissolved_download") == ["09900702"]
    assert "09900201" in ftc.column("SELECT number FROM company")


def test_a_download_of_the_search_without_the_bulk_file_says_what_is_missing(ftc):
    Path("a.csv").write_text(f"{HEADER}{LANTERNS},09900702,Dissolved,,,2026-09-01,2001-02-03,,,,\n")
    assert "only adds to the bulk file" in ftc("parse", "companies", "a.csv").stderr
