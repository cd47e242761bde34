"""What an optimiser remembers is drawn at the head of its path: its velocity, and each weight's own rate."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.figures.marks import Bounds, Ink, Line, Mark, Text, segments, xy
from mllab.model.protocols import Parametric
from mllab.optimisers.gradient_loop import SQUARES
from mllab.optimisers.update_rules import ADAGRAD, ADAM, MOMENTUM, NESTEROV, RMSPROP, TINY
from mllab.scene.rivals import Runner
from mllab.schools.common.weighted_model import WeightedModel

STEPS_AHEAD = 3
"""The arrow of velocity is so many times as long as the last move."""


def motion_marks(runners: list[Runner], axes: list[int], window: Bounds, has_room: bool) -> list[Mark]:
    """Draw every runner's marks. A panel that has room explains them along its lower edge."""
    marks = [mark for runner in runners for mark in _memory_marks(runner.model, axes, window, runner.ink)]
    arrows = [mark.arrow for mark in marks if isinstance(mark, Line)]
    key = [f"arrow: velocity ×{STEPS_AHEAD}"] * any(arrows) + ["cross: rate of each weight"] * (not all(arrows))
    edge = xy(window.centre[0], window.bottom)
    return [*marks, Text(edge, text="; ".join(key), anchor="above", boxed=True)] if marks and has_room else marks


def _memory_marks(model: Parametric, axes: list[int], window: Bounds, ink: Ink) -> list[Mark]:
    if not isinstance(model, WeightedModel) or not (descent := model.trail.descent):
        return []
    here = model.weights[axes]
    if model.step <= descent.first_step or not (np.abs(here - window.centre) < window.size / 2).all():
        return []
    marks: list[Mark] = []
    if descent.rule in (ADAGRAD, RMSPROP, ADAM):
        marks += _own_rates(here, model.trail.state_at(model.step)[SQUARES, axes], window, ink)
    if descent.rule in (MOMENTUM, NESTEROV, ADAM):
        velocity = STEPS_AHEAD * (here - model.trail.weights_at(model.step - 1)[axes])
        if window.size.min() / 40 < np.hypot(*velocity) < 2 * window.size.max():
            marks.append(Line(np.array([here, here + velocity]), ink, width=2.6, arrow=True))
    return marks


def _own_rates(here: Floats, squares: Floats, window: Bounds, ink: Ink) -> list[Mark]:
    """Draw a cross whose arms are in proportion to the two weights' rates, h/√v."""
    rates = 1 / (np.sqrt(squares) + TINY)
    arms = np.diag(rates / rates.max() * window.size.min() / 11)
    return [Line(segments(here - arms, here + arms), ink, 0.45, width=5)]
