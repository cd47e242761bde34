"""This panel raises the criterion over two of the weights, with each optimiser as a ball that rolls down it."""

from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import evenly_chosen
from mllab.figures.contours import level_lines
from mllab.figures.figure import Figure, nothing_to_show
from mllab.figures.marks import Dots, Line, Mark
from mllab.figures.scenery import Room, Surface, grid_places, xyz
from mllab.figures.space import Camera, space
from mllab.model.protocols import Parametric
from mllab.model.view import weights_view
from mllab.scene.context import RenderContext
from mllab.scene.panels.weight_space import WeightPlane, weight_plane
from mllab.scene.rivals import Runner, rivals, runners

_SIDE = 33
_CONTOURS = 7
_MOST_PATH_POINTS = 400
_MOST_DRAPED_POINTS = 1200


@dataclass(frozen=True, eq=False)
class Terrain:
    plane: WeightPlane
    room: Room
    surface: Surface
    contours: list[Mark]


def loss_surface(context: RenderContext) -> Figure:
    key = (context.run.timeline.last.step, context.experiment.pinned, context.experiment.racing)
    terrain = context.memo.get("terrain", key, lambda: _terrain(context))
    if terrain is None:
        return nothing_to_show("The criterion is flat here.")
    plane = terrain.plane
    everyone = runners(context)
    solids = [*terrain.contours, *(mark for runner in everyone for mark in _rolling(runner, plane))]
    own = everyone[-1].model
    is_whole = set(weights_view(own).free_weights) <= set(plane.axes)
    caption = "Q over the whole weight space" if is_whole else "Q on a slice of weight space; paths are laid on it"
    steps, path = own.weight_path()
    x_name, y_name, _ = terrain.room.names
    places = path[:, plane.axes]
    numbers = {"step": steps, x_name: places[:, 0], y_name: places[:, 1], "height": plane.heights(places)}
    legend = [(runner.name, runner.ink) for runner in everyone if runner.name]
    camera = _camera(terrain, places[0])
    return space(
        terrain.room, solids, [terrain.surface], camera=camera, caption=caption, legend=legend, numbers=numbers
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
    high = min(values.max(), max(low + 1.4 * (start - low), np.quantile(values, 0.4)))
    if not high - low > 1e-12 * abs(high):
        return None
    names = weights_view(last).weight_names
    x_name, y_name = (names[j] for j in plane.axes)
    room = Room(plane.window, low - (high - low) / 4, high + (high - low) / 50, (x_name, y_name, "Q"))
    cell = plane.window.size / (np.array(values.shape[::-1]) - 1)
    levels = low + (high - low) * (np.arange(1, _CONTOURS + 1) / (_CONTOURS + 0.5)) ** 2
    contours: list[Mark] = [
        Line(plane.window.low + level_lines(values, each) * cell, "terrain", 0.5) for each in levels
    ]
    heights = plane.heights(grid_places(plane.window, _SIDE, _SIDE).reshape(-1, 2)).reshape(_SIDE, _SIDE)
    return Terrain(plane, room, Surface(heights), contours)


def _camera(terrain: Terrain, start: Floats) -> Camera:
    """Look along the direction in which Q changes least, so that a valley opens towards the viewer."""
    up, across = np.gradient(np.minimum(terrain.surface.heights, terrain.room.high))
    slopes = np.array([across.ravel(), up.ravel()])
    x, y = np.linalg.eigh(slopes @ slopes.T)[1][:, 0]
    # The start is at the far end.
    side = -1 if np.array([x, y]) @ (start - terrain.room.floor.centre) > 0 else 1
    azimuth = np.degrees(np.arctan2(side * x, -side * y))
    return Camera(float(45 * round(azimuth / 45) + 20) % 360, 32)


def _rolling(runner: Runner, plane: WeightPlane) -> list[Mark]:
    """Lay the path on the surface, with a ball at its head and a shadow on the floor."""
    path = runner.model.weight_path()[1]
    places = plane.seen(path[evenly_chosen(len(path), _MOST_PATH_POINTS)])
    pieces = min(_MOST_DRAPED_POINTS // len(places), 16)
    along = np.linspace(0, len(places) - 1, (len(places) - 1) * pieces + 1)
    draped = np.column_stack([np.interp(along, np.arange(len(places)), column) for column in places.T])
    heights = plane.heights(draped)
    draped[np.isnan(heights)] = np.nan
    raised = xyz(draped, heights)
    marks: list[Mark] = [Line(draped, runner.ink, 0.3), Line(raised, runner.ink, width=2 if len(path) < 400 else 1.2)]
    if not np.isnan(heights[0]):
        marks.append(Dots(raised[:1], runner.ink, size=7, filled=False))
    if not np.isnan(heights[-1]):
        marks.append(Dots(raised[-1:], runner.ink if runner.name else "accent", size=13))
    return marks
