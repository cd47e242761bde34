import numpy as np
import pytest
from scipy.special import softmax
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KernelDensity, KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import SVC, SVR
from support import generated, timeline_of

import mllab
from mllab.model.view import method_view, model_view
from mllab.optimisers import kernel_cache

X, Y = generated("mixture", noise=0.5)
MOONS = generated("moons", 200, noise=0.5)
WAVES = generated("waves")
FRESH = np.random.default_rng(0).uniform(-3, 3, (2000, 2))


@pytest.mark.parametrize("k", [1, 4, 15])
@pytest.mark.parametrize(
    "settings", [{}, {"weights": "distance"}, {"p": 1}, {"p": 3}, {"metric": "chebyshev", "weights": "distance"}]
)
def test_knn_equals_scikit_learn(k, settings):
    at = np.vstack([FRESH[:300], X[:5]])
    if "metric" in settings:
        at = at[:300]
    ours, theirs = mllab.method("knn", k=k, **settings).fit(X, Y), KNeighborsClassifier(k, **settings).fit(X, Y)
    assert np.allclose(ours.probabilities(at), theirs.predict_proba(at))
    assert np.array_equal(ours.predict(at), theirs.predict(at))
    values = mllab.method("knn", task="regress", k=k, **settings).fit(*WAVES).predict(at)
    assert np.allclose(values, KNeighborsRegressor(k, **settings).fit(*WAVES).predict(at))


def test_leave_one_out_equals_scikit_learn_and_chooses_k():
    model = mllab.method("knn", k="auto").fit(X[::2], Y[::2]).model
    ks, errors = model.leave_one_out
    for k, error in list(zip(ks, errors, strict=True))[:6:2]:
        assert 1 - error == pytest.approx(
            cross_val_score(KNeighborsClassifier(k), X[::2], Y[::2], cv=LeaveOneOut()).mean()
        )
    assert model.k == ks[errors.argmin()]


def test_no_island_of_1nn_goes_missing():
    rng = np.random.default_rng(0)
    points, y = rng.uniform(0, 1, (3000, 2)), rng.random(3000) < 0.02
    model, axis = mllab.method("knn", k=1).fit(points, y), np.linspace(0, 1, 257)
    live, exact = (mllab.decision_map(model, axis, axis, exact=exact).labels for exact in (False, True))
    columns, rows = np.rint(points * 256).astype(int).T
    assert np.array_equal(live[rows, columns], exact[rows, columns])
    assert np.mean(live == exact) >= 0.998


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("gaussian", "gaussian"), ("epanechnikov", "epanechnikov"), ("triangular", "linear"), ("rectangular", "tophat")],
)
def test_parzen_equals_densities_by_scikit_learn(ours, theirs):
    at = X[::3] + 0.1
    logs = [KernelDensity(bandwidth=0.8, kernel=theirs).fit(X[k == Y]).score_samples(at) for k in range(3)]
    expected = softmax(np.array(logs).T + np.log(np.bincount(Y)), axis=1)
    assert np.allclose(mllab.method("parzen", kernel=ours, h=0.8).fit(X, Y).probabilities(at), expected, atol=1e-6)


def test_nadaraya_watson_with_a_variable_quartic_window():
    model = mllab.method("parzen", task="regress", kernel="quartic", width="variable", k=7).fit(*WAVES)
    for x in FRESH[:20]:
        distances = np.linalg.norm(WAVES[0] - x, axis=1)
        weights = np.maximum(1 - (distances / np.sort(distances)[7]) ** 2, 0) ** 2
        assert model.predict([x])[0] == pytest.approx(weights @ WAVES[1] / weights.sum())


def test_an_empty_window_has_no_answer_and_the_commonest_class_stands_in():
    model = mllab.method("parzen", kernel="rectangular", h=1).fit(
        [[0, 0], [5, 0], [5, 1]], ["rare", "common", "common"]
    )
    answers = mllab.decision_map(model, [0, 2.5], [0])
    assert answers.labels.tolist() == [["rare", "common"]]
    assert answers.answered.tolist() == [[True, False]]
    assert model.predict([[2.5, 0]]).tolist() == ["common"]


@pytest.mark.parametrize("h", [1e-4, 0.03, 0.06])
def test_a_narrow_gaussian_window_does_not_underflow(h):
    axis = np.linspace(-4, 4, 90)
    model = mllab.method("parzen", h=h).fit(X, Y)
    narrow, nearest = mllab.decision_map(model, axis, axis), mllab.method("knn", k=1).fit(X, Y)
    assert narrow.answered.all()
    assert np.mean(narrow.labels == mllab.decision_map(nearest, axis, axis).labels) > 0.99


KERNELS = [
    {"kernel": "linear"},
    {"kernel": "poly", "gamma": 0.5, "coef0": 1.0, "degree": 3},
    {"kernel": "rbf", "gamma": 0.7},
]


def libsvm_dual(peer, targets):
    beta, support = peer.dual_coef_[0], peer.support_vectors_
    return beta @ targets - beta @ (peer._decision_function(support) - peer.intercept_) / 2


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("C", [0.05, 1, 30])
def test_svm_agrees_with_libsvm(kernel, C):
    ours, peer = mllab.method("svm", C=C, **kernel).fit(*MOONS), SVC(C=C, tol=1e-6, **kernel).fit(*MOONS)
    model = ours.model
    assert model.dual_objective(model.step) == pytest.approx(libsvm_dual(peer, np.sign(peer.dual_coef_[0])), rel=1e-4)
    assert np.mean(ours.predict(FRESH) == peer.predict(FRESH)) >= 0.995
    _, primal, dual = model_view(model).objectives(20)
    assert (np.diff(dual) > 0).all()
    assert (primal >= dual - 1e-9).all()
    assert primal[-1] - dual[-1] < 2e-3 * dual[-1]
    assert not model_view(model).violations(model.machine(0)).any()
    assert model_view(model.at_step(2)).violations(model.at_step(2).machine(0)).any()


@pytest.mark.parametrize("kernel", KERNELS)
def test_support_vector_regression_agrees_with_libsvm(kernel):
    ours = mllab.method("svm", task="regress", C=2, epsilon=0.2, tolerance=1e-6, **kernel).fit(*WAVES)
    peer = SVR(C=2, epsilon=0.2, tol=1e-6, **kernel).fit(*WAVES)
    expected = libsvm_dual(peer, WAVES[1][peer.support_] - 0.2 * np.sign(peer.dual_coef_[0]))
    assert ours.model.dual_objective(ours.model.step) == pytest.approx(expected, rel=1e-5)
    assert np.allclose(ours.predict(FRESH), peer.predict(FRESH), atol=5e-3)


def test_svm_runs_each_class_against_the_rest():
    peer = OneVsRestClassifier(SVC(gamma=0.7)).fit(X, Y)
    assert np.mean(mllab.method("svm", gamma=0.7).fit(X, Y).predict(FRESH) == peer.predict(FRESH)) >= 0.995


def test_a_hard_margin_is_half_the_distance_between_the_classes():
    model = (
        mllab.method("svm", kernel="linear", margin="hard").fit([[0, 0], [-1, 2], [3, 4], [5, 5]], [0, 0, 1, 1]).model
    )
    assert 2 / model.machine(0).squared_norm ** 0.5 == pytest.approx(np.hypot(4, 2), rel=1e-3)


def test_a_small_row_cache_changes_nothing(monkeypatch):
    expected = mllab.method("svm").fit(*MOONS).scores(FRESH)
    monkeypatch.setattr(kernel_cache, "_NUMBERS_CACHED", 1)
    assert np.array_equal(mllab.method("svm").fit(*MOONS).scores(FRESH), expected)


@pytest.mark.parametrize("optimiser", ["gd", "sgd", "momentum"])
@pytest.mark.parametrize(("task", "data"), [("classify", MOONS), ("classify", (X, Y)), ("regress", WAVES)])
def test_kernel_descent_equals_linear_on_the_explicit_features(optimiser, task, data):
    def explicit(points):
        a, b = points.T * 0.2**0.5
        return np.column_stack([np.ones(len(a)), 2**0.5 * a, 2**0.5 * b, a * a, 2**0.5 * a * b, b * b])

    shared = {"task": task, "optimiser": optimiser, "rate": 0.01, "tau": 0.03, "steps": 40}
    dual = timeline_of(mllab.method("kernel_descent", kernel="poly", degree=2, gamma=0.2, **shared), *data)
    primal = timeline_of(mllab.method("linear", **shared), explicit(data[0]), data[1])
    for step in range(41):
        ours, theirs = dual.at(step), primal.at(step)
        assert np.allclose(ours.scores(FRESH[:50]), theirs.scores(explicit(FRESH[:50])))
        assert np.allclose(ours.criterion(ours.weights[None]), theirs.criterion(theirs.weights[None]))


def test_the_card_of_a_hard_margin_promises_no_bound_support_vectors():
    assert "α = C" in method_view(mllab.method("svm")).card(2).note
    assert "α = C" not in method_view(mllab.method("svm", margin="hard")).card(2).note
