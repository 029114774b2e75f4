"""What the spending steps remember between runs. Each keeps one JSON document in its dataset."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel

from ftc_assets.pipeline.step import Run
from ftc_assets.sources.spending.discovery.links import Listing
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import Dataset, Manifest
from ftc_assets.storage.store import Store

SOURCE_NAME = "spending"

_DOCUMENT = "record.json"
_CHECKPOINT_SECONDS = 2


class Record(BaseModel):
    dataset: ClassVar[str]

    @classmethod
    def load(cls, store: Store, dataset: Dataset) -> Self:
        key = dataset.files.get(_DOCUMENT)
        return cls.model_validate_json(store.local(key).read_bytes()) if key else cls()

    @classmethod
    def stored(cls, store: Store, manifest: Manifest) -> Self:
        return cls.load(store, manifest.dataset(cls.dataset))

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls.stored(run.store, run.manifest)

    def saved_in(self, scratch: Path) -> dict[str, Path]:
        """For a draft's `files`."""
        (scratch / _DOCUMENT).write_text(self.model_dump_json(exclude_defaults=True), "utf-8")
        return {_DOCUMENT: scratch / _DOCUMENT}


@contextmanager
def checkpoints(run: Run, record: Record) -> Iterator[Callable[[], None]]:
    """Call the result after each piece of work. The record is saved now and then, and if the work is interrupted."""
    saved_at = time.monotonic()

    def save() -> None:
        nonlocal saved_at
        run.publish(Draft("unfinished", files=record.saved_in(run.scratch)))
        saved_at = time.monotonic()

    try:
        yield lambda: save() if time.monotonic() - saved_at > _CHECKPOINT_SECONDS else None
    except BaseException:
        save()
        raise


class Listings(Record):
    dataset = "spending/listing"
    by_publisher: dict[str, Listing] = {}
    checked_at: datetime | None = None

    def replacements(self) -> dict[str, tuple[str, ...]]:
        """For each URL that a page has dropped, those that it gained at the same time."""
        pages = (page for listing in self.by_publisher.values() for page in listing.pages.values())
        return {link.url: link.dropped_for for page in pages for link in page.links if link.dropped_for}


class HeldFile(BaseModel, frozen=True):
    """A file whose bytes are in the store, for good."""

    publisher: str
    name: str
    key: str
    sha256: str
    size: int
    fetched: datetime
    published: datetime
    url: str | None = None
    title: str = ""
    page_url: str | None = None
    page_title: str = ""

    @property
    def id(self) -> str:
        return file_id(self.publisher, self.url or self.name, self.sha256)


def file_id(*identity: str) -> str:
    return hashlib.sha256("\n".join(identity).encode()).hexdigest()[:16]


class Address(BaseModel, frozen=True):
    """How the last request for a URL went."""

    publisher: str
    revision: str
    sha256: str | None = None
    validators: dict[str, str] = {}
    error: str | None = None
    failing_since: datetime | None = None
    too_large: bool = False


class Downloads(Record):
    dataset = "spending/files"
    files: dict[str, HeldFile] = {}
    addresses: dict[str, Address] = {}


class Additions(Record):
    dataset = "spending/added"
    files: dict[str, HeldFile] = {}
