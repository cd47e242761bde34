"""The workbench's optimisers against scikit-learn, SciPy and steps made by hand."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import ElasticNet, Lasso, LogisticRegression, QuantileRegressor, Ridge
from sklearn.svm import SVC, SVR
from support import generated, timeline_of

import mllab
from mllab.criteria.losses import ABSOLUTE, EPSILON, HINGE, MARGIN_LOSSES, QUANTILE, RESIDUAL_LOSSES
from mllab.model.view import method_view, weights_view

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 5)) + 1
VALUES = X @ [2, -1, 0, 0, 0.3] + RNG.normal(size=60) / 2
LABELS = (np.median(VALUES) < VALUES + RNG.normal(size=60)).astype(int)
THREE = np.digitize(VALUES + RNG.normal(size=60), [0.3, 2.2])
TAU = 0.05


def solved(y, **settings):
    task = "regress" if y is VALUES else "classify"
    return mllab.method("linear", task=task, **{"tau": TAU, **settings}).fit(X, y).model


def value(model, weights=None):
    return model.criterion((model.weights if weights is None else weights)[None])[0]


@pytest.mark.parametrize(
    ("y", "settings", "peer"),
    [
        (LABELS, {}, LogisticRegression(C=1 / (120 * TAU * np.log(2)), tol=1e-12)),
        (THREE, {}, LogisticRegression(C=1 / (120 * TAU * np.log(2)), tol=1e-12, max_iter=1000)),
        (LABELS, {"loss": "hinge"}, SVC(kernel="linear", C=1 / (120 * TAU), tol=1e-10)),
        (VALUES, {}, Ridge(60 * TAU)),
        (VALUES, {"regulariser": "l1", "tau": 0.2}, Lasso(0.1, tol=1e-14)),
        (VALUES, {"regulariser": "elastic_net", "mu": 4}, ElasticNet(3 * TAU, l1_ratio=2 / 3, tol=1e-14)),
        (
            VALUES,
            {"loss": "quantile", "quantile": 0.8, "regulariser": "l1"},
            QuantileRegressor(quantile=0.8, alpha=TAU),
        ),
        (VALUES, {"loss": "absolute", "regulariser": "none"}, QuantileRegressor(alpha=0)),
        (VALUES, {"loss": "epsilon"}, SVR(kernel="linear", C=1 / (120 * TAU), epsilon=0.3, tol=1e-10)),
    ],
)
def test_exact_reaches_scikit_learns_optimum(y, settings, peer):
    model, peer = solved(y, **settings), peer.fit(X, y)
    theirs = np.vstack([peer.intercept_, np.atleast_2d(peer.coef_).T])
    assert value(model) == pytest.approx(value(model, theirs.ravel()), abs=1e-6)
    assert np.allclose(model.matrix[1:], theirs[1:], atol=1e-4)
    assert np.array_equal(model.matrix[1:] == 0, theirs[1:] == 0)


def scipy_optimum(model, name, mu=1.0):
    """Every convex criterion as a smooth one with linear constraints, which bound its kinks by extra variables."""
    problem, count = model.problem, len(model.weights)
    outputs, kinked_loss = problem.sizes[1], model.risk.loss in (HINGE, ABSOLUTE, QUANTILE, EPSILON)
    design = np.kron(np.column_stack([np.ones(60), X]), np.eye(outputs)).reshape(60, outputs, count)
    y, shape = problem.y, model.risk.shape
    # Each loss term is the largest of some lines in the weights: (slopes, offsets).
    if outputs > 1:
        rivals = [[design[i, y[i]] - design[i, k] for k in range(3) if k != y[i]] for i in range(60)]
        rivals = [[row] for rows in rivals for row in rows] if model.risk.form == 3 else rivals
        terms = [[(0 * rows[0], 0), *((-row, 1) for row in rows)] for rows in rivals]
    elif y is VALUES or y.dtype == float:
        up, down, gap = {ABSOLUTE: (1, 1, 0), QUANTILE: (1 - shape, shape, 0)}.get(model.risk.loss, (1, 1, shape))
        terms = [
            [(0 * f, 0), (up * f, -up * t - gap), (-down * f, down * t - gap)]
            for (f,), t in zip(design, y, strict=True)
        ]
    else:
        terms = [[(0 * f, 0), (-(2 * t - 1) * f, 1)] for (f,), t in zip(design, y, strict=True)]
    terms = terms if kinked_loss else []
    losses, penalised = len(terms), np.eye(count)[outputs:]
    terms += [[(row, 0), (-row, 0)] for row in penalised]
    lines = [
        (np.append(-slope, np.eye(len(terms))[t]), offset) for t, term in enumerate(terms) for slope, offset in term
    ]
    A, b = np.array([line for line, _ in lines]), np.array([offset for _, offset in lines])

    def criterion(z):
        w, bounds, sizes = z[:count], z[count : count + losses], z[count + losses :]
        penalty = {
            "none": 0,
            "l2": w[outputs:] @ w[outputs:],
            "l1": sizes.sum(),
            "elastic_net": mu * sizes.sum() + w[outputs:] @ w[outputs:],
            "sfm": 2 * mu * sizes.sum() + (np.maximum(sizes - mu, 0) ** 2).sum(),
        }[name]
        return (bounds.sum() / 60 if kinked_loss else problem.mean_loss(w)) + TAU * penalty

    constraint = {"type": "ineq", "fun": lambda z: A @ z - b, "jac": lambda z: A}
    start = np.append(np.zeros(count), np.full(len(terms), 10.0))
    return minimize(
        criterion, start, method="SLSQP", constraints=constraint, options={"ftol": 1e-13, "maxiter": 500}
    ).fun


CONVEX = [
    *((LABELS, {"loss": key}) for key, loss in MARGIN_LOSSES.items() if loss.convex),
    *((VALUES, {"loss": key}) for key, loss in RESIDUAL_LOSSES.items() if loss.convex),
    (THREE, {}),
    (THREE, {"loss": "exponential"}),
    (THREE, {"loss": "hinge", "multiclass": "rival_sum"}),
    (THREE, {"loss": "hinge", "multiclass": "worst_rival"}),
]


@pytest.mark.parametrize(("y", "settings"), CONVEX)
@pytest.mark.parametrize("regulariser", ["none", "l2", "l1", "elastic_net", "sfm"])
def test_exact_reaches_scipys_optimum(y, settings, regulariser):
    model = solved(y, regulariser=regulariser, **settings)
    assert value(model) == pytest.approx(scipy_optimum(model, regulariser), abs=1e-6)


@pytest.mark.parametrize(
    ("y", "settings"),
    [
        *((LABELS, {"loss": loss}) for loss in ("sigmoid", "robust")),
        *((VALUES, {"loss": loss}) for loss in ("cauchy", "meshalkin")),
        (VALUES, {"regulariser": "rfm", "mu": 30}),
    ],
)
def test_exact_finds_a_local_optimum_where_the_card_says_so(y, settings):
    model = solved(y, **settings)
    nearby = model.weights + np.random.default_rng(1).normal(size=(200, 6)) * 1e-3
    assert model.criterion(nearby).min() > value(model)
    task = "regress" if y is VALUES else "classify"
    assert "local" in method_view(mllab.method("linear", task=task, tau=TAU, **settings)).card(2 * (y is LABELS)).note


@pytest.mark.parametrize("tau", [0.001, 0.05, 0.5, 10])
def test_l0_finds_the_best_subset(tau):
    def best_with(subset):
        design = np.column_stack([np.ones(60), X[:, subset]])
        return np.linalg.lstsq(design, VALUES)[1][0] / 60 + tau * len(subset)

    brute_force = min(best_with(list(subset)) for size in range(6) for subset in combinations(range(5), size))
    assert value(solved(VALUES, regulariser="l0", tau=tau)) == pytest.approx(brute_force)


def test_newton_solves_least_squares_in_one_step():
    model = solved(VALUES, optimiser="newton")
    assert model.step == 1
    assert np.allclose(model.weights[1:], Ridge(60 * TAU).fit(X, VALUES).coef_)


@pytest.mark.parametrize("optimiser", ["gd", "momentum", "adam"])
@pytest.mark.parametrize("regulariser", ["l2", "l1", "sfm"])
def test_gradient_methods_reach_the_same_optimum_and_its_zeros(optimiser, regulariser):
    settings = {"regulariser": regulariser, "tau": 0.2}
    best = solved(VALUES, **settings)
    model = solved(VALUES, optimiser=optimiser, batch=60, rate=0.05, steps=6000, schedule="inverse_sqrt", **settings)
    assert value(model) == pytest.approx(value(best), abs=1e-4)
    assert np.array_equal(model.weights == 0, best.weights == 0)


@pytest.mark.parametrize("optimiser", ["gd", "sgd", "momentum", "adam"])
def test_steps_equal_the_textbooks(optimiser):
    method = mllab.method("linear", optimiser=optimiser, tau=TAU, batch=3, steps=25, start=[0.5] * 6)
    timeline = timeline_of(method.changed("rate", 0.3, step=10), X, LABELS)
    design, signs = np.column_stack([np.ones(60), X]), 2 * LABELS - 1
    w, mean, square = np.full(6, 0.5), np.zeros(6), np.zeros(6)
    for t in range(1, 26):
        batch = np.arange(60) if optimiser == "gd" else weights_view(timeline.last).objects_used(t, t)[0]
        chance = 1 / (1 + np.exp(signs[batch] * (design[batch] @ w)))
        gradient = -(chance * signs[batch]) @ design[batch] / len(batch) / np.log(2) + 2 * TAU * np.append(0, w[1:])
        rate = 0.1 if t <= 10 else 0.3
        if optimiser == "adam":
            mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
            w = w - rate * mean / (1 - 0.9**t) / (np.sqrt(square / (1 - 0.999**t)) + 1e-8)
        else:
            mean = 0.9 * mean * (optimiser == "momentum") - rate * gradient
            w = w + mean
        assert np.allclose(weights_view(timeline.last).step_details(t)[1], gradient)
        assert np.allclose(timeline.at(t).weights, w)


@pytest.mark.parametrize("optimiser", ["sgd", "momentum", "adam"])
def test_a_proximal_step_follows_each_rule_at_that_rules_own_rate(optimiser):
    method = mllab.method("linear", optimiser=optimiser, regulariser="l1", tau=0.2, batch=60, steps=40)
    timeline = timeline_of(method, X, LABELS)
    design = np.column_stack([np.ones(60), X])
    signs = 2 * LABELS - 1
    w, mean, square, last_move = np.zeros((4, 6))
    for t in range(1, 41):
        gradient = -(signs / (1 + np.exp(signs * (design @ w)))) @ design / 60 / np.log(2)
        mean = 0.9 * mean + 0.1 * gradient
        square = 0.999 * square + 0.001 * gradient**2
        rate = 0.1 / (np.sqrt(square / (1 - 0.999**t)) + 1e-8) if optimiser == "adam" else 0.1
        moved = w - rate * (mean / (1 - 0.9**t) if optimiser == "adam" else gradient)
        if optimiser == "momentum":
            moved += 0.9 * last_move
        shrunk = np.sign(moved) * np.maximum(np.abs(moved) - rate * 0.2 * (np.arange(6) > 0), 0)
        last_move = shrunk - w
        w = shrunk
        assert np.allclose(timeline.at(t).weights, w)
    assert 0 < np.count_nonzero(timeline.last.weights[1:]) < 5


@pytest.mark.parametrize("optimiser", ["sgd", "adam"])
def test_a_long_run_is_thinned_and_any_step_is_replayed(optimiser):
    method = mllab.method("linear", optimiser=optimiser, batch=2, steps=300_000)
    timeline = timeline_of(method, X, LABELS)
    assert len(timeline.last.trail.steps) <= 3000
    for step in (77_777, 299_999):
        assert np.array_equal(timeline.at(step).weights, replace(method, steps=step).fit(X, LABELS).model.weights)


def test_a_diverging_run_stops_at_its_last_finite_step():
    last = timeline_of(mllab.method("linear", task="regress", optimiser="gd", rate=3), X, VALUES).last
    assert 0 < last.step < 1000
    assert np.isfinite(last.scores(X)).all()
    assert f"step {last.step}" in last.failure
    assert not last.at_step(last.step - 1).failure


def test_without_an_intercept_the_line_passes_through_the_origin():
    model = solved(VALUES, intercept=False, tau=0)
    assert np.allclose(model.weights, [0, *np.linalg.lstsq(X, VALUES)[0]])


def test_robust_losses_ignore_outliers():
    (x, y), (fresh, truth) = generated("line", outliers=0.25), generated("line", noise=0)
    errors = {
        loss: np.mean((mllab.method("linear", task="regress", loss=loss).fit(x, y).predict(fresh) - truth) ** 2)
        for loss in ("quadratic", "cauchy", "meshalkin")
    }
    assert max(errors["cauchy"], errors["meshalkin"]) < 0.02 < 0.3 < errors["quadratic"]


@pytest.mark.parametrize(
    "settings",
    [
        {"loss": "hinge", "optimiser": "newton"},
        {"regulariser": "l1", "optimiser": "newton"},
        {"loss": "hinge", "multiclass": "softmax"},
    ],
)
def test_senseless_combinations_are_refused_with_the_reason(settings):
    with pytest.raises(mllab.InputError, match=r"kink|Softmax"):
        mllab.method("linear", **settings)


def test_chebyshev_features_span_the_polynomials():
    x, y = generated("waves")
    plain, orthogonal = (
        mllab.method("linear", task="regress", features=kind, degree=5) for kind in ("polynomial", "chebyshev")
    )
    assert np.allclose(plain.fit(x, y).predict(x), orthogonal.fit(x, y).predict(x))


@pytest.mark.parametrize("degree", [3, 6, 10])
def test_l0_keeps_a_few_good_terms_among_many(degree):
    x, y = generated("circles", 200)
    model = mllab.method("linear", regulariser="l0", tau=0.06, degree=degree).fit(x, y)
    assert np.mean(model.predict(x) != y) < 0.05
    assert np.count_nonzero(model.model.weights[1:]) <= 3
