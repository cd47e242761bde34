"""The true error, bias and variance, the A/B test and useless features, against theory."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm
from support import finished, served

import mllab
from mllab.data.extras import Extras
from mllab.data.generators import Recipe
from mllab.evaluation.ab_test import drifting_stream, hold_out_difference
from mllab.evaluation.bias_variance import decompose, resampled_fits
from mllab.evaluation.cross_validation import CrossValidator
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.population import Population, fresh_points
from mllab.scene.messages import Picture


def bench_on(generator, id="knn", settings=None, **recipe):
    recipe = Recipe(generator=generator, **recipe)
    return CrossValidator(
        Experiment(recipe.points(), mllab.method(id, task=recipe.task, **settings or {}), recipe=recipe)
    )


def parts_of(validator, fits=40):
    return decompose(validator, list(resampled_fits(validator, validator.experiment.method, fits)))


def test_the_bayes_error_of_two_blobs():
    population = Population(bench_on("blobs", noise=0.6).experiment)
    assert population.bayes_error == pytest.approx(norm.cdf(-np.hypot(1.2, 0.6) / (0.25 + 1.6 * 0.6)), abs=0.006)


@pytest.mark.parametrize(
    ("generator", "recipe"),
    [("mixture", {"label_noise": 0.1, "balance": 0.7}), ("sine", {"outliers": 0.1, "uneven": 1})],
)
def test_the_true_error_is_the_error_on_a_huge_sample(generator, recipe):
    validator = bench_on(generator, **recipe)
    trained, huge = (
        validator.fit(validator.experiment.method, validator.training),
        fresh_points(validator.experiment, 200_000, 5),
    )
    population = Population(validator.experiment)
    assert population.true_error(trained) == pytest.approx(trained.errors(huge.X, huge.y).mean(), rel=0.04)
    assert population.true_error(trained) > population.bayes_error


@pytest.mark.parametrize("id", ["knn", "tree", "svm", "linear"])
@pytest.mark.parametrize(
    ("generator", "recipe"), [("moons", {"noise": 0.6}), ("mixture", {"label_noise": 0.2}), ("sine", {"outliers": 0.1})]
)
def test_bias_variance_and_noise_add_up_to_the_measured_error(id, generator, recipe):
    parts = parts_of(bench_on(generator, id, size=100, **recipe), 12)
    misses = parts.bias + parts.variance + parts.noise - parts.measured
    assert abs(misses.mean()) < 3 * misses.std() / np.sqrt(len(misses))
    assert parts.variance.mean() > 0
    assert parts.bias.mean() > -0.05 * parts.variance.mean()


def test_least_squares_on_a_line_has_no_bias_and_the_textbooks_variance():
    parts = parts_of(bench_on("line", "linear", size=100, noise=0.5), 400)
    assert parts.noise.mean() == 0.25
    assert parts.variance.mean() == pytest.approx(2 * 0.25 / 70, rel=0.15)
    assert parts.bias.mean() < 1e-4


def test_without_the_truth_the_bootstrap_shows_bias_and_noise_as_one():
    known = bench_on("sine", size=400, noise=0.5)
    parts = parts_of(CrossValidator(replace(known.experiment, edited=True)))
    assert parts.noise is None
    assert np.allclose(parts.bias + parts.variance, parts.measured)
    assert parts.bias.mean() == pytest.approx(0.25, rel=0.35)


def test_the_ab_interval_covers_the_true_difference_and_drift_hurts():
    validator = bench_on("moons", noise=0.4)
    a, b = (validator.fit(mllab.method(id), validator.training) for id in ("linear", "knn"))
    truth, covered = np.diff([Population(validator.experiment, 30_000).true_error(each) for each in (a, b)]).item(), 0
    for seed in range(60):
        other = CrossValidator(
            replace(validator.experiment, seed=seed, recipe=replace(validator.experiment.recipe, seed=seed))
        )
        difference, reach = drifting_stream(other, a, b, 0).difference(3000)
        covered += abs(difference - truth) < reach
    assert 53 <= covered <= 60
    assert abs(hold_out_difference(validator, a, b)[0] - truth) < hold_out_difference(validator, a, b)[1]
    drifted = drifting_stream(validator, a, b, 1).errors
    assert drifted[-500:].mean() > 1.5 * drifted[:500].mean()


def test_noise_features_ruin_neighbours_and_spare_l1_and_trees():
    experiment = bench_on("blobs", size=400, noise=0.3).experiment
    plain, noisy = CrossValidator(experiment), CrossValidator(replace(experiment, extras=Extras(noise_features=100)))
    methods = mllab.method("knn"), mllab.method("tree", max_depth=2), mllab.method("linear", regulariser="l1", tau=0.04)
    knn, tree, lasso = (noisy.trial(each).validation_error - plain.trial(each).validation_error for each in methods)
    assert max(tree, lasso) < 0.03 < 0.1 < knn


@pytest.mark.parametrize("generator", ["moons", "sine"])
def test_the_slice_follows_the_copies_and_says_so(generator):
    experiment = bench_on(generator, "linear").experiment
    wide = replace(experiment, extras=Extras(noise_features=3, copies=4))
    real, seen = experiment.points.X.shape[1], wide.seen_points.X
    assert np.array_equal(seen[:, : real + 2], replace(experiment, extras=Extras(noise_features=2)).seen_points.X)
    assert np.corrcoef(seen[:, 0], seen[:, real + 3])[0, 1] == pytest.approx(0.96, abs=0.02)
    assert wide.features_at(np.array([[1.0, 2.0]])).tolist() == [[1, 2][:real] + [0] * 3 + [1, 2][:real] * (4 // real)]
    assert finished(wide).sample.features == real + 7
    picture = served(wide, truth=True, probe=(0.0, 0.0))[Picture]
    assert [words for words in (*picture.legend, picture.legend_hint) if "slice" in words] == [
        "slice: 4 copies equal to the originals",
        "slice: 3 more features at the mean",
        "pick an object to slice through it",
    ]
