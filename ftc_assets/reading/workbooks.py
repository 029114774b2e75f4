"""The cells of xls, xlsx and ODS workbooks, as text."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, time
from functools import cache
from typing import Any

import xlrd
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetMetadata, SheetTypeEnum, SheetVisibleEnum

from ftc_assets.errors import UnreadableFileError
from ftc_assets.reading.extents import MAX_CELLS, spans_too_many_cells
from ftc_assets.reading.files import InputFile, Kind

MAX_UNPACKED_WORKBOOK_BYTES = 512 * 2**20


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[list[str]]
    """Row 1 first, down to the last that holds anything. A date cell is ISO text; a whole number has no point."""
    cut_short: bool = False
    """The text stops part of the way along its last row, as a broken download does."""
    hidden: bool = False
    merges: tuple[tuple[int, int, int], ...] = ()
    """The top row, bottom row and column, from 0, of each cell that is merged downwards. Known only for xlsx."""


def workbook_sheets(file: InputFile) -> list[Sheet]:
    data = file.read_bytes()
    if file.kind is Kind.XLS and "EncryptedPackage".encode("utf-16-le") in data:
        raise file.unreadable("is a workbook that needs a password")
    with _explained(file):
        return list(_xls_sheets(file, data) if file.kind is Kind.XLS else _zipped_sheets(file, data))


def typed_sheets(file: InputFile, max_unpacked_bytes: int) -> dict[str, list[list[Any]]]:
    """An xlsx or ODS file's rows by sheet, for a reader that turns only a few of its columns into text."""
    with _explained(file):
        sheets = _opened_sheets(file, file.read_bytes(), max_unpacked_bytes, with_merges=False)
        return {about.name: sheet.to_python(skip_empty_area=False) for about, sheet, _ in sheets}


@contextmanager
def _explained(file: InputFile) -> Iterator[None]:
    try:
        yield
    except (UnreadableFileError, MemoryError):
        raise
    # The libraries check little, so damage surfaces as whichever error the bad bytes happen to cause.
    except Exception as error:
        raise file.unreadable(f"is a broken or incomplete workbook ({error})") from error


def _xls_sheets(file: InputFile, data: bytes) -> Iterator[Sheet]:
    if data.startswith(xlrd.compdoc.SIGNATURE) and _has_endless_stream(data):
        raise ValueError("its sectors run in a circle or lead nowhere")
    # Ragged, so that one far-off cell does not cost the whole rectangle around it.
    book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), ragged_rows=True)
    if sum(sheet.ncols * sum(map(bool, map(sheet.row_len, range(sheet.nrows)))) for sheet in book.sheets()) > MAX_CELLS:
        raise too_many_cells(file)

    @cache
    def text(kind: int, value: str | float) -> str:
        if kind == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code.get(value, "#ERROR!"))
        if kind == xlrd.XL_CELL_DATE and 1 <= float(value) < 2_900_000:
            return cell_text(xlrd.xldate_as_datetime(value, book.datemode))
        return cell_text(bool(value) if kind == xlrd.XL_CELL_BOOLEAN else value)

    for sheet in book.sheets():
        rows = (list(map(text, sheet.row_types(row), sheet.row_values(row))) for row in range(sheet.nrows))
        padded = [row and row + [""] * (sheet.ncols - len(row)) for row in rows]
        yield Sheet(sheet.name, padded, hidden=bool(sheet.visibility))


def _has_endless_stream(data: bytes) -> bool:
    """Whether a small stream's sectors run in a circle, which xlrd would follow until memory ran out."""
    document = xlrd.compdoc.CompDoc(data, logfile=io.StringIO())
    for stream in document.dirlist:
        if stream.name.lower() in ("workbook", "book") and stream.tot_size < document.min_size_std_stream:
            sector = stream.first_SID
            for _ in document.SSAT:
                sector = document.SSAT[sector] if sector >= 0 else sector
            if sector >= 0:
                return True
    return False


def _opened_sheets(
    file: InputFile, data: bytes, limit: int, with_merges: bool
) -> Iterator[tuple[SheetMetadata, CalamineSheet, bool]]:
    """Each sheet, and whether its merged cells were loaded."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise file.unreadable(f"unpacks to more than the limit of {limit >> 20} MB")
        if spans_too_many_cells(archive):
            raise too_many_cells(file)
        is_xlsx = "xl/workbook.xml" in archive.namelist()
    cells_read = 0
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for about in workbook.sheets_metadata:
        has_merges = with_merges and is_xlsx and about.typ == SheetTypeEnum.WorkSheet
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=has_merges)
        cells_read += (sheet.end[0] + 1) * (sheet.end[1] + 1) if sheet.end else 0
        if cells_read > MAX_CELLS:
            raise too_many_cells(file)
        yield about, sheet, has_merges


def _zipped_sheets(file: InputFile, data: bytes) -> Iterator[Sheet]:
    for about, sheet, has_merges in _opened_sheets(file, data, MAX_UNPACKED_WORKBOOK_BYTES, with_merges=True):
        cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        rows = [[cell if isinstance(cell, str) else cell_text(cell) for cell in row] for row in cells]
        ranges = sheet.merged_cell_ranges if has_merges else []
        merges = tuple((top, bottom, left) for (top, left), (bottom, _) in ranges if bottom > top)
        yield Sheet(about.name, rows, hidden=about.visible != SheetVisibleEnum.Visible, merges=merges)


def too_many_cells(file: InputFile) -> Exception:
    return file.unreadable(f"has values that span more than the limit of {MAX_CELLS:,} cells")


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else repr(cell)
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return cell.value if isinstance(cell, CellError) else str(cell)
