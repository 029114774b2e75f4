"""Remembers the rows that a process has picked out of large tables.

A day's changes lie all over a file, so finding their rows means decoding most of it, and several steps want the same.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from threading import Lock

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.storage.database import quoted
from ftc_assets.storage.patches import with_keys

_MOST_ROWS = 100_000


@dataclass
class _Picked:
    keys: list[pa.Table] = field(default_factory=list)
    rows: list[pa.Table] = field(default_factory=list)
    turn: Lock = field(default_factory=Lock)


def recalled(database: DuckDBPyConnection, view: str, column: str, keys: str, version: Hashable) -> str:
    """SQL for the view's rows whose column has one of the keys. `version` tells its content from any other."""
    picked, wanted = _picked(view, column, version), f"SELECT key FROM ({keys}) AS _(key)"
    with picked.turn:
        if picked.keys:
            database.register("_known", pa.concat_tables(picked.keys))
            wanted += " EXCEPT FROM _known"
        database.execute(f"CREATE OR REPLACE TEMP TABLE _missing AS {wanted}")
        missing = database.table("_missing").to_arrow_table()
        if len(missing) or not picked.keys:
            found = database.sql(with_keys(f"FROM {view}", quoted(column), "FROM _missing")).to_arrow_table()
            picked.keys.append(missing)
            picked.rows.append(found)
        database.register("_picked", rows := pa.concat_tables(picked.rows))
        if len(rows) > _MOST_ROWS:
            picked.keys, picked.rows = [], []
    return with_keys("FROM _picked", quoted(column), keys)


@lru_cache(maxsize=24)
def _picked(*_table: Hashable) -> _Picked:
    return _Picked()
