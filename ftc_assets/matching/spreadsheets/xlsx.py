"""An xlsx file's own markup. Cells are added to one sheet, so that formulas, styles and charts stay as they are."""

import posixpath
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lxml import etree
from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from ftc_assets.exports.plain_values import as_text
from ftc_assets.exports.workbooks import fit_for_xml

WORKBOOK = "xl/workbook.xml"
_FIXED_DIGITS = re.compile(r"(0+)(?:\.(0+))?")
_BUILT_IN_FORMATS = {"2": "0.00"}


def xlsx_with_columns(book: zipfile.ZipFile, name: str, added: Mapping[int, Sequence[object]]) -> dict[str, bytes]:
    """The part that changes when cells are added to these rows, beyond all that the sheet holds."""
    part = _part_of(book, name)
    sheet = etree.fromstring(book.read(part))
    rows = {number: (row, dict(_numbered_cells(row))) for number, row in _numbered_rows(sheet)}
    first = 1 + max(column for _, cells in rows.values() for column, cell in cells.items() if len(cell))
    for number, values in added.items():
        row, cells = rows[number]
        style = cells[first - 1].get("s") if number == min(added) and first - 1 in cells else None
        for column, value in enumerate(values, first):
            cells[column] = _cell(row.tag.removesuffix("row"), value, style)
        for column, cell in cells.items():
            cell.set("r", xl_rowcol_to_cell(number, column))
        row[:] = [cells[column] for column in sorted(cells)]
        row.attrib.pop("spans", None)
    for dimension in sheet.iterfind("{*}dimension"):
        last = max(column for _, cells in rows.values() for column in cells)
        dimension.set("ref", f"A1:{xl_rowcol_to_cell(max(rows), last)}")
    return {part: etree.tostring(sheet, encoding="UTF-8", xml_declaration=True, standalone=True)}


def fixed_digits(book: zipfile.ZipFile, name: str) -> Iterator[tuple[int, int, int, int]]:
    """Each cell with a format such as `00000000` or `0.00`: row, column, and digits before and after the point."""
    if "xl/styles.xml" not in book.namelist():
        return
    styles = etree.fromstring(book.read("xl/styles.xml"))
    codes = _BUILT_IN_FORMATS | {one.get("numFmtId"): one.get("formatCode") for one in styles.iter("{*}numFmt")}
    formats = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    digits = {str(number): found for number, code in enumerate(formats) if (found := _FIXED_DIGITS.fullmatch(code))}
    for number, row in _numbered_rows(etree.fromstring(book.read(_part_of(book, name)))) if digits else ():
        for column, cell in _numbered_cells(row):
            if len(cell) and (found := digits.get(cell.get("s", "0"))):
                yield number, column, len(found[1]), len(found[2] or "")


def _part_of(book: zipfile.ZipFile, name: str) -> str:
    sheet = next(one for one in etree.fromstring(book.read(WORKBOOK)).iter("{*}sheet") if one.get("name") == name)
    link = next(value for attribute, value in sheet.items() if attribute.endswith("}id"))
    links = etree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    target: str = next(one.get("Target") for one in links if one.get("Id") == link)
    return posixpath.normpath(posixpath.join("xl", target)).lstrip("/")


def _numbered_rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    """From 0. A row or cell that states no place follows the one before."""
    number = -1
    for row in sheet.iterfind("{*}sheetData/{*}row"):
        number = int(row.get("r", number + 2)) - 1
        yield number, row


def _numbered_cells(row: Any) -> Iterator[tuple[int, Any]]:
    column = -1
    for cell in row.iterfind("{*}c"):
        column = xl_cell_to_rowcol(place)[1] if (place := cell.get("r")) else column + 1
        yield column, cell


def _cell(namespace: str, value: object, style: str | None) -> Any:
    cell = etree.Element(f"{namespace}c", {"s": style} if style else {})
    if isinstance(value, int | float):
        cell.set("t", "b" if isinstance(value, bool) else "n")
        etree.SubElement(cell, f"{namespace}v").text = str(value + 0)
    elif value is not None:
        cell.set("t", "inlineStr")
        etree.SubElement(etree.SubElement(cell, f"{namespace}is"), f"{namespace}t").text = fit_for_xml(as_text(value))
    return cell
