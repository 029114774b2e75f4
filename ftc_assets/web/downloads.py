"""Sends a list as a file, through the writers that `ftc export` uses."""

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from fastapi import HTTPException, Response
from fastapi.responses import StreamingResponse

from ftc_assets.exports.files import csv_bytes, export
from ftc_assets.queries.formats import joined

MAX_WORKBOOK_ROWS = 100_000
"""A workbook cannot be sent until it is whole. A CSV is streamed, and has no limit."""

_MEDIA_TYPES = {
    ".csv": "text/csv",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".ods": "application/vnd.oasis.opendocument.spreadsheet",
}


class FileType(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"


def download(rows: pa.RecordBatchReader, name: str, filetype: FileType, for_excel: bool = True) -> Response:
    if filetype is FileType.CSV:
        return StreamingResponse(csv_bytes(rows, for_excel), headers=_saved_as(name, ".csv"), media_type="text/csv")
    with TemporaryDirectory() as folder:
        export(_within_limit(rows), file := Path(folder, "list.xlsx"))
        return download_file(file, name)


def download_file(file: Path, name: str = "") -> Response:
    headers = _saved_as(name or file.stem, file.suffix)
    return Response(file.read_bytes(), headers=headers, media_type=_MEDIA_TYPES[file.suffix])


def download_records(
    records: Sequence[Mapping[str, object]], columns: Iterable[str], name: str, filetype: FileType
) -> Response:
    """With no records, the file has its headings alone."""
    table = pa.table({column: [joined(record[column]) for record in records] for column in columns})
    return download(table.to_reader(), name, filetype)


def _saved_as(name: str, ending: str) -> dict[str, str]:
    stem = re.sub(r"[^A-Za-z0-9]+", "-", name)[:150].strip("-")
    return {"Content-Disposition": f'attachment; filename="{stem}{ending}"'}


def _within_limit(rows: pa.RecordBatchReader) -> pa.RecordBatchReader:
    batches, count = [], 0
    for batch in rows:
        batches.append(batch)
        count += len(batch)
        if count > MAX_WORKBOOK_ROWS:
            raise HTTPException(413, f"An Excel download holds at most {MAX_WORKBOOK_ROWS:,} rows. Choose CSV.")
    return pa.RecordBatchReader.from_batches(rows.schema, batches)
