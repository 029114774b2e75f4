"""Of the entries that a search found, the few that are worth comparing in full. Some namesakes yield to others."""

from collections.abc import Iterator

from rapidfuzz import fuzz

from ftc_assets.matching.matcher.index import CLOSED, OPEN, PUBLIC, SITE, Entry, Found
from ftc_assets.matching.matcher.readings import Extent, Reading

SAME_DISTRICT, SAME_POSTCODE = 2, 3

_OTHERS, _FEWER_OTHERS = 7, 3
"""Entries compared besides those with just the reading's words. Fewer will do beside one of those, or for a part."""
_FURTHEST_BEHIND = 0.85


def shortlist(reading: Reading, postcode: str, found: Found) -> Iterator[tuple[Entry, int]]:
    """The most promising entries, best first, each with the nearness of its body."""
    near = {entry.body_id: 0 for entry, _ in found}
    for entry, _ in found if postcode else ():
        near[entry.body_id] = max(near[entry.body_id], _nearness(postcode, entry.postcode))
    repeats = _repeats(reading, [entry for entry, _ in found])
    scored = [
        (tally + _resemblance(reading.text, entry.text, near[entry.body_id]), entry)
        for entry, tally in found
        if entry.text and entry.body_id not in repeats
    ]
    scored.sort(
        key=lambda pair: (-pair[0], pair[1].state == CLOSED, pair[1].form != reading.form, pair[1].is_alternate)
    )
    holders = [entry for _, entry in scored if entry.state != CLOSED and not entry.is_alternate]
    local = [entry for _, entry in scored if near[entry.body_id] >= SAME_DISTRICT]
    seen, others = set(), 0
    room = _OTHERS if reading.part is Extent.WHOLE else _FEWER_OTHERS
    for score, entry in scored:
        if score < scored[0][0] - _FURTHEST_BEHIND or (others >= room and entry.text != reading.text):
            return
        identity = (entry.body_id, entry.spelling.upper())
        if identity in seen or _has_passed_on(entry, holders, near):
            continue
        if local and _is_elsewhere(entry, reading, local, near):
            continue
        seen.add(identity)
        yield entry, near[entry.body_id]
        if entry.text == reading.text:
            room = _FEWER_OTHERS
        else:
            others += 1


def area_of(postcode: str) -> str:
    return postcode[:2].rstrip("0123456789")


def _resemblance(ours: str, theirs: str, nearness: int) -> float:
    """Mostly whether one has all the words of the other, in any order. At its own postcode, its initials will do."""
    if nearness == SAME_POSTCODE and ours == "".join(word[0] for word in theirs.split()):
        theirs = ours
    return 0.014 * fuzz.token_set_ratio(ours, theirs) + 0.004 * fuzz.ratio(ours, theirs) + nearness / 5


def _nearness(ours: str, theirs: str) -> int:
    """3 for one postcode, 2 for one district and 1 for one area."""
    if ours[0] != theirs[:1]:
        return 0
    if ours == theirs:
        return SAME_POSTCODE
    if ours[:-3] == theirs[:-3]:
        return SAME_DISTRICT
    return int(area_of(ours) == area_of(theirs))


def _repeats(reading: Reading, entries: list[Entry]) -> set[str]:
    """The bodies that only borrow another's name: a second listing, a site, or a public body's charity or company."""
    if not any(entry.standing or entry.is_secondary for entry in entries):
        return set()
    borrowers = [entry for entry in entries if entry.is_secondary or entry.standing == SITE]
    owners = [entry for entry in entries if entry not in borrowers]
    owned = {entry.text for entry in owners if entry.state != CLOSED}
    public = {_title(entry) for entry in owners if entry.standing == PUBLIC and _keeps_its_name(entry)}
    return {entry.body_id for entry in borrowers if entry.text in owned} | {
        entry.body_id
        for entry in entries
        if entry.standing != PUBLIC and _title(entry) in public and not (reading.form and reading.form == entry.form)
    }


def _title(entry: Entry) -> str:
    """The name without an NHS trust's FOUNDATION, as its charity often keeps the older form."""
    return entry.text.replace("NHS FOUNDATION TRUST", "NHS TRUST")


def _keeps_its_name(public: Entry) -> bool:
    """Whether namesakes yield to it. A closed agency may live on as a charity, and initials are anybody's."""
    words = public.text.split()
    return (public.state != CLOSED or "NHS" in words) and (len(words) > 1 or not public.is_alternate)


def _has_passed_on(entry: Entry, holders: list[Entry], near: dict[str, int]) -> bool:
    """Whether this is a former name, or a closed body's, that another body no further away now goes by."""
    if entry.state != CLOSED and not entry.is_alternate:
        return False
    # A holder that is not known to be open may be the same body's old record, but an NHS name is the NHS body's.
    needs_open = entry.state != CLOSED and "NHS" not in entry.text.split()
    return any(
        (holder.text, holder.form) == (entry.text, entry.form) and near[holder.body_id] >= near[entry.body_id]
        for holder in holders
        if holder.state == OPEN or not needs_open
    )


def _is_elsewhere(entry: Entry, reading: Reading, local: list[Entry], near: dict[str, int]) -> bool:
    """Whether the postcode points to a namesake, and the legal form does not point back to this entry."""
    return any(
        other.text == entry.text
        and near[other.body_id] > near[entry.body_id]
        and not (reading.form and reading.form == entry.form != other.form)
        for other in local
    )
