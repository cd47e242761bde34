"""Two matrices of a table's columns, pair by pair. A click in either puts that pair on the canvas."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import ClassVar, NamedTuple, Self

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.words import LONGEST_NAME, counted, short_name
from mllab.data.column_edits import columns_of, numeric_columns, showing
from mllab.data.correlations import correlations
from mllab.data.labels import unused_name
from mllab.data.points import Points
from mllab.evaluation.experiment import Experiment
from mllab.figures.figure import Figure, nothing_to_show
from mllab.figures.handle import Handle
from mllab.figures.labels import LETTER_WIDTH
from mllab.figures.marks import Area, Bounds, Dots, Ink, Line, Mark, Text, rectangles, ring, xy

CORRELATIONS = "Correlations"
SCATTER_MATRIX = "Scatter matrix"
_MOST_CLASS_ROWS = 4
_MOST_SCATTERED = 6
_MOST_DOTTED_ROWS = 2000
_BINS = 40
_BARS = 20
_MARGIN = 0.06
"""This share of a cell stays empty at each side."""
_LINE = 14
_NUMBER = 32
_CELL = 44
"""In pixels, these are a line's height, a coefficient's width and the least side of a plot."""


@dataclass(frozen=True, eq=False)
class PairHandle(Handle[Experiment]):
    """The cells are unit squares, and the first name has the left column and the top row."""

    names: tuple[str, ...]
    """An empty name stands for the target."""
    press: Floats | None = None
    name: ClassVar[str] = "Axes"

    def grabbed(self, place: Floats) -> Self:
        return replace(self, press=place)

    def dragged(self, experiment: Experiment, place: Floats) -> Experiment:
        """A cell that has only one feature puts it across, and the canvas keeps its other axis."""
        x, y = place if self.press is None else self.press
        cell = np.clip(np.floor([x, len(self.names) - y]), 0, len(self.names) - 1).astype(int)
        points = experiment.points
        axes = [name for name in dict.fromkeys(self.names[j] for j in cell) if name in columns_of(points)]
        if not axes:
            return experiment
        if len(axes) == 1 and len(points.feature_names) > 1:
            shown = [points.feature_names[j] for j in reversed(points.projection.axes)]
            axes.append(next(name for name in shown if name != axes[0]))
        return experiment.with_columns(showing(points, axes, experiment.seed))


def correlations_figure(points: Points, aspect: float = 1.5, height: float = 400.0) -> Figure:
    """Draw Pearson's r for each pair of the numeric columns and the target, in a figure so many pixels high."""
    targets = _target_columns(points)
    columns = _most_telling(points, max(int(height / _LINE) - len(targets), 2))
    named = columns | targets
    if not len(points) or len(named) < 2:
        return nothing_to_show("Correlations need two numeric columns.")
    r = correlations([*named.values()], [*named.values()])
    size = len(named)
    cell_width = _plot_width([*named], aspect, height) / size
    marks: list[Mark] = []
    for (i, j), value in np.ndenumerate(r):
        corner = xy(j, size - 1 - i)
        centre = corner + 0.5
        if np.isnan(value):
            marks.append(Text(centre, "muted", text="–"))
            continue
        ink: Ink = "faint" if i == j else "accent" if value > 0 else "second"
        marks.append(Area(rectangles(corner + 0.02, corner + 0.98), ink, 0.7 * abs(float(value))))
        if i != j and cell_width >= _NUMBER:
            marks.append(Text(centre, text=f"{round(value, 2) + 0.0:.2f}".replace("-", "−")))
    if targets:
        marks.append(Line(xy([0, size], len(targets)), "ink"))
        marks.append(Line(xy(len(columns), [0, size]), "ink"))
    caption = "Pearson's r, on the rows that have both values."
    if len(targets) == _MOST_CLASS_ROWS < len(points.classes):
        caption += f" Only the {_MOST_CLASS_ROWS} largest classes are shown."
    if np.isnan(r).any():
        caption += " A dash means that one of the two does not vary."
    return replace(
        _matrix(marks, [*named], cell_width),
        caption=caption + _choice_note(points, len(columns)),
        hint="Click a cell to put its pair on the canvas.",
        legend=[("rise together", "accent"), ("one rises, one falls", "second")],
        handle=PairHandle((*columns, *[""] * len(targets))),
        numbers={unused_name("column", set(named)): np.array([*named]), **dict(zip(named, r.T, strict=True))},
    )


def scatter_matrix(points: Points, aspect: float = 1.5, height: float = 400.0, chosen: Ints | None = None) -> Figure:
    """Plot each numeric column against each other, with its histogram on the diagonal. No row is passed over."""
    # A plot should be a little wider than it is high.
    fitting = int(min(height, 0.75 * (aspect * height - LETTER_WIDTH * LONGEST_NAME)) / _CELL)
    columns = _most_telling(points, min(max(fitting, 2), _MOST_SCATTERED))
    size = len(columns)
    if not len(points) or size < 2:
        return nothing_to_show("A scatter matrix needs two numeric columns.")
    shares = [_shares(column) for column in columns.values()]
    # A gap has a bin of its own after the others, which is not drawn.
    bins = [np.fmin(np.minimum(share * _BINS, _BINS - 1), _BINS).astype(np.int64) for share in shares]
    colours = _Colours(points)
    is_binned = len(points) > _MOST_DOTTED_ROWS
    plots = []
    for i, j in combinations(range(size), 2):
        plot = colours.binned(bins[i], bins[j]) if is_binned else colours.dotted(xy(shares[i], shares[j]))
        plots.append(plot._replace(places=_in_cell(plot.places, i, j, size)))
        plots.append(plot._replace(places=_in_cell(plot.places[:, ::-1], j, i, size)))
    marks: list[Mark] = [*colours.dots(_Plot(*map(np.concatenate, zip(*plots, strict=True))))]
    for j in range(size):
        marks += [replace(each, points=_in_cell(each.points, j, j, size)) for each in colours.histograms(bins[j])]
    if chosen is not None and len(chosen):
        marks.append(_rings([each[chosen] for each in (bins if is_binned else shares)], is_binned))
    corners = np.indices((size, size)).reshape(2, -1).T.astype(np.float64)
    caption = ""
    if is_binned:
        colour = "their commonest class" if points.classes else "their mean target"
        caption += f" All {len(points):,} rows are binned: a larger dot holds more"
        caption += f", and has the colour of {colour}." if points.supervised else "."
    if points.supervised and not points.classes:
        caption += f" Blue is a low '{points.target_name}', and orange a high one."
    frames = Line(rectangles(corners, corners + 1), "faint")
    return replace(
        _matrix([frames, *marks], [*columns], _plot_width([*columns], aspect, height) / size),
        caption=(caption + _choice_note(points, size)).strip(),
        hint="Click a plot to put its pair on the canvas.",
        legend=[(str(label), k) for k, label in enumerate(points.classes)],
        handle=PairHandle(tuple(columns)),
        numbers=_bin_counts(columns, bins) if is_binned else columns | _answers(points, set(columns)),
    )


class _Plot(NamedTuple):
    """Each dot of a plot has a place, a group, a size and a shade."""

    places: Floats
    groups: Ints
    sizes: Floats
    shades: Floats


class _Colours:
    """Marks in the unit square, coloured by class or by value. Rows without an answer are grey."""

    def __init__(self, points: Points) -> None:
        self._inks: list[Ink] = ["muted", *(range(len(points.classes)) or ["terrain"])]
        self._groups = points.y + 1 if points.classes else points.eligible.astype(np.int64)
        self._shades = np.nan_to_num(_shares(points.y))
        self._of_values = points.supervised and not points.classes

    def dotted(self, places: Floats) -> _Plot:
        known = ~np.isnan(places).any(axis=1)
        sizes = np.full(known.sum(), 3.0 if len(places) <= 500 else 2.0)
        return _Plot(places[known], self._groups[known], sizes, self._shades[known])

    def binned(self, across: Ints, up: Ints) -> _Plot:
        side = _BINS + 1
        cells = across * side + up
        counts = self._counts(cells, side**2)
        totals = counts.sum(axis=1)
        places = xy(*np.divmod(np.arange(side**2), side))
        shown = (totals > 0) & (places < _BINS).all(axis=1)
        sizes = 1.5 + 3 * np.sqrt(totals[shown] / totals[shown].max(initial=1))
        means = np.bincount(cells, self._shades, side**2) / np.maximum(counts[:, 1], 1)
        groups = np.where(counts[:, 1:].any(axis=1), counts[:, 1:].argmax(axis=1) + 1, 0)
        return _Plot((places[shown] + 0.5) / _BINS, groups[shown], sizes.round(1), means[shown])

    def dots(self, plot: _Plot) -> list[Dots]:
        """The largest group is drawn first, so that it does not bury the others."""
        counts = np.bincount(plot.groups)
        # The middle of the values' scale is the paper's colour, so such dots need a rim.
        dots = [Dots(plot.places, "muted", size=plot.sizes + 1.5)] if self._of_values else []
        for k in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
            shades = plot.shades if self._of_values and k else None
            dots.append(Dots(plot.places, self._inks[k], 0.8, size=plot.sizes, shades=shades).taken(plot.groups == k))
        return dots

    def histograms(self, bins: Ints) -> list[Area]:
        """Stack the groups' counts."""
        counts = self._counts(bins * _BARS // _BINS, _BARS + 1)[:_BARS]
        tops = counts.cumsum(axis=1) / max(counts.sum(axis=1).max(), 1)
        bottoms = np.column_stack([np.zeros(_BARS), tops[:, :-1]])
        edges = np.linspace(0, 1, _BARS + 1)
        return [
            Area(rectangles(xy(edges[:-1], bottoms[:, k]), xy(edges[1:], tops[:, k])), self._inks[k], 0.75)
            for k in np.flatnonzero(counts.any(axis=0))
        ]

    def _counts(self, cells: Ints, size: int) -> Ints:
        groups = len(self._inks)
        return np.bincount(cells * groups + self._groups, minlength=size * groups).reshape(size, groups)


def _rings(columns: list[Array], is_binned: bool) -> Dots:
    """Ring the chosen rows in every plot. Their columns hold shares, or else bins, and a bin is ringed once."""
    size = len(columns)
    rings = []
    for i, j in combinations(range(size), 2):
        places = xy(columns[i], columns[j])
        if is_binned:
            cells = np.flatnonzero(np.bincount(columns[i] * (_BINS + 1) + columns[j]))
            places = (xy(*np.divmod(cells, _BINS + 1)) + 0.5) / _BINS
        # A gap is NaN, or lies in a bin beyond the plot.
        places = places[(places <= 1).all(axis=1)]
        rings += [_in_cell(places, i, j, size), _in_cell(places[:, ::-1], j, i, size)]
    return ring(np.concatenate(rings), "fourth", 7)


def _shares(column: Floats) -> Floats:
    """Place each value between the least, at 0, and the greatest, at 1."""
    low, high = np.fmin.reduce(column), np.fmax.reduce(column)
    return np.asarray((column - low) / (high - low) if high > low else column - low + 0.5)


def _in_cell(places: Floats, column: int, row: int, size: int) -> Floats:
    return xy(column, size - 1 - row) + _MARGIN + (1 - 2 * _MARGIN) * places


def _target_columns(points: Points) -> dict[str, Floats]:
    """Give the target as numbers. Classes that are named in words get a column of 0 and 1 each, the largest few."""
    if not points.supervised or not points.labelled.any():
        return {}
    if not points.classes:
        return {points.target_name: points.y}
    if not any(isinstance(label, str) for label in points.classes):
        return {points.target_name: np.array([*points.classes, np.nan], dtype=np.float64)[points.y]}
    counts = np.bincount(points.y[points.labelled])
    largest = np.sort(np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MOST_CLASS_ROWS)])
    # Of two classes, each is the other's mirror image.
    return {
        f"{points.target_name} = {points.classes[k]}": np.where(points.labelled, points.y == k, np.nan)
        for k in (largest[1:] if len(largest) == 2 else largest)
    }


def _answers(points: Points, taken: set[str]) -> dict[str, Array]:
    if not points.supervised:
        return {}
    answers = np.array([*map(str, points.classes), ""])[points.y] if points.classes else points.y
    return {unused_name(points.target_name, taken): answers}


def _bin_counts(columns: dict[str, Floats], bins: list[Ints]) -> dict[str, Array]:
    """List every pair's bins that hold rows, each with its middle in the user's units."""
    names = list(columns)
    ranges = [(np.fmin.reduce(column), np.fmax.reduce(column)) for column in columns.values()]
    middles = [low + (high - low) * (np.arange(_BINS) + 0.5) / _BINS for low, high in ranges]
    side = _BINS + 1
    parts = []
    for i, j in combinations(range(len(names)), 2):
        counts = np.bincount(bins[i] * side + bins[j], minlength=side**2).reshape(side, side)
        across, up = np.nonzero(counts[:_BINS, :_BINS])
        pair = np.full(len(up), names[i]), np.full(len(up), names[j])
        parts.append((*pair, middles[i][across], middles[j][up], counts[across, up]))
    titles = ("column across", "column up", "middle across", "middle up", "rows")
    return dict(zip(titles, map(np.concatenate, zip(*parts, strict=True)), strict=True))


def _most_telling(points: Points, most: int) -> dict[str, Floats]:
    """Choose the numeric columns that correlate most with the target.

    Their order does not depend on which are the features, so a click leaves every cell where it was.
    """
    every = columns_of(points)
    names = numeric_columns(points)
    names.sort(key=lambda name: (name.rstrip("0123456789").casefold(), len(name), name))
    if names and (targets := _target_columns(points)):
        r = correlations([every[name] for name in names], [*targets.values()])
        strengths = np.nan_to_num(np.abs(r), nan=-1).max(axis=1).round(9)
        names = [names[j] for j in np.argsort(-strengths, kind="stable")]
    return {name: np.ascontiguousarray(every[name]) for name in names[:most]}


def _choice_note(points: Points, shown: int) -> str:
    count = len(numeric_columns(points))
    note = ""
    if shown < count:
        how = "that correlate most with the target" if points.labelled.any() else "that come first by name"
        note = f" Of {count:,} numeric columns, these are the {shown} {how}."
    if texts := len(columns_of(points)) - count:
        note += f" {counted(texts, 'column of text is', 'columns of text are')} left out."
    return note


def _plot_width(names: list[str], aspect: float, height: float) -> float:
    """Estimate the pixels that the names at the left leave."""
    return aspect * height - LETTER_WIDTH * max(len(short_name(name)) for name in names)


def _matrix(marks: list[Mark], names: list[str], cell_width: float) -> Figure:
    """Name the rows and the columns. Where the names do not fit under the columns, both are numbered."""
    size = len(names)
    across = [short_name(name) for name in names]
    up = across
    if LETTER_WIDTH * max(map(len, across)) > cell_width:
        up = [f"{name}  {j}" for j, name in enumerate(across, 1)]
        across = [str(j + 1) for j in range(size)]
    x_ticks = [(j + 0.5, name) for j, name in enumerate(across)]
    y_ticks = [(size - i - 0.5, name) for i, name in enumerate(up)]
    return Figure(marks, Bounds(0, size, 0, size), " ", " ", x_ticks=x_ticks, y_ticks=y_ticks)
