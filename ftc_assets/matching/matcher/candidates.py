"""From queries to comparisons with the entries that they may mean."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from ftc_assets.matching.matcher.features import NameComparison, compare
from ftc_assets.matching.matcher.index import CLOSED, OPEN, PUBLIC, Entry, Found, NameIndex, Search
from ftc_assets.matching.matcher.lexicon import Lexicon
from ftc_assets.matching.matcher.readings import Reading, readings
from ftc_assets.matching.matcher.shortlist import shortlist


@dataclass(frozen=True, slots=True)
class Query:
    name: str
    postcode: str | None = None
    paid_on: date | None = None
    """When the name was first used. Bodies are taken as they then stood."""
    types: Collection[str] = ()
    """If given, only records with one of these types are considered."""
    paid_until: date | None = None
    """When it was last used, if that is later."""


def find_comparisons(index: NameIndex, lexicon: Lexicon, queries: Sequence[Query]) -> list[list[NameComparison]]:
    asked = [(query, readings(query.name), _compact_postcode(query)) for query in queries]
    searches = [search for query, ways, _ in asked for search in searches_for(query, ways)]
    results = iter(index.search(searches))

    def comparisons(query: Query, way: Reading, postcode: str) -> Iterator[NameComparison]:
        found = _as_they_stood(next(results), query)
        return compare(way, postcode, shortlist(way, postcode, found), [entry for entry, _ in found], lexicon)

    return [[each for way in ways for each in comparisons(query, way, postcode)] for query, ways, postcode in asked]


def searches_for(query: Query, ways: Sequence[Reading]) -> list[Search]:
    return [Search(way.text, _compact_postcode(query), query.types) for way in ways]


def _compact_postcode(query: Query) -> str:
    return "".join((query.postcode or "").upper().split())


def _as_they_stood(found: Found, query: Query) -> Found:
    """The entries that existed when the name was used. A public body may have taken the name over midway."""
    if query.paid_on is None:
        return found
    first, last = query.paid_on.isoformat(), (query.paid_until or query.paid_on).isoformat()
    return [
        (_as_it_stood(entry, first, last), tally)
        for entry, tally in found
        if entry.formed <= (last if entry.standing == PUBLIC else first)
    ]


def _as_it_stood(entry: Entry, first: str, last: str) -> Entry:
    """Open if it closed later; and a name is its own if it went by it then, and otherwise an alternate one."""
    if entry.state == CLOSED and entry.closed >= first:
        entry = entry._replace(state=OPEN)
    if entry.renamed > last:
        entry = entry._replace(is_alternate="" if entry.is_alternate else "1")
    return entry
