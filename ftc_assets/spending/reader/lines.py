"""Turns one table into payment lines."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.reading.redactions import REDACTED
from ftc_assets.schema.spending import PAYMENT
from ftc_assets.spending.periods import month_of, named_period
from ftc_assets.spending.reader.amounts import currencies, parse_column, require_pounds_and_pence, signed, with_credits
from ftc_assets.spending.reader.headings import Role
from ftc_assets.spending.reader.layout import Layout, find_layout
from ftc_assets.spending.reader.payment_dates import read_dates
from ftc_assets.spending.reader.refusals import DoubtError
from ftc_assets.spending.reader.sections import Section, count_filled, is_money
from ftc_assets.spending.reader.totals import payment_rows

LINE_SCHEMA = pa.schema([field for field in PAYMENT.arrow if field.name not in ("publisher", "file", "file_id")])

_PENNY = Decimal("0.01")
_WITH_PENCE = re.compile(r"-?£?[\d,]+\.\d\d")
_LARGEST_AMOUNT = Decimal(10) ** 12
_COPIED = [role for role in Role if role in LINE_SCHEMA.names and role not in (Role.AMOUNT, Role.DATE, Role.CURRENCY)]


@dataclass(frozen=True)
class Lines:
    table: pa.Table
    supplier_heading: str
    unread_columns: list[str]
    notes: list[str]


def read_lines(section: Section, titled_month: date | None) -> Lines:
    layout = find_layout(section)
    require_pounds_and_pence(layout.amount_heading)
    cells = {role: section.cells(layout.columns.get(role)) for role in Role}
    days = read_dates(cells[Role.DATE], titled_month, layout.notes)
    months = _months(days, cells[Role.DATE])
    dated = [month is not None for month in months]
    amounts = signed(parse_column(cells[Role.AMOUNT]), cells[Role.DEBIT_OR_CREDIT])
    amounts = with_credits(amounts, cells[Role.CREDIT], dated, section.numbers)
    _check_rows(section, layout, amounts, cells, dated)
    kept = payment_rows(section, amounts, cells, dated, layout.notes)
    if undated := sum(1 for index in kept if cells[Role.DATE][index] and not dated[index]):
        layout.notes.append(f"Payments whose date could not be read: {undated}.")
    usual_month = _usual_month(months) or titled_month

    def of_payments(role: Role) -> list[str]:
        return cells[role] if len(kept) == len(amounts) else list(map(cells[role].__getitem__, kept))

    columns = {str(role): pa.array([text or None for text in of_payments(role)], pa.string()) for role in _COPIED}
    columns |= {
        "sheet": [section.sheet or None] * len(kept),
        "row": [section.numbers[index] for index in kept],
        "date": [days[index] for index in kept],
        "month": [months[index] or usual_month for index in kept],
        "amount": [(amounts[index] or Decimal()).quantize(_PENNY, ROUND_HALF_UP) for index in kept],
        "currency": currencies(of_payments(Role.AMOUNT), layout.amount_heading, of_payments(Role.CURRENCY)),
        "redacted": pc.match_substring_regex(columns["supplier"], REDACTED, ignore_case=True).fill_null(False),
    }
    read = set(layout.columns.values())
    unread = [text.strip() for column, text in enumerate(section.headings) if text.strip() and column not in read]
    return Lines(
        pa.table(columns, schema=LINE_SCHEMA), section.heading(layout.columns[Role.SUPPLIER]), unread, layout.notes
    )


def _months(days: list[date | None], cells: list[str]) -> list[date | None]:
    """The month of each day, or of a cell that gives only a month."""
    of_day = {day: month_of(day) for day in set(days) if day}
    undated = {text for day, text in zip(days, cells, strict=True) if not day and len(text) < 20}
    of_text = {text: period.sole_month for text in undated if (period := named_period(text))}
    return [of_day[day] if day else of_text.get(text) for day, text in zip(days, cells, strict=True)]


def _usual_month(months: list[date | None]) -> date | None:
    counts = Counter(filter(None, months))
    return next((month for month, count in counts.items() if count > counts.total() / 2), None)


def _check_rows(
    section: Section, layout: Layout, amounts: list[Decimal | None], cells: dict[Role, list[str]], dated: list[bool]
) -> None:
    """Refuse a row whose amount is mistyped or has slipped into the next column, as it would be lost or misread."""
    column = layout.columns[Role.AMOUNT]
    usual_width = Counter(map(len, section.rows)).most_common(1)[0][0]
    widest = min(usual_width, len(section.headings)) if len(section.rows) < 3 else usual_width
    beside = [other for other in (column - 1, column + 1, column + 2) if other >= 0]
    reference_lengths = {len(text) for text in cells[Role.TRANSACTION_NUMBER][:100] if text.isdigit() and len(text) > 3}
    without_amount = 0
    for number, row, amount, text, reference, has_date in zip(
        section.numbers, section.rows, amounts, cells[Role.AMOUNT], cells[Role.TRANSACTION_NUMBER], dated, strict=True
    ):
        if amount is not None and abs(amount) >= _LARGEST_AMOUNT:
            raise DoubtError(f"has {text!r} as the amount on row {number}, which is too large to be a payment")
        if amount is None and (has_date or count_filled(row) > 3):
            if any(map(str.isdigit, text)) and not text.startswith("#") and sum(map(str.isalpha, text)) <= 7:
                raise DoubtError(f"has {text!r} as the amount on row {number}, which is not clearly a number")
            slipped = any(
                is_money(row[other]) and section.profile(other).money < 0.2 for other in beside if other < len(row)
            )
            without_amount += 1
        elif len(text) in reference_lengths and text.isdigit() and not reference.isdigit():
            # The transaction number may have slipped into the amount's place.
            slipped = _has_pence_beside(section, row, beside)
        else:
            slipped = len(row) > widest and amount is not None and _is_pushed_right(section, row, column, widest)
        if slipped:
            raise DoubtError(
                f"has cells on row {number} that are out of line with the other rows, so its amount is unclear"
            )
    if without_amount:
        layout.notes.append(f"Rows left out because they have no amount: {without_amount}.")


def _has_pence_beside(section: Section, row: list[str], beside: list[int]) -> bool:
    return any(
        _WITH_PENCE.fullmatch(row[other].strip()) and section.profile(other).money < 0.2
        for other in beside
        if other < len(row)
    )


def _is_pushed_right(section: Section, row: list[str], column: int, width: int) -> bool:
    """Whether a comma without quotation marks has split the amount, or a cell before it."""
    after = range(column + 1, min(column + 1 + len(row) - width, len(row)))
    return any(map(str.strip, row[: column or None])) and any(
        re.fullmatch(r"[-£(]*\d[\d,.]*\)?", row[other].strip())
        and (other >= width or section.profile(other).numbers < 0.5 or is_money(row[other]))
        for other in after
    )
