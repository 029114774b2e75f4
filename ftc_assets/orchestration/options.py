"""The options of a run, as they appear in the launchpad. Settings, and so keys, stay in the environment."""

from datetime import UTC, date, datetime
from functools import lru_cache

import dagster as dg
from pydantic import Field

from ftc_assets.pipeline.step import Options

DAILY = dg.DailyPartitionsDefinition(start_date="2026-01-01", end_offset=1, timezone="UTC")
"""Every asset's partition is the day of observation."""


class RunOptions(dg.ConfigurableResource):  # type: ignore[type-arg]
    offline: bool = Field(default=False, description="Send no request; build from stored snapshots.")
    fresh: bool = Field(default=False, description="Ignore caches and rebuild.")
    force: bool = Field(default=False, description="Publish a source even though it has shrunk.")
    publishers: list[str] = Field(
        default=[], description="For spending: ministerial, non-ministerial, or publishers' names."
    )
    named: list[str] = Field(default=[], description="Sources for which having no snapshot is an error when offline.")

    def for_run(self, context: dg.AssetExecutionContext) -> Options:
        started_at = _created_at(context.instance, context.run.run_id)
        return Options(self.offline, self.fresh, self.force, tuple(self.named), tuple(self.publishers), started_at)


@lru_cache(maxsize=1)
def _created_at(instance: dg.DagsterInstance, run_id: str) -> datetime:
    record = instance.get_run_record_by_id(run_id)
    return (record.create_timestamp if record else datetime.now(UTC)).astimezone(UTC).replace(tzinfo=None)


def past_day(context: dg.AssetExecutionContext, options: Options) -> date | None:
    """The partition's day, if it is before the one on which the run was created."""
    day = date.fromisoformat(context.partition_key)
    return day if day < options.started_at.date() else None
