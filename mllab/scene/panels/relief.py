"""What the Lift and the Score surface share: a floor under the points, scores over it, and the points raised."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.figures.contours import level_lines
from mllab.figures.figure import Spots
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, ring
from mllab.figures.scenery import Room, Sheet, Surface, grid_places, xyz
from mllab.scene.context import RenderContext
from mllab.scene.point_marks import point_marks
from mllab.scene.without_answers import memberships

_SIDE = 91
"""A cut is traced on a grid with so many places each way."""
_STRIDE = 3
"""A surface has a facet for so many of those steps."""
_TINT = 0.17


class Relief:
    """All places are in the user's units. Heights have an entry for each of the user's points, or for the grid."""

    def __init__(self, context: RenderContext) -> None:
        self._context = context
        self.places = context.plane.places
        shown = context.experiment.usable & (context.view.test_points | ~context.experiment.testing)
        self.objects = np.flatnonzero(shown & ~np.isnan(self.places).any(axis=1))
        floor = Bounds.around(self.places[self.objects], 0.1)
        # The floor is drawn square, so a circle stays one unless the two features are of quite different sizes.
        alike = floor.size.max() < 2 * floor.size.min() and not context.run.sample.is_curve
        self.floor = floor.widened(1.0) if alike else floor
        self.grid = grid_places(self.floor, _SIDE, _SIDE)

    def on_grid(self, function: Callable[[Floats], Floats]) -> Floats:
        """Evaluate a function of the model's features, as (rows, columns, outputs)."""
        plane = self._context.plane
        return function(plane.features(plane.scaler.apply(self.grid.reshape(-1, 2)))).reshape(_SIDE, _SIDE, -1)

    @cached_property
    def grid_scores(self) -> Floats:
        model = self._context.model
        plane = self._context.plane
        xs = plane.scaler.apply(self.grid[0])[:, 0]
        ys = plane.scaler.apply(self.grid[:, 0])[:, 1]
        quick = model.grid_scores(xs, ys) if plane.is_whole and not model.sample.is_curve else None
        return self.on_grid(model.scores) if quick is None else np.moveaxis(quick, 0, -1)

    def room(self, name: str, heights: Floats, grid: Floats, level: float, on_floor: bool = False) -> Room:
        """Hold the points and a level. A surface that runs far from them leaves by the floor or the ceiling."""
        held = np.append(heights[self.objects], level)
        held = held[np.isfinite(held)]
        everything = np.append(held, grid[np.isfinite(grid)])
        span = float(np.ptp(held))
        if span <= 1e-9 * np.abs(held).max():
            # All is level, as it is before the first step, and there is room to rise.
            span = max(abs(level), 1.0)
            held = np.array([level, level + span])
            everything = np.append(everything, held)
        low = max(everything.min(), held.min() - 0.25 * span) - 0.15 * span
        high = min(everything.max(), held.max() + 0.04 * span) + 0.02 * span
        x_name, y_name = self._context.experiment.points.axis_names
        return Room(self.floor, 0.0 if on_floor else float(low), float(high), (x_name, y_name, name))

    def surface(self, grid: Floats, ink: Ink, under: Ink | None = None) -> Surface:
        return Surface(grid[::_STRIDE, ::_STRIDE], ink, under, _TINT)

    def cut(self, grid: Floats, sheet: Sheet) -> list[Mark]:
        """Draw where the surface meets the sheet, and that line's shadow on the floor."""
        steps = level_lines(grid - sheet.heights(self.grid), 0.0)
        shadow = self.floor.low + steps / (_SIDE - 1) * self.floor.size
        return [Line(shadow, "ink", 0.6, width=1.3, dashed=True), Line(xyz(shadow, sheet.heights(shadow)), width=2.2)]

    def points(self, heights: Floats, room: Room) -> list[Mark]:
        """Raise the points as the canvas draws them. The picked one hangs over its place on the floor."""
        context = self._context
        spots = self.spots(heights)
        # Each dot's first coordinate is its number here, by which it finds its place in space.
        numbered = np.full_like(self.places, np.nan)
        numbered[spots.numbers] = np.arange(len(spots.numbers))[:, None]
        groups = point_marks(context.experiment, True, places=numbered, memberships=memberships(context))
        marks: list[Mark] = [
            replace(dots, points=spots.points[dots.points[:, 0].astype(int)], size=0.85 * dots.size) for dots in groups
        ]
        marks.append(ring(spots.points[np.isin(spots.numbers, context.view.selected)], "fourth", 9))
        for picked in spots.points[spots.numbers == context.picked]:
            foot = np.append(picked[:2], room.low)
            marks += [Line(np.array([foot, picked]), "accent", width=1.3, dashed=True), ring(picked)]
            marks.append(Dots(foot[None, :2], "accent", size=5))
        return marks

    def spots(self, heights: Floats) -> Spots:
        objects = self.objects[np.isfinite(heights[self.objects])]
        return Spots("object", xyz(self.places[objects], heights[objects]), objects)

    def numbers(self, **columns: Floats) -> dict[str, Array]:
        """List each object's number and place, and then these columns."""
        names = self._context.experiment.points.axis_names
        listed: dict[str, Array] = {"object": self.objects + 1}
        listed |= dict(zip(names, self.places[self.objects].T, strict=True))
        return listed | {name: column[self.objects] for name, column in columns.items()}


def threshold_of(context: RenderContext) -> float:
    """With two classes, find the lead of the second over the first at which the answer changes."""
    threshold = context.experiment.threshold
    classes = context.run.classes
    if threshold is None or threshold.label not in classes:
        return 0.0
    return threshold.lead if threshold.label == classes[1] else -threshold.lead
