"""Tells payments from the totals and subtotals among them."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from ftc_assets.spending.reader.refusals import DoubtError
from ftc_assets.spending.reader.sections import Section

NIL = re.compile(
    r"\bnil+\b|^none$|\bnothing to (report|publish|declare|disclose)|\bno (\w+ ){0,3}"
    r"(spend|spending|payments?|transactions?|expenditure|invoices?|items?|returns?|data|entries)\b",
    re.IGNORECASE,
)
_TOTAL_WORD = re.compile(r"total|\bsum\b|\b(carried|brought) forward|\b[bc]/fwd\b", re.IGNORECASE)
# Narrower than the word, as Total is also an oil company and begins many other names.
_TOTAL_LABEL = re.compile(
    r"\W*((grand|sub|overall|monthly|report)\W?)?(totals?|sum)"
    r"(\W+(for|of|spend|spending|payments?|paid|expenditure|amount|value|over|invoices|transactions)\b.*)?\W*|.*\stotal\W*",
    re.IGNORECASE,
)
_WORDS = re.compile(r"[^\W\d_]{2}")
_ROUNDING = Decimal("0.05")


@dataclass
class _Sums:
    """The running total after each payment, so that any run of payments down to here can be recognised."""

    total: Decimal = Decimal()
    earlier: list[Decimal] = field(default_factory=list)

    def add(self, amount: Decimal) -> None:
        self.earlier.append(self.total)
        self.total += amount

    def ends_a_run(self, amount: Decimal, least_rows: int) -> bool:
        """Whether the amount is the sum of all the payments so far, or of the last few hundred or fewer."""
        starts = self.earlier[: len(self.earlier) - least_rows + 1][:1] + self.earlier[-500 : (1 - least_rows) or None]
        return any(abs(self.total - start - amount) <= _ROUNDING for start in starts)


def payment_rows(
    section: Section, amounts: list[Decimal | None], suppliers: list[str], dated: list[bool], notes: list[str]
) -> list[int]:
    """The indexes of the rows that are payments."""
    sums = _Sums()
    payments: list[int] = []
    has_dates = any(dated)
    last = max((index for index, amount in enumerate(amounts) if amount is not None and suppliers[index]), default=-1)
    for index, (amount, supplier) in enumerate(zip(amounts, suppliers, strict=True)):
        if amount is None:
            continue
        if not (amount and supplier and (dated[index] or not has_dates)) or _TOTAL_WORD.search(supplier):
            row = _Row(section.rows[index], amount, supplier, dated[index], has_dates)
            if row.is_nil_return():
                continue
            if row.is_total(sums):
                if amount and not sums.ends_a_run(amount, 1) and amount != _sum_below(amounts, index):
                    notes.append(
                        f"Row {section.numbers[index]} gives a total of {amount:,.2f} that its rows do not add up to."
                    )
                elif row.labels and not any(map(_TOTAL_WORD.search, row.labels)) and not sums.ends_a_run(amount, 2):
                    notes.append(
                        f"Row {section.numbers[index]} repeats the amount above it, and was taken for a subtotal."
                    )
                if payments and index < last and row.could_be_payment(sums):
                    raise DoubtError(
                        f"has an amount on row {section.numbers[index]} with no date or supplier, "
                        "which could be a payment or a total"
                    )
                continue
        sums.add(amount)
        payments.append(index)
    return payments


def _sum_below(amounts: list[Decimal | None], index: int) -> Decimal | None:
    """For a total that heads its rows."""
    return sum(filter(None, amounts[index + 1 :]), Decimal()) if index < 3 else None


@dataclass
class _Row:
    cells: list[str]
    amount: Decimal
    supplier: str
    dated: bool
    table_has_dates: bool

    @property
    def labels(self) -> list[str]:
        return [
            cell.strip()
            for cell in self.cells
            if _WORDS.search(cell) and not re.fullmatch(r"\W*(GBP)?[\W\d]*(GBP)?", cell)
        ]

    def is_nil_return(self) -> bool:
        return not self.amount and bool(
            NIL.search(self.supplier) if self.supplier else any(map(NIL.search, self.labels))
        )

    def is_total(self, sums: _Sums) -> bool:
        labels = self.labels
        says_total = any(map(_TOTAL_LABEL.fullmatch, labels))
        adds_up = sums.ends_a_run(self.amount, 2)
        if self.dated:
            is_bare = len(labels) <= 1 + says_total and not (self.supplier and len(self.cells) <= 4)
            return (says_total and (adds_up or (is_bare and not self.supplier))) or (
                is_bare and adds_up and not self.supplier
            )
        if not self.supplier:
            return len(labels) <= 1 or says_total or adds_up
        if says_total:
            return self.table_has_dates or len(labels) == 1 or sums.ends_a_run(self.amount, 1)
        if _TOTAL_WORD.search(self.supplier):
            return adds_up or (self.table_has_dates and len(labels) == 1)
        is_count = self.supplier.isdigit() and not labels
        return self.table_has_dates and (is_count or (len(labels) == 1 and adds_up))

    def could_be_payment(self, sums: _Sums) -> bool:
        unexplained = not any(map(_TOTAL_WORD.search, self.labels)) and not sums.ends_a_run(self.amount, 1)
        return bool(self.labels and self.amount) and unexplained
