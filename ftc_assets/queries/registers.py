"""The registers' records in bulk: what kinds there are, and lists of them in Find that Charity's columns."""

import re
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.linkage.search_tables import slug
from ftc_assets.queries.listing import RowList
from ftc_assets.queries.tables import BATCH_ROWS
from ftc_assets.schema.organisations import COMPANY, ORGANISATION, REGISTER_RECORD
from ftc_assets.schema.table import Table
from ftc_assets.storage.database import literal, quoted, records

_NOT_LISTED = ("location", "spider", "scrape_id")


def slug_of(title: str) -> str:
    """A type as it appears in an address, such as `registered-charity`."""
    return re.sub("[^a-z0-9]+", "-", title.lower()).strip("-")


def types(database: DuckDBPyConnection) -> list[dict[str, Any]]:
    """Each `type`, with its number of `records`, most first. Companies count under their legal form too."""
    return records(
        database,
        """
        WITH kinds AS (
            SELECT list_distinct(list_append(organisationType, organisationTypePrimary)) AS kinds, records
            FROM (SELECT organisationType, organisationTypePrimary, count(*) AS records FROM organisation GROUP BY ALL)
        )
        SELECT type, max(records) AS records FROM (
            SELECT type, sum(records) AS records FROM (SELECT unnest(kinds) AS type, records FROM kinds) GROUP BY type
            UNION ALL SELECT category, count(*) FROM company GROUP BY category
            UNION ALL SELECT 'Registered Company', count(*) FROM company
        )
        WHERE type IS NOT NULL AND records > 0 GROUP BY type ORDER BY records DESC, type
        """,
    )


def registers(database: DuckDBPyConnection) -> list[dict[str, Any]]:
    """Each register, as `spider`, with its number of `records`."""
    return records(database, "SELECT spider, count(*) AS records FROM organisation GROUP BY ALL ORDER BY ALL")


def register_records(database: DuckDBPyConnection, slugs: Sequence[str] = (), spider: str | None = None) -> RowList:
    """Rows of `organisation` that have any of these types. Lists and booleans are spelt as in Python."""
    type_slugs = f"[{slug('kind')} FOR kind IN organisationType]"
    linked = _as_python("coalesce(linked_ids, [id])")
    return RowList(
        database,
        f"""
        SELECT
            id, name, charityNumber, companyNumber, postalCode, url, latestIncome, latestIncomeDate, dateRegistered,
            dateRemoved, if(active, 'True', 'False') AS active, dateModified, {_as_python("orgIDs")} AS orgIDs,
            {linked} AS linked_orgs, {linked} AS linked_orgs_verified, {_as_python(type_slugs)} AS organisationType,
            {slug("organisationTypePrimary")} AS organisationTypePrimary, source
        FROM (
            FROM organisation
            WHERE ($spider IS NULL OR spider = $spider)
                AND (len($slugs) = 0 OR list_has_any({type_slugs}, $slugs::VARCHAR[]))
        )
        LEFT JOIN (SELECT org_id AS id, linked_ids FROM linked_organisation) USING (id)
        """,
        "id",
        {"slugs": list(slugs), "spider": spider},
    )


def listed_records(database: DuckDBPyConnection, register: str) -> pa.RecordBatchReader:
    """The records that a register lists now, without contact details."""
    names = [
        name for name in ORGANISATION.shareable_names() if name in REGISTER_RECORD.names and name not in _NOT_LISTED
    ]
    return _with_plain_cells(database, REGISTER_RECORD, names, f"spider = {literal(register)} AND valid_to IS NULL")


def every_company(database: DuckDBPyConnection) -> pa.RecordBatchReader:
    return _with_plain_cells(database, COMPANY, COMPANY.shareable_names(), "true")


def _with_plain_cells(
    database: DuckDBPyConnection, table: Table, names: Sequence[str], condition: str
) -> pa.RecordBatchReader:
    cells = (
        f"array_to_string({quoted(name)}, '; ') AS {quoted(name)}"
        if pa.types.is_list(table.arrow.field(name).type)
        else quoted(name)
        for name in names
    )
    return database.sql(f"SELECT {', '.join(cells)} FROM {table.name} WHERE {condition}").to_arrow_reader(BATCH_ROWS)


def _as_python(texts: str) -> str:
    return f"'[' || coalesce(array_to_string(['''' || item || '''' FOR item IN {texts}], ', '), '') || ']'"
