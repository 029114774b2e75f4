"""How often the matcher is right on labelled queries, and whether its scores mean what they say."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ftc_assets.matching.matcher.answers import MATCHED_FROM, REVIEW_FROM, Answer
from ftc_assets.matching.matcher.trees import Floats
from ftc_assets.matching.training.examples import Example

_BANDS = (0, REVIEW_FROM, 0.5, 0.7, MATCHED_FROM, 0.97, 0.99, 1)
_MEASURES = ("precision", "recall", "recall at 99% precision", "recall at 98% precision")
_RESAMPLINGS = 500


class Mark(NamedTuple):
    """How one labelled query was answered."""

    score: float
    is_right: bool
    is_findable: bool

    @classmethod
    def of(cls, example: Example, answer: Answer) -> "Mark":
        score, org_id = next(((each.score, each.id) for each in answer.candidates), (0.0, None))
        return cls(score, org_id in example.right_ids, bool(example.right_ids))


def report(marks: Iterable[Mark]) -> str:
    """Each measure with its 95% bootstrap interval, then the share that is right in each band of scores."""
    rows = np.array(sorted(marks, reverse=True))
    chance = np.random.default_rng(0)
    resampled = [_measure(rows[np.sort(chance.integers(len(rows), size=len(rows)))]) for _ in range(_RESAMPLINGS)]
    figures = zip(_MEASURES, _measure(rows), *np.quantile(resampled, [0.025, 0.975], axis=0), strict=True)
    measures = ", ".join(f"{name} {value:.4f} ({low:.3f} to {high:.3f})" for name, value, low, high in figures)
    return "\n".join([f"{len(rows):,} queries: {measures}", *_bands(rows[:, 0], rows[:, 1])])


def _measure(rows: Floats) -> list[float]:
    """The rows are marks, best score first. Equal scores are accepted together."""
    scores, right, findable = rows.T
    ends: NDArray[np.int64] = np.flatnonzero(np.diff(scores, append=-1))
    found = np.cumsum(right)[ends]
    swept = [found[found >= precision * (ends + 1)].max(initial=0) for precision in (0.99, 0.98)]
    matched = right[scores >= MATCHED_FROM]
    return [matched.sum() / max(1, len(matched)), *(count / findable.sum() for count in (matched.sum(), *swept))]


def _bands(scores: Floats, right: Floats) -> Iterator[str]:
    yield "score         answers  mean score  share right"
    bands = np.digitize(scores, _BANDS[1:-1])
    for band, (low, high) in enumerate(pairwise(_BANDS)):
        if (chosen := bands == band).any():
            yield f"{low:.2f} to {high:.2f} {chosen.sum():8} {scores[chosen].mean():11.3f} {right[chosen].mean():12.3f}"
