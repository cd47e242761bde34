"""CART grows a tree greedily: each node takes the question xⱼ ≤ t that leaves the least impurity.

The objects are sorted by every feature once. A node's objects are one stretch of each sorted row, and a split
rearranges that stretch into two, each still sorted. So one pass along a row tries every threshold of a feature.

Two habits keep the compiled loops fast. They index the arrays of a `Search` in place, since Numba counts references to
slices. And their indices are unsigned, which spares a check for negative ones.

The method is from Breiman, Friedman, Olshen and Stone (1984).
"""

from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.compiled import compiled
from mllab.criteria.impurity import ENTROPY, GINI, Impurity, entropy, gini, variance

LEAF = -1
MODULUS = 2**31 - 1
OBJECTS_TYPE = "f8[:, ::1], u4[:, ::1], f8[:, ::1], f8[::1]"
NODES_TYPE = "Tuple((i8[::1], f8[::1], i8[::1], f8[:, ::1], i8[::1], f8[::1]))"
NodeArrays = tuple[Ints, Floats, Ints, Floats, Ints, Floats]
"""These are the fields of a `Tree`, with room for every node that it may get."""


class Search(NamedTuple):
    """A search has the objects, the settings, and work space that all nodes reuse."""

    columns: Floats
    """The shape is (features, objects)."""
    order: Array
    """Each feature's row lists the objects in its ascending order."""
    targets: Floats
    """These are the values, or ones that mark the classes: (objects, outputs)."""
    weights: Floats
    min_leaf: int
    tried: int
    """A node tries so many features."""
    features: Ints
    seed: Ints
    totals: Floats
    """These are the weights of the classes in the present node, or the weighted sum of its values."""
    left_sizes: Floats
    left_totals: Floats
    impurities: Floats
    going_right: Array


class Node(NamedTuple):
    """A node holds a stretch of the sorted objects."""

    start: int
    stop: int
    size: float
    """This is ℓ, the sum of the objects' weights."""


class Split(NamedTuple):
    """A split sends the first objects, in a feature's order, to the left."""

    impurity: float
    feature: int
    objects_left: int


def best_split(search: Search, node: Node, impurity: Impurity) -> Split:
    """Try every cut of each feature, and keep the one that leaves the least impurity."""
    best = Split(np.inf, 0, 0)
    for turn in range(len(search.features)):
        if turn < search.tried or not best.objects_left:  # A forest tries only a few features.
            j = next_feature(search, turn)
            cuts = measure_cuts(search, node, j, impurity)
            for cut in range(search.min_leaf - 1, cuts):
                if search.impurities[cut] < best.impurity and values_differ(search, node, j, cut):
                    best = Split(search.impurities[cut], j, cut + 1)
    return best


def measure_cuts(search: Search, node: Node, j: int, impurity: Impurity) -> int:
    """Move a cut along feature j, past one object after another, and add up ℓ·I of its sides."""
    cuts = node.stop - node.start - search.min_leaf
    for cut in range(cuts):
        search.impurities[cut] = 0.0
    for k in range(len(search.totals)):  # Each class adds a term. Values have just one.
        cuts = running_sums(search, node, j, k, cuts)
        node_total = search.totals[k]
        for cut in range(cuts):
            total, size = search.left_totals[cut], search.left_sizes[cut]
            left = impurity(total, size)
            right = impurity(node_total - total, node.size - size)
            search.impurities[cut] = search.impurities[cut] + left + right
    return cuts


def running_sums(search: Search, node: Node, j: int, k: int, cuts: int) -> int:
    """Sum the weights, and the weighted targets of output k, to the left of each cut along feature j.

    Return how many of the cuts leave some weight on the right. The divisions are kept out of this loop, so that the
    processor can make several at once.
    """
    size = 0.0
    total = 0.0
    for cut in range(cuts):
        i = search.order[j, np.uint64(node.start + cut)]
        size += search.weights[i]
        total += search.weights[i] * search.targets[i, k]
        search.left_sizes[cut] = size
        search.left_totals[cut] = total
    while cuts > 0 and node.size - search.left_sizes[cuts - 1] <= 1e-12 * node.size:
        cuts -= 1
    return cuts


def values_differ(search: Search, node: Node, j: int, cut: int) -> bool:
    """No threshold can part two objects with the same value of the feature."""
    below = search.order[j, np.uint64(node.start + cut)]
    above = search.order[j, np.uint64(node.start + cut + 1)]
    return bool(search.columns[j, below] < search.columns[j, above])


def next_feature(search: Search, turn: int) -> int:
    """Take the features in order or, if only a few are tried, draw one that is still untried."""
    drawn = turn
    if search.tried < len(search.features):
        # Lehmer's generator gives the same numbers whether it is compiled or not.
        search.seed[0] = search.seed[0] * 48271 % MODULUS
        drawn += search.seed[0] % (len(search.features) - turn)
    search.features[turn], search.features[drawn] = search.features[drawn], search.features[turn]
    return int(search.features[turn])


def cut_between(below: float, above: float) -> float:
    """Put a threshold midway, unless the two values are so close that the midpoint rounds up."""
    middle = (below + above) / 2
    return middle if middle < above else below


@compiled(f"i8({OBJECTS_TYPE}, UniTuple(i8, 5), {NODES_TYPE})")
def grow(
    columns: Floats,
    order: Array,
    targets: Floats,
    weights: Floats,
    settings: tuple[int, int, int, int, int],
    tree: NodeArrays,
) -> int:
    """Split the nodes breadth first, filling in the tree's arrays. Return the number of nodes."""
    max_depth, min_leaf, criterion, tried, seed = settings
    feature, threshold, left, value, count, gain = tree
    search = _new_search(columns, order, targets, weights, min_leaf, tried, seed)
    start = np.zeros(len(left), dtype=np.int64)
    depth = np.zeros(len(left), dtype=np.int64)
    whole_size = weights.sum()
    count[0] = order.shape[1]
    nodes = 1

    for v in range(len(left)):
        if v == nodes:
            break
        stop = start[v] + count[v]
        size, is_mixed = _sum_up(search, start[v], stop)
        for k in range(len(search.totals)):
            value[v, k] = search.totals[k] / size
        left[v] = LEAF
        if not is_mixed or depth[v] == max_depth:
            continue
        node = Node(start[v], stop, size)
        # Each call is compiled for its own impurity, so that the inner loops have no choice to make.
        if criterion == GINI:
            split, fall = _split_and_fall(search, node, gini)
        elif criterion == ENTROPY:
            split, fall = _split_and_fall(search, node, entropy)
        else:
            split, fall = _split_and_fall(search, node, variance)
        if not split.objects_left:
            continue

        j = split.feature
        middle = start[v] + split.objects_left
        feature[v] = j
        threshold[v] = cut_between(columns[j, order[j, middle - 1]], columns[j, order[j, middle]])
        gain[v] = fall / whole_size
        left[v] = nodes
        start[nodes], start[nodes + 1] = start[v], middle
        count[nodes], count[nodes + 1] = middle - start[v], stop - middle
        depth[nodes] = depth[nodes + 1] = depth[v] + 1
        nodes += 2
        # Children that must stay leaves need their objects in the first row alone.
        for row in range(len(columns) if depth[v] + 1 < max_depth else 1):
            if row != j:
                _partition(search, node, row, j, threshold[v])
    return nodes


def _split_and_fall(search: Search, node: Node, impurity: Impurity) -> tuple[Split, float]:
    """Find the best split, and by how much it lowers the node's ℓ·I."""
    unsplit = 0.0
    for k in range(len(search.totals)):
        unsplit += impurity(search.totals[k], node.size)
    split = best_split(search, node, impurity)
    return split, max(unsplit - split.impurity, 0.0)


def _new_search(
    columns: Floats, order: Array, targets: Floats, weights: Floats, min_leaf: int, tried: int, seed: int
) -> Search:
    return Search(
        columns,
        order,
        targets,
        weights,
        min_leaf,
        tried,
        features=np.arange(len(columns)),
        seed=np.full(1, seed),
        totals=np.empty(targets.shape[1]),
        left_sizes=np.empty(len(weights)),
        left_totals=np.empty(len(weights)),
        impurities=np.empty(len(weights)),
        going_right=np.empty(len(weights), dtype=np.uint32),
    )


def _sum_up(search: Search, start: int, stop: int) -> tuple[float, bool]:
    """Fill in a node's totals. Return its size, and whether its objects' answers differ."""
    size = 0.0
    is_mixed = False
    for k in range(len(search.totals)):
        size = 0.0
        total = 0.0
        first = search.targets[search.order[0, start], k]
        for place in range(start, stop):
            i = search.order[0, np.uint64(place)]
            size += search.weights[i]
            total += search.weights[i] * search.targets[i, k]
            is_mixed |= search.targets[i, k] != first
        search.totals[k] = total
    return size, is_mixed


def _partition(search: Search, node: Node, row: int, j: int, threshold: float) -> None:
    """In one sorted row, put the node's objects with xⱼ ≤ t before the others, keeping the order within each side."""
    left_end = node.start
    rights = 0
    for place in range(node.start, node.stop):
        i = search.order[row, np.uint64(place)]
        goes_left = search.columns[j, i] <= threshold
        # Writing to both sides, and counting on one, leaves the processor no branch to guess.
        search.order[row, np.uint64(left_end)] = i
        search.going_right[np.uint64(rights)] = i
        left_end += goes_left
        rights += 1 - goes_left
    for place in range(rights):
        search.order[row, np.uint64(left_end + place)] = search.going_right[place]
