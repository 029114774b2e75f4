from hashlib import sha256
from unittest import mock

import pytest

from ftc_assets.catalogue import SOURCES
from ftc_assets.ingestion.retention import Retention
from ftc_assets.ingestion.status import Status
from ftc_assets.ingestion.stored_snapshots import snapshots_in
from ftc_assets_tests.support.charities import URL, as_csv, charities, offer
from ftc_assets_tests.support.publishers import Answer, main_reply


def snapshots(ftc):
    return snapshots_in(ftc.store.manifest().dataset("ccni/download"))


def count(ftc):
    return ftc.value("SELECT count(*) FROM organisation")


def add(ftc, tmp_path, text):
    (file := tmp_path / "saved by hand.csv").write_text(text)
    assert ftc("add", "ccni", file).exit_code == 0


def test_a_snapshot_keeps_url_time_and_checksum(ftc, publishers, later):
    offer(publishers, charities(3))
    ftc.build("ccni", only=True)
    ((file,),) = [snapshot.files for snapshot in snapshots(ftc)]
    assert file.url.startswith(URL)
    assert f"{file.fetched_at:%Y-%m-%d %H}" == "2027-03-01 09"
    assert file.sha256 == sha256(as_csv(charities(3)).encode()).hexdigest()
    assert ftc.value("SELECT distribution[1].downloadURL FROM source") == file.url


def test_a_download_is_not_repeated_within_three_hours_and_nothing_is_rewritten(ftc, publishers, later):
    offer(publishers, charities(3))
    ftc.build("ccni", only=True)
    manifest = ftc.store.manifest()
    later(hours=2.9)
    ftc.build("ccni", only=True)
    assert (len(publishers.requests), ftc.store.manifest()) == (1, manifest)
    later(hours=0.2)
    ftc.build("ccni", only=True)
    assert len(publishers.requests) == 2


def test_an_unchanged_file_is_confirmed_by_a_conditional_request(ftc, publishers, later):
    def respond(request):
        unchanged = request.headers["If-None-Match"] == '"v1"'
        return Answer(status=304) if unchanged else Answer(as_csv(charities(3)).encode(), headers={"ETag": '"v1"'})

    publishers.serve(URL, respond)
    ftc.build("ccni", only=True)
    later(days=2)
    ftc.build("ccni", only=True)
    assert publishers.requests[1].headers["If-None-Match"] == '"v1"'
    assert ftc.column("SELECT finish_reason FROM scrape ORDER BY start_time") == ["finished", "unchanged"]
    (status,) = [row for row in ftc.json("status") if row["source"] == "ccni"]
    assert (status["data_date"], status["last_fetched"][:10]) == ("2027-03-01", "2027-03-03")


def test_superseded_downloads_are_pruned_but_never_the_last_good_one(ftc, publishers, later):
    for size in (100, 5, 6, 7, 8, 9):
        offer(publishers, charities(size))
        ftc.attempt("ccni", only=True)
        later(days=1)
    stored = [len(file.read_text().splitlines()) - 1 for file in sorted(ftc.home.glob("datasets/ccni/download/*"))]
    assert stored == [100, 7, 8, 9]


@pytest.mark.slow
def test_added_files_stand_until_the_source_is_due_and_a_download_succeeds(ftc, publishers, tmp_path, later):
    add(ftc, tmp_path, as_csv(charities(3)))
    later(days=5)
    offer(publishers, charities(4))
    ftc.build("ccni", only=True)
    assert (count(ftc), publishers.requests) == (3, [])

    publishers.serve(URL, status=503)
    assert ftc.attempt("ccni", only=True)
    assert count(ftc) == 3

    offer(publishers, charities(4))
    ftc.build("ccni", only=True)
    assert count(ftc) == 4
    assert [snapshot.origin for snapshot in snapshots(ftc)] == ["added", "download"]


def test_a_side_file_neither_puts_off_the_next_download_nor_hides_stale_data(ftc, publishers, later):
    def add_side_file():
        side_file = main_reply("ccew").file.with_name("publicextract.charity_other_names.json")
        assert ftc("add", "ccew", side_file).exit_code == 0
        ftc.build("ccew", only=True)

    def status():
        return Status.of(SOURCES["ccew"], ftc.store.manifest())

    interval = SOURCES["ccew"].cadence.interval.total_seconds()
    publishers.serve_sample("ccew")
    ftc.build("ccew", only=True)
    asked, fetched = len(publishers.requests), status().as_record()["last_fetched"]
    later(seconds=0.9 * interval)
    add_side_file()
    ftc.build("ccew", only=True)
    assert (len(publishers.requests), status().due) == (asked, False)

    later(seconds=0.2 * interval)
    assert status().due
    later(days=400)
    add_side_file()
    assert status().as_record().items() >= {"stale": True, "last_fetched": fetched}.items()
    ftc.build("ccew", only=True)
    assert (len(publishers.requests), status().due, status().stale) == (2 * asked, False, False)


def test_ones_own_list_does_not_put_off_a_sources_first_download(ftc, publishers, tmp_path):
    (file := tmp_path / "ours.csv").write_text("org_id_a,org_id_b,relationship\nGB-CHC-9000001,GB-CHC-9000002,parent\n")
    assert ftc("add", "links", file).exit_code == 0
    publishers.serve_sample("links")
    ftc.build("links", only=True)
    assert publishers.requests == []
    ftc.build("links", only=True)
    assert {"other links"} < set(ftc.column("SELECT source FROM register_link"))


def test_an_added_file_that_is_refused_does_not_block_the_download(ftc, publishers, tmp_path):
    add(ftc, tmp_path, as_csv(charities(1)).splitlines()[0])
    assert "saved by hand.csv has no records" in ftc.attempt("ccni", only=True)[0]
    offer(publishers, charities(4))
    ftc.build("ccni", only=True)
    assert count(ftc) == 4


def test_files_added_one_by_one_are_built_together_whatever_they_are_called(ftc, tmp_path):
    folder = main_reply("ccew").file.parent
    for number, table in enumerate(["charity_other_names", "charity"]):
        (copy := tmp_path / f"download ({number})").write_bytes((folder / f"publicextract.{table}.json").read_bytes())
        ftc("add", "ccew", copy)
    ftc.build("ccew", only=True, offline=True)
    assert ftc.organisation("GB-CHC-9000001")["alternateName"] == ["WESSEX GIVERS"]


def test_offline_skips_a_source_with_no_snapshot_unless_it_is_named(ftc, publishers):
    assert ftc.attempt("registers", only=True, offline=True) == []
    assert "ccni failed: it has no stored snapshot" in ftc.attempt("ccni", only=True, offline=True)[0]
    assert publishers.requests == []


def test_a_source_that_has_closed_keeps_its_data_and_shows_as_stale(ftc, publishers, later):
    offer(publishers, charities(3))
    ftc.build("ccni", only=True)
    later(days=400)
    publishers.serve(URL, status=404)
    ftc.attempt("ccni", only=True)
    (status,) = [row for row in ftc.json("status") if row["source"] == "ccni"]
    assert "404" in status.pop("last_error")
    assert status.items() >= {"records": 3, "data_date": "2027-03-01", "origin": "download", "stale": True}.items()
    assert count(ftc) == 3


def test_force_accepts_the_added_file_that_was_held_back_and_not_a_new_download(ftc, publishers, tmp_path):
    offer(publishers, charities(20))
    ftc.build("ccni", only=True)
    add(ftc, tmp_path, as_csv(charities(10)))
    assert "--force" in ftc.attempt("ccni", only=True)[0]
    offer(publishers, charities(1))
    ftc.build("ccni", only=True, force=True)
    assert ftc.value("SELECT count(*) FROM organisation WHERE active") == 10


def test_fresh_mends_a_stored_download_that_was_damaged(ftc, publishers):
    offer(publishers, charities(3))
    ftc.build("ccni", only=True)
    (stored,) = ftc.home.glob("datasets/ccni/download/*")
    stored.write_bytes(b"")
    ftc.build("ccni", only=True, fresh=True)
    assert stored.read_bytes() == as_csv(charities(3)).encode()


def test_a_download_that_was_held_back_is_fetched_whole_again(ftc, publishers):
    bodies = [as_csv(charities(3)).encode()[:-30], as_csv(charities(3)).encode()]

    def respond(request):
        return Answer(status=304) if request.headers["If-None-Match"] else Answer(bodies.pop(0), headers={"ETag": "1"})

    publishers.serve(URL, respond)
    assert "cut short" in ftc.attempt("ccni", only=True)[0]
    ftc.build("ccni", only=True)
    assert count(ftc) == 3


def test_an_added_file_outlasts_a_full_disk(ftc, publishers, tmp_path, later):
    offer(publishers, charities(4))
    add(ftc, tmp_path, as_csv(charities(3)))
    with mock.patch.object(Retention, "apply", side_effect=OSError("No space left on device")):
        assert "No space left" in ftc.attempt("ccni", only=True)[0]
    later(days=5)
    ftc.build("ccni", only=True)
    assert (count(ftc), publishers.requests) == (3, [])
