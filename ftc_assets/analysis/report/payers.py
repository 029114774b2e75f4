"""When the money was paid and by whom, with the gaps in the files beside each total."""

from datetime import date
from decimal import Decimal
from itertools import accumulate

import pyarrow as pa

from ftc_assets.analysis import spending
from ftc_assets.analysis.formats import counted, money, rough_money
from ftc_assets.analysis.report import charts
from ftc_assets.analysis.report.content import Figure, Row, Section
from ftc_assets.analysis.report.ledger import MOST_BARS, Ledger, sterling

_MOST_QUARTERS = 100
_STRAY_SHARE = 0.001
_GAP = "status IN ('missing', 'unreadable')"
_LEGEND = {"No known gap": charts.TEAL, "Some months' files are missing or unreadable": charts.AMBER}


def payers(ledger: Ledger) -> Section:
    departments = _departments(ledger)
    return Section(
        "When, and by whom",
        "A total is only as complete as the files behind it. A gap is a month, between a department's first file and "
        "its last, for which no file could be found or read.",
        [_by_quarter(ledger), _by_department(departments), _coverage(ledger)],
    )


def _by_quarter(ledger: Ledger) -> Figure:
    ledger.database.register("quarterly", ledger.table(spending.totals(ledger.database, "quarter")))
    table = ledger.table(
        f"""
        SELECT quarter, currency, amount, payments, coalesce(gaps, 0) AS gaps
        FROM quarterly LEFT JOIN (
            SELECT date_trunc('quarter', month)::DATE AS quarter, count(*) AS gaps
            FROM spending_coverage WHERE {_GAP} GROUP BY ALL
        ) USING (quarter)
        ORDER BY quarter, currency <> 'GBP', currency
        """
    )
    rows = sterling(table)
    drawn = _without_strays([row for row in rows if row["quarter"]])
    by_number = {_number(row["quarter"]): row for row in drawn}
    items = (
        [_column(number, by_number.get(number)) for number in range(min(by_number), max(by_number) + 1)]
        if drawn
        else []
    )
    note = "Calendar quarters, in sterling."
    if rest := [row for row in rows if row not in drawn]:
        lines, pounds = sum(row["payments"] for row in rest), sum(row["amount"] for row in rest)
        note += f" The chart leaves out {counted(lines, 'payment')} ({money(pounds)}) with no date or a far-off one."
    chart = charts.columns("Spend by quarter", items, _LEGEND, lambda tick: rough_money(Decimal(f"{tick:.2f}")))
    return Figure("spend-by-quarter", "Spend by quarter", table, chart, note)


def _without_strays(quarters: list[Row]) -> list[Row]:
    """One mistyped year must not stretch the axis over a century."""
    running = list(accumulate(row["payments"] for row in quarters))
    if not running:
        return []
    middle = next(row for row, count in zip(quarters, running, strict=True) if count * 2 >= running[-1])
    few = running[-1] * _STRAY_SHARE
    return [
        row
        for row, count in zip(quarters, running, strict=True)
        if count > few
        and running[-1] - count + row["payments"] > few
        and abs(_number(row["quarter"]) - _number(middle["quarter"])) < _MOST_QUARTERS
    ]


def _number(quarter: date) -> int:
    return quarter.year * 4 + quarter.month // 3


def _column(number: int, row: Row | None) -> charts.Bar:
    label = f"{number // 4} Q{number % 4 + 1}"
    if row is None:
        return charts.Bar(label, 0, "")
    return charts.Bar(label, float(row["amount"]), rough_money(row["amount"]), _colour(row))


def _colour(row: Row) -> str:
    return charts.AMBER if row["gaps"] else charts.TEAL


def _departments(ledger: Ledger) -> pa.Table:
    known = {row["publisher"]: row for row in spending.publishers(ledger.database)}
    table = ledger.table(spending.totals(ledger.database, "publisher"))
    for name, kind in (("first_month", pa.date32()), ("last_month", pa.date32()), ("gaps", pa.int64())):
        table = table.append_column(
            name, pa.array([known.get(at, {}).get(name) for at in table["publisher"].to_pylist()], kind)
        )
    return table


def _by_department(table: pa.Table) -> Figure:
    rows = sterling(table)
    items = [
        charts.Bar(
            row["publisher_name"] or row["publisher"],
            float(row["amount"]),
            rough_money(row["amount"]) + (f" ({counted(row['gaps'], 'gap')})" if row["gaps"] else ""),
            _colour(row),
        )
        for row in rows[:MOST_BARS]
    ]
    largest = f"The largest {MOST_BARS} of {len(rows):,}" if len(rows) > MOST_BARS else "All that have payments"
    return Figure(
        "spend-by-department",
        "Spend by department",
        table,
        charts.bars("Spend by department", items),
        f"{largest}, in sterling. Their files cover different periods, so this is no ranking of budgets.",
        shown=("publisher_name", "currency", "amount", "payments", "gaps"),
    )


def _coverage(ledger: Ledger) -> Figure:
    table = ledger.table(
        f"""
        SELECT
            publisher, name AS publisher_name, first_month, last_month, coalesce(gaps, 0) AS gaps,
            coalesce(unread_files, 0) AS unread_files, coalesce(len(problems), 0) AS pages_not_fetched, gap_months
        FROM spending_publisher
        LEFT JOIN (
            SELECT
                publisher, min(month) AS first_month, max(month) AS last_month, count(*) FILTER ({_GAP}) AS gaps,
                string_agg(strftime(month, '%Y-%m'), ' ' ORDER BY month) FILTER ({_GAP}) AS gap_months
            FROM spending_coverage GROUP BY publisher
        ) USING (publisher)
        LEFT JOIN (
            SELECT publisher, count(*) AS unread_files
            FROM spending_file WHERE outcome IN ('missing', 'unreadable') GROUP BY publisher
        ) USING (publisher)
        ORDER BY gaps DESC, unread_files DESC, name, publisher
        """
    )
    return Figure(
        "coverage",
        "Coverage",
        table,
        note="Every department whose files were looked for or added, with the most gaps first. The CSV lists each "
        "gap, and the table `spending_file` says why each file was not read.",
        shown=("publisher_name", "first_month", "last_month", "gaps", "unread_files", "pages_not_fetched"),
        wide=True,
    )
