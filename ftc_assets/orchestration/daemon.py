"""Dagster's daemon, for a container in which it runs what it launches: `python -m ftc_assets.orchestration.daemon`."""

import sys

import dagster as dg

from ftc_assets.orchestration.instance import become
from ftc_assets.orchestration.runs import our_runs

_LAUNCHED_TAG = ".dagster/grpc_info"
_UNDER_WAY = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]


def fail_orphaned_runs(instance: dg.DagsterInstance) -> None:
    """Fails the runs that died with the last container, which would otherwise hold their places in the queue."""
    for run in our_runs(instance, dg.RunsFilter(statuses=_UNDER_WAY)):
        if run.status == dg.DagsterRunStatus.STARTING or _LAUNCHED_TAG in run.tags:
            instance.report_run_failed(run, "The daemon's container stopped during this run.")


if __name__ == "__main__":
    with dg.DagsterInstance.get() as deployed:
        fail_orphaned_runs(deployed)
    become("dagster-daemon", "run", *sys.argv[1:])
