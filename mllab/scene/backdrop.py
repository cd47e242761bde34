"""What lies behind the points: shaded regions with their boundary, a heat map, or a fitted curve."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.scores import NO_ANSWER
from mllab.figures.borders import borders
from mllab.figures.contours import lines_by_level
from mllab.figures.marks import Area, Bounds, Ink, Line, Mark, Regions, xy
from mllab.model.boundaries import boundary
from mllab.model.decision_map import GridAnswers, answers_on_grid, confidence_of, exact_answers
from mllab.model.model import Model
from mllab.model.unsupervised import Clustering, Reduction
from mllab.model.view import model_view
from mllab.scene.heat import finite, heat_of
from mllab.scene.messages import CLASS_SHADES, UNANSWERED, VALUE_SHADES, Backdrop, ViewState
from mllab.scene.plane import Plane

LIVE_PIXELS = 90_000


@dataclass(frozen=True)
class Raster:
    """A raster is a grid of pixel centres that fills a window."""

    window: Bounds
    columns: int
    rows: int

    def at_most(self, pixels: int) -> "Raster":
        shrink = max(1.0, (self.columns * self.rows / pixels) ** 0.5)
        return Raster(self.window, max(2, round(self.columns / shrink)), max(2, round(self.rows / shrink)))

    def places(self, positions: Floats) -> Floats:
        """Convert positions (column, row) to the window's units."""
        return self.window.low + (positions + 0.5) / (self.columns, self.rows) * self.window.size

    def axes(self, plane: Plane | None = None) -> tuple[Floats, Floats]:
        seen = plane.window(self.window) if plane else self.window
        xs = seen.low[0] + (np.arange(self.columns) + 0.5) / self.columns * seen.size[0]
        ys = seen.low[1] + (np.arange(self.rows) + 0.5) / self.rows * seen.size[1]
        return xs, ys


def live_backdrop(plane: Plane, model: Model, view: ViewState, most_pixels: int = LIVE_PIXELS) -> Backdrop:
    screen = Raster(view.window, *view.pixels)
    if plane.experiment.points.is_curve:
        return _curve(plane, model, screen, view.band)
    raster = screen.at_most(most_pixels)
    answers = answers_on_grid(plane.flattened(model), *raster.axes(plane))
    return _map(plane, model, raster, answers, view.band, exact=answers.exact and raster == screen)


def exact_backdrop(plane: Plane, model: Model, view: ViewState) -> Iterator[Backdrop | None]:
    """Compute the backdrop at the screen's resolution. Yield None now and then, so that the caller may give up."""
    raster = Raster(view.window, *view.pixels)
    flat = plane.flattened(model)
    axes = raster.axes(plane)
    has_exact_path = answers_on_grid(flat, *raster.at_most(1000).axes(plane)).exact
    quick = answers_on_grid(flat, *axes) if has_exact_path else None
    for answers in [quick] if quick and quick.exact else exact_answers(flat, *axes):
        yield None if answers is None else _map(plane, model, raster, answers, view.band, exact=True)


def backdrop_marks(backdrop: Backdrop) -> list[Mark]:
    """Turn a backdrop into marks with thin lines, for a small figure."""
    lines: list[Mark] = [replace(mark, width=1.3) for mark in backdrop.marks if isinstance(mark, Line)]
    if backdrop.shades is None:
        return lines
    corners = np.array([backdrop.window.low, backdrop.window.high])
    return [Regions(corners, shades=backdrop.shades, of_values=backdrop.of_values), *lines]


def shows_margin_band(model: Model) -> bool:
    return bool(model.sample.classes) and model_view(model).has_margin_band


def _map(plane: Plane, model: Model, raster: Raster, answers: GridAnswers, band: bool, exact: bool) -> Backdrop:
    marks: list[Mark] = []
    shades: Array
    if model.sample.classes or isinstance(model, Clustering):
        first_shades = np.append(1 + plane.inks(model) * CLASS_SHADES, UNANSWERED).astype(np.uint16)
        shades = (confidence_of(model, answers) * (CLASS_SHADES - 1)).astype(np.uint16)
        shades += first_shades.take(answers.winners)
        if band and shows_margin_band(model):
            band_edges = borders(answers.leads > 1, answers.leads, level=1.0)
            marks.append(Line(raster.places(band_edges), "ink", 0.8, dashed=True))
        marks.append(Line(raster.places(boundary(answers, model.continuous)), "ink", width=2))
        return Backdrop(raster.window, shades, False, marks, exact)
    heat = heat_of(plane, model)
    values = answers.leads if model.sample.supervised else finite(answers.leads)
    shades = (1 + heat.shade(np.nan_to_num(values)) * (VALUE_SHADES - 1)).astype(np.uint16)
    shades[answers.winners == NO_ANSWER] = UNANSWERED
    ink: Ink = "ink" if model.sample.supervised or isinstance(model, Reduction) else "second"
    opacity = 0.25 if ink == "ink" else 0.8
    marks += [Line(raster.places(line), ink, opacity) for line in lines_by_level(values, heat.levels)]
    return Backdrop(raster.window, shades, True, marks, exact, heat.bar)


def _curve(plane: Plane, model: Model, raster: Raster, band: bool) -> Backdrop:
    xs = raster.axes()[0]
    window = raster.window
    X = plane.features(xy(raster.axes(plane)[0], 0))
    values = model.scores(X)[:, 0]

    def line(ys: Floats) -> Floats:
        return xy(xs, np.clip(ys, window.bottom - 10 * window.size[1], window.top + 10 * window.size[1]))

    marks: list[Mark] = []
    if band and (tube := model_view(model).tube(X)):
        lower = line(values + tube.lower)
        upper = line(values + tube.upper)
        marks += [Area(np.vstack([lower, upper[::-1]]), "second", 0.14)]
        marks += [Line(edge, "ink", 0.8, dashed=True) for edge in (lower, upper)]
    marks.append(Line(line(values), "ink", width=2.2))
    # The middle of the scale of values is plain paper.
    shades = np.where(np.isnan(values), UNANSWERED, 1 + VALUE_SHADES // 2).astype(np.uint16)[None]
    return Backdrop(window, shades if np.isnan(values).any() else None, True, marks, exact=True)
