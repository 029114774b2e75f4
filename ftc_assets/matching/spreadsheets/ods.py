"""An ODS file's own markup. Cells are added to one sheet, so that formulas, styles and charts stay as they are."""

import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from itertools import product
from typing import Any

from lxml import etree
from odf.namespaces import OFFICENS, TABLENS, TEXTNS
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from ftc_assets.exports.workbooks import ods_cell
from ftc_assets.matching.spreadsheets.xlsx import FIXED_DIGITS

CONTENT = "content.xml"
_TABLE = f"{{{TABLENS}}}"
_ROWS, _COLUMNS = f"{_TABLE}number-rows-repeated", f"{_TABLE}number-columns-repeated"
_ADDRESS, _VISIBILITY = f"{_TABLE}target-range-address", f"{_TABLE}visibility"
_AREA = re.compile(r"(?P<start>(?P<sheet>.+)\.\$?[A-Z]+\$?(?P<top>\d+):.*\.\$?)(?P<right>[A-Z]+)(?P<end>\$?\d+)")
_ROW = f'<row xmlns:office="{OFFICENS}" xmlns:table="{TABLENS}" xmlns:text="{TEXTNS}">{{}}</row>'


def ods_with_columns(
    book: zipfile.ZipFile, name: str, added: Mapping[int, Sequence[object]]
) -> dict[str, bytes | None]:
    """The part that changes when cells are added to these rows, beyond all that they hold."""
    content = etree.fromstring(book.read(CONTENT))
    sheet = _sheet(content, name)
    rows = dict(_single_rows(sheet, added))
    first = max(end for row in rows.values() for cell, end in _cell_ends(row) if _is_filled(cell))
    last = first + len(added[min(added)])
    for number, values in added.items():
        _cut_or_pad(rows[number], first)
        rows[number].extend(etree.fromstring(_ROW.format("".join(map(ods_cell, values)))))
    columns = list(sheet.iter(f"{_TABLE}table-column"))
    lacking = last - sum(int(column.get(_COLUMNS, 1)) for column in columns)
    if columns and lacking > 0:
        columns[-1].addnext(etree.Element(f"{_TABLE}table-column", {_COLUMNS: str(lacking)}))
    _unhide(columns, first, last)
    # Sorting moves only the cells within a filter, and would part each name from its id.
    for area in content.iter(f"{_TABLE}database-range"):
        found = _AREA.fullmatch(area.get(_ADDRESS, ""))
        if found and (found["sheet"].strip("$'").replace("''", "'"), int(found["top"]) - 1) == (name, min(added)):
            right = xl_col_to_name(max(last - 1, xl_cell_to_rowcol(f"{found['right']}1")[1]))
            area.set(_ADDRESS, found["start"] + right + found["end"])
    return {CONTENT: etree.tostring(content, encoding="UTF-8", xml_declaration=True)}


def fixed_digits(book: zipfile.ZipFile, name: str) -> Iterator[tuple[int, int, str]]:
    """The row, column and format of each number that is shown as `00001234` or `1.10`."""
    sheet, number = _sheet(etree.fromstring(book.read(CONTENT)), name), 0
    for row in sheet.iter(f"{_TABLE}table-row"):
        start, number = number, number + int(row.get(_ROWS, 1))
        for cell, end in _cell_ends(row):
            if cell.get(f"{{{OFFICENS}}}value-type") == "float":
                code = re.sub(r"\d", "0", cell.findtext(f"{{{TEXTNS}}}p", ""))
                places = product(range(start, number), range(end - int(cell.get(_COLUMNS, 1)), end), [code])
                yield from places if FIXED_DIGITS.fullmatch(code) else ()


def _sheet(content: Any, name: str) -> Any:
    return next(table for table in content.iter(f"{_TABLE}table") if table.get(f"{_TABLE}name") == name)


def _unhide(columns: list[Any], first: int, last: int) -> None:
    for run, end in _cell_ends(columns):
        start = end - int(run.get(_COLUMNS, 1))
        if start < last and end > first and run.get(_VISIBILITY):
            hidden, shown = dict(run.attrib), min(end, last) - max(start, first)
            for count, attributes in ((first - start, hidden), (shown, {}), (end - last, hidden)):
                if count > 0:
                    run.addprevious(run.makeelement(run.tag, attributes | {_COLUMNS: str(count)}))
            run.getparent().remove(run)


def _single_rows(sheet: Any, wanted: Mapping[int, object]) -> Iterator[tuple[int, Any]]:
    """The wanted rows by number. Like rows are stored once with a count, and are parted."""
    number = 0
    for row in list(sheet.iter(f"{_TABLE}table-row")):
        count = int(row.get(_ROWS, 1))
        if number in wanted:
            row.attrib.pop(_ROWS, None)
            for offset in reversed(range(1, count)):
                row.addnext(deepcopy(row))
                yield number + offset, row.getnext()
            yield number, row
        number += count


def _cell_ends(row: Any) -> Iterator[tuple[Any, int]]:
    end = 0
    for cell in list(row):
        end += int(cell.get(_COLUMNS, 1))
        yield cell, end


def _is_filled(cell: Any) -> bool:
    is_covered = cell.tag == f"{_TABLE}covered-table-cell"
    return bool(is_covered or len(cell) or {f"{{{OFFICENS}}}value-type", f"{_TABLE}formula"}.intersection(cell.keys()))


def _cut_or_pad(row: Any, width: int) -> None:
    start = 0
    for cell, end in _cell_ends(row):
        if start >= width:
            row.remove(cell)
        elif end > width:
            cell.set(_COLUMNS, str(width - start))
        start = end
    if start < width:
        etree.SubElement(row, f"{_TABLE}table-cell", {_COLUMNS: str(width - start)})
