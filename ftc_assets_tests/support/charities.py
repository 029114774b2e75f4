"""A register of any size for tests to change at will, in ccni's format."""

import csv
import io

from ftc_assets_tests.support.publishers import main_reply

URL = main_reply("ccni").url


def charity(number, **changes):
    row = {
        "Reg charity number": str(100_000 + number),
        "Charity name": f"Charity {number}",
        "Date registered": "13/11/2015",
        "Status": "Registered",
        "Total income": "1000",
        "Public address": f"{number} High Street, Lisburn, BT28 9ZA",
        "Website": f"www.charity{number}.example",
    }
    return row | {column.replace("_", " "): value for column, value in changes.items()}


def charities(count):
    return [charity(number) for number in range(count)]


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def offer(publishers, rows):
    publishers.serve(URL, rows if isinstance(rows, str) else as_csv(rows))
