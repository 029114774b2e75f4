"""Roll-ups of `payment`. Whatever can be answered from one of these need not read the lines."""

from itertools import pairwise

import pyarrow as pa

from ftc_assets.schema.matching import SUPPLIER_MATCH
from ftc_assets.schema.payees import JOIN_CLASSES
from ftc_assets.schema.roll_up import RollUp
from ftc_assets.schema.spending import PAYMENT
from ftc_assets.schema.table import DATE, INTEGER, Column, Table

ROUND_SUMS = tuple(first * 10**zeros for zeros in range(1, 8) for first in (10, 20, 25, 50))
"""The sizes by which `payment_month_total` parts the lines, from 100 to 500 million."""

_COLUMNS = {column.name: column for column in (*PAYMENT.columns, *SUPPLIER_MATCH.columns)}
_TOTALS = {
    Column("payments", INTEGER, "Number of lines"): "count(*)",
    Column("amount", pa.decimal128(38, 2), "Their total"): "sum(amount)",
}
_DAY = "coalesce(if(stray_date, NULL, date), last_day(month))"
_SPAN = {
    Column("first_paid", DATE, "Date of the first; the end of its month if it has no likely date"): f"min({_DAY})",
    Column("last_paid", DATE, "Date of the last"): f"max({_DAY})",
}
_SIZES = " ".join(f"WHEN amount < {above} THEN {size}" for size, above in pairwise(("NULL", *ROUND_SUMS)))
_SIZE = {
    Column("at_least", INTEGER, "The largest round sum, such as 25,000, that each line reaches; null under 100"): (
        f"CASE {_SIZES} WHEN amount IS NOT NULL THEN {ROUND_SUMS[-1]} END::BIGINT"
    )
}


def _roll_up(name: str, by: tuple[str, ...], worked_out: dict[Column, str]) -> RollUp:
    groups = ", ".join(by := ("publisher", *by, "currency"))
    rest = ", ".join(f"{sql} AS {column.name}" for column, sql in worked_out.items())
    return RollUp(
        name,
        f"Totals of `payment` by {groups}",
        (*map(_COLUMNS.__getitem__, by), *worked_out),
        of=PAYMENT,
        sums=f"SELECT {groups}, {rest} FROM payment GROUP BY ALL",
    )


def _view(name: str, roll_up: RollUp, *by: str) -> Table:
    """Coarser totals, of which the website keeps a copy."""
    groups, is_classed = ", ".join(by := (*by, "currency")), "payee_class" in by
    return Table(
        name,
        f"Totals of `payment` by {groups}",
        (*map(_COLUMNS.__getitem__, by), *_TOTALS),
        internal=True,
        reads=(roll_up, SUPPLIER_MATCH) if is_classed else (roll_up,),
        query=f"""
            SELECT {groups}, sum(payments)::BIGINT AS payments, sum(amount) AS amount
            FROM {roll_up.name} {JOIN_CLASSES * is_classed} GROUP BY ALL
        """,
    )


MONTH_TOTAL = _roll_up("payment_month_total", ("month",), _SIZE | _TOTALS)
DAY_TOTAL = _roll_up("payment_day_total", ("month", "date", "stray_date", "file_id"), _TOTALS)
SUPPLIER_TOTAL = _roll_up("payment_supplier_total", ("supplier", "supplier_postcode", "redacted"), _TOTALS | _SPAN)
SUPPLIER_MONTH_TOTAL = _roll_up("payment_supplier_month_total", ("supplier", "redacted", "month"), _TOTALS)
NAME_TOTAL = _view("payment_name_total", SUPPLIER_TOTAL, "supplier", "redacted")
CLASS_TOTAL = _view("payment_class_total", SUPPLIER_TOTAL, "publisher", "payee_class", "redacted")
CLASS_MONTH_TOTAL = _view(
    "payment_class_month_total", SUPPLIER_MONTH_TOTAL, "publisher", "payee_class", "redacted", "month"
)

ROLL_UPS = (MONTH_TOTAL, DAY_TOTAL, SUPPLIER_TOTAL, SUPPLIER_MONTH_TOTAL)
"""Those that are stored, the smallest first."""
TABLES = (MONTH_TOTAL, DAY_TOTAL, CLASS_TOTAL, CLASS_MONTH_TOTAL, NAME_TOTAL, SUPPLIER_TOTAL, SUPPLIER_MONTH_TOTAL)
"""In the order in which a question tries them."""
