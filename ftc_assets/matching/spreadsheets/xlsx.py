"""An xlsx file's own markup. Cells are added to one sheet, so that formulas, styles and charts stay as they are."""

import posixpath
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lxml import etree
from xlsxwriter.utility import xl_cell_to_rowcol, xl_range, xl_rowcol_to_cell

from ftc_assets.exports.plain_values import as_text
from ftc_assets.exports.workbooks import fit_for_xml

WORKBOOK = "xl/workbook.xml"
FIXED_DIGITS = re.compile(r"0+(?:\.0+)?")
_TYPES, _WORKBOOK_LINKS = "[Content_Types].xml", "xl/_rels/workbook.xml.rels"
_PLAIN_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
_BUILT_IN_FORMATS = {"2": "0.00"}


def xlsx_with_columns(
    book: zipfile.ZipFile, name: str, added: Mapping[int, Sequence[object]]
) -> dict[str, bytes | None]:
    """The parts that change when cells are added to these rows, beyond all that they hold. One that goes is None."""
    part = _part_of(book, name)
    sheet = etree.fromstring(book.read(part))
    tables = {path: etree.fromstring(book.read(path)) for _, kind, path in _links(book, part) if kind == "table"}
    rows = {number: (row, dict(_numbered_cells(row))) for number, row in _numbered_rows(sheet)}
    header, bottom = min(added), max(added)
    filled = [column for number in added for column, cell in rows[number][1].items() if len(cell)]
    areas = map(_corners, [*sheet.iter("{*}mergeCell"), *tables.values()])
    first = 1 + max(filled + [right for top, _, end, right in areas if top <= bottom and end >= header])
    last = first + len(added[header]) - 1
    for number, values in added.items():
        row, cells = rows[number]
        style = cells[first - 1].get("s") if number == header and first - 1 in cells else None
        for column, value in enumerate(values, first):
            cells[column] = _cell(row.tag.removesuffix("row"), value, style)
        for column, cell in cells.items():
            cell.set("r", xl_rowcol_to_cell(number, column))
        row[:] = [cells[column] for column in sorted(cells)]
        row.attrib.pop("spans", None)
    for dimension in sheet.iterfind("{*}dimension"):
        dimension.set("ref", xl_range(0, 0, max(rows), max(column for _, cells in rows.values() for column in cells)))
    _unhide(sheet, first + 1, last + 1)
    # Sorting moves only the cells within a filter or table, and would part each name from its id.
    for area in sheet.iterfind("{*}autoFilter"):
        if _corners(area)[0] == header:
            _widen(area, last)
    for table in tables.values():
        if _corners(table)[::3] == (header, first - 1):
            _add_to_table(table, added[header], last)
    changed = {part: sheet, **tables}
    return _without_macros(book) | {path: _markup(root) for path, root in changed.items()}


def fixed_digits(book: zipfile.ZipFile, name: str) -> Iterator[tuple[int, int, str]]:
    """The row, column and format of each cell with a format such as `00000000` or `0.00`."""
    if "xl/styles.xml" not in book.namelist():
        return
    styles = etree.fromstring(book.read("xl/styles.xml"))
    codes = _BUILT_IN_FORMATS | {one.get("numFmtId"): one.get("formatCode") for one in styles.iter("{*}numFmt")}
    formats = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    digits = {str(number): code for number, code in enumerate(formats) if FIXED_DIGITS.fullmatch(code)}
    for number, row in _numbered_rows(etree.fromstring(book.read(_part_of(book, name)))) if digits else ():
        for column, cell in _numbered_cells(row):
            if len(cell) and (code := digits.get(cell.get("s", "0"))):
                yield number, column, code


def _corners(area: Any) -> tuple[int, ...]:
    """Its top row, left column, bottom row and right column."""
    cells = area.get("ref", "A1").split(":")
    return *xl_cell_to_rowcol(cells[0]), *xl_cell_to_rowcol(cells[-1])


def _widen(area: Any, last: int) -> None:
    top, left, bottom, right = _corners(area)
    area.set("ref", xl_range(top, left, bottom, max(right, last)))


def _add_to_table(table: Any, headings: Sequence[object], last: int) -> None:
    columns = table.find("{*}tableColumns")
    for number, heading in enumerate(headings, 1 + max(int(column.get("id")) for column in columns)):
        etree.SubElement(columns, columns[0].tag, id=str(number), name=heading)
    columns.set("count", str(len(columns)))
    for area in (table, *table.iterfind("{*}autoFilter")):
        _widen(area, last)


def _unhide(sheet: Any, first: int, last: int) -> None:
    """Takes these columns, from 1, out of any hidden run."""
    for run in sheet.xpath("*/*[local-name() = 'col'][@hidden = '1' or @hidden = 'true']"):
        low, high = int(run.get("min")), int(run.get("max"))
        if low <= last and high >= first:
            shown = {"min": str(max(low, first)), "max": str(min(high, last)), "width": "12"}
            before = [{**run.attrib, "max": str(first - 1)}] * (low < first)
            after = [{**run.attrib, "min": str(last + 1)}] * (high > last)
            for attributes in (*before, shown, *after):
                run.addprevious(run.makeelement(run.tag, attributes))
            run.getparent().remove(run)


def _without_macros(book: zipfile.ZipFile) -> dict[str, bytes | None]:
    """Excel refuses a file named .xlsx that says it is a template or may have macros."""
    types, links = (etree.fromstring(book.read(part)) for part in (_TYPES, _WORKBOOK_LINKS))
    main = types.find(f"*[@PartName='/{WORKBOOK}']")
    if main is None or main.get("ContentType") == _PLAIN_WORKBOOK:
        return {}
    main.set("ContentType", _PLAIN_WORKBOOK)
    for entry in [*types, *links]:
        if "vbaProject" in "".join(entry.values()):
            entry.getparent().remove(entry)
    gone = dict.fromkeys(part for part in book.namelist() if "vbaProject" in part)
    return gone | {_TYPES: _markup(types), _WORKBOOK_LINKS: _markup(links)}


def _markup(root: Any) -> bytes:
    return bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True))


def _part_of(book: zipfile.ZipFile, name: str) -> str:
    sheet = next(one for one in etree.fromstring(book.read(WORKBOOK)).iter("{*}sheet") if one.get("name") == name)
    wanted = next(value for attribute, value in sheet.items() if attribute.endswith("}id"))
    return next(path for link, _, path in _links(book, WORKBOOK) if link == wanted)


def _links(book: zipfile.ZipFile, part: str) -> Iterator[tuple[str, str, str]]:
    """The id, kind and path of each part that this one refers to."""
    folder, name = posixpath.split(part)
    if (listing := f"{folder}/_rels/{name}.rels") in book.namelist():
        for link in etree.fromstring(book.read(listing)):
            path = posixpath.normpath(posixpath.join(folder, link.get("Target"))).lstrip("/")
            yield link.get("Id"), posixpath.basename(link.get("Type")), path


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
