"""Turns one table into payment lines."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.reading.redactions import REDACTED
from ftc_assets.schema.spending import PAYMENT
from ftc_assets.sources.spending.periods import is_likely, month_of, named_period
from ftc_assets.sources.spending.reader.amounts import (
    count_shortened,
    currencies,
    parse_column,
    require_pounds_and_pence,
    signed,
    with_credits,
)
from ftc_assets.sources.spending.reader.entries import Entries
from ftc_assets.sources.spending.reader.headings import Role
from ftc_assets.sources.spending.reader.layout import find_layout
from ftc_assets.sources.spending.reader.payment_dates import read_dates
from ftc_assets.sources.spending.reader.payment_rows import payment_rows
from ftc_assets.sources.spending.reader.refusals import DoubtError
from ftc_assets.sources.spending.reader.sections import Section
from ftc_assets.sources.spending.reader.slips import require_amounts_in_place
from ftc_assets.sources.spending.reader.supplier_column import without_dittos

LINE_SCHEMA = pa.schema([field for field in PAYMENT.arrow if field.name not in ("publisher", "file", "file_id")])

_PENNY = Decimal("0.01")
_COPIED = [role for role in Role if role in LINE_SCHEMA.names and role not in (Role.AMOUNT, Role.DATE, Role.CURRENCY)]


@dataclass(frozen=True)
class Lines:
    table: pa.Table
    sheet: str
    supplier_heading: str
    has_date_column: bool
    unread_columns: list[str]
    notes: list[str]


def read_lines(section: Section, titled_month: date | None) -> Lines:
    layout = find_layout(section)
    require_pounds_and_pence(layout.amount_heading, [*section.titles, *section.rows[0]])
    cells = {role: section.cells(layout.columns.get(role)) for role in Role}
    cells[Role.SUPPLIER] = without_dittos(cells[Role.SUPPLIER])
    days = read_dates(cells[Role.DATE], titled_month, layout.notes)
    months = _months(days, cells[Role.DATE])
    dated = [month is not None for month in months]
    amounts = signed(parse_column(cells[Role.AMOUNT]), cells[Role.DEBIT_OR_CREDIT])
    amounts = with_credits(amounts, cells[Role.CREDIT], dated, section.numbers)
    entries = Entries(section, layout.columns, cells, amounts, dated)
    require_amounts_in_place(entries, layout.notes)
    kept = payment_rows(entries, layout.notes)
    _require_suppliers_in_line(cells[Role.SUPPLIER], amounts, kept)
    if undated := sum(1 for index in kept if cells[Role.DATE][index] and not dated[index]):
        layout.notes.append(f"Payments whose date could not be read: {undated}.")
    if shortened := count_shortened([cells[Role.AMOUNT][index] for index in kept]):
        layout.notes.append(f"Amounts that the publisher rounded, by writing them as 1.2E+07: {shortened}.")
    usual_month = _usual_month(months) or titled_month

    def of_payments(role: Role) -> list[str]:
        return cells[role] if len(kept) == len(amounts) else list(map(cells[role].__getitem__, kept))

    columns = {str(role): pa.array([text or None for text in of_payments(role)], pa.string()) for role in _COPIED}
    columns |= {
        "sheet": [section.sheet or None] * len(kept),
        "row": [section.numbers[index] for index in kept],
        "date": [days[index] for index in kept],
        "stray_date": [bool((day := days[index]) and not is_likely(day)) for index in kept],
        "month": [months[index] or usual_month for index in kept],
        "amount": [(amounts[index] or Decimal()).quantize(_PENNY, ROUND_HALF_UP) for index in kept],
        "currency": currencies(of_payments(Role.AMOUNT), layout.amount_heading, of_payments(Role.CURRENCY)),
        "redacted": pc.match_substring_regex(columns["supplier"], REDACTED, ignore_case=True).fill_null(False),
    }
    read = set(layout.columns.values())
    unread = [text.strip() for column, text in enumerate(section.headings) if text.strip() and column not in read]
    supplier_heading = section.heading(layout.columns[Role.SUPPLIER])
    table = pa.table(columns, schema=LINE_SCHEMA)
    return Lines(table, section.sheet, supplier_heading, Role.DATE in layout.columns, unread, layout.notes)


def _require_suppliers_in_line(suppliers: list[str], amounts: list[Decimal | None], kept: list[int]) -> None:
    if not kept or any(suppliers[index] for index in kept):
        return
    if sum(1 for name, amount in zip(suppliers, amounts, strict=True) if name and amount is None) > 1:
        raise DoubtError("names its suppliers on rows of their own, so it is unclear who had each payment")


def _months(days: list[date | None], cells: list[str]) -> list[date | None]:
    """The month of each day, or of a cell that gives only a month."""
    of_day = {day: month_of(day) for day in set(days) if day}
    undated = {text for day, text in zip(days, cells, strict=True) if not day and len(text) < 20}
    of_text = {text: period.sole_month for text in undated if (period := named_period(text))}
    return [of_day[day] if day else of_text.get(text) for day, text in zip(days, cells, strict=True)]


def _usual_month(months: list[date | None]) -> date | None:
    counts = Counter(filter(None, months))
    return next((month for month, count in counts.items() if count > counts.total() / 2), None)
