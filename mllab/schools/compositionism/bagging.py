"""Bagging: each member learns from its own random draw of the objects, and the answers are averaged.

    for classes:  a(x) = argmax_y (1/T)·Σₜ bₜ(y | x)
    for values:   a(x) = (1/T)·Σₜ bₜ(x)
    update:       bₜ is the base method's fit, by its own criterion, to a bootstrap sample

Members that learn from different draws make different errors, which partly cancel in the mean. So bagging lowers the
variance of an unstable method, such as a deep tree, and leaves its bias about as it was. A draw misses about 1/e of
the objects, and those test its member for free: that is the out-of-bag error.

The members' probabilities are averaged, not their answers. As in scikit-learn, a leaf may hold one object.

    T  trees      bₜ  member      how often bₜ drew each object  counts  (objects,)

Bagging is from Breiman (1996), and random subspaces are from Ho (1998).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.errors import InputError
from mllab.base.parameters import always, real, switch, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.base.words import counted
from mllab.data.rebalancing import COPY
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.model.protocols import Probabilistic
from mllab.optimisers.tree_grower import TreeGrower, sum_on_grid
from mllab.schools.compositionism.ensemble import Ensemble
from mllab.schools.compositionism.members import (
    Member,
    TreeMember,
    base_field,
    base_method,
    complexity_field,
    errors_of,
    of_trees,
    train_member,
)

# A run keeps members × objects counts.
_MOST_COUNTS = 20_000_000


def bootstrap(objects: int, share: float, replacement: bool, rng: np.random.Generator) -> Array:
    """Draw objects at random, and count how often each was drawn."""
    draws = max(1, round(share * objects))
    rows = rng.integers(objects, size=draws) if replacement else rng.choice(objects, draws, False)
    return np.bincount(rows, minlength=objects).astype(np.uint8)


def random_subspace(features: int, share: float, rng: np.random.Generator) -> Ints:
    """Draw the features that one member sees."""
    return np.sort(rng.permutation(features)[: max(1, round(share * features))])


def average(members: list[Member], X: Floats) -> Floats:
    """Take the mean of the members' probabilities, or of their values."""
    total = np.zeros((len(X), members[0].sample.outputs))
    for member in members:
        total += member.scores(X)
    return total / len(members)


def count_field(label: str, default: int) -> Any:
    return whole(label, default, (1, 200), "How many to average.", log=True, most=10_000, symbol="T")


def depth_field(when: Any = always) -> Any:
    return whole("Depth", 30, (1, 30), "The most questions on one path of a tree.", log=True, most=1000, when=when)


def leaf_field(when: Any = always) -> Any:
    help = "The fewest distinct objects in a leaf."
    return whole("Smallest leaf", 1, (1, 50), help, simplifies=True, log=True, most=1_000_000, when=when)


def share_field() -> Any:
    return real("Objects drawn", 1.0, (0.1, 1), "Each member's draws, as a share of the sample.", rare=True)


@dataclass(frozen=True, kw_only=True)
class Bagging(Method):
    id = "bagging"
    name = "Bagging"
    idea = "Train one method on many random draws of the sample, and average."
    school = "compositionism"
    showcase = "spirals"
    place = 103
    tasks = (CLASSIFY, REGRESS)

    base: str = base_field("The method of every member.")
    complexity: int = complexity_field(of_base=True)
    trees: int = count_field("Members", 25)
    max_depth: int = depth_field(of_trees)
    min_leaf: int = leaf_field(of_trees)
    subspace: float = real(
        "Features drawn", 1.0, (0.1, 1), "Random subspaces: the share of the features that each member sees."
    )
    share: float = share_field()
    replacement: bool = switch(
        "With replacement", True, "The bootstrap. Without it, a member draws no object twice.", rare=True
    )

    @property
    def capacity(self) -> str:
        return "max_depth" if of_trees(self) else "complexity"

    @property
    def resists(self) -> str:
        reason = "Each member overfits its own draw, and their average cancels much of that."
        return reason if self.trees >= 10 and (self.replacement or min(self.share, self.subspace) < 1) else ""

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["BaggedModel"]:
        model = BaggedModel.empty(data, room=self.trees)
        grower = TreeGrower(data, self.max_depth, self.min_leaf)
        base = base_method(self.base, self.complexity, data)
        yield model
        member: Member
        for _ in range(self.trees):
            counts = bootstrap(len(data), self.share, self.replacement, rng)
            features = random_subspace(data.features, self.subspace, rng)
            if of_trees(self):
                tree = grower.grow(counts.astype(np.float64), features=features)
                member = TreeMember(data, 0, tree)
            else:
                rows = np.arange(len(data)).repeat(counts)
                member = yield from train_member(base, data, rows, rng, model, features=features)
            model = model.extended(Bag(member, counts, features))
            yield model


class Bag(NamedTuple):
    """A bag is a member, with how often it drew each object, and its features if it drew those too."""

    member: Member
    counts: Array
    features: Ints | None = None


class OutOfBag:
    """This works out a run's out-of-bag errors, each once, when they are first asked for."""

    def __init__(self, sample: Sample, bags: list[Bag]) -> None:
        self._sample = sample
        self._bags = bags
        self._errors: list[tuple[float, float]] = []
        # For each object, these cover the members so far that did not draw it.
        self._sums = np.zeros((len(sample), sample.outputs))
        self._voters = np.zeros(len(sample))
        self._losses = np.zeros(len(sample))

    def errors(self, step: int) -> Floats:
        """Give (step, 2) errors: each member's on the objects that it did not draw, and the ensemble's so far.

        For the latter, each object is answered only by the members that did not draw it, and is left out if all did.
        """
        for bag in self._bags[len(self._errors) : step]:
            self._errors.append(self._add(bag))
        return np.array(self._errors[:step]).reshape(step, 2)

    def unseen(self, bag: Bag) -> Ints:
        """List the objects that are out of this bag."""
        counts = bag.counts
        if self._sample.rebalancing == COPY:  # A member that drew any copy of an object has seen it.
            _, copy_of = self._sample.originals
            counts = np.bincount(copy_of, counts)[copy_of]
        return np.flatnonzero(counts == 0)

    def _add(self, bag: Bag) -> tuple[float, float]:
        rows = self.unseen(bag)
        scores = bag.member.scores(self._sample.X.take(rows, axis=0))
        sums = self._sums.take(rows, axis=0) + scores
        voters = self._voters[rows] + 1
        # Writing a column at a time is faster than writing short rows.
        for k, column in enumerate(sums.T):
            self._sums[:, k][rows] = column
        self._voters[rows] = voters
        self._losses[rows] = errors_of(self._sample, sums / voters[:, None], rows)
        alone = errors_of(self._sample, scores, rows).sum() / (len(rows) or np.nan)
        together = self._losses.sum() / (np.count_nonzero(self._voters > 0) or np.nan)
        return alone, together


@dataclass(frozen=True, eq=False)
class BaggedModel(Ensemble[Bag], Probabilistic):
    out_of_bag: OutOfBag

    @classmethod
    def empty(cls, data: Sample, room: int) -> Self:
        """Start a run that has room for so many members."""
        most = _MOST_COUNTS // len(data)
        if room > most:
            raise InputError(f"{len(data):,} objects leave room for {counted(most, 'member')}. Lower their number.")
        bags: list[Bag] = []
        return cls(data, 0, bags, OutOfBag(data, bags))

    def scores(self, X: Floats) -> Floats:
        return average(self.members, X) if self.step else self.no_answers(X)

    def probabilities(self, X: Floats) -> Floats:
        return self.scores(X)

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        terms = (member.scores(X) for member in self.members)
        steps, sums = self.running_sums(terms, (len(X), self.sample.outputs), most)
        return steps, np.asarray(sums / np.where(steps, steps, np.nan)[:, None, None])

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats | None:
        trees = [member.tree for member in self.members if isinstance(member, TreeMember)]
        sums = sum_on_grid(trees, xs, ys) if 0 < len(trees) == self.step else None
        return None if sums is None else np.asarray(np.divide(sums, self.step, out=sums))
