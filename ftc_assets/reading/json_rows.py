"""Reads JSON: a whole document, or a large array of flat records as rows."""

import codecs
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import duckdb
import pyarrow as pa
from pydantic import TypeAdapter, ValidationError

from ftc_assets.engine import engine
from ftc_assets.errors import UnreadableFileError
from ftc_assets.reading.delimited import LARGEST_SAVED_BYTES
from ftc_assets.reading.files import HEAD_BYTES, InputFile, decode
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.rows import Rows

Shape = TypeVar("Shape")


def read_json(file: InputFile) -> Any:
    file.require_data()
    try:
        return json.loads(file.read_text())
    except (ValueError, RecursionError) as error:
        raise _invalid(file, error) from error


def read_json_records(file: InputFile) -> list[dict[str, Any]]:
    """A JSON array of records, or JSON Lines, that is small enough to hold in memory."""
    text = file.read_text().strip()
    try:
        is_array = text.startswith("[")
        records = json.loads(text) if is_array else [json.loads(line) for line in text.split("\n") if line.strip()]
    except (ValueError, RecursionError) as error:
        raise _invalid(file, error) from error
    if not all(isinstance(record, dict) for record in records):
        raise file.unreadable("is not a list of records")
    return list(records)


def first_keys(file: InputFile) -> list[str] | None:
    """The keys of the array's first record; None if the array is empty."""
    records = decode(file.head).strip().removeprefix("[").lstrip()
    if records == "]":
        return None
    try:
        return list(json.JSONDecoder().raw_decode(records)[0])
    except (ValueError, TypeError, RecursionError) as error:
        raise file.unreadable("is not a JSON array of records, or is cut short") from error


def read_json_rows(file: InputFile, layout: Layout, scratch: Path) -> Iterator[Rows]:
    keys = first_keys(file)
    if keys is None:
        yield Rows.from_records(file.name, layout.columns, [])
        return
    found = layout.locate(keys)
    layout.require(file, found)
    with _in_duckdb(file, scratch) as (database, path):
        types = {keys[position]: "VARCHAR" for position in found.values()}
        table = database.read_json(path, format="array", columns=types).to_arrow_table()
    cells = {column: table[keys[position]].cast(pa.large_string()) for column, position in found.items()}
    yield Rows.build(file.name, layout.columns, cells, range(1, len(table) + 1))


def read_json_records_with(text: str, file: InputFile, scratch: Path) -> list[Any]:
    """Those records of a large array whose JSON holds the text. The others are never built."""
    with _in_duckdb(file, scratch) as (database, path):
        query = "SELECT json FROM read_json_objects(?, format = 'array') WHERE contains(json, ?)"
        return [json.loads(record) for (record,) in database.execute(query, [path, text]).fetchall()]


def shaped(file: InputFile, content: object, shape: type[Shape]) -> Shape:
    """Nested JSON from the file as a pydantic model, or a list of them."""
    try:
        return TypeAdapter(shape).validate_python(content)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(step for step in fault["loc"] if isinstance(step, str))
        if fault["type"] == "missing":
            raise file.unreadable(f"lacks the required field '{place}'") from error
        raise file.unreadable(f"is not in the expected format ({place or 'its content'}: {fault['msg']})") from error


@contextmanager
def _in_duckdb(file: InputFile, scratch: Path) -> Iterator[tuple[duckdb.DuckDBPyConnection, str]]:
    plain = _unpack(file, scratch / uuid4().hex)
    try:
        # DuckDB takes an array that stops after a comma for a whole one.
        with plain.open("rb") as stream:
            stream.seek(max(0, plain.stat().st_size - HEAD_BYTES))
            if not stream.read().rstrip().endswith(b"]"):
                raise _invalid(file, "its array is never closed")
        with engine() as database:
            database.execute("SET arrow_large_buffer_size = true")
            yield database, str(plain)
    except duckdb.InvalidInputException as error:
        cause = str(error).replace(f' in file "{plain}"', "").splitlines()[0].partition(": ")[2]
        raise _invalid(file, cause[:200]) from error
    finally:
        plain.unlink()


def _invalid(file: InputFile, cause: object) -> UnreadableFileError:
    return file.unreadable(f"is not valid JSON, or is cut short ({cause})")


def _unpack(file: InputFile, target: Path) -> Path:
    """A copy that DuckDB can read: on disk, in UTF-8, with no byte-order mark."""
    if file.size <= LARGEST_SAVED_BYTES:
        target.write_bytes(file.read_utf8())
        return target
    with file.open() as stream, target.open("wb") as plain:
        plain.write(stream.read(3).removeprefix(codecs.BOM_UTF8))
        shutil.copyfileobj(stream, plain, 2**20)
    return target
