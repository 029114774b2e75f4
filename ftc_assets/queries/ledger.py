"""The account of one spend file: each of its rows with content is counted, superseded or left out."""

from collections import defaultdict
from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from ftc_assets.queries.bodies import Record
from ftc_assets.schema.payment_totals import DAY_TOTAL
from ftc_assets.schema.spending import LEFT_OUT_ROW, PAYMENT_LINE, SPENDING_FILE
from ftc_assets.schema.table import Table
from ftc_assets.storage.by_publisher import rows_of_publisher
from ftc_assets.storage.database import literal, literal_list, records

_GROUPS = ("publisher", "file_id", "superseded_by", "currency")
SUPERSEDED_TOTAL = Table(
    "superseded_total",
    "Totals of the lines that one file repeats or replaces in another, of which the website keeps a copy",
    (*(column for column in PAYMENT_LINE.columns if column.name in _GROUPS), *DAY_TOTAL.columns[-2:]),
    internal=True,
    reads=(PAYMENT_LINE,),
    query=f"""
        SELECT {", ".join(_GROUPS)}, count(*) AS payments, sum(amount) AS amount
        FROM payment_line WHERE superseded_by IS NOT NULL GROUP BY ALL
    """,
)
LEDGER_TABLES = (DAY_TOTAL, SUPERSEDED_TOTAL, LEFT_OUT_ROW, SPENDING_FILE)


def ledger_of(database: DuckDBPyConnection, file: Record) -> list[Record]:
    """Rows and money by `fate`: `counted`, `superseded` by each other file, and `left_out` for each reason.

    Left-out amounts have a currency only where all the file's payments share one.
    """
    entries = records(
        database,
        f"""
        SELECT fate, reason, superseded_by, superseded_by_file, payments::BIGINT AS "rows", amount, currency FROM (
            SELECT 'counted' AS fate, currency, sum(payments) AS payments, sum(amount) AS amount
            {_rows_of(database, DAY_TOTAL, file)} GROUP BY currency
            UNION ALL BY NAME
            SELECT 'superseded' AS fate, * FROM ({_rows_of(database, SUPERSEDED_TOTAL, file)})
            LEFT JOIN (SELECT file_id AS superseded_by, file AS superseded_by_file FROM spending_file)
                USING (superseded_by)
            UNION ALL BY NAME
            SELECT 'left_out' AS fate, reason, count(*) AS payments, sum(amount) AS amount
            {_rows_of(database, LEFT_OUT_ROW, file)} GROUP BY reason
        )
        ORDER BY fate = 'left_out', fate, "rows" DESC, reason, superseded_by, currency
        """,
    )
    currencies = {entry["currency"] for entry in entries} - {None}
    return [entry | {"currency": min(currencies)} for entry in entries] if len(currencies) == 1 else entries


def last_row(database: DuckDBPyConnection, file: Record, sheet: str | None) -> int:
    """The sheet's last row with content, whatever became of it; 0 if there is no such sheet."""
    tables = (_rows_of(database, table, file) for table in (PAYMENT_LINE, LEFT_OUT_ROW))
    query = " UNION ALL ".join(f'SELECT max("row") {rows} AND sheet IS NOT DISTINCT FROM $1' for rows in tables)
    return max(int(last or 0) for (last,) in database.execute(query, [sheet]).fetchall())


def replacements(
    database: DuckDBPyConnection, publisher: str, file_ids: Sequence[str]
) -> dict[str, dict[str, list[Record]]]:
    """For each of these files, the files that it is `replaced_by` and that it `replaces`, in whole or in part."""
    query = f"""
        SELECT DISTINCT own, relation, file_id, file FROM (
            SELECT
                unnest([file_id, superseded_by]) AS own, unnest(['replaced_by', 'replaces']) AS relation,
                unnest([superseded_by, file_id]) AS other
            FROM {rows_of_publisher(database, SUPERSEDED_TOTAL, publisher)} WHERE publisher = {literal(publisher)}
        ) JOIN spending_file ON file_id = other
        WHERE own IN ({literal_list(file_ids)}) AND own <> other ORDER BY relation, file, file_id
    """
    related: dict[str, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for pair in records(database, query) if file_ids else ():
        related[pair["own"]][pair["relation"]].append(pair)
    return related


def _rows_of(database: DuckDBPyConnection, table: Table, file: Record) -> str:
    """Rows lie together by publisher, so naming it spares a search of the others'."""
    rows = rows_of_publisher(database, table, file["publisher"])
    return f"FROM {rows} WHERE publisher = {literal(file['publisher'])} AND file_id = {literal(file['file_id'])}"
