"""The Dagster instance that keeps the run history of `ftc run` and `ftc ui`."""

import os
import shutil
from pathlib import Path

import dagster as dg
from filelock import FileLock

from ftc_assets.storage.store import Store

RUNS_KEPT = 200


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


def forget_old_runs(instance: dg.DagsterInstance) -> None:
    """Bounds the size of the store's own instance. The `scrape` table keeps the record of every run."""
    for run_id in instance.get_run_ids()[RUNS_KEPT:]:
        instance.delete_run(run_id)
        shutil.rmtree(Path(instance.storage_directory(), run_id), ignore_errors=True)
        for file in Path(instance.root_directory, "history", "runs").glob(f"{run_id}.db*"):
            file.unlink(missing_ok=True)
