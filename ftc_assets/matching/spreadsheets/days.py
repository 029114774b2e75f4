"""A user's column of dates, read as a whole, so that its clear dates settle the order of its doubtful ones."""

import re
from datetime import date, datetime

from ftc_assets import clock
from ftc_assets.errors import FtcError
from ftc_assets.matching.rows import Cells
from ftc_assets.reading.dates import count_orders, parse_date

_YEARS_AHEAD = 20


def read_days(cells: Cells, column: str, first_row: int) -> list[date | None]:
    """Each cell's date. One without a digit, such as TBC, says only that the date is not known."""
    texts = [str(cell.date() if isinstance(cell, datetime) else cell or "").strip() for cell in cells]
    dated = [text for text in dict.fromkeys(texts) if re.search(r"\d", text)]
    day_first, month_first = count_orders(dated, short_years=True)
    days = {text: _day(text, month_first > day_first) for text in dated}
    for text in (text for text, day in days.items() if day is None):
        row = first_row + texts.index(text)
        raise FtcError(
            f"Row {row} of {column} has '{text[:60]}', which is not a date like the others. Write it as 2026-12-31."
        )
    return list(map(days.get, texts))


def _day(text: str, month_first: bool) -> date | None:
    if day := parse_date(text, month_first):
        return day
    day = parse_date(text, month_first, short_years=True)
    return day.replace(day.year - 100) if day and day.year > clock.now().year + _YEARS_AHEAD else day
