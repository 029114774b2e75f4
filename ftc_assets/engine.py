"""The one place where DuckDB is set up."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import Lock
from uuid import uuid4

import duckdb

_FOR_ALL_CURSORS = "SET GLOBAL parquet_metadata_cache = true; SET GLOBAL TimeZone = 'UTC'"
_QUIETLY = "SET enable_progress_bar = false"
_STARTING = Lock()


def engine(memory_limit: str | None = None, scratch: Path | None = None) -> duckdb.DuckDBPyConnection:
    """An empty in-memory database that downloads no extensions, and spills to disk past its memory limit.

    What it spills into a run's `scratch` folder is cleared away even if the run is killed.
    """
    spill = Path(scratch or tempfile.gettempdir(), f"ftc-assets-{uuid4().hex}")
    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "temp_directory": str(spill),
    }
    if memory_limit:
        config["memory_limit"] = memory_limit
    database = duckdb.connect(config=config)
    database.execute(f"{_FOR_ALL_CURSORS}; {_QUIETLY}")
    return database


@contextmanager
def side_engine() -> Iterator[duckdb.DuckDBPyConnection]:
    """An empty database for a small job, within an engine that such jobs share. Starting one takes twenty times longer.

    Its settings are theirs too, and a cursor of it does not see its tables.
    """
    name = f"side_{uuid4().hex}"
    with _STARTING:
        database = _shared_engine().cursor()
    with database:
        database.execute(f"{_QUIETLY}; ATTACH ':memory:' AS {name}; USE {name}")
        try:
            yield database
        finally:
            database.execute(f"USE memory; DETACH {name}")


@cache
def _shared_engine() -> duckdb.DuckDBPyConnection:
    return engine("1500MB")
