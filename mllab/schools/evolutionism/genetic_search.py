"""Evolution of a model's structure, judged by an external criterion: which features to use, or which layers."""

from abc import abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.errors import InputError
from mllab.base.parameters import choice, whole
from mllab.base.scores import softmax
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.base.words import counted, number, value_text
from mllab.criteria.relevance import Relevance
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.figures.figure import Explanation, Figure, Focus, Spots
from mllab.figures.marks import Area, Bounds, Dots, Ink, Mark, rectangles, xy
from mllab.model.method import Method
from mllab.model.model import Model
from mllab.model.protocols import Probabilistic
from mllab.model.view import Card, OwnPanels, model_view
from mllab.schools.analogism.knn import NearestNeighbours
from mllab.schools.connectionism.mlp import MultilayerNetwork
from mllab.schools.evolutionism.breeding import (
    EvolutionSettings,
    Species,
    generations_field,
    patience_field,
    population_field,
    price_field,
)
from mllab.schools.evolutionism.evolved_model import EvolvedModel

_FEWEST_OBJECTS, _MOST_OBJECTS, _FEW_FEATURES = 6, 10_000, 4
_MANY_FEATURES = 20
_INKS: tuple[Ink, Ink] = ("second", "accent")
_WIDTHS, _LAYERS = (0, 2, 4, 8, 16), 3


@dataclass(frozen=True, kw_only=True)
class GeneticSearch(EvolutionSettings):
    id = "genetic_search"
    name = "Genetic search"
    idea = "Breed feature subsets or network layouts, and select them on objects that they were not fitted to."
    school = "evolutionism"
    place = 103
    tasks = (CLASSIFY, REGRESS)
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

    def card(self, classes: int) -> Card:
        error = r"\frac{Q_K(a_L^G)}{Q_0}" if self.criterion == "regularity" else r"\frac{Q_K(a_L^G)+Q_L(a_K^G)}{2Q_0}"
        what = "The features G for nearest neighbours" if self.subject == "features" else "A network's hidden layers G"
        unit = "features" if self.subject == "features" else "neurons"
        return Card(
            f"{what}. The fittest is refitted to all objects.",
            (error + r"+\lambda|G|\to\min_G",),
            f"Q is the {'Brier score' if classes else 'mean squared error'} on a half: the learning part L, or the "
            f"control part K, which squares mark. Q₀ is a constant's on all objects. |G| counts {unit}. "
            "Selection flatters the winner, so judge it by test points.",
        )

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["SearchModel"]:
        control = data.set_aside(0.5, rng)
        if len(data) < _FEWEST_OBJECTS or control.all() or not control.any():
            raise InputError(f"The search needs objects for both halves, {_FEWEST_OBJECTS} at least. Add points.")
        if len(data) > _MOST_OBJECTS and (self.subject == "layers" or data.features > _FEW_FEATURES):
            raise InputError(
                f"The search trains hundreds of models, so it takes up to {_MOST_OBJECTS:,} training points. "
                "Use a smaller sample, or hold out more."
            )
        species = (Subsets if self.subject == "features" else Layouts)(data, self, control, int(rng.integers(2**62)))
        for history in self.evolve(species, rng):
            yield SearchModel(data, len(history) - 1, history, self.patience, species)


class Structures(Species):
    """A genome is a row of whole numbers whose sum is its size. Each distinct one is trained only once."""

    gene_name: str
    unit: str

    def __init__(self, data: Sample, method: GeneticSearch, control: Array, seed: int) -> None:
        self.data, self.method, self.control, self._seed = data, method, control, seed
        self.cost = 200 * len(data)
        self._errors: dict[tuple[int, ...], float] = {}
        self._refitted: dict[tuple[int, ...], Model] = {}

    @abstractmethod
    def structure(self, genome: Ints) -> tuple[int, ...]:
        """What the genome stands for; empty if it makes no model."""

    @abstractmethod
    def learner(self, structure: tuple[int, ...]) -> Method: ...

    @abstractmethod
    def words(self, structure: tuple[int, ...]) -> str: ...

    @abstractmethod
    def shares(self, model: Model, X: Floats) -> Floats:
        """The learner's class probabilities, or its values."""

    def features(self, structure: tuple[int, ...]) -> list[int]:
        return list(range(self.data.features))

    def _trained(self, structure: tuple[int, ...], rows: Array | slice) -> Model:
        data, used = self.data, self.features(structure)
        part = Sample(
            np.ascontiguousarray(data.X[rows][:, used]),
            data.y[rows],
            data.classes,
            tuple(data.feature_names[j] for j in used),
            Scaler(data.scaler.origin[used], data.scaler.unit[used]),
            data.rows[rows],
        )
        return deque(self.learner(structure).train(part, np.random.default_rng(self._seed)), maxlen=1).pop()

    def refitted(self, structure: tuple[int, ...]) -> Model:
        if structure not in self._refitted:
            self._refitted[structure] = self._trained(structure, slice(None))
        return self._refitted[structure]

    def _external_error(self, structure: tuple[int, ...]) -> float:
        X, targets = self.data.X[:, self.features(structure)], self.data.targets
        parts = [self.control] if self.method.criterion == "regularity" else [self.control, ~self.control]
        squares = [((self.shares(self._trained(structure, ~b), X[b]) - targets[b]) ** 2).mean() for b in parts]
        return float(np.mean(squares) / targets.var(axis=0).mean()) if np.ptp(targets) else 0.0

    def judged(self, genomes: Array) -> Floats:
        structures = [self.structure(genome) for genome in genomes]
        for structure in structures:
            if structure not in self._errors:
                self._errors[structure] = self._external_error(structure) if structure else np.inf
        return np.column_stack([[self._errors[structure] for structure in structures], genomes.sum(axis=1)])


class Subsets(Structures):
    """A gene is 1 if its feature is used."""

    gene_name, unit = "feature", "features"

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

    def mutated(self, genomes: Array, rng: np.random.Generator) -> Array:
        """About one feature is dropped, and about one is added."""
        alike = np.where(genomes, genomes.sum(axis=1, keepdims=True), (1 - genomes).sum(axis=1, keepdims=True))
        return np.asarray(genomes ^ (rng.random(genomes.shape) < 1 / (alike + 1)))

    def structure(self, genome: Ints) -> tuple[int, ...]:
        return tuple(np.flatnonzero(genome).tolist())

    def features(self, structure: tuple[int, ...]) -> list[int]:
        return list(structure)

    @cached_property
    def _neighbours(self) -> Method:
        k = min(self.method.k, max(len(self.data) // 4, 1), self.control.sum(), (~self.control).sum())
        return NearestNeighbours(task=self.method.task, k=int(k))

    def learner(self, structure: tuple[int, ...]) -> Method:
        return self._neighbours

    def shares(self, model: Model, X: Floats) -> Floats:
        return model.scores(X)

    def words(self, structure: tuple[int, ...]) -> str:
        names = [self.data.feature_names[j] for j in structure]
        return "uses " + (", ".join(names) if len(names) <= 6 else counted(len(names), "feature"))


class Layouts(Structures):
    """A gene is the number of neurons in a layer, and 0 leaves the layer out."""

    gene_name, unit = "layer", "neurons"

    def founders(self, count: int, rng: np.random.Generator) -> Ints:
        genomes = rng.choice(_WIDTHS, (count, _LAYERS)) * (rng.random((count, _LAYERS)) < 0.6)
        genomes[:, 0] = rng.choice(_WIDTHS[1:], count)
        return np.asarray(genomes)

    def mutated(self, genomes: Array, rng: np.random.Generator) -> Array:
        chosen = rng.integers(_LAYERS, size=(len(genomes), 1)) == np.arange(_LAYERS)
        return np.where(chosen, rng.choice(_WIDTHS, genomes.shape), genomes)

    def structure(self, genome: Ints) -> tuple[int, ...]:
        return tuple(genome[genome > 0].tolist())

    def learner(self, structure: tuple[int, ...]) -> Method:
        return MultilayerNetwork(task=self.method.task, hidden=structure, epochs=self.method.epochs)

    def shares(self, model: Model, X: Floats) -> Floats:
        return softmax(model.scores(X)) if self.data.classes else model.scores(X)

    def words(self, structure: tuple[int, ...]) -> str:
        return f"has hidden layers {value_text(structure)}"


@dataclass(frozen=True, eq=False)
class SearchModel(EvolvedModel, Probabilistic):
    species: Structures

    @cached_property
    def structure(self) -> tuple[int, ...]:
        return self.species.structure(self.generation.genomes[0])

    def scores(self, X: Floats) -> Floats:
        return self.species.shares(self.species.refitted(self.structure), X[:, self.species.features(self.structure)])

    @property
    def has_probabilities(self) -> bool:
        return bool(self.sample.classes)

    def probabilities(self, X: Floats) -> Floats:
        return self.scores(X)

    def _words(self, place: int) -> str:
        words = self.species.words(self.species.structure(self.generation.genomes[place]))
        return f"{words}, with a selection score of {number(self.generation.errors[place])}"

    def describe_fittest(self) -> str:
        return f"{self._words(0)} (a constant has 1), which flatters the winner"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        return [Dots(self.sample.places[self.species.control], "ink", 0.45, size=13, shape="square", filled=False)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        used = self.species.features(self.structure)
        inner = model_view(self.species.refitted(self.structure)).explain(
            x[used], window if len(used) == len(x) else None
        )
        return replace(inner, lines=[f"The fittest {self.species.words(self.structure)}.", *inner.lines])

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        if part >= len(self.generation.costs) or np.isinf(self.generation.costs[part]):
            return None
        return Explanation([f"Individual {part + 1} {self._words(part)}."])

    def panels(self) -> OwnPanels:
        return {
            "Genomes": self._genomes,
            "Fitness": self.fitness_figure,
            "Error against size": lambda focus: self.error_against_size("selection score", self.species.unit),
        }

    def _genomes(self, focus: Focus) -> Figure:
        """A row for each individual. A cell's width shows its gene."""
        genomes, gene = self.generation.genomes, self.species.gene_name
        count, genes = genomes.shape
        rows, columns = np.nonzero(genomes)
        largest = 1 if isinstance(self.species, Subsets) else _WIDTHS[-1]
        centres, half = xy(columns + 1, count - rows), xy(0.42 * genomes[rows, columns] / largest, 0.42)
        marks = [
            Area(rectangles((centres - half)[chosen], (centres + half)[chosen]), ink)
            for chosen, ink in zip((rows > 0, rows == 0), _INKS, strict=True)
        ]
        caption = "A row is a genome; " + ("filled means used" if largest == 1 else f"a full bar is {largest} neurons")
        return Figure(
            marks,
            Bounds(0.4, genes + 0.6, 0.3, count + 0.7),
            gene,
            "rank",
            caption,
            spots=Spots("part", centres, rows),
            x_ticks=[(j + 1, str(j + 1)) for j in evenly_chosen(genes, 6).tolist()],
            y_ticks=[(count, "1"), (1, str(count))],
            numbers={f"{gene} {j + 1}": column for j, column in enumerate(genomes.T)} | {"cost": self.generation.costs},
        )
