"""A stored name index: one or more segments, each a file that is mapped into memory, so it opens at once.

A segment holds its entries as text, then the arrays of `SECTIONS`, then a line of JSON that says where each lies. It
numbers its rows on from those beneath it, and repeats their postings for the records that it replaces. Those count
against the originals, and so cancel them.

The first segment is the base. However the records above it are shared among segments, every search finds the same.
"""

import json
import mmap
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ftc_assets.errors import StoreError
from ftc_assets.matching.matcher.keys import ROW_BITS, Hashes, Positions, mix, search_keys, whole_keys

SECTIONS = {
    "offsets": np.int64,
    "sizes": np.uint8,
    "types": np.uint32,
    "digests": np.uint64,
    "postings": np.uint64,
    "replaced": np.uint64,
}
FORMAT = "5"
_FIELDS_LACKING = {"3": 2, FORMAT: 0}
"""The formats that can be read. That of version 0.1.0 serves until the next run replaces it."""
OPEN, CLOSED = "o", "c"
PUBLIC, SITE = "p", "s"
FIELD_SEPARATOR, TYPE_SEPARATOR = "\x1f", "|"

_ROW_MASK = (np.uint64(1) << ROW_BITS) - np.uint64(1)
_ROWS_READ = 3000
"""Rows tallied for one search. Keys are taken rarest first, so a search costs the same in any size of register."""
_KEY_BITS = (8 * _ROWS_READ).bit_length()
"""A hit is a row, with the rank of the postings that held it in this many low bits."""
_FOUND = 24
LEAST_SHARE = 0.25
_SPAN_WORDS = 12
_WHOLE_NAME_BONUS = 15.0
_COST_OF_A_WORD = 0.8
_WEIGHT_STEP = 2.0**-20
"""Weights are multiples of this, so that their sums are exact in any order."""
_SIZE_BITS, _USE_BITS = 6, 5
"""All names, and a key's uses, are counted to this many bits, so that a few new names leave other searches alone."""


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
    owners: Positions
    """The search that has each key."""
    starts: Positions
    counts: Positions
    weights: NDArray[np.float64]
    is_own: NDArray[np.bool_]
    """Whether an entry with the very text of the key's search has the key."""
    is_whole: NDArray[np.bool_]
    chosen: list[Positions]
    """For each search, the places of the keys that it can afford to read, rarest first."""


def id_label(record_id: str) -> str:
    return f"#{record_id.upper()}".replace("\n", " ")


def postcode_label(postcode: str) -> str:
    return f"@{postcode}".replace("\n", " ")


class Segment:
    """One file."""

    def __init__(self, path: Path, first_row: int) -> None:
        self.path = path
        with path.open("rb") as file:
            self.text = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        summary = json.loads(self.text[self.text.rfind(b"\n") :])
        layout = summary["format"].partition("-")[0]
        if layout not in _FIELDS_LACKING:
            raise StoreError("The name index was built by another version of ftc-assets. Run `ftc run --offline`.")
        self.blanks = [""] * _FIELDS_LACKING[layout]
        self.names: int = summary["names"]
        self.type_sets: list[str] = summary["type_sets"]
        self.first_row = first_row
        self.offsets, self.sizes, self.types, self.digests, self.postings, self.replaced = (
            np.frombuffer(self.text, kind, **summary.get(section, {"count": 0})) for section, kind in SECTIONS.items()
        )
        if layout != FORMAT and first_row:
            # It repeats the base's arrays, and has no digests.
            self.offsets = self.offsets[first_row:] - self.offsets[first_row]
            self.sizes, self.types = self.sizes[first_row:], self.types[first_row:]
            self.digests = mix(np.arange(len(self.sizes), dtype=np.uint64))
        self._offsets, self._types = self.offsets.data, self.types.data

    def entry(self, row: int) -> Entry:
        place = row - self.first_row
        fields = self.text[self._offsets[place] : self._offsets[place + 1]].decode().split(FIELD_SEPARATOR)
        fields += self.blanks
        fields.append(self.type_sets[self._types[place]])
        return tuple.__new__(Entry, fields)


class NameIndex:
    def __init__(self, *files: Path) -> None:
        """Each file is a segment, from the base upwards."""
        self.segments: list[Segment] = []
        self.rows = 0
        for file in files:
            self.segments.append(Segment(file, self.rows))
            self.rows += len(self.segments[-1].sizes)
        self.top, above = self.segments[-1], self.segments[1:]
        self.lists = [*(segment.postings for segment in self.segments), *(segment.replaced for segment in above)]
        self.signs = np.array([1] * len(self.segments) + [-1] * len(above))
        self._first_rows = [segment.first_row for segment in self.segments]
        ignored_bits = max(self.top.names.bit_length() - _SIZE_BITS, 0)
        self.rough_size = self.top.names >> ignored_bits << ignored_bits

    def with_id(self, record_id: str) -> Entry | None:
        return next(iter(self.with_ids([record_id]).values()), None)

    def with_ids(self, record_ids: Sequence[str]) -> dict[int, Entry]:
        """Every name of these records, by its row. A record's main name comes first."""
        wanted = set(map(str.upper, record_ids))
        found = self.filed_under(list(map(id_label, wanted)))
        return {row: entry for row, entry in found if entry.record_id.upper() in wanted}

    def filed_under(self, labels: Sequence[str]) -> Iterator[tuple[int, Entry]]:
        """The row and entry of at least every name that has one of these as its whole text, or as a label."""
        starts, counts = self._ranges(np.unique(whole_keys(labels)))
        rows, places = np.unique(rows_of(self._gather(starts, counts)), return_inverse=True)
        standing = rows[np.bincount(places, np.resize(self.signs, counts.size).repeat(counts.ravel())) > 0]
        return zip(standing.tolist(), self._read(standing), strict=True)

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
        is_own = (np.arange(len(bonuses)) < len(keys)) | (bonuses > 0)
        keys = np.concatenate([keys, whole_keys([label for found in labels for label in found])])
        owners = np.concatenate([owners, np.repeat(np.arange(len(searches)), label_counts)])
        starts, counts = self._ranges(keys)
        uses = counts @ self.signs
        rarities = np.log1p(self.rough_size / _roughly(np.maximum(uses, 1)))
        # A common phrase has many keys, and together they must not outvote one rare word.
        weights = rarities**2 / np.log1p(max(self.rough_size, 1)) + bonuses
        weights[np.flatnonzero(is_word)] *= 2
        order = np.lexsort((uses, -bonuses, owners))
        order = order[uses[order] > 0]
        costs = np.minimum(uses, _ROWS_READ)
        weights = np.outer(np.round(weights / _WEIGHT_STEP) * _WEIGHT_STEP, self.signs)
        # Only the base is cut short, as where the others would be cut depends on which segment has each record.
        counts[:, 0] = np.where(uses > _ROWS_READ, np.minimum(counts[:, 0], _ROWS_READ), counts[:, 0])
        parts = np.split(order, np.searchsorted(owners[order], np.arange(1, len(searches))))
        affordable = [part[np.cumsum(costs[part]) <= _ROWS_READ] for part in parts]
        return SearchPlan(keys, owners, starts, counts, weights, is_own, bonuses > 0, affordable)

    def are_common(self, keys: Hashes, less: Positions | int = 0) -> NDArray[np.bool_]:
        """Whether each key, even with some uses fewer, is one that a search can afford only if it reads no other."""
        uses: Positions = self._ranges(keys)[1] @ self.signs
        return uses - less > _ROWS_READ

    def entries_under(self, starts: list[int], counts: list[int]) -> Iterator[Entry]:
        """Those of one key, given its row of a plan."""
        tally: dict[int, int] = {}
        for postings, start, count, sign in zip(self.lists, starts, counts, self.signs.tolist(), strict=True):
            for posting in postings[start : start + count].tolist() if count else ():
                tally[posting] = tally.get(posting, 0) + sign
        rows = (posting & int(_ROW_MASK) for posting, times in tally.items() if times > 0)
        return map(self._entry, rows)

    def _best(self, search: Search, starts: Positions, counts: Positions, weights: NDArray[np.float64]) -> Found:
        ranks = np.arange(counts.size).repeat(counts.ravel())
        hits = np.sort(rows_of(self._gather(starts, counts)) << _KEY_BITS | ranks)
        rows = hits >> _KEY_BITS
        firsts = np.concatenate(([True], rows[1:] != rows[:-1])).nonzero()[0]
        rows, tallies = rows[firsts], np.add.reduceat(weights[hits & (1 << _KEY_BITS) - 1], firsts)
        if search.types:
            wanted = np.array([not set(search.types).isdisjoint(s.split(TYPE_SEPARATOR)) for s in self.top.type_sets])
            keep = wanted[self._of_rows("types", rows)]
            rows, tallies = rows[keep], tallies[keep]
        shares = tallies / tallies.max(initial=1.0)
        near = np.flatnonzero(shares >= LEAST_SHARE)
        costs = _COST_OF_A_WORD * self._of_rows("sizes", rows[near]) - tallies[near]
        best = near[self._cheapest(rows[near], costs)]
        return list(zip(self._read(rows[best]), shares[best].tolist(), strict=True))

    def _cheapest(self, rows: Positions, costs: NDArray[np.float64]) -> Positions:
        """Their places. Ties go to the base and then by id, which within one segment is the order of the rows."""
        order = np.argsort(costs, kind="stable")
        if len(self.segments) > 2 and len(rows) and rows[-1] >= self._first_rows[2]:
            contenders = order[costs[order] <= costs[order[:_FOUND][-1]]]
            if rows[contenders].max() >= self._first_rows[2]:
                above = contenders[rows[contenders] >= self._first_rows[1]]
                ids = {at: entry.record_id for at, entry in zip(above.tolist(), self._read(rows[above]), strict=True)}
                order = np.array(sorted(contenders.tolist(), key=lambda at: (costs[at], ids.get(at, ""), at)))
        return order[:_FOUND]

    def _of_rows(self, section: str, rows: Positions) -> NDArray[Any]:
        """For rows in ascending order."""
        spans = pairwise([*rows.searchsorted(self._first_rows).tolist(), len(rows)])
        parts = zip(self.segments, spans, strict=True)
        return np.concatenate([getattr(one, section)[rows[start:end] - one.first_row] for one, (start, end) in parts])

    def _ranges(self, keys: Hashes) -> tuple[Positions, Positions]:
        """Where each key's postings start and how many there are, with a column for each list of postings."""
        # Keys in order take much the same path through the postings, which is then in the processor's cache.
        distinct, places = np.unique(keys, return_inverse=True)
        bounds = np.column_stack([distinct, distinct | _ROW_MASK])
        starts, ends = np.array([postings.searchsorted(bounds) for postings in self.lists]).T[:, places]
        return starts, ends - starts

    def _gather(self, starts: Positions, counts: Positions) -> Hashes:
        used = counts.nonzero()
        spans = zip(used[1].tolist(), starts[used].tolist(), counts[used].tolist(), strict=True)
        found = [self.lists[number][start : start + count] for number, start, count in spans]
        return np.concatenate(found) if found else np.empty(0, np.uint64)

    def _read(self, rows: Positions) -> list[Entry]:
        return list(map(self._entry, rows.tolist()))

    def _entry(self, row: int) -> Entry:
        return self.segments[bisect_right(self._first_rows, row) - 1].entry(row)


def rows_of(postings: Hashes) -> Positions:
    return (postings & _ROW_MASK).view(np.int64)


def _roughly(uses: Positions) -> NDArray[np.float64]:
    step = 2.0 ** np.maximum(np.frexp(uses)[1] - _USE_BITS, 0)
    rough: NDArray[np.float64] = uses // step * step + (step - 1) / 2
    return rough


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
