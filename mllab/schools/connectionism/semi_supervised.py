"""Semi-supervised learning: unlabelled objects push the boundary into the gaps between them.

    Q = (1/ℓ)·Σᵢ L(Mᵢ) + λ·Q_U + τ‖w‖² → min          w ← w − h·∇Q
    Q_U = (1/|U|)·Σ L_U(d(x)) + β·D                   over the unlabelled objects U
    d is the winning score's lead, and D is how far the classes' shares of U stray

The labels say which side is which. An unlabelled object costs most on the boundary, so the boundary moves to where
there are few. Giving every object to one class would also empty it, and D prevents that. Q is not convex, so λ grows
from zero, and the labels speak first. Where the classes have no gap between them, unlabelled objects gain nothing.

The bell is the default L_U. The hat pushes as hard at any small lead, so it mostly confirms the first guess. D allows
each share a standard error, since a tighter hold would force the chance imbalance of a few labels on the rest. The
lecture sums L_U over all the objects; here it is a mean over U.

    λ  unlabelled_weight      β  balance      L_U  unlabelled_loss      U  data.unlabelled, (|U|, features)

With the hinge and the hat this is the transductive SVM of Vapnik (1998) and Joachims (1999). Chapelle and Zien (2005)
trained it by gradient, with a bell.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from mllab.base.parameters import LOSS, OPTIMISER, Auto, choice, real
from mllab.criteria.risk import output_count
from mllab.criteria.unlabelled import UNLABELLED_LOSSES, UnlabelledRisk
from mllab.data.sample import Sample
from mllab.optimisers.problem import ANSWERED, UNLABELLED, Term
from mllab.schools.common.descent_settings import batch_field, rate_field, steps_field
from mllab.schools.connectionism.compared_model import ComparedModel
from mllab.schools.connectionism.partly_labelled import PartlyLabelledSettings, every_object


@dataclass(frozen=True, kw_only=True)
class SemiSupervised(PartlyLabelledSettings):
    id = "semi_supervised"
    name = "Semi-supervised"
    idea = "Fit the few labels, and keep the boundary away from unlabelled objects."
    place = 4
    showcase = "moons"
    showcase_labelled = 0.05
    loosened: ClassVar = {"tau": 0.0}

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

    def unlabelled_risk(self, data: Sample) -> UnlabelledRisk:
        """Each class's share of U may stray by a standard error from its share of the labels."""
        shares = data.prior[-output_count(data.outputs) :]
        standard_errors = np.sqrt(shares * (1 - shares) / len(data))
        return UnlabelledRisk(UNLABELLED_LOSSES[self.unlabelled_loss].code, self.balance, shares, standard_errors)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["SemiSupervisedModel"]:
        X = every_object(data)
        labelled = Term(ANSWERED, 0, len(data))
        plain_features = self.feature_map(data, data.X)
        labels_only = self.problem(plain_features.apply(data.X), data.y, data.outputs, labelled)
        features = plain_features
        problem = labels_only
        if len(data.unlabelled):
            features = self.feature_map(data, X)
            y = np.pad(data.y, (0, len(data.unlabelled)))
            unlabelled = Term(UNLABELLED, len(data), len(X), self.unlabelled_weight, round(self.warm_up * self.steps))
            problem = self.problem(features.apply(X), y, data.outputs, labelled, unlabelled)
            problem = replace(problem, unlabelled_risk=self.unlabelled_risk(data))
        for trail, plain in self.side_by_side(data, problem, labels_only, self.steps, rng):
            yield SemiSupervisedModel(
                data, trail.last_step, problem, trail, features, plain, plain_features, np.arange(len(X))
            )


@dataclass(frozen=True, eq=False)
class SemiSupervisedModel(ComparedModel):
    """Its plain run knows the labelled objects alone."""
