"""Learning from positive and unlabelled objects: the unlabelled count as negative, but known positives weigh more."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import AUTO, LOSS, Auto, choice, real
from mllab.base.words import class_name, counted, number, percent
from mllab.data.sample import Sample
from mllab.figures.figure import Figure, Focus
from mllab.figures.marks import Bounds, Dots, Ink, Mark
from mllab.model.view import Card, OwnPanels
from mllab.optimisers.problem import ANSWERED, Term
from mllab.schools.common.descent_settings import batch_field, rate_field, schedule_field, steps_field
from mllab.schools.common.drawings import curves
from mllab.schools.common.remarks import sentences
from mllab.schools.connectionism.compared_model import PLAIN_INK, ComparedModel
from mllab.schools.connectionism.partly_labelled import (
    HOW_TO_UNLABEL,
    PartlyLabelledSettings,
    centres_field,
    every_object,
)


@dataclass(frozen=True, kw_only=True)
class PositiveUnlabelled(PartlyLabelledSettings):
    id = "pu"
    name = "Positive and unlabelled"
    idea = "Treat unlabelled objects as negative, and weigh the known positives far more."
    place = 5
    takes_one_class = True

    centres: int | Auto = centres_field(AUTO)
    positive_weight: float | Auto = real(
        "Positive weight",
        AUTO,
        (1, 300),
        "What a known positive counts for, against 1 for any other object. Auto makes up for the hidden positives.",
        log=True,
        limits=(1e-6, 1e9),
        symbol="C₊",
        part=LOSS,
    )
    hidden_share: float = real(
        "Hidden positives",
        0.5,
        (0, 1),
        "Your guess at the share of the unlabelled objects that are positive. The data cannot tell.",
        symbol="π",
        part=LOSS,
        when=lambda method: method.positive_weight == AUTO,
    )
    negative: str = choice(
        "Negative class",
        "first",
        {"first": "First", "last": "Last"},
        "The class that unlabelled objects count as, if every class has labels. Otherwise it is the one without.",
        part=LOSS,
        rare=True,
    )
    rate: float = rate_field(0.15)
    batch: int | Auto = batch_field(32, "Negative sampling: a step draws this many positives, and as many others.")
    schedule: str = schedule_field("inverse")
    steps: int = steps_field(300)

    def negative_class(self, data: Sample) -> int:
        if not data.prior.all():
            return int(data.prior.argmin())
        return 0 if self.negative == "first" else data.outputs - 1

    def automatic(self, name: str, data: Sample) -> float:
        if name != "positive_weight":
            return super().automatic(name, data)
        # If a share c of the positives is known, the boundary P(positive | x) = ½ needs C₊ = (2 − c) / c.
        known, hidden = np.count_nonzero(data.y != self.negative_class(data)), self.hidden_share * len(data.unlabelled)
        return float(1 + 2 * hidden / known)

    def card(self, classes: int) -> Card:
        total = r"Q=\frac{1}{C}(C_+\sum_{i\in P}L_i+C_-\sum_{i\notin P}L_i)+\tau{‖w‖}^2\to\min_w"
        loss, definition = self.loss_formula(classes)
        note = "P is the known positives. All others count as negative, with C₋ = 1. C is the total weight."
        if classes > 2:
            note += f" Every class but the {self.negative} is positive."
        lines = (total, rf"L_i={loss},\;{definition}", self.step_formula())
        return Card(self.find(classes), lines, sentences(note, self.feature_note, self.step_note()))

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["PositiveUnlabelledModel"]:
        X = every_object(data)
        features = self.feature_map(data, X)
        negative = self.negative_class(data)
        y = np.pad(data.y, (0, len(data.unlabelled)), constant_values=negative)
        order, known = np.argsort(y == negative, kind="stable"), int(np.count_nonzero(y != negative))

        def terms(positive_weight: float) -> tuple[Term, Term]:
            share = positive_weight * known / (positive_weight * known + len(y) - known)
            return Term(ANSWERED, 0, known, share), Term(ANSWERED, known, len(y), 1 - share)

        weight = self.settled("positive_weight", data)
        problem = self.problem(features.apply(X[order]), y[order], data.outputs, *terms(weight))
        for trail, plain in self.side_by_side(data, problem, replace(problem, parts=terms(1.0)), self.steps, rng):
            yield PositiveUnlabelledModel(
                data, trail.last_step, problem, trail, features, plain, features, order, negative, weight
            )


@dataclass(frozen=True, eq=False)
class PositiveUnlabelledModel(ComparedModel):
    negative: int
    positive_weight: float

    own_name, plain_name = "weighted", "unweighted"

    @property
    def has_probabilities(self) -> bool:
        return not len(self.sample.unlabelled) and super().has_probabilities

    def _shares_found(self, weights: Floats, inputs: Floats) -> Floats:
        """The share of these objects that each row of weights calls positive."""
        return np.asarray((self.scores_of(weights, inputs).argmax(axis=-1) != self.negative).mean(axis=-1))

    @property
    def _unlabelled_inputs(self) -> Floats:
        return self.problem.X[self.problem.objects - len(self.sample.unlabelled) :]

    @property
    def _samples_negatives(self) -> bool:
        term = self.problem.terms[1]
        return len(self.drawn()[1]) < term.stop - term.first

    def describe_step(self) -> str:
        if not len(self.sample.unlabelled):
            return f"There are no unlabelled objects, so every negative is a known one. {HOW_TO_UNLABEL}"
        negative = class_name(self.sample.classes[self.negative])
        weight = number(self.positive_weight)
        if not self.step:
            return (
                f"The start: every unlabelled object counts as {negative}, and each known positive as {weight} objects."
            )
        positives, others = map(len, self.drawn())
        taken = counted(others, "ringed object" if self._samples_negatives else "object")
        found = percent(float(self._shares_found(self.weights, self._unlabelled_inputs)))
        return (
            f"{counted(positives, 'positive')} (C₊ = {weight}) and {taken} taken as {negative} "
            f"move w. Now {found} of the unlabelled come out positive."
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        """With a ring of the negative class's colour on each object that was sampled as one."""
        if not (self.step and self._samples_negatives):
            return super().marks(window)
        sampled = every_object(self.sample)[self.drawn()[1]]
        return [Dots(sampled, self.negative, size=14, filled=False), *super().marks(window)]

    def panels(self) -> OwnPanels:
        return {"Positives found": self._found_figure} if len(self.sample.unlabelled) else {}

    def _found_figure(self, focus: Focus) -> Figure:
        steps, path = self.trail.sketch()
        unlabelled = self._unlabelled_inputs
        named: list[tuple[str, Ink, Floats]] = [(self.own_name, "ink", self._shares_found(path, unlabelled))]
        if self.plain_trail:
            plain = self._shares_found(self.plain_trail.weights_along(steps), unlabelled)
            named.append((self.plain_name, PLAIN_INK, plain))
        known = self._shares_found(self.weights, self.problem.X[: self.problem.terms[0].stop])
        figure = curves(steps, named, "step", "positive", self.step)
        return replace(figure, caption=f"Of the unlabelled; of the known, {percent(float(known))}")
