"""The studies of every labelling and of sampling distributions, against what theory says."""

from dataclasses import replace
from math import comb

import numpy as np
import pytest
from support import experiment_of

import mllab
from mllab.data.generators import Recipe
from mllab.data.preparation import STANDARDISED
from mllab.evaluation.experiment import Experiment
from mllab.scene.messages import ViewState
from mllab.scene.plane import home_window
from mllab.scene.studies.service import StudyRequest, StudyService

LINE = mllab.method("svm", kernel="linear", margin="hard")
SQUARE = [[0, 0], [1, 0], [1, 1], [0, 1]]


def report_of(experiment, study, **options):
    *_, report = StudyService().serve(StudyRequest(experiment, ViewState(home_window(experiment)), study, options))
    assert report.done == 1
    return report


def figures(experiment, study, **options):
    report = report_of(experiment, study, **options)
    assert not report.notice
    return {title: content for title, content, _ in report.result.figures}


def drawn(method, X, **settings):
    return experiment_of(method, X, np.arange(len(X)) % 2, **{"held_out": 0} | settings)


def example(generator, id, recipe=(), held_out=0.3, **settings):
    recipe = Recipe(generator=generator, **dict(recipe))
    return Experiment(recipe.points(), mllab.method(id, task=recipe.task, **settings), held_out, recipe=recipe)


def polygon(corners):
    angles = 2 * np.pi * np.arange(corners) / corners
    return np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.mark.parametrize("method", [LINE, mllab.method("perceptron"), mllab.method("linear")], ids=lambda m: m.id)
@pytest.mark.parametrize("count", [3, 4, 5])
def test_a_line_fits_as_many_labellings_as_cover_counted(method, count):
    figure = figures(drawn(method, polygon(count)), "Shattering")["Labellings"]
    assert len(set(figure.numbers["labelling"])) == 2**count
    assert figure.numbers["fitted"].sum() == 2 * sum(comb(count - 1, k) for k in range(3))
    assert ("shattered" in figure.caption) == (count == 3)


def test_the_labellings_that_a_line_misses_are_the_known_ones():
    for X, missed in (SQUARE, ["0 1 0 1", "1 0 1 0"]), ([[0, 0], [1, 1], [2, 2]], ["0 1 0", "1 0 1"]):
        numbers = figures(drawn(LINE, X), "Shattering")["Labellings"].numbers
        assert numbers["labelling"][numbers["fitted"] == 0].tolist() == missed


def test_held_out_points_are_shattered_too():
    experiment = drawn(mllab.method("knn", k=1), polygon(7), held_out=0.3)
    assert experiment.testing.any()
    assert figures(experiment, "Shattering")["Labellings"].caption.startswith("128 of 128")


@pytest.mark.parametrize("id", ["knn", "svm", "tree", "naive_bayes"])
def test_off_the_training_set_every_method_errs_on_half(id):
    experiment = example("blobs", id, {"size": 20, "noise": 0.1})
    shown, count = figures(experiment, "No free lunch"), experiment.testing.sum()
    errors = (shown["Labellings"].numbers["error"] * count).round().astype(int)
    assert np.bincount(errors).tolist() == [comb(count, k) for k in range(count + 1)]
    assert {row[2] for row in shown["Held-out error"].rows} == {"50.0%"}
    assert shown["Held-out error"].rows[0][1] == "0.0%"


def test_the_estimators_of_a_variance_have_their_known_bias_and_spread():
    shown = figures(example("bell", "gaussian", strength=4, spread=2), "Estimator")
    bias, spread, error = (shown[title].numbers for title in ("Bias", "Spread", "Error"))
    n, truth = bias["objects"], np.cos(0.5) ** 2 + (0.4 * np.sin(0.5)) ** 2
    assert shown["Estimates"].numbers["truth"] == pytest.approx(truth)
    deviation = truth * np.sqrt(2 / (n - 1))
    chance = 3.5 * deviation / np.sqrt(2000)
    assert (abs(truth + bias["MLE"] - truth * (n - 1) / n) < chance).all()
    assert (abs(bias["unbiased"]) < chance).all()
    expected = ((n - 1) * truth + 4 * (2**2 + n / (n + 4) * (0.3**2 + truth / n))) / (n + 4)
    assert (abs(truth + bias["MAP"] - expected) < chance).all()
    assert spread["unbiased"] == pytest.approx(deviation, rel=0.1)
    assert error["MLE"] == pytest.approx(truth * np.sqrt(2 * n - 1) / n, rel=0.1)


@pytest.mark.parametrize("generator", ["bell", "peaks"])
def test_a_mean_is_unbiased_and_the_prior_shrinks_it(generator):
    experiment = example(generator, "gaussian", estimate="map")
    shown = figures(experiment, "Estimator", of="mean2")
    objects = replace(experiment.recipe, size=100_000).points().X[:, 1]
    n, truth = shown["Bias"].numbers["objects"], shown["Estimates"].numbers["truth"]
    assert truth == pytest.approx(objects.mean(), abs=0.01)
    chance = 3.5 * objects.std() / np.sqrt(n * 2000)
    assert (abs(shown["Bias"].numbers["MLE"]) < chance).all()
    assert (abs(shown["Estimates"].numbers["mean"] - truth * n / (n + 10)) < chance).all()
    assert shown["Spread"].numbers["MLE"] == pytest.approx(objects.std() / np.sqrt(n), rel=0.06)


def test_least_squares_is_consistent_and_a_fixed_penalty_is_not():
    plain = figures(replace(example("line", "linear"), preparation=STANDARDISED), "Estimator")
    assert plain["Estimates"].numbers["truth"] == pytest.approx(0.6)
    assert plain["Bias"].numbers["estimate"][-1] == pytest.approx(0, abs=0.003)
    assert plain["Spread"].numbers["estimate"][-1] == pytest.approx(0.25 / np.sqrt(3 * 200), rel=0.2)
    # The feature's variance is 3, so this penalty halves the slope.
    ridge = figures(example("line", "linear", tau=3), "Estimator")
    assert ridge["Estimates"].numbers["mean"][-1] == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize(
    ("study", "experiment", "advice"),
    [
        ("Shattering", drawn(LINE, polygon(8)), "up to 7 points, and there are 8"),
        ("Shattering", drawn(mllab.method("linear", intercept=False), SQUARE), "Turn the intercept on"),
        ("Shattering", drawn(mllab.method("gmdh"), SQUARE), "6"),
        ("No free lunch", example("moons", "knn"), "there are 90"),
        ("No free lunch", drawn(LINE, SQUARE), "there are 0"),
        ("No free lunch", example("mixture", "knn", {"size": 15}), "two classes"),
        ("Estimator", example("bell", "parzen"), "One Gaussian"),
        ("Estimator", example("bell", "gaussian", covariance="spherical"), "another covariance"),
        ("Estimator", replace(example("bell", "gaussian"), edited=True), "known truth"),
        ("Estimator", replace(example("bell", "gaussian"), preparation=STANDARDISED), "preparation"),
        ("Estimator", example("sine", "linear"), "a line or a plane"),
        ("Estimator", example("line", "knn"), "degree 1"),
    ],
)
def test_what_cannot_be_studied_is_refused_with_advice(study, experiment, advice):
    assert advice in report_of(experiment, study).notice
