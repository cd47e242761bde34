"""The genetic algorithm: tournaments choose parents, crossover and mutation make children, and an elite lives on.

It minimises an individual's cost, which is its error + price · its size. A run ends after `generations`, or after
`patience` generations with no fitter individual. The algorithm is from Holland (1975).
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from mllab.base.arrays import Array, Floats
from mllab.base.blocks import blocks

ELITE = 2


class Species(ABC):
    """A species is what evolves. Genomes come in arrays (individuals, genes, ...), which are never changed in place."""

    work: int
    """Evaluating one genome handles roughly this many numbers."""

    @abstractmethod
    def founders(self, count: int, rng: Generator) -> Array:
        """Make the first generation at random."""

    def cross(self, mothers: Array, fathers: Array, rng: Generator) -> Array:
        """Make a child of each pair."""
        return uniform_crossover(mothers, fathers, rng)

    @abstractmethod
    def mutants(self, genomes: Array, rng: Generator) -> Array:
        """Make a small random change to each genome."""

    @abstractmethod
    def evaluate(self, genomes: Array) -> Floats:
        """Give rows (error, size). The error of a genome that makes no model is infinite."""


class Evolution(NamedTuple):
    """These are the numbers that govern a run."""

    price: float
    population: int
    generations: int
    patience: int
    crossover_rate: float
    mutation_rate: float
    tournament_size: int


class Generation(NamedTuple):
    """The fittest come first."""

    genomes: Array
    errors: Floats
    sizes: Floats
    costs: Floats
    """A cost is the error plus the price of the size: the less, the fitter."""
    idle: int
    """The least cost has not fallen for so many generations."""
    waiting: int
    """So many more individuals are still to be evaluated."""


def next_generation(ranked: Array, species: Species, settings: Evolution, rng: Generator) -> Array:
    """Keep the fittest, who come first, and replace the others by children."""
    count = len(ranked) - ELITE
    mothers = tournament(ranked, count, settings.tournament_size, rng)
    fathers = tournament(ranked, count, settings.tournament_size, rng)
    children = crossover(mothers, fathers, species, settings.crossover_rate, rng)
    children = mutate(children, species, settings.mutation_rate, rng)
    return np.concatenate([ranked[:ELITE], children])


def tournament(ranked: Array, count: int, size: int, rng: Generator) -> Array:
    """Choose each parent as the fittest of `size` individuals drawn at random."""
    ranks = rng.integers(len(ranked), size=(count, size))
    return np.asarray(ranked[ranks.min(axis=1)])


def crossover(mothers: Array, fathers: Array, species: Species, rate: float, rng: Generator) -> Array:
    """With the chance `rate` a child has two parents, and otherwise it copies its mother."""
    children = mothers.copy()
    chosen = rng.random(len(children)) < rate
    if chosen.any():
        children[chosen] = species.cross(mothers[chosen], fathers[chosen], rng)
    return children


def mutate(genomes: Array, species: Species, rate: float, rng: Generator) -> Array:
    """Each genome mutates with the chance `rate`."""
    genomes = genomes.copy()
    chosen = rng.random(len(genomes)) < rate
    if chosen.any():
        genomes[chosen] = species.mutants(genomes[chosen], rng)
    return genomes


def uniform_crossover(mothers: Array, fathers: Array, rng: Generator) -> Array:
    """Take each gene from either parent, by the toss of a coin."""
    from_mother = rng.random(mothers.shape[:2]) < 0.5
    children = fathers.copy()
    children[from_mother] = mothers[from_mother]
    return children


def evolve(species: Species, settings: Evolution, rng: Generator) -> Iterator[list[Generation]]:
    """Yield the generations so far, as one growing list. It is also yielded unchanged during a slow evaluation.

    While slow founders are evaluated, a list of its own holds those that are done.
    """
    history: list[Generation] = []
    genomes = species.founders(settings.population, rng)
    evaluated = np.empty((0, 2))
    while True:
        waiting = genomes[len(evaluated) :]
        for block in blocks(len(waiting), species.work):
            if block.start:
                yield history or [_ranked(genomes, evaluated, settings.price, history)]
            evaluated = np.concatenate([evaluated, species.evaluate(waiting[block])])
        now = _ranked(genomes, evaluated, settings.price, history)
        history.append(now)
        yield history
        if len(history) > settings.generations or now.idle >= settings.patience:
            return
        genomes = next_generation(now.genomes, species, settings, rng)
        # The elite need not be evaluated again.
        evaluated = np.column_stack([now.errors, now.sizes])[:ELITE]


def _ranked(genomes: Array, evaluated: Floats, price: float, history: list[Generation]) -> Generation:
    """Rank the genomes that have been evaluated. After the founders, the first genome is the fittest parent."""
    errors, sizes = evaluated.T
    costs = errors + price * sizes
    # Rounding keeps the order, and so the run, the same whatever the features' units.
    order = np.argsort(costs.round(9), kind="stable")
    idle = history[-1].idle + 1 if history and order[0] == 0 else 0
    return Generation(genomes[order], errors[order], sizes[order], costs[order], idle, len(genomes) - len(order))
