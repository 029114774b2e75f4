"""Lets the steps after one of ours go on when it fails, since the store still holds its last good data.

Dagster's `step_dependency_config` cannot: it needs the failed step to record a materialisation first, it starts a step
before its inputs are stored, and the Celery executor ignores it. So every executor is given an altered plan instead.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from dagster._core.execution.plan.outputs import StepOutputHandle
from dagster._core.execution.plan.plan import ExecutionPlan

from ftc_assets.orchestration.runs import WORK_TAG


def our_steps(plan: ExecutionPlan) -> list[Any]:
    return [step for step in plan.steps if WORK_TAG in (step.tags or {})]


def going_on(plan: ExecutionPlan) -> ExecutionPlan:
    """The plan with our outputs counted as there from the start, so that a step which gives none skips no other."""
    outputs = {StepOutputHandle(step.key, output.name) for step in our_steps(plan) for output in step.step_outputs}
    known_state = plan.known_state._replace(ready_outputs=plan.known_state.ready_outputs | outputs)
    return _ForgivingPlan(*plan._replace(known_state=known_state))


class _ForgivingPlan(ExecutionPlan):
    def get_executable_step_deps(self) -> Mapping[str, set[str]]:
        ours = {step.key for step in our_steps(self)}
        return {key: _Upstream(keys, keys - ours) for key, keys in super().get_executable_step_deps().items()}


class _Upstream(set[str]):
    """The steps that one waits for. Dagster abandons it if their `intersection` with the failed steps is not empty."""

    def __init__(self, awaited: Iterable[str], needed: set[str]) -> None:
        super().__init__(awaited)
        self._needed = needed

    def intersection(self, *others: Iterable[object]) -> set[str]:
        return self._needed.intersection(*others)
