"""Refuses a row whose amount is mistyped, cut or in another column, as it would be lost or misread."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow.compute as pc

from ftc_assets.sources.spending.reader.amounts import LARGEST_PENCE
from ftc_assets.sources.spending.reader.cells import count_filled, is_money, is_number
from ftc_assets.sources.spending.reader.entries import Entries
from ftc_assets.sources.spending.reader.grids import Mask
from ftc_assets.sources.spending.reader.headings import ColumnRole, claim_of
from ftc_assets.sources.spending.reader.refusals import DoubtError

_WITH_PENCE = re.compile(r"-?£?[\d,]+\.\d\d")
_PART_OF_AMOUNT = re.compile(r"[-£(]*\d[\d,.]*\)?")
_JOINED_TO_NEXT = re.compile(r"^[-£(]*\d[\d,]*\.\d\d\)?[^\W_]")
_JOINED_TO_LAST = re.compile(r"[^\W\d][-£]?\d[\d,]{0,15}\.\d\d$")
_FEWEST_TO_SHOW_A_FORMAT = 2
_FEW_MISTYPED = 0.002
"""The share of a table's rows that may be lost to typing, with a note, before the whole file is refused."""


def require_amounts_in_place(entries: Entries, notes: list[str]) -> None:
    section, column = entries.section, entries.layout.columns[ColumnRole.AMOUNT]

    def unclear_amount(index: int, fault: str) -> DoubtError:
        text = section.texts([index])[0][column][:60]
        return DoubtError(f"has {text!r} as the amount on row {section.number(index)}, which is {fault}")

    for index in np.flatnonzero(np.abs(entries.pence) >= LARGEST_PENCE)[:1]:
        raise unclear_amount(index, "too large to be a payment")
    width, mistyped = _usual_width(entries), []
    is_long = section.grid.lengths[section.rows] > width
    suspects = np.flatnonzero(~entries.has_amount | is_long | _has_reference_for_amount(entries))
    for index, row in zip(suspects.tolist(), section.texts(suspects), strict=True):
        if not entries.has_amount[index] and _JOINED_TO_NEXT.match(row[column]):
            raise unclear_amount(index, "not clearly a number")
        if _has_slipped(entries, index, row, width):
            where = section.name_rows([index])
            raise DoubtError(f"has cells on {where} that are out of line with the other rows, so its amount is unclear")
        if not entries.has_amount[index] and _is_entry(entries, index, row) and _is_mistyped(row[column]):
            mistyped.append(index)
    if len(mistyped) > _FEW_MISTYPED * len(section.rows):
        raise unclear_amount(mistyped[0], "not clearly a number")
    if mistyped:
        notes.append(f"Payments were lost on {section.name_rows(mistyped)}, where the amount is not clearly a number.")


def _usual_width(entries: Entries) -> int:
    """How many cells a row should have: as most have, if there are enough to tell, and enough for the header."""
    section = entries.section
    headed = max((column + 1 for column, text in enumerate(entries.layout.headings) if text), default=0)
    lengths = section.grid.lengths[section.rows[entries.has_amount]]
    if len(lengths) < 3 and section.header_rows:
        lengths = section.grid.lengths[section.header_rows]
    return max(
        headed, int(np.bincount(lengths, minlength=1).argmax()), *(n + 1 for n in entries.layout.columns.values())
    )


def _is_entry(entries: Entries, index: int, row: list[str]) -> bool:
    return bool(entries.dated[index]) or count_filled(row) > 3


def _has_slipped(entries: Entries, index: int, row: list[str], width: int) -> bool:
    columns, length = entries.layout.columns, entries.section.grid.lengths[entries.section.rows[index]]
    column = columns[ColumnRole.AMOUNT]
    if _holds_another_row(entries, row, width):
        return True
    if not entries.has_amount[index]:
        lost_comma = length < width and column > 0 and _JOINED_TO_LAST.search(row[column - 1])
        return bool(lost_comma) or (_is_entry(entries, index, row) and _has_stray(entries, row, is_money))
    if length > width and _is_pushed_right(entries, row, range(column + 1, column + 1 + length - width), width):
        return True
    has_number = ColumnRole.TRANSACTION_NUMBER not in columns or row[columns[ColumnRole.TRANSACTION_NUMBER]].isdecimal()
    return not has_number and row[column].isdecimal() and _has_stray(entries, row, _WITH_PENCE.fullmatch)


def _is_mistyped(text: str) -> bool:
    """Whether it is a figure, and not a spreadsheet's error, a page number, or a remark that holds a digit."""
    if text.lower().startswith(("#", "page")) or not any(map(str.isdigit, text)):
        return False
    return sum(map(str.isalpha, text)) <= 7 or is_money(text.split()[0])


def _has_reference_for_amount(entries: Entries) -> Mask:
    """The rows whose amount looks like a transaction number, which may have slipped into its place."""
    column = entries.layout.columns.get(ColumnRole.TRANSACTION_NUMBER)
    references = [] if column is None else entries.section.contents[column].texts
    found = np.zeros(len(entries.pence), bool)
    for digits in {len(text) for text in references if text.isdecimal() and 3 < len(text) < 13}:
        found |= (entries.pence >= 10 ** (digits + 1)) & (entries.pence < 10 ** (digits + 2))
    found[found] = entries.pence[found] % 100 == 0
    return found


def _has_stray(entries: Entries, row: list[str], is_amount: Callable[[str], object]) -> bool:
    """Whether the row has an amount in a neighbouring column that is for something else."""
    layout, column = entries.layout, entries.layout.columns[ColumnRole.AMOUNT]

    def is_for_something_else(other: int) -> bool:
        content, claim = entries.section.contents[other], claim_of(layout.headings[other])
        if content.holds_day_counts or (
            claim and claim.role in (ColumnRole.AMOUNT, ColumnRole.OTHER_FIGURE, ColumnRole.CREDIT)
        ):
            return False
        return content.money * content.filled < (0.6 if other in layout.columns.values() else 0.2)

    neighbours = (other for other in range(max(0, column - 2), min(column + 3, len(row))) if other != column)
    return any(is_amount(row[other]) and is_for_something_else(other) for other in neighbours)


def _is_pushed_right(entries: Entries, row: list[str], after: range, width: int) -> bool:
    """Whether a comma without quotation marks has split the amount, or a cell before it."""
    return any(row[: after.start - 1 or None]) and any(
        _PART_OF_AMOUNT.fullmatch(row[other])
        and (other >= width or entries.section.contents[other].numbers < 0.5 or is_money(row[other]))
        for other in after[: len(row) - after.start]
    )


def _holds_another_row(entries: Entries, row: list[str], width: int) -> bool:
    """Whether a lost line break has left the next row's amount beyond the end of this one."""
    place = entries.layout.columns[ColumnRole.AMOUNT] + width - 1
    return 1 < width <= place + 1 <= len(row) and count_filled(row[width:]) >= (width - 1) / 2 and is_number(row[place])


def require_last_amount_whole(entries: Entries, notes: list[str]) -> None:
    """Refuse text that stops inside its last amount, which shows only by its want of the pence that others have."""
    section, grid = entries.section, entries.section.grid
    figures = ~np.isnan(entries.amounts.pence)
    is_last_cell = (
        section.rows[-1] == grid.height - 1 and entries.layout.columns[ColumnRole.AMOUNT] == grid.lengths[-1] - 1
    )
    if not (grid.ends_inside_line and is_last_cell and figures[-1]):
        return
    cells = entries.amounts.cells.filter(figures)
    *others, last = np.asarray(pc.match_substring_regex(cells, r"(\.[0-9]+|,[0-9])[0-9]\D*$"))
    if last or len(others) < _FEWEST_TO_SHOW_A_FORMAT:
        return
    where = f"ends without a line break on row {section.number(-1)}, at an amount without the pence"
    if all(others):
        raise DoubtError(f"{where} that all the others have, so it seems to be incomplete")
    if np.mean(others) > 0.8:
        notes.append(f"The file {where} that most others have. It may have been cut short.")
