"""A trained model over a coarse grid, and the one line that stands for it."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.scores import winners_and_leads
from mllab.evaluation.experiment import Experiment
from mllab.figures.contours import level_lines
from mllab.figures.marks import Bounds, xy
from mllab.model.boundaries import boundary
from mllab.model.decision_map import GridAnswers
from mllab.model.trained import Trained
from mllab.scene.backdrop import Raster
from mllab.scene.plane import slice_features, value_range


def estimates_over(experiment: Experiment, raster: Raster, trained: Trained, through: int | None = None) -> Floats:
    """Return the model's estimates on the raster, with the shape (rows, columns, outputs).

    What goes on the canvas must pass `through` the same object as its slice.
    """
    xs, ys = raster.axes()
    X = slice_features(experiment, xy(xs, ys[:, None]).reshape(-1, 2), through)
    return trained.estimates(X, len(experiment.points.classes)).reshape(len(ys), len(xs), -1)


def raster_for(experiment: Experiment, window: Bounds, columns: int) -> Raster:
    return Raster(window, 2 * columns, 1) if experiment.points.is_curve else Raster(window, columns, columns * 2 // 3)


def outline(experiment: Experiment, raster: Raster, estimates: Floats) -> Floats:
    """Trace a boundary, a curve, or on a heat map the level line of the middle value."""
    if experiment.points.classes:
        return raster.places(boundary(GridAnswers(*winners_and_leads(estimates), exact=True), continuous=True))
    if experiment.points.is_curve:
        near = raster.window.zoomed(20)
        return xy(raster.axes()[0], np.clip(estimates[0, :, 0], near.bottom, near.top))
    return raster.places(level_lines(estimates[..., 0], sum(value_range(experiment.points)) / 2))
