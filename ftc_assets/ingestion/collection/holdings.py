"""The files that a collection holds, fetched or added, and what its user has decided about them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Self

from pydantic import BaseModel, Field

from ftc_assets.ingestion.collection.files import HeldFile
from ftc_assets.ingestion.collection.publishers import NamedPublisher, PublisherNames
from ftc_assets.ingestion.collection.record import Record
from ftc_assets.storage.manifest import Dataset, Manifest
from ftc_assets.storage.store import Store

if TYPE_CHECKING:
    from ftc_assets.ingestion.collection.declaration import Collection


class Address(BaseModel, frozen=True):
    """How the last request for a URL went."""

    revision: str = ""
    sha256: str | None = None
    validators: dict[str, str] = {}
    reducer: str = ""
    """The version of the code that reduced the file. Another needs the whole file again."""
    asked_in: datetime | None = None
    """When the run that asked began."""
    error: str | None = None
    failing_since: datetime | None = None
    too_large: bool = False
    blocked: bool = False


class Downloads(Record):
    files: dict[str, HeldFile] = Field(default_factory=dict)
    addresses: dict[str, Address] = Field(default_factory=dict)


class Removal(BaseModel, frozen=True):
    at: datetime
    rollback: int = 0
    """Numbers the rollback that removed the file, if one did."""


class Additions(Record):
    """All that a user has said of a collection. Nothing can rebuild it."""

    files: dict[str, HeldFile] = Field(default_factory=dict)
    removed: dict[str, Removal] = Field(default_factory=dict)
    merged: dict[str, str] = Field(default_factory=dict)
    """For a publisher's name, that of the publisher which it is really."""


@dataclass(frozen=True)
class Holdings:
    downloads: Downloads
    additions: Additions
    configured: Iterable[NamedPublisher] = ()

    @classmethod
    def load(
        cls, collection: "Collection", store: Store, manifest: Manifest, configured: Iterable[NamedPublisher] = ()
    ) -> Self:
        downloads = Downloads.load(store, manifest.dataset(collection.download_step))
        return cls(downloads, Additions.load(store, manifest.dataset(collection.additions_dataset)), configured)

    @cached_property
    def names(self) -> PublisherNames:
        return PublisherNames(self.configured, self._stored_names, self.additions.merged)

    @cached_property
    def files(self) -> dict[str, HeldFile]:
        """All of them by id, removed or not, each under the publisher that its name now stands for."""
        ids = {name: self.names.id_of(name) for name in self._stored_names}
        return {file.id: file.given_to(ids[file.publisher]) for file in self._stored}

    @cached_property
    def removals(self) -> dict[str, Removal]:
        """By file id. A removed file stays out when the same bytes are later fetched from another address."""
        removed = self.additions.removed
        by_content = {
            (file.publisher, file.sha256): removed[file.id] for file in self.files.values() if file.id in removed
        }
        return removed | {
            file.id: removal
            for file in self.files.values()
            if file.url and (removal := by_content.get((file.publisher, file.sha256))) and removal.at < file.fetched
        }

    @property
    def _stored(self) -> list[HeldFile]:
        return [*self.downloads.files.values(), *self.additions.files.values()]

    @cached_property
    def _stored_names(self) -> list[str]:
        return list(dict.fromkeys(file.publisher for file in self._stored))


def stored_files(store: Store, downloads: Dataset, additions: Dataset) -> list[HeldFile]:
    """Those whose bytes a build needs."""
    holdings = Holdings(Downloads.load(store, downloads), Additions.load(store, additions))
    return [file for file in holdings.files.values() if file.id not in holdings.removals]


def change_additions(collection: "Collection", store: Store, change: Callable[[Additions], object]) -> None:
    Additions.change(store, collection.additions_dataset, change, added_for=collection.name)
