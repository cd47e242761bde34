"""How learning from positives is shown: the objects sampled as negative, and the hidden positives found."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import AUTO
from mllab.base.words import class_name, counted, number, percent
from mllab.data.sample import Sample
from mllab.figures.figure import Figure, Focus
from mllab.figures.marks import Bounds, Dots, Ink, Mark
from mllab.model.view import Card, Functions, OwnPanels, shows
from mllab.optimisers.gradient_loop import add_loss_gradient
from mllab.schools.common.descent_settings_view import loss_formula, step_formula, step_note, update_functions
from mllab.schools.common.drawings import curves
from mllab.schools.common.remarks import sentences
from mllab.schools.connectionism.compared_model_view import PLAIN_INK, ComparedModelView
from mllab.schools.connectionism.partly_labelled import every_object
from mllab.schools.connectionism.partly_labelled_view import PartlyLabelledView, unlabelled_hint
from mllab.schools.connectionism.pu import PositiveUnlabelled, PositiveUnlabelledModel, balancing_weight, weighted_terms


@shows(PositiveUnlabelled)
class PositiveUnlabelledView(PartlyLabelledView[PositiveUnlabelled]):
    def card(self, classes: int) -> Card:
        method = self.method
        total = r"Q=\frac{1}{C}(C_+\sum_{i\in P}L_i+C_-\sum_{i\notin P}L_i)+\tau{‖w‖}^2\to\min_w"
        loss, definition = loss_formula(method, classes)
        note = "P is the known positives, each of weight C₊. All others count as negative, with C₋ = 1. "
        note += "C is the total weight."
        if classes > 2:
            note += f" Every class but the {method.negative} is positive."
        lines = (total, rf"L_i={loss},\;{definition}", step_formula(method))
        return Card(self.find(classes), lines, sentences(note, self.feature_note, step_note(method)))

    def code(self, data: Sample) -> Functions:
        weighing = [balancing_weight] if self.method.positive_weight == AUTO else []
        return *weighing, weighted_terms, add_loss_gradient, *update_functions(self.method)


@shows(PositiveUnlabelledModel)
class PositiveUnlabelledModelView(ComparedModelView[PositiveUnlabelledModel]):
    own_name = "weighted"
    plain_name = "unweighted"
    term_names = ("known positives", "others")
    opening_panels = ("Positives found", "Worked step", "Score surface", "Loss")

    def _shares_found(self, weights: Floats, inputs: Floats) -> Floats:
        """Give the share of these objects that each row of weights calls positive."""
        return np.asarray((self.model.scores_of(weights, inputs).argmax(axis=-1) != self.model.negative).mean(axis=-1))

    @property
    def _unlabelled_inputs(self) -> Floats:
        return self.model.problem.X[self.model.problem.objects - len(self.sample.unlabelled) :]

    @property
    def _samples_negatives(self) -> bool:
        term = self.model.problem.terms[1]
        return len(self.drawn()[1]) < term.stop - term.first

    def step_hint(self) -> str:
        return unlabelled_hint(self.sample)

    def describe_step(self) -> str:
        if not len(self.sample.unlabelled):
            return "There are no unlabelled objects, so every negative is a known one."
        negative = class_name(self.sample.classes[self.model.negative])
        weight = number(self.model.positive_weight)
        if not self.step:
            return (
                f"The start: every unlabelled object counts as {negative}, and each known positive as {weight} objects."
            )
        positives, others = map(len, self.drawn())
        taken = counted(others, "ringed object" if self._samples_negatives else "object")
        found = percent(float(self._shares_found(self.model.weights, self._unlabelled_inputs)))
        return (
            f"{counted(positives, 'positive')} (C₊ = {weight}) and {taken} taken as {negative} "
            f"move w. Now {found} of the unlabelled come out positive."
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        """Ring each object that was sampled as negative, in that class's colour."""
        if not (self.step and self._samples_negatives):
            return super().marks(window)
        sampled = every_object(self.sample)[self.drawn()[1]]
        return [Dots(sampled, self.model.negative, size=14, filled=False), *super().marks(window)]

    def panels(self) -> OwnPanels:
        return {"Positives found": self._found_figure} if len(self.sample.unlabelled) else {}

    def _found_figure(self, focus: Focus) -> Figure:
        steps, path = self.model.trail.sketch()
        unlabelled = self._unlabelled_inputs
        named: list[tuple[str, Ink, Floats]] = [(self.own_name, "ink", self._shares_found(path, unlabelled))]
        if self.model.plain_trail:
            plain = self._shares_found(self.model.plain_trail.weights_along(steps), unlabelled)
            named.append((self.plain_name, PLAIN_INK, plain))
        known = self._shares_found(self.model.weights, self.model.problem.X[: self.model.problem.terms[0].stop])
        figure = curves(steps, named, "step", "positive", self.step)
        return replace(figure, caption=f"Unlabelled called positive (known positives: {percent(float(known))})")
