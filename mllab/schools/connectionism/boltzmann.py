"""A restricted Boltzmann machine has binary hidden units over binary or Gaussian visible ones.

    p(v, z) ∝ exp(−E),    E(v, z) = ½‖v − b‖² − ⟨c, z⟩ − vᵀWz,    or with −⟨b, v⟩ first for binary v
    Σᵢ ln p(vᵢ) → max,    where ∂ ln p / ∂W = ⟨v·zᵀ⟩ on the data − ⟨v·zᵀ⟩ on the machine's own samples
    ΔW ← 0.8·ΔW + η·(⟨v·zᵀ⟩₀ − ⟨v·zᵀ⟩ₖ)

No two units of one layer are linked, so given either layer the other can be drawn all at once. Going up and down so
is Gibbs sampling, and a long chain gives the machine's own samples, its fantasies. Contrastive divergence starts the
chain at the data, and cuts it short after k steps.

    v  visible, (objects, visible units)      z  hidden, or its chances, (objects, hidden units)
    W, b, c  parts of one table, (1 + visible units, 1 + hidden units)      k  gibbs_steps      η  rate

The machine is from Smolensky (1986), contrastive divergence from Hinton (2002), and the centred step from Montavon
and Müller (2012).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.criteria.activations import SIGMOID, activate

MOMENTUM = 0.8
_MOST_BATCHES = 16
_SMALLEST_BATCH = 8
_LARGEST_WEIGHT = 1e4

# The table holds the weights W, beside a column of visible biases b and under a row of hidden biases c.
W = np.s_[1:, 1:]
B = np.s_[1:, 0]
C = np.s_[0, 1:]


def sigmoid(sums: Floats) -> Floats:
    return np.asarray(activate(SIGMOID, sums))


def coin_flips(chances: Floats, rng: np.random.Generator) -> Floats:
    """Turn each unit on with its chance."""
    return (rng.random(chances.shape) < chances).astype(np.float64)


class Update(NamedTuple):
    """An update is kept so that it can be shown. The table and the velocity are those from before it."""

    table: Floats
    velocity: Floats
    rate: float
    gradient: Floats
    on_data: Floats
    """This is ⟨v·zᵀ⟩₀, the first of the gradient's two terms."""
    visible_means: Floats
    hidden_means: Floats


@dataclass(frozen=True, eq=False)
class BoltzmannMachine:
    table: Floats
    gaussian: bool
    """Gaussian visible units have variance 1. Others are binary."""
    last_update: Update | None = None

    def up(self, visible: Floats) -> Floats:
        """Give each hidden unit's chance of being on: σ(c + Wᵀv)."""
        return sigmoid(self.table[C] + visible @ self.table[W])

    def down(self, hidden: Floats) -> Floats:
        """Give each visible unit's mean: b + Wz, or its sigmoid if the units are binary."""
        sums = self.table[B] + hidden @ self.table[W].T
        return sums if self.gaussian else sigmoid(sums)

    def gibbs_step(self, chances: Floats, rng: np.random.Generator) -> Floats:
        """Draw the hidden units from their chances, and then the visible ones from those."""
        hidden = coin_flips(chances, rng)
        means = self.down(hidden)
        return means + rng.standard_normal(means.shape) if self.gaussian else coin_flips(means, rng)

    def contrastive_divergence(self, visible: Floats, k: int, rng: np.random.Generator) -> Floats:
        """Estimate the log-likelihood's gradient: ⟨v·zᵀ⟩ on the data, less that on fantasies."""
        chances = self.up(visible)
        fantasy_chances = chances
        for _ in range(k):
            fantasy = self.gibbs_step(fantasy_chances, rng)
            fantasy_chances = self.up(fantasy)
        gradient = np.zeros(self.table.shape)
        gradient[W] = visible.T @ chances - fantasy.T @ fantasy_chances
        gradient[B] = (visible - fantasy).sum(axis=0)
        gradient[C] = (chances - fantasy_chances).sum(axis=0)
        return gradient / len(visible)

    def trained(
        self, visible: Floats, epochs: int, rate: float, gibbs_steps: int, rng: np.random.Generator
    ) -> Iterator["BoltzmannMachine"]:
        """Yield the machine after each pass through the shuffled objects. The rate falls evenly to quieten the end."""
        machine = self
        velocity = np.zeros(self.table.shape)
        batch = max(ceil(len(visible) / _MOST_BATCHES), _SMALLEST_BATCH)
        for epoch in range(epochs):
            shuffled = visible[rng.permutation(len(visible))]
            visible_means = visible.mean(axis=0)
            hidden_means = machine.up(visible).mean(axis=0)
            present_rate = rate * (1 - epoch / epochs)
            for first in range(0, len(visible), batch):
                objects = shuffled[first : first + batch]
                before = machine
                last_move = velocity
                gradient = machine.contrastive_divergence(objects, gibbs_steps, rng)
                velocity = MOMENTUM * last_move + present_rate * centred(gradient, visible_means, hidden_means)
                machine = BoltzmannMachine(machine.table + velocity, self.gaussian)
            if not np.abs(machine.table).max() < _LARGEST_WEIGHT:
                raise InputError("A Boltzmann machine's weights grow without bound. Lower the pretraining rate.")
            on_data = objects.T @ before.up(objects) / len(objects)
            update = Update(before.table, last_move, present_rate, gradient, on_data, visible_means, hidden_means)
            yield replace(machine, last_update=update)

    def free_energy(self, visible: Floats) -> Floats:
        """Give −ln Σ exp(−E) over the hidden states, which is −ln p(v) up to a constant."""
        biases = self.table[B]
        visible_part = ((visible - biases) ** 2).sum(axis=1) / 2 if self.gaussian else -visible @ biases
        hidden_part = np.logaddexp(0, self.table[C] + visible @ self.table[W]).sum(axis=1)
        return np.asarray(visible_part - hidden_part)

    @property
    def layer(self) -> Floats:
        """Without b, the table is the matrix of a layer of sigmoid neurons."""
        return self.table[:, 1:]


def centred(gradient: Floats, visible_means: Floats, hidden_means: Floats) -> Floats:
    """Give the step that the machine would take if its units were measured from their means. It learns faster so."""
    step = gradient.copy()
    step[W] -= visible_means[:, None] * gradient[C] + gradient[B][:, None] * hidden_means
    step[C] -= visible_means @ step[W]
    step[B] -= step[W] @ hidden_means
    return step
