"""Curves of a negative log-likelihood, which has no natural zero and may be huge."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.figures.figure import Figure, round_range
from mllab.figures.marks import Ink
from mllab.schools.common.drawings import curves


def likelihood_curves(
    xs: Ints, named: Sequence[tuple[str, Ink, Floats]], x_label: str, y_label: str, now: float | None
) -> Figure:
    """Each curve's least value is on view. Far worse ones run off the top, rather than flatten the rest."""
    known = [ys[np.isfinite(ys)] for _, _, ys in named if np.isfinite(ys).any()] or [np.zeros(1)]
    low = min(ys.min() for ys in known)
    best = max(ys.min() for ys in known)
    high = min(max(ys.max() for ys in known), best + max(1.5, best - low))
    bottom = round_range(low, max(high, low + 0.05))[0]
    # `curves` always shows zero, so they are drawn from the bottom up, and then lifted into place.
    figure = curves(xs, [(name, ink, ys - bottom) for name, ink, ys in named], x_label, y_label, now, high - bottom)
    lift = np.array([0, bottom])
    marks = [replace(mark, points=mark.points + lift) for mark in figure.marks]
    numbers = {x_label: xs} | {name or y_label: ys for name, _, ys in named}
    return replace(figure, marks=marks, window=figure.window.shifted(lift), numbers=numbers)
