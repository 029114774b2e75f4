"""The dates in a column of text, whose order of day and month only the whole column, or its file, can show."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.reading.dates import parse_date
from ftc_assets.reading.values import map_distinct

_MONTH, _NO_MONTH = "(0?[1-9]|1[0-2])", r"(1[3-9]|2\d|3[01])"
_NUMERIC, _ONLY_DAY_FIRST, _ONLY_MONTH_FIRST = (
    rf"^{first}[-/.]{second}[-/.]\d{{4}}\b"
    for first, second in ((r"\d\d?", r"\d\d?"), (_NO_MONTH, _MONTH), (_MONTH, _NO_MONTH))
)


def dates_in(text: pa.Array, other_columns: Iterable[pa.Array]) -> pa.Array:
    """Each date, or null. They are day first, unless more of the file's dates can only be month first."""
    encoded = text.dictionary_encode()
    distinct = encoded.dictionary
    month_first = _is_month_first(distinct, other_columns)
    if month_first or (days := _plain_dates(distinct)) is None:
        days = map_distinct(distinct, partial(parse_date, month_first=month_first), pa.date32())
    return days.take(encoded.indices)


def time_of_day(text: str) -> timedelta | None:
    if not (found := re.search(r"(?i)(\d\d?):(\d\d)(?::(\d\d))?\s*([ap]m)?", text)):
        return None
    hours = int(found[1]) % 12 + 12 * (found[4].lower() == "pm") if found[4] else int(found[1])
    return timedelta(hours=hours, minutes=int(found[2]), seconds=int(found[3] or 0))


def _is_month_first(dates: pa.Array, other_columns: Iterable[pa.Array]) -> bool:
    """Whether these are. The other columns count only if none of these must be day first."""
    if not _matching(dates, _ONLY_DAY_FIRST) and _matching(dates, _NUMERIC):
        dates = pc.unique(pa.chunked_array([dates, *other_columns]))
    month_first = _matching(dates, _ONLY_MONTH_FIRST)
    return month_first > 0 and month_first > _matching(dates, _ONLY_DAY_FIRST)


def _plain_dates(texts: pa.Array) -> pa.Array | None:
    """What `parse_date` would give, if all are true dates in ISO form, or all as DD/MM/YYYY. Otherwise None."""

    def part(start: int, end: int) -> pa.Array:
        return pc.utf8_slice_codeunits(texts, start, end).cast(pa.string())

    with suppress(pa.ArrowInvalid):
        if _matching(texts, r"^[12]\d{3}-\d\d-\d\d([T ]\d\d:\d\d[:.\d]{0,12})?$") == len(texts):
            return part(0, 10).cast(pa.date32())
        if _matching(texts, r"^\d\d/\d\d/[12]\d{3}$") == len(texts):
            return pc.binary_join_element_wise(part(6, 10), part(3, 5), part(0, 2), "-").cast(pa.date32())
    return None


def _matching(texts: pa.Array, pattern: str) -> int:
    return int(pc.match_substring_regex(texts, pattern).true_count)
