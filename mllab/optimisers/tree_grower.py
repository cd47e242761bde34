"""The one tree grower: CART, breadth first, on weighted objects. It serves classes and values alike."""

from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.compiled import compiled
from mllab.data.sample import Sample

LEAF = -1


@dataclass(frozen=True, eq=False)
class Tree:
    """Arrays over nodes. The t-th split makes nodes 2t − 1 and 2t, and the root is node 0."""

    feature: Ints
    threshold: Floats
    left: Ints
    """The child for values up to the threshold, or `LEAF`. The other child is the next node."""
    value: Floats
    """Shape (nodes, outputs): class shares, or the mean value."""
    count: Ints
    gain: Floats
    """By how much the node's split lowers the whole sample's mean impurity."""

    def leaves(self, X: Floats) -> Ints:
        return _descend(np.ascontiguousarray(X), self.feature, self.threshold, self.left)

    def cuts(self, feature: int) -> Floats:
        return np.asarray(self.threshold[(self.left != LEAF) & (self.feature == feature)])

    def path(self, x: Floats) -> list[int]:
        nodes = [0]
        while (left := self.left[nodes[-1]]) != LEAF:
            nodes.append(int(left + (x[self.feature[nodes[-1]]] > self.threshold[nodes[-1]])))
        return nodes

    def levels(self) -> list[Ints]:
        """The nodes at each depth."""
        levels = [np.zeros(1, dtype=np.int64)]
        while (lefts := self.left[levels[-1]][self.left[levels[-1]] != LEAF]).size:
            levels.append((lefts[:, None] + [0, 1]).ravel())
        return levels

    def cells(self, features: int) -> tuple[Floats, Floats]:
        """Each node's box, as its lower and upper corners."""
        low, high = np.full((len(self.left), features), -np.inf), np.full((len(self.left), features), np.inf)
        for level in self.levels():
            parents = level[self.left[level] != LEAF]
            left, feature = self.left[parents], self.feature[parents]
            low[left] = low[left + 1] = low[parents]
            high[left] = high[left + 1] = high[parents]
            high[left, feature] = low[left + 1, feature] = self.threshold[parents]
        return low, high


class TreeGrower:
    """Sorts the sample once, for any number of trees."""

    def __init__(self, sample: Sample, max_depth: int, min_leaf: int = 1, entropy: bool = False) -> None:
        self._columns = np.ascontiguousarray(sample.X.T)
        self._order = np.argsort(self._columns, axis=1)
        # Values far from zero would lose their differences in a sum of squares.
        self._offset = 0.0 if sample.classes else float(sample.y.mean())
        self._targets = sample.targets - self._offset
        self._limits = (max_depth, min_leaf, entropy)
        self._most_nodes = min(2 * len(sample), 2 ** (max_depth + 1))

    def grow(self, weights: Floats) -> Tree:
        whole = np.zeros((3, self._most_nodes), dtype=np.int64)
        real, value = np.zeros((2, self._most_nodes)), np.zeros((self._most_nodes, self._targets.shape[1]))
        nodes = _grow(self._columns, self._order.copy(), self._targets, weights, self._limits, whole, real, value)
        (feature, left, count), (threshold, gain) = whole[:, :nodes], real[:, :nodes]
        return Tree(feature, threshold, left, value[:nodes] + self._offset, count, gain)


def cut_between(below: float, above: float) -> float:
    """Midway, unless the two are so close that the midpoint rounds up."""
    middle = (below + above) / 2
    return middle if middle < above else below


def _purity(total: float, weight: float, entropy: bool) -> float:
    """One output's term of minus (weight × impurity), up to a constant that no split changes.

    On the ones that mark classes, the squared error is Gini's index.
    """
    if entropy:
        return float(total * np.log2(total / weight)) if total > 0 else 0.0
    return total * total / weight


@compiled("i8(f8[:, ::1], i8[:, ::1], f8[:, ::1], f8[::1], Tuple((i8, i8, b1)), i8[:, ::1], f8[:, ::1], f8[:, ::1])")
def _grow(
    columns: Floats,
    order: Ints,
    targets: Floats,
    weights: Floats,
    limits: tuple[int, int, bool],
    whole: Ints,
    real: Floats,
    value: Floats,
) -> int:
    """Fill the node arrays and return their length. A node's objects are a stretch of each row of `order`."""
    max_depth, min_leaf, entropy = limits
    feature, left, count, threshold, gain = whole[0], whole[1], whole[2], real[0], real[1]
    outputs = targets.shape[1]
    first, depth = np.zeros(len(left), dtype=np.int64), np.zeros(len(left), dtype=np.int64)
    sums, below, spare = np.empty(outputs), np.empty(outputs), np.empty(len(weights), dtype=np.int64)
    count[0], nodes, node, whole_weight = len(weights), 1, -1, weights.sum()

    while (node := node + 1) < nodes:
        start, stop = first[node], first[node] + count[node]
        weight, mixed, unsplit = 0.0, False, 0.0
        sums[:] = 0.0
        for i in order[0, start:stop]:
            weight += weights[i]
            for k in range(outputs):
                sums[k] += weights[i] * targets[i, k]
                mixed |= targets[i, k] != targets[order[0, start], k]
        for k in range(outputs):
            value[node, k] = sums[k] / weight
            unsplit += _purity(sums[k], weight, entropy)
        left[node] = LEAF
        if not mixed or depth[node] == max_depth:
            continue

        best, best_size = -np.inf, 0
        for j in range(len(columns)):
            below[:], weight_below = 0.0, 0.0
            for place in range(start, stop - min_leaf):
                i, following = order[j, place], order[j, place + 1]
                weight_below += weights[i]
                purity = 0.0
                for k in range(outputs):
                    below[k] += weights[i] * targets[i, k]
                    purity += _purity(below[k], weight_below, entropy)
                    purity += _purity(sums[k] - below[k], weight - weight_below, entropy)
                allowed = place + 1 - start >= min_leaf and weight - weight_below > 1e-12 * weight
                if purity > best and allowed and columns[j, i] < columns[j, following]:
                    best, best_size, feature[node] = purity, place + 1 - start, j
                    threshold[node] = cut_between(columns[j, i], columns[j, following])
        if not best_size:
            continue

        gain[node], left[node] = max(best - unsplit, 0.0) / whole_weight, nodes
        first[nodes], first[nodes + 1] = start, start + best_size
        count[nodes], count[nodes + 1] = best_size, count[node] - best_size
        depth[nodes] = depth[nodes + 1] = depth[node] + 1
        nodes += 2
        for j in range(len(columns) if depth[node] + 1 < max_depth else 1):
            kept, moved = start, 0
            for place in range(start, stop):
                i = order[j, place]
                goes_left = columns[feature[node], i] <= threshold[node]
                order[j, kept] = spare[moved] = i
                kept, moved = kept + goes_left, moved + 1 - goes_left
            for place in range(moved):
                order[j, kept + place] = spare[place]
    return nodes


@compiled("i8[::1](f8[:, ::1], i8[::1], f8[::1], i8[::1])")
def _descend(X: Floats, feature: Ints, threshold: Floats, left: Ints) -> Ints:
    leaves = np.empty(len(X), dtype=np.int64)
    for i in range(len(X)):
        node = 0
        while left[node] != LEAF:
            node = left[node] + (X[i, feature[node]] > threshold[node])
        leaves[i] = node
    return leaves
