"""Writes rows as a file to hand to someone. Text stays text: no cell can become a formula."""

import codecs
import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from ftc_assets.errors import FtcError

MAX_XLSX_ROWS = 1_048_575
MAX_ODS_CELLS = 2_000_000
_MAX_CELL_CHARACTERS = 32_767
_FIRST_XLSX_YEAR = 1900
_ROWS_IN_A_PIECE = 500
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d,.]*$)")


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


def to_json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent, default=_json_value)


def write_csv(names: Sequence[str], rows: Iterable[Sequence[object]], stream: IO[str]) -> None:
    """A cell that a spreadsheet would run as a formula gets an apostrophe in front."""
    stream.writelines(_csv_pieces(names, rows))


def csv_bytes(rows: pa.RecordBatchReader, for_excel: bool = True) -> Iterator[bytes]:
    """Without a byte-order mark Excel garbles accents; with one, a script may misread the first heading."""
    if for_excel:
        yield codecs.BOM_UTF8
    yield from map(str.encode, _csv_pieces(rows.schema.names, _tuples(rows)))


def as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, list | dict | bool):
        return to_json(value)
    return value.isoformat() if isinstance(value, date) else str(value)


def _json_value(value: object) -> object:
    if isinstance(value, Decimal):
        return float(value) if Decimal(repr(float(value))) == value else str(value)
    return as_text(value)


def _csv_pieces(names: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    lines = (map(_csv_cell, row) for row in chain([names], rows))
    while some := list(islice(lines, _ROWS_IN_A_PIECE)):
        # Early releases of Python 3.11 quote a cell for its carriage return only if rows end in one too.
        written: list[str] = []
        csv.writer(SimpleNamespace(write=written.append), lineterminator="\r\n").writerows(some)
        yield "".join(f"{row[:-2]}\n" for row in written)


def _csv_cell(value: object) -> str:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) and len(value) > 1 else value
    return as_text(value)


def _tuples(rows: pa.RecordBatchReader) -> Iterator[tuple[Any, ...]]:
    for batch in rows:
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _csv(rows: pa.RecordBatchReader, path: Path) -> None:
    with path.open("wb") as stream:
        stream.writelines(csv_bytes(rows))


def _json_lines(rows: pa.RecordBatchReader, path: Path) -> None:
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(f"{to_json(record)}\n" for batch in rows for record in batch.to_pylist())


def _parquet(rows: pa.RecordBatchReader, path: Path) -> None:
    with pq.ParquetWriter(path, rows.schema) as writer:
        for batch in rows:
            writer.write_batch(batch)


def _xlsx(rows: pa.RecordBatchReader, path: Path) -> None:
    from xlsxwriter import Workbook

    with Workbook(path, {"constant_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}) as workbook:
        sheet = workbook.add_worksheet()
        date_formats: dict[type, object] = {
            date: workbook.add_format({"num_format": "yyyy-mm-dd"}),
            datetime: workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        for column, name in enumerate(rows.schema.names):
            sheet.write_string(0, column, name)
        for number, row in enumerate(_tuples(rows), 1):
            if number > MAX_XLSX_ROWS:
                raise FtcError(f"An xlsx sheet holds at most {MAX_XLSX_ROWS:,} rows. Use .csv or .parquet.")
            for column, value in enumerate(row):
                if isinstance(value, int | float | Decimal) or (
                    isinstance(value, date) and value.year >= _FIRST_XLSX_YEAR
                ):
                    sheet.write(number, column, value, date_formats.get(type(value)))
                elif len(text := as_text(value)) > _MAX_CELL_CHARACTERS:
                    raise FtcError(
                        f"{rows.schema.names[column]} has text longer than the {_MAX_CELL_CHARACTERS:,} characters "
                        "that an xlsx cell holds. Use .csv, .ods or .parquet."
                    )
                elif text:
                    sheet.write_string(number, column, text)


def _ods(rows: pa.RecordBatchReader, path: Path) -> None:
    from odf.opendocument import OpenDocumentSpreadsheet
    from odf.table import Table, TableCell, TableRow
    from odf.text import P

    def cell(value: object) -> Any:
        text = as_text(value)
        if isinstance(value, bool):
            element = TableCell(valuetype="boolean", booleanvalue=text)
        elif isinstance(value, int | float | Decimal):
            element = TableCell(valuetype="float", value=text)
        elif isinstance(value, date):
            element = TableCell(valuetype="date", datevalue=text)
        else:
            element = TableCell(valuetype="string") if text else TableCell()
        for line in text.splitlines():
            element.addElement(P(text=line))
        return element

    lines = [tuple(rows.schema.names)]
    for row in _tuples(rows):
        lines.append(row)
        if len(lines) * len(row) > MAX_ODS_CELLS:
            raise FtcError(f"An ODS export holds at most {MAX_ODS_CELLS:,} cells. Use .xlsx, .csv or .parquet.")
    sheet = Table(name="Sheet1")
    for row in lines:
        sheet.addElement(line := TableRow())
        for value in row:
            line.addElement(cell(value))
    document = OpenDocumentSpreadsheet()
    document.spreadsheet.addElement(sheet)
    document.save(str(path))


WRITERS: dict[str, Callable[[pa.RecordBatchReader, Path], None]] = {
    ".csv": _csv,
    ".xlsx": _xlsx,
    ".ods": _ods,
    ".jsonl": _json_lines,
    ".parquet": _parquet,
}
