"""Digests of all that searches would read from an index. While a query's stays the same, so does its answer.

Working one out reads no entry and compares no names, so it costs a fraction of the answer.
"""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from ftc_assets.matching.matcher.index import NameIndex, Search, Segment, rows_of
from ftc_assets.matching.matcher.keys import Hashes, mix


class Evidence:
    """Digests can be compared only between indexes that extend the same base, whose entries are known by their rows."""

    def __init__(self, index: NameIndex) -> None:
        self._index = index
        entries = _entry_digests(index.own, index.first_own_row)
        self._own_sums = _running_sums(entries[rows_of(index.own.postings) - index.first_own_row])
        self._replaced_sums = _running_sums(mix(index.own.replaced))

    def of(self, searches: Sequence[Search]) -> list[bytes]:
        """For each search: its keys in order, the weight of each, and the entries that are filed under each."""
        if not searches:
            return []
        plan = self._index.plan(searches)
        starts, ends = plan.starts, plan.starts + plan.counts
        entries = self._own_sums[ends[:, 0]] - self._own_sums[starts[:, 0]]
        if len(self._index.own.replaced):
            entries -= self._replaced_sums[ends[:, -1]] - self._replaced_sums[starts[:, -1]]
        read = np.column_stack([plan.keys, plan.weights[:, 0].view(np.uint64), entries])
        return [hashlib.sha256(read[chosen].tobytes()).digest() for chosen in plan.chosen]


def _entry_digests(segment: Segment, first_row: int) -> Hashes:
    places = (segment.offsets[first_row:] - segment.offsets[first_row]).tolist()
    lines = _digests(segment.text[start:end] for start, end in pairwise(places))
    return mix(lines + _digests(map(str.encode, segment.type_sets))[segment.types[first_row:]])


def _digests(texts: Iterable[bytes]) -> Hashes:
    return np.frombuffer(b"".join([hashlib.blake2s(text, digest_size=8).digest() for text in texts]), np.uint64)


def _running_sums(values: Hashes) -> Hashes:
    """Two of them differ by the sum of the values between, which wraps round."""
    sums = np.zeros(len(values) + 1, np.uint64)
    np.cumsum(values, out=sums[1:])
    return sums
