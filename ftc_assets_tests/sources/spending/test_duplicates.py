from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ftc_assets.sources.spending.reader import LINE_SCHEMA
from ftc_assets.sources.spending.repeats.duplicates import COUNTS, Issue, find_superseded, fingerprints


def line(day, supplier="Acme", amount=100, reference=None, month=4, **others):
    fields = {"date": day and date(2024, month, day), "month": month and date(2024, month, 1), "currency": "GBP"}
    return fields | {"supplier": supplier, "amount": Decimal(amount), "transaction_number": reference} | others


def counted(*files, url=None):
    """For each file, the positions of its lines that count."""
    issues = [Issue(fingerprints(pa.Table.from_pylist(lines, LINE_SCHEMA)), url) for lines in files]
    return [[index for index, by in enumerate(verdict) if by == COUNTS] for verdict in find_superseded(issues)]


A, B, C, D = line(1, "Acme"), line(2, "Brill"), line(3, "Cole"), line(4, "Dunn")
MAY = [line(1, month=5), line(2, "Brill", month=5)]
TEN = [line(day, reference=f"T{day}") for day in range(1, 11)]
ODD = [line(day, amount=f"{day}00.25", reference=f"T{day}") for day in (1, 2, 3)]

CASES = {
    "a second copy": ([[A, A, B], [B, A, A]], [[], [0, 1, 2]]),
    "a copy in other spellings": (
        [[line(1, "Café Ltd.", reference="0012")], [line(1, "CAFÃ© LTD", reference="12.0")]],
        [[], [0]],
    ),
    "a corrected amount": ([[A, B, C], [A, B, line(3, "Cole", 999)]], [[], [0, 1, 2]]),
    "one of two corrected": ([[A, B], [A, line(2, "Brill", 999)]], [[], [0, 1]]),
    "the only line corrected": ([[line(1, reference="7")], [line(1, amount=999, reference="7")]], [[], [0]]),
    "a date corrected to another month": ([[A, B, line(3, "Cole", month=9)], [A, B, C]], [[], [0, 1, 2]]),
    "a line withdrawn": ([[A, B, C], [A, B]], [[], [0, 1]]),
    "a doubled line withdrawn": ([[A, A, B], [A, B]], [[], [0, 1]]),
    "a line added": ([[A, B], [A, B, C]], [[], [0, 1, 2]]),
    "renumbered": ([TEN, [line(day, reference=f"P{day}") for day in range(1, 11)]], [[], list(range(10))]),
    "every amount corrected": ([[A, B], [line(1, amount=7), line(2, "Brill", 8)]], [[], [0, 1]]),
    "one of two renamed": ([[A, B], [A, line(2, "Brill Ltd")]], [[], [0, 1]]),
    "one of two withdrawn": ([[A, B], [A]], [[], [0]]),
    "a second payment on the same day": ([[A], [line(1, amount=7)]], [[0], [0]]),
    "the same days and suppliers under other numbers": (
        [TEN[:2], [line(day, amount=7, reference=f"P{day}") for day in (1, 2)]],
        [[0, 1], [0, 1]],
    ),
    "a supplement that repeats one of two": ([[A, B], [B, C]], [[0, 1], [1]]),
    "only the amounts kept": (
        [ODD, [line(9, f"New {n}", row["amount"], f"P{n}") for n, row in enumerate(ODD)]],
        [[], [0, 1, 2]],
    ),
    "the same amounts a month later": ([ODD, [line(9, amount=row["amount"], month=5) for row in ODD]], [[0, 1, 2]] * 2),
    "the same round sums": ([[line(day, amount=100 * n) for n in (1, 2, 3)] for day in (1, 2)], [[0, 1, 2]] * 2),
    "a supplement": ([[A, B], [C, D]], [[0, 1], [0, 1]]),
    "a supplement that repeats a line": ([[A, B, C], [C, D]], [[0, 1, 2], [1]]),
    "a supplement with a second such payment": ([[A, B, C], [C, C]], [[0, 1, 2], [1]]),
    "a like payment under another number": ([[line(1, reference="1")], [line(1, reference="2")]], [[0], [0]]),
    "a like payment by another agency": ([[line(1, entity="North")], [line(1, entity="South")]], [[0], [0]]),
    "a like payment in another currency": ([[A], [line(1, currency="USD")]], [[0], [0]]),
    "a yearly file after the months": ([[A, B], MAY, [A, B, *MAY]], [[], [], [0, 1, 2, 3]]),
    "a month reissued after the year": ([[A, B, C, *MAY], [A, B, D]], [[3, 4], [0, 1, 2]]),
    "a reissue that takes in a supplement": ([[A, B], [C], [A, B, C]], [[], [], [0, 1, 2]]),
    "a reissue that leaves a supplement": ([[A, B, C], [D], [A, B]], [[], [0], [0, 1]]),
    "three issues": ([[A, B, C], [A, B, D], [A, B, C]], [[], [], [0, 1, 2]]),
    "an extract": ([[*TEN, *TEN[:5], *TEN[:5]], [*TEN[:5]] * 3], [list(range(20)), []]),
    "the same rent each month, undated": ([[line(None)], [line(None, month=5)]], [[0], [0]]),
    "the same rent, in unknown months": (
        [[line(None, month=None), line(None, name, month=None)] for name in ("Brill", "Cole")],
        [[0, 1], [0, 1]],
    ),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_each_payment_counts_once(files, expected):
    assert counted(*files) == expected


def test_a_new_version_at_one_address_replaces_only_the_months_that_it_has():
    assert counted([A, B], [C, D], MAY, url="https://example.org/latest.csv") == [[], [0, 1], [0, 1]]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 3), st.integers(1, 3), st.integers(4, 6)), min_size=1, max_size=12), st.data())
def test_months_copies_and_the_year_in_any_order_give_each_payment_once(payments, data):
    year = [line(day, amount=amount, month=month) for day, amount, month in payments]
    months = [[row for row in year if row["month"].month == month] for month in (4, 5, 6)]
    files = data.draw(st.permutations([year, *months, months[0]]))
    kept = [files[file][index] for file, indexes in enumerate(counted(*files)) for index in indexes]
    assert sorted(kept, key=str) == sorted(year, key=str)
