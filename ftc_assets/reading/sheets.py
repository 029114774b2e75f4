"""A file that a person could open in a spreadsheet, as rows of text, whatever its format."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ftc_assets.reading.files import InputFile, Kind
from ftc_assets.reading.workbooks import Sheet, workbook_sheets

__all__ = ["DELIMITERS", "Sheet", "choose_delimiter", "is_workbook", "read_sheets"]

DELIMITERS = ",\t;|"

_OPENING = 65536
_DECLARED_DELIMITER = re.compile(r'"?sep=([,\t;|])"?[,;]*(?=[\r\n])', re.IGNORECASE)
_LINE_END = re.compile(r"\r\n?|\n|$")


def is_workbook(file: InputFile) -> bool:
    return file.kind in (Kind.ZIP, Kind.XLS)


def read_sheets(file: InputFile) -> list[Sheet]:
    file.require_data()
    if is_workbook(file):
        return [replace(sheet, rows=_without_padding(sheet.rows)) for sheet in workbook_sheets(file)]
    text = file.read_text().lstrip("\ufeff")
    if declared := _DECLARED_DELIMITER.match(text):
        text = text[declared.end() :]
    delimiter = declared[1] if declared else choose_delimiter(text)
    last_line_end = _LINE_END.search(text, len(text.rstrip(f"{delimiter} \r\n\0\x1a")))
    assert last_line_end is not None
    rows = _without_padding(_delimited_rows(file, text[: last_line_end.end()].rstrip("\0\x1a"), delimiter))
    if _is_pasted_into_one_column(rows):
        rows = _delimited_rows(file, "\n".join(row[0] if row else "" for row in rows), ",")
    cut_short = not last_line_end[0] and len(rows) > 1 and len(rows[-1]) < min(map(len, rows[-4:-1]))
    return [Sheet("", rows, cut_short)]


def choose_delimiter(text: str) -> str:
    """The delimiter that cuts the opening lines most evenly, so that commas inside values do not outvote it."""
    opening = text[:_OPENING]

    def evenness(delimiter: str) -> int:
        rows = islice(filter(None, csv.reader(io.StringIO(opening, newline=""), delimiter=delimiter)), 100)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max((count**2 * width for width, count in widths.items()), default=0)

    return max((delimiter for delimiter in DELIMITERS if delimiter in opening), key=evenness, default=",")


def _is_pasted_into_one_column(rows: list[list[str]]) -> bool:
    """Whether each line of a CSV is in one cell, as a spreadsheet that expects semicolons saves it."""
    if any(any(row[1:]) for row in rows):
        return False
    has_commas = [row[0].count(",") >= 3 for row in rows if any(row)]
    return sum(has_commas) > max(1, 0.8 * len(has_commas)) and has_commas[0]


def _split(text: str, delimiter: str, strict: bool) -> Iterator[list[str]]:
    is_spaced = f'{delimiter} "' in text[:_OPENING]
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=is_spaced, strict=strict)


def _delimited_rows(file: InputFile, text: str, delimiter: str) -> list[list[str]]:
    try:
        return list(_split(text, delimiter, strict=True))
    except csv.Error:
        return _loosely_quoted_rows(file, text, delimiter)


def _loosely_quoted_rows(file: InputFile, text: str, delimiter: str) -> list[list[str]]:
    """The rows of text with stray quotation marks. One that swallows the rows below, or never ends, is refused."""
    rows: list[list[str]] = []
    # If the text ends inside a cell, that cell swallows this extra row too.
    extra_row = "\n" + delimiter * 256
    try:
        for row in _split(text + extra_row, delimiter, strict=False):
            a_rowful = max(2, len(row) - 1)
            if any(("\n" in cell or "\r" in cell) and cell.count(delimiter) >= a_rowful for cell in row):
                raise file.unreadable(f"has a quotation mark on row {len(rows) + 1} that is never closed")
            rows.append(row)
    except csv.Error as error:
        raise file.unreadable(f"cannot be read as a table from row {len(rows) + 1} on ({error})") from error
    return rows


def _without_padding(rows: list[list[str]]) -> list[list[str]]:
    while rows and not "".join(rows[-1]).strip():
        rows.pop()
    return rows
