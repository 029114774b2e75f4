"""Single values as text or JSON."""

import json
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

import pyarrow as pa


def as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, list | dict | bool):
        return to_json(value)
    return value.isoformat() if isinstance(value, date) else str(value)


def to_json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent, default=_json_value)


def tuples(rows: pa.RecordBatchReader) -> Iterator[tuple[Any, ...]]:
    for batch in rows:
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _json_value(value: object) -> object:
    if isinstance(value, Decimal):
        return float(value) if Decimal(repr(float(value))) == value else str(value)
    return as_text(value)
