"""Gives each payment its day and month, and marks the dates that stray from the rest."""

import re
from collections import Counter
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.reading.dates import MONTH_NUMBERS
from ftc_assets.sources.spending.periods import Period, financial_month, is_likely, month_number, month_of, named_period
from ftc_assets.sources.spending.reader.payment_dates import YEAR_AND_PERIOD, lines_by_month, read_dates

_MONTHS_TO_BE_ASTRAY = 36
_MONTHS_BEFORE, _MONTHS_AFTER = 24, 6
"""How far from the rest a few dates are astray. An old invoice may be paid late, but a file foretells nothing."""
_FEW = 0.02
_LONGEST_MONTH = 20
_TIME_OF_DAY = r"^([0-9]{5})\.[0-9]+$|[ T][0-9]{1,2}:[0-9]{2}.*$"
_MOST_DAYS_WITHOUT_TIMES = 400


def date_payments(cells: pa.StringArray, heading: str, titled: Period | None, notes: list[str]) -> dict[str, pa.Array]:
    """The columns `date`, `month` and `stray_date`. Each distinct cell is read once."""
    encoded = cells.dictionary_encode(null_encoding="encode")
    if len(encoded.dictionary) > _MOST_DAYS_WITHOUT_TIMES:
        encoded = pc.replace_substring_regex(cells, _TIME_OF_DAY, r"\1").dictionary_encode(null_encoding="encode")
    texts = [text or "" for text in encoded.dictionary.to_pylist()]
    counts = Counter(dict(zip(texts, np.bincount(encoded.indices.to_numpy()).tolist(), strict=True)))
    del counts[""]
    titled_month = titled and titled.sole_month
    days = read_dates(counts, titled_month, notes)
    months = {text: month_of(day) for text, day in days.items() if day}
    months |= _periods(Counter({text: counts[text] for text in days if text not in months}), heading, titled, notes)
    lines = lines_by_month(counts, months)
    astray = _stray_months(lines, titled)
    if unread := counts.total() - lines.total():
        notes.append(f"Payments whose date could not be read: {unread}.")
    if astray:
        example = next(text for text, month in months.items() if month in astray)
        number = sum(lines.pop(month) for month in astray)
        notes.append(f"Payments whose date is far from the file's period, such as {example!r}: {number}.")
    if titled and lines and not any(lines[month] for month in titled.months()):
        notes.append(f"Its title or name speaks of {titled.first:%B %Y}, but none of its dates does.")
    usual = next((month for month, count in lines.items() if count > lines.total() / 2), titled_month)
    of_each_text = {
        "date": pa.array([days.get(text) for text in texts], pa.date32()),
        "month": pa.array([months[text] if months.get(text) in lines else usual for text in texts], pa.date32()),
        "stray_date": pa.array([months.get(text) in astray for text in texts], pa.bool_()),
    }
    return dict(zip(of_each_text, pa.record_batch(of_each_text).take(encoded.indices).columns, strict=True))


def _periods(counts: Counter[str], heading: str, titled: Period | None, notes: list[str]) -> dict[str, date]:
    """The months of cells that give no day. `202401` is January, or the first month of a financial year."""
    numbered = {text: (int(found[1]), int(found[2])) for text in counts if (found := YEAR_AND_PERIOD.fullmatch(text))}
    named = {text: month for text in counts.keys() - numbered.keys() if (month := _named_month(text, titled))}
    if not numbered:
        return named
    calendar = {text: date(year, month, 1) for text, (year, month) in numbered.items() if 1 <= month <= 12}
    # A financial year goes by the year in which it begins, or else by that in which it ends.
    financial = [
        {text: financial_month(year - end, period) for text, (year, period) in numbered.items()} for end in (0, 1)
    ]
    is_financial = "period" in heading.lower() or len(calendar) < len(numbered)
    readings = [financial[0], calendar, financial[1]] if is_financial else [calendar, *financial]

    def lines_in_title(reading: dict[str, date]) -> int:
        return sum(counts[text] for text, month in reading.items() if titled and titled.first <= month <= titled.last)

    best = max(readings, key=lines_in_title)
    if best is not calendar:
        text = next(iter(best))
        notes.append(f"Its periods are months of a financial year: {text} was read as {best[text]:%B %Y}.")
    return named | best


def _named_month(text: str, titled: Period | None) -> date | None:
    """The month that a cell names. One without a year takes the title's."""
    period = named_period(text) if len(text) < _LONGEST_MONTH else None
    if period or not titled:
        return period and period.sole_month
    number = MONTH_NUMBERS.get(re.sub("[^a-z]", "", text.lower())) if text[:1].isalpha() else None
    return next((month for month in titled.months() if month.month == number), None)


def _stray_months(lines: Counter[date], titled: Period | None) -> set[date]:
    unlikely = {month for month in lines if not is_likely(month)}
    likely = sorted(lines.keys() - unlikely)
    if len(likely) < 2:
        return unlikely
    running = np.cumsum([lines[month] for month in likely])
    quarter = running[-1] // 4
    quartiles = np.searchsorted(running, [quarter + 1, running[-1] - quarter])
    first, last = (month_number(likely[place]) for place in quartiles)
    if titled and sum(lines[month] for month in titled.months()) >= running[-1] / 2:
        first, last = map(month_number, titled)
    spread = last - first

    def beyond(before: int, after: int) -> set[date]:
        usual = range(first - spread - before, last + spread + after + 1)
        return {month for month in likely if month_number(month) not in usual}

    outlying = beyond(_MONTHS_BEFORE, _MONTHS_AFTER)
    are_few = sum(lines[month] for month in outlying) <= _FEW * running[-1]
    return unlikely | (outlying if are_few else beyond(_MONTHS_TO_BE_ASTRAY, _MONTHS_TO_BE_ASTRAY))
