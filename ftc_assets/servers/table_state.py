"""A table as it stands in the store, ready to be copied."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.schema.table import Table
from ftc_assets.storage.database import connect, quoted
from ftc_assets.storage.manifest import Manifest, fingerprint
from ftc_assets.storage.store import Store

BATCH_ROWS = 10_000
_MEMORY_LIMIT = "1500MB"


class TableState(ExitStack):
    """A table in one manifest. No file is opened until its rows are asked for, so S3 sends none that is unchanged."""

    def __init__(self, store: Store, manifest: Manifest, table: Table) -> None:
        super().__init__()
        self.table = table
        self.view = quoted(table.name)
        self.version = fingerprint(manifest.version_of(table), _definition(table))
        self._store = store
        self._manifest = manifest

    @cached_property
    def database(self) -> DuckDBPyConnection:
        database = connect(self._store, [self.table], self._manifest, _MEMORY_LIMIT, include_personal=True)
        self.enter_context(database)
        database.execute("SET preserve_insertion_order = false")
        return database

    @cached_property
    def empty(self) -> bool:
        if not self._manifest.rows(self.table):
            return True
        return not self.database.sql(f"SELECT true FROM {self.view} LIMIT 1").fetchall()

    @cached_property
    def publishers(self) -> dict[str, str | None]:
        """For a version of each stored file of a table that is split, whose rows it holds, if that is known."""
        files = self._manifest.files_of(self.table) if self.table.split_by else []
        definition = _definition(self.table)
        return {fingerprint(file.key, definition): file.publisher for file in files}

    def batches(self, query: str, rows: int = BATCH_ROWS) -> Iterator[pa.RecordBatch]:
        yield from self.database.sql(query).to_arrow_reader(rows)


def _definition(table: Table) -> object:
    return [table.arrow.names, table.arrow.types, table.key, table.query, [*map(_definition, table.reads)]]
