"""An executor that runs steps side by side as threads of one process. Dagster's own start a process for each."""

from collections.abc import Iterator
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

import dagster as dg
from dagster._core.execution.api import ExecuteRunWithPlanIterable
from dagster._core.execution.context_creation_job import PlanExecutionContextManager
from dagster._core.execution.plan.execute_plan import dagster_event_sequence_for_step
from dagster._core.execution.retries import RetryMode

_SECONDS_BETWEEN_LOOKS = 0.1

Finished = SimpleQueue[list[dg.DagsterEvent] | BaseException]


class ThreadExecutor(dg.Executor):
    def __init__(self, limits: list[dict[str, Any]]) -> None:
        self._limits = limits

    @property
    def retries(self) -> RetryMode:
        return RetryMode.ENABLED

    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        run, instance = plan_context.dagster_run, plan_context.instance
        resources = PlanExecutionContextManager(
            plan_context.job, execution_plan, plan_context.run_config, run, instance, self.retries
        )
        yield from ExecuteRunWithPlanIterable(execution_plan, self._run_steps, resources)

    def _run_steps(self, execution_plan: Any, job_context: Any) -> Iterator[dg.DagsterEvent]:
        finished: Finished = SimpleQueue()
        with execution_plan.start(self.retries, tag_concurrency_limits=self._limits) as active:
            while not active.is_complete:
                if active.check_for_interrupts():
                    job_context.instance.report_run_canceling(job_context.dagster_run)
                    raise dg.DagsterExecutionInterruptedError
                for step in active.get_steps_to_execute():
                    context = job_context.for_step(step, active.get_known_state())
                    # A thread cannot be stopped, so it must not outlast the process. The store survives a kill.
                    Thread(target=_run_step, args=(context, finished), name=step.key, daemon=True).start()
                for event in _next_finished(finished):
                    yield event
                    active.handle_event(event)
                yield from active.plan_events_iterator(job_context)


def _run_step(context: Any, finished: Finished) -> None:
    """Hands on the step's events, which are recorded as they happen, or else the error in recording them."""
    try:
        finished.put(list(dagster_event_sequence_for_step(context)))
    except BaseException as error:
        finished.put(error)


def _next_finished(finished: Finished) -> list[dg.DagsterEvent]:
    try:
        result = finished.get(timeout=_SECONDS_BETWEEN_LOOKS)
    except Empty:
        return []
    if isinstance(result, BaseException):
        raise result
    return result
