"""The keys under which names are filed and looked for, hashed for a whole batch of names at once."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]
Positions = NDArray[np.int64]

ROW_BITS = np.uint64(26)
"""A key leaves this many low bits clear, for the row that is filed under it."""

_BASE = 0x9E3779B97F4A7C15
_FEWEST_POWERS = 2**16
_END_LETTERS = 7
_STEM_LETTERS = 3
_WORD, _WHOLE, _PAIR, _STEMS, _START, _END = range(6)


class _Letters:
    """Texts run together without their spaces. Any stretch of them hashes in constant time, wherever it lies."""

    def __init__(self, texts: Sequence[str]) -> None:
        data = np.frombuffer("\n".join([*texts, ""]).encode(), np.uint8)
        breaks = np.flatnonzero(data <= ord(" "))
        self.letters = data[data > ord(" ")]
        self.word_ends = breaks - np.arange(len(breaks))
        self.word_starts = np.concatenate(([0], self.word_ends[:-1]))
        self.last_words = np.flatnonzero(data[breaks] == ord("\n"))
        self.first_words = np.concatenate(([0], self.last_words[:-1] + 1))
        self.starts = self.word_starts[self.first_words]
        self.ends = self.word_ends[self.last_words]
        self._sums = np.zeros(len(self.letters) + 1, np.uint64)
        np.cumsum(self.letters * _powers(_BASE, len(self.letters)), out=self._sums[1:])
        self._unshift = _powers(pow(_BASE, -1, 2**64), len(self.letters) + 1)

    def hash(self, starts: Positions, ends: Positions) -> Hashes:
        return (self._sums[ends] - self._sums[starts]) * self._unshift[starts]


def whole_keys(texts: Sequence[str]) -> Hashes:
    """One key for each text, whatever its spacing. It is among the `name_keys` of the same text."""
    if not texts:
        return np.empty(0, np.uint64)
    letters = _Letters(texts)
    return _key(_WHOLE, letters.hash(letters.starts, letters.ends))


def name_keys(texts: Sequence[str]) -> tuple[Hashes, Positions]:
    """The keys of normalised names, and for each key the position of its name."""
    keys, owners = zip(*_keys_by_sort(texts), strict=True)
    return np.concatenate(keys), np.concatenate(owners)


def search_keys(texts: Sequence[str]) -> tuple[Hashes, Positions, NDArray[np.bool_]]:
    """The same, and whether each key is a single word."""
    keys, owners = zip(*_keys_by_sort(texts), strict=True)
    is_word = np.repeat(np.arange(len(keys)) == 0, list(map(len, keys)))
    return np.concatenate(keys), np.concatenate(owners), is_word


def _keys_by_sort(texts: Sequence[str]) -> list[tuple[Hashes, Positions]]:
    """Each sort of key with its names' positions, single words first.

    Some key survives each common slip: words joined, split or reordered, a misspelling, an abbreviation, a lost end.
    """
    letters = _Letters(texts)
    starts, ends, names = letters.word_starts, letters.word_ends, np.arange(len(texts))
    owner = np.repeat(names, letters.last_words - letters.first_words + 1)
    words = mix(letters.hash(starts, ends))
    stems = letters.hash(starts, np.minimum(starts + _STEM_LETTERS, ends))
    paired = np.flatnonzero(owner[1:] == owner[:-1])
    spaced = np.flatnonzero(owner[2:] == owner[:-2])
    opening = letters.first_words[letters.first_words < letters.last_words]
    found = [
        (_WORD, letters.hash(starts, ends), owner),
        (_WHOLE, letters.hash(letters.starts, letters.ends), names),
        (_WORD, letters.hash(starts[opening], ends[opening + 1]), owner[opening]),
        (_PAIR, words[paired] + words[paired + 1], owner[paired]),
        (_PAIR, words[spaced] + words[spaced + 2], owner[spaced]),
        (_STEMS, mix(stems[opening]) + stems[opening + 1], owner[opening]),
        (_START, letters.hash(letters.starts, np.minimum(letters.starts + _END_LETTERS, letters.ends)), names),
        (_END, letters.hash(np.maximum(letters.ends - _END_LETTERS, letters.starts), letters.ends), names),
    ]
    return [(_key(kind, hashes), owners) for kind, hashes, owners in found]


def _powers(base: int, count: int) -> Hashes:
    return _first_powers(base, max(1 << count.bit_length(), _FEWEST_POWERS))[:count]


@lru_cache(maxsize=8)
def _first_powers(base: int, count: int) -> Hashes:
    return np.cumprod(np.full(count, base, np.uint64), dtype=np.uint64)


def mix(hashes: Hashes) -> Hashes:
    mixed = (hashes ^ (hashes >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0x94D049BB133111EB)


def _key(kind: int, hashes: Hashes) -> Hashes:
    return mix(mix(hashes) + np.uint64(kind)) >> ROW_BITS << ROW_BITS
