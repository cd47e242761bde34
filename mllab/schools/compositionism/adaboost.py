"""AdaBoost: each new member attends to the objects that those before it got wrong.

    model:      a(x) = argmax_y Σₜ αₜ·[bₜ(x) = y]
    criterion:  Σᵢ exp(−yᵢ·Σₜ αₜbₜ(xᵢ)) → min                    for two classes, y = ±1
    update:     αₜ = ½·ln((1 − εₜ)/εₜ) + ½·ln(|Y| − 1),    wᵢ ← wᵢ·exp(2αₜ·[bₜ(xᵢ) ≠ yᵢ])

An object's weight is its share of the exponential loss so far. So the member of least weighted error lowers that loss
most, and α is the best step along it. After the update that member is no better than chance, and the next must differ.
Shrinkage takes only a share ν of each α.

This is SAMME with the votes halved, which for two classes is the classical algorithm. The members are stumps for two
classes, and for more they are just deep enough to name them all.

    wᵢ  weights  (objects,)      [bₜ(xᵢ) ≠ yᵢ]  wrong  (objects,)      εₜ  error      αₜ  alpha      |Y|  classes

AdaBoost is from Freund and Schapire (1997), and SAMME from Zhu, Zou, Rosset and Hastie (2009).
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.parameters import AUTO, Auto, real, whole
from mllab.base.scores import own_scores
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.optimisers.tree_grower import TreeGrower
from mllab.schools.compositionism.ensemble import Ensemble
from mllab.schools.compositionism.members import (
    Member,
    TreeMember,
    base_field,
    base_method,
    complexity_field,
    of_trees,
    train_member,
)

MOST_DRAWS = 10
# A member without errors would get an infinite vote.
LEAST_ERROR = 1e-10
# A weight that fell to 0 could never grow again.
LEAST_WEIGHT = 1e-100


def weighted_error(weights: Floats, wrong: Bools) -> float:
    """The error ε is the weight of the objects that the member gets wrong."""
    return float(weights @ wrong)


def vote(error: float, classes: int) -> float:
    """The vote α is 0 for a member at chance, and grows as its error falls."""
    odds = (classes - 1) * (1 - error) / max(error, LEAST_ERROR)
    return float(np.log(odds)) / 2


def reweight(weights: Floats, wrong: Bools, alpha: float) -> Floats:
    """Raise the weights of the member's errors, and make all weights add up to 1 again."""
    weights = weights * np.where(wrong, np.exp(2 * alpha), 1.0)
    return np.asarray(np.maximum(weights / weights.sum(), LEAST_WEIGHT))


def beats_chance(error: float, classes: int) -> bool:
    """A random guess is right on 1/|Y| of the weight."""
    return error < 1 - 1 / classes - LEAST_ERROR


@dataclass(frozen=True, kw_only=True)
class AdaBoost(Method):
    id = "adaboost"
    name = "AdaBoost"
    idea = "Add weak trees one by one, each aimed at the errors of those before."
    school = "compositionism"
    showcase = "circles"
    capacity = "rounds"

    base: str = base_field("The method of every member. Any but a tree learns from a weighted draw of the objects.")
    complexity: int = complexity_field(of_base=True)
    rounds: int = whole("Rounds", 50, (1, 500), "How many members to add.", log=True, most=100_000, symbol="T")
    max_depth: int | Auto = whole(
        "Members' depth",
        AUTO,
        (1, 6),
        "Depth 1 is a stump. Auto is the least depth that has a leaf for each class.",
        most=30,
        when=of_trees,
    )
    shrinkage: float = real("Shrinkage", 1.0, (0.05, 1), "Every vote is multiplied by this.", symbol="ν", rare=True)

    def automatic(self, name: str, data: Sample) -> int:
        return int(np.ceil(np.log2(data.outputs)))

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["BoostedModel"]:
        learner = WeakLearner(self, data, rng)
        weights = np.full(len(data), 1 / len(data))
        model = BoostedModel(data, 0, [], self)
        yield model
        for _ in range(self.rounds):
            member, wrong = yield from learner.fit(weights, meanwhile=model)
            error = weighted_error(weights, wrong)
            if not beats_chance(error, data.outputs):
                yield replace(model, stalled=True)
                return
            alpha = self.shrinkage * vote(error, data.outputs)
            model = model.extended(Voter(member, alpha, error))
            yield model
            if error == 0:
                return
            weights = reweight(weights, wrong, alpha)


class WeakLearner:
    """The weak learner fits a member to weighted objects."""

    def __init__(self, method: AdaBoost, data: Sample, rng: np.random.Generator) -> None:
        self._data = data
        self._rng = rng
        self._grower = TreeGrower(data, method.settled("max_depth", data)) if of_trees(method) else None
        self._base = base_method(method.base, method.complexity, data)

    def fit(self, weights: Floats, meanwhile: "BoostedModel") -> Generator["BoostedModel", None, tuple[Member, Bools]]:
        """Give a member whose scores mark its answer with a 1, and say which objects it gets wrong."""
        data = self._data
        if self._grower:
            tree = self._grower.grow(weights)
            answers = np.eye(data.outputs)[tree.value.argmax(axis=1)]
            member: Member = TreeMember(data, 0, replace(tree, value=answers))
            return member, self._wrong(member)
        # Other methods take no weights, so they learn from ℓ objects drawn with those chances. A draw may be unlucky.
        for _ in range(MOST_DRAWS):
            rows = self._rng.choice(len(data), len(data), p=weights)
            member = yield from train_member(self._base, data, rows, self._rng, meanwhile, sure=True)
            wrong = self._wrong(member)
            if beats_chance(weighted_error(weights, wrong), data.outputs):
                break
        return member, wrong

    def _wrong(self, member: Member) -> Bools:
        return np.asarray(own_scores(member.scores(self._data.X), self._data.y) == 0)


class Voter(NamedTuple):
    """A voter is a member with its vote α and its weighted error ε."""

    member: Member
    vote: float
    error: float

    def ballots(self, X: Floats) -> Floats:
        """Put the vote under the class that the member answers. The result is (objects, classes)."""
        return self.vote * self.member.scores(X)


@dataclass(frozen=True, eq=False)
class BoostedModel(Ensemble[Voter]):
    method: AdaBoost
    stalled: bool = False
    """Boosting has stalled if no further member beats chance."""

    loss_name = "exponential loss"

    def scores(self, X: Floats) -> Floats:
        if not self.step:
            return self.no_answers(X)
        total = np.zeros((len(X), self.sample.outputs))
        for voter in self.rounds:
            total += voter.ballots(X)
        return total

    def scores_or_prior(self, scores: Floats) -> Floats:
        # This is too small to count as a vote, and enough to choose the commonest class.
        return scores if self.step else np.zeros_like(scores) + 1e-12 * self.sample.prior

    def losses(self, scores: Floats, y: Array) -> Floats:
        mean = scores @ np.full(self.sample.outputs, 1 / self.sample.outputs)
        return np.asarray(np.exp(np.minimum(-2 * (own_scores(scores, y) - mean), 500)))

    def confidence(self, lead: Array) -> Array:
        return np.tanh(lead)

    def at_step(self, step: int) -> Self:
        return replace(self, step=step, stalled=False)

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        return self.running_sums((voter.ballots(X) for voter in self.rounds), (len(X), self.sample.outputs), most)

    def cuts(self, feature: int) -> Floats | None:
        if not of_trees(self.method):
            return None
        return np.concatenate(
            [[], *(member.cuts(feature) for member in self.members if isinstance(member, TreeMember))]
        )
