"""Where to look for payment lines, so that a question about a few publishers does not open the others' files."""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from ftc_assets.schema.spending import PAYMENT, PAYMENT_BY_SUPPLIER
from ftc_assets.storage.by_publisher import rows_within
from ftc_assets.storage.database import literal, literal_list


def lines_to_search(
    database: DuckDBPyConnection, publisher: str | None, file_id: str | None, suppliers: Sequence[str] | None
) -> str:
    """SQL to follow FROM, for at least the rows of `payment` that agree with each argument that is not None."""
    if publisher is not None:
        payers = f"SELECT {literal(publisher)}"
    elif file_id is not None:
        payers = f"SELECT publisher FROM spending_file WHERE file_id = {literal(file_id)}"
    elif suppliers is not None:
        named = f"supplier IN ({literal_list(suppliers)})"
        payers = f"SELECT DISTINCT publisher FROM payment_supplier_month_total WHERE {named}"
    else:
        return PAYMENT.name
    return rows_within(database, PAYMENT if suppliers is None else PAYMENT_BY_SUPPLIER, payers)
