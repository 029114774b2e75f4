"""Celery's executor, for which a task that is lost is a step that failed.

Dagster's own then submits no more steps, yet waits for them without end.
"""

import sys
from collections.abc import Iterator
from typing import Any

import dagster as dg
from celery.exceptions import TaskRevokedError
from dagster._core.execution.plan.objects import StepFailureData
from dagster._utils.error import serializable_error_info_from_exc_info
from dagster_celery import executor
from dagster_celery.core_execution_loop import core_celery_execution_loop


class CeleryExecutor(executor.CeleryExecutor):
    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        yield from core_celery_execution_loop(plan_context, execution_plan, _Task)  # type: ignore[no-untyped-call]


class _Task:
    """One step on a worker."""

    def __init__(self, app: Any, plan_context: Any, step: Any, *routing: Any) -> None:
        self._context = plan_context.for_step(step)
        self._result = executor._submit_task(app, plan_context, step, *routing)  # type: ignore[no-untyped-call]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._result, name)

    def get(self) -> list[str]:
        """The step's events."""
        try:
            return list(self._result.get())
        except TaskRevokedError:
            raise
        except Exception:
            error = serializable_error_info_from_exc_info(sys.exc_info())
            failure = StepFailureData(error, None)  # type: ignore[no-untyped-call]
            return [dg.serialize_value(dg.DagsterEvent.step_failure_event(self._context, failure))]
