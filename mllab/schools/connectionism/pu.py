"""Positive and unlabelled objects: the unlabelled count as negative, but positives weigh more.

    Q = (C₊·Σ Lᵢ over the known positives P + Σ Lᵢ over all others) / C + τ‖w‖² → min
    C₊ = 1 + 2·π·|U| / |P|        if a share π of the unlabelled objects U is positive
    w ← w − h·∇Q                  on a batch of positives and as many others

Some of the unlabelled objects are hidden positives, and they drag the boundary towards the known ones. If a share c
of all positives is known, the weight C₊ = (2 − c) / c puts it back where P(positive | x) = ½. The data cannot tell π,
so it is the user's guess. The known positives must be a random sample of all. C is the total weight.

The negative class is the one without labels or, if all have some, that chosen by `negative`; all others are positive.
C₊ and C₋ = 1 weigh single objects, as in the biased SVM, whereas the lecture divides each by its group's size.

    C₊  positive_weight      π  hidden_share      |P|  known      U  data.unlabelled, (|U|, features)

The unequal weights are from Liu and others (2003), and the part played by c from Elkan and Noto (2008).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from mllab.base.parameters import AUTO, LOSS, Auto, choice, real
from mllab.data.sample import Sample
from mllab.optimisers.problem import ANSWERED, Term
from mllab.schools.common.descent_settings import batch_field, rate_field, schedule_field, steps_field
from mllab.schools.connectionism.compared_model import ComparedModel
from mllab.schools.connectionism.partly_labelled import PartlyLabelledSettings, centres_field, every_object


def balancing_weight(known: int, hidden: float) -> float:
    """The known positives cancel the hidden ones among the negatives, and then stand for them."""
    return 1 + 2 * hidden / known


def weighted_terms(known: int, objects: int, positive_weight: float) -> tuple[Term, Term]:
    """Split Q into two mean losses, each with its share of the total weight."""
    share = positive_weight * known / (positive_weight * known + objects - known)
    positives = Term(ANSWERED, first=0, stop=known, weight=share)
    others = Term(ANSWERED, first=known, stop=objects, weight=1 - share)
    return positives, others


@dataclass(frozen=True, kw_only=True)
class PositiveUnlabelled(PartlyLabelledSettings):
    id = "pu"
    name = "Positive and unlabelled"
    idea = "Treat unlabelled objects as negative, and weigh the known positives far more."
    place = 5
    showcase = "moons"
    showcase_labelled = 0.2
    loosened: ClassVar = {"tau": 0.0}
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
        known = int(np.count_nonzero(data.y != self.negative_class(data)))
        return balancing_weight(known, self.hidden_share * len(data.unlabelled))

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["PositiveUnlabelledModel"]:
        X = every_object(data)
        features = self.feature_map(data, X)
        negative = self.negative_class(data)
        y = np.pad(data.y, (0, len(data.unlabelled)), constant_values=negative)
        order = np.argsort(y == negative, kind="stable")  # The known positives come first.
        known = int(np.count_nonzero(y != negative))
        weight = self.settled("positive_weight", data)
        problem = self.problem(features.apply(X[order]), y[order], data.outputs, *weighted_terms(known, len(y), weight))
        unweighted = replace(problem, parts=weighted_terms(known, len(y), 1.0))
        for trail, plain in self.side_by_side(data, problem, unweighted, self.steps, rng):
            yield PositiveUnlabelledModel(
                data, trail.last_step, problem, trail, features, plain, features, order, negative, weight
            )


@dataclass(frozen=True, eq=False)
class PositiveUnlabelledModel(ComparedModel):
    negative: int
    positive_weight: float

    @property
    def has_probabilities(self) -> bool:
        return not len(self.sample.unlabelled) and super().has_probabilities
