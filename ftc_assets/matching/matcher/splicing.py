"""Makes the next index from the last one and a small index of the records that changed.

No unchanged name is normalised or hashed again, and the file is byte for byte what `build_index` would write.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ftc_assets.matching.matcher.index import NameIndex, Segment, rows_of
from ftc_assets.matching.matcher.keys import ROW_BITS, Hashes, Positions
from ftc_assets.matching.matcher.writer import write_sections

_SHARDS = 32


def splice(base: Path, last: Path, changes: Path, taken: Positions, gone: Sequence[str], path: Path) -> int:
    """Both indexes extend the base. Returns the number of names.

    `taken` has, for each of the next index's own rows, its place among the last's own rows followed by the changes'.
    `gone` has the ids of the last's records that the next lacks.
    """
    beneath, old, new = NameIndex(base), Segment(last), Segment(changes)
    first = len(beneath.own.sizes)
    old_rows = len(old.sizes) - first

    def spliced(of_old: NDArray[Any], of_new: NDArray[Any]) -> NDArray[Any]:
        return np.concatenate([of_old[first:], of_new[first:]])[taken]

    places = np.full(old_rows + len(new.sizes) - first, -1)
    places[taken] = first + np.arange(len(taken))
    restored = [row for row, _ in beneath.with_ids(gone)]
    replaced = _merged(old.replaced[~np.isin(rows_of(old.replaced), restored)], new.replaced)
    type_sets, types = _renumbered(
        spliced(old.types, new.types + len(old.type_sets)), [*old.type_sets, *new.type_sets], beneath.own.type_sets
    )
    ends = beneath.own.offsets[-1] + np.cumsum(spliced(np.diff(old.offsets), np.diff(new.offsets)))
    names = first + len(taken) - int(np.count_nonzero(np.bincount(rows_of(replaced))))
    postings = _postings(old.postings, places[:old_rows], _moved(new.postings, places[old_rows:], first), first)
    offsets, sizes = [beneath.own.offsets, ends], [beneath.own.sizes, spliced(old.sizes, new.sizes)]
    with path.open("wb") as target:
        target.writelines(_entries(old, new, taken, first))
        write_sections(target, [offsets, sizes, [beneath.own.types, types], postings, [replaced]], names, type_sets)
    return names


def _entries(old: Segment, new: Segment, taken: Positions, first: int) -> Iterator[bytes]:
    """The text of each run of rows that lay together."""
    old_rows = len(old.sizes) - first
    breaks = np.flatnonzero((np.diff(taken) != 1) | (taken[1:] == old_rows)) + 1
    for run in filter(len, np.split(taken, breaks)):
        segment, row = (old, first + run[0]) if run[0] < old_rows else (new, first + run[0] - old_rows)
        start, end = segment.offsets[[row, row + len(run)]] - segment.offsets[first]
        yield segment.text[start:end]


def _renumbered(codes: Positions, meanings: list[str], of_base: list[str]) -> tuple[list[str], Positions]:
    """The sets of types, numbered on from the base's in order of first use, and each row's number."""
    used, first_uses = np.unique(codes, return_index=True)
    numbers = {types: number for number, types in enumerate(of_base)}
    renumbered = np.zeros(len(meanings), np.int64)
    for code in used[np.argsort(first_uses)].tolist():
        renumbered[code] = numbers.setdefault(meanings[code], len(numbers))
    return list(numbers), renumbered[codes]


def _postings(old: Hashes, places: Positions, new: Hashes, first: int) -> Iterator[Hashes]:
    """In order, a shard at a time."""
    for shard in np.array_split(old, _SHARDS):
        if len(kept := _moved(shard, places, first)):
            among, new = np.split(new, [new.searchsorted(kept[-1])])
            yield _merged(kept, among)
    yield new


def _moved(postings: Hashes, places: Positions, first: int) -> Hashes:
    """With their rows renumbered, less those of rows that have no place. Rows keep their order, so postings do too."""
    rows = places[rows_of(postings) - first]
    moved: Hashes = (postings >> ROW_BITS << ROW_BITS) + rows.astype(np.uint64)
    return moved[rows >= 0]


def _merged(many: Hashes, few: Hashes) -> Hashes:
    """The union of two sorted sets."""
    places = many.searchsorted(few)
    is_new = places == many.searchsorted(few, "right")
    return np.insert(many, places[is_new], few[is_new])
