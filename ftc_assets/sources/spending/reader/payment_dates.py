"""Reads a column of dates, deciding from all of them whether the day or the month comes first."""

import re
from collections import Counter
from datetime import date

from ftc_assets.reading.dates import count_orders, parse_date
from ftc_assets.sources.spending.periods import is_likely, month_of

YEAR_AND_PERIOD = re.compile(r"(20[12]\d)[-/ ]?P?([01]\d)")
_RESPELLINGS = [
    (re.compile(r"(\d\d?)(\d\d)((?:20)?\d\d)"), r"\1/\2/\3"),
    (re.compile(r"(\d\d)(\d\d)(\d\d)"), r"20\1-\2-\3"),
    (re.compile(r"(\d\d),(\d{3})(?:\.00)?"), r"\1\2"),
]
"""Day first, perhaps without its leading zero; year first; and a spreadsheet's day count, formatted as a sum."""
_SHORT_YEAR_FIRST = (re.compile(r"(\d\d)[-/.](\d\d)[-/.](\d\d)"), r"20\1-\2-\3")


def read_dates(cells: Counter[str], titled_month: date | None, notes: list[str]) -> dict[str, date | None]:
    """The day for each text: day first, unless the column works only month first.

    A spreadsheet set to another country turns round just those dates that can be turned. That shows as dates that
    fall in the file's period only when they are turned back.
    """
    spellings = _respelt(set(cells), titled_month)
    days = _in_likely_order(Counter({spellings[text]: count for text, count in cells.items()}), titled_month, notes)
    return {text: days[spellings[text]] for text in cells}


def _in_likely_order(counts: Counter[str], titled_month: date | None, notes: list[str]) -> dict[str, date | None]:
    days = {text: parse_date(text, False, True) for text in counts}
    only_day_first, only_month_first = count_orders(counts, short_years=True) if None in days.values() else (1, 0)
    month_first = only_month_first > only_day_first
    if month_first:
        days = {text: parse_date(text, True, True) for text in counts}
    turned = {text: other for text, day in days.items() if day and (other := _turned(day)) and _is_numeric(text)}
    lines = lines_by_month(counts, {text: day for text, day in days.items() if day and text not in turned})
    period = {month for month, count in lines.items() if count >= lines.total() / 20}
    if not period and titled_month:
        period = {titled_month}

    def in_period(day: date | None) -> bool:
        return day is not None and month_of(day) in period

    strays = {text: other for text, other in turned.items() if in_period(other) and not in_period(days[text])}
    all_astray = not any(in_period(days[text]) for text in turned) and len(strays) >= 0.8 * len(turned)
    if not (only_day_first and only_month_first) and not (all_astray and len(strays) >= 2 - month_first):
        strays = {}
    if only_day_first and only_month_first:
        others = {text: parse_date(text, not month_first, True) for text in days if not days[text]}
        strays |= {text: day for text, day in others.items() if day and (in_period(day) or len(others) > 3)}
    if strays:
        notes.append("Some dates have their day and month changed round; each was read to fall in the file's period.")
    elif month_first:
        notes.append("The dates were read month first.")
    return days | strays


def _respelt(texts: set[str], titled_month: date | None) -> dict[str, str]:
    """Each text's usual spelling. `240403` could be several dates, so the way that puts most in one month wins."""
    as_written = {text: text for text in texts}
    if all(map(YEAR_AND_PERIOD.fullmatch, texts)):
        return as_written
    readings = [
        {text: found.expand(template) if (found := pattern.fullmatch(text)) else text for text in texts}
        for pattern, template in (*_RESPELLINGS, *[_SHORT_YEAR_FIRST] * (len(texts) > 3))
        if sum(map(bool, map(pattern.fullmatch, texts))) > len(texts) / 2
    ]

    def likelihood(reading: dict[str, str]) -> tuple[bool, int, int]:
        days = (parse_date(text, False, True) or parse_date(text, True, True) for text in reading.values())
        # An unlikely date stands as it is written, but no other reading may make one.
        months = Counter(month_of(day) for day in days if day and (reading is as_written or is_likely(day)))
        fullest = max(months.values(), default=0)
        is_in_title = months[titled_month or date.min] > len(texts) / 2
        return months.total() > 0.8 * len(texts), is_in_title, fullest

    return max(as_written, *readings, key=likelihood) if readings else as_written


def lines_by_month(counts: Counter[str], days: dict[str, date]) -> Counter[date]:
    """From each text's number of lines, and its day."""
    lines: Counter[date] = Counter()
    for text, day in days.items():
        lines[month_of(day)] += counts[text]
    return lines


def _turned(day: date) -> date | None:
    return date(day.year, day.day, day.month) if day.day <= 12 and day.day != day.month else None


def _is_numeric(text: str) -> bool:
    return not any(map(str.isalpha, text.replace("T", "")[:8]))
