"""Cross-validation and metrics against scikit-learn, on the same folds."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score, validation_curve
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import EVERY_TASK, example_for, experiment_of, generated

import mllab
from mllab.evaluation.cross_validation import HOLD_OUT, LEAVE_ONE_OUT, CrossValidator, paired_difference
from mllab.evaluation.ranking_curves import Cuts, calibration
from mllab.evaluation.selection import sweep_on
from mllab.model.ladder import ladder, sweepable

X, Y = generated("mixture", 100, noise=0.6, balance=0.7)
X = X * [1, 40]
KNN = mllab.method("knn", k=3)


def splits(validator):
    return [(np.flatnonzero(validator.training & ~part), np.flatnonzero(part)) for part in validator.parts]


@pytest.mark.parametrize(("folds", "count"), [(5, 5), (10, 10), (HOLD_OUT, 1), (LEAVE_ONE_OUT, 70)])
def test_each_scheme_equals_scikit_learn_with_scaling_inside_the_folds(folds, count):
    validator = CrossValidator(experiment_of(KNN, X, Y, standardise=True), folds)
    scores = cross_val_score(make_pipeline(StandardScaler(), KNeighborsClassifier(3)), X, Y, cv=splits(validator))
    assert np.allclose(validator.trial(KNN).fold_errors, 1 - scores)
    assert len(validator.parts) == count
    assert not np.any(validator.parts, axis=0)[validator.testing].any()
    if count > 1:
        assert np.array_equal(np.sum(validator.parts, axis=0), validator.training)
        assert np.ptp([np.bincount(Y[part], minlength=3) for part in validator.parts], axis=0).max() <= 1


def test_a_sweep_equals_validation_curve():
    x, y = generated("collinear", 40)
    validator = CrossValidator(experiment_of(mllab.method("linear", task="regress"), x, y, held_out=0))
    found = sweep_on(validator, "tau")
    settings = {"param_name": "alpha", "param_range": 32 * np.array(found.values), "scoring": "neg_mean_squared_error"}
    scores = validation_curve(Ridge(), x, y, cv=splits(validator), **settings)[1]
    assert np.allclose(found.validation_error, -scores.mean(axis=1))
    assert np.allclose(found.validation_spread, stats.sem(scores, axis=1))
    assert found.best == found.values[scores.mean(axis=1).argmax()]


def test_nothing_is_chosen_on_the_test_set():
    experiment = experiment_of(KNN, X, Y, standardise=True)
    points, testing = experiment.points, experiment.testing
    spoiled = replace(points, X=np.where(testing[:, None], 1e3 * X, X), y=np.where(testing, (Y + 1) % 3, Y))
    honest, other = (sweep_on(CrossValidator(each)) for each in (experiment, replace(experiment, points=spoiled)))
    assert (honest.validation_error, honest.best) == (other.validation_error, other.best)
    assert honest.test_error != other.test_error


@pytest.mark.parametrize(("id", "task"), EVERY_TASK)
def test_every_capacity_reads_from_simple_to_complex(id, task):
    method, data = mllab.method(id, task=task), generated("moons" if task == "classify" else "sine", 60, noise=0.7)
    validator = CrossValidator(experiment_of(method, *data, held_out=0))
    every = ladder(method, None, validator.sample, 4).methods(method)
    errors = [
        trial.train_error for trial in (validator.trial(each, most_folds=1) for each in every) if not trial.trouble
    ]
    assert errors[0] > min(errors[-2:])
    for name in sweepable(method):
        assert ladder(method, name, validator.sample).values


def test_a_width_is_swept_in_the_datas_own_units():
    method, (x, y) = mllab.method("parzen"), example_for("classify")
    plain, large = (mllab.sweep(method, x * unit, y, standardise=False) for unit in (1, 1000))
    assert np.allclose(large.values, 1000 * np.array(plain.values))


def test_values_that_cannot_be_trained_are_named():
    found = mllab.sweep("knn", X[::4], Y[::4], test=0)
    assert (found.values[-1], found.train_error[-1]) == (1, 0)
    assert max(found.values) <= 20
    assert "Left out 100: k is 100" in found.notes[0]


def test_compare_has_every_school_best_first_with_a_corrected_interval():
    standings = mllab.compare(X, Y, standardise=True)
    assert len({each.school for each in standings}) == 6
    assert [each.validation_error for each in standings] == sorted(each.validation_error for each in standings)
    validator = CrossValidator(experiment_of(KNN, X, Y))
    first, second = validator.trial(KNN), validator.trial(mllab.method("tree"))
    low, high = stats.ttest_rel(first.fold_errors, second.fold_errors).confidence_interval()
    assert paired_difference(first, second) == pytest.approx(((low + high) / 2, (high - low) / 2 * np.sqrt(1 + 5 / 4)))


def test_threshold_curves_and_calibration_equal_scikit_learn():
    rng = np.random.default_rng(0)
    positive = rng.random(300) < 0.3
    scores = np.round(rng.normal(size=300) + positive, 1)
    cuts = Cuts.of(scores, positive)
    assert np.allclose(cuts.roc.T, metrics.roc_curve(positive, scores, drop_intermediate=False)[:2])
    assert cuts.auc == pytest.approx(metrics.roc_auc_score(positive, scores))
    assert np.allclose(cuts.recall_and_precision[::-1, ::-1].T, metrics.precision_recall_curve(positive, scores)[:2])
    assert cuts.average_precision == pytest.approx(metrics.average_precision_score(positive, scores))
    assert np.array_equal(
        [(scores > each).sum() for each in cuts.thresholds], cuts.true_positives + cuts.false_positives
    )
    chances = 1 / (1 + np.exp(-scores))
    assert np.allclose(calibration(chances, positive)[0].T[::-1], calibration_curve(positive, chances, n_bins=10))
