"""A model's short cuts give what its `scores` give. Those that have one are listed, so that none is lost unnoticed."""

import numpy as np
import pytest
from support import example_for

import mllab

GRIDDED = {
    *("parzen", "potentials", "svm", "kernel_descent", "svdd", "kmeans", "naive_bayes", "fisher", "quadratic"),
    *("bayes_net", "rbf_network", "gaussian", "mixture", "perceptron", "linear", "ranking", "semi_supervised", "pu"),
    *("gradient_boosting", "bagging", "forest", "eca", "vae", "gaussian_process"),
}
CUT = {"rules", "kora", "syndromes", "tree", "genetic_rules", "adaboost", "gradient_boosting"}
XS = np.linspace(-3, 3, 41)
YS = np.linspace(-2, 2.5, 29)


@pytest.mark.parametrize(("id", "task"), [(kind.id, task) for kind in mllab.methods() for task in kind.tasks])
def test_a_short_cut_gives_the_models_own_scores(id, task):
    X, y = example_for("regress" if task == "regress" else "classify")
    model = mllab.method(id, task=task).fit(X, y).model
    grid = np.stack(np.meshgrid(XS, YS), axis=-1).reshape(-1, 2)
    scores = model.scores(grid)

    fast = model.grid_scores(XS, YS)
    assert (fast is not None) == (id in GRIDDED)
    if fast is not None:
        assert np.allclose(fast.reshape(len(fast), -1).T, scores, atol=1e-5, equal_nan=True)

    assert (model.cuts(0) is not None) == (id in CUT)
    if id in CUT:
        cells = np.column_stack([np.searchsorted(np.sort(model.cuts(axis)), grid[:, axis]) for axis in (0, 1)])
        _, firsts, cell_of = np.unique(cells, axis=0, return_index=True, return_inverse=True)
        assert 1 < len(firsts) < len(grid)
        assert np.allclose(scores, scores[firsts][cell_of], equal_nan=True)
