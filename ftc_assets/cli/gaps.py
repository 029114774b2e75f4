"""Says which months may be missing from a total."""

from typing import TYPE_CHECKING, Any

from ftc_assets.cli.common import tell
from ftc_assets.wording import counted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from ftc_assets.queries.spending import PaymentFilter


def tell_gaps(database: "DuckDBPyConnection", chosen: "PaymentFilter", by_publisher: list[dict[str, Any]]) -> None:
    from ftc_assets.queries import spending

    payers = {total["publisher"] for total in by_publisher}
    spans = spending.publishers(database, year=chosen.year)
    if gaps := sum(one["gaps"] or 0 for one in spans if one["publisher"] in payers):
        tell(f"Its payers' files lack {counted(gaps, 'month')} in all, whole or in part. spending_coverage lists them.")
