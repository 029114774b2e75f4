"""Finds funding programmes, and what has changed among them."""

from datetime import date, datetime, time
from typing import Any

from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError
from ftc_assets.funding.categories import (
    APPLICANTS,
    AREA,
    LOCATION,
    NATIONWIDE,
    TYPE,
    Category,
    spelling_key,
    without_umlauts,
)
from ftc_assets.funding.markup import one_line, plain_text
from ftc_assets.schema.funding import CONTENT, FUNDING_PROGRAMME, LONG_TEXTS
from ftc_assets.storage.database import column_list, literal_list, records

MOST_WORDS = 30
FILTERS = {"region": LOCATION, "funding_type": TYPE, "applicant": APPLICANTS, "area": AREA}
"""The arguments of `search_programmes` that take a label, and the labels that each knows."""
_SUMMARY = "id_url, title, funding_type, funding_location, eligible_applicants, status_note, deleted, url, id_hash"


def search_programmes(
    database: DuckDBPyConnection,
    text: str = "",
    *,
    region: str | None = None,
    funding_type: str | None = None,
    applicant: str | None = None,
    area: str | None = None,
    nationwide: bool = True,
    include_deleted: bool = False,
    limit: int | None = None,
    offset: int = 0,
) -> list[dict[str, Any]]:
    """Programmes that hold every word, best first. Those offered nationwide count for any region, after its own."""
    words = list(dict.fromkeys(without_umlauts(one_line(text) or "").split()))
    if len(words) > MOST_WORDS:
        raise FtcError(f"A search can have at most {MOST_WORDS} words.")
    given = ((LOCATION, region), (TYPE, funding_type), (APPLICANTS, applicant), (AREA, area))
    labels = {category: _label(database, category, value) for category, value in given if value}
    conditions = ["true" if include_deleted else "NOT deleted"]
    for category, label in labels.items():
        accepted = [label, NATIONWIDE] if category is LOCATION and nationwide else [label]
        conditions.append(f"list_has_any({category.column}, [{literal_list(accepted)}])")
    conditions += [f"contains(everything, $words[{number}])" for number in range(1, len(words) + 1)]
    return records(
        database,
        f"""
        SELECT {_SUMMARY}
        FROM funding_search
        WHERE {" AND ".join(conditions)}
        ORDER BY
            len([word FOR word IN $words::VARCHAR[] IF contains(heading, word)]) DESC,
            list_contains(funding_location, $region::VARCHAR) DESC, heading, id_url
        LIMIT $limit OFFSET $offset
        """,
        words=words,
        region=labels.get(LOCATION),
        limit=limit,
        offset=offset,
    )


def find_programme(
    database: DuckDBPyConnection, identifier: str, include_personal: bool = False
) -> dict[str, Any] | None:
    """By `id_hash`, `id_url` or URL. Its long texts are plain text here, and `history` lists its changes."""
    shown = column_list(FUNDING_PROGRAMME.shareable_names(include_personal))
    found = records(
        database,
        f"SELECT {shown} FROM funding_programme WHERE lower($id) IN (id_hash, id_url, lower(url))",
        id=identifier.strip().partition("#")[0].partition("?")[0],
    )
    if not found:
        return None
    texts = {name: found[0][name] and plain_text(found[0][name]) for name in LONG_TEXTS}
    return {**found[0], **texts, "history": programme_changes(database, id_hash=found[0]["id_hash"])}


def programme_changes(
    database: DuckDBPyConnection, since: date = date.min, id_hash: str | None = None
) -> list[dict[str, Any]]:
    """Each time since the start of the day that a programme was `new`, `changed`, `gone` or `back`, oldest first."""
    differences = ", ".join(
        f"if(hash({column.name}) != lag(hash({column.name})) OVER life, '{column.name}', NULL)" for column in CONTENT
    )
    return records(
        database,
        f"""
        WITH programme AS (
            SELECT id_hash, id_url, title, on_website_from, previous_update_dates
            FROM funding_programme WHERE $id IS NULL OR id_hash = $id
        ), version AS (
            SELECT
                id_hash, valid_from, valid_to, lag(valid_to) OVER life AS previous_to,
                lead(valid_from) OVER life AS next_from, [{differences}] AS differences
            FROM funding_programme_history SEMI JOIN programme USING (id_hash)
            WINDOW life AS (PARTITION BY id_hash ORDER BY valid_from)
        ), event AS (
            SELECT id_hash, on_website_from AS moment, 'new' AS change FROM programme
            UNION ALL SELECT id_hash, unnest(previous_update_dates), 'changed' FROM programme
            UNION ALL SELECT id_hash, valid_from, 'back' FROM version WHERE previous_to < valid_from
            UNION ALL SELECT id_hash, valid_to, 'gone' FROM version WHERE valid_to IS DISTINCT FROM next_from
        )
        SELECT
            moment AS "at", change, id_url, title,
            coalesce([field FOR field IN differences IF field IS NOT NULL], []) AS fields, event.id_hash
        FROM event
        JOIN programme USING (id_hash)
        LEFT JOIN version ON version.id_hash = event.id_hash AND valid_from = moment AND change = 'changed'
        WHERE moment >= $since
        ORDER BY moment, id_url, change != 'new', change
        """,
        since=datetime.combine(since, time.min),
        id=id_hash,
    )


def _label(database: DuckDBPyConnection, category: Category, value: str) -> str:
    """The label that the user means, by any spelling of it or by a part of only that one."""
    if label := category.label(value):
        return label
    in_use = records(database, f"SELECT DISTINCT unnest({category.column}) AS label FROM funding_programme")
    labels: list[str] = sorted({*category.labels, *(row["label"] for row in in_use)})
    fitting = [label for label in labels if spelling_key(value) in spelling_key(label)]
    if len(fitting) != 1 and value not in labels:
        raise FtcError(f"'{value}' does not name one {category.heading}. Choose from: {'; '.join(fitting or labels)}.")
    return value if value in labels else fitting[0]
