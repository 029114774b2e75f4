"""Patches, which change some keys' rows without rewriting a table's file, and how two versions of a table differ.

A patch has the table's columns and `GONE`. It holds the present rows of every key that has changed since the file was
written, and for a key that has none left, one row that is marked as gone.
"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.engine import engine
from ftc_assets.schema.table import INTEGER, Table
from ftc_assets.storage.database import GONE, column_list, parquet_scan, quoted, stored_rows, typed_columns
from ftc_assets.storage.draft import Patched
from ftc_assets.storage.manifest import TableFile
from ftc_assets.storage.store import Store

NET = "_net"
MOST_CHANGES = 200_000
"""No more changed rows than this are listed."""
_MEMORY_LIMIT = "800MB"


def patched(
    database: DuckDBPyConnection, store: Store, table: Table, file: TableFile, query: str, keys: str, folder: Path
) -> TableFile | Patched:
    """The file, with the query's rows in place of its own for the keys that `keys` selects. Unchanged keys stay out."""
    if not database.execute(f"FROM ({keys}) LIMIT 1").fetchall():
        return file
    key = quoted(table.patched_by)
    database.execute(f"""
        CREATE OR REPLACE TEMP TABLE _before AS {with_keys(stored_rows(store, table, [file]), key, keys)};
        CREATE OR REPLACE TEMP TABLE _after AS {with_keys(f"SELECT {typed_columns(table)} FROM ({query})", key, keys)};
        CREATE OR REPLACE TEMP TABLE _differing AS {differing("FROM _before", "FROM _after", table.names, key)}
    """)
    ((differences, growth),) = database.execute(
        "SELECT (SELECT count(*) FROM _differing), (SELECT count(*) FROM _after) - (SELECT count(*) FROM _before)"
    ).fetchall()
    if not differences:
        return file
    target = folder / f"{table.name}-patch.parquet"
    database.sql(f"""
        SELECT *, false AS {GONE} FROM _after SEMI JOIN _differing USING ({key})
        UNION ALL BY NAME SELECT {key}, true AS {GONE} FROM _differing ANTI JOIN _after USING ({key})
        UNION ALL BY NAME FROM ({patch_rows(store, table, file)}) ANTI JOIN _differing USING ({key})
        ORDER BY {key}
    """).write_parquet(str(target))
    return Patched(file, target, file.rows + growth)


def patch_rows(store: Store, table: Table, file: TableFile) -> str:
    """SQL for the rows of the file's patch, with `GONE`."""
    if file.patch:
        return f"FROM {parquet_scan([store.local(file.patch.key)], 'union_by_name')}"
    return f"SELECT *, false AS {GONE} FROM ({stored_rows(store, table, [])})"


def changed_rows(
    store: Store,
    table: Table,
    versions: tuple[Sequence[TableFile], Sequence[TableFile]],
    compared: Sequence[str],
    wanted: Sequence[str],
) -> pa.Table:
    """The `wanted` columns of at least those rows that only one version has, going by the `compared` columns.

    A file that both versions have is not read, and one that they patch differently is read only where they do.
    """
    old, new = ({file.key: file for file in files} for files in versions)
    columns, key = column_list(name for name in wanted if name != NET), quoted(table.patched_by)
    queries = []
    if old.keys() != new.keys():
        sides = ([file for name, file in one.items() if name not in other] for one, other in ((old, new), (new, old)))
        before, after = (stored_rows(store, table, files) for files in sides)
        queries.append(_differences(before, after, compared, columns))
    for pair in [(file, new[name]) for name, file in old.items() if new.get(name, file).patch != file.patch]:
        before, after = (patch_rows(store, table, file) for file in pair)
        keys = differing(before, after, [*compared, GONE], key)
        before, after = (with_keys(stored_rows(store, table, [file]), key, keys) for file in pair)
        is_key = tuple(wanted) == (table.patched_by,)
        queries.append(f"SELECT *, 0 FROM ({keys})" if is_key else _differences(before, after, compared, columns))
    if not queries:
        types = {NET: INTEGER} | {column.name: column.type for column in table.columns}
        return pa.Table.from_batches([], pa.schema({name: types[name] for name in wanted}))
    every = f"((FROM ({')) UNION ALL (FROM ('.join(queries)}))) AS _({columns}, {NET})"
    summed = f"SELECT {columns}, sum({NET})::BIGINT AS {NET} FROM {every} GROUP BY ALL LIMIT {MOST_CHANGES}"
    return _answer(summed).select(wanted)


def differing(before: str, after: str, compared: Sequence[str], wanted: str) -> str:
    """SQL for the distinct `wanted` columns of the rows that one query has more often than the other."""
    return f"SELECT DISTINCT {wanted} FROM ({_differences(before, after, compared, wanted)})"


def _differences(before: str, after: str, compared: Sequence[str], wanted: str) -> str:
    # Each column is hashed alone first, as an empty list leaves no mark on a hash of several.
    digest = f"hash({', '.join(f'hash({quoted(name)})' for name in compared)})"
    return f"""
        SELECT {wanted}, sum(_side) AS {NET} FROM (
            SELECT {wanted}, {digest} AS _digest, -1 AS _side FROM ({before})
            UNION ALL SELECT {wanted}, {digest}, 1 FROM ({after})
        ) GROUP BY {wanted}, _digest HAVING {NET} <> 0
    """


def with_keys(rows: str, column: str, keys: str) -> str:
    """SQL for those of the rows whose column has a value that the query `keys` selects."""
    return f"FROM ({rows}) SEMI JOIN ({keys}) AS _wanted(_key) ON {column} = _key"


@lru_cache(maxsize=32)
def _answer(query: str) -> pa.Table:
    """Several steps of a run ask about the same files, which never change."""
    with engine(_MEMORY_LIMIT) as database:
        return database.sql(query).to_arrow_table()
