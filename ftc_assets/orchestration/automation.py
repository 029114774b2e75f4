"""Schedules and sensors. They start switched off unless FTC_AUTOMATION is set."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import takewhile

import dagster as dg

from ftc_assets import clock
from ftc_assets.catalogue import SOURCES
from ftc_assets.ingestion.status import Status
from ftc_assets.orchestration.jobs import SHARED_TABLES, SOURCE_JOBS
from ftc_assets.orchestration.lineage import PARENTS, ancestors, owner_of, with_descendants
from ftc_assets.orchestration.options import PARTITION_TAG
from ftc_assets.orchestration.runs import LONGEST_RUN, OUR_RUNS, assets_in, key_of, our_runs
from ftc_assets.orchestration.selection import with_data
from ftc_assets.orchestration.server_assets import server_keys
from ftc_assets.orchestration.upkeep import RUNS_KEPT, close_killed_runs, crashed, tidy
from ftc_assets.pipeline.about import About
from ftc_assets.settings import Settings
from ftc_assets.storage.manifest import fingerprint
from ftc_assets.storage.store import Store

_TRIES_IF_CRASHING = 3
_UNFINISHED = [
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
]


def schedules(settings: Settings) -> list[dg.ScheduleDefinition]:
    status = dg.DefaultScheduleStatus.RUNNING if settings.automation else dg.DefaultScheduleStatus.STOPPED
    return [_schedule(source, status) for source in SOURCES.values()]


def sensors(settings: Settings) -> list[dg.SensorDefinition]:
    status = dg.DefaultSensorStatus.RUNNING if settings.automation else dg.DefaultSensorStatus.STOPPED
    return [
        dg.sensor(jobs=list(SOURCE_JOBS.values()), minimum_interval_seconds=300, default_status=status)(daily_sources),
        dg.sensor(job=SHARED_TABLES, minimum_interval_seconds=120, default_status=status)(changed_sources),
        dg.sensor(minimum_interval_seconds=3600, default_status=status)(upkeep),
    ]


def daily_sources(context: dg.SensorEvaluationContext) -> Iterator[dg.RunRequest]:
    """Runs each source that is due or stale, at most once a day, and each that has added files or has crashed."""
    settings = Settings.load()
    manifest, running = Store.open(settings).manifest(), _running_sources(context.instance)
    retries = _retry_keys(context.instance)
    for source in SOURCES.values():
        status = Status.of(source, manifest)
        if source.name in running or not source.is_wanted(manifest, settings):
            continue
        if retry := retries.get(SOURCE_JOBS[source.name].name):
            yield _request(source, retry)
        elif status.added_at or status.due:
            yield _request(source, f"{source.name}:{status.added_at or clock.now().date()}")


def changed_sources(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """Rebuilds each shared asset once its inputs have changed and settled, and daily, so that servers catch up."""
    settings = Settings.load()
    store = Store.open(settings)
    manifest, today = store.manifest(), clock.now().date()
    waiting = with_descendants(_running_assets(context.instance))
    ready = with_data((name for name in PARENTS if name not in waiting), manifest)
    decisions = store.folder.keys("decisions")
    states = {
        name: fingerprint(
            [manifest.dataset(one).version for one in sorted({name, *ancestors(name)}) if manifest.dataset(one).load],
            decisions,
            today,
        )
        for name in ready
    }
    retry = _retry_keys(context.instance).get(SHARED_TABLES.name)
    asked = json.loads(context.cursor or "{}")
    changed = [name for name in ready if retry or states[name] != asked.get(name)]
    keys = [key_of(name) for name in changed if not owner_of(name)]
    keys += [key for key in server_keys(settings) if key.path[-1] in changed]
    if not keys:
        return dg.SkipReason("Nothing has changed, or what has changed is still running.")
    context.update_cursor(json.dumps(asked | states))
    return dg.RunRequest(retry or fingerprint(states), asset_selection=keys, partition_key=today.isoformat())


def upkeep(context: dg.SensorEvaluationContext) -> dg.SkipReason:
    """Deletes what killed runs left in the store, and all but the latest runs from Dagster's history."""
    tidy(context.instance, Store.open(Settings.load()))
    return dg.SkipReason("Tidied.")


def _retry_keys(instance: dg.DagsterInstance) -> dict[str, str]:
    """A new run key for each job whose last run crashed. Dagster runs a key once, however that run ends."""
    keys = {}
    failed = instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE], tags=OUR_RUNS), limit=RUNS_KEPT)
    for job_name in {run.job_name for run in failed}:
        latest = instance.get_runs(dg.RunsFilter(job_name=job_name, tags=OUR_RUNS), limit=_TRIES_IF_CRASHING)
        crashes = list(takewhile(partial(crashed, instance), latest))
        if 0 < len(crashes) < _TRIES_IF_CRASHING:
            keys[job_name] = f"after {crashes[0].run_id}"
    return keys


def _schedule(source: About, status: dg.DefaultScheduleStatus) -> dg.ScheduleDefinition:
    def request(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        settings = Settings.load()
        if not source.is_wanted(Store.open(settings).manifest(), settings):
            return dg.SkipReason(f"{source.name} is large, so it waits until you have run it once by name.")
        if source.name in _running_sources(context.instance):
            return dg.SkipReason(f"{source.name} is already running.")
        return _request(source, fresh=source.cadence.rechecks)

    return dg.ScheduleDefinition(
        name=f"{source.name}_schedule",
        description=f"Updates {source.title} at its publisher's pace.",
        job=SOURCE_JOBS[source.name],
        cron_schedule=source.cadence.cron,
        execution_timezone="UTC",
        execution_fn=request,
        default_status=status,
    )


def _request(source: About, run_key: str | None = None, fresh: bool = False) -> dg.RunRequest:
    return dg.RunRequest(
        run_key,
        job_name=SOURCE_JOBS[source.name].name,
        # Not `partition_key`, which Dagster checks against a tick's own time, failing one that is a day late.
        tags={PARTITION_TAG: clock.now().date().isoformat()},
        run_config={"resources": {"options": {"config": {"fresh": fresh}}}},
    )


def _running_assets(instance: dg.DagsterInstance) -> set[str]:
    close_killed_runs(instance)
    unfinished = dg.RunsFilter(statuses=_UNFINISHED, created_after=datetime.now(UTC) - LONGEST_RUN)
    return {name for run in our_runs(instance, unfinished) for name in assets_in(instance, run)}


def _running_sources(instance: dg.DagsterInstance) -> set[str | None]:
    return set(map(owner_of, _running_assets(instance)))
