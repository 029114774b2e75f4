"""The Dagster instance that keeps the run history of `ftc run` and `ftc ui`."""

import os
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import entry_points
from pathlib import Path

import dagster as dg
from filelock import FileLock
from sqlalchemy.exc import DBAPIError

from ftc_assets.errors import SEE_DOCTOR, FtcError
from ftc_assets.orchestration.event_log import PooledSqliteEventLog
from ftc_assets.orchestration.history import damaged_history, history_folder
from ftc_assets.storage.scratch import scratch_folder
from ftc_assets.storage.store import Store

MODULE = "ftc_assets.definitions"


def dagster_home(store: Store) -> Path:
    """DAGSTER_HOME if it is set, or else a folder of the store's, made on first use."""
    if chosen := os.environ.get("DAGSTER_HOME"):
        return Path(chosen)
    home = history_folder(store)
    with FileLock(home.with_suffix(".lock")):
        if not home.exists():
            # Made aside and then renamed, since Dagster cannot open databases that were left half made.
            with scratch_folder(home.parent / "scratch") as scratch:
                (made := scratch / "dagster").mkdir()
                shutil.copyfile(Path(__file__).with_name("dagster.yaml"), made / "dagster.yaml")
                dg.DagsterInstance.from_config(str(made)).dispose()
                made.rename(home)
    return home


def open_instance(store: Store) -> dg.DagsterInstance:
    """The user's own instance, or the store's."""
    home = dagster_home(store)
    if os.environ.get("DAGSTER_HOME"):
        return dg.DagsterInstance.from_config(str(home))
    event_log = {
        "module": PooledSqliteEventLog.__module__,
        "class": PooledSqliteEventLog.__name__,
        "config": {"base_dir": str(home / "history" / "runs")},
    }
    return dg.DagsterInstance.local_temp(str(home), overrides={"event_log_storage": event_log})


@contextmanager
def history_errors_explained(store: Store) -> Iterator[None]:
    try:
        yield
    except (DBAPIError, sqlite3.Error) as error:
        if not os.environ.get("DAGSTER_HOME") and (damaged := damaged_history(store)):
            raise FtcError(f"Dagster's run history is damaged: {damaged[0]}. No data is lost. {SEE_DOCTOR}") from error
        cause = error.orig if isinstance(error, DBAPIError) else error
        raise FtcError(
            f"Dagster could not use its run history in {dagster_home(store)}: {cause}. No data is lost."
        ) from error


def location_name(instance: dg.DagsterInstance) -> str:
    """That of `workspace.yaml`, unless schedules or sensors have been switched on or off under the module's name."""
    known = {state.repository_selector.location_name for state in instance.all_instigator_state()}
    return MODULE if MODULE in known else "ftc_assets"


def become(command: str, *arguments: str) -> None:
    """Run one of Dagster's commands in this process, where it gets our signals. On Windows `os.exec` starts another."""
    sys.argv = [command, *arguments]
    entry_points(group="console_scripts")[command].load()()
