"""The partitions, and a run's options in the launchpad. Settings, and so keys, stay in the environment."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import date, datetime
from typing import Any

import dagster as dg
from pydantic import TypeAdapter

from ftc_assets.errors import FtcError
from ftc_assets.orchestration.selection import check_options
from ftc_assets.pipeline.step import Options
from ftc_assets.settings import Settings

DAILY = dg.DailyPartitionsDefinition(start_date="2026-01-01", end_offset=1, timezone="UTC")
"""Every asset's partition is the day of observation."""
PARTITION_TAG = "dagster/partition"

SCHEMA = {
    "offline": dg.Field(bool, False, description="Send no request; build from stored snapshots."),
    "fresh": dg.Field(bool, False, description="Ignore caches and rebuild."),
    "force": dg.Field(bool, False, description="Publish a source even though it has shrunk."),
    "publishers": dg.Field([str], [], description="For spending: groups of publishers, or their names."),
    "since": dg.Field(dg.Noneable(str), None, description="Fetch no spending or awards from before this day."),
    "named": dg.Field([str], [], description="Sources to treat as asked for by name, as after `ftc run`."),
}


def as_config(options: Options) -> dict[str, Any]:
    given = {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(options).items()}
    return {name: str(value) if isinstance(value, date) else value for name, value in given.items() if name in SCHEMA}


def from_config(config: Mapping[str, Any], started_at: datetime) -> Options:
    return TypeAdapter(Options).validate_python({**config, "started_at": started_at})


def checked_config(config: Mapping[str, Any]) -> Mapping[str, Any]:
    try:
        check_options(from_config(config, datetime.min), Settings.load())
    except (FtcError, ValueError) as error:
        message = f"resources.options is wrong. {error}"
        raise dg.DagsterInvalidConfigError(message, [], config) from None  # type: ignore[no-untyped-call]
    return config
