"""Finds the tables on a sheet: each header, and the rows under it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

import numpy as np
import pyarrow as pa

from ftc_assets.sources.spending.reader.cells import ColumnContent, count_filled, is_number, is_written_date
from ftc_assets.sources.spending.reader.grids import Grid, Indexes, Mask
from ftc_assets.sources.spending.reader.headings import (
    FIRM,
    ColumnRole,
    claim_of,
    firm_roles,
    names_a_pivot_table,
    names_another_table,
    words_of,
)

_ESSENTIAL = {ColumnRole.DATE, ColumnRole.SUPPLIER, ColumnRole.AMOUNT}
_SAMPLED_ROWS = 40
_MOST_TITLE_ROWS = 12
_ROWS_NAMED = 5


@dataclass(eq=False)
class Section:
    """A header and the rows under it, or the rows above a sheet's first header."""

    grid: Grid
    rows: Indexes
    """Its rows that have content, as indexes into the grid."""
    headings: list[str] = field(default_factory=list)
    """Empty for rows that have no header above them."""
    header_rows: list[int] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)
    """The cells just above the header."""

    def heading(self, column: int) -> str:
        return self.headings[column] if column < len(self.headings) else ""

    def number(self, index: int) -> int:
        return int(self.grid.numbers[self.rows[index]])

    def name_rows(self, indexes: list[int]) -> str:
        numbers = ", ".join(str(self.number(index)) for index in indexes[:_ROWS_NAMED])
        return f"row{'s' * (len(indexes) > 1)} {numbers}{' and others' * (len(indexes) > _ROWS_NAMED)}"

    def cells(self, column: int, indexes: Indexes | None = None) -> pa.StringArray:
        """One column's cells, for all its rows or for these."""
        rows, cells = self.rows if indexes is None else self.rows[indexes], self.grid.column(column)
        is_unbroken = len(rows) and rows[-1] - rows[0] == len(rows) - 1
        return cells.slice(rows[0], len(rows)) if is_unbroken else cells.take(rows)

    def texts(self, indexes: Indexes | list[int] | slice) -> list[list[str]]:
        return self.grid.rows(self.rows[indexes])

    def where(self, cells: Mask, column: int | None) -> Mask:
        """One column of a mask of the grid's cells, for the section's rows."""
        return np.zeros(len(self.rows), bool) if column is None else cells[column][self.rows]

    @cached_property
    def contents(self) -> list[ColumnContent]:
        """What each column holds, in a sample of rows from all down the table that leaves out notes and totals."""
        cells, figures = self.grid.filled_counts[self.rows], self.grid.rows_with(self.grid.figures)[self.rows]
        is_full = figures & (cells >= 3)
        typical = np.flatnonzero(is_full if 2 * is_full.sum() > (figures & (cells > 1)).sum() else figures)
        rows = typical if len(typical) else np.arange(len(self.rows))
        return list(map(ColumnContent, self.grid.columns(self.rows[rows[:: len(rows) // _SAMPLED_ROWS + 1]])))

    @cached_property
    def is_plainly_headed(self) -> bool:
        """Whether the header alone shows that it is a table of payments."""
        return _is_plain(self.headings)

    @property
    def is_another_table(self) -> bool:
        """Whether its header is another kind's. A register of contracts has suppliers and values, but no days."""
        roles = firm_roles(self.headings)
        has_payments = {ColumnRole.SUPPLIER, ColumnRole.AMOUNT} <= roles and bool(
            roles & {ColumnRole.DATE, ColumnRole.EXPENSE_TYPE, ColumnRole.TRANSACTION_NUMBER}
        )
        return not has_payments and names_another_table(" ".join(self.headings))


def find_sections(grid: Grid) -> Iterator[Section]:
    """First the rows above any header, then each header with its rows. Repeats of a header are part of it."""
    rows = np.flatnonzero(grid.filled_counts)
    has_value = grid.rows_with(grid.values)[rows]
    # A first header may have a stray figure beside it. Further down, a row with a figure is a payment.
    is_near_top = np.arange(len(rows)) < _MOST_TITLE_ROWS
    places = np.flatnonzero(~has_value | is_near_top).tolist()
    texts = dict(zip(places, grid.rows(rows[places]), strict=True))
    halves = {place: row for place, row in texts.items() if not has_value[place] and _could_be_half(row)}
    current, start = Section(grid, rows), 0
    values_above = np.concatenate([[0], np.cumsum(has_value)])
    taken = np.zeros(len(rows), bool)

    def finished(end: int) -> Section:
        current.rows = rows[start:end][~taken[start:end]]
        current.header_rows = rows[start:end][taken[start:end]].tolist()
        return current

    for place, row in texts.items():
        if taken[place] or count_filled(row) < 2:
            continue
        if has_value[place] and (current.is_plainly_headed or not _is_header_with_figure(row)):
            continue
        neighbours = (halves.get(place - 1) if not taken[place - 1] else None), halves.get(place + 1)
        found, first, last = _joined_header(place, row, *neighbours)
        is_repeat = found == current.headings
        if not is_repeat and not _is_header(found, current, values_above[place] > values_above[start]):
            continue
        if not is_repeat:
            yield (above := finished(first))
            titles = [cell for title in above.texts(slice(-10, None)) for cell in title if cell]
            current, start = Section(grid, rows, found, titles=titles), first
        taken[first : last + 1] = True
    yield finished(len(rows))


def _is_header_with_figure(row: list[str]) -> bool:
    """Whether a row is a header despite a figure: a total beside the headings, or a month over the amounts."""
    names_supplier = any(
        claim and claim.role is ColumnRole.SUPPLIER and claim.weight > 0.9 for claim in map(claim_of, row)
    )
    figures = sum(1 for cell in row if is_number(cell) or is_written_date(cell))
    return figures <= 2 and len(firm_roles(row)) >= (2 if names_supplier else 4)


def _is_header(row: list[str], current: Section, is_below_values: bool) -> bool:
    """Whether a row starts a table. Below payments that takes more, as one that lacks its figures has words too."""
    roles = len(firm_roles(row))
    if not current.is_plainly_headed:
        fewest = 1 if count_filled(row) >= 3 and not is_below_values else 2
        return roles >= max(fewest, len(firm_roles(current.headings))) or _is_plain(row)
    if not is_below_values:
        return _is_plain(row) and roles >= min(3, len(firm_roles(current.headings)))
    is_mostly_headings = sum(1 for cell in row if claim_of(cell)) >= count_filled(row) / 2
    return (_is_plain(row) and roles >= 3 and is_mostly_headings) or names_a_pivot_table(row)


def _is_plain(headings: list[str]) -> bool:
    roles = firm_roles(headings)
    has_payee = any(claim and claim.role is ColumnRole.SUPPLIER for claim in map(claim_of, headings))
    if {ColumnRole.SUPPLIER, ColumnRole.AMOUNT} <= roles or (has_payee and len(roles & _ESSENTIAL) >= 2):
        return True
    return len(roles) >= 4 and bool(roles & {ColumnRole.SUPPLIER, ColumnRole.AMOUNT})


def _joined_header(
    place: int, row: list[str], above: list[str] | None, below: list[str] | None
) -> tuple[list[str], int, int]:
    """The row, joined to the one above or below if headings run over two; and its first and last places."""
    options = [(row, place, place)]
    if above:
        options.append((_join(above, row), place - 1, place))
    if below and firm_roles(row):
        options.append((_join(row, below), place, place + 1))
    return max(options, key=lambda option: _clarity(option[0])) if len(options) > 1 else options[0]


def _clarity(headings: list[str]) -> tuple[int, int]:
    claimed = {words_of(heading) for heading in headings if (claim := claim_of(heading)) and claim.weight >= FIRM}
    return len(firm_roles(headings) & _ESSENTIAL), len(claimed)


def _could_be_half(row: list[str]) -> bool:
    return all(cell.count(" ") < 3 for cell in row) and not re.search(r"\d|\bnil\b", " ".join(row), re.IGNORECASE)


def _join(upper: list[str], lower: list[str]) -> list[str]:
    halves = zip_longest(upper, lower, fillvalue="")
    return [above if above == below else f"{above} {below}".strip() for above, below in halves]
