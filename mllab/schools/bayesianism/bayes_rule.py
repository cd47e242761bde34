"""Every generative classifier answers by Bayes' rule.

    a(x) = argmax_y λ_y·P_y·p(x | y)          P(y | x) = P_y·p(x | y) / p(x)          p(x) = Σ_y P_y·p(x | y)

If the densities are the true ones, no other rule has a smaller expected cost. The methods differ only in how they
estimate p(x | y). The costs λ move the answer, and leave the probabilities alone.

    P_y  priors (classes,)      ln λ_y  log_costs (classes,)      ln p(x | y)  class_log_densities (objects, classes)
"""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.parameters import LOSS, choice, real
from mllab.base.scores import log_loss, log_sum_exp, softmax
from mllab.data.sample import Sample
from mllab.schools.common.generative import GenerativeModel, GenerativeSettings
from mllab.schools.common.scoring import LogOdds


class PriorsAndCosts(NamedTuple):
    """Each class has a prior P, and a cost λ of missing it."""

    priors: Floats
    log_costs: Floats

    @property
    def log_factors(self) -> Floats:
        """This is ln λ_y P_y."""
        return np.log(self.priors) + self.log_costs


@dataclass(frozen=True, kw_only=True)
class BayesSettings(GenerativeSettings):
    priors: str = choice(
        "Priors",
        "sample",
        {"sample": "Class shares", "equal": "Equal"},
        "How likely each class is beforehand.",
        part=LOSS,
    )
    cost: float = real(
        "First class's cost",
        1.0,
        (0.02, 50),
        "How much worse it is to miss the first class than any other.",
        log=True,
        limits=(1e-9, 1e9),
        symbol="λ",
        part=LOSS,
    )

    def priors_and_costs(self, data: Sample) -> PriorsAndCosts:
        priors = data.prior if self.priors == "sample" else np.full(data.outputs, 1 / data.outputs)
        costs = np.ones(data.outputs)
        costs[0] = self.cost
        return PriorsAndCosts(priors, np.log(costs))


@dataclass(frozen=True, eq=False)
class BayesClassifier(GenerativeModel, LogOdds):
    priors_and_costs: PriorsAndCosts = field(kw_only=True)

    continuous = True
    loss_name = "log loss"

    @abstractmethod
    def class_log_densities(self, X: Floats) -> Floats:
        """Compute ln p(x | y). The result is (objects, classes)."""

    def scores(self, X: Floats) -> Floats:
        """By Bayes' rule, the class with the largest ln p(x | y) + ln λ_y P_y is the answer."""
        return self.class_log_densities(X) + self.priors_and_costs.log_factors

    def probabilities(self, X: Floats) -> Floats:
        return softmax(self.scores(X) - self.priors_and_costs.log_costs)

    def log_density(self, X: Floats) -> Floats:
        return log_sum_exp(self.scores(X) - self.priors_and_costs.log_costs)

    def log_density_on_grid(self, xs: Floats, ys: Floats) -> Floats:
        if (scores := self.grid_scores(xs, ys)) is None:
            return super().log_density_on_grid(xs, ys)
        return log_sum_exp(np.moveaxis(scores, 0, -1) - self.priors_and_costs.log_costs)

    def losses(self, scores: Floats, y: Array) -> Floats:
        return log_loss(scores - self.priors_and_costs.log_costs, y)
