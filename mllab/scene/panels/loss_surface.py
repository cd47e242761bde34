"""This panel raises the criterion over two of the weights, with each optimiser as a ball that rolls down it."""

from dataclasses import dataclass

import numpy as np
from contourpy import contour_generator

from mllab.base.arrays import Floats
from mllab.base.blocks import evenly_chosen
from mllab.figures.contours import level_lines
from mllab.figures.figure import Figure, nothing_to_show
from mllab.figures.marks import Dots, Line, Mark, Text
from mllab.figures.scenery import Room, Surface, grid_places, xyz
from mllab.figures.space import Camera, space
from mllab.model.protocols import Parametric
from mllab.model.view import weights_view
from mllab.scene.context import RenderContext
from mllab.scene.panels.loss_by_step import standing
from mllab.scene.panels.weight_space import WeightPlane, present_landmarks, weight_plane
from mllab.scene.rivals import Runner, ball_sizes, is_racing, rivals, runners

_SIDE = 33
_CONTOURS = 10
_RISE = 0.65
"""Low ground hides less of the paths than a deep slot does."""
_MOST_PATH_POINTS = 400
_MOST_DRAPED_POINTS = 1200


@dataclass(frozen=True, eq=False)
class Terrain:
    plane: WeightPlane
    room: Room
    surface: Surface
    contours: list[Mark]
    pits: Floats | None
    """If the ground has two pits with a pass between them, these are their places."""


def loss_surface(context: RenderContext) -> Figure:
    key = (context.run.timeline.last.step, context.experiment.pinned, context.experiment.racing)
    terrain = context.memo.get("terrain", key, lambda: _terrain(context))
    if terrain is None:
        return nothing_to_show("The criterion is flat here.")
    plane = terrain.plane
    everyone = runners(context)
    solids = [*terrain.contours]
    for runner, size in zip(everyone, ball_sizes(everyone, 13 if len(everyone) == 1 else 10), strict=True):
        solids += _rolling(runner, plane, size)
    for name, weights in present_landmarks(context, plane).items():
        solids += _flag(name, weights[None, plane.axes], terrain)
    own = everyone[-1].model
    is_whole = set(weights_view(own).free_weights) <= set(plane.axes)
    caption = "Q over the whole weight space" if is_whole else "Q on a slice of weight space; paths are laid on it"
    if is_racing(context):
        caption = (
            standing(context) if is_whole else f"{standing(context)} Heights are a slice's, not the racers' own Q."
        )
    steps, path = own.weight_path()
    x_name, y_name, _ = terrain.room.names
    places = path[:, plane.axes]
    numbers = {"step": steps, x_name: places[:, 0], y_name: places[:, 1], "height": plane.heights(places)}
    legend = [(runner.name, runner.ink) for runner in everyone if runner.name]
    camera = _camera(terrain, places[0])
    return space(
        terrain.room,
        solids,
        [terrain.surface],
        camera=camera,
        rise=_RISE,
        full_rise=_RISE,
        caption=caption,
        legend=legend,
        numbers=numbers,
    )


def _terrain(context: RenderContext) -> Terrain | None:
    last = context.run.timeline.last
    assert isinstance(last, Parametric)
    plane = weight_plane(context, 1.0)
    values = plane.values
    starts = [each.weight_path()[1][0, plane.axes] for each in (last, *(rival.model for rival in rivals(context)))]
    low = values.min()
    # Steep walls are cut off a little above the start, or the ground that the paths cover would look flat.
    start = np.nanmax([low, *plane.heights(np.array(starts))])
    pits = _two_pits(plane, last)
    # A single valley needs wide walls to be seen as one, but they would dwarf a pass.
    least_shown = 0.7 if pits is None else 0.2
    high = min(values.max(), max(low + 1.4 * (start - low), np.quantile(values, least_shown)))
    if not high - low > 1e-12 * abs(high):
        return None
    names = weights_view(last).weight_names
    x_name, y_name = (names[j] for j in plane.axes)
    room = Room(plane.window, low - (high - low) / 12, high + (high - low) / 50, (x_name, y_name, "Q"))
    contours: list[Mark] = [
        Line(xyz(plane.window.low + level_lines(values, level) * plane.cell, level), "terrain", 0.9, width=0.7)
        for level in plane.levels(high, _CONTOURS)
    ]
    heights = plane.heights(grid_places(plane.window, _SIDE, _SIDE).reshape(-1, 2)).reshape(_SIDE, _SIDE)
    return Terrain(plane, room, Surface(heights, opacity=0.2), contours, pits)


def _two_pits(plane: WeightPlane, model: Parametric) -> Floats | None:
    """Find two pieces of low ground. Q itself must rise between them, since a grid may break up a thin valley."""
    values = plane.values
    level = np.quantile(values, 0.01)
    outlines = contour_generator(z=values).lines(level)
    if len(outlines) != 2:
        return None
    pits = plane.window.low + np.array([np.asarray(outline).mean(axis=0) for outline in outlines]) * plane.cell
    between = plane.weights_at(pits.mean(axis=0, keepdims=True))
    return pits if model.criterion(between)[0] > level else None


def _camera(terrain: Terrain, start: Floats) -> Camera:
    """Look along the direction in which Q changes least, so that a valley opens towards the viewer.

    Two pits are seen side by side instead, with the pass between them.
    """
    up, across = np.gradient(np.minimum(terrain.surface.heights, terrain.room.high))
    slopes = np.array([across.ravel(), up.ravel()])
    x, y = np.linalg.eigh(slopes @ slopes.T)[1][:, 0]
    if terrain.pits is not None:
        apart = terrain.pits[1] - terrain.pits[0]
        x, y = -apart[1], apart[0]
    # The start is at the far end.
    side = -1 if np.array([x, y]) @ (start - terrain.room.floor.centre) > 0 else 1
    azimuth = np.degrees(np.arctan2(side * x, -side * y))
    return Camera(float(45 * round(azimuth / 45) + 12) % 360, 36 if terrain.pits is None else 22)


def _flag(name: str, place: Floats, terrain: Terrain) -> list[Mark]:
    """Mark a place on the surface with a star, and name it on the floor beneath."""
    height = terrain.plane.heights(place)
    if not height[0] <= terrain.room.high:
        return []
    spot = xyz(place, height)
    foot = xyz(place, terrain.room.low)
    return [
        Line(np.vstack([spot, foot])),
        Dots(spot, size=12, shape="star"),
        Text(foot, text=name, anchor="below", boxed=True),
    ]


def _rolling(runner: Runner, plane: WeightPlane, size: float) -> list[Mark]:
    """Lay the path on the surface, with a ball at its head."""
    path = runner.model.weight_path()[1]
    places = plane.seen(path[evenly_chosen(len(path), _MOST_PATH_POINTS)])
    pieces = min(_MOST_DRAPED_POINTS // len(places), 16)
    along = np.linspace(0, len(places) - 1, (len(places) - 1) * pieces + 1)
    draped = np.column_stack([np.interp(along, np.arange(len(places)), column) for column in places.T])
    heights = plane.heights(draped)
    draped[np.isnan(heights)] = np.nan
    raised = xyz(draped, heights)
    marks: list[Mark] = [Line(raised, runner.ink, width=2 if len(path) < 400 else 1.2)]
    if not np.isnan(heights[0]):
        marks.append(Dots(raised[:1], runner.ink, size=7, filled=False))
    if not np.isnan(heights[-1]):
        marks.append(Dots(raised[-1:], runner.ink if runner.name else "accent", size=size))
    return marks
