"""The tables, the site and the report agree on which months are there, and on what became of each row."""

import csv
import re
from datetime import date
from decimal import Decimal

import pytest
from bs4 import BeautifulSoup

from ftc_assets_tests.sources.spending.files import as_csv
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.website import Site

HEADER = ["Date", "Supplier", "Amount"]


def lines(year, month, count, firm="Firm"):
    return [
        [date(year, month, 1 + n), f"{firm} {chr(65 + n)} Ltd", Decimal(f"{n + 1}{month:02}.07")] for n in range(count)
    ]


MAY = lines(2024, 5, 20)
STRAYS = [[date(year, 5, 3), "Stray Ltd", Decimal(7)] for year in (1924, 2062)]
FILES = {
    "Fen": {
        "november-2023.csv": [HEADER, *lines(2023, 11, 20)],
        "april-2024.csv": [HEADER, *lines(2024, 4, 20)],
        "may-2024.csv": [HEADER, *MAY, *STRAYS],
        "may-2024-revised.csv": [["Spend"], HEADER, *MAY, *STRAYS, ["", "Total", sum(row[2] for row in MAY) + 14]],
        # By invoice date: June has no file, but has lines in July's and August's.
        "july-2024.csv": [HEADER, *lines(2024, 6, 2, "Late"), *lines(2024, 7, 20)],
        "august-2024.csv": [HEADER, *lines(2024, 6, 4, "Later"), *lines(2024, 7, 8, "Late"), *lines(2024, 8, 10)],
    },
    "Undated": {
        f"{month}-payments.csv": [HEADER[1:], ["Rent Ltd", Decimal(900)], [f"Firm {month} Ltd", Decimal(5)]]
        for month in ("2011-10", "2011-11", "2011-12", "2012-01")
    },
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("coverage")
    ftc = Ftc(folder / "store")
    for publisher, files in FILES.items():
        for name, rows in files.items():
            (folder / name).write_bytes(as_csv(rows))
        assert ftc("add", "spending", *(folder / name for name in files), "--publisher", publisher).exit_code == 0
    ftc.build("spending", offline=True)
    return ftc


def statuses(ftc, publisher):
    months = ftc.sql("FROM spending_coverage WHERE publisher = $publisher", publisher=publisher)
    return {f"{row['month']:%Y-%m}": row["status"] for row in months}


def test_a_month_with_only_late_lines_is_partial_and_a_missing_one_has_none(store):
    gaps = {month: status for month, status in statuses(store, "Fen").items() if status != "payments"}
    assert gaps == dict.fromkeys(("2023-12", "2024-01", "2024-02", "2024-03"), "missing") | {"2024-06": "partial"}


def test_an_undated_file_is_placed_by_a_name_like_its_neighbours(store):
    assert statuses(store, "Undated") == dict.fromkeys(("2011-10", "2011-11", "2011-12", "2012-01"), "payments")
    assert store.value("SELECT count(DISTINCT month) FROM payment WHERE supplier = 'Rent Ltd'") == 4


def test_a_stray_date_moves_no_chart_or_match(store):
    paid = store.sql("SELECT first_date, last_date FROM party_match WHERE party = 'Stray Ltd'")
    assert paid == [{"first_date": date(2024, 5, 31), "last_date": date(2024, 5, 31)}]
    bars = Site(store).page("/spending/Fen").select(".columns li")
    assert [bar.text.split()[-1][-4:] for bar in bars] == ["2023", "2024"]


def test_the_site_gives_the_gaps_of_the_year_that_it_shows(store):
    site = Site(store)
    assert "unreadable5 of 10" in site.text("/spending/Fen").replace("unreadable ", "unreadable")
    assert "unreadable4 of 8" in site.text("/spending/Fen", year=2024).replace("unreadable ", "unreadable")
    assert len(site.page("/spending/Fen", year=2023).select(".calendar .month")) == 2
    assert len(site.rows("/coverage", publisher="Fen", year=2023, filetype="csv")) == 2


def test_the_report_shows_a_quarter_without_files_as_a_gap(store, tmp_path):
    assert store("report", "--output", tmp_path).exit_code == 0
    with (tmp_path / "spend-by-quarter.csv").open(encoding="utf-8-sig") as file:
        quarters = {row["quarter"]: row for row in csv.DictReader(file)}
    page = BeautifulSoup((tmp_path / "report.html").read_text("utf-8"), "lxml")
    assert (quarters["2024-01-01"]["amount"], quarters["2024-01-01"]["gaps"]) == ("", "3")
    assert sum(int(row["gaps"]) for row in quarters.values()) == 5
    assert "5 gaps" in page.select_one(".tiles").text
    assert "?" in [text.text for text in page.select_one('svg[aria-label="Spend by quarter"]').select("text")]


def test_a_files_account_says_what_became_of_every_row(store):
    total = sum(row[2] for row in MAY) + 14
    (original,), (revised,) = (store.json("file", f"{name}.csv") for name in ("may-2024", "may-2024-revised"))
    entries = [(one["fate"], one["superseded_by_file"], one["rows"], one["amount"]) for one in original["ledger"]]
    assert entries == [("superseded", revised["file"], 22, float(total)), ("left_out", None, 1, None)]
    assert {one["reason"]: one["rows"] for one in revised["ledger"]} == {None: 22, "heading": 1, "note": 1, "total": 1}
    assert revised["total_agrees"] is True
    assert re.search(rf"left out: total\W+1\W+{total:,}".replace(",", ",?"), store("file", revised["file_id"]).stdout)

    site = Site(store)
    assert f"Superseded by may-2024-revised.csv 22 £{total:,}" in site.text(f"/files/{original['file_id']}")
    assert f"own total, {total:,}, agrees" in site.text(f"/files/{revised['file_id']}")
