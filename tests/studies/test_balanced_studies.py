"""With a rare class, a study shows its result or says why it has none."""

import numpy as np
import pytest
from support import experiment_of

import mllab
from mllab.evaluation.automl.halving import leaderboards
from mllab.evaluation.bias_variance import resampled_fits
from mllab.evaluation.cross_validation import CrossValidator
from mllab.scene.messages import ViewState
from mllab.scene.plane import home_window
from mllab.scene.studies.service import StudyRequest, StudyService


def with_rare(count, id="knn", **settings):
    X = np.random.default_rng(0).normal(size=(200 + count, 2))
    return experiment_of(mllab.method(id), X, ["usual"] * 200 + ["rare"] * count, held_out=0, **settings)


def report(experiment, study):
    *_, last = StudyService().serve(
        StudyRequest(experiment, ViewState(home_window(experiment)), study, {"budget": "2"})
    )
    return last


@pytest.mark.parametrize("count", [2, 4])
def test_the_learning_curve_is_whole_and_says_why_it_starts_late(count):
    experiment = with_rare(count)
    curve = report(experiment, "Learning curve").result.figures[0].content
    assert np.isfinite(curve.numbers["validation"]).sum() == len(curve.numbers["validation"]) >= 10
    first = int(curve.numbers["training objects"][0])
    assert f"under {first} objects, a sample may hold only one class" in curve.caption
    assert (
        "All training points are of class usual"
        in CrossValidator(experiment).trial(experiment.method, first - 1).trouble
    )


def test_the_search_starts_on_enough_points_for_both_classes():
    _, (entry,) = next(leaderboards(CrossValidator(with_rare(2)), 60))
    assert entry.rung == 0
    assert np.isfinite(entry.trial.validation_error)


@pytest.mark.parametrize("study", ["Learning curve", "Two parameters", "VC bound", "Dimensionality", "Validation"])
def test_a_class_of_one_is_named_as_the_cause(study):
    assert report(with_rare(1, "linear"), study).notice.startswith("Class rare has only one training point")


def test_bootstrap_samples_that_miss_the_rare_class_are_passed_over():
    for seed in range(20):
        experiment = with_rare(1, seed=seed)
        assert len(list(resampled_fits(CrossValidator(experiment), experiment.method, 12))) > 2
