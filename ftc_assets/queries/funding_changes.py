"""What has happened to funding programmes: which came and went, and what changed from what to what."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date, datetime, time, timedelta
from typing import Any

from duckdb import DuckDBPyConnection

from ftc_assets import clock
from ftc_assets.queries.changes import one_row_for_each_field
from ftc_assets.queries.passages import differing_passages
from ftc_assets.schema.funding import COMPARABLE, CONTENT, LONG_TEXTS, gist_of
from ftc_assets.storage.database import column_list, literal_list, records

Event = dict[str, Any]

RECENT = timedelta(days=30)
PERSONAL = frozenset(column.name for column in CONTENT if column.personal)
CHANGE_COLUMNS = ("at", "change", "id_url", "title", "field", "before", "after")

_FIELDS = [column.name for column in CONTENT]


def recently() -> date:
    return (clock.now() - RECENT).date()


def first_run(database: DuckDBPyConnection) -> datetime | None:
    moment: datetime | None = records(database, "SELECT min(on_website_from) AS day FROM funding_programme")[0]["day"]
    return moment


def programme_changes(
    database: DuckDBPyConnection,
    condition: str,
    since: date,
    withheld: Collection[str] = PERSONAL,
    limit: int | None = None,
    offset: int = 0,
) -> list[Event]:
    """What was `new`, `changed`, `gone` or `back` since the start of the day, newest first.

    A programme counts until it last met the condition, so the change that ends its eligibility is listed. What the
    first run found was there already, and is not new.
    """
    start = _start(database, since)
    return _with_differences(database, _events(database, condition, start, limit, offset), start, withheld)


def count_changes(database: DuckDBPyConnection, condition: str, since: date) -> int:
    return len(_events(database, condition, _start(database, since)))


def programme_history(database: DuckDBPyConnection, id_hash: str, withheld: Collection[str]) -> list[Event]:
    events = _events(database, f"id_hash = {literal_list([id_hash])}", datetime.min)
    return oldest_first(_with_differences(database, events, datetime.min, withheld))


def oldest_first(events: Iterable[Event]) -> list[Event]:
    return sorted(events, key=lambda event: event["at"])


def as_rows(events: Iterable[Event]) -> list[dict[str, Any]]:
    """`CHANGE_COLUMNS` for each field that changed."""
    return [{name: row[name] for name in CHANGE_COLUMNS} for row in one_row_for_each_field(events)]


def _start(database: DuckDBPyConnection, since: date) -> datetime:
    return max(datetime.combine(since, time.min), (first_run(database) or datetime.min) + timedelta.resolution)


def _events(
    database: DuckDBPyConnection, condition: str, start: datetime, limit: int | None = None, offset: int = 0
) -> list[Event]:
    return records(
        database,
        f"""
        WITH programme AS (
            SELECT id_hash, id_url, title, on_website_from, previous_update_dates, until
            FROM funding_programme JOIN (
                SELECT id_hash, max(coalesce(valid_to, 'infinity')) AS until
                FROM funding_programme_history WHERE {condition} GROUP BY id_hash
            ) USING (id_hash)
        ), version AS (
            SELECT
                id_hash, valid_from, valid_to,
                lag(valid_to) OVER life AS previous_to, lead(valid_from) OVER life AS next_from
            FROM funding_programme_history SEMI JOIN programme USING (id_hash)
            WINDOW life AS (PARTITION BY id_hash ORDER BY valid_from)
        ), event AS (
            SELECT id_hash, on_website_from AS moment, 'new' AS change FROM programme
            UNION ALL SELECT id_hash, unnest(previous_update_dates), 'changed' FROM programme
            UNION ALL SELECT id_hash, valid_from, 'back' FROM version WHERE previous_to < valid_from
            UNION ALL SELECT id_hash, valid_to, 'gone' FROM version WHERE valid_to IS DISTINCT FROM next_from
        )
        SELECT moment AS "at", change, id_url, title, id_hash
        FROM event JOIN programme USING (id_hash)
        WHERE moment BETWEEN $start AND until
        ORDER BY moment DESC, id_url, change != 'new', change
        LIMIT $limit OFFSET $offset
        """,
        start=start,
        limit=limit,
        offset=offset,
    )


def _with_differences(
    database: DuckDBPyConnection, events: list[Event], start: datetime, withheld: Collection[str]
) -> list[Event]:
    updates = _updates(database, {event["id_hash"] for event in events if event["change"] == "changed"}, start)
    for event in events:
        update = updates.get((event["id_hash"], event["at"])) if event["change"] == "changed" else None
        event["differences"] = list(_differences(update, withheld)) if update else []
    return events


def _updates(database: DuckDBPyConnection, ids: Collection[str], start: datetime) -> dict[object, Mapping[str, Any]]:
    """The content on both sides of each update. An imported date has none."""
    if not ids:
        return {}
    plain = ", ".join(f"'{name}': {gist_of(f'old.{name}')} != {gist_of(f'new.{name}')}" for name in COMPARABLE)
    rows = records(
        database,
        f"""
        SELECT *, {{{plain}}} AS plainly_differs FROM (
            SELECT
                id_hash, valid_from, struct_pack({column_list(_FIELDS)}) AS new, lag(new) OVER life AS old,
                lag(route) OVER life = route AS same_route
            FROM funding_own_version WHERE id_hash IN ({literal_list(ids)})
            WINDOW life AS (PARTITION BY id_hash ORDER BY valid_from)
        ) WHERE old IS NOT NULL AND valid_from >= $start
        """,
        start=start,
    )
    return {(row["id_hash"], row["valid_from"]): row for row in rows}


def _differences(update: Mapping[str, Any], withheld: Collection[str]) -> Iterable[dict[str, str | None]]:
    for name in _FIELDS:
        old, new = update["old"][name], update["new"][name]
        if old == new or not (update["same_route"] or update["plainly_differs"].get(name)):
            continue
        before, after = differing_passages(old or "", new or "") if name in LONG_TEXTS else (_items(old), _items(new))
        if isinstance(new, list) and sorted(before) == sorted(after) and name != "further_links":
            continue
        if name in withheld:
            before = after = []
        joint = " … " if name in LONG_TEXTS else "; "
        yield {"field": name, "before": joint.join(before) or None, "after": joint.join(after) or None}


def _items(value: object) -> list[str]:
    if value is None:
        return []
    return value if isinstance(value, list) else [str(value)]
