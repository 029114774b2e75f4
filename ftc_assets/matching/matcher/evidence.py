"""Digests of all that searches would read from an index. While a query's stays the same, so does its answer.

Working one out reads no entry and compares no names, so it costs a fraction of the answer.
"""

import hashlib
from collections.abc import Sequence

import numpy as np

from ftc_assets.matching.matcher.index import NameIndex, Search, rows_of
from ftc_assets.matching.matcher.keys import Hashes, mix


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
        read = np.column_stack([plan.keys, plan.weights[:, 0].view(np.uint64), entries])
        return [hashlib.sha256(read[chosen].tobytes()).digest() for chosen in plan.chosen]


def _running_sums(values: Hashes) -> Hashes:
    """Two of them differ by the sum of the values between, which wraps round."""
    sums = np.zeros(len(values) + 1, np.uint64)
    np.cumsum(values, out=sums[1:])
    return sums
