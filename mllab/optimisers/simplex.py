"""The least of a convex quadratic form on the simplex.

    αᵀCα → min,    αₜ ≥ 0,    Σₜ αₜ = 1

The minimum lies inside some face, where a few weights are free and the others are zero. There only Σα = 1 binds, and
Lagrange's conditions are linear. With a handful of weights, every face can be tried, so the result is exact.
"""

from itertools import combinations

import numpy as np

from mllab.base.arrays import Floats

_ROUNDING = 1e-12


def least_on_simplex(C: Floats) -> Floats:
    """Try every face, and keep the best α with no negative weight. The widest face wins a tie."""
    C = C / (C.max() or 1.0)
    sizes = range(len(C), 0, -1)
    faces = (list(face) for size in sizes for face in combinations(range(len(C)), size))
    candidates = np.array([least_on_face(C, face) for face in faces])
    feasible = candidates[(candidates >= 0).all(axis=1)]
    values = ((feasible @ C) * feasible).sum(axis=1)
    return np.asarray(feasible[np.argmax(values <= values.min() + _ROUNDING)])


def least_on_face(C: Floats, face: list[int]) -> Floats:
    """Solve Lagrange's conditions, Cα + μ = 0 and Σα = 1, for the weights of this face alone."""
    system = np.pad(C[np.ix_(face, face)], (0, 1), constant_values=1.0)
    system[-1, -1] = 0.0
    right_side = np.append(np.zeros(len(face)), 1.0)
    alpha = np.zeros(len(C))
    alpha[face] = np.linalg.lstsq(system, right_side)[0][:-1]
    alpha[np.abs(alpha) < _ROUNDING] = 0.0
    return np.asarray(alpha / alpha.sum())
