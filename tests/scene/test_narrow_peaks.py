"""A surface reaches the points that stand on it, however narrow their peaks are."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator

from mllab.figures.marks import Facets, Line
from mllab.files.figures import render_context_of
from mllab.lessons.changes import changed
from mllab.scene.panels.chooser import draw_panels
from mllab.scene.panels.relief import Relief

COLLAPSED = {"task": "density", "generator": "peaks", "size": 60, "data_seed": 1, "method": "mixture", "k": 10}
SPIKY_SVM = {"generator": "moons", "size": 300, "method": "svm", "gamma": 1000.0}
NARROW = [
    ("Score surface", COLLAPSED),
    ("Score surface", {"task": "density", "generator": "peaks", "size": 300, "method": "parzen", "h": 0.01}),
    ("Score surface", SPIKY_SVM),
    ("Lift", SPIKY_SVM),
]


@pytest.fixture
def surfaces(monkeypatch):
    """Collect the surfaces as they are before the figure cuts them up."""
    made = []
    make = Relief.surface

    def recorded(*arguments):
        made.append(make(*arguments))
        return made[-1]

    monkeypatch.setattr(Relief, "surface", recorded)
    return made


def drawn(title, setup):
    context = render_context_of(changed(None, setup))
    ((shown, figure),) = draw_panels(replace(context, view=replace(context.view, panels=(title,)))).shown
    assert shown == title
    return figure


@pytest.mark.parametrize(("title", "setup"), NARROW, ids=str)
def test_the_drawn_surface_reaches_the_highest_point(title, setup):
    figure = drawn(title, setup)
    points = figure.room.drawn(figure.solid_spots.points)
    top = points[points[:, 2].argmax()]
    corners = np.vstack([mark.points for mark in figure.scenery.over if isinstance(mark, Facets)])
    assert np.linalg.norm(corners - top, axis=1).min() < 1e-6


@pytest.mark.parametrize(("title", "setup"), NARROW, ids=str)
def test_each_point_is_on_the_surface_or_on_a_needle_that_the_caption_explains(title, setup, surfaces):
    figure = drawn(title, setup)
    (surface,) = surfaces
    across, along = surface.rulings
    points = figure.solid_spots.points
    under = RegularGridInterpolator((across.places, along.places), surface.heights.T)(points[:, :2])
    floating = np.abs(points[:, 2] - under) > 0.08 * np.ptp([points[:, 2], under])
    needles = [mark.points for mark in figure.solids if isinstance(mark, Line) and mark.ink == "muted"]
    feet, tips, _ = np.reshape(needles, (-1, 3, 3)).swapaxes(0, 1)
    np.testing.assert_allclose(tips, points[floating])
    np.testing.assert_allclose(feet[:, 2], under[floating], atol=1e-9)
    assert ("needle" in figure.caption) == floating.any()


def test_a_gentle_surface_keeps_its_even_grid(surfaces):
    figure = drawn("Score surface", {"generator": "moons", "method": "svm"})
    assert surfaces[0].heights.shape == (31, 31)
    assert "needle" not in figure.caption
