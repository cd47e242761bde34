"""How semi-supervised learning is shown: the two losses, and the valley among the unlabelled objects' scores."""

from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.scores import winners_and_leads
from mllab.base.words import counted, number, percent
from mllab.criteria.risk import as_outputs
from mllab.criteria.unlabelled import UNLABELLED_LOSSES
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus
from mllab.figures.marks import Bounds, Ink
from mllab.model.view import Card, Functions, OwnPanels, shows
from mllab.optimisers.gradient_loop import add_loss_gradient, add_unlabelled_gradient
from mllab.schools.common.descent_settings_view import (
    loss_function,
    risk_formula,
    step_formula,
    step_note,
    update_functions,
)
from mllab.schools.common.drawings import curves
from mllab.schools.common.remarks import sentences
from mllab.schools.connectionism.compared_model_view import PLAIN_INK, ComparedModelView
from mllab.schools.connectionism.partly_labelled_view import PartlyLabelledView, unlabelled_hint
from mllab.schools.connectionism.semi_supervised import SemiSupervised, SemiSupervisedModel
from mllab.schools.connectionism.terms_figure import terms_figure


@shows(SemiSupervised)
class SemiSupervisedView(PartlyLabelledView[SemiSupervised]):
    def card(self, classes: int) -> Card:
        method = self.method
        mean_loss, definition = risk_formula(method, classes)
        unsure = UNLABELLED_LOSSES[method.unlabelled_loss].of("g(x)" if classes == 2 else "d(x)")
        total = rf"Q={mean_loss}+\lambda Q_U+\tau{{‖w‖}}^2\to\min_w"
        unlabelled = rf"Q_U=\frac{{1}}{{|U|}}\sum_{{x\in U}}{unsure}"
        notes = ["U is the unlabelled objects."]
        if classes > 2:
            notes.append("d is the best score's lead over the next.")
        if method.balance:
            unlabelled += r"+\beta D"
            notes.append(
                "D keeps one class from taking all of U. It is the squared gap, beyond a standard error, between a "
                "class's mean probability on U and its share of the labels"
                + (", summed over the classes." if classes > 2 else ".")
            )
        if warm_up := round(method.warm_up * method.steps):
            notes.append(f"λ grows evenly over {counted(warm_up, 'step')}.")
        lines = (total, rf"{unlabelled},\;{definition}", step_formula(method))
        note = sentences(*notes, self.feature_note, step_note(method), "The optimum found is local.")
        return Card(self.find(classes), lines, note)

    def code(self, data: Sample) -> Functions:
        method = self.method
        if not len(data.unlabelled):
            return add_loss_gradient, loss_function(method, len(data.classes)), *update_functions(method)
        unlabelled_loss = UNLABELLED_LOSSES[method.unlabelled_loss].function
        return add_loss_gradient, add_unlabelled_gradient, unlabelled_loss, *update_functions(method)


@shows(SemiSupervisedModel)
class SemiSupervisedModelView(ComparedModelView[SemiSupervisedModel]):
    own_name = "with unlabelled"
    plain_name = "labels only"
    opening_panels = ("Unlabelled scores", "Two losses", "Worked step", "Loss")

    def step_hint(self) -> str:
        return unlabelled_hint(self.sample)

    def describe_step(self) -> str:
        if not self.model.plain:
            return "There are no unlabelled objects, so the labels alone decide."
        if not self.step:
            return f"The start: {len(self.sample):,} labelled objects, {len(self.sample.unlabelled):,} unlabelled."
        assert self.model.trail.descent
        weight = self.model.trail.descent.term_weights(self.step - 1, self.step)[0, 1]
        labelled, unlabelled = (
            number(float(self.model.problem.term_loss(term, self.model.weights))) for term in self.model.problem.terms
        )
        pulling, pushing = map(len, self.drawn())
        push = f"{pushing:,} unlabelled push the boundary away" if weight else "the unlabelled do not push"
        taken = f"{pulling:,} labelled objects pull on w, and {push}"
        return f"{taken} (λ = {number(weight)}). Their losses are {labelled} and {unlabelled}."

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        own = super().explain(x, window)
        cost = self.model.problem.unlabelled.losses(as_outputs(self.model.scores(x[None])))[0]
        return replace(own, lines=[*own.lines, f"An unlabelled object here would cost {number(cost)}."])

    def panels(self) -> OwnPanels:
        return {"Unlabelled scores": self._score_figure, "Two losses": self._terms_figure} if self.model.plain else {}

    def _score_figure(self, focus: Focus) -> Figure:
        """The unlabelled loss digs a valley at zero into this histogram."""
        assert self.model.plain
        inputs = self.model.problem.X[len(self.sample) :]
        two = self.sample.outputs == 2
        final = self.model.trail.weights_at(self.model.trail.last_step)
        now, at_last = self.model.scores_of(np.array([self.model.weights, final]), inputs)
        scores = np.array([now, self.model.plain.scores(self.sample.unlabelled), at_last])
        values = as_outputs(scores)[..., 0] if two else winners_and_leads(scores)[1]
        reach = np.ceil(np.abs(values).max()) or 1.0
        edges = np.linspace(-reach if two else 0.0, reach, 26)
        own, plain = (np.histogram(each, edges)[0].astype(np.float64) for each in values[:2])
        named: list[tuple[str, Ink, Floats]] = [(self.plain_name, PLAIN_INK, plain), (self.own_name, "ink", own)]
        figure = curves((edges[1:] + edges[:-1]) / 2, named, "g(x)" if two else "lead d(x)", "objects", now=0.0)
        near, were_near = (np.abs(values[:2]) < 1).mean(axis=1)
        return replace(figure, caption=f"Near the boundary: {percent(near)}; by labels only, {percent(were_near)}")

    def _terms_figure(self, focus: Focus) -> Figure:
        return terms_figure(self.model.problem, self.model.trail, self.step, ("labelled", "unlabelled"))
