"""Refuses a row whose amount is mistyped or has slipped into another column, as it would be lost or misread."""

import re
from collections import Counter
from collections.abc import Callable
from decimal import Decimal

from ftc_assets.sources.spending.reader.cells import count_filled, is_money, is_number
from ftc_assets.sources.spending.reader.entries import Entries
from ftc_assets.sources.spending.reader.headings import Role
from ftc_assets.sources.spending.reader.refusals import DoubtError

_WITH_PENCE = re.compile(r"-?£?[\d,]+\.\d\d")
_PART_OF_AMOUNT = re.compile(r"[-£(]*\d[\d,.]*\)?")
_LARGEST_AMOUNT = Decimal(10) ** 12


def require_amounts_in_place(entries: Entries, notes: list[str]) -> None:
    section, cells = entries.section, entries.cells
    usual_width = Counter(map(len, section.rows)).most_common(1)[0][0]
    widest = min(usual_width, len(section.headings)) if len(section.rows) < 3 else usual_width
    references = cells[Role.TRANSACTION_NUMBER]
    reference_lengths = {len(text) for text in references[:100] if text.isdigit() and len(text) > 3}
    without_amount = 0
    for index, (row, amount, text) in enumerate(zip(section.rows, entries.amounts, cells[Role.AMOUNT], strict=True)):
        number = section.numbers[index]
        if amount is not None and abs(amount) >= _LARGEST_AMOUNT:
            raise DoubtError(f"has {text!r} as the amount on row {number}, which is too large to be a payment")
        if amount is None and (entries.dated[index] or count_filled(row) > 3):
            if _is_mistyped(text):
                raise DoubtError(f"has {text!r} as the amount on row {number}, which is not clearly a number")
            is_pulled_left = is_number(cells[Role.SUPPLIER][index]) and is_number(references[index])
            slipped = is_pulled_left or _has_stray_beside(entries, row, is_money)
            without_amount += 1
        elif len(text) in reference_lengths and text.isdigit() and not references[index].isdigit():
            # The transaction number may have slipped into the amount's place.
            slipped = _has_stray_beside(entries, row, _WITH_PENCE.fullmatch)
        else:
            slipped = len(row) > widest and amount is not None and _is_pushed_right(entries, row, widest)
        if slipped:
            raise DoubtError(
                f"has cells on row {number} that are out of line with the other rows, so its amount is unclear"
            )
    if without_amount:
        notes.append(f"Rows left out because they have no amount: {without_amount}.")


def _is_mistyped(text: str) -> bool:
    """A figure, and not a spreadsheet's error, a page number, or a remark that happens to hold a digit."""
    if text.lower().startswith(("#", "page")) or not any(map(str.isdigit, text)):
        return False
    return sum(map(str.isalpha, text)) <= 7 or is_money(text.split()[0])


def _has_stray_beside(entries: Entries, row: list[str], is_amount: Callable[[str], object]) -> bool:
    """Whether the row has an amount in a neighbouring column that is for something else."""
    column = entries.columns[Role.AMOUNT]
    return any(
        is_amount(row[other].strip())
        and entries.section.profile(other).money < (0.6 if other in entries.columns.values() else 0.2)
        for other in (column - 1, column + 1, column + 2)
        if 0 <= other < len(row)
    )


def _is_pushed_right(entries: Entries, row: list[str], width: int) -> bool:
    """Whether a comma without quotation marks has split the amount, or a cell before it."""
    column = entries.columns[Role.AMOUNT]
    after = range(column + 1, min(column + 1 + len(row) - width, len(row)))
    return any(map(str.strip, row[: column or None])) and any(
        _PART_OF_AMOUNT.fullmatch(row[other].strip())
        and (other >= width or entries.section.profile(other).numbers < 0.5 or is_money(row[other]))
        for other in after
    )
