"""A stored name index. The file is mapped into memory, so it opens at once and threads can share it.

It holds the entries as text, then the arrays of `SECTIONS`, then a line of JSON that says where each lies.

An index may extend a base, another such file. It then numbers its rows and bytes on from the base's, and repeats
the base's postings for the records that it replaces. Those count against the originals, and so cancel them.
"""

import json
import mmap
from collections.abc import Collection, Sequence
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ftc_assets.errors import StoreError
from ftc_assets.matching.matcher.keys import ROW_BITS, Hashes, Positions, search_keys, whole_keys

SECTIONS = {"offsets": np.int64, "sizes": np.uint8, "types": np.uint32, "postings": np.uint64, "replaced": np.uint64}
FORMAT = "4"
_FIELDS_LACKING = {"3": 2, FORMAT: 0}
"""The formats that can be read. An older index serves until the next run replaces it."""
OPEN, CLOSED = "o", "c"
PUBLIC, SITE = "p", "s"
FIELD_SEPARATOR, TYPE_SEPARATOR = "\x1f", "|"

_ROW_MASK = (np.uint64(1) << ROW_BITS) - np.uint64(1)
_ROWS_READ = 3000
"""Rows tallied for one search. Keys are taken rarest first, so a search costs the same in any size of register."""
_KEY_BITS = (3 * _ROWS_READ).bit_length()
"""A hit is a row, with the rank of the postings that held it in this many low bits."""
_FOUND = 24
_LEAST_SHARE = 0.25
_SPAN_WORDS = 12
_WHOLE_NAME_BONUS = 15.0
_COST_OF_A_WORD = 0.8
_SIZE_BITS = 6
"""Keys are weighed by the number of names to this many bits, so that a few new names leave other searches alone."""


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
    standing: str
    """`PUBLIC` or `SITE`."""
    renamed: str
    """When a former name was given up, or the present name was taken."""
    types: str


STORED_FIELDS = Entry._fields[:-1]
Found = list[tuple[Entry, float]]


class Search(NamedTuple):
    text: str
    postcode: str
    types: Collection[str]


class SearchPlan(NamedTuple):
    """The keys of some searches. `starts`, `counts` and `weights` have a column for each list of postings."""

    keys: Hashes
    starts: Positions
    counts: Positions
    weights: NDArray[np.float64]
    chosen: list[Positions]
    """For each search, the places of the keys that it can afford to read, rarest first."""


def id_label(record_id: str) -> str:
    return f"#{record_id.upper()}".replace("\n", " ")


def postcode_label(postcode: str) -> str:
    return f"@{postcode}".replace("\n", " ")


class Segment:
    """One file."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self.text = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        summary = json.loads(self.text[self.text.rfind(b"\n") :])
        layout = summary["format"].partition("-")[0]
        if layout not in _FIELDS_LACKING:
            raise StoreError("The name index was built by another version of ftc-assets. Run `ftc run --offline`.")
        self.blanks = [""] * _FIELDS_LACKING[layout]
        self.names: int = summary["names"]
        self.type_sets: list[str] = summary["type_sets"]
        self.offsets, self.sizes, self.types, self.postings, self.replaced = (
            np.frombuffer(self.text, kind, **summary[section]) for section, kind in SECTIONS.items()
        )


class NameIndex:
    def __init__(self, path: Path, base: Path | None = None) -> None:
        self.own = Segment(path)
        self._base = Segment(base) if base else None
        self._lists = [self.own.postings, *([self._base.postings, self.own.replaced] if self._base else [])]
        self._signs = np.array([1, 1, -1][: len(self._lists)])
        self.first_own_row = len(self._base.sizes) if self._base else 0
        ignored_bits = max(self.own.names.bit_length() - _SIZE_BITS, 0)
        self._rough_size = self.own.names >> ignored_bits << ignored_bits

    def with_id(self, record_id: str) -> Entry | None:
        return next((entry for _, entry in self.with_ids([record_id])), None)

    def with_ids(self, record_ids: Sequence[str]) -> list[tuple[int, Entry]]:
        """Every name of these records, with its row. A record's main name comes first, and the base's come last."""
        wanted = set(map(str.upper, record_ids))
        rows = rows_of(self._gather(*self._ranges(whole_keys(list(map(id_label, record_ids))))))
        found = zip(rows.tolist(), self._read(rows), strict=True)
        return [(row, entry) for row, entry in found if entry.record_id.upper() in wanted]

    def search(self, searches: Sequence[Search]) -> list[Found]:
        """For each search, the entries that share most with it, each with its share of the best tally."""
        if not searches:
            return []
        plan = self.plan(searches)
        return [
            self._best(search, plan.starts[part], plan.counts[part], plan.weights[part].ravel()) if len(part) else []
            for search, part in zip(searches, plan.chosen, strict=True)
        ]

    def plan(self, searches: Sequence[Search]) -> SearchPlan:
        """What one or more searches will read."""
        keys, owners, is_word = search_keys([search.text for search in searches])
        labels = [_labels(search) for search in searches]
        label_counts = np.array([len(found) for found in labels])
        bonuses = np.zeros(len(keys) + label_counts.sum())
        bonuses[len(keys) + np.cumsum(label_counts) - label_counts] = _WHOLE_NAME_BONUS
        keys = np.concatenate([keys, whole_keys([label for found in labels for label in found])])
        owners = np.concatenate([owners, np.repeat(np.arange(len(searches)), label_counts)])
        starts, counts = self._ranges(keys)
        uses = counts @ self._signs
        rarities = np.log1p(self._rough_size / np.maximum(uses, 1))
        # A common phrase has many keys, and together they must not outvote one rare word.
        weights = rarities**2 / np.log1p(max(self._rough_size, 1)) + bonuses
        weights[np.flatnonzero(is_word)] *= 2
        order = np.lexsort((uses, -bonuses, owners))
        order = order[uses[order] > 0]
        costs, weights = np.minimum(uses, _ROWS_READ), np.outer(weights, self._signs)
        counts = np.minimum(counts, _ROWS_READ + counts[:, self._signs < 0].sum(axis=1, keepdims=True))
        parts = np.split(order, np.searchsorted(owners[order], np.arange(1, len(searches))))
        affordable = [part[np.cumsum(costs[part]) <= _ROWS_READ] for part in parts]
        return SearchPlan(keys, starts, counts, weights, affordable)

    def _best(self, search: Search, starts: Positions, counts: Positions, weights: NDArray[np.float64]) -> Found:
        ranks = np.arange(counts.size).repeat(counts.ravel())
        hits = np.sort(rows_of(self._gather(starts, counts)) << _KEY_BITS | ranks)
        rows = hits >> _KEY_BITS
        firsts = np.concatenate(([True], rows[1:] != rows[:-1])).nonzero()[0]
        rows, tallies = rows[firsts], np.add.reduceat(weights[hits & (1 << _KEY_BITS) - 1], firsts)
        if search.types:
            wanted = np.array([not set(search.types).isdisjoint(s.split(TYPE_SEPARATOR)) for s in self.own.type_sets])
            keep = wanted[self.own.types[rows]]
            rows, tallies = rows[keep], tallies[keep]
        shares = tallies / tallies.max(initial=1.0)
        near = np.flatnonzero(shares >= _LEAST_SHARE)
        best = near[np.argsort(_COST_OF_A_WORD * self.own.sizes[rows[near]] - tallies[near], kind="stable")[:_FOUND]]
        return list(zip(self._read(rows[best]), shares[best].tolist(), strict=True))

    def _ranges(self, keys: Hashes) -> tuple[Positions, Positions]:
        """Where each key's postings start and how many there are, with a column for each list of postings."""
        # Keys in order take much the same path through the postings, which is then in the processor's cache.
        distinct, places = np.unique(keys, return_inverse=True)
        bounds = np.column_stack([distinct, distinct | _ROW_MASK])
        starts, ends = np.array([postings.searchsorted(bounds) for postings in self._lists]).T[:, places]
        return starts, ends - starts

    def _gather(self, starts: Positions, counts: Positions) -> Hashes:
        spans = zip(cycle(self._lists), starts.ravel().tolist(), counts.ravel().tolist())
        found = [postings[start : start + count] for postings, start, count in spans if count]
        return np.concatenate(found) if found else np.empty(0, np.uint64)

    def _read(self, rows: Positions) -> list[Entry]:
        own, base = self.own, self._base or self.own
        split = int(base.offsets[-1]) if self._base else 0
        places = zip(own.offsets[rows].tolist(), own.offsets[rows + 1].tolist(), strict=True)
        lines = [base.text[at:end] if at < split else own.text[at - split : end - split] for at, end in places]
        return [
            Entry._make([*line.decode().split(FIELD_SEPARATOR), *own.blanks, own.type_sets[types]])
            for line, types in zip(lines, own.types[rows].tolist(), strict=True)
        ]


def rows_of(postings: Hashes) -> Positions:
    return (postings & _ROW_MASK).view(np.int64)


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
