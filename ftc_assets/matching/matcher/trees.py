"""Boosted trees, evaluated with numpy alone, so that matching needs neither LightGBM nor its system libraries.

The method is QuickScorer's (Lucchese and others, 2015). A test that fails rules out the leaves to its left, and a row
ends in the leftmost leaf that remains. That takes one table look-up for each feature, for all trees at once.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Tree: TypeAlias = "float | tuple[str, float, Tree, Tree]"
"""A leaf's value, or a feature, a threshold, the branch for values up to it, and the branch for those above."""
Floats = NDArray[np.float64]

MOST_LEAVES = 16
_ALL_LEAVES = np.uint16(2**MOST_LEAVES - 1)


class Forest:
    def __init__(self, trees: Sequence[Tree], features: Sequence[str]) -> None:
        self._values = np.zeros((len(trees), MOST_LEAVES))
        self._tests: dict[str, list[tuple[float, int, int]]] = defaultdict(list)
        for number, tree in enumerate(trees):
            self._add(tree, number, 0)
        self._tables = [(features.index(feature), *self._table(tests)) for feature, tests in self._tests.items()]

    def log_odds(self, rows: Floats) -> Floats:
        remaining = np.full((len(rows), len(self._values)), _ALL_LEAVES)
        allowed, columns = np.empty_like(remaining), np.ascontiguousarray(rows.T)
        for column, thresholds, leaves in self._tables:
            remaining &= leaves.take(thresholds.searchsorted(columns[column]), axis=0, out=allowed, mode="clip")
        leftmost = np.bitwise_count(~remaining & (remaining - np.uint16(1)))
        odds: Floats = self._values.take(leftmost + np.arange(0, self._values.size, MOST_LEAVES)).sum(axis=1)
        return odds

    def _add(self, tree: Tree, number: int, first_leaf: int) -> int:
        if isinstance(tree, int | float):
            self._values[number, first_leaf] = tree
            return first_leaf + 1
        feature, threshold, low, high = tree
        middle = self._add(low, number, first_leaf)
        self._tests[feature].append((threshold, number, (1 << middle) - (1 << first_leaf)))
        return self._add(high, number, middle)

    def _table(self, tests: list[tuple[float, int, int]]) -> tuple[Floats, NDArray[np.uint16]]:
        """The feature's thresholds, and the leaves of each tree that remain for a value in each gap between them."""
        limits, trees, ruled_out = map(np.array, zip(*tests, strict=True))
        thresholds, places = np.unique(limits, return_inverse=True)
        leaves = np.full((len(thresholds) + 1, len(self._values)), _ALL_LEAVES)
        np.bitwise_and.at(leaves, (places + 1, trees), ~ruled_out.astype(np.uint16))
        return thresholds, np.bitwise_and.accumulate(leaves)
