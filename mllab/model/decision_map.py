"""A model's answers on a grid of pixels, by the fastest way that the model allows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.errors import InputError
from mllab.base.scores import NO_ANSWER, winners_and_leads
from mllab.data.labels import as_numbers, label_array
from mllab.figures.marks import xy
from mllab.model.fitted import Fitted
from mllab.model.model import Model
from mllab.model.partition import Assigning
from mllab.model.unsupervised import Clustering, Reduction

_COARSEST = 8
_NUMBERS_IN_A_BAND = 2_000_000
_EXACT_BAND_WORK = 4_000_000


@dataclass(frozen=True, eq=False)
class GridAnswers:
    """The arrays have the shape (len(ys), len(xs))."""

    winners: Array
    """A winner is a class number, or `NO_ANSWER`. In regression 0 stands for any answer."""
    leads: Array
    """A lead is the winning score less the next one. In regression it is the value."""
    exact: bool
    """If this is false, the model was evaluated only near its boundaries, and the rest was interpolated."""


def answers_on_grid(model: Model, xs: Floats, ys: Floats) -> GridAnswers:
    x_cuts = model.cuts(0)
    y_cuts = model.cuts(1)
    if x_cuts is not None and y_cuts is not None:
        return _by_cells(model, xs, ys, (x_cuts, y_cuts))
    return _by_fast_path(model, xs, ys) or _by_refinement(model, xs, ys)


def exact_answers(model: Model, xs: Floats, ys: Floats) -> Iterator[GridAnswers | None]:
    """Evaluate every pixel in turn. Yield None after each band of rows, so that the caller may give up."""
    rows = max(1, _EXACT_BAND_WORK // (len(xs) * max(len(model.sample), 500)))
    bands = []
    for start in range(0, len(ys), rows):
        bands.append(_evaluate(model, xy(xs, ys[start : start + rows, None])))
        yield None
    winners, leads = (np.concatenate(parts) for parts in zip(*bands, strict=True))
    yield GridAnswers(winners, leads, exact=True)


def _summarise(scores: Floats) -> tuple[Array, Floats]:
    if scores.shape[-1] > 1:
        return winners_and_leads(scores)
    return np.isnan(scores[..., 0]) * np.int8(NO_ANSWER), scores[..., 0]


def _evaluate(model: Model, points: Floats) -> tuple[Array, Floats]:
    if isinstance(model, Assigning):
        winners = model.assign(points.reshape(-1, 2)).astype(np.int32).reshape(points.shape[:-1])
        return winners, (winners != NO_ANSWER).astype(np.float64)
    scores = model.scores(points.reshape(-1, 2))
    return _summarise(scores.reshape(*points.shape[:-1], scores.shape[1]))


def _by_fast_path(model: Model, xs: Floats, ys: Floats) -> GridAnswers | None:
    outputs = model.clusters if isinstance(model, Clustering) else model.sample.outputs
    rows = max(1, _NUMBERS_IN_A_BAND // (len(xs) * max(outputs, 1)))
    bands = []
    for start in range(0, len(ys), rows):
        if (scores := model.grid_scores(xs, ys[start : start + rows])) is None:
            return None
        bands.append(_summarise(np.moveaxis(scores, 0, -1)))
    winners, leads = bands[0] if len(bands) == 1 else (np.concatenate(parts) for parts in zip(*bands, strict=True))
    return GridAnswers(winners, leads, exact=True)


def _by_cells(model: Model, xs: Floats, ys: Floats, cuts: tuple[Floats, Floats]) -> GridAnswers:
    """One pixel answers for all those between the same cuts."""
    _, columns, across = np.unique(np.searchsorted(np.sort(cuts[0]), xs), return_index=True, return_inverse=True)
    _, rows, down = np.unique(np.searchsorted(np.sort(cuts[1]), ys), return_index=True, return_inverse=True)
    winners, leads = _evaluate(model, xy(xs[columns], ys[rows, None]))
    winners, leads = (each.take(across, axis=1).take(down, axis=0) for each in (winners, leads))
    return GridAnswers(winners, leads, exact=True)


def _by_refinement(model: Model, xs: Floats, ys: Floats) -> GridAnswers:
    """Evaluate a coarse grid, then halve its cells, evaluating again only those that hold a boundary."""
    # Repeating the last coordinate pads the grid to whole cells.
    padded_xs, padded_ys = (np.pad(axis, (0, -(len(axis) - 1) % _COARSEST or _COARSEST), "edge") for axis in (xs, ys))
    winners, leads = _evaluate(model, xy(padded_xs[::_COARSEST], padded_ys[::_COARSEST, None]))
    seed_rows, seed_columns, seed_winners = _seeds(model, xs, ys)
    stride = _COARSEST
    while stride > 1:
        corner = winners[:-1, :-1]
        mixed = (corner != winners[1:, :-1]) | (corner != winners[:-1, 1:]) | (corner != winners[1:, 1:])
        if model.continuous and model.sample.classes and stride == _COARSEST:
            # A lead that changes steeply may dip through zero between the corners.
            corners = np.array([leads[:-1, :-1], leads[1:, :-1], leads[:-1, 1:], leads[1:, 1:]])
            mixed |= corners.max(axis=0) > 4 * corners.min(axis=0)
        if not model.continuous and stride == _COARSEST // 2:
            # A sliver, as trees make, may run on between the corners of the next cell.
            mixed = _with_neighbours(mixed)
        # An island around a training point may touch no corner of its cell.
        cells = seed_rows // stride, seed_columns // stride
        hidden = corner[cells] != seed_winners
        mixed[cells[0][hidden], cells[1][hidden]] = True
        stride //= 2
        winners = winners.repeat(2, axis=0)[:-1].repeat(2, axis=1)[:, :-1]
        leads = _doubled(leads)
        wanted: Array = np.zeros(winners.shape, dtype=bool)
        rows, columns = (2 * index for index in np.divmod(np.flatnonzero(mixed), mixed.shape[1]))
        for down, across in ((0, 1), (1, 0), (1, 1), (1, 2), (2, 1)):
            wanted[rows + down, columns + across] = True
        rows, columns = np.divmod(np.flatnonzero(wanted), wanted.shape[1])
        points = xy(padded_xs[columns * stride], padded_ys[rows * stride])
        winners[rows, columns], leads[rows, columns] = _evaluate(model, points)
    return GridAnswers(winners[: len(ys), : len(xs)], leads[: len(ys), : len(xs)], exact=False)


def _with_neighbours(cells: Bools) -> Bools:
    padded = np.pad(cells, 1)
    return cells | padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:]


def _seeds(model: Model, xs: Floats, ys: Floats) -> tuple[Ints, Ints, Array]:
    """Return the row and the column of each pixel that holds a training point, and the answer there."""
    columns = np.searchsorted((xs[1:] + xs[:-1]) / 2, model.sample.X[:, 0])
    rows = np.searchsorted((ys[1:] + ys[:-1]) / 2, model.sample.X[:, 1])
    rows, columns = np.divmod(np.unique(rows * len(xs) + columns), len(xs))
    return rows, columns, _evaluate(model, xy(xs[columns], ys[rows]))[0]


def _doubled(coarse: Floats) -> Floats:
    """Double the grid's resolution, by putting the mean of each two neighbours between them."""
    wide = np.empty((len(coarse), 2 * coarse.shape[1] - 1), dtype=coarse.dtype)
    wide[:, ::2] = coarse
    wide[:, 1::2] = (coarse[:, 1:] + coarse[:, :-1]) / 2
    fine = np.empty((2 * len(coarse) - 1, wide.shape[1]), dtype=coarse.dtype)
    fine[::2] = wide
    np.add(wide[1:], wide[:-1], out=fine[1::2])
    fine[1::2] /= 2
    return fine


def confidence_of(model: Model, answers: GridAnswers) -> Array:
    if isinstance(model, Clustering) and model.clusters == 1 and not isinstance(model, Assigning):
        # A lone cluster has no rival to lead.
        return np.ones(answers.leads.shape, dtype=np.float32)
    with np.errstate(over="ignore"):
        confidence = model.confidence(answers.leads.astype(np.float32))
    return np.minimum(confidence, 1, out=confidence)


@dataclass(frozen=True, eq=False)
class DecisionMap:
    """The arrays have the shape (len(ys), len(xs))."""

    labels: Array
    """These are what `predict` gives: the user's own labels, cluster numbers, or values."""
    confidence: Array | None
    """The confidence runs from 0 to 1, and shades the canvas. Regression has none."""
    answered: Array
    """This is false where the model has no answer of its own."""


def decision_map(model: Fitted, xs: ArrayLike, ys: ArrayLike, *, exact: bool = False) -> DecisionMap:
    """Return the answers of a model of two features at every (x, y), as the live canvas computes them.

    A model with no fast path is evaluated only near its boundaries, unless `exact` is set.
    """
    inner = model.model
    axes = [as_numbers(xs, "xs"), as_numbers(ys, "ys")]
    if inner.sample.features != 2:
        raise InputError(f"A decision map needs a model of two features, and this one has {inner.sample.features}.")
    if isinstance(inner, Reduction):
        raise InputError("A model that reduces has no map of answers. Use its predict, or reconstruct.")
    if any(axis.ndim != 1 or not axis.size for axis in axes):
        raise InputError("xs and ys must each be a list of coordinates.")
    answers = answers_on_grid(inner, *axes)
    # Refinement presumes neighbouring pixels, and has no boundaries to follow in regression.
    pixels = all(len(axis) > 8 * _COARSEST and (np.diff(axis) > 0).all() for axis in axes)
    has_boundaries = bool(model.classes) or isinstance(inner, Assigning)
    if not answers.exact and (exact or not pixels or not has_boundaries):
        answers = [*exact_answers(inner, *axes)][-1] or answers
    answered = answers.winners != NO_ANSWER
    if isinstance(inner, Clustering):
        return DecisionMap(answers.winners.astype(np.int64), confidence_of(inner, answers), answered)
    if not model.classes:
        return DecisionMap(np.where(answered, answers.leads, inner.sample.prior[0]), None, answered)
    labels = label_array([*model.classes, model.classes[inner.sample.prior.argmax()]])
    return DecisionMap(labels.take(answers.winners), confidence_of(inner, answers), answered)
