"""Generators, their truth, and the held-out share."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import finished

import mllab
from mllab.data.generators import GENERATORS, Recipe
from mllab.data.preparation import STANDARDISED
from mllab.evaluation.experiment import Experiment

CLASSES = [name for name, each in GENERATORS.items() if each.task == "classify"]
FUNCTIONS = [name for name, each in GENERATORS.items() if each.task == "regress"]


@pytest.mark.parametrize("name", GENERATORS)
def test_the_seed_decides_the_points(name):
    recipe = Recipe(generator=name, size=57)
    assert len(recipe.points()) == 57
    assert recipe.points() == recipe.points() != replace(recipe, seed=1).points()


@pytest.mark.parametrize("name", CLASSES)
def test_each_density_integrates_to_one_and_has_its_samples_moments(name):
    axis = np.linspace(-6, 6, 161)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    for distribution in GENERATORS[name].distributions(0.5):
        mass = np.exp(distribution.log_density(grid)) * 0.075**2
        drawn = distribution.draw(40_000, np.random.default_rng(0))
        assert mass.sum() == pytest.approx(1, abs=0.005)
        assert np.allclose(mass @ grid, drawn.mean(axis=0), atol=0.03)
        assert np.allclose(np.cov(grid.T, aweights=mass), np.cov(drawn.T), atol=0.05)


@pytest.mark.parametrize("name", CLASSES)
def test_the_truth_is_calibrated(name):
    recipe = Recipe(generator=name, size=12_000, noise=0.7, balance=0.7, label_noise=0.1)
    points = recipe.points()
    chance = recipe.truth(points.X)[:, 0]
    for part in np.array_split(np.argsort(chance), 6):
        assert np.mean(points.y[part] == 0) == pytest.approx(chance[part].mean(), abs=0.035)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_values_scatter_about_the_true_function(name):
    def residuals(**settings):
        recipe = Recipe(generator=name, size=5000, noise=0.3, **settings)
        return recipe.points().X[:, 0], recipe.points().y - recipe.truth(recipe.points().X)[:, 0]

    assert (residuals()[1].mean(), residuals()[1].std()) == pytest.approx((0, 0.3), abs=0.015)
    assert np.mean(residuals(outliers=0.2)[1] > 1.2) == pytest.approx(0.2, abs=0.02)
    x, uneven = residuals(uneven=1)
    assert uneven[x > 1].std() > 3 * uneven[x < -1].std()


def test_the_separable_set_stays_separable_at_any_noise():
    points = Recipe(generator="separable", size=2000, noise=1).points()
    assert np.array_equal(points.X @ [np.cos(0.55), np.sin(0.55)] > 0, points.y == 1)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.floats(0, 0.9), st.lists(st.tuples(st.integers(0, 2), st.integers(1, 9)), max_size=12))
def test_adding_points_reshuffles_nothing_and_keeps_the_share(share, additions):
    before = experiment = Experiment(Recipe(generator="mixture", size=90).points(), mllab.method("knn"), share)
    for label, count in additions:
        experiment = experiment.with_points(experiment.points.added(np.zeros((count, 2)), label))
    assert np.array_equal(experiment.testing[:90], before.testing)
    assert not (replace(experiment, held_out=share / 2).testing & ~experiment.testing).any()
    for label in range(3):
        own = experiment.testing[experiment.points.y == label]
        assert abs(own.sum() - share * len(own)) < 3


def test_standardising_looks_at_training_rows_alone():
    experiment = Experiment(Recipe(generator="moons").points(), mllab.method("knn"), preparation=STANDARDISED)
    moved = experiment.with_points(experiment.points.moved(experiment.testing.argmax(), np.array([1e6, 1e6])))
    sample = finished(moved).sample
    assert np.array_equal(sample.X, finished(experiment).sample.X)
    assert np.allclose([sample.X.mean(axis=0), sample.X.std(axis=0)], [[0, 0], [1, 1]])
