"""How AdaBoost is shown: the objects' weights, the newest member, and the distribution of margins."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.scores import margins
from mllab.base.words import class_name, number, percent
from mllab.criteria.losses import EXPONENTIAL
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing
from mllab.figures.marks import Bounds, Line, Mark
from mllab.figures.working import Working
from mllab.model.view import Card, Functions, MethodView, OwnPanels, shows
from mllab.optimisers.tree_grower import Tree
from mllab.schools.common.drawings import by_class, curves, tree_cuts
from mllab.schools.compositionism.adaboost import MOST_DRAWS, AdaBoost, BoostedModel, reweight, vote, weighted_error
from mllab.schools.compositionism.boosting_working import adaboost_round, weights_after
from mllab.schools.compositionism.ensemble_view import NO_MEMBERS, EnsembleView
from mllab.schools.compositionism.members import Member, TreeMember, of_trees
from mllab.schools.compositionism.members_view import member_name
from mllab.schools.compositionism.pictures import outline


@shows(AdaBoost)
class AdaBoostView(MethodView[AdaBoost]):
    def card(self, classes: int) -> Card:
        factor = r"\frac{\nu}{2}" if self.method.shrinkage < 1 else r"\frac{1}{2}"
        members = "Trees" if of_trees(self.method) else "Members"
        if classes > 2:
            find = f"{members} bₜ and votes αₜ; a class's score g is the sum of its votes. This is SAMME."
            total = r"\frac{1}{\ell}\sum_{i=1}^{\ell}e^{-2(g_{y_i}(x_i)-\bar{g}(x_i))}\to\min"
            alpha = rf"\alpha_t={factor}\ln\frac{{(|Y|-1)(1-\varepsilon_t)}}{{\varepsilon_t}}"
        else:
            find = f"{members} bₜ and votes αₜ of a(x) = sign Σ αₜbₜ(x)"
            total = r"\frac{1}{\ell}\sum_{i=1}^{\ell}e^{-y_i\sum_t\alpha_t b_t(x_i)}\to\min"
            alpha = rf"\alpha_t={factor}\ln\frac{{1-\varepsilon_t}}{{\varepsilon_t}}"
        reweighting = r"w_i\leftarrow w_i\,e^{2\alpha_t[b_t(x_i)\ne y_i]}"
        if of_trees(self.method):
            fit = "A tree splits by the weighted Gini index."
        else:
            fit = "A member learns from a draw by weight."
        note = f"{fit} ε is its errors' share of the weight. A point's area is its weight w."
        return Card(find, (total, alpha, reweighting), note)

    def code(self, data: Sample) -> Functions:
        return AdaBoost.train, weighted_error, vote, reweight


@shows(BoostedModel)
class BoostedModelView(EnsembleView[BoostedModel]):
    opening_panels = ("Worked step", "Margin distribution", "Loss")
    loss_curve = (EXPONENTIAL, 0.0)

    @cached_property
    def _training_scores(self) -> Floats:
        return self.model.scores_or_prior(self.model.scores(self.sample.X))

    def object_weights(self) -> Floats:
        """These are the weights that the next member would be trained with."""
        return weights_after(self.model)

    def _name(self, member: Member) -> str:
        if of_trees(self.model.method) and isinstance(member, TreeMember) and len(member.tree.left) <= 3:
            return self._stump_in_words(member.tree)
        return member_name(member)

    def _stump_in_words(self, stump: Tree) -> str:
        root, *leaves = (class_name(self.sample.classes[k]) for k in stump.value.argmax(axis=1))
        below, above = leaves or (root, root)
        if below == above:
            return f"{above} everywhere"
        feature = stump.feature[0]
        threshold = self.sample.threshold_text(feature, stump.threshold[0])
        return f"{below} if {self.sample.feature_names[feature]} ≤ {threshold}, else {above}"

    @property
    def _ending(self) -> str:
        if not self.model.stalled:
            return ""
        if of_trees(self.model.method):
            return " No further tree beats chance, so boosting stops; deeper members may."
        return f" None of {MOST_DRAWS} further draws beats chance, so boosting stops; another base method may."

    def describe_step(self) -> str:
        if not self.step:
            return "The start: there are no members, and all objects weigh the same." + self._ending
        newest = self.model.rounds[-1]
        sequel = "Its errors now weigh more." if newest.error else "No error is left, so boosting stops."
        return (
            f"Member {self.step}, {self._name(newest.member)}, errs on {percent(newest.error)} of the weight and gets "
            f"the vote {number(newest.vote)}. {sequel}{self._ending}"
        )

    def describe_member(self, part: int) -> Sequence[str]:
        voter = self.model.all_rounds[part]
        return [f"Member {part + 1}: {self._name(voter.member)}", f"Its vote is {number(voter.vote)}."]

    def marks(self, window: Bounds) -> Sequence[Mark]:
        if not self.step:
            return []
        newest = self.model.rounds[-1].member
        if of_trees(self.model.method) and isinstance(newest, TreeMember):
            points = tree_cuts(newest.tree, window)
        else:
            points = outline(newest, window)
        return [Line(points, "accent", width=2, dashed=True)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        if not self.step:
            return NO_MEMBERS
        answers = [member.scores(x[None]).argmax() for member in self.model.members]
        votes = [voter.vote for voter in self.model.rounds]
        loudest = [
            f"member {t + 1} for {class_name(self.sample.classes[answers[t]])}, {number(votes[t])}"
            for t in sorted(range(self.step), key=lambda t: -votes[t])[:3]
        ]
        return Explanation(
            [
                f"Members for each class: {by_class(self.sample, np.bincount(answers).astype(np.float64))}",
                f"Their votes add up to: {by_class(self.sample, self.model.scores(x[None])[0])}",
                "Loudest: " + "; ".join(loudest),
            ]
        )

    def worked_step(self, focus: Focus) -> Working | None:
        return adaboost_round(self.model, focus.picked) if self.step else None

    def panels(self) -> OwnPanels:
        return {"Margin distribution": self._margin_distribution, "Members": self._member_list}

    def _margin_distribution(self, focus: Focus) -> Figure:
        votes = sum(voter.vote for voter in self.model.rounds) or 1.0
        relative = np.sort(margins(self._training_scores, self.sample.y)) / votes
        along = np.linspace(-1, 1, 201)
        below = np.searchsorted(relative, along + 1e-9) / len(relative)
        figure = curves(along, [("", "ink", below)], "margin / Σα", "share below", now=0)
        return replace(figure, caption=f"The least relative margin is {number(relative[0])}")

    def _member_list(self, focus: Focus) -> Listing:
        def cells(part: int) -> tuple[str, str, str]:
            voter = self.model.all_rounds[part]
            return number(voter.vote), percent(voter.error), self._name(voter.member)

        return self.listing(("α", "ε", "Member"), cells)
