"""What a record said on a date, and what has changed since one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time
from operator import itemgetter
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError
from ftc_assets.queries.bodies import Record
from ftc_assets.queries.listing import RowList
from ftc_assets.schema.organisations import ORGANISATION_HISTORY, REGISTER_RECORD, SHIPPED_RECORD
from ftc_assets.schema.table import Keeps, Table
from ftc_assets.storage.database import column_list, literal, literal_list, quoted, records


def version_on(database: DuckDBPyConnection, record: Record, day: date) -> Record | None:
    """The version that stood at the end of the day (UTC), or None if the record was not listed then."""
    at, (versions,) = datetime.combine(day, time.max), _versions_of(database, [record])
    return next((one for one in versions if one["valid_from"] <= at < (one["valid_to"] or datetime.max)), None)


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
    source: str | None = None,
    history: Table = ORGANISATION_HISTORY,
) -> RowList:
    """Each time since the start of the day that a record was `new`, `changed`, `gone` or `back`, oldest first.

    `history` is any table of versions. `differences` has each of the `fields` with its value `before` and `after`, as
    text. Both are null for contact details and areas.
    """
    key_names = [name for name in history.key if name != "valid_from"]
    shown_names = dict.fromkeys([*key_names, *{"name"} & set(history.names)])
    key, shown = column_list(key_names), column_list(shown_names)
    compared = _compared(history)
    fields = ", ".join(
        f"if(this.{quoted(name)} IS DISTINCT FROM last.{quoted(name)}, {literal(name)}, NULL)" for name in compared
    )
    values = ", ".join(_difference(history, name) for name in compared)
    of_source = f"spider = {literal(source)}" if source and "spider" in history.names else "true"
    # Most records have one version, so only the others are read in all their columns.
    return RowList(
        database,
        f"""
        WITH
        version AS NOT MATERIALIZED (FROM {quoted(history.name)} WHERE {of_source}),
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


def record_changes(database: DuckDBPyConnection, records_now: Sequence[Record]) -> list[Record]:
    """`changes` of some rows of `organisation`, with the values in `differences` as they are stored, and not as text.

    Their few versions are compared here, as planning the query for all records takes ten times longer.
    """
    compared, shown = _compared(ORGANISATION_HISTORY), _shown(ORGANISATION_HISTORY)
    events = []
    for versions in _versions_of(database, records_now):
        for old, new in zip([None, *versions], versions, strict=False):
            change = "new" if old is None else "back" if old["valid_to"] < new["valid_from"] else "changed"
            fields = [name for name in compared if old and old[name] != new[name]]
            before, after = ({name: side[name] for name in shown} for side in (old or new, new))
            differences = [{"field": name, "before": before.get(name), "after": after.get(name)} for name in fields]
            event = {"at": new["valid_from"], "id": new["id"], "name": new["name"], "change": change}
            events.append(event | {"fields": fields, "differences": differences})
            if new["last_seen"]:
                events.append(event | {"at": new["valid_to"], "change": "gone", "fields": [], "differences": []})
    return sorted(events, key=itemgetter("at", "id", "change"))


def one_row_for_each_field(events: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Events with their `differences` spread over rows. One that has none keeps a row."""
    return [
        {name: value for name, value in event.items() if name not in ("fields", "differences")} | difference
        for event in events
        for difference in event["differences"] or [dict.fromkeys(("field", "before", "after"))]
    ]


def _compared(history: Table) -> list[str]:
    return [column.name for column in history.columns if column.compared]


def _shown(history: Table) -> list[str]:
    return [name for name in history.shareable_names() if name != "location"]


def _difference(history: Table, name: str) -> str:
    as_text = "array_to_string({}, '; ')" if pa.types.is_list(history.arrow.field(name).type) else "{}::VARCHAR"
    before, after = (
        as_text.format(f"{side}.{quoted(name)}") if name in _shown(history) else "NULL::VARCHAR"
        for side in ("last", "this")
    )
    return f"{{'field': {literal(name)}, 'before': {before}, 'after': {after}}}"


def _versions_of(database: DuckDBPyConnection, records_now: Sequence[Record]) -> list[list[Record]]:
    """Each one's rows of `organisation_history`, oldest first. It names its register, so no stand-in need be sought."""
    ids = [record["id"] for record in records_now if record["dateModified"]]
    query = " UNION ALL ".join(
        f"SELECT *, {table is SHIPPED_RECORD} AS is_shipped FROM {table.name} WHERE id IN ({literal_list(ids)})"
        for table in ORGANISATION_HISTORY.stored_as
    )
    found = defaultdict(list)
    for version in sorted(records(database, query), key=itemgetter("valid_from")) if ids else ():
        found[version["id"], version["spider"], version["is_shipped"]].append(version)
    return [found[one["id"], one["spider"], False] or found[one["id"], one["spider"], True] for one in records_now]
