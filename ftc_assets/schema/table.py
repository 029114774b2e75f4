"""How a table is declared. Parquet files, SQL tables, Dagster metadata and the docs all derive from this."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa

if TYPE_CHECKING:
    import pandas as pd

TEXT = pa.string()
TEXTS = pa.list_(TEXT)
INTEGER = pa.int64()
FLOAT = pa.float64()
BOOLEAN = pa.bool_()
DATE = pa.date32()
TIMESTAMP = pa.timestamp("us")

ROW_GROUP_ROWS = 32_768


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType
    description: str
    personal: bool = False
    """Can identify a person or their home, so it is not served, nor exported unless asked for."""
    compared: bool = True
    """A change of this value makes a new version. False for our own stamps."""


class Keeps(Enum):
    """What a source's table keeps of earlier loads."""

    NOTHING = auto()
    DEPARTED = auto()
    """Rows that are no longer listed stay, with `last_seen`."""
    VERSIONS = auto()
    """Every version of every row stays; the table ends with `VALIDITY`."""


LAST_SEEN = Column(
    "last_seen", TIMESTAMP, "Once the publisher stops listing the record, when it last did", compared=False
)
VALIDITY = (
    Column("valid_from", TIMESTAMP, "When this version was first seen (UTC)", compared=False),
    Column("valid_to", TIMESTAMP, "When it was first seen to have changed or gone; null while current", compared=False),
    LAST_SEEN,
)


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    description: str
    columns: tuple[Column, ...]
    key: tuple[str, ...] = ()
    keeps: Keeps = Keeps.NOTHING
    digest: str | None = None
    """A column that sums up a row's content, so that it alone decides whether there is a new version."""
    gist: str = "true"
    """SQL for what every route to a record gives alike, so that it can be compared across a change of route."""
    bulk: bool = False
    """Too large to hold in memory, so a load streams it to disk."""
    internal: bool = False
    """Working data: it can be queried, but is not documented or copied to other servers."""
    query: str | None = None
    """SQL that derives this table from the tables in `reads`. A table without it is stored."""
    reads: tuple["Table", ...] = ()
    group_rows: int = ROW_GROUP_ROWS
    """Rows in each group of its Parquet files. A look-up reads a whole group, and each group adds to every query."""
    indexes: tuple["Table", ...] = ()
    """The tables that this is an index of. Once one of them is rewritten, it reads as empty until it is rebuilt."""

    @cached_property
    def arrow(self) -> pa.Schema:
        return pa.schema([(column.name, column.type) for column in self.columns])

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def shareable_names(self, include_personal: bool = False) -> list[str]:
        return [column.name for column in self.columns if include_personal or not column.personal]

    @cached_property
    def earlier(self) -> "Table":
        """Where a table that keeps versions holds those that were replaced. The table itself holds the latest."""
        return Table(f"{self.name}_earlier", f"Replaced versions of {self.name}", self.columns, internal=True)

    @property
    def stored_as(self) -> list["Table"]:
        """The stored tables that hold this table's data."""
        if self.query is None:
            return [self]
        return list({stored.name: stored for table in self.reads for stored in table.stored_as}.values())

    @cached_property
    def definition(self) -> str:
        """All of the declaration that bears on its rows."""
        columns = [(column.name, str(column.type), column.compared) for column in self.columns]
        behind = [table.definition for table in self.reads]
        return repr((columns, self.key, self.keeps.name, self.digest, self.query)) + "".join(behind)

    def only(self, *columns: str, dataset: str | None = None) -> "Excerpt":
        """Some of its columns, or one dataset's share of it, for a step that reads no more."""
        if unknown := set(columns) - set(self.names):
            raise ValueError(f"{self.name} does not declare {sorted(unknown)}")
        return Excerpt(self, columns, dataset)

    def conform(self, data: "pa.Table | pd.DataFrame") -> pa.Table:
        """The data with exactly the declared columns and types. A column that it lacks is null."""
        if not isinstance(data, pa.Table):
            data = pa.table({name: pa.array(data[name], from_pandas=True) for name in data.columns})
        if undeclared := set(data.column_names) - set(self.names):
            raise ValueError(f"{self.name} does not declare {sorted(undeclared)}")
        columns = [
            data[field.name].cast(field.type)
            if field.name in data.column_names and data[field.name].null_count < len(data)
            else pa.nulls(len(data), field.type)
            for field in self.arrow
        ]
        return pa.table(columns, schema=self.arrow)


@dataclass(frozen=True)
class Excerpt:
    """A part of a table."""

    table: Table
    columns: tuple[str, ...] = ()
    """If it names none, it has them all."""
    dataset: str | None = None

    @classmethod
    def of(cls, read: "Table | Excerpt") -> "Excerpt":
        return read if isinstance(read, Excerpt) else cls(read)

    def covers(self, dataset: str) -> bool:
        return self.dataset in (None, dataset)
