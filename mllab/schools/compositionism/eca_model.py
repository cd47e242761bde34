"""Given the feature subsets of estimate calculation, the training objects vote for those that resemble them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.blocks import evenly_chosen, in_blocks
from mllab.criteria.kernels import factored_sums
from mllab.model.protocols import Rewindable


class Support(NamedTuple):
    """A support set is a feature subset ω, with the objects that vote on it."""

    features: tuple[int, ...]
    voters: Ints
    p: int
    """So many pairs of a voter and another object of its class are alike on these features."""


class Findings(NamedTuple):
    """These are the counts from a finished search."""

    length: int
    """The search was exhaustive up to this many features."""
    short: int
    """The exhaustive search found so many subsets."""
    longer: int
    inseparable: int
    """No feature parts so many ordered pairs of objects of unlike classes."""


def differ(values: Floats, known: Floats, reach: float) -> Bools:
    """Compare each value of a feature with each known one. A gap (NaN) differs from nothing."""
    return np.asarray(np.abs(values[:, None] - known) >= reach)


def cast_votes(alike: Mapping[int, Bools], support: Support, votes: Array) -> None:
    """Each of ω's voters votes for the objects that are alike to it on every feature of ω."""
    voters = _columns(support.voters, votes)
    first, *others = support.features
    resembles = alike[first][:, voters]
    for j in others:
        resembles = resembles & alike[j][:, voters]
    votes[:, voters] += resembles


def estimates(class_votes: Floats, class_sizes: Floats) -> Floats:
    """Divide each class's votes by its size, which gives Γ. The scores are the shares of Γ."""
    gammas = class_votes / class_sizes
    return _shares(gammas)


def _shares(gammas: Floats) -> Floats:
    """Where nobody votes, the shares are NaN."""
    with np.errstate(invalid="ignore"):
        return np.asarray(gammas / (gammas @ np.ones(gammas.shape[-1]))[..., None])


def _columns(voters: Ints, votes: Array) -> Ints | slice:
    """If everyone votes, a slice spares a copy."""
    return voters if len(voters) < votes.shape[1] else slice(None)


@dataclass(frozen=True, eq=False)
class EstimatesModel(Rewindable):
    reach: Floats
    """This is ε in each feature's own units."""
    system: str
    all_supports: Sequence[Support] = ()
    """These are the whole run's subsets, the most informative first. This model has the first `step`."""
    findings: Findings | None = None
    """There are none while the search is under way."""

    @property
    def supports(self) -> Sequence[Support]:
        return self.all_supports[: self.step]

    def _alike(self, j: int, values: Floats) -> Bools:
        """The result is (values, training objects)."""
        return ~differ(values, self.sample.X[:, j], self.reach[j])

    def likeness(self, x: Floats, support: Support) -> Bools:
        """Tell which training objects are alike to x in each feature of the subset: (features, training objects)."""
        return np.concatenate([self._alike(j, x[j : j + 1]) for j in support.features])

    def ballot(self, x: Floats, support: Support) -> Bools:
        """Tell which training objects vote for x on this one subset."""
        votes = np.zeros(len(self.sample), dtype=bool)
        votes[support.voters] = self.likeness(x, support)[:, support.voters].all(axis=0)
        return votes

    @property
    def ballots(self) -> Floats:
        """Tell what one vote of each training object adds to each class's votes: (training objects, classes)."""
        return self.sample.targets

    @property
    def divisors(self) -> Floats:
        """Each class's votes are divided by this, which gives Γ."""
        return np.asarray(self.sample.targets.sum(axis=0))

    def _growing_votes(self, X: Floats) -> Iterator[Array]:
        """Yield the votes before the first subset and after each, in one array that is reused."""
        used = {j for support in self.supports for j in support.features}
        alike = {j: self._alike(j, X[:, j]) for j in used}
        votes = np.zeros((len(X), len(self.sample)), dtype=np.uint16)
        yield votes
        for support in self.supports:
            cast_votes(alike, support, votes)
            yield votes

    def votes(self, X: Floats) -> Array:
        """Count how often each training object votes for each row of X: (rows, training objects)."""
        *_, votes = self._growing_votes(X)
        return votes

    def _estimates(self, class_votes: Floats) -> Floats:
        """Votes stay whole numbers until here, so that a tie is exact."""
        return estimates(class_votes, self.divisors)

    def scores(self, X: Floats) -> Floats:
        return in_blocks(lambda some: self._estimates(self.votes(some) @ self.ballots), X, len(self.sample))

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        steps = evenly_chosen(self.step + 1, most)
        wanted = set(steps.tolist())
        targets = self.sample.targets

        def staged(some: Floats) -> Floats:
            class_votes = [votes @ targets for step, votes in enumerate(self._growing_votes(some)) if step in wanted]
            return np.stack(class_votes, axis=1)

        return steps, self._estimates(in_blocks(staged, X, len(self.sample)).swapaxes(0, 1))

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        """A box is a product of two intervals, so the votes on a grid are a matrix product."""
        # Single precision counts votes exactly, and twice as fast.
        ballots: Array = self.ballots.astype(np.float32)
        votes = np.zeros((self.sample.outputs, len(ys), len(xs)))
        for features, voters, _ in self.supports:
            sides: list[Array] = [
                (self._alike(j, axis) | (j not in features))[:, voters].astype(np.float32)
                for j, axis in enumerate((xs, ys))
            ]
            votes += factored_sums(sides[0], sides[1], ballots[voters])
        return np.moveaxis(self._estimates(np.moveaxis(votes, 0, -1)), -1, 0)
