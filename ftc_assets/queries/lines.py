"""Where the payments that a filter chooses are found: in the smallest roll-up, or in the fewest publishers' lines."""

from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from ftc_assets.queries.criteria import has_words
from ftc_assets.schema.payees import JOIN_CLASSES, flow_of
from ftc_assets.schema.payment_totals import DAY_TOTAL, ROLL_UPS, ROUND_SUMS, SUPPLIER_TOTAL, TABLES
from ftc_assets.schema.spending import PAYMENT, PAYMENT_BY_SUPPLIER
from ftc_assets.schema.table import Table
from ftc_assets.storage.by_publisher import rows_of_publisher, rows_within
from ftc_assets.storage.database import literal_list

if TYPE_CHECKING:
    from ftc_assets.queries.spending import PaymentFilter

_LACKING = {"supplier": "supplier", "date": "month"}
_TEXTS = (
    *("supplier", "description", "expense_type", "expense_area", "entity"),
    *("transaction_number", "supplier_postcode", "supplier_type"),
)
_DAY = "if(stray_date, month, coalesce(date, month))"
"""A payment that has only a month is put on its first day, so that spans which meet count it once."""
_IS_TRANSFER = f"{flow_of('payee_class')} = 'transfer'"
_WAS_PAID_A_TRANSFER = f"supplier IN (SELECT supplier FROM supplier_match WHERE {_IS_TRANSFER})"


def roll_up_for(chosen: "PaymentFilter", *columns: str) -> Table | None:
    """The smallest that can apply the filter and has the columns, or `supplier` to join `payee_class` on.

    None if only the lines can answer.
    """
    criteria = chosen.criteria
    if criteria.text or criteria.least not in (None, *ROUND_SUMS):
        return None
    filtered = {
        "publisher": chosen.publisher is not None,
        "supplier": any(_of_supplier(chosen)),
        "file_id": chosen.file_id is not None,
        "month": chosen.year is not None or criteria.first or criteria.last,
        "date": criteria.splits_a_month,
        "at_least": criteria.least,
        "payee_class": chosen.flow,
    }
    needed = {*columns, *filter(filtered.get, filtered), *(_LACKING[lack] for lack in chosen.without)}
    choices = [(table, needed) for table in TABLES]
    choices += [(table, needed - {"payee_class"} | {"supplier"}) for table in ROLL_UPS]
    return next((table for table, wanted in choices if wanted <= set(table.names)), None)


def rows_with(database: DuckDBPyConnection, chosen: "PaymentFilter", *columns: str) -> tuple[str, str]:
    """SQL for the chosen payments, in the fewest rows that have the columns, and for the number of lines in some."""
    roll_up = roll_up_for(chosen, *columns)
    rows = _rows_in(database, roll_up, chosen) if roll_up else lines_of(database, chosen)
    if "payee_class" in columns and not (roll_up and "payee_class" in roll_up.names):
        rows = f"FROM ({rows}) {JOIN_CLASSES}"
    return rows, "sum(payments)::BIGINT" if roll_up else "count(*)"


def _rows_in(database: DuckDBPyConnection, roll_up: Table, chosen: "PaymentFilter") -> str:
    rows = roll_up.name
    if chosen.publisher is not None and roll_up in ROLL_UPS:
        rows = rows_of_publisher(database, roll_up, chosen.publisher)
    return f"FROM {rows} WHERE {condition_for(chosen, roll_up)}"


def lines_of(database: DuckDBPyConnection, chosen: "PaymentFilter") -> str:
    if chosen.publisher is not None:
        payers = f"SELECT {literal_list([chosen.publisher])}"
    elif chosen.file_id is not None:
        payers = f"SELECT publisher FROM spending_file WHERE file_id = {literal_list([chosen.file_id])}"
    elif named := " AND ".join(_of_supplier(chosen)):
        payers = f"SELECT publisher FROM {SUPPLIER_TOTAL.name} WHERE {named}"
    else:
        return f"FROM {PAYMENT.name} WHERE {condition_for(chosen)}"
    return _lines_within(database, chosen, payers)


def first_lines(database: DuckDBPyConnection, chosen: "PaymentFilter", count: int | None) -> str:
    """SQL for at least the first of the lines, by latest month, latest date and file. A roll-up says where they are."""
    if count and (roll_up := roll_up_for(chosen, "date")):
        groups = f"SELECT payments, month, [publisher], file_id {_rows_in(database, roll_up, chosen)}"
        order = "month DESC, date DESC, file_id"
    elif count and (roll_up := roll_up_for(chosen, "month")):
        rows = _rows_in(database, roll_up, chosen)
        groups = f"SELECT sum(payments), month, list(DISTINCT publisher) {rows} GROUP BY month"
        order = "month DESC"
    else:
        return lines_of(database, chosen)
    found = database.sql(f"{groups} ORDER BY {order} LIMIT {count:d}").fetchall()
    starts = accumulate((group[0] for group in found), initial=0)
    found = [group for group, start in zip(found, starts, strict=False) if start < count]
    payers = literal_list({publisher for group in found for publisher in group[2]})
    lines = _lines_within(database, chosen, f"SELECT unnest([{payers}]::VARCHAR[])")
    if found and found[-1][1]:
        lines += f" AND month >= DATE '{found[-1][1]}'"
    files = {group[3] for group in found if roll_up is DAY_TOTAL}
    return f"{lines} AND file_id IN ({literal_list(files)})" if files and None not in files else lines


def _lines_within(database: DuckDBPyConnection, chosen: "PaymentFilter", payers: str) -> str:
    table = PAYMENT_BY_SUPPLIER if chosen.payee or chosen.supplier is not None else PAYMENT
    return f"FROM {rows_within(database, table, payers)} WHERE {condition_for(chosen)}"


def condition_for(chosen: "PaymentFilter", table: Table = PAYMENT) -> str:
    """SQL in which values are spelt out, and days come with their months, so that DuckDB can skip row groups."""
    criteria, exact = chosen.criteria, {"publisher": chosen.publisher, "file_id": chosen.file_id}
    conditions = [f"{name} = {literal_list([value])}" for name, value in exact.items() if value is not None]
    conditions += [*_of_supplier(chosen), *(f"{_LACKING[lack]} IS NULL" for lack in chosen.without)]
    if chosen.year is not None:
        conditions.append(f"month BETWEEN make_date({chosen.year:d}, 1, 1) AND make_date({chosen.year:d}, 12, 31)")
    if criteria.splits_a_month:
        conditions += [f"month >= DATE '{criteria.first.replace(day=1)}'"] if criteria.first else []
        conditions += [f"month <= DATE '{criteria.last}'"] if criteria.last else []
    if chosen.flow:
        is_transfer = _IS_TRANSFER if "payee_class" in table.names else _WAS_PAID_A_TRANSFER
        conditions.append(f"({is_transfer}) IS {'TRUE' if chosen.flow == 'transfer' else 'NOT TRUE'}")
    amount = "at_least" if "at_least" in table.names else "amount"
    conditions += criteria.conditions(_TEXTS, _DAY if criteria.splits_a_month else "month", amount)
    return " AND ".join(conditions) or "true"


def _of_supplier(chosen: "PaymentFilter") -> Iterator[str]:
    if chosen.supplier is not None:
        yield f"supplier = {literal_list([chosen.supplier])}"
    if chosen.payee:
        yield f"supplier IN ({literal_list(row['supplier'] for row in chosen.payee.matched)})"
    if chosen.name:
        yield has_words(["supplier"], chosen.name, whole=True)
