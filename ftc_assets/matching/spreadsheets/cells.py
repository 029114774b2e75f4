"""A user's cells in another format than their own, with the same meaning and the same digits."""

import io
import re
import zipfile
from contextlib import suppress
from datetime import date
from decimal import Decimal

from python_calamine import CalamineWorkbook

from ftc_assets.exports.lines import FORMULA
from ftc_assets.matching.spreadsheets import xlsx
from ftc_assets.reading.files import InputFile, Kind
from ftc_assets.reading.sheets import Sheet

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
    book = CalamineWorkbook.from_filelike(io.BytesIO(file.read_bytes()))
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
    return {sheet.name: [list(row) for row in sheet.to_python(skip_empty_area=False)] for sheet in sheets}


def as_shown(file: InputFile, sheet: Sheet) -> list[list[str]]:
    """The rows, with the zeros that an xlsx cell's format puts around its number. Nothing is rounded."""
    rows = [list(row) for row in sheet.rows]
    if file.kind is Kind.ZIP:
        with zipfile.ZipFile(io.BytesIO(file.read_bytes())) as book:
            cells = xlsx.fixed_digits(book, sheet.name) if xlsx.WORKBOOK in book.namelist() else ()
            for row, column, before, after in cells:
                with suppress(IndexError):
                    if _NUMBER.fullmatch(rows[row][column]):
                        whole, _, fraction = rows[row][column].partition(".")
                        rows[row][column] = f"{whole.zfill(before)}.{fraction.ljust(after, '0')}".rstrip(".")
    return rows
