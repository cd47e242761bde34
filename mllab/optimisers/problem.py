"""The criterion Q(w) = mean loss + τ·R(w) of a layered model. A linear model has no hidden layer."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from mllab.arrays import Array, Floats, Ints
from mllab.criteria.activations import IDENTITY, activate
from mllab.criteria.kernels import in_blocks
from mllab.criteria.regularisers import NONE, penalty_term
from mllab.criteria.risk import Risk

FROZEN, FREE, PENALISED = range(3)


@dataclass(frozen=True, eq=False)
class Problem:
    """The weights are one flat vector: each layer's matrix (1 + inputs, outputs) in turn, intercepts first."""

    X: Floats
    y: Array
    risk: Risk
    sizes: tuple[int, ...]
    """The numbers of inputs, of each hidden layer's neurons, and of outputs."""
    regulariser: int = NONE
    tau: float = 0.0
    mu: float = 0.0
    activation: int = IDENTITY
    intercept: bool = True
    dual: bool = False
    """X is a Gram matrix, and each weight the coefficient of an object."""

    @property
    def objects(self) -> int:
        return len(self.X)

    @cached_property
    def roles(self) -> Ints:
        """For each weight: `FROZEN` at zero, `FREE`, or `PENALISED`. An intercept is never penalised."""
        first = FREE if self.intercept else FROZEN
        layers = [np.repeat([first, PENALISED], [m, n * m]) for n, m in pairwise(self.sizes)]
        return np.concatenate(layers).astype(np.int64)

    def matrices(self, weights: Floats) -> Iterator[Floats]:
        """Each layer's matrix, from weights of shape (..., weights)."""
        end = 0
        for inputs, outputs in pairwise(self.sizes):
            start, end = end, end + (1 + inputs) * outputs
            yield weights[..., start:end].reshape(*weights.shape[:-1], 1 + inputs, outputs)

    def layers(self, weights: Floats, X: Floats) -> Iterator[Floats]:
        """Each layer's values in turn, of shape (..., objects, neurons)."""
        values = X.T
        for depth, matrix in enumerate(self.matrices(weights), start=2):
            transposed = matrix.swapaxes(-1, -2)
            values = transposed[..., 1:] @ values
            values += transposed[..., :1]
            if depth < len(self.sizes):
                values = activate(self.activation, values)
            yield values.swapaxes(-1, -2)

    def outputs(self, weights: Floats, X: Floats) -> Floats:
        *_, last = self.layers(weights, X)
        return last

    def mean_loss(self, weights: Floats, blur: float = 0.0) -> Floats:
        return np.asarray(self.risk.losses(self.outputs(weights, self.X), self.y, blur).mean(axis=-1))

    def penalty(self, weights: Floats, blur: float = 0.0) -> Floats:
        """R(w), without τ."""
        penalised = weights[..., self.roles == PENALISED]
        if self.dual:
            coefficients = penalised.reshape(*weights.shape[:-1], *self.sizes)
            return np.asarray((coefficients * (self.X @ coefficients)).sum(axis=(-1, -2)))
        return np.asarray(penalty_term(self.regulariser, penalised, 0, self.mu, blur).sum(axis=-1))

    def criterion(self, weights: Floats) -> Floats:
        """Q at each row of `weights`."""
        cost = self.objects * max(self.sizes[1:]) * 8
        return in_blocks(lambda some: self.mean_loss(some) + self.tau * self.penalty(some), weights, cost)
