"""Bagging: each member learns from its own random draw of the objects, and their answers are averaged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.errors import InputError
from mllab.base.parameters import always, real, switch, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.base.words import counted, error_text, number
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing, Spots, nothing_to_show
from mllab.figures.marks import Bounds, Dots, Line, Mark, xy
from mllab.model.method import Method
from mllab.model.protocols import Gridded, Probabilistic, Staged, Weighting
from mllab.model.view import Card, OwnPanels
from mllab.optimisers.tree_grower import TreeGrower, sum_on_grid
from mllab.schools.common.drawings import by_class, curves
from mllab.schools.compositionism.ensemble import NO_MEMBERS, Ensemble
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
from mllab.schools.compositionism.pictures import outline

_MOST_DRAWS, _OUTLINED = 20_000_000, 6
LEAF_NOTE = "b(y | x) is the class's share of the draws in the leaf of x."
MARKS_NOTE = "Thin lines are the latest members. A point's area is how often the newest drew it."


def count_field(label: str, default: int) -> Any:
    return whole(label, default, (1, 200), "How many to average.", log=True, most=10_000, symbol="T")


def depth_field(when: Any = always) -> Any:
    return whole("Depth", 30, (1, 30), "The most questions on one path of a tree.", log=True, most=1000, when=when)


def leaf_field(when: Any = always) -> Any:
    help = "The fewest distinct objects in a leaf."
    return whole("Smallest leaf", 1, (1, 50), help, simplifies=True, log=True, most=1_000_000, when=when)


def share_field() -> Any:
    return real("Objects drawn", 1.0, (0.1, 1), "Each member's draws, as a share of the sample.", rare=True)


def averaging(classes: int) -> str:
    if classes:
        return r"a(x)=\arg\max_y\frac{1}{T}\sum_{t=1}^{T}b_t(y\mid x)"
    return r"a(x)=\frac{1}{T}\sum_{t=1}^{T}b_t(x)"


def draws(objects: int, members: int, share: float, replacement: bool, rng: np.random.Generator) -> Iterator[Array]:
    """For each member, how often it draws each object."""
    if objects * members > _MOST_DRAWS:
        raise InputError(
            f"{objects:,} objects leave room for {counted(_MOST_DRAWS // objects, 'member')}. Lower their number."
        )
    rows = (rng.choice(objects, max(1, round(share * objects)), replacement) for _ in range(members))
    return (np.bincount(each, minlength=objects).astype(np.uint8) for each in rows)


@dataclass(frozen=True, kw_only=True)
class Bagging(Method):
    id = "bagging"
    name = "Bagging"
    idea = "Train one method on many random draws of the sample, and average."
    school = "compositionism"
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

    def card(self, classes: int) -> Card:
        drawn = "a bootstrap sample" if self.replacement else "a random subsample"
        find = f"Members bₜ, each the base method's fit to {drawn}{' and random features' * (self.subspace < 1)}."
        if not classes:
            return Card(find, (averaging(classes),), MARKS_NOTE)
        shares = LEAF_NOTE if of_trees(self) else "A member without probabilities gives 1 to its answer."
        return Card(find, (averaging(classes),), f"{shares} {MARKS_NOTE}")

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["BaggedModel"]:
        all_counts = draws(len(data), self.trees, self.share, self.replacement, rng)
        grower, width = TreeGrower(data, self.max_depth, self.min_leaf), max(1, round(self.subspace * data.features))
        base, bags = base_method(self.base, self.complexity, data), Bags(data)
        yield (model := BaggedModel(data, 0, bags))
        for counts in all_counts:
            features = np.sort(rng.permutation(data.features)[:width])
            if of_trees(self):
                member: Member = TreeMember(data, 0, grower.grow(counts.astype(np.float64), features=features))
            else:
                rows = np.arange(len(data)).repeat(counts)
                member = yield from train_member(base, data, rows, rng, model, features=features)
            bags.drawn.append(Bag(member, counts, features))
            yield (model := BaggedModel(data, len(bags.drawn), bags))


class Bag(NamedTuple):
    member: Member
    counts: Array
    """How often it drew each object."""
    features: Ints | None = None


@dataclass(eq=False)
class Bags:
    """A whole run's members. Their out-of-bag errors are worked out once, when first asked for."""

    sample: Sample
    drawn: list[Bag] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._errors: list[tuple[float, float]] = []
        self._sums = np.zeros((len(self.sample), self.sample.outputs))
        self._voices, self._losses = np.zeros((2, len(self.sample)))

    def errors(self, step: int) -> Floats:
        """Shape (step, 2): each member's error on the objects that it did not draw, and the ensemble's so far.

        For the latter, each object is answered only by the members that did not draw it.
        """
        for bag in self.drawn[len(self._errors) : step]:
            rows = np.flatnonzero(bag.counts == 0)
            scores = bag.member.scores(self.sample.X.take(rows, axis=0))
            sums, voices = self._sums.take(rows, axis=0) + scores, self._voices[rows] + 1
            for k, column in enumerate(sums.T):
                self._sums[:, k][rows] = column
            self._voices[rows], self._losses[rows] = voices, errors_of(self.sample, sums / voices[:, None], rows)
            own, heard = errors_of(self.sample, scores, rows).sum(), np.count_nonzero(self._voices > 0)
            self._errors.append((own / (len(rows) or np.nan), self._losses.sum() / (heard or np.nan)))
        return np.array(self._errors[:step]).reshape(step, 2)


@dataclass(frozen=True, eq=False)
class BaggedModel(Ensemble, Staged, Gridded, Probabilistic, Weighting):
    shared: Bags

    @property
    def bags(self) -> list[Bag]:
        return self.shared.drawn[: self.step]

    def member(self, part: int) -> Member:
        return self.shared.drawn[part].member

    def scores(self, X: Floats) -> Floats:
        total = np.full((len(X), self.sample.outputs), 0.0 if self.step else np.nan)
        for bag in self.bags:
            total += bag.member.scores(X)
        total /= max(self.step, 1)
        return total

    def probabilities(self, X: Floats) -> Floats:
        return self.scores(X)

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        terms = (bag.member.scores(X) for bag in self.bags)
        steps, sums = self.running_sums(terms, (len(X), self.sample.outputs), most)
        return steps, np.asarray(sums / np.where(steps, steps, np.nan)[:, None, None])

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats | None:
        trees = [bag.member.tree for bag in self.bags if isinstance(bag.member, TreeMember)]
        sums = sum_on_grid(trees, xs, ys) if 0 < len(trees) == self.step else None
        return None if sums is None else np.asarray(np.divide(sums, self.step, out=sums))

    def object_weights(self) -> Floats | None:
        return self.bags[-1].counts.astype(np.float64) if self.step else None

    def _error_text(self, error: float) -> str:
        return error_text(error, bool(self.sample.classes))

    def _name(self, part: int) -> str:
        member, _, features = self.shared.drawn[part]
        if features is None or len(features) == self.sample.features:
            return member.name
        seen = ", ".join(self.sample.feature_names[j] for j in features)
        return f"{member.name} on {seen if len(features) <= 3 else counted(len(features), 'feature')}"

    def describe_step(self) -> str:
        if not self.step:
            return "The start: there are no members."
        drawn, together = np.count_nonzero(self.bags[-1].counts), self.shared.errors(self.step)[-1, 1]
        check = "None is out of the bag" if np.isnan(together) else f"Out-of-bag error: {self._error_text(together)}"
        name = self._name(self.step - 1)
        return f"Member {self.step}, {name}, drew {drawn:,} of {counted(len(self.sample), 'object')}. {check}."

    def about(self, part: int) -> Sequence[str]:
        left_out, error = np.count_nonzero(self.bags[part].counts == 0), self.shared.errors(part + 1)[-1, 0]
        check = f"On the {counted(int(left_out), 'object')} it did not draw, its error is {self._error_text(error)}."
        return [f"Member {part + 1}: {self._name(part)}", check if left_out else "It drew every object."]

    def marks(self, window: Bounds) -> Sequence[Mark]:
        # The cuts of several trees over a heat map would hide it.
        shown = self.bags[-_OUTLINED if self.sample.classes or self.sample.is_curve else -1 :]
        outlines = [outline(bag.member, window) for bag in shown]
        return [
            *(Line(each, "ink", 0.2) for each in outlines[:-1]),
            *(Line(each, "accent", 0.8) for each in outlines[-1:]),
        ]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        if not self.step:
            return NO_MEMBERS
        scores = np.concatenate([bag.member.scores(x[None]) for bag in self.bags])
        if self.sample.classes:
            votes = by_class(self.sample, np.bincount(scores.argmax(axis=1)))
            mean = by_class(self.sample, scores.mean(axis=0))
            return Explanation([f"Members for each class: {votes}", f"Their mean probabilities: {mean}"])
        line = f"It is the mean of answers from {number(scores.min())} to {number(scores.max())}."
        spread = [Dots(xy(x[0], scores[:, 0]), "accent", 0.5, size=5)] if window and self.sample.is_curve else []
        return Explanation([line, f"Their standard deviation is {number(scores.std())}."], spread)

    def panels(self) -> OwnPanels:
        return {"Out-of-bag error": self._out_of_bag, "Members": self._member_list}

    def _out_of_bag(self, focus: Focus) -> Figure:
        errors, steps = self.shared.errors(len(self.shared.drawn)), np.arange(1, len(self.shared.drawn) + 1)
        if np.isnan(errors).all():
            return nothing_to_show("No object is out of the bag.")
        name = "error" if self.sample.classes else "squared error"
        figure = curves(steps, [("all", "accent", errors[:, 1]), ("each", "muted", errors[:, 0])], "members", name)
        known = np.flatnonzero(np.isfinite(errors[: self.step, 0]))
        places = xy(steps[known], errors[known, 0])
        marks = [
            Line(xy(self.step, figure.window[2:]), "muted"),
            Dots(places, "muted", 0.6, size=4),
            Line(xy(steps, errors[:, 1]), "accent", width=2),
        ]
        spots = Spots("part", places, known)
        return replace(figure, marks=marks, caption="Point at a dot to see it alone", spots=spots)

    def _member_list(self, focus: Focus) -> Listing:
        errors = self.shared.errors(self.step)
        return self.listing(("Out of bag", "Member"), lambda t: (self._error_text(errors[t, 0]), self._name(t)))
