"""An oblivious tree asks one question at each depth: the one that lowers the variance most over all the nodes there.

The nodes are numbered level by level, so node v has the children 2v + 1 and 2v + 2. An empty node has the value 0.
"""

from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.compiled import compiled
from mllab.criteria.impurity import variance
from mllab.optimisers.cart import LEAF, NODES_TYPE, OBJECTS_TYPE, NodeArrays, cut_between


class Level(NamedTuple):
    """A level has the objects, the node that each has reached, and the sums in the nodes so far."""

    targets: Floats
    weights: Floats
    node_of: Ints
    sizes: Floats
    totals: Floats


def best_question(columns: Floats, order: Array, level: Level) -> tuple[int, float]:
    """Find the feature and threshold that gain most in sum over the level's nodes."""
    best = -np.inf
    question = (LEAF, 0.0)
    for j in range(len(columns)):
        gains = gain_at_cuts(order[j], level)
        for cut in range(len(gains)):
            if gains[cut] * (1 - 1e-9) > best:  # A gain of mere rounding does not count.
                below, above = columns[j, order[j, cut]], columns[j, order[j, cut + 1]]
                if below < above:
                    best = gains[cut]
                    question = (j, cut_between(below, above))
    return question


def gain_at_cuts(objects: Array, level: Level) -> Floats:
    """Move the cut past one object after another. Each changes the gain in its own node alone."""
    left_totals = np.zeros_like(level.totals)
    left_sizes = np.zeros(len(level.sizes))
    node_gains = np.zeros(len(level.sizes))
    gains = np.empty(len(objects) - 1)
    level_gain = 0.0
    for cut in range(len(gains)):
        i = objects[cut]
        v = level.node_of[i]
        left_sizes[v] += level.weights[i]
        right_size = level.sizes[v] - left_sizes[v]
        gain = 0.0
        if right_size > 1e-12 * level.sizes[v]:
            for k in range(left_totals.shape[1]):
                left_totals[v, k] += level.weights[i] * level.targets[i, k]
                gain -= variance(left_totals[v, k], left_sizes[v])
                gain -= variance(level.totals[v, k] - left_totals[v, k], right_size)
                gain += variance(level.totals[v, k], level.sizes[v])
        level_gain = level_gain + gain - node_gains[v]
        node_gains[v] = gain
        gains[cut] = level_gain
    return gains


@compiled(f"i8({OBJECTS_TYPE}, i8, {NODES_TYPE})")
def grow_oblivious(
    columns: Floats, order: Array, targets: Floats, weights: Floats, max_depth: int, tree: NodeArrays
) -> int:
    """Split a level at a time, filling in the tree's arrays. Return the number of nodes."""
    feature, threshold, left, value, count, _ = tree
    node_of = np.zeros(len(weights), dtype=np.int64)
    left[:] = LEAF
    nodes = 1
    for depth in range(max_depth + 1):
        level = Level(targets, weights, node_of, np.zeros(nodes), np.zeros((nodes, targets.shape[1])))
        _sum_up(order[0], level, count, value)
        if depth == max_depth:
            break
        j, cut = best_question(columns, order, level)
        if j == LEAF:
            break
        for v in range(nodes // 2, nodes):
            feature[v] = j
            threshold[v] = cut
            left[v] = 2 * v + 1
        for i in order[0]:
            node_of[i] = left[node_of[i]] + (columns[j, i] > cut)
        nodes = 2 * nodes + 1
    return nodes


def _sum_up(objects: Array, level: Level, count: Ints, value: Floats) -> None:
    """Fill in the sums, counts and values of the level's nodes."""
    outputs = value.shape[1]
    for i in objects:
        v = level.node_of[i]
        count[v] += 1
        level.sizes[v] += level.weights[i]
        for k in range(outputs):
            level.totals[v, k] += level.weights[i] * level.targets[i, k]
    nodes = len(level.sizes)
    for v in range(nodes // 2, nodes):
        if count[v]:
            for k in range(outputs):
                value[v, k] = level.totals[v, k] / level.sizes[v]
