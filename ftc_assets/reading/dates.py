"""Dates, as publishers write them and spreadsheets rewrite them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache

_MONTHS = ["january", "february", "march", "april", "may", "june"]
_MONTHS += ["july", "august", "september", "october", "november", "december"]
MONTH_NUMBERS = {name[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 4, None)}
MONTH_NAME = "|".join(sorted(MONTH_NUMBERS, key=len, reverse=True))
"""A pattern for any of those."""
_LONGEST_DATE = 64
_FIRST_SHORT_YEAR = "69"
_USUAL = re.compile(r"(?P<first>\d\d)/(?P<second>\d\d)/(?P<year>\d{4})|\d{4}-\d\d-\d\d", re.ASCII)
_TIME = re.compile(r"[T ,:+]+\d{1,2}:\d\d.*$|(?<=[-/.\d]\d\d) \d\d\.\d\d(\.\d\d.*)?$")
_DOUBLED_SEPARATOR = re.compile(r"[-/.]{2}")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_TOKEN = re.compile(r"([0-9]+)(?:st|nd|rd|th)?(?: of )?|([a-z]+)")
_YEAR_FIRST = re.compile(r"([12]\d{3})(0\d|1[0-2])(\d\d)(?:\.0)?")
_YEAR_LAST = re.compile(r"(\d\d)(\d\d)((?:19|20)\d\d)")
SPREADSHEET_EPOCH = date(1899, 12, 30)


@lru_cache(maxsize=2**17)
def parse_date(text: str, month_first: bool = False, short_years: bool = False) -> date | None:
    """The date, or None. A two-digit year is read only with `short_years`, as from 1969 to 2068."""
    if usual := _USUAL.fullmatch(text):
        day, month = usual.group("second", "first") if month_first else usual.group("first", "second")
        with suppress(ValueError):
            return date.fromisoformat(f"{usual['year']}-{month}-{day}" if day else text)
    text = text.strip().lstrip("'")
    if len(text) > _LONGEST_DATE or _DOUBLED_SEPARATOR.search(text):
        return None
    words = _WEEKDAY.sub("", _TIME.sub("", text).lower())
    if re.fullmatch(r"[1-7]\d{4}([.,]\d+)?", words):
        return SPREADSHEET_EPOCH + timedelta(days=int(words[:5]))
    if compact := _YEAR_FIRST.fullmatch(words) or _YEAR_LAST.fullmatch(words):
        words = "-".join(compact.groups())
    tokens = [number or word for number, word in _TOKEN.findall(words)]
    if len(tokens) != 3:
        return None
    if len(tokens[0]) == 4 and tokens[0].isdigit():
        year, month, day = tokens
    elif tokens[0].isalpha() or (month_first and tokens[1].isdigit()):
        month, day, year = tokens
    else:
        day, month, year = tokens
    if short_years and len(year) == 2:
        year = f"{19 if year >= _FIRST_SHORT_YEAR else 20}{year}"
    try:
        return date(int(year), MONTH_NUMBERS.get(month) or int(month), int(day)) if len(year) == 4 else None
    except (ValueError, OverflowError):
        return None


def count_orders(texts: Iterable[str], short_years: bool = False) -> tuple[int, int]:
    """How many of the dates can be read only day first, and how many only month first."""
    readable = [
        (parse_date(text, False, short_years) is not None, parse_date(text, True, short_years) is not None)
        for text in texts
    ]
    return readable.count((True, False)), readable.count((False, True))
