"""Which day a run's partition stands for, and what the store can say of a past one."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

import dagster as dg

from ftc_assets import clock
from ftc_assets.ingestion.stored_snapshots import snapshots_in
from ftc_assets.orchestration.options import PARTITION_TAG
from ftc_assets.schema.table import Table
from ftc_assets.storage.manifest import Dataset, Manifest

# The UI's "Latest" goes by the browser's date, which is this far behind UTC in the last time zone.
_DAY_LASTS_ELSEWHERE = timedelta(hours=12)


@dataclass(frozen=True)
class Timing:
    """When a run was asked for, and for which day."""

    started_at: datetime
    first: dg.DagsterRun | None
    """The run itself, or the one that it re-executes."""
    partition: date | None = None
    is_past: bool = False
    """Its partition's day had ended everywhere when it was first asked for. Any other run does today's work."""

    @classmethod
    def of(cls, context: dg.InitResourceContext) -> "Timing":
        instance, run = context.instance, context.run
        record = instance.get_run_record_by_id(run.run_id) if instance and run else None
        if not (instance and run and record):
            return cls(clock.now(), run)
        first = (run.root_run_id and instance.get_run_record_by_id(run.root_run_id)) or record
        asked_at = min(first.create_timestamp.astimezone(UTC).replace(tzinfo=None), _start_of(first))
        day = _day_in(run.tags.get(PARTITION_TAG, ""))
        is_past = day is not None and day < (asked_at - _DAY_LASTS_ELSEWHERE).date()
        return cls(_start_of(record), first.dagster_run, day, is_past)

    @property
    def past_day(self) -> date | None:
        return self.partition if self.is_past else None

    def past_day_of(self, context: dg.InputContext) -> date | None:
        """The last of the days that an input asks for, unless that stands for today."""
        if not context.has_asset_partitions or not (keys := context.asset_partition_keys):
            return None
        day = date.fromisoformat(max(keys))
        is_past = self.is_past if day == self.partition else day < self.started_at.date()
        return day if is_past else None


def holders(manifest: Manifest, table: Table) -> list[Dataset]:
    return [dataset for dataset in manifest.datasets.values() if any(map(dataset.files_of, table.stored_as))]


def last_published(datasets: Iterable[Dataset]) -> date | None:
    return max((dataset.published_at.date() for dataset in datasets), default=None)


def require_as_on(day: date | None, name: str, manifest: Manifest, table: Table) -> None:
    """Raises unless the table's rows are still that day's, as they are if nothing has been published since."""
    published = last_published(holders(manifest, table))
    if day and not (published and published <= day):
        cause = f"it was last published on {published}" if published else "it has never been built"
        raise dg.Failure(
            f"{name} cannot be read as it was on {day}: {cause}. Ask for today's partition, or for a table of history.",
            allow_retries=False,
        )


def was_seen_on(day: date, dataset: Dataset) -> bool:
    return dataset.published_at.date() == day or any(
        snapshot.taken_at.date() <= day <= snapshot.confirmed_at.date() for snapshot in snapshots_in(dataset)
    )


def nothing_seen(name: str, day: date) -> dg.Failure:
    return dg.Failure(
        f"Nothing of {name} as it was on {day} is kept, and the past cannot be fetched. Materialise today's partition.",
        allow_retries=False,
    )


def _start_of(record: dg.RunRecord) -> datetime:
    return datetime.fromtimestamp(record.start_time, UTC).replace(tzinfo=None) if record.start_time else clock.now()


def _day_in(partition: str) -> date | None:
    """The day that a partition names, if any. A user's own assets may be partitioned by anything."""
    try:
        return date.fromisoformat(partition)
    except ValueError:
        return None
