"""Hands Python's rows to DuckDB. Through pyarrow or a parameter, that would import pandas, which is slow."""

import json
from collections.abc import Iterable, Mapping, Sequence

from duckdb import DuckDBPyConnection

from ftc_assets.storage.database import literal


def create_table(
    database: DuckDBPyConnection, name: str, types: Mapping[str, str], rows: Iterable[Sequence[object]]
) -> None:
    """A temporary table, whose columns have these SQL types."""
    columns = ", ".join(f"cells[{n}]::{kind} AS {column}" for n, (column, kind) in enumerate(types.items(), 1))
    cells = f"""SELECT unnest(from_json({literal(json.dumps(list(rows)))}, '[["VARCHAR"]]')) AS cells"""
    database.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS SELECT {columns} FROM ({cells})")
