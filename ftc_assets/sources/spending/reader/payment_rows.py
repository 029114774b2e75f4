"""Picks out the payments among a table's rows, or refuses a row that could be something else."""

import re
from decimal import Decimal
from itertools import compress, pairwise

from ftc_assets.sources.spending.reader.entries import Entries
from ftc_assets.sources.spending.reader.headings import Role
from ftc_assets.sources.spending.reader.nil_returns import names_nobody
from ftc_assets.sources.spending.reader.refusals import DoubtError
from ftc_assets.sources.spending.reader.totals import ROUNDING, TOTAL_WORD, OddRow, PaymentsAbove

_SUSPECT = re.compile(rf"{TOTAL_WORD.pattern}|^(page\b|result$)", re.IGNORECASE)
# Looking for these first spares most cells the slower pattern.
_SUSPECT_WORDS = ("total", "sum", "result", "page", "forward", "balance", "/f")


class _Sifter:
    """Goes down a table, and judges each row by the payments above it."""

    def __init__(self, entries: Entries, notes: list[str]) -> None:
        self._entries, self._notes = entries, notes
        self._suppliers = entries.cells[Role.SUPPLIER]
        self._has_dates = any(entries.dated)
        numbered = _undated_but_numbered(entries) if self._has_dates else []
        self._subtotals = set(numbered) if _are_subtotals(numbered, entries.amounts) else set()
        continued = set(numbered) - self._subtotals
        self._plain = [
            bool(amount and name and (dated or not self._has_dates or index in continued))
            for index, (amount, name, dated) in enumerate(
                zip(entries.amounts, self._suppliers, entries.dated, strict=True)
            )
        ]
        self._last_plain = max((index for index, is_plain in enumerate(self._plain) if is_plain), default=-1)
        self._payments = PaymentsAbove()
        self._unexplained = Decimal()
        self._has_subtotals = False
        self._is_closed = False

    def payment_rows(self) -> list[int]:
        suspects = self._suspects()
        for index, amount in enumerate(self._entries.amounts):
            if amount is not None and (
                (self._plain[index] and index not in suspects)
                or self._is_payment(OddRow(self._entries, index, amount, self._has_dates, self._payments))
            ):
                self._payments.add(index, amount)
        return self._payments.indexes

    def _suspects(self) -> set[int]:
        """The rows that have all that a payment needs, and yet could be totals."""
        found = {self._last_plain}
        for cells in (self._suppliers, self._entries.cells[Role.TRANSACTION_NUMBER], *self._entries.details):
            column = "\n".join(cells).lower()
            for word in filter(column.__contains__, _SUSPECT_WORDS):
                holders = {cell for cell in set(cells) if word in cell.lower() and _SUSPECT.search(cell)}
                found.update(index for index, cell in enumerate(cells) if cell in holders)
        return found

    def _is_payment(self, row: OddRow) -> bool:
        if row.is_filler():
            return False
        is_footnote = self._is_closed and not row.has_reference and not row.is_total()
        if is_footnote and len(row.labels) > 1 and not row.is_furniture():
            raise DoubtError(f"has an amount below its total, on row {row.number}, which could be a payment or a note")
        if is_footnote or row.is_furniture():
            self._notes.append(f"Row {row.number} was left out as a page number, a count, a balance or a note.")
            return False
        if self._payments.indexes and row.is_unexplained() and self._could_be_either(row):
            raise DoubtError(f"has little but an amount on row {row.number}, which could be a payment or a total")
        if row.index not in self._subtotals and not row.is_total():
            return True
        self._check_total(row)
        return False

    def _could_be_either(self, row: OddRow) -> bool:
        """Among payments, a lone label could be a payment's, and so could a lone amount in a table without subtotals.

        A lone name could be a total's, if it stands below the payments or over that supplier's own.
        """
        is_among = row.index < self._last_plain
        if not row.supplier:
            is_wrapped = self._entries.dated[row.index - 1] and not self._entries.cells[Role.AMOUNT][row.index - 1]
            is_too_small = not self._has_subtotals and abs(row.amount) < abs(self._payments.total)
            return (is_among and (bool(row.labels) or is_too_small)) or (is_wrapped and is_too_small)
        is_placed_as_total = self._suppliers[row.index + 1] == row.supplier if is_among else not self._plain[row.index]
        return bool(row.labels) and is_placed_as_total and row.is_in_wide_table

    def _check_total(self, row: OddRow) -> None:
        payments = self._payments
        if not row.amount or payments.end_with_sum(row.amount):
            self._has_subtotals = True
            is_grand_total = row.index > self._last_plain and abs(row.amount - payments.total) <= ROUNDING
            self._is_closed |= is_grand_total and self._has_dates and all(self._plain[i] for i in payments.indexes)
            return
        if self._unexplained and payments.end_with_sum(row.amount - self._unexplained):
            raise DoubtError(f"has a total on row {row.number} that takes in amounts with no date or supplier")
        self._unexplained += row.amount
        if payments.indexes:
            self._notes.append(f"Row {row.number} has a total that its rows do not add up to.")


def _undated_but_numbered(entries: Entries) -> list[int]:
    """Either lines that leave out a date that is the same as the one above, or the totals of invoices."""
    if all(entries.dated):
        return []
    references = entries.cells[Role.TRANSACTION_NUMBER]
    # A shorter figure in that column may be a count of the rows.
    shortest = min(map(len, filter(None, compress(references, entries.dated))), default=5)
    return [
        index
        for index, (reference, amount, dated) in enumerate(zip(references, entries.amounts, entries.dated, strict=True))
        if amount and not dated and any(map(str.isdigit, reference)) and len(reference) >= min(shortest, 5)
    ]


def _are_subtotals(indexes: list[int], amounts: list[Decimal | None]) -> bool:
    """Whether each is the sum of the rows since the last. One that equals one row may be a second such payment."""
    groups = [(amounts[start + 1 : end], amounts[end]) for start, end in pairwise([-1, *indexes])]
    return sum(len(rows) for rows, _ in groups) > 1 and all(sum(filter(None, rows)) == total for rows, total in groups)


def payment_rows(entries: Entries, notes: list[str]) -> list[int]:
    """The indexes of the rows that are payments."""
    if not any(entries.amounts) and all(map(names_nobody, entries.cells[Role.SUPPLIER])):
        return []
    return _Sifter(entries, notes).payment_rows()
