"""How each source stands, from the manifest alone."""

from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from pydantic import BaseModel

from ftc_assets import clock
from ftc_assets.ingestion.stored_snapshots import snapshots_in
from ftc_assets.pipeline.about import Cadence
from ftc_assets.storage.manifest import Dataset, Failure, LoadSummary, Manifest


class Scheduled(Protocol):
    """A source, or its outline."""

    @property
    def name(self) -> str: ...

    @property
    def cadence(self) -> Cadence: ...


class SideLoad(BaseModel, frozen=True):
    """A load to which only side files were added, and which so made its source no newer."""

    main_fetched_at: datetime | None
    """None if the source has never had its main file."""


def renewed_at(loaded: Dataset) -> datetime | None:
    """When the main file of a load was last seen at the publisher's, or added."""
    if side_load := loaded.state.get("side_load"):
        return SideLoad.model_validate(side_load).main_fetched_at
    return loaded.load.fetched_at if loaded.load else None


@dataclass(frozen=True)
class Status:
    about: Scheduled
    load: LoadSummary | None
    failure: Failure | None
    added_at: datetime | None
    """When files were added that no run has tried yet."""
    missed: list[str]
    """What became of the files that its last download went without."""
    renewed_at: datetime | None = None
    rolled_back: bool = False
    """Its last load was undone, and none has come since."""
    damage: str | None = None
    """A sentence on a file of its own that is damaged, if the files were looked at."""

    @classmethod
    def of(cls, about: Scheduled, manifest: Manifest) -> "Status":
        datasets = manifest.datasets.values()
        loaded = next((dataset for dataset in datasets if dataset.load and dataset.load.source == about.name), None)
        failures = [failure for failure in manifest.failures.values() if failure.source == about.name]
        tries = [loaded.published_at if loaded else datetime.min, *(failure.at for failure in failures)]
        tried_at = max((at for at in tries if not clock.is_ahead(at)), default=datetime.min)
        added = [d.published_at for d in datasets if d.added_for == about.name and d.published_at > tried_at]
        latest_failure = max(failures, key=lambda failure: failure.at, default=None)
        newest = snapshots_in(manifest.dataset(f"{about.name}/download"))[-1:]
        missed = [message for snapshot in newest for message in snapshot.missed]
        load, rolled_back = (loaded.load, bool(loaded.undone)) if loaded else (None, False)
        renewed = renewed_at(loaded) if loaded else None
        return cls(about, load, latest_failure, max(added, default=None), missed, renewed, rolled_back)

    @property
    def fetched_at(self) -> datetime | None:
        """The last good fetch: of its main file, if it has had one."""
        return self.renewed_at or (self.load.fetched_at if self.load else None)

    @property
    def due(self) -> bool:
        return self.renewed_at is None or clock.age(self.renewed_at) >= self.about.cadence.interval

    @property
    def stale(self) -> bool:
        return self.fetched_at is not None and clock.age(self.fetched_at) > self.about.cadence.stale_after

    def as_record(self) -> dict[str, object]:
        return {
            "source": self.about.name,
            "records": self.load.records if self.load else None,
            "data_date": self.load.data_date if self.load else None,
            "last_fetched": self.fetched_at.replace(microsecond=0) if self.fetched_at else None,
            "origin": self.load.origin if self.load else None,
            "stale": self.stale,
            "last_error": self.damage or (self.failure.message if self.failure else None),
        }
