"""Invented spending of a whole public sector: a file for each 1,000 lines, and a supplier for each 50.

Publishers are uneven, and each has a file a month. One supplier in 50 is paid by any of them, and gets a quarter of the
lines. Each of the rest is paid by one or two neighbouring publishers. Half the suppliers are registered companies, and
the others are firms on no register, second spellings of those, and private persons.
"""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection
from pyarrow import csv

from ftc_assets import clock
from ftc_assets.ingestion.collection.files import HeldFile
from ftc_assets.ingestion.collection.holdings import change_additions
from ftc_assets.sources.spending.steps import SPENDING
from ftc_assets.storage.keys import checksum_in
from ftc_assets.storage.store import Store

LINES_A_FILE, LINES_A_SUPPLIER = 1000, 50
MOST_PUBLISHERS, FEWEST_FILES_A_PUBLISHER = 700, 15
LAST_MONTH = np.datetime64(date(2026, 6, 1), "M")
NATIONAL_SUPPLIERS, NATIONAL_LINES = 0.02, 0.25
LOCAL_REACH = 1.5
EXPENSES = pa.array(
    f"{kind} {cost}"
    for kind in ("Building", "Vehicle", "Software", "Care", "School", "Road", "Legal", "Waste")
    for cost in ("repairs", "hire", "licences", "services", "supplies", "fees", "grants", "training", "rent", "staff")
)

# A firm takes its first word from one company and the rest from another, so it is on no register.
_SUPPLIERS = """
    WITH firm AS (
        SELECT
            name, hash(id) % 10 AS kind, split_part(lead(name, 1, 'FEN') OVER turn, ' ', 1) AS word,
            word || regexp_extract(name, ' .*') AS unregistered
        FROM company WINDOW turn AS (ORDER BY id)
    )
    SELECT name FROM (
        SELECT name FROM firm
        UNION SELECT if(kind = 0, 'MRS ' || name[1] || ' ' || word, unregistered) FROM firm WHERE kind <> 1
        UNION SELECT lower(unregistered) FROM firm WHERE kind = 2
    ) ORDER BY hash(name)
"""


def publisher_count(lines: int) -> int:
    return max(1, min(MOST_PUBLISHERS, lines // LINES_A_FILE // FEWEST_FILES_A_PUBLISHER))


def publisher_name(number: int) -> str:
    """The largest is 0."""
    return f"Publisher {number}"


def add_spending(store: Store, companies: DuckDBPyConnection, lines: int, folder: Path) -> tuple[str, Path]:
    """Adds all the files but one, which it returns with its publisher: the last month of one of middling size."""
    suppliers = companies.sql(_SUPPLIERS).to_arrow_table()["name"].combine_chunks()
    middling, now, held = publisher_name(publisher_count(lines) // 2), clock.now(), []
    for publisher, month, rows in _returns(suppliers, lines):
        if (publisher, month) == (middling, LAST_MONTH):
            csv.write_csv(with_new_suppliers(rows), late := folder / f"late-{month}.csv")
            continue
        csv.write_csv(rows, file := folder / f"{month}.csv")
        size, key = file.stat().st_size, store.keep(SPENDING.name, file)
        facts = {"key": key, "sha256": checksum_in(key).digest, "size": size, "fetched": now, "published": now}
        held.append(HeldFile(publisher=publisher, name=file.name, **facts))
    change_additions(SPENDING, store, lambda additions: additions.files.update({file.id: file for file in held}))
    return middling, late


def with_new_suppliers(rows: pa.Table) -> pa.Table:
    """One line in 50 goes to a name that has not been paid before."""
    names = [
        f"NEW {name}" if at % LINES_A_SUPPLIER == 0 else name for at, name in enumerate(rows["Supplier"].to_pylist())
    ]
    return rows.set_column(rows.column_names.index("Supplier"), "Supplier", pa.array(names))


def _returns(suppliers: pa.Array, lines: int) -> Iterator[tuple[str, np.datetime64, pa.Table]]:
    publishers, chance = publisher_count(lines), np.random.default_rng(0)
    months, national = max(1, lines // LINES_A_FILE // publishers), max(1, int(len(suppliers) * NATIONAL_SUPPLIERS))
    local, edges = len(suppliers) - national, np.sqrt(np.linspace(0, 1, publishers + 1))
    for number, (start, share) in enumerate(zip(edges, np.diff(edges), strict=False)):
        size = max(1, round(lines * share / months))
        for age in range(months):
            month, skewed = LAST_MONTH - age, chance.random(size) ** 2
            nearby = national + (local * ((start + share * LOCAL_REACH * skewed) % 1)).astype(int)
            paid = np.where(chance.random(size) < NATIONAL_LINES, (national * skewed**2).astype(int), nearby)
            rows = {
                "Date": month.astype("datetime64[D]") + np.sort(chance.integers(28, size=size)),
                "Expense type": EXPENSES.take(paid % len(EXPENSES)),
                "Supplier": suppliers.take(paid),
                "Transaction number": 10**7 + age * size + np.arange(size),
                "Amount": np.round(500 / chance.random(size).clip(1e-4), 2),
            }
            yield publisher_name(number), month, pa.table(rows)
