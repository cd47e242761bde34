from itertools import combinations

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.stats import multivariate_normal
from sklearn.metrics import mutual_info_score
from support import error, generated

import mllab
from mllab.data.wide_generators import DEPENDENCE_PARENTS, WIDE_GENERATORS

WIDE = WIDE_GENERATORS[mllab.method("bayes_net").showcase]
X, Y = WIDE.make(np.random.default_rng(0), WIDE.size, 0.25)
every_kind = pytest.mark.parametrize("nodes", ["tables", "gaussian"])


@every_kind
def test_it_recovers_the_planted_tree_where_naive_bayes_is_blind(nodes):
    fitted, fresh = mllab.method("bayes_net", nodes=nodes).fit(X, Y), WIDE.make(np.random.default_rng(1), 600, 0.25)
    assert {edge.child: edge.parent for edge in fitted.model.edges} == dict(enumerate(DEPENDENCE_PARENTS, start=1))
    assert error(fitted, *fresh) < 0.12
    assert error(mllab.method("bayes_net", nodes=nodes, edges=0).fit(X, Y), *fresh) > 0.4


def test_the_tree_is_the_heaviest_spanning_tree_of_mutual_information():
    rng = np.random.default_rng(0)
    levels, y = rng.integers(3, size=(150, 6)), rng.integers(3, size=150)
    bits = np.zeros((6, 6))
    for i, j in combinations(range(6), 2):
        bits[i, j] = sum(np.mean(y == k) * mutual_info_score(*levels[y == k].T[[i, j]]) for k in range(3)) / np.log(2)
    peer = minimum_spanning_tree(-bits).todok()
    edges = mllab.method("bayes_net", bins=3).fit(levels, y).model.edges
    ours = {tuple(sorted(edge[:2])): -edge.information for edge in edges}
    assert ours == pytest.approx(dict(peer.items()))


def test_a_gaussian_edge_gives_each_class_its_full_covariance():
    points, y = generated("mixture")
    classes = [points[y == k] for k in range(3)]
    expected = [multivariate_normal(own.mean(axis=0), np.cov(own.T, bias=True)).logpdf(points) for own in classes]
    scores = mllab.method("bayes_net", nodes="gaussian").fit(points, y).scores(points)
    assert np.allclose(scores, np.transpose(expected) + np.log(1 / 3), atol=1e-4)


def test_each_gaussian_edge_raises_the_likelihood_by_its_information():
    last = mllab.method("bayes_net", nodes="gaussian").fit(X, Y).model
    likelihoods = [last.at_step(step).scores(X)[np.arange(len(Y)), Y].mean() for step in range(8)]
    assert np.allclose(np.diff(likelihoods) / np.log(2), [edge.information for edge in last.edges])


def test_the_tables_density_sums_to_one():
    points, y = generated("moons")
    fitted = mllab.method("bayes_net", bins=5).fit(points, y)
    cell = np.ptp(points, axis=0) / 5
    centres = points.min(axis=0) + cell * (np.array(list(np.ndindex(9, 9))) - 1.5)
    assert np.exp(fitted.log_density(centres)).sum() * cell.prod() == pytest.approx(1)


@every_kind
def test_new_objects_keep_each_classs_dependence(nodes):
    new, y = mllab.method("bayes_net", nodes=nodes, smoothing=0.1).fit(X, Y).sample(4000)
    for k in (0, 1):
        assert np.corrcoef(new[y == k].T)[2, 5] == pytest.approx(0.75 * (1 - 2 * k), abs=0.12)
