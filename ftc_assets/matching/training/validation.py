"""Answers to labelled queries from models that have not seen them."""

import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ftc_assets.matching.matcher.answers import Answer, Matcher
from ftc_assets.matching.matcher.model import Model
from ftc_assets.matching.matcher.names import normalise
from ftc_assets.matching.training.examples import Example
from ftc_assets.matching.training.fitting import Comparisons, fit

_FOLDS = 4


def fit_without(aside: Iterable[Example], examples: Sequence[Example], found: Sequence[Comparisons]) -> dict[str, Any]:
    unseen = set(aside)
    seen = [number for number, example in enumerate(examples) if example not in unseen]
    return fit([examples[number] for number in seen], *([each[number] for number in seen] for each in found))


def cross_validate(
    examples: Sequence[Example], found: Sequence[Comparisons], words: dict[str, list[int]], index: Path, repeats: int
) -> tuple[list[Example], list[Answer]]:
    """Each labelled query that is not held out, once for each repeat, with its answer. A body's names share a fold."""
    held_out = [example for example in examples if example.is_held_out]
    asked: list[Example] = []
    answers: list[Answer] = []
    for repeat in range(repeats):
        folds: list[list[Example]] = [[] for _ in range(_FOLDS)]
        for example in examples:
            body = min(example.right_ids, default=normalise(example.query.name)[0])
            random.Random(f"{repeat} {body}").choice(folds).append(example)
        for fold in folds:
            model = Model(fit_without(held_out + fold, examples, found) | {"words": words})
            labelled = [example for example in fold if not (example.is_held_out or example.is_made_up)]
            asked += labelled
            answers += Matcher(index, model).match([example.query for example in labelled])
    return asked, answers
