"""Roll-ups of `payment`. Whatever can be answered from one of these need not read the lines."""

import pyarrow as pa

from ftc_assets.schema.roll_up import RollUp
from ftc_assets.schema.spending import PAYMENT
from ftc_assets.schema.table import DATE, INTEGER, Column

_OF_A_LINE = {column.name: column for column in PAYMENT.columns}
_TOTALS = {
    Column("payments", INTEGER, "Number of lines"): "count(*)",
    Column("amount", pa.decimal128(38, 2), "Their total"): "sum(amount)",
}
_DAY = "coalesce(if(stray_date, NULL, date), last_day(month))"
_SPAN = {
    Column("first_paid", DATE, "Date of the first; the end of its month if it has no likely date"): f"min({_DAY})",
    Column("last_paid", DATE, "Date of the last"): f"max({_DAY})",
}


def _roll_up(name: str, by: tuple[str, ...], figures: dict[Column, str]) -> RollUp:
    groups = ", ".join(by := ("publisher", *by, "currency"))
    sums = ", ".join(f"{sql} AS {column.name}" for column, sql in figures.items())
    return RollUp(
        name,
        f"Totals of `payment` by {groups}",
        (*map(_OF_A_LINE.__getitem__, by), *figures),
        of=PAYMENT,
        sums=f"SELECT {groups}, {sums} FROM payment GROUP BY {groups}",
    )


MONTH_TOTAL = _roll_up("payment_month_total", ("month",), _TOTALS)
SUPPLIER_TOTAL = _roll_up("payment_supplier_total", ("supplier", "supplier_postcode", "redacted"), _TOTALS | _SPAN)
SUPPLIER_MONTH_TOTAL = _roll_up("payment_supplier_month_total", ("supplier", "redacted", "month"), _TOTALS)

TABLES = (MONTH_TOTAL, SUPPLIER_TOTAL, SUPPLIER_MONTH_TOTAL)
"""The smallest first."""
