"""Writes to PostgreSQL with COPY. A table of ours is never replaced, so views, grants and foreign keys survive."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.csv
import sqlalchemy as sa

from ftc_assets.schema.table import Column
from ftc_assets.servers.json_form import json_of
from ftc_assets.servers.sql.changes import Changes
from ftc_assets.servers.sql.locks import if_no_readers
from ftc_assets.servers.sql.tables import JSON, SQL_TABLES
from ftc_assets.storage.database import column_list, quoted
from ftc_assets.storage.manifest import fingerprint

NUL_SYMBOL = "\N{SYMBOL FOR NULL}"
"""Stands for the NUL character, which PostgreSQL cannot hold."""
_ASIDE = "ftc_load_"


def write(connection: sa.Connection, changes: Changes, rows_held: int) -> None:
    table, target = changes.table, changes.state.view
    rows = _rows_of(changes)
    if not rows_held:
        _fill(connection, SQL_TABLES[table.name], rows)
    elif table.key:
        _stage(connection, "ftc_changed", target, table.names, rows)
        _delete_gone(connection, changes)
        _upsert(connection, changes)
    else:
        _delete_gone(connection, changes)
        _copy(connection, target, table.names, rows)


def drop_indexes(connection: sa.Connection, table: sa.Table) -> None:
    """Drops them before a first load, as building them afterwards is faster. It needs a transaction of its own."""

    def drop() -> None:
        for index in table.indexes:
            connection.execute(sa.schema.DropIndex(index, if_exists=True))

    if_no_readers(connection, drop)


def write_aside(connection: sa.Connection, changes: Changes) -> None:
    """Fill a table under another name, which locks nothing that others read."""
    declared = SQL_TABLES[changes.table.name]
    table = declared.to_metadata(sa.MetaData(), name=_ASIDE + declared.name)
    table.primary_key.name = declared.primary_key.name
    for named in _named_parts(table):
        named.name = _aside(str(named.name))
    connection.execute(sa.schema.CreateTable(table))
    _fill(connection, table, _rows_of(changes))


def move_in(connection: sa.Connection, name: str) -> None:
    """Put what `write_aside` wrote in place of our empty table."""
    connection.exec_driver_sql(f"DROP TABLE {quoted(name)}")
    connection.exec_driver_sql(f"ALTER TABLE {quoted(_ASIDE + name)} RENAME TO {quoted(name)}")
    for index in (str(named.name) for named in _named_parts(SQL_TABLES[name])):
        connection.exec_driver_sql(f"ALTER INDEX {quoted(_aside(index))} RENAME TO {quoted(index)}")


def copy_query(columns: Iterable[Column], rows: str) -> str:
    return f"SELECT {', '.join(map(_value, columns))} FROM {rows}"


def with_nuls(json_rows: list[str]) -> list[str]:
    return [row.replace(NUL_SYMBOL, r"\u0000") for row in json_rows]


def _named_parts(table: sa.Table) -> list[Any]:
    return [*table.indexes, table.primary_key] if table.primary_key.columns else [*table.indexes]


def _aside(index: str) -> str:
    return _ASIDE + fingerprint(index)


def _rows_of(changes: Changes) -> Iterable[pa.RecordBatch]:
    return changes.state.batches(copy_query(changes.table.columns, changes.rows))


def _value(column: Column) -> str:
    name = quoted(column.name)
    if pa.types.is_nested(column.type):
        # Escaped backslashes are respelt first, so that what follows one is not taken for an escape.
        return rf"replace(replace({json_of(column)}::VARCHAR, '\\', '\u005c'), '\u0000', '{NUL_SYMBOL}')"
    return f"replace({name}, chr(0), '{NUL_SYMBOL}')" if pa.types.is_string(column.type) else name


def _fill(connection: sa.Connection, table: sa.Table, rows: Iterable[pa.RecordBatch]) -> None:
    _copy(connection, quoted(table.name), table.columns.keys(), rows)
    for index in table.indexes:
        connection.execute(sa.schema.CreateIndex(index, if_not_exists=True))
    # JSON takes as long to analyse as to load, so it is left to autovacuum with the columns that have no index.
    indexed = {column.name for part in _named_parts(table) for column in part.columns if column.type is not JSON}
    connection.exec_driver_sql(f"ANALYZE {quoted(table.name)} ({column_list(sorted(indexed) or table.c.keys()[:1])})")


def _delete_gone(connection: sa.Connection, changes: Changes) -> None:
    table, target = changes.table, changes.state.view
    same = " AND ".join(f"other.{name} = {target}.{name}" for name in map(quoted, changes.unit))
    if changes.everything:
        unless_kept = f"WHERE NOT EXISTS (SELECT FROM ftc_changed AS other WHERE {same})" if table.key else ""
        connection.exec_driver_sql(f"DELETE FROM {target} {unless_kept}")
    elif gone := changes.stale(gone_only=bool(table.key)):
        by_name = {column.name: column for column in table.columns}
        query = copy_query([by_name[name] for name in changes.unit], "_gone")
        units = changes.state.database.cursor().register("_gone", gone).sql(query).to_arrow_table()
        _stage(connection, "ftc_gone", target, changes.unit, units.to_batches())
        connection.exec_driver_sql(f"DELETE FROM {target} USING ftc_gone AS other WHERE {same}")


def _upsert(connection: sa.Connection, changes: Changes) -> None:
    table, target = changes.table, changes.state.view
    columns = column_list(table.names)
    old, new = (", ".join(f"{row}.{quoted(name)}" for name in table.names) for row in (target, "excluded"))
    connection.exec_driver_sql(
        f"INSERT INTO {target} ({columns}) SELECT {columns} FROM ftc_changed ON CONFLICT ({column_list(table.key)}) "
        f"DO UPDATE SET ({columns}) = ROW({new}) WHERE ROW({old}) IS DISTINCT FROM ROW({new})"
    )


def _stage(
    connection: sa.Connection, name: str, like: str, columns: Iterable[str], rows: Iterable[pa.RecordBatch]
) -> None:
    connection.exec_driver_sql(
        f"CREATE TEMP TABLE {name} ON COMMIT DROP AS SELECT {column_list(columns)} FROM {like} WITH NO DATA"
    )
    _copy(connection, name, columns, rows)


def _copy(connection: sa.Connection, target: str, columns: Iterable[str], rows: Iterable[pa.RecordBatch]) -> None:
    cursor: Any = connection.connection.cursor()
    with cursor, cursor.copy(f"COPY {target} ({column_list(columns)}) FROM STDIN (FORMAT csv)") as copy:
        for batch in rows:
            copy.write(csv_of(batch))


def csv_of(batch: pa.RecordBatch) -> memoryview:
    """The rows as CSV. Arrow quotes all text and leaves a null bare, which is how COPY tells it from empty text."""
    text = pa.BufferOutputStream()
    pyarrow.csv.write_csv(batch, text, pyarrow.csv.WriteOptions(include_header=False))
    return memoryview(text.getvalue())
