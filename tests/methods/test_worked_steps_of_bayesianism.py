"""The worked steps of the Bayesian methods come to the model's own answer, or to its next state."""

import numpy as np
import pytest
from blackboard import board, check_opening, readings
from scipy.special import softmax
from support import generated, slopes

import mllab

WIDE = np.random.default_rng(0).normal(size=(45, 12)) * 40 + 300
CLASSES = {"two": generated("moons", 50), "three": generated("mixture", 60), "wide": (WIDE, np.arange(45) % 3)}
every_data = pytest.mark.parametrize("data", CLASSES)
every_shape = pytest.mark.parametrize("covariance", ["full", "diagonal", "spherical"])


def fitted(id, data, **settings):
    return mllab.method(id, **settings).fit(*CLASSES[data]).model


def check_component(model, picked, mixture, before, after_e_step):
    shares = softmax(before.log_joint(model.sample.X[None, picked])[0])
    j = shares.argmax()
    fitted = [mixture.weights[j], *mixture.normals.means[j], *mixture.normals.covariances[j].ravel()]
    assert np.allclose(board(model, picked=picked).outcome, shares if after_e_step else fitted, atol=1e-6)


@every_data
@pytest.mark.parametrize("costs", [{}, {"priors": "equal", "cost": 9}])
@pytest.mark.parametrize(
    ("id", "settings"),
    [
        *(("naive_bayes", {"marginals": each}) for each in ("gaussian", "parzen", "histogram")),
        ("fisher", {}),
        ("quadratic", {}),
        ("quadratic", {"shrinkage": 0.4}),
        ("bayes_net", {"edges": 0}),
    ],
)
def test_bayes_rule(id, settings, costs, data):
    model = fitted(id, data, **settings, **costs)
    X = model.sample.X
    for x in (X.mean(axis=0), X[3], X[3] + 5 * X.std(axis=0)):
        worked = board(model, x)
        assert np.allclose(worked.outcome, model.probabilities(x[None])[0])
        assert f"class {model.scores(x[None]).argmax()}" in " ".join(worked.equations[-1])


@every_data
@pytest.mark.parametrize("nodes", ["tables", "gaussian"])
def test_bayesian_network(nodes, data):
    last = fitted("bayes_net", data, nodes=nodes)
    for step, edge in enumerate(last.tree, start=1):
        assert np.allclose(board(last.at_step(step)).outcome, edge.information)


@every_data
@every_shape
@pytest.mark.parametrize("settings", [{}, {"variance": "unbiased"}, {"estimate": "map", "strength": 2.5}])
def test_one_gaussian(settings, covariance, data):
    last = mllab.method("gaussian", covariance=covariance, **settings).fit(CLASSES[data][0]).model
    for model in map(last.at_step, (1, 2, last.step)):
        assert np.allclose(board(model).outcome, np.append(model.mean, model.covariance))


@every_data
@every_shape
@pytest.mark.parametrize("settings", [{"task": "density"}, {"estimate": "map", "restarts": 2}])
def test_mixture(settings, covariance, data):
    last = mllab.method("mixture", covariance=covariance, iterations=3, **settings).fit(CLASSES[data][0]).model
    for model in map(last.at_step, (1, 2, 3, last.step)):
        check_component(model, 7, model.mixture, model.e_step_parameters, model.state.after_e_step)


@every_data
@every_shape
def test_rbf_network(covariance, data):
    last = fitted("rbf_network", data, covariance=covariance, k=2)
    for model in map(last.at_step, {1, 2, last.step - 1, last.step}):
        board(model)
        for picked in (0, 44):
            k = model.sample.y[picked]
            before = model.log[model.step - 1][k].parameters
            check_component(model, picked, model.mixtures[k], before, model.log[model.step][k].after_e_step)


@pytest.mark.parametrize("settings", [{}, {"features": "radial", "degree": 3}, {"degree": 2}])
def test_bayesian_linear_model(settings):
    values = mllab.method("bayes_linear", task="regress", **settings)
    X, y = generated("sine", 30)
    models = [values.fit(X, y).model, values.fit(100 * X + 900, 50 * y - 700).model]
    models += [fitted("bayes_linear", data, **settings) for data in (("two", "three") if settings else CLASSES)]
    for last in models:
        for model in map(last.at_step, (1, 2, last.step)):
            assert np.allclose(board(model).outcome, model.posterior.mean, atol=1e-4)


@pytest.mark.parametrize("data", ["two", "three"])
def test_the_step_written_for_classes_is_newtons(data):
    model = fitted("bayes_linear", data, prior=1).at_step(4)
    F, y = model.observations.design[:4], model.observations.y[:4]

    def criterion(weights):
        g = F @ weights.reshape(3, -1)
        scores = np.hstack([0 * g, g]) if data == "two" else g
        return weights @ weights / 2 - np.log(softmax(scores, axis=1)[range(4), y]).sum()

    start = model.at_step(3).posterior.mean
    hessian = slopes(lambda weights: slopes(criterion, weights, 1e-4), start, 1e-4)
    stepped = (start - np.linalg.solve(hessian, slopes(criterion, start))).reshape(3, -1)
    written, _ = readings(board(model).equations[-2].result)
    assert np.allclose(written, stepped[:, 0 if data == "two" else y[3]], rtol=0.006)


@pytest.mark.parametrize(
    "id", ["naive_bayes", "fisher", "quadratic", "bayes_net", "rbf_network", "bayes_linear", "gaussian", "mixture"]
)
def test_a_method_opens_on_its_showcase_with_a_worked_step(id):
    check_opening(id)
