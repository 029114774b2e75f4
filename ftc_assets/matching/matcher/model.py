"""The trained model. Trees say how alike two names are; a judge then weighs each body against its best rival."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ftc_assets.matching.matcher.features import FEATURES, Comparison
from ftc_assets.matching.matcher.lexicon import Lexicon
from ftc_assets.matching.matcher.trees import Floats, Forest

SHIPPED = Path(__file__).with_name("model.json")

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
)
_RIVAL_COLUMNS = [list(FEATURES).index(name) for name in _OF_RIVAL]
_OF_CROWD = ("our_left_words", "their_left_words", "our_left_first_word")
"""The rivals without each of these are counted: a name that many bodies extend, or begin with, says little."""
_CROWD_COLUMNS = [list(FEATURES).index(name) for name in _OF_CROWD]
CONTEST_FEATURES = FEATURES | {
    "likeness": 1,
    "rival_likeness": -1,
    "lead": 1,
    "share_of_odds": 1,
    **{f"lead_in_{name}": FEATURES[name] for name in _OF_RIVAL},
    **{f"rivals_without_{name}": 0 for name in _OF_CROWD},
}
_NO_RIVAL = -7.0
"""Log-odds below which a rival is as good as none, so that a short list is judged like a long one."""


@dataclass(frozen=True, slots=True)
class Contender:
    """A body, by the name of it that is most like the query."""

    comparison: Comparison
    likeness: float


class Judge:
    """The log-odds that a contender is the right body: the mean of what trees and a small network say."""

    def __init__(self, parts: dict[str, Any]) -> None:
        self._forest = Forest(parts["trees"], list(CONTEST_FEATURES))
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
        self.lexicon = Lexicon(parts["words"])
        self._likeness = Forest(parts["likeness"], list(FEATURES))
        self._judge = Judge(parts["judge"])
        self._slope, self._intercept = parts["calibration"]

    def likeness(self, comparisons: Sequence[Sequence[Comparison]]) -> list[list[float]]:
        return in_groups(self._likeness.log_odds(feature_rows(comparisons)), comparisons)

    def probabilities(self, contests: Sequence[Sequence[Contender]]) -> list[list[float]]:
        """For each query, the chance of each contender. They exclude each other, so they add up to 1 at most."""
        odds = self._slope * self._judge.log_odds(contest_rows(contests)) + self._intercept
        chances = in_groups(1 / (1 + np.exp(-odds)), contests)
        return [[chance / max(1, sum(group)) for chance in group] for group in chances]


@cache
def shipped_model() -> Model:
    return Model(json.loads(SHIPPED.read_text(encoding="utf-8")))


def in_groups(values: Floats, groups: Sequence[Sequence[object]]) -> list[list[float]]:
    remaining = iter(values.tolist())
    return [[next(remaining) for _ in group] for group in groups]


def feature_rows(comparisons: Sequence[Sequence[Comparison]]) -> Floats:
    rows = b"".join([comparison.features for group in comparisons for comparison in group])
    return np.frombuffer(rows).reshape(-1, len(FEATURES))


def contenders(comparisons: Sequence[Comparison], likeness: Sequence[float]) -> list[Contender]:
    """One for each body, the most alike first."""
    best: dict[str, Contender] = {}
    for odds, comparison in sorted(zip(likeness, comparisons, strict=True), key=lambda pair: -pair[0]):
        best.setdefault(comparison.entry.body_id, Contender(comparison, odds))
    return list(best.values())


def contest_rows(contests: Sequence[Sequence[Contender]]) -> Floats:
    """A row for each contender of each query, in order."""
    features = feature_rows([[contender.comparison for contender in contest] for contest in contests])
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
    return np.column_stack([features, likeness, rival_likeness, lead, share, leads, *np.log1p(crowds)])
