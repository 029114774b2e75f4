"""An ODS file's own markup. Cells are added to one sheet, so that formulas, styles and charts stay as they are."""

import zipfile
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

from lxml import etree
from odf.namespaces import OFFICENS, TABLENS, TEXTNS

from ftc_assets.exports.workbooks import ods_cell

CONTENT = "content.xml"
_TABLE = f"{{{TABLENS}}}"
_ROWS, _COLUMNS = f"{_TABLE}number-rows-repeated", f"{_TABLE}number-columns-repeated"
_ROW = f'<row xmlns:office="{OFFICENS}" xmlns:table="{TABLENS}" xmlns:text="{TEXTNS}">{{}}</row>'


def ods_with_columns(book: zipfile.ZipFile, name: str, added: Mapping[int, Sequence[object]]) -> dict[str, bytes]:
    """The part that changes when cells are added to these rows, beyond all that the sheet holds."""
    content = etree.fromstring(book.read(CONTENT))
    sheet = next(table for table in content.iter(f"{_TABLE}table") if table.get(f"{_TABLE}name") == name)
    rows = dict(_single_rows(sheet, added))
    first = max(end for row in sheet.iter(f"{_TABLE}table-row") for cell, end in _cell_ends(row) if _is_filled(cell))
    for number, values in added.items():
        _cut_or_pad(rows[number], first)
        rows[number].extend(etree.fromstring(_ROW.format("".join(map(ods_cell, values)))))
    columns = list(sheet.iter(f"{_TABLE}table-column"))
    lacking = first + max(map(len, added.values())) - sum(int(column.get(_COLUMNS, 1)) for column in columns)
    if columns and lacking > 0:
        columns[-1].addnext(etree.Element(f"{_TABLE}table-column", {_COLUMNS: str(lacking)}))
    return {CONTENT: etree.tostring(content, encoding="UTF-8", xml_declaration=True)}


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
    return bool(len(cell) or {f"{{{OFFICENS}}}value-type", f"{_TABLE}formula"}.intersection(cell.keys()))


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
