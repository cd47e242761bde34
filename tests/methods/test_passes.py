"""The Backpropagation panel, and the belief net's stages."""

from dataclasses import replace

import numpy as np
import pytest
from support import generated, slopes

import mllab
from mllab.base.words import number
from mllab.figures.figure import Focus
from mllab.figures.marks import Text
from mllab.model.view import model_view
from mllab.schools.connectionism.passes import passes


def texts(figure):
    return [mark.text for mark in figure.marks if isinstance(mark, Text)]


def drawn(model, title="Backpropagation", **focus):
    return model_view(model).panels()[title](Focus(**focus))


@pytest.mark.parametrize("activation", ["tanh", "relu", "sigmoid", "identity"])
@pytest.mark.parametrize("kind", ["two classes", "three classes", "values", "restoring"])
def test_the_gradients_are_those_of_finite_differences(activation, kind):
    X, y = generated("waves" if kind == "values" else "moons", 30)
    settings = {"activation": activation, "hidden": (4, 3), "epochs": 1}
    if kind == "restoring":
        model = mllab.method("autoencoder", task="reduce", **settings).fit(X).model
    else:
        task = "regress" if kind == "values" else "classify"
        model = mllab.method("mlp", task=task, **settings).fit(X, np.arange(30) % 3 if "three" in kind else y).model
    problem = model.problem
    route = problem.restoring_route or problem.route
    x, answer = problem.X[3], None if kind == "restoring" else problem.y[3]

    def loss(weights):
        outputs = problem.outputs(weights, x[None], route)
        return ((outputs - x) ** 2).sum() if answer is None else problem.risk.losses(outputs, problem.y[3:4])[0]

    weights = np.random.default_rng(1).normal(size=len(model.weights))
    flow = passes(problem, weights, route, x, answer)
    gradient = np.concatenate([flow.gradient(depth).ravel() for depth in range(len(route))])
    assert gradient.any()
    assert flow.loss == pytest.approx(loss(weights))
    assert np.allclose(gradient, slopes(loss, weights), atol=1e-6)


def test_a_batchs_object_shows_the_errors_that_moved_the_biases():
    X, y = generated("waves", 40)
    method = mllab.method("mlp", task="regress", hidden=(3,), optimiser="sgd", batch=1, rate=0.1, epochs=1, patience=9)
    model = replace(method.fit(50 * X + 900, 300 * y + 7000).model, step=1)
    moves = model.weights - replace(model, step=0).weights
    figure = drawn(model)
    assert np.allclose(figure.numbers["δ"][2:], -moves[[0, 1, 2, 9]] / 0.1)
    assert "The output and y are centred" in figure.caption
    assert {number(delta, 2) for delta in figure.numbers["δ"][2:]} <= set(texts(figure))


def test_the_dial_sends_the_picked_objects_values_forward_and_then_its_errors_back():
    X, y = generated("moons", 40)
    model = mllab.method("mlp", hidden=(3,), epochs=1).fit(X, y).model
    figures = [drawn(model, picked=7, dial=dial) for dial in range(6)]
    assert [texts(figure).count("?") for figure in figures] == [4, 1, 0, 0, 0, 0]
    deltas = {number(delta, 2) for delta in figures[0].numbers["δ"][2:]}
    assert [len(deltas & set(texts(figure))) for figure in figures] == [0, 0, 0, 1, 4, 4]
    assert figures[0].caption.startswith("Object 8")
    assert figures[0].numbers["value z"][-1] == pytest.approx(model.scores(X)[7] @ [-1, 1])


def test_a_wide_layer_says_what_is_left_out_and_exports_all():
    figure = drawn(mllab.method("mlp", hidden=(40,), epochs=1).fit(*generated("moons", 40)).model)
    assert "9 of 40" in texts(figure)
    assert "not drawn" in figure.caption
    assert len(figure.numbers["δ"]) == 43


def test_the_belief_net_shows_which_machine_learns_and_what_it_restores():
    X, y = generated("moons", 60)
    last = mllab.method("belief_net", pretraining=3, epochs=2).fit(X, y).model
    first, second, tuning = (drawn(replace(last, step=step), "Layer by layer") for step in (3, 4, 7))
    assert {"machine 1 learns", "machine 2 waits", "It sees the data"} <= set(texts(first))
    assert {"machine 1 is frozen", "machine 2 learns", "It sees layer 1"} <= set(texts(second))
    assert texts(tuning).count("tuned by the labels") == 3
    restored = last.scaler.undo(last.pretraining[2].reconstruct(last.inputs(X)))
    assert np.allclose(first.numbers["restored, up"], 2 * (restored[:, 1] - X[:, 1].min()) / np.ptp(X[:, 1]) - 1)
    assert texts(drawn(replace(last, step=6))) == ["Backpropagation starts with fine tuning."]
