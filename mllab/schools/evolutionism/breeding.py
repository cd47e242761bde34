"""The one evolution loop: tournaments choose parents, crossover and mutation make children, and an elite lives on."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.blocks import blocks
from mllab.base.parameters import OPTIMISER, PENALTY, real, whole
from mllab.model.method import Method

_ELITE = 2


class Species(ABC):
    """What evolves. Genomes come in arrays of shape (individuals, genes, ...), which are never changed in place."""

    cost: int
    """Roughly the numbers handled in judging one genome."""

    @abstractmethod
    def founders(self, count: int, rng: np.random.Generator) -> Array: ...

    def crossed(self, mothers: Array, fathers: Array, rng: np.random.Generator) -> Array:
        """Uniform crossover: each gene comes from either parent."""
        maternal = rng.random(mothers.shape[:2] + (1,) * (mothers.ndim - 2)) < 0.5
        return np.where(maternal, mothers, fathers)

    @abstractmethod
    def mutated(self, genomes: Array, rng: np.random.Generator) -> Array: ...

    @abstractmethod
    def judged(self, genomes: Array) -> Floats:
        """Rows (error, size). The error of a genome that makes no model is infinite."""


class Generation(NamedTuple):
    """The fittest come first."""

    genomes: Array
    errors: Floats
    sizes: Floats
    costs: Floats
    """The error plus the price of the size: the less, the fitter."""
    idle: int
    """For how many generations the least cost has not fallen."""
    waiting: int
    """How many more are still to be judged."""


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
        """The generations so far, as one growing list. It is also yielded unchanged during slow judging.

        While slow founders are judged, a list of its own holds those that are done.
        """
        history: list[Generation] = []
        genomes, verdicts = species.founders(self.population, rng), [np.empty((0, 2))]
        while True:
            unjudged = genomes[len(verdicts[0]) :]
            for place, block in enumerate(blocks(len(unjudged), species.cost)):
                if place:
                    yield history or [self._ranked(genomes, verdicts, None)]
                verdicts.append(species.judged(unjudged[block]))
            history.append(now := self._ranked(genomes, verdicts, history[-1] if history else None))
            yield history
            if len(history) > self.generations or now.idle >= self.patience:
                return
            genomes = np.concatenate([now.genomes[:_ELITE], self._children(species, now.genomes, rng)])
            verdicts = [np.column_stack([now.errors, now.sizes])[:_ELITE]]

    def _ranked(self, genomes: Array, verdicts: list[Floats], parents: Generation | None) -> Generation:
        """Those of the genomes that have a verdict. After the founders, the first is the fittest parent."""
        errors, sizes = np.concatenate(verdicts).T
        costs = errors + self.price * sizes
        # Rounding keeps the order, and so the run, the same whatever the features' units.
        order = np.argsort(costs.round(9), kind="stable")
        idle = parents.idle + 1 if parents and order[0] == 0 else 0
        return Generation(genomes[order], errors[order], sizes[order], costs[order], idle, len(genomes) - len(order))

    def _children(self, species: Species, ranked: Array, rng: np.random.Generator) -> Array:
        count = len(ranked) - _ELITE
        children, fathers = ranked[rng.integers(len(ranked), size=(2, count, self.tournament)).min(axis=2)]
        if (crossing := rng.random(count) < self.crossover).any():
            children[crossing] = species.crossed(children[crossing], fathers[crossing], rng)
        if (mutating := rng.random(count) < self.mutation).any():
            children[mutating] = species.mutated(children[mutating], rng)
        return np.asarray(children)
