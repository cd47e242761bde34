"""Evolved rule sets, in the Pittsburgh manner: an individual is a whole decision list of boxes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, log2

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.blocks import in_blocks
from mllab.base.parameters import whole
from mllab.base.words import counted, percent
from mllab.criteria.relevance import Relevance, drawn_features
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.model.view import Card, OwnPanels
from mllab.schools.common.remarks import Remarking
from mllab.schools.evolutionism.breeding import EvolutionSettings, Species, price_field
from mllab.schools.evolutionism.evolved_model import EvolvedModel
from mllab.schools.symbolism.rule_set import Rule, RuleSet

_CLASSMATES = 24
_MANY_FEATURES = 10
_OPEN = np.array([-np.inf, np.inf])


@dataclass(frozen=True, kw_only=True)
class GeneticRules(EvolutionSettings, Remarking):
    id = "genetic_rules"
    name = "Genetic rules"
    idea = "Breed whole sets of boxes, and keep those that err least."
    school = "evolutionism"
    capacity = "price"
    place = 102

    rules: int = whole(
        "Rules for a class", 4, (1, 12), "The most boxes that an individual has for each class.", most=50
    )
    price: float = price_field(0.002, "rule, and each threshold in it,")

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

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["EvolvedRules"]:
        species = BoxLists(data, self.rules)
        for history in self.evolve(species, rng):
            yield EvolvedRules(
                data,
                len(history) - 1,
                history=history,
                patience=self.patience,
                is_list=True,
                criterion="precision",
                corners=self.start,
                species=species,
            )


class BoxLists(Species):
    """A gene is a box, (2, features), for the class that its place belongs to. An unused gene is NaN."""

    def __init__(self, data: Sample, each: int) -> None:
        self.data, self.labels = data, np.tile(np.arange(data.outputs), each)
        # To single out one of K classes takes about log₂ K questions.
        self._terms = max(2, ceil(log2(data.outputs)))
        self.cost = len(self.labels) * len(data) * min(data.features, 2) // 8
        self._columns, self._spreads = np.ascontiguousarray(data.X.T), Scaler.standard(data.X).unit
        self._by_class, self._sizes = np.argsort(data.y, kind="stable"), np.bincount(data.y)
        self._own = data.y == self.labels[:, None]
        self._least, self._most = self._columns.min(axis=1), self._columns.max(axis=1)
        relevance = Relevance(data.X)
        self._relevance = np.array([relevance.beyond_chance(data.y == label) for label in range(data.outputs)])

    def _members(self, labels: Ints, count: int, rng: np.random.Generator) -> Floats:
        """Random objects of each of these classes: (labels, count, features)."""
        first, sizes = (self._sizes.cumsum() - self._sizes)[labels, None], self._sizes[labels, None]
        places = first + (rng.random((len(labels), count)) * sizes).astype(np.int64)
        return np.asarray(self.data.X[self._by_class[places]])

    def _new_boxes(self, labels: Ints, rng: np.random.Generator) -> Floats:
        """Each bounds a few relevant features, around a random object and some of its nearest classmates."""
        mates = self._members(labels, _CLASSMATES, rng)
        bounded = drawn_features(self._relevance[labels], self._terms, rng)[:, None]
        distances = (np.abs(mates - mates[:, :1]) / self._spreads * bounded).max(axis=2)
        reach = distances.max(axis=1, keepdims=True) * rng.uniform(0.1, 1.5, (len(labels), 1))
        near = np.where((distances <= reach)[..., None], mates, mates[:, :1])
        low, high = near.min(axis=1), near.max(axis=1)
        room = (high - low + self._spreads / 10) * rng.uniform(0.02, 0.2, low.shape)
        faces = np.stack([low - room, high + room], axis=1)
        # A face with no object beyond it would only add to the size.
        cutting = (self._least <= faces) & (faces < self._most)
        return np.where(bounded & cutting, faces, _OPEN[:, None])

    def founders(self, count: int, rng: np.random.Generator) -> Floats:
        genomes = np.full((count, len(self.labels), 2, self.data.features), np.nan)
        used = rng.random(genomes.shape[:2]) < 0.3
        used[:, : self.data.outputs] = True
        genomes[used] = self._new_boxes(self.labels[used.nonzero()[1]], rng)
        return genomes

    def mutated(self, genomes: Array, rng: np.random.Generator) -> Array:
        """For about one class in four, a box is replaced or dropped, or one of its faces is moved or opened."""
        genomes, classes = genomes.copy(), self.data.outputs
        owners = np.arange(len(genomes)).repeat(1 + classes // 4)
        labels, kind = rng.integers(classes, size=len(owners)), rng.random(len(owners))
        # A new box prefers an unused gene of its class, and any other change a used one.
        renewed = kind < 0.2
        unused = np.isnan(genomes[:, :, 0, 0]).reshape(len(genomes), -1, classes)[owners, :, labels]
        genes = labels + classes * ((unused == renewed[:, None]) + rng.random(unused.shape)).argmax(axis=1)
        boxes, rows = genomes[owners, genes], np.arange(len(owners))
        side = rng.integers(2, size=len(rows))
        # The face belongs to a feature that the box bounds or, less often, to another relevant one.
        bounded = np.isfinite(boxes).any(axis=1)
        offered = bounded | drawn_features(self._relevance[labels], 2, rng)
        feature = (0.3 * bounded + offered * rng.random(offered.shape)).argmax(axis=1)
        face = boxes[rows, side, feature]
        shift = self._spreads[feature] * rng.normal(size=len(rows)) * np.exp(rng.uniform(-3, 0, len(rows)))
        anywhere = self._members(labels, 1, rng)[rows, 0, feature]
        boxes[rows, side, feature] = np.where(kind < 0.4, _OPEN[side], np.where(np.isinf(face), anywhere, face) + shift)
        boxes[renewed] = self._new_boxes(labels[renewed], rng)
        boxes[(kind > 0.9) | ~(boxes[:, 0] < boxes[:, 1]).all(axis=1)] = np.nan
        genomes[owners, genes] = boxes
        return genomes

    def covers(self, boxes: Floats) -> Bools:
        """From boxes (boxes, 2, features) to the training objects in each: (boxes, objects)."""
        inside = np.ones((len(boxes), len(self.data)), dtype=bool)
        bounded = np.isfinite(boxes[:, 0]) | np.isfinite(boxes[:, 1])
        for j in np.flatnonzero(bounded.any(axis=0)):
            column = self._columns[j]
            # Picking rows out pays only where most boxes can be skipped.
            rows = slice(None) if bounded[:, j].mean() > 0.5 else np.flatnonzero(bounded[:, j])
            inside[rows] &= (boxes[rows, 0, j, None] < column) & (column <= boxes[rows, 1, j, None])
        return inside

    def centred(self, boxes: Floats) -> Floats:
        """Fitness is blind to where a face stands between two objects, so it goes midway, as a tree's cut does."""
        boxes = boxes.copy()
        for j, column in enumerate(np.sort(self._columns)):
            above = np.searchsorted(column, boxes[..., j], "right")
            between = (above > 0) & (above < len(column))
            boxes[..., j][between] = (column[above[between] - 1] + column[above[between]]) / 2
        return boxes

    def ranked(self, genomes: Floats) -> tuple[Ints, Ints, Bools, Ints, Ints]:
        """The used genes, each genome's in the order of its list: their owners, places, objects, p and n."""
        owners, genes = np.nonzero(~np.isnan(genomes[:, :, 0, 0]))
        inside = self.covers(genomes[owners, genes])
        p, total = (
            np.bitwise_count(np.packbits(each, axis=1)).sum(axis=1) for each in (inside & self._own[genes], inside)
        )
        # Laplace's estimate puts a large pure rule before a small one.
        order = np.lexsort((-(p + 1.0) / (total + 2.0), owners))
        return owners[order], genes[order], inside[order], p[order], (total - p)[order]

    def judged(self, genomes: Array) -> Floats:
        owners, genes, inside, _, _ = self.ranked(genomes)
        turns = np.arange(len(owners)) - np.searchsorted(owners, owners)
        answered, right = np.zeros((2, len(genomes), len(self.data)), dtype=bool)
        for turn in range(turns.max(initial=-1) + 1):
            rows = np.flatnonzero(turns == turn)
            right[owners[rows]] |= inside[rows] & self._own[genes[rows]] & ~answered[owners[rows]]
            answered[owners[rows]] |= inside[rows]
        sizes = np.bincount(owners, minlength=len(genomes)) + np.isfinite(genomes).sum(axis=(1, 2, 3))
        return np.column_stack([1 - right.mean(axis=1), sizes])


@dataclass(frozen=True, eq=False)
class EvolvedRules(RuleSet, EvolvedModel):
    species: BoxLists

    rule_in_view = 0
    strength_name = "Laplace's precision"

    @cached_property
    def rules(self) -> list[Rule]:
        fittest, labels = self.generation.genomes[0], self.species.labels
        _, genes, _, ps, ns = self.species.ranked(fittest[None])
        boxes = self.species.centred(fittest)
        return [
            Rule(int(labels[gene]), boxes[gene, 0], boxes[gene, 1], float(p), float(n), (p + 1) / (p + n + 2))
            for gene, p, n in zip(genes, ps.tolist(), ns.tolist(), strict=True)
        ]

    def rivals(self, numbers: Sequence[int], counts: Floats) -> Floats:
        """The whole population's boxes for the class."""
        boxes = self.generation.genomes[:, self.species.labels == self.rules[numbers[0]].label]
        boxes = boxes[~np.isnan(boxes[:, :, 0, 0])]
        return in_blocks(lambda some: self.species.covers(some) @ counts, boxes, len(counts))

    def describe_fittest(self) -> str:
        rules, error = counted(len(self.rules), "rule"), percent(self.generation.errors[0])
        return f"has {rules}, and misses {error} of the training objects"

    def panels(self) -> OwnPanels:
        return {**super().panels(), "Fitness": self.fitness_figure}
