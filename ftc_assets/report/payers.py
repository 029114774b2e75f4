"""When the money was paid and by whom, with the gaps in the files beside each total."""

import math
from datetime import date
from decimal import Decimal

from ftc_assets.queries import spending
from ftc_assets.queries.formats import money, rough_money
from ftc_assets.queries.spending import IS_GAP, IS_UNREAD
from ftc_assets.report import charts
from ftc_assets.report.content import Chapter, Figure, Row
from ftc_assets.report.ledger import MOST_BARS, Ledger, sterling
from ftc_assets.wording import counted

_MOST_LABELS = 6
_MOST_QUARTERS = 100
_LONGEST_VOID = 4
_STRAY_SHARE = 0.001
_LEGEND = {"No known gap": charts.TEAL, "Some months are missing, partial or unreadable": charts.AMBER}


def payers(ledger: Ledger) -> Chapter:
    coverage = _coverage(ledger)
    ledger.database.register("coverage", coverage.table)
    return Chapter(
        "When, and by whom",
        "A total is only as complete as the files behind it. A gap is a month, between a publisher's first file and "
        "its last, for which no file could be found or read. It may still have a few lines from other months' files.",
        [_by_quarter(ledger), _by_publisher(ledger), coverage],
    )


def _by_quarter(ledger: Ledger) -> Figure:
    ledger.database.register("quarterly", ledger.table(spending.totals(ledger.database, "quarter")))
    table = ledger.table(
        f"""
        WITH gaps AS (
            SELECT date_trunc('quarter', month)::DATE AS quarter, count(*) AS gaps
            FROM spending_coverage WHERE {IS_GAP} GROUP BY ALL
        )
        SELECT quarter, currency, amount, coalesce(payments, 0) AS payments, coalesce(gaps, 0) AS gaps
        FROM (FROM quarterly FULL JOIN (SELECT quarter, 'GBP' AS currency FROM gaps) USING (quarter, currency))
        LEFT JOIN gaps USING (quarter)
        ORDER BY quarter, currency <> 'GBP', currency
        """
    )
    rows = sterling(table)
    drawn = _without_strays([row for row in rows if row["quarter"]])
    note = "Calendar quarters, in sterling. A gap or ? marks one with no files, whose total is not known."
    if rest := [row for row in rows if row["payments"] and row not in drawn]:
        lines, pounds = sum(row["payments"] for row in rest), sum(row["amount"] for row in rest)
        note += f" The chart leaves out {counted(lines, 'payment')} ({money(pounds)}) with no date or a far-off one."
    chart = charts.columns("Spend by quarter", _columns(drawn), _LEGEND, _tick)
    return Figure("spend-by-quarter", "Spend by quarter", table, chart, note)


def _without_strays(quarters: list[Row]) -> list[Row]:
    """One mistyped year must not stretch the axis over a century, so only a real share of payments bridges a void."""
    runs: list[list[Row]] = []
    for row in quarters:
        if not runs or _number(row) - _number(runs[-1][-1]) > _LONGEST_VOID:
            runs.append([])
        runs[-1].append(row)
    if not runs:
        return []
    sizes = [sum(row["payments"] for row in run) for run in runs]
    centre = _number(runs[sizes.index(max(sizes))][0])
    real = [
        at
        for at, run in enumerate(runs)
        if sizes[at] >= max(sizes) * _STRAY_SHARE and abs(_number(run[0]) - centre) < _MOST_QUARTERS
    ]
    return [row for run in runs[real[0] : real[-1] + 1] for row in run]


def _number(row: Row) -> int:
    quarter: date = row["quarter"]
    return quarter.year * 4 + quarter.month // 3


def _columns(quarters: list[Row]) -> list[charts.Bar]:
    """A column for every quarter, paid or not. Where there are many, only the starts of some years are labelled."""
    paid = {_number(row): row for row in quarters}
    numbers = range(min(paid), max(paid) + 1) if paid else range(0)
    roomy, years_apart = len(numbers) <= _MOST_LABELS, math.ceil(len(numbers) / 4 / _MOST_LABELS)
    columns = []
    for number in numbers:
        row, (year, quarter) = paid.get(number, {"amount": None, "gaps": 0}), divmod(number, 4)
        if roomy:
            nothing = "Gap" if row["gaps"] else "–"
            label, text = f"{year} Q{quarter + 1}", nothing if row["amount"] is None else rough_money(row["amount"])
        else:
            label = str(year) if quarter == 0 and year % years_apart == 0 else ""
            text = "?" if row["amount"] is None and row["gaps"] else ""
        columns.append(charts.Bar(label, float(row["amount"] or 0), text, _colour(row)))
    return columns


def _tick(pounds: float) -> str:
    return rough_money(Decimal(f"{pounds:.2f}")).replace(".0", "")


def _colour(row: Row) -> str:
    return charts.AMBER if row["gaps"] else charts.TEAL


def _by_publisher(ledger: Ledger) -> Figure:
    paid = spending.totals(ledger.database, "publisher").unordered
    spans = "SELECT publisher, first_month, last_month, gaps FROM coverage WHERE first_month IS NOT NULL"
    table = ledger.largest_first(f"FROM ({paid}) LEFT JOIN ({spans}) USING (publisher)", "publisher")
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
        "Spend by publisher",
        table,
        charts.bars("Spend by publisher", items),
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
                publisher, min(month) AS first_month, max(month) AS last_month, count(*) FILTER ({IS_GAP}) AS gaps,
                string_agg(strftime(month, '%Y-%m'), ' ' ORDER BY month) FILTER ({IS_GAP}) AS gap_months
            FROM spending_coverage GROUP BY publisher
        ) USING (publisher)
        LEFT JOIN (
            SELECT publisher, count(*) AS unread_files
            FROM spending_file WHERE {IS_UNREAD} GROUP BY publisher
        ) USING (publisher)
        ORDER BY gaps DESC, unread_files DESC, name, publisher
        """
    )
    return Figure(
        "coverage",
        "Coverage",
        table,
        note="Every publisher whose files were looked for or added, with the most gaps first. The CSV lists each "
        "gap, and the table `spending_file` says why each file was not read.",
        shown=("publisher_name", "gaps", "unread_files", "first_month", "last_month", "pages_not_fetched"),
        wide=True,
    )
