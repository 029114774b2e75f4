"""What Dagster does not do for runs on this machine: notice that one was killed, and forget old ones."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
from dagster._core.storage.event_log import SqlEventLogStorage, SqliteEventLogStorage
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable

from ftc_assets.orchestration.runs import CLAIM_TAG, OUR_RUNS
from ftc_assets.orchestration.selection import forget_lapsed_roles
from ftc_assets.storage.scratch import clear_if_abandoned
from ftc_assets.storage.store import Store

RUNS_KEPT = 200
_HOST_TAG = "ftc/host"


@contextmanager
def sign_of_life(store: Store) -> Iterator[dict[str, str]]:
    """Tags for a run, by which `close_killed_runs` can tell whether this process is still alive."""
    with store.scratch() as claim:
        yield {_HOST_TAG: socket.gethostname(), CLAIM_TAG: str(claim)}


def close_killed_runs(instance: dg.DagsterInstance) -> None:
    """Fails each run that was killed outright, which would stay "started" and hold its place in the queue."""
    started_here = dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED], tags={_HOST_TAG: socket.gethostname()})
    for run in instance.get_runs(started_here):
        # A re-execution has its parent's tags until it has made a claim of its own.
        parent = instance.get_run_by_id(run.parent_run_id) if run.parent_run_id else None
        inherited = parent and parent.tags.get(CLAIM_TAG) == run.tags[CLAIM_TAG]
        if not inherited and clear_if_abandoned(Path(run.tags[CLAIM_TAG])):
            instance.report_run_failed(run, "The process of this run was killed.")


def crashed(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    """Whether it failed without saying why, as when killed for want of memory. The manifest has no trace of that."""
    if run.status != dg.DagsterRunStatus.FAILURE:
        return False
    entries = instance.all_logs(run.run_id, of_type=dg.DagsterEventType.STEP_FAILURE)
    return not entries or not all(entry.get_dagster_event().step_failure_data.user_failure_data for entry in entries)


def tidy(instance: dg.DagsterInstance, store: Store) -> None:
    """Deletes what killed runs left, and old runs. Each job's latest stays, or its assets would look unbuilt."""
    close_killed_runs(instance)
    forget_lapsed_roles(store)
    store.sweep()
    for run_id in instance.get_run_ids(dg.RunsFilter(tags=OUR_RUNS))[RUNS_KEPT:]:
        if (run := instance.get_run_by_id(run_id)) and run.is_finished and not _is_latest_of_its_job(instance, run):
            _forget(instance, run_id)


def _is_latest_of_its_job(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    return instance.get_run_ids(dg.RunsFilter(job_name=run.job_name, tags=OUR_RUNS), limit=1) == [run.run_id]


def _forget(instance: dg.DagsterInstance, run_id: str) -> None:
    """Deletes a run with its output, the results of its checks and its SQLite file, which `delete_run` leaves."""
    instance.compute_log_manager.delete_logs(prefix=[run_id])
    events = instance.event_log_storage
    if isinstance(events, SqlEventLogStorage):
        with events.index_connection() as connection:
            connection.execute(AssetCheckExecutionsTable.delete().where(AssetCheckExecutionsTable.c.run_id == run_id))
    instance.delete_run(run_id)
    if isinstance(events, SqliteEventLogStorage):
        for suffix in ("", "-wal", "-shm"):
            Path(events.path_for_shard(run_id) + suffix).unlink(missing_ok=True)
