"""Whether two files of one publisher are shown to cover some of the same payments.

Like lines alone do not show it: a file that dates its lines by invoice has the same instalment every month.
"""

from collections import Counter
from collections.abc import Iterable
from statistics import median_low, mode
from typing import NamedTuple

from ftc_assets.sources.spending.periods import MAIN_MONTH_SHARE, Period, month_number, named_period
from ftc_assets.sources.spending.repeats.line_pairs import BEYOND_COINCIDENCE, UNKNOWN, IndexedLines, Pairs

_SHARE_OF_AN_ENDING = 0.8
_MOST_ALIKE_BY_CHANCE = 0.1


class Scope(NamedTuple):
    """The months that a file is the return for. Its lines may be dated in others too."""

    months: frozenset[int]
    is_named: bool
    """Its title or name gives them. Otherwise they are the run of months that hold most of its lines."""
    lines: int

    @classmethod
    def of(cls, lines_by_month: Counter[int], titled: Period | None = None, name: str = "") -> "Scope":
        fullest = max(lines_by_month, key=lambda month: (lines_by_month[month], month), default=UNKNOWN)
        first = last = fullest
        if fullest != UNKNOWN:
            least = lines_by_month[fullest] * MAIN_MONTH_SHARE
            while lines_by_month[first - 1] >= least:
                first -= 1
            while lines_by_month[last + 1] >= least:
                last += 1
            # A name such as `may.csv` leaves the year to the lines.
            titled = titled or (named_period(f"{name} {last // 12}") if name else None)
        if titled:
            first, last = map(month_number, titled)
        return cls(frozenset(range(first, last + 1)), titled is not None, lines_by_month.total())


def overlap(older: Scope, newer: Scope, old: IndexedLines, new: IndexedLines, like: Pairs) -> bool:
    common = older.months & newer.months
    if older.months == newer.months or UNKNOWN in older.months | newer.months:
        return True
    if older.is_named and newer.is_named:
        if common:
            return True
    elif len(like) == min(older.lines, newer.lines) or _share_their_common_months(older, newer, old, new, like):
        return True
    return _meet_at_a_seam(older, newer, old, new, like)


def are_alike_by_chance(older: Scope, newer: Scope, old: IndexedLines, new: IndexedLines, like: Pairs) -> bool:
    """Whether the like lines are no more than two parts of one month's ledger have: a few, and not at their seam.

    A line that one file has twice over, such as a weekly fee, is no evidence either way.
    """
    months = {old[index].month for index in like} | (older.months & newer.months)
    counts = [Counter(line for line in lines.values() if line.month in months) for lines in (old, new)]
    size = min(sum(count == 1 for count in counted.values()) for counted in counts)
    telling = {index: copy for index, copy in like.items() if counts[0][old[index]] == counts[1][new[copy]] == 1}
    return len(telling) < _MOST_ALIKE_BY_CHANCE * size and not _meet_at_a_seam(older, newer, old, new, telling)


def shared_stretch(older: Scope, newer: Scope, old: IndexedLines, new: IndexedLines, like: Pairs) -> Pairs:
    """The rows that both have, if they are two cuts of one list, row for row, and the older has rows of its own.

    Like lines outside that stretch are then other payments.
    """
    shift = mode([index - copy for index, copy in like.items()] or [0])
    rows = range(max(0, shift), min(older.lines, newer.lines + shift))
    stretch = {index: index - shift for index in rows if index in old and index - shift in new}
    is_telling = len({old[index] for index in stretch}) >= BEYOND_COINCIDENCE and len(stretch) >= len(like) / 2
    is_exact = all(old[index] == new[copy] for index, copy in stretch.items())
    return stretch if is_telling and is_exact and older.lines - len(rows) > 1 else {}


def _meet_at_a_seam(older: Scope, newer: Scope, old: IndexedLines, new: IndexedLines, like: Pairs) -> bool:
    """Whether the like lines end one file: by day, or by row where they also begin the other."""

    def follows(first: Scope, pairs: Iterable[tuple[int, int]]) -> bool:
        at_the_seam = sum(end >= first.lines - len(like) and start < len(like) for end, start in pairs)
        return at_the_seam >= max(BEYOND_COINCIDENCE, len(like) / 2)

    by_row = follows(older, like.items()) or follows(newer, ((copy, index) for index, copy in like.items()))
    return by_row or _ends_in_the_other(older, old, set(like)) or _ends_in_the_other(newer, new, set(like.values()))


def _share_their_common_months(older: Scope, newer: Scope, old: IndexedLines, new: IndexedLines, like: Pairs) -> bool:
    """Beside a single month's file, the other's lines for that month may be only its late invoices."""
    common = older.months & newer.months
    sizes = [sum(line.month in common for line in lines.values()) for lines in (old, new)]
    size = min(sizes) if min(len(older.months), len(newer.months)) > 1 else max(sizes)
    return sum(old[index].month in common for index in like) > size / 2


def _ends_in_the_other(scope: Scope, lines: IndexedLines, shared: set[int]) -> bool:
    """Whether the other file has most of its lines, or nearly all those of its last days."""
    if len({lines[index] for index in shared}) < BEYOND_COINCIDENCE:
        return False
    middle = median_low(lines[index].day for index in shared)
    last_month = max(scope.months) + 1
    ending = [index for index, line in lines.items() if line.day >= middle and line.month <= last_month]
    in_both = len(shared.intersection(ending))
    return len(shared) > scope.lines / 2 or in_both >= max(_SHARE_OF_AN_ENDING * len(ending), len(shared) // 2)
