"""The other bodies that go by a body's name, and were paid."""

from duckdb import DuckDBPyConnection

from ftc_assets.linkage.words import name_key
from ftc_assets.queries.bodies import Body, Record
from ftc_assets.storage.database import literal_list, records

_MOST_LISTED = 5
_SHORTEST_NAME = 5
"""Shorter names are mostly initials, which strangers share."""


def paid_namesakes(database: DuckDBPyConnection, body: Body) -> list[Record]:
    """Each `id` and `name` of a body that was paid under one of this one's names, or that has one."""
    return records(
        database,
        f"""
        WITH own AS (
            SELECT {name_key("name")} AS key FROM unnest($names::VARCHAR[]) AS _(name)
            WHERE length(key) >= {_SHORTEST_NAME}
        )
        SELECT DISTINCT match_id AS id, match_name AS name FROM supplier_match
        WHERE match_status = 'matched' AND match_id NOT IN ({literal_list(body.ids)})
            AND ({name_key("supplier")} IN (FROM own) OR {name_key("match_name")} IN (FROM own))
        ORDER BY id LIMIT {_MOST_LISTED}
        """,
        names=[row["name"] for row in body.names],
    )
