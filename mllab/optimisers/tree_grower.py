"""A decision tree as arrays over its nodes, and the grower that serves every method with trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.compiled import compiled
from mllab.criteria.impurity import ENTROPY, GINI, VARIANCE
from mllab.data.sample import Sample
from mllab.optimisers.cart import LEAF, MODULUS, cut_between, grow
from mllab.optimisers.oblivious import grow_oblivious

__all__ = ["LEAF", "Tree", "TreeGrower", "cut_between", "cuts_of", "sum_on_grid"]

_SECONDS_SAVED_ON_A_SUM = 2e-9


@dataclass(frozen=True, eq=False)
class Tree:
    """The arrays run over the nodes. The t-th split makes nodes 2t − 1 and 2t, and the root is node 0."""

    feature: Ints
    threshold: Floats
    left: Ints
    """This is the child for values up to the threshold, or `LEAF`. The other child is the next node."""
    value: Floats
    """These are the classes' shares, or the mean value: (nodes, outputs)."""
    count: Ints
    gain: Floats
    """The node's split lowers the whole sample's mean impurity by so much."""

    def leaves(self, X: Floats) -> Ints:
        return _descend(np.ascontiguousarray(X), self.feature, self.threshold, self.left)

    def answers(self, X: Floats) -> Floats:
        return self.value.take(self.leaves(X), axis=0)

    def cuts(self, feature: int) -> Floats:
        return np.asarray(self.threshold[(self.left != LEAF) & (self.feature == feature)])

    def path(self, x: Floats) -> list[int]:
        nodes = [0]
        while (left := self.left[nodes[-1]]) != LEAF:
            nodes.append(int(left + (x[self.feature[nodes[-1]]] > self.threshold[nodes[-1]])))
        return nodes

    def levels(self) -> list[Ints]:
        """List the nodes at each depth."""
        levels = [np.zeros(1, dtype=np.int64)]
        while (lefts := self.left[levels[-1]][self.left[levels[-1]] != LEAF]).size:
            levels.append((lefts[:, None] + [0, 1]).ravel())
        return levels

    def cells(self, features: int) -> tuple[Floats, Floats]:
        """Give each node's box, as its lower and upper corners."""
        low = np.full((len(self.left), features), -np.inf)
        high = np.full((len(self.left), features), np.inf)
        for level in self.levels():
            parents = level[self.left[level] != LEAF]
            left = self.left[parents]
            feature = self.feature[parents]
            low[left] = low[left + 1] = low[parents]
            high[left] = high[left + 1] = high[parents]
            # An oblivious tree may ask a question whose cut misses the cell.
            cut = np.clip(self.threshold[parents], low[parents, feature], high[parents, feature])
            high[left, feature] = low[left + 1, feature] = cut
        return low, high


class TreeGrower:
    """A grower sorts the sample once, for any number of trees."""

    def __init__(self, sample: Sample, max_depth: int, min_leaf: int = 1, entropy: bool = False) -> None:
        self._columns = np.ascontiguousarray(sample.X.T)
        # Unsigned indices spare the compiled loops a check for negative ones.
        self._order = np.argsort(self._columns, axis=1).astype(np.uint32)
        # Values far from zero would lose their differences in a sum of squares.
        self._offset = 0.0 if sample.classes else float(sample.y.mean())
        self._targets = sample.targets - self._offset
        self._max_depth = max_depth
        self._min_leaf = min_leaf
        self._criterion = ENTROPY if entropy else GINI
        if not sample.classes:
            self._criterion = VARIANCE

    def grow(
        self,
        weights: Floats,
        targets: Floats | None = None,
        *,
        features: Ints | None = None,
        tried: int = 0,
        rng: np.random.Generator | None = None,
        oblivious: bool = False,
    ) -> Tree:
        """Grow a tree for the sample's answers, or for other `targets`. Objects of weight 0 take no part.

        It asks only about these `features`. Each split is the best of all, or of `tried` ones drawn by `rng`.
        An `oblivious` tree asks one question at each depth, and its leaves may be of any size.
        """
        criterion = self._criterion if targets is None else VARIANCE
        offset = self._offset if targets is None else 0.0
        targets = self._targets if targets is None else targets
        columns = self._columns if features is None else self._columns[features]
        order = self._order if features is None else self._order[features]
        takes_part = weights > 0
        are_all_in = np.count_nonzero(takes_part) == len(weights)
        order = order.copy() if are_all_in else order.compress(takes_part.take(order).ravel())
        order = order.reshape(len(columns), -1)

        full = 2 ** (self._max_depth + 1)
        room = full if oblivious else min(2 * order.shape[1], full)
        feature = np.zeros(room, np.int64)
        threshold = np.zeros(room)
        left = np.zeros(room, np.int64)
        value = np.zeros((room, targets.shape[1]))
        count = np.zeros(room, np.int64)
        gain = np.zeros(room)
        arrays = (feature, threshold, left, value, count, gain)
        if oblivious:
            nodes = grow_oblivious(columns, order, targets, weights, self._max_depth, arrays)
        else:
            seed = 1 + int(rng.random() * (MODULUS - 1)) if rng else 1
            settings = (self._max_depth, self._min_leaf, criterion, tried or len(columns), seed)
            nodes = grow(columns, order, targets, weights, settings, arrays)
        # Copies let go of the room that was not needed.
        return Tree(
            feature[:nodes].copy() if features is None else features[feature[:nodes]],
            threshold[:nodes].copy(),
            left[:nodes].copy(),
            value[:nodes] + offset,
            count[:nodes].copy(),
            gain[:nodes].copy(),
        )


def cuts_of(trees: Sequence[Tree], feature: int) -> Floats:
    """List all the trees' cuts along a feature."""
    features = np.concatenate([tree.feature for tree in trees])
    lefts = np.concatenate([tree.left for tree in trees])
    return np.concatenate([tree.threshold for tree in trees]).compress((lefts != LEAF) & (features == feature))


def sum_on_grid(trees: Sequence[Tree], xs: Floats, ys: Floats) -> Floats | None:
    """Sum the trees' answers as (outputs, len(ys), len(xs)), or give None unless both axes ascend.

    Each leaf marks only the corners of its box, and running sums along both axes fill the boxes in.
    """
    if (np.diff(xs) < 0).any() or (np.diff(ys) < 0).any():
        return None
    # In whole multiples of a tiny unit all sums are exact, so that rounding never speckles a tie.
    values = np.concatenate([tree.value for tree in trees])
    unit = 2.0 ** (np.ceil(np.log2(max(float(np.abs(values).max()), 1e-200) * len(trees))) - 50)
    values = np.rint(values / unit) * unit
    corners = np.zeros((values.shape[1], len(ys), len(xs)))
    xs, ys = np.array(xs), np.array(ys)
    first = 0
    for tree in trees:
        _mark_corners(tree.feature, tree.threshold, tree.left, values[first:], xs, ys, corners)
        first += len(tree.left)
    if _fill_in.is_worth_loading(corners.size * _SECONDS_SAVED_ON_A_SUM):
        _fill_in(corners)
        return corners
    np.cumsum(corners, axis=2, out=corners)
    # Adding whole rows is several times faster than cumsum down the columns.
    for below, row in pairwise(corners.swapaxes(0, 1)):
        row += below
    return corners


@compiled("void(f8[:, :, ::1])", allocates=False)
def _fill_in(corners: Floats) -> None:
    for k in range(len(corners)):
        for row in range(corners.shape[1]):
            total = 0.0
            for column in range(corners.shape[2]):
                total += corners[k, row, column]
                corners[k, row, column] = total + corners[k, np.uint64(row - 1), column] if row else total


@compiled("void(i8[::1], f8[::1], i8[::1], f8[:, ::1], f8[::1], f8[::1], f8[:, :, ::1])")
def _mark_corners(
    feature: Ints, threshold: Floats, left: Ints, value: Floats, xs: Floats, ys: Floats, corners: Floats
) -> None:
    # A box is a node's first column and row, and those just past it. A parent comes before its children.
    boxes = np.zeros((len(left), 4), dtype=np.int64)
    boxes[0, 2], boxes[0, 3] = len(xs), len(ys)
    for node in range(len(left)):
        west, south = boxes[node, 0], boxes[node, 1]
        east, north = boxes[node, 2], boxes[node, 3]
        if west == east or south == north:
            continue
        if left[node] == LEAF:
            for k in range(value.shape[1]):
                corners[k, south, west] += value[node, k]
                if east < len(xs):
                    corners[k, south, east] -= value[node, k]
                if north < len(ys):
                    corners[k, north, west] -= value[node, k]
                if east < len(xs) and north < len(ys):
                    corners[k, north, east] += value[node, k]
            continue
        j = feature[node]
        child = left[node]
        inside = ys[south:north] if j else xs[west:east]
        for side in range(4):
            boxes[child, side] = boxes[child + 1, side] = boxes[node, side]
        boxes[child, 2 + j] = boxes[child + 1, j] = boxes[node, j] + np.searchsorted(inside, threshold[node], "right")


@compiled("i8[::1](f8[:, ::1], i8[::1], f8[::1], i8[::1])")
def _descend(X: Floats, feature: Ints, threshold: Floats, left: Ints) -> Ints:
    # All objects go down a level at a time. With no branch to guess, the processor works on several at once.
    # Unsigned indices spare the checks for negative ones.
    leaves = np.zeros(len(X), dtype=np.int64)
    moving = np.arange(len(X))
    count = 0 if left[0] == LEAF else len(X)
    while count:
        kept = 0
        for place in range(count):
            i = np.uint64(moving[place])
            node = np.uint64(leaves[i])
            child = left[node] + (X[i, np.uint64(feature[node])] > threshold[node])
            leaves[i] = child
            moving[np.uint64(kept)] = i
            kept += left[np.uint64(child)] != LEAF
        count = kept
    return leaves
