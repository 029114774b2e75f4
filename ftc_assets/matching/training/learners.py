"""The learners behind the model's parts, each giving what it learnt in the form that `model.json` holds."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from ftc_assets.matching.matcher.features import FEATURES
from ftc_assets.matching.matcher.model import CONTEST_FEATURES, PAIR_FEATURES
from ftc_assets.matching.matcher.trees import MOST_LEAVES, Floats, Tree

_NETWORKS = 4
_DIGITS = 4
_FEWEST_SIGHTINGS = 4
_LEAST_HABIT = 0.03
_BESIDE_HABITS = [
    list(FEATURES).index(name)
    for name in (
        *("our_left_weight", "their_left_weight", "our_left_words", "their_left_words", "left_on_both_sides"),
        *("shared_overlap", "shared_heaviest", "shared_with_query", "same_letters", "same_first_word"),
        *("other_holders", "other_closed", "other_known_word", "other_initials", "form_added", "form_dropped"),
    )
]
"""What a habit's weight is not to stand in for."""
_REPEATABLY = {"num_threads": 1, "deterministic": True, "force_col_wise": True}
_TREES = {"objective": "binary", "verbose": -1, "max_bin": 63, "lambda_l2": 5, **_REPEATABLY}
_LIKENESS_TREES = {
    "num_iterations": 300,
    "learning_rate": 0.07,
    "feature_fraction": 0.3,
    "monotone_constraints": list(PAIR_FEATURES.values()),
}
_JUDGE_TREES = {
    "num_iterations": 800,
    "learning_rate": 0.06,
    "min_data_in_leaf": 10,
    "extra_trees": True,
    "feature_fraction": 0.3,
    "bagging_fraction": 0.7,
    "bagging_freq": 1,
}


@dataclass(frozen=True)
class Lessons:
    """Rows to learn from."""

    features: Floats
    is_right: NDArray[np.bool_]
    weights: Floats
    folds: NDArray[np.int64]

    def __getitem__(self, chosen: NDArray[np.bool_]) -> "Lessons":
        return Lessons(self.features[chosen], self.is_right[chosen], self.weights[chosen], self.folds[chosen])


def fit_habits(rows: Lessons, differing: Sequence[list[str]]) -> dict[str, float]:
    counter = CountVectorizer(analyzer=list, binary=True, min_df=_FEWEST_SIGHTINGS)
    seen = counter.fit_transform(differing)
    beside = StandardScaler().fit_transform(rows.features[:, _BESIDE_HABITS])
    regression = LogisticRegression(C=1, max_iter=500, tol=1e-5)
    regression.fit(sparse.hstack([seen, beside], "csr"), rows.is_right, rows.weights)
    weights = zip(counter.get_feature_names_out(), regression.coef_[0].tolist(), strict=False)
    return {difference: round(weight, 2) for difference, weight in weights if abs(weight) >= _LEAST_HABIT}


def fit_likeness(rows: Lessons) -> list[Tree]:
    return _fit_trees(rows, list(PAIR_FEATURES), _LIKENESS_TREES)


def fit_calibration(log_odds: Floats, rows: Lessons) -> list[float]:
    """The slope and intercept that make log-odds mean what they say."""
    line = LogisticRegression(C=100).fit(log_odds[:, None], rows.is_right, rows.weights)
    return [round(value.item(), _DIGITS) for value in (line.coef_, line.intercept_)]


def fit_judge(rows: Lessons) -> dict[str, Any]:
    return {"trees": _fit_trees(rows, CONTEST_FEATURES, _JUDGE_TREES), "network": _fit_network(rows)}


def _fit_trees(rows: Lessons, features: list[str], settings: Mapping[str, object]) -> list[Tree]:
    booster = lightgbm.train(
        {**_TREES, "num_leaves": MOST_LEAVES, **settings},
        lightgbm.Dataset(rows.features, rows.is_right, weight=rows.weights),
    )
    return [_tree(info["tree_structure"], features) for info in booster.dump_model()["tree_info"]]


def _tree(node: dict[str, Any], features: list[str]) -> Tree:
    if "leaf_value" in node:
        return round(float(node["leaf_value"]), _DIGITS)
    branches = _tree(node["left_child"], features), _tree(node["right_child"], features)
    return features[node["split_feature"]], float(f"{node['threshold']:.5g}"), *branches


def _fit_network(rows: Lessons) -> dict[str, Any]:
    """Several small networks, laid side by side as one that gives their mean."""
    scaler = StandardScaler().fit(rows.features)
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        networks = [
            MLPClassifier(
                (24,), alpha=0.2, max_iter=15, learning_rate_init=0.002, batch_size=256, random_state=seed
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
