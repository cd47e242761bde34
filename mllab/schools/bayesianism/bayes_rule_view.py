"""How Bayes' rule is shown: its formula on the card, and its factors at one place."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import class_name, number, percent
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation
from mllab.figures.marks import Bounds
from mllab.model.view import MethodView
from mllab.schools.bayesianism.bayes_rule import BayesClassifier, BayesSettings
from mllab.schools.common.generative_view import GenerativeView
from mllab.schools.common.remarks import width_remark

AnySettings = TypeVar("AnySettings", bound=BayesSettings, covariant=True)
AnyClassifier = TypeVar("AnyClassifier", bound=BayesClassifier, covariant=True)


class BayesSettingsView(MethodView[AnySettings]):
    def remarks(self, data: Sample) -> list[str]:
        cost = self.method.cost
        costs = f"λ is {number(cost)} for {class_name(data.classes[0])}, else 1." if cost != 1 else ""
        return [costs, width_remark(data)]

    def rule_formula(self, density: str) -> str:
        """Write Bayes' rule in LaTeX, without the factors that are the same for all classes."""
        cost = r"\lambda_y " if self.method.cost != 1 else ""
        prior = "P_y" if self.method.priors == "sample" else ""
        return rf"a(x)=\arg\max_y {cost}{prior}{density}"


class BayesClassifierView(GenerativeView[AnyClassifier]):
    def bayes_formula_at(self, x: Floats, heading: str, densities: Sequence[Floats], more: bool = False) -> list[str]:
        """Put numbers into Bayes' formula for the likeliest classes. Each of `densities` has one for every class."""
        posteriors = self.model.probabilities(x[None])[0]
        priors, log_costs = self.model.priors_and_costs
        classes = self.sample.classes
        rest = " × …" if more else ""
        lines = [f"Prior × {heading} → probability"]
        for k in np.argsort(-posteriors)[:3]:
            factors = " × ".join(map(number, [priors[k], *(row[k] for row in densities)]))
            lines.append(f"{class_name(classes[k])}: {factors}{rest} → {percent(posteriors[k])}")
        if log_costs.any():
            lines.append(f"The cost of {class_name(classes[0])}, {number(np.exp(log_costs[0]))}, then weighs it.")
        return [*lines, *self.typicality(x)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        with np.errstate(over="ignore"):
            densities = np.exp(self.model.class_log_densities(x[None]))
            return Explanation(self.bayes_formula_at(x, "the class's density", list(densities)))
