"""Genetic rules are shown as the fittest list, among the boxes of the whole population."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.blocks import in_blocks
from mllab.base.words import counted, number, percent
from mllab.data.sample import Sample
from mllab.figures.figure import Focus
from mllab.figures.working import Equation, Working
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
            "An object that no rule covers counts as an error.",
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
    opening_panels: tuple[str, ...] = ("Candidates", "Rules", "Error against size")
    size_symbol = "|S|"
    size_unit = "part"

    def __init__(self, model: EvolvedRules) -> None:
        super().__init__(model)
        if self.users_rule:
            # One who has drawn a box wants to see its point.
            self.opening_panels = ("(p, n) plane", *self.opening_panels)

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
        return {
            **super().panels(),
            "Candidates": self.candidates_figure,
            "Error against size": lambda focus: self.error_against_size("share of errors", focus, linked=False),
            "Fitness": self.fitness_figure,
        }

    @property
    def why_rejected(self) -> str:
        return f"{super().why_rejected}. A part is a rule or a threshold"

    def scores_of(self, genome: Array, X: Floats) -> Floats:
        alone = self.model.generation._replace(genomes=genome[None])
        return replace(self.model, step=0, history=[alone]).scores(X)

    def worked_step(self, focus: Focus) -> Working | None:
        """A step is a generation, and not a new rule."""
        return EvolvedModelView.worked_step(self, focus)

    def worked_error(self) -> tuple[Equation, float]:
        scores = self.model.scores(self.sample.X)
        covered = ~np.isnan(scores[:, 0])
        wrong = np.count_nonzero(scores[covered].argmax(axis=1) != self.sample.y[covered])
        uncovered = np.count_nonzero(~covered)
        error = float((wrong + uncovered) / len(self.sample))
        numbers = f"({wrong} + {uncovered}) / {len(self.sample)}"
        return Equation("The fittest list's error", "E = (wrong + uncovered) / ℓ", numbers, number(error, 4)), error

    def worked_size(self) -> tuple[Equation, float]:
        rules = self.model.rules
        thresholds = sum(int(np.isfinite([rule.low, rule.high]).sum()) for rule in rules)
        size = len(rules) + thresholds
        return Equation("Its size", "|S| = rules + thresholds", f"{len(rules)} + {thresholds}", str(size)), size
