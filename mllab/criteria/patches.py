"""Sums over many centres, of which only the near ones count."""

from collections.abc import Callable

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints

# A term that is e⁴⁵ times smaller than another is lost in rounding, even if there are 100,000 such.
NEGLIGIBLE_EXPONENT = 45.0
_FEW_CENTRES = 1000
_FEW_OBJECTS = 48

ReachTest = Callable[[Ints, Floats, Floats], Bools]
"""It tells which centres may count somewhere in a box, from their least and greatest squared distances to it."""


def by_patches(
    function: Callable[[Floats, Ints], Floats], X: Floats, centres: Floats, within_reach: ReachTest
) -> Floats:
    """Work out, for all of X, a function of some objects and the centres that count for them.

    The objects are halved again and again, and each half keeps fewer centres.
    """

    def evaluate(patch: Floats, near: Ints) -> Floats:
        if len(near) <= _FEW_CENTRES or len(patch) <= _FEW_OBJECTS:
            return function(patch, near)
        order = np.argsort(patch[:, np.ptp(patch, axis=0).argmax()], kind="stable")
        columns = np.ascontiguousarray(centres.take(near, axis=0).T)
        parts = []
        for half in np.array_split(patch[order], 2):
            below = half.min(axis=0)[:, None] - columns
            above = columns - half.max(axis=0)[:, None]
            least = (np.maximum(below, above).clip(0, np.inf) ** 2).sum(axis=0)
            greatest = (np.minimum(below, above) ** 2).sum(axis=0)
            parts.append(evaluate(half, near[within_reach(near, least, greatest)]))
        return np.concatenate(parts)[order.argsort()]

    return evaluate(X, np.arange(len(centres)))
