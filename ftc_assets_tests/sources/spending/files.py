"""Invented spending files, in each format that publishers use."""

import csv
import io
from datetime import date
from decimal import Decimal

import xlsxwriter
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

HEADER = ["Entity", "Date", "Expense type", "Supplier", "Transaction number", "Amount"]


def payment(day, supplier, amount, reference="", month=4):
    return ["Fen Agency", date(2024, month, day), "Services", supplier, reference, Decimal(amount)]


def as_csv(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    typed = ([f"{cell:%d/%m/%Y}" if isinstance(cell, date) else cell for cell in row] for row in rows)
    csv.writer(text, **dialect).writerows(typed)
    return text.getvalue().encode(encoding)


def as_xlsx(rows=None, hidden=None, **sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "dd/mm/yyyy", "in_memory": True}) as workbook:
        for name, sheet_rows in (sheets or {"Spend": rows}).items():
            sheet = workbook.add_worksheet(name)
            if name == hidden:
                sheet.hide()
            for number, row in enumerate(sheet_rows):
                sheet.write_row(number, 0, row)
    return buffer.getvalue()


def as_ods(rows, padding=0):
    document, table = OpenDocumentSpreadsheet(), Table(name="Spend")
    for row in rows:
        table.addElement(line := TableRow())
        for value in row:
            line.addElement(_ods_cell(value))
    if padding:
        table.addElement(line := TableRow(numberrowsrepeated=padding))
        line.addElement(TableCell(numbercolumnsrepeated=16384))
    document.spreadsheet.addElement(table)
    document.write(buffer := io.BytesIO())
    return buffer.getvalue()


def _ods_cell(value):
    if isinstance(value, date):
        return TableCell(valuetype="date", datevalue=value.isoformat())
    if isinstance(value, Decimal):
        return TableCell(valuetype="float", value=str(value))
    cell = TableCell(valuetype="string")
    cell.addElement(P(text=value))
    return cell
