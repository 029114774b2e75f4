import io
import zipfile
from datetime import date
from decimal import Decimal
from functools import partial
from pathlib import Path

import pytest
import xlsxwriter

from ftc_assets.errors import UnreadableFileError
from ftc_assets.fetching.sample import zipped
from ftc_assets.reading.files import InputFile
from ftc_assets.sources.spending.reader import MAX_FILE_BYTES, NotSpendingError, read_return
from ftc_assets_tests.sources.spending.files import HEADER, as_csv, as_ods, as_xlsx, payment
from ftc_assets_tests.sources.spending.reading import as_html, as_spreadsheet_ml, columns, essentials, read_content

ROWS = [
    payment(3, "Tŷ Gobaith Môn", "31000.50", "1001"),
    payment(15, "Harbour, Lane & Co", "1250000.00", "1002"),
    payment(22, "Total Gas & Power", "-2500.25", "1003"),
]
WEEK = [payment(day, "Acme", "10.50") for day in range(1, 8)]
TWO_PAYMENTS = [(date(2024, 4, 3), "Acme Ltd", Decimal("1200.00")), (date(2024, 4, 15), "Brill", Decimal("-60.60"))]
WIDE = "Entity,Date,Type,Supplier,Ref,Amount\nFen,3/4/24,IT,Acme Ltd,7001,1200\n{}\nFen,15/4/24,IT,Brill,7002,-60.6\n{}"


@pytest.fixture
def read(tmp_path):
    return partial(read_content, tmp_path)


SAVED_AS = {
    "csv": lambda rows: as_csv(rows),
    "csv with a byte order mark": lambda rows: as_csv(rows, "utf-8-sig"),
    "unicode text": lambda rows: as_csv(rows, "utf-16", delimiter="\t"),
    "semicolons": lambda rows: as_csv(rows, delimiter=";"),
    "old Mac lines": lambda rows: as_csv(rows, lineterminator="\r"),
    "xlsx": as_xlsx,
    # No maintained library writes xls, so these rows were saved once.
    "xls": lambda _: Path(__file__).with_name("three_payments.xls").read_bytes(),
    "ods": as_ods,
    "SpreadsheetML": as_spreadsheet_ml,
    "HTML": as_html,
    "zip": lambda rows: zipped({"april.csv": as_csv(rows), "april.ods": as_ods(rows), "guide.pdf": b"%PDF-1.4"}),
    "csv padded with a million rows": lambda rows: as_csv(rows) + b",,,,,\r\n" * 1_000_000,
    "ods padded with a million rows": lambda rows: as_ods(rows, padding=1_048_000),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_every_format_gives_the_same_payments_whatever_the_name_says(read, save):
    result = read(save([["Spend over £25,000"], [], HEADER, *ROWS]), "return.xls")
    assert essentials(result) == [(row[1], row[3], row[5]) for row in ROWS]
    assert columns(result, "row", "transaction_number") == [(4, "1001"), (5, "1002"), (6, "1003")]


LAYOUTS = {
    "other words": "Title\nApril\nPayment Date,Vendor Name,Value\n3/4/24,Acme Ltd,1200\n15/4/24,Brill,-60.60",
    "misspelt": "PYMTDATE,SUPLIERNAME,AMMOUNT (£)\n3/4/24,Acme Ltd,1200\n15/4/24,Brill,(60.60)",
    "typed amounts": 'Date,Payee,£\n3rd April 2024,Acme Ltd," £1,200 "\n20240415,Brill,60.60-',
    "decimal commas": "Date;Supplier;Amount\n03.04.2024;Acme Ltd;1.200,00\n15.04.2024;Brill;-60,6",
    "garbled pounds": "Date,Supplier,Amount\n45385,Acme Ltd,Â£1200\n45397,Brill,-œ60.60",
    "gross over net": "Date,Supplier,Net,VAT,Total\n3/4/24,Acme Ltd,1000,200,1200\n15/4/24,Brill,-50.5,-10.1,-60.6",
    "total after VAT": (
        "Date,Supplier,Amount,VAT Amount,Total\n3/4/24,Acme Ltd,1000,200,1200\n15/4/24,Brill,-60.6,0,-60.6"
    ),
    "VAT in brackets": (
        "Date,Supplier,Amount (ex VAT),Amount (inc VAT)\n3/4/24,Acme Ltd,1000,1200\n15/4/24,Brill,-50.5,-60.6"
    ),
    "line over invoice": "Date,Supplier,Invoice Amount,Amount\n3/4/24,Acme Ltd,1139.4,1200\n15/4/24,Brill,1139.4,-60.6",
    "filled over empty": "Date,Supplier,Gross,Payment Value\n3/4/24,Acme Ltd,,1200\n15/4/24,Brill,,-60.6",
    "sterling over foreign": (
        "Date,Supplier,Amount,Currency,Amount GBP\n3/4/24,Acme Ltd,1400,EUR,1200\n15/4/24,Brill,-60.6,GBP,-60.6"
    ),
    "payment date wins": (
        "Invoice Date,Date Paid,Supplier,Amount\n1/2/24,3/4/24,Acme Ltd,1200\n1/2/24,15/4/24,Brill,-60.6"
    ),
    "names over codes": "Date,Supplier,Supplier(T),Amount\n3/4/24,7001,Acme Ltd,1200\n15/4/24,7002,Brill,-60.6",
    "supplier's other columns": (
        "Supplier Type,Supplier ID,Supplier Invoice No,Name,Date,Amount\n"
        "SME,1,A1,Acme Ltd,3/4/24,1200\nSME,2,B2,Brill,15/4/24,-60.6"
    ),
    "credit column": "Date,Supplier,Amount,Dr/Cr\n3/4/24,Acme Ltd,1200,DR\n15/4/24,Brill,60.6,CR",
    "two-row header": "Payment,Supplier,Invoice\nDate,Name,Amount\n3/4/24,Acme Ltd,1200\n15/4/24,Brill,-60.6",
    "header split below": "Date,Supplier,Expense,\n,Name,Type,Amount\n3/4/24,Acme Ltd,IT,1200\n15/4/24,Brill,IT,-60.6",
    "no amount heading": "Date,Expense type,Supplier,\n3/4/24,IT,Acme Ltd,1200.00\n15/4/24,IT,Brill,-60.6",
    "no date heading": ",Supplier,Amount\n3/4/24,Acme Ltd,1200\n15/4/24,Brill,-60.6",
    "no supplier heading": (
        "Date,Expense area,,Transaction no,Amount\n3/4/24,IT,Acme Ltd,1,1200\n15/4/24,IT,Brill,2,-60.6"
    ),
    "no header": "HMT,HMT,3/4/24,Rent,Estates,Acme Ltd,11,1200.00\nHMT,HMT,15/4/24,Rent,Estates,Brill,12,-60.60",
    "header one short": (
        "Date,Supplier,Transaction no,Amount\n3/4/24,Estates,Acme Ltd,11,1200.00\n15/4/24,Estates,Brill,12,-60.60"
    ),
    "headings swapped": (
        "Date,Supplier,Amount,Transaction no\n3/4/24,Acme Ltd,700011,1200.00\n15/4/24,Brill,700012,-60.60"
    ),
    "second table": "Date,Supplier,Amount\n3/4/24,Acme Ltd,1200\n\nAgency\nAmount,Supplier,Date\n-60.6,Brill,15/4/24",
    "month first": "Date,Supplier,Amount\n4/3/2024,Acme Ltd,1200\n4/15/2024,Brill,-60.6",
    "half turned round": "Date,Supplier,Amount\n3/4/2024,Acme Ltd,1200\n4/15/2024,Brill,-60.6",
    "bare total": "Date,Supplier,Amount\n3/4/24,Acme Ltd,1200\n15/4/24,Brill,-60.6\n,,1139.4",
    "total that disagrees": "Date,Supplier,Amount\n3/4/24,Acme Ltd,1200\n15/4/24,Brill,-60.6\n,Grand Total:,99",
    "total with a count": "Date,Supplier,Amount\n3/4/24,Acme Ltd,1200\n15/4/24,Brill,-60.6\n,2,1139.4",
    "total with a date": "Date,Supplier,Amount\n3/4/24,Acme Ltd,1200\n15/4/24,Brill,-60.6\n30/4/24,Total,1139.4",
    "total of the month": "Date,Supplier,Amount\n3/4/24,Acme Ltd,1200\n15/4/24,Brill,-60.6\nApr-24,,1139.4",
    "total first": "Date,Supplier,Amount\n,Total,1139.4\n3/4/24,Acme Ltd,1200\n15/4/24,Brill,-60.6",
    "subtotals": (
        "Date,Supplier,Amount\n3/4/24,Acme Ltd,1200\n,Acme Ltd Total,1200\n15/4/24,Brill,-60.6\n,,-60.6\nTotal,,1139.4"
    ),
    "rows without amounts": (
        "Date,Supplier,Amount\n3/4/24,Acme Ltd,1200\n4/4/24,B, - \n5/4/24,C,#DIV/0!\n15/4/24,Brill,-60.6\nNotes: none"
    ),
    "debits and credits": "Date,Supplier,Debit,Credit\n3/4/24,Acme Ltd,1200,\n15/4/24,Brill,,60.6\n,Total,1200,60.6",
    "refunds beside zeros": "Date,Supplier,Payments,Refunds\n3/4/24,Acme Ltd,1200,0\n15/4/24,Brill,0.00,-60.6",
    "abbreviated supplier": "Date,Supp ID,Supp ID(T),Amount\n3/4/24,71,Acme Ltd,1200\n15/4/24,72,Brill,CR 60.6",
    "supplier over provider": "Date,Provider,Supplier,Amount\n3/4/24,Fen,Acme Ltd,1200\n15/4/24,Fen,Brill,-60.6",
    "unknown supplier heading": (
        "Date,Expense area,Client,Transaction no,Amount\n3/4/24,IT,Acme Ltd,1,1200\n15/4/24,IT,Brill,2,-60.6"
    ),
    "unknown amount heading": "Date,Supplier,Ref,Charge\n3/4/24,Acme Ltd,1,1200.00\n15/4/24,Brill,2,-60.60",
    "month first across a repeated header": (
        "Date,Supplier,Amount\n4/3/24,Acme Ltd,1200\nDate,Supplier,Amount\n4/15/24,Brill,-60.6"
    ),
    "no heading for the reference": "Date,Supplier,Amount\n3/4/24,Acme Ltd,700011,1200.00\n15/4/24,Brill,700012,-60.60",
    "supplier and amount swapped": "Date,Amount,Supplier\n3/4/24,Acme Ltd,1200.00\n15/4/24,Brill,-60.60",
    "spaces after commas": '"Date", "Supplier", "Amount"\n"3/4/24", "Acme Ltd", "1,200"\n"15/4/24", "Brill", "-60.6"',
    "all in one column": 'Date,Ref,Supplier,Amount;;\n"3/4/24,1,Acme Ltd,""1,200""";;\n15/4/24,2,Brill,-60.6;;',
    "report details above": (
        "Run date,3/5/24,Total,1139.40\nDate,Supplier,Amount\n03-APR-24 00.00.00,Acme Ltd,1200\n15/4/24,Brill,-60.6"
    ),
    "payer filled down": (
        "Department,Entity,Date,Supplier,Amount\nDH,Fen,3/4/24,Acme Ltd,1200\nDH,Fen,,,1200\n"
        "DH,Fen,15/4/24,Brill,-60.6\nDH,Fen,30/4/24,,1139.4\nDH,Fen,,,0.00"
    ),
    "subtotals of one row": (
        "Entity,Date,Type,Supplier,Ref,Amount\nFen,3/4/24,IT,Acme Ltd,1,1200\n,,,Acme Ltd,,1200\n"
        "Fen,15/4/24,IT,Brill,2,-60.6\nFen,15/4/24,,Brill Total,,-60.6\n,,,Check,,0"
    ),
    "VAT renamed": "Date,Supplier,Net Value,Amount of VAT\n3/4/24,Acme Ltd,1200,240\n15/4/24,Brill,-60.6,-12.12",
    "codes that sound like money": (
        "Date,Supplier,Expenditure,Net Amount\n3/4/24,Acme Ltd,4102,1200\n15/4/24,Brill,4107,-60.6"
    ),
    "lettered codes": "Date,Supplier,Supplier(T),Amount\n3/4/24,ACME1,Acme Ltd,1200\n15/4/24,BRIL1,Brill,-60.6",
    "paid on": "Invoice Date,Payment run,Supplier,Amount\n1/2/24,3/4/24,Acme Ltd,1200\n1/2/24,15/4/24,Brill,-60.6",
    "a sheet of versions": as_xlsx(
        Spend=[["Date", "Supplier", "Amount"], *TWO_PAYMENTS], Log=[[Decimal("1.1"), date(2024, 5, 3), "AB", "First"]]
    ),
    "page numbers": WIDE.format("Printed,3/5/24,,,Page,1", "Fen,3/5/24,,,,2"),
    "page number as a supplier's": "Date,Supplier,Amount\n3/4/24,Acme Ltd,1200\n15/4/24,Brill,-60.6\n3/5/24,Page,1",
    "page of pages, and a count": WIDE.format(",3/5/24,,,,Page 1 of 2", "Report,,Rows selected,,,2"),
    "column numbers": "Date,Supplier,Amount\n(1),(2),(3)\n3/4/24,Acme Ltd,1200\n15/4/24,Brill,-60.6",
    "opening balance": "Date,Supplier,Amount\n1/4/24,Balance b/f,9.50\n3/4/24,Acme Ltd,1200\n15/4/24,Brill,-60.6",
    "notes below the total": WIDE.format("", ",,,Total,,1139.4\n,,,Last month,,900.50"),
    "subtotals filled in": WIDE.format("Fen,3/4/24,Invoice total,Acme Ltd,7001,1200", "Fen,15/4/24,,Brill,Sum:,-60.6"),
    "subtotals by number": WIDE.format(",,,,7001,1200", ",,,Brill,7002,-60.6"),
    "names under an unknown heading": "Date,Supplier ID,Party,Amount\n3/4/24,71,Acme Ltd,1200\n15/4/24,72,Brill,-60.6",
    "names far from codes": "Supplier,Date,Client,Amount\nAC001,3/4/24,Acme Ltd,1200\nBR001,15/4/24,Brill,-60.6",
    "names beside short names": "Date,Supplier,Name,Amount\n3/4/24,ACM,Acme Ltd,1200\n15/4/24,BRI,Brill,-60.6",
    "supplier's town": "Date,Supplier's town,Name,Amount\n3/4/24,Ely,Acme Ltd,1200\n15/4/24,Ely,Brill,-60.6",
    "a sector": "Date,Supplier sector,Company,Amount\n3/4/24,Private,Acme Ltd,1200\n15/4/24,Public,Brill,-60.6",
    "VAT with a plus sign": "Date,Supplier,Amount + VAT\n3/4/24,Acme Ltd,1200\n15/4/24,Brill,-60.6",
    "due date": "Date payment due,Date,Supplier,Amount\n1/6/24,3/4/24,Acme Ltd,1200\n1/6/24,15/4/24,Brill,-60.6",
    "CR under no heading": "Date,Supplier,Amount,\n3/4/24,Acme Ltd,1200,\n15/4/24,Brill,60.6,CR",
    "a copy with fewer columns": as_xlsx(
        Full=[["Date", "Supplier", "Amount", "Ref"], *([*row, "7001"] for row in TWO_PAYMENTS)],
        Short=[["Date", "Supplier", "Amount"], *TWO_PAYMENTS],
    ),
    "stray quotation mark": 'Date,Supplier,Amount,Item\n3/4/24,Acme Ltd,1200,"A" set\n15/4/24,Brill,-60.6,24" TV',
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_an_untidy_layout_gives_the_same_payments(read, text):
    assert essentials(read(text)) == TWO_PAYMENTS


DOUBTS = {
    "which is not clearly a number": 'Date,Supplier,Amount\n3/4/24,Acme,"25,000,00"\n4/4/24,Brill,10.50',
    "thousands or decimals": "Date;Supplier;Amount\n3/4/24;Acme;25.000",
    "two columns that could be the amount": "Date,Supplier,Amount,Amount\n3/4/24,Acme,100,900\n4/4/24,Brill,700,20",
    "'Fee amount' and 'Grant amount'": "Date,Supplier,Fee amount,Grant amount\n3/4/24,Acme,100,\n4/4/24,Brill,,20",
    "both a payment and a credit": "Date,Supplier,Debit,Credit\n3/4/24,Acme,100,20",
    "row 3 that are out of line": (
        "Date,Supplier,Ref,Amount\n3/4/24,Acme,1,10.50\n4/4/24,Brill, Son,2,20.50\n5/4/24,C,3,1.5"
    ),
    "row 2 that are out of line": "Date,Supplier,Amount\n3/4/24,Acme,25,000.00\n4/4/24,Brill,20.50\n5/4/24,Cole,3.50",
    "row 9 that are out of line": (
        "Date,Supplier,Ref,Amount,Notes\n" + "3/4/24,Acme,700011,10.50,\n" * 7 + "4/4/24,Brill, Son,700012,20.50\n"
    ),
    "clearly the supplier": "Organisation,Date,Client,Amount\n" + "Fen Agency,3/4/24,Acme,10.50\n" * 3,
    "their sign is unclear": "Date,Supplier,Amount,Credit\n" + "3/4/24,Acme,100,100\n" * 3,
    "row 3, which could be a payment or a total": (
        "Entity,Date,Type,Supplier,Ref,Amount\nFen,3/4/24,IT,Acme,1,9\n,,,Brill,,5\nFen,4/4/24,IT,Brill,2,5"
    ),
    "never closed": 'Date,Supplier,Amount\n3/4/24,"Acme,100\n4/4/24,Brill,200\n',
    "incomplete": "Date,Supplier,Amount,Description\n3/4/24,Acme,100,Rent\n4/4/24,Brill,20",
    "in thousands": "Date,Supplier,Amount £'000\n3/4/24,Acme,100",
    "'£000s', so": "Date,Supplier,Amount\n,,£000s\n3/4/24,Acme,100",
    "'All figures in thousands', so": "All figures in thousands\nDate,Supplier,Amount\n3/4/24,Acme,100",
    "hidden sheet 'Workings'": as_xlsx(Spend=[HEADER, *ROWS], Workings=[HEADER, *WEEK], hidden="Workings"),
    "below its total, on row 4": "Date,Area,Supplier,Amount\n3/4/24,IT,Acme,100\n,,Total,100\n,Less,Redacted,-20",
    "rows of their own": "Date,Supplier,Amount\n,Acme,\n3/4/24,,100\n,Brill,\n4/4/24,,20",
    "little but an amount on row 3": "Date,Supplier,Amount\n3/4/24,Acme,100\n,,55\n4/4/24,Brill,20",
    "'20.50 including VAT' as the amount": "Date,Supplier,Amount\n3/4/24,Acme,100\n4/4/24,Brill,20.50 including VAT",
    "row 4 that are out of line": "Date,Supplier,Ref,Amount\n" + "3/4/24,Acme,7001,10.50\n" * 2 + "4/4/24,B,20.50,7002",
    "a payment or a total": "Date,Area,Supplier,Amount\n3/4/24,IT,Acme,100\n,Estates,,55\n4/4/24,IT,Brill,20",
    "clearly the amount": "Date,Expense type,Supplier,Somme,TVA\n3/4/24,IT,Acme,100.50,20.10",
    "looks like a payment on row 2": "Jour,Fournisseur,Objet,Somme\n3/4/24,Acme,Loyer,100.50",
    "none that can be read": "Date,Supplier,Amount\n3/4/24,Acme,\n4/4/24,Brill,",
    "too large to be a payment": "Date,Supplier,Amount\n3/4/24,Acme,4.72E+21",
    "same payments on two sheets": as_xlsx(One=[HEADER, *WEEK[:-1]], Two=[HEADER, *WEEK[1:]]),
    "is empty": "",
    "broken or incomplete": as_xlsx([HEADER, *ROWS])[:900],
}


@pytest.mark.parametrize(("cause", "content"), DOUBTS.items(), ids=DOUBTS)
def test_a_file_in_doubt_is_refused_with_the_cause(read, cause, content):
    with pytest.raises(UnreadableFileError, match=rf"^return\.csv .*{cause}") as refusal:
        read(content)
    assert not isinstance(refusal.value, NotSpendingError)


@pytest.mark.parametrize(
    "text",
    [
        "Date,Supplier,Amount\n",
        "Date,Supplier,Amount\nNIL RETURN,,\n",
        "Entity,Date,Supplier,Amount\nFen Agency,Apr-24,Nil return,0.00\n",
        "Entity,Date,Supplier,Amount\nFen Agency,30/04/2024,N/A,-\n,,Total,0\n",
        "Entity,Date,Supplier,Amount\nThere were no payments over £25k in April 2024,,,\n",
        'Fen Agency\n"There was no expenditure over £25,000 in April 2024."',
        'Spend over,"£25,000"\nNo transactions this month',
        "Nil",
        "The Agency did not make any payments over £25,000",
        "Entity,Date,Supplier,Amount\nFen Agency,Apr-24,No £25k+ transactions,\n",
        "Entity,Date,Supplier,Amount\nFen Agency,30/04/2024,N/A,0.00\n",
    ],
)
def test_a_nil_return_has_no_payments(read, text):
    assert len(read(text).payments) == 0


@pytest.mark.parametrize(
    "text",
    [
        "<!DOCTYPE html><html><body>Page not found</body></html>",
        "%PDF-1.4",
        "Gifts received\nDate,From,Gift,Value\nNil return",
        "Name,Date,Destination,Purpose,Total cost\nA Minister,3/4/24,Leeds,Visit,120.50",
        "Supplier,Description,Start date,End date,Contract value\nAcme,Rent,3/4/24,3/4/25,120.50",
        "Supplier,Contract start,Contract end,Total value\nAcme,3/4/24,3/4/25,120.50",
        "Name,Grade,Job title,Salary cost\nA Person,SCS1,Director,90000",
        "Date,Supplier,Amount\n#REF!,#REF!,#REF!",
        "Invoices received,1318\nInvoices paid,1175",
    ],
)
def test_another_kind_of_file_is_not_spending(read, text):
    with pytest.raises(NotSpendingError):
        read(text)


def test_identical_small_undated_and_redacted_lines_all_count(read):
    text = "Date,Area,Type,Supplier,Amount\n" + "3/4/24,IT,Fee,Acme,5\n" * 2 + ",IT,Fee,REDACTED,7\n4/4/24,IT,Fee,,0\n"
    assert columns(read(text), "month", "supplier", "amount", "redacted") == [
        (date(2024, 4, 1), supplier, amount, supplier == "REDACTED")
        for supplier, amount in [("Acme", 5), ("Acme", 5), ("REDACTED", 7), (None, 0)]
    ]


def test_lines_that_do_not_repeat_the_date_above_all_count(read):
    rest = ",,,Acme,701,50\n,,,Brill,702,100\n,,,Total Media Ltd,70003,7\n,,,April,4,207"
    text = "Entity,Date,Expense type,Supplier,Ref,Amount\nFen,3/4/24,IT,Acme,701,50\n" + rest
    assert read(text).payments["amount"].to_pylist() == [50, 50, 100, 7]


def test_a_line_with_only_a_reference_and_an_amount_counts(read):
    text = "Date,Supplier,Transaction no,Amount\n3/4/24,Acme,700011,100\n,,700012,55"
    assert columns(read(text), "amount") == [(100,), (55,)]


def test_a_sheet_of_undated_amounts_beside_the_payments_is_refused_by_name(read):
    with pytest.raises(UnreadableFileError, match="no dates on sheet 'Limits'"):
        read(as_xlsx(April=[HEADER, *ROWS], Limits=[["Supplier", "Value"], ["Acme", 500000], ["Brill", 75000]]))


def test_a_ditto_mark_is_the_supplier_above(read):
    result = read('Date,Supplier,Amount\n3/4/2024,Acme,30000\n4/4/2024,"""",40000\n5/4/2024,ditto,1.23E+07')
    assert columns(result, "supplier", "amount") == [("Acme", 30_000), ("Acme", 40_000), ("Acme", 12_300_000)]
    assert "the publisher rounded" in result.notes[0]


def test_every_sheet_counts_but_a_pivot_table_does_not(read):
    pivot = [["Supplier", "Sum of Amount"], *([row[3], row[5]] for row in ROWS), ["Grand Total", Decimal("1278500.25")]]
    result = read(as_xlsx(Notes=[["Read me"]], One=[HEADER, ROWS[0]], Two=ROWS[1:], Pivot=pivot))
    assert columns(result, "sheet", "row") == [("One", 2), ("Two", 1), ("Two", 2)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Supplier,Amount,Currency\nA,30000,GBP\nB,50000,usd", ["GBP", "USD"]),
        ("Supplier,Amount\nA,£30000\nB,$50000\nC,€5\nD,5 CHF", ["GBP", "USD", "EUR", "CHF"]),
        ("Supplier,Amount (EUR)\nA,30000", ["EUR"]),
        ("Supplier,Amount in sterling,Currency\nA,30000,USD", ["GBP"]),
        ("Supplier,Amount\nA,$30000\nB,$5", ["GBP", "GBP"]),
    ],
)
def test_each_payment_keeps_its_currency(read, text, expected):
    assert read(text).payments["currency"].to_pylist() == expected


def test_the_title_settles_dates_that_work_either_way(read):
    text = "Date,Supplier,Amount\n04/03/2024,Acme,1\n04/09/2024,Brill,2"
    assert columns(read(text, "april-2024.csv"), "date") == [(date(2024, 4, 3),), (date(2024, 4, 9),)]
    assert columns(read(text), "date") == [(date(2024, 3, 4),), (date(2024, 9, 4),)]


@pytest.mark.parametrize(
    "days",
    [
        "030424 090424 150424 300424",
        "30424 90424 150424 300424",
        "3042024 9042024 15042024 30042024",
        "40324 40924 41524 43024",
        "240403 240409 240415 240430",
        "24-04-03 24-04-09 24-04-15 24-04-30",
        "45,385 45,391 45,397 45,412",
    ],
)
def test_the_whole_column_shows_how_its_short_dates_are_spelt(read, days):
    result = read(as_csv([["Date", "Supplier", "Amount"], *([day, "Acme", "1.50"] for day in days.split())]))
    assert result.payments["date"].to_pylist() == [date(2024, 4, day) for day in (3, 9, 15, 30)]


@pytest.mark.parametrize(("cell", "day"), [("201106", None), ("41012", date(2012, 4, 13))])
def test_a_year_and_month_or_a_day_count_is_not_taken_for_a_short_date(read, cell, day):
    assert columns(read(f"Date,Supplier,Amount\n{cell},Acme,1.50"), "date") == [(day,)]


def test_a_name_or_date_merged_down_belongs_to_each_row(read):
    with xlsxwriter.Workbook(content := io.BytesIO()) as workbook:
        sheet = workbook.add_worksheet()
        for cells, text in {"A1:A2": "Date", "B1:B2": "Supplier", "A3:A4": "3/4/24", "B3:B4": "Acme"}.items():
            sheet.merge_range(cells, text)
        sheet.write_column("C1", ["Gross", "amount", 100, 55])
    assert essentials(read(content.getvalue())) == [(date(2024, 4, 3), "Acme", amount) for amount in (100, 55)]


def test_a_workbook_of_errors_is_not_a_nil_return(read):
    with xlsxwriter.Workbook(content := io.BytesIO()) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row("A1", HEADER)
        sheet.write_formula("F2", "=#REF!", value="#REF!")
    with pytest.raises(NotSpendingError, match="spreadsheet errors"):
        read(content.getvalue())


def test_a_reference_with_a_point_is_not_taken_for_the_amount(read):
    text = "Date,Supplier,Transaction number,Amount\n3/4/24,Acme,5.1E+09,30000\n4/4/24,Brill,1001.1,26000"
    assert read(text).payments["amount"].to_pylist() == [30000, 26000]


def test_columns_that_were_not_read_are_reported(read):
    assert read("Date,Supplier,Amount,Project code\n3/4/24,Acme,1,P1").unread_columns == ["Project code"]


def test_a_file_past_the_limits_is_refused(read, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(UnreadableFileError, match="larger than the limit of 64 MB"):
        read_return(InputFile.at(tmp_path / "huge.csv"))
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.getinfo("xl/workbook.xml").file_size = 2**30
    with pytest.raises(UnreadableFileError, match="unpacks to more than the limit"):
        read(packed.getvalue())
    with xlsxwriter.Workbook(sparse := io.BytesIO()) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", "Supplier")
        sheet.write("XFD1048576", "x")
    with pytest.raises(UnreadableFileError, match="span more than the limit"):
        read(sparse.getvalue())
