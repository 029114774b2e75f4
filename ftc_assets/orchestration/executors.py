"""How steps are run when Dagster launches them. `ftc run` uses one process instead."""

import multiprocessing
from collections.abc import Iterator
from typing import Any

import dagster as dg

from ftc_assets.errors import FtcError, MissingExtraError
from ftc_assets.orchestration.assets import PUBLISHER_TAG
from ftc_assets.orchestration.upkeep import sign_of_life
from ftc_assets.settings import Settings, revealed
from ftc_assets.storage.store import Store

# Importing these once, in the fork server, saves each step about two seconds.
_PRELOADED = [
    "ftc_assets.definitions",
    "dagster._cli",
    "dagster._core.storage.sqlite_storage",
    "dagster._core.storage.runs.sqlite",
    "dagster._core.storage.event_log.sqlite",
    "dagster._core.storage.schedules.sqlite",
]
_LONGEST_WAIT_SECONDS = 36 * 3600


class _WithHeartbeat(dg.Executor):
    """Shows a sign of life while a run lasts. Dagster's run monitoring cannot see the death of a local process."""

    def __init__(self, executor: dg.Executor) -> None:
        self._executor = executor

    def __getattr__(self, name: str) -> Any:
        """Celery's executor reads its own settings back from the run's context."""
        return getattr(self._executor, name)

    @property
    def retries(self) -> Any:
        return self._executor.retries

    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        with sign_of_life(Store.open(Settings.load())) as tags:
            plan_context.instance.add_run_tags(plan_context.run_id, tags)
            yield from self._executor.execute(plan_context, execution_plan)


def executor(settings: Settings) -> dg.ExecutorDefinition:
    chosen: Any = _on_workers() if settings.celery_broker else _on_this_machine()
    return dg.ExecutorDefinition(
        chosen.name,
        chosen.config_schema,
        chosen.get_requirements,
        lambda context: _WithHeartbeat(chosen.executor_creation_fn(context)),
    )


def celery_options(settings: Settings) -> dict[str, Any]:
    if not (broker := revealed(settings.celery_broker)):
        raise FtcError("Set FTC_CELERY_BROKER to the URL of a Redis server.")
    return {
        "broker": broker,
        "backend": broker,
        "config_source": {
            "worker_prefetch_multiplier": 1,
            # In kB. A process that a large step has swollen is replaced.
            "worker_max_memory_per_child": 1_000_000,
            # Redis would otherwise hand a step that has waited an hour to a second worker. Celery needs all three.
            "broker_transport_options": {"visibility_timeout": _LONGEST_WAIT_SECONDS, "max_retries": 3},
            "result_backend_transport_options": {"visibility_timeout": _LONGEST_WAIT_SECONDS},
            "visibility_timeout": _LONGEST_WAIT_SECONDS,
        },
    }


def _on_workers() -> dg.ExecutorDefinition:
    try:
        from dagster_celery import celery_executor
    except ImportError:
        raise MissingExtraError("FTC_CELERY_BROKER", "celery") from None
    # A function, so that the broker's password is not stored with the run.
    configured: dg.ExecutorDefinition = celery_executor.configured(
        lambda _: celery_options(Settings.load()), name="celery", config_schema={}
    )
    return configured


def _on_this_machine() -> dg.ExecutorDefinition:
    """A process for each step, so that one crash does not end every source, and one step at a time for a publisher."""
    forking = "forkserver" in multiprocessing.get_all_start_methods()
    return dg.multiprocess_executor.configured(
        {
            "max_concurrent": 2,
            "start_method": {"forkserver": {"preload_modules": _PRELOADED}} if forking else {"spawn": {}},
            "tag_concurrency_limits": [{"key": PUBLISHER_TAG, "value": {"applyLimitPerUniqueValue": True}, "limit": 1}],
        }
    )
