"""Writes rows as a file to hand to someone. Text stays text: no cell can become a formula."""

import codecs
from collections.abc import Callable, Iterator
from pathlib import Path
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from ftc_assets.errors import FtcError
from ftc_assets.exports.lines import csv_lines, json_lines
from ftc_assets.exports.workbooks import write_ods, write_xlsx


def require_writable(path: Path) -> None:
    if path.suffix.lower() not in WRITERS:
        raise FtcError(f"{path} must end in one of {', '.join(WRITERS)}.")
    if not path.parent.is_dir():
        raise FtcError(f"{path} cannot be written, because there is no folder {path.parent}.")


def export(rows: pa.RecordBatchReader, path: Path) -> None:
    """The format follows the file's ending. An existing file is replaced only by a complete one."""
    require_writable(path)
    partial = path.with_name(f".{uuid4().hex}{path.suffix}")
    try:
        WRITERS[path.suffix.lower()](rows, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def csv_bytes(rows: pa.RecordBatchReader, for_excel: bool = True) -> Iterator[bytes]:
    """Without a byte-order mark Excel garbles accents; with one, a script may misread the first heading."""
    if for_excel:
        yield codecs.BOM_UTF8
    yield from map(str.encode, csv_lines(rows))


def _csv(rows: pa.RecordBatchReader, path: Path) -> None:
    with path.open("wb") as stream:
        stream.writelines(csv_bytes(rows))


def _json_lines(rows: pa.RecordBatchReader, path: Path) -> None:
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(json_lines(rows))


def _parquet(rows: pa.RecordBatchReader, path: Path) -> None:
    with pq.ParquetWriter(path, rows.schema) as writer:
        for batch in rows:
            writer.write_batch(batch)


WRITERS: dict[str, Callable[[pa.RecordBatchReader, Path], None]] = {
    ".csv": _csv,
    ".xlsx": write_xlsx,
    ".ods": write_ods,
    ".jsonl": _json_lines,
    ".parquet": _parquet,
}
