"""Weights are in the user's units, or say how the features were scaled."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from support import experiment_of, finished, generated, served

import mllab
from mllab.data.preparation import Preparation
from mllab.scene.messages import Panels, Picture


def line(scale="standard", **settings):
    hours = np.arange(10.0, 101, 10)[:, None]
    method = mllab.method("linear", task="regress", **settings)
    experiment = experiment_of(method, hours, 50 + 3 * hours[:, 0], preparation=Preparation(scale=scale))
    return replace(experiment, points=replace(experiment.points, feature_names=("hours",), target_name="score"))


def panel(experiment, title):
    ((shown, content),) = served(experiment, panels=(title,))[Panels].shown
    assert shown == title
    return content


@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_a_line_has_its_own_intercept_and_slope(scale):
    figure = panel(line(scale), "Weights")
    assert figure.numbers["weight"] == pytest.approx([50, 3])
    assert figure.numbers["feature"].tolist() == ["intercept", "hours"]
    assert figure.caption.startswith("score = 50 + 3 hours")


def test_the_weights_are_those_of_least_squares_on_the_raw_features():
    rng = np.random.default_rng(0)
    X = rng.normal([100, -5, 0], [30, 0.01, 2], (40, 3))
    y = rng.normal(size=40)
    experiment = experiment_of(mllab.method("linear", task="regress"), X, y, standardise=True, held_out=0)
    peer = LinearRegression().fit(X, y)
    assert panel(experiment, "Weights").numbers["weight"] == pytest.approx([peer.intercept_, *peer.coef_])


@pytest.mark.parametrize("id", ["linear", "ranking"])
@pytest.mark.parametrize("generator", ["blobs", "mixture"])
def test_a_classifier_s_weights_give_its_answers_from_the_raw_features(id, generator):
    X, y = generated(generator, 60)
    X = X * [100, 0.1] + [500, -3]
    experiment = experiment_of(mllab.method(id), X, y, standardise=True)
    scores = np.column_stack([np.ones(60), X]) @ panel(experiment, "Weights").numbers["weight"].reshape(3, -1)
    answers = scores.argmax(axis=1) if scores.shape[1] > 1 else scores[:, 0] > 0
    model = finished(experiment).timeline.last
    assert (answers == model.scores(model.sample.prepare(X)).argmax(axis=1)).all()


@pytest.mark.parametrize(("scale", "words"), [("standard", "standardised"), ("minmax", "scaled to 0…1"), ("none", "")])
def test_scaled_weights_say_so_wherever_they_are_shown(scale, words):
    experiment = line(scale, tau=0.01)
    bars = panel(experiment, "Scaled weights" if words else "Weights")
    texts = [
        bars.caption,
        bars.numbers.get("scaling of features", [""])[0],
        panel(experiment, "Weight space").x_label,
        panel(experiment, "Regularisation path").caption,
        panel(experiment, "Steps").caption,
        served(replace(experiment, step=0))[Picture].sentence,
        served(experiment, probe=(30, 100))[Picture].callout[-1],
    ]
    assert [words in text if words else "features" not in text for text in texts] == [True] * 7


def test_a_polynomial_s_weights_name_their_own_scaling():
    assert "scaled to −1…1" in panel(line(degree=2), "Weights").caption
