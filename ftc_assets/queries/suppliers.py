"""Suppliers, by the names that publishers gave them."""

from typing import Any

from duckdb import DuckDBPyConnection

from ftc_assets.queries.criteria import has_words
from ftc_assets.storage.database import records


def unmatched_suppliers(database: DuckDBPyConnection, text: str, limit: int) -> list[dict[str, Any]]:
    """Those with the words that no body's page would lead to, with their `payments` and `value`, largest first."""
    return records(
        database,
        f"""
        SELECT supplier, payments, value FROM supplier
        ANTI JOIN (FROM supplier_match WHERE match_status = 'matched') USING (supplier)
        WHERE {has_words(["supplier"], text)} ORDER BY value DESC NULLS LAST, supplier LIMIT {limit:d}
        """,
    )
