"""Digests of all that searches would read from an index. While a query's stays the same, so does its answer.

Working one out reads no entry and compares no names, so it costs a fraction of the answer. Each comes with triggers,
which are short forms of its keys. While the index's `rough_size` stands, only a change that has one can alter it.
"""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ftc_assets.matching.matcher.batches import entries_of, file_batch, postings_of
from ftc_assets.matching.matcher.index import LEAST_SHARE, NameIndex, Search, SearchPlan, id_label, rows_of
from ftc_assets.matching.matcher.keys import ROW_BITS, Hashes, Positions, mix, whole_keys

_MOST_NAMESAKES = 200
_NOT_COUNTED = 1
_ANY_CHANGE = 0
"""The trigger of a search that reads a common key. A change has no trigger for those, or it would reach most names."""


class Footprint(NamedTuple):
    """What an answer rests on."""

    digest: bytes
    triggers: list[int]

    @classmethod
    def joined(cls, parts: Sequence["Footprint"]) -> "Footprint":
        return cls(b"".join(part.digest for part in parts), sorted({one for part in parts for one in part.triggers}))


class Evidence:
    """Digests can be compared only between indexes that extend the same base, whose entries are known by their rows."""

    def __init__(self, index: NameIndex) -> None:
        self._index = index
        self._digests = np.concatenate([segment.digests for segment in index.segments])

    def of(self, searches: Sequence[Search]) -> list[Footprint]:
        """For each search: its keys in order, the weight of each, and the entries that are filed under each."""
        if not searches:
            return []
        plan = self._index.plan(searches)
        entries, is_counted = np.zeros(len(plan.keys), np.uint64), np.zeros(len(plan.keys), bool)
        is_counted[np.concatenate(plan.chosen)] = True
        is_counted[weak := self._too_weak(searches, plan)] = False
        for number, postings in enumerate(self._index.lists[1:], 1):
            filed = self._sums(postings, plan.starts[:, number], plan.counts[:, number] * is_counted)
            entries += filed if self._index.signs[number] > 0 else -filed
        entries[weak] = _NOT_COUNTED
        read = np.column_stack([plan.keys, plan.weights[:, 0].view(np.uint64), entries])
        found = [Footprint(hashlib.sha256(read[chosen].tobytes()).digest(), []) for chosen in plan.chosen]
        for owner, trigger in zip(plan.owners.tolist(), _triggers(plan.keys), strict=True):
            found[owner].triggers.append(trigger)
        firsts = np.concatenate([chosen[:1] for chosen in plan.chosen])
        for owner in plan.owners[firsts[self._index.are_common(plan.keys[firsts])]].tolist():
            found[owner].triggers.append(_ANY_CHANGE)
        return found

    def _sums(self, postings: Hashes, starts: Positions, counts: Positions) -> Hashes:
        """For each span of the postings, the sum of its entries' digests, which wraps round."""
        ends = np.cumsum(counts)
        rows = rows_of(postings[np.repeat(starts + counts - ends, counts) + np.arange(ends[-1])])
        digests, places = mix(rows.view(np.uint64) + np.uint64(1)), rows - len(self._index.segments[0].sizes)
        digests[places >= 0] = self._digests[places[places >= 0]]
        running = np.concatenate([np.zeros(1, np.uint64), digests.cumsum()])
        sums: Hashes = running[ends] - running[ends - counts]
        return sums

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


def id_triggers(ids: Sequence[str]) -> list[int]:
    """The trigger of looking up each id."""
    return _triggers(whole_keys(list(map(id_label, ids))))


def triggers_of_change(index: NameIndex, base: NameIndex, records: pa.Table) -> list[int]:
    """Those of the records that came or went above the base, and of the base's own that they hide or uncover."""
    if not len(records):
        return []
    ids = records["id"].to_pylist()
    filed = [file_batch((), records.combine_chunks()).postings, postings_of(entries_of(base, set(ids)))]
    keys, changes = np.unique(np.concatenate(filed) >> ROW_BITS << ROW_BITS, return_counts=True)
    return [_ANY_CHANGE, *_triggers(keys[~index.are_common(keys, less=changes)]), *id_triggers(ids)]


def _triggers(keys: Hashes) -> list[int]:
    short: list[int] = (keys >> np.uint64(33)).tolist()
    return short
