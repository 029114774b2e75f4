"""The store as a DuckDB database: a view for each table, over the Parquet files that the manifest names."""

import glob
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import pyarrow as pa

from ftc_assets.engine import engine
from ftc_assets.schema.roll_up import RollUp
from ftc_assets.schema.table import SQL_TYPES, Excerpt, Table
from ftc_assets.storage.manifest import Manifest, TableFile
from ftc_assets.storage.store import Store

if TYPE_CHECKING:
    from ftc_assets.storage.screening import Screen

GONE = "_gone"
"""The column of a patch that marks a key as having no rows left."""


def connect(
    store: Store,
    tables: Iterable[Table | Excerpt],
    manifest: Manifest | None = None,
    memory_limit: str | None = None,
    stale_indexes: bool = False,
    scratch: Path | None = None,
    include_personal: bool = False,
) -> duckdb.DuckDBPyConnection:
    """The tables as they stand in one manifest (by default the current one), with private persons withheld."""
    from ftc_assets.storage.by_publisher import offer_by_publisher
    from ftc_assets.storage.screening import Screen

    manifest, database = manifest or store.manifest(), engine(memory_limit, scratch)
    screen = None if include_personal else Screen(store, manifest, database)
    views: dict[str, str] = {}
    whole: list[Table] = []

    def add(table: Table) -> None:
        if isinstance(table, RollUp) and not manifest.files_of(table):
            table = table.derived
        if table.name not in views:
            for needed in table.reads:
                add(needed)
            views[table.name] = _rows(store, Excerpt.of(table), manifest, screen, stale_indexes)
            whole.append(table)

    for read in sorted(tables, key=lambda read: isinstance(read, Excerpt)):
        if isinstance(read, Excerpt):
            views.setdefault(read.table.name, standalone_rows(store, read, share_of(manifest, read), screen))
        else:
            add(read)
    if screen:
        screen.prepare()
    for name, query in views.items():
        database.execute(f"CREATE VIEW {quoted(name)} AS {query}")
    offer_by_publisher(database, store, manifest, whole, screen)
    return database


def standalone_rows(store: Store, read: Excerpt, manifest: Manifest, screen: "Screen | None") -> str:
    """SQL that needs no views, through which the rest of an excerpt's table could be read."""
    behind = [
        f"{quoted(each.name)} AS NOT MATERIALIZED ({standalone_rows(store, Excerpt.of(each), manifest, screen)})"
        for each in read.table.reads
    ]
    return f"{'WITH ' * bool(behind)}{', '.join(behind)} {_rows(store, read, manifest, screen)}"


def _rows(store: Store, read: Excerpt, manifest: Manifest, screen: "Screen | None", stale_indexes: bool = False) -> str:
    table = read.table
    files = [] if table.query else manifest.files_of(table, stale_indexes)
    rows = table.query or stored_rows(store, table, files)
    rows = screen.shown(table, rows, files) if screen else rows
    return f"SELECT {column_list(read.columns or table.names)} FROM ({rows})"


def share_of(manifest: Manifest, excerpt: Excerpt) -> Manifest:
    """The manifest, with only the datasets that the excerpt covers."""
    return manifest.model_copy(update={"datasets": {n: d for n, d in manifest.datasets.items() if excerpt.covers(n)}})


def records(database: duckdb.DuckDBPyConnection, query: str, **parameters: object) -> list[dict[str, Any]]:
    """The query's rows as dictionaries. It names its parameters as `$name`."""
    answer = database.execute(query, parameters)
    names = [column[0] for column in answer.description]
    return [dict(zip(names, row, strict=True)) for row in answer.fetchall()]


def narrowed(table: Table, condition: str) -> str:
    """SQL for a table's rows that meet a condition on a column that all the tables behind it share, such as `id`.

    Given the view, DuckDB would read the whole of the far side of a join before it applied an IN list. The rows may
    have further columns, as listing the declared ones would add a third to the time that a look-up takes.
    """
    if table.query is None:
        return f"FROM main.{quoted(table.name)} WHERE {condition}"
    sources = ", ".join(f"{quoted(read.name)} AS MATERIALIZED ({narrowed(read, condition)})" for read in table.reads)
    return f"WITH {sources} FROM ({table.query})"


def save_for_look_ups(database: duckdb.DuckDBPyConnection, table: Table, query: str, folder: Path) -> Path:
    """Write the query's rows in small groups, so that a look-up by the column that they are sorted on reads few."""
    file = folder / f"{table.name}.parquet"
    options = f"FORMAT parquet, ROW_GROUP_SIZE {table.group_rows}, WRITE_BLOOM_FILTER false"
    database.execute(f"COPY (SELECT {typed_columns(table)} FROM ({query})) TO {literal(str(file))} ({options})")
    return file


def typed_columns(table: Table) -> str:
    return ", ".join(f"{quoted(c.name)}::{sql_type(c.type)} AS {quoted(c.name)}" for c in table.columns)


def stored_rows(store: Store, table: Table, files: Sequence[TableFile]) -> str:
    """SQL for the rows of files in the store, with their patches applied."""
    plain = parquet_rows(table, [store.local(file.key) for file in files if not file.patch])
    others = (patched_rows(table, *map(store.local, file.keys)) for file in files if file.patch)
    return " UNION ALL BY NAME ".join([plain, *others])


def patched_rows(table: Table, file: Path, patch: Path) -> str:
    whole, changed = (parquet_scan([path], "union_by_name") for path in (file, patch))
    return f"""
        FROM {whole} ANTI JOIN {changed} AS _patch USING ({quoted(table.patched_by)})
        UNION ALL BY NAME SELECT * EXCLUDE ({GONE}) FROM {changed} WHERE NOT {GONE}
    """


def parquet_rows(table: Table, files: list[Path] | str) -> str:
    """SQL for the files' rows. A column that was declared after a file was written is null."""
    nulls = ", ".join(f"NULL::{sql_type(column.type)} AS {quoted(column.name)}" for column in table.columns)
    no_rows = f"SELECT {nulls} WHERE false"
    if not files:
        return no_rows
    # A collection's files are written together by one declaration, and comparing their columns would open them all.
    scan = parquet_scan(files, "union_by_name", is_on=not table.split_by)
    return f"{no_rows} UNION ALL BY NAME FROM {scan}"


def parquet_scan(files: list[Path] | str, option: str, is_on: bool = True) -> str:
    """SQL that reads the files, or those that an expression lists, with one option set.

    DuckDB would take a folder named `id=1` for a column's value.
    """
    paths = files if isinstance(files, str) else f"[{', '.join(literal(unglobbed(file)) for file in files)}]"
    return f"read_parquet({paths}, {option} = {is_on}, hive_partitioning = false)"


def sql_type(arrow: pa.DataType) -> str:
    if pa.types.is_list(arrow):
        return f"{sql_type(arrow.value_type)}[]"
    if pa.types.is_struct(arrow):
        return f"STRUCT({', '.join(f'{quoted(field.name)} {sql_type(field.type)}' for field in arrow)})"
    if pa.types.is_decimal(arrow):
        return f"DECIMAL({arrow.precision}, {arrow.scale})"
    return SQL_TYPES[arrow]


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def literal_list(texts: Iterable[str]) -> str:
    """For `IN (...)`. Given values and not a parameter, DuckDB skips the row groups that have none of them."""
    return ", ".join(literal(text.replace("\0", " ")) for text in texts) or "NULL"


def column_list(names: Iterable[str]) -> str:
    return ", ".join(map(quoted, names))


def unglobbed(file: Path) -> str:
    return glob.escape(str(file))
