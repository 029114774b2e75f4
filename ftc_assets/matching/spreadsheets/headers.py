"""Finds the header of the table that a user means, among titles, cover blocks and other tables."""

from collections.abc import Collection, Sequence
from itertools import takewhile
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


def find_header(sheet: Sheet, headings: Collection[str]) -> Header:
    """Of the rows with most of the headings, the one over the largest table. With none of them, the first widest."""
    wanted = set(map(fold, headings))
    rows = [[fold(cell) for cell in row if cell.strip()] for row in sheet.rows[:_ROWS_SEARCHED]]
    counts = [len(wanted.intersection(row)) for row in rows]
    if not (found := max(counts)):
        return Header(sheet, max(range(len(rows)), key=lambda number: len(rows[number])), len(sheet.rows), 0)
    # A header that is repeated on each page starts no new table.
    starts = sorted({rows.index(row) for row, count in zip(rows, counts, strict=True) if count == found})
    tables = list(zip(starts, [*starts[1:], len(sheet.rows)], strict=True))

    def merit(table: tuple[int, int]) -> tuple[bool, int]:
        start, end = table
        is_label = len(rows[start]) <= 2 and rows[start][0] in wanted and _is_short(sheet.rows[start:end])
        return table == tables[-1] or not is_label, len(rows[start]) * (end - start)

    return Header(sheet, *max(tables, key=merit), found)


def _is_short(rows: Sequence[Sequence[str]]) -> bool:
    """Whether a blank row soon ends them, as it does a cover block, whose `Name,Jane Smith` looks like a header."""
    return len(list(takewhile(any, rows[:20]))) < 20
