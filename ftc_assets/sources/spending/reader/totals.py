"""The signs that a row is a total, a subtotal or page furniture."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from ftc_assets.sources.spending.reader.cells import is_number
from ftc_assets.sources.spending.reader.entries import Entries
from ftc_assets.sources.spending.reader.headings import Role, meaning_of
from ftc_assets.sources.spending.reader.nil_returns import says_nil

_BALANCE = r"\W*((balance|total)\W+)?((carried|brought) forward|[bc]/f(wd)?|(opening|closing) balance)\W*"
TOTAL_WORD = re.compile(rf"total|\bsum\b|\b(carried|brought) forward|\b[bc]/fwd\b|^{_BALANCE}$", re.IGNORECASE)
# Narrower than the word, as Total is also an oil company and begins many other names.
_TOTAL_LABEL = re.compile(
    r"\W*((grand|sub|overall|monthly|report)\W?)?(totals?|sum|result)"
    r"(\W+(for|of|spend|spending|payments?|paid|expenditure|amount|value|over|invoices|transactions)\b.*)?\W*"
    r"|.*\stotal\W*|(no\.?|number|count) of .*|count\W*",
    re.IGNORECASE,
)
_COUNTER_LABEL = re.compile(r"(page( no| number)?|(rows|records|lines)( \w+ed)?|(row|record) count)\W*", re.IGNORECASE)
_WORDS = re.compile(r"[^\W\d_]{2}")
_REFERENCE = re.compile(r"(?<![\d.,])\d{5,}(?![\d.,])")
ROUNDING = Decimal("0.05")
_LONGEST_SUBTOTAL = 500
_LARGEST_COUNTER = 9999
_WIDE_TABLE = 6


class PaymentsAbove:
    def __init__(self) -> None:
        self.indexes: list[int] = []
        self.total = Decimal()
        self._before_each: list[Decimal] = []

    def add(self, index: int, amount: Decimal) -> None:
        self.indexes.append(index)
        self._before_each.append(self.total)
        self.total += amount

    def end_with_sum(self, amount: Decimal, least_rows: int = 1) -> bool:
        """Whether the amount is the sum of all of them, or of the last so many."""
        if len(self.indexes) < least_rows:
            return False
        starts = [Decimal(), *self._before_each[-_LONGEST_SUBTOTAL : (1 - least_rows) or None]]
        return any(abs(self.total - start - amount) <= ROUNDING for start in starts)


@dataclass
class OddRow:
    """A row with an amount that is not plainly a payment."""

    entries: Entries
    index: int
    amount: Decimal
    table_has_dates: bool
    above: PaymentsAbove

    def __post_init__(self) -> None:
        self.cells = self.entries.section.rows[self.index]
        self.number = self.entries.section.numbers[self.index]
        self.dated = self.entries.dated[self.index]
        self.supplier = self.entries.cells[Role.SUPPLIER][self.index]
        self.reference = self.entries.cells[Role.TRANSACTION_NUMBER][self.index]
        self.has_reference = bool(_REFERENCE.search(self.reference))
        self.is_in_wide_table = len(self.entries.section.headings) >= _WIDE_TABLE

    @cached_property
    def labels(self) -> list[str]:
        return [cell.strip() for cell in self.cells if _WORDS.search(cell) and not is_number(cell)]

    @cached_property
    def names_only_the_payer(self) -> bool:
        """The department and entity are often filled down past the last payment."""
        headed = zip(self.entries.section.headings, self.cells, strict=False)
        meanings = (meaning_of(heading) for heading, cell in headed if _WORDS.search(cell))
        return all(meaning and meaning.role is Role.ENTITY for meaning in meanings)

    def is_filler(self) -> bool:
        """A zero that stands for no payment: a nil return, a formula filled down, or a check on the total."""
        if self.amount:
            return False
        is_bare = self.table_has_dates and not self.dated and (len(self.labels) <= 1 or self.names_only_the_payer)
        return is_bare or says_nil([self.supplier] if self.supplier else self.labels)

    def is_furniture(self) -> bool:
        """A balance, or a small whole number that counts pages, rows or columns."""
        filled = [text for cell in self.cells if (text := cell.strip(" ()"))]
        numbers_the_columns = len(filled) > 2 and filled == [str(number + 1) for number in range(len(filled))]
        if numbers_the_columns or re.fullmatch(_BALANCE, self.supplier, re.IGNORECASE):
            return True
        is_count = self.entries.cells[Role.AMOUNT][self.index].isdigit() and 0 < self.amount <= _LARGEST_COUNTER
        if not is_count or any(map(str.isdigit, self.reference)):
            return False
        is_labelled = bool(self.labels and _COUNTER_LABEL.fullmatch(self.labels[-1]))
        return is_labelled or (not self.supplier and self._lacks_details())

    def is_total(self) -> bool:
        if self._is_total_filled_in_like_a_payment():
            return True
        says_total = any(map(_TOTAL_LABEL.fullmatch, self.labels))
        if self.dated:
            is_bare = not self.supplier and len(self.labels) <= 1 + says_total
            could_be = says_total or is_bare or self.names_only_the_payer
            return (says_total and is_bare) or (could_be and self._adds_up())
        if not self.supplier:
            is_bare = len(self.labels) <= 1 and not self.has_reference
            return is_bare or says_total or self._adds_up(is_sparse=self.names_only_the_payer and not self.reference)
        if says_total:
            return self.table_has_dates or len(self.labels) == 1 or self.above.end_with_sum(self.amount)
        if TOTAL_WORD.search(self.supplier):
            return self._adds_up() or (self.table_has_dates and len(self.labels) == 1 and not self.has_reference)
        is_count = self.supplier.isdigit() and not self.labels
        is_sparse = self.is_in_wide_table and not self.reference
        return self.table_has_dates and (is_count or (len(self.labels) == 1 and self._adds_up(is_sparse)))

    def is_unexplained(self) -> bool:
        """At most one label, which does not say total, beside an amount that is the sum of nothing."""
        return (
            len(self.labels) <= 1
            and not (self.dated or self.has_reference or any(map(TOTAL_WORD.search, self.labels)))
            and not self.above.end_with_sum(self.amount)
            and bool(self.amount)
        )

    def _is_total_filled_in_like_a_payment(self) -> bool:
        """It has a date, a supplier or a number, often copied from the row above."""
        if not self.above.indexes:
            return False
        previous = {cell.strip() for cell in self.entries.section.rows[self.above.indexes[-1]]}
        if any(_TOTAL_LABEL.fullmatch(label) for label in self.labels if label not in previous):
            has_own_number = self.reference not in previous and not _TOTAL_LABEL.fullmatch(self.reference)
            return not (has_own_number and self.reference) and self.above.end_with_sum(self.amount)
        is_sparse = self.dated and not self.reference and self._lacks_details()
        return is_sparse and len(self.above.indexes) > 2 and self.amount == self.above.total

    def _lacks_details(self) -> bool:
        """Though the payment above has them."""
        above_has = any(cells[index] for cells in self.entries.details for index in self.above.indexes[-1:])
        return above_has and not any(cells[self.index] for cells in self.entries.details)

    def _adds_up(self, is_sparse: bool = False) -> bool:
        """To equal just the row above may be chance, unless this row is too empty to be a payment."""
        return self.above.end_with_sum(self.amount, 1 if is_sparse else 2)
