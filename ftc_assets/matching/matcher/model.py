"""The trained model. Trees say how alike two names are; a judge then weighs each body against its best rival."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import exp
from pathlib import Path
from typing import Any

import numpy as np

from ftc_assets.matching.matcher.features import FEATURES, NameComparison
from ftc_assets.matching.matcher.habits import HABITS, differences, habit_rows
from ftc_assets.matching.matcher.lexicon import Lexicon
from ftc_assets.matching.matcher.trees import Floats, Forest

SHIPPED = Path(__file__).with_name("model.json")

PAIR_FEATURES = FEATURES | HABITS
_OF_JUDGE = [name for name in PAIR_FEATURES if name != "other_area"]
"""What the judge sees. It may weigh a feature either way, and would learn which records have a postcode."""
_JUDGE_COLUMNS = [list(PAIR_FEATURES).index(name) for name in _OF_JUDGE]
_OF_RIVAL = (
    "same_tokens",
    "same_letters",
    "same_form",
    "same_place",
    "shared_overlap",
    "shared_letters",
    "shared_weight",
    "our_left_weight",
    "their_left_weight",
    "same_spelling",
    "same_start",
    "same_kind",
    "other_name",
    "other_plural",
    "part",
    "their_is_company",
    "their_left_satellite",
    "their_left_charitable",
    "their_left_beyond_filler",
    "other_closed",
)
_RIVAL_COLUMNS = [list(FEATURES).index(name) for name in _OF_RIVAL]
_OF_CROWD = ("our_left_words", "their_left_words", "our_left_first_word")
"""Features whose rivals at zero are counted: a name that many bodies extend, or begin with, says little."""
_CROWD_COLUMNS = [list(FEATURES).index(name) for name in _OF_CROWD]
CONTEST_FEATURES = [
    *_OF_JUDGE,
    *("likeness", "rival_likeness", "lead", "share_of_odds"),
    *(f"lead_in_{name}" for name in _OF_RIVAL),
    *(f"rivals_without_{name}" for name in _OF_CROWD),
]
_NO_RIVAL = -7.0
"""Log-odds below which a rival is as good as none, so that a short list is judged like a long one."""
_SERIOUS = -4.5
"""Log-odds of likeness below which a contender is not put to the judge, unless it leads."""


@dataclass(frozen=True, slots=True)
class Contender:
    """A body, by the name of it that is most like the query."""

    comparison: NameComparison
    likeness: float
    row: int
    """Where its values of `PAIR_FEATURES` lie among those of its batch."""


class Judge:
    """The log-odds that a contender is the right body: the mean of what trees and a small network say."""

    def __init__(self, parts: dict[str, Any]) -> None:
        self._forest = Forest(parts["trees"], CONTEST_FEATURES)
        self._network = {name: np.array(values) for name, values in parts["network"].items()}

    def log_odds(self, rows: Floats) -> Floats:
        network = self._network
        scaled = (rows.clip(network["lowest"], network["highest"]) - network["mean"]) / network["scale"]
        # Unlike `@`, einsum starts no threads, and sums each row in the same order whatever the size of the batch.
        hidden = np.maximum(np.einsum("rf,hf->rh", scaled, network["weights"]) + network["biases"], 0)
        opinion: Floats = np.einsum("rh,h->r", hidden, network["outputs"]) + network["bias"]
        return (self._forest.log_odds(rows) + opinion) / 2


class Model:
    def __init__(self, parts: dict[str, Any]) -> None:
        self.lexicon = Lexicon(**parts["lexicon"])
        self._habits: dict[str, float] = parts["habits"]
        self._likeness = Forest(parts["likeness"], list(PAIR_FEATURES))
        self._judge = Judge(parts["judge"])
        self._slope, self._intercept = parts["calibration"]

    def judge(self, comparisons: Sequence[Sequence[NameComparison]]) -> list[list[tuple[NameComparison, float]]]:
        """For each query, each body's best comparison and its chance."""
        flat = [comparison for group in comparisons for comparison in group]
        pairs = np.hstack([feature_rows(flat), habit_rows(list(map(differences, flat)), self._habits)])
        contests = contests_of(comparisons, self._likeness.log_odds(pairs))
        log_odds = self._judge.log_odds(contest_rows(contests, pairs))
        return chances(contests, self._slope * log_odds + self._intercept)


@cache
def shipped_model() -> Model:
    return Model(json.loads(SHIPPED.read_text(encoding="utf-8")))


def feature_rows(comparisons: Sequence[NameComparison]) -> Floats:
    return np.frombuffer(b"".join([comparison.features for comparison in comparisons])).reshape(-1, len(FEATURES))


def contests_of(comparisons: Sequence[Sequence[NameComparison]], likeness: Floats) -> list[list[Contender]]:
    """For each query, a contender for each body, the most alike first."""
    rows = enumerate(likeness.tolist())
    contests = []
    for group in comparisons:
        entered = [Contender(comparison, odds, row) for comparison, (row, odds) in zip(group, rows, strict=False)]
        best: dict[str, Contender] = {}
        for contender in sorted(entered, key=lambda each: -each.likeness):
            best.setdefault(contender.comparison.entry.body_id, contender)
        contests.append(list(best.values()))
    return contests


def serious(contest: Sequence[Contender]) -> list[Contender]:
    """The contenders that are put to the judge."""
    return [*contest[:1], *(each for each in contest[1:] if each.likeness >= _SERIOUS)]


def chances(contests: Sequence[Sequence[Contender]], log_odds: Floats) -> list[list[tuple[NameComparison, float]]]:
    """Each contender's chance, given the serious ones' log-odds. One query's chances add up to 1 at most."""
    remaining = iter((1 / (1 + np.exp(-log_odds))).tolist())
    judged = []
    for contest in contests:
        alone = [next(remaining) for _ in serious(contest)]
        alone += [min(*alone, exp(outsider.likeness)) for outsider in contest[len(alone) :]]
        total = max(1, sum(alone))
        judged.append([(each.comparison, chance / total) for each, chance in zip(contest, alone, strict=True)])
    return judged


def contest_rows(contests: Sequence[Sequence[Contender]], pairs: Floats) -> Floats:
    """A row for each serious contender of each query, in order."""
    features = pairs[[contender.row for contest in contests for contender in contest]]
    likeness = np.array([contender.likeness for contest in contests for contender in contest], np.float64)
    sizes = np.array([len(contest) for contest in contests], np.int64)
    owner = np.repeat(np.arange(len(contests)), sizes)
    leader = (np.cumsum(sizes) - sizes)[owner]
    rival = np.where((leader == np.arange(len(owner))) & (sizes[owner] > 1), leader + 1, leader)
    unopposed = (sizes[owner] == 1) | (likeness[rival] < _NO_RIVAL)
    rival_likeness = np.where(unopposed, _NO_RIVAL, likeness[rival])
    compared = features[:, _RIVAL_COLUMNS]
    stranger = [0 if FEATURES[name] > 0 else 2 for name in _OF_RIVAL]
    leads = compared - np.where(unopposed[:, None], stranger, compared[rival])
    odds = np.exp(likeness)
    share = odds / (1 + np.bincount(owner, odds, len(contests))[owner])
    crowds = [np.bincount(owner, fits, len(contests))[owner] - fits for fits in features[:, _CROWD_COLUMNS].T == 0]
    lead = likeness - rival_likeness
    rows = np.column_stack(
        [features[:, _JUDGE_COLUMNS], likeness, rival_likeness, lead, share, leads, *np.log1p(crowds)]
    )
    chosen: Floats = rows[(leader == np.arange(len(owner))) | (likeness >= _SERIOUS)]
    return chosen
