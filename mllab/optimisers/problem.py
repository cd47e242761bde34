"""A layered model has the criterion Q(w) = mean loss + τ·R(w). A linear model has no hidden layer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise
from operator import iadd
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.blocks import blocks, in_blocks
from mllab.criteria.activations import IDENTITY, activate_in_place
from mllab.criteria.losses import VALUE
from mllab.criteria.regularisers import NONE, penalty_term
from mllab.criteria.risk import Risk
from mllab.criteria.unlabelled import UnlabelledRisk

FROZEN, FREE, PENALISED = range(3)
ANSWERED, UNLABELLED, RESTORED = range(3)


class Term(NamedTuple):
    """A term is a mean loss over the objects from `first` up to `stop`: of their answers, leads or reconstructions."""

    kind: int
    first: int
    stop: int
    weight: float = 1.0
    warm_up: int = 0
    """The weight grows from zero over this many updates."""


class Layer(NamedTuple):
    start: int
    """Its matrix starts here among the weights."""
    inputs: int
    width: int
    activation: int

    @property
    def stop(self) -> int:
        return self.start + (1 + self.inputs) * self.width


def stacked(sizes: Sequence[int], activation: int, start: int = 0) -> tuple[Layer, ...]:
    """Make layers whose matrices follow one another. The last is linear."""
    layers = []
    for depth, (inputs, width) in enumerate(pairwise(sizes), start=2):
        layers.append(Layer(start, inputs, width, activation if depth < len(sizes) else IDENTITY))
        start = layers[-1].stop
    return tuple(layers)


@dataclass(frozen=True, eq=False)
class Problem:
    """The weights are one flat vector: each layer's matrix (1 + inputs, outputs) in turn, intercepts first."""

    X: Floats
    y: Array
    risk: Risk
    sizes: tuple[int, ...]
    """These are the numbers of inputs, of each hidden layer's neurons, and of outputs."""
    regulariser: int = NONE
    tau: float = 0.0
    mu: float = 0.0
    activation: int = IDENTITY
    intercept: bool = True
    dual: bool = False
    """X is a Gram matrix, and each weight the coefficient of an object."""
    class_weights: Floats | None = None
    """If these are given, each object's loss is multiplied by the weight of its class."""

    @property
    def objects(self) -> int:
        return len(self.X)

    @property
    def terms(self) -> tuple[Term, ...]:
        return (Term(ANSWERED, 0, self.objects),)

    @property
    def unlabelled(self) -> UnlabelledRisk:
        return UnlabelledRisk()

    @cached_property
    def route(self) -> tuple[Layer, ...]:
        """These layers lead from an object to its outputs."""
        return stacked(self.sizes, self.activation)

    @property
    def restoring_route(self) -> tuple[Layer, ...]:
        """These layers lead from an object to its reconstruction, if there is one."""
        return ()

    @property
    def every_layer(self) -> list[Layer]:
        return sorted({*self.route, *self.restoring_route})

    @cached_property
    def roles(self) -> Ints:
        """Each weight is `FROZEN` at zero, `FREE`, or `PENALISED`. An intercept is never penalised."""
        first = FREE if self.intercept else FROZEN
        counts = [count for _, n, m, _ in self.every_layer for count in (m, n * m)]
        return np.array([first, PENALISED] * (len(counts) // 2), dtype=np.int64).repeat(counts)

    @cached_property
    def senders(self) -> Ints:
        """Each weight leads out of this hidden neuron, counted from 1. A 0 stands for a bias or an input."""
        senders = np.zeros(len(self.roles), dtype=np.int64)
        neurons = 0
        for layer in self.route[1:]:
            senders[layer.start + layer.width : layer.stop] = neurons + 1 + np.arange(layer.inputs).repeat(layer.width)
            neurons += layer.inputs
        return senders

    def matrices(self, weights: Floats, route: Sequence[Layer] = ()) -> Iterator[Floats]:
        """Yield the matrices of a route, by default that to the outputs, from weights of shape (..., weights)."""
        for layer in route or self.route:
            yield weights[..., layer.start : layer.stop].reshape(*weights.shape[:-1], 1 + layer.inputs, layer.width)

    def layers(self, weights: Floats, X: Floats, route: Sequence[Layer] = ()) -> Iterator[Floats]:
        """Yield each layer's values in turn, of shape (..., objects, neurons)."""
        values = X.T
        for layer, matrix in zip(route or self.route, self.matrices(weights, route), strict=True):
            transposed = matrix.swapaxes(-1, -2)
            values = transposed[..., 1:] @ values
            values += transposed[..., :1]
            values = activate_in_place(layer.activation, values)
            yield values.swapaxes(-1, -2)

    def outputs(self, weights: Floats, X: Floats, route: Sequence[Layer] = ()) -> Floats:
        *_, last = self.layers(weights, X, route)
        return last

    def mean_loss(self, weights: Floats, blur: float = 0.0) -> Floats:
        losses = self.losses(self.outputs(weights, self.X), self.y, blur)
        return np.asarray(losses.sum(axis=-1) / losses.shape[-1])

    def losses(self, outputs: Floats, y: Array, blur: float = 0.0) -> Floats:
        """Give each object's loss, times the weight of its class."""
        losses = self.risk.losses(outputs, y, blur)
        return losses if self.class_weights is None else losses * self.class_weights[y]

    def derivatives(self, outputs: Floats, y: Array, blur: float = 0.0) -> tuple[Floats, Floats]:
        """Give the gradient and the Hessian of each of those losses, by the outputs."""
        slopes, curvatures = self.risk.derivatives(outputs, y, blur)
        if self.class_weights is None:
            return slopes, curvatures
        c = self.class_weights[y, None]
        return c * slopes, c[:, None] * curvatures

    def penalty(self, weights: Floats, blur: float = 0.0) -> Floats:
        """Give R(w), without τ, of a problem that is not dual."""
        penalised = weights.compress(self.roles == PENALISED, axis=-1)
        return np.asarray(penalty_term(self.regulariser, penalised, VALUE, self.mu, blur).sum(axis=-1))

    def criterion(self, weights: Floats) -> Floats:
        """Give Q at each row of `weights`."""
        cost = self.objects * max(self.sizes[1:]) * 8
        if self.dual:
            return in_blocks(self._dual_criterion, weights, cost)
        return in_blocks(lambda some: self.mean_loss(some) + self.tau * self.penalty(some), weights, cost)

    def _dual_criterion(self, weights: Floats) -> Floats:
        """One pass over the drawn objects' rows gives both the outputs, w₀ + Kβ, and ‖w‖² = βᵀKβ."""
        (matrices,) = self.matrices(weights)
        drawn = np.flatnonzero(matrices[:, 1:].any(axis=(0, 2)))
        groups = (drawn[some] for some in blocks(len(drawn), self.objects))
        sums = reduce(iadd, (np.tensordot(matrices[:, 1 + rows], self.X[rows], (1, 0)) for rows in groups))
        sums = sums.swapaxes(1, 2)
        losses = self.losses(matrices[:, :1] + sums, self.y)
        return np.asarray(losses.mean(axis=1) + self.tau * (matrices[:, 1:] * sums).sum(axis=(1, 2)))
