"""Writes to any other engine, in plain SQLAlchemy."""

import pyarrow as pa
import sqlalchemy as sa

from ftc_assets.servers.json_form import json_of
from ftc_assets.servers.sql.changes import Changes
from ftc_assets.servers.sql.tables import JSON, SQL_TABLES
from ftc_assets.storage.database import quoted


def write(connection: sa.Connection, changes: Changes) -> None:
    declared = SQL_TABLES[changes.table.name]
    # JSON comes as text already, which its own type would encode a second time.
    target = sa.table(declared.name, *(sa.column(c.name, sa.Text if c.type is JSON else c.type) for c in declared.c))
    if changes.everything:
        connection.execute(target.delete())
    elif stale := changes.stale():
        deletion = target.delete().where(*(target.c[name] == sa.bindparam(name) for name in changes.unit))
        connection.execute(deletion, stale.to_pylist())
    values = (
        f"{json_of(column) if pa.types.is_nested(column.type) else quoted(column.name)} AS {quoted(column.name)}"
        for column in changes.table.columns
    )
    for batch in changes.state.batches(f"SELECT {', '.join(values)} FROM {changes.rows}"):
        connection.execute(target.insert(), batch.to_pylist())
