"""The checks that every registered method must pass."""

import pickle

import numpy as np
import pytest
from refusals import fit_unless_listed, variations
from support import (
    CLASSIFIERS,
    EVERY_TASK,
    REGRESSORS,
    error,
    example_for,
    experiment_of,
    generated,
    show_everything,
    timeline_of,
)

import mllab
from mllab.figures.typesetting import typeset
from mllab.model.view import method_view

every_task = pytest.mark.parametrize(("id", "task"), EVERY_TASK)
STAGED = {
    *("rules", "kora", "syndromes", "tree", "svm", "kernel_descent", "bayes_linear", "perceptron", "linear", "ranking"),
    *("semi_supervised", "pu", "mlp", "belief_net", "autoencoder", "adaboost", "gradient_boosting", "bagging"),
    *("gaussian_process", "forest", "eca"),
}


@every_task
def test_a_run_is_a_pure_function(id, task):
    X, y = example_for(task)
    kept = X.copy()
    first, second = (mllab.method(id, task=task).fit(X, y, seed=3) for _ in range(2))
    assert np.array_equal(first.scores(X), second.scores(X))
    assert np.array_equal(X, kept)
    assert np.array_equal(pickle.loads(pickle.dumps(first)).scores(X), first.scores(X))


@pytest.mark.parametrize("id", CLASSIFIERS)
@pytest.mark.parametrize("features", [1, 2, 5])
def test_the_answer_is_the_largest_score(id, features):
    rng = np.random.default_rng(features)
    y = np.repeat([0, 1, 2], 30)
    X = rng.normal(size=(90, features)) / 3 + 2.0 * (y[:, None] - 1)
    model = mllab.method(id, task="classify").fit(X, y)
    assert model.scores(X).shape == (90, 3)
    assert np.array_equal(model.scores(X).argmax(axis=1), model.predict(X))
    assert model.predict(np.empty((0, features))).shape == (0,)
    assert error(model, X, y) < 0.1


@pytest.mark.parametrize(("id", "task"), [each for each in EVERY_TASK if not mllab.method(each[0]).uses_unlabelled])
def test_unlabelled_objects_are_left_out(id, task):
    X, y = example_for(task)
    partly = np.array([*y, None, np.nan], dtype=object)
    method = mllab.method(id, task=task)
    assert np.array_equal(method.fit(np.vstack([X, X[:2] + 1]), partly).scores(X), method.fit(X, y).scores(X))


@every_task
def test_the_timeline_agrees_with_fit_and_with_its_own_steps(id, task):
    X, y = example_for(task)
    timeline = timeline_of(mllab.method(id, task=task), X, y)
    last = timeline.last
    assert np.array_equal(last.scores_or_prior(last.scores(X)), mllab.method(id, task=task).fit(X, y).scores(X))
    short_cut = last.staged_scores(X, 7)
    assert (short_cut is not None) == (id in STAGED)
    if short_cut is not None:
        steps, staged = short_cut
        assert steps[0] == 0
        assert steps[-1] == last.step
        for step, scores in zip(steps, last.scores_or_prior(staged), strict=True):
            model = timeline.at(step)
            assert model.step == step
            assert np.allclose(scores, model.scores_or_prior(model.scores(X)), atol=1e-5)


@pytest.mark.parametrize("id", CLASSIFIERS)
@pytest.mark.parametrize("generator", ["moons", "mixture"])
def test_the_map_equals_predict(id, generator):
    X, y = generated(generator, noise=0.5)
    model, xs, ys = mllab.method(id, task="classify").fit(X, y), np.linspace(-4, 4, 200), np.linspace(-3, 3, 150)
    expected = model.predict(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)).reshape(150, 200)
    live = mllab.decision_map(model, xs, ys)
    assert np.mean(live.labels == expected) >= 0.998
    assert 0 <= live.confidence.min() <= live.confidence.max() <= 1


@pytest.mark.parametrize("id", REGRESSORS)
def test_the_heat_map_equals_predict(id):
    X, y = generated("waves")
    model, xs, ys = mllab.method(id, task="regress").fit(X, y), np.linspace(-3, 3, 70), np.linspace(-3, 3, 66)
    expected = model.predict(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)).reshape(66, 70)
    assert np.allclose(mllab.decision_map(model, xs, ys).labels, expected)


@pytest.mark.parametrize("id", CLASSIFIERS)
def test_defaults_fit_the_generators(id):
    lines_only = id in ("linear", "perceptron", "ranking", "bayes_linear", "naive_bayes", "fisher")
    for generator in ["blobs", "separable"] + ["moons", "circles", "mixture"] * (not lines_only):
        model = mllab.method(id, task="classify").fit(*generated(generator, 200))
        assert error(model, *generated(generator, 600, seed=1)) < 0.13, generator


@pytest.mark.parametrize("id", REGRESSORS)
@pytest.mark.parametrize("unit", [1, 5000])
def test_defaults_follow_a_line_in_any_units(id, unit):
    (X, y), (fresh, truth) = generated("line"), generated("line", noise=0, seed=1)
    model = mllab.method(id, task="regress").fit(X, unit * (y + 10))
    assert np.mean((model.predict(fresh) / unit - 10 - truth) ** 2) < 0.06


@every_task
def test_every_view_can_be_drawn(id, task):
    method = mllab.method(id, task=task)
    wide = np.random.default_rng(0).normal(size=(60, 4))
    datasets = [generated(name, 60) for name in (("moons", "mixture") if task == "classify" else ("sine", "waves"))]
    datasets += [(wide, wide[:, 0] > 0), (wide[:, :1], wide[:, 0] > 0)] if task == "classify" else [(wide, wide[:, 0])]
    for X, y in datasets:
        assert show_everything(experiment_of(method, X, y, standardise=len(X[0]) > 2)).train_error is not None


@every_task
def test_every_option_gives_a_model_or_a_sentence_and_has_a_card(id, task):
    X, y = generated("mixture" if task == "classify" else "sine", 45)
    for method in variations(mllab.method(id, task=task)):
        if fitted := fit_unless_listed(method, X, y):
            assert np.isfinite(fitted.scores(X)).all(), method
        for classes in (2, 3) if task == "classify" else (0,):
            assert all(b"<path" in typeset(line) for line in method_view(method).card(classes).criterion)


def ripleys_mixture(size, seed):
    """Draw from the distribution of Ripley's synthetic data, in which each class is two Gaussians."""
    centres = np.array([[-0.7, 0.3], [0.3, 0.3], [-0.3, 0.7], [0.4, 0.7]])
    sources = np.arange(size) % 4
    return np.random.default_rng(seed).normal(centres[sources], np.sqrt(0.03)), sources // 2


def check_test_error(id, limit, X, y, fresh, truth):
    for mean, spread in ((0, 1), (X.mean(axis=0), X.std(axis=0))):
        model = mllab.method(id, task="classify").fit((X - mean) / spread, y)
        assert error(model, (fresh - mean) / spread, truth) < limit, id


def check_training_error(id, limit, X, y):
    assert error(mllab.method(id, task="classify").fit(X, y), X, y) < limit, id


@pytest.mark.parametrize("id", CLASSIFIERS)
def test_under_18_percent_on_ripleys_mixture(id):
    check_test_error(id, 0.18, *ripleys_mixture(250, seed=0), *ripleys_mixture(1000, seed=1))


@pytest.mark.parametrize("id", CLASSIFIERS)
def test_fifteen_crowded_classes_far_from_the_origin(id):
    """As in the R15 data, one class lies inside two rings of seven."""
    angles = 2 * np.pi * np.arange(7) / 7
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    centres = 10 + np.vstack([[0, 0], 2.05 * ring, 6.4 * ring])
    y = np.arange(15).repeat(40)
    check_training_error(id, 0.04, np.random.default_rng(0).normal(centres[y], 0.3), y)


def test_every_classifier_on_the_published_ripley_and_r15(shared_data):
    train, test = mllab.load(shared_data / "synth.tr"), mllab.load(shared_data / "synth.te")
    crowded = mllab.load(shared_data / "R15.txt")
    for id in CLASSIFIERS:
        check_test_error(id, 0.16, train.X, train.y, test.X, test.y)
        check_training_error(id, 0.03, crowded.X, crowded.y)
