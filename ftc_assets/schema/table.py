"""How a table is declared. Parquet files, SQL tables, Dagster metadata and the docs all derive from this."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa

from ftc_assets.schema.roles import Role

if TYPE_CHECKING:
    import pandas as pd

TEXT = pa.string()
TEXTS = pa.list_(TEXT)
INTEGER = pa.int64()
FLOAT = pa.float64()
BOOLEAN = pa.bool_()
DATE = pa.date32()
TIMESTAMP = pa.timestamp("us")

SQL_TYPES = {
    TEXT: "VARCHAR",
    pa.int32(): "INTEGER",
    INTEGER: "BIGINT",
    FLOAT: "DOUBLE",
    BOOLEAN: "BOOLEAN",
    DATE: "DATE",
    TIMESTAMP: "TIMESTAMP",
}
"""The types that a column can have, besides decimals, and lists and structs of these."""

ROW_GROUP_ROWS = 32_768


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType
    description: str
    personal: bool = False
    """Can identify a person or their home, so it is not served, nor exported unless asked for."""
    coded: bool = False
    """Its text is a code or a label, and never free text, so it is still shown beside a name that is withheld."""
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
    accumulates_by: tuple[str, ...] = ()
    """Columns of the key. A load speaks only for the values of these that it has, and all other rows stay as they are.

    With `("year",)`, a year's file replaces that year. With the whole key, no row ever goes.
    """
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
    patched_by: str = ""
    """A column that is never null. A step can replace the rows for some of its values without rewriting the rest."""
    split_by: str | None = None
    """A column, such as `publisher`. The rows for one of its values follow from just the stored files that have it."""
    roles: tuple[Role, ...] = ()
    """The parties that its rows name, which are then matched to bodies."""
    withholds: tuple[Role, ...] = ()
    """Roles in which its rows name parties, though it is a view of it that has those matched."""
    parties_in: "Table | None" = None
    """A table that names more of each row's parties, and has this one's key. A person there withholds text here."""

    def __post_init__(self) -> None:
        if fault := next(_faults(self), None):
            raise ValueError(f"The table {self.name} {fault}.")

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
        description = f"Replaced versions of {self.name}"
        return Table(f"{self.name}_earlier", description, self.columns, internal=True, withholds=self.roles)

    @cached_property
    def history(self) -> "Table":
        """Every version of every row of a table that keeps versions."""
        return Table(
            f"{self.name}_history",
            f"One row for each version of a row of `{self.name}`",
            self.columns,
            key=(*self.key, "valid_from"),
            internal=self.internal,
            reads=(self, self.earlier),
            query=f'FROM "{self.name}" UNION ALL FROM "{self.earlier.name}"',
        )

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
        own = columns, self.key, self.keeps.name, self.accumulates_by, self.digest, self.query
        return "".join([repr(own), *(table.definition for table in self.reads)])

    def only(self, *columns: str, dataset: str | None = None) -> "Excerpt":
        """Some of its columns, or one dataset's share of it, for a step that reads no more."""
        if unknown := set(columns) - set(self.names):
            raise ValueError(f"{self.name} does not declare {sorted(unknown)}")
        return Excerpt(self, columns, dataset)

    def conform(self, data: "pa.Table | pd.DataFrame") -> pa.Table:
        """The data with exactly the declared columns and types. A column that it lacks is null."""
        if not isinstance(data, pa.Table):
            data = pa.table({name: pa.array(data[name], from_pandas=True) for name in data.columns})
        given = dict(zip(data.column_names, data.columns, strict=True))
        if undeclared := given.keys() - self.names:
            raise ValueError(f"{self.name} does not declare {sorted(undeclared)}")
        columns = [
            _cast(given[field.name], field)
            if field.name in given and given[field.name].null_count < len(data)
            else pa.nulls(len(data), field.type)
            for field in self.arrow
        ]
        return pa.table(columns, schema=self.arrow)


def _cast(values: pa.ChunkedArray, field: pa.Field) -> pa.ChunkedArray:
    try:
        return values.cast(field.type)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise type(error)(f"the column {field.name} is declared as {field.type}: {error}") from None


def _faults(table: Table) -> Iterator[str]:
    """Why a declaration cannot work."""
    names, types = table.names, {column.name: column.type for column in table.columns}
    if not re.fullmatch(r"[a-z][a-z0-9_]*", table.name):
        yield "needs a name of small letters, digits and underscores"
    if not names or len({name.lower() for name in names}) < len(names):
        yield "needs columns, each with a name of its own"
    if odd := [name for name in names if not _is_supported(types[name])]:
        yield f"gives {odd[0]} the type {types[odd[0]]}, which cannot be stored"
    if unknown := [name for name in (*table.key, table.digest, table.patched_by) if name and name not in types]:
        yield f"has no column {unknown[0]}"
    if nested := [name for name in table.key if pa.types.is_nested(types[name])]:
        yield f"cannot have {nested[0]}, a list or struct, in its key"
    if table.reads and not table.query:
        yield "reads other tables, but has no query"
    yield from _faults_of_history(table)
    if bare := set(table.roles).difference(*(stored.withholds or stored.roles for stored in table.stored_as)):
        yield f"has the role {bare.pop().name}, so the stored table behind it must list that in `withholds`"
    for role in table.roles:
        yield from _faults_of_role(role, {column.name: column for column in table.columns})


def _faults_of_role(role: Role, columns: dict[str, Column]) -> Iterator[str]:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", role.name):
        yield f"needs small letters, digits and underscores for the name of the role '{role.name}'"
    if unknown := [name for name in role.columns if name not in columns]:
        yield f"has no column {unknown[0]}"
    if unfit := [name for name in role.telling_columns if columns[name].type != TEXT or columns[name].personal]:
        yield f"names a party in {unfit[0]}, which must be text, and not personal as party_match shows it"
    if undated := [name for name in (role.date, role.month) if name and not pa.types.is_temporal(columns[name].type)]:
        yield f"dates a party by {undated[0]}, which is not a date"
    if role.amount and columns[role.amount].type in (TEXT, TEXTS, BOOLEAN, DATE, TIMESTAMP):
        yield f"totals a party's {role.amount}, which is not a number"
    if role.by_name and role.ids:
        yield f"states ids for the role {role.name}, so one name may be several parties"


def _faults_of_history(table: Table) -> Iterator[str]:
    stamps = {Keeps.NOTHING: (), Keeps.DEPARTED: (LAST_SEEN,), Keeps.VERSIONS: VALIDITY}[table.keeps]
    if (stamps or table.accumulates_by) and (table.query or not table.key):
        yield "keeps earlier rows, so it needs a key, and cannot be derived by a query"
    if not set(stamps) <= set(table.columns):
        yield f"keeps {table.keeps.name}, so its columns must include {'VALIDITY' if stamps[1:] else 'LAST_SEEN'}"
    if not set(table.accumulates_by) <= set(table.key):
        yield "can accumulate only by columns of its key"
    if table.digest and table.keeps is not Keeps.VERSIONS:
        yield "has a digest, but keeps no versions"


def _is_supported(kind: pa.DataType) -> bool:
    if pa.types.is_list(kind) or pa.types.is_struct(kind):
        return all(_is_supported(kind.field(number).type) for number in range(kind.num_fields))
    return kind in SQL_TYPES or pa.types.is_decimal128(kind)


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
