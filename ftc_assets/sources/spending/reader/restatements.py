"""Leaves out the tables that give again what another table in the same file gives."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from ftc_assets.reading.dates import MONTH_NAME
from ftc_assets.sources.spending.reader.cells import count_filled
from ftc_assets.sources.spending.reader.grids import Mask
from ftc_assets.sources.spending.reader.headings import ColumnRole, names_a_pivot_table
from ftc_assets.sources.spending.reader.ledger import Reason
from ftc_assets.sources.spending.reader.lines import Lines
from ftc_assets.sources.spending.reader.refusals import DoubtError
from ftc_assets.sources.spending.reader.sums import rounding

_BEYOND_COINCIDENCE = 5
_FEWEST_PASTED = 3
_MOST_PIVOT_COLUMNS = 4
_WORKINGS = re.compile(r"work(ings?|sheet)\b|draft|\braw\b|original|unredacted|\bchecks?\b|not .*publi", re.IGNORECASE)
_PART_OF_YEAR = re.compile(rf"(?<![a-z])({MONTH_NAME}|(?:p|q|m|period|month|week) ?\d+)(?![a-z])")
_SHORTEST_IDENTIFYING = 4


def leave_out_restatements(tables: list[Lines], notes: list[str]) -> None:
    for lines in tables:
        _leave_out_second_paste(lines, notes)
    if len(tables) > 1:
        _leave_out_copies([lines for lines in tables if not _is_pivot(lines)], notes)
        _leave_out_summaries([lines for lines in tables if len(lines.kept)], notes)


def _leave_out_second_paste(lines: Lines, notes: list[str]) -> None:
    """Leave out the lines that all come again in order. With numbers or a second header, fewer rule out chance."""
    pence, cells = lines.pence[lines.kept], lines.table.drop_columns("row")
    is_headed_again = max(lines.section.header_rows, default=0) > int(lines.section.rows[0])
    for copies in (4, 3, 2):
        size, spare = divmod(len(pence), copies)
        if spare or not size or not np.array_equal(pence[size:], pence[:-size]):
            continue
        is_numbered = not lines.table["transaction_number"].null_count
        fewest = _FEWEST_PASTED - is_headed_again - is_numbered
        if len(set(pence[:size])) >= fewest and cells[size:].equals(cells[:-size]):
            notes.append(f"The table is given again from row {lines.table['row'][size]}; it counts once.")
            return lines.leave_out(Reason.COPY, np.arange(len(pence)) >= size)
    return None


def _rows(table: pa.Table, *columns: str) -> Iterator[tuple[object, ...]]:
    return zip(*(table[column].to_pylist() for column in columns), strict=True)


def _keys(table: pa.Table, *columns: str) -> Counter[tuple[object, ...]]:
    return Counter(_rows(table, *columns))


def _has(lines: Lines, column: str) -> bool:
    return bool(lines.table[column].null_count < len(lines.table) / 2)


def _is_pivot(lines: Lines) -> bool:
    """Whether it is a summary made as a pivot table. A return that is made as one has dates or many columns."""
    headings = lines.section.headings
    return names_a_pivot_table(headings) and count_filled(headings) <= _MOST_PIVOT_COLUMNS and not _has(lines, "date")


def _leave_out_summaries(tables: list[Lines], notes: list[str]) -> None:
    """Leave out each table that gives the same money again, by supplier and without dates."""
    dated = [lines for lines in tables if _has(lines, "date")]
    for lines in sorted((lines for lines in tables if lines not in dated), key=lambda one: len(one.kept)):
        details = dated or [one for one in tables if one is not lines and len(one.kept) and not _is_pivot(one)]
        if all(_differ_in_period(lines, one) for one in details):
            continue
        paid = pa.concat_tables(one.table for one in details)
        wholes = [(one.total, len(one.kept)) for one in details] + [(sum(one.total for one in details), len(paid))]
        is_sum = any(
            abs(total - lines.total) <= rounding(size) for total, size in wholes if dated or size > len(lines.kept)
        )
        if _is_pivot(lines) or is_sum or (dated and _is_by_supplier(lines, paid)):
            lines.leave_out(Reason.SUMMARY)
            notes.append("A table that sums up the payments was left out.")
        elif dated and ColumnRole.DATE not in lines.layout.columns and all(lines.sheet != one.sheet for one in dated):
            raise DoubtError(f"has amounts with no dates on sheet {lines.sheet!r}, which may not be payments")


def _is_by_supplier(lines: Lines, paid: pa.Table) -> bool:
    by_supplier = _keys(paid.group_by("supplier").aggregate([("amount", "sum")]), "supplier", "amount_sum")
    return _keys(lines.table, "supplier", "amount") <= by_supplier + _keys(paid, "supplier", "amount")


def _leave_out_copies(tables: list[Lines], notes: list[str]) -> None:
    """Leave out the lines that a better table has: one that is not the workings, has dates, and is the larger."""
    ranked = sorted(tables, key=lambda one: (_is_workings(one), not _has(one, "date"), -len(one.kept)))
    amounts = {lines: set(lines.pence[lines.kept].tolist()) for lines in tables}
    numbers = {lines: _identifying_numbers(lines) for lines in tables}
    for place, lines in enumerate(ranked):
        # Comparing whole lines is slow, and most pairs of tables can be told apart without it.
        alike = [
            other
            for other in ranked[:place]
            if len(other.kept) and (_share_most(amounts[lines], amounts[other]) or numbers[lines] & numbers[other])
        ]
        if alike and (repeated := _repeated(lines, alike)).any():
            lines.leave_out(Reason.COPY, repeated)
            where = f"sheet {lines.sheet!r}" if lines.sheet != alike[0].sheet else "a second table"
            notes.append(f"Lines of {where} that give again what the file gives elsewhere: {repeated.sum()}.")


def _is_workings(lines: Lines) -> bool:
    return lines.section.grid.hidden or bool(_WORKINGS.search(lines.sheet))


def _share_most(some: set[float], others: set[float]) -> bool:
    return len(some & others) >= min(len(some), len(others)) / 2


def _identifying_numbers(lines: Lines) -> set[str]:
    numbers = lines.table["transaction_number"].drop_null().unique().to_pylist()
    return {number for number in numbers if len(number) >= _SHORTEST_IDENTIFYING and any(map(str.isdigit, number))}


def _repeated(lines: Lines, alike: list[Lines]) -> Mask:
    """The lines that the others have too: by transaction number if all have one, else date, supplier and amount."""
    date, entity, number = (
        [column] * all(_has(one, column) for one in (lines, *alike))
        for column in ("date", "entity", "transaction_number")
    )
    is_numbered, everything = bool(number and _identifying_numbers(lines)), np.ones(len(lines.kept), bool)
    # Like lines on the sheets for different months are instalments.
    others = [other for other in alike if (is_numbered and date) or not _differ_in_period(lines, other)]
    if not others:
        return ~everything
    theirs = pa.concat_tables(other.table for other in others)
    half = min(len(lines.table), len(theirs)) / 2

    def in_both(*columns: str) -> Mask:
        unmatched = _keys(theirs, *columns)
        found = []
        for key in _rows(lines.table, *columns):
            found.append(unmatched[key] > 0)
            unmatched[key] -= 1
        return np.array(found)

    same = in_both("amount", *date, *(number if is_numbered else ["supplier", *entity, *number]))
    if same.all() and (is_numbered or date or len(same) >= _BEYOND_COINCIDENCE):
        return everything
    if _is_workings(lines) and (in_both(*number) if is_numbered else same).sum() >= half:
        return everything
    if is_numbered:
        is_of_one_sign = lines.total * others[0].total > 0
        if is_of_one_sign and len(same) >= max(2, 0.8 * len(theirs)) and in_both(*number, "supplier", *date).all():
            return everything
        identical = in_both(*set(theirs.column_names) - {"sheet", "row"}) if same.any() else same
        if identical.sum() == same.sum():
            return identical & np.asarray(lines.table["transaction_number"].is_valid(), np.bool_)
    if same.sum() >= max(half, _BEYOND_COINCIDENCE) and (is_numbered or date) and lines.sheet != others[0].sheet:
        sheets = f"{others[0].sheet!r} and {lines.sheet!r}"
        raise DoubtError(f"has many of the same payments on two sheets, {sheets}, but not all")
    return ~everything


def _differ_in_period(one: Lines, other: Lines) -> bool:
    if one.period and other.period and (one.period.last < other.period.first or other.period.last < one.period.first):
        return True
    first, second = (_PART_OF_YEAR.findall(lines.sheet.lower()) for lines in (one, other))
    return bool(first and second) and first != second
