"""The tables in SpreadsheetML and HTML, which ledgers export under the name .xls."""

import io
from collections.abc import Iterator
from typing import Any

from lxml import etree

from ftc_assets.reading.extents import MAX_CELLS
from ftc_assets.reading.files import InputFile
from ftc_assets.reading.workbooks import Sheet, too_many_cells

_OFFICE = "urn:schemas-microsoft-com:office:spreadsheet"
_SS = f"{{{_OFFICE}}}"
_MOST_ROWS = 2**20
_MOST_COLUMNS = 2**14


def markup_sheets(file: InputFile) -> list[Sheet]:
    """The sheets of SpreadsheetML or HTML. A page without a table has none."""
    is_workbook = _OFFICE in file.opening and "<html" not in file.opening.lower()
    try:
        return list(_worksheets(file) if is_workbook else _html_tables(file))
    except (etree.LxmlError, ValueError, LookupError) as error:
        raise file.unreadable(f"is a broken or incomplete workbook ({error})") from error


class _Cells:
    """Rows that are filled cell by cell. A few bytes can name a far-off cell, so their number is limited."""

    def __init__(self, file: InputFile) -> None:
        self._file, self._count = file, 0
        self._rows: list[list[str]] = []
        self._merges: list[tuple[int, int, int]] = []

    def put(self, row: int, column: int, text: str, rows_below: int = 0) -> None:
        if not (0 <= row < _MOST_ROWS and 0 <= column < _MOST_COLUMNS):
            raise too_many_cells(self._file)
        new_rows = max(0, row + 1 - len(self._rows))
        self._rows += ([] for _ in range(new_rows))
        cells = self._rows[row]
        self._count += new_rows + max(0, column + 1 - len(cells)) + rows_below
        if self._count > MAX_CELLS:
            raise too_many_cells(self._file)
        cells += [""] * (column + 1 - len(cells))
        cells[column] = text
        if rows_below:
            self._merges.append((row, row + rows_below, column))

    def finish(self, name: str, hidden: bool = False) -> Sheet:
        sheet = Sheet(name, self._rows, hidden=hidden, merges=tuple(self._merges))
        self._rows, self._merges = [], []
        return sheet


def _worksheets(file: InputFile) -> Iterator[Sheet]:
    cells, row = _Cells(file), 0
    data = io.BytesIO(file.read_bytes().lstrip())
    for _, element in etree.iterparse(data, tag=(f"{_SS}Row", f"{_SS}Worksheet"), resolve_entities=False):
        if element.tag == f"{_SS}Worksheet":
            hidden = "Hidden" in element.findtext("{*}WorksheetOptions/{*}Visible", "")
            yield cells.finish(element.get(f"{_SS}Name", ""), hidden)
            row = 0
        else:
            row, column = _count(element, f"{_SS}Index", row + 1), 0
            for cell in element.iterfind(f"{_SS}Cell"):
                column = _count(cell, f"{_SS}Index", column + 1)
                text = "".join(text for value in cell.iterfind(f"{_SS}Data") for text in value.itertext())
                cells.put(row - 1, column - 1, text.removesuffix("T00:00:00.000"), _count(cell, f"{_SS}MergeDown", 0))
                column += _count(cell, f"{_SS}MergeAcross", 0)
            row += _count(element, f"{_SS}Span", 0)
        element.clear()


def _html_tables(file: InputFile) -> Iterator[Sheet]:
    """One sheet, with the tables one under another, as a spreadsheet program opens it."""
    text = file.read_text()
    page = etree.fromstring(text.encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    lines = [] if page is None else [line for line in page.iter("tr") if line.find(".//tr") is None]
    if not lines:
        return
    if text.lower().count("</table") < text.lower().count("<table"):
        raise file.unreadable("has an HTML table that never ends, so it seems to be incomplete")
    for line_break in page.iter("br"):
        line_break.text = " "
    cells = _Cells(file)
    spanned_until: dict[int, int] = {}
    for row, line in enumerate(lines):
        column = 0
        for cell in line.iterchildren("td", "th"):
            while spanned_until.get(column, -1) >= row:
                column += 1
            below = max(0, min(_count(cell, "rowspan", 1), len(lines) - row) - 1)
            cells.put(row, column, " ".join("".join(cell.itertext()).split()), below)
            columns = range(column, column + max(1, min(_count(cell, "colspan", 1), _MOST_COLUMNS)))
            if below:
                spanned_until |= dict.fromkeys(columns, row + below)
            column = columns.stop
    yield cells.finish("")


def _count(element: Any, attribute: str, default: int) -> int:
    text = element.get(attribute, "")
    return int(text) if text.isdecimal() else default
