"""Runs the SQL that subjects declare about a body."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from duckdb import DuckDBPyConnection

from ftc_assets.schema.section import Ask
from ftc_assets.storage.database import literal_list, records


def asking_about(database: DuckDBPyConnection, ids: Sequence[str]) -> Ask:
    """A question that several sections share is asked once."""

    @cache
    def ask(query: str, **lists: tuple[str, ...]) -> list[dict[str, Any]]:
        return records(database, spelt_out(query, ids=ids, **lists))

    return ask


def spelt_out(query: str, **lists: Sequence[str]) -> str:
    return re.sub(rf"\$({'|'.join(lists)})\b", lambda name: f"({literal_list(lists[name[1]])})", query)
