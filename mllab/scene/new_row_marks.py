"""How new rows look on the canvas: each is a star in the colour of its predicted answer."""

from collections.abc import Sequence

import numpy as np

from mllab.base.arrays import Bools, Floats
from mllab.base.tasks import CLASSIFY, CLUSTER, REGRESS
from mllab.data.labels import MOST_CLASSES
from mllab.evaluation.experiment import Experiment
from mllab.figures.marks import Dots, Ink, xy
from mllab.scene.plane import value_range

_MOST_OUTLINED = 2000
"""More stars than this would hide each other behind their outlines."""


def new_row_places(experiment: Experiment, X: Floats, answers: Floats) -> Floats:
    """A row with a gap on an axis has NaN there. Where the target is on an axis, a row stands at its prediction."""
    points = experiment.points
    if X.shape[1] > 1:
        return points.projection.places(X)
    return xy(X[:, 0], answers if points.is_curve else 0.0)


def new_row_marks(experiment: Experiment, places: Floats, answers: Floats, far: Bools) -> list[Dots]:
    """A row with no answer is a star of plain ink, and one far outside the training data has a frame."""
    placed = ~np.isnan(places).any(axis=1)
    answered = placed & ~np.isnan(answers)
    size = float(np.clip(34 / max(len(places), 1) ** 0.25, 5, 14))
    marks = [Dots(places[placed & far], "ink", size=size * 1.9, shape="square", filled=False)]
    if len(places) <= _MOST_OUTLINED:
        marks.append(Dots(places[answered], "paper", size=size * 1.75, shape="star"))
        marks.append(Dots(places[answered], "ink", size=size * 1.45, shape="star"))
    marks += _stars(experiment, places[answered], answers[answered], size)
    marks.append(Dots(places[placed & ~answered], "ink", size=size * 1.2, shape="star"))
    return [dots for dots in marks if len(dots.points)]


def _stars(experiment: Experiment, places: Floats, answers: Floats, size: float) -> list[Dots]:
    task = experiment.method.task
    if task in (CLASSIFY, CLUSTER):
        groups = np.unique(answers).astype(int).tolist()
        return [Dots(places[answers == group], _ink_of(group), size=size, shape="star") for group in groups]
    if task == REGRESS and not experiment.points.is_curve:
        low, high = value_range(experiment.points)
        shades = np.clip((answers - low) / (high - low), 0, 1)
        return [Dots(places, size=size, shape="star", shades=shades)]
    return [Dots(places, "accent", size=size, shape="star")]


def _ink_of(group: int) -> Ink:
    """A clustering's noise has a negative number."""
    return "muted" if group < 0 else group % MOST_CLASSES


def are_crowded(marks: Sequence[Dots]) -> bool:
    """Tell whether the stars were too many to be outlined."""
    is_outlined = any(dots.ink == "paper" for dots in marks)
    return not is_outlined and any(
        dots.shape == "star" and (dots.ink != "ink" or dots.shades is not None) for dots in marks
    )
