"""The months that a title, a file name or a cell speaks of. A month is the date of its first day."""

import re
from collections import Counter
from datetime import date
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from ftc_assets import clock
from ftc_assets.reading.dates import MONTH_NAME, MONTH_NUMBERS

_THRESHOLD = re.compile(r"(?<!\d)(25 ?k|25[ ,]?000|500|250)(?!\d)")
_NAMED_MONTH = re.compile(
    rf"(?<![a-z])({MONTH_NAME})(?![a-z])(?: ?(?:\d\d?(?:st|nd|rd|th)?,? (?=20))?(20\d\d|[0-3]\d)(?!\d))?"
)
_NUMBERED_MONTH = re.compile(r"(?<!\d)(?P<year>20\d\d) ?(?P<month>0[1-9]|1[0-2])(?!\d)")
_MONTH_THEN_YEAR = re.compile(r"(?P<month>0?[1-9]|1[0-2]) (?P<year>20\d\d)")
_YEAR = re.compile(r"(?<!\d)20[0-4]\d(?!\d)")
_FINANCIAL_YEAR = re.compile(r"(?<!\d)(20\d\d) (?:20)?(\d\d)(?!\d| \d\d\b)")
_PART_OF_YEAR = re.compile(r"(?<![a-z])(?:(?:q|qtr|quarter) ?([1-4])|(?:p|period|month) ?(0?[1-9]|1[0-2]))(?!\d)")
_FIRST_LIKELY_YEAR = 2005
MAIN_MONTH_SHARE = 0.15


class Period(NamedTuple):
    first: date
    last: date

    def months(self) -> list[date]:
        start, end = map(month_number, self)
        return [date(index // 12, index % 12 + 1, 1) for index in range(start, end + 1)]

    @property
    def sole_month(self) -> date | None:
        return self.first if self.first == self.last else None


def month_of(day: date) -> date:
    return date(day.year, day.month, 1)


def month_number(month: date) -> int:
    return month.year * 12 + month.month - 1


def is_likely(month: date) -> bool:
    """Whether a return could be for this month."""
    return _FIRST_LIKELY_YEAR <= month.year <= clock.now().year + 1


@lru_cache(maxsize=4096)
def named_period(text: str) -> Period | None:
    """From the first month named to the last: `May 2024`, `Nov 2019 to June 2020`, `apr-sep 2010`, `2016-03`."""
    words = _THRESHOLD.sub("#", re.sub(r"[\s_+/.-]+", " ", unquote(text[:500]).lower())).strip()
    if within_year := _within_financial_year(words):
        return within_year
    years = set(_YEAR.findall(words))
    # Beside a full year, two digits after a month are a day, as in `1 April - 30 June 2011`.
    named = [(name, "" if years and len(year) == 2 else year) for name, year in _NAMED_MONTH.findall(words)]
    if named and not named[-1][1] and len(years) == 1 and not re.search(r"20\d\d \d\d(?!\d)", words):
        named[-1] = (named[-1][0], years.pop())
    months: list[date] = []
    for name, year in reversed(named):
        number = MONTH_NUMBERS[name]
        if year:
            months.append(date(2000 + int(year) % 100, number, 1))
        elif months:
            months.append(date(months[-1].year - (number > months[-1].month), number, 1))
    if months:
        return Period(min(months), max(months)) if all(map(is_likely, months)) else None
    numbered = _NUMBERED_MONTH.search(words) or _MONTH_THEN_YEAR.fullmatch(words)
    # 2011-12 is a financial year more often than it is December.
    if numbered and int(numbered["year"]) % 100 + 1 != int(numbered["month"]):
        month = date(int(numbered["year"]), int(numbered["month"]), 1)
        return Period(month, month) if is_likely(month) else None
    return None


def _within_financial_year(words: str) -> Period | None:
    """`January 2023-24`, `Q1 2023/24` or `2023-24 period 3`."""
    year = _FINANCIAL_YEAR.search(words)
    if not year or int(year[1]) % 100 + 1 != int(year[2]) or len(_YEAR.findall(words.replace(year[0], " "))):
        return None
    rest = words.replace(year[0], " ")
    named = _NAMED_MONTH.findall(rest)
    periods = [(MONTH_NUMBERS[name] - 4) % 12 + 1 for name, _ in named]
    if any(own_year for _, own_year in named) or (
        named and words.index(named[-1][0]) > year.start() > words.index(named[0][0])
    ):
        return None
    if not periods and (part := _PART_OF_YEAR.search(rest)):
        periods = [3 * int(part[1]) - 2, 3 * int(part[1])] if part[1] else [int(part[2])]
    months = [financial_month(int(year[1]), period) for period in periods]
    return Period(min(months), max(months)) if months and all(map(is_likely, months)) else None


def first_named_period(*texts: str | None) -> Period | None:
    return next(filter(None, map(named_period, filter(None, texts))), None)


def listed_period(title: str, file_name: str, page_title: str) -> Period | None:
    """A page can lend its file a month or a year, but not a range, of which the file may be any part."""
    with_page = named_period(f"{title} {page_title}")
    return first_named_period(title, file_name) or (with_page if with_page and with_page.sole_month else None)


def covered_period(lines: Counter[date], titled: Period | None) -> Period | None:
    """The title's months if most lines bear them out. Else the months with many lines, so that strays do not count."""
    if titled and sum(lines[month] for month in titled.months()) > lines.total() / 2:
        return titled
    fullest = max(lines.values(), default=0)
    main = [month for month, count in lines.items() if count >= fullest * MAIN_MONTH_SHARE and is_likely(month)]
    return Period(min(main), max(main)) if main else titled


def financial_month(first_year: int, period: int) -> date:
    """Of the year that begins in April. Ledgers have a period 0 for its opening, and from 13 on for its close."""
    months = min(max(period, 1), 12) + 2
    return date(first_year + months // 12, months % 12 + 1, 1)
