"""Invented spending files, paid to the bodies in a store. A few departments and suppliers have most of the lines."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from ftc_assets.storage.database import literal

PUBLISHERS = 25
MONTHS = 120
PAYMENTS_A_SUPPLIER = 50


def write_payments(
    database: DuckDBPyConnection, payments: int, folder: Path, publishers: int = PUBLISHERS, months: int = MONTHS
) -> dict[str, list[Path]]:
    """Each publisher's monthly files."""
    suppliers = max(payments // PAYMENTS_A_SUPPLIER, 2)
    database.execute(f"""
        CREATE TEMP MACRO chance(line, purpose) AS (hash(line * 10 + purpose) % 1000003) / 1000003;
        COPY (
            WITH payee AS (
                SELECT row_number() OVER (ORDER BY hash(name)) - 1 AS rank, upper(name) AS name FROM (
                    (SELECT name FROM organisation ORDER BY hash(id) LIMIT {suppliers // 2})
                    UNION ALL (SELECT name FROM company ORDER BY hash(id, 1) LIMIT {suppliers // 2})
                )
            ), line AS (
                SELECT
                    line, floor({publishers} * chance(line, 1) ** 2)::INTEGER AS publisher,
                    floor({months} * chance(line, 2))::INTEGER AS file,
                    floor((SELECT count(*) FROM payee) * chance(line, 3) ** 3)::INTEGER AS rank
                FROM range({payments}) AS lines (line)
            )
            SELECT
                publisher, file,
                (DATE '2016-01-01' + to_months(file) + to_days((line % 28)::INTEGER))::DATE AS "Date",
                'Type ' || line % 80 AS "Expense type", name AS "Supplier", line AS "Transaction number",
                (25000 + 2000000 * chance(line, 4) ** 8)::DECIMAL(18, 2) AS "Amount"
            FROM line JOIN payee USING (rank) ORDER BY publisher, file
        ) TO {literal(str(folder))} (FORMAT csv, PARTITION_BY (publisher, file))
    """)
    files: dict[str, list[Path]] = {}
    for path in sorted(folder.glob("*/*/*.csv")):
        publisher, month = (part.partition("=")[2] for part in path.parts[-3:-1])
        files.setdefault(f"Department {publisher}", []).append(path.rename(path.with_stem(f"{month}-{path.stem}")))
    return files
