"""The methods that evolve share these settings. The loop itself is in `optimisers/evolution.py`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mllab.base.parameters import OPTIMISER, PENALTY, real, whole
from mllab.model.method import Method
from mllab.optimisers.evolution import Evolution, Generation, Species, evolve


def population_field(default: object) -> Any:
    help = "The individuals in a generation."
    return whole("Population", default, (4, 200), help, log=True, most=5000, part=OPTIMISER)


def generations_field(default: object) -> Any:
    help = "The most generations after the founders."
    return whole("Generations", default, (1, 300), help, log=True, most=10_000, part=OPTIMISER)


def patience_field(default: object) -> Any:
    help = "Evolution ends after this many generations without a fitter individual."
    return whole("Patience", default, (1, 100), help, log=True, most=10_000, part=OPTIMISER, rare=True)


def price_field(default: object, unit: str) -> Any:
    help = f"What each {unit} adds to an individual's error."
    return real(
        "Price of size",
        default,
        (1e-5, 0.1),
        help,
        log=True,
        limits=(0, 1e3),
        symbol="λ",
        simplifies=True,
        part=PENALTY,
    )


@dataclass(frozen=True, kw_only=True)
class EvolutionSettings(Method):
    price: float = price_field(0.002, "unit of size")
    population: int = population_field(40)
    generations: int = generations_field(40)
    patience: int = patience_field(10)
    crossover: float = real(
        "Crossover", 0.7, (0, 1), "The chance that a child has two parents.", part=OPTIMISER, rare=True
    )
    mutation: float = real("Mutation", 0.7, (0, 1), "The chance that a child mutates.", part=OPTIMISER, rare=True)
    tournament: int = whole(
        "Tournament", 4, (1, 10), "A parent is the fittest of this many, drawn at random.", part=OPTIMISER, rare=True
    )

    def evolve(self, species: Species, rng: np.random.Generator) -> Iterator[list[Generation]]:
        """Run the genetic algorithm with these settings, and yield the generations so far."""
        settings = Evolution(
            price=self.price,
            population=self.population,
            generations=self.generations,
            patience=self.patience,
            crossover_rate=self.crossover,
            mutation_rate=self.mutation,
            tournament_size=self.tournament,
        )
        return evolve(species, settings, rng)
