"""The registers' records in bulk: what kinds there are, and lists of them in Find that Charity's columns."""

import re
from collections.abc import Sequence
from typing import Any

from duckdb import DuckDBPyConnection

from ftc_assets.linkage.search_tables import slug
from ftc_assets.queries.listing import RowList
from ftc_assets.storage.database import records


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


def _as_python(texts: str) -> str:
    return f"'[' || coalesce(array_to_string(['''' || item || '''' FOR item IN {texts}], ', '), '') || ']'"
