"""This panel shows the criterion over two of the weights, with the path that training took."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from contourpy import FillType, contour_generator

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.scores import margins
from mllab.base.words import number, scaling_note
from mllab.criteria.regularisers import REGULARISERS
from mllab.figures.contours import level_lines, read_grid
from mllab.figures.figure import Figure, Spots, round_range
from mllab.figures.labels import labels_apart
from mllab.figures.marks import Area, Bounds, Dots, Ink, Line, Mark, Text, ring, xy
from mllab.model.protocols import Parametric
from mllab.model.view import WeightsView, weights_view
from mllab.scene.context import RenderContext
from mllab.scene.handles import StartHandle
from mllab.scene.panels.motion import motion_marks
from mllab.scene.panels.weights import with_scaling_named
from mllab.scene.rivals import ball_sizes, is_racing, rivals, runners
from mllab.schools.common.weighted_model import WeightedModel

_MOST_NUMBERED = 20
# The surface reaches past the figure, whose shape is known only roughly.
_OVERHANG = 1.12
_ROOMY = 250
_LEVELS = 10
_FINER = 4
_MOST_PATH_POINTS = 3000
_PITTED = {each.code for each in REGULARISERS.values() if not each.convex}
"""These penalties dig pits along the axes, so the window must hold the origin to show them."""


@dataclass(frozen=True, eq=False)
class WeightPlane:
    """In this plane of weight space two weights vary, and the others are those of `anchor`."""

    anchor: Floats
    axes: list[int]
    window: Bounds
    values: Floats
    penalties: Floats | None
    """These are Q(w) and R(w) on a grid over the window."""

    @cached_property
    def bands(self) -> list[Mark]:
        return _bands(self)

    @property
    def cell(self) -> Floats:
        return np.asarray(self.window.size / (np.array(self.values.shape[::-1]) - 1))

    def levels(self, high: float, count: int) -> Floats:
        """Choose levels up to `high`, both by height and by area, so that a pit and a plateau each get their share.

        On a quadratic bowl their lines are about evenly spaced.
        """
        lowest = self.values.min()
        ranked = np.sort(self.values[self.values <= high])
        by_height = ((ranked - lowest) / (high - lowest)) ** 0.42
        by_area = np.linspace(0, 1, len(ranked)) ** 0.5
        return np.asarray(np.interp(np.arange(1, count + 1) / count, (by_height + by_area) / 2, ranked))

    def heights(self, places: Floats) -> Floats:
        """Read Q from the grid, along straight lines between its nodes. Outside the window it is NaN."""
        shares = (places - self.window.low) / self.window.size
        inside = np.abs(shares - 0.5).max(axis=1) <= 0.5 + 1e-9
        ys, xs = (np.linspace(0, 1, count) for count in self.values.shape)
        return np.where(inside, read_grid(self.values, xs, ys, np.where(inside[:, None], shares, 0)), np.nan)

    def weights_at(self, places: Floats) -> Floats:
        weights = np.tile(self.anchor, (len(places), 1))
        weights[:, self.axes] = places
        return weights

    def seen(self, weights: Floats) -> Floats:
        """Project the weights, and bring nearer what lies far outside."""
        reach = 100 * self.window.size
        return np.clip(np.atleast_2d(weights)[:, self.axes], self.window.low - reach, self.window.high + reach)


def weight_space(context: RenderContext) -> Figure:
    model = context.model
    last = context.run.timeline.last
    assert isinstance(model, Parametric)
    assert isinstance(last, Parametric)
    view = weights_view(model)
    landmarks = _landmarks(context)
    aspect = context.view.panel_aspect
    window = context.view.weight_window
    key = (last.step, aspect, window, context.experiment.pinned, context.experiment.racing)
    surface = context.memo.get("surface", key, lambda: weight_plane(context, aspect, window))

    steps, path = model.weight_path()
    marks = [*surface.bands, *([] if is_racing(context) else _level_set(model, surface))]
    everyone = runners(context)
    for runner, size in zip(everyone, ball_sizes(everyone, 9 if len(everyone) == 1 else 7), strict=True):
        head = "accent" if runner.model is model and not is_racing(context) else runner.ink
        marks += _trajectory(surface, runner.model.weight_path()[1], runner.ink, head, size)
    if model.step < last.step:
        has_room = context.view.panel_height >= _ROOMY
        marks += motion_marks(everyone, surface.axes, surface.window.zoomed(1 / _OVERHANG), has_room)
    legend = [(runner.name, runner.ink) for runner in everyone if runner.name]
    marks += [] if legend else _gradient_arrows(model, surface)
    for name, weights in present_landmarks(context, surface).items():
        marks += [
            Dots(surface.seen(weights), size=10, shape="star"),
            Text(surface.seen(weights), text=name, anchor="below"),
        ]
    marks += _picked_line(context, model, surface)
    spots = _object_spots(view, surface, steps, path)
    x_name, y_name = (view.weight_names[j] for j in surface.axes)
    handle = StartHandle(surface.anchor, surface.axes)
    caption = _caption(view, surface, next(iter(landmarks), "the end"))
    numbered = view.free_weights if len(view.free_weights) <= _MOST_NUMBERED else surface.axes
    shown = surface.window.zoomed(1 / _OVERHANG)
    figure = Figure(
        labels_apart(marks, shown, context.view.panel_height),
        shown,
        x_name + scaling_note(view.feature_scaling),
        y_name,
        caption,
        legend,
        ratio=1.0,
        spots=spots,
        handle=handle,
        hint="Click for a start" if set(view.free_weights) <= set(surface.axes) else "",
        numbers={"step": steps} | {view.weight_names[j]: path[:, j] for j in numbered},
    )
    # The axis names the scaling, since the caption has no room left.
    return replace(with_scaling_named(figure, view.feature_scaling), caption=caption)


def _landmarks(context: RenderContext) -> Mapping[str, Floats]:
    last = context.run.timeline.last
    assert isinstance(last, Parametric)
    return context.memo.get("landmarks", last.step, weights_view(last).landmarks)


def present_landmarks(context: RenderContext, plane: WeightPlane) -> Mapping[str, Floats]:
    """Give the landmarks at this step. An optimum is called local if Q is lower somewhere else in the plane."""
    model = context.model
    assert isinstance(model, Parametric)
    view = weights_view(model)
    landmarks = dict(view.landmarks() if view.landmarks_move else _landmarks(context))
    if "optimum" in landmarks:
        row, column = np.unravel_index(plane.values.argmin(), plane.values.shape)
        lowest = plane.weights_at(plane.window.low + xy(column, row) * plane.cell)
        own, other = model.criterion(np.vstack([landmarks["optimum"], lowest]))
        if other < own - 1e-4 * abs(own):
            weights = landmarks.pop("optimum")
            landmarks[_kind_of_level_spot(model, weights, plane)] = weights
    return landmarks


def _kind_of_level_spot(model: Parametric, weights: Floats, plane: WeightPlane) -> str:
    """Newton's method rests wherever the gradient is zero, so see whether Q falls on both sides in some direction."""
    angles = np.linspace(0, np.pi, 12, endpoint=False)
    moves = np.zeros((len(angles), len(weights)))
    moves[:, plane.axes] = xy(np.cos(angles), np.sin(angles)) * plane.cell
    own = model.criterion(weights[None])[0]
    falls = np.maximum(model.criterion(weights + moves), model.criterion(weights - moves)) < own - 1e-9 * abs(own)
    if falls.all():
        return "peak"
    return "saddle point" if falls.any() else "local optimum"


def weight_plane(context: RenderContext, aspect: float, window: Bounds | None = None) -> WeightPlane:
    """Find Q over the window, or else over one of this aspect that holds every run."""
    last = context.run.timeline.last
    assert isinstance(last, Parametric)
    last_view = weights_view(last)
    landmarks = [*_landmarks(context).values()]
    axes = list(last_view.weight_axes or ())
    paths = [each.weight_path()[1] for each in (last, *(rival.model for rival in rivals(context)))]
    anchor = landmarks[0] if landmarks else paths[0][0 if last.failure else -1]
    if isinstance(last, WeightedModel) and last.problem.tau and last.problem.regulariser in _PITTED:
        paths.append(np.zeros((1, len(anchor))))
    window = window or _framing(anchor[axes], [path[:, axes] for path in paths], aspect)
    window = window.zoomed(_OVERHANG)
    # The loss is costly and nearly smooth, so it is interpolated; the penalty has the kinks, and is exact.
    cells = np.clip(3_000_000 / last_view.criterion_cost, 150, 900)
    columns, rows = (max(int((cells * ratio) ** 0.5), 5) for ratio in (aspect, 1 / aspect))
    plane = WeightPlane(anchor, axes, window, np.empty((0, 0)), None)
    coarse = plane.weights_at(_grid(window, columns, rows))
    values = last.criterion(coarse)
    penalties = None
    if isinstance(last, WeightedModel) and len(anchor) <= 100 and last.problem.tau:
        values = values - last.problem.tau * last.problem.penalty(coarse)
        shape = ((rows - 1) * _FINER + 1, (columns - 1) * _FINER + 1)
        penalties = last.problem.penalty(plane.weights_at(_grid(window, *shape[::-1]))).reshape(shape)
    values = np.minimum(np.nan_to_num(values, nan=np.inf), min(30 * np.nanmedian(values) + 1e-300, 1e300))
    fine = _interpolation(rows) @ values.reshape(rows, columns) @ _interpolation(columns).T
    if penalties is not None and isinstance(last, WeightedModel):
        fine += last.problem.tau * penalties
    return WeightPlane(anchor, axes, window, fine, penalties)


def _framing(anchor: Floats, paths: list[Floats], aspect: float) -> Bounds:
    """Choose round limits that hold the paths, as far as they stay in the neighbourhood."""
    reach = 6 * max(np.abs(anchor).max(), *(np.abs(path[0]).max() for path in paths)) or np.inf
    near = np.vstack([anchor, *(path[np.abs(path).max(axis=1) <= reach] for path in paths)])
    travel = np.ptp(near, axis=0).max()
    room = travel / 5 if travel > 1e-9 * np.abs(near).max() else 1.0
    (left, right), (bottom, top) = (round_range(column.min() - room, column.max() + room) for column in near.T)
    return Bounds(left, right, bottom, top).widened(aspect)


def _grid(window: Bounds, columns: int, rows: int) -> Floats:
    xs, ys = np.linspace(window.left, window.right, columns), np.linspace(window.bottom, window.top, rows)
    return xy(xs, ys[:, None]).reshape(-1, 2)


@cache
def _interpolation(count: int) -> Floats:
    """Make the matrix of cubic interpolation to a finer grid. It is exact for a quadratic criterion."""
    fine = np.arange((count - 1) * _FINER + 1) / _FINER
    first = np.clip(fine.astype(np.int64) - 1, 0, count - 4)
    matrix = np.zeros((len(fine), count))
    for node in range(4):
        factors = [(fine - first - other) / (node - other) for other in range(4) if other != node]
        matrix[np.arange(len(fine)), first + node] = np.prod(factors, axis=0)
    return matrix


def _bands(plane: WeightPlane) -> list[Mark]:
    """Draw nested regions, the higher the darker."""
    values = plane.values
    window = plane.window
    high = float(np.quantile(values, 0.9))
    if not high > values.min():
        return []
    contours = contour_generator(z=values, fill_type=FillType.ChunkCombinedOffset)
    bands: list[Mark] = []
    for level in plane.levels(high, _LEVELS):
        points, offsets = (chunks[0] for chunks in contours.filled(level, np.inf))
        if points is not None and offsets is not None:
            outline = np.insert(np.asarray(points), np.asarray(offsets, dtype=np.int64)[1:-1], np.nan, axis=0)
            bands.append(Area(window.low + outline * plane.cell, "terrain", 0.085))
    return bands


def _level_set(model: Parametric, surface: WeightPlane) -> list[Mark]:
    """Draw the line where the regulariser is as large as at the anchor."""
    if surface.penalties is None or not isinstance(model, WeightedModel):
        return []
    cell = surface.window.size / (np.array(surface.penalties.shape[::-1]) - 1)
    line = level_lines(surface.penalties, float(model.problem.penalty(surface.anchor)))
    points = surface.window.low + line * cell
    seen = points[(np.abs(points - surface.window.centre) < 0.3 * surface.window.size).all(axis=1)]
    # The line passes through the anchor, which has a name of its own.
    away = np.hypot(*(seen - surface.anchor[surface.axes]).T)
    name = [Text(seen[None, away.argmax()], text="R(w)", anchor="left")] if len(seen) else []
    return [Line(points, "ink", 0.55, dashed=True), *name]


def _trajectory(surface: WeightPlane, path: Floats, ink: Ink, head: Ink, size: float) -> list[Mark]:
    points = surface.seen(path[evenly_chosen(len(path), _MOST_PATH_POINTS)])
    # A path that goes over the same ground many times is drawn faint, but for its end.
    tangled = np.hypot(*np.diff(points, axis=0).T).sum() > 12 * surface.window.size.max()
    marks: list[Mark] = [Line(points, ink, 0.25 if tangled else 1.0, width=1.6 if len(points) < 200 else 1)]
    marks += [Line(points[-12:], ink, width=1.4), Dots(points[:1], ink, size=7, filled=False)]
    dotted = points if len(points) <= 40 else points[:0]
    return [*marks, Dots(dotted, ink, size=4), Dots(points[-1:], head, size=size)]


def _gradient_arrows(model: Parametric, surface: WeightPlane) -> list[Mark]:
    """Point downhill by all the objects, and by the next step's batch, at one scale."""
    if not isinstance(model, WeightedModel) or not (descent := model.trail.descent):
        return []
    batch = descent.batch_of(model.step + 1)
    thinned_as = model.step + 1 if descent.dropout else None
    by_batch = [] if batch is None else [descent.gradient(model.weights, batch, thinned_as)]
    slopes = np.array([descent.gradient(model.weights), *by_batch])
    longest = np.hypot(*slopes[:, surface.axes].T).max()
    here = surface.seen(model.weights)[0]
    if not 0 < longest < np.inf or model.step == model.trail.last_step:
        return []
    moves = -slopes[:, surface.axes] / longest * surface.window.size.min() / 3.5
    looks: list[tuple[str, Ink]] = [("−∇Q", "third"), ("−∇ batch", "accent")]
    marks: list[Mark] = []
    for move, (name, ink) in zip(moves, looks, strict=False):
        marks.append(Line(np.array([here, here + move]), ink, width=2, arrow=True))
        marks.append(Text((here + move)[None], ink, text=name, anchor="right" if move[0] > 0 else "left"))
    return marks


def _picked_line(context: RenderContext, model: Parametric, surface: WeightPlane) -> list[Mark]:
    """Draw where the picked object's margin, or residual, is zero. Ring the point nearest the present weights."""
    run = context.run
    picked = context.picked
    side = 16
    if picked is None or not run.scored[picked]:
        return []
    scores = model.scores_at(surface.weights_at(_grid(surface.window, side, side)), run.X[picked, None])
    y = run.scored_y[None, run.scored[:picked].sum()]
    values = margins(scores, y) if run.sample.classes else scores[..., 0] - y
    line = surface.window.low + level_lines(values.reshape(side, side), 0.0) * surface.window.size / (side - 1)
    if not len(line):
        return []
    dense = np.linspace(line[:-1], line[1:], 12).reshape(-1, 2)
    return [
        Line(line, "second"),
        ring(dense[np.nanargmin(np.hypot(*(dense - surface.seen(model.weights)).T))], "second", 14),
    ]


def _object_spots(view: WeightsView[Parametric], surface: WeightPlane, steps: Ints, path: Floats) -> Spots | None:
    """Tell where each object's own steps led."""
    if not 0 < view.step <= 20_000 or (first := view.objects_used(1, 1)) is None or first.size > 1:
        return None
    used = view.objects_used(1, view.step)
    assert used is not None
    return Spots("object", surface.seen(path[1:]), view.sample.rows[used[steps[1:] - 1, 0]])


def _caption(view: WeightsView[Parametric], surface: WeightPlane, through: str) -> str:
    hidden = [j for j in view.free_weights if j not in surface.axes]
    if not hidden:
        return "The whole space"
    fixed = f"{view.weight_names[hidden[0]]} = {number(surface.anchor[hidden[0]], 2)}"
    return f"Slice at {fixed if len(hidden) == 1 else through}; path projected"
