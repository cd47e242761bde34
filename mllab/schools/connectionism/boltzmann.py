"""A restricted Boltzmann machine: binary hidden units over binary or Gaussian visible ones.

Its energy is E(v, h) = ½‖v − b‖² − ⟨c, h⟩ − vᵀWh, with −⟨b, v⟩ as the first term for binary units,
and p(v, h) is proportional to exp(−E).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.criteria.activations import SIGMOID, activate

_MOST_BATCHES, _SMALLEST_BATCH, MOMENTUM, _LARGEST_WEIGHT = 16, 8, 0.8, 1e4


@dataclass(frozen=True, eq=False)
class Machine:
    table: Floats
    """Shape (1 + visible, 1 + hidden): W, under a first row c and beside a first column b."""
    gaussian: bool

    @property
    def layer(self) -> Floats:
        """As the matrix of a layer of sigmoid neurons."""
        return self.table[:, 1:]

    def up(self, visible: Floats) -> Floats:
        """The chance that each hidden unit is on."""
        return np.asarray(activate(SIGMOID, self.table[0, 1:] + visible @ self.table[1:, 1:]))

    def down(self, hidden: Floats) -> Floats:
        """The mean of each visible unit."""
        drive = self.table[1:, 0] + hidden @ self.table[1:, 1:].T
        return drive if self.gaussian else np.asarray(activate(SIGMOID, drive))

    def free_energy(self, visible: Floats) -> Floats:
        """−ln Σₕ exp(−E), which is −ln p(v) up to a constant."""
        biases = self.table[1:, 0]
        own = ((visible - biases) ** 2).sum(axis=1) / 2 if self.gaussian else -visible @ biases
        return np.asarray(own - np.logaddexp(0, self.table[0, 1:] + visible @ self.table[1:, 1:]).sum(axis=1))

    def gibbs_step(self, chances: Floats, rng: np.random.Generator) -> Floats:
        """Draw the hidden units from their chances, and then the visible ones from them."""
        means = self.down(_flips(chances, rng))
        return means + rng.standard_normal(means.shape) if self.gaussian else _flips(means, rng)

    def contrastive_divergence(self, visible: Floats, gibbs_steps: int, rng: np.random.Generator) -> Floats:
        """⟨v hᵀ⟩ on the data less that on the machine's fantasies: with a long chain, the log-likelihood's gradient."""
        chances = dreamt_chances = self.up(visible)
        for _ in range(gibbs_steps):
            dreamt = self.gibbs_step(dreamt_chances, rng)
            dreamt_chances = self.up(dreamt)
        slopes = np.zeros(self.table.shape)
        slopes[0, 1:], slopes[1:, 0] = (chances - dreamt_chances).sum(axis=0), (visible - dreamt).sum(axis=0)
        slopes[1:, 1:] = visible.T @ chances - dreamt.T @ dreamt_chances
        return slopes / len(visible)

    def trained(
        self, visible: Floats, epochs: int, rate: float, gibbs_steps: int, rng: np.random.Generator
    ) -> Iterator["Machine"]:
        """The machine after each pass through the shuffled objects. The rate falls evenly, which quietens the end."""
        machine, velocity = self, np.zeros(self.table.shape)
        batch = max(-(-len(visible) // _MOST_BATCHES), _SMALLEST_BATCH)
        for epoch in range(epochs):
            shuffled = visible[rng.permutation(len(visible))]
            means = visible.mean(axis=0), machine.up(visible).mean(axis=0)
            for first in range(0, len(visible), batch):
                slopes = machine.contrastive_divergence(shuffled[first : first + batch], gibbs_steps, rng)
                velocity = MOMENTUM * velocity + rate * (1 - epoch / epochs) * _centred(slopes, *means)
                machine = Machine(machine.table + velocity, self.gaussian)
            if not np.abs(machine.table).max() < _LARGEST_WEIGHT:
                raise InputError("A Boltzmann machine's weights grow without bound. Lower the pretraining rate.")
            yield machine


def _centred(slopes: Floats, visible_means: Floats, hidden_means: Floats) -> Floats:
    """The step that the same machine would take if its units were measured from their means. It learns faster."""
    step = slopes.copy()
    step[1:, 1:] -= visible_means[:, None] * slopes[0, 1:] + slopes[1:, :1] * hidden_means
    step[0, 1:] -= visible_means @ step[1:, 1:]
    step[1:, 0] -= step[1:, 1:] @ hidden_means
    return step


def _flips(chances: Floats, rng: np.random.Generator) -> Floats:
    return (rng.random(chances.shape) < chances).astype(np.float64)
