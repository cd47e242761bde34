"""A Gaussian process agrees with scikit-learn and with the Bayesian linear model, and its views with the model."""

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct, Matern, WhiteKernel
from support import generated

import mllab
from mllab.figures.figure import Focus
from mllab.model.view import model_view


def standardised(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


def process(**settings):
    return mllab.method("gaussian_process", **settings)


X, Y = generated("waves", 60)
X = standardised(X)
FRESH = np.random.default_rng(0).normal(size=(20, 2)) * 1.5
KERNELS = {"rbf": RBF(0.7), "matern": Matern(0.7, nu=1.5), "exponential": Matern(0.7, nu=0.5), "linear": DotProduct(1)}


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("step", [1, 9, 60])
def test_every_step_is_scikit_learns_posterior(kernel, step):
    y = 30 * Y + 100
    model = process(kernel=kernel, length=0.7, prior=40, noise=9).fit(X, y).model.at_step(step)
    seen = model.order[:step]
    peer = GaussianProcessRegressor(40**2 * KERNELS[kernel], alpha=81, optimizer=None).fit(X[seen], y[seen] - y.mean())
    mean, deviations = peer.predict(FRESH, return_std=True)
    assert np.allclose(model.scores(FRESH)[:, 0], mean + y.mean())
    assert np.allclose(model.deviations(FRESH), deviations)
    assert model.log_evidence == pytest.approx(peer.log_marginal_likelihood_value_)


@pytest.mark.parametrize("generator", ["sinc", "waves"])
@pytest.mark.parametrize("given", [{}, {"noise": 0.4}, {"prior": 0.5}, {"length": 0.3}])
def test_auto_finds_the_evidence_that_scikit_learn_finds(generator, given):
    x, y = generated(generator, 70)

    def part(kind, name, power):
        return kind(given[name] ** power, "fixed") if name in given else kind(0.3)

    kernel = part(ConstantKernel, "prior", 2) * part(RBF, "length", 1) + part(WhiteKernel, "noise", 2)
    peer = GaussianProcessRegressor(kernel).fit(standardised(x), y - y.mean())
    assert process(**given).fit(x, y).model.log_evidence == pytest.approx(peer.log_marginal_likelihood_value_, abs=0.02)


def test_the_linear_kernel_gives_the_bayesian_linear_model():
    y = Y - Y.mean()
    ours = process(kernel="linear", prior=0.6, noise=0.8).fit(X, y).model
    theirs = mllab.method("bayes_linear", task="regress", prior=0.6, noise=0.8).fit(X, y).model
    assert np.allclose(ours.scores(FRESH), theirs.scores(FRESH))
    assert np.allclose(model_view(ours).tube(FRESH).upper, model_view(theirs).tube(FRESH).upper)
    assert ours.log_evidence == pytest.approx(theirs.posterior.log_evidence)


def test_units_do_not_matter():
    units = np.array([1e-6, 1e7])
    moved = process().fit(X * units + 5 * units, 1e5 * Y + 1e7).predict(FRESH * units + 5 * units)
    assert np.allclose((moved - 1e7) / 1e5, process().fit(X, Y).predict(FRESH), atol=1e-4)


def test_a_fine_ripple_on_a_trend_is_not_taken_for_noise():
    rng = np.random.default_rng(0)
    x = rng.uniform(-3, 3, (200, 1))
    truth = x[:, 0] + 0.4 * np.sin(14 * x[:, 0])
    assert np.mean((process().fit(x, truth + rng.normal(0, 0.1, 200)).predict(x) - truth) ** 2) < 0.005


def test_the_motorcycle_data(shared_data):
    times, accelerations = np.loadtxt(shared_data / "mcycle.csv", delimiter=",", skiprows=1, usecols=(1, 2)).T
    answers = process().fit(times[:, None], accelerations).predict(times[:, None])
    assert 20 < np.sqrt(np.mean((answers - accelerations) ** 2)) < 23


def test_sampled_functions_have_the_posteriors_mean_and_covariance():
    model = process(length=0.7, prior=1, noise=0.3).fit(X, Y).model
    peer = GaussianProcessRegressor(RBF(0.7), alpha=0.09, optimizer=None).fit(X, Y - Y.mean())
    mean, covariance = peer.predict(FRESH, return_cov=True)
    functions = model.functions(FRESH, 20_000)
    assert np.allclose(functions.mean(axis=0), mean + Y.mean(), atol=0.03)
    assert np.allclose(np.cov(functions.T), covariance, atol=0.04)


@pytest.mark.parametrize("step", [1, 2, 60])
def test_the_worked_step_reaches_the_posterior(step):
    model = process().fit(X, 50 * Y).model.at_step(step)
    x = X[model.order[step - 1]][None]
    outcome = model_view(model).worked_step(Focus()).outcome
    assert outcome == pytest.approx([model.scores(x)[0, 0], model.deviations(x)[0] ** 2])


def test_the_evidence_curve_is_that_of_the_lengths_that_a_drag_sets():
    model = process().fit(X, 50 * Y).model
    figure = model_view(model).panels()["Evidence"](Focus())
    lengths, values = figure.numbers.values()
    assert values.max() == pytest.approx(model.log_evidence, abs=0.02)
    assert values[20] == pytest.approx(process(length=lengths[20]).fit(X, 50 * Y).model.log_evidence)
    dragged = figure.handle.dragged(process(), np.array([-1.0, 0.0]))
    assert dragged == process(length=0.1)
    assert figure.handle.reset(dragged) == process()


def test_too_many_objects_are_refused():
    with pytest.raises(mllab.InputError, match=r"up to 2,000 training points, .* there are 2,001\. Use fewer"):
        process().fit(*generated("sine", 2001))
