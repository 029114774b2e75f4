"""What is fetched, what is stored, and what happens when a part is missing."""

import json
import zipfile
from datetime import UTC, datetime, timedelta

import pyarrow.parquet as pq
import pytest
import time_machine

from ftc_assets import catalogue
from ftc_assets.ingestion import snapshots
from ftc_assets.pipeline.step import Options
from ftc_assets.settings import Settings
from ftc_assets.sources.ownership import reduction
from ftc_assets.sources.ownership.snapshot import PAGE
from ftc_assets_tests.support.ownership import holding, offer_snapshot

PERSON = {"kind": "individual-person-with-significant-control", "name": "Imogen Zanderwick", "nationality": "British"}
LINES = [
    holding("07700001", "Tern Ltd", "02786492", address={"premises": "Zanderwick Lodge", "country": "Wales"}),
    json.dumps({"company_number": "07700002", "data": PERSON}),
    holding("07700003", "Mrs Imogen Zanderwick"),
    holding("07700004", "Mr Kipling Cakes Limited"),
]
OWNERS = "SELECT owner_name FROM filed_holding ORDER BY 1"


def everything_stored(ftc):
    files = [file for file in ftc.home.rglob("*") if file.is_file()]
    assert not any(map(zipfile.is_zipfile, files))
    tables = [str(pq.read_table(file).to_pylist()) for file in files if file.read_bytes().startswith(b"PAR1")]
    return "".join([*tables, *(file.read_text("latin-1") for file in files)]).lower()


def saved(tmp_path, name, lines):
    (tmp_path / name).write_text("\n".join(lines))
    return tmp_path / name


@pytest.mark.parametrize("route", ["download", "add"])
def test_no_person_is_stored(ftc, publishers, tmp_path, route):
    offer_snapshot(publishers, LINES)
    if route == "add":
        assert ftc("add", "ownership", saved(tmp_path, "mine.txt", LINES)).exit_code == 0
    ftc.build("ownership", only=True, offline=route == "add")
    assert ftc.column(OWNERS) == ["Mr Kipling Cakes Limited", "Tern Ltd"]
    stored = everything_stored(ftc)
    assert "tern ltd" in stored
    assert "zanderwick" not in stored
    assert "07700002" not in stored


def test_a_broken_part_publishes_nothing_and_the_parts_before_it_are_not_fetched_again(ftc, publishers):
    offer_snapshot(publishers, LINES[:2], [LINES[3], LINES[1][:-9]])
    (error,) = ftc.attempt("ownership", only=True)
    assert "2of2.txt is cut short, or has something other than JSON, on line 2" in error
    assert not ftc.column(OWNERS)
    assert "zanderwick" not in everything_stored(ftc) + error.lower()
    offer_snapshot(publishers, LINES[:2], LINES[2:])
    ftc.build("ownership", only=True)
    assert len(ftc.column(OWNERS)) == 2
    assert len(publishers.asked_for("_1of2")) == 1


@pytest.mark.parametrize("cause", ["missing part 2 of 2", "404"])
def test_a_part_that_is_not_on_offer_leaves_the_last_owners(ftc, publishers, cause):
    offer_snapshot(publishers, LINES[:2], LINES[2:])
    ftc.build("ownership", only=True)
    first, second = offer_snapshot(publishers, LINES[:2], LINES[2:], day="2026-12-02")
    publishers.serve(second, status=404)
    if cause != "404":
        publishers.serve(PAGE, f'<a href="{first}">1</a>')
    (error,) = ftc.attempt("ownership", only=True, fresh=True, force=True)
    assert cause in error
    assert len(ftc.column(OWNERS)) == 2


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["psc-snapshot-2026-12-01_1of2.txt"], "missing part 2 of 2"),
        (["psc-snapshot-2026-12-01_1of2.txt", "psc-snapshot-2026-12-02_2of2.txt"], "different dates"),
        (["psc-snapshot-2026-12-01_1of1.txt", "whole.txt"], "twice over"),
    ],
)
def test_added_parts_that_are_not_one_whole_snapshot_cannot_be_forced_but_can_be_parsed(ftc, tmp_path, names, cause):
    files = [saved(tmp_path, name, LINES[at:]) for at, name in enumerate(names)]
    assert ftc("add", "ownership", *files).exit_code == 0
    (error,) = ftc.attempt("ownership", only=True, offline=True, force=True)
    assert cause in error
    assert ftc.parse("ownership", files[0])[0]["stated_id"] == "GB-COH-02786492"


def test_a_file_reads_the_same_however_it_was_saved_or_falls_into_blocks(ftc, tmp_path, monkeypatch):
    clean = ftc.parse("ownership", saved(tmp_path, "clean.txt", LINES))
    (resaved := tmp_path / "resaved.txt").write_text("\r\n\r\n ".join(["", *LINES, ""]), "utf-8-sig")
    monkeypatch.setattr(reduction, "_BLOCK_BYTES", 450)
    assert ftc.parse("ownership", resaved) == clean
    resaved.write_text("\n".join(LINES), "utf-16")
    assert "UTF-8" in ftc("parse", "ownership", resaved).stderr
    resaved.write_text("".join(LINES))
    assert "longer than the limit" in ftc("add", "ownership", resaved).stderr


def test_it_waits_to_be_named_unless_the_setting_asks_for_it(ftc):
    assert "ownership" not in ftc("run", "--dry-run").stdout
    ftc.env["FTC_PSC_SNAPSHOT"] = "1"
    assert "ownership" in ftc("run", "spending", "--dry-run").stdout
    assert "ownership" not in ftc("run", "spending", "--only", "--dry-run").stdout


def test_once_loaded_it_is_fetched_again_only_when_named_or_due(ftc, publishers):
    def is_due(days_later, *named):
        with ftc.environment(), time_machine.travel(datetime.now(UTC) + timedelta(days=days_later)):
            source, options = catalogue.SOURCES["ownership"], Options(named=named)
            return snapshots.is_due(source, ftc.store.manifest(), Settings.load(), options)

    publishers.serve_sample()
    ftc.build("ownership", only=True)
    assert (is_due(2), is_due(2, "ownership"), is_due(30)) == (False, True, True)
