"""The Likelihood view draws SciPy's laws, and the fit that it shows is the one of maximum likelihood."""

from contextlib import suppress

import numpy as np
import pytest
from scipy import optimize, special, stats
from support import generated
from test_awkward_data import DOUBTFUL

import mllab
from mllab.base.words import number
from mllab.figures.figure import Focus
from mllab.figures.marks import Line, Text
from mllab.model.view import model_view

LAWS = {
    "quadratic": ("line", lambda y, g: stats.norm.logpdf(y, g, np.sqrt(np.mean((y - g) ** 2)))),
    "absolute": ("plane", lambda y, g: stats.laplace.logpdf(y, g, np.mean(np.abs(y - g)))),
    "poisson": ("counts", lambda y, g: stats.poisson.logpmf(y, np.exp(g))),
    "logistic": ("moons", lambda y, g: stats.bernoulli.logpmf(y, special.expit(g))),
}


def fitted(loss, X, y, **settings):
    task = "classify" if loss == "logistic" else "regress"
    return mllab.method("linear", task=task, loss=loss, tau=0, **settings).fit(X, y).model


def figure_of(model, **focus):
    return model_view(model).panels()["Likelihood"](Focus(**focus))


@pytest.mark.parametrize("loss", LAWS)
def test_the_least_loss_is_the_greatest_likelihood(loss):
    generator, log_p = LAWS[loss]
    X, y = generated(generator, 80)
    y = np.unique(y, return_inverse=True)[1] if loss == "logistic" else y
    model = fitted(loss, X, y)

    def minus_log_likelihood(w):
        return -log_p(y, w[0] + X @ w[1:]).mean()

    figure = figure_of(model, picked=7)
    expected = log_p(y, model.weights[0] + X @ model.weights[1:])
    assert np.allclose(figure.numbers["ln p"], expected)
    best = optimize.minimize(minus_log_likelihood, np.zeros(len(model.weights)), method="Powell")
    assert -expected.mean() <= best.fun + 1e-9
    assert f"= {number(-expected.mean())}." in figure.caption

    bars = [mark.points for mark in figure.marks if isinstance(mark, Line) and mark.ink == "accent"]
    owners = [np.flatnonzero((figure.spots.points == bar[0]).all(axis=1))[0] for bar in bars]
    scales = [(bar[1, 0] - bar[0, 0]) / np.exp(expected[i]) for bar, i in zip(bars, owners, strict=True)]
    assert owners[0] == 7
    assert len(bars) >= 3
    assert np.allclose(scales, scales[0])
    assert next(mark.text for mark in figure.marks if isinstance(mark, Text)) == number(np.exp(expected[7]))


@pytest.mark.parametrize("loss", LAWS)
def test_awkward_data_gives_a_finite_picture_or_a_sentence(loss):
    drawn = 0
    for X, y in DOUBTFUL.values():
        with suppress(mllab.InputError):
            model = fitted(loss, X, y)
            for figure in figure_of(model.at_step(0)), figure_of(model, picked=0):
                assert np.isfinite(figure.window).all()
                assert (figure.window.size > 0).all()
                assert not any(np.isinf(mark.points).any() for mark in figure.marks)
                drawn += 1
    assert drawn >= 12


def test_an_exact_fit_has_no_noise_to_draw():
    X = np.arange(5.0)[:, None]
    with pytest.raises(mllab.InputError, match="passes through every object"):
        figure_of(fitted("quadratic", X, 2 * X[:, 0]))


def test_it_is_offered_only_where_the_loss_has_one_of_the_laws():
    assert not model_view(fitted("huber", *generated("line", 30))).panels()
    assert not model_view(fitted("logistic", *generated("mixture", 30))).panels()
    assert model_view(fitted("poisson", *generated("counts", 30))).opening_panels[0] == "Likelihood"
