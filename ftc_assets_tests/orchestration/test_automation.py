"""Schedules and sensors, in an instance that other projects may share."""

from dataclasses import replace
from datetime import UTC, datetime

import dagster as dg
import pytest
from dagster._core.definitions.job_base import InMemoryJob
from dagster._core.execution.api import execute_run

from ftc_assets import clock
from ftc_assets.catalogue import SOURCES
from ftc_assets.orchestration import automation, graph
from ftc_assets.orchestration.daemon import fail_orphaned_runs
from ftc_assets.orchestration.runs import OUR_RUNS
from ftc_assets.orchestration.upkeep import sign_of_life
from ftc_assets.settings import Settings
from ftc_assets_tests.support.charities import URL, as_csv, charities, offer


@pytest.fixture(scope="module")
def definitions():
    return graph.definitions(Settings.load())


@pytest.fixture
def sensed(ftc, definitions, instance):
    cursors = {}

    def evaluate(name):
        context = dg.build_sensor_context(instance=instance, definitions=definitions, cursor=cursors.get(name))
        with ftc.environment():
            tick = definitions.resolve_sensor_def(name).evaluate_tick(context)
        cursors[name] = tick.cursor
        return tick.run_requests

    return evaluate


def start(instance, *steps):
    """As the asset graph's page launches it. Returns a function that ends it."""
    run = instance.add_run(dg.DagsterRun("__ASSET_JOB", status=dg.DagsterRunStatus.STARTED, step_keys_to_execute=steps))
    return lambda: instance.report_run_canceled(run)


def as_the_daemon_does(instance, definitions, job, selection=None, **options):
    """Makes a run that lists its steps only in its plan."""
    job = definitions.resolve_job_def(job).get_subset(asset_selection=selection)
    tags = {**OUR_RUNS, "dagster/sensor_name": "daily_sources", "dagster/partition": str(clock.now().date())}
    config = {"resources": {"options": {"config": options}}, "execution": {"config": {"in_process": {}}}}
    model = instance.create_run_for_job(job, run_config=config, tags=tags, asset_selection=selection)
    instance.delete_run(model.run_id)
    return job, instance.add_run(model._replace(step_keys_to_execute=None))


def test_a_run_from_the_daemon_does_not_fail_for_a_source_that_is_not_in_use(ftc, definitions, instance):
    with ftc.environment():
        job, run = as_the_daemon_does(instance, definitions, "update_oscr", offline=True)
        assert execute_run(InMemoryJob(job), run, instance).success


def test_every_source_has_a_schedule_and_all_automation_is_off_until_one_setting(definitions):
    crons = {schedule.name: schedule.cron_schedule for schedule in definitions.schedules}
    assert crons.keys() == {f"{name}_schedule" for name in SOURCES}
    assert crons["foerderdatenbank_schedule"] == "0 2 */2 * *"
    assert crons["spending_schedule"].endswith(" 1 1,4,7,10 *")
    assert {each.default_status.value for each in (*definitions.schedules, *definitions.sensors)} == {"STOPPED"}
    on = Settings.load().model_copy(update={"automation": True})
    assert {each.default_status.value for each in (*automation.schedules(on), *automation.sensors(on))} == {"RUNNING"}


def test_the_daily_sensor_runs_what_is_due_or_newly_added_and_not_what_is_running(
    sensed, ftc, publishers, instance, tmp_path
):
    def wanted():
        return {request.job_name for request in sensed("daily_sources")}

    offer(publishers, charities(3))
    ftc.build("ccni", only=True)
    assert wanted() == {f"update_{name}" for name, source in SOURCES.items() if not source.large} - {"update_ccni"}

    (file := tmp_path / "saved.csv").write_text(as_csv(charities(4)))
    ftc("add", "ccni", file)
    assert "update_ccni" in wanted()
    start(instance, "ccni__download")
    assert "update_ccni" not in wanted()


@pytest.mark.parametrize(
    ("job", "selection", "waiting"),
    [
        ("update_ccni", None, {"update_ccni"}),
        ("shared_tables", None, set()),
        ("everything", {dg.AssetKey(["oscr", "parsed"])}, {"update_oscr"}),
    ],
)
def test_a_run_from_the_daemon_holds_up_only_its_own_source(sensed, definitions, instance, job, selection, waiting):
    due = {request.job_name for request in sensed("daily_sources")}
    as_the_daemon_does(instance, definitions, job, selection)
    assert due - {request.job_name for request in sensed("daily_sources")} == waiting


def test_a_run_that_was_killed_does_not_block_its_source(sensed, ftc, instance):
    with sign_of_life(ftc.store) as tags:
        instance.add_run(dg.DagsterRun("everything", status=dg.DagsterRunStatus.STARTED, tags=tags | OUR_RUNS))
        assert not sensed("daily_sources")
    assert sensed("daily_sources")
    assert [run.status for run in instance.get_runs()] == [dg.DagsterRunStatus.FAILURE]


def test_a_source_that_crashed_is_run_again_though_it_is_not_due_but_not_for_ever(sensed, ftc, publishers, instance):
    offer(publishers, charities(3))
    ftc.build("ccni", only=True)
    keys = []
    for _ in range(4):
        instance.add_run(dg.DagsterRun("update_ccni", status=dg.DagsterRunStatus.FAILURE, tags=OUR_RUNS))
        keys += [request.run_key for request in sensed("daily_sources") if request.job_name == "update_ccni"]
    assert len(keys) == len(set(keys)) == 2


def test_a_schedule_asks_for_today_and_skips_a_source_that_is_running(definitions, tmp_path):
    instance = dg.DagsterInstance.local_temp(str(tmp_path), overrides={"telemetry": {"enabled": False}})

    def requests():
        context = dg.build_schedule_context(instance, repository_def=definitions.get_repository_def())
        return definitions.resolve_schedule_def("ccni_schedule").evaluate_tick(context).run_requests

    assert [request.tags["dagster/partition"] for request in requests()] == [f"{datetime.now(UTC):%Y-%m-%d}"]
    start(instance, "ccni__download", "oscr__download")
    assert not requests()


def test_a_shared_asset_is_rebuilt_once_when_its_own_inputs_have_changed_and_settled(sensed, ftc, publishers, instance):
    def wanted():
        return {key.to_user_string() for request in sensed("changed_sources") for key in request.asset_selection}

    assert not wanted()
    publishers.serve_sample("ccni", "oscr")
    ftc.build("ccni", only=True)
    start(instance, "foerderdatenbank__download")
    assert wanted() >= {"linkage/identity", "ccni/postcodes", "organisation"}
    assert not wanted()

    ftc.build("oscr", only=True)
    finish = start(instance, "ccew__download", "ccew__parsed")
    assert wanted() == {"oscr/postcodes"}
    finish()
    assert "linkage/identity" in wanted()


def test_other_projects_runs_are_neither_waited_for_nor_failed(sensed, ftc, publishers, instance):
    offer(publishers, charities(3))
    ftc.build("ccni", only=True)
    for job, steps in (("everything", None), ("__ASSET_JOB", ["organisation"])):
        instance.add_run(dg.DagsterRun(job, status=dg.DagsterRunStatus.STARTING, step_keys_to_execute=steps))
    ours = instance.add_run(dg.DagsterRun("update_oscr", status=dg.DagsterRunStatus.STARTING, tags=OUR_RUNS))
    fail_orphaned_runs(instance)

    assert "update_ccew" in {request.job_name for request in sensed("daily_sources")}
    assert sensed("changed_sources")
    assert [run.run_id for run in instance.get_runs() if run.is_finished] == [ours.run_id]


def test_a_large_source_is_fetched_only_once_it_has_been_named(ui, ftc, publishers, monkeypatch):
    def is_due():
        requests = automation.daily_sources(dg.build_sensor_context(instance=ui.instance))
        return "update_ccni" in {request.job_name for request in requests}

    monkeypatch.setitem(SOURCES, "ccni", replace(SOURCES["ccni"], large=True))
    publishers.serve_sample("oscr")
    assert ui.launch("ccni/download", "ccni/parsed", "oscr/download").succeeded
    assert not publishers.asked_for(URL)
    assert not is_due()

    ui.launch(job="update_ccni")
    assert publishers.asked_for(URL)
    assert is_due()
