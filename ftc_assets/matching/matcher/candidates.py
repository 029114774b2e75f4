"""From queries to the few entries that are worth comparing in full."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from rapidfuzz import fuzz

from ftc_assets.matching.matcher.features import SAME_DISTRICT, Comparison, compare, nearness
from ftc_assets.matching.matcher.index import CLOSED, OPEN, Entry, Found, NameIndex, Search
from ftc_assets.matching.matcher.lexicon import Lexicon
from ftc_assets.matching.matcher.readings import Extent, Reading, readings

_COMPARED_WITH_WHOLE, _COMPARED_WITH_PART = 10, 4
_FURTHEST_BEHIND = 0.9


@dataclass(frozen=True, slots=True)
class Query:
    name: str
    postcode: str | None = None
    paid_on: date | None = None
    """When the name was first paid, which rules out companies formed later."""
    types: Collection[str] = ()
    """If given, only records with one of these types are considered."""
    paid_until: date | None = None
    """When it was last used, if that is later."""


def find_comparisons(index: NameIndex, lexicon: Lexicon, queries: Sequence[Query]) -> list[list[Comparison]]:
    asked = [(query, readings(query.name), "".join((query.postcode or "").upper().split())) for query in queries]
    searches = [Search(way.text, postcode, query.types) for query, ways, postcode in asked for way in ways]
    results = iter(index.search(searches))
    return [
        [
            comparison
            for way in ways
            for comparison in compare(way, _shortlist(way, postcode, _in_being(next(results), query.paid_on)), lexicon)
        ]
        for query, ways, postcode in asked
    ]


def _in_being(found: Found, day: date | None) -> Found:
    """Leaves out what was formed after the day, and marks as open what closed after it."""
    if day is None:
        return found
    iso = day.isoformat()
    return [
        (entry._replace(state=OPEN) if entry.closed >= iso else entry, tally)
        for entry, tally in found
        if entry.formed <= iso
    ]


def _shortlist(reading: Reading, postcode: str, found: Found) -> Iterator[tuple[Entry, int]]:
    near = {entry.body_id: 0 for entry, _ in found}
    for entry, _ in found if postcode else ():
        near[entry.body_id] = max(near[entry.body_id], nearness(postcode, entry.postcode))
    scored = [
        (tally + fuzz.ratio(reading.text, entry.text) / 100 + near[entry.body_id] / 10, entry)
        for entry, tally in found
        if entry.text
    ]
    scored.sort(
        key=lambda pair: (-pair[0], pair[1].state == CLOSED, pair[1].form != reading.form, pair[1].is_alternate)
    )
    holders = [entry for _, entry in scored if entry.state == OPEN and not entry.is_alternate]
    local = [entry for _, entry in scored if near[entry.body_id] >= SAME_DISTRICT]
    primary = {entry.text for _, entry in scored if not entry.is_secondary and entry.state != CLOSED}
    repeats = {entry.body_id for _, entry in scored if entry.is_secondary and entry.text in primary}
    seen = set()
    for score, entry in scored:
        if score < scored[0][0] - _FURTHEST_BEHIND:
            return
        identity = (entry.body_id, entry.spelling.upper())
        if identity in seen or entry.body_id in repeats:
            continue
        if _has_passed_on(entry, holders, near) or (local and _is_elsewhere(entry, reading, local, near)):
            continue
        seen.add(identity)
        yield entry, near[entry.body_id]
        if len(seen) == (_COMPARED_WITH_WHOLE if reading.part is Extent.WHOLE else _COMPARED_WITH_PART):
            return


def _has_passed_on(entry: Entry, holders: list[Entry], near: dict[str, int]) -> bool:
    """Whether this is a former name, or a closed body's, that an open body no further away now goes by."""
    return bool(entry.state == CLOSED or entry.is_alternate) and any(
        (holder.text, holder.form) == (entry.text, entry.form) and near[holder.body_id] >= near[entry.body_id]
        for holder in holders
    )


def _is_elsewhere(entry: Entry, reading: Reading, local: list[Entry], near: dict[str, int]) -> bool:
    """Whether the postcode points to a namesake, and the legal form does not point back to this entry."""
    return any(
        other.text == entry.text
        and near[other.body_id] > near[entry.body_id]
        and not (reading.form and reading.form == entry.form != other.form)
        for other in local
    )
