import io
import struct
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from ftc_assets.errors import UnreadableFileError
from ftc_assets.fetching.sample import SAMPLE_FOLDER
from ftc_assets.reading import workbooks
from ftc_assets.reading.files import InputFile
from ftc_assets.reading.sheets import read_sheets

CELL = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
FIRST_ROW = f"<table:table-row>{CELL.format('Name')}</table:table-row>"
EMPTY_CELLS = '<table:table-cell table:number-columns-repeated="{}"/>'
EMPTY_ROWS = '<table:table-row table:number-rows-repeated="{}"><table:table-cell/></table:table-row>'


def zipped(members):
    with zipfile.ZipFile("book", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return InputFile.at(Path("book"))


def ods(*sheets):
    tables = "".join(f'<table:table table:name="S{n}">{rows}</table:table>' for n, rows in enumerate(sheets))
    content = f"<office:document-content><office:body>{tables}</office:body></office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def far_cell(row, column):
    last_row = f"<table:table-row>{EMPTY_CELLS.format(column - 1)}{CELL.format('x')}</table:table-row>"
    return FIRST_ROW + EMPTY_ROWS.format(row - 2) + last_row


def xlsx(rows):
    """Its declared size is one cell."""
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        book.add_worksheet().write("A1", 1)
    with zipfile.ZipFile(buffer) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    return zipped(members | {sheet: members[sheet].replace("</sheetData>", f"{rows}</sheetData>")})


def xlsb(row, column):
    records = struct.pack("<BBI", 0, 4, row) + struct.pack("<BBIId", 5, 16, column, 0, 1.0)
    return zipped({"xl/workbook.bin": b"", "xl/worksheets/sheet1.bin": records})


TOO_LARGE = {
    "ods": lambda: ods(far_cell(1_048_003, 90)),
    "ods, over many sheets": lambda: ods(*[far_cell(1_000_000, 20)] * 40),
    "ods, in spaces": lambda: ods(FIRST_ROW.replace("Name", '<text:s text:c="2000000000"/>')),
    "xlsx": lambda: xlsx('<row r="1048003"><c r="XFD1048003"><v>1</v></c></row>'),
    "xlsx, wide and long apart": lambda: xlsx(
        '<row><c r="IV2"><v>1</v></c></row><row><c r="A999999"><v>1</v></c></row>'
    ),
    "xlsx, without references": lambda: xlsx(f'<row r="1048003">{"<c/>" * 89}<c><v>1</v></c></row>'),
    "xlsb": lambda: xlsb(1_048_003, 16_000),
}


@pytest.mark.parametrize("make", TOO_LARGE.values(), ids=TOO_LARGE)
def test_a_far_off_cell_is_refused_before_the_workbook_is_opened(make, monkeypatch):
    monkeypatch.delattr(workbooks, "CalamineWorkbook")
    with pytest.raises(UnreadableFileError, match="more than the limit of 30,000,000 cells"):
        read_sheets(make())


def test_empty_cells_to_the_edge_of_a_sheet_do_not_count():
    padded = FIRST_ROW.replace("</table:table-row>", f"{EMPTY_CELLS.format(16_383)}</table:table-row>")
    assert read_sheets(ods(padded * 2000 + EMPTY_ROWS.format(1_046_000)))[0].rows == [["Name"]] * 2000
    assert read_sheets(xlsx('<row r="1048576"><c r="XFD1048576" s="0"/></row>'))[0].rows == [["1"]]


@pytest.mark.slow
def test_an_endless_row_is_refused_in_a_sentence(ftc):
    rows = next((SAMPLE_FOLDER / "companies").glob("*.csv")).read_bytes()
    zipped({"BasicCompanyData.csv": rows + b"a" * 110 * 2**20})
    process = ftc.spawn("parse", "companies", "book")
    assert process.communicate()[0] == "companies: BasicCompanyData.csv has a row longer than the limit of 1 MB.\n"
    assert process.returncode == 1
