"""What the race's pictures say of the ground and of the winner, and how a slow race gives way to a drag."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from support import finished, served

import mllab
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.scripted import experiment_from
from mllab.figures.labels import labels_apart
from mllab.figures.marks import Bounds, Dots, Line, Text, xy
from mllab.scene import scheduler
from mllab.scene.messages import Panels, Request, ViewState
from mllab.scene.service import SceneService
from mllab.schools.names import search
from mllab.tables.frames import dataset


def problem(name, **changes):
    found = search(mllab.methods(), name, "regress")[0]
    recipe = Recipe(generator=found.variant.generator)
    return Experiment(recipe.points(), found.method("regress"), recipe=recipe, **changes)


def panel(experiment, title):
    return served(experiment, panels=(title,))[Panels].shown[0][1]


def words(figure):
    return [mark.text for mark in figure.marks if isinstance(mark, Text)]


def minimum_from(model, start):
    """Search over the last two weights, which are all the free ones."""
    held = model.weights[:-2]
    return minimize(lambda w: model.criterion(np.append(held, w)[None])[0], start, method="Nelder-Mead", tol=1e-9)


@pytest.mark.parametrize("name", ["valley", "saddle", "plateau"])
def test_the_star_is_at_the_minimum_that_scipy_finds(name):
    model = finished(problem(name)).timeline.last
    found = minimum_from(model, model.weights[-2:])
    figure = panel(problem(name, racing=True), "Loss surface")
    (star,) = (mark.points[0] for mark in figure.solids if isinstance(mark, Dots) and mark.shape == "star")
    assert star[:2] == pytest.approx(found.x, abs=1e-3)
    # The star lies on the drawn surface, which is interpolated.
    assert star[2] == pytest.approx(found.fun, abs=0.02 * (figure.room.high - figure.room.low))


def test_an_optimum_is_called_local_where_a_deeper_pit_is_in_view():
    saddle = problem("saddle")
    runs = [saddle.with_method(replace(saddle.method, start=start)) for start in ((0, 0.5, 0), (0, 0, 0.5))]
    deep, shallow = (finished(each).timeline.last for each in runs)
    assert deep.criterion(deep.weights[None]) < shallow.criterion(shallow.weights[None]) - 0.002
    window = Bounds(-0.1, 0.6, -0.1, 0.6)
    names = [words(served(each, panels=("Weight space",), weight_window=window)[Panels].shown[0][1]) for each in runs]
    assert "optimum" in names[0]
    assert "local optimum" in names[1]


@pytest.mark.parametrize(("slope", "name"), [(0.7, "saddle point"), (0, "peak")])
def test_a_level_spot_that_is_no_minimum_is_not_called_an_optimum(slope, name):
    # A level line is pulled equally by the two arms of a cross, or by two level rows of points.
    x = np.array([-2.4, -2, -0.4, -0.2, 0.2, 0.4, 2, 2.4])
    y = slope * x if slope else np.ones(len(x))
    method = mllab.method("linear", task="regress", loss="meshalkin", optimiser="gd", steps=5)
    experiment = experiment_from(method, dataset(np.tile(x, 2)[:, None], np.r_[y, -y]), test=0.0)
    shown = served(experiment, panels=("Weight space",), weight_window=Bounds(-1.5, 1.5, -1.5, 1.5))[Panels].shown
    assert name in words(shown[0][1])


def test_the_saddle_is_seen_with_its_pits_side_by_side():
    model = finished(problem("saddle")).timeline.last
    pits = [minimum_from(model, start) for start in ([0.5, 0], [0, 0.5])]
    figure = panel(problem("saddle"), "Loss surface")
    across, up = np.ptp(figure.seen(np.array([[*pit.x, pit.fun] for pit in pits])), axis=0)
    assert across > 1 > 5 * up


@pytest.mark.parametrize(("name", "winner"), [("valley", "Momentum"), ("plateau", "Adam")])
def test_the_caption_names_the_lowest_racer_and_then_the_winner(name, winner):
    figure = panel(problem(name, racing=True), "Loss")
    curves = {key.split(" h=")[0]: values for key, values in figure.numbers.items()}
    steps = curves.pop("step")
    start = curves[winner][0]
    goal = start - 0.99 * (start - min(curve[-1] for curve in curves.values()))
    last_above = {key: np.flatnonzero(curve > goal)[-1] for key, curve in curves.items()}
    assert min(last_above, key=last_above.get) == winner
    assert f"Won by {winner}: 99% of the way down from step {int(steps[last_above[winner] + 1])}." in figure.caption
    lowest = min(curves, key=lambda key: curves[key][10])
    assert f"step 10: {lowest}," in panel(problem(name, racing=True, step=10), "Loss surface").caption


def test_a_curve_that_falls_below_the_log_axis_leaves_the_plot():
    points = Recipe(generator="line", noise=0).points()
    method = mllab.method("linear", task="regress", optimiser="gd", regulariser="none", steps=100)
    figure = panel(Experiment(points, method, racing=True), "Loss")
    (gd,) = (mark for mark in figure.marks if isinstance(mark, Line) and mark.ink == "second")
    assert gd.points[-1, 1] < figure.window.bottom


def test_a_slow_race_is_left_out_during_a_drag_and_comes_back_at_rest(monkeypatch):
    monkeypatch.setattr(scheduler, "GLANCE", 0.0)
    monkeypatch.setattr(scheduler, "FRAME", 1e6)
    monkeypatch.setattr(scheduler.Scheduler, "panels_are_due", lambda self, is_training: True)
    service = SceneService()
    view = ViewState(Bounds(-3, 3, -3, 3), panels=("Weight space",))

    def racers_after_edit(rate, is_dragging):
        experiment = problem("valley", racing=True)
        request = Request(experiment.with_method(experiment.method.changed("rate", rate)), view)
        replies = service.serve(request, lambda seconds: is_dragging)
        return [len(reply.shown[0][1].legend) for reply in replies if isinstance(reply, Panels)]

    assert racers_after_edit(0.10, is_dragging=True) == []
    assert racers_after_edit(0.11, is_dragging=True) == [0]
    assert racers_after_edit(0.12, is_dragging=False) == [0, 5]
    assert racers_after_edit(0.13, is_dragging=False) == [5]


def test_a_label_changes_sides_only_where_it_would_cover_another():
    labels = [Text(xy(0, 0), text="−∇Q", anchor="right"), Text(xy(0, 1), text="−∇ batch", anchor="right")]
    assert [each.anchor for each in labels_apart(labels, Bounds(-2, 2, -2, 2), 400)] == ["right", "right"]
    assert [each.anchor for each in labels_apart(labels, Bounds(-40, 40, -10, 10), 100)] == ["below", "right"]
