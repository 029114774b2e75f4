"""Rows to JSON and back, in DuckDB."""

import json
from collections.abc import Iterable

import pyarrow as pa

from ftc_assets.engine import engine
from ftc_assets.exports.lines import with_iso_times
from ftc_assets.schema.table import Column, Table
from ftc_assets.storage.database import literal, quoted, sql_type

_DIGITS_IN_A_DOUBLE = 15


def json_of(column: Column) -> str:
    """SQL for the column's value as JSON. Items have only the fields that they use, as in the 2019 scrapers."""
    name, kind = quoted(column.name), column.type
    if pa.types.is_decimal(kind):
        exact = f"abs({name}) < 1e{_DIGITS_IN_A_DOUBLE - kind.scale}"
        return f"if({exact}, to_json({name}::VARCHAR::DOUBLE), to_json({name}::VARCHAR))"
    return f"json_strip_nulls(to_json({name}))" if has_fields(kind) else f"to_json({with_iso_times(name, kind)})"


def has_fields(kind: pa.DataType) -> bool:
    return has_fields(kind.value_type) if pa.types.is_list(kind) else bool(pa.types.is_struct(kind))


def rows_from_json(table: Table, pages: Iterable[list[str]]) -> pa.Table:
    """The rows in pages of JSON objects. A field that is missing or of another type is null."""
    # Decimals are read as text, so that they do not pass through a double.
    types = {c.name: "VARCHAR" if pa.types.is_decimal(c.type) else sql_type(c.type) for c in table.columns}
    columns = ", ".join(
        f"try_cast(r.{quoted(c.name)} AS {sql_type(c.type)}) AS {quoted(c.name)}" for c in table.columns
    )
    with engine() as database:
        texts = pa.chunked_array([pa.array(page, pa.string()) for page in pages], pa.string())
        database.register("texts", pa.table({"text": texts}))
        parsed = f"SELECT from_json(text, {literal(json.dumps(types))}) AS r FROM texts"
        return table.conform(database.sql(f"SELECT {columns} FROM ({parsed})").to_arrow_table())
