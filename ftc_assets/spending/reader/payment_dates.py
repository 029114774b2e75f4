"""Reads a column of dates, deciding from all of them whether the day or the month comes first."""

from collections import Counter
from datetime import date

from ftc_assets.reading.dates import count_orders, parse_date
from ftc_assets.spending.periods import month_of


def read_dates(cells: list[str], titled_month: date | None, notes: list[str]) -> list[date | None]:
    """Day first, unless the column works only month first.

    A spreadsheet set to another country turns round just those dates that can be turned. That shows as dates that
    fall in the file's period only when they are turned back.
    """
    counts = Counter(cells)
    only_day_first, only_month_first = count_orders(counts, short_years=True)
    month_first = only_month_first > only_day_first
    days = {text: parse_date(text, month_first, short_years=True) for text in counts}
    turned = {text: other for text, day in days.items() if day and (other := _turned(day)) and _is_numeric(text)}
    period = _main_months(Counter({text: counts[text] for text in days if text not in turned}), days)
    if not period and titled_month:
        period = {titled_month}

    def in_period(day: date | None) -> bool:
        return day is not None and month_of(day) in period

    strays = {text: other for text, other in turned.items() if in_period(other) and not in_period(days[text])}
    all_astray = not any(in_period(days[text]) for text in turned) and len(strays) >= 0.8 * len(turned)
    if not (only_day_first and only_month_first) and not (all_astray and len(strays) >= 2 - month_first):
        strays = {}
    if only_day_first and only_month_first:
        others = {text: parse_date(text, not month_first, short_years=True) for text in days if not days[text]}
        strays |= {text: day for text, day in others.items() if day and (in_period(day) or len(others) > 3)}
    if strays:
        notes.append("Some dates have their day and month changed round; each was read to fall in the file's period.")
    elif month_first:
        notes.append("The dates were read month first.")
    days |= strays
    return [days[text] for text in cells]


def _turned(day: date) -> date | None:
    return date(day.year, day.day, day.month) if day.day <= 12 and day.day != day.month else None


def _is_numeric(text: str) -> bool:
    return not any(map(str.isalpha, text.replace("T", "")[:8]))


def _main_months(counts: Counter[str], days: dict[str, date | None]) -> set[date]:
    months: Counter[date] = Counter()
    for text, count in counts.items():
        if day := days[text]:
            months[month_of(day)] += count
    return {month for month, count in months.items() if count >= months.total() / 20}
