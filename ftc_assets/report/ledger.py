"""The totals that every section of the report divides up, so that each adds up to the same sum."""

from collections.abc import Callable, Collection
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection
from markupsafe import Markup

from ftc_assets.queries import spending
from ftc_assets.queries.formats import rough_money
from ftc_assets.queries.listing import RowList
from ftc_assets.report import charts
from ftc_assets.report.content import Row
from ftc_assets.wording import counted

MOST_BARS = 12
_MOST_CLASSES = 14
LARGEST_FIRST = "currency <> 'GBP', currency, amount DESC"
TOTALS = "currency, sum(amount) AS amount, sum(paid.payments)::BIGINT AS payments"


class Ledger:
    """Its database has the table `paid`: what each supplier was paid in each currency."""

    def __init__(self, database: DuckDBPyConnection) -> None:
        self.database = database
        self.paid = self.table(spending.totals(database, "supplier"))
        database.register("paid", self.paid)
        self.totals = self.table(spending.totals(database))
        self.pounds: Decimal = next((row["amount"] for row in sterling(self.totals)), Decimal(0))
        self.payments: int = sum(self.totals["payments"].to_pylist())
        self.any_matched = self.has("paid WHERE match_id IS NOT NULL")

    def table(self, rows: RowList | str) -> pa.Table:
        return self.database.sql(rows).to_arrow_table() if isinstance(rows, str) else rows.batches().read_all()

    def row(self, query: str) -> Row:
        row: Row = self.table(query).to_pylist()[0]
        return row

    def has(self, rows: str) -> bool:
        return bool(self.row(f"SELECT EXISTS (FROM {rows}) AS any")["any"])

    def divided_by(self, column: str, value: str, joins: str = "") -> pa.Table:
        """The totals for each value of an expression over `paid` and what is joined to it."""
        return self.largest_first(f"SELECT {value} AS {column}, {TOTALS} FROM paid {joins} GROUP BY ALL", column)

    def largest_first(self, query: str, then: str) -> pa.Table:
        return self.table(f"FROM ({query}) ORDER BY {LARGEST_FIRST}, {then}")


def sterling(table: pa.Table, most: int | None = None) -> list[Row]:
    return list(table.filter(pc.equal(table["currency"], "GBP")).slice(0, most).to_pylist())


def largest(title: str, table: pa.Table, label: Callable[[Row], str]) -> Markup | None:
    return charts.bars(title, [_bar(label(row), row["amount"]) for row in sterling(table, MOST_BARS)])


def breakdown(title: str, table: pa.Table, label: Callable[[Row], str], leftovers: Collection[str]) -> Markup | None:
    """All the sterling. What could not be classed would dwarf the rest, so those `leftovers` have no bars."""
    amounts = [(label(row), row["amount"]) for row in sterling(table)]
    classed = [(name, amount) for name, amount in amounts if name not in leftovers]
    below = [_bar(name, amount) for name, amount in amounts if name in leftovers]
    if smaller := [amount for _, amount in classed[_MOST_CLASSES:]]:
        below.insert(0, _bar(counted(len(smaller), "other"), sum(smaller, Decimal(0))))
    return charts.bars(title, [_bar(*pair) for pair in classed[:_MOST_CLASSES]], below=below)


def _bar(label: str, amount: Decimal) -> charts.Bar:
    return charts.Bar(label, float(amount), rough_money(amount))
