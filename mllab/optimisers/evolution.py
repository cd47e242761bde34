"""The genetic algorithm: tournaments choose parents, crossover and mutation make children, and an elite lives on.

It minimises an individual's cost, which is its error + price · its size. A run ends after `generations`, or after
`patience` generations with no fitter individual. The algorithm is from Holland (1975).
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.blocks import blocks

ELITE = 2
NO_PARENT = -1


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
    parents: Ints
    """These are the ranks of each one's mother and father in the generation before, or else NO_PARENT."""


class Brood(NamedTuple):
    children: Array
    parents: Ints
    """These are the ranks of each child's mother and father. A child that copies its mother has no father."""


def next_generation(ranked: Array, species: Species, settings: Evolution, rng: Generator) -> Brood:
    """Breed the children who replace all but the elite, who are the fittest."""
    count = len(ranked) - ELITE
    mothers = tournament(len(ranked), count, settings.tournament_size, rng)
    fathers = tournament(len(ranked), count, settings.tournament_size, rng)
    crossed = rng.random(count) < settings.crossover_rate
    children = crossover(ranked[mothers], ranked[fathers], crossed, species, rng)
    children = mutate(children, species, settings.mutation_rate, rng)
    return Brood(children, np.column_stack([mothers, np.where(crossed, fathers, NO_PARENT)]))


def tournament(population: int, count: int, size: int, rng: Generator) -> Ints:
    """Choose each parent as the fittest of `size` individuals drawn at random. Give its rank."""
    ranks = rng.integers(population, size=(count, size))
    return np.asarray(ranks.min(axis=1))


def crossover(mothers: Array, fathers: Array, crossed: Bools, species: Species, rng: Generator) -> Array:
    """A child that is `crossed` has two parents, and any other copies its mother."""
    children = mothers.copy()
    if crossed.any():
        children[crossed] = species.cross(mothers[crossed], fathers[crossed], rng)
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
    parents = np.full((len(genomes), 2), NO_PARENT)
    evaluated = np.empty((0, 2))
    while True:
        waiting = genomes[len(evaluated) :]
        for block in blocks(len(waiting), species.work):
            if block.start:
                yield history or [_ranked(genomes, parents, evaluated, settings.price, history)]
            evaluated = np.concatenate([evaluated, species.evaluate(waiting[block])])
        now = _ranked(genomes, parents, evaluated, settings.price, history)
        history.append(now)
        yield history
        if len(history) > settings.generations or now.idle >= settings.patience:
            return
        children, couples = next_generation(now.genomes, species, settings, rng)
        genomes = np.concatenate([now.genomes[:ELITE], children])
        parents = np.concatenate([np.full((ELITE, 2), NO_PARENT), couples])
        # The elite need not be evaluated again.
        evaluated = np.column_stack([now.errors, now.sizes])[:ELITE]


def _ranked(genomes: Array, parents: Ints, evaluated: Floats, price: float, history: list[Generation]) -> Generation:
    """Rank the genomes that have been evaluated. After the founders, the first genome is the fittest parent."""
    errors, sizes = evaluated.T
    costs = errors + price * sizes
    # Rounding keeps the order, and so the run, the same whatever the features' units.
    order = np.argsort(costs.round(9), kind="stable")
    idle = history[-1].idle + 1 if history and order[0] == 0 else 0
    waiting = len(genomes) - len(order)
    return Generation(genomes[order], errors[order], sizes[order], costs[order], idle, waiting, parents[order])
