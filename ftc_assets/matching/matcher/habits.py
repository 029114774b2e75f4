"""Which words people drop, add or swap when they write a name, and which make it another body's.

Training gives each such difference a weight. The trees are told the sum of the weights of each sort.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from ftc_assets.matching.matcher.features import NameComparison
from ftc_assets.matching.matcher.trees import Floats

HABITS = {"habit_added": 1, "habit_dropped": 1, "habit_swapped": 1, "habit_shared": 1, "habit_in_all": 1}
_SORTS = {sign: column for column, sign in enumerate("+->=")}
_MOST_SWAPPED = 4


def differences(comparison: NameComparison) -> list[str]:
    """Each begins with its sort: a word that the query adds, drops or shares, or one that it puts for another."""
    ours, theirs = comparison.alignment.ours, comparison.alignment.theirs
    words = comparison.reading.text.split()
    found = [f"+{word}" for word in (*ours, *comparison.omitted)] + [f"-{word}" for word in theirs]
    if len(ours) * len(theirs) <= _MOST_SWAPPED:
        found += [f">{our} {their}" for our in ours for their in theirs]
    if not ours:
        found += [f"-{word} after {words[-1]}" for word in theirs]
    return found + [f"={word}" for word in words if word not in ours]


def habit_rows(differing: Sequence[list[str]], weights: Mapping[str, float]) -> Floats:
    """The values of `HABITS` for each comparison's differences."""
    rows = []
    for found in differing:
        sums = [0.0] * len(_SORTS)
        for difference in found:
            if weight := weights.get(difference):
                sums[_SORTS[difference[0]]] += weight
        rows.append([*sums, sum(sums)])
    return np.array(rows, np.float64).reshape(-1, len(HABITS))
