"""Symbolic regression: formulas are trees, and genetic programming breeds them.

    a(x) = w₀ + Σₜ wₜ·fₜ(x)        each fₜ is a tree, and each class has weights w of its own
    cost = √(Q / Q₀) + λ·Σₜ |fₜ| → min        Q is the error, Q₀ a constant's, and |f| counts nodes

Evolution finds the structure of the trees, which no gradient can. It is poor at tuning numbers, so the coefficients
are worked out directly: by least squares for values, and by Fisher's discriminant for classes. Q is the squared error
or the Brier score on the training objects. The price of a node keeps the formulas short enough to read. Features
that are far from the origin or from unit size are first rescaled, and the formula then calls them u.

On 200 exact points and 20 seeds, the defaults recover 1 + 2x₁x₂ − 3 sin x₂ every time, 2 sin x₁ cos x₂ 18 times and
0.2x₁³ − 1.1x₁ 11 times. For x₁ / (1 + x₂²) and exp(−x₁²) + x₂ they find only approximations.

    fₜ  a tree, whose number is a gene      fₜ(xᵢ)  terms (individuals, terms, objects)
    λ   price                               w       weights (individuals, terms, outputs)

Genetic programming is from Koza (1992). Its operators are in `formula_species.py` and `formula.py`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import choice, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.data.sample import Sample
from mllab.schools.common.scoring import LogLoss
from mllab.schools.evolutionism.breeding import (
    EvolutionSettings,
    generations_field,
    patience_field,
    population_field,
    price_field,
)
from mllab.schools.evolutionism.evolved_model import EvolvedModel
from mllab.schools.evolutionism.formula_species import FormulaSpecies, SumOfTrees

# An operation that is listed twice is drawn twice as often.
_POLYNOMIAL = ("add", "subtract", "multiply", "multiply", "square")
_FUNCTIONS = {
    "all": ("+ − × / sin cos exp", (*_POLYNOMIAL, "divide", "sin", "sin", "cos", "cos", "exp")),
    "rational": ("+ − × /", (*_POLYNOMIAL, "divide")),
    "polynomial": ("+ − ×", _POLYNOMIAL),
}


@dataclass(frozen=True, kw_only=True)
class SymbolicRegression(EvolutionSettings):
    id = "symbolic"
    name = "Symbolic regression"
    idea = "Breed formulas, and keep those that are both accurate and short."
    school = "evolutionism"
    capacity = "terms"
    place = 101
    tasks = (CLASSIFY, REGRESS)
    overfits_on = "waves"
    showcase = "circles"

    functions: str = choice(
        "Functions", "all", {key: name for key, (name, _) in _FUNCTIONS.items()}, "What formulas are made of."
    )
    terms: int = whole(
        "Terms", {CLASSIFY: 6, REGRESS: 3}, (1, 10), "The most trees in a formula, each with a coefficient.", most=30
    )
    nodes: int = whole("Nodes in a term", 12, (1, 30), "The largest tree allowed.", most=100, rare=True)
    price: float = price_field({CLASSIFY: 0.004, REGRESS: 0.0015}, "node")
    population: int = population_field({CLASSIFY: 40, REGRESS: 80})
    patience: int = patience_field({CLASSIFY: 10, REGRESS: 15})
    generations: int = generations_field({CLASSIFY: 30, REGRESS: 40})

    @property
    def resists(self) -> str:
        reason = "Every node has a price, so a term that gains little is bred out."
        return reason if self.task == CLASSIFY and self.price > 0 else ""

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["SymbolicModel"]:
        _, operations = _FUNCTIONS[self.functions]
        species = FormulaSpecies(data, self.terms, self.nodes, operations, seed=int(rng.integers(2**62)))
        for history in self.evolve(species, rng):
            yield SymbolicModel(data, len(history) - 1, history, self.patience, self.price, species)


@dataclass(frozen=True, eq=False)
class SymbolicModel(EvolvedModel, LogLoss):
    species: FormulaSpecies

    continuous = True

    @cached_property
    def fittest(self) -> SumOfTrees:
        return self.individual(0)

    def individual(self, place: int) -> SumOfTrees:
        """Give the formula that has this place in the generation."""
        return self.species.sum_of(self.generation.genomes[place])

    def scores(self, X: Floats) -> Floats:
        return self.fittest.scores(self.species.columns(X))

    @property
    def has_probabilities(self) -> bool:
        return bool(self.sample.classes)
