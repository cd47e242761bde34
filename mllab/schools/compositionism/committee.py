"""What voting and stacking share: a weighted sum of a few different methods, and their answers out of fold."""

from abc import abstractmethod
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.errors import InputError
from mllab.base.parameters import whole
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.schools.compositionism.ensemble import Ensemble
from mllab.schools.compositionism.members import Meanwhile, Member, train_member


def weighted_vote(answers: Iterable[Floats], weights: Floats) -> Floats:
    """Add up αₜ(x)·bₜ(x). An answer is (objects, outputs), and the weights (objects, members)."""
    return np.asarray(sum(alpha[:, None] * b for alpha, b in zip(weights.T, answers, strict=True)))


def out_of_fold(
    base: Method, data: Sample, folds: int, seed: int, meanwhile: Meanwhile, sure: bool = False
) -> Generator[Meanwhile, None, Floats]:
    """Answer each fold by a copy of the method that was trained on the other folds."""
    rng = np.random.default_rng(seed)  # One seed gives all members the same folds.
    answers = np.empty((len(data), data.outputs))
    for others, fold in deal_folds(data, folds, rng):
        copy = yield from train_member(base, data, others, rng, meanwhile, sure=sure)
        answers[fold] = copy.scores(data.X[fold])
    return answers


def deal_folds(data: Sample, folds: int, rng: np.random.Generator) -> Iterable[tuple[Ints, Ints]]:
    """For each fold, give the other objects and its own. Dealt in order of their answers, they fall evenly."""
    originals, copy_of = data.originals
    if len(originals) < 2:
        raise InputError("Cross-validation needs two training points. Add more.")
    order = np.lexsort((rng.random(len(originals)), data.y[originals]))
    for first in range(min(folds, len(originals))):
        fold = order[first::folds]
        if len(originals) < len(data):
            fold = np.flatnonzero(np.isin(copy_of, fold))  # Copies go to their original's fold.
        yield np.delete(np.arange(len(data)), fold), fold


def folds_field(when: Any) -> Any:
    help = "Each object is answered by a copy of the member that was trained on the other folds."
    return whole("Folds", 5, (2, 10), help, most=100, when=when, rare=True)


class CommitteeRound(NamedTuple):
    """A member joins with its error, and all the members so far get new weights."""

    member: Member
    error: float
    weights: Floats
    """The shape is (1, members), or (1 + features, members) if the weights vary with the place."""


@dataclass(frozen=True, eq=False)
class Committee(Ensemble[CommitteeRound]):
    validated: bool
    """This says whether the members' errors are out of fold."""

    @property
    def weights(self) -> Floats:
        return self.all_rounds[self.step - 1].weights

    @abstractmethod
    def weights_at(self, X: Floats) -> Floats:
        """Give the members' weights for each object, as (objects, members)."""
