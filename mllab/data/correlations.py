"""Pearson's correlation between columns that have gaps."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import blocks

_ROUNDING = 1e-12


def correlations(first: list[Floats], second: list[Floats]) -> Floats:
    """Correlate each of the first columns with each of the second, on the rows where both are known.

    The result is NaN where one of the two is constant on those rows.
    """
    frames = [np.array([_middle_and_spread(column) for column in columns]) for columns in (first, second)]
    sums = np.zeros((6, len(first), len(second)))
    for rows in blocks(len(first[0]), len(first) + len(second)):
        x, has_x = _centred([column[rows] for column in first], frames[0])
        y, has_y = _centred([column[rows] for column in second], frames[1])
        sums += [has_x @ has_y.T, x @ has_y.T, has_x @ y.T, x**2 @ has_y.T, has_x @ (y**2).T, x @ y.T]
    count, sum_x, sum_y, sum_xx, sum_yy, sum_xy = sums
    scatter_x = count * sum_xx - sum_x**2
    scatter_y = count * sum_yy - sum_y**2
    varies = (scatter_x > _ROUNDING * count * sum_xx) & (scatter_y > _ROUNDING * count * sum_yy)
    spread = np.sqrt(np.where(varies, scatter_x * scatter_y, np.nan))
    return np.asarray(np.clip((count * sum_xy - sum_x * sum_y) / spread, -1, 1))


def _middle_and_spread(column: Floats) -> tuple[float, float]:
    """Sums of squares lose their digits far from zero, so each column is first brought near it."""
    known = np.ascontiguousarray(column)
    known = known[~np.isnan(known)]
    return (float(known.mean()), float(np.ptp(known)) or 1.0) if len(known) else (0.0, 1.0)


def _centred(columns: list[Floats], frames: Floats) -> tuple[Floats, Floats]:
    """Return the columns as rows, with 0 in the gaps, and rows that hold 1 wherever a value is known."""
    values = (np.array(columns) - frames[:, :1]) / frames[:, 1:]
    gaps = np.isnan(values)
    values[gaps] = 0
    return values, (~gaps).astype(np.float64)
