"""A network that takes a whole batch at once, and can hand its gradient on to the network that feeds it.

    forward:    Z′ = σ(b + Z·W)              a row of Z holds one object's values in a layer
    backward:   Δ = σ′ ∘ (Δ′·Wᵀ)             Δ is the loss's derivative by the layer's weighted sums
    gradient:   ∂L/∂W = Zᵀ·Δ′,    ∂L/∂b = the sum of the rows of Δ′

These are the formulas of backpropagation.py, in matrices. The weights are laid out as they are there.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import in_blocks
from mllab.base.compiled import compiled
from mllab.criteria.activations import RELU, TANH, activate, activation_slope
from mllab.optimisers.problem import stacked
from mllab.optimisers.update_rules import Memory, adam_step


@compiled("void(f8[::1], f8[::1], f8, f8, f8[:, ::1], f8)")
def _adam(w: Floats, gradient: Floats, rate: float, gamma: float, memory: Floats, t: Any) -> None:
    """The count t is a float, as only then does γᵗ round alike in compiled and in interpreted code."""
    adam_step(w, gradient, rate, gamma, Memory(memory[0], memory[1], memory[2]), t)


class Learner:
    """A learner is a vector of weights that Adam moves in place. Its momentum is γ."""

    def __init__(self, weights: Floats, gamma: float) -> None:
        self.weights = weights
        self.gamma = gamma
        self.memory = np.zeros((3, len(weights)))
        self.updates = 0

    def descend(self, gradient: Floats, rate: float) -> None:
        self.updates += 1
        _adam(self.weights, gradient, rate, self.gamma, self.memory, float(self.updates))


class Network(Learner):
    """The last layer is linear."""

    def __init__(self, sizes: Sequence[int], activation: int, gamma: float) -> None:
        self.layers = stacked(sizes, activation)
        self.activation = activation
        super().__init__(np.zeros(self.layers[-1].stop), gamma)

    @cached_property
    def parts(self) -> list[tuple[Floats, Floats]]:
        """Each layer's biases b and matrix W are views of the weights."""
        matrices = [self.weights[layer.start : layer.stop].reshape(-1, layer.width) for layer in self.layers]
        return [(matrix[0], matrix[1:]) for matrix in matrices]

    def __getstate__(self) -> dict[str, Any]:
        """A copy must make views of its own weights."""
        return {name: value for name, value in vars(self).items() if name != "parts"}

    def forward(self, X: Floats) -> list[Floats]:
        """Give the values of every layer, from the inputs to the outputs."""
        values = [X]
        for b, W in self.parts[:-1]:
            sums = b + values[-1] @ W
            # On whole arrays NumPy's own tanh is the faster.
            values.append(np.tanh(sums) if self.activation == TANH else activate(self.activation, sums))
        b, W = self.parts[-1]
        return [*values, b + values[-1] @ W]

    def backward(self, values: list[Floats], delta: Floats) -> tuple[Floats, Floats]:
        """Turn the loss's derivatives by the outputs into its gradient by the weights, and by each object's inputs."""
        pieces: list[Floats] = []
        ones = np.ones(len(delta))
        for depth in reversed(range(len(self.layers))):
            Z: Any = values[depth]
            pieces[:0] = ones @ delta, (Z.T @ delta).ravel()
            delta = delta @ self.parts[depth][1].T
            if depth > 0:
                delta *= Z > 0 if self.activation == RELU else activation_slope(self.activation, Z)
        return np.concatenate(pieces), delta

    def __call__(self, X: Floats) -> Floats:
        # Several layers' values are alive at once, and all should stay in the cache.
        return in_blocks(lambda some: self.forward(some)[-1], X, 16 * max(layer.width for layer in self.layers))
