"""Puts the assets, resources and automation together."""

from typing import Any

import dagster as dg

from ftc_assets.catalogue import STEPS
from ftc_assets.orchestration import automation
from ftc_assets.orchestration.alerts import alert_sensors
from ftc_assets.orchestration.assets import health_asset, step_asset
from ftc_assets.orchestration.executors import executor
from ftc_assets.orchestration.options import RunOptions
from ftc_assets.orchestration.parquet_io import ParquetIOManager
from ftc_assets.orchestration.server_assets import server_assets
from ftc_assets.orchestration.server_io import switched_on
from ftc_assets.report.step import REPORT
from ftc_assets.settings import Settings


def assets(settings: Settings) -> list[dg.AssetsDefinition]:
    loads = {step.source: step for step in reversed(STEPS) if step.source and step.writes and not step.downloads}
    steps = (*STEPS, REPORT)
    return [
        *(step_asset(step, reports_freshness=step in loads.values()) for step in steps),
        *map(server_assets, switched_on(settings)),
        health_asset(steps),
    ]


def resources(settings: Settings) -> dict[str, Any]:
    servers = {manager.key: manager for manager in switched_on(settings)}
    return {"options": RunOptions(), "parquet": ParquetIOManager(), **servers}


def definitions(settings: Settings) -> dg.Definitions:
    return dg.Definitions(
        assets=assets(settings),
        resources=resources(settings),
        jobs=[automation.EVERYTHING, automation.SHARED_TABLES, *automation.SOURCE_JOBS.values()],
        schedules=automation.schedules(settings),
        sensors=[*automation.sensors(settings), *alert_sensors(settings)],
        executor=executor(settings),
    )
