"""What a record said on a date, and what has changed since one."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time
from operator import itemgetter
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError
from ftc_assets.queries.listing import RowList
from ftc_assets.schema.organisations import ORGANISATION_HISTORY, REGISTER_RECORD
from ftc_assets.schema.table import Keeps, Table
from ftc_assets.storage.database import column_list, literal, literal_list, narrowed, quoted, records


def version_on(database: DuckDBPyConnection, org_id: str, day: date) -> dict[str, Any] | None:
    """The version that stood at the end of the day (UTC), or None if the record was not listed then."""
    found = records(
        database,
        f"FROM ({_versions_of(ORGANISATION_HISTORY, [org_id])}) "
        "WHERE valid_from <= $at AND (valid_to IS NULL OR valid_to > $at)",
        at=datetime.combine(day, time.max),
    )
    return found[0] if found else None


def history_among(tables: Sequence[Table], source: str) -> Table:
    """The table of the versions of a source's records."""
    if REGISTER_RECORD in tables:
        return ORGANISATION_HISTORY
    if versioned := [table for table in tables if table.keeps is Keeps.VERSIONS]:
        return versioned[0].history
    raise FtcError(f"{source} keeps no versions of its records, so its changes cannot be listed.")


def changes(
    database: DuckDBPyConnection,
    since: date = date.min,
    ids: list[str] | None = None,
    source: str | None = None,
    history: Table = ORGANISATION_HISTORY,
) -> RowList:
    """Each time since the start of the day that a record was `new`, `changed`, `gone` or `back`, oldest first.

    `history` is any table of versions, and `ids` are values of the first column of its key. `differences` has each
    of the `fields` with its value `before` and `after`, as text. Both are null for contact details and areas.
    """
    key_names = [name for name in history.key if name != "valid_from"]
    shown_names = dict.fromkeys([*key_names, *{"name"} & set(history.names)])
    key, shown = column_list(key_names), column_list(shown_names)
    compared = [column.name for column in history.columns if column.compared]
    fields = ", ".join(
        f"if(this.{quoted(name)} IS DISTINCT FROM last.{quoted(name)}, {literal(name)}, NULL)" for name in compared
    )
    values = ", ".join(_difference(history, name) for name in compared)
    versions = f"FROM {quoted(history.name)}" if ids is None else _versions_of(history, ids)
    of_source = f"spider = {literal(source)}" if source and "spider" in history.names else "true"
    # Most records have one version, so only the others are read in all their columns.
    return RowList(
        database,
        f"""
        WITH
        version AS {"NOT" * (ids is None)} MATERIALIZED (FROM ({versions}) WHERE {of_source}),
        span AS MATERIALIZED (
            SELECT
                {shown}, valid_from, valid_to, last_seen,
                valid_from = min(valid_from) OVER (PARTITION BY {key}) AS _is_first
            FROM version
        ),
        revised AS MATERIALIZED (
            SELECT *, row_number() OVER (PARTITION BY {key} ORDER BY valid_from) AS _number
            FROM version SEMI JOIN (FROM span WHERE NOT _is_first AND valid_from >= $since) USING ({key})
        )
        SELECT
            this.valid_from AS "at", {", ".join(f"this.{quoted(name)}" for name in shown_names)},
            if(last.valid_to < this.valid_from, 'back', 'changed') AS change,
            [_field FOR _field IN [{fields}] IF _field IS NOT NULL] AS fields,
            [_one FOR _one IN [{values}] IF _one.field IN fields] AS differences
        FROM revised AS this
        JOIN (SELECT * REPLACE (_number + 1 AS _number) FROM revised) AS last USING ({key}, _number)
        WHERE this.valid_from >= $since
        UNION ALL SELECT valid_from, {shown}, 'new', [], [] FROM span WHERE _is_first AND valid_from >= $since
        UNION ALL SELECT valid_to, {shown}, 'gone', [], [] FROM span WHERE valid_to >= $since AND last_seen IS NOT NULL
        """,
        f'"at", {key}, change',
        {"since": datetime.combine(since, time.min)},
    )


def record_changes(database: DuckDBPyConnection, records_now: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """`changes` of some rows of `organisation`, with the values in `differences` as they are stored, not as text."""
    listed = sorted((one for one in records_now if one["dateModified"]), key=itemgetter("dateModified", "id"))
    ids = [one["id"] for one in listed]
    earlier = f"SELECT 1 FROM {REGISTER_RECORD.earlier.name} WHERE id IN ({literal_list(ids)}) LIMIT 1"
    # Most records are as they first came, and planning the comparison would take longer than the rest of their page.
    if not (any(one["lastSeen"] for one in listed) or (ids and records(database, earlier))):
        new: dict[str, Any] = {"change": "new", "fields": [], "differences": []}
        return [{"at": one["dateModified"], "id": one["id"], "name": one["name"], **new} for one in listed]
    versions = records(database, f"FROM ({_versions_of(ORGANISATION_HISTORY, ids)}) ORDER BY valid_from")
    events: list[dict[str, Any]] = changes(database, ids=ids).all()
    shown = _shown(ORGANISATION_HISTORY)
    for event in events:
        if event["fields"]:
            *_, before, after = (
                {name: one[name] for name in shown}
                for one in versions
                if one["id"] == event["id"] and one["valid_from"] <= event["at"]
            )
            event["differences"] = [
                {"field": name, "before": before.get(name), "after": after.get(name)} for name in event["fields"]
            ]
    return events


def one_row_for_each_field(events: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Events with their `differences` spread over rows. One that has none keeps a row."""
    return [
        {name: value for name, value in event.items() if name not in ("fields", "differences")} | difference
        for event in events
        for difference in event["differences"] or [dict.fromkeys(("field", "before", "after"))]
    ]


def _shown(history: Table) -> list[str]:
    return [name for name in history.shareable_names() if name != "location"]


def _difference(history: Table, name: str) -> str:
    as_text = "array_to_string({}, '; ')" if pa.types.is_list(history.arrow.field(name).type) else "{}::VARCHAR"
    before, after = (
        as_text.format(f"{side}.{quoted(name)}") if name in _shown(history) else "NULL::VARCHAR"
        for side in ("last", "this")
    )
    return f"{{'field': {literal(name)}, 'before': {before}, 'after': {after}}}"


def _versions_of(history: Table, ids: list[str]) -> str:
    return narrowed(history, f"{quoted(history.key[0])} IN ({literal_list(ids)})")
