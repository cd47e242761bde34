"""`semi_supervised` and `pu` share these parameters, and each runs beside a plain criterion for comparison.

A step draws `batch` objects for each term of the criterion. The plain run has the same settings, and is shown at the
same step as a dashed boundary. With unlabelled objects, neither method gives probabilities.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.errors import InputError
from mllab.base.parameters import Auto, choice, real, whole
from mllab.criteria.centres import CentredFeatures
from mllab.criteria.features import MOST_FEATURES, FeatureMap
from mllab.criteria.regularisers import L2
from mllab.criteria.risk import output_count
from mllab.data.sample import Sample
from mllab.optimisers.descent import Trail
from mllab.optimisers.joint_problem import JointProblem
from mllab.optimisers.problem import Term
from mllab.schools.common.descent_settings import (
    GRADIENT_OPTIMISERS,
    DescentSettings,
    LossSettings,
    optimiser_field,
    tau_field,
)

_MOST_NUMBERS = 30_000_000


def centres_field(default: object) -> Any:
    help = "How many objects carry a radial feature. More make each narrower. Auto is 12 for each class."
    return whole(
        "Centres",
        default,
        (2, 200),
        help,
        log=True,
        most=MOST_FEATURES,
        or_auto=True,
        when=lambda method: method.is_radial,
    )


def every_object(data: Sample) -> Floats:
    """Stack the labelled objects, then the unlabelled."""
    return np.vstack([data.X, data.unlabelled.reshape(-1, data.features)])


@dataclass(frozen=True, kw_only=True)
class PartlyLabelledSettings(LossSettings, DescentSettings):
    school = "connectionism"
    uses_unlabelled = True

    features: str = choice(
        "Features",
        "radial",
        {"radial": "Radial", "polynomial": "Polynomial"},
        "What the model is linear in. Radial features are bumps on objects spread over the data, labelled or not.",
    )
    centres: int | Auto = centres_field(100)
    overlap: float = real(
        "Overlap",
        0.8,
        (0.3, 3),
        "A bump's width, against the spacing of the centres.",
        log=True,
        simplifies=True,
        when=lambda method: method.is_radial,
        rare=True,
    )
    degree: int = whole(
        "Degree", 1, (1, 8), "Degree 1 gives a straight boundary.", most=30, when=lambda method: not method.is_radial
    )
    tau: float = tau_field(1e-3)
    optimiser: str = optimiser_field("adam", GRADIENT_OPTIMISERS)

    @property
    def is_radial(self) -> bool:
        return self.features == "radial"

    @property
    def capacity(self) -> str:
        return "centres" if self.is_radial else "degree"

    def automatic(self, name: str, data: Sample) -> float:
        return 12 * data.outputs if name == "centres" else super().automatic(name, data)

    def feature_map(self, data: Sample, X: Floats) -> FeatureMap:
        """Its centres, width and scaling come from the objects X alone."""
        if self.is_radial:
            features: FeatureMap = CentredFeatures.covering(X, self.settled("centres", data), self.overlap)
        else:
            features = FeatureMap.fitted("polynomial", self.degree, X).near_origin(X)
        if len(X) * len(features.terms) > _MOST_NUMBERS:
            raise InputError(f"So many objects and features do not fit in memory. Lower the {self.capacity}.")
        return features

    def problem(self, inputs: Floats, y: Ints, classes: int, *terms: Term) -> JointProblem:
        # Radial features sum to one. An intercept would add nothing, but would hand unlabelled regions to one class.
        intercept = not self.is_radial
        sizes = (inputs.shape[1], output_count(classes))
        return JointProblem(inputs, y, self.risk(classes), sizes, L2, self.tau, intercept=intercept, parts=terms)

    def side_by_side(
        self, data: Sample, problem: JointProblem, plain: JointProblem, steps: int, rng: np.random.Generator
    ) -> Iterator[tuple[Trail, Trail | None]]:
        """Yield the run, and the same on the plain criterion, if that differs. The plain one is never behind."""
        descent = self.descent(data, problem, rng)
        plain_descent = replace(descent, problem=plain, batch=self.batch_size(data, plain.objects))
        differs = plain.terms != problem.terms
        others = plain_descent.trails(self.starting_weights(plain), steps) if differs else iter(())
        other = next(others, None)
        for trail in descent.trails(self.starting_weights(problem), steps):
            while other and other.last_step < trail.last_step and (longer := next(others, None)):
                other = longer
            yield trail, other
