"""AdaBoost, and for many classes SAMME: each new member attends to the objects that the others get wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.parameters import AUTO, Auto, real, whole
from mllab.base.scores import margins, own_scores
from mllab.base.words import class_name, number, percent
from mllab.criteria.losses import EXPONENTIAL
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing
from mllab.figures.marks import Bounds, Line, Mark
from mllab.model.method import Method
from mllab.model.protocols import Boxed, Staged, Surrogate, Weighting
from mllab.model.view import Card, OwnPanels
from mllab.optimisers.tree_grower import Tree, TreeGrower
from mllab.schools.common.drawings import by_class, curves, tree_cuts
from mllab.schools.compositionism.ensemble import NO_MEMBERS, Ensemble
from mllab.schools.compositionism.members import (
    Member,
    TreeMember,
    base_field,
    base_method,
    complexity_field,
    of_trees,
    train_member,
)
from mllab.schools.compositionism.pictures import outline

# A member without errors would get an infinite vote.
_LEAST_ERROR = 1e-10
_MOST_DRAWS = 10


class Voter(NamedTuple):
    model: Member
    """Its scores mark its answer with a 1."""
    vote: float
    error: float

    @property
    def tree(self) -> Tree:
        assert isinstance(self.model, TreeMember)
        return self.model.tree

    @property
    def answers(self) -> Ints:
        """The class of each node of its tree."""
        return np.asarray(self.tree.value.argmax(axis=1))

    def ballots(self, X: Floats) -> Floats:
        """Shape (objects, classes): the member's vote, under the class that it answers."""
        return self.vote * self.model.scores(X)


@dataclass(frozen=True, kw_only=True)
class AdaBoost(Method):
    id = "adaboost"
    name = "AdaBoost"
    idea = "Add weak trees one by one, each aimed at the errors of those before."
    school = "compositionism"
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

    def card(self, classes: int) -> Card:
        factor = r"\frac{\nu}{2}" if self.shrinkage < 1 else r"\frac{1}{2}"
        members = "Trees" if of_trees(self) else "Members"
        if classes > 2:
            find = f"{members} bₜ and votes αₜ; a class's score g is the sum of its votes. This is SAMME."
            total = r"\frac{1}{\ell}\sum_{i=1}^{\ell}e^{-2(g_{y_i}(x_i)-\bar{g}(x_i))}\to\min"
            vote = rf"\alpha_t={factor}\ln\frac{{(|Y|-1)(1-\varepsilon_t)}}{{\varepsilon_t}}"
        else:
            find = f"{members} bₜ and votes αₜ of a(x) = sign Σ αₜbₜ(x)"
            total = r"\frac{1}{\ell}\sum_{i=1}^{\ell}e^{-y_i\sum_t\alpha_t b_t(x_i)}\to\min"
            vote = rf"\alpha_t={factor}\ln\frac{{1-\varepsilon_t}}{{\varepsilon_t}}"
        reweighting = r"w_i\leftarrow w_i\,e^{2\alpha_t[b_t(x_i)\ne y_i]}"
        fit = (
            "A tree splits by the weighted Gini index." if of_trees(self) else "A member learns from a draw by weight."
        )
        note = f"{fit} ε is its errors' share of the weight. A point's area is its weight w."
        return Card(find, (total, vote, reweighting), note)

    def automatic(self, name: str, data: Sample) -> int:
        return int(np.ceil(np.log2(data.outputs)))

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["BoostedModel"]:
        classes, kind = data.outputs, BoostedTrees if of_trees(self) else BoostedModel
        grower, weights = TreeGrower(data, self.settled("max_depth", data)), np.full(len(data), 1 / len(data))
        base = base_method(self.base, self.complexity, data)
        members: list[Voter] = []
        yield (model := kind(data, 0, members))
        while len(members) < self.rounds:
            for _ in range(1 if of_trees(self) else _MOST_DRAWS):
                if of_trees(self):
                    tree = grower.grow(weights)
                    tree = replace(tree, value=np.eye(classes)[tree.value.argmax(axis=1)])
                    member: Member = TreeMember(data, 0, tree)
                else:
                    # Other methods take no weights, so they learn from objects drawn with those chances.
                    rows = rng.choice(len(data), len(data), p=weights)
                    member = yield from train_member(base, data, rows, rng, model, sure=True)
                wrong = own_scores(member.scores(data.X), data.y) == 0
                if (error := float(weights @ wrong)) < 1 - 1 / classes - _LEAST_ERROR:
                    break
            else:
                yield replace(model, stalled=True)
                return
            vote = self.shrinkage / 2 * float(np.log((classes - 1) * (1 - error) / max(error, _LEAST_ERROR)))
            members.append(Voter(member, vote, error))
            yield (model := kind(data, len(members), members))
            if not error:
                return
            weights = weights * np.where(wrong, np.exp(2 * vote), 1.0)
            weights = np.maximum(weights / weights.sum(), 1e-100)


@dataclass(frozen=True, eq=False)
class BoostedModel(Ensemble, Staged, Weighting, Surrogate):
    shared: list[Voter]
    """The whole run's members, of which this model has the first `step`."""
    stalled: bool = False

    _stall = f" None of {_MOST_DRAWS} further draws beats chance, so boosting stops; another base method may."
    loss_name = "exponential loss"
    loss_curve = (EXPONENTIAL, 0.0)

    @property
    def members(self) -> list[Voter]:
        return self.shared[: self.step]

    def member(self, part: int) -> Member:
        return self.shared[part].model

    def scores(self, X: Floats) -> Floats:
        total = np.full((len(X), self.sample.outputs), 0.0 if self.step else np.nan)
        for member in self.members:
            total += member.ballots(X)
        return total

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        return self.running_sums((member.ballots(X) for member in self.members), (len(X), self.sample.outputs), most)

    def scores_or_prior(self, scores: Floats) -> Floats:
        # Too small to count as a vote, and enough to choose the commonest class.
        return scores if self.step else np.zeros_like(scores) + 1e-12 * self.sample.prior

    def losses(self, scores: Floats, y: Array) -> Floats:
        mean = scores @ np.full(self.sample.outputs, 1 / self.sample.outputs)
        return np.asarray(np.exp(np.minimum(-2 * (own_scores(scores, y) - mean), 500)))

    def confidence(self, lead: Array) -> Array:
        return np.tanh(lead)

    def at_step(self, step: int) -> Self:
        return replace(self, step=step, stalled=False)

    def object_weights(self) -> Floats:
        """What the next member would be trained with."""
        own = own_scores(self.scores_or_prior(self.scores(self.sample.X)), self.sample.y)
        weights = np.exp(-2 * (own - own.min()))
        return np.asarray(weights / float(weights.sum()))

    def _rule(self, member: Voter) -> str:
        return member.model.name

    def describe_step(self) -> str:
        ending = self._stall if self.stalled else ""
        if not self.step:
            return "The start: there are no members, and all objects weigh the same." + ending
        member = self.members[-1]
        sequel = "Its errors now weigh more." if member.error else "No error is left, so boosting stops."
        return (
            f"Member {self.step}, {self._rule(member)}, errs on {percent(member.error)} of the weight and gets "
            f"the vote {number(member.vote)}. {sequel}{ending}"
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        return [Line(outline(member.model, window), "accent", width=2, dashed=True) for member in self.members[-1:]]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        if not self.step:
            return NO_MEMBERS
        answers = [member.model.scores(x[None]).argmax() for member in self.members]
        strongest = sorted(range(self.step), key=lambda t: -self.members[t].vote)[:3]
        return Explanation(
            [
                f"Members for each class: {by_class(self.sample, np.bincount(answers).astype(np.float64))}",
                f"Their votes add up to: {by_class(self.sample, self.scores(x[None])[0])}",
                "Loudest: "
                + "; ".join(
                    f"member {t + 1} for {class_name(self.sample.classes[answers[t]])}, {number(self.members[t].vote)}"
                    for t in strongest
                ),
            ]
        )

    def about(self, part: int) -> Sequence[str]:
        member = self.members[part]
        return [f"Member {part + 1}: {self._rule(member)}", f"Its vote is {number(member.vote)}."]

    def panels(self) -> OwnPanels:
        return {"Margin distribution": self._margin_distribution, "Members": self._member_list}

    def _margin_distribution(self, focus: Focus) -> Figure:
        votes = sum(member.vote for member in self.members) or 1.0
        relative = np.sort(margins(self.scores_or_prior(self.scores(self.sample.X)), self.sample.y)) / votes
        along = np.linspace(-1, 1, 201)
        below = np.searchsorted(relative, along + 1e-9) / len(relative)
        figure = curves(along, [("", "ink", below)], "margin / Σα", "share below", now=0)
        return replace(figure, caption=f"The least relative margin is {number(relative[0])}")

    def _member_list(self, focus: Focus) -> Listing:
        def cells(part: int) -> tuple[str, str, str]:
            member = self.shared[part]
            return number(member.vote), percent(member.error), self._rule(member)

        return self.listing(("α", "ε", "Member"), cells)


class BoostedTrees(BoostedModel, Boxed):
    _stall = " No further tree beats chance, so boosting stops; deeper members may."

    def cuts(self, feature: int) -> Floats:
        return np.concatenate([[], *(member.tree.cuts(feature) for member in self.members)])

    def _rule(self, member: Voter) -> str:
        tree, names = member.tree, [class_name(self.sample.classes[k]) for k in member.answers[:3]]
        if len(tree.left) > 3:
            return member.model.name
        if len(set(names[1:])) < 2:
            return f"{names[-1]} everywhere"
        threshold = self.sample.in_users_units(tree.feature[0], tree.threshold[0])
        return f"{names[1]} if {self.sample.feature_names[tree.feature[0]]} ≤ {threshold}, else {names[2]}"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        return [Line(tree_cuts(member.tree, window), "accent", width=2, dashed=True) for member in self.members[-1:]]
