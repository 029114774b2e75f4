import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import groupby
from unittest import mock

import pytest
import time_machine
from hypothesis import given, settings
from hypothesis import strategies as st

from ftc_assets.fetching.sample import zipped
from ftc_assets.sources.foerderdatenbank import export, source
from ftc_assets.sources.foerderdatenbank.site import EXPORT_URL
from ftc_assets_tests.sources.foerderdatenbank.invented import CHALLENGE, CONTENT, Programme, Site, members, several
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.publishers import Publishers

# A letter for each run's content, or - for absent: first seen, updates, offline.
LIVES = {
    "AAAAA": (1, None, None),
    "ABBBB": (1, [2], None),
    "ABCCC": (1, [2, 3], None),
    "ABAAA": (1, [2, 3], None),
    "AA---": (1, None, 3),
    "ABB--": (1, [2], 4),
    "AA-AA": (1, None, None),
    "AA-BB": (1, [4], None),
}


def live_through(home, lives):
    """Run N happens on day N of a month."""
    publishers = Publishers()
    site = Site(Ftc(home, publishers.url), publishers)
    for day, letters in enumerate(zip(*lives, strict=True), 1):
        listed = [Programme(f"Bund/{n}", summary=letter) for n, letter in enumerate(letters) if letter != "-"]
        with time_machine.travel(datetime(2026, 3, day, 2, tzinfo=UTC)):
            site.export([*listed, Programme("Bund/always")]).run(force=True)
    publishers.close()
    return site


def dates_of(row):
    updates = row["previous_update_dates"]
    assert row["last_updated"] == (updates[-1] if updates else None)
    assert row["deleted"] == (row["offline"] is not None)
    return row["on_website_from"].day, updates and [at.day for at in updates], row["offline"] and row["offline"].day


@pytest.fixture(scope="module")
def five_runs(tmp_path_factory):
    return live_through(tmp_path_factory.mktemp("five-runs"), LIVES)


@pytest.mark.parametrize(("number", "life"), list(enumerate(LIVES)))
def test_the_dates_have_their_documented_meaning(five_runs, number, life):
    row = five_runs.row(Programme(f"Bund/{number}"))
    assert dates_of(row) == LIVES[life]
    assert f"<p>{life.rstrip('-')[-1]}</p>" in row["description"]


def test_changes_since_a_date_are_listed(five_runs):
    changes = five_runs.ftc.json("funding", "changes", "--since", "4.3.2026")
    assert [(row["id_url"], row["change"], [item["field"] for item in row["differences"]]) for row in changes] == [
        ("bund-5", "gone", []),
        ("bund-6", "back", []),
        ("bund-7", "back", []),
        ("bund-7", "changed", ["description"]),
    ]
    history = five_runs.ftc.json("funding", "show", "bund-5")["history"]
    assert [(row["at"][:10], row["change"]) for row in history] == [
        ("2026-03-01", "new"),
        ("2026-03-02", "changed"),
        ("2026-03-04", "gone"),
    ]


def test_a_search_leaves_out_what_has_gone_unless_asked(five_runs):
    assert len(five_runs.ftc.json("funding", "search")) == 7
    assert len(five_runs.ftc.json("funding", "search", "--include-deleted")) == 9


def test_data_that_is_no_longer_fetched_is_stale(five_runs):
    for day, stale in ((7, False), (10, True)):
        with time_machine.travel(datetime(2026, 3, day, tzinfo=UTC)):
            statuses = {row["source"]: row["stale"] for row in five_runs.ftc.json("status")}
        assert statuses["foerderdatenbank"] is stale


@pytest.mark.slow
@settings(max_examples=2)
@given(lives=st.lists(st.text("AB-", min_size=4, max_size=4), min_size=25, max_size=25))
def test_any_history_agrees_with_a_simple_model(tmp_path_factory, lives):
    site = live_through(tmp_path_factory.mktemp("model"), lives)
    rows = {row["id_url"]: row for row in site.ftc.sql("FROM funding_programme")}
    versions = site.ftc.column("SELECT id_url FROM funding_programme_history")
    for number, life in enumerate(lives):
        seen = [(day, letter) for day, letter in enumerate(life, 1) if letter != "-"]
        assert versions.count(f"bund-{number}") == sum(letter != "-" for letter, _ in groupby(life))
        if seen:
            first, *updates = [next(stretch)[0] for _, stretch in groupby(seen, lambda sighting: sighting[1])]
            offline = seen[-1][0] + 1 if life.endswith("-") else None
            assert dates_of(rows[f"bund-{number}"]) == (first, updates or None, offline)


def test_two_runs_on_one_day_both_count_and_a_repeat_does_not(site):
    for fax in ("1", "2", "", ""):
        site.export([Programme("Bund/a", fax=fax)]).run(fresh=True)
    row = site.row(Programme("Bund/a"))
    assert (len(row["previous_update_dates"]), site.versions) == (2, 3)
    assert row["contact_info_fax"] is None
    assert f"am {row['last_updated']:%d.%m.%Y %H:%M} UTC unter {row['url']}\n" in row["license_info"]


def test_codes_for_labels_or_another_order_make_no_version(site):
    for values in (["Darlehen", "Zuschuss"], ["zuschuss", "darlehen"]):
        site.pages([Programme("Bund/a", categories={"Förderart": values})]).run()
    assert site.versions == 1


@pytest.mark.slow
def test_a_page_that_moves_unchanged_is_a_new_programme(site):
    old, new = Programme("Bund/old"), Programme("Bund/new")
    site.export([old]).run()
    site.export([new]).run()
    assert (site.row(old)["deleted"], site.row(new)["deleted"]) == (True, False)
    assert site.row(old)["checksum"] == site.row(new)["checksum"]


@pytest.mark.slow
def test_a_change_of_reader_is_no_update_but_comings_and_goings_count(site):
    steady, leaving, away, returned, arriving = programmes = [replace(p, law="FFG ? 2") for p in several(5)]
    site.export(programmes[:4]).run()
    site.export([steady, leaving]).run(force=True)
    site.export([steady, leaving, replace(returned, summary="Neu")]).run()
    on_pages = [replace(p, law="FFG – 2") for p in (steady, away, returned, arriving)]
    site.pages(on_pages).run()
    assert "–" in site.row(steady)["legal_basis"]
    assert site.ftc.column("SELECT url FROM funding_programme WHERE last_updated IS NOT NULL") == [returned.url]
    assert site.ftc.column("SELECT url FROM funding_programme WHERE deleted") == [leaving.url]
    assert site.row(arriving)["on_website_from"] == site.row(leaving)["offline"]

    site.pages([replace(on_pages[0], title="Anders"), *on_pages[1:]]).run()
    assert site.row(steady)["last_updated"]


@pytest.mark.slow
def test_a_plain_change_is_dated_even_when_the_reader_changes(site):
    steady, closed, widened, away = (replace(p, title="Film ? Fu?r alle", law="FFG ? 2") for p in several(4))
    site.export([steady, closed, widened, away]).run()
    site.export([steady, closed, widened]).run(force=True)
    steady, closed, widened, away = (replace(p, title="Film – Für alle", law="FFG – 2") for p in several(4))
    categories = {"Förderart": ["Zuschuss"], "Fördergebiet": ["Berlin", "Bremen"]}
    site.pages(
        [steady, replace(closed, note="Beendet"), replace(widened, categories=categories), replace(away, title="Neu")]
    ).run()
    changes = [row for row in site.ftc.json("funding", "changes") if row["change"] == "changed"]
    assert [(row["id_url"], *map(tuple, map(dict.values, row["differences"]))) for row in changes] == [
        ("bund-p001", ("status_note", None, "Beendet")),
        ("bund-p002", ("funding_location", "Berlin", "Berlin; Bremen")),
        ("bund-p003", ("title", "Film ? Fu?r alle", "Neu")),
    ]
    assert site.versions == 7


@pytest.mark.slow
def test_a_change_of_our_parser_or_licence_is_no_update(site):
    steady, changing = several(2)
    site.export([steady, changing]).run()
    site.ftc.env["FTC_FUNDING_LICENCE"] = "CC BY 4.0"
    with (
        mock.patch.dict(export._SECTIONS["description"], summary="Langtext"),
        mock.patch("ftc_assets.ingestion.source.code_version", return_value="next"),
        mock.patch.object(source, "code_version", return_value="next"),
    ):
        site.export([steady, replace(changing, title="Anders")]).run()
    assert "Langtext" in site.row(steady)["description"]
    assert "CC BY 4.0" in site.row(steady)["license_info"]
    assert site.ftc.column("SELECT url FROM funding_programme WHERE last_updated IS NOT NULL") == [changing.url]


def test_a_damaged_document_leaves_its_programme_as_it_was(site):
    programmes = several(3)
    site.export(programmes).run()
    before = site.ftc.sql("FROM funding_programme ORDER BY url")
    damaged = {f"BMWI/{programmes[0].path}.xml": b"<html/>", f"BMWI/{CONTENT}/Kontakt/Bund-p001.xml": b"<document"}
    site.export(programmes, **damaged).run()
    assert site.ftc.sql("FROM funding_programme ORDER BY url") == before
    assert site.count(table="rejected_row") == 2


@pytest.mark.slow
def test_a_short_empty_or_blocked_export_retires_nothing(site):
    programmes = several(20)
    site.export(programmes).run()
    assert "shrank from 20 records to 16" in site.export(programmes[:16]).fails()
    with mock.patch.object(source, "MOST_LOST_IN_A_RUN", 1):
        assert "shrank from 20 records to 18" in site.export(programmes[:18]).fails()
    assert "empty zip" in site.export([]).fails()
    site.publishers.serve(EXPORT_URL, CHALLENGE)
    assert "challenge page" in site.fails()
    site.publishers.serve(EXPORT_URL, CHALLENGE, status=403)
    assert "challenge page" in site.fails()
    assert site.count("NOT deleted") == site.versions == 20

    site.export(programmes[:16]).run(force=True)
    assert site.count("deleted AND description IS NOT NULL") == 4


@pytest.mark.slow
def test_an_export_that_is_hollow_or_has_other_names_changes_nothing(site):
    programmes = several(60)
    files = members(programmes)

    def renamed(old, new):
        return {name.replace(old, new): xml.replace(old.encode(), new.encode()) for name, xml in files.items()}

    def refusal(export):
        site.publishers.serve(EXPORT_URL, zipped(export))
        return site.fails()

    assert "gives no programme a type" in refusal(renamed("cl2Processes", "categories"))
    site.export(programmes).run()
    assert "has no title" in refusal(
        {name: re.sub(rb"(?s)<property.*</property>", b"", x) for name, x in files.items()}
    )
    assert "is a PDF, not the data file" in refusal({"BMWI/schnittstellenbeschreibung.pdf": b"%PDF"})
    for old, new, cause in [
        ("Foerderprogramm/", "Programme/", "has no records"),
        ("ServiceOffer", "Programme", "has no records"),
        ("document", "dokument", "is not a document of the export"),
        ("gsb:", "cms:", "has no records"),
        ("Foerdergebiet", "Region", "60 values of 'funding_location' to 0"),
        ("gsb:procDescription", "gsb:citation", "60 values of 'procDescription' to 0"),
    ]:
        assert cause in refusal(renamed(old, new))
    assert site.count("NOT deleted") == site.versions == 60


def test_the_export_is_fetched_once_a_day(site, caplog):
    del site.export(several(1)).ftc.env["FTC_CACHE_HOURS"]
    for day, hour, requests in [(1, 2, 1), (1, 23, 1), (2, 2, 2)]:
        with time_machine.travel(datetime(2026, 3, day, hour, tzinfo=UTC)), caplog.at_level("INFO", "ftc_assets"):
            site.run()
        assert len(site.publishers.requests) == requests
    assert "using the download of 2026-03-01 02:00 UTC; --fresh asks again" in caplog.text


def test_it_is_scheduled_every_other_night():
    assert source.FOERDERDATENBANK.cadence.cron == "0 2 */2 * *"
    assert source.FOERDERDATENBANK.cadence.stale_after == timedelta(days=4)
