"""A frozen version: a folder of Parquet files, described by a Frictionless data package."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from ftc_assets.engine import engine
from ftc_assets.errors import FtcError
from ftc_assets.schema.table import Table
from ftc_assets.storage.database import parquet_scan, quoted
from ftc_assets.storage.store import sha256_of

PACKAGE = "datapackage.json"

_FIELD_TYPES = {
    "integer": pa.types.is_integer,
    "number": lambda kind: pa.types.is_floating(kind) or pa.types.is_decimal(kind),
    "boolean": pa.types.is_boolean,
    "date": pa.types.is_date,
    "datetime": pa.types.is_timestamp,
    "array": pa.types.is_list,
    "object": pa.types.is_struct,
}


def resource(table: Table, file: Path) -> dict[str, Any]:
    """The data package's entry for a table's file."""
    written = pq.read_metadata(file)
    names = written.schema.to_arrow_schema().names
    fields = [
        {"name": column.name, "type": _field_type(column.type), "description": column.description}
        for column in table.columns
        if column.name in names
    ]
    return {
        "name": table.name,
        "description": table.description,
        "path": file.name,
        "format": "parquet",
        "mediatype": "application/vnd.apache.parquet",
        "bytes": file.stat().st_size,
        "hash": _checksum(file),
        "rows": written.num_rows,
        "schema": {"fields": fields},
    }


def open_frozen(folder: Path) -> duckdb.DuckDBPyConnection:
    """A view for each table, once every file has been found to be what was frozen."""
    files = dict(_verified_files(folder))
    database = engine()
    for name, file in files.items():
        database.execute(f"CREATE VIEW {quoted(name)} AS FROM {parquet_scan([file], 'union_by_name')}")
    return database


def _verified_files(folder: Path) -> Iterable[tuple[str, Path]]:
    try:
        resources = json.loads((folder / PACKAGE).read_bytes())["resources"]
        listed = [(each["name"], folder.absolute() / Path(each["path"]).name, each["hash"]) for each in resources]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise FtcError(
            f"{folder} has no readable {PACKAGE}, so `ftc freeze` did not write it. To open a store, set FTC_HOME."
        ) from error
    for name, file, checksum in listed:
        if not file.is_file() or _checksum(file) != checksum:
            raise FtcError(f"{file} is missing, or is not the file that was frozen. Copy the folder again.")
        yield name, file


def _checksum(file: Path) -> str:
    return f"sha256:{sha256_of(file)}"


def _field_type(kind: pa.DataType) -> str:
    return next((name for name, is_such in _FIELD_TYPES.items() if is_such(kind)), "string")
