"""How steps are run when Dagster launches them. `ftc run` uses one process instead."""

import multiprocessing

import dagster as dg

from ftc_assets.orchestration.assets import PUBLISHER_TAG
from ftc_assets.settings import Settings

# Importing these once, in the fork server, saves each step about two seconds.
_PRELOADED = [
    "ftc_assets.definitions",
    "dagster._cli",
    "dagster._core.storage.sqlite_storage",
    "dagster._core.storage.runs.sqlite",
    "dagster._core.storage.event_log.sqlite",
    "dagster._core.storage.schedules.sqlite",
]


def executor(settings: Settings) -> dg.ExecutorDefinition:
    """A process for each step, so that one crash does not end every source, and one step at a time for a publisher."""
    forking = "forkserver" in multiprocessing.get_all_start_methods()
    return dg.multiprocess_executor.configured(
        {
            "max_concurrent": 2,
            "start_method": {"forkserver": {"preload_modules": _PRELOADED}} if forking else {"spawn": {}},
            "tag_concurrency_limits": [{"key": PUBLISHER_TAG, "value": {"applyLimitPerUniqueValue": True}, "limit": 1}],
        }
    )
