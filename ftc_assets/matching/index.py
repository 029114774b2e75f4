"""A stored name index. The file is mapped into memory, so it opens at once and threads can share it.

It holds the entries as text, then the arrays of `SECTIONS`, then a line of JSON that says where each lies.
"""

import hashlib
import json
import mmap
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ftc_assets.errors import StoreError
from ftc_assets.matching import vocabulary
from ftc_assets.matching.keys import ROW_BITS, Hashes, Positions, name_keys, whole_keys

SECTIONS = {"offsets": np.int64, "sizes": np.uint8, "types": np.uint32, "postings": np.uint64}
FORMAT = f"2-{hashlib.sha256(vocabulary.SOURCE.encode()).hexdigest()[:12]}"
"""Names are filed as the vocabulary spells them, so an index is good only with the one that built it."""
OPEN, CLOSED = "o", "c"
FIELD_SEPARATOR, TYPE_SEPARATOR = "\x1f", "|"

_ROW_MASK = (np.uint64(1) << ROW_BITS) - np.uint64(1)
_ROWS_READ = 3000
"""Rows tallied for one search. Keys are taken rarest first, so a search costs the same in any size of register."""
_KEY_BITS = _ROWS_READ.bit_length()
"""A hit is a row, with the rank of the key that found it in this many low bits."""
_FOUND = 24
_LEAST_SHARE = 0.25
_SPAN_WORDS = 12
_WHOLE_NAME_BONUS = 20.0
_COST_OF_A_WORD = 1.5


class Entry(NamedTuple):
    """One name of one record. Every field is text, and is empty where unknown or false; dates are ISO."""

    text: str
    form: str
    spelling: str
    is_alternate: str
    record_id: str
    body_id: str
    body_name: str
    postcode: str
    state: str
    is_secondary: str
    formed: str
    closed: str
    types: str


STORED_FIELDS = Entry._fields[:-1]
Found = list[tuple[Entry, float]]


class Search(NamedTuple):
    text: str
    postcode: str
    types: Collection[str]


def id_label(record_id: str) -> str:
    return f"#{record_id.upper()}".replace("\n", " ")


def postcode_label(postcode: str) -> str:
    return f"@{postcode}".replace("\n", " ")


class NameIndex:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._entries = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        summary = json.loads(self._entries[self._entries.rfind(b"\n") :])
        if summary["format"] != FORMAT:
            raise StoreError("The name index was built by another version of ftc-assets. Run `ftc run --offline`.")
        self._type_sets: list[str] = summary["type_sets"]
        self._offsets, self._sizes, self._types, self._postings = (
            np.frombuffer(self._entries, kind, **summary[section]) for section, kind in SECTIONS.items()
        )
        self.size = len(self._sizes)

    def with_id(self, record_id: str) -> Entry | None:
        (start,), (count,) = self._ranges(whole_keys([id_label(record_id)]))
        entries = self._read(self._rows(self._postings[start : start + count]))
        return next((entry for entry in entries if entry.record_id.upper() == record_id.upper()), None)

    def search(self, searches: Sequence[Search]) -> list[Found]:
        """For each search, the entries that share most with it, each with its share of the best tally."""
        if not searches:
            return []
        keys, owners = name_keys([search.text for search in searches])
        labels = [_labels(search) for search in searches]
        label_counts = np.array([len(found) for found in labels])
        bonuses = np.zeros(len(keys) + label_counts.sum())
        bonuses[len(keys) + np.cumsum(label_counts) - label_counts] = _WHOLE_NAME_BONUS
        keys = np.concatenate([keys, whole_keys([label for found in labels for label in found])])
        owners = np.concatenate([owners, np.repeat(np.arange(len(searches)), label_counts)])
        starts, counts = self._ranges(keys)
        weights = np.log1p(self.size / np.maximum(counts, 1)) + bonuses
        order = np.lexsort((-weights, owners))
        order = order[counts[order] > 0]
        parts = np.split(order, np.searchsorted(owners[order], np.arange(1, len(searches))))
        return [
            self._best(search, starts[part], counts[part], weights[part])
            for search, part in zip(searches, parts, strict=True)
        ]

    def _best(self, search: Search, starts: Positions, counts: Positions, weights: NDArray[np.float64]) -> Found:
        counts = np.minimum(counts, _ROWS_READ)
        counts = counts[np.cumsum(counts) <= _ROWS_READ]
        if not len(counts):
            return []
        spans = zip(starts.tolist(), counts.tolist(), strict=False)
        postings = np.concatenate([self._postings[start : start + count] for start, count in spans])
        hits = np.sort(self._rows(postings) << _KEY_BITS | np.arange(len(counts)).repeat(counts))
        rows = hits >> _KEY_BITS
        firsts = np.concatenate(([True], rows[1:] != rows[:-1])).nonzero()[0]
        rows, tallies = rows[firsts], np.add.reduceat(weights[hits & (1 << _KEY_BITS) - 1], firsts)
        if search.types:
            wanted = np.array([not set(search.types).isdisjoint(s.split(TYPE_SEPARATOR)) for s in self._type_sets])
            keep = wanted[self._types[rows]]
            rows, tallies = rows[keep], tallies[keep]
        shares = tallies / tallies.max(initial=1.0)
        near = np.flatnonzero(shares >= _LEAST_SHARE)
        best = near[np.argsort(_COST_OF_A_WORD * self._sizes[rows[near]] - tallies[near], kind="stable")[:_FOUND]]
        return list(zip(self._read(rows[best]), shares[best].tolist(), strict=True))

    def _ranges(self, keys: Hashes) -> tuple[Positions, Positions]:
        # Keys in order take much the same path through the postings, which is then in the processor's cache.
        distinct, places = np.unique(keys, return_inverse=True)
        starts, ends = self._postings.searchsorted(np.column_stack([distinct, distinct | _ROW_MASK]))[places].T
        return starts, ends - starts

    @staticmethod
    def _rows(postings: Hashes) -> Positions:
        return (postings & _ROW_MASK).view(np.int64)

    def _read(self, rows: Positions) -> list[Entry]:
        places = zip(
            self._offsets[rows].tolist(), self._offsets[rows + 1].tolist(), self._types[rows].tolist(), strict=True
        )
        return [
            Entry._make([*self._entries[start:end].decode().split(FIELD_SEPARATOR), self._type_sets[types]])
            for start, end, types in places
        ]


def _labels(search: Search) -> list[str]:
    """The whole name first; then its postcode, and each run of its words, which may be somebody's whole name."""
    words = search.text.split()[:_SPAN_WORDS]
    runs = [
        "".join(words[start:end])
        for start in range(len(words))
        for end in range(start + 1, len(words) + 1)
        if end - start < len(words) and (start == 0 or end - start > 1)
    ]
    return [search.text, *runs, *([postcode_label(search.postcode)] if search.postcode else [])]
