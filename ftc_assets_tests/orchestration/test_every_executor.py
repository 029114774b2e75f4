"""Failing, retrying and recovering, through Dagster's GraphQL API and its command, with each executor."""

import shutil
import subprocess
import sys
from contextlib import ExitStack
from datetime import UTC, timedelta
from multiprocessing import forkserver
from pathlib import Path
from unittest import mock

import dagster as dg
import pytest
import time_machine
from dagster._core.definitions.reconstruct import ReconstructableJob

from ftc_assets import catalogue, clock, definitions
from ftc_assets.orchestration import graph, lineage
from ftc_assets.pipeline.attempt import rebuild
from ftc_assets.settings import Settings
from ftc_assets_tests.support.charities import URL, charities, offer
from ftc_assets_tests.support.dagster_ui import DagsterUi, LaunchError, name_of
from ftc_assets_tests.support.servers import celery_broker

pytestmark = pytest.mark.slow

SMALL_GRAPH, WHOLE_GRAPH = "ftc_assets_tests.support.small_graph", "ftc_assets_tests.support.own_assets"
CCNI, CLUBS = ["ccni/download", "ccni/parsed"], ["clubs/download", "clubs/parsed"]
CLUBS_URL = "https://clubs.example/figures.csv"
STEADY = [f"club{number},2022,1" for number in range(30)]
SPENDING = "Date,Supplier,Amount,Transaction number\n03/04/2025,Oak Ltd,30000,1\n04/04/2025,Elm Ltd,40000,2\n"
SIGN_OF = {"multiprocess": "Launching subprocess", "celery": "Submitting celery task"}


@pytest.fixture(params=["in_process", "threads", "multiprocess", "celery"])
def executor(request):
    return request.param


@pytest.fixture
def open_ui(executor, ftc, tmp_path, monkeypatch):
    """Workers read `.env` afresh for each step, which lets a story change a setting."""
    monkeypatch.setitem(Settings.model_config, "env_file", ".env")

    def opened(module, pool="solo"):
        for declared in (catalogue.SOURCES, catalogue.TABLES, lineage.STEPS, lineage.PARENTS):
            exits.enter_context(mock.patch.dict(declared))
        forget(module)
        exits.callback(forget, module)
        # The fork server keeps the environment that it started with.
        forkserver._forkserver._stop()
        exits.callback(forkserver._forkserver._stop)
        ui = exits.enter_context(DagsterUi(ftc, tmp_path / "dagster-home", module, executor))
        if executor == "celery":
            arguments = ["--app", "ftc_assets.orchestration.worker", "worker", "--pool", pool, "--concurrency", "1"]
            worker = exits.enter_context(ftc.spawn(*arguments, module="celery", stdout=subprocess.DEVNULL))
            exits.callback(worker.terminate)
        return ui

    with ExitStack() as exits:
        if executor == "celery":
            ftc.env["FTC_CELERY_BROKER"] = exits.enter_context(celery_broker())
        yield opened


def forget(module):
    """Other tests import it with other settings, and Dagster remembers the last job that it loaded."""
    sys.modules.pop(module, None)
    ReconstructableJob.get_definition.cache_clear()
    ReconstructableJob.get_repository_definition.cache_clear()


def test_dagster_tells_the_truth(open_ui, executor, ftc, publishers, tmp_path):
    ui = open_ui(SMALL_GRAPH)
    with time_machine.travel(early_on(days_ago(3))):
        nothing_is_built_from_nothing(ui, publishers)
        failed = a_failure_is_red_and_the_rest_goes_on(ui, publishers)
    assert SIGN_OF.get(executor, "") in failed.log
    tables_keep_what_they_declare(ui, ftc, publishers)
    re_executing_fetches_again_days_later(ui, publishers, failed)
    a_shrunken_source_is_red_until_forced(ui, publishers)
    a_step_follows_only_what_it_declares(ui, tmp_path)
    a_users_asset_gets_the_true_rows_of_its_day(ui, ftc, tmp_path)


def test_the_whole_graph_works_beside_another_project(open_ui, executor, ftc, publishers, tmp_path, monkeypatch):
    copy_with_a_new_setting(tmp_path)
    # The definitions have the executors of the settings that they were first imported with.
    monkeypatch.setattr(definitions, "defs", with_settings_of(ftc))
    ui = open_ui(WHOLE_GRAPH)
    theirs = ui.instance.add_run(dg.DagsterRun("theirs", status=dg.DagsterRunStatus.STARTED))
    for run in (a_due_source_is_asked_for_and_launched(ui), a_run_of_the_command_is_re_executed(ui, ftc, publishers)):
        assert SIGN_OF.get(executor, "") in run.log
    the_shared_tables_are_asked_for(ui)
    assert SIGN_OF.get(executor, "") in a_new_setting_rebuilds_nothing(ui, ftc).log
    assert ui.instance.get_run_by_id(theirs.run_id).status == dg.DagsterRunStatus.STARTED


@pytest.mark.parametrize("executor", ["multiprocess", "celery"])
def test_a_step_whose_process_dies_is_red_and_the_run_goes_on(open_ui):
    ui = open_ui(SMALL_GRAPH, pool="prefork")
    run = ui.launch("shared/crashing", "shared/survivor")
    assert not run.succeeded
    assert set(run.failed) == ui.red() == {"shared/crashing"}
    assert set(run.built) == {"shared/survivor"}


def with_settings_of(ftc):
    with ftc.environment():
        return graph.definitions(Settings.load())


def copy_with_a_new_setting(folder):
    """Commands and workers that start in the folder import this copy of the package."""
    package = Path(shutil.copytree(Path(catalogue.__file__).parent, folder / "ftc_assets"))
    (file := package / "settings.py").write_text(file.read_text("utf-8") + "\n    unused: bool = False\n", "utf-8")


def days_ago(days):
    return clock.now().date() - timedelta(days=days)


def early_on(day):
    """When it is still the day before in America."""
    return clock.now().replace(day.year, day.month, day.day, 4, tzinfo=UTC)


def offer_clubs(publishers, *lines):
    publishers.serve(CLUBS_URL, "\n".join(["Club,Year,Income", *lines]))


def nothing_is_built_from_nothing(ui, publishers):
    past = ui.launch("clubs/download", day=days_ago(5))
    assert "the past cannot be fetched" in past.failed["clubs/download"]
    unloaded = ui.launch("clubs/parsed", day=days_ago(1))
    assert "has nothing to be built from" in unloaded.failed["clubs/parsed"]
    with pytest.raises(LaunchError, match=r"resources\.options is wrong.*ministreal"):
        ui.launch("spending/payments", publishers=["ministreal"])
    assert (past.built, unloaded.built, publishers.requests) == ({}, {}, [])
    assert ui.red() == set(CLUBS)


def a_failure_is_red_and_the_rest_goes_on(ui, publishers):
    """The partition is what "Latest" chooses in a browser whose date is behind UTC. Nobody has named `giant`."""
    offer_clubs(publishers, *STEADY, "a,2021,1", "a,2022,2", "b,2022,3", "c,2022,4")
    run = ui.launch(*CCNI, *CLUBS, "giant/download", "shared/names", day=days_ago(1))
    assert not run.succeeded
    assert set(run.failed) == ui.red() == set(CCNI)
    assert "404" in run.failed["ccni/parsed"]
    assert set(run.built) == {*CLUBS, "shared/names"}
    assert (run.rows("clubs/parsed"), run.rows("shared/names")) == (34, 33)
    return run


def tables_keep_what_they_declare(ui, ftc, publishers):
    """The launch has no partition. Of the clubs, a changes, b cannot be read and c leaves."""
    offer_clubs(publishers, *STEADY, "a,2021,1", "a,2022,20", "b,2022,oops")
    run = ui.launch(job="update_clubs", day=None, fresh=True)
    assert run.succeeded, run.failed
    assert run.built["clubs/parsed"].partition == str(days_ago(0))
    assert ui.red() == set(CCNI)

    assert ftc.value("SELECT count(*) FROM bulk_versions_history WHERE club = 'a' AND year = '2022'") == 2
    assert ftc.column("SELECT DISTINCT id FROM rejected_row") == ["b"]
    assert ftc.value("SELECT last_seen FROM versions WHERE club = 'b'") is None
    assert ftc.column("SELECT club FROM departed WHERE last_seen IS NOT NULL") == ["c"]


def re_executing_fetches_again_days_later(ui, publishers, failed):
    asked = len(publishers.asked_for(URL))
    again = ui.reexecute(failed, "ALL_STEPS")
    assert len(publishers.asked_for(URL)) > asked
    assert set(again.failed) == ui.red() == set(CCNI)

    offer(publishers, charities(40))
    mended = ui.reexecute(again, "FROM_FAILURE")
    assert mended.succeeded, mended.failed
    assert mended.rows("ccni/parsed") == 40
    assert mended.rows("shared/names") == 73
    assert ui.red() == set()


def a_shrunken_source_is_red_until_forced(ui, publishers):
    offer(publishers, charities(10))
    held_back = ui.launch(*CCNI, day=None, fresh=True)
    assert not held_back.checks["size"].passed
    assert ui.red() == {"ccni/parsed"}
    assert ui.launch("ccni/parsed", force=True).rows("ccni/parsed") == 10
    assert ui.red() == set()


def a_step_follows_only_what_it_declares(ui, tmp_path):
    def outcome(run):
        return run.built["shared/names"].metadata["outcome"].value

    first = ui.launch("shared/names", "shared/undeclared", "shared/unlisted")
    assert outcome(first) == "built"
    assert "not in its `writes`" in first.failed["shared/undeclared"]
    assert "organisation does not exist" in first.failed["shared/unlisted"]
    (tmp_path / ".env").write_text("FTC_MATCH_MODE=manual_verification")
    assert outcome(ui.launch("shared/names")) == "nothing to do"


def a_users_asset_gets_the_true_rows_of_its_day(ui, ftc, tmp_path):
    def add(name, text):
        (tmp_path / name).write_text(text)
        assert ftc("add", "spending", tmp_path / name, "--publisher", "HM Treasury").exit_code == 0

    with time_machine.travel(early_on(days_ago(3))):
        add("april-2025.csv", SPENDING)
        ftc.build("spending", only=True, offline=True)
    assert ui.launch("paid", day=days_ago(2)).rows("paid") == 2

    add("april-2025-revised.csv", f"{SPENDING}05/04/2025,Ash Ltd,50000,3\n")
    run = ui.launch("spending/payments", "payment", "organisation", "paid", "total", offline=True)
    status = {row["source"]: row["records"] for row in ftc.json("status")}
    assert run.rows("spending/payments") == run.rows("payment") == run.rows("paid") == status["spending"] == 3
    assert run.built["total"].metadata["pounds"].value == 120_000
    assert f"cannot be read as it was on {days_ago(2)}" in ui.launch("paid", day=days_ago(2)).failed["paid"]


def a_due_source_is_asked_for_and_launched(ui):
    """The UI warns, before a launch, of each unbuilt asset upstream that the job leaves out."""
    assert "update_ccni" in {request["jobName"] for request in ui.sensed("daily_sources")}
    parents = ui.parents("update_ccni")
    assert parents == {"ccni/download": set(), "ccni/parsed": {"ccni/download"}}
    run = ui.launch(job="update_ccni")
    assert set(run.failed) == ui.red() == set(CCNI)
    return run


def a_run_of_the_command_is_re_executed(ui, ftc, publishers):
    assert ftc("run", "ccni", "--only").exit_code == 1
    failed = ui.last_run()
    assert failed.job == "ftc_run"
    offer(publishers, charities(3))
    run = ui.launch(*failed.selected, job=failed.job, again=failed)
    assert (run.rows("ccni/parsed"), ui.red()) == (3, set())
    return run


def the_shared_tables_are_asked_for(ui):
    (request,) = ui.sensed("changed_sources")
    assert {"organisation", "linkage/identity"} <= set(map(name_of, request["assetSelection"]))
    assert "matching/name_index" in ui.parents("shared_tables")["matching/candidates"]


def a_new_setting_rebuilds_nothing(ui, ftc):
    """This process builds with the package as it is, and Dagster's command with the copy."""
    steps = ["ccni/parsed", "ccni/postcodes", "linkage/identity"]
    assert not rebuild([lineage.STEPS[name] for name in steps], Settings.load())
    before = ftc.store.manifest().datasets
    run = ui.materialize(*steps, "settings")
    assert "unused" in run.built["settings"].metadata["names"].value
    assert [run.built[name].metadata["outcome"].value for name in steps] == ["nothing to do"] * len(steps)
    assert ftc.store.manifest().datasets == before
    return run
