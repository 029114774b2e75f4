"""Columns are known by their headings and their cells together, and so are months."""

from datetime import date
from decimal import Decimal
from functools import partial

import pytest

from ftc_assets_tests.sources.spending.files import as_csv
from ftc_assets_tests.sources.spending.reading import columns, essentials, read_content

NAMES = ["Ash Ltd", "Redacted", "Elm House", "Oak & Co", "Fir Care Limited", "Yew Farm", "Ivy Taxis", "Bay plc"]
ROWS = [
    {
        "payer": "Fenshire Council",
        "area": ["Adult Care", "Highways", "Council Tax"][day % 3],
        "code": f"S{700 + day % 8}",
        "name": NAMES[day % 8],
        "number": f"{5100000 + day * 7}",
        "day": date(2024, 4, day),
        "count": f"{45382 + day}.25",
        "amount": Decimal(f"{day * 137}.{day + 10}"),
        "text": f"Works at site {day}",
        "blank": "",
    }
    for day in range(1, 31)
]


@pytest.fixture
def read(tmp_path):
    return partial(read_content, tmp_path)


def table(header, cells):
    return as_csv([*([header.split(",")] if header else []), *([row[key] for key in cells.split()] for row in ROWS)])


LEDGERS = {
    "Updated,TransNo,Amount,Ap/Ar ID,Ap/Ar ID(T),Text": "count number amount code name text",
    "Supplier ID,Supplier ID(T),Amount,Payment Date,TRANS NOS": "code name amount day number",
    "NAME VEND,Inv Transaction,AMT LINE,ISSUED DATE": "name number amount day",
    "Creditor Account,Date,Our Ref,Net": "name day number amount",
    "Body Name,Service Area,,,,,,Category": "payer area code name number day amount text",
    "Supplier,please check these for redaction before we publish,Date,Trans,Amount": "blank name day number amount",
    "Supplier,names are as at that date,Paid,Voucher,Amount": "blank name day number amount",
    "Supplier ID,ask Jo about these,Date,Voucher,Amount": "blank name day number amount",
    "Organisation Name,Effective Date,Name,Document,Paid,Value": "payer blank name number count amount",
    "Supplier,Expense area,Date,Transaction number,Amount": "area name day number amount",
    "Dyddiad,Cyflenwr,Disgrifiad,Swm,": "day name text amount number",
    "Auth,Dir,Who,When,How much,": "payer area name count amount number",
    "Date,Supplier Name,Reference,2024/25": "day name number amount",
    "": "day area number amount code name text",
}


@pytest.mark.parametrize(("header", "cells"), LEDGERS.items(), ids=LEDGERS)
def test_an_unfamiliar_ledger_gives_the_same_payments(read, header, cells):
    result = read(table(header, cells))
    assert essentials(result) == [(row["day"], row["name"], row["amount"]) for row in ROWS]
    assert columns(result, "transaction_number") == [(row["number"],) for row in ROWS]


def test_free_text_and_a_councils_department_find_their_places(read):
    result = read(table("Department,Supplier,Text,Amount", "area name text amount"))
    assert columns(result, "entity", "expense_area", "description")[0] == (None, "Highways", "Works at site 1")


def test_the_payers_own_code_is_not_the_supplier(read):
    result = read(
        table("company,codedsupplier,Date,Line Amount", "payer code day amount").replace(b"Fenshire Council", b"FC")
    )
    assert columns(result, "supplier") == [(row["code"],) for row in ROWS]
    assert "codes and not their names" in result.notes[0]


@pytest.mark.parametrize(("cells", "note"), [("blank", "None of its payments has"), ("payer", "the same supplier")])
def test_suppliers_that_are_all_missing_or_all_one_are_noted(read, cells, note):
    assert note in read(table("Supplier,Date,Amount", f"{cells} day amount")).notes[0]


def test_a_transaction_number_is_the_same_after_a_program_has_taken_it_for_a_figure(read):
    assert columns(read("Supplier,Transaction number,Amount\nAcme,700011.0,5.50\n"), "transaction_number") == [
        ("700011",)
    ]


def test_one_number_for_every_supplier_is_no_transaction_number(read):
    result = read(table("Supplier,Transaction number,Amount", "name payer amount").replace(b"Fenshire Council", b"0"))
    assert result.payments["transaction_number"].null_count == len(ROWS)


@pytest.mark.parametrize(
    ("heading", "cell", "name", "month"),
    [
        ("Period", "202401", "april-2024.csv", (2024, 4)),
        ("Period", "202501", "april-2024.csv", (2024, 4)),
        ("Period", "202401", "january-2024.csv", (2024, 1)),
        ("Period", "202410", "return.csv", (2025, 1)),
        ("Period", "202413", "return.csv", (2025, 3)),
        ("Month", "202410", "return.csv", (2024, 10)),
        ("Month", "May", "q1-2024-25.csv", (2024, 5)),
        ("Period", "1", "april-2024.csv", (2024, 4)),
    ],
)
def test_a_period_is_read_as_the_file_shows_it_to_be_meant(read, heading, cell, name, month):
    result = read(f"{heading},Supplier,Amount\n{cell},Acme,10.50\n{cell},Brill,7.25\n", name)
    assert columns(result, "date", "month") == [(None, date(*month, 1))] * 2
    assert result.period.months().count(date(*month, 1)) == 1


@pytest.mark.parametrize(
    ("cell", "day"),
    [
        ("03/04/99", date(1999, 4, 3)),
        ("03/04/2204", date(2204, 4, 3)),
        ("03/04/1924", date(1924, 4, 3)),
        ("03/04/2062", date(2062, 4, 3)),
        ("03/04/2014", date(2014, 4, 3)),
    ],
)
def test_a_stray_date_stands_but_is_noted_and_kept_out_of_the_period(read, cell, day):
    result = read(table("Date,Supplier,Amount", "day name amount") + f"{cell},Acme,5.50\n".encode())
    assert columns(result, "date", "month", "stray_date")[-2:] == [
        (date(2024, 4, 30), date(2024, 4, 1), False),
        (day, date(2024, 4, 1), True),
    ]
    assert result.period.sole_month == date(2024, 4, 1)
    assert cell in result.notes[0]


def test_dates_that_are_all_astray_are_not_turned_into_other_years(read):
    lines = "".join(f"{day:02}/02/29,Acme,10.50\n" for day in range(5, 21))
    result = read(f"Date,Supplier,Amount\n{lines}", "february-2025.csv")
    assert columns(result, "date", "month") == [(date(2029, 2, day), date(2025, 2, 1)) for day in range(5, 21)]
    assert "far from the file's period" in result.notes[0]


def test_a_file_of_many_years_has_no_strays(read):
    lines = "".join(f"03/04/{year},Acme,10.50\n" for year in range(2010, 2025))
    assert not read(f"Date,Supplier,Amount\n{lines}").notes


def test_dates_outside_the_titled_period_are_noted(read):
    assert "June 2024" in read(table("Date,Supplier,Amount", "day name amount"), "june-2024.csv").notes[0]
