"""Bayes' rule, which every generative classifier shares: answer the class with the largest cost × prior × density."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.parameters import LOSS, choice, real
from mllab.base.scores import log_loss, log_sum_exp, softmax
from mllab.base.words import class_name, number, percent
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation
from mllab.figures.marks import Bounds
from mllab.model.protocols import Gridded
from mllab.schools.common.generative import GenerativeModel, GenerativeSettings
from mllab.schools.common.remarks import Remarking, width_remark
from mllab.schools.common.scoring import LogOdds


class PriorsAndCosts(NamedTuple):
    """For each class."""

    priors: Floats
    log_costs: Floats

    @property
    def log_factors(self) -> Floats:
        return np.log(self.priors) + self.log_costs


@dataclass(frozen=True, kw_only=True)
class BayesSettings(GenerativeSettings, Remarking):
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
        return PriorsAndCosts(priors, np.log([self.cost if k == 0 else 1.0 for k in range(data.outputs)]))

    def remarks(self, data: Sample) -> list[str]:
        costs = f"λ is {number(self.cost)} for {class_name(data.classes[0])}, else 1." if self.cost != 1 else ""
        return [costs, width_remark(data)]

    def rule_formula(self, density: str) -> str:
        factors = r"\lambda_y " * (self.cost != 1) + "P_y" * (self.priors == "sample")
        return rf"a(x)=\arg\max_y {factors}{density}"


@dataclass(frozen=True, eq=False)
class BayesClassifier(GenerativeModel, LogOdds, Gridded):
    priors_and_costs: PriorsAndCosts = field(kw_only=True)

    continuous = True
    loss_name = "log loss"

    @abstractmethod
    def class_log_densities(self, X: Floats) -> Floats:
        """ln p(x | y), of shape (objects, classes)."""

    def scores(self, X: Floats) -> Floats:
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

    def reckoning(self, x: Floats, heading: str, densities: Sequence[Floats], more: bool = False) -> list[str]:
        """Bayes' formula at x for the likeliest classes. Each of `densities` has a factor for every class."""
        chances, (priors, log_costs), classes = (
            self.probabilities(x[None])[0],
            self.priors_and_costs,
            self.sample.classes,
        )
        lines = [f"Prior × {heading} → probability"]
        for k in np.argsort(-chances)[:3]:
            factors = " × ".join(map(number, [priors[k], *(row[k] for row in densities)]))
            lines.append(f"{class_name(classes[k])}: {factors}{' × …' * more} → {percent(chances[k])}")
        if log_costs.any():
            lines.append(f"The cost of {class_name(classes[0])}, {number(np.exp(log_costs[0]))}, then weighs it.")
        return [*lines, *self.typicality(x)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        with np.errstate(over="ignore"):
            return Explanation(self.reckoning(x, "the class's density", [*np.exp(self.class_log_densities(x[None]))]))
