"""Writes rows as a workbook. Text is marked as text, so no cell can become a formula."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import IO, TypeAlias
from xml.sax.saxutils import escape

from odf.element import Text
from odf.namespaces import TEXTNS
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableColumn
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_rowcol_to_cell

from ftc_assets.errors import FtcError
from ftc_assets.exports.plain_values import as_text

MAX_XLSX_ROWS = 1_048_575
MAX_ODS_CELLS = 2_000_000
_MAX_CELL_CHARACTERS = 32_767
_FIRST_XLSX_YEAR = 1900
_XLSX_NAME = re.compile(r"(?!')[^][:*?/\\]{1,31}(?<!')")
_ROWS_MEASURED, _NARROWEST, _WIDEST = 200, 9, 50
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


Sheets: TypeAlias = Mapping[str, Iterable[Sequence[object]]]
"""Each sheet's rows, by its name, which may be empty."""


def write_xlsx(sheets: Sheets, path: Path) -> None:
    with Workbook(path, {"constant_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}) as workbook:
        style = cache(lambda code: workbook.add_format({"num_format": code}) if code else None)
        for place, (name, rows) in enumerate(sheets.items(), 1):
            sheet = workbook.add_worksheet(name if _XLSX_NAME.fullmatch(name) else f"Sheet{place}")
            widths: dict[int, int] = {}
            for number, row in enumerate(rows):
                if number > MAX_XLSX_ROWS:
                    raise FtcError(f"An xlsx sheet holds at most {MAX_XLSX_ROWS:,} rows. Use .csv or .parquet.")
                for column, value in enumerate(row):
                    if (code := _number_format(value)) is not None:
                        sheet.write(number, column, value, style(code))
                    elif text := _xlsx_text(value, number, column):
                        sheet.write_string(number, column, text)
                    if number < _ROWS_MEASURED:
                        widths[column] = max(widths.get(column, _NARROWEST), len(as_text(value)) + 2)
            for column, width in widths.items():
                sheet.set_column(column, column, min(width, _WIDEST))


def _number_format(value: object) -> str | None:
    """How a value is shown; None for one that is stored as text."""
    match value:
        case Decimal():
            places = len(f"{value:f}".partition(".")[2])
            return f"0.{'0' * places}".rstrip(".")
        case int() | float():
            return ""
        case date() if value.year >= _FIRST_XLSX_YEAR:
            return "yyyy-mm-dd hh:mm:ss" if isinstance(value, datetime) else "yyyy-mm-dd"
    return None


def _xlsx_text(value: object, row: int, column: int) -> str:
    if len(text := as_text(value)) > _MAX_CELL_CHARACTERS:
        raise FtcError(
            f"Cell {xl_rowcol_to_cell(row, column)} has text longer than the {_MAX_CELL_CHARACTERS:,} characters "
            "that an xlsx cell holds. Use .csv, .ods or .parquet."
        )
    return text


def write_ods(sheets: Sheets, path: Path) -> None:
    document = OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        markup = list(_ods_rows(rows))
        sheet = Table(name=name or "Sheet1")
        sheet.get_nsprefix(TEXTNS)
        sheet.addElement(TableColumn(numbercolumnsrepeated=max((width for width, _ in markup), default=1)))
        sheet.appendChild(_Markup("".join(row for _, row in markup)))
        document.spreadsheet.addElement(sheet)
    document.save(str(path))


class _Markup(Text):  # type: ignore[misc]
    """XML that odfpy takes as it is. With an element for each cell, a register's export would take minutes."""

    def toXml(self, level: int, stream: IO[str]) -> None:  # noqa: N802
        stream.write(self.data)


def _ods_rows(rows: Iterable[Sequence[object]]) -> Iterator[tuple[int, str]]:
    """Each row's width and markup."""
    for number, row in enumerate(rows, 1):
        if number * len(row) > MAX_ODS_CELLS:
            raise FtcError(f"An ODS export holds at most {MAX_ODS_CELLS:,} cells. Use .xlsx, .csv or .parquet.")
        yield len(row) or 1, f"<table:table-row>{''.join(map(ods_cell, row or [None]))}</table:table-row>"


def ods_cell(value: object) -> str:
    if not (text := as_text(value)):
        return "<table:table-cell/>"
    if isinstance(value, bool):
        kind = f'"boolean" office:boolean-value="{text}"'
    elif isinstance(value, int | float | Decimal):
        kind = f'"float" office:value="{text}"'
    else:
        kind = f'"date" office:date-value="{text}"' if isinstance(value, date) else '"string"'
    lines = fit_for_xml("</text:p><text:p>".join(escape(text).splitlines()))
    return f"<table:table-cell office:value-type={kind}><text:p>{lines}</text:p></table:table-cell>"


def fit_for_xml(text: str) -> str:
    return _NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", text)


WORKBOOK_WRITERS: dict[str, Callable[[Sheets, Path], None]] = {".xlsx": write_xlsx, ".ods": write_ods}
