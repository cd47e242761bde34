"""A linear programme in two variables, solved by trying every vertex.

    primal:  cᵀx → max      with Ax ≤ b and x ≥ 0
    dual:    bᵀy → min      with Aᵀy ≥ c and y ≥ 0

Since x ≥ 0, an allowed region that is not empty has a vertex. The best vertex is optimal, unless the region has an
endless edge along which the objective grows.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from mllab.base.arrays import Floats

TOLERANCE = 1e-9


class Solution(NamedTuple):
    status: Literal["optimal", "unbounded", "infeasible"]
    value: float
    """It is +∞ for an unbounded programme, and −∞ for an infeasible one."""
    x: Floats
    """This is the best vertex, or NaN if there is none."""
    ray: Floats
    """An unbounded programme's objective grows in this allowed direction. Any other has zeros here."""


@dataclass(frozen=True, eq=False)
class LinearProgramme:
    A: Floats
    b: Floats
    c: Floats

    def dual(self) -> "LinearProgramme":
        """Write the dual as a maximum too: −bᵀy → max, with −Aᵀy ≤ −c. Its value is minus the least bᵀy."""
        return LinearProgramme(-self.A.T, -self.c, -self.b)

    def slacks(self, x: Floats) -> Floats:
        return without_dust(self.b - self.A @ x)

    def solve(self) -> Solution:
        # The conditions x ≥ 0 are two more constraints.
        normals = np.vstack([self.A, -np.eye(2)])
        limits = np.append(self.b, [0, 0])
        vertices = []
        for pair in map(list, combinations(range(len(limits)), 2)):
            if abs(np.linalg.det(normals[pair])) > TOLERANCE:
                crossing = np.linalg.solve(normals[pair], limits[pair])
                if (normals @ crossing <= limits + TOLERANCE).all():
                    vertices.append(without_dust(crossing))
        if not vertices:
            return Solution("infeasible", -np.inf, np.full(2, np.nan), np.zeros(2))

        best = max(vertices, key=lambda vertex: float(self.c @ vertex))
        along_edges = normals[:, ::-1] * [1, -1]
        for ray in (*along_edges, *-along_edges):
            if (normals @ ray <= TOLERANCE).all() and self.c @ ray > TOLERANCE:
                return Solution("unbounded", np.inf, best, ray / np.hypot(*ray))
        return Solution("optimal", float(without_dust(self.c @ best)), best, np.zeros(2))


def without_dust(values: Floats) -> Floats:
    """Make zeros of what only rounding has kept from being zero."""
    return np.where(np.abs(values) > TOLERANCE, values, 0.0)
