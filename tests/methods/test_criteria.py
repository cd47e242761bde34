"""Losses, regularisers and gradients against their formulas, finite differences and brute force."""

import numpy as np
import pytest
from support import slopes

from mllab.criteria.activations import ACTIVATIONS
from mllab.criteria.features import FeatureMap
from mllab.criteria.kernels import LINEAR, POLYNOMIAL, RADIAL, Kernel
from mllab.criteria.losses import MARGIN_LOSSES, RESIDUAL_LOSSES, loss_term
from mllab.criteria.regularisers import L2, REGULARISERS, RFM, penalty_term, proximal
from mllab.criteria.risk import BINARY, RESIDUAL, RIVAL_SUM, SOFTMAX, WORST_RIVAL, Risk
from mllab.optimisers.descent import Descent
from mllab.optimisers.problem import Problem

Z = np.linspace(-4, 4, 57) + 0.013
SHAPE, MU = 0.7, 1.3
MARGIN_FORMULAS = {
    "logistic": np.log2(1 + np.exp(-Z)),
    "hinge": np.maximum(1 - Z, 0),
    "exponential": np.exp(-Z),
    "quadratic": (1 - Z) ** 2,
    "sigmoid": 2 / (1 + np.exp(Z)),
    "robust": np.log2(1 + np.maximum(1 - Z, 0) ** 2),
}
RESIDUAL_FORMULAS = {
    "quadratic": Z**2,
    "absolute": abs(Z),
    "quantile": np.where(Z < 0, -SHAPE * Z, (1 - SHAPE) * Z),
    "epsilon": np.maximum(abs(Z) - SHAPE, 0),
    "huber": np.where(abs(Z) < SHAPE, Z**2 / 2, SHAPE * (abs(Z) - SHAPE / 2)),
    "cauchy": SHAPE**2 / 2 * np.log(1 + Z**2 / SHAPE**2),
    "meshalkin": SHAPE * (1 - np.exp(-(Z**2) / SHAPE)),
}
PENALTY_FORMULAS = {
    "none": 0 * Z,
    "l2": Z**2,
    "l1": abs(Z),
    "l0": 1.0 * (Z != 0),
    "elastic_net": MU * abs(Z) + Z**2,
    "sfm": np.where(abs(Z) <= MU, 2 * MU * abs(Z), MU**2 + Z**2),
    "rfm": np.log(MU * Z**2 + 1),
}
TERMS = [
    *((loss_term, MARGIN_LOSSES[key].code, SHAPE, MARGIN_FORMULAS[key]) for key in MARGIN_LOSSES),
    *((loss_term, RESIDUAL_LOSSES[key].code, SHAPE, RESIDUAL_FORMULAS[key]) for key in RESIDUAL_LOSSES),
    *((penalty_term, REGULARISERS[key].code, MU, PENALTY_FORMULAS[key]) for key in REGULARISERS),
]
RISKS = [
    Risk(MARGIN_LOSSES["logistic"].code, SOFTMAX),
    *(Risk(loss.code, form) for loss in MARGIN_LOSSES.values() for form in (BINARY, RIVAL_SUM, WORST_RIVAL)),
    *(Risk(loss.code, RESIDUAL, SHAPE) for loss in RESIDUAL_LOSSES.values()),
]


@pytest.mark.parametrize(("term", "code", "shape", "expected"), TERMS)
def test_values_and_derivatives(term, code, shape, expected):
    assert np.allclose(term(code, Z, 0, shape, 0.0), expected)
    for blur in (0.0, 0.3):
        for order in (1, 2):
            difference = term(code, Z + 1e-6, order - 1, shape, blur) - term(code, Z - 1e-6, order - 1, shape, blur)
            assert np.allclose(term(code, Z, order, shape, blur), difference / 2e-6, atol=1e-6)


def test_every_margin_loss_passes_through_one_at_zero():
    assert [loss_term(loss.code, 0.0, 0, 0.0, 0.0) for loss in MARGIN_LOSSES.values()] == pytest.approx([1] * 6)


@pytest.mark.parametrize("name", [name for name, each in REGULARISERS.items() if each.kinked])
@pytest.mark.parametrize("amount", [0.05, 0.4, 2.0])
def test_proximal_steps_equal_brute_force(name, amount):
    code, grid = REGULARISERS[name].code, np.arange(-50_000, 50_001) / 1e4
    for w in Z[::2]:
        best = grid[np.argmin((grid - w) ** 2 / 2 + amount * penalty_term(code, grid, 0, MU, 0.0))]
        assert proximal(code, w, amount, MU) == pytest.approx(best, abs=1e-4 * (best != 0))


def random_problem(risk, hidden=(), **settings):
    rng, outputs = np.random.default_rng(0), 4 if risk.form >= SOFTMAX else 1
    y = rng.normal(size=12) if risk.form == RESIDUAL else rng.integers(max(outputs, 2), size=12)
    problem = Problem(rng.normal(size=(12, 3)), y, risk, (3, *hidden, outputs), **settings)
    return problem, rng.normal(size=len(problem.roles)) / 2


def assert_gradient(problem, weights):
    expected = slopes(lambda w: problem.criterion(w[None])[0], weights)
    assert np.allclose(Descent(problem).gradient(weights), expected, atol=1e-6)


@pytest.mark.parametrize("risk", RISKS)
def test_gradient_and_hessian_of_every_risk(risk):
    assert_gradient(*random_problem(risk, regulariser=RFM, tau=0.3, mu=MU))
    problem, weights = random_problem(risk)
    outputs, y = np.ascontiguousarray(problem.outputs(weights, problem.X))[:1], problem.y[:1]
    (gradient,), (hessian,) = risk.derivatives(outputs, y, 0.2)
    assert np.allclose(gradient, slopes(lambda at: risk.losses(at[None], y, 0.2)[0], outputs[0]), atol=1e-6)
    assert np.allclose(hessian, slopes(lambda at: risk.derivatives(at[None], y, 0.2)[0][0], outputs[0]), atol=1e-6)


@pytest.mark.parametrize("activation", ACTIVATIONS.values())
@pytest.mark.parametrize("risk", [RISKS[0], RISKS[1], RISKS[-3]])
def test_backpropagation(activation, risk):
    assert_gradient(*random_problem(risk, (5, 2), activation=activation, regulariser=L2, tau=0.1))


GRID = np.linspace(-2, 2, 7), np.linspace(-1, 3, 5)
GRID_POINTS = np.stack(np.meshgrid(*GRID), axis=-1).reshape(-1, 2)


@pytest.mark.parametrize("kind", ["raw", "polynomial", "chebyshev", "radial", "sine"])
def test_feature_maps_factor_by_axis(kind):
    rng = np.random.default_rng(0)
    features = FeatureMap.fitted(kind, 3, rng.normal(size=(20, 2)))
    weights = rng.normal(size=(1 + len(features.terms), 2))
    expected = weights[0] + features.apply(GRID_POINTS) @ weights[1:]
    assert np.allclose(features.on_grid(weights, *GRID).reshape(2, -1).T, expected)
    assert (
        len(set(features.names))
        == len(features.terms)
        == {"raw": 2, "polynomial": 9, "chebyshev": 9, "radial": 16, "sine": 24}[kind]
    )


@pytest.mark.parametrize(
    ("kernel", "metric", "settings"),
    [
        (Kernel(LINEAR), "linear", {}),
        (Kernel(POLYNOMIAL, 0.4, 1.5, 4), "poly", {"gamma": 0.4, "coef0": 1.5, "degree": 4}),
        (Kernel(POLYNOMIAL, 0.4, 0.0, 3), "poly", {"gamma": 0.4, "coef0": 0, "degree": 3}),
        (Kernel(RADIAL, 0.7), "rbf", {"gamma": 0.7}),
    ],
)
def test_kernels_equal_scikit_learn(kernel, metric, settings):
    from sklearn.metrics import pairwise_kernels

    centres, coefficients = np.random.default_rng(0).normal(size=(2, 9, 2))
    gram = pairwise_kernels(GRID_POINTS, centres, metric, **settings)
    assert np.allclose(kernel.gram(GRID_POINTS, centres), gram)
    assert np.allclose(kernel.on_grid(centres, coefficients, *GRID).reshape(2, -1).T, gram @ coefficients)
