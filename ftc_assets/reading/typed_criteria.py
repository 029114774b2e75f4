"""Spans of days, years and amounts, as people type them in a question."""

import re
from calendar import monthrange
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from ftc_assets.errors import FtcError
from ftc_assets.reading.dates import parse_date
from ftc_assets.reading.money import parse_amount

_YEAR = re.compile(r"[12][0-9]{3}")
# Without FY, `10/11` is more likely a day.
_FINANCIAL_YEAR = re.compile(
    r"(?i)(?:FY ?)?(?P<start>[12][0-9]{3}|[2-9][0-9]|(?<=[Y ])[01][0-9]) ?(?:[-–/]|to) ?(?P<end>[0-9]{2}|[0-9]{4})"
)
_MONTH_THEN_YEAR = re.compile(r"(?i)(?:[a-z]+[-/ .,]*|[0-9]{1,2}[-/ .])[0-9]{4}|[a-z]+-[0-9]{2}")
_YEAR_THEN_MONTH = re.compile(r"(?i)[0-9]{4}[-/ .](?:[0-9]{1,2}|[a-z]+)")
_POWERS = {"k": 3, "thousand": 3, "m": 6, "mn": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_SCALED = re.compile(rf"(?P<number>.*?) ?(?P<unit>{'|'.join(_POWERS)})?")


class DaySpan(NamedTuple):
    """Both ends are included."""

    first: date
    last: date

    def year_before(self) -> "DaySpan":
        return DaySpan(*(day.replace(year=day.year - 1) for day in self))

    @property
    def as_year(self) -> str:
        """`2025`, or `2025-26`."""
        return f"{self.first.year}" + (f"-{self.last.year % 100:02}" if self.last.year > self.first.year else "")


def typed_days(text: str) -> DaySpan:
    """A day (which comes before its month), a month, a calendar year or a financial year."""
    text = " ".join(text.split())
    if day := parse_date(text, short_years=True):
        return DaySpan(day, day)
    month, year = _month(text), _year(text)
    if month and year:
        raise FtcError(f"'{text}' could be a month or a financial year. Write {month.first:%b %Y} or FY{year.as_year}.")
    if span := month or year:
        return span
    raise FtcError(f"'{text}' is not a date. Write it as 2026-12-31, 31/12/2026, Dec 2026, 2026 or 2026-27.")


def typed_year(text: str) -> DaySpan:
    """A calendar year, or a financial year from 1 April."""
    if year := _year(" ".join(text.split())):
        return year
    raise FtcError(f"'{text}' is not a year. Write a calendar year as 2026, and a financial year as 2026-27.")


def typed_financial_year(text: str) -> DaySpan:
    year = typed_year(text)
    if year.first.month == 1:
        start = year.first.year
        either = " or ".join(_from_april(one).as_year for one in (start - 1, start))
        raise FtcError(f"The financial year '{text}' could be {either}. Write one of those.")
    return year


def typed_amount(text: str) -> Decimal:
    """Such as `25000`, `£25,000`, `25k` or `1.5 million`."""
    scaled = _SCALED.fullmatch(" ".join(text.lower().split()))
    if not scaled or (amount := parse_amount(scaled["number"])) is None:
        raise FtcError(f"'{text}' is not an amount. Write it as 25000, £25,000 or 25k.")
    return amount.scaleb(_POWERS.get(scaled["unit"], 0))


def ends_a_month(day: date) -> bool:
    return day == _end_of_month(day)


def _month(text: str) -> DaySpan | None:
    first = None
    if _MONTH_THEN_YEAR.fullmatch(text):
        first = parse_date(f"1 {text}", short_years=True)
    elif _YEAR_THEN_MONTH.fullmatch(text):
        first = parse_date(f"{text}-1")
    return DaySpan(first, _end_of_month(first)) if first else None


def _year(text: str) -> DaySpan | None:
    if _YEAR.fullmatch(text):
        return DaySpan(date(int(text), 1, 1), date(int(text), 12, 31))
    if found := _FINANCIAL_YEAR.fullmatch(text):
        start = int(found["start"]) + (2000 if len(found["start"]) == 2 else 0)
        if str(start + 1).endswith(found["end"]):
            return _from_april(start)
    return None


def _from_april(year: int) -> DaySpan:
    return DaySpan(date(year, 4, 1), date(year + 1, 3, 31))


def _end_of_month(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])
