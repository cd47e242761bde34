"""The race of optimisers, the loss surface, and the ready-made valley, saddle and plateau."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import root
from support import finished, open_experiment, save_experiment, served, show_everything

import mllab
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment
from mllab.figures.marks import Dots, Line
from mllab.optimisers.fair_rate import RATES
from mllab.optimisers.newton import Newton
from mllab.scene.messages import Panels
from mllab.schools.names import search


def problem(name, **changes):
    found = search(mllab.methods(), name, "regress")[0]
    recipe = Recipe(generator=found.variant.generator)
    return Experiment(recipe.points(), found.method("regress"), recipe=recipe, **changes)


def panel(experiment, title):
    ((shown, figure),) = served(experiment, panels=(title,))[Panels].shown
    assert shown == title
    return figure


def by_first_word(numbers):
    return {name.split()[0]: values for name, values in numbers.items()}


def test_one_click_starts_a_race_and_another_ends_it(tmp_path):
    experiment = Experiment(Recipe(generator="blobs", size=80).points(), mllab.method("linear"))
    handle = panel(experiment, "Weight space").handle
    racing = handle.raced(experiment)
    for title in ("Weight space", "Loss", "Loss surface"):
        names = [name.split()[0] for name, _ in panel(racing, title).legend]
        assert names == ["GD", "SGD", "Momentum", "Adam", "your"]
    save_experiment(racing, tmp_path / "race.mllab")
    assert open_experiment(tmp_path / "race.mllab").racing
    assert not panel(handle.raced(racing), "Weight space").legend


def test_gd_races_at_the_rate_that_a_full_search_finds():
    experiment = problem("valley", racing=True)
    model = finished(experiment).timeline.last
    X, y, tau = model.problem.X, model.problem.y, model.problem.tau

    def criteria(rate):
        w = np.array(experiment.method.start[1:])
        values = []
        for _ in range(101):
            values.append(((X @ w - y) ** 2).mean() + tau * w @ w)
            w = w - rate * (2 * X.T @ (X @ w - y) / len(y) + 2 * tau * w)
        return np.array(values)

    with np.errstate(all="ignore"):
        best = min(RATES, key=lambda rate: np.nan_to_num(criteria(rate)[1:].mean(), nan=np.inf))
    assert panel(experiment, "Loss").numbers[f"GD h={best:g}"] == pytest.approx(criteria(best))


@pytest.mark.parametrize(
    ("id", "settings"), [("mlp", {"epochs": 3}), ("ranking", {"steps": 40}), ("pu", {"steps": 40})]
)
def test_every_racer_starts_where_the_own_run_does_and_gets_lower(id, settings):
    points = Recipe(generator="blobs", size=60).points()
    experiment = Experiment(points, mllab.method(id, **settings), share_labelled=0.5, racing=True)
    curves = by_first_word(panel(experiment, "Loss").numbers)
    for name in ("GD", "SGD", "Momentum", "Adam"):
        assert curves[name][0] == curves["your"][0]
        assert curves[name].min() < curves[name][0]


@pytest.mark.parametrize(
    ("generator", "settings"),
    [
        ("mixture", {"optimiser": "nesterov", "regulariser": "l1", "tau": 0.05}),
        ("blobs", {"optimiser": "exact", "loss": "hinge"}),
        ("separable", {"optimiser": "rmsprop", "loss": "hinge", "regulariser": "none"}),
        ("line", {"optimiser": "adagrad", "steps": 2}),
    ],
)
def test_every_panel_is_drawn_during_a_race(generator, settings):
    recipe = Recipe(generator=generator, size=40, noise=0)
    method = mllab.method("linear", task=recipe.task, **{"steps": 20, **settings})
    assert show_everything(Experiment(recipe.points(), method, recipe=recipe, racing=True)).last_step > 1


def test_the_racers_go_on_where_the_own_run_diverges():
    experiment = problem("valley", racing=True, step=2)
    experiment = experiment.with_method(experiment.method.changed("rate", 10.0))
    curves = by_first_word(panel(experiment, "Loss").numbers)
    assert np.isnan(curves["your"][-1])
    assert curves["GD"][-1] < curves["GD"][0]
    assert np.isfinite(panel(experiment, "Loss surface").room[1:3]).all()


def test_the_arrow_is_the_velocity_and_the_cross_has_each_weights_rate():
    points = Recipe(generator="line").points()
    method = mllab.method("linear", task="regress", optimiser="adam", batch=10_000, rate=0.1, steps=40)
    experiment = Experiment(points, replace(method, start=(1.0, -1.0)), step=1)
    model = finished(experiment).timeline.at(1)
    lines = [mark for mark in panel(experiment, "Weight space").marks if isinstance(mark, Line)]
    (arrow,) = (line.points for line in lines if line.arrow and line.ink == "ink")
    assert arrow[1] - arrow[0] == pytest.approx(3 * (model.weights - (1, -1)))
    (cross,) = (line.points for line in lines if line.width == 5)
    slopes = np.abs(model.trail.descent.gradient(np.array([1.0, -1.0])))
    assert np.ptp(cross[:2, 0]) / np.ptp(cross[3:5, 1]) == pytest.approx(slopes[1] / slopes[0])


@pytest.mark.parametrize("name", ["valley", "saddle", "plateau"])
def test_the_ball_lies_on_the_surface_at_the_height_of_the_criterion(name):
    experiment = problem(name, step=4)
    model = finished(experiment).timeline.at(4)
    figure = panel(experiment, "Loss surface")
    (ball,) = (mark.points[0] for mark in figure.solids if isinstance(mark, Dots) and mark.ink == "accent")
    assert ball[:2] == pytest.approx(model.weights[-2:])
    height = figure.room.high - figure.room.low
    assert ball[2] == pytest.approx(model.criterion(model.weights[None])[0], abs=0.01 * height)


def test_the_valley_is_narrow_and_momentum_beats_gd_along_it():
    model = finished(problem("valley")).timeline.last
    flat, steep = np.linalg.eigvalsh(Newton(model.problem).hessian(model.weights)[1:, 1:])
    assert steep > 100 * flat > 0
    assert not model.failure
    curves = by_first_word(panel(problem("valley", racing=True), "Loss").numbers)
    assert curves["Momentum"][-1] < 0.8 * curves["GD"][-1]


@pytest.mark.parametrize("name", ["valley", "saddle", "plateau"])
def test_a_problem_trains_on_other_samples_too(name):
    experiment = problem(name)
    for seed in range(10):
        recipe = replace(experiment.recipe, size=150, noise=0.3, seed=seed)
        assert not finished(experiment.generated(recipe)).timeline.last.failure


def test_the_run_passes_through_a_saddle_and_then_leaves_it():
    model = finished(problem("saddle")).timeline.last
    path = model.weight_path()[1][:, 1:]
    saddle = root(lambda w: model.trail.descent.gradient(np.append(0.0, w))[1:], path[25])
    assert saddle.success
    down, up = np.linalg.eigvalsh(Newton(model.problem).hessian(np.append(0.0, saddle.x))[1:, 1:])
    assert down < -1 < 1 < up
    distances = np.hypot(*(path - saddle.x).T)
    assert distances.min() < 0.03
    assert distances[-1] > 0.2


def test_the_start_is_on_a_plateau_high_above_the_optimum():
    model = finished(problem("plateau")).timeline.last
    path = model.weight_path()[1]
    slopes = np.array([np.linalg.norm(model.trail.descent.gradient(w)) for w in path])
    first, last = model.criterion(path[[0, -1]])
    assert slopes[0] < slopes.max() / 8
    assert first > 10 * last
