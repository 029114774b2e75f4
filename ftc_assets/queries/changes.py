"""What a record said on a date, and what has changed since one."""

from datetime import date, datetime, time
from typing import Any

from duckdb import DuckDBPyConnection

from ftc_assets.queries.listing import RowList
from ftc_assets.schema.organisations import ORGANISATION_HISTORY
from ftc_assets.storage.database import literal, literal_list, narrowed, quoted, records

_COMPARED = [column.name for column in ORGANISATION_HISTORY.columns if column.compared]


def version_on(database: DuckDBPyConnection, org_id: str, day: date) -> dict[str, Any] | None:
    """The version that stood at the end of the day (UTC), or None if the record was not listed then."""
    found = records(
        database,
        f"FROM ({_versions_of([org_id])}) WHERE valid_from <= $at AND (valid_to IS NULL OR valid_to > $at)",
        at=datetime.combine(day, time.max),
    )
    return found[0] if found else None


def changes(
    database: DuckDBPyConnection, since: date = date.min, ids: list[str] | None = None, source: str | None = None
) -> RowList:
    """Each time since the start of the day that a record was `new`, `changed`, `gone` or `back`, oldest first."""
    differences = ", ".join(
        f"if(this.{quoted(name)} IS DISTINCT FROM last.{quoted(name)}, {literal(name)}, NULL)" for name in _COMPARED
    )
    versions = "FROM organisation_history" if ids is None else _versions_of(ids)
    return RowList(
        database,
        f"""
        WITH version AS (
            SELECT *, row_number() OVER (PARTITION BY id ORDER BY valid_from) AS number
            FROM ({versions}) WHERE $source IS NULL OR spider = $source
            QUALIFY max(coalesce(valid_to, valid_from)) OVER (PARTITION BY id) >= $since
        )
        SELECT
            this.valid_from AS "at", this.id, this.name,
            CASE WHEN last.id IS NULL THEN 'new' WHEN last.valid_to < this.valid_from THEN 'back' ELSE 'changed' END
                AS change,
            if(last.id IS NULL, [], [field FOR field IN [{differences}] IF field IS NOT NULL]) AS fields
        FROM version AS this LEFT JOIN version AS last ON last.id = this.id AND last.number = this.number - 1
        WHERE this.valid_from >= $since
        UNION ALL
        SELECT valid_to, id, name, 'gone', [] FROM version WHERE valid_to >= $since AND last_seen IS NOT NULL
        """,
        '"at", id, change',
        {"since": datetime.combine(since, time.min), "source": source},
    )


def _versions_of(ids: list[str]) -> str:
    return narrowed(ORGANISATION_HISTORY, f"id IN ({literal_list(ids)})")
