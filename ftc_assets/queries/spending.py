"""Who paid whom. Every total is a sum over `payment` or one of its roll-ups, and has a row for each currency."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any, Literal, get_args

from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError
from ftc_assets.queries.bodies import Body
from ftc_assets.queries.criteria import NO_CRITERIA, PERIODS, Criteria
from ftc_assets.queries.groups import Group
from ftc_assets.queries.lines import condition_for, first_lines, lines_of, rows_with
from ftc_assets.queries.listing import RowList
from ftc_assets.schema import payment_totals
from ftc_assets.schema.linkage import LINKED_ORGANISATION
from ftc_assets.schema.matching import SUPPLIER_MATCH
from ftc_assets.schema.payees import CLASS_OF_A_LINE, JOIN_CLASSES, flow_of
from ftc_assets.schema.spending import (
    PAYMENT,
    PAYMENT_BY_SUPPLIER,
    SPENDING_COVERAGE,
    SPENDING_FILE,
    SPENDING_PUBLISHER,
)
from ftc_assets.storage.database import literal_list, records

SPENDING_TABLES = (
    PAYMENT,
    PAYMENT_BY_SUPPLIER,
    *payment_totals.TABLES,
    SPENDING_FILE,
    SPENDING_COVERAGE,
    SPENDING_PUBLISHER,
    SUPPLIER_MATCH,
    LINKED_ORGANISATION,
)
"""The tables that these queries read."""

IS_GAP = "status IN ('missing', 'partial', 'unreadable')"
"""A condition on `spending_coverage`."""
IS_UNREAD = "outcome IN ('missing', 'unreadable')"
"""A condition on `spending_file`."""

Grouping = Literal["publisher", "supplier", "year", "financial-year", "quarter", "month", "class", "flow"]
Lack = Literal["supplier", "date"]
Flow = Literal["purchase", "transfer"]

_PERIODS = {name.replace("-", "_"): period.format("month") for name, period in PERIODS.items()}
_CLASSES = {"class": CLASS_OF_A_LINE, "flow": flow_of(CLASS_OF_A_LINE)}
_MATCHED = "(SELECT supplier, match_id, match_name FROM supplier_match WHERE match_status = 'matched')"
_SOURCE = 'file, sheet, "row", url, file_id'
_NAMES = {"publisher": "(SELECT publisher, name AS publisher_name FROM spending_publisher)", "supplier": _MATCHED}
_NAMED = {"publisher": "publisher, publisher_name", "supplier": "supplier, match_id, match_name"}


@dataclass(frozen=True)
class Payee:
    """A body or a group, with the rows of `supplier_match` that point to any of its ids."""

    who: Body | Group
    matched: list[dict[str, Any]]
    """The names under which it was paid."""
    doubtful: list[dict[str, Any]]
    """Those that await review, and do not count."""

    @classmethod
    def of(cls, database: DuckDBPyConnection, who: Body | Group) -> "Payee":
        rows = records(database, f"FROM supplier_match WHERE match_id IN ({literal_list(who.ids)}) ORDER BY supplier")
        return cls(who, *([row for row in rows if row["match_status"] == status] for status in ("matched", "review")))

    @property
    def name(self) -> str:
        return self.who.name or self.who.ids[0]

    @property
    def group(self) -> Group | None:
        return self.who if isinstance(self.who, Group) else None


@dataclass(frozen=True)
class PaymentFilter:
    """Which payments. Each field that is given narrows it."""

    payee: Payee | None = None
    publisher: str | None = None
    supplier: str | None = None
    year: int | None = None
    file_id: str | None = None
    name: str | None = None
    """Whole words of the supplier's name as published, where `supplier` is all of it."""
    criteria: Criteria = NO_CRITERIA
    without: tuple[Lack, ...] = ()
    flow: Flow | None = None

    def phrases(self) -> Iterator[str]:
        """Its `criteria`, `without` and `flow`, in words that can follow "Payments"."""
        yield from self.criteria.phrases()
        yield from (f"with no {lack}" for lack in self.without)
        if self.flow:
            yield f"that are {self.flow}s"


EVERYTHING = PaymentFilter()


def typed_groupings(words: Iterable[str]) -> list[Grouping]:
    known: dict[str, Grouping] = {grouping: grouping for grouping in get_args(Grouping)}
    wanted = dict.fromkeys("-".join(word.lower().replace("_", " ").split()) for word in words if word.strip())
    if unknown := [word for word in wanted if word not in known]:
        raise FtcError(f"There are no totals by '{unknown[0]}'. Choose from: {', '.join(known)}.")
    return [known[word] for word in wanted]


def totals(database: DuckDBPyConnection, *by: Grouping, of: PaymentFilter = EVERYTHING) -> RowList:
    """`currency`, `amount` and `payments` for each group: in order of time, then sterling first, then largest first.

    A publisher comes with `publisher_name`, and a supplier with `match_id` and `match_name`. A period is null for
    payments with no date.
    """
    names = [grouping.replace("-", "_") for grouping in by]
    columns = ["month" if name in _PERIODS else "payee_class" if name in _CLASSES else name for name in names]
    chosen, lines = rows_with(database, of, *columns)
    groups = "".join(f"{(_PERIODS | _CLASSES).get(name, name)} AS {name}, " for name in names)
    periods, parties = [name for name in names if name in _PERIODS], [name for name in names if name not in _PERIODS]
    return RowList(
        database,
        f"""
        SELECT {groups} currency, sum(amount) AS amount, {lines} AS payments
        {chosen} GROUP BY ALL
        """,
        ", ".join([*periods, "currency <> 'GBP'", "currency", "amount DESC", *parties]),
        columns=", ".join([*(_NAMED.get(name, name) for name in names), "currency, amount, payments"]),
        joins=" ".join(f"LEFT JOIN {_NAMES[name]} USING ({name})" for name in parties if name in _NAMES),
    )


def sterling_by_body(database: DuckDBPyConnection, bodies: Iterable[Sequence[str]]) -> dict[str, Decimal]:
    """What many bodies were paid in pounds. Each is given as all its ids, and goes by the first."""
    owners = {org_id: ids[0] for ids in bodies for org_id in ids}
    answer = database.execute(
        f"""
        SELECT match_id, sum(amount) FROM payment_supplier_total JOIN {_MATCHED} USING (supplier)
        WHERE currency = 'GBP' AND match_id IN ({literal_list(owners)}) GROUP BY match_id
        """
    )
    paid: dict[str, Decimal] = {}
    for org_id, amount in answer.fetchall():
        paid[owners[org_id]] = paid.get(owners[org_id], 0) + amount
    return paid


def payments(database: DuckDBPyConnection, of: PaymentFilter = EVERYTHING) -> RowList:
    """Payment lines, latest month first, each with the file, sheet and row that it came from and the file's URL."""
    return RowList(
        database,
        partial(first_lines, database, of),
        'month DESC, date DESC, file_id, sheet, "row"',
        columns=f"date, month, publisher, supplier, amount, currency, expense_type, description, {_SOURCE}, "
        f"{CLASS_OF_A_LINE} AS payee_class",
        joins=f"LEFT JOIN (SELECT file_id, url FROM spending_file) USING (file_id) {JOIN_CLASSES}",
    )


def lines_around(
    database: DuckDBPyConnection, file: PaymentFilter, sheet: str | None, row: int, reach: int
) -> list[dict[str, Any]]:
    """The payments within `reach` rows of one, in the file's own order."""
    return records(
        database,
        f"""
        SELECT "row", date, month, supplier, amount, currency, expense_type, description, transaction_number
        {lines_of(database, file)} AND sheet IS NOT DISTINCT FROM {literal_list([sheet] if sheet else [])}
            AND "row" BETWEEN {row - reach:d} AND {row + reach:d} ORDER BY "row"
        """,
    )


def rolled_up(groups: list[dict[str, Any]], *by: str) -> list[dict[str, Any]]:
    """Rows of `totals` added up into fewer groups, with no further query: sterling first, then largest first."""
    sums: dict[tuple[object, ...], dict[str, Any]] = {}
    for group in groups:
        key = {name: group[name] for name in (*by, "currency")}
        total = sums.setdefault(tuple(key.values()), {**key, "amount": 0, "payments": 0})
        total["amount"] += group["amount"]
        total["payments"] += group["payments"]
    return sorted(sums.values(), key=lambda total: (total["currency"] != "GBP", total["currency"], -total["amount"]))


def publishers(
    database: DuckDBPyConnection, publisher: str | None = None, year: int | None = None
) -> list[dict[str, Any]]:
    """Each publisher, with the span of its files and how many months in it are `gaps`: in one year, or in all."""
    return records(
        database,
        f"""
        FROM spending_publisher
        LEFT JOIN (
            SELECT
                publisher, min(month) AS first_month, max(month) AS last_month, count(*) AS months,
                count(*) FILTER ({IS_GAP}) AS gaps
            FROM ({coverage(database, publisher, year).unordered}) GROUP BY publisher
        ) USING (publisher)
        WHERE {condition_for(PaymentFilter(publisher=publisher))} ORDER BY name, publisher
        """,
    )


def coverage(database: DuckDBPyConnection, publisher: str | None = None, year: int | None = None) -> RowList:
    """Whether each month has `payments`, is a `nil` return, or is `partial`, `missing` or `unreadable`."""
    chosen = condition_for(PaymentFilter(publisher=publisher, year=year))
    return RowList(database, f"FROM spending_coverage WHERE {chosen}", "publisher, month")


def files(database: DuckDBPyConnection, publisher: str | None = None, file_id: str | None = None) -> RowList:
    """Spending files and what became of each, latest first."""
    chosen = condition_for(PaymentFilter(publisher=publisher, file_id=file_id))
    return RowList(database, f"FROM spending_file WHERE {chosen}", "last_month DESC, file, file_id")
