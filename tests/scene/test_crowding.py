"""A table fills the canvas, and marks thin out where they crowd."""

from dataclasses import replace

import numpy as np
from support import served

import mllab
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment
from mllab.figures.marks import Dots, Line, ring, segments
from mllab.scene.crowding import point_size, thinned
from mllab.scene.messages import Picture
from mllab.scene.plane import canvas_ratio

CROWD = np.random.default_rng(0).normal(300, 15, (1000, 2))
LONER = np.array([[700.0, 700.0]])


def as_they_are(places):
    return places


def zoomed_in(places):
    return (places - 250) * 30


def test_a_table_is_stretched_and_says_so_but_generated_and_drawn_points_are_not():
    recipe = Recipe(generator="moons", size=30)
    generated = Experiment(recipe.points(), mllab.method("knn"), recipe=recipe)
    drawn = replace(generated, recipe=None)
    table = replace(drawn, points=replace(drawn.points, feature_names=("acidity", "sugar")))
    for experiment, ratio in ((generated, 1), (drawn, 1), (table, None)):
        assert canvas_ratio(experiment) == ratio
        assert ("axes stretched to fit" in served(experiment, card=False)[Picture].legend) == (ratio is None)
    assert canvas_ratio(table.emptied()) == 1


def test_crowded_rings_fade_and_shrink_but_none_is_lost_and_a_lone_one_stays():
    rings = ring(np.vstack([CROWD, LONER]), "ink", 14)
    parts = thinned([rings], as_they_are)
    assert sorted(np.vstack([part.points for part in parts]).tolist()) == sorted(rings.points.tolist())
    assert (parts[0].points[-1].tolist(), parts[0].opacity, parts[0].size) == (LONER[0].tolist(), 1, 14)
    assert sum(len(part.points) * part.opacity * part.size for part in parts) < 0.2 * 1001 * 14
    assert min(part.opacity for part in parts) > 0.05
    assert thinned([rings], zoomed_in) == [rings]


def test_spokes_fade_in_a_crowd_but_curves_and_filled_dots_do_not():
    spokes = Line(segments(CROWD, np.array([300.0, 300.0])))
    others = [Line(CROWD[:999]), Dots(CROWD)]
    faded, *rest = thinned([spokes, *others], as_they_are)
    assert faded.points is spokes.points
    assert 0.05 < faded.opacity < 0.3
    assert rest == others


def test_points_shrink_in_a_crowd_and_grow_back_under_a_zoom():
    assert (point_size(8, CROWD, as_they_are), point_size(8, CROWD, zoomed_in)) == (4, 8)
