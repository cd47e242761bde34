"""One object's two passes through a network, with every number kept so that it can be shown."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats
from mllab.criteria.activations import activation_slope
from mllab.optimisers.problem import Layer, Problem


class Passes(NamedTuple):
    """The lists z, slopes and delta start with the input. Matrix k leads from z[k] to z[k + 1]."""

    matrices: list[Floats]
    z: list[Floats]
    slopes: list[Floats]
    """These are σ′, the slopes of the neurons' activations."""
    delta: list[Floats]
    """These are δ, the derivatives of the loss by the neurons' weighted sums."""
    loss: float

    def gradient(self, depth: int) -> Floats:
        """Give ∂L/∂wⱼₖ = zⱼ·δₖ, in the shape of that matrix. The biases come first, with z = 1."""
        return np.outer(np.append(1.0, self.z[depth]), self.delta[depth + 1])


def passes(problem: Problem, weights: Floats, route: Sequence[Layer], x: Floats, y: float | None) -> Passes:
    """Send x forward and its error back. Without an answer y, the loss is that of restoring x."""
    matrices = list(problem.matrices(weights, route))
    z = [x, *(values[0] for values in problem.layers(weights, x[None], route))]
    slopes = [np.ones(len(x))]
    for layer, values in zip(route, z[1:], strict=True):
        slopes.append(np.array([activation_slope(layer.activation, value) for value in values]))
    if y is None:
        loss = ((z[-1] - x) ** 2).sum()
        delta = [2 * (z[-1] - x)]
    else:
        loss = problem.risk.losses(z[-1][None], np.array([y]))[0]
        delta = [problem.risk.derivatives(z[-1][None], np.array([y]))[0][0]]
    for depth in reversed(range(len(route))):
        delta.insert(0, slopes[depth] * (matrices[depth][1:] @ delta[0]))
    return Passes(matrices, z, slopes, delta, float(loss))
