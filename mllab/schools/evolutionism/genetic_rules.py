"""Genetic rules: an individual is a whole decision list of boxes, and the lists evolve.

    a_S(x) is the class of the rule of S that fires at x with the largest w = (p + 1) / (p + n + 2)
    cost(S) = (1/ℓ)·Σᵢ [a_S(xᵢ) ≠ yᵢ] + λ·|S| → min        |S| counts rules and thresholds

A greedy search chooses each rule alone, and evolution selects rules for how well they work together. An object that
no rule covers counts as an error. Crossover trades whole boxes between lists. A mutation replaces or drops a box, or
moves or opens one face. A new box bounds 2 features, or log₂ of the number of classes if that is more, so XOR among
ten or more features is seldom found. These operators are in `box_species.py`.

    S  a genome (genes, 2, features)      w  rule.vote      λ  price
    p, n  the objects that a rule covers, of its class and of the others

To evolve whole sets of rules is the Pittsburgh approach, from Smith (1980).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.base.parameters import whole
from mllab.data.sample import Sample
from mllab.schools.evolutionism.box_species import BoxLists, laplace_precision
from mllab.schools.evolutionism.breeding import EvolutionSettings, price_field
from mllab.schools.evolutionism.evolved_model import EvolvedModel
from mllab.schools.symbolism.rule_set import Rule, RuleSet


@dataclass(frozen=True, kw_only=True)
class GeneticRules(EvolutionSettings):
    id = "genetic_rules"
    name = "Genetic rules"
    idea = "Breed whole sets of boxes, and keep those that err least."
    school = "evolutionism"
    capacity = "price"
    place = 102
    showcase = "circles"

    rules: int = whole(
        "Rules for a class", 4, (1, 12), "The most boxes that an individual has for each class.", most=50
    )
    price: float = price_field(0.002, "rule, and each threshold in it,")

    @property
    def resists(self) -> str:
        reason = "A few boxes cannot wrap single noisy objects, however low their price."
        return reason if self.rules <= 6 else ""

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["EvolvedRules"]:
        species = BoxLists(data, self.rules)
        for history in self.evolve(species, rng):
            yield EvolvedRules(
                data,
                len(history) - 1,
                history=history,
                patience=self.patience,
                price=self.price,
                is_list=True,
                criterion="precision",
                corners=self.start,
                species=species,
            )


@dataclass(frozen=True, eq=False)
class EvolvedRules(RuleSet, EvolvedModel):
    species: BoxLists

    @cached_property
    def rules(self) -> list[Rule]:
        """These are the fittest individual's rules, in the order of its list."""
        fittest = self.generation.genomes[0]
        boxes = self.species.centred(fittest)
        ranked = self.species.ranked(fittest[None])
        votes = laplace_precision(ranked.p, ranked.n)
        rules = []
        for gene, p, n, vote in zip(ranked.genes, ranked.p, ranked.n, votes, strict=True):
            low, high = boxes[gene]
            rules.append(Rule(int(self.species.labels[gene]), low, high, float(p), float(n), float(vote)))
        return rules
