"""Fits the model's parts. Each later part learns from what the earlier ones say of bodies that they have not seen."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from ftc_assets.matching.matcher.answers import Answer, answer_from
from ftc_assets.matching.matcher.features import NameComparison
from ftc_assets.matching.matcher.habits import HABITS, differences, habit_rows
from ftc_assets.matching.matcher.model import (
    PAIR_FEATURES,
    Judge,
    chances,
    contest_rows,
    contests_of,
    feature_rows,
    serious,
)
from ftc_assets.matching.matcher.trees import Floats, Forest
from ftc_assets.matching.training.examples import Example
from ftc_assets.matching.training.learners import Lessons, fit_calibration, fit_habits, fit_judge, fit_likeness

Comparisons = Sequence[Sequence[NameComparison]]

_FOLDS = 4
_JUDGED = 2
_ABSENT_WEIGHT = 0.12
_WORTH_JUDGING = -3
"""Log-odds of likeness below which only the plain register's contenders teach the judge. It saves time."""
_CROWDED_WEIGHT = 0.25


class Training:
    """Learns from each example's comparisons in three registers.

    They are the plain one, one that lacks every example's body, and one that is padded to the real size.
    """

    def __init__(self, examples: Sequence[Example], plain: Comparisons, absent: Comparisons, crowded: Comparisons):
        absent = [[] if _has_a_double(*each) else each[-1] for each in zip(examples, plain, absent, strict=True)]
        self._count = len(examples)
        self._examples = [
            replace(example, weight=example.weight * weight)
            for weight in (1, _ABSENT_WEIGHT, _CROWDED_WEIGHT)
            for example in examples
        ]
        groups = [*plain, *absent, *crowded]
        flat = [comparison for group in groups for comparison in group]
        pairs = _lessons(feature_rows(flat), self._examples, groups)
        self._is_plain = np.arange(len(flat)) < sum(map(len, plain))
        self._differing = list(map(differences, flat))
        self._pairs = replace(pairs, features=np.hstack([pairs.features, self._unseen_habits(pairs)]))
        self._contests = contests_of(groups, self._unseen_likeness())
        self._judge()

    def _judge(self) -> None:
        judged = list(map(serious, self._contests))
        groups = [[contender.comparison for contender in contest] for contest in judged]
        rows = _lessons(contest_rows(self._contests, self._pairs.features), self._examples, groups)
        ranks = np.concatenate([np.arange(len(contest)) for contest in judged])
        is_plain = np.arange(len(ranks)) < sum(map(len, judged[: self._count]))
        is_alike = np.array([contender.likeness > _WORTH_JUDGING for contest in judged for contender in contest])
        self._judged = rows[(ranks < _JUDGED) & (is_plain | is_alike)]
        self._odds = np.zeros(len(ranks))
        for fold in range(_FOLDS):
            judge = Judge(fit_judge(self._judged[self._judged.folds != fold]))
            self._odds[rows.folds == fold] = judge.log_odds(rows.features[rows.folds == fold])
        leaders = (ranks == 0) & is_plain & (rows.weights >= 1)
        self._calibration = fit_calibration(self._odds[leaders], rows[leaders])

    def parts(self) -> dict[str, Any]:
        """The model that has seen every example, but for its lexicon."""
        return {
            "calibration": self._calibration,
            "habits": fit_habits(self._pairs[self._is_plain], list(compress(self._differing, self._is_plain))),
            "likeness": fit_likeness(self._pairs[self._is_plain]),
            "judge": fit_judge(self._judged),
        }

    def answers(self) -> tuple[list[Answer], list[Answer]]:
        """Each example's answer from parts that have not seen its body: in the register, and in the padded one."""
        slope, intercept = self._calibration
        judged = zip(self._examples, chances(self._contests, slope * self._odds + intercept), strict=True)
        answers = [answer_from(example.query, contest, 1) for example, contest in judged]
        return answers[: self._count], answers[-self._count :]

    def _unseen_habits(self, pairs: Lessons) -> Floats:
        habits = np.zeros((len(pairs.folds), len(HABITS)))
        for fold in range(_FOLDS):
            aside = pairs.folds == fold
            seen = self._is_plain & ~aside
            weights = fit_habits(pairs[seen], list(compress(self._differing, seen)))
            habits[aside] = habit_rows(list(compress(self._differing, aside)), weights)
        return habits

    def _unseen_likeness(self) -> Floats:
        odds = np.zeros(len(self._pairs.folds))
        for fold in range(_FOLDS):
            aside = self._pairs.folds == fold
            forest = Forest(fit_likeness(self._pairs[self._is_plain & ~aside]), list(PAIR_FEATURES))
            odds[aside] = forest.log_odds(self._pairs.features[aside])
        return odds


def _has_a_double(example: Example, plain: Sequence[NameComparison], absent: Sequence[NameComparison]) -> bool:
    """Whether taking the body out shows nothing new, or leaves a record of the same name that is probably it too."""
    names = {each.entry.text for each in plain if each.entry.body_id in example.right_ids}
    return not names or any(each.entry.text in names for each in absent)


def _lessons(features: Floats, examples: Sequence[Example], groups: Comparisons) -> Lessons:
    sizes = list(map(len, groups))
    is_right = [
        each.entry.body_id in example.right_ids
        for example, group in zip(examples, groups, strict=True)
        for each in group
    ]
    weights, folds = zip(*[(example.weight, example.lot % _FOLDS) for example in examples], strict=True)
    return Lessons(features, np.array(is_right), np.repeat(weights, sizes), np.repeat(folds, sizes))
