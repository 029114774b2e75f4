import errno
import json
import os
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count
from operator import methodcaller
from unittest import mock
from uuid import uuid4

import pyarrow as pa
import pytest

import ftc_assets
from ftc_assets.catalogue import STEPS
from ftc_assets.pipeline.attempt import attempt, run_step
from ftc_assets.pipeline.step import Options, Run, Step
from ftc_assets.schema.organisations import COMPANY
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft
from ftc_assets_tests.support.charities import charities, charity, offer
from ftc_assets_tests.support.crash import killed_at

pytestmark = pytest.mark.slow
CHANGED = [charity(0, Charity_name="Renamed"), *charities(21)[1:]]
SIZES = "SELECT [(SELECT count(*) FROM organisation), count(*)] FROM organisation_history"
BEFORE, AFTER = [20, 20], [21, 22]


@pytest.fixture
def reset(ftc, publishers, tmp_path):
    """Puts back a store that has one good load, with a change waiting at the publisher's."""
    ftc.env["FTC_CACHE_HOURS"] = "0"
    offer(publishers, charities(20))
    ftc.build("ccni", only=True)
    offer(publishers, CHANGED)
    saved = shutil.copytree(ftc.home, tmp_path / "saved")

    def put_back():
        shutil.rmtree(ftc.home)
        shutil.copytree(saved, ftc.home)

    return put_back


def test_a_table_that_comes_out_the_same_keeps_its_version_so_nothing_is_rebuilt(ftc):
    def version_with(name):
        rows = pa.Table.from_pylist([{"id": "GB-COH-09900001", "name": name}], COMPANY.arrow)
        ftc.store.update("companies", lambda _: Draft("", tables={COMPANY: [rows]}))
        assert ftc.column("SELECT name FROM company") == [name]
        return ftc.store.manifest().version_of(COMPANY)

    assert version_with("Acme") == version_with("Acme") != version_with("Acne")


def test_after_a_kill_at_any_point_the_store_is_whole_and_the_next_run_succeeds(ftc, reset):
    outcomes = []
    for operation in count(0, 6):
        reset()
        if not killed_at(operation, ftc, methodcaller("attempt", "ccni", only=True)):
            break
        outcomes.append(ftc.value(SIZES))
        ftc.build("ccni", only=True)
        assert ftc.value(SIZES) == AFTER
    assert {tuple(sizes) for sizes in outcomes} <= {tuple(BEFORE), tuple(AFTER)}
    assert len(outcomes) > 5


def test_what_a_killed_run_left_is_cleared_away(ftc, reset, time_machine):
    (abandoned := ftc.home / f"scratch/ftc-assets-{uuid4().hex}").mkdir()
    with ftc.store.scratch() as scratch:
        (scratch / "orphan").touch()
        orphan = ftc.store.local(ftc.store.stage("ccni/parsed", scratch / "orphan"))
        ftc.store.sweep()
        assert (orphan.exists(), scratch.exists(), abandoned.exists()) == (True, True, False)
    time_machine.move_to(datetime.now(UTC) + timedelta(days=3))
    ftc.store.sweep()
    assert not orphan.exists()
    assert ftc.value(SIZES) == BEFORE


def test_when_the_disk_fills_at_any_point_the_store_is_whole_and_the_next_run_succeeds(ftc, reset):
    for writes_left in count():
        reset()
        writes = [*[None] * writes_left, *[OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))] * 99]
        with mock.patch("os.fsync", side_effect=writes):
            errors = ftc.attempt("ccni", only=True)
        if not errors:
            break
        assert "No space left on device" in errors[0]
        assert ftc.value(SIZES) in (BEFORE, AFTER)
        ftc.build("ccni", only=True)
        assert ftc.value(SIZES) == AFTER
    assert writes_left > 5


def test_a_run_that_is_overtaken_builds_again_on_top_of_the_other(ftc, publishers, reset):
    download, parse = (step for step in STEPS if step.name in ("ccni/download", "ccni/parsed"))

    def slowly(run):
        draft = parse.build(run)
        offer(publishers, charities(22))
        ftc.build("ccni", only=True)
        return draft

    with ftc.environment():
        run_step(download, Settings.load(), Options())
        assert run_step(replace(parse, build=slowly), Settings.load(), Options()).error is None
    assert ftc.value(SIZES) == [22, 22]


def test_a_step_whose_input_is_replaced_and_deleted_under_it_starts_again(ftc, tmp_path):
    def add(amount):
        (file := tmp_path / f"{amount}.csv").write_text(f"Date,Supplier,Amount\n01/04/2026,Acme {amount},{amount}\n")
        ftc("add", "spending", file, "--publisher", "Fenshire")

    add(1)
    (step,) = (step for step in STEPS if step.name == "spending/payments")
    with ftc.environment(), Run.open(step.name, Settings.load(), Options()) as run:
        for amount in range(2, 11):
            add(amount)
        assert attempt(step, run).error is None
    assert ftc.value("SELECT sum(amount) FROM payment") == 55


def test_two_runs_at_once_in_a_new_store_both_succeed(ftc, publishers):
    offer(publishers, charities(20))
    runs = [ftc.spawn("run", "ccni", "--only") for _ in range(2)]
    outputs = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], outputs
    assert ftc.value(SIZES) == BEFORE


def test_racing_writers_lose_no_update(ftc):
    store = ftc.store

    def increment(_):
        store.update("counter", lambda previous: Draft("", state={"count": previous.state.get("count", 0) + 1}))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(increment, range(20)))
    assert store.manifest().dataset("counter").state == {"count": 20}


def test_a_reader_keeps_its_tables_while_a_run_replaces_them(ftc, reset):
    with ftc.environment(), ftc_assets.connect() as reader:
        ftc.build("ccni", only=True)
        assert reader.sql(SIZES).fetchall() == [(BEFORE,)]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: file.write_text(json.dumps({"format": 99})), "has format 99"),
        (lambda file: file.write_text("{"), "manifest.json is damaged"),
        (lambda file: file.unlink(), "has data but no manifest.json"),
    ],
)
def test_a_store_that_cannot_be_understood_is_refused_and_left_alone(ftc, reset, spoil, message):
    spoil(ftc.home / "manifest.json")
    files = sorted(ftc.home.rglob("*.parquet"))
    for command in (["run", "ccni"], ["sql", "FROM organisation"]):
        result = ftc(*command)
        assert (result.exit_code, message in result.stderr) == (1, True)
    assert sorted(ftc.home.rglob("*.parquet")) == files


def test_sample_and_real_data_never_mix(ftc, sample):
    ftc.env["FTC_HOME"] = str(sample.home / "sample")
    assert "holds the sample" in ftc("run", "ccni").stderr


def test_the_name_of_the_stores_folder_means_nothing_to_duckdb(ftc, publishers, tmp_path):
    publishers.serve_sample("companies")
    ftc.build("companies", only=True)
    expected = ftc.sql("FROM company ORDER BY id")
    ftc.env["FTC_HOME"] = str(tmp_path / "id=1" / "it's [here]")
    ftc.build("companies", only=True)
    assert ftc.sql("FROM company ORDER BY id") == expected


def test_ctrl_c_during_a_query_ends_the_run_and_is_not_recorded_as_a_failure(ftc):
    def build(run):
        database = run.connect()
        count = "SELECT count(*) FROM range({}) WHERE hash(range) = 1".format
        database.sql(count(1)).fetchall()
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        database.sql(count(10**10)).fetchall()

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with ftc.environment(), pytest.raises(KeyboardInterrupt):
        run_step(Step("slow", "", build, "tests"), Settings.load(), Options())
    signal.signal(signal.SIGINT, before)
    assert not ftc.store.manifest().failures
