"""One file of a collection, as it is listed, held and parsed."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

import pyarrow as pa
from pydantic import BaseModel, Field


def file_id(*identity: str) -> str:
    return hashlib.sha256("\n".join(identity).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class ListedFile:
    """A file that a publisher offers."""

    publisher: str
    url: str
    name: str
    title: str = ""
    page_url: str | None = None
    page_title: str = ""
    published: datetime | None = None
    revision: str = ""
    """Changes when the listing gives reason to think that the file has."""
    guessed: bool = False
    """Made from a pattern, so it may never have existed, and `revision` only says when to ask again."""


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
    """None for a file that a user added."""
    title: str = ""
    page_url: str | None = None
    page_title: str = ""
    id: str = Field(
        default_factory=lambda file: file_id(file["publisher"], file["url"] or file["name"], file["sha256"])
    )
    """It stays the same when the file turns out to be another publisher's."""
    dropped_for: tuple[str, ...] = ()
    """The URLs that its page gained when it dropped this file."""
    hints: dict[str, str] = {}
    """What its parser is told besides. When they change, it is parsed again."""

    def given_to(self, publisher: str) -> "HeldFile":
        return self if self.publisher == publisher else self.model_copy(update={"publisher": publisher})


class FileResult(BaseModel, frozen=True):
    """How parsing a file went."""

    outcome: Literal["read", "foreign", "unreadable"] = "read"
    """A `foreign` file is sound, but of another kind than the collection's."""
    cause: str | None = None
    """Why it gave no records. It goes on from the file's name, as in `is a PDF`."""
    notes: list[str] = []
    unread_columns: list[str] = []
    facts: dict[str, Any] = {}
    """Whatever else its parser found, as JSON."""
    records: int = 0
    """Filled in by the collection, as are the `hints` with which it was parsed."""
    hints: dict[str, str] = {}


ReadFiles = Sequence[tuple[HeldFile, FileResult]]


@dataclass(frozen=True)
class ParsedFile:
    """What a collection's parser makes of one file."""

    result: FileResult = field(default_factory=FileResult)
    rows: Mapping[str, pa.Table] = field(default_factory=dict)
    """By the name of their table. The collection fills in `publisher`, `file`, `file_id` and `superseded_by`."""
