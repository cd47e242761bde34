"""A multilayer network: backpropagation carries the slope of the loss back through the layers.

    Q(w) = (1/ℓ) Σᵢ L(outputs at xᵢ, yᵢ) + τ‖W‖² → min,    w ← w − h·∇Q on a batch
    forward:   zₖ = σ(bₖ + Σⱼ wⱼₖ·zⱼ)                   j is a neuron of the layer below k
    backward:  δⱼ = σ′ⱼ · Σₖ wⱼₖ·δₖ,    ∂L/∂wⱼₖ = zⱼ·δₖ,    ∂L/∂bₖ = δₖ

Write sₖ = bₖ + Σⱼ wⱼₖ·zⱼ for a neuron's weighted sum, and δₖ = ∂L/∂sₖ. The last layer is linear: its sums are the
outputs, so its δ is the slope of the loss. The weight wⱼₖ changes L only through sₖ, which grows by zⱼ for each unit of
that weight, so ∂L/∂wⱼₖ = zⱼ·δₖ. The value zⱼ changes L through every sum of the next layer, so ∂L/∂zⱼ = Σₖ wⱼₖ·δₖ.
Since zⱼ = σ(sⱼ), the chain rule gives δⱼ = σ′(sⱼ)·Σₖ wⱼₖ·δₖ. One pass back thus finds the slope of every weight, for
about the cost of two passes forward. Q is not convex, so the optimum found is local.

Dropout trains a thinned network at each step: every hidden z is multiplied by r, which is 0 with the chance p and else
1/(1 − p). One draw serves the step's whole batch. The mean of r is 1, so answers use all the neurons as they are.
The weights must start unlike each other, since equal neurons get equal gradients and stay equal.

The two passes are `forward` and `backward` in optimisers/backpropagation.py, and the updates are beside them in
update_rules.py. They are there because every layered model shares them: a linear one is a network of one layer.
This file states the problem. Features, or a target, that lie far from the origin or are far from unit size are first
centred and given one common scale, so that shapes are kept.

    w = (W, b)  weights, flat: each layer's (1 + inputs, neurons) matrix in turn, with b as its first row
    z, δ  z and delta, (1 + layers, neurons)      σ  activation      τ  tau      h  rate      p  dropout      r  mask

The method is from Galushkin (1974), Werbos (1974), and Rumelhart, Hinton and Williams (1986), and dropout from
Srivastava, Hinton, Krizhevsky, Sutskever and Salakhutdinov (2014).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.errors import InputError
from mllab.base.parameters import OPTIMISER, PENALTY, Auto, choice, real, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.criteria.activations import ACTIVATIONS
from mllab.criteria.losses import MESHALKIN, QUANTILE
from mllab.criteria.regularisers import L2
from mllab.criteria.risk import Risk, output_count
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.optimisers.descent import Descent, Trail
from mllab.optimisers.gradient_loop import WEIGHTS
from mllab.optimisers.problem import Problem
from mllab.schools.common.descent_settings import (
    GRADIENT_OPTIMISERS,
    DescentSettings,
    LossSettings,
    batch_field,
    epochs_field,
    optimiser_field,
    rate_field,
    tau_field,
)
from mllab.schools.common.weighted_model import WeightedModel
from mllab.schools.connectionism.network import activation_field, hidden_field, random_weights

_VALIDATION_SHARE = 0.2
EQUAL_WEIGHT = 0.3
TOO_LARGE = 30


@dataclass(frozen=True, kw_only=True)
class MultilayerNetwork(LossSettings, DescentSettings):
    id = "mlp"
    name = "Multilayer network"
    idea = "Let hidden neurons learn the features, by backpropagation."
    school = "connectionism"
    capacity = "hidden"
    place = 6
    overfits_on = "polynomial"
    noisy_seed = 1
    showcase = "circles"
    loosened: ClassVar = {"tau": 0.0, "epochs": 400}
    tasks = (CLASSIFY, REGRESS)
    class_weighted = "loss"

    hidden: tuple[int, ...] = hidden_field((8, 8))
    activation: str = activation_field()
    tau: float = tau_field(1e-4)
    dropout: float = real(
        "Dropout",
        0.0,
        (0, 0.9),
        "The chance that a hidden neuron sits out a step, so that none can rely on another. Answers use them all.",
        symbol="p",
        simplifies=True,
        part=PENALTY,
        rare=True,
    )
    initialisation: str = choice(
        "Initialisation",
        "scaled",
        {"scaled": "Random, scaled", "zeros": "All zero", "equal": "All equal", "large": "Random, too large"},
        "The weights at the start. Scaled ones have the variance 1 / inputs, or twice that for ReLU. "
        "The other choices show what goes wrong without them.",
        part=OPTIMISER,
        rare=True,
    )
    optimiser: str = optimiser_field("adam", GRADIENT_OPTIMISERS)
    rate: float = rate_field(0.02)
    batch: int | Auto = batch_field(16)
    epochs: int = epochs_field(120)
    patience: int = whole(
        "Early stopping",
        0,
        (0, 100),
        "Above 0, a fifth of the training objects is set aside, and training ends at their least loss, once "
        "this many epochs have not lowered it.",
        most=10**6,
        part=OPTIMISER,
        rare=True,
    )

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["MultilayerModel"]:
        scaler = Scaler.near_origin(data.X)
        target_scaler = Scaler.identity(1) if data.classes else Scaler.near_origin(data.targets)
        X = scaler.apply(data.X)
        y = data.y if data.classes else target_scaler.apply(data.y)
        aside = data.set_aside(_VALIDATION_SHARE if self.patience else 0.0, rng)
        if self.patience and not aside.any():
            raise InputError("Early stopping needs objects to set aside. Add points, or turn it off.")
        risk = self.risk(len(data.classes))
        problem = Problem(
            X[~aside],
            y[~aside],
            _in_units(risk, target_scaler.unit[0]),
            sizes=(data.features, *self.hidden, output_count(data.outputs)),
            regulariser=L2,
            tau=self.tau,
            activation=ACTIVATIONS[self.activation],
            class_weights=data.class_weights,
        )
        epoch = self.epoch_length(data, problem)
        start = self.starting_weights(problem, initial_weights(self.initialisation, problem, rng))
        trails = self.descend(data, problem, start, self.epochs * epoch, rng)
        if self.patience:
            validation = replace(problem, X=X[aside], y=y[aside], tau=0.0)
            trails = stop_early(trails, validation, self.patience * epoch)
        trained_on = np.flatnonzero(~aside)
        for trail in trails:
            yield MultilayerModel(
                data,
                trail.last_step,
                problem,
                trail,
                scaler,
                target_scaler,
                risk,
                trained_on,
                epoch,
                self.initialisation,
            )

    def descent(self, data: Sample, problem: Problem, rng: np.random.Generator) -> Descent:
        return replace(super().descent(data, problem, rng), dropout=self.dropout)


def initial_weights(kind: str, problem: Problem, rng: np.random.Generator) -> Floats:
    """The random weights are always drawn, so that every kind of start meets the same batches."""
    scaled = random_weights(problem, rng)
    zeros = np.zeros(len(scaled))
    return {"scaled": scaled, "zeros": zeros, "equal": zeros + EQUAL_WEIGHT, "large": TOO_LARGE * scaled}[kind]


def stop_early(trails: Iterator[Trail], validation: Problem, patience: int) -> Iterator[Trail]:
    """End the run once `patience` steps have not lowered the validation loss, and go back to its best checkpoint."""
    losses = np.empty(0)
    for trail in trails:
        new_weights = trail.states[len(losses) :, WEIGHTS]
        losses = np.append(losses, validation.criterion(new_weights))
        best_so_far = _best_so_far(losses)
        waited = trail.steps - trail.steps[best_so_far]
        out_of_patience = np.flatnonzero(waited >= patience)
        if out_of_patience.size:
            break
        yield trail
    best = best_so_far[out_of_patience[0] if out_of_patience.size else -1]
    yield Trail(trail.steps[: best + 1], trail.states[: best + 1], int(trail.steps[best]), trail.descent)


def _best_so_far(losses: Floats) -> Ints:
    """For each checkpoint, find the latest one up to it that has the least loss."""
    is_record = losses == np.minimum.accumulate(losses)
    return np.maximum.accumulate(np.where(is_record, np.arange(len(losses)), 0))


def _in_units(risk: Risk, unit: float) -> Risk:
    """Keep the loss's shape when the target is divided by `unit`. A quantile has no units, and Meshalkin's b has y²."""
    power = {QUANTILE: 0, MESHALKIN: 2}.get(risk.loss, 1)
    return risk._replace(shape=risk.shape / unit**power)


@dataclass(frozen=True, eq=False)
class MultilayerModel(WeightedModel):
    scaler: Scaler
    target_scaler: Scaler
    own_risk: Risk
    """This one is in the target's own units."""
    trained_on: Ints
    epoch: int
    """An epoch has this many steps."""
    initialisation: str = "scaled"

    @property
    def risk(self) -> Risk:
        return self.own_risk

    def inputs(self, X: Floats) -> Floats:
        return self.scaler.apply(X)

    def scores_of(self, weights: Floats, inputs: Floats) -> Floats:
        scores = super().scores_of(weights, inputs)
        return scores if self.sample.classes else self.target_scaler.undo(scores)
