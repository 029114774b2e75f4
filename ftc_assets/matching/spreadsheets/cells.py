"""A user's cells in another format than their own, with the same meaning and the same digits."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal

import xlrd
from python_calamine import CalamineWorkbook, CellError

from ftc_assets.exports.lines import FORMULA
from ftc_assets.matching.spreadsheets import ods, xlsx
from ftc_assets.reading.files import InputFile, Kind
from ftc_assets.reading.sheets import Sheet
from ftc_assets.reading.workbooks import cell_text

_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
_DIGITS_IN_A_CELL = 15
_SIGNED_FIGURES = re.compile(r"[+-][\d ,.£$€()]*")
"""Such as `+44 20 7946 0000` and `-£500`, from which no spreadsheet can make a call."""


def typed(text: str) -> object:
    """An amount or ISO date as such, so that a workbook can add and sort it. `007` and long numbers stay text."""
    if _NUMBER.fullmatch(text) and sum(map(str.isdigit, text)) <= _DIGITS_IN_A_CELL:
        return Decimal(text)
    with suppress(ValueError):
        return date.fromisoformat(text) if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else text
    return text


def inert(text: str) -> str:
    """The text for a CSV cell, with an apostrophe before it if a spreadsheet would run it as a formula."""
    return f"'{text}" if re.match(FORMULA, text) and not _SIGNED_FIGURES.fullmatch(text) else text


def typed_sheets(file: InputFile) -> dict[str, list[list[object]]]:
    """Each sheet's values. A number that is shown with zeros before it, as a company's is, becomes that text."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(file.read_bytes()))
    sheets = {}
    for name in book.sheet_names:
        found = book.get_sheet_by_name(name, load_merged_cells=False).to_python(False, preserve_errors=True)
        rows: list[list[object]] = [[one.value if isinstance(one, CellError) else one for one in row] for row in found]
        for row, column, text in _padded_numbers(file, name, rows):
            rows[row][column] = typed(text) if isinstance(rows[row][column], int | float) else rows[row][column]
        sheets[name] = rows
    return sheets


def as_shown(file: InputFile, sheet: Sheet) -> list[list[str]]:
    rows = [list(row) for row in sheet.rows]
    for row, column, text in _padded_numbers(file, sheet.name, rows):
        rows[row][column] = text
    return rows


def _padded_numbers(file: InputFile, name: str, rows: Sequence[Sequence[object]]) -> Iterator[tuple[int, int, str]]:
    """The row, column and text of each number that its cell's format puts zeros around. Nothing is rounded."""
    for row, column, code in _fixed_digits(file, name):
        if row < len(rows) and column < len(rows[row]) and _NUMBER.fullmatch(text := cell_text(rows[row][column])):
            (whole, _, fraction), (before, _, after) = text.partition("."), code.partition(".")
            if (padded := f"{whole.zfill(len(before))}.{fraction.ljust(len(after), '0')}".rstrip(".")) != text:
                yield row, column, padded


def _fixed_digits(file: InputFile, name: str) -> Iterator[tuple[int, int, str]]:
    if file.kind is Kind.ZIP:
        with zipfile.ZipFile(io.BytesIO(file.read_bytes())) as archive:
            for mark, read in ((xlsx.WORKBOOK, xlsx.fixed_digits), (ods.CONTENT, ods.fixed_digits)):
                yield from read(archive, name) if mark in archive.namelist() else ()
    elif file.kind is Kind.XLS:
        options = {"logfile": io.StringIO(), "ragged_rows": True, "formatting_info": True, "on_demand": True}
        book = xlrd.open_workbook(file_contents=file.read_bytes(), **options)
        codes = {key: one.format_str for key, one in book.format_map.items()}
        for row, cells in enumerate(book.sheet_by_name(name) if name in book.sheet_names() else ()):
            for column, cell in enumerate(cells):
                code = cell.ctype == xlrd.XL_CELL_NUMBER and codes.get(book.xf_list[cell.xf_index].format_key)
                if code and xlsx.FIXED_DIGITS.fullmatch(code):
                    yield row, column, code
