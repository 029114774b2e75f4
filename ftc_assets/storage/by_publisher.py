"""Lets a query open only some publishers' files. DuckDB opens every file of a view, which adds up over hundreds."""

from collections.abc import Iterable

from duckdb import DuckDBPyConnection

from ftc_assets.schema.table import Table
from ftc_assets.storage.database import literal_list, parquet_rows, unglobbed
from ftc_assets.storage.manifest import Manifest
from ftc_assets.storage.screening import Screen
from ftc_assets.storage.store import Store

MOST_FILES_OPENED = 100


def offer_by_publisher(
    database: DuckDBPyConnection, store: Store, manifest: Manifest, tables: Iterable[Table], screen: Screen | None
) -> None:
    """For each large table of many publishers: a list of its files, and a macro that shows any as its view would."""
    database.execute("CREATE TABLE IF NOT EXISTS _publisher_file (stored VARCHAR, publisher VARCHAR, path VARCHAR)")
    for table in tables:
        files = manifest.files_of(table) if table.split_by == "publisher" and not table.query else []
        if len(files) > MOST_FILES_OPENED and all(file.publisher for file in files):
            publishers = literal_list(file.publisher or "" for file in files)
            paths = literal_list(unglobbed(store.local(file.key)) for file in files)
            listed = f"SELECT '{table.name}', unnest([{publishers}]), unnest([{paths}])"
            database.execute(f"INSERT INTO _publisher_file {listed}")
            rows = parquet_rows(table, "paths")
            shown = screen.shown(table, rows, files) if screen else rows
            database.execute(f"CREATE MACRO _{table.name}_in(paths) AS TABLE {shown}")


def rows_of_publisher(database: DuckDBPyConnection, table: Table, publisher: str) -> str:
    return rows_within(database, table, f"SELECT {literal_list([publisher])}")


def rows_within(database: DuckDBPyConnection, table: Table, publishers: str) -> str:
    """SQL to follow FROM, for at least the rows of the publishers that a query selects.

    The table is a stored one, or is derived from just one that is.
    """
    (stored,) = table.stored_as
    paths = f"SELECT path FROM _publisher_file WHERE stored = '{stored.name}'"
    if not database.execute(f"{paths} LIMIT 1").fetchall():
        return table.name
    found = database.execute(f"{paths} AND publisher IN ({publishers})").fetchall()
    rows = f"FROM _{stored.name}_in([{literal_list(path for (path,) in found)}])" if found else parquet_rows(stored, [])
    return f"(WITH {stored.name} AS NOT MATERIALIZED ({rows}) {table.query})" if table.query else f"({rows})"
