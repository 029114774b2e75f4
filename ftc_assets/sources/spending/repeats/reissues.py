"""Compares two files of one publisher, and decides by month whether the newer replaces the older or adds to it."""

from collections import Counter
from collections.abc import Callable, Collection
from enum import Enum, auto
from operator import attrgetter

from ftc_assets.sources.spending.repeats.line_pairs import (
    BEYOND_COINCIDENCE,
    UNKNOWN,
    IndexedLines,
    Pairs,
    have_other_payers,
    pair_corrections,
    pair_new_amounts,
    pair_new_names_or_days,
    pair_off,
    pair_repeats,
    pair_same_amounts,
)
from ftc_assets.sources.spending.repeats.overlaps import Scope, are_alike_by_chance, overlap, shared_stretch
from ftc_assets.sources.spending.titles import Label

_STRAY_SHARE = 0.05
_MOST_WITHDRAWN_SHARE = 0.2
"""Of a month's lines, how many a reissue may drop outright when only its lines say that it is one."""
_DWARFING_RATIO = 4


class Kinship(Enum):
    """What the addresses and names of two files say of the newer."""

    NOTHING = auto()
    NEW_VERSION = auto()
    CORRECTION = auto()
    """A new version that is named so. If it is short, it gives only the lines that change."""
    OTHER_PART = auto()


def claim_of_names(older: Label, newer: Label, old: IndexedLines, new: IndexedLines) -> Kinship:
    """`April, revised` corrects `April`. So may `Agency April, revised`, if it has the same suppliers."""
    if older.part != newer.part:
        return Kinship.OTHER_PART
    if newer.version <= older.version or not could_be_one_return(old, new):
        return Kinship.NOTHING
    suppliers = [{line.supplier for line in lines.values()} for lines in (old, new)]
    shares_suppliers = len(suppliers[0] & suppliers[1]) > min(map(len, suppliers)) / 2
    is_nested = older.subject <= newer.subject or newer.subject <= older.subject
    return Kinship.CORRECTION if older.subject == newer.subject or (is_nested and shares_suppliers) else Kinship.NOTHING


def could_be_one_return(old: IndexedLines, new: IndexedLines) -> bool:
    return _main_month(old) == _main_month(new) and not have_other_payers(old, new)


def dwarfs(scope: Scope, other: Scope) -> bool:
    return scope.lines > _DWARFING_RATIO * other.lines


def compare(
    older: Scope, newer: Scope, old: IndexedLines, new: IndexedLines, claim: Kinship, overlapping: bool
) -> tuple[list[int], list[int]]:
    """The old lines that the new file replaces, and the new lines that merely repeat old ones.

    `overlapping` says that lines which no longer count have shown the files to overlap.
    """
    old_left, new_left = dict(old), dict(new)
    repeats = pair_repeats(old_left, new_left)
    numbered = {index: copy for index, copy in repeats.items() if old[index].reference and new[copy].reference}
    if not (overlapping or claim is Kinship.CORRECTION or overlap(older, newer, old, new, repeats)):
        return [], list(numbered.values())
    if claim is Kinship.NOTHING and not numbered and (stretch := shared_stretch(older, newer, old, new, repeats)):
        return [], list(stretch.values())
    corrections = pair_corrections(old_left, new_left)
    is_nested = older.months <= newer.months or newer.months <= older.months
    if is_nested or UNKNOWN in older.months | newer.months or claim in (Kinship.NEW_VERSION, Kinship.CORRECTION):
        replaced = _reissued(older, newer, old, new, repeats | corrections, claim)
    else:
        # A file for another period does not speak for all of this one's, so it withdraws nothing.
        replaced = set(corrections) | _changed_among_repeats(old, repeats, old_left, new_left)
    if len(replaced) > len(old) / 2 and is_nested and not (dwarfs(older, newer) or dwarfs(newer, older)):
        # The few lines in other months, such as one with a mistyped year, go with the rest.
        rest_are_strays = max(Counter(line.month for line in old.values()).values()) >= len(old) * (1 - _STRAY_SHARE)
        redated = pair_off(dict(old_left), dict(new_left), attrgetter("supplier", "pence", "reference"))
        replaced.update(old if rest_are_strays else redated)
    if claim is Kinship.CORRECTION:
        replaced.update(corrections, pair_new_amounts(old_left, new_left))
    if not (replaced or overlapping) and are_alike_by_chance(older, newer, old, new, repeats):
        repeats = numbered
    if UNKNOWN in older.months | newer.months:
        # With no date at all, equal lines may well be one month's rent and the next.
        repeats = {index: copy for index, copy in repeats.items() if old[index].month}
    return list(replaced), [copy for index, copy in repeats.items() if index not in replaced]


def _reissued(
    older: Scope, newer: Scope, old: IndexedLines, new: IndexedLines, carried_over: Pairs, claim: Kinship
) -> set[int]:
    """The older file's own months are judged one by one. Its lines of other dates go only once those all have."""
    dated_in = {line.month for line in old.values()}
    is_whole = claim is Kinship.CORRECTION or UNKNOWN in older.months | newer.months
    own = dated_in if is_whole else dated_in & older.months

    def judged(months: Collection[int]) -> set[int]:
        before, after = ({i: line for i, line in lines.items() if line.month in months} for lines in (old, new))
        return set(before) if after and _is_reissue(before, after, carried_over, claim) else set()

    replaced = {month: judged({month}) for month in own if is_whole or month in newer.months}
    others = judged(dated_in - own) if dated_in - own and all(map(replaced.get, own)) else set()
    return others.union(*replaced.values())


def _is_reissue(old: IndexedLines, new: IndexedLines, carried_over: Pairs, claim: Kinship) -> bool:
    dropped = {index: line for index, line in old.items() if index not in carried_over}
    arrived = set(carried_over.values())
    added = {index: line for index, line in new.items() if index not in arrived}
    kept, is_dated = len(old) - len(dropped), any(line.month for line in old.values())
    if claim is Kinship.OTHER_PART:
        return not dropped and is_dated
    if claim is not Kinship.NOTHING and len(new) >= len(old) / 2 and (is_dated or claim is Kinship.CORRECTION):
        return True
    if not is_dated:
        return kept >= 0.9 * len(old)
    alike = max(pair_new_amounts(dropped, added), pair_same_amounts(dropped, added), key=len)
    renamed = pair_new_names_or_days(dropped, added)
    withdrawn = len(dropped.keys() - alike.keys() - renamed.keys())
    if withdrawn > max(1, _MOST_WITHDRAWN_SHARE * len(old)):
        return False
    if not added:
        return kept >= len(dropped) and not _is_extract(old, new, dropped)
    if withdrawn and kept and _is_another_stretch(old, new, dropped, added):
        return False
    # One like line may be a second payment to that supplier. Two thirds of both files is hardly chance.
    is_mostly_alike = 3 * (kept + len(alike)) >= 2 * max(len(old), len(new), 2)
    return kept > len(dropped) or is_mostly_alike or kept == len(dropped) == len(added) == len(renamed)


def _changed_among_repeats(
    old: IndexedLines, repeats: Pairs, old_left: IndexedLines, new_left: IndexedLines
) -> set[int]:
    """The lines with a new amount, in the months that the newer file otherwise repeats."""
    repeated = Counter(old[index].month for index in repeats)
    repeated.subtract(line.month for line in old_left.values())
    return {index for index in pair_new_amounts(old_left, new_left) if repeated[old[index].month] > 0}


def _is_extract(old: IndexedLines, new: IndexedLines, dropped: IndexedLines) -> bool:
    """Whether a file that adds nothing has only some of the rows or days, the larger payments, or one of the payers."""
    kept = old.keys() - dropped.keys()
    first_row, last_row = min(kept), max(kept)
    first, last = min(line.day for line in new.values()), max(line.day for line in new.values())
    smallest = min(abs(line.pence) for line in new.values())
    payers = {line.entity for line in new.values()}
    if len(dropped) > 1 and not any(first_row < index < last_row for index in dropped):
        return True
    return len(dropped) >= BEYOND_COINCIDENCE and (
        not any(first <= line.day <= last for line in dropped.values())
        or all(abs(line.pence) < smallest for line in dropped.values())
        or not any(line.entity in payers for line in dropped.values())
    )


def _is_another_stretch(old: IndexedLines, new: IndexedLines, dropped: IndexedLines, added: IndexedLines) -> bool:
    """Whether one file runs on where the other ends, by row or by day: they are then overlapping parts of one list."""

    def side(lines: IndexedLines, own: IndexedLines, place: Callable[[int], int]) -> int:
        """-1 if the lines that it alone has all come before those that it shares, and 1 if they all come after."""
        alone, shared = list(map(place, own)), list(map(place, lines.keys() - own.keys()))
        return bool(shared) and (min(alone) >= max(shared)) - (max(alone) <= min(shared))

    by_row = side(old, dropped, int) * side(new, added, int)
    by_day = side(old, dropped, lambda index: old[index].day) * side(new, added, lambda index: new[index].day)
    return -1 in (by_row, by_day)


def _main_month(lines: IndexedLines) -> int:
    months = Counter(line.month for line in lines.values())
    return max(sorted(months), key=months.__getitem__, default=UNKNOWN)
