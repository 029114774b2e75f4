"""A town in Bavaria follows the programmes that it may apply for, over three exports."""

import csv
from dataclasses import replace
from datetime import UTC, datetime

import pytest
import time_machine

from ftc_assets_tests.sources.foerderdatenbank.invented import Programme, Site, several
from ftc_assets_tests.support import website
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.publishers import Publishers

FILTERS = ["--since", "2026-03-01", "--region", "bayern", "--applicant", "kommune"]
QUERY = {"since": "2026-03-01", "region": "bayern", "applicant": "kommune"}


def offered(slug, region="bayern", applicant="kommune", **content):
    categories = {"Foerdergebiet": [region], "Foerderberechtigte": [applicant]}
    return Programme(f"Land/{slug}", slug.title(), categories=categories, **content)


@pytest.fixture(scope="module")
def ftc(tmp_path_factory):
    publishers = Publishers()
    site = Site(Ftc(tmp_path_factory.mktemp("following"), publishers.url), publishers)
    terms = "Sie bauen Radwege. Es gibt bis zu EUR {} je Meter. Das Land entscheidet."
    cycling = offered("rad", summary=terms.format(500))
    exports = [
        [cycling, offered("bad"), offered("park", "bundesweit"), offered("kiez", "berlin"), offered("hof")],
        [
            replace(cycling, summary=terms.format(300), note="<b>Keine</b> Anträge &lt;mehr&gt;", fax="089 1"),
            offered("bad", applicant="unternehmen"),
            offered("kiez", "berlin", summary="Anders"),
            offered("hof"),
            offered("schule"),
            offered("firma", applicant="unternehmen"),
        ],
    ]
    exports.append([*exports[1][2:], exports[1][0], offered("bad", applicant="privatperson")])
    for day, programmes in enumerate(exports, 1):
        with time_machine.travel(datetime(2026, 3, day, 2, tzinfo=UTC)):
            site.export([*programmes, *several(10)]).run()
    publishers.close()
    return site.ftc


def test_the_command_lists_what_concerns_the_town_from_what_to_what(ftc):
    result = ftc("funding", "changes", *FILTERS)
    assert [" ".join(line.split()) for line in result.stdout.splitlines()] == [
        "2026-03-02 02:00 changed Bad (land-bad)",
        "eligible_applicants - Kommune",
        "+ Unternehmen",
        "2026-03-02 02:00 gone Park (land-park)",
        "2026-03-02 02:00 changed Rad (land-rad)",
        "description - Es gibt bis zu EUR 500 je Meter.",
        "+ Es gibt bis zu EUR 300 je Meter.",
        "contact_info_fax - 030 5550199",
        "+ 089 1",
        "status_note + Keine Anträge <mehr>",
        "2026-03-02 02:00 new Schule (land-schule)",
    ]
    assert "What the first run found, on 2026-03-01, is not listed as new" in result.stderr


def test_the_last_thirty_days_are_listed_by_default(ftc):
    with time_machine.travel(datetime(2026, 4, 2, tzinfo=UTC)):
        assert [row["id_url"] for row in ftc.json("funding", "changes")] == ["land-bad"]


def test_the_website_gives_the_same_changes_without_contact_details(ftc):
    client = website.Site(ftc)
    expected = ftc.json("funding", "changes", *FILTERS)
    expected[2]["differences"][1] |= {"before": None, "after": None}
    assert client.get("/api/v1/funding/changes", params=QUERY).json()["result"] == expected

    download = client.get("/funding/changes", params=QUERY | {"filetype": "csv"}).text
    printed = ftc("funding", "changes", *FILTERS, "--format", "csv").stdout
    fields = [[row["field"] for row in csv.DictReader(text.splitlines())] for text in (download, printed)]
    assert fields == [["eligible_applicants", "", "description", "contact_info_fax", "status_note", ""]] * 2

    for page in (client.get("/funding/changes", params=QUERY).text, client.get("/funding/land-rad").text):
        assert "EUR 500 je Meter.</del>" in page
        assert "Keine Anträge &lt;mehr&gt;</ins>" in page
        assert "5550199" not in page + download
