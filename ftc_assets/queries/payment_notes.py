"""What a total of payments took in, and what it may lack."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from duckdb import DuckDBPyConnection

from ftc_assets.queries import spending
from ftc_assets.queries.formats import money
from ftc_assets.queries.lines import roll_up_for
from ftc_assets.storage.database import literal_list
from ftc_assets.wording import counted

_MOST_NAMES_TOLD = 10
_ANY_UNDATED = "FROM payment_month_total WHERE month IS NULL LIMIT 1"


def in_all(groups: list[dict[str, Any]]) -> str:
    """Rows of `totals` as words, which are empty if there are none."""
    return " and ".join(
        f"{money(total['amount'], total['currency'])} in {counted(total['payments'], 'payment')}"
        for total in spending.rolled_up(groups)
    )


def payment_notes(
    database: DuckDBPyConnection, chosen: spending.PaymentFilter, by_publisher: list[dict[str, Any]]
) -> Iterator[str]:
    if chosen.name and by_publisher:
        yield from _names_found(database, chosen)
    if len({total["publisher"] for total in by_publisher}) > 1 and not (chosen.payee or chosen.flow):
        yield from _transfers(database, chosen)
    if gaps := _gaps(database, chosen, [total["publisher"] for total in by_publisher]):
        yield (
            f"The payers' files lack {counted(gaps, 'month')} in all, whole or in part. "
            "Each publisher's page lists them, as does the table spending_coverage."
        )
    if (chosen.criteria.first or chosen.criteria.last) and database.execute(_ANY_UNDATED).fetchall():
        undated = replace(chosen, criteria=replace(chosen.criteria, first=None, last=None), without=("date",))
        if left_out := in_all(spending.totals(database, of=undated).all()):
            yield f"Left out for having no date: {left_out}."


def _transfers(database: DuckDBPyConnection, chosen: spending.PaymentFilter) -> Iterator[str]:
    """The figures are given only where they cost no second reading of the lines."""
    if not roll_up_for(chosen, "payee_class"):
        yield "This includes any transfers, which a public payee may publish again. Totals by flow set them apart."
        return
    flows = spending.totals(database, "flow", of=chosen).all()
    purchases, transfers = (in_all([row for row in flows if row["flow"] == one]) for one in ("purchase", "transfer"))
    if transfers:
        yield f"Purchases: {purchases or 'none'}. Transfers, which a public payee may publish again: {transfers}."


def _names_found(database: DuckDBPyConnection, chosen: spending.PaymentFilter) -> Iterator[str]:
    found = spending.totals(database, "supplier", of=chosen).page(_MOST_NAMES_TOLD + 1)
    told, more = found[:_MOST_NAMES_TOLD], "; and more" * (len(found) > _MOST_NAMES_TOLD)
    yield f"The names that fit, as published: {'; '.join(dict.fromkeys(row['supplier'] for row in told))}{more}."
    if bodies := dict.fromkeys(f"{row['match_name']} ({row['match_id']})" for row in told if row["match_id"]):
        yield f"An id gives what a body was paid under all its names: {'; '.join(bodies)}."


def _gaps(database: DuckDBPyConnection, chosen: spending.PaymentFilter, payers: list[str]) -> int:
    first, last = chosen.criteria.first, chosen.criteria.last
    [(count,)] = database.execute(
        f"""
        SELECT count(*) FROM spending_coverage
        WHERE {spending.IS_GAP} AND publisher IN ({literal_list(payers)}) AND ($year IS NULL OR year(month) = $year)
            AND month BETWEEN coalesce($first, month) AND coalesce($last, month)
        """,
        {"year": chosen.year, "first": first and first.replace(day=1), "last": last},
    ).fetchall()
    return int(count)
