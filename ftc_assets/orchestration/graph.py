"""Puts the assets, resources and automation together."""

from collections.abc import Iterable
from typing import Any

import dagster as dg

from ftc_assets.catalogue import PUBLIC_TABLES
from ftc_assets.orchestration import automation, jobs
from ftc_assets.orchestration.alerts import alert_sensors
from ftc_assets.orchestration.assets import step_asset, table_asset
from ftc_assets.orchestration.executors import executor
from ftc_assets.orchestration.lineage import PARENTS, STEPS
from ftc_assets.orchestration.parquet_io import ParquetIOManager
from ftc_assets.orchestration.server_assets import server_assets
from ftc_assets.orchestration.server_io import switched_on
from ftc_assets.orchestration.session import SESSION
from ftc_assets.orchestration.shard_assets import shard_assets
from ftc_assets.settings import Settings


def assets(
    settings: Settings, names: Iterable[str] = PARENTS, with_servers: bool = True, with_shards: bool = True
) -> list[dg.AssetsDefinition]:
    shards = shard_assets(settings) if with_shards else {}
    return [
        *(
            step_asset(STEPS[name], shards.get(name, ())) if name in STEPS else table_asset(PUBLIC_TABLES[name])
            for name in names
        ),
        *(shard for own in shards.values() for shard in own),
        *(server_assets(manager) for manager in switched_on(settings) if with_servers),
    ]


def resources(settings: Settings) -> dict[str, Any]:
    servers = {manager.key: manager for manager in switched_on(settings)}
    return {"options": SESSION, "parquet": ParquetIOManager(), **servers}


def definitions(settings: Settings) -> dg.Definitions:
    return dg.Definitions(
        assets=assets(settings),
        resources=resources(settings),
        jobs=[jobs.EVERYTHING, jobs.COMMAND, jobs.SHARED_TABLES, *jobs.SOURCE_JOBS.values()],
        schedules=automation.schedules(settings),
        sensors=[*automation.sensors(settings), *alert_sensors(settings)],
        executor=executor(settings),
    )


def for_the_command(settings: Settings, names: Iterable[str], with_servers: bool) -> dg.Definitions:
    """Only what one run of `ftc run` needs, which is far quicker to define."""
    return dg.Definitions(
        assets=assets(settings, names, with_servers, with_shards=False),
        resources=resources(settings),
        jobs=[jobs.COMMAND],
        executor=executor(settings),
    )
