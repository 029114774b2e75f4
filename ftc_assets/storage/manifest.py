"""The one small file that says what the store holds. All others are written once and never changed."""

import hashlib
import json
from datetime import date, datetime
from typing import Any

from pydantic import BaseModel

from ftc_assets.errors import Cause
from ftc_assets.schema.provenance import SCRAPE, SOURCE
from ftc_assets.schema.table import Keeps, Table

FORMAT_VERSION = 2
INDEXED_VERSION = "indexed_version"
"""In the state of a dataset that holds an index: the `version_of` the tables that it was built from."""
COPIES = "copies"
"""In the state of a dataset that copies files to fixed keys: for each copy's key, that of its original."""


def fingerprint(*inputs: object) -> str:
    """A short digest of everything that a result depends on."""
    return hashlib.sha256(json.dumps(inputs, default=str, sort_keys=True).encode()).hexdigest()[:24]


def is_irreplaceable(table: str) -> bool:
    """Whether the stored table of this name records the past, so that no step could build it again."""
    return table in (SCRAPE.name, SOURCE.name) or table.endswith("_earlier")


def remembers(table: Table) -> bool:
    """Whether a source's table holds anything that its last snapshot does not."""
    return table.keeps is not Keeps.NOTHING or bool(table.accumulates_by) or is_irreplaceable(table.name)


class Patch(BaseModel, frozen=True):
    """A small file that replaces some of a larger one's rows."""

    key: str
    rows: int


class TableFile(BaseModel, frozen=True):
    key: str
    rows: int
    """As it reads with its patch."""
    patch: Patch | None = None
    publisher: str | None = None
    """In a collection's table, whose rows it holds."""

    @property
    def keys(self) -> list[str]:
        return [self.key, self.patch.key] if self.patch else [self.key]


class Basis(BaseModel, frozen=True):
    """What a step built a dataset from."""

    traced: dict[str, list[TableFile]]
    """The files of each table that it traces. They are kept until it has run again."""
    watched: dict[str, str] = {}
    """A digest of each thing that it watches."""
    rest: str
    """A digest of everything else."""

    @property
    def keys(self) -> set[str]:
        return {key for files in self.traced.values() for file in files for key in file.keys}

    @property
    def stamp(self) -> str:
        return fingerprint(self.rest, self.watched, sorted(self.keys))


class LoadSummary(BaseModel, frozen=True):
    """A source's last good load."""

    source: str
    records: int
    changed_at: datetime
    """When the data that is loaded was first seen."""
    fetched_at: datetime
    """When it was last seen at the publisher's, or added."""
    origin: str
    stated_date: date | None = None
    """The date that the files give their data, if they give one."""

    @property
    def data_date(self) -> date:
        return self.stated_date or self.changed_at.date()


class Dataset(BaseModel, frozen=True):
    """What one step published. It is replaced all at once."""

    version: str = ""
    published_at: datetime = datetime.min
    fingerprint: str = ""
    basis: Basis | None = None
    tables: dict[str, list[TableFile]] = {}
    """Its share of each table. A table is the union of all datasets' shares."""
    files: dict[str, str] = {}
    """The keys of its other files, by name."""
    state: dict[str, Any] = {}
    load: LoadSummary | None = None
    added_for: str | None = None
    """The source for which a user added files in this version."""
    replaced: list[list[str]] = []
    """The keys that each of its latest versions dropped, kept for readers who started before then."""
    earlier: list["Dataset"] = []
    """How it stood before each of its last loads, oldest first."""
    undone: list["Dataset"] = []
    """How it stood before each rollback since its last load."""

    @property
    def table_keys(self) -> set[str]:
        return {key for files in self.tables.values() for file in files for key in file.keys}

    @property
    def in_use(self) -> set[str]:
        return self.table_keys | set(self.files.values())

    @property
    def needed(self) -> set[str]:
        """The keys in use, and those kept for readers, for rollbacks and for its step to compare with."""
        others = (version.in_use for version in [*self.earlier, *self.undone])
        return self.in_use.union(*self.replaced, *others, self.basis.keys if self.basis else ())

    @property
    def alone(self) -> "Dataset":
        """This version, without what it remembers of others."""
        return self.model_copy(update={"replaced": [], "earlier": [], "undone": []})

    def files_of(self, table: Table) -> list[TableFile]:
        """Its share of a stored table."""
        return self.tables.get(table.name, [])

    def rows(self, table: Table) -> int:
        return sum(file.rows for file in self.files_of(table))


class Failure(BaseModel, frozen=True):
    source: str | None = None
    at: datetime
    message: str
    passing: bool = False
    """The fault lay in the machine or the store, as with a full disk, and not in the step's inputs."""
    causes: list[Cause] = []
    """What a load was held back for."""
    met_damage: bool = False
    """It read a damaged file, so a repair ends it."""
    blocked: bool = False
    """The publisher's site refused scripts."""


class Manifest(BaseModel):
    format: int = FORMAT_VERSION
    id: str
    """Tells this store from any other."""
    revision: int = 0
    """Counts the changes to it, so that an older copy of a store can be told from a newer."""
    sample: bool
    datasets: dict[str, Dataset] = {}
    failures: dict[str, Failure] = {}
    """For each step that failed when it last ran, why."""

    def dataset(self, name: str) -> Dataset:
        """The dataset, which is empty if it was never published."""
        return self.datasets.get(name, Dataset())

    def files_of(self, table: Table, stale_indexes: bool = False) -> list[TableFile]:
        return [
            file
            for stored in table.stored_as
            for _, dataset in sorted(self.datasets.items())
            for file in dataset.files_of(stored)
            if stale_indexes
            or not stored.indexes
            or dataset.state.get(INDEXED_VERSION) == self.version_of(*stored.indexes)
        ]

    def rows(self, table: Table) -> int:
        """In the stored tables behind it."""
        return sum(file.rows for file in self.files_of(table))

    def version_of(self, *tables: Table) -> str:
        """Changes whenever any of the tables is rewritten."""
        return fingerprint([key for table in tables for file in self.files_of(table) for key in file.keys])

    def needed_keys(self) -> set[str]:
        return {key for dataset in self.datasets.values() for key in dataset.needed}
