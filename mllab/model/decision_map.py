"""A model's answers on a grid of pixels, by the fastest way that the model allows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.errors import InputError
from mllab.base.scores import NO_ANSWER, winners_and_leads
from mllab.data.labels import as_numbers, label_array
from mllab.figures.marks import xy
from mllab.model.best_on_grid import best_of_scores, best_of_terms
from mllab.model.fitted import Fitted
from mllab.model.model import Model
from mllab.model.partition import Assigning
from mllab.model.unsupervised import Clustering, Reduction

_COARSEST = 8
_NUMBERS_IN_A_BAND = 2_000_000
_EXACT_BAND_WORK = 4_000_000
_UNINTERRUPTED_BAND_WORK = 32_000_000


@dataclass(frozen=True, eq=False)
class GridAnswers:
    """The arrays have the shape (len(ys), len(xs))."""

    winners: Array
    """A winner is a class number, or `NO_ANSWER`. In regression 0 stands for any answer."""
    leads: Array
    """A lead is the winning score less the next one. In regression it is the value."""
    exact: bool
    """If this is false, the model was evaluated only near its boundaries, and the rest was interpolated."""


class _Cells(NamedTuple):
    """Along an axis, one pixel answers for all those between the same cuts."""

    places: Floats
    of_pixels: Ints

    @staticmethod
    def between(cuts: Floats, axis: Floats) -> "_Cells":
        cells = np.searchsorted(np.sort(cuts), axis)
        places = np.empty(len(cuts) + 1)
        places[cells] = axis
        is_seen = np.bincount(cells, minlength=len(places)) > 0
        return _Cells(places[is_seen], (is_seen.cumsum() - 1)[cells])


Spread = Callable[[Array], Array]


def answers_on_grid(model: Model, xs: Floats, ys: Floats) -> GridAnswers:
    if by_cells := _by_cells(model, xs, ys):
        answers, spread = by_cells
        return GridAnswers(spread(answers.winners), spread(answers.leads), exact=True)
    return _by_fast_path(model, xs, ys) or _by_refinement(model, xs, ys)


def exact_answers(model: Model, xs: Floats, ys: Floats, work: int = _EXACT_BAND_WORK) -> Iterator[GridAnswers | None]:
    """Evaluate every pixel in turn. Yield None after each band of rows, so that the caller may give up.

    A band has about `work` pairs of a pixel and a training object.
    """
    rows = max(1, work // (len(xs) * max(len(model.sample), 500)))
    bands = []
    for start in range(0, len(ys), rows):
        bands.append(_evaluate(model, xy(xs, ys[start : start + rows, None])))
        yield None
    winners, leads = (np.concatenate(parts) for parts in zip(*bands, strict=True))
    yield GridAnswers(winners, leads, exact=True)


def _summarise(scores: Floats) -> tuple[Array, Floats]:
    if scores.shape[-1] > 1:
        return winners_and_leads(scores)
    return np.isnan(scores[..., 0]).view(np.int8) * np.int8(NO_ANSWER), scores[..., 0]


def _evaluate(model: Model, points: Floats) -> tuple[Array, Floats]:
    if isinstance(model, Assigning):
        winners = model.assign(points.reshape(-1, 2)).astype(np.int32).reshape(points.shape[:-1])
        return winners, (winners != NO_ANSWER).astype(np.float64)
    scores = model.scores(points.reshape(-1, 2))
    return _summarise(scores.reshape(*points.shape[:-1], scores.shape[1]))


def _by_fast_path(model: Model, xs: Floats, ys: Floats) -> GridAnswers | None:
    outputs = model.clusters if isinstance(model, Clustering) else model.sample.outputs
    if outputs > 1 and (terms := model.grid_terms(xs, ys)):
        return GridAnswers(*best_of_terms(terms), exact=True)
    rows = max(1, _NUMBERS_IN_A_BAND // (len(xs) * max(outputs, 1)))
    bands = []
    for start in range(0, len(ys), rows):
        if (scores := model.grid_scores(xs, ys[start : start + rows])) is None:
            return None
        bands.append(best_of_scores(scores) if len(scores) > 1 else _summarise(scores[0, ..., None]))
    winners, leads = bands[0] if len(bands) == 1 else (np.concatenate(parts) for parts in zip(*bands, strict=True))
    return GridAnswers(winners, leads, exact=True)


def _by_cells(model: Model, xs: Floats, ys: Floats) -> tuple[GridAnswers, Spread] | None:
    """Give an answer for each cell between the model's cuts, and the way to spread such an array over the pixels."""
    x_cuts = model.cuts(0)
    y_cuts = model.cuts(1)
    if x_cuts is None or y_cuts is None:
        return None
    columns = _Cells.between(x_cuts, xs)
    rows = _Cells.between(y_cuts, ys)
    answers = _by_fast_path(model, columns.places, rows.places)
    answers = answers or GridAnswers(*_evaluate(model, xy(columns.places, rows.places[:, None])), exact=True)
    return answers, lambda cells: cells.take(columns.of_pixels, axis=1).take(rows.of_pixels, axis=0)


def _by_refinement(model: Model, xs: Floats, ys: Floats) -> GridAnswers:
    """Evaluate a coarse grid, then halve its cells, evaluating again only those that hold a boundary."""
    # Repeating the last coordinate pads the grid to whole cells.
    padded_xs, padded_ys = (
        np.append(axis, [axis[-1]] * (_COARSEST - (len(axis) - 1) % _COARSEST)) for axis in (xs, ys)
    )
    coarse = xy(padded_xs[::_COARSEST], padded_ys[::_COARSEST, None])
    seed_rows, seed_columns = _seeds(model, xs, ys)
    winners, leads = _evaluate(model, np.concatenate([xy(xs[seed_columns], ys[seed_rows]), coarse.reshape(-1, 2)]))
    seed_winners = winners[: len(seed_rows)]
    winners, leads = (each[len(seed_rows) :].reshape(coarse.shape[:2]) for each in (winners, leads))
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
        winners = _repeated(winners)
        leads = _doubled(leads)
        wanted = _new_corners(mixed)
        rows = wanted // winners.shape[1]
        points = xy(padded_xs[::stride].take(wanted - rows * winners.shape[1]), padded_ys[::stride].take(rows))
        winners.ravel()[wanted], leads.ravel()[wanted] = _evaluate(model, points)
    return GridAnswers(winners[: len(ys), : len(xs)], leads[: len(ys), : len(xs)], exact=False)


def _with_neighbours(cells: Bools) -> Bools:
    grown = cells.copy()
    grown[1:] |= cells[:-1]
    grown[:-1] |= cells[1:]
    grown[:, 1:] |= cells[:, :-1]
    grown[:, :-1] |= cells[:, 1:]
    return grown


def _new_corners(cells: Bools) -> Ints:
    """Halving these cells adds their middles and those of their sides. Give their flat places in the finer grid."""
    width = 2 * cells.shape[1] + 1
    chosen = np.flatnonzero(cells)
    corners = 2 * chosen + chosen // cells.shape[1] * (width + 1)
    is_new = np.zeros((2 * len(cells) + 1) * width, dtype=bool)
    for offset in (1, width, width + 1, width + 2, 2 * width + 1):
        is_new[offset:][corners] = True
    return np.flatnonzero(is_new)


def _seeds(model: Model, xs: Floats, ys: Floats) -> tuple[Ints, Ints]:
    """Return the row and the column of each pixel that holds a training point."""
    columns = np.searchsorted((xs[1:] + xs[:-1]) / 2, model.sample.X[:, 0])
    rows = np.searchsorted((ys[1:] + ys[:-1]) / 2, model.sample.X[:, 1])
    holds_one = np.zeros((len(ys), len(xs)), dtype=bool)
    holds_one[rows, columns] = True
    return np.divmod(np.flatnonzero(holds_one), len(xs))


def _repeated(coarse: Array) -> Array:
    """Double the grid's resolution, by repeating each value to its right and below it."""
    fine = np.empty((2 * len(coarse) - 1, 2 * coarse.shape[1] - 1), dtype=coarse.dtype)
    fine[::2, ::2] = coarse
    fine[::2, 1::2] = coarse[:, :-1]
    fine[1::2] = fine[:-1:2]
    return fine


def _doubled(coarse: Floats) -> Floats:
    """Double the grid's resolution, by putting the mean of each two neighbours between them."""
    fine = np.empty((2 * len(coarse) - 1, 2 * coarse.shape[1] - 1), dtype=coarse.dtype)
    halves = coarse * 0.5
    fine[::2, ::2] = coarse
    np.add(halves[:, 1:], halves[:, :-1], out=fine[::2, 1::2])
    halves = fine[::2] * 0.5
    np.add(halves[1:], halves[:-1], out=fine[1::2])
    return fine


def confidence_of(model: Model, answers: GridAnswers) -> Array:
    if isinstance(model, Clustering) and model.clusters == 1 and not isinstance(model, Assigning):
        # A lone cluster has no rival to lead.
        return np.ones(answers.leads.shape, dtype=np.float32)
    with np.errstate(over="ignore"):
        confidence = model.confidence(answers.leads.astype(np.float32))
    return confidence.clip(0, 1, out=confidence)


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
    if by_cells := _by_cells(inner, *axes):
        answers, spread = by_cells
        cells = _in_users_terms(model, answers)
        confidence = None if cells.confidence is None else spread(cells.confidence)
        return DecisionMap(spread(cells.labels), confidence, spread(cells.answered))
    # Refinement presumes neighbouring pixels, and has no boundaries to follow in regression.
    pixels = all(len(axis) > 8 * _COARSEST and (axis[1:] > axis[:-1]).all() for axis in axes)
    has_boundaries = bool(model.classes) or isinstance(inner, Assigning)
    otherwise = _by_refinement if pixels and has_boundaries and not exact else _by_every_pixel
    return _in_users_terms(model, _by_fast_path(inner, *axes) or otherwise(inner, *axes))


def _by_every_pixel(model: Model, xs: Floats, ys: Floats) -> GridAnswers:
    return next(filter(None, exact_answers(model, xs, ys, _UNINTERRUPTED_BAND_WORK)))


def _in_users_terms(model: Fitted, answers: GridAnswers) -> DecisionMap:
    inner = model.model
    answered = answers.winners != NO_ANSWER
    if isinstance(inner, Clustering):
        return DecisionMap(answers.winners.astype(np.int64), confidence_of(inner, answers), answered)
    if not model.classes:
        values = answers.leads if answered.all() else np.where(answered, answers.leads, inner.sample.prior[0])
        return DecisionMap(np.ascontiguousarray(values), None, answered)
    labels = label_array([*model.classes, model.classes[inner.sample.prior.argmax()]])
    # Classes that are numbered from 0 need not be looked up.
    are_numbers = model.classes == tuple(range(len(model.classes))) and answered.all()
    named = answers.winners.astype(labels.dtype) if are_numbers else labels.take(answers.winners)
    return DecisionMap(named, confidence_of(inner, answers), answered)
