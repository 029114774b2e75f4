"""How a run's steps are executed: in processes, in threads, one by one, or on Celery workers."""

import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

import dagster as dg
from dagster._core.execution.retries import RetryMode

from ftc_assets import clock
from ftc_assets.errors import FtcError, MissingExtraError
from ftc_assets.orchestration.going_on import going_on, our_steps
from ftc_assets.orchestration.options import PARTITION_TAG
from ftc_assets.orchestration.plans import clear_earlier_failures, date_plans
from ftc_assets.orchestration.runs import COMPUTES, LONGEST_RUN, PUBLISHER_TAG, RUN_TAGS, WORK_TAG
from ftc_assets.orchestration.threads import ThreadExecutor
from ftc_assets.orchestration.upkeep import sign_of_life
from ftc_assets.settings import Settings, revealed
from ftc_assets.storage.store import Store

# Importing these once, in the fork server, saves each step about two seconds. One that is missing is passed over.
_PRELOADED = [
    "ftc_assets.definitions",
    "dagster._cli",
    "dagster._core.storage.sqlite_storage",
    "dagster._core.storage.runs.sqlite",
    "dagster._core.storage.event_log.sqlite",
    "dagster._core.storage.schedules.sqlite",
]
_LONGEST_WAIT_SECONDS = int(LONGEST_RUN.total_seconds())
_GB_FOR_A_STEP = 3
_PROCESSES_THAT_WAIT = 3


class _Supervised(dg.Executor):
    """Any executor, with what our steps need of a run: a day, a sign of life, and going on after a failure."""

    def __init__(self, executor: dg.Executor) -> None:
        self._executor = executor

    def __getattr__(self, name: str) -> Any:
        """Celery's executor reads its own settings back from the run's context."""
        return getattr(self._executor, name)

    @property
    def retries(self) -> Any:
        return self._executor.retries

    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        if not (ours := our_steps(execution_plan)):
            yield from self._executor.execute(plan_context, execution_plan)
            return
        instance, run, plan = plan_context.instance, plan_context.dagster_run, going_on(execution_plan)
        keys = {output.properties.asset_key for step in ours for output in step.step_outputs} - {None}
        day, built = run.tags.get(PARTITION_TAG) or clock.now().date().isoformat(), set()
        if PARTITION_TAG not in run.tags:
            date_plans(instance, run.run_id, keys, day)
        with sign_of_life(Store.open(Settings.load())) as claim:
            tags = {PARTITION_TAG: day} | (RUN_TAGS if len(ours) == len(plan.steps) else {}) | run.tags | claim
            instance.add_run_tags(run.run_id, tags)
            data = plan_context.plan_data._replace(dagster_run=run.with_tags(tags), execution_plan=plan)
            context = type(plan_context)(data, plan_context.log, self, plan_context.output_capture)
            for event in self._executor.execute(context, plan):
                if event.is_step_materialization:
                    built.add(event.asset_key)
                yield event
        clear_earlier_failures(instance, keys & built, day)


def executor(settings: Settings) -> dg.ExecutorDefinition:
    """Our executor, which a run's config sets to one of several kinds. The first is the default."""
    choices: dict[str, Callable[[dg.InitExecutorContext], dg.Executor]] = {
        **({"celery": _on_workers} if settings.celery_broker else {}),
        "multiprocess": _in_processes,
        "threads": lambda _: ThreadExecutor(_limits(Settings.load())),
        "in_process": lambda context: _create(dg.in_process_executor, context, {}),
    }

    selector = dg.Selector({name: {} for name in choices})  # type: ignore[no-untyped-call]

    @dg.executor(
        name="ftc",
        config_schema=dg.Field(selector, {next(iter(choices)): {}}),
        requirements=lambda config: (
            dg.multiple_process_executor_requirements() if {"celery", "multiprocess"} & set(config) else []
        ),
    )
    def chosen(context: dg.InitExecutorContext) -> dg.Executor:
        (name,) = context.executor_config
        return _Supervised(choices[name](context))

    return chosen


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


def _on_workers(_: dg.InitExecutorContext) -> dg.Executor:
    try:
        from ftc_assets.orchestration.celery_executor import CeleryExecutor
    except ImportError:
        raise MissingExtraError("FTC_CELERY_BROKER", "celery") from None
    return CeleryExecutor(RetryMode.ENABLED, **celery_options(Settings.load()))  # type: ignore[no-untyped-call]


def _in_processes(context: dg.InitExecutorContext) -> dg.Executor:
    """A process for each step, so that one crash does not end every source."""
    settings = Settings.load()
    # Windows cannot fork, and on macOS a forked process crashes when it looks up the system's proxy.
    start_method = {"forkserver": {"preload_modules": _PRELOADED}} if sys.platform == "linux" else {"spawn": {}}
    config = {
        "max_concurrent": _heavy_steps(settings) + _PROCESSES_THAT_WAIT,
        "start_method": start_method,
        "tag_concurrency_limits": _limits(settings),
    }
    return _create(dg.multiprocess_executor, context, config)


def _create(definition: Any, context: dg.InitExecutorContext, config: dict[str, Any]) -> dg.Executor:
    configured = context._replace(executor_config={"retries": {"enabled": {}}, **config})
    created: dg.Executor = definition.executor_creation_fn(configured)
    return created


def _limits(settings: Settings) -> list[dict[str, Any]]:
    """One download at a time for each publisher, whose sources may share a file."""
    return [
        {"key": PUBLISHER_TAG, "value": {"applyLimitPerUniqueValue": True}, "limit": 1},
        {"key": WORK_TAG, "value": COMPUTES, "limit": _heavy_steps(settings)},
    ]


def _heavy_steps(settings: Settings) -> int:
    return max(1, min(os.cpu_count() or 1, int(settings.memory_gb / _GB_FOR_A_STEP)))
