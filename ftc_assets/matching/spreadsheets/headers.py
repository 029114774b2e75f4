"""Finds the header of the table that a user means, among titles, cover blocks and other tables."""

from collections.abc import Collection, Sequence
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from ftc_assets.reading.layout import fold
from ftc_assets.reading.sheets import Sheet

_ROWS_SEARCHED = 1000


class Header(NamedTuple):
    sheet: Sheet
    row: int
    """From 0."""
    end: int
    """The row after its table's last."""
    found: int
    """How many of the wanted headings it has."""
    repeats: tuple[int, ...] = ()
    """The later rows that head the same columns again."""


def find_header(sheet: Sheet, headings: Collection[str]) -> Header:
    """Of the rows with most of the headings, the one over the largest table. With none of them, the first widest."""
    wanted = set(map(fold, headings))
    rows = [[fold(cell) for cell in row if cell.strip()] for row in sheet.rows[:_ROWS_SEARCHED]]
    counts = [len(wanted.intersection(row)) for row in rows]
    if not (found := max(counts)):
        return Header(sheet, max(range(len(rows)), key=lambda number: len(rows[number])), len(sheet.rows), 0)
    starts = [number for number, count in enumerate(counts) if count == found]

    def is_label(start: int, end: int) -> bool:
        is_pair = len(rows[start]) <= 2 and rows[start][0] in wanted and rows.count(rows[start]) == 1
        return is_pair and _is_short(sheet.rows[start:end])

    def places(number: int) -> list[tuple[int, str]]:
        return [(column, fold(cell)) for column, cell in enumerate(sheet.rows[number]) if fold(cell) in wanted]

    def is_amid_rows(number: int) -> bool:
        return len(rows[number - 1]) >= min(len(rows[number]), 3) and rows.index(rows[number]) == number

    # Another column may hold a heading's word, as a column of types holds Charity.
    values = [places(start) for start in starts[1:] if is_amid_rows(start) and places(start) != places(starts[0])]
    starts = [start for start in starts if places(start) not in values]
    starts = [start for start, end in pairwise(starts) if not is_label(start, end)] + starts[-1:]
    # A header with the wanted headings in the same columns, as on each page or section, starts no new table.
    tables = [tuple(group) for _, group in groupby(starts, places)]
    headers = (
        Header(sheet, tops[0], later[0], found, tops[1:]) for tops, later in pairwise([*tables, (len(sheet.rows),)])
    )
    return max(headers, key=lambda header: len(rows[header.row]) * (header.end - header.row))


def _is_short(rows: Sequence[Sequence[str]]) -> bool:
    """Whether a blank row soon ends them, as it does a cover block, whose `Name,Jane Smith` looks like a header."""
    return len(list(takewhile(any, rows[:20]))) < 20
