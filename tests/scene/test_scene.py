"""What is drawn is true: marks and panels against the numbers behind them."""

from dataclasses import replace

import numpy as np
import pytest
from support import experiment_of, finished, generated, served

import mllab
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment
from mllab.figures.marks import Area, Bounds, Dots, Line
from mllab.model.view import weights_view
from mllab.scene.messages import CLASS_SHADES, UNANSWERED, Backdrop, Panels, Picture, Request, ViewState
from mllab.scene.service import SceneService

X, Y = generated("moons", noise=0.5)
SGD = mllab.method("linear", optimiser="sgd", steps=200, tau=0.01)


def drawn(marks, kind, **looks):
    chosen = [mark.points for mark in marks if isinstance(mark, kind) and looks.items() <= vars(mark).items()]
    points = np.concatenate(chosen)
    return points[~np.isnan(points[:, 0])]


def panel(experiment, title, **view):
    shown_title, content = served(experiment, panels=(title, "", ""), **view)[Panels].shown[0]
    assert shown_title == title
    return content


def test_boundary_band_and_arrow_are_in_the_users_units():
    experiment = experiment_of(SGD, X * [100, 0.01] + [5000, 3], Y, standardise=True)
    run, picture = finished(experiment), served(experiment)[Picture]

    def outputs(points):
        return np.diff(run.timeline.last.scores(run.sample.scaler.apply(points)))

    assert np.allclose(outputs(drawn(picture.backdrop.marks, Line, dashed=False)), 0, atol=1e-6)
    assert np.allclose(np.abs(outputs(drawn(picture.backdrop.marks, Line, dashed=True))), 1, atol=1e-6)
    foot, tip = run.sample.scaler.apply(drawn(picture.marks, Line, arrow=True))
    w = run.timeline.last.weights[1:]
    assert np.allclose((tip - foot) / np.linalg.norm(tip - foot), w / np.linalg.norm(w))
    wrong = (outputs(experiment.points.X)[:, 0] > 0) != Y
    assert np.array_equal(drawn(picture.marks, Dots, shape="cross"), experiment.points.X[wrong])
    assert (picture.train_error, picture.test_error) == (wrong[run.training].mean(), wrong[run.testing].mean())


def test_at_rest_every_pixel_is_exact():
    experiment = experiment_of(mllab.method("knn", k=1), X, Y, held_out=0)
    replies = served(experiment, window=Bounds(-3, 3, -2, 2), pixels=(600, 400))
    assert not replies[Picture].backdrop.exact
    centres = np.stack(np.meshgrid(np.arange(600) - 299.5, np.arange(400) - 199.5), axis=-1).reshape(-1, 2) / 100
    expected = experiment.method.fit(X, Y).predict(centres).reshape(400, 600)
    assert np.array_equal((replies[Backdrop].shades - 1) // CLASS_SHADES, expected)


def test_colours_stay_with_their_classes_when_one_has_no_points():
    points, y = generated("mixture")
    experiment = experiment_of(mllab.method("naive_bayes"), points, y)
    picture = served(experiment.with_points(experiment.points.without(y == 0)))[Picture]
    assert set(np.unique((picture.backdrop.shades - 1) // CLASS_SHADES)) == {1, 2}
    assert {mark.ink for mark in picture.marks if isinstance(mark, Area)} == {1, 2}


def test_no_answer_is_hatched_and_the_probe_says_so():
    picture = served(experiment_of(mllab.method("parzen", kernel="quartic", h=0.3), X, Y), probe=(3.0, 2.0))[Picture]
    assert (picture.backdrop.shades == UNANSWERED).any()
    assert "hatched: no answer" in picture.legend
    assert "no answer" in picture.callout[0]


def test_the_probe_rings_the_nearest_neighbours():
    picture = served(experiment_of(mllab.method("knn", k=7), X, Y, held_out=0), probe=(0.2, 0.1))[Picture]
    assert np.array_equal(drawn(picture.marks, Dots, filled=False), X[np.argsort(np.hypot(*(X - [0.2, 0.1]).T))[:7]])


def test_the_bayes_boundary_of_equal_blobs_is_their_bisector_until_they_are_edited():
    recipe = Recipe(generator="blobs")
    experiment = Experiment(recipe.points(), SGD, recipe=recipe)
    assert np.allclose(drawn(served(experiment, truth=True)[Picture].marks, Line, ink="truth") @ [2, 1], 0, atol=0.02)
    edited = served(experiment.with_points(experiment.points.moved(0, np.zeros(2))), truth=True)[Picture]
    (notice,) = [mark for mark in edited.marks if mark.ink == "truth"]
    assert "no longer applies" in notice.text


def test_the_loss_panel_shows_each_parts_mean_loss():
    experiment = experiment_of(SGD, X, Y)
    run, figure = finished(experiment), panel(experiment, "Loss")
    for ink, part in (("ink", run.training), ("accent", run.testing)):
        for step, loss in drawn(figure.marks, Line, ink=ink)[::9]:
            w = run.timeline.at(int(step)).weights
            assert loss == pytest.approx(np.log2(1 + np.exp(-(2 * Y - 1) * (w[0] + X @ w[1:])))[part].mean())


@pytest.mark.parametrize("title", ["Loss", "Margins", "Weight space", "Loss function", "Confusion"])
def test_a_picked_object_is_ringed(title):
    experiment = experiment_of(SGD, X, Y, held_out=0)
    model = finished(experiment).timeline.last
    picked = weights_view(model).objects_used(1, 1).item()
    ring = drawn(panel(experiment, title, picked=picked).marks, Dots, ink="accent", filled=False)[0]
    margin = (2 * Y[picked] - 1) * np.diff(model.scores(X[[picked]])).item()
    loss = np.log2(1 + np.exp(-margin))
    expected = {
        "Loss": (200, loss),
        "Margins": (ring[0], margin),
        "Weight space": model.at_step(1).weights[1:],
        "Loss function": (margin, loss),
        "Confusion": (Y[picked] if margin > 0 else 1 - Y[picked], -Y[picked]),
    }
    assert np.allclose(ring, expected[title])


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        ((X, Y), {"tau": 0.01}),
        ((X, Y), {"loss": "hinge", "regulariser": "l1", "tau": 0.1}),
        (generated("collinear"), {"task": "regress"}),
        (generated("line"), {"task": "regress", "loss": "huber"}),
    ],
)
def test_contours_are_those_of_the_criterion(data, settings):
    experiment = experiment_of(mllab.method("linear", optimiser="gd", **settings), *data)
    model, figure = finished(experiment).timeline.last, panel(experiment, "Weight space")
    optimum = finished(replace(experiment, method=replace(experiment.method, optimiser="exact"))).timeline.last.weights
    assert np.allclose(drawn(figure.marks, Dots, shape="star"), optimum[figure.handle.axes], atol=1e-4)
    assert ("Slice" in figure.caption) == (len(optimum) > 2)
    levels, edges = [], figure.window.zoomed(1.1)
    for band in [mark for mark in figure.marks if isinstance(mark, Area)][2:]:
        inside = band.points[((band.points > edges.low) & (band.points < edges.high)).all(axis=1)]
        heights = model.criterion(np.array([figure.handle.weights_at(place) for place in inside])) - model.criterion(
            optimum[None]
        )
        assert np.ptp(heights) < 0.12 * heights.mean()
        levels.append(heights.mean())
    assert len(levels) == 8
    assert (np.diff(levels) > 0).all()


def test_pinned_optimisers_race_on_the_present_criterion():
    pinned = replace(SGD, optimiser="gd", loss="hinge", rate=0.3)
    figure = panel(experiment_of(SGD, X, Y, held_out=0, pinned=(pinned,), step=50), "Weight space")
    expected = replace(SGD, optimiser="gd", rate=0.3, steps=50).fit(X, Y).model.weights
    assert np.allclose(drawn(figure.marks, Dots, ink="second")[-1], expected[1:])
    assert figure.legend[0] == ("GD", "second")


@pytest.mark.parametrize("regulariser", ["l1", "elastic_net", "sfm"])
def test_the_path_drops_features(regulariser):
    method = mllab.method("linear", task="regress", regulariser=regulariser, degree=4)
    figure = panel(experiment_of(method, *generated("polynomial")), "Regularisation path")
    zeros = np.count_nonzero([mark.points[:, 1] == 0 for mark in figure.marks if isinstance(mark, Line)], axis=0)
    assert (zeros[0], zeros[-1]) == (0, 4)
    assert set(zeros) > {0, 4}


def test_the_table_of_steps_can_be_checked_by_hand():
    table = panel(experiment_of(replace(SGD, tau=0), X, Y, step=12), "Steps")
    new, old = (
        {name: cell.replace("−", "-") for name, cell in zip(table.header, row, strict=True)} for row in table.rows[:2]
    )
    x, y = np.array([1, float(new["x1"]), float(new["x2"])]), 2 * int(new["y"]) - 1
    w, gradient, after = (
        np.array([float(row[f"{mark}w{j}"]) for j in "₀₁₂"]) for row, mark in ((old, ""), (new, "∂/∂"), (new, ""))
    )
    assert np.allclose(x[1:], X[int(new["object"]) - 1], atol=1e-4)
    assert float(new["margin"]) == pytest.approx(y * w @ x, abs=1e-3)
    assert np.allclose(gradient, -y * x / (1 + np.exp(y * w @ x)) / np.log(2), atol=1e-3)
    assert np.allclose(after, w - 0.1 * gradient, atol=1e-3)


def test_a_curve_has_its_tube_and_residual_sticks():
    x, y = generated("sine", 40)
    method = mllab.method("svm", task="regress", epsilon=0.25)
    picture, model = served(experiment_of(method, x, y, held_out=0))[Picture], method.fit(x, y)
    for dashed, distance in ((False, 0), (True, 0.25)):
        line = drawn(picture.backdrop.marks, Line, dashed=dashed)
        assert np.allclose(np.abs(line[:, 1] - model.predict(line[:, :1])), distance)
    assert np.allclose(drawn(picture.marks, Line, ink="accent")[:, 1], np.column_stack([y, model.predict(x)]).ravel())


def test_a_long_run_shows_a_picture_before_it_gives_way():
    experiment = experiment_of(replace(SGD, steps=10**8), X, Y)
    replies = list(
        SceneService().serve(Request(experiment, ViewState(Bounds(-3, 3, -3, 3))), superseded=lambda seconds: True)
    )
    assert replies[0].training
    assert 0 < replies[0].step < 10**8


def test_in_weight_space_a_picked_object_is_the_line_where_its_margin_is_zero():
    figure = panel(experiment_of(SGD, X, Y), "Weight space", picked=3)
    weights = np.array([figure.handle.weights_at(place) for place in drawn(figure.marks, Line, ink="second")])
    assert np.allclose(weights @ [1, *X[3]], 0)
