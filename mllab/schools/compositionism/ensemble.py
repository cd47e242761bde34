"""What the models of all ensembles share: a run is a list of rounds, and each round adds a member."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Generic, Protocol, Self, TypeVar

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.model.protocols import Rewindable
from mllab.schools.compositionism.members import Member


class Round(Protocol):
    """A round holds its new member, and whatever else the method records about that."""

    @property
    def member(self) -> Member: ...


AnyRound = TypeVar("AnyRound", bound=Round)


@dataclass(frozen=True, eq=False)
class Ensemble(Rewindable, Generic[AnyRound]):
    all_rounds: list[AnyRound]
    """All the models of a run share this list. Each has the first `step` of its rounds."""

    @property
    def rounds(self) -> list[AnyRound]:
        return self.all_rounds[: self.step]

    @property
    def members(self) -> list[Member]:
        return [each.member for each in self.rounds]

    def extended(self, newest: AnyRound) -> Self:
        """Add a round to the run, and give the model that ends with it."""
        self.all_rounds.append(newest)
        return replace(self, step=len(self.all_rounds))

    def no_answers(self, X: Floats) -> Floats:
        """Give the scores of an ensemble that has no members yet."""
        return np.full((len(X), self.sample.outputs), np.nan)

    def running_sums(self, terms: Iterable[Floats], shape: tuple[int, int], most: int) -> tuple[Ints, Floats]:
        """Choose at most `most` steps, and sum the terms of the members up to each."""
        steps = evenly_chosen(self.step + 1, most)
        stages = np.searchsorted(steps, np.arange(self.step) + 1)
        sums = np.zeros((len(steps), *shape))
        for term, stage in zip(terms, stages, strict=True):
            sums[stage] += term
        return steps, sums.cumsum(axis=0)
