"""Dagster's entry point."""

import dagster as dg

from ftc_assets.orchestration.graph import definitions
from ftc_assets.settings import Settings

defs = definitions(Settings.load())


def everything() -> dg.JobDefinition:
    """The whole graph, for `dg.execute_job(dg.reconstructable(everything), ...)`."""
    return defs.resolve_job_def("everything")
