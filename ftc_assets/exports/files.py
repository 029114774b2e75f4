"""Writes rows as a file to hand to someone. Text stays text: no cell can become a formula."""

import codecs
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from ftc_assets.errors import FtcError
from ftc_assets.exports.lines import csv_lines, json_lines
from ftc_assets.exports.plain_values import tuples


def require_writable(path: Path) -> None:
    if path.suffix.lower() not in WRITERS:
        raise FtcError(f"{path} must end in one of {', '.join(WRITERS)}.")
    if path.is_dir():
        raise FtcError(f"{path} cannot be written, because it is a folder.")
    if not path.parent.is_dir():
        raise FtcError(f"{path} cannot be written, because there is no folder {path.parent}.")


def export(rows: pa.RecordBatchReader, path: Path) -> None:
    """The format follows the file's ending."""
    require_writable(path)
    with replacing(path) as unfinished:
        WRITERS[path.suffix.lower()](rows, unfinished)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Where to write, so that an existing file is replaced only by a complete one."""
    unfinished = path.with_name(f".{uuid4().hex}{path.suffix}")
    try:
        yield unfinished
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def csv_bytes(rows: pa.RecordBatchReader, for_excel: bool = True) -> Iterator[bytes]:
    """Without a byte-order mark Excel garbles accents; with one, a script may misread the first heading."""
    if for_excel:
        yield codecs.BOM_UTF8
    yield from map(str.encode, csv_lines(rows))


def _csv(rows: pa.RecordBatchReader, path: Path) -> None:
    with path.open("wb") as stream:
        stream.writelines(csv_bytes(rows))


def _workbook(rows: pa.RecordBatchReader, path: Path) -> None:
    from ftc_assets.exports.workbooks import WORKBOOK_WRITERS

    WORKBOOK_WRITERS[path.suffix.lower()]({"": chain([rows.schema.names], tuples(rows))}, path)


def _json_lines(rows: pa.RecordBatchReader, path: Path) -> None:
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(json_lines(rows))


def _parquet(rows: pa.RecordBatchReader, path: Path) -> None:
    with pq.ParquetWriter(path, rows.schema) as writer:
        for batch in rows:
            writer.write_batch(batch)


WRITERS: dict[str, Callable[[pa.RecordBatchReader, Path], None]] = {
    ".csv": _csv,
    ".xlsx": _workbook,
    ".ods": _workbook,
    ".jsonl": _json_lines,
    ".parquet": _parquet,
}
