"""The boundary of a second model, such as a member, a rival or a draw, as a line on the canvas."""

from collections.abc import Callable

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.scores import NO_ANSWER, winners_and_leads
from mllab.figures.contours import level_lines
from mllab.figures.marks import Bounds, xy
from mllab.model.decision_map import GridAnswers, answers_on_grid
from mllab.model.model import Model


def model_boundary(model: Model, window: Bounds, side: int) -> Floats:
    """Trace the model's boundary on a grid of `side` pixels each way, by its fast path if it has one."""
    return _traced(answers_on_grid(model, *_axes(window, side)), model.continuous, window)


def score_boundary(scores: Callable[[Floats], Floats], window: Bounds, side: int) -> Floats:
    """Trace the line where the largest of several smooth scores changes."""
    xs, ys = _axes(window, side)
    places = xy(xs, ys[:, None]).reshape(-1, 2)
    return grid_boundary(scores(places).reshape(side, side, -1), window)


def grid_boundary(scores: Floats, window: Bounds) -> Floats:
    """Trace the boundary from scores of shape (rows, columns, classes) on a grid that spans the window."""
    return _traced(GridAnswers(*winners_and_leads(scores), exact=True), True, window)


def _axes(window: Bounds, side: int) -> tuple[Floats, Floats]:
    return np.linspace(window.left, window.right, side), np.linspace(window.bottom, window.top, side)


def _traced(answers: GridAnswers, continuous: bool, window: Bounds) -> Floats:
    rows, columns = answers.winners.shape
    return np.asarray(window.low + boundary(answers, continuous) / (columns - 1, rows - 1) * window.size)


def boundary(answers: GridAnswers, continuous: bool) -> Floats:
    """Trace the line where the answer changes. With continuous scores it is placed between pixels."""
    winners = answers.winners
    weights = np.clip(answers.leads, 1e-300, 1e300) if continuous else 0.5
    bordering = np.concatenate([_changes(winners), _changes(winners.T)])
    present = np.flatnonzero(np.bincount(bordering - NO_ANSWER))
    lines = [np.empty((0, 2))]
    # Every border has two sides, so one region's outline can be left out.
    for k in present[1:] + NO_ANSWER:
        inside = winners == k
        rows, columns = (np.flatnonzero(inside.any(axis=axis)) for axis in (1, 0))
        top = max(rows[0] - 1, 0)
        left = max(columns[0] - 1, 0)
        crop = slice(top, rows[-1] + 2), slice(left, columns[-1] + 2)
        signed = (inside[crop] - 0.5) * (weights[crop] if isinstance(weights, np.ndarray) else weights)
        lines += [level_lines(signed, 0.0) + np.array([left, top]), np.full((1, 2), np.nan)]
    return np.concatenate(lines)


def _changes(winners: Array) -> Array:
    differs = winners[1:] != winners[:-1]
    return np.concatenate([winners[1:][differs], winners[:-1][differs]]).astype(np.int64)
