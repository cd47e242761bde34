"""What the Lift and the Score surface share: a floor under the points, scores over it, and the points raised."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.figures.contours import level_lines, read_grid
from mllab.figures.figure import Spots
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, ring, segments, xy
from mllab.figures.scenery import Room, Ruling, Sheet, Surface, xyz
from mllab.scene.context import RenderContext
from mllab.scene.point_marks import point_marks
from mllab.scene.without_answers import memberships

_SIDE = 91
"""A cut is traced on a grid with so many places each way."""
_STRIDE = 3
"""A surface has a facet for so many of those steps."""
_TINT = 0.17
_MOST_PEAKS = 10
"""Grid lines are added through at most so many points. Each makes the surface slower to turn."""
_MISS = 0.08
"""A surface misses a point if it passes farther from it than this share of the range of heights."""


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
        self._xs = np.linspace(self.floor.left, self.floor.right, _SIDE)
        self._ys = np.linspace(self.floor.bottom, self.floor.top, _SIDE)
        self._across, self._along = (
            Ruling.even(0, 1, len(lines))._replace(places=lines) for lines in (self._xs[::_STRIDE], self._ys[::_STRIDE])
        )

    @property
    def grid(self) -> Floats:
        return xy(self._xs, self._ys[:, None])

    def survey(
        self, heights: Floats, height_of: Callable[[Floats], Floats], function: Callable[[Floats], Floats] | None = None
    ) -> Floats:
        """Give the model's scores on the grid, or another function of its features, as (rows, columns, outputs).

        An even grid steps over narrow peaks. So it gains lines through the points whose `heights` are missed by most
        by the surface that `height_of` makes of the scores.
        """
        scores = self._even_scores() if function is None else self._on_lines(function, self._xs, self._ys)
        misses = np.abs(self._misses(heights, height_of(scores)))
        if not misses.any():
            return scores
        # The highest point sets the scale of the picture, so it comes first.
        highest = np.argmax(np.nan_to_num(heights[self.objects], nan=-np.inf, posinf=-np.inf))
        misses[highest] *= 2 / _MISS
        worst = np.argsort(-misses, kind="stable")[: min(np.count_nonzero(misses), _MOST_PEAKS)]
        new_xs, new_ys = self.places[self.objects[worst]].T
        self._across = self._across.with_wires_at(new_xs)
        self._along = self._along.with_wires_at(new_ys)

        function = function or self._context.model.scores
        scores = np.hstack([scores, self._on_lines(function, new_xs, self._ys)])
        self._xs, columns = np.unique(np.append(self._xs, new_xs), return_index=True)
        scores = np.vstack([scores[:, columns], self._on_lines(function, self._xs, new_ys)])
        self._ys, rows = np.unique(np.append(self._ys, new_ys), return_index=True)
        return scores[rows]

    def _on_lines(self, function: Callable[[Floats], Floats], xs: Floats, ys: Floats) -> Floats:
        plane = self._context.plane
        places = xy(xs, ys[:, None]).reshape(-1, 2)
        return function(plane.features(plane.scaler.apply(places))).reshape(len(ys), len(xs), -1)

    def _even_scores(self) -> Floats:
        model = self._context.model
        plane = self._context.plane
        xs, ys = plane.scaler.apply(xy(self._xs, self._ys)).T.copy()
        quick = model.grid_scores(xs, ys) if plane.is_whole and not model.sample.is_curve else None
        return self._on_lines(model.scores, self._xs, self._ys) if quick is None else np.moveaxis(quick, 0, -1)

    def _corners(self, grid: Floats) -> Floats:
        """Keep the heights at the corners of the facets."""
        return grid[np.searchsorted(self._ys, self._along.places)][:, np.searchsorted(self._xs, self._across.places)]

    def _misses(self, heights: Floats, grid: Floats) -> Floats:
        """Find how far each shown point is over the drawn surface. It is 0 where that would hardly be seen."""
        corners = self._corners(grid)
        own = heights[self.objects]
        with np.errstate(invalid="ignore"):
            misses = own - read_grid(corners, self._across.places, self._along.places, self.places[self.objects])
        known = np.isfinite(misses)
        if not known.any():
            return np.zeros(len(own))
        span = np.ptp(np.append(own[known], (own - misses)[known]))
        # A level surface is missed only by rounding.
        least = _MISS * span + 1e-9 * max(np.abs(own[known]).max(), np.abs(corners[np.isfinite(corners)]).min())
        return np.where(known & (np.abs(misses) > least), misses, 0.0)

    def needles(self, heights: Floats, grid: Floats) -> tuple[list[Mark], str]:
        """Join to the surface the points that it still misses, and give a sentence for the caption if there are any."""
        misses = self._misses(heights, grid)
        missed = self.objects[misses != 0]
        if not len(missed):
            return [], ""
        tips = xyz(self.places[missed], heights[missed])
        feet = xyz(self.places[missed], heights[missed] - misses[misses != 0])
        needles = Line(segments(feet, tips), "muted", 0.7, width=0.6)
        return [needles], " A needle is a peak or pit too narrow for the mesh."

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
        return Surface(self._corners(grid), ink, under, _TINT, (self._across, self._along))

    def cut(self, grid: Floats, sheet: Sheet) -> list[Mark]:
        """Draw where the surface meets the sheet, and that line's shadow on the floor."""
        steps = level_lines(grid - sheet.heights(self.grid), 0.0)
        xs = np.interp(steps[:, 0], np.arange(len(self._xs)), self._xs)
        ys = np.interp(steps[:, 1], np.arange(len(self._ys)), self._ys)
        shadow = xy(xs, ys)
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
