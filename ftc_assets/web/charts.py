"""Totals as the geometry of a chart. Each currency gets a chart of its own."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

Row = dict[str, Any]


@dataclass(frozen=True)
class ChartBar:
    period: int | date | None
    amount: Decimal | None
    """None where nothing was published, which is not the same as nothing paid."""
    top: float
    height: float
    """With `top`, in hundredths of the chart's height."""


@dataclass(frozen=True)
class Chart:
    year: int | None
    """The year whose months it shows; None if it shows years."""
    bars: dict[str, list[ChartBar]]
    """By currency, sterling first."""


def over_time(by_year: list[Row], by_month: Callable[[], list[Row]]) -> Chart:
    """A bar for each year or, if all the payments fall in one, for each month."""
    years = {row["year"] for row in by_year} - {None}
    if len(years) == 1:
        year = years.pop()
        return Chart(year, _bars(by_month(), "month", [date(year, month, 1) for month in range(1, 13)]))
    return Chart(None, _bars(by_year, "year", list(range(min(years), max(years) + 1)) if years else []))


def _bars(totals: list[Row], column: str, periods: list[int] | list[date]) -> dict[str, list[ChartBar]]:
    amounts: dict[str, dict[int | date | None, Decimal]] = defaultdict(dict)
    for row in totals:
        amounts[row["currency"]][row[column]] = row["amount"]
    charts = {}
    for currency in sorted(amounts, key=lambda currency: (currency != "GBP", currency)):
        paid = amounts[currency]
        high, low = max(float(max(paid.values())), 0), min(float(min(paid.values())), 0)
        scale = 100 / (high - low or 1)
        sizes = {period: float(paid.get(period, 0)) for period in [*periods, *paid]}
        charts[currency] = [
            ChartBar(period, paid.get(period), round((high - max(size, 0)) * scale, 1), round(abs(size) * scale, 1))
            for period, size in sizes.items()
        ]
    return charts
