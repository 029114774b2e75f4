"""How many cells a workbook's values span, found before it is opened.

Calamine allocates the whole rectangle around a sheet's values, and aborts the process if it cannot. So one far-off cell
in a file of a few hundred bytes must be found first, and what the file declares of its own size cannot be trusted.
"""

import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO
from xml.parsers import expat

MAX_CELLS = 30_000_000

# Three shapes of sheet that are within the limit: wide, long, and in between. Each pattern finds a cell outside one.
_OUTSIDE_A_SAFE_SHAPE = [
    re.compile(rb'<c[\s>](?!r="%b")' % reference)
    for reference in (rb"[A-J]?[A-Z]\d{1,5}", rb"[A-Z]\d{1,6}", rb"A?[A-Z][1-4]?\d{1,5}")
]
_REFERENCE = re.compile(r"([A-Z]{1,7})(\d{1,12})")
_ROWS_REPEATED, _COLUMNS_REPEATED, _SPACES = (
    re.compile(rb"""%b\s*=\s*["']\+?0*(\d{1,18})""" % name)
    for name in (b"rows-repeated", b"columns-repeated", b"text:c")
)
_ODS_ROW_OR_SHEET = re.compile(rb"<table:table(?=(?:-row)?[\s>/])")
_CHUNK_BYTES = 2**22
_XLSB_ROW, _XLSB_VALUES = 0, range(2, 12)


def spans_too_many_cells(workbook: zipfile.ZipFile) -> bool:
    return sum(_spans(workbook, member) for member in workbook.namelist()) > MAX_CELLS


def _spans(workbook: zipfile.ZipFile, member: str) -> int:
    if member == "content.xml":
        with workbook.open(member) as content:
            return _ods_span(content)
    if re.fullmatch(r"(?i)xl/worksheets/[^/]+\.xml", member):
        return _xlsx_span(workbook.read(member))
    if re.fullmatch(r"(?i)xl/worksheets/sheet[^/]*\.bin", member):
        return _area(_xlsb_values(workbook.read(member)))
    return 0


def _area(places: Iterable[tuple[int, int]]) -> int:
    height = width = 0
    for row, column in places:
        height, width = max(height, row), max(width, column)
    return height * width


def _xlsx_span(sheet: bytes) -> int:
    """The cells that a sheet's values span, or 0 if a quick search shows it to be within the limit."""
    if b"<sheetData" in sheet and not all(outside.search(sheet) for outside in _OUTSIDE_A_SAFE_SHAPE):
        return 0
    row = column = height = width = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, height, width
        name, reference = tag.rpartition(":")[2], attributes.get("r", "")
        if name == "row":
            row, column = int(reference or row + 1), 0
        elif name == "c":
            place = _REFERENCE.fullmatch(reference.upper())
            row, column = (int(place[2]), _column_number(place[1])) if place else (row, column + 1)
        elif name in ("v", "is"):
            height, width = max(height, row), max(width, column)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.Parse(sheet, True)
    return height * width


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * int(26**place) for place, letter in enumerate(reversed(letters)))


def _ods_span(content: IO[bytes]) -> int:
    """The cells that all sheets' values span. A run of spaces is stored as its length, so each counts as a cell."""
    span = rows = height = width = 0
    for row in _ods_rows(content):
        if not row.startswith(b"-row"):
            span, rows, height, width = span + height * width, 0, 0, 0
            continue
        rows += 1 + _repeats(_ROWS_REPEATED, row)
        span += _repeats(_SPACES, row)
        if filled := _ods_width(row):
            height, width = rows, max(width, filled)
    return span + height * width


def _ods_rows(content: IO[bytes]) -> Iterator[bytes]:
    """The markup from the start of each row or sheet to the next. All of a file's sheets may not fit in memory."""
    rest = b""
    while chunk := content.read(max(_CHUNK_BYTES, len(rest))):
        *whole, rest = _ODS_ROW_OR_SHEET.split(rest + chunk)
        yield from whole
    yield rest


def _ods_width(row: bytes) -> int:
    filled = _to_last_value(row)
    return filled.count(b"<table:table-cell") + filled.count(b"<table:covered") + _repeats(_COLUMNS_REPEATED, filled)


def _to_last_value(markup: bytes) -> bytes:
    """Without the empty cells and rows at its end, of which a spreadsheet writes a million, and which cost nothing."""
    last = max(map(markup.rfind, (b"value-type", b"office:value=", b"-value=")))
    return markup[: markup.find(b">", last)] if last >= 0 else b""


def _repeats(attribute: re.Pattern[bytes], markup: bytes) -> int:
    return sum(max(0, int(count) - 1) for count in attribute.findall(markup))


def _xlsb_values(sheet: bytes) -> Iterator[tuple[int, int]]:
    """The row and column of each value. A record is its type and length, in seven bits a byte, and then a number."""
    at = row = 0

    def number() -> int:
        nonlocal at
        value = 0
        for shift in range(0, 28, 7):
            at += 1
            value |= (sheet[at - 1] & 0x7F) << shift
            if sheet[at - 1] < 0x80:
                break
        return value

    while at < len(sheet):
        kind, length = number(), number()
        place = int.from_bytes(sheet[at : at + 4], "little") + 1
        at += length
        if kind == _XLSB_ROW:
            row = place
        elif kind in _XLSB_VALUES:
            yield row, place
