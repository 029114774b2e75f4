"""Compares two files of one publisher, and decides by month whether the newer replaces the older or adds to it."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from enum import Enum, auto
from operator import attrgetter
from typing import NamedTuple

from ftc_assets.sources.spending.titles import Label

UNKNOWN = 0

_BEYOND_COINCIDENCE = 5
_STRAY_SHARE = 0.05
_LEAST_TELLING_AMOUNTS = 3
_ROUND_SUM = 100_00


class Line(NamedTuple):
    """A payment, reduced to what survives a change of format. Texts are hashes and dates are day numbers."""

    month: int
    day: int
    supplier: int
    pence: int
    reference: int
    entity: int


Lines = dict[int, Line]
Key = Callable[[Line], Hashable]

_DAY_AND_SUPPLIER = attrgetter("month", "day", "supplier")
_PAYMENT = attrgetter("month", "day", "supplier", "pence")
_PAYMENT_AND_REFERENCE = attrgetter("month", "day", "supplier", "pence", "reference")
_PAYMENT_AND_PAYER = attrgetter("month", "day", "supplier", "pence", "entity")
_WHATEVER_ITS_DATE = attrgetter("supplier", "pence", "reference")
_ALL_BUT_ONE_FACT = (
    attrgetter("month", "day", "supplier", "reference"),
    attrgetter("month", "day", "pence", "reference"),
    attrgetter("month", "supplier", "pence", "reference"),
)


class Kinship(Enum):
    """What the addresses and names of two files say of the newer."""

    NOTHING = auto()
    NEW_VERSION = auto()
    CORRECTION = auto()
    """A new version that is named so. If it is short, it gives only the lines that change."""
    OTHER_PART = auto()


def claim_of_names(older: Label, newer: Label, old: Lines, new: Lines) -> Kinship:
    """`April, revised` corrects `April`. So may `Agency April, revised`, if it has the same suppliers."""
    if older.part != newer.part:
        return Kinship.OTHER_PART
    if newer.version <= older.version or not could_be_one_return(old, new):
        return Kinship.NOTHING
    suppliers = [{line.supplier for line in lines.values()} for lines in (old, new)]
    shares_suppliers = len(suppliers[0] & suppliers[1]) > min(map(len, suppliers)) / 2
    is_nested = older.subject <= newer.subject or newer.subject <= older.subject
    return Kinship.CORRECTION if older.subject == newer.subject or (is_nested and shares_suppliers) else Kinship.NOTHING


def could_be_one_return(old: Lines, new: Lines) -> bool:
    return _main_month(old) == _main_month(new) and not _have_other_payers(old, new)


def _main_month(lines: Lines) -> int:
    months = _by_month(lines)
    return max(sorted(months), key=lambda month: len(months[month]), default=UNKNOWN)


def compare(old: Lines, new: Lines, claim: Kinship, is_like_for_like: bool) -> tuple[list[int], list[int]]:
    """The old lines that the new file replaces, and the new lines that merely repeat old ones."""
    old_left, new_left = dict(old), dict(new)
    repeats = _pair_repeats(old_left, new_left)
    corrections = _pair_corrections(old_left, new_left)
    old_months, new_months = _by_month(old), _by_month(new)
    carried_over = repeats | corrections
    replaced = {
        index
        for month, lines in old_months.items()
        if month in new_months and _is_reissue(month, lines, new_months[month], carried_over, claim)
        for index in lines
    }
    if is_like_for_like and len(replaced) > len(old) / 2:
        # The few lines in other months, such as one with a mistyped year, go with the rest.
        fullest = max(map(len, old_months.values()))
        rest_are_strays = fullest >= len(old) * (1 - _STRAY_SHARE)
        replaced.update(old if rest_are_strays else _pair_off(old_left, new_left, _WHATEVER_ITS_DATE))
    if claim is Kinship.CORRECTION:
        replaced.update(corrections, _pair_new_amounts(old_left, new_left))
    # With no date at all, equal lines may well be one month's rent and the next.
    return list(replaced), [copy for index, copy in repeats.items() if index not in replaced and old[index].month]


def _is_reissue(month: int, old: Lines, new: Lines, carried_over: dict[int, int], claim: Kinship) -> bool:
    dropped = {index: old[index] for index in old.keys() - carried_over.keys()}
    added = {index: new[index] for index in new.keys() - carried_over.values()}
    kept = len(old) - len(dropped)
    if claim is Kinship.OTHER_PART:
        return not dropped and month != UNKNOWN
    if claim is not Kinship.NOTHING and len(new) >= len(old) / 2 and (month != UNKNOWN or claim is Kinship.CORRECTION):
        return True
    if month == UNKNOWN:
        return kept >= 0.9 * len(old)
    if not added:
        return kept >= len(dropped) and not _is_extract(list(dropped.values()), list(new.values()))
    if kept > len(dropped):
        return True
    # One like line may be a second payment to that supplier. Two thirds of both files is hardly chance.
    alike = max(len(pair(dict(dropped), dict(added))) for pair in (_pair_new_amounts, _pair_same_amounts))
    if 3 * (kept + alike) >= 2 * max(len(old), len(new), 2):
        return True
    is_half_changed = kept == len(dropped) == len(added)
    return is_half_changed and _have_a_new_name_or_day(dropped, added)


def _is_extract(dropped: list[Line], kept: list[Line]) -> bool:
    """Whether a file that adds nothing has only some of the days, the larger payments, or one of the payers."""
    first, last = min(line.day for line in kept), max(line.day for line in kept)
    smallest = min(abs(line.pence) for line in kept)
    payers = {line.entity for line in kept}
    return len(dropped) >= _BEYOND_COINCIDENCE and (
        not any(first <= line.day <= last for line in dropped)
        or all(abs(line.pence) < smallest for line in dropped)
        or not any(line.entity in payers for line in dropped)
    )


def _by_month(lines: Lines) -> dict[int, Lines]:
    months: dict[int, Lines] = defaultdict(dict)
    for index, line in lines.items():
        months[line.month][index] = line
    return dict(months)


def _have_other_payers(old: Lines, new: Lines) -> bool:
    payers = [{line.entity for line in lines.values()} - {UNKNOWN} for lines in (old, new)]
    return all(payers) and payers[0].isdisjoint(payers[1])


def _are_numbered(old: Lines, new: Lines) -> bool:
    return all(any(line.reference for line in lines.values()) for lines in (old, new))


def _pair_off(old: Lines, new: Lines, key: Key) -> dict[int, int]:
    """Pair lines with equal keys, one to one, and take them out of both files. A key of None pairs with nothing."""
    waiting = defaultdict(list)
    for index, line in reversed(new.items()):
        waiting[key(line)].append(index)
    waiting.pop(None, None)
    pairs = {index: partners.pop() for index, line in old.items() if (partners := waiting.get(key(line)))}
    for old_index, new_index in pairs.items():
        del old[old_index], new[new_index]
    return pairs


def _pair_repeats(old: Lines, new: Lines) -> dict[int, int]:
    """Lines alike in date, supplier and amount are one payment, unless their references or payers tell them apart."""
    repeats = _pair_off(old, new, lambda line: _PAYMENT_AND_REFERENCE(line) if line.reference else line)
    if not _are_numbered(old, new):
        if all(any(line.entity for line in lines.values()) for lines in (old, new)):
            return repeats | _pair_off(old, new, _PAYMENT_AND_PAYER)
        return repeats | _pair_off(old, new, _PAYMENT)
    return repeats


def _pair_corrections(old: Lines, new: Lines) -> dict[int, int]:
    """Lines with one reference that differ in one thing; and, in number, lines renumbered or rounded to pounds."""
    corrections: dict[int, int] = {}
    for key in _ALL_BUT_ONE_FACT:
        corrections |= _pair_off(old, new, _if_numbered(key))
    alike = _pair_off(dict(old), dict(new), lambda line: (_DAY_AND_SUPPLIER(line), (line.pence + 50) // 100))
    return corrections | alike if len(alike) >= _BEYOND_COINCIDENCE else corrections


def _if_numbered(key: Key) -> Key:
    return lambda line: key(line) if line.reference else None


def _pair_new_amounts(old: Lines, new: Lines) -> dict[int, int]:
    """Lines alike in day and supplier, where no reference or payer tells them apart."""
    if _are_numbered(old, new) or _have_other_payers(old, new):
        return {}
    return _pair_off(old, new, lambda line: _DAY_AND_SUPPLIER(line) if line.day else None)


def _pair_same_amounts(old: Lines, new: Lines) -> dict[int, int]:
    """Lines that keep only their amounts, if there are several and not all are round sums, which recur by chance."""
    pairs = _pair_off(dict(old), dict(new), attrgetter("pence"))
    amounts = {old[index].pence for index in pairs}
    are_telling = len(amounts) >= _LEAST_TELLING_AMOUNTS and any(pence % _ROUND_SUM for pence in amounts)
    return pairs if are_telling and not _have_other_payers(old, new) else {}


def _have_a_new_name_or_day(old: Lines, new: Lines) -> bool:
    """Whether each old line is there again with its amount, and with either its day or its supplier."""
    if _are_numbered(old, new) or _have_other_payers(old, new):
        return False
    _pair_off(old, new, lambda line: (line.day, line.pence))
    _pair_off(old, new, lambda line: (line.supplier, line.pence))
    return not old
