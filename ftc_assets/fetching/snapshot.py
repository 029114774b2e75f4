"""A snapshot is a source's files at one moment. Everything else is built from these bytes."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

Origin = Literal["download", "added"]


class SnapshotFile(BaseModel, frozen=True):
    name: str
    key: str
    """Where it lies in the store."""
    sha256: str
    size: int
    fetched_at: datetime
    url: str | None = None
    validators: dict[str, str] = {}
    part: str | None = None
    """Which of the source's files it was downloaded as."""


class Snapshot(BaseModel, frozen=True):
    files: list[SnapshotFile]
    origin: Origin
    taken_at: datetime
    """When these bytes were first seen."""
    confirmed_at: datetime
    """When they were last seen."""
    missed: list[str] = []
    """For each file that failed without failing its source, what happened and what to do."""

    @property
    def content(self) -> set[tuple[str | None, str]]:
        return {(file.part, file.sha256) for file in self.files}
