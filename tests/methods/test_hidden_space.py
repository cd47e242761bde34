"""The Hidden space panel."""

from dataclasses import replace

import numpy as np
import pytest
from support import generated

import mllab
from mllab.figures.figure import Dial, Focus
from mllab.figures.marks import Area, Line, Text
from mllab.model.view import model_view
from mllab.schools.connectionism.hidden_space_view import HiddenSpace


def groups(classes, features):
    rng = np.random.default_rng(0)
    y = np.arange(120) % classes
    return 40 + 9 * (rng.normal(size=(classes, features))[y] + rng.normal(size=(120, features))), y


def drawn(model, **focus):
    """A low panel has the large picture alone."""
    return model_view(model).panels()["Hidden space"](Focus(height=150, **focus))


def inside(corners, points):
    sides = np.roll(corners, -1, axis=0) - corners
    offsets = points[:, None] - corners
    turns = sides[:, 0] * offsets[..., 1] - sides[:, 1] * offsets[..., 0]
    return (turns >= 0).all(axis=1) & (len(corners) > 2)


@pytest.mark.parametrize(
    ("method", "settings", "classes", "features"),
    [
        ("mlp", {}, 2, 2),
        ("mlp", {"hidden": (1,)}, 2, 1),
        ("mlp", {"hidden": (5, 2)}, 5, 2),
        ("mlp", {"hidden": (30,), "activation": "relu"}, 3, 7),
        ("belief_net", {"pretraining": 2}, 3, 2),
        ("autoencoder", {"task": "classify", "components": 4}, 2, 5),
    ],
)
def test_the_last_pictures_regions_are_exactly_the_models(method, settings, classes, features):
    X, y = groups(classes, features)
    model = mllab.method(method, epochs=4, **settings).fit(X, y).model
    figure = drawn(model)
    regions = [mark for mark in figure.marks if isinstance(mark, Area)]
    answers = model.scores(X).argmax(axis=1)
    assert len(regions) == classes
    assert len(set(answers)) > 1
    assert "exactly straight" in figure.caption
    for region in regions:
        assert np.array_equal(inside(region.points, figure.spots.points), answers == region.ink)


def test_a_place_on_the_boundary_lands_on_the_drawn_line():
    X, y = generated("circles")
    model = mllab.method("mlp", epochs=30).fit(X, y).model
    leads = model.scores(X) @ [-1, 1]
    low, high = X[leads.argmin()], X[leads.argmax()]
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if model.scores(middle[None])[0] @ [-1, 1] < 0 else (low, middle)
    marks = drawn(model, spot=middle).marks
    start, end = next(mark for mark in marks if isinstance(mark, Line)).points[:2]
    assert abs(np.linalg.det([end - start, marks[-1].points[0] - start])) < 1e-9 < np.linalg.norm(end - start)


def test_no_borders_are_drawn_where_a_plane_cannot_hold_them():
    figure = drawn(mllab.method("mlp", epochs=2).fit(*groups(5, 2)).model)
    assert not any(isinstance(mark, Area) for mark in figure.marks)
    assert "do not fit in one plane" in figure.caption


def test_the_dial_starts_at_the_plane_and_slides_from_layer_to_layer():
    X, y = generated("moons")
    model = mllab.method("mlp", hidden=(2, 6), epochs=2).fit(X, y).model
    first, halfway, second = (drawn(model, dial=dial).spots.points for dial in (0, 0.5, 1))
    assert np.allclose(first, 2 * (X - X.min(axis=0)) / np.ptp(X, axis=0) - 1)
    assert np.allclose(halfway, (first + second) / 2)
    matrix = model.weights[:6].reshape(3, 2)
    neurons = np.tanh(matrix[0] + model.inputs(X) @ matrix[1:])
    assert np.allclose([np.corrcoef(neurons[:, k], second[:, k])[0, 1] for k in (0, 1)], 1)
    assert drawn(model).dial == Dial(("input", "layer 1", "layer 2"), 2)


@pytest.mark.parametrize("data", [generated("circles"), generated("xor"), groups(3, 6)])
def test_the_pictures_do_not_jump_as_the_timeline_plays(data):
    """The fastest step is cut into twenty. A true move then shrinks with it, but a flip of the axes would not."""
    last = mllab.method("mlp", epochs=25).fit(*data).model
    network = model_view(last).diagram
    path = last.trail.weights_along(np.arange(last.step + 1))

    def moves(path, dial):
        places = [HiddenSpace(replace(network, weights=weights)).places(dial) for weights in path]
        return np.linalg.norm(np.diff(places, axis=0), axis=2).mean(axis=1)

    for dial in (1, 2):
        step = moves(path, dial).argmax()
        assert 0 < moves(np.linspace(path[step], path[step + 1], 21), dial).max() < 0.025


def test_an_autoencoder_ends_at_its_reconstructions():
    X, _ = generated("bow")
    model = mllab.method("autoencoder", task="reduce", epochs=3).fit(X).model
    assert np.allclose(drawn(model).spots.points, 2 * (model.reconstruct(X) - X.min(axis=0)) / np.ptp(X, axis=0) - 1)
    assert not drawn(model, dial=3).spots.points[:, 1].any()


def regression(features, **settings):
    rng = np.random.default_rng(0)
    X = 50 + 7 * rng.normal(size=(90, features))
    y = 300 + 40 * np.sin(X.sum(axis=1) / 7) + rng.normal(size=90)
    return X, y, mllab.method("mlp", task="regress", epochs=15, **settings).fit(X, y).model


@pytest.mark.parametrize("hidden", [(1,), (8, 8)])
def test_a_fitted_curve_ends_straight_and_every_error_stays(hidden):
    X, y, model = regression(1, hidden=hidden)
    errors = 2 * (y - model.scores(X)[:, 0]) / np.ptp(y)
    first = drawn(model, dial=0).spots.points
    assert np.allclose(first, 2 * (np.c_[X, y] - [X.min(), y.min()]) / [np.ptp(X), np.ptp(y)] - 1)
    last = drawn(model)
    curve = next(mark for mark in last.marks if isinstance(mark, Line) and mark.ink == "ink").points
    across, up = curve[np.isfinite(curve[:, 1])].T
    line = np.polyfit(across, up, 1)
    assert np.allclose(np.polyval(line, across), up)
    assert np.allclose(last.spots.points[:, 1] - np.polyval(line, last.spots.points[:, 0]), errors)


@pytest.mark.parametrize(("features", "hidden"), [(2, (8, 8)), (2, (1,)), (2, (4, 2)), (5, (6,))])
def test_the_last_pictures_height_is_the_answer_that_its_level_lines_name(features, hidden):
    X, _, model = regression(features, hidden=hidden)
    figure = drawn(model)
    heights = figure.spots.points[:, 1]
    answers = model.scores(X)[:, 0]
    line = np.polyfit(heights, answers, 1)
    assert np.allclose(np.polyval(line, heights), answers)
    labels = [mark for mark in figure.marks if isinstance(mark, Text)]
    assert labels
    for label in labels:
        assert float(label.text.removeprefix("a = ")) == pytest.approx(np.polyval(line, label.points[0, 1]), abs=0.5)
        assert np.isclose(figure.marks[0].points[:, 1], label.points[0, 1]).any()
