"""The impurities' terms, and the trees that are grown by them, agree with the textbook's formulas."""

import numpy as np
import pytest
from scipy import stats

import mllab
from mllab.criteria.impurity import entropy, gini, variance

TEXTBOOK = {
    "gini": lambda y: 1 - ((np.bincount(y) / len(y)) ** 2).sum(),
    "entropy": lambda y: stats.entropy(np.bincount(y), base=2),
    "variance": np.var,
}


def test_the_terms_add_up_to_the_size_times_the_impurity():
    y = np.array([0, 0, 0, 2, 2, 3, 0])
    counts = np.bincount(y)
    assert 7 + sum(gini(count, 7) for count in counts) == pytest.approx(7 * TEXTBOOK["gini"](y))
    assert sum(entropy(count, 7) for count in counts) == pytest.approx(7 * TEXTBOOK["entropy"](y))
    assert (y**2).sum() + variance(y.sum(), 7) == pytest.approx(7 * y.var())


@pytest.mark.parametrize("min_leaf", [1, 12])
@pytest.mark.parametrize("criterion", TEXTBOOK)
def test_the_first_split_gains_as_much_as_the_best_of_all(criterion, min_leaf):
    rng = np.random.default_rng(0)
    X = rng.integers(8, size=(40, 3)).astype(float)
    y = rng.integers(3, size=40)
    impurity = TEXTBOOK[criterion]
    sides = [column <= value for column in X.T for value in np.unique(column)]
    left_over = [
        left.mean() * impurity(y[left]) + (~left).mean() * impurity(y[~left])
        for left in sides
        if min_leaf <= left.sum() <= len(y) - min_leaf
    ]
    settings = {"task": "regress"} if criterion == "variance" else {"criterion": criterion}
    tree = mllab.method("tree", max_depth=1, min_leaf=min_leaf, **settings).fit(X, y).model.tree
    assert tree.gain[0] == pytest.approx(impurity(y) - min(left_over))
