"""A deep belief net learns each layer without labels, as a Boltzmann machine, and is then tuned.

    pretraining:  p(v, z) ∝ exp(−E),    E = ½‖v − b‖² − ⟨c, z⟩ − vᵀWz,    Σᵢ ln p(vᵢ) → max
                  ΔW ← 0.8·ΔW + η·(⟨v·zᵀ⟩₀ − ⟨v·zᵀ⟩ₖ),    and then z is the next machine's v
    fine tuning:  Q(w) = −(1/ℓ) Σᵢ log₂ P(yᵢ | xᵢ) + τ‖W‖² → min,    w ← w − h·∇Q

The chance that a machine's hidden unit is on is the output of a sigmoid neuron, so a stack of machines is a network.
Each learns the density of the layer below, from labelled and unlabelled objects alike. The first has Gaussian visible
units of a fixed spread; the later ones have binary units, for which E starts with −⟨b, v⟩. Backpropagation then starts
from features that describe the data. There is no wake–sleep phase, and no answer until fine tuning begins.

The features are centred and given one common scale, and Q is in those units.

    v  visible, (objects, inputs)      z  hidden, (objects, units)      W, b, c  a machine's table
    k  gibbs_steps      η  pretraining_rate      h  rate      τ  tau

The method is from Hinton, Osindero and Teh (2006). See boltzmann.py for one machine, and mlp.py for backpropagation.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.parameters import OPTIMISER, Auto, real, whole
from mllab.criteria.activations import SIGMOID
from mllab.criteria.regularisers import L2
from mllab.criteria.risk import logistic_risk, output_count
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.optimisers.descent import Trail
from mllab.optimisers.problem import Problem
from mllab.schools.common.descent_settings import (
    GRADIENT_OPTIMISERS,
    DescentSettings,
    batch_field,
    epochs_field,
    optimiser_field,
    rate_field,
    tau_field,
)
from mllab.schools.common.weighted_model import WeightedModel
from mllab.schools.connectionism.boltzmann import BoltzmannMachine
from mllab.schools.connectionism.network import centring, hidden_field, random_weights
from mllab.schools.connectionism.partly_labelled import every_object

BINARY_RATE_FACTOR = 10
_MOST_NUMBERS_KEPT = 5_000_000

Stack = tuple[BoltzmannMachine, ...]


def reconstruction_error(machine: BoltzmannMachine, visible: Floats) -> float:
    """Measure the share of its inputs' variance that a machine loses on the way up and down."""
    restored = machine.down(machine.up(visible))
    variance = visible.var(axis=0).mean() or 1.0
    return float(((restored - visible) ** 2).mean() / variance)


@dataclass(frozen=True, eq=False)
class PretrainingEpoch:
    machines: Stack
    """The last is the one in training."""
    error: float
    """This is the last machine's `reconstruction_error`."""

    @property
    def depth(self) -> int:
        return len(self.machines)

    def reconstruct(self, values: Floats) -> Floats:
        for machine in self.machines:
            values = machine.up(values)
        for machine in reversed(self.machines):
            values = machine.down(values)
        return values


@dataclass(frozen=True, kw_only=True)
class BeliefNet(DescentSettings):
    id = "belief_net"
    name = "Deep belief net"
    idea = "Learn each layer without labels, as a Boltzmann machine; then fine-tune."
    school = "connectionism"
    capacity = "epochs"
    place = 7
    showcase = "moons"
    showcase_labelled = 0.2
    uses_unlabelled = True

    hidden: tuple[int, ...] = hidden_field((12, 8), "The hidden units of each machine.", most_items=4)
    noise: float = real(
        "Visible noise",
        0.45,
        (0.1, 1),
        "The spread of a Gaussian visible unit, against that of the data. No finer detail is modelled.",
        log=True,
        limits=(0.01, 10),
        symbol="σ",
        simplifies=True,
    )
    pretraining: int = whole("Pretraining", 20, (0, 100), "Epochs for each machine. With 0 none is trained.", most=1000)
    gibbs_steps: int = whole(
        "Gibbs steps",
        1,
        (1, 10),
        "The length of the chain in contrastive divergence. A longer one follows the likelihood more truly.",
        most=100,
        symbol="k",
        part=OPTIMISER,
        rare=True,
    )
    pretraining_rate: float = real(
        "Pretraining rate",
        0.05,
        (1e-3, 0.3),
        "The Gaussian machine's first learning rate. The binary ones have gentler slopes, and take ten times this.",
        symbol="η",
        log=True,
        limits=(1e-9, 100),
        part=OPTIMISER,
        rare=True,
    )
    tau: float = tau_field(1e-4)
    optimiser: str = optimiser_field("adam", GRADIENT_OPTIMISERS)
    rate: float = rate_field(0.03)
    batch: int | Auto = batch_field(16, "Objects drawn at random for each update of fine tuning.")
    epochs: int = epochs_field(100, "Fine tuning")

    def train(self, data: Sample, rng: Generator) -> Iterator["DeepBeliefModel"]:
        X = every_object(data)
        # In units of the noise, the visible units have variance 1.
        scaler = centring(X, self.noise)
        sizes = (data.features, *self.hidden, output_count(data.outputs))
        problem = Problem(scaler.apply(data.X), data.y, logistic_risk(data.outputs), sizes, L2, self.tau, 0.0, SIGMOID)
        if len(problem.roles) * len(self.hidden) * self.pretraining > _MOST_NUMBERS_KEPT:
            raise InputError("So many weights cannot be kept for every epoch. Lower the pretraining.")
        weights = random_weights(problem, rng)
        weights[problem.route[-1].start :] = 0.0
        start = self.starting_weights(problem, weights)

        history: list[PretrainingEpoch] = []
        path = self._pretraining_path(problem, start, scaler.apply(X), history, rng)
        for pretrained in Trail.growing(start, path):
            yield DeepBeliefModel(data, pretrained.last_step, problem, pretrained, scaler, tuple(history))

        done = pretrained.last_step
        tuning = replace(self.descent(data, problem, rng), stride=self.epoch_length(data, problem), first_step=done)
        for trail in tuning.trails(pretrained.weights_at(done), self.epochs):
            yield DeepBeliefModel(data, trail.last_step, problem, trail.after(pretrained), scaler, tuple(history))

    def pretrain(self, untrained: Stack, visible: Floats, rng: Generator) -> Iterator[PretrainingEpoch]:
        """Train the machines one by one. The hidden units of each are the next one's data."""
        below: Stack = ()
        for fresh in untrained:
            rate = self.pretraining_rate * (1 if fresh.gaussian else BINARY_RATE_FACTOR)
            for machine in fresh.trained(visible, self.pretraining, rate, self.gibbs_steps, rng):
                yield PretrainingEpoch((*below, machine), reconstruction_error(machine, visible))
            below = (*below, machine)
            visible = machine.up(visible)

    def _pretraining_path(
        self, problem: Problem, start: Floats, X: Floats, history: list[PretrainingEpoch], rng: Generator
    ) -> Iterator[Floats]:
        """Yield the network's weights after each epoch of pretraining, and add that epoch to the history."""
        if not self.pretraining:
            return
        weights = start.copy()
        *hidden_layers, _ = problem.matrices(weights)
        untrained = tuple(
            BoltzmannMachine(np.column_stack([np.zeros(len(matrix)), matrix]), gaussian=depth == 0)
            for depth, matrix in enumerate(hidden_layers)
        )
        for epoch in self.pretrain(untrained, X, rng):
            hidden_layers[epoch.depth - 1][:] = epoch.machines[-1].layer
            history.append(epoch)
            yield weights.copy()


@dataclass(frozen=True, eq=False)
class DeepBeliefModel(WeightedModel):
    scaler: Scaler
    pretraining: tuple[PretrainingEpoch, ...]

    def inputs(self, X: Floats) -> Floats:
        return self.scaler.apply(X)

    def scores_of(self, weights: Floats, inputs: Floats) -> Floats:
        """There is no answer until fine tuning has given the output layer weights."""
        scores = super().scores_of(weights, inputs)
        output_weights = weights[..., self.problem.route[-1].start :]
        scores[~output_weights.any(axis=-1)] = np.nan
        return scores
