"""The model of GMDH: a network of polynomial neurons over a pool of the features' powers and products."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.blocks import in_blocks
from mllab.criteria.features import FeatureMap
from mllab.criteria.losses import QUADRATIC
from mllab.criteria.one_against_rest import rest_losses, rest_scores
from mllab.data.scaling import Scaler
from mllab.model.protocols import Rewindable

Inputs = tuple[int, ...]
"""These are the numbers of a neuron's inputs. The pool comes first, and the survivors are numbered on from it."""


class Neuron(NamedTuple):
    """A neuron is a polynomial of its inputs. It keeps its error on the learning part and its external criterion."""

    inputs: Inputs
    coefficients: Floats
    layer: int
    inner: float
    outer: float


class Layer(NamedTuple):
    """A layer holds all the candidates that were tried in it, a row for each."""

    number: int
    inputs: Ints
    coefficients: Floats
    inner: Floats
    outer: Floats

    def neuron(self, k: int) -> Neuron:
        return Neuron(tuple(self.inputs[k].tolist()), self.coefficients[k], self.number, self.inner[k], self.outer[k])


class NeuronSearch(NamedTuple):
    """A search for one output has its objects in this `order`: the learning part, and then the control part."""

    order: Ints
    y: Floats
    learning: slice
    control: slice
    noise: Floats
    criterion: str
    quadratic: bool
    survivors: int


def polynomial_terms(inputs: Floats, quadratic: bool) -> Floats:
    """Turn inputs (..., inputs, objects) into terms (..., terms, objects): 1, p, q and, if quadratic, pq, p², q²."""
    *candidates, count, objects = inputs.shape
    terms = np.empty((*candidates, 6 if quadratic else 1 + count, objects))
    terms[..., 0, :] = 1.0
    terms[..., 1 : 1 + count, :] = inputs
    if quadratic:
        np.multiply(inputs[..., 0, :], inputs[..., 1, :], out=terms[..., 3, :])
        np.square(inputs, out=terms[..., 4:, :])
    return terms


def largest_output(quadratic: bool) -> float:
    """The answers lie within ±1. Layers square their inputs, so a stray output would explode in the next ones."""
    return 1.2 if quadratic else 3.0


def limited(z: Floats, quadratic: bool) -> Floats:
    return z.clip(-largest_output(quadratic), largest_output(quadratic))


def neuron_output(neuron: Neuron, inputs: Floats, quadratic: bool) -> Floats:
    return limited(neuron.coefficients @ polynomial_terms(inputs, quadratic), quadratic)


def pool_values(pool: FeatureMap, X: Floats) -> Floats:
    """The result is (inputs, objects). First powers need no products, which would be slow for many features."""
    values = pool.scaler.apply(X) if pool.degree == 1 else pool.apply(X)
    return np.ascontiguousarray(values.T)


@dataclass(frozen=True, eq=False)
class GroupModel(Rewindable):
    pool: FeatureMap
    networks: list[list[Neuron]]
    """These are the whole run's neurons for each output. This model has the first `step` layers of them."""
    quadratic: bool
    control: Bools
    target_scaler: Scaler
    searches: list[NeuronSearch]
    tried: list[list[Layer]]
    """These are the whole run's layers for each output, with the candidates that were rejected."""

    continuous = True

    @cached_property
    def surviving(self) -> list[dict[int, Neuron]]:
        """For each output, this maps numbers to neurons: the best one so far, last, and those that it is built on."""
        return [self._best_with_ancestors(network) for network in self.networks]

    def _best_with_ancestors(self, network: list[Neuron]) -> dict[int, Neuron]:
        numbered = enumerate(network, start=len(self.pool.terms))
        built = {node: neuron for node, neuron in numbered if neuron.layer <= self.step}
        if not built:
            return {}
        # A later layer must be better by more than rounding.
        best = min(built, key=lambda node: round(built[node].outer, 12))
        return self._with_ancestors(network, (best,))

    def _with_ancestors(self, network: list[Neuron], nodes: Inputs) -> dict[int, Neuron]:
        built = dict(enumerate(network, start=len(self.pool.terms)))
        wanted = set(nodes)
        for node in reversed(built):
            if node in wanted:
                wanted.update(built[node].inputs)
        return {node: neuron for node, neuron in built.items() if node in wanted}

    def inputs(self, X: Floats) -> Floats:
        """The result is (inputs, objects). Only the combinatorial form extrapolates."""
        if self.quadratic:
            # Layers make a polynomial of high degree, which means nothing beyond the training range.
            scaler = self.pool.scaler
            X = X.clip(scaler.origin - scaler.unit, scaler.origin + scaler.unit)
        return pool_values(self.pool, X)

    def forward(self, output: int, pool: Floats) -> dict[int, Floats]:
        """Pass the pool's values through one output's network, and give the values of all its nodes."""
        return self._values(self.surviving[output], pool)

    def inputs_of(self, neuron: Neuron, output: int, X: Floats) -> Floats:
        """Give what any candidate for this output, even a rejected one, takes in: (inputs, objects)."""
        values = self._values(self._with_ancestors(self.networks[output], neuron.inputs), self.inputs(X))
        return np.array([values[j] for j in neuron.inputs])

    def _values(self, neurons: dict[int, Neuron], pool: Floats) -> dict[int, Floats]:
        values = dict(enumerate(pool))
        for node, neuron in neurons.items():
            values[node] = neuron_output(neuron, np.array([values[j] for j in neuron.inputs]), self.quadratic)
        return values

    def scores(self, X: Floats) -> Floats:
        if not self.step:
            return np.full((len(X), self.sample.outputs), np.nan)
        return in_blocks(self._scores, X, 4 * len(self.pool.terms))

    def outputs(self, X: Floats) -> Floats:
        """Give the best neuron's z for each output, as (objects, outputs)."""
        pool = self.inputs(X)
        return np.array([self.forward(k, pool)[max(neurons)] for k, neurons in enumerate(self.surviving)]).T

    def _scores(self, X: Floats) -> Floats:
        outputs = self.outputs(X)
        return rest_scores(outputs) if self.sample.classes else self.target_scaler.undo(outputs)

    @property
    def loss_name(self) -> str:
        return "quadratic loss" if self.sample.classes else super().loss_name

    def losses(self, scores: Floats, y: Array) -> Floats:
        return rest_losses(QUADRATIC, scores, y) if self.sample.classes else super().losses(scores, y)
