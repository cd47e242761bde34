"""Semi-supervised learning: labels say which side is which, and unlabelled objects push the boundary into the gaps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import LOSS, OPTIMISER, Auto, choice, real
from mllab.base.scores import winners_and_leads
from mllab.base.words import counted, number, percent
from mllab.criteria.risk import as_outputs, output_count
from mllab.criteria.unlabelled import UNLABELLED_LOSSES, UnlabelledRisk
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus
from mllab.figures.marks import Bounds, Ink
from mllab.model.view import Card, OwnPanels
from mllab.optimisers.problem import ANSWERED, UNLABELLED, Term
from mllab.schools.common.descent_settings import batch_field, rate_field, steps_field
from mllab.schools.common.drawings import curves
from mllab.schools.common.remarks import sentences
from mllab.schools.connectionism.compared_model import PLAIN_INK, ComparedModel
from mllab.schools.connectionism.partly_labelled import HOW_TO_UNLABEL, PartlyLabelledSettings, every_object
from mllab.schools.connectionism.terms_figure import terms_figure


@dataclass(frozen=True, kw_only=True)
class SemiSupervised(PartlyLabelledSettings):
    id = "semi_supervised"
    name = "Semi-supervised"
    idea = "Fit the few labels, and keep the boundary away from unlabelled objects."
    place = 4

    unlabelled_weight: float = real(
        "Unlabelled weight",
        5.0,
        (0.01, 30),
        "The weight of the unlabelled objects' loss against the labelled ones'.",
        log=True,
        limits=(0, 1e6),
        symbol="λ",
        part=LOSS,
    )
    unlabelled_loss: str = choice(
        "Unlabelled loss",
        "bell",
        {key: loss.name for key, loss in UNLABELLED_LOSSES.items()},
        "What it costs to lie near the boundary. The hat, with the hinge loss, makes a transductive SVM.",
        part=LOSS,
    )
    balance: float = real(
        "Balance",
        3.0,
        (0, 20),
        "How firmly a class's share of the unlabelled objects is held within a standard error of its share of labels.",
        limits=(0, 1e6),
        symbol="β",
        part=LOSS,
        rare=True,
    )
    rate: float = rate_field(0.2)
    batch: int | Auto = batch_field(128, "Labelled objects drawn at random for each step, and as many unlabelled.")
    steps: int = steps_field(300)
    warm_up: float = real(
        "Warm-up",
        0.7,
        (0, 1),
        "The share of the steps over which λ grows from zero, so that the labels speak first.",
        part=OPTIMISER,
        rare=True,
    )

    def card(self, classes: int) -> Card:
        mean_loss, definition = self.risk_formula(classes)
        unsure = UNLABELLED_LOSSES[self.unlabelled_loss].of("g(x)" if classes == 2 else "d(x)")
        total = rf"Q={mean_loss}+\lambda Q_U+\tau{{‖w‖}}^2\to\min_w"
        unlabelled = rf"Q_U=\frac{{1}}{{|U|}}\sum_{{x\in U}}{unsure}"
        notes = ["U is the unlabelled objects."]
        if classes > 2:
            notes.append("d is the best score's lead over the next.")
        if self.balance:
            unlabelled += r"+\beta D"
            notes.append(
                "D squares how far a class's mean probability on U strays beyond a standard error from its share of "
                "the labels" + (", and sums over the classes." if classes > 2 else ".")
            )
        if warm_up := round(self.warm_up * self.steps):
            notes.append(f"λ grows evenly over {counted(warm_up, 'step')}.")
        lines = (total, rf"{unlabelled},\;{definition}", self.step_formula())
        note = sentences(*notes, self.feature_note, self.step_note(), "The optimum found is local.")
        return Card(self.find(classes), lines, note)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["SemiSupervisedModel"]:
        X = every_object(data)
        labelled = Term(ANSWERED, 0, len(data))
        features = plain_features = self.feature_map(data, data.X)
        problem = labels_only = self.problem(plain_features.apply(data.X), data.y, data.outputs, labelled)
        if len(data.unlabelled):
            features = self.feature_map(data, X)
            y = np.pad(data.y, (0, len(data.unlabelled)))
            shares = data.prior[-output_count(data.outputs) :]
            standard_errors = np.sqrt(shares * (1 - shares) / len(data))
            risk = UnlabelledRisk(UNLABELLED_LOSSES[self.unlabelled_loss].code, self.balance, shares, standard_errors)
            unlabelled = Term(UNLABELLED, len(data), len(X), self.unlabelled_weight, round(self.warm_up * self.steps))
            problem = self.problem(features.apply(X), y, data.outputs, labelled, unlabelled)
            problem = replace(problem, unlabelled_risk=risk)
        for trail, plain in self.side_by_side(data, problem, labels_only, self.steps, rng):
            yield SemiSupervisedModel(
                data, trail.last_step, problem, trail, features, plain, plain_features, np.arange(len(X))
            )


@dataclass(frozen=True, eq=False)
class SemiSupervisedModel(ComparedModel):
    own_name, plain_name = "with unlabelled", "labels only"

    def describe_step(self) -> str:
        if not self.plain:
            return f"There are no unlabelled objects, so the labels alone decide. {HOW_TO_UNLABEL}"
        if not self.step:
            return f"The start: {len(self.sample):,} labelled objects, {len(self.sample.unlabelled):,} unlabelled."
        assert self.trail.descent
        weight = self.trail.descent.term_weights(self.step - 1, self.step)[0, 1]
        labelled, unlabelled = (
            number(float(self.problem.term_loss(term, self.weights))) for term in self.problem.terms
        )
        pulling, pushing = map(len, self.drawn())
        push = f"{pushing:,} unlabelled push the boundary away" if weight else "the unlabelled do not push"
        taken = f"{pulling:,} labelled objects pull on w, and {push}"
        return f"{taken} (λ = {number(weight)}). Their losses are {labelled} and {unlabelled}."

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        own, cost = super().explain(x, window), self.problem.unlabelled.losses(as_outputs(self.scores(x[None])))[0]
        return replace(own, lines=[*own.lines, f"An unlabelled object here would cost {number(cost)}."])

    def panels(self) -> OwnPanels:
        return {"Unlabelled scores": self._score_figure, "Two losses": self._terms_figure} if self.plain else {}

    def _score_figure(self, focus: Focus) -> Figure:
        """The unlabelled loss digs a valley at zero into this histogram."""
        assert self.plain
        inputs, two = self.problem.X[len(self.sample) :], self.sample.outputs == 2
        final = self.trail.weights_at(self.trail.last_step)
        now, at_last = self.scores_of(np.array([self.weights, final]), inputs)
        scores = np.array([now, self.plain.scores(self.sample.unlabelled), at_last])
        values = as_outputs(scores)[..., 0] if two else winners_and_leads(scores)[1]
        reach = np.ceil(np.abs(values).max()) or 1.0
        edges = np.linspace(-reach * two, reach, 26)
        own, plain = (np.histogram(each, edges)[0].astype(np.float64) for each in values[:2])
        named: list[tuple[str, Ink, Floats]] = [(self.plain_name, PLAIN_INK, plain), (self.own_name, "ink", own)]
        figure = curves((edges[1:] + edges[:-1]) / 2, named, "g(x)" if two else "lead d(x)", "objects", now=0.0)
        near, were_near = (np.abs(values[:2]) < 1).mean(axis=1)
        return replace(figure, caption=f"Within 1 of zero: {percent(near)}, against {percent(were_near)}")

    def _terms_figure(self, focus: Focus) -> Figure:
        return terms_figure(self.problem, self.trail, self.step, ("labelled", "unlabelled"))
