"""Digests of all that searches would read from an index. While a query's stays the same, so does its answer.

Working one out reads no entry and compares no names, so it costs a fraction of the answer.
"""

import hashlib
from collections.abc import Sequence

import numpy as np

from ftc_assets.matching.matcher.index import LEAST_SHARE, NameIndex, Search, SearchPlan, rows_of
from ftc_assets.matching.matcher.keys import Hashes, mix

_MOST_NAMESAKES = 200
_NOT_COUNTED = 1


class Evidence:
    """Digests can be compared only between indexes that extend the same base, whose entries are known by their rows."""

    def __init__(self, index: NameIndex) -> None:
        self._index = index
        base, *above = index.segments
        entries = np.concatenate([mix(np.arange(1, len(base.sizes) + 1, dtype=np.uint64)), *(s.digests for s in above)])
        self._sums = [_running_sums(entries[rows_of(postings)]) for postings in index.lists[1:]]

    def of(self, searches: Sequence[Search]) -> list[bytes]:
        """For each search: its keys in order, the weight of each, and the entries that are filed under each."""
        if not searches:
            return []
        plan = self._index.plan(searches)
        starts, ends, entries = plan.starts, plan.starts + plan.counts, np.zeros(len(plan.keys), np.uint64)
        for number, sums in enumerate(self._sums, 1):
            filed = sums[ends[:, number]] - sums[starts[:, number]]
            entries += filed if self._index.signs[number] > 0 else -filed
        entries[self._too_weak(searches, plan)] = _NOT_COUNTED
        read = np.column_stack([plan.keys, plan.weights[:, 0].view(np.uint64), entries])
        return [hashlib.sha256(read[chosen].tobytes()).digest() for chosen in plan.chosen]

    def _too_weak(self, searches: Sequence[Search], plan: SearchPlan) -> list[int]:
        """The commonest keys of each search, for as long as an entry that had no others would be too far from the best.

        That is known without a tally only where some entry has the very text. Any other entry has a stronger key.
        """
        weights, is_own, is_whole = plan.weights[:, 0].tolist(), plan.is_own.tolist(), plan.is_whole.tolist()
        is_rare, weak = (plan.counts @ self._index.signs <= _MOST_NAMESAKES).tolist(), []
        for search, chosen in zip(searches, map(np.ndarray.tolist, plan.chosen), strict=True):
            if len(chosen) < 2 or search.types or not (is_whole[whole := chosen[0]] and is_rare[whole]):
                continue
            namesakes = self._index.entries_under(plan.starts[whole].tolist(), plan.counts[whole].tolist())
            if any(entry.text == search.text for entry in namesakes):
                room = LEAST_SHARE * sum(weights[key] for key in chosen if is_own[key])
                while (room := room - weights[chosen[-1]]) > 0:
                    weak.append(chosen.pop())
        return weak


def _running_sums(values: Hashes) -> Hashes:
    """Two of them differ by the sum of the values between, which wraps round."""
    sums = np.zeros(len(values) + 1, np.uint64)
    np.cumsum(values, out=sums[1:])
    return sums
