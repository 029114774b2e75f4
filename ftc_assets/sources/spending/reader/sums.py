"""The arithmetic that shows a row to be a total."""

from typing import NamedTuple

import numpy as np

from ftc_assets.sources.spending.reader.amounts import Pence
from ftc_assets.sources.spending.reader.entries import Entries
from ftc_assets.sources.spending.reader.grids import Indexes, Mask

_LONGEST_RUN = 2000
_FEWEST_OF_A_HABIT = 3


def rounding(lines: int | Indexes) -> Pence:
    """How many pence a total may be from its lines, if they were rounded after it was made."""
    return np.asarray(np.sqrt(lines) * np.greater(lines, 1), float)


class PaymentsAbove:
    """The running sum of a table's payments, taken from the top down."""

    def __init__(self, capacity: int) -> None:
        self.count = 0
        self._sums = np.zeros(capacity + 1)
        self._breaks = [0]

    @property
    def total(self) -> float:
        return float(self._sums[self.count])

    @property
    def since_last_total(self) -> float:
        return self.total - float(self._sums[self._breaks[-1]])

    def add(self, pence: Pence) -> None:
        self._sums[self.count + 1 : self.count + 1 + len(pence)] = self.total + pence.cumsum()
        self.count += len(pence)

    def pass_total(self) -> None:
        self._breaks.append(self.count)

    def run_adding_up_to(self, pence: float) -> int:
        """How many of the last payments have this sum, at most; 0 if no run of them has."""
        recent = np.arange(max(0, self.count - _LONGEST_RUN), self.count)
        starts = np.concatenate([[0], self._breaks[-_LONGEST_RUN:], recent])
        lengths = self.count - starts
        matches = np.abs(self.total - self._sums[starts] - pence) <= rounding(lengths)
        return int(lengths[matches].max(initial=0))


class Habits(NamedTuple):
    """What a table's incomplete rows are, judged together with those that lack the same cells.

    One row that equals those above it could be chance, and one that does not could be a total that has gone stale.
    """

    group_totals: Mask
    """Most rows of their shape are the sum of the whole rows above, or else of those below."""
    further_lines: Mask
    """Rows of their shape are no such sums, and often too small to be: they leave out what is as above."""


def find_habits(entries: Entries) -> Habits:
    habits = Habits(*np.zeros((2, len(entries.pence)), bool))
    places = np.flatnonzero(entries.has_amount & ~entries.whole & (entries.pence != 0))
    if not len(places):
        return habits
    edges, pence = np.concatenate([[0], places, [len(entries.pence)]]), entries.pence[places]
    sums = np.diff(np.concatenate([[0], np.where(entries.whole, entries.pence, 0).cumsum()])[edges])
    sizes = np.diff(np.concatenate([[0], entries.whole.cumsum()])[edges])
    shapes = (entries.dated + 2 * entries.numbered + 4 * entries.lacks_details)[places]

    def count_alike(counted: Mask) -> Indexes:
        return np.asarray(np.bincount(shapes[counted], minlength=8)[shapes], np.int64)

    is_among_payments = places < np.flatnonzero(entries.whole).max(initial=-1)
    alike = count_alike(np.ones(len(places), bool))
    is_sparse = (entries.lacks_details | ~(entries.named | entries.dated | entries.numbered))[places]
    seldom_add_up = np.ones(len(places), bool)
    for side, could_be_of_one in ((slice(None, -1), is_sparse), (slice(1, None), False)):
        adds_up = (sizes[side] > 0) & (np.abs(sums[side] - pence) <= rounding(sizes[side]))
        is_beyond_chance = (count_alike(adds_up) > 1) | (sizes[side] > 1) | could_be_of_one
        habits.group_totals[places[adds_up & is_beyond_chance & (count_alike(adds_up) >= 0.6 * alike)]] = True
        seldom_add_up &= count_alike(adds_up & (sizes[side] > 1)) <= 0.1 * alike
    is_too_small = (sizes[:-1] == 0) | (np.abs(pence) < 0.9 * np.abs(sums[:-1]))
    is_habit = (count_alike(is_among_payments) >= _FEWEST_OF_A_HABIT) & (count_alike(is_too_small) >= 0.3 * alike)
    habits.further_lines[places[is_habit & seldom_add_up]] = True
    return habits


def sum_of_the_rest(entries: Entries, kept: Indexes) -> int | None:
    """The payment, if any, that is too exactly the sum of all the others to be one, however it is filled in."""
    pence, others = entries.pence[kept], len(kept) - 1
    if others < 3:
        return None
    place = int(np.abs(pence).argmax())
    largest, index = pence[place], int(kept[place])
    if np.count_nonzero(np.abs(pence) == abs(largest)) > 1 or abs(pence.sum() - 2 * largest) > rounding(others):
        return None
    if others >= 20:
        return index
    is_sparse = entries.lacks_details[index] and not entries.numbered[index]
    is_exact = pence.sum() == 2 * largest and place in (0, others)
    return index if is_exact and (is_sparse or others >= 10 or (others >= 5 and largest % 10_000 != 0)) else None
