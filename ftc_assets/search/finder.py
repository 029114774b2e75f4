"""Finds bodies by their present or former names, or by an id."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError
from ftc_assets.ids import is_only_an_id, possible_ids
from ftc_assets.linkage import linked_bodies
from ftc_assets.linkage.words import NOISE_WORDS, PLAIN, all_words
from ftc_assets.queries.bodies import BODY_TABLES, Body, bodies_by_id, find_bodies
from ftc_assets.schema.search import TABLES as INDEX
from ftc_assets.search import ranking
from ftc_assets.search.current_index import current_index
from ftc_assets.search.filters import NO_FILTERS, Filters
from ftc_assets.search.hits import Hit, Results, hit_for
from ftc_assets.sources.classifications.tables import TABLES as CLASSIFICATIONS
from ftc_assets.storage.database import records

if TYPE_CHECKING:
    from ftc_assets.matching.matcher.answers import Matcher

__all__ = ["NO_FILTERS", "SEARCH_TABLES", "Filters", "Hit", "Results", "search"]

MOST_WORDS = 40
SEARCH_TABLES = (*INDEX, *BODY_TABLES, *linked_bodies.READS, *CLASSIFICATIONS)
"""The tables that `search` reads."""


def search(
    database: DuckDBPyConnection,
    text: str,
    filters: Filters = NO_FILTERS,
    limit: int = 20,
    offset: int = 0,
    matcher: "Callable[[], Matcher] | None" = None,
) -> Results:
    """One hit for each body that has the text as an id, or a name in which its every word begins a word; best first.

    If there is none, and `matcher` opens one, the nearest names. No text gives every body that meets the filters.
    """
    text = text.strip()
    if is_only_an_id(text) and (bodies := [body for body in find_bodies(database, text) if body.records]):
        return _listed(database, [(body, None) for body in bodies], filters, limit, offset)
    words = _words(database, text)
    if text and not words:
        return Results(0, [])

    # A short number is more often an id than part of a name. With a short word, such as RBS, it is the other way round.
    is_number = any(map(str.isdigit, text))
    coded = _listed(database, _with_code(database, text) if is_number else [], filters, limit, offset)
    named = _by_name(database, words, filters, limit - len(coded.hits), max(offset - coded.total, 0))
    if coded.total or named.total or not text or is_only_an_id(text):
        return Results(coded.total + named.total, coded.hits + named.hits)
    if not is_number and (others := _with_code(database, text)):
        return _listed(database, others, filters, limit, offset)
    # If it was the filters that left nothing, the text has no slip.
    if matcher is None or (filters and _by_name(database, words, NO_FILTERS, 0, 0).total):
        return named
    from ftc_assets.search.slips import nearest

    return replace(_listed(database, nearest(database, matcher, text), filters, limit, offset), approximate=True)


def _by_name(database: DuckDBPyConnection, words: list[str], filters: Filters, limit: int, offset: int) -> Results:
    with current_index(database, filters, max(words[:-1] or words, key=len, default="")) as index:
        if not words:
            return ranking.by_filters(index, filters, limit, offset)
        results = ranking.by_words(index, words, filters, limit, offset)
        # Someone who is typing "Harbour Lim" has begun a word that the index leaves out.
        if not results.total and len(words) > 1 and any(noise.startswith(words[-1]) for noise in NOISE_WORDS):
            return ranking.by_words(index, words[:-1], filters, limit, offset)
        return results


def _with_code(database: DuckDBPyConnection, text: str) -> list[tuple[Body, str | None]]:
    """The bodies whose code the text is, except those that have it in their name and so are found anyway."""
    bodies = {body.id: body for body in bodies_by_id(database, possible_ids(text)).values() if body.name}
    return [(body, None) for body in bodies.values() if text.casefold() not in str(body.name).casefold().split()]


def _listed(
    database: DuckDBPyConnection, found: list[tuple[Body, str | None]], filters: Filters, limit: int, offset: int
) -> Results:
    """A page of those of the bodies that meet the filters. Each comes with the name that it was found by."""
    if found and filters:
        ids = [org_id for body, _ in found for org_id in body.ids]
        with current_index(database, filters, ids=ids) as index:
            allowed = ranking.meeting(index, ids, filters)
        found = [(body, name) for body, name in found if allowed.intersection(body.ids)]
    return Results(len(found), [hit_for(*one) for one in found[offset : offset + limit]])


def _words(database: DuckDBPyConnection, text: str) -> list[str]:
    typed = text.lower().split()
    if not re.fullmatch(PLAIN, text):
        (row,) = records(database, f"SELECT {all_words('$text')} AS words", text=text.encode(errors="replace").decode())
        typed = [word for word in row["words"] if word]
    if len(typed) > MOST_WORDS:
        raise FtcError(f"The text has {len(typed):,} words, and a search takes at most {MOST_WORDS}.")
    return [word for word in typed if word not in NOISE_WORDS] or typed
