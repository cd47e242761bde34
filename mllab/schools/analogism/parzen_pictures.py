"""Drawings of Parzen's window, for votes and densities alike."""

from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.criteria.kernels import WINDOW_KERNELS, squared_distances
from mllab.data.sample import Sample
from mllab.figures.figure import Figure, Focus
from mllab.figures.marks import Dots, Line, Mark, xy
from mllab.schools.common.drawings import curves, with_marks


def kernel_figure(sample: Sample, kernel_id: str, spot: Floats, width: float, focus: Focus) -> Figure:
    kernel = WINDOW_KERNELS[kernel_id].of_square
    reach = np.linspace(0, 3 if kernel_id == "gaussian" else 1.5, 121)
    figure = curves(reach * width, [("", "muted", kernel(reach**2))], "distance", "weight", now=width)
    near = np.sqrt(squared_distances(spot[None], sample.X)[0]) / width
    points = xy(near * width, kernel(near**2))
    seen = near < reach[-1]
    if sample.classes:
        dots = [Dots(points[seen & (sample.y == k)], k, shape="class") for k in range(sample.outputs)]
    else:
        dots = [Dots(points[seen], "ink", size=5)]
    return replace(with_marks(figure, *dots), caption=f"Around {spot_in_words(focus)}")


def spot_in_words(focus: Focus) -> str:
    return "the middle of the data" if focus.spot is None else "the chosen spot"


def window_marks(outline: Floats, places: Floats, weights: Floats) -> list[Mark]:
    """Draw the window, and on each object a ring that grows with its weight, of which the largest is 1."""
    weighty = weights > 0.02
    rings = Dots(places[weighty], "ink", 0.6, size=8 + 16 * np.sqrt(weights[weighty]), filled=False)
    return [Line(outline, "ink", dashed=True), rings]
