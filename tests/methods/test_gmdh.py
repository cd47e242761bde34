from itertools import combinations

import numpy as np
import pytest
from support import generated, timeline_of

import mllab

RNG = np.random.default_rng(0)
X = RNG.uniform(-1, 1, (200, 2))
X[:2] = [[-1, -1], [1, 1]]


def test_the_combinatorial_form_recovers_a_planted_formula():
    y = 3 + 2 * X[:, 0] * X[:, 1] - X[:, 1] ** 3
    model = mllab.method("gmdh", task="regress", form="combinatorial").fit(X, y).model
    (neuron,) = model.surviving[0].values()
    assert [model.pool.names[j] for j in neuron.inputs] == ["u₁u₂", "u₂³"]
    assert np.allclose(neuron.coefficients[1:] * np.ptp(y) / 2, [2, -1])


@pytest.mark.parametrize("criterion", ["regularity", "cross_validation", "consistency"])
def test_the_multilayer_form_recovers_a_planted_formula(criterion):
    y = 1 + X[:, 0] ** 2 * X[:, 1] - 2 * X[:, 1] ** 2
    fitted = mllab.method("gmdh", task="regress", criterion=criterion).fit(X[:150], y[:150])
    assert len(fitted.model.surviving[0]) == 1
    assert np.allclose(fitted.predict(X[150:]), y[150:], atol=1e-6)


def test_layers_build_a_degree_that_the_pool_lacks():
    y = (X[:, 0] ** 2 - X[:, 1]) ** 2 * X[:, 1]
    errors = [
        np.mean((mllab.method("gmdh", task="regress", degree=2, layers=layers).fit(X, y).predict(X) - y) ** 2)
        for layers in (1, 6)
    ]
    assert errors[1] < errors[0] / 4


@pytest.mark.parametrize("criterion", ["regularity", "cross_validation", "consistency"])
def test_the_first_layer_equals_brute_force(criterion):
    points, labels = generated("moons")
    model = mllab.method("gmdh", criterion=criterion, layers=1, degree=2).fit(points, labels).model
    pool, b, y = model.pool.apply(points).T, model.control, 2.0 * labels - 1
    values = []
    for p, q in combinations(pool, 2):
        terms = np.column_stack([p * 0 + 1, p, q, p * q, p * p, q * q])
        by_a, by_b = (np.clip(terms @ np.linalg.lstsq(terms[part], y[part])[0], -1.2, 1.2) for part in (~b, b))
        squares = {
            "regularity": (by_a - y)[b] ** 2,
            "cross_validation": (np.where(b, by_a, by_b) - y) ** 2,
            "consistency": (by_a - by_b) ** 2,
        }
        values.append(squares[criterion].mean())
    assert np.allclose([neuron.outer for neuron in model.networks[0]], sorted(values)[:5], rtol=1e-5)


def test_noise_immunity_prefers_few_terms():
    y = X[:, 0] + RNG.normal(size=200) / 10
    model = mllab.method("gmdh", task="regress", form="combinatorial", criterion="noise_immunity").fit(X, y).model
    outer = [neuron.outer for neuron in model.networks[0]]
    assert (np.diff(outer) > 0).all()


def test_the_answer_comes_from_the_layer_with_the_least_control_error():
    points, labels = generated("blobs", 40, noise=0.8)
    timeline = timeline_of(mllab.method("gmdh", layers=8), points, labels)
    last, b = timeline.last, timeline.last.control
    assert last.losses(last.scores(points[b]), labels[b]).mean() == pytest.approx(
        min(n.outer for n in last.networks[0])
    )
