"""Genetic rules are shown as the fittest list, among the boxes of the whole population."""

from collections.abc import Sequence

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import in_blocks
from mllab.base.words import counted, percent
from mllab.data.sample import Sample
from mllab.model.view import Card, Functions, MethodView, OwnPanels, shows
from mllab.optimisers.evolution import next_generation, tournament, uniform_crossover
from mllab.schools.evolutionism.box_species import BoxLists
from mllab.schools.evolutionism.evolved_model_view import EvolvedModelView
from mllab.schools.evolutionism.genetic_rules import EvolvedRules, GeneticRules
from mllab.schools.symbolism.rule_set_view import RuleSetView

_MANY_FEATURES = 10


@shows(GeneticRules)
class GeneticRulesView(MethodView[GeneticRules]):
    def card(self, classes: int) -> Card:
        return Card(
            "A list S of rules R(x) = ⋀ [aⱼ < xⱼ ≤ bⱼ]. Of those that fire, the one with the largest w answers.",
            (r"\frac{1}{\ell}\sum_{i=1}^{\ell}[a_S(x_i)\ne y_i]+\lambda|S|\to\min_S", r"w=\frac{p+1}{p+n+2}"),
            "A rule covers p objects of its class and n others. |S| counts rules and thresholds. "
            "No answer counts as an error.",
        )

    def remarks(self, data: Sample) -> list[str]:
        if data.features < _MANY_FEATURES:
            return []
        return ["Among so many features, it seldom finds those that matter only together, as in XOR."]

    def code(self, data: Sample) -> Functions:
        return next_generation, tournament, uniform_crossover, BoxLists.evaluate


@shows(EvolvedRules)
class EvolvedRulesView(RuleSetView[EvolvedRules], EvolvedModelView[EvolvedRules]):
    rule_in_view = 0
    strength_name = "Laplace's precision"

    def rivals(self, numbers: Sequence[int], counts: Floats) -> Floats:
        """The rivals are the whole population's boxes for the class."""
        label = self.model.rules[numbers[0]].label
        boxes = self.model.generation.genomes[:, self.model.species.labels == label]
        boxes = boxes[~np.isnan(boxes[:, :, 0, 0])]
        return in_blocks(lambda some: self.model.species.covers(some) @ counts, boxes, len(counts))

    def describe_fittest(self) -> str:
        rules = counted(len(self.model.rules), "rule")
        error = percent(self.model.generation.errors[0])
        return f"has {rules}, and misses {error} of the training objects"

    def panels(self) -> OwnPanels:
        return {**super().panels(), "Fitness": self.fitness_figure}
