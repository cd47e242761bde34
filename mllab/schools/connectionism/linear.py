"""A linear model: choose a loss and a regulariser, and minimise their sum.

    g(x) = w₀ + Σⱼ wⱼ·fⱼ(x)        margin M = y·g(x), or residual ε = g(x) − y
    Q(w) = (1/ℓ)·Σᵢ L(xᵢ) + τ·R(w) → min
    by gradient:  w ← w − h·∇Q     by Newton:  w ← w − (∇²Q)⁻¹·∇Q

Least squares, ridge, the lasso, logistic regression and the linear SVM differ only in L and R. The intercept w₀ is
never penalised. A penalty with a kink takes a proximal step after the gradient's, which gives exact zeros. Training
starts from zero weights, but a regression answers the mean of y. Batches are drawn with replacement.

Where L is −ln p(y | x) up to constants, the least Q is the greatest likelihood: p is Gaussian for the quadratic loss,
Bernoulli's for the logistic, and Poisson's for counts. These are generalised linear models. A count's mean is exp g(x).

τ is 0 for values by default, so the default regression is plain least squares. The logistic and softmax losses are
in bits, and L2 is ‖w‖² with no ½. Chebyshev's polynomials span the same functions as plain powers. High powers are
small and nearly alike, so gradient steps learn them slowly and a penalty holds them back; Chebyshev's are not.

    w  weights, or as (1 + features, outputs) `matrix`      f(xᵢ)  problem.X, (objects, features)
    L  problem.risk      R  problem.regulariser      τ  tau      h  rate

Least squares is from Legendre (1805), ridge from Hoerl and Kennard (1970), and the lasso from Tibshirani (1996).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.grid_terms import GridTerms
from mllab.base.parameters import PENALTY, Option, choice, real, switch, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.base.words import number
from mllab.criteria.features import FeatureMap
from mllab.criteria.regularisers import REGULARISERS
from mllab.criteria.risk import COUNT, as_scores, output_count
from mllab.data.sample import Sample
from mllab.optimisers.descent import Trail
from mllab.optimisers.newton import Newton
from mllab.optimisers.problem import Problem
from mllab.schools.common.descent_settings import (
    GRADIENT_OPTIMISERS,
    DescentSettings,
    LossSettings,
    loss_field,
    optimiser_field,
    steps_field,
    tau_field,
)
from mllab.schools.common.weighted_model import WeightedModel

_MOST_NEWTON_STEPS = 50
_LARGEST_COUNT = 1e15


@dataclass(frozen=True, kw_only=True)
class Linear(LossSettings, DescentSettings):
    id = "linear"
    name = "Linear model"
    idea = "Minimise a loss plus a penalty."
    school = "connectionism"
    place = 2
    showcase = "blobs"
    loosened: ClassVar = {"tau": 0.0, "optimiser": "exact"}
    tasks = (CLASSIFY, REGRESS)
    class_weighted = "loss"

    loss: str = loss_field(poisson=Option("Poisson", REGRESS))
    features: str = choice(
        "Features",
        "polynomial",
        {"raw": "Raw", "polynomial": "Polynomial", "chebyshev": "Chebyshev", "radial": "Radial", "sine": "Sine"},
        "What the model is linear in. Orthogonal (Chebyshev) polynomials span the same functions as plain powers, "
        "and gradient steps learn them far faster. Of degree 1, both are the raw features.",
    )
    degree: int = whole(
        "Degree",
        1,
        (1, 15),
        "The highest power or frequency; for radial features, one less than the centres along an axis.",
        most=30,
        when=lambda method: method.features != "raw",
    )
    regulariser: str = choice(
        "Regulariser",
        "l2",
        {key: each.name for key, each in REGULARISERS.items()},
        "The penalty on the weights.",
        part=PENALTY,
    )
    tau: float = tau_field({CLASSIFY: 1e-4, REGRESS: 0.0}, when=lambda method: method.regulariser != "none")
    mu: float = real(
        "Selectivity",
        1.0,
        (0.01, 100),
        "How strongly small weights are pushed to zero.",
        log=True,
        limits=(1e-9, 1e9),
        symbol="μ",
        part=PENALTY,
        when=lambda method: REGULARISERS[method.regulariser].selective,
    )
    optimiser: str = optimiser_field("exact", {**GRADIENT_OPTIMISERS, "newton": "Newton", "exact": "Exact"})
    steps: int = steps_field(1000)
    intercept: bool = switch("Intercept", True, "Whether there is a free term w₀. It is never penalised.", rare=True)

    def conflict(self) -> str:
        if self.optimiser == "newton":
            for part in (self.chosen_loss, REGULARISERS[self.regulariser]):
                if part.kinked:
                    return f"Newton's method needs second derivatives, and {part.name} has a kink. Use exact."
            if self.task == CLASSIFY and self.multiclass == "worst_rival":
                return "Newton's method needs second derivatives, and the worst rival has a kink. Use exact."
        return super().conflict()

    @property
    def capacity(self) -> str:
        return "degree" if self.features != "raw" else "tau" if self.regulariser != "none" else "features"

    def vc_dimension(self, data: Sample) -> int:
        return len(FeatureMap.fitted(self.features, self.degree, data.X).terms) + self.intercept

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["LinearModel"]:
        if self.loss == "poisson":
            _require_counts(data)
        features = FeatureMap.fitted(self.features, self.degree, data.X)
        tau = 0.0 if self.regulariser == "none" else self.tau
        if features.kind == "raw" and (tau or self.optimiser in GRADIENT_OPTIMISERS):
            data.require_moderate_scale()
        problem = Problem(
            features.apply(data.X),
            data.y,
            self.risk(len(data.classes)),
            sizes=(len(features.terms), output_count(data.outputs)),
            regulariser=REGULARISERS[self.regulariser].code,
            tau=tau,
            mu=self.mu,
            intercept=self.intercept,
            class_weights=data.class_weights,
        )
        start = self.starting_weights(problem)
        if self.optimiser in GRADIENT_OPTIMISERS:
            trails = self.descend(data, problem, start, self.steps, rng)
        else:
            newton = Newton(problem)
            iterates = newton.solve(start) if self.optimiser == "exact" else newton.steps(start, _MOST_NEWTON_STEPS)
            trails = Trail.growing(start, iterates)
        for trail in trails:
            yield LinearModel(data, trail.last_step, problem, trail, features)


def _require_counts(data: Sample) -> None:
    """Amounts that are not whole, such as rates, will do too."""
    if (strays := np.flatnonzero((data.y < 0) | (data.y > _LARGEST_COUNT))).size:
        raise InputError(
            f"Poisson's loss is for counts, from 0 to 10¹⁵, but {data.name_of(strays[0])} has y = "
            f"{number(data.y[strays[0]])}. Choose another loss, or find the Counts problem among the methods."
        )


@dataclass(frozen=True, eq=False)
class LinearModel(WeightedModel):
    features: FeatureMap

    @property
    def matrix(self) -> Floats:
        """The shape is (1 + features, outputs), with the intercepts first."""
        return self.weights.reshape(-1, self.problem.sizes[1])

    def inputs(self, X: Floats) -> Floats:
        return self.features.apply(X)

    def grid_terms(self, xs: Floats, ys: Floats) -> GridTerms | None:
        if self.features.kind != "raw" or self.risk.form == COUNT:
            return None
        intercepts, x_weights, y_weights = as_scores(self.matrix, len(self.sample.classes))[..., None]
        return GridTerms.added(intercepts + y_weights * ys, x_weights * xs)

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        return self.risk.unlinked(self.features.on_grid(as_scores(self.matrix, len(self.sample.classes)), xs, ys))
