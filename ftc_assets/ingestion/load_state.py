"""What a source's next load needs to know of its last good one."""

from datetime import date, datetime

from pydantic import BaseModel

from ftc_assets.ingestion.checks import Profile
from ftc_assets.ingestion.selection import Content, Selection
from ftc_assets.ingestion.status import SideLoad
from ftc_assets.ingestion.turnover import Turnover
from ftc_assets.storage.manifest import Dataset


class RolledBack(BaseModel, frozen=True):
    """A load that was undone."""

    seen_at: datetime
    """When its snapshot was last confirmed."""
    brought: Content
    """The bytes to which it is put down."""

    def is_repeated_by(self, selection: Selection) -> bool:
        return all(selection.content.get(part) == content for part, content in self.brought.items())


class LoadState(BaseModel):
    selection: Selection = Selection()
    profiles: dict[str, Profile] = {}
    turnover: Turnover | None = None
    parser: str = ""
    edition: str = ""
    scrape_id: str = ""
    last_stated_date: date | None = None
    """That of the last files that gave one."""
    rolled_back: list[RolledBack] = []
    side_load: SideLoad | None = None

    @classmethod
    def of(cls, dataset: Dataset) -> "LoadState":
        return cls.model_validate(dataset.state)

    def undid(self, seen_at: datetime) -> bool:
        """Whether the load of the snapshot that was last confirmed then was rolled back."""
        return any(load.seen_at == seen_at for load in self.rolled_back)
