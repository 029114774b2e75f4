"""Judges a row that has an amount and is not plainly a payment, by the evidence for and against."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ftc_assets.sources.spending.reader.cells import is_number, is_worded
from ftc_assets.sources.spending.reader.entries import Entries
from ftc_assets.sources.spending.reader.grids import Mask
from ftc_assets.sources.spending.reader.headings import ColumnRole
from ftc_assets.sources.spending.reader.nil_returns import says_nil

# The whole cell must be the label, as Total is also an oil company and begins many other names.
_TOTAL_LABEL = re.compile(
    r"\W*((grand|sub|overall|monthly|report|invoice|supplier|inserted)\W?)?(totals?|sum|result|footer)"
    r"(\W+(for|of|spend|spending|payments?|paid|expenditure|amount|value|over|invoices|transactions)\b.*)?\W*",
    re.IGNORECASE,
)
_TOTAL_WORD = re.compile(r"total(s|\b)|\bsum\b|^(no\.?|number|count) of |^count\W*$", re.IGNORECASE)
_TOTAL_OF = re.compile(r"(.+?)\W+(?:sub\W?)?totals?\W*|(?:sub\W?)?totals?\W+(?:for |of )?(.+)", re.IGNORECASE)
_BALANCE = re.compile(
    r"\W*((balance|total)\W+)?((carried|brought) forward|[bc]/f(wd)?|(opening|closing) balance)\W*", re.IGNORECASE
)
_COUNTER_LABEL = re.compile(r"(page( no| number)?|(rows|records|lines)( \w+ed)?|(row|record) count)\W*", re.IGNORECASE)
_NEVER_A_FIRM = re.compile(r"\W*(grand|sub)\W?total|totals?:", re.IGNORECASE)
_MANY_PAYMENTS = 10
_ROWS_A_PAGE = 20


def may_be_labelled(entries: Entries) -> Mask:
    """The rows with a word that could mark a total, a balance or a page number."""
    section = entries.section
    # Without details, only its words could tell a balance or a page number from a payment.
    words = (b"total", b"sum:", *(() if entries.usual_details else (b"forward", b"/f", b"page")))
    columns, rows, texts = section.grid.find(*words)
    if not texts:
        return np.zeros(len(section.rows), bool)
    column = entries.layout.columns[ColumnRole.SUPPLIER]
    names = {text for text, own in zip(texts, columns == column, strict=True) if own}
    suppliers = {name.rstrip(".") for name in section.cells(column).unique().to_pylist() if name} if names else set()
    labels = {*filter(_TOTAL_LABEL.fullmatch, set(texts))}
    labels |= {name for name in names if _NEVER_A_FIRM.match(name) or _BALANCE.fullmatch(name)}
    labels |= {name for name in names if _group_in(name) in suppliers}
    has_word, has_label = np.zeros((2, section.grid.height), bool)
    has_word[rows] = has_label[rows[[text in labels for text in texts]]] = True
    # On a row that lacks nothing, `Estates total` is a category and `Total Gas` a firm.
    return np.where(entries.whole & entries.has_details, has_label[section.rows], has_word[section.rows])


def _group_in(label: str) -> str | None:
    """`Acme Ltd`, for `Acme Ltd Total` or `Total for Acme Ltd`."""
    found = _TOTAL_OF.fullmatch(label[:200])
    return (found[1] or found[2]).rstrip(".") if found else None


@dataclass
class OddRow:
    """A row that has an amount, with all that bears on whether it is a payment."""

    entries: Entries
    index: int
    cells: list[str]
    cells_above: list[str]
    """Of the nearest whole row above it, if there is one."""
    run: int
    """How many of the payments just above it add up to its amount."""
    payments_above: int
    rest: float
    """The sum of the table's other payments."""
    is_last: bool
    """No whole row comes after it."""
    is_further_line: bool

    def __post_init__(self) -> None:
        entries, columns = self.entries, self.entries.layout.columns
        self.pence = float(entries.pence[self.index])
        self.supplier = self.cells[columns[ColumnRole.SUPPLIER]]
        self.dated = bool(entries.dated[self.index])
        self.lacks_details = bool(entries.lacks_details[self.index])
        self.has_details = bool(entries.has_details[self.index])
        # A figure among the names is a count of them.
        is_count = is_number(self.supplier) and entries.section.contents[columns[ColumnRole.SUPPLIER]].names > 0.4
        self.named = bool(self.supplier) and not (is_count and not self.dated)
        self.reference = (
            self.cells[columns[ColumnRole.TRANSACTION_NUMBER]] if ColumnRole.TRANSACTION_NUMBER in columns else ""
        )

    @cached_property
    def labels(self) -> list[str]:
        """Its words, other than the payer's name."""
        payer = self.entries.payer_columns
        return [
            cell
            for column, cell in enumerate(self.cells)
            if cell and is_worded(cell) and not (column in payer and cell in self.cells_above)
        ]

    @cached_property
    def has_own_number(self) -> bool:
        """Whether it has a transaction number that is not the row above's, nor a count of the rows."""
        if not self.entries.numbered[self.index] or self.reference in self.cells_above:
            return False
        if self.entries.whole[self.index] or self.has_details or not self.reference.isdecimal():
            return True
        above = self.cells_above[self.entries.layout.columns[ColumnRole.TRANSACTION_NUMBER]] if self.cells_above else ""
        is_like_the_others = self.named or self.dated or len(above) in (0, len(self.reference))
        return is_like_the_others and abs(int(self.reference[:18]) - self.payments_above) > 2

    @cached_property
    def new_labels(self) -> list[str]:
        """The labels that the payment above lacks. A category that both have says nothing, even if it ends in Total."""
        return [label for label in self.labels if label not in self.cells_above]

    @property
    def is_among_many(self) -> bool:
        return self.entries.whole_count >= _MANY_PAYMENTS

    @property
    def is_described(self) -> bool:
        return self.has_details and len(self.labels) > 1

    @property
    def is_large(self) -> bool:
        """Whether it is of a size with all the rest, as a total that disagrees with its rows still is."""
        return abs(self.pence) >= (0.5 if self.is_among_many else 0.9) * abs(self.rest) > 0

    def is_no_payment(self) -> bool:
        """Whether it is a zero that stands for nothing, a balance, or a count of pages, rows or columns."""
        if not self.pence:
            is_bare = not self.has_details and not (self.named and (self.dated or not self.entries.has_dates))
            is_empty = is_bare and not self.has_own_number and len(self.labels) <= 1
            return is_empty or says_nil([self.supplier] if self.supplier else self.labels)
        return self._is_counter() or any(map(_BALANCE.fullmatch, [self.supplier] if self.named else self.labels))

    def is_total(self) -> bool:
        return self._is_whole_total() if self.entries.whole[self.index] else self._is_incomplete_total()

    def is_payment(self) -> bool:
        """Whether anything ties it to a transaction, given that it is no total."""
        return self.named or self.dated or self.has_own_number or self.is_described or self.is_further_line

    def _is_counter(self) -> bool:
        filled = [text for cell in self.cells if (text := cell.strip("()"))]
        if len(filled) > 2 and filled == [str(number + 1) for number in range(len(filled))]:
            return True
        count, rows = self.pence / 100, len(self.entries.pence)
        if (
            not self.cells[self.entries.layout.columns[ColumnRole.AMOUNT]].isdecimal()
            or count > rows
            or self.has_own_number
        ):
            return False
        could_count = count <= 2 + rows / _ROWS_A_PAGE or abs(count - self.payments_above) <= 2
        is_bare = self.lacks_details and not self.named and not self.is_further_line
        return any(map(_COUNTER_LABEL.fullmatch, self.labels[-1:])) or (could_count and is_bare)

    def _is_whole_total(self) -> bool:
        """Whether a row with a supplier and a date is a total. That takes both a label and a sum."""
        if _NEVER_A_FIRM.match(self.supplier):
            return True
        is_sparse = not self.has_details and not self.has_own_number
        if _TOTAL_LABEL.fullmatch(self.supplier):
            adds_up = self.run > (0 if is_sparse else 1) and not self.has_own_number
            return adds_up or (self.is_last and (is_sparse or self.is_large))
        ends_in_total = any(label.lower().rstrip(":s").endswith(" total") for label in self.new_labels)
        if is_sparse and ends_in_total and (self.run > 2 or (self.is_last and self.is_large)):
            return True
        is_labelled = any(map(_TOTAL_LABEL.fullmatch, self.new_labels)) or self._names_group(self.supplier)
        return is_labelled and self.run > 0 and not self.has_own_number

    def _is_incomplete_total(self) -> bool:
        """Whether a row that lacks a supplier or a date is a total. A label will do, or a sum, or its size."""
        if self.has_own_number and (self.named or self.has_details):
            return self.run >= _MANY_PAYMENTS
        if any(_TOTAL_LABEL.fullmatch(label) or self._names_group(label) for label in self.new_labels):
            return True
        adds_up = self.run > (self.named or self.dated or self.has_details)
        if any(map(_TOTAL_WORD.search, self.new_labels)):
            could_be_a_firm = self.named and not self.supplier.lower().rstrip(" :s").endswith("total")
            if adds_up or not (self.is_described or could_be_a_firm):
                return True
        if adds_up and (self.run >= _MANY_PAYMENTS or (self.run == self.payments_above and self.is_last)):
            return True
        if adds_up and not (self.has_details or self.has_own_number or self.is_further_line):
            return True
        return self.is_large and self._could_be_stale_total()

    def _could_be_stale_total(self) -> bool:
        """Whether it may be the total of rows of which the publisher has since taken some out."""
        if self.named or self.dated or self.is_described or self.is_further_line:
            is_near = abs(self.pence - self.rest) <= abs(self.rest) / 50
            return self.is_among_many and self.is_last and (is_near or self.lacks_details)
        return self.is_among_many or not self.has_own_number or (self.is_last and self.payments_above > 1)

    def _names_group(self, label: str) -> bool:
        """Whether the label is such as `Acme Ltd Total` below Acme Ltd, as a spreadsheet writes it."""
        return _group_in(label) in [cell.rstrip(".") for cell in self.cells_above]
