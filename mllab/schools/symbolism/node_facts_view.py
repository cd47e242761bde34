"""What a tree's nodes hold: their objects, questions and impurities, and the gain of every question they could ask."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.words import number
from mllab.optimisers.tree_grower import LEAF
from mllab.schools.symbolism.tree import TreeModel


class GainCurve(NamedTuple):
    """Any threshold from `below` up to `above` parts a node's objects alike, and so has the same gain."""

    below: Floats
    above: Floats
    gains: Floats


class NodeFacts:
    def __init__(self, model: TreeModel) -> None:
        self.model = model
        self.sample = model.sample
        self.tree = model.tree
        self.criterion = model.criterion if self.sample.classes else "variance"
        self.impurity_name = "Gini" if self.criterion == "gini" else self.criterion

    def question(self, node: int) -> str:
        feature = self.tree.feature[node]
        threshold = self.sample.threshold_text(feature, self.tree.threshold[node])
        return f"{self.sample.feature_names[feature]} ≤ {threshold}"

    def children(self, node: int) -> list[int]:
        left = int(self.tree.left[node])
        return [] if left == LEAF else [left, left + 1]

    def path_to(self, node: int) -> list[int]:
        """List the nodes from the root down to this one. The t-th split makes nodes 2t − 1 and 2t."""
        path = [node]
        while path[-1]:
            path.append(int(self.model.history[(path[-1] - 1) // 2]))
        return path[::-1]

    @cached_property
    def leaves_under(self) -> Ints:
        leaves = np.ones(len(self.tree.left), dtype=np.int64)
        for level in self.tree.levels()[::-1]:
            inner = level[self.tree.left[level] != LEAF]
            leaves[inner] = leaves[self.tree.left[inner]] + leaves[self.tree.left[inner] + 1]
        return leaves

    def objects_in(self, node: int) -> Ints:
        objects = np.arange(len(self.sample))
        for parent, child in pairwise(self.path_to(node)):
            goes_left = self.sample.X[objects, self.tree.feature[parent]] <= self.tree.threshold[parent]
            objects = objects[goes_left == (child == self.model.grown.left[parent])]
        return objects

    @cached_property
    def sizes(self) -> Floats:
        """A node's ℓᵥ is the sum of its objects' weights. It follows from their number and the classes' shares."""
        weights = self.sample.class_weights
        return self.tree.count / (1.0 if weights is None else (self.tree.value / weights).sum(axis=1))

    def size_text(self, size: float) -> str:
        return str(round(size)) if self.sample.class_weights is None else number(size, 4)

    def class_counts(self, node: int) -> Ints:
        weights = 1.0 if self.sample.class_weights is None else self.sample.class_weights
        return np.asarray(np.rint(self.tree.value[node] * self.sizes[node] / weights), dtype=np.int64)

    def impurity(self, node: int) -> float:
        if self.sample.classes:
            return float(self._mixedness(self.tree.value[node]))
        values = self.sample.y[self.objects_in(node)]
        return float((values - values[0]).var())

    def _mixedness(self, shares: Floats) -> Floats:
        """Give the impurity of each row of class shares."""
        if self.criterion == "gini":
            return np.asarray(1 - (shares**2).sum(axis=-1))
        return np.asarray(-(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1))

    def gain_curve(self, objects: Ints, feature: int) -> GainCurve:
        """Work out I − (ℓ_yes·I_yes + ℓ_no·I_no)/ℓ for each cut that leaves enough objects on both sides."""
        objects = objects[np.argsort(self.sample.X[objects, feature])]
        column = self.sample.X[objects, feature]
        targets = self.sample.targets[objects]
        size = len(objects)
        yes = np.arange(1, size)
        no = size - yes
        if self.sample.classes:
            totals = (targets * self.sample.weights[objects, None]).cumsum(axis=0)
            whole = totals[-1].sum()
            gains = np.full(size - 1, self._mixedness(totals[-1] / whole))
            for side in (totals[:-1], totals[-1] - totals[:-1]):
                weight = side.sum(axis=1)
                gains -= weight * self._mixedness(side / weight[:, None]) / whole
        else:
            # The variance falls by the variance between the two sides' means.
            gains = (targets - targets.mean()).cumsum()[:-1] ** 2 / (yes * no)
        allowed = (column[:-1] < column[1:]) & (np.minimum(yes, no) >= self.model.min_leaf)
        return GainCurve(column[:-1][allowed], column[1:][allowed], np.maximum(gains[allowed], 0))
