"""The Dagster instance that keeps the run history of `ftc run` and `ftc ui`."""

import os
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
from filelock import FileLock

from ftc_assets.orchestration.event_log import PooledSqliteEventLog
from ftc_assets.storage.scratch import clear_if_abandoned
from ftc_assets.storage.store import Store

RUNS_KEPT = 200
_HOST_TAG, _CLAIM_TAG = "ftc/host", "ftc/claim"


def dagster_home(store: Store) -> Path:
    """DAGSTER_HOME if it is set, or else a folder in the store, made on first use."""
    if chosen := os.environ.get("DAGSTER_HOME"):
        return Path(chosen)
    home = store.folder.workspace / "dagster"
    with FileLock(home.with_suffix(".lock")):
        if not home.exists():
            # Made aside and then renamed, since Dagster cannot open databases that were left half made.
            with store.scratch() as scratch:
                (made := scratch / "dagster").mkdir()
                shutil.copyfile(Path(__file__).with_name("dagster.yaml"), made / "dagster.yaml")
                dg.DagsterInstance.from_config(str(made)).dispose()
                made.rename(home)
    return home


@contextmanager
def open_instance(store: Store) -> Iterator[dg.DagsterInstance]:
    """The user's own instance, or the store's, whose size is kept bounded."""
    home = dagster_home(store)
    if os.environ.get("DAGSTER_HOME"):
        with dg.DagsterInstance.from_config(str(home)) as instance:
            yield instance
        return
    shards = home / "history" / "runs"
    event_log = {
        "module": PooledSqliteEventLog.__module__,
        "class": PooledSqliteEventLog.__name__,
        "config": {"base_dir": str(shards)},
    }
    with dg.DagsterInstance.local_temp(str(home), overrides={"event_log_storage": event_log}) as instance:
        yield instance
        forgotten = instance.get_run_ids()[RUNS_KEPT:]
        for run_id in forgotten:
            instance.delete_run(run_id)
    for run_id in forgotten:
        shutil.rmtree(home / "storage" / run_id, ignore_errors=True)
        for file in shards.glob(f"{run_id}.db*"):
            file.unlink(missing_ok=True)


@contextmanager
def sign_of_life(store: Store) -> Iterator[dict[str, str]]:
    """Tags by which `close_killed_runs` can tell whether this process is still alive."""
    with store.scratch() as claim:
        yield {_HOST_TAG: socket.gethostname(), _CLAIM_TAG: str(claim)}


def close_killed_runs(instance: dg.DagsterInstance) -> None:
    """A run that was killed outright would stay "started", and schedules would wait for it."""
    started_here = dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED], tags={_HOST_TAG: socket.gethostname()})
    for run in instance.get_runs(started_here):
        if clear_if_abandoned(Path(run.tags[_CLAIM_TAG])):
            instance.report_run_failed(run, "The process of this run was killed.")
