"""The weights of the objects in estimate calculation, and the selection of prototypes.

    Γ_y(x) = Σᵢ [yᵢ = y]·wᵢ·Vᵢ(x),    where Vᵢ(x) = Σ_ω B_ω(x, xᵢ)
    Q(w)   = Σₖ Σ_y (Γ_y(xₖ) − [yₖ = y])² + τ·Σᵢ [wᵢ > 0] → min,    w ≥ 0

In one weight alone the squared error is a parabola, so its best value is known. A step moves the weight that lowers Q
most. With τ = 0 this tends to the least squares with w ≥ 0. With τ > 0 each weight above zero has a price, and the
objects that are worth it are the prototypes.

    Vᵢ(xₖ)  votes (objects, voters)      cᵢ = Σₖ Vᵢ(xₖ)·([yₖ = yᵢ] − Γ_yᵢ(xₖ))  pulls
    Σₖ Vᵢ(xₖ)²  sizes                    τ  price
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import evenly_chosen, in_blocks
from mllab.schools.compositionism.eca_model import EstimatesModel, Support

LEAST_GAIN = 1e-3
MOST_MOVES = 20_000
_MOVES_AT_ONCE = 200


class Move(NamedTuple):
    voter: int
    weight: float
    """This is the voter's new weight."""
    gain: float
    """Q falls by this much."""


def training_votes(model: EstimatesModel) -> Floats:
    """An object is like itself on every subset, which proves nothing. So it gives itself no more than any other."""
    votes = model.votes(model.sample.X).astype(np.float64)
    may_vote = votes.diagonal() > 0
    np.fill_diagonal(votes, 0)
    np.fill_diagonal(votes, np.maximum(votes.max(axis=0), may_vote))
    return votes


def best_weights(w: Floats, pulls: Floats, sizes: Floats, price: float) -> Floats:
    """Give each weight's best value while the others stand: its parabola's bottom, or else 0."""
    bottoms = np.maximum(w + pulls / sizes, 0)
    return np.where(sizes * bottoms**2 > price, bottoms, 0.0)


def gains_of(new: Floats, w: Floats, pulls: Floats, sizes: Floats, price: float) -> Floats:
    """Tell how far Q would fall if one weight alone took its new value."""
    change = new - w
    return np.asarray(change * (2 * pulls - sizes * change) - price * (np.sign(new) - np.sign(w)))


def coordinate_descent(votes: Floats, y: Ints, price: float) -> Iterator[Move]:
    """From w = 0, keep moving the weight that lowers Q most."""
    classmates = y[:, None] == y
    overlaps = votes.T @ votes * classmates
    sizes = np.maximum(overlaps.diagonal(), 1)
    pulls = (votes * classmates).sum(axis=0)
    w = np.zeros(len(y))
    while True:
        new = best_weights(w, pulls, sizes, price)
        gains = gains_of(new, w, pulls, sizes, price)
        i = int(gains.argmax())
        if gains[i] < LEAST_GAIN:
            return
        pulls -= (new[i] - w[i]) * overlaps[i]
        w[i] = new[i]
        yield Move(i, w[i], gains[i])


def learn_weights(equal: EstimatesModel, price: float) -> Iterator["WeightedEstimates"]:
    """Keep the subsets of a finished search, and yield the models as the weights are learned."""
    votes = training_votes(equal)
    descent = islice(coordinate_descent(votes, equal.sample.y, price), MOST_MOVES)
    moves: list[Move] = []
    while True:
        latest = list(islice(descent, _MOVES_AT_ONCE))
        moves += latest
        search = (equal.reach, equal.system, equal.all_supports, equal.findings)
        yield WeightedEstimates(equal.sample, len(moves), *search, moves=moves, price=price, training_votes=votes)
        if len(latest) < _MOVES_AT_ONCE:
            return


@dataclass(frozen=True, eq=False, kw_only=True)
class WeightedEstimates(EstimatesModel):
    """All the subsets vote from the start, and a step moves one weight."""

    moves: list[Move]
    """All the models of a run share this list. Each has made the first `step` of its moves."""
    price: float
    training_votes: Floats

    @property
    def supports(self) -> Sequence[Support]:
        return self.all_supports

    @cached_property
    def weights(self) -> Floats:
        return self.weights_after(self.step)

    def weights_after(self, step: int) -> Floats:
        weights = np.zeros(len(self.sample))
        for voter, weight, _ in self.moves[:step]:
            weights[voter] = weight
        return weights

    @cached_property
    def criteria(self) -> Floats:
        """Give Q at each step so far. While nobody votes, each object costs 1."""
        gains = [move.gain for move in self.moves[: self.step]]
        return np.asarray(len(self.sample) - np.cumsum([0.0, *gains]))

    @property
    def ballots(self) -> Floats:
        return self.sample.targets * self.weights[:, None]

    @property
    def divisors(self) -> Floats:
        return np.ones(self.sample.outputs)

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        steps = evenly_chosen(self.step + 1, most)
        ballots = np.stack([self.sample.targets * self.weights_after(step)[:, None] for step in steps], axis=1)
        gammas = in_blocks(lambda some: np.tensordot(self.votes(some), ballots, 1), X, len(self.sample))
        return steps, self._estimates(gammas.swapaxes(0, 1))
