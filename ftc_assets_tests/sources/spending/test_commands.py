import json
from datetime import date
from decimal import Decimal

import pytest

from ftc_assets_tests.sources.spending.files import HEADER, as_csv, as_xlsx, payment
from ftc_assets_tests.support.files import saved

APRIL = [payment(3, "Acme", "30000.10", "1"), payment(9, "Brill", "-0.20", "2"), payment(20, "Cole", "26000", "3")]


def add(ftc, *files, publisher="Fenshire Council"):
    assert ftc("add", "spending", *files, "--publisher", publisher).exit_code == 0
    ftc.build("spending", offline=True, only=True)


def test_parse_prints_what_it_can_read_and_explains_the_rest(ftc):
    files = saved("gifts.csv", "Date,From,Gift\n"), saved("april.csv", as_csv([HEADER, *APRIL]))
    result = ftc("parse", "spending", *files)
    first = json.loads(result.stdout.splitlines()[0], parse_float=Decimal)
    assert result.exit_code == 1
    assert "gifts.csv has no table with a supplier and an amount" in result.stderr
    assert first.items() >= {"file": "april.csv", "row": 2, "date": "2024-04-03", "amount": Decimal("30000.1")}.items()
    assert ftc.parse("spending", saved("nil.csv", "Nil return")) == []
    assert not ftc.home.exists()


def test_added_files_add_up_and_a_correction_replaces_its_original(ftc):
    corrected = as_xlsx([HEADER, *APRIL[:2], payment(20, "Cole", "62000", "3")])
    add(ftc, saved("april-corrected.xlsx", corrected), saved("april.csv", as_csv([HEADER, *APRIL])))
    add(
        ftc,
        saved("late.csv", as_csv([HEADER, payment(30, "Dunn", "1", "4")])),
        "april.csv",
        publisher="FENSHIRE council",
    )

    assert ftc.sql("SELECT publisher, sum(amount) AS total FROM payment GROUP BY ALL") == [
        {"publisher": "Fenshire Council", "total": Decimal("92000.90")}
    ]
    assert ftc.sql("SELECT file, sheet, row FROM payment WHERE supplier = 'Cole'") == [
        {"file": "april-corrected.xlsx", "sheet": "Spend", "row": 4}
    ]
    assert ftc.value("SELECT reason FROM spending_file WHERE outcome = 'duplicate'").endswith("april-corrected.xlsx.")
    assert "same period as april-corrected.xlsx" in ftc.value(
        "SELECT notes[1] FROM spending_file WHERE file = 'late.csv'"
    )
    assert ftc.value("SELECT files FROM spending_coverage") == 2


def test_publishers_never_supersede_each_other_and_currencies_stay_apart(ftc):
    file = saved("april.csv", "Date,Supplier,Amount,Currency\n3/4/24,Acme,30000,GBP\n3/4/24,Acme,50000,USD")
    add(ftc, file)
    add(ftc, saved("april.csv", file.read_text() + "\n"), publisher="HMRC")
    assert ftc.column("SELECT DISTINCT publisher FROM payment ORDER BY 1") == ["Fenshire Council", "hm-revenue-customs"]
    assert ftc.column("SELECT sum(amount) FROM payment GROUP BY currency ORDER BY currency") == [60_000, 100_000]


def test_an_undated_file_counts_once_under_any_name_and_a_nil_return_counts_each_month(ftc):
    rows = [["Supplier", "Amount"], ["Acme", Decimal(5)], ["Brill", Decimal(6)]]
    copies = [saved(name, as_csv(rows)) for name in ("april-2024.csv", "copy.csv")] + [saved("b.xlsx", as_xlsx(rows))]
    add(ftc, *copies, saved("may-2024.csv", "Nil"), saved("june-2024.csv", "Nil"))
    assert ftc.value("SELECT sum(amount) FROM payment") == 11
    assert ftc.column("SELECT month FROM spending_coverage WHERE status = 'nil'") == [
        date(2024, 5, 1),
        date(2024, 6, 1),
    ]


def test_an_unreadable_file_holds_back_no_other(ftc):
    add(ftc, saved("broken.xlsx", as_xlsx([HEADER])[:500]), saved("april.csv", as_csv([HEADER, *APRIL])))
    assert ftc.column("SELECT outcome FROM spending_file ORDER BY file") == ["payments", "unreadable"]
    assert ftc.value("SELECT count(*) FROM payment") == 3


def test_adding_needs_a_publisher_and_an_offline_run_needs_files(ftc):
    assert "--publisher NAME" in ftc("add", "spending", saved("april.csv", "Nil")).stderr
    assert "no stored files" in ftc.attempt("spending", offline=True)[0]


@pytest.mark.slow
def test_the_sample_shows_each_kind_of_month(sample):
    assert sample.value("SELECT count(DISTINCT (publisher, month)) FROM payment") == 22
    assert set(sample.column("SELECT status FROM spending_coverage")) == {"payments", "nil", "missing"}
    assert sample.column("SELECT DISTINCT file FROM superseded_payment") == ["dcr-june-2026.csv"]
