"""Schedules and sensors. They start switched off unless FTC_AUTOMATION is set."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import takewhile

import dagster as dg

from ftc_assets import clock
from ftc_assets.catalogue import SOURCES, STEPS
from ftc_assets.ingestion.status import Status
from ftc_assets.orchestration.assets import HEALTH, key_of
from ftc_assets.orchestration.upkeep import RUNS_KEPT, close_killed_runs, crashed, tidy
from ftc_assets.pipeline.about import About
from ftc_assets.settings import Settings
from ftc_assets.storage.manifest import fingerprint
from ftc_assets.storage.store import Store

# A run whose machine died stays "started" for ever, and must not block its source for ever.
_LONGEST_RUN = timedelta(hours=36)
_TRIES_IF_CRASHING = 3
_UNFINISHED = [
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
]


def own_assets(sources: Iterable[str]) -> dg.AssetSelection:
    wanted = set(sources)
    return dg.AssetSelection.assets(*(key_of(step.name) for step in STEPS if step.source in wanted), HEALTH)


def _shared_assets() -> dg.AssetSelection:
    """Whatever draws on more than one source, and all that follows from it."""
    owners = {step.name: step.source for step in STEPS}
    own = [step for step in STEPS if step.source and all(owners[name] == step.source for name in step.after)]
    return dg.AssetSelection.all() - dg.AssetSelection.assets(*(key_of(step.name) for step in own))


EVERYTHING = dg.define_asset_job("everything", description="Every source, and all that depends on them.")
SHARED_TABLES = dg.define_asset_job("shared_tables", _shared_assets(), description="What draws on several sources.")
SOURCE_JOBS = {
    name: dg.define_asset_job(f"update_{name}", own_assets([name]), description=f"Update {source.title}.")
    for name, source in SOURCES.items()
}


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
    manifest, running = Store.open(Settings.load()).manifest(), _running_sources(context.instance)
    retries = _retry_keys(context.instance)
    for source in SOURCES.values():
        status = Status.of(source, manifest)
        if source.name in running:
            continue
        if retry := retries.get(SOURCE_JOBS[source.name].name):
            yield _request(source, retry)
        elif status.added_at or status.due:
            yield _request(source, f"{source.name}:{status.added_at or clock.now().date()}")


def changed_sources(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """Rebuilds the shared tables once a burst of changes is over, and daily, so that servers catch up after outages."""
    if _unfinished_runs(context.instance):
        return dg.SkipReason("A run is in progress.")
    store = Store.open(Settings.load())
    manifest, today = store.manifest(), clock.now().date()
    datasets = [manifest.dataset(step.name) for step in STEPS if step.source]
    if not any(dataset.load for dataset in datasets):
        return dg.SkipReason("No source has been loaded.")
    decisions = store.folder.keys("decisions")
    state = fingerprint([dataset.version for dataset in datasets if dataset.load], decisions, today)
    return dg.RunRequest(_retry_keys(context.instance).get(SHARED_TABLES.name, state), partition_key=today.isoformat())


def upkeep(context: dg.SensorEvaluationContext) -> dg.SkipReason:
    """Deletes what killed runs left in the store, and all but the latest runs from Dagster's history."""
    tidy(context.instance, Store.open(Settings.load()))
    return dg.SkipReason("Tidied.")


def _retry_keys(instance: dg.DagsterInstance) -> dict[str, str]:
    """A new run key for each job whose last run crashed. Dagster runs a key once, however that run ends."""
    keys = {}
    failed = instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE]), limit=RUNS_KEPT)
    for job_name in {run.job_name for run in failed}:
        latest = instance.get_runs(dg.RunsFilter(job_name=job_name), limit=_TRIES_IF_CRASHING)
        crashes = list(takewhile(partial(crashed, instance), latest))
        if 0 < len(crashes) < _TRIES_IF_CRASHING:
            keys[job_name] = f"after {crashes[0].run_id}"
    return keys


def _schedule(source: About, status: dg.DefaultScheduleStatus) -> dg.ScheduleDefinition:
    def request(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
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
        tags={"dagster/partition": clock.now().date().isoformat()},
        run_config={"resources": {"options": {"config": {"fresh": fresh}}}},
    )


def _unfinished_runs(instance: dg.DagsterInstance) -> Sequence[dg.DagsterRun]:
    close_killed_runs(instance)
    return instance.get_runs(dg.RunsFilter(statuses=_UNFINISHED, created_after=datetime.now(UTC) - _LONGEST_RUN))


def _running_sources(instance: dg.DagsterInstance) -> set[str]:
    running: set[str] = set()
    for run in _unfinished_runs(instance):
        if run.asset_selection:
            running |= {step.source for step in STEPS if step.source and key_of(step.name) in run.asset_selection}
        elif run.job_name != SHARED_TABLES.name:
            running |= {name for name, job in SOURCE_JOBS.items() if job.name == run.job_name} or set(SOURCES)
    return running
