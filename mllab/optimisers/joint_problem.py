"""Several terms of a criterion may share their weights, such as a loss on labelled objects and one on the rest."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.criteria.activations import IDENTITY
from mllab.criteria.unlabelled import UnlabelledRisk
from mllab.optimisers.problem import ANSWERED, RESTORED, Layer, Problem, Term, stacked


@dataclass(frozen=True, eq=False, kw_only=True)
class JointProblem(Problem):
    """Q(w) = Σ weight · mean loss, over the terms, + τ·R(w). Only `ANSWERED` terms look at y."""

    parts: tuple[Term, ...]
    unlabelled_risk: UnlabelledRisk = field(default_factory=UnlabelledRisk)

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.parts

    @property
    def unlabelled(self) -> UnlabelledRisk:
        return self.unlabelled_risk

    def term_loss(self, term: Term, weights: Floats, blur: float = 0.0) -> Floats:
        """Give the term's mean loss, without its weight."""
        X, y = self.X[term.first : term.stop], self.y[term.first : term.stop]
        if term.kind == ANSWERED:
            return np.asarray(self.risk.losses(self.outputs(weights, X), y, blur).mean(axis=-1))
        if term.kind == RESTORED:
            return np.asarray(((self.outputs(weights, X, self.restoring_route) - X) ** 2).sum(axis=-1).mean(axis=-1))
        return self.unlabelled.mean_loss(self.outputs(weights, X))

    def mean_loss(self, weights: Floats, blur: float = 0.0) -> Floats:
        return np.asarray(sum(term.weight * self.term_loss(term, weights, blur) for term in self.terms))


@dataclass(frozen=True, eq=False, kw_only=True)
class CodingProblem(JointProblem):
    """The first layers of `sizes` are an encoder, and any others a predictor. The decoder's weights come last."""

    code_layer: int
    """This is the code's place in `sizes`. Its neurons are linear."""

    @cached_property
    def route(self) -> tuple[Layer, ...]:
        layers = [*stacked(self.sizes, self.activation)]
        layers[self.code_layer - 1] = layers[self.code_layer - 1]._replace(activation=IDENTITY)
        return tuple(layers)

    @property
    def encoder(self) -> tuple[Layer, ...]:
        return self.route[: self.code_layer]

    @cached_property
    def decoder(self) -> tuple[Layer, ...]:
        """It mirrors the encoder."""
        return stacked(self.sizes[self.code_layer :: -1], self.activation, self.route[-1].stop)

    @property
    def restoring_route(self) -> tuple[Layer, ...]:
        return self.encoder + self.decoder
