"""The date that a publisher gives its data in a file's name."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from ftc_assets.reading.dates import MONTH_NAME, MONTH_NUMBERS, parse_date

_DAY = re.compile(rf"(?<!\d)(20\d\d([-_.]?)\d\d\2\d\d|\d\d?[-_ ]?(?:{MONTH_NAME})[-_ ]?20\d\d)(?!\d)")
_WHOLE_MONTH = re.compile(rf"(?<![a-z])({MONTH_NAME})[-_ ]?(20\d\d)(?!\d)")
_PUBLISHED_EARLY = timedelta(days=1)


def date_in_names(names: Iterable[str], seen_on: date) -> date | None:
    """The latest date in the names that had come when they were seen. A month counts as its first day."""
    days = (day for name in names if (day := _date_in(name.lower())))
    return max((day for day in days if day <= seen_on + _PUBLISHED_EARLY), default=None)


def _date_in(name: str) -> date | None:
    if found := _DAY.search(name):
        return parse_date(found[1])
    found = _WHOLE_MONTH.search(name)
    return date(int(found[2]), MONTH_NUMBERS[found[1]], 1) if found else None
