import numpy as np
import pytest
from scipy.special import expit, softmax
from scipy.stats import gaussian_kde, multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from support import error, generated, timeline_of

import mllab
from mllab.figures.marks import Bounds
from mllab.model.view import model_view

X, Y = generated("mixture", balance=0.7)
FRESH = np.random.default_rng(0).uniform(-2, 2, (200, 2))


@pytest.mark.parametrize(("priors", "theirs"), [("sample", None), ("equal", [1 / 3] * 3)])
def test_gaussian_marginals_equal_scikit_learn(priors, theirs):
    expected = GaussianNB(priors=theirs, var_smoothing=0).fit(X, Y).predict_proba(FRESH)
    assert np.allclose(mllab.method("naive_bayes", priors=priors).fit(X, Y).probabilities(FRESH), expected)


def test_histogram_marginals_equal_scikit_learn():
    def bins(points):
        return np.clip((points - X.min(axis=0)) / np.ptp(X, axis=0) * 6, 0, 5).astype(int)

    expected = CategoricalNB(alpha=0.5, min_categories=6).fit(bins(X), Y).predict_proba(bins(FRESH))
    assert np.allclose(
        mllab.method("naive_bayes", marginals="histogram", bins=6).fit(X, Y).probabilities(FRESH), expected
    )


def test_parzen_marginals_equal_scipy():
    def log_density(own, at):
        return gaussian_kde(own, 1.06 * len(own) ** -0.2 * own.std() / own.std(ddof=1)).logpdf(at)

    logs = np.array([sum(log_density(X[k == Y, j], FRESH[:, j]) for j in (0, 1)) for k in range(3)]).T
    model = mllab.method("naive_bayes", marginals="parzen").fit(X, Y)
    assert np.allclose(model.probabilities(FRESH), softmax(logs + np.log(np.bincount(Y)), axis=1))


def test_costs_move_the_answer_and_not_the_probabilities():
    plain, wary = (mllab.method("naive_bayes", cost=cost).fit(X, Y) for cost in (1, 5))
    assert np.allclose(wary.probabilities(FRESH), plain.probabilities(FRESH))
    assert np.array_equal(wary.predict(FRESH), (plain.probabilities(FRESH) * [5, 1, 1]).argmax(axis=1))


@pytest.mark.parametrize("marginals", ["gaussian", "histogram", "parzen"])
def test_new_objects_resemble_their_class(marginals):
    points, y = generated("blobs", 4000)
    invented = model_view(mllab.method("naive_bayes", marginals=marginals, samples=500).fit(points, y).model).invented
    for k, objects in enumerate(invented):
        assert np.allclose(objects.mean(axis=0), points[y == k].mean(axis=0), atol=0.15)
        assert np.allclose(objects.std(axis=0), points[y == k].std(axis=0), atol=0.15)


def test_one_object_at_a_time_equals_the_batch_posterior():
    points, y = generated("plane", 30)
    timeline = timeline_of(mllab.method("bayes_linear", task="regress", prior=2, noise=0.4), points, y)
    design, mean, covariance = np.column_stack([np.ones(30), points]), np.zeros(3), 4 * np.eye(3)
    for step, i in enumerate(timeline.last.order, start=1):
        gain = covariance @ design[i] / (0.16 + design[i] @ covariance @ design[i])
        mean, covariance = mean + gain * (y[i] - design[i] @ mean), covariance - np.outer(gain, design[i] @ covariance)
        posterior = timeline.at(step).posterior
        assert np.allclose(posterior.mean, mean)
        assert np.allclose(posterior.root @ posterior.root.T, covariance)
    assert np.allclose(covariance, np.linalg.inv(design.T @ design / 0.16 + np.eye(3) / 4))
    assert posterior.log_evidence == pytest.approx(
        multivariate_normal.logpdf(y, cov=4 * design @ design.T + 0.16 * np.eye(30))
    )


def test_auto_maximises_the_evidence_and_the_band_holds_95_percent():
    data, (fresh, y) = generated("polynomial", 300), generated("polynomial", 4000, seed=1)
    fitted = mllab.method("bayes_linear", task="regress", degree=3, prior="auto").fit(*data)
    model = fitted.model
    for prior, noise in ((1.3, 1), (0.7, 1), (1, 1.1), (1, 0.9)):
        assert (
            model.observations.posterior(300, model.prior * prior, model.noise * noise).log_evidence
            < model.posterior.log_evidence
        )
    assert np.mean(np.abs(fitted.predict(fresh) - y) < model_view(model).tube(fresh).upper) == pytest.approx(
        0.95, abs=0.025
    )


def test_laplaces_approximation_against_scikit_learn_and_quadrature():
    points, y = generated("moons", 150, noise=0.9)
    x, design = points[:, 1:], np.column_stack([np.ones(150), points[:, 1]])
    fitted = mllab.method("bayes_linear", prior=2).fit(x, y)
    posterior = fitted.model.posterior
    assert np.allclose(posterior.mean, LogisticRegression(C=4, fit_intercept=False, tol=1e-10).fit(design, y).coef_[0])
    grid = np.stack(np.meshgrid(*[np.linspace(-4, 4, 161)] * 2), axis=-1).reshape(-1, 2)
    joint = expit((grid @ design.T) * (2 * y - 1)).prod(axis=1) * multivariate_normal.pdf(grid, cov=4 * np.eye(2))
    assert posterior.log_evidence == pytest.approx(np.log(joint.sum() * 0.05**2), abs=0.03)
    assert np.allclose(posterior.root @ posterior.root.T, np.cov(grid.T, aweights=joint, ddof=0), atol=0.003)
    assert np.allclose(fitted.probabilities(x)[:, 1], expit(design @ grid.T) @ joint / joint.sum(), atol=0.015)


def test_with_many_classes_the_posterior_that_is_shown_narrows():
    timeline = timeline_of(mllab.method("bayes_linear"), X, Y)
    early, late = (np.linalg.norm(model.identified(model.posterior.root)) for model in (timeline.at(15), timeline.last))
    assert late < early / 2


@pytest.mark.parametrize("shrinkage", [0, 0.4])
@pytest.mark.parametrize(
    ("id", "peer"), [("fisher", LinearDiscriminantAnalysis), ("quadratic", QuadraticDiscriminantAnalysis)]
)
def test_discriminants_equal_scikit_learn(id, peer, shrinkage):
    expected = peer(solver="eigen", shrinkage=shrinkage).fit(X, Y).predict_proba(FRESH)
    assert np.allclose(mllab.method(id, shrinkage=shrinkage).fit(X, Y).probabilities(FRESH), expected)


def test_fishers_direction_has_the_largest_ratio_of_variances():
    def ratio(direction):
        along = X @ direction
        within = sum(along[k == Y].var() * np.mean(k == Y) for k in range(3))
        return along.var() / within - 1

    model, angles = mllab.method("fisher").fit(X, Y).model, np.linspace(0, np.pi, 200)
    assert model.separation == pytest.approx(ratio(model.direction))
    assert model.separation >= max(ratio([np.cos(angle), np.sin(angle)]) for angle in angles)


@pytest.mark.parametrize(("id", "expected"), [("fisher", 0.108), ("quadratic", 0.102)])
def test_discriminants_on_ripley(shared_data, id, expected):
    train, test = mllab.load(shared_data / "synth.tr"), mllab.load(shared_data / "synth.te")
    assert error(mllab.method(id).fit(train.X, train.y), test.X, test.y) == pytest.approx(expected)


def test_a_network_of_one_component_a_class_is_the_quadratic_discriminant():
    network = mllab.method("rbf_network", k=1, strength=0).fit(X, Y)
    assert np.allclose(network.scores(FRESH), mllab.method("quadratic").fit(X, Y).scores(FRESH))


def test_a_network_never_lowers_the_likelihood_of_the_classes():
    last = mllab.method("rbf_network", strength=0).fit(X, Y).model
    own = [last.at_step(step).class_log_densities(X)[np.arange(len(Y)), Y].sum() for step in range(last.step + 1)]
    assert (np.diff(own) >= -1e-9).all()
    assert own[0] < own[-1] == pytest.approx(last.objective(last.step))


GENERATIVE = [
    *((id, {"cost": 3}) for id in ("naive_bayes", "fisher", "quadratic", "rbf_network")),
    ("naive_bayes", {"marginals": "histogram"}),
    ("naive_bayes", {"marginals": "parzen"}),
    *((id, {"task": "density"}) for id in ("gaussian", "mixture", "parzen")),
    ("mixture", {"task": "cluster"}),
]


@pytest.mark.parametrize(("id", "settings"), GENERATIVE)
def test_a_generative_model_draws_from_its_own_density_and_flags_its_tail(id, settings):
    method = mllab.method(id, rarity=0.1, flag=True, samples=20, **settings)
    fitted, axis = method.fit(X, Y), np.linspace(-7, 7, 141)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    masses, new = np.exp(fitted.log_density(grid)) / 100, fitted.sample(5000, seed=1)
    assert masses.sum() == pytest.approx(1, abs=0.03)
    assert np.allclose(np.exp(fitted.model.log_density_on_grid(axis, axis)).ravel() / 100, masses)
    assert np.allclose(new.X.mean(axis=0), masses @ grid, atol=0.1)
    assert np.allclose(np.cov(new.X.T), np.cov(grid.T, aweights=masses), atol=0.15)
    assert fitted.atypical(new.X[:2500]).mean() == pytest.approx(0.1, abs=0.025)
    assert fitted.atypical([[30, 30]]).all()
    assert np.array_equal(fitted.sample(5, seed=2).X, fitted.sample(5, seed=2).X)
    assert fitted.sample(0).X.shape == (0, 2)
    if method.task == "density":
        assert new.y is None
    else:
        assert np.allclose(np.bincount(new.y) / 5000, fitted.probabilities(new.X).mean(axis=0), atol=0.02)
    window = Bounds(-4, 4, -3, 3)
    view = model_view(fitted.model)
    assert sum(len(mark.points) for mark in view.marks(window) if getattr(mark, "shape", "") == "star") == 20
    assert any(line.startswith("Atypical") for line in view.explain(np.array([9.0, 9]), window).lines)


def test_new_objects_bear_the_users_labels_and_bad_requests_get_a_sentence():
    fitted = mllab.method("quadratic").fit(X, np.array(["a", "b", "c"])[Y])
    assert set(fitted.sample(100).y) == {"a", "b", "c"}
    for arguments in ((-1,), (2.5,), (10**12,), (5, -1)):
        with pytest.raises(mllab.InputError, match="whole number"):
            fitted.sample(*arguments)
    with pytest.raises(mllab.InputError, match="generative"):
        mllab.method("knn").fit(X, Y).sample(5)
    with pytest.raises(mllab.InputError, match="generative"):
        mllab.method("knn").fit(X, Y).atypical(X)


def test_a_posterior_of_many_weights_is_the_same_by_either_factorisation(monkeypatch):
    def fitted():
        model = timeline_of(mllab.method("bayes_linear", degree=3), X, Y).last
        return model.scores(FRESH), model.posterior.root @ model.posterior.root.T, model.posterior.log_evidence

    by_eigenvectors = fitted()
    monkeypatch.setattr("mllab.schools.bayesianism.posterior._MANY_WEIGHTS", 0)
    assert all(np.allclose(*pair) for pair in zip(by_eigenvectors, fitted(), strict=True))


def test_a_posterior_of_very_many_weights_spares_its_curves():
    y = np.arange(30) % 15
    model = timeline_of(mllab.method("bayes_linear", degree=9), X[:30], y).last
    steps, staged = model.staged_scores(FRESH, 50)
    assert (len(steps), steps[0], steps[-1]) == (4, 0, 30)
    assert np.allclose(staged[-1], model.scores(FRESH))
    with pytest.raises(mllab.InputError, match="up to 800 weights"):
        model_view(model).panels()["Evidence"](None)


def test_too_many_weights_are_refused_at_once_with_advice_that_can_be_followed():
    with pytest.raises(mllab.InputError, match="Lower the degree"):
        mllab.method("bayes_linear", degree=13).fit(X[:30], np.arange(30) % 15)
