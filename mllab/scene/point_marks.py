"""How the user's points look. They are drawn at once, without waiting for the worker."""

import numpy as np

from mllab.arrays import Floats
from mllab.contract.marks import Dots, Ink
from mllab.experiment import Experiment
from mllab.scene.plane import value_range


def point_marks(
    experiment: Experiment, with_test: bool, sizes: Floats | None = None, size: float = 0, places: Floats | None = None
) -> list[Dots]:
    """Training points are filled, test points hollow, and those left out grey. A place of NaN is not drawn."""
    points, places = experiment.points, experiment.points.places if places is None else places
    placed = ~np.isnan(places[:, 0] + places[:, 1])
    size = size or float(np.clip(50 / max(len(points), 1) ** 0.29, 4, 11))
    if sizes is not None:
        # The sizes may be a moment older than the points.
        sizes = np.append(sizes, np.ones(len(points)))[: len(points)] * size
    low, high = value_range(points)
    parts = [(experiment.testing & placed & with_test, False), (experiment.training & placed, True)]
    marks = [Dots(places[~experiment.usable & placed], "muted", size=size * 0.7, shape="class")]
    for chosen, trains in parts:
        inks: list[Ink] = np.unique(points.y[chosen]).tolist() if points.classes else [0]
        if not points.classes and not points.is_curve:
            shades = (points.y[chosen] - low) / (high - low)
            marks.append(Dots(places[chosen], size=size, shape="dot" if trains else "square", shades=shades))
            continue
        for ink in inks:
            own = chosen & (points.y == ink) if points.classes else chosen
            diameter = sizes[own] if trains and sizes is not None else size if trains else 0.85 * size
            marks.append(Dots(places[own], ink, size=diameter, shape="class", filled=trains))
    return marks
