import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ftc_assets.matching.matcher.trees import MOST_LEAVES, Forest

FEATURES = ["a", "b", "c"]
VALUES = st.integers(-3, 3).map(float)
TREES = st.recursive(
    VALUES, lambda branch: st.tuples(st.sampled_from(FEATURES), VALUES, branch, branch), max_leaves=MOST_LEAVES
)


def walk(tree, row):
    while isinstance(tree, tuple):
        feature, threshold, low, high = tree
        tree = low if row[FEATURES.index(feature)] <= threshold else high
    return tree


@given(st.lists(TREES, min_size=1, max_size=5), st.lists(st.tuples(VALUES, VALUES, VALUES), min_size=1))
def test_a_forest_gives_what_walking_its_trees_gives(trees, rows):
    expected = [sum(walk(tree, row) for tree in trees) for row in rows]
    assert Forest(trees, FEATURES).log_odds(np.array(rows)).tolist() == expected
