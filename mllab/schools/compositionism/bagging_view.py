"""How bagging and the forest's model are shown: the latest members, the newest draw, and the out-of-bag error."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import counted, error_text, number
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing, Spots, nothing_to_show
from mllab.figures.marks import Bounds, Dots, Line, Mark, xy
from mllab.figures.working import Working
from mllab.model.view import Card, Functions, MethodView, OwnPanels, shows
from mllab.schools.common.drawings import by_class, curves
from mllab.schools.compositionism.bagging import BaggedModel, Bagging, average, bootstrap, random_subspace
from mllab.schools.compositionism.committee_working import averaging_step
from mllab.schools.compositionism.ensemble_view import NO_MEMBERS, EnsembleView
from mllab.schools.compositionism.members import of_trees
from mllab.schools.compositionism.members_view import member_name
from mllab.schools.compositionism.pictures import outline

LEAF_NOTE = "b(y | x) is the class's share of the draws in the leaf of x."
MARKS_NOTE = "Thin lines are the latest members. A point's area is how often the newest drew it."
_MOST_OUTLINED = 6


def averaging_formula(classes: int) -> str:
    if classes:
        return r"a(x)=\arg\max_y\frac{1}{T}\sum_{t=1}^{T}b_t(y\mid x)"
    return r"a(x)=\frac{1}{T}\sum_{t=1}^{T}b_t(x)"


@shows(Bagging)
class BaggingView(MethodView[Bagging]):
    def card(self, classes: int) -> Card:
        method = self.method
        drawn = "a bootstrap sample" if method.replacement else "a random subsample"
        if method.subspace < 1:
            drawn += " and random features"
        find = f"Members bₜ, each the base method's fit to {drawn}."
        if not classes:
            return Card(find, (averaging_formula(classes),), MARKS_NOTE)
        shares = LEAF_NOTE if of_trees(method) else "A member without probabilities gives 1 to its answer."
        return Card(find, (averaging_formula(classes),), f"{shares} {MARKS_NOTE}")

    def code(self, data: Sample) -> Functions:
        if self.method.subspace < 1:
            return Bagging.train, bootstrap, random_subspace, average
        return Bagging.train, bootstrap, average


@shows(BaggedModel)
class BaggedModelView(EnsembleView[BaggedModel]):
    opening_panels = ("Out-of-bag error", "Worked step", "Members")

    def object_weights(self) -> Floats | None:
        return self.model.rounds[-1].counts.astype(np.float64) if self.step else None

    def _error_text(self, error: float) -> str:
        return error_text(error, bool(self.sample.classes))

    def _name(self, part: int) -> str:
        member, _, features = self.model.all_rounds[part]
        name = member_name(member)
        if features is None or len(features) == self.sample.features:
            return name
        if len(features) > 3:
            return f"{name} on {counted(len(features), 'feature')}"
        return f"{name} on {', '.join(self.sample.feature_names[j] for j in features)}"

    def describe_step(self) -> str:
        if not self.step:
            return "The start: there are no members."
        drawn = np.count_nonzero(self.model.rounds[-1].counts)
        _, together = self.model.out_of_bag.errors(self.step)[-1]
        check = "None is out of the bag" if np.isnan(together) else f"Out-of-bag error: {self._error_text(together)}"
        name = self._name(self.step - 1)
        return f"Member {self.step}, {name}, drew {drawn:,} of {counted(len(self.sample), 'object')}. {check}."

    def describe_member(self, part: int) -> Sequence[str]:
        left_out = len(self.model.out_of_bag.unseen(self.model.all_rounds[part]))
        alone, _ = self.model.out_of_bag.errors(part + 1)[-1]
        check = f"On the {counted(left_out, 'object')} it did not draw, its error is {self._error_text(alone)}."
        return [f"Member {part + 1}: {self._name(part)}", check if left_out else "It drew every object."]

    def marks(self, window: Bounds) -> Sequence[Mark]:
        if not self.step:
            return []
        # The cuts of several trees over a heat map would hide it.
        count = _MOST_OUTLINED if self.sample.classes or self.sample.is_curve else 1
        *earlier, newest = (outline(member, window) for member in self.model.members[-count:])
        return [*(Line(points, "ink", 0.2) for points in earlier), Line(newest, "accent", 0.8)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        if not self.step:
            return NO_MEMBERS
        scores = np.concatenate([member.scores(x[None]) for member in self.model.members])
        if self.sample.classes:
            votes = by_class(self.sample, np.bincount(scores.argmax(axis=1)))
            mean = by_class(self.sample, scores.mean(axis=0))
            return Explanation([f"Members for each class: {votes}", f"Their mean probabilities: {mean}"])
        line = f"It is the mean of answers from {number(scores.min())} to {number(scores.max())}."
        spread = [Dots(xy(x[0], scores[:, 0]), "accent", 0.5, size=5)] if window and self.sample.is_curve else []
        return Explanation([line, f"Their standard deviation is {number(scores.std())}."], spread)

    def worked_step(self, focus: Focus) -> Working | None:
        return averaging_step(self.model, focus.spot) if self.step and focus.spot is not None else None

    def panels(self) -> OwnPanels:
        return {"Out-of-bag error": self._out_of_bag, "Members": self._member_list}

    def _out_of_bag(self, focus: Focus) -> Figure:
        errors = self.model.out_of_bag.errors(len(self.model.all_rounds))
        if np.isnan(errors).all():
            return nothing_to_show("No object is out of the bag.")
        alone, together = errors.T
        steps = np.arange(1, len(errors) + 1)
        name = "error" if self.sample.classes else "squared error"
        figure = curves(steps, [("all", "accent", together), ("each", "muted", alone)], "members", name)
        known = np.flatnonzero(np.isfinite(alone[: self.step]))
        places = xy(steps[known], alone[known])
        marks = [
            Line(xy(self.step, figure.window[2:]), "muted"),
            Dots(places, "muted", 0.6, size=4),
            Line(xy(steps, together), "accent", width=2),
        ]
        spots = Spots("part", places, known)
        return replace(
            figure, marks=marks, caption="A dot is one member's error, and the line is that of all so far", spots=spots
        )

    def _member_list(self, focus: Focus) -> Listing:
        alone, _ = self.model.out_of_bag.errors(self.step).T
        return self.listing(("Out of bag", "Member"), lambda t: (self._error_text(alone[t]), self._name(t)))
