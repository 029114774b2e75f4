"""Reading an invented spending file, and checking the account that is given of it."""

from datetime import date
from decimal import Decimal
from html import escape

from ftc_assets.reading.files import InputFile, Kind
from ftc_assets.reading.markup_sheets import markup_sheets
from ftc_assets.reading.sheets import read_sheets
from ftc_assets.sources.spending.reader import read_return


def read_content(folder, content, name="return.csv", **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    file = InputFile.at(folder / name)
    result = read_return(file, **options)
    if len(file.unpacked()) == 1:
        assert_every_row_is_accounted_for(file, result)
    return result


def assert_every_row_is_accounted_for(file, result):
    sheets = markup_sheets(file) if file.kind is Kind.MARKUP else read_sheets(file)
    with_content = [
        (sheet.name, number) for sheet in sheets for number, row in enumerate(sheet.rows, 1) if "".join(row).strip()
    ]
    accounted = [*columns(result, "sheet", "row"), *left_out(result, "sheet", "row")]
    assert sorted((sheet or "", row) for sheet, row in accounted) == sorted(with_content)


def columns(result, *names):
    return list(zip(*(result.payments[name].to_pylist() for name in names), strict=True))


def left_out(result, *names):
    return list(zip(*(result.left_out[name].to_pylist() for name in names), strict=True))


def essentials(result):
    return columns(result, "date", "supplier", "amount")


def as_spreadsheet_ml(rows):
    """As Excel writes it, with empty rows and cells skipped."""

    def cell(column, value):
        kind = {date: "DateTime", Decimal: "Number"}.get(type(value), "String")
        text = f"{value}T00:00:00.000" if kind == "DateTime" else escape(str(value))
        return f'<Cell ss:Index="{column}"><Data ss:Type="{kind}">{text}</Data></Cell>' if value != "" else ""

    lines = "".join(
        f'<Row ss:Index="{number}">{"".join(cell(*numbered) for numbered in enumerate(row, 1))}</Row>'
        for number, row in enumerate(rows, 1)
        if row
    )
    office = "urn:schemas-microsoft-com:office:spreadsheet"
    return (
        f'<?xml version="1.0"?><Workbook xmlns="{office}" xmlns:ss="{office}">'
        f'<Worksheet ss:Name="Spend"><Table>{lines}</Table></Worksheet></Workbook>'
    ).encode()


def as_html(rows):
    lines = "\n".join(f"<tr>{''.join(f'<td><b>{escape(str(cell))}</b>&nbsp;' for cell in row)}" for row in rows)
    return f"<html><body><table>{lines}</table></body></html>".encode()
