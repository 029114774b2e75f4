"""Fits the model's parts. Each later part learns from what the earlier ones say of examples that they have not seen."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, repeat
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from ftc_assets.matching.matcher.features import FEATURES, Comparison
from ftc_assets.matching.matcher.model import (
    CONTEST_FEATURES,
    Contender,
    Judge,
    contenders,
    contest_rows,
    feature_rows,
    in_groups,
)
from ftc_assets.matching.matcher.trees import MOST_LEAVES, Floats, Forest, Tree
from ftc_assets.matching.training.examples import Example

Comparisons = Sequence[Sequence[Comparison]]

_FOLDS = 4
_NETWORKS = 4
_DIGITS = 4
_JUDGED = 2
_MADE_UP_WEIGHT = 0.3
_HIDDEN_WEIGHT = 0.15
_CROWDED_WEIGHT = 0.4
_TREES = {"objective": "binary", "verbose": -1, "num_threads": 1, "max_bin": 63, "lambda_l2": 5, "deterministic": True}
_LIKENESS_TREES = {"num_iterations": 300, "learning_rate": 0.07, "num_leaves": MOST_LEAVES, "feature_fraction": 0.3}
_JUDGE_TREES = {
    "num_iterations": 450,
    "learning_rate": 0.03,
    "num_leaves": 8,
    "feature_fraction": 0.2,
    "bagging_fraction": 0.7,
    "bagging_freq": 1,
}


@dataclass(frozen=True)
class _Rows:
    features: Floats
    is_right: NDArray[np.bool_]
    weights: Floats
    examples: NDArray[np.int64]

    def __getitem__(self, chosen: NDArray[np.bool_]) -> "_Rows":
        return _Rows(self.features[chosen], self.is_right[chosen], self.weights[chosen], self.examples[chosen])


def fit(examples: Sequence[Example], plain: Comparisons, crowded: Comparisons) -> dict[str, Any]:
    """The parts of a model, but for its words, from each example's comparisons in the register and in a padded one."""
    pairs, crowded_pairs = (
        _rows(feature_rows(groups), examples, [(n, 1.0, group) for n, group in enumerate(groups)])
        for groups in (plain, crowded)
    )
    likeness, crowded_likeness = _unseen(lambda rows: Forest(_fit_likeness(rows), list(FEATURES)), pairs, crowded_pairs)
    contests = [
        *_contests(examples, list(map(contenders, plain, in_groups(likeness, plain)))),
        *zip(count(), repeat(_CROWDED_WEIGHT), map(contenders, crowded, in_groups(crowded_likeness, crowded))),
    ]
    groups = [(n, weight, [each.comparison for each in contest]) for n, weight, contest in contests]
    ranks = np.concatenate([np.arange(len(contest)) for _, _, contest in contests])
    judged = _rows(contest_rows([contest for _, _, contest in contests]), examples, groups)[ranks < _JUDGED]
    (odds,) = _unseen(lambda rows: Judge(_fit_judge(rows)), judged)
    real = (judged.weights == 1) & (ranks[ranks < _JUDGED] == 0)
    calibration = LogisticRegression(C=100).fit(odds[real, None], judged.is_right[real])
    return {
        "calibration": _rounded([calibration.coef_.item(), calibration.intercept_.item()]),
        "likeness": _fit_likeness(pairs),
        "judge": _fit_judge(judged),
    }


def _contests(
    examples: Sequence[Example], contests: list[list[Contender]]
) -> Iterator[tuple[int, float, list[Contender]]]:
    """Each contest as it is, and again with the right body hidden, as if the register lacked it."""
    for number, (example, contest) in enumerate(zip(examples, contests, strict=True)):
        yield number, 1.0, contest
        entries = [contender.comparison.entry for contender in contest]
        right_names = {entry.text for entry in entries if entry.body_id in example.right_ids}
        if right_names:
            others = [each for each, entry in zip(contest, entries, strict=True) if entry.text not in right_names]
            yield number, _HIDDEN_WEIGHT, others


def _rows(
    features: Floats, examples: Sequence[Example], groups: Sequence[tuple[int, float, Sequence[Comparison]]]
) -> _Rows:
    labels = [
        (each.entry.body_id in examples[n].right_ids, weight * (_MADE_UP_WEIGHT if examples[n].is_made_up else 1), n)
        for n, weight, group in groups
        for each in group
    ]
    return _Rows(features, *map(np.array, zip(*labels, strict=True)))


def _unseen(learn: Callable[[_Rows], Forest | Judge], *sets: _Rows) -> list[Floats]:
    """Log-odds for every row of each set, from a learner that saw only other examples' rows, of the first set."""
    odds = [np.zeros(len(rows.examples)) for rows in sets]
    for fold in range(_FOLDS):
        learner = learn(sets[0][sets[0].examples % _FOLDS != fold])
        for rows, results in zip(sets, odds, strict=True):
            aside = rows.examples % _FOLDS == fold
            results[aside] = learner.log_odds(rows.features[aside])
    return odds


def _fit_likeness(rows: _Rows) -> list[Tree]:
    return _fit_trees(rows, FEATURES, _LIKENESS_TREES)


def _fit_judge(rows: _Rows) -> dict[str, Any]:
    return {"trees": _fit_trees(rows, CONTEST_FEATURES, _JUDGE_TREES), "network": _fit_network(rows)}


def _fit_trees(rows: _Rows, features: dict[str, int], settings: dict[str, float]) -> list[Tree]:
    booster = lightgbm.train(
        _TREES | settings | {"monotone_constraints": list(features.values())},
        lightgbm.Dataset(rows.features, rows.is_right, weight=rows.weights),
    )
    return [_tree(info["tree_structure"], list(features)) for info in booster.dump_model()["tree_info"]]


def _tree(node: dict[str, Any], features: list[str]) -> Tree:
    if "leaf_value" in node:
        return round(float(node["leaf_value"]), _DIGITS)
    branches = _tree(node["left_child"], features), _tree(node["right_child"], features)
    return features[node["split_feature"]], float(f"{node['threshold']:.5g}"), *branches


def _fit_network(rows: _Rows) -> dict[str, Any]:
    """Several small networks, laid side by side as one that gives their mean."""
    scaler = StandardScaler().fit(rows.features)
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        networks = [
            MLPClassifier(
                (24,), alpha=0.15, max_iter=20, learning_rate_init=0.003, batch_size=256, random_state=seed
            ).fit(scaler.transform(rows.features), rows.is_right, rows.weights)
            for seed in range(_NETWORKS)
        ]
    parts = {
        "lowest": rows.features.min(axis=0),
        "highest": rows.features.max(axis=0),
        "mean": scaler.mean_,
        "scale": scaler.scale_,
        "weights": np.vstack([network.coefs_[0].T for network in networks]),
        "biases": np.concatenate([network.intercepts_[0] for network in networks]),
        "outputs": np.concatenate([network.coefs_[1][:, 0] for network in networks]) / _NETWORKS,
        "bias": np.mean([network.intercepts_[1] for network in networks]),
    }
    return {name: _rounded(values) for name, values in parts.items()}


def _rounded(values: Any) -> Any:
    return np.round(values, _DIGITS).tolist()
