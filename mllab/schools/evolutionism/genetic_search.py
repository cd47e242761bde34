"""Genetic search: a model's structure evolves, and is scored on objects that it was not fitted to.

    G is a subset of features for nearest neighbours, or the hidden layers of a network
    cost(G) = Q_K(a_L^G) / Q₀ + λ·|G| → min        a is fitted to the half L, and errs by Q on K

The training error would always favour the larger model, so an external criterion selects. Cross-validation also
swaps the halves, and takes the mean. Q is the Brier score or the squared error, and Q₀ is a constant's. The least of
many such scores flatters the winner, so only test points tell its true error. The fittest structure is refitted to
all the objects. A network has up to three hidden layers of 2, 4, 8 or 16 neurons.

    G  structure, read from a genome (genes,)      K  control (objects,)      L  ~control      λ  price

The genetic algorithm is from Holland (1975). Siedlecki and Sklansky (1989) used it to select features.
"""

from abc import abstractmethod
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.errors import InputError
from mllab.base.parameters import choice, whole
from mllab.base.scores import softmax
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.criteria.relevance import Relevance
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.model.method import Method
from mllab.model.model import Model
from mllab.model.protocols import Probabilistic
from mllab.optimisers.evolution import Species
from mllab.schools.analogism.knn import NearestNeighbours
from mllab.schools.connectionism.mlp import MultilayerNetwork
from mllab.schools.evolutionism.breeding import (
    EvolutionSettings,
    generations_field,
    patience_field,
    population_field,
    price_field,
)
from mllab.schools.evolutionism.evolved_model import EvolvedModel

Structure = tuple[int, ...]
"""A structure lists the features that are used, or the widths of the hidden layers."""

WIDTHS = (0, 2, 4, 8, 16)
_LAYERS = 3
_FEWEST_OBJECTS = 6
_MOST_OBJECTS = 10_000
_FEW_FEATURES = 4
_MANY_FEATURES = 20


@dataclass(frozen=True, kw_only=True)
class GeneticSearch(EvolutionSettings):
    id = "genetic_search"
    name = "Genetic search"
    idea = "Breed feature subsets or network layouts, and select them on objects that they were not fitted to."
    school = "evolutionism"
    place = 103
    tasks = (CLASSIFY, REGRESS)
    noisy_seed = 4
    showcase = "needles"

    subject: str = choice(
        "Evolve",
        "features",
        {"features": "Feature subset", "layers": "Network's layers"},
        "The features that nearest neighbours use, or the hidden layers of a network.",
    )
    criterion: str = choice(
        "Criterion",
        "cross_validation",
        {"cross_validation": "Cross-validation", "regularity": "Control sample"},
        "A model is fitted to half the sample and judged on the other half; cross-validation also swaps them.",
    )
    k: int = whole(
        "Neighbours",
        5,
        (1, 30),
        "How many objects are asked; at most a quarter of the sample.",
        most=1000,
        symbol="k",
        simplifies=True,
        when=lambda method: method.subject == "features",
    )
    epochs: int = whole(
        "Epochs",
        40,
        (5, 200),
        "How long each network trains.",
        log=True,
        most=5000,
        when=lambda method: method.subject == "layers",
    )
    price: float = price_field(0.002, "feature or neuron")
    population: int = population_field(20)
    generations: int = generations_field(30)
    patience: int = patience_field(6)

    @property
    def capacity(self) -> str:
        return "k" if self.subject == "features" else "price"

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["SearchModel"]:
        control = data.set_aside(0.5, rng)
        if len(data) < _FEWEST_OBJECTS or control.all() or not control.any():
            raise InputError(f"The search needs objects for both halves, {_FEWEST_OBJECTS} at least. Add points.")
        if len(data) > _MOST_OBJECTS and (self.subject == "layers" or data.features > _FEW_FEATURES):
            raise InputError(
                f"The search trains hundreds of models, so it takes up to {_MOST_OBJECTS:,} training points. "
                "Use a smaller sample, or hold out more."
            )
        kind = Subsets if self.subject == "features" else Layouts
        species = kind(data, self, control, seed=int(rng.integers(2**62)))
        for history in self.evolve(species, rng):
            yield SearchModel(data, len(history) - 1, history, self.patience, self.price, species)


class Structures(Species):
    """A genome is a row of whole numbers whose sum is its size. Each distinct one is trained only once."""

    def __init__(self, data: Sample, method: GeneticSearch, control: Bools, seed: int) -> None:
        self.data = data
        self.method = method
        self.control = control
        self._seed = seed
        self.work = 200 * len(data)
        self._errors: dict[Structure, float] = {}
        self._learning_errors: dict[Structure, float] = {}
        self._refitted: dict[Structure, Model] = {}

    @abstractmethod
    def structure(self, genome: Ints) -> Structure:
        """Read what the genome stands for. It is empty if it makes no model."""

    @abstractmethod
    def learner(self, structure: Structure) -> Method:
        """Give the method that trains a model of this structure."""

    @abstractmethod
    def answers(self, model: Model, X: Floats) -> Floats:
        """Give the learner's class probabilities, or its values."""

    def features(self, structure: Structure) -> list[int]:
        return list(range(self.data.features))

    def _trained(self, structure: Structure, rows: Array | slice) -> Model:
        data = self.data
        used = self.features(structure)
        part = Sample(
            np.ascontiguousarray(data.X[rows][:, used]),
            data.y[rows],
            data.classes,
            tuple(data.feature_names[j] for j in used),
            Scaler(data.scaler.origin[used], data.scaler.unit[used]),
            data.rows[rows],
        )
        return deque(self.learner(structure).train(part, np.random.default_rng(self._seed)), maxlen=1).pop()

    def refitted(self, structure: Structure) -> Model:
        """Give the model of this structure that is fitted to all the objects."""
        if structure not in self._refitted:
            self._refitted[structure] = self._trained(structure, slice(None))
        return self._refitted[structure]

    def scores(self, structure: Structure, X: Floats) -> Floats:
        return self.answers(self.refitted(structure), X[:, self.features(structure)])

    @property
    def controls(self) -> list[Bools]:
        """Each of these halves judges a model that is fitted to the other."""
        return [self.control, ~self.control] if self.method.criterion == "cross_validation" else [self.control]

    def error(self, structure: Structure, fitted: Bools, judged: Bools) -> float:
        """Fit a model to one half, and measure its error. Selection judges it on the other half."""
        model = self._trained(structure, fitted)
        answers = self.answers(model, self.data.X[:, self.features(structure)][judged])
        return float(((answers - self.data.targets[judged]) ** 2).mean())

    def external_error(self, structure: Structure) -> float:
        """Fit to one half and measure the error on the other, as a share of a constant's."""
        return self._relative([self.error(structure, ~control, control) for control in self.controls])

    def learning_error(self, structure: Structure) -> float:
        """Measure the error on the very half that was fitted. Selection never asks for it."""
        if structure not in self._learning_errors:
            errors = [self.error(structure, ~control, ~control) for control in self.controls]
            self._learning_errors[structure] = self._relative(errors)
        return self._learning_errors[structure]

    def _relative(self, errors: list[float]) -> float:
        targets = self.data.targets
        return float(np.mean(errors) / targets.var(axis=0).mean()) if np.ptp(targets) else 0.0

    def evaluate(self, genomes: Array) -> Floats:
        structures = [self.structure(genome) for genome in genomes]
        for structure in structures:
            if structure not in self._errors:
                self._errors[structure] = self.external_error(structure) if structure else np.inf
        return np.column_stack([[self._errors[structure] for structure in structures], genomes.sum(axis=1)])


class Subsets(Structures):
    """A gene is 1 if its feature is used."""

    def founders(self, count: int, rng: np.random.Generator) -> Ints:
        draws = rng.random((count, self.data.features))
        genomes = (draws < rng.uniform(0.1, 0.6, (count, 1))) | (draws == draws.min(axis=1, keepdims=True))
        # One founder uses every feature, so that selection has that to beat.
        genomes[0] = True
        if self.data.features > _MANY_FEATURES:
            # A random subset would be mostly noise, so a few founders take the 1, 2, 4, … most relevant features.
            ranking = Relevance(self.data.X).ranking(self.data.targets)
            for power in range(min(count // 4, 5)):
                genomes[1 + power] = np.isin(np.arange(self.data.features), ranking[: 2**power])
        return np.asarray(genomes, dtype=np.int64)

    def mutants(self, genomes: Array, rng: np.random.Generator) -> Array:
        """About one feature is dropped, and about one is added."""
        used = genomes.sum(axis=1, keepdims=True)
        alike = np.where(genomes, used, genomes.shape[1] - used)
        flipped = rng.random(genomes.shape) < 1 / (alike + 1)
        return np.asarray(genomes ^ flipped)

    def structure(self, genome: Ints) -> Structure:
        return tuple(np.flatnonzero(genome).tolist())

    def features(self, structure: Structure) -> list[int]:
        return list(structure)

    @cached_property
    def _neighbours(self) -> Method:
        k = min(self.method.k, max(len(self.data) // 4, 1), self.control.sum(), (~self.control).sum())
        return NearestNeighbours(task=self.method.task, k=int(k))

    def learner(self, structure: Structure) -> Method:
        return self._neighbours

    def answers(self, model: Model, X: Floats) -> Floats:
        return model.scores(X)


class Layouts(Structures):
    """A gene is the number of neurons in a layer, and 0 leaves the layer out."""

    def founders(self, count: int, rng: np.random.Generator) -> Ints:
        genomes = rng.choice(WIDTHS, (count, _LAYERS)) * (rng.random((count, _LAYERS)) < 0.6)
        genomes[:, 0] = rng.choice(WIDTHS[1:], count)
        return np.asarray(genomes)

    def mutants(self, genomes: Array, rng: np.random.Generator) -> Array:
        """One layer of each network gets a random width, which may be 0."""
        chosen = rng.integers(_LAYERS, size=(len(genomes), 1)) == np.arange(_LAYERS)
        return np.where(chosen, rng.choice(WIDTHS, genomes.shape), genomes)

    def structure(self, genome: Ints) -> Structure:
        return tuple(genome[genome > 0].tolist())

    def learner(self, structure: Structure) -> Method:
        return MultilayerNetwork(task=self.method.task, hidden=structure, epochs=self.method.epochs)

    def answers(self, model: Model, X: Floats) -> Floats:
        return softmax(model.scores(X)) if self.data.classes else model.scores(X)


@dataclass(frozen=True, eq=False)
class SearchModel(EvolvedModel, Probabilistic):
    species: Structures

    @cached_property
    def structure(self) -> Structure:
        return self.species.structure(self.generation.genomes[0])

    def scores(self, X: Floats) -> Floats:
        return self.species.scores(self.structure, X)

    @property
    def has_probabilities(self) -> bool:
        return bool(self.sample.classes)

    def probabilities(self, X: Floats) -> Floats:
        return self.scores(X)
