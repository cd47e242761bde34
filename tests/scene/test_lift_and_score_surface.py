"""The Lift and the Score surface show what the model really does."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.svm import SVC

import mllab
from mllab.evaluation.threshold import Threshold
from mllab.figures.marks import Dots, Line
from mllab.files.figures import render_context_of
from mllab.files.workspace import Workspace
from mllab.lessons.changes import changed
from mllab.scene.panels.chooser import draw_panels, offered_panels
from tests.support import experiment_of, generated

LIFTED = [
    {"method": "linear", "degree": 2},
    {"method": "linear", "degree": 4, "features": "chebyshev"},
    {"method": "linear", "degree": 3, "features": "radial"},
    {"method": "linear", "degree": 2, "features": "sine"},
    {"method": "svm"},
    {"method": "svm", "kernel": "poly", "coef0": 2.0},
    {"method": "kernel_descent", "steps": 300},
    {"method": "kernel_descent", "kernel": "poly", "degree": 2, "rate": 0.05, "steps": 300},
]


def context_of(X, y, method, threshold=None, task="classify", standardise=True, **settings):
    method = mllab.method(method, task=task, **settings)
    return render_context_of(Workspace(experiment_of(method, X, y, standardise, held_out=0, threshold=threshold)))


def drawn(context, title, **view):
    ((shown, figure),) = draw_panels(replace(context, view=replace(context.view, panels=(title,), **view))).shown
    assert shown == title
    return figure


def far_rings():
    X, y = generated("circles", noise=0.2)
    return X * [3, 40] + [10, -500], y


def cut_of(figure):
    points = np.vstack([mark.points for mark in figure.solids if isinstance(mark, Line) and mark.width > 2])
    return points[~np.isnan(points[:, 0])]


def scores_at(context, places):
    return context.decider.scores(context.run.sample.prepare(places))


def check_that_the_cut_is_the_boundary(context, figure):
    cut = cut_of(figure)
    assert len(cut) > 10
    np.testing.assert_allclose(cut[:, 2], figure.sheet.heights(cut[:, :2]))
    leads = np.diff(scores_at(context, context.experiment.points.X))[:, 0]
    assert np.abs(np.diff(scores_at(context, cut[:, :2]))).max() < 0.01 * np.abs(leads).max()
    (shadow,) = (mark.points for mark in figure.solids if isinstance(mark, Line) and mark.dashed)
    np.testing.assert_array_equal(shadow[~np.isnan(shadow[:, 0])], cut[:, :2])
    # Each point is as far from the plane as the model's score is from its threshold, and on its answer's side.
    points = figure.solid_spots.points
    gaps = points[:, 2] - figure.sheet.heights(points[:, :2])
    over = figure.scenery.over[0].ink
    np.testing.assert_allclose(gaps, leads if over == 1 else -leads, atol=1e-8)


@pytest.mark.parametrize("settings", LIFTED, ids=str)
@pytest.mark.parametrize("threshold", [None, Threshold(0, 0.3)])
def test_the_lifted_planes_cut_projects_onto_the_boundary(settings, threshold):
    context = context_of(*far_rings(), threshold=threshold, **settings)
    check_that_the_cut_is_the_boundary(context, drawn(context, "Lift"))


@pytest.mark.parametrize("method", ["mlp", "potentials", "quadratic", "svm"])
@pytest.mark.parametrize("threshold", [None, Threshold(1, 0.1)])
def test_the_score_surfaces_cut_projects_onto_the_boundary(method, threshold):
    context = context_of(*far_rings(), method, threshold)
    check_that_the_cut_is_the_boundary(context, drawn(context, "Score surface"))


@pytest.mark.parametrize("swapped", [False, True])
def test_the_height_is_the_formula_in_the_heading_and_makes_a_bowl(swapped):
    X, y = far_rings()
    context = context_of(X, 1 - y if swapped else y, "linear", degree=2)
    figure = drawn(context, "Lift")
    u, v = (2 * (X - X.min(axis=0)) / np.ptp(X, axis=0) - 1).T
    weights = context.model.weights[3:] * np.sign(context.model.weights[3])
    np.testing.assert_allclose(figure.numbers["height"], weights @ [u * u, u * v, v * v], atol=1e-9)
    assert figure.heading.startswith(f"Lifted by z = {weights[0]:.3g} u₁²")


def test_a_quadratic_kernels_height_is_the_quadratic_part_of_scikit_learns_machine():
    X, y = generated("moons")
    context = context_of(X, y, "svm", standardise=False, kernel="poly", degree=2, gamma=0.5, coef0=2.0, C=1.0)
    g = SVC(kernel="poly", degree=2, gamma=0.5, coef0=2, tol=1e-6).fit(X, y).decision_function
    quadratic = (g(X) + g(-X)) / 2 - g([[0, 0]])
    heights = drawn(context, "Lift").numbers["height"]
    np.testing.assert_allclose(heights * np.sign(heights @ quadratic), quadratic, atol=0.02)


@pytest.mark.parametrize("settings", [{"method": "linear", "degree": 3}, {"method": "svm"}])
def test_a_lifted_curve_lies_in_the_plane_and_a_residual_is_the_gap_from_it(settings):
    X, y = generated("sine")
    context = context_of(5 * X + 30, y, task="regress", **settings)
    figure = drawn(context, "Lift")
    cut = cut_of(figure)
    np.testing.assert_allclose(scores_at(context, cut[:, :1])[:, 0], cut[:, 1], atol=0.01)
    gaps = figure.numbers["height"] - figure.numbers["plane"]
    np.testing.assert_allclose(np.abs(gaps), np.abs(scores_at(context, 5 * X + 30)[:, 0] - y), atol=1e-9)


def test_flat_points_are_seen_as_on_the_canvas_and_rise_with_the_dial():
    X, y = far_rings()
    context = context_of(X, y, "linear", degree=2)
    flat, half, lifted = (drawn(context, "Lift", dials=(("Lift", value),)) for value in (0, 0.5, 1))
    floor = flat.room.floor
    np.testing.assert_allclose(flat.spots.points, 2 * (X - floor.centre) / floor.size, atol=1e-9)
    low, middle, high = (each.turned(lifted.camera).spots.points for each in (flat, half, lifted))
    np.testing.assert_allclose(middle, (low + high) / 2, atol=1e-9)
    assert (high[:, 1] > low[:, 1]).all()


def test_each_object_is_drawn_at_its_spot_and_the_picked_one_stays_ringed_when_turned():
    X, y = far_rings()
    figure = drawn(context_of(X, y, "svm"), "Lift", picked=7)
    turned = figure.turned(figure.camera.moved(100, 15))
    dots = [mark for mark in turned.marks if isinstance(mark, Dots)]
    for k in (0, 1):
        own = np.vstack([mark.points for mark in dots if mark.ink == k])
        np.testing.assert_allclose(np.sort(own, axis=0), np.sort(turned.spots.points[y == k], axis=0), atol=1e-12)
    (ring,) = (mark for mark in dots if mark.ink == "accent" and not mark.filled)
    np.testing.assert_allclose(ring.points, turned.spots.points[[7]])


def test_three_classes_meet_on_the_floor_where_the_two_best_scores_tie():
    y = np.arange(90) % 3
    X = np.random.default_rng(0).normal(size=(90, 2)) * 0.6 + np.array([[0, 1.5], [-1, -1], [1.5, 0]])[y]
    context = context_of(X, y, "quadratic", Threshold(2, 1.0))
    figure = drawn(context, "Score surface")
    ranked = np.sort(scores_at(context, cut_of(figure)[:, :2]))
    assert (ranked[:, 2] - ranked[:, 1]).max() < 0.2
    ranked = np.sort(scores_at(context, X))
    np.testing.assert_allclose(figure.numbers["height"], ranked[:, 2] - ranked[:, 1])


def test_a_density_is_cut_at_a_level_that_holds_the_share_that_it_names():
    context = render_context_of(changed(None, {"task": "density", "generator": "bell", "method": "gaussian"}))
    figure = drawn(context, "Score surface")
    density = multivariate_normal(context.model.mean, context.model.covariance).pdf
    np.testing.assert_allclose(figure.numbers["height"], density(context.run.X))
    np.testing.assert_allclose(density(cut_of(figure)[:, :2]), figure.sheet.offset, rtol=0.05)
    held = np.mean(density(context.run.sample.X) >= figure.sheet.offset * (1 - 1e-9))
    assert f"holds {held:.1%}" in figure.caption


def test_neither_is_offered_where_it_would_mislead():
    X, y = far_rings()

    def offered(*arguments, **settings):
        return {"Lift", "Score surface"} & set(offered_panels(context_of(*arguments, **settings)))

    assert offered(X, y, "linear") == offered(X, y, "svm", kernel="linear") == {"Score surface"}
    assert offered(X, np.arange(len(y)) % 3, "svm") == {"Score surface"}
    assert offered(np.column_stack([X, X.prod(axis=1)]), y, "svm") == offered(X, y, "tree") == set()


@pytest.mark.parametrize("standardise", [False, True])
def test_a_quadratic_kernels_heading_gives_the_heights(standardise):
    X, y = generated("moons")
    context = context_of(X, y, "svm", standardise=standardise, kernel="poly", degree=2)
    figure = drawn(context, "Lift")
    written = figure.heading.removeprefix("Lifted by z = ").replace("− ", "-").replace("+ ", "").split()
    assert written[1::2] == [term.replace("x", "u" if standardise else "x") for term in ("x₁²", "x₁x₂", "x₂²")]
    u, v = context.run.X.T
    heights = np.array(written[::2], dtype=float) @ [u * u, u * v, v * v]
    np.testing.assert_allclose(figure.numbers["height"], heights, atol=0.01 * np.ptp(heights))


@pytest.mark.parametrize("swapped", [False, True])
def test_chebyshev_features_make_a_bowl_too(swapped):
    X, y = far_rings()
    context = context_of(X, 1 - y if swapped else y, "linear", degree=2, features="chebyshev")
    figure = drawn(context, "Lift")
    radii = np.hypot(*((X - X.mean(axis=0)) / X.std(axis=0)).T)
    assert np.corrcoef(radii, figure.numbers["height"])[0, 1] > 0.8
