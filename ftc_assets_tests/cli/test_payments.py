"""A journalist finds what each department paid a charity, and traces a figure to its row."""

import csv
from decimal import Decimal

import pytest

from ftc_assets_tests.support.website import Site

NAMES = "supplier IN ('GIVING TOGETHER', 'WESSEX GIVERS')"


def test_a_charitys_company_number_gives_each_departments_total_under_all_its_names(sample):
    expected = sample.sql(f"SELECT publisher, sum(amount) AS amount FROM payment WHERE {NAMES} GROUP BY publisher")
    totals = sample.json("payments", "9900101", "--by", "publisher")
    assert {row["publisher"]: Decimal(str(row["amount"])) for row in totals} == {
        row["publisher"]: row["amount"] for row in expected
    }


def test_a_payment_is_in_its_row_of_the_saved_original(sample, tmp_path):
    payment = sample.json("payments", "9000004", "--publisher", "Department for Coast and Rivers", "--year", 2026)[0]
    assert sample.json("file", payment["file"])[0]["url"] == payment["url"]
    assert sample("file", payment["file_id"], "--save", tmp_path).exit_code == 0
    with (tmp_path / f"{payment['file_id']}.csv").open(encoding="latin-1", newline="") as original:
        cells = list(csv.reader(original))[payment["row"] - 1]
    assert payment["supplier"] in cells
    assert f"{payment['amount']:.2f}" in "".join(cells).replace(",", "")


def test_saving_an_original_replaces_no_file(sample, tmp_path):
    (notes := tmp_path / "notes.csv").write_text("mine")
    assert sample("file", "dcr-may-2026.csv", "--save", notes).exit_code == 1
    assert notes.read_text() == "mine"


def test_a_publisher_is_known_by_its_abbreviation(sample):
    by_name = sample.json("payments", "9000004", "--publisher", "department for coast & rivers")
    assert sample.json("payments", "9000004", "--publisher", "DCR") == by_name != []


def test_what_is_not_known_is_named(sample):
    assert sample.json("payments", "9000004", "--year", 2001) == []
    assert "no publisher called 'Navy'" in sample("payments", "9000004", "--publisher", "Navy").stderr
    assert "No spending file has the id or name 'x.csv'" in sample("file", "x.csv").stderr
    assert sample("payments", "GB-CHC-1").exit_code == 1


@pytest.mark.slow
def test_a_doubtful_name_is_shown_beside_the_total_that_leaves_it_out(sample_copy, tmp_path):
    names = ["Northgate Youth", "Northgate Theatre", "Northgate Youth Theater Co", "Moorland Rivers", "Harbour Rescu"]
    (file := tmp_path / "may.csv").write_text("Date,Supplier,Amount\n" + "".join(f"3/5/2026,{n},7.77\n" for n in names))
    assert sample_copy("add", "spending", file, "--publisher", "Fenshire").exit_code == 0
    sample_copy.build("spending", offline=True)
    doubtful, *_ = sample_copy.sql("FROM supplier_match WHERE match_status = 'review' ORDER BY supplier")
    listed = sample_copy("payments", doubtful["match_id"], "--format", "csv")
    assert f",{doubtful['supplier']}," not in listed.stdout
    assert doubtful["supplier"] in listed.stderr.partition("`ftc review NAME` accepts them:")[2]
    notices = Site(sample_copy).page(f"/orgid/{doubtful['match_id']}").select(".notice")
    assert any(doubtful["supplier"] in notice.text for notice in notices)
