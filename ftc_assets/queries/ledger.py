"""The account of one spend file: each of its rows with content is counted, superseded or left out."""

from typing import Any

from duckdb import DuckDBPyConnection

from ftc_assets.schema.spending import LEFT_OUT_ROW, PAYMENT, PAYMENT_LINE, SPENDING_FILE
from ftc_assets.storage.by_publisher import rows_of_publisher
from ftc_assets.storage.database import records

LEDGER_TABLES = (PAYMENT, PAYMENT_LINE, LEFT_OUT_ROW, SPENDING_FILE)

# Rows lie together by publisher, so naming it spares a search of the others'.
_OF_THE_FILE = "WHERE publisher = $publisher AND file_id = $file_id GROUP BY ALL"
_LEDGER = f"""
    WITH counted AS (
        SELECT currency, count(*) AS "rows", sum(amount) AS amount FROM {{payment}} {_OF_THE_FILE}
    ), superseded AS (
        SELECT superseded_by, currency, count(*) AS "rows", sum(amount) AS amount
        FROM (FROM {{payment_line}} WHERE superseded_by IS NOT NULL) {_OF_THE_FILE}
    ), left_out AS (
        SELECT reason, count(*) AS "rows", sum(amount) AS amount FROM {{left_out_row}} {_OF_THE_FILE}
    ), only_currency AS (
        SELECT min(currency) AS currency FROM (FROM counted UNION BY NAME FROM superseded)
        HAVING count(DISTINCT currency) = 1
    )
    SELECT fate, reason, superseded_by, superseded_by_file, "rows", amount, currency FROM (
        SELECT 1 AS place, 'counted' AS fate, * FROM counted
        UNION ALL BY NAME
        SELECT 2 AS place, 'superseded' AS fate, * FROM superseded
        LEFT JOIN (SELECT file_id AS superseded_by, file AS superseded_by_file FROM spending_file) USING (superseded_by)
        UNION ALL BY NAME
        SELECT 3 AS place, 'left_out' AS fate, *, (FROM only_currency) AS currency FROM left_out
    )
    ORDER BY place, "rows" DESC, reason, superseded_by, currency
"""


def ledger_of(database: DuckDBPyConnection, file: dict[str, Any]) -> list[dict[str, Any]]:
    """Rows and money by `fate`: `counted`, `superseded` by each other file, and `left_out` for each reason.

    Left-out amounts have a currency only where all the file's payments share one.
    """
    rows = {table.name: rows_of_publisher(database, table, file["publisher"]) for table in LEDGER_TABLES if table.bulk}
    query = _LEDGER.format_map(rows)
    return records(database, query, publisher=file["publisher"], file_id=file["file_id"])
