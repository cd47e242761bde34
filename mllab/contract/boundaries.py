"""The boundary of a second model, such as a member, a rival or a draw, as a line on the canvas."""

from collections.abc import Callable

import numpy as np

from mllab.arrays import Floats
from mllab.contract.marks import Window, xy
from mllab.contract.model import Model
from mllab.evaluation.metrics import winners_and_leads
from mllab.scene.contours import boundary
from mllab.scene.decision_map import GridAnswers, answers_on_grid


def model_boundary(model: Model, window: Window, side: int) -> Floats:
    """Traced on `side` pixels each way, by the model's fast path if it has one."""
    return _traced(answers_on_grid(model, *_axes(window, side)), model.continuous, window)


def score_boundary(scores: Callable[[Floats], Floats], window: Window, side: int) -> Floats:
    """Where the largest of several smooth scores changes."""
    xs, ys = _axes(window, side)
    return grid_boundary(scores(xy(xs, ys[:, None]).reshape(-1, 2)).reshape(side, side, -1), window)


def grid_boundary(scores: Floats, window: Window) -> Floats:
    """The same from scores (rows, columns, classes) on a grid that spans the window."""
    return _traced(GridAnswers(*winners_and_leads(scores), exact=True), True, window)


def _axes(window: Window, side: int) -> tuple[Floats, Floats]:
    return np.linspace(window.left, window.right, side), np.linspace(window.bottom, window.top, side)


def _traced(answers: GridAnswers, continuous: bool, window: Window) -> Floats:
    rows, columns = answers.winners.shape
    return np.asarray(window.low + boundary(answers, continuous) / (columns - 1, rows - 1) * window.size)
