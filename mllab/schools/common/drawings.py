"""Several methods draw these marks and figures, and word these phrases, alike."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.words import class_name, number, vector
from mllab.criteria.normals import Normals
from mllab.data.sample import Sample
from mllab.figures.contours import level_lines
from mllab.figures.figure import Figure, round_range
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, Text, ring, segments, strokes, xy
from mllab.optimisers.tree_grower import LEAF, Tree
from mllab.schools.common.normals_view import ellipses


def curves(
    xs: Floats | Ints,
    named: Sequence[tuple[str, Ink, Floats]],
    x_label: str,
    y_label: str,
    now: float | None = None,
    ceiling: float = np.inf,
) -> Figure:
    """Plot curves over common xs, with an upright line at `now`. Values above `ceiling` run off the top."""
    values = np.concatenate([ys for _, _, ys in named])
    values = np.minimum(values[np.isfinite(values)], ceiling)
    bottom, top = round_range(values.min(initial=0.0), values.max(initial=0.0))
    room = float(xs[-1] - xs[0] or 1) / 40
    if values.min(initial=0) >= 0:
        bottom = max(bottom, -top / 30)
    window = Bounds(xs[0] - room, xs[-1] + room, bottom, top)
    marks: list[Mark] = [] if now is None else [Line(xy(now, [window.bottom, top]), "muted")]
    for _, ink, ys in named:
        points = xy(xs, np.minimum(ys, 2 * top - window.bottom))
        marks.append(Line(points, ink, width=1.6))
        if len(xs) <= 16:
            marks.append(Dots(points[np.isfinite(ys)], ink, size=5))
    legend = [(name, ink) for name, ink, _ in named if name]
    few_counts = xs.dtype.kind == "i" and xs[-1] - xs[0] < 6
    ticks = [(x, str(x)) for x in xs] if few_counts else None
    numbers = {x_label: xs} | {name or y_label: ys for name, _, ys in named}
    return Figure(marks, window, x_label, y_label, legend=legend, x_ticks=ticks, numbers=numbers)


def zoomed_curve(xs: Ints, values: Floats, x_label: str, y_label: str, now: int, breaks: Sequence[int] = ()) -> Figure:
    """Plot a curve whose axis need not reach zero, with a ring on its point number `now`."""
    figure = curves(xs, [("", "ink", values)], x_label, y_label)
    points = xy(xs, values)
    bottom, top = round_range(values.min(), values.max())
    marks: list[Mark] = [Line(np.insert(points, list(breaks), np.nan, axis=0), width=1.6)]
    if len(points) <= 30:
        marks.append(Dots(points, size=5))
    figure = replace(figure, marks=marks, window=figure.window._replace(bottom=bottom, top=top))
    return with_marks(figure, ring(points[now], size=11))


def with_marks(figure: Figure, *marks: Mark) -> Figure:
    return replace(figure, marks=[*figure.marks, *marks])


def level_outline(on_grid: Callable[[Floats, Floats], Floats], level: float, window: Bounds, side: int) -> Floats:
    """Trace where a function crosses a level. `on_grid(xs, ys)` is (len(ys), len(xs)), with `side` values of each."""
    values = on_grid(*(np.linspace(window.low[j], window.high[j], side) for j in (0, 1)))
    # A logarithm may be infinite, and the outline needs two numbers to pass between.
    return window.low + level_lines(np.maximum(values, level - 1e100), level) / (side - 1) * window.size


def ellipse_marks(normals: Normals, inks: Sequence[Ink]) -> list[Mark]:
    """Draw ellipses at one standard deviation and at two, where a dark rim sets them off from the objects."""
    inner, outer = ellipses(normals, 1), ellipses(normals, 2)
    marks: list[Mark] = [Line(strokes(outer), "ink", 0.7, width=3.4)] if "ink" not in inks else []
    for ink in dict.fromkeys(inks):
        own = [each == ink for each in inks]
        marks += [Line(strokes(inner[own]), ink, width=1.3), Line(strokes(outer[own]), ink, width=1.9)]
    return marks


def mean_marks(means: Floats, inks: Sequence[Ink]) -> list[Mark]:
    """Draw dots with a broad dark rim, which stand out among the objects."""
    cores = [
        Dots(means[[each == ink for each in inks]], "paper" if ink == "ink" else ink, size=9)
        for ink in dict.fromkeys(inks)
    ]
    return [Dots(means, "paper", size=21), Dots(means, "ink", size=17), *cores]


def weight_arrow(offset: float, normal: Floats, window: Bounds, ink: Ink = "ink", name: str = "w") -> list[Mark]:
    """Draw the direction of w, standing on the line offset + ⟨w, x⟩ = 0."""
    length = np.hypot(*normal)
    centre = window.centre
    if not abs(offset + normal @ centre) < length * window.size.max():
        return []
    direction = normal / length
    reach = window.size.min() / 6
    foot = centre - (offset + normal @ centre) / length * direction
    return [
        Line(np.array([foot, foot + reach * direction]), ink, width=2, arrow=True),
        Text((foot + 1.2 * reach * direction)[None], ink, text=name, boxed=True),
    ]


def tree_cuts(tree: Tree, window: Bounds, nodes: Ints | None = None) -> Floats:
    """Draw the cut of each of these nodes, or of all, across its own cell."""
    if nodes is None:
        reachable = np.concatenate(tree.levels())
        nodes = reachable[tree.left[reachable] != LEAF]
    starts, ends = (corner[nodes] for corner in tree.cells(2))
    along = (np.arange(len(nodes)), tree.feature[nodes])
    starts[along] = ends[along] = tree.threshold[nodes]
    low, high = window.low - window.size / 20, window.high + window.size / 20
    return segments(np.clip(starts, low, high), np.clip(ends, low, high))


def conditions(sample: Sample, low: Floats, high: Floats) -> str:
    """Describe a box in words and in the user's units, such as `x₁ > 0.5 and 1 < x₂ ≤ 2`."""
    parts = []
    for j in np.flatnonzero(np.isfinite(low) | np.isfinite(high)).tolist():
        name = sample.feature_names[j]
        if np.isinf(high[j]):
            parts.append(f"{name} > {sample.threshold_text(j, low[j])}")
        else:
            lower = f"{sample.threshold_text(j, low[j])} < " if np.isfinite(low[j]) else ""
            parts.append(f"{lower}{name} ≤ {sample.threshold_text(j, high[j])}")
    return " and ".join(parts) or "everywhere"


def by_class(sample: Sample, amounts: Array, most: int = 4) -> str:
    """Name the largest few amounts, such as `3 for class A, 2 for class B`."""
    largest = [k for k in np.argsort(-amounts, kind="stable")[:most] if amounts[k]]
    return ", ".join(f"{number(amounts[k])} for {class_name(sample.classes[k])}" for k in largest)


def answer_of(sample: Sample, scores: Floats) -> str:
    return class_name(sample.classes[scores.argmax()]) if sample.classes else number(scores[0])


def place_in_words(sample: Sample, x: Floats, most: int = 4) -> str:
    """Write a place that the model sees in the user's units."""
    shown = [sample.in_users_units(j, value) for j, value in enumerate(x[:most])]
    if len(x) > most:
        shown.append("…")
    return f"({', '.join(shown)})"


def spreads_in_words(sample: Sample, covariance: Floats) -> str:
    """Write the features' standard deviations in the user's units."""
    return vector(np.sqrt(covariance.diagonal()) * sample.scaler.unit, 2, 4)
