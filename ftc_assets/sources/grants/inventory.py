"""What became of each dataset and file, and which grants a newer file repeats."""

import logging
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from ftc_assets.engine import engine
from ftc_assets.ingestion.collection.accounts import Accounts
from ftc_assets.ingestion.collection.declaration import Inventory
from ftc_assets.ingestion.collection.files import FileResult, HeldFile
from ftc_assets.ingestion.collection.holdings import Holdings
from ftc_assets.pipeline.step import Run
from ftc_assets.sources.grants.parsing import GOVERNMENT_PREFIX
from ftc_assets.sources.grants.registry import Registry, RegistryEntry
from ftc_assets.sources.grants.tables import GRANT_FILE, GRANT_LINE, GRANT_REPEAT
from ftc_assets.storage.database import parquet_rows

log = logging.getLogger(__name__)

_MOST_FAILURES_TOLD = 10
# An id alone is no proof: funders number their grants from 1, and some use another's prefix.
_SAME_ID = f"""
    WITH suspect AS (
        SELECT
            file_id, position, newness, lower(recipient_name) AS recipient,
            hash(id, if(lower(id) ^@ '{GOVERNMENT_PREFIX}', coalesce(register_year, amount::TEXT), '')) AS identity,
            [funder_org_id, lower(funder_name), if(funder_name IS NULL, '', NULL)] AS funders,
            [recipient, awarded::TEXT, amount::TEXT] AS facts,
            lower(id) ^@ '360g-' AS is_prefixed
        FROM line JOIN edition USING (file_id) WHERE hash(id) IN (FROM shared)
    )
    SELECT file_id, position, newness, hash(identity, funder, fact) AS mark
    FROM (SELECT *, unnest(facts) AS fact FROM (SELECT *, unnest(funders) AS funder FROM suspect))
    WHERE funder IS NOT NULL AND fact IS NOT NULL
    UNION ALL
    SELECT file_id, position, newness, hash(identity, recipient) FROM suspect WHERE is_prefixed AND recipient <> ''
"""
# Funders do make several like grants on one day, so each row stands for only one of another file's: by id if it can.
_RENUMBERED = """
    WITH whole AS (
        SELECT
            file_id, position, hash(id) AS id,
            hash(lower(funder_name), lower(recipient_name), title, amount, currency, awarded, register_year) AS content
        FROM line WHERE COLUMNS(['funder_name', 'recipient_name', 'title', 'amount', 'awarded']) IS NOT NULL
    )
    SELECT
        file_id, position, newness,
        hash(content, row_number() OVER (PARTITION BY file_id, content ORDER BY id NOT IN (FROM shared), position))
    FROM whole JOIN edition USING (file_id)
    WHERE content IN (SELECT content FROM whole GROUP BY content HAVING min(id) < max(id))
"""
_REPEATS = f"""
    WITH shared AS (SELECT hash(id) FROM line GROUP BY 1 HAVING count(*) > 1),
    marked AS (({_SAME_ID}) UNION ALL ({_RENUMBERED}))
    SELECT DISTINCT file_id, position
    FROM marked JOIN (SELECT mark, max(newness) AS newest FROM marked GROUP BY mark) USING (mark)
    WHERE newness < newest ORDER BY ALL
"""


def take_inventory(run: Run, holdings: Holdings, accounts: Accounts) -> Inventory | None:
    registry = Registry.of(run)
    if not (registry.checked_at or holdings.files):
        return None
    read = [
        (holdings.files[key].given_to(publisher), result, key in account.copies)
        for publisher, account in accounts.publishers.items()
        for key, result in account.results.items()
    ]
    repeats = _repeats(run, accounts, [(file, result) for file, result, _ in read if result.records])
    repeated, entries = Counter(repeats["file_id"].to_pylist()), registry.by_url()
    rows = [*_not_fetched(registry, holdings)]
    for file, result, is_copy in read:
        counted = 0 if is_copy else result.records - result.facts.get("copies", 0) - repeated[file.id]
        rows.append(_described(file, result, entries.get(file.url or "")) | {"counted": counted})
    rows.sort(key=lambda row: (row["publisher"], row["dataset"], row.get("file_id", ""), row["url"] or ""))
    for row in [row for row in rows if row["cause"]][:_MOST_FAILURES_TOLD]:
        log.warning("grants: %s, from %s, %s", row["file"], row["publisher"], row["cause"])
    tables = {GRANT_FILE: [pa.Table.from_pylist(rows, GRANT_FILE.arrow)], GRANT_REPEAT: [repeats]}
    return Inventory(tables, registry.checked_at, records=sum(row["counted"] for row in rows))


def _repeats(run: Run, accounts: Accounts, read: list[tuple[HeldFile, FileResult]]) -> pa.Table:
    """The rows that a newer file has too. That is the one with the later date in it, as the registry dates none."""
    if not read:
        return GRANT_REPEAT.arrow.empty_table()
    pieces = [account.pieces.get(GRANT_LINE.name) for account in accounts.publishers.values()]
    lines = parquet_rows(GRANT_LINE, [run.store.local(piece.key) for piece in pieces if piece])
    order = sorted((result.facts["latest"], file.published, result.records, file.id) for file, result in read)
    with engine("1GB", run.scratch) as database:
        database.register("edition", pa.table({"file_id": [one[-1] for one in order], "newness": range(len(order))}))
        database.execute(f"CREATE VIEW line AS FROM ({lines}) WHERE superseded_by IS NULL AND NOT is_copy")
        return GRANT_REPEAT.conform(database.sql(_REPEATS).to_arrow_table())


def _described(file: HeldFile, result: FileResult, entry: RegistryEntry | None) -> dict[str, Any]:
    own_licence = result.facts.get("licence_url") or None
    return {
        **(_terms(entry) if entry else {"dataset": file.name, "licence": own_licence, "licence_url": own_licence}),
        "file_id": file.id,
        "publisher": file.publisher,
        "file": file.name,
        "url": file.url,
        "fetched": file.fetched,
        "outcome": "empty" if result.outcome == "read" and not result.records else result.outcome,
        "cause": result.cause,
        "grants": result.records,
        "notes": result.notes,
    }


def _not_fetched(registry: Registry, holdings: Holdings) -> Iterator[dict[str, Any]]:
    for entry in registry.entries.values():
        if (address := holdings.downloads.addresses.get(entry.url)) and address.error:
            where = {"publisher": entry.publisher_name, "file": entry.file_name, "url": entry.url}
            failure = {"outcome": "not_fetched", "cause": f"could not be fetched: {address.error}"}
            yield _terms(entry) | where | failure | {"grants": 0, "counted": 0}


def _terms(entry: RegistryEntry) -> dict[str, Any]:
    return {
        "dataset_id": entry.identifier,
        "dataset": entry.title or entry.file_name,
        "licence": entry.license_name or entry.license,
        "licence_url": entry.license,
        "page_url": entry.page_url,
    }
