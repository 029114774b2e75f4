"""What Dagster calls this project's assets and steps, and how its runs are told from others in a shared instance."""

from collections.abc import Sequence
from datetime import timedelta

import dagster as dg

from ftc_assets.orchestration.lineage import PARENTS, STEPS

LONGEST_RUN = timedelta(hours=36)
"""After this, a run no longer blocks its source. One whose machine died stays "started" for ever."""
FROM_THE_COMMAND = "ftc_run"
"""The job of `ftc run`."""
OUR_RUNS = {"ftc/run": "true"}
RUN_TAGS = {**OUR_RUNS, "dagster/max_runtime": f"{LONGEST_RUN.total_seconds():.0f}"}
CLAIM_TAG = "ftc/claim"
"""On a run that our executor is executing: the scratch folder whose lock shows that its process is alive."""

WORK_TAG = "ftc/work"
"""On each of our steps: whether it mostly waits for a publisher, or needs a core and memory."""
WAITS, COMPUTES = "waits", "computes"
PUBLISHER_TAG = "ftc/publisher"


def key_of(name: str) -> dg.AssetKey:
    return dg.AssetKey.from_user_string(name)


def op_of(name: str) -> str:
    """What Dagster calls the asset's step in a run."""
    return key_of(name).to_python_identifier()


def our_runs(instance: dg.DagsterInstance, wanted: dg.RunsFilter) -> Sequence[dg.DagsterRun]:
    """Those with our tag or one of our steps. Runs from the graph's page are not tagged until they start."""
    ops, keys = set(map(op_of, STEPS)), set(map(key_of, STEPS))
    return [
        run
        for run in instance.get_runs(wanted)
        if OUR_RUNS.items() <= run.tags.items()
        or ops.intersection(run.step_keys_to_execute or ())
        or keys.intersection(run.asset_selection or ())
    ]


def ops_in(instance: dg.DagsterInstance, run: dg.DagsterRun) -> frozenset[str]:
    """The steps that it executes. A run from a schedule, sensor or backfill lists them only in its plan."""
    if run.step_keys_to_execute or not run.execution_plan_snapshot_id:
        return frozenset(run.step_keys_to_execute or ())
    return frozenset(instance.get_execution_plan_snapshot(run.execution_plan_snapshot_id).step_keys_to_execute)


def assets_in(instance: dg.DagsterInstance, run: dg.DagsterRun) -> set[str]:
    """Those of ours that it builds."""
    ops = ops_in(instance, run)
    return {name for name in PARENTS if not ops or op_of(name) in ops}
