"""Turns one table into payment lines, and an account of its other rows."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.reading.redactions import REDACTED
from ftc_assets.schema.spending import PAYMENT
from ftc_assets.sources.spending.periods import Period
from ftc_assets.sources.spending.reader.amounts import Pence, as_money, currencies, require_pounds_and_pence
from ftc_assets.sources.spending.reader.entries import Entries
from ftc_assets.sources.spending.reader.grids import Indexes, Mask
from ftc_assets.sources.spending.reader.headings import ColumnRole
from ftc_assets.sources.spending.reader.layout import PaymentLayout, find_layout
from ftc_assets.sources.spending.reader.ledger import LeftOut, Reason
from ftc_assets.sources.spending.reader.months import date_payments
from ftc_assets.sources.spending.reader.payment_rows import left_out_rows
from ftc_assets.sources.spending.reader.refusals import DoubtError
from ftc_assets.sources.spending.reader.sections import Section
from ftc_assets.sources.spending.reader.slips import require_amounts_in_place, require_last_amount_whole

LINE_SCHEMA = pa.schema([field for field in PAYMENT.arrow if field.name not in ("publisher", "file", "file_id")])

_COPIED = [
    role
    for role in ColumnRole
    if role in LINE_SCHEMA.names and role not in (ColumnRole.AMOUNT, ColumnRole.DATE, ColumnRole.CURRENCY)
]
_DITTOS = {'"', "''", '""', "”", "〃", "ditto", "Ditto", "DITTO", "as above", "As above", "AS ABOVE"}
_TICKS = ("y", "yes", "x", "true")
_MANY_LINES = 20


@dataclass(eq=False)
class Lines:
    """A section's payments. Each of its rows is either kept, with its line in `table`, or has a reason."""

    section: Section
    layout: PaymentLayout
    period: Period | None
    pence: Pence
    kept: Indexes
    reasons: dict[int, Reason]
    table: pa.Table

    @property
    def sheet(self) -> str:
        return self.section.grid.name

    @property
    def total(self) -> float:
        return float(self.pence[self.kept].sum())

    @property
    def left_out(self) -> LeftOut:
        return LeftOut(self.section, self.reasons, self.pence)

    @property
    def unread_columns(self) -> list[str]:
        read = set(self.layout.columns.values())
        return [text for column, text in enumerate(self.layout.headings) if text and column not in read]

    def amounts_left_out(self, reason: Reason) -> list[float]:
        return [float(self.pence[index]) for index, own in self.reasons.items() if own is reason]

    def leave_out(self, reason: Reason, which: Mask | None = None) -> None:
        """Leave out these of its payments, or all."""
        which = np.ones(len(self.kept), bool) if which is None else which
        self.reasons |= dict.fromkeys(self.kept[which].tolist(), reason)
        self.kept, self.table = self.kept[~which], self.table.filter(~which)

    def negate(self) -> None:
        self.pence = -self.pence
        place = LINE_SCHEMA.get_field_index("amount")
        self.table = self.table.set_column(place, LINE_SCHEMA.field(place), as_money(self.pence[self.kept]))


def read_lines(section: Section, period: Period | None) -> Lines:
    layout = find_layout(section)
    require_pounds_and_pence(layout.heading(ColumnRole.AMOUNT), [*section.titles, *section.texts([0])[0]])
    entries = Entries(section, layout)
    require_amounts_in_place(entries, layout.notes)
    reasons = left_out_rows(entries, layout.notes)
    if len(section.rows) - 1 not in reasons:
        require_last_amount_whole(entries, layout.notes)
    kept = np.delete(np.arange(len(section.rows)), list(reasons)) if reasons else np.arange(len(section.rows))
    table = _table(entries, kept, period)
    _check_suppliers(entries, table["supplier"], layout.notes)
    counts = Counter(reasons.values())
    if lost := counts[Reason.NO_AMOUNT] + counts[Reason.NOTE] * (counts[Reason.NOTE] > _MANY_LINES):
        layout.notes.append(f"Rows left out because they have no amount: {lost}.")
    if shortened := entries.amounts.count_shortened():
        layout.notes.append(f"Amounts that the publisher rounded, by writing them as 1.2E+07: {shortened}.")
    return Lines(section, layout, period, entries.pence, kept, reasons, table)


def _table(entries: Entries, kept: Indexes, period: Period | None) -> pa.Table:
    section, layout = entries.section, entries.layout
    nothing = pa.nulls(len(kept), pa.string())

    def cells(role: ColumnRole) -> pa.StringArray:
        return section.cells(layout.columns[role], kept) if role in layout.columns else nothing

    stated_currencies = (
        section.cells(layout.columns[ColumnRole.CURRENCY]) if ColumnRole.CURRENCY in layout.columns else None
    )
    columns = {str(role): cells(role) for role in _COPIED}
    columns["supplier"], columns["redacted"] = _suppliers(entries, columns["supplier"], kept)
    if ColumnRole.TRANSACTION_NUMBER in layout.columns and _has_idle_points(entries):
        columns["transaction_number"] = pc.replace_substring_regex(columns["transaction_number"], r"^(\d+)\.0$", r"\1")
    columns |= date_payments(cells(ColumnRole.DATE), layout.heading(ColumnRole.DATE), period, layout.notes)
    columns |= {
        "sheet": pa.repeat(section.grid.name, len(kept)) if section.grid.name else nothing,
        "row": pa.array(section.grid.numbers[section.rows[kept]]),
        "amount": as_money(entries.pence[kept]),
        "currency": currencies(entries.amounts, layout.heading(ColumnRole.AMOUNT), stated_currencies, kept),
    }
    return pa.Table.from_arrays([columns[name] for name in LINE_SCHEMA.names], schema=LINE_SCHEMA)


def _has_idle_points(entries: Entries) -> bool:
    """Whether the transaction numbers are such as `700011.0`, as a program that took them for figures saves them."""
    numbers = entries.section.contents[entries.layout.columns[ColumnRole.TRANSACTION_NUMBER]].texts
    return all(number.endswith(".0") for number in numbers)


def _suppliers(entries: Entries, names: pa.StringArray, kept: Indexes) -> tuple[pa.StringArray, pa.BooleanArray]:
    """Each payment's supplier, with the one above in place of a ditto mark, and whether it is redacted."""
    encoded = names.dictionary_encode(null_encoding="encode")
    distinct, codes = encoded.dictionary, encoded.indices.to_numpy()
    if not _DITTOS.isdisjoint(texts := distinct.to_pylist()):
        is_ditto = np.array([text in _DITTOS for text in texts])[codes]
        codes = codes[np.maximum.accumulate(np.where(is_ditto, 0, np.arange(len(codes))))]
        names = distinct.take(codes)
    if names.null_count:
        # Where the supplier is blank, the word may stand in another cell, or over a tick.
        is_blank = codes == texts.index(None)
        rows = (zip(entries.layout.headings, row, strict=True) for row in entries.section.texts(kept[is_blank]))
        others = ["\n".join(heading if cell.lower() in _TICKS else cell for heading, cell in row) for row in rows]
        codes = np.where(is_blank, len(texts) - 1 + is_blank.cumsum(), codes)
        distinct = pa.array(texts + others, pa.string())
    return names, pc.match_substring_regex(pc.ascii_lower(distinct).view(pa.binary()), f"(?m){REDACTED}").take(codes)


def _check_suppliers(entries: Entries, suppliers: pa.ChunkedArray, notes: list[str]) -> None:
    sample = entries.section.contents[entries.layout.columns[ColumnRole.SUPPLIER]]
    if len(suppliers) and suppliers.null_count == len(suppliers):
        if np.count_nonzero(entries.named & ~entries.has_amount) > 1:
            raise DoubtError("names its suppliers on rows of their own, so it is unclear who had each payment")
        notes.append("None of its payments has a supplier.")
    elif suppliers.null_count > max(2, len(suppliers) / 5):
        notes.append(f"Payments that have no supplier: {suppliers.null_count}.")
    elif sample.is_constant and len(suppliers) >= _MANY_LINES and len(suppliers.unique()) == 1:
        notes.append("All of its payments have the same supplier.")
