"""How often the matcher is right on labelled queries, and whether its scores mean what they say."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ftc_assets.matching.matcher.answers import MATCHED_FROM, REVIEW_FROM, Answer
from ftc_assets.matching.training.examples import Example

_BANDS = (0, REVIEW_FROM, 0.5, 0.7, MATCHED_FROM, 0.97, 0.99, 1)


def report(examples: Sequence[Example], answers: Sequence[Answer]) -> str:
    offered = [
        (answer.candidates[0].score, answer.candidates[0].id in example.right_ids)
        for example, answer in zip(examples, answers, strict=True)
        if answer.candidates
    ]
    scores, right = map(np.array, zip(*sorted(offered, key=lambda pair: (-pair[0], pair[1])), strict=True))
    findable = sum(bool(example.right_ids) for example in examples)
    found = np.cumsum(right)
    at_99 = found[found >= 0.99 * np.arange(1, len(found) + 1)].max(initial=0)
    matched = right[scores >= MATCHED_FROM]
    lines = [
        f"{len(examples):,} queries: precision {matched.mean():.4f}, recall {matched.sum() / findable:.4f}, "
        f"recall at 99% precision {at_99 / findable:.4f}",
        "score         answers  mean score  share right",
    ]
    bands = np.digitize(scores, _BANDS[1:-1])
    for band, (low, high) in enumerate(pairwise(_BANDS)):
        if (chosen := bands == band).any():
            figures = f"{chosen.sum():8} {scores[chosen].mean():11.3f} {right[chosen].mean():12.3f}"
            lines.append(f"{low:.2f} to {high:.2f} {figures}")
    return "\n".join(lines)
