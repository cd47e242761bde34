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
    masks: list[Floats]
    """With dropout, each layer's z has been multiplied by these factors r. Without it the list is empty."""

    def gradient(self, depth: int) -> Floats:
        """Give ∂L/∂wⱼₖ = zⱼ·δₖ, in the shape of that matrix. The biases come first, with z = 1."""
        return np.outer(np.append(1.0, self.z[depth]), self.delta[depth + 1])


def layer_masks(mask: Floats, sizes: Sequence[int]) -> list[Floats]:
    """Deal the hidden neurons' factors out to the layers. Inputs and outputs are never dropped."""
    return [np.ones(sizes[0]), *np.split(mask[1:], np.cumsum(sizes[1:-2], dtype=np.int64)), np.ones(sizes[-1])]


def passes(
    problem: Problem, weights: Floats, route: Sequence[Layer], x: Floats, y: float | None, mask: Floats | None = None
) -> Passes:
    """Send x forward and its error back. Without an answer y, the loss is that of restoring x."""
    matrices = list(problem.matrices(weights, route))
    thinned = weights if mask is None else weights * mask[problem.senders]
    z = [x, *(values[0] for values in problem.layers(thinned, x[None], route))]
    slopes = [np.ones(len(x))]
    for layer, values in zip(route, z[1:], strict=True):
        slopes.append(np.array([activation_slope(layer.activation, value) for value in values]))
    masks = [np.ones(len(values)) for values in z] if mask is None else layer_masks(mask, problem.sizes)
    z = [r * values for r, values in zip(masks, z, strict=True)]
    if y is None:
        loss = ((z[-1] - x) ** 2).sum()
        delta = [2 * (z[-1] - x)]
    else:
        loss = problem.losses(z[-1][None], np.array([y]))[0]
        delta = [problem.derivatives(z[-1][None], np.array([y]))[0][0]]
    for depth in reversed(range(len(route))):
        delta.insert(0, masks[depth] * slopes[depth] * (matrices[depth][1:] @ delta[0]))
    return Passes(matrices, z, slopes, delta, float(loss), [] if mask is None else masks)
