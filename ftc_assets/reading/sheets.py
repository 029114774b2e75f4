"""A file that a person could open in a spreadsheet, as rows of text, whatever its format."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, time

from python_calamine import CalamineError, CalamineWorkbook

from ftc_assets.reading.files import InputFile, Kind

DELIMITERS = ",\t;|"


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[list[str]]
    """Row 1 first. A date cell is ISO text and a whole number has no decimal point."""


def is_workbook(file: InputFile) -> bool:
    return file.kind in (Kind.ZIP, Kind.XLS)


def read_sheets(file: InputFile) -> list[Sheet]:
    file.require_data()
    if is_workbook(file):
        return _workbook_sheets(file)
    text = file.read_text()
    delimiter = max(DELIMITERS, key=text[:65536].count)
    return [Sheet("", list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)))]


def _workbook_sheets(file: InputFile) -> list[Sheet]:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.read_bytes()))
        return [
            Sheet(name, _as_text(workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)))
            for name in workbook.sheet_names
        ]
    except CalamineError as error:
        raise file.unreadable(f"is a broken or incomplete workbook ({error})") from error


def _as_text(rows: Iterable[Iterable[object]]) -> list[list[str]]:
    return [[cell if isinstance(cell, str) else _cell_text(cell) for cell in row] for row in rows]


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return str(cell)
