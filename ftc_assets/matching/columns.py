"""Answers as the five `match_` columns, for a spreadsheet, a DataFrame or the store."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from itertools import repeat
from typing import NamedTuple

import pyarrow as pa

from ftc_assets.errors import FtcError
from ftc_assets.matching.matcher import Answer, Matcher, Query
from ftc_assets.reading.dates import parse_date
from ftc_assets.schema.matching import SUPPLIER_MATCH


class Match(NamedTuple):
    match_id: str | None
    match_name: str | None
    match_score: float
    match_status: str
    match_reason: str

    @classmethod
    def of(cls, answer: Answer) -> "Match":
        best = answer.best
        if best is None:
            return cls(None, None, 0.0, answer.status.value, answer.reason)
        return cls(best.id, best.name, best.score, answer.status.value, answer.reason)


MATCH_SCHEMA = pa.schema([SUPPLIER_MATCH.arrow.field(name) for name in Match._fields])


def match_cells(
    matcher: Matcher,
    names: Sequence[object],
    postcodes: Sequence[object] | None = None,
    dates: Sequence[object] | None = None,
    decided: Mapping[str, Match] | None = None,
) -> pa.Table:
    """A row for each name. A repeated row is matched once, and a name in `decided` is not matched at all."""
    days = {cell: _day(cell) for cell in dict.fromkeys(dates or ())} | {None: None}
    cells = zip(names, postcodes or repeat(None), dates or repeat(None), strict=False)
    queries = [Query(_text(name), _text(postcode), days[day]) for name, postcode, day in cells]
    distinct = list(dict.fromkeys(queries))
    matches = dict(zip(distinct, map(Match.of, matcher.match(distinct)), strict=True))
    rows = [(decided or {}).get(query.name) or matches[query] for query in queries]
    return pa.Table.from_pylist([row._asdict() for row in rows], MATCH_SCHEMA)


def with_matches(table: pa.Table, matches: pa.Table) -> pa.Table:
    """The table with the `match_` columns at the end, in place of any that it had."""
    kept = table.select([number for number, heading in enumerate(table.column_names) if heading not in Match._fields])
    return pa.table(kept.columns + matches.columns, kept.column_names + matches.column_names)


def _text(cell: object) -> str:
    return "" if cell is None else str(cell).strip()


def _day(cell: object) -> date | None:
    if isinstance(cell, date):
        return cell.date() if isinstance(cell, datetime) else cell
    if (text := _text(cell)) and (day := parse_date(text)):
        return day
    if text:
        raise FtcError(f"'{text[:60]}' in the date column is not a date. Write it as 2026-12-31.")
    return None
