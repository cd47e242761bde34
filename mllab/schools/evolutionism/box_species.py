"""Decision lists of boxes are a species: they are founded, mutated and evaluated here."""

from math import ceil, log2
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.criteria.relevance import Relevance, drawn_features
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.optimisers.evolution import Species

_CLASSMATES = 24
_OPEN = np.array([-np.inf, np.inf])


def laplace_precision(p: Array, n: Array) -> Floats:
    """Laplace's estimate puts a large pure rule before a small one."""
    return np.asarray((p + 1.0) / (p + n + 2.0))


class RankedRules(NamedTuple):
    """These are the rules of several genomes, one genome after another, and each in the order of its list."""

    owners: Ints
    """Each rule belongs to the genome with this number."""
    genes: Ints
    covered: Bools
    """The shape is (rules, objects)."""
    p: Ints
    n: Ints


class BoxLists(Species):
    """A gene is a box, (2, features), for the class that its place belongs to. An unused gene is NaN."""

    def __init__(self, data: Sample, rules_for_a_class: int) -> None:
        self.data = data
        self.labels = np.tile(np.arange(data.outputs), rules_for_a_class)
        self.work = len(self.labels) * len(data) * min(data.features, 2) // 8
        # To single out one of K classes takes about log₂ K questions.
        self._terms = max(2, ceil(log2(data.outputs)))
        self._columns = np.ascontiguousarray(data.X.T)
        self._spreads = Scaler.standard(data.X).unit
        self._least = self._columns.min(axis=1)
        self._most = self._columns.max(axis=1)
        self._by_class = np.argsort(data.y, kind="stable")
        self._class_sizes = np.bincount(data.y)
        self._own = data.y == self.labels[:, None]
        relevance = Relevance(data.X)
        self._relevance = np.array([relevance.beyond_chance(data.y == label) for label in range(data.outputs)])

    def founders(self, count: int, rng: np.random.Generator) -> Floats:
        """A founder has a box for every class, and uses each further gene with a chance of 0.3."""
        genomes = np.full((count, len(self.labels), 2, self.data.features), np.nan)
        used = rng.random(genomes.shape[:2]) < 0.3
        used[:, : self.data.outputs] = True
        _, genes = used.nonzero()
        genomes[used] = self._new_boxes(self.labels[genes], rng)
        return genomes

    def mutants(self, genomes: Array, rng: np.random.Generator) -> Array:
        """For about one class in four, a box is replaced or dropped, or one of its faces is opened or moved."""
        classes = self.data.outputs
        owners = np.arange(len(genomes)).repeat(1 + classes // 4)
        labels = rng.integers(classes, size=len(owners))
        chance = rng.random(len(owners))
        replaced = chance < 0.2
        opened = chance < 0.4
        dropped = chance > 0.9
        genes = self._genes_to_change(genomes, owners, labels, replaced, rng)

        boxes = self._with_a_face_moved(genomes[owners, genes], labels, opened, rng)
        boxes[replaced] = self._new_boxes(labels[replaced], rng)
        empty = ~(boxes[:, 0] < boxes[:, 1]).all(axis=1)
        boxes[dropped | empty] = np.nan
        genomes = genomes.copy()
        genomes[owners, genes] = boxes
        return genomes

    def evaluate(self, genomes: Array) -> Floats:
        """Give each list's error and size. An object is answered by the first rule that covers it."""
        owners, genes, covered, _, _ = self.ranked(genomes)
        places = np.arange(len(owners)) - np.searchsorted(owners, owners)
        answered = np.zeros((len(genomes), len(self.data)), dtype=bool)
        right = np.zeros_like(answered)
        for place in range(places.max(initial=-1) + 1):
            rules = np.flatnonzero(places == place)  # These stand at this place in their lists.
            lists = owners[rules]
            right[lists] |= covered[rules] & self._own[genes[rules]] & ~answered[lists]
            answered[lists] |= covered[rules]
        thresholds = np.isfinite(genomes).sum(axis=(1, 2, 3))
        sizes = np.bincount(owners, minlength=len(genomes)) + thresholds
        return np.column_stack([1 - right.mean(axis=1), sizes])

    def ranked(self, genomes: Floats) -> RankedRules:
        """Order each genome's rules by Laplace's precision."""
        owners, genes = np.nonzero(~np.isnan(genomes[:, :, 0, 0]))
        covered = self.covers(genomes[owners, genes])
        p = _count_in_rows(covered & self._own[genes])
        n = _count_in_rows(covered) - p
        order = np.lexsort((-laplace_precision(p, n), owners))
        return RankedRules(owners[order], genes[order], covered[order], p[order], n[order])

    def covers(self, boxes: Floats) -> Bools:
        """Tell which training objects lie in each of the boxes (boxes, 2, features), as (boxes, objects)."""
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

    def _members(self, labels: Ints, count: int, rng: np.random.Generator) -> Floats:
        """Draw random objects of each of these classes, as (labels, count, features)."""
        first = (self._class_sizes.cumsum() - self._class_sizes)[labels, None]
        sizes = self._class_sizes[labels, None]
        places = first + (rng.random((len(labels), count)) * sizes).astype(np.int64)
        return np.asarray(self.data.X[self._by_class[places]])

    def _new_boxes(self, labels: Ints, rng: np.random.Generator) -> Floats:
        """Each box bounds a few relevant features, around a random object and some of its nearest classmates."""
        classmates = self._members(labels, _CLASSMATES, rng)
        seeds = classmates[:, :1]
        bounded = drawn_features(self._relevance[labels], self._terms, rng)[:, None]
        distances = (np.abs(classmates - seeds) / self._spreads * bounded).max(axis=2)
        reach = distances.max(axis=1, keepdims=True) * rng.uniform(0.1, 1.5, (len(labels), 1))
        near = np.where((distances <= reach)[..., None], classmates, seeds)
        low, high = near.min(axis=1), near.max(axis=1)
        room = (high - low + self._spreads / 10) * rng.uniform(0.02, 0.2, low.shape)
        faces = np.stack([low - room, high + room], axis=1)
        # A face with no object beyond it would only add to the size.
        cutting = (self._least <= faces) & (faces < self._most)
        return np.where(bounded & cutting, faces, _OPEN[:, None])

    def _genes_to_change(
        self, genomes: Floats, owners: Ints, labels: Ints, replaced: Bools, rng: np.random.Generator
    ) -> Ints:
        """A new box prefers an unused gene of its class, and any other change prefers a used one."""
        classes = self.data.outputs
        unused = np.isnan(genomes[:, :, 0, 0]).reshape(len(genomes), -1, classes)[owners, :, labels]
        preferred = unused == replaced[:, None]
        return np.asarray(labels + classes * (preferred + rng.random(unused.shape)).argmax(axis=1))

    def _with_a_face_moved(self, boxes: Floats, labels: Ints, opened: Bools, rng: np.random.Generator) -> Floats:
        """Shift or open one face of each box. An open face that is to move comes in beside an object of the class."""
        rows = np.arange(len(boxes))
        side = rng.integers(2, size=len(rows))
        # The face belongs to a feature that the box bounds or, less often, to another relevant one.
        bounded = np.isfinite(boxes).any(axis=1)
        offered = bounded | drawn_features(self._relevance[labels], 2, rng)
        feature = (0.3 * bounded + offered * rng.random(offered.shape)).argmax(axis=1)
        face = boxes[rows, side, feature]
        shift = self._spreads[feature] * rng.normal(size=len(rows)) * np.exp(rng.uniform(-3, 0, len(rows)))
        at_an_object = self._members(labels, 1, rng)[rows, 0, feature]
        moved = np.where(np.isinf(face), at_an_object, face) + shift
        boxes = boxes.copy()
        boxes[rows, side, feature] = np.where(opened, _OPEN[side], moved)
        return boxes


def _count_in_rows(flags: Bools) -> Ints:
    """Counting bits is several times faster than summing the flags."""
    return np.asarray(np.bitwise_count(np.packbits(flags, axis=1)).sum(axis=1))
