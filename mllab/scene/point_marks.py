"""How the user's points look. They are drawn at once, without waiting for the worker."""

from functools import partial
from typing import Literal

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.tasks import CLUSTER, DENSITY
from mllab.data.points import Points
from mllab.evaluation.experiment import Experiment
from mllab.figures.marks import Dots, Ink
from mllab.scene.messages import NO_CLUSTER_YET, NOISE_INK, Memberships
from mllab.scene.plane import value_range


def _cluster_inks(points: Points, memberships: Memberships | None) -> Ints:
    """Return each point's ink. The memberships may date from before the latest edit of the points."""
    inks = np.arange(0) if memberships is None else memberships.inks
    if memberships and len(inks) > len(points):
        inks = inks[np.isin(memberships.tickets, points.tickets)]
    return np.append(inks, np.full(max(len(points) - len(inks), 0), NO_CLUSTER_YET))[: len(points)]


def usual_size(experiment: Experiment) -> float:
    """The more points there are, the smaller they are."""
    # A density is deepest where the points crowd, and large ones would hide it.
    scale = 34 if experiment.method.task == DENSITY else 50
    return float(min(max(scale / max(len(experiment.points), 1) ** 0.29, 4), 11))


def point_marks(
    experiment: Experiment,
    with_test: bool,
    sizes: Floats | None = None,
    size: float = 0,
    places: Floats | None = None,
    memberships: Memberships | None = None,
) -> list[Dots]:
    """Training points are filled, test points hollow, and those left out grey. A place of NaN is not drawn."""
    points = experiment.points
    places = experiment.points.places if places is None else places
    placed = ~np.isnan(places[:, 0] + places[:, 1])
    size = size or usual_size(experiment)
    if sizes is not None:
        # The sizes may date from before the latest edit of the points.
        sizes = np.append(sizes, np.ones(len(points)))[: len(points)] * size
    parts = [(experiment.testing & placed & with_test, False), (experiment.training & placed, True)]
    objects = partial(Dots, are_objects=True)
    marks = [objects(places.compress(~experiment.usable & placed, axis=0), "muted", size=size * 0.7, shape="class")]
    groups = points.y if points.classes else np.zeros(len(points), dtype=np.int64)
    if not points.supervised:
        groups = _cluster_inks(points, memberships if experiment.method.task == CLUSTER else None)
    for chosen, trains in parts:
        if points.supervised and not points.classes and not points.is_curve:
            low, high = value_range(points)
            shades = (points.y.compress(chosen) - low) / (high - low)
            marks.append(
                objects(places.compress(chosen, axis=0), size=size, shape="dot" if trains else "square", shades=shades)
            )
            continue
        counts = np.bincount(groups.compress(chosen) - NOISE_INK)
        for group in (np.flatnonzero(counts) + NOISE_INK).tolist():
            own = chosen & (groups == group)
            if group == NOISE_INK:
                shape: Literal["cross", "dot"] = "cross" if trains else "dot"
                marks.append(objects(places.compress(own, axis=0), "muted", size=size, shape=shape, filled=trains))
                continue
            ink: Ink = "terrain" if group == NO_CLUSTER_YET else group
            diameter: float | Floats = size if trains else 0.85 * size
            if trains and sizes is not None:
                diameter = sizes.compress(own)
            marks.append(objects(places.compress(own, axis=0), ink, size=diameter, shape="class", filled=trains))
    return marks
