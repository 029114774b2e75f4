"""Asks the matcher what a misspelt search may mean."""

from collections.abc import Callable

from duckdb import DuckDBPyConnection
from rapidfuzz import fuzz, process

from ftc_assets.errors import StoreError
from ftc_assets.matching.matcher.answers import REVIEW_FROM, Matcher, Query
from ftc_assets.matching.matcher.names import normalise
from ftc_assets.queries.bodies import Body, bodies_by_id

_CANDIDATES = 10
_LEAST_LIKENESS = 79
"""Out of 100. One slip in a word of five letters leaves 80."""


def nearest(database: DuckDBPyConnection, matcher: Callable[[], Matcher], text: str) -> list[tuple[Body, str | None]]:
    """Each body, with the name of its that is nearest the text. None until the names have been indexed."""
    try:
        (answer,) = matcher().match([Query(text)], limit=_CANDIDATES, look_up_ids=False)
    except StoreError:
        return []
    bodies = bodies_by_id(database, [candidate.id for candidate in answer.candidates])
    found: list[tuple[Body, str | None]] = []
    for candidate in answer.candidates:
        if (body := bodies.get(candidate.id)) and body.name:
            name = max([body.name, *body.other_names], key=lambda name: _likeness(text, name))
            # The matcher doubts a part of a name, which is what people search by.
            if candidate.score >= REVIEW_FROM or _likeness(text, name)[0] >= _LEAST_LIKENESS:
                found.append((body, name))
    return found


def _likeness(text: str, name: str) -> tuple[float, float]:
    """How near the name comes to having the word of the text that it has least, and then to the whole text."""
    typed, words = (normalise(one)[0].split() for one in (text, name))
    nearest_words = [process.extractOne(word, words, scorer=fuzz.ratio) for word in typed]
    return min((found[1] if found else 0 for found in nearest_words), default=0), fuzz.ratio(typed, words)
