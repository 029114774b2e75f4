"""Writes rows as a workbook of one sheet. Text is marked as text, so no cell can become a formula."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import IO
from xml.sax.saxutils import escape

import pyarrow as pa
from odf.element import Text
from odf.namespaces import TEXTNS
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableColumn
from xlsxwriter import Workbook

from ftc_assets.errors import FtcError
from ftc_assets.exports.plain_values import as_text, tuples

MAX_XLSX_ROWS = 1_048_575
MAX_ODS_CELLS = 2_000_000
_MAX_CELL_CHARACTERS = 32_767
_FIRST_XLSX_YEAR = 1900
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0e-\x1f\ufffe\uffff]")


def write_xlsx(rows: pa.RecordBatchReader, path: Path) -> None:
    with Workbook(path, {"constant_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}) as workbook:
        sheet = workbook.add_worksheet()
        date_formats: dict[type, object] = {
            date: workbook.add_format({"num_format": "yyyy-mm-dd"}),
            datetime: workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        for column, name in enumerate(rows.schema.names):
            sheet.write_string(0, column, name)
        for number, row in enumerate(tuples(rows), 1):
            if number > MAX_XLSX_ROWS:
                raise FtcError(f"An xlsx sheet holds at most {MAX_XLSX_ROWS:,} rows. Use .csv or .parquet.")
            for column, value in enumerate(row):
                if isinstance(value, int | float | Decimal) or (
                    isinstance(value, date) and value.year >= _FIRST_XLSX_YEAR
                ):
                    sheet.write(number, column, value, date_formats.get(type(value)))
                elif len(text := as_text(value)) > _MAX_CELL_CHARACTERS:
                    raise FtcError(
                        f"{rows.schema.names[column]} has text longer than the {_MAX_CELL_CHARACTERS:,} characters "
                        "that an xlsx cell holds. Use .csv, .ods or .parquet."
                    )
                elif text:
                    sheet.write_string(number, column, text)


def write_ods(rows: pa.RecordBatchReader, path: Path) -> None:
    sheet = Table(name="Sheet1")
    sheet.get_nsprefix(TEXTNS)
    sheet.addElement(TableColumn(numbercolumnsrepeated=len(rows.schema)))
    sheet.appendChild(_Markup("".join(_ods_rows(rows))))
    document = OpenDocumentSpreadsheet()
    document.spreadsheet.addElement(sheet)
    document.save(str(path))


class _Markup(Text):  # type: ignore[misc]
    """XML that odfpy takes as it is. With an element for each cell, a register's export would take minutes."""

    def toXml(self, level: int, stream: IO[str]) -> None:  # noqa: N802
        stream.write(self.data)


def _ods_rows(rows: pa.RecordBatchReader) -> Iterator[str]:
    for number, row in enumerate(chain([rows.schema.names], tuples(rows)), 1):
        if number * len(row) > MAX_ODS_CELLS:
            raise FtcError(f"An ODS export holds at most {MAX_ODS_CELLS:,} cells. Use .xlsx, .csv or .parquet.")
        yield f"<table:table-row>{''.join(map(_ods_cell, row))}</table:table-row>"


def _ods_cell(value: object) -> str:
    if not (text := as_text(value)):
        return "<table:table-cell/>"
    if isinstance(value, bool):
        kind = f'"boolean" office:boolean-value="{text}"'
    elif isinstance(value, int | float | Decimal):
        kind = f'"float" office:value="{text}"'
    else:
        kind = f'"date" office:date-value="{text}"' if isinstance(value, date) else '"string"'
    lines = _NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", "</text:p><text:p>".join(escape(text).splitlines()))
    return f"<table:table-cell office:value-type={kind}><text:p>{lines}</text:p></table:table-cell>"
