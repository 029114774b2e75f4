"""Tables too large for memory: streamed to Parquet, and worked on a slice at a time."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ftc_assets.engine import engine, side_engine
from ftc_assets.schema.table import Table
from ftc_assets.storage.database import column_list, literal, parquet_rows, parquet_scan
from ftc_assets.storage.store import parquet_writer

MEMORY_LIMIT = "800MB"
SLICE_ROWS = 400_000


class BulkWriter:
    """Writes each batch on another thread while the caller prepares the next."""

    def __init__(self, table: Table, path: Path) -> None:
        self.path = path
        self.rows = 0
        self._group_rows = table.group_rows
        self._writer = parquet_writer(table, path)
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    def write(self, rows: pa.Table) -> None:
        self._wait()
        self.rows += len(rows)
        self._writing = self._thread.submit(self._writer.write_table, rows, self._group_rows)

    def close(self) -> None:
        with self._thread, self._writer:
            self._wait()

    def _wait(self) -> None:
        writing, self._writing = self._writing, None
        if writing:
            writing.result()


def without_repeats(table: Table, file: Path) -> Path:
    """The file, with only the first row for each key."""
    key, rows = column_list(table.key), parquet_scan([file], "file_row_number")
    with side_engine() as database:
        if np.diff(np.sort(database.sql(f"SELECT hash({key}) AS digest FROM {rows}").fetchnumpy()["digest"])).all():
            return file
    with engine(MEMORY_LIMIT, file.parent) as database:
        target = file.with_stem(f"{file.stem}-distinct")
        firsts = f"SELECT min(file_row_number) AS file_row_number FROM {rows} GROUP BY {key}"
        distinct = f"SELECT {column_list(table.names)} FROM {rows} SEMI JOIN ({firsts}) USING (file_row_number)"
        database.sql(distinct).write_parquet(str(target))
    return target


def slices(table: Table, sets: Sequence[list[Path]], scratch: Path) -> Iterator[list[pa.Table]]:
    """Several sets of the table's files, a part at a time. The rows of all sets that share a key come together."""
    largest = max(sum(pq.read_metadata(file).num_rows for file in files) for files in sets)
    count, folder = largest // SLICE_ROWS + 1, scratch / uuid4().hex
    folder.mkdir()
    with engine(MEMORY_LIMIT, scratch) as database:
        for number, files in enumerate(sets):
            rows = f"SELECT *, hash({column_list(table.key)}) % {count} AS _slice FROM ({parquet_rows(table, files)})"
            target = literal(str(folder / str(number)))
            database.execute(f"COPY ({rows}) TO {target} (FORMAT parquet, PARTITION_BY _slice)")
    for part in range(count):
        yield [_read(table, folder / str(number) / f"_slice={part}") for number in range(len(sets))]


def merged(table: Table, files: list[Path], scratch: Path) -> Path:
    target = scratch / f"{table.name}-merged.parquet"
    with engine(MEMORY_LIMIT, scratch) as database:
        database.sql(parquet_rows(table, files)).write_parquet(str(target))
    return target


def _read(table: Table, folder: Path) -> pa.Table:
    pieces = [table.conform(pq.ParquetFile(file).read()) for file in sorted(folder.glob("*.parquet"))]
    return pa.concat_tables([table.arrow.empty_table(), *pieces])
