"""Tells payments from the totals and subtotals among them."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from ftc_assets.spending.reader.headings import Role, meaning_of
from ftc_assets.spending.reader.nil_returns import names_nobody, says_nil
from ftc_assets.spending.reader.refusals import DoubtError
from ftc_assets.spending.reader.sections import Section, is_number

_TOTAL_WORD = re.compile(r"total|\bsum\b|\b(carried|brought) forward|\b[bc]/fwd\b", re.IGNORECASE)
# Narrower than the word, as Total is also an oil company and begins many other names.
_TOTAL_LABEL = re.compile(
    r"\W*((grand|sub|overall|monthly|report)\W?)?(totals?|sum)"
    r"(\W+(for|of|spend|spending|payments?|paid|expenditure|amount|value|over|invoices|transactions)\b.*)?\W*"
    r"|.*\stotal\W*|(no\.?|number|count) of .*|count\W*",
    re.IGNORECASE,
)
_WORDS = re.compile(r"[^\W\d_]{2}")
_REFERENCE = re.compile(r"(?<![\d.,])\d{5,}(?![\d.,])")
_ROUNDING = Decimal("0.05")
_LONGEST_SUBTOTAL = 500
_WIDE_TABLE = 6


class _RunningSum:
    def __init__(self) -> None:
        self._total = Decimal()
        self._before_each: list[Decimal] = []

    def add(self, amount: Decimal) -> None:
        self._before_each.append(self._total)
        self._total += amount

    def has_run(self, amount: Decimal, least_rows: int) -> bool:
        """Whether the amount is the sum of all the payments so far, or of the last so many."""
        if len(self._before_each) < least_rows:
            return False
        starts = [Decimal(), *self._before_each[-_LONGEST_SUBTOTAL : (1 - least_rows) or None]]
        return any(abs(self._total - start - amount) <= _ROUNDING for start in starts)


@dataclass
class _Row:
    """A row with an amount that is not plainly a payment."""

    cells: list[str]
    headings: list[str]
    amount: Decimal
    supplier: str
    reference: str
    dated: bool
    table_has_dates: bool
    above: _RunningSum

    @cached_property
    def labels(self) -> list[str]:
        return [cell.strip() for cell in self.cells if _WORDS.search(cell) and not is_number(cell)]

    @cached_property
    def names_only_the_payer(self) -> bool:
        """The department and entity are often filled down past the last payment."""
        meanings = (
            meaning_of(text) for text, cell in zip(self.headings, self.cells, strict=False) if _WORDS.search(cell)
        )
        return all(meaning and meaning.role is Role.ENTITY for meaning in meanings)

    def is_filler(self) -> bool:
        """A zero that stands for no payment: a nil return, a formula filled down, or a check on the total."""
        if self.amount:
            return False
        is_bare = self.table_has_dates and not self.dated and (len(self.labels) <= 1 or self.names_only_the_payer)
        return is_bare or says_nil([self.supplier] if self.supplier else self.labels)

    def is_total(self) -> bool:
        says_total = any(map(_TOTAL_LABEL.fullmatch, self.labels))
        if self.dated:
            is_bare = not self.supplier and len(self.labels) <= 1 + says_total
            could_be = says_total or is_bare or self.names_only_the_payer
            return (says_total and is_bare) or (could_be and self._adds_up()) or self._is_named_subtotal()
        if not self.supplier:
            is_bare = len(self.labels) <= 1 and not _REFERENCE.search(self.reference)
            return is_bare or says_total or self._adds_up(is_sparse=self.names_only_the_payer and not self.reference)
        if says_total:
            return self.table_has_dates or len(self.labels) == 1 or self.above.has_run(self.amount, 1)
        if _TOTAL_WORD.search(self.supplier):
            return self._adds_up() or (self.table_has_dates and len(self.labels) == 1)
        is_count = self.supplier.isdigit() and not self.labels
        is_sparse = len(self.headings) >= _WIDE_TABLE and not self.reference
        return self.table_has_dates and (is_count or (len(self.labels) == 1 and self._adds_up(is_sparse)))

    def is_unexplained(self) -> bool:
        """One label, which does not say total, beside an amount that is the sum of nothing."""
        return (
            len(self.labels) == 1
            and not (self.dated or _TOTAL_WORD.search(self.labels[0]) or self.above.has_run(self.amount, 1))
            and not _REFERENCE.search(self.reference)
            and bool(self.amount)
        )

    def _adds_up(self, is_sparse: bool = False) -> bool:
        """To equal just the row above may be chance, unless this row is too empty to be a payment."""
        return self.above.has_run(self.amount, 1 if is_sparse else 2)

    def _is_named_subtotal(self) -> bool:
        label = self.reference or self.supplier
        return label.lower().endswith(" total") and self._adds_up(is_sparse=True)


def payment_rows(
    section: Section, amounts: list[Decimal | None], cells: dict[Role, list[str]], dated: list[bool], notes: list[str]
) -> list[int]:
    """The indexes of the rows that are payments."""
    suppliers, references = cells[Role.SUPPLIER], cells[Role.TRANSACTION_NUMBER]
    if not any(amounts) and all(map(names_nobody, suppliers)):
        return []
    above = _RunningSum()
    payments: list[int] = []
    left_out = Decimal()
    has_dates = any(dated)
    plain = [
        bool(amount and name and (day or not has_dates))
        for amount, name, day in zip(amounts, suppliers, dated, strict=True)
    ]
    suspects = set(filter(_TOTAL_WORD.search, {*suppliers, *references}))
    last_plain = max((index for index, is_plain in enumerate(plain) if is_plain), default=-1)
    for index, (amount, supplier) in enumerate(zip(amounts, suppliers, strict=True)):
        if amount is None:
            continue
        if not plain[index] or supplier in suspects or references[index] in suspects:
            number = section.numbers[index]
            row = _Row(
                section.rows[index],
                section.headings,
                amount,
                supplier,
                references[index],
                dated[index],
                has_dates,
                above,
            )
            # Among payments, a lone label could be a payment's. A lone name could be a total's, if it stands
            # below them or over that supplier's own.
            is_placed_as_total = index > last_plain or (index < last_plain and suppliers[index + 1] == supplier)
            could_be_total = is_placed_as_total and len(section.headings) >= _WIDE_TABLE
            if payments and row.is_unexplained() and (could_be_total if supplier else index < last_plain):
                raise DoubtError(f"has only a label and an amount on row {number}, which could be a payment or a total")
            if row.is_filler():
                continue
            if row.is_total():
                if amount and not above.has_run(amount, 1):
                    if left_out and above.has_run(amount - left_out, 1):
                        raise DoubtError(f"has a total on row {number} that takes in amounts with no date or supplier")
                    left_out += amount
                    notes += [f"Row {number} has a total that its rows do not add up to."] if payments else []
                continue
        above.add(amount)
        payments.append(index)
    return payments
