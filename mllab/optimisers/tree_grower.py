"""The one tree grower: CART, breadth first, on weighted objects. It serves classes and values alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.compiled import compiled
from mllab.data.sample import Sample

LEAF = -1
_MODULUS = 2**31 - 1
_GROWING = "i8(f8[:, ::1], u4[:, ::1], f8[:, ::1], f8[::1], {}, i8[:, ::1], f8[:, ::1], f8[:, ::1])"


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
            # An oblivious tree may ask a question whose cut misses the cell.
            cut = np.clip(self.threshold[parents], low[parents, feature], high[parents, feature])
            high[left, feature] = low[left + 1, feature] = cut
        return low, high


class TreeGrower:
    """Sorts the sample once, for any number of trees."""

    def __init__(self, sample: Sample, max_depth: int, min_leaf: int = 1, entropy: bool = False) -> None:
        self._columns = np.ascontiguousarray(sample.X.T)
        # Unsigned indices spare the compiled loops a check for negative ones.
        self._order = np.argsort(self._columns, axis=1).astype(np.uint32)
        # Values far from zero would lose their differences in a sum of squares.
        self._offset = 0.0 if sample.classes else float(sample.y.mean())
        self._targets = sample.targets - self._offset
        self._limits = (max_depth, min_leaf, entropy and bool(sample.classes))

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
        """A tree for the sample's own answers, or for other `targets`. Objects of weight 0 take no part.

        It asks only about these `features`. Each split is the best of all, or of `tried` ones drawn by `rng`.
        An `oblivious` tree asks one question at each depth, and its leaves may be of any size.
        """
        targets, offset = (self._targets, self._offset) if targets is None else (targets, 0.0)
        columns, order = self._columns, self._order
        if features is not None:
            columns, order = columns[features], order[features]
        order = order.copy() if weights.all() else order.compress((weights > 0).take(order).ravel())
        order = order.reshape(len(columns), -1)
        full = 2 ** (self._limits[0] + 1)
        room = full if oblivious else min(2 * order.shape[1], full)
        whole, real, value = np.zeros((3, room), np.int64), np.zeros((2, room)), np.zeros((room, targets.shape[1]))
        if oblivious:
            nodes = _grow_oblivious(columns, order, targets, weights, self._limits[0], whole, real, value)
        else:
            limits = (*self._limits, tried or len(columns), 1 + int(rng.random() * (_MODULUS - 1)) if rng else 1)
            nodes = _grow(columns, order, targets, weights, limits, whole, real, value)
        (feature, left, count), (threshold, gain) = whole[:, :nodes].copy(), real[:, :nodes].copy()
        feature = feature if features is None else features[feature]
        return Tree(feature, threshold, left, value[:nodes] + offset, count, gain)


def sum_on_grid(trees: Sequence[Tree], xs: Floats, ys: Floats) -> Floats | None:
    """The sum of the trees' answers, (outputs, len(ys), len(xs)); None unless both axes ascend.

    Each leaf marks only the corners of its box, and running sums along both axes fill the boxes in.
    """
    if (np.diff(xs) < 0).any() or (np.diff(ys) < 0).any():
        return None
    # In whole multiples of a tiny unit all sums are exact, so that rounding never speckles a tie.
    largest = float(np.abs(np.concatenate([tree.value for tree in trees])).max())
    unit = 2.0 ** (np.ceil(np.log2(max(largest, 1e-200) * len(trees))) - 50)
    corners = np.zeros((len(ys) + 1, trees[0].value.shape[1], len(xs) + 1))
    xs, ys = np.array(xs), np.array(ys)
    for tree in trees:
        _mark_corners(tree.feature, tree.threshold, tree.left, np.rint(tree.value / unit) * unit, xs, ys, corners)
    np.cumsum(corners, axis=2, out=corners)
    # Adding whole rows is several times faster than cumsum down the columns.
    for below, row in pairwise(corners):
        row += below
    return corners[:-1, :, :-1].swapaxes(0, 1)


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


@compiled(_GROWING.format("Tuple((i8, i8, b1, i8, i8))"))
def _grow(
    columns: Floats,
    order: Array,
    targets: Floats,
    weights: Floats,
    limits: tuple[int, int, bool, int, int],
    whole: Ints,
    real: Floats,
    value: Floats,
) -> int:
    """Fill the node arrays and return their length. A node's objects are a stretch of each row of `order`."""
    max_depth, min_leaf, entropy, tried, seed = limits
    feature, left, count, threshold, gain = whole[0], whole[1], whole[2], real[0], real[1]
    outputs = targets.shape[1]
    first, depth = np.zeros(len(left), dtype=np.int64), np.zeros(len(left), dtype=np.int64)
    sums, spare = np.empty(outputs), np.empty(len(weights), dtype=np.uint32)
    weight_below, below, purity = np.empty(len(weights)), np.empty(len(weights)), np.empty(len(weights))
    count[0], nodes, node, whole_weight = order.shape[1], 1, -1, weights.sum()
    turns = np.arange(len(columns))

    while (node := node + 1) < nodes:
        start, size = first[node], count[node]
        objects, weight, mixed, unsplit = order[0, start : start + size], 0.0, False, 0.0
        for k in range(outputs):
            weight, total, one = 0.0, 0.0, targets[objects[0], k]
            for i in objects:
                weight += weights[i]
                total += weights[i] * targets[i, k]
                mixed |= targets[i, k] != one
            sums[k], value[node, k] = total, total / weight
            unsplit += _purity(total, weight, entropy)
        left[node] = LEAF
        if not mixed or depth[node] == max_depth:
            continue

        best, best_size, asked = -np.inf, 0, 0
        for turn in range(len(columns)):
            # Features that allow no split do not use up the tries.
            if turn >= tried and best_size:
                break
            if tried < len(columns):
                # Lehmer's generator, which gives the same numbers compiled or not, shuffles the features.
                seed = seed * 48271 % _MODULUS
                other = turn + seed % (len(columns) - turn)
                turns[turn], turns[other] = turns[other], turns[turn]
            j = turns[turn]
            objects, column, places = order[j, start : start + size], columns[j], size - min_leaf
            # The running sums and the divisions have a loop each, so that the processor divides many at once.
            for place in range(places):
                purity[place] = 0.0
            for k in range(outputs):
                passed, total, all_of_k = 0.0, 0.0, sums[k]
                for place in range(places):
                    passed += weights[objects[place]]
                    total += weights[objects[place]] * targets[objects[place], k]
                    weight_below[place], below[place] = passed, total
                for place in range(places):
                    lower = purity[place] + _purity(below[place], weight_below[place], entropy)
                    purity[place] = lower + _purity(all_of_k - below[place], weight - weight_below[place], entropy)
            for place in range(places):
                if purity[place] > best and place + 1 >= min_leaf and weight - weight_below[place] > 1e-12 * weight:
                    this, following = column[objects[place]], column[objects[place + 1]]
                    if this < following:
                        best, best_size, asked = purity[place], place + 1, j
        if not best_size:
            continue

        objects, column = order[asked, start : start + size], columns[asked]
        cut = cut_between(column[objects[best_size - 1]], column[objects[best_size]])
        feature[node], threshold[node], left[node] = asked, cut, nodes
        gain[node] = max(best - unsplit, 0.0) / whole_weight
        first[nodes], first[nodes + 1] = start, start + best_size
        count[nodes], count[nodes + 1] = best_size, size - best_size
        depth[nodes] = depth[nodes + 1] = depth[node] + 1
        nodes += 2
        for j in range(len(columns) if depth[node] + 1 < max_depth else 1):
            if j == asked:
                continue
            objects, kept, moved = order[j, start : start + size], 0, 0
            for place in range(size):
                i = objects[place]
                goes_left = column[i] <= cut
                objects[kept] = spare[moved] = i
                kept, moved = kept + goes_left, moved + 1 - goes_left
            for place in range(moved):
                objects[kept + place] = spare[place]
    return nodes


@compiled(_GROWING.format("i8"))
def _grow_oblivious(
    columns: Floats,
    order: Array,
    targets: Floats,
    weights: Floats,
    max_depth: int,
    whole: Ints,
    real: Floats,
    value: Floats,
) -> int:
    """As `_grow`, by the squared error, but all nodes of a level share the question that gains most in sum."""
    feature, left, count, threshold = whole[0], whole[1], whole[2], real[0]
    outputs, node_of = targets.shape[1], np.zeros(len(weights), dtype=np.int64)
    sums, weight = np.zeros(value.shape), np.zeros(len(left))
    left[:], nodes = LEAF, 1
    for depth in range(max_depth + 1):
        for i in order[0]:
            node = node_of[i]
            count[node] += 1
            weight[node] += weights[i]
            for k in range(outputs):
                sums[node, k] += weights[i] * targets[i, k]
        for node in range(nodes // 2, nodes):
            for k in range(outputs if count[node] else 0):
                value[node, k] = sums[node, k] / weight[node]

        best, asked, cut = -np.inf, 0, 0.0
        for j in range(len(columns) if depth < max_depth else 0):
            below, weight_below, gains, total = np.zeros((nodes, outputs)), np.zeros(nodes), np.zeros(nodes), 0.0
            for place in range(order.shape[1] - 1):
                # The cut passes one object, which changes the gain in that object's node alone.
                i, following = order[j, place], order[j, place + 1]
                node, gain = node_of[i], 0.0
                weight_below[node] += weights[i]
                weight_above = weight[node] - weight_below[node]
                for k in range(outputs if weight_above > 1e-12 * weight[node] else 0):
                    below[node, k] += weights[i] * targets[i, k]
                    gain += _purity(below[node, k], weight_below[node], False)
                    gain += _purity(sums[node, k] - below[node, k], weight_above, False)
                    gain -= _purity(sums[node, k], weight[node], False)
                total, gains[node] = total + gain - gains[node], gain
                # Of questions that differ only by rounding, the first is kept.
                if total * (1 - 1e-9) > best and columns[j, i] < columns[j, following]:
                    best, asked, cut = total, j, cut_between(columns[j, i], columns[j, following])
        if best == -np.inf:
            break
        for node in range(nodes // 2, nodes):
            feature[node], threshold[node], left[node] = asked, cut, 2 * node + 1
        for i in order[0]:
            node_of[i] = left[node_of[i]] + (columns[asked, i] > cut)
        nodes = 2 * nodes + 1
    return nodes


@compiled("void(i8[::1], f8[::1], i8[::1], f8[:, ::1], f8[::1], f8[::1], f8[:, :, ::1])")
def _mark_corners(
    feature: Ints, threshold: Floats, left: Ints, value: Floats, xs: Floats, ys: Floats, corners: Floats
) -> None:
    # Each node's first column and row, and those just past it. A parent comes before its children.
    boxes = np.zeros((len(left), 4), dtype=np.int64)
    boxes[0, 2], boxes[0, 3] = len(xs), len(ys)
    for node in range(len(left)):
        west, south, east, north = boxes[node, 0], boxes[node, 1], boxes[node, 2], boxes[node, 3]
        if west == east or south == north:
            continue
        if left[node] == LEAF:
            for k in range(value.shape[1]):
                corners[south, k, west] += value[node, k]
                corners[south, k, east] -= value[node, k]
                corners[north, k, west] -= value[node, k]
                corners[north, k, east] += value[node, k]
            continue
        j, child = feature[node], left[node]
        inside = ys[south:north] if j else xs[west:east]
        for side in range(4):
            boxes[child, side] = boxes[child + 1, side] = boxes[node, side]
        boxes[child, 2 + j] = boxes[child + 1, j] = boxes[node, j] + np.searchsorted(inside, threshold[node], "right")


@compiled("i8[::1](f8[:, ::1], i8[::1], f8[::1], i8[::1])")
def _descend(X: Floats, feature: Ints, threshold: Floats, left: Ints) -> Ints:
    # All objects go down a level at a time. With no branch to guess, the processor works on several at once.
    # Unsigned indices spare the checks for negative ones.
    leaves, moving, count = np.zeros(len(X), dtype=np.int64), np.arange(len(X)), len(X) * (left[0] != LEAF)
    while count:
        kept = 0
        for place in range(count):
            i = np.uint64(moving[place])
            node = np.uint64(leaves[i])
            child = left[node] + (X[i, np.uint64(feature[node])] > threshold[node])
            leaves[i], moving[np.uint64(kept)] = child, i
            kept += left[np.uint64(child)] != LEAF
        count = kept
    return leaves
