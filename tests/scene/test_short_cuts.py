"""The short cuts that are taken for many points or features change no answer."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

import mllab
from mllab.criteria.kernels import WINDOW_KERNELS
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.run import Run
from mllab.scene import service
from mllab.scene.messages import Panels, Picture, Request, ViewState
from mllab.scene.plane import home_window

POINTS = Recipe(generator="moons", size=2500, noise=0.3).points()
SPOTS = np.random.default_rng(0).uniform(-4, 4, (700, 2))


@pytest.mark.parametrize("width", ["fixed", "variable"])
@pytest.mark.parametrize("kernel", ["gaussian", "quartic"])
def test_parzen_leaves_out_only_what_rounding_would(kernel, width):
    distances, settings = cdist(SPOTS, POINTS.X), {"kernel": kernel, "width": width, "h": 0.08, "k": 5}
    squares = (distances / (0.08 if width == "fixed" else np.sort(distances)[:, 5:6])) ** 2
    weights = WINDOW_KERNELS[kernel].of_square(squares - squares.min(axis=1, keepdims=True) * (kernel == "gaussian"))
    with np.errstate(invalid="ignore"):
        expected = weights @ POINTS.y / weights.sum(axis=1)
    for task in ("classify", "regress"):
        model = mllab.method("parzen", task=task, **settings).fit(POINTS.X, POINTS.y).model
        np.testing.assert_allclose(model.scores(SPOTS)[:, -1], expected, atol=1e-11)

    model = mllab.method("parzen", task="density", **settings).fit(POINTS.X).model
    squares = (distances / model.widths) ** 2
    with np.errstate(divide="ignore"):
        logs = -squares / 2 if kernel == "gaussian" else np.log(WINDOW_KERNELS[kernel].of_square(squares))
    logs -= np.log(len(POINTS) * model.widths**2) + WINDOW_KERNELS[kernel].log_volume(2)
    np.testing.assert_allclose(model.log_density(SPOTS), logsumexp(logs, axis=1), atol=1e-9)


@pytest.mark.parametrize(("id", "settings"), [("parzen", {"h": 0.5}), ("svm", {"gamma": 30}), ("kernel_descent", {})])
def test_a_map_summed_in_groups_equals_the_scores(id, settings):
    model, axis = mllab.method(id, **settings).fit(POINTS.X, POINTS.y).model, np.linspace(-2, 2, 12)
    expected = model.scores(np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2))
    np.testing.assert_allclose(model.grid_scores(axis, axis).reshape(2, -1).T, expected, atol=1e-10)


def test_slow_errors_follow_the_map_and_give_way_to_a_newer_request(monkeypatch):
    monkeypatch.setattr("mllab.scene.scheduler.perf_counter", count().__next__)
    experiment = Experiment(POINTS, mllab.method("knn"))
    request, run = Request(experiment, ViewState(home_window(experiment), (60, 40), card=False)), Run(experiment)
    first, last, panels, *_ = service.SceneService().serve(request)
    assert first.backdrop is last.backdrop
    assert first.train_error is None
    assert "still being counted" in first.legend[-1]
    assert last.test_error == run.assess(run.model_at_step()).test_error
    assert isinstance(panels, Panels)
    assert [type(reply) for reply in service.SceneService().serve(request, lambda seconds: True)] == [Picture]


@pytest.mark.parametrize("loss", ["logistic", "hinge"])
def test_newton_in_the_span_of_few_objects_finds_the_same_optimum(loss):
    X, y = np.random.default_rng(0).normal(size=(30, 110)), np.arange(30) % 2
    method = mllab.method("linear", loss=loss, tau=0.01)
    # A start that is not zero takes the long way.
    short, long = (each.fit(X, y).model.weights for each in (method, replace(method, start=(1e-30,) * 111)))
    np.testing.assert_allclose(short, long, atol=1e-6)
