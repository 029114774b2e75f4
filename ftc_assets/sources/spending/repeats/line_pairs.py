"""Pairs the lines of two files: those that are alike, and those that look like one payment that was changed."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from operator import attrgetter
from typing import NamedTuple

UNKNOWN = 0
BEYOND_COINCIDENCE = 5

_LEAST_TELLING_AMOUNTS = 3
_ROUND_SUM = 100_00


class Line(NamedTuple):
    """A payment, reduced to what survives a change of format. Texts are hashes, and dates and months are numbered."""

    month: int
    day: int
    supplier: int
    pence: int
    reference: int
    entity: int


IndexedLines = dict[int, Line]
"""By their places in their file."""
Pairs = dict[int, int]
"""For the place of a line in the older file, that of its partner in the newer."""
Key = Callable[[Line], Hashable]

_DAY_AND_SUPPLIER = attrgetter("month", "day", "supplier")
_PAYMENT = attrgetter("month", "day", "supplier", "pence")
_PAYMENT_AND_REFERENCE = attrgetter("month", "day", "supplier", "pence", "reference")
_PAYMENT_AND_PAYER = attrgetter("month", "day", "supplier", "pence", "entity")
_ALL_BUT_ONE_FACT = (
    attrgetter("month", "day", "supplier", "reference"),
    attrgetter("month", "day", "pence", "reference"),
    attrgetter("month", "supplier", "pence", "reference"),
)


def pair_off(old: IndexedLines, new: IndexedLines, key: Key) -> Pairs:
    """Pair lines with equal keys, one to one, and take them out of both files. A key of None pairs with nothing."""
    waiting = defaultdict(list)
    for index, line in reversed(new.items()):
        waiting[key(line)].append(index)
    waiting.pop(None, None)
    pairs = {index: partners.pop() for index, line in old.items() if (partners := waiting.get(key(line)))}
    for old_index, new_index in pairs.items():
        del old[old_index], new[new_index]
    return pairs


def pair_repeats(old: IndexedLines, new: IndexedLines) -> Pairs:
    """Lines alike in date, supplier and amount, unless their references or payers tell them apart."""
    repeats = pair_off(old, new, lambda line: _PAYMENT_AND_REFERENCE(line) if line.reference else line)
    if not _are_numbered(old, new):
        if all(any(line.entity for line in lines.values()) for lines in (old, new)):
            return repeats | pair_off(old, new, _PAYMENT_AND_PAYER)
        return repeats | pair_off(old, new, _PAYMENT)
    return repeats


def pair_corrections(old: IndexedLines, new: IndexedLines) -> Pairs:
    """Lines with one reference that differ in one thing; and, in number, lines renumbered or rounded to pounds."""
    corrections: Pairs = {}
    for key in _ALL_BUT_ONE_FACT:
        corrections |= pair_off(old, new, _if_numbered(key))
    alike = pair_off(dict(old), dict(new), lambda line: (_DAY_AND_SUPPLIER(line), (line.pence + 50) // 100))
    return corrections | alike if len(alike) >= BEYOND_COINCIDENCE else corrections


def pair_new_amounts(old: IndexedLines, new: IndexedLines) -> Pairs:
    """Lines alike in day and supplier, where no reference or payer tells them apart."""
    if _are_numbered(old, new) or have_other_payers(old, new):
        return {}
    return pair_off(dict(old), dict(new), lambda line: _DAY_AND_SUPPLIER(line) if line.day else None)


def pair_new_names_or_days(old: IndexedLines, new: IndexedLines) -> Pairs:
    """Lines alike in amount and in either day or supplier, where no reference or payer tells them apart."""
    if _are_numbered(old, new) or have_other_payers(old, new):
        return {}
    old, new = dict(old), dict(new)
    return pair_off(old, new, attrgetter("day", "pence")) | pair_off(old, new, attrgetter("supplier", "pence"))


def pair_same_amounts(old: IndexedLines, new: IndexedLines) -> Pairs:
    """Lines that keep only their amounts, if there are several and not all are round sums, which recur by chance."""
    pairs = pair_off(dict(old), dict(new), attrgetter("pence"))
    amounts = {old[index].pence for index in pairs}
    are_telling = len(amounts) >= _LEAST_TELLING_AMOUNTS and any(pence % _ROUND_SUM for pence in amounts)
    return pairs if are_telling and not have_other_payers(old, new) else {}


def have_other_payers(old: IndexedLines, new: IndexedLines) -> bool:
    payers = [{line.entity for line in lines.values()} - {UNKNOWN} for lines in (old, new)]
    return all(payers) and payers[0].isdisjoint(payers[1])


def _are_numbered(old: IndexedLines, new: IndexedLines) -> bool:
    return all(any(line.reference for line in lines.values()) for lines in (old, new))


def _if_numbered(key: Key) -> Key:
    return lambda line: key(line) if line.reference else None
