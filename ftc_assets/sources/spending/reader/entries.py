"""A table's rows by role, before it is known which of them are payments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ftc_assets.sources.spending.reader.amounts import AmountColumn, Pence
from ftc_assets.sources.spending.reader.grids import Indexes, Mask
from ftc_assets.sources.spending.reader.headings import ColumnRole, claim_of
from ftc_assets.sources.spending.reader.layout import PaymentLayout
from ftc_assets.sources.spending.reader.sections import Section
from ftc_assets.sources.spending.reader.signs import signed

_NOT_DETAILS = (
    ColumnRole.AMOUNT,
    ColumnRole.OTHER_FIGURE,
    ColumnRole.CREDIT,
    ColumnRole.SIGN,
    ColumnRole.CURRENCY,
    ColumnRole.DATE,
    ColumnRole.SUPPLIER,
    ColumnRole.TRANSACTION_NUMBER,
)
_ENOUGH_TO_BE_CONSTANT = 10
_SURELY_A_REFERENCE = 5


@dataclass(frozen=True)
class Entries:
    """What each of a section's rows has. Every array has an item for each row."""

    section: Section
    layout: PaymentLayout

    @cached_property
    def amounts(self) -> AmountColumn:
        return AmountColumn(self.section.cells(self.layout.columns[ColumnRole.AMOUNT]))

    @cached_property
    def pence(self) -> Pence:
        return signed(self.amounts.pence, self.section, self.layout, self.dated)

    @cached_property
    def has_amount(self) -> Mask:
        return ~np.isnan(self.pence)

    @cached_property
    def named(self) -> Mask:
        return self.section.where(self.section.grid.filled, self.layout.columns[ColumnRole.SUPPLIER])

    @cached_property
    def dated(self) -> Mask:
        """Whether it has a day or a period, however badly spelt."""
        return self.section.where(self.section.grid.figures, self.layout.columns.get(ColumnRole.DATE))

    @cached_property
    def has_dates(self) -> bool:
        """Whether enough of its payments have a date for the want of one to mean something."""
        return bool((self.dated & self.has_amount).sum() > 0.05 * (self.named & self.has_amount).sum())

    @cached_property
    def whole(self) -> Mask:
        """Whether it has all that a payment needs: an amount, a supplier, and a date or, failing those, details."""
        return self.has_amount & self.named & (self.dated if self.has_dates else ~self.lacks_details)

    @cached_property
    def whole_count(self) -> int:
        return int(self.whole.sum())

    @cached_property
    def numbered(self) -> Mask:
        """Whether it has a transaction number. A shorter figure in that column may be a count of the rows."""
        column = self.layout.columns.get(ColumnRole.TRANSACTION_NUMBER)
        if column is None:
            return np.zeros(len(self.pence), bool)
        lengths: Indexes = self.section.grid.sizes[column, self.section.rows].astype(np.int64)
        shortest = lengths[self.whole & (lengths > 0)].min(initial=_SURELY_A_REFERENCE)
        return self.section.where(self.section.grid.figures, column) & (lengths >= int(shortest))

    @cached_property
    def payer_columns(self) -> set[int]:
        """The columns that name the payer or never vary. They are often filled down past the last payment."""
        return {
            column
            for column, (role, content) in enumerate(zip(self._roles, self.section.contents, strict=True))
            if role is ColumnRole.ENTITY or (content.is_constant and len(content.texts) >= _ENOUGH_TO_BE_CONSTANT)
        } - {self.layout.columns[ColumnRole.SUPPLIER]}

    @cached_property
    def details(self) -> Indexes:
        """How many of its cells may say what was bought."""
        columns = [
            column
            for column, role in enumerate(self._roles)
            if role not in _NOT_DETAILS and column not in self.payer_columns
        ]
        counts: Indexes = self.section.grid.filled[columns].sum(axis=0)[self.section.rows]
        return counts

    @cached_property
    def usual_details(self) -> int:
        likely = self.has_amount & self.named & (self.dated | (not self.has_dates))
        counts = self.details[likely if likely.any() else self.has_amount]
        return int(np.bincount(counts, minlength=1).argmax())

    @cached_property
    def lacks_details(self) -> Mask:
        """Whether it has under half the details that the table's payments have."""
        return self.details * 2 < self.usual_details

    @cached_property
    def has_details(self) -> Mask:
        return (self.details > 0) & ~self.lacks_details

    @cached_property
    def _roles(self) -> list[ColumnRole | None]:
        """Each column's role: the one that it was given, or else its heading's claim, if the cells bear that out."""
        roles = [
            claim.role if claim and (claim.role is not ColumnRole.AMOUNT or content.numbers) else None
            for claim, content in zip(map(claim_of, self.layout.headings), self.section.contents, strict=True)
        ]
        for role, column in self.layout.columns.items():
            roles[column] = role
        return roles
