import csv
import json
from collections import Counter
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal
from itertools import zip_longest

import pytest

from benchmarks.real_files import listed
from ftc_assets.errors import UnreadableFileError
from ftc_assets.reading.files import InputFile
from ftc_assets.reading.money import parse_amount
from ftc_assets.reading.sheets import read_sheets
from ftc_assets.sources.spending.periods import first_named_period
from ftc_assets.sources.spending.reader import NotSpendingError, read_return
from ftc_assets_tests.sources.spending.reading import assert_every_row_is_accounted_for, columns, left_out
from ftc_assets_tests.support.corpus import has_labels, labels_of, real_file, real_files

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("path", listed("spending/*/*", "councils/*/*"))
def test_a_real_file_is_read_to_the_penny_and_its_rows_and_pounds_balance(path):
    """Without the labels, a file that is read must still balance."""
    file, (folder, name) = InputFile.at(real_file(path)), path.split("/", 1)
    if not has_labels(folder):
        with suppress(UnreadableFileError):
            return assert_rows_and_pounds_balance(file, read_return(file))
    row = labels_of(folder, name)
    if row["outcome"] in ("not_spending", "unreadable"):
        with pytest.raises(UnreadableFileError) as refusal:
            read_return(file)
        # A spend file whose rows have lost their cells is damaged, and not of another kind.
        is_damaged = row["outcome"] == "unreadable" or "rows_cut_to_first_cell" in row["quirks"]
        assert isinstance(refusal.value, NotSpendingError) != is_damaged
        return
    result = read_return(file)
    payments = result.payments.select(["date", "supplier", "amount"]).to_pydict()
    days, total = list(filter(None, payments["date"])), f"{sum(payments['amount']):.2f}"
    quirks = row["quirks"].split(",")
    assert len(payments["amount"]) == int(row["payments"])
    assert total == row["total_amount"] or f"sub_penny_amounts={total}" in quirks
    assert (str(min(days, default="")), str(max(days, default=""))) == (row["first_date"], row["last_date"])
    assert (next(iter(payments["supplier"]), None) or "") == row["first_supplier"]
    assert_rows_and_pounds_balance(file, result)
    if "total_row" in quirks or "total_row_disagrees" in quirks:
        assert result.total_agrees == ("total_row_disagrees" not in quirks)


def assert_rows_and_pounds_balance(file, result):
    """On each sheet, one column of the file adds up to the pounds counted and the pounds left out."""
    assert_every_row_is_accounted_for(file, result)
    accounted = Counter()
    for sheet, amount in (*columns(result, "sheet", "amount"), *left_out(result, "sheet", "amount")):
        accounted[sheet or ""] += amount or 0
    for sheet in read_sheets(file):
        figures = (filter(None, map(parse_amount, column)) for column in zip_longest(*sheet.rows, fillvalue=""))
        sums = (sum(figure.scaleb(2).to_integral_value(ROUND_HALF_UP) for figure in column) for column in figures)
        assert not accounted[sheet.name] or accounted[sheet.name] * 100 in sums


def test_real_titles_name_their_month():
    with real_file("govuk_api/data_gov_uk_spend_resources_2017.csv").open(encoding="utf-8") as file:
        periods = [
            (row["period_id"], first_named_period(row["title"].rpartition("/")[2])) for row in csv.DictReader(file)
        ]
    monthly = [(dates[3:10], named) for dates, named in periods if dates and dates[3:10] == dates[14:] and named]
    assert len(monthly) > 1200
    assert sum(f"{named.last:%m-%Y}" == month for month, named in monthly) > 0.99 * len(monthly)


def test_the_services_own_replies_are_understood(ftc, publishers, tmp_path):
    replies = {path.stem: json.loads(path.read_text("utf-8")) for path in real_files("govuk_api/*.json")}
    collection, dataset = replies["content_collection"], replies.pop("ckan_package_show")
    collection["links"]["documents"] += [{"base_path": reply["base_path"]} for reply in replies.values()]
    for reply in replies.values():
        publishers.serve(f"https://www.gov.uk/api/content{reply['base_path']}", json.dumps(reply))
    attachments = replies["content_publication_with_attachments"]
    publishers.serve("https://www.gov.uk/api/content/maritime-safety*", json.dumps(attachments))
    publishers.serve("https://data.gov.uk/api/action/package_show?id=york", json.dumps(dataset))
    publishers.serve(dataset["result"]["resources"][0]["url"], "Date,Supplier,Amount\n3/4/24,Acme,30000.01")
    pages = [f"https://www.gov.uk{collection['base_path']}", "https://data.gov.uk/dataset/york"]
    (tmp_path / "own.toml").write_text(f"[york]\npages = {json.dumps(pages)}")
    ftc.env["FTC_SPENDING_PUBLISHERS"] = str(tmp_path / "own.toml")

    ftc.build("spending", only=True, publishers=("york",))

    assert ftc.column("SELECT amount FROM payment") == [Decimal("30000.01")]
    assert ftc.value("SELECT outcome FROM spending_file WHERE file = 'PUBLIC_1392629965.pdf'") == "not_spending"
    assert publishers.asked_for("/api/content/maritime-safety-weather-and-navigation/register-406-mhz-beacons")
    assert any("taken down" in problem for problem in ftc.value("SELECT problems FROM spending_publisher"))
