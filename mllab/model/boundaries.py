"""The boundary of a second model, such as a member, a rival or a draw, as a line on the canvas."""

from collections.abc import Callable

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.scores import winners_and_leads
from mllab.figures.borders import borders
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
    return borders(answers.winners, answers.leads if continuous else None)
