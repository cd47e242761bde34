"""Dropout and the choice of initialisation in the multilayer network."""

import numpy as np
import pytest

import mllab
from mllab.figures.figure import Focus
from mllab.model.view import model_view
from mllab.optimisers.gradient_loop import WEIGHTS
from mllab.schools.connectionism.passes import passes

DATA = mllab.generate("circles", size=80)


def trained(**settings):
    return mllab.method("mlp", **{"hidden": (4, 3), "epochs": 6} | settings).fit(DATA.X, DATA.y).model


def thinned_loss(model, weights, rows, mask):
    """This is the forward pass written out, with each hidden value multiplied by its factor."""
    first, second, last = model.problem.matrices(weights)
    z = mask[1:5] * np.tanh(first[0] + model.problem.X[rows] @ first[1:])
    z = mask[5:] * np.tanh(second[0] + z @ second[1:])
    margins = (last[0] + z @ last[1:])[:, 0] * (2 * model.problem.y[rows] - 1)
    return np.log2(1 + np.exp(-margins)).mean()


def differences(function, weights):
    return np.array([(function(weights + d) - function(weights - d)) / 2e-6 for d in 1e-6 * np.eye(len(weights))])


@pytest.mark.parametrize("step", [1, 7, 20])
def test_a_step_and_one_objects_passes_follow_the_gradient_of_the_thinned_network(step):
    model = trained(dropout=0.4, optimiser="sgd", tau=0, rate=0.1)
    descent = model.trail.descent
    before = model.trail.weights_at(step - 1)
    batch = descent.batch_of(step)
    (mask,) = descent.masks(step - 1, step)
    assert set(mask[1:]) == {0, 1 / 0.6}
    gradient = differences(lambda w: thinned_loss(model, w, batch, mask), before)
    assert np.allclose(model.trail.weights_at(step), before - 0.1 * gradient, atol=1e-8)

    problem = model.problem
    flow = passes(problem, before, problem.route, problem.X[3], problem.y[3], mask)
    shown = np.concatenate([flow.gradient(depth).ravel() for depth in range(3)])
    assert np.allclose(shown, differences(lambda w: thinned_loss(model, w, [3], mask), before), atol=1e-7)


@pytest.mark.parametrize("optimiser", ["gd", "nesterov", "adam"])
def test_the_worked_step_and_the_panels_show_the_steps_own_dropout(optimiser):
    model = trained(dropout=0.4, optimiser=optimiser).at_step(5)
    view = model_view(model)
    assert np.allclose(view.worked_step(Focus()).outcome, model.weights, atol=1e-12)
    mask = model.trail.descent.masks(4, 5)[0, 1:]
    figure = view.panels()["Backpropagation"](Focus(height=600))
    dropped = np.flatnonzero(mask == 0)
    assert sum(getattr(mark, "text", "") == "×" for mark in figure.marks) == len(dropped) > 0
    assert not figure.numbers["value z"][2 + dropped].any()
    assert not figure.numbers["δ"][2 + dropped].any()
    assert f"{len(dropped)} of 7 neurons dropped" in view.describe_step()


def test_rewinding_replays_the_same_masks():
    trail = trained(dropout=0.5).trail
    state = trail.states[0].copy()
    for start, stop in [(0, 1), (1, 12), (12, 30)]:
        trail.descent.advance(state, start, stop)
        assert np.array_equal(state[WEIGHTS], trail.weights_at(stop))


def test_the_answer_of_one_hidden_layer_is_the_mean_over_the_masks():
    model = trained(hidden=(6,), dropout=0.3)
    masks = model.trail.descent.masks(0, 20_000)
    assert (masks[:, 1:] == 0).mean() == pytest.approx(0.3, abs=0.01)
    outputs = model.problem.outputs(model.weights * masks[:, model.problem.senders], model.problem.X[:5])
    scores = model.scores(DATA.X[:5])
    assert np.allclose(outputs.mean(axis=0)[:, 0], scores[:, 1] - scores[:, 0], atol=0.02)


@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_from_zeros_only_the_outputs_bias_learns(activation):
    model = trained(initialisation="zeros", activation=activation)
    assert np.flatnonzero(model.weights).tolist() == [model.problem.route[-1].start]
    view = model_view(model)
    assert "Only the output's bias" in view.describe_step()
    assert "Only the output's bias" in view.panels()["Network"](Focus()).caption


@pytest.mark.parametrize(
    "settings", [{"initialisation": "equal"}, {"initialisation": "zeros", "activation": "sigmoid"}]
)
def test_equal_neurons_stay_equal_unless_dropout_parts_them(settings):
    model = trained(**settings)
    *_, last_hidden, _ = model.problem.layers(model.weights, model.problem.X)
    assert np.ptp(last_hidden, axis=1).max() == 0 < np.ptp(last_hidden)
    assert "all alike" in model_view(model).describe_step()
    assert "all alike" not in model_view(trained(dropout=0.3, **settings)).describe_step()


def test_large_weights_saturate():
    model = trained(initialisation="large").at_step(0)
    *hidden, _ = model.problem.layers(model.weights, model.problem.X)
    share = (1 - np.hstack(hidden) ** 2 < 0.0199).mean()
    assert share > 0.8
    assert f"{share:.0%} of the hidden values are saturated" in model_view(model).describe_step()
