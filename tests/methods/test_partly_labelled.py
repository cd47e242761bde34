"""Criteria of several terms, semi-supervised learning, and learning from positive and unlabelled objects."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from support import error, experiment_of, generated, served, show_everything, slopes, timeline_of

import mllab
from mllab.criteria.centres import CentredFeatures
from mllab.figures.marks import Line, Text
from mllab.model.view import model_view
from mllab.optimisers.descent import Descent
from mllab.scene.messages import Picture


def few_labels(y, each, seed=0, classes=None):
    """With only so many labels of each of these classes."""
    rng, partly = np.random.default_rng(seed), np.full(len(y), None)
    for k in np.unique(y) if classes is None else classes:
        partly[rng.choice(np.flatnonzero(y == k), each, replace=False)] = int(k)
    return partly


@pytest.mark.parametrize("generator", ["moons", "mixture"])
@pytest.mark.parametrize(
    ("id", "settings"),
    [
        ("semi_supervised", {"centres": 6}),
        ("semi_supervised", {"features": "polynomial", "degree": 2, "unlabelled_loss": "hat", "loss": "hinge"}),
        ("pu", {"centres": 6}),
        ("autoencoder", {"task": "classify", "hidden": (3, 2), "epochs": 1}),
    ],
)
def test_the_gradient_equals_finite_differences(id, settings, generator):
    X, y = generated(generator, 60)
    problem = mllab.method(id, **settings).fit(X, few_labels(y, 12)).model.problem
    # The shift makes class shares stray, so that the balance penalty has a slope.
    weights = np.random.default_rng(0).normal(size=len(problem.roles))
    weights[:: problem.sizes[1]] += 2
    weights *= problem.roles > 0
    expected = slopes(lambda each: problem.criterion(each[None])[0], weights) * (problem.roles > 0)
    assert np.allclose(Descent(problem).gradient(weights), expected, atol=1e-6)
    if id == "semi_supervised":
        free = replace(problem, unlabelled_risk=problem.unlabelled._replace(balance=0.0))
        assert free.criterion(weights[None]) < problem.criterion(weights[None])


def test_unlabelled_objects_beat_labels_alone_on_moons():
    method, (fresh, truth), errors = mllab.method("semi_supervised"), generated("moons", 400, seed=99), []
    for seed in range(20):
        X, y = generated("moons", 300, seed=seed)
        partly = few_labels(y, 5, seed)
        known = np.not_equal(partly, None)
        both, alone = method.fit(X, partly, seed=seed), method.fit(X[known], y[known], seed=seed)
        drawn_beside = np.mean(both.model.plain.scores(fresh).argmax(axis=1) != truth)
        nearest = mllab.method("knn", k=1).fit(X[known], y[known])
        errors.append([*(error(model, fresh, truth) for model in (both, alone, nearest)), drawn_beside])
    own, *others = np.transpose(errors)
    for other in others:
        assert own.mean() < 0.65 * other.mean()
        assert np.mean(own < other) >= 0.75


@pytest.mark.parametrize(
    "settings", [{}, {"batch": 4}, {"batch": 32}, {"features": "polynomial"}, {"features": "polynomial", "degree": 3}]
)
def test_the_labels_only_boundary_is_that_of_the_labelled_objects_alone(settings):
    X, y = generated("moons")
    partly, method = few_labels(y, 5), mllab.method("semi_supervised", **settings)
    known = np.not_equal(partly, None)
    alone = method.fit(X[known], y[known])
    for points in (X, np.where(known[:, None], X, 20 * X + 50)):
        assert np.allclose(method.fit(points, partly).model.plain.scores(X), alone.scores(X))


def test_weightless_unlabelled_objects_are_not_said_to_push():
    X, y = generated("moons")
    model = mllab.method("semi_supervised", unlabelled_weight=0).fit(X, few_labels(y, 5)).model
    assert "do not push" in model_view(model).describe_step()


def test_the_balance_keeps_a_line_from_leaving_the_data():
    X, y = generated("blobs", 200, noise=1.0)
    method = mllab.method("semi_supervised", features="polynomial", unlabelled_weight=30, tau=0.3, steps=600)
    assert 0.3 < method.fit(X, few_labels(y, 10)).predict(X).mean() < 0.7
    assert abs(replace(method, balance=0).fit(X, few_labels(y, 10)).predict(X).mean() - 0.5) > 0.45


def test_each_step_follows_the_gradient_of_its_own_batch_and_weight():
    X, y = generated("moons", 60)
    method = mllab.method("semi_supervised", optimiser="sgd", batch=4, centres=8, steps=4000)
    last = timeline_of(method, X, few_labels(y, 5)).last
    for step in (1, 1234, 3999):
        labelled, unlabelled = model_view(last.at_step(step)).drawn()
        assert labelled.max() < 10 <= unlabelled.min()
        move = last.at_step(step).weights - last.at_step(step - 1).weights
        assert np.allclose(move, -method.rate * model_view(last).step_details(step)[1], rtol=0, atol=1e-12)


def test_pu_is_weighted_logistic_regression():
    X, y = generated("blobs", 100, noise=0.6)
    partly = few_labels(y, 15, classes=[1])
    settings = {"features": "polynomial", "optimiser": "gd", "rate": 1, "schedule": "constant", "steps": 2000}
    model = mllab.method("pu", positive_weight=6, tau=0.01, **settings).fit(X, partly).model
    # The labelled class comes first here, so the unlabelled are +1.
    unlabelled = np.equal(partly, None)
    for each, weight in ((model, 6), (model.plain, 1)):
        weights = np.where(unlabelled, 1, weight)
        peer = LogisticRegression(C=1 / (0.02 * weights.sum() * np.log(2)), tol=1e-10).fit(X, unlabelled, weights)
        assert np.allclose(each.weights, [*peer.intercept_, *peer.coef_[0]], atol=1e-5)


@pytest.mark.parametrize("positive", [0, 1])
def test_pu_finds_the_hidden_positives_that_the_unweighted_model_misses(positive):
    (X, y), (fresh, truth) = generated("moons", 300), generated("moons", 400, seed=1)
    model = mllab.method("pu").fit(X, few_labels(y, 40, classes=[positive]))
    assert model.classes == (positive, "other")
    assert np.mean((model.scores(fresh).argmax(axis=1) == 0) != (truth == positive)) < 0.08
    assert np.mean(model.model.plain.scores(fresh[truth == positive]).argmax(axis=1) == 0) < 0.2


@pytest.mark.parametrize(("positive", "name"), [(0, "B"), (1, "A")])
def test_the_empty_class_may_come_first_or_second(positive, name):
    X, y = generated("moons", 200)
    whole = experiment_of(mllab.method("pu"), X, np.array(["A", "B"])[y], held_out=0)
    hidden = np.equal(few_labels(y, 40, classes=[positive]), None)
    picture = show_everything(whole.with_points(whole.points.relabelled(hidden, -1)))
    assert f"taken as class {name}" in picture.sentence
    assert picture.train_error < 0.1


@pytest.mark.parametrize("id", ["semi_supervised", "pu", "belief_net", "autoencoder"])
def test_every_view_with_unlabelled_objects_and_a_hint_without(id):
    method, (X, y) = mllab.method(id, task="classify"), generated("mixture", 60)
    assert "unlabelled brush" not in show_everything(experiment_of(method, X, few_labels(y, 6))).hint
    assert "unlabelled brush" in served(experiment_of(method, X, y))[Picture].hint


def test_both_boundaries_are_named_and_the_plain_one_is_where_its_answer_changes():
    X, y = generated("blobs")
    experiment = experiment_of(mllab.method("semi_supervised", features="polynomial"), X, few_labels(y, 5), held_out=0)
    marks = served(experiment)[Picture].marks
    assert {mark.text for mark in marks if isinstance(mark, Text)} == {"with unlabelled", "labels only"}
    (line,) = (mark.points[~np.isnan(mark.points[:, 0])] for mark in marks if isinstance(mark, Line))
    plain = experiment.method.fit(X, few_labels(y, 5)).model.plain
    assert len(line) > 2
    assert np.allclose(plain.scores(line), 0, atol=1e-6)


def test_centred_features_on_a_grid_far_from_the_data():
    features, axis = CentredFeatures.covering(generated("moons")[0], 40, 0.4), np.linspace(-30, 30, 41)
    weights, points = np.random.default_rng(0).normal(size=(41, 3)), np.stack(np.meshgrid(axis, axis), axis=-1)
    expected = weights[0] + features.apply(points.reshape(-1, 2)) @ weights[1:]
    assert np.allclose(features.on_grid(weights, axis, axis).reshape(3, -1).T, expected)
