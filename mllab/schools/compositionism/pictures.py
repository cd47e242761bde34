"""Drawings of an ensemble's members: their boundaries, and their weights as functions of the place."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import ceil
from textwrap import shorten

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.blocks import evenly_chosen
from mllab.base.words import number
from mllab.data.sample import Sample
from mllab.figures.figure import Figure, Focus, Spots
from mllab.figures.marks import Bounds, Dots, Line, Mark, Role, Text, Tile, rectangles, segments, xy
from mllab.model.boundaries import model_boundary
from mllab.model.model import Model
from mllab.schools.common.drawings import answer_of, by_class, curves, tree_cuts
from mllab.schools.compositionism.members import MethodMember, TreeMember

_INKS: tuple[Role, ...] = ("accent", "third", "fourth", "terrain", "fifth", "truth")
_PIXELS = 193
_MOST_CUTS = 300
_TILE_PIXELS = 24
_TILE_SIZE = np.array([0.92, 0.72])
_MOST_DOTS = 150
_LETTERS_ACROSS = 40


def ink_of(part: int) -> Role:
    return _INKS[part % len(_INKS)]


def opinion(sample: Sample, scores: Floats) -> str:
    """Put a member's answer in words, with its probabilities if it is in doubt."""
    return by_class(sample, scores.round(2), 2) if sample.classes and scores.max() < 1 else answer_of(sample, scores)


def outline(member: Model, window: Bounds) -> Floats:
    """Trace the member's boundary between classes, its curve, or else the cuts of its tree."""
    sample = member.sample
    if sample.is_curve:
        xs = np.linspace(window.left, window.right, 4 * _PIXELS)
        beyond = window.zoomed(10)
        return xy(xs, np.clip(member.scores(xs[:, None])[:, 0], beyond.bottom, beyond.top))
    if isinstance(member, TreeMember):
        return _tree_boundary(member, window) if sample.classes else tree_cuts(member.tree, window)
    if not sample.classes:
        return np.empty((0, 2))
    if isinstance(member, MethodMember) and len(member.features) == 2:
        # The base's own model may have a fast path, and scores that place the boundary between pixels.
        member = member.trained.model
    return model_boundary(member, window, _PIXELS)


def _tree_boundary(member: TreeMember, window: Bounds) -> Floats:
    """The boundary lies exactly on the cuts, unless they are about as dense as pixels."""
    edges = []
    for j, (low, high) in enumerate(zip(window.low, window.high, strict=True)):
        own = np.unique(np.clip(np.append(member.cuts(j), [low, high]), low, high))
        edges.append(own if len(own) <= _MOST_CUTS else np.linspace(low, high, _MOST_CUTS))
    xs, ys = ((each[1:] + each[:-1]) / 2 for each in edges)
    leaves = member.tree.leaves(xy(xs, ys[:, None]).reshape(-1, 2)).reshape(len(ys), len(xs))
    answers = member.scores_of_nodes.argmax(axis=1).take(leaves)
    return np.concatenate([_walls(answers, edges[0], edges[1]), _walls(answers.T, edges[1], edges[0])[:, ::-1]])


def _walls(answers: Array, xs: Floats, ys: Floats) -> Floats:
    """Give the level lines between rows of cells that answer differently, each as long as it runs."""
    differs = np.zeros((len(answers) - 1, len(xs) + 1), dtype=bool)
    differs[:, 1:-1] = answers[1:] != answers[:-1]
    rows, columns = np.divmod(np.flatnonzero(differs[:, 1:] != differs[:, :-1]), len(xs))
    ends = xy(xs[columns], ys[rows + 1])
    return segments(ends[::2], ends[1::2])


def named_outlines(members: Sequence[Model], names: Sequence[str], window: Bounds) -> list[Mark]:
    """Outline each member in its own ink, with its name somewhere clear of the others' names."""
    lines: list[Mark] = []
    labels: list[Mark] = []
    inner = window.zoomed(0.75)
    taken = window.centre[None]
    for part, (member, name) in enumerate(zip(members, names, strict=True)):
        points = outline(member, window)
        lines.append(Line(points, ink_of(part), width=1.5, dashed=not member.sample.is_curve))
        # A long straight stretch has few points of its own.
        along = np.linspace(points[:-1], points[1:], 5).reshape(-1, 2)
        seen = along[((inner.low < along) & (along < inner.high)).all(axis=1)]
        if len(seen):
            room = np.abs((seen[:, None] - taken) / window.size * [0.5, 1]).max(axis=2).min(axis=1)
            taken = np.vstack([taken, seen[room.argmax()]])
            labels.append(Text(taken[-1:], ink_of(part), text=name, boxed=True))
    return lines + labels


def weight_maps(sample: Sample, weights: Callable[[Floats], Floats], names: Sequence[str], focus: Focus) -> Figure:
    """Map each member's weight across the data. Features past the second stay at their means."""
    if sample.features == 1:
        return _weight_curves(sample, weights, names)
    around = Bounds.around(sample.X[:, :2], 0.03)
    xs, ys = (around.low[j] + (np.arange(_TILE_PIXELS) + 0.5) / _TILE_PIXELS * around.size[j] for j in (0, 1))
    grid = np.tile(sample.X.mean(axis=0), (_TILE_PIXELS**2, 1))
    grid[:, :2] = xy(xs, ys[:, None]).reshape(-1, 2)
    maps = weights(grid).T
    strongest = max(float(np.abs(maps).max()), 1.0)

    rows, columns = _rows_and_columns(len(names), focus.aspect)
    parts = np.arange(len(names))
    corners = xy(parts % columns + 0.04, rows - 0.99 - parts // columns)
    objects = (sample.X[evenly_chosen(len(sample), _MOST_DOTS), :2] - around.low) / around.size * _TILE_SIZE
    marks: list[Mark] = []
    for corner, values, name in zip(corners, maps / strongest, names, strict=True):
        marks.append(Tile(np.array([corner, corner + _TILE_SIZE]), values=values.reshape(_TILE_PIXELS, -1)))
        title = shorten(name.partition(",")[0], _LETTERS_ACROSS // columns, placeholder="…")
        marks.append(Text((corner + _TILE_SIZE * [0.5, 1])[None], text=title, anchor="above"))
    marks.append(Dots((corners[:, None] + objects).reshape(-1, 2), "ink", 0.35, size=2))
    marks.append(Line(rectangles(corners, corners + _TILE_SIZE), "muted"))
    if focus.part is not None and 0 <= focus.part < len(names):
        marks.append(Line(rectangles(corners[None, focus.part], corners[None, focus.part] + _TILE_SIZE), width=2))

    # Spots cover each map, so that the pointer finds it anywhere.
    cover = xy(np.linspace(0.05, 0.95, 9), np.linspace(0.05, 0.95, 9)[:, None]).reshape(-1, 2) * _TILE_SIZE
    spots = Spots("part", (corners[:, None] + cover).reshape(-1, 2), parts.repeat(len(cover)))
    numbers = dict(zip(sample.feature_names[:2], sample.scaler.undo(grid).T, strict=False))
    numbers |= {f"weight {part + 1}": values for part, values in enumerate(maps)}
    caption = f"White 0, orange {number(strongest, 2)}"
    if maps.min() < 0:
        caption += ", blue below 0"
    if sample.features > 2:
        caption += "; a slice"
    return Figure(marks, Bounds(0, columns, 0, rows), caption=caption, spots=spots, numbers=numbers)


def _rows_and_columns(tiles: int, aspect: float) -> tuple[int, int]:
    """Choose the layout that makes the tiles largest in a panel of this shape."""
    columns = max(range(1, tiles + 1), key=lambda count: min(aspect / count, 1 / ceil(tiles / count)))
    return ceil(tiles / columns), columns


def _weight_curves(sample: Sample, weights: Callable[[Floats], Floats], names: Sequence[str]) -> Figure:
    X = np.linspace(*Bounds.around(xy(sample.X[:, 0], 0), 0.03)[:2], 120)[:, None]
    xs = sample.scaler.undo(X)[:, 0]
    heights = weights(X).T
    named = [(name, ink_of(part), heights[part]) for part, name in enumerate(names)]
    figure = curves(xs, named, sample.feature_names[0], "weight")
    spots = Spots("part", xy(xs, heights).reshape(-1, 2), np.arange(len(names)).repeat(len(xs)))
    return replace(figure, legend=(), caption="In the colours of the canvas", spots=spots)
