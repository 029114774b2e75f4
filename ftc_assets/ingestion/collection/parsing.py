"""Parses stored files into Parquet, on all cores when there are enough of them. Each file fails alone."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ftc_assets.errors import UnreadableFileError
from ftc_assets.ingestion.collection.files import FileResult, HeldFile, ParsedFile
from ftc_assets.pipeline.cores import side_by_side
from ftc_assets.pipeline.workers import Worker, WorkerDiedError
from ftc_assets.reading.files import InputFile
from ftc_assets.schema.table import Table

_BATCH_BYTES = 2 * 2**20
_BYTES_WORTH_A_WORKER = 4 * 2**20
_BYTES_WORTH_A_FILE = 2**15
"""Finding a file's layout takes about as long as reading this much of it."""
_LONGEST_BATCH_SECONDS = 1800

Parser = Callable[[InputFile, HeldFile | None], ParsedFile]
Reducer = Callable[[InputFile, Path], None]


class _UnfitRowsError(Exception):
    """A parser's rows do not fit its tables. The message goes on from `its parser`."""


class FileToParse(NamedTuple):
    held: HeldFile
    path: Path


class Batch(NamedTuple):
    """Some of one publisher's files, parsed."""

    publisher: str
    results: dict[str, FileResult]
    rows: dict[str, Path]
    """By table: a Parquet file of their rows, in the order of `results`."""


def parse_alone(parse: Parser, file: InputFile, held: HeldFile | None = None) -> ParsedFile:
    """Among thousands of files from everywhere, one that trips a library must not hold back the rest."""
    try:
        return parse(file, held)
    except UnreadableFileError as error:
        cause = error.cause
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise
        cause = f"could not be read ({error!r})"
    return ParsedFile(FileResult(outcome="unreadable", cause=cause))


def parse_files(parse: Parser, tables: Sequence[Table], files: Sequence[FileToParse], scratch: Path) -> list[Batch]:
    parse_batch = partial(_parse_batch, parse, tables, scratch)
    tasks = [partial(_in_worker, parse=parse_batch, files=group) for group in _grouped(files)]
    work = sum(file.held.size + _BYTES_WORTH_A_FILE for file in files)
    parsed = side_by_side(tasks, work // _BYTES_WORTH_A_WORKER, "parsing")
    return [batch for batches in parsed for batch in batches]


def reduce_files(reduce: Reducer, files: Sequence[InputFile], scratch: Path) -> list[Path]:
    """What may be stored of each file. Raises `UnreadableFileError` for one that ends its process."""

    def reduced(file: InputFile, worker: Worker) -> Path:
        target = scratch / f"{uuid4().hex}.parquet"
        try:
            worker.call(partial(reduce, file, target), _LONGEST_BATCH_SECONDS)
        except WorkerDiedError as death:
            raise file.unreadable(f"could not be read: its parser {death}") from None
        return target

    tasks = [partial(reduced, file) for file in files]
    return side_by_side(tasks, sum(file.size for file in files) // _BYTES_WORTH_A_WORKER, "parsing")


def _in_worker(
    worker: Worker, parse: Callable[[list[FileToParse]], Batch], files: list[FileToParse], again: bool = False
) -> list[Batch]:
    """A file is blamed only once it has failed a second time, by itself."""
    try:
        return [worker.call(partial(parse, files), _LONGEST_BATCH_SECONDS)]
    except (WorkerDiedError, _UnfitRowsError) as death:
        if not again:
            return [batch for file in files for batch in _in_worker(worker, parse, [file], again=True)]
        held = files[0].held
        result = FileResult(outcome="unreadable", cause=f"could not be read: its parser {death}", hints=held.hints)
        return [Batch(held.publisher, {held.id: result}, {})]


def _grouped(files: Sequence[FileToParse]) -> Iterator[list[FileToParse]]:
    group: list[FileToParse] = []
    size = 0
    for file in sorted(files, key=lambda file: file.held.publisher):
        if group and (size > _BATCH_BYTES or file.held.publisher != group[0].held.publisher):
            yield group
            group, size = [], 0
        group.append(file)
        size += file.held.size
    yield group


def _parse_batch(parse: Parser, tables: Sequence[Table], scratch: Path, files: list[FileToParse]) -> Batch:
    parsed = [(held, parse_alone(parse, InputFile(path, held.name), held)) for held, path in files]
    batch = Batch(files[0].held.publisher, {}, {})
    for held, one in parsed:
        records = len(one.rows.get(tables[0].name, ()))
        if strays := one.rows.keys() - {table.name for table in tables}:
            raise _UnfitRowsError(f"gave rows for {min(strays)}, which is not in the collection's `tables`")
        batch.results[held.id] = one.result.model_copy(update={"records": records, "hints": held.hints})
    for table in tables:
        if pieces := [(held, rows) for held, one in parsed if (rows := one.rows.get(table.name))]:
            batch.rows[table.name] = target = scratch / f"{uuid4().hex}.parquet"
            try:
                rows = _stamped(table, pieces)
            except (ValueError, TypeError, NotImplementedError) as error:
                raise _UnfitRowsError(f"gave rows that do not fit ({error})") from None
            pq.write_table(rows, target, compression="lz4", use_dictionary=False, write_statistics=False)
    return batch


def _stamped(table: Table, pieces: list[tuple[HeldFile, pa.Table]]) -> pa.Table:
    """The files' rows as one table, with the columns that say whose each is."""
    rows = pa.concat_tables([rows for _, rows in pieces], promote_options="permissive").combine_chunks()
    files = pa.Table.from_pylist([{"publisher": f.publisher, "file": f.name, "file_id": f.id} for f, _ in pieces])
    owners = np.repeat(np.arange(len(pieces)), [len(rows) for _, rows in pieces])
    for name in set(files.column_names).intersection(table.names):
        rows = rows.append_column(name, files[name].take(owners))
    return table.conform(rows)
