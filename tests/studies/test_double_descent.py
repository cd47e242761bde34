"""Double descent: the fits against NumPy and scikit-learn, and what the study says of them."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import mllab
from mllab.data.generators import Recipe
from mllab.data.points import Points
from mllab.data.rebalancing import COPY
from mllab.evaluation.double_descent import finer_and_fainter, fits_on, interpolation_threshold, peak_of, ridge_weights
from mllab.evaluation.experiment import Experiment
from mllab.figures.marks import Dots, xy
from mllab.scene.messages import ViewState
from mllab.scene.plane import home_window
from mllab.scene.studies.service import StudyRequest, StudyService


def example(generator, **settings):
    recipe = Recipe(generator=generator, **settings)
    return Experiment(recipe.points(), mllab.method("knn", task=recipe.task), recipe=recipe)


def report_of(experiment, **options):
    request = StudyRequest(experiment, ViewState(home_window(experiment)), "Double descent", options)
    *_, report = StudyService().serve(request)
    return report


@pytest.mark.parametrize("features", [5, 20, 80])
def test_the_weights_are_the_shortest_least_squares_and_the_ridge(features):
    rng = np.random.default_rng(0)
    Phi = rng.normal(size=(20, features))
    Phi[1] = Phi[0]
    targets = rng.normal(size=(20, 3))
    shortest, ridge = ridge_weights(Phi, targets, (0.0, 0.3))
    assert np.allclose(shortest, np.linalg.lstsq(Phi, targets)[0])
    assert np.allclose(ridge, Ridge(alpha=0.3, fit_intercept=False).fit(Phi, targets).coef_.T)


def test_the_errors_and_the_map_are_those_of_the_pseudoinverse():
    experiment = example("waves", size=60)
    points = experiment.points
    sample, classes = points.sample(experiment.training)
    X, y = points.X[experiment.testing], points.y[experiment.testing]
    features = finer_and_fainter(sample, 200, np.random.default_rng(0))
    counts = np.array([10, 200])
    for p, (fit, _) in zip(counts, fits_on(features, sample, classes, (X, y), counts, 1.0), strict=True):
        w = np.linalg.pinv(features(sample.X)[:, :p]) @ (sample.y - sample.y.mean())
        assert fit.norm == pytest.approx(np.linalg.norm(w))
        assert fit.test_error == pytest.approx(np.mean((features(X)[:, :p] @ w + sample.y.mean() - y) ** 2))
        assert (fit.train_error < 1e-20) == (p > len(sample))
        xs, ys = np.linspace(-3, 3, 7), np.linspace(-2, 1, 5)
        model = fit.trained.model
        assert np.allclose(model.grid_scores(xs, ys).ravel(), model.scores(xy(xs, ys[:, None]).reshape(-1, 2)).ravel())


def test_repeated_objects_count_once_towards_the_threshold():
    points = Points.from_arrays(np.arange(30.0)[:, None] % 7, np.arange(30.0), classify=False)
    assert interpolation_threshold(points.sample(points.labelled)[0]) == 7


@pytest.mark.parametrize(
    ("errors", "peak"),
    [([5, 1, 9, 3, 2], 2), ([5, 4, 3, 2, 1], None), ([1, 2, 9, 9, 9], None), ([5, 1, 1.2, 1, 1], None)],
)
def test_a_peak_needs_a_rise_and_a_fall(errors, peak):
    assert peak_of(np.array(errors), np.array([1, 5, 10, 20, 100]), 10, 0.0) == peak


@pytest.mark.parametrize("generator", ["moons", "sine"])
def test_the_error_peaks_with_the_norm_and_a_penalty_removes_the_peak(generator):
    errors, norms, *pictures = report_of(example(generator, noise=0.4), most_points="100").result.figures
    numbers = errors.content.numbers
    at = list(numbers["random features"]).index(100)
    test = numbers["test"]
    assert test[at] > 2 * max(test[:at].min(), test[-1])
    assert numbers["train"][at:].max() < 1e-3 < numbers["train"][0]
    assert numbers["test with penalty"][at] < test[at] / 2
    norm = norms.content.numbers["no penalty"]
    assert norm.argmax() == at
    assert (np.diff(norm[at:]) < 0).all()
    assert "The penalty removes the peak. On 100 of the 210 training points." in errors.content.caption
    assert [each.title for each in pictures] == ["Before", "At the peak", "Far past"]
    drawn = [mark for mark in pictures[0].content.marks if isinstance(mark, Dots) and mark.filled]
    assert sum(len(mark.points) for mark in drawn if mark.ink != "muted") == 100


def test_the_caption_does_not_claim_what_is_not_there():
    experiment = example("sine", size=40)
    weak = report_of(experiment, ridge="0.000001").result.figures[0].content
    assert "The penalty is too weak" in weak.caption
    flat = experiment.with_points(replace(experiment.points, y=np.full(40, 2.0)))
    assert report_of(flat).result.figures[0].content.caption.startswith("No clear peak")
    assert "a test point" in report_of(replace(experiment, held_out=0.0)).notice


def test_rebalanced_classes_are_refused():
    experiment = example("moons", size=40)
    copied = experiment.with_preparation(replace(experiment.preparation, rebalance=COPY))
    assert "Turn Rebalance off" in report_of(copied).notice
