"""How far a spend file's rows go, and which files took their place."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from duckdb import DuckDBPyConnection

from ftc_assets.schema.spending import LEFT_OUT_ROW, PAYMENT_LINE
from ftc_assets.storage.by_publisher import rows_of_publisher
from ftc_assets.storage.database import literal_list, records


def last_row(database: DuckDBPyConnection, file: dict[str, Any], sheet: str | None) -> int:
    """The sheet's last row with content, whatever became of it; 0 if there is no such sheet."""
    where = "publisher = $publisher AND file_id = $file_id AND sheet IS NOT DISTINCT FROM $sheet"
    tables = (rows_of_publisher(database, table, file["publisher"]) for table in (PAYMENT_LINE, LEFT_OUT_ROW))
    query = " UNION ALL ".join(f'SELECT max("row") AS last FROM {table} WHERE {where}' for table in tables)
    ends = records(database, query, publisher=file["publisher"], file_id=file["file_id"], sheet=sheet)
    return max(int(end["last"] or 0) for end in ends)


def replacements(
    database: DuckDBPyConnection, publisher: str, file_ids: Sequence[str]
) -> dict[str, dict[str, list[dict[str, Any]]]]:
    """For each of these files, the files that it is `replaced_by` and that it `replaces`, in whole or in part."""
    ids = literal_list(file_ids)
    pairs = records(
        database,
        f"""
        WITH pair AS MATERIALIZED (
            SELECT DISTINCT file_id AS earlier, superseded_by AS later
            FROM {rows_of_publisher(database, PAYMENT_LINE, publisher)}
            WHERE publisher = $publisher AND (file_id IN ({ids}) OR superseded_by IN ({ids})) AND earlier <> later
        )
        SELECT own, relation, file_id, file FROM (
            SELECT earlier AS own, 'replaced_by' AS relation, later AS file_id FROM pair
            UNION ALL SELECT later, 'replaces', earlier FROM pair
        ) JOIN spending_file USING (file_id)
        ORDER BY relation, file, file_id
        """,
        publisher=publisher,
    )
    related: dict[str, dict[str, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    for pair in pairs:
        related[pair["own"]][pair["relation"]].append(pair)
    return related
