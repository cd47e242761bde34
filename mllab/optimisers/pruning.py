"""Cost-complexity pruning cuts off the weakest link of a tree, again and again.

A branch is a node with all that lies below it. Its worth is the impurity that it removes for each leaf that it adds,
and each of its splits adds one leaf. The method is from Breiman, Friedman, Olshen and Stone (1984).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.optimisers.tree_grower import LEAF, Tree

_NO_PARENT = -1


class Branches(NamedTuple):
    """These arrays run over the nodes, and describe the branch that starts at each."""

    gain: Floats
    splits: Ints
    worth: Floats
    """This is gain / splits. It is infinite where there is nothing to cut off."""
    parent: Ints


def weakest_links(tree: Tree, price: float) -> Iterator[int]:
    """Cut off the branch that gains least for a leaf, until all gain more than a leaf's price."""
    branches = branches_of(tree)
    while True:
        weakest = int(branches.worth.argmin())  # Its worth is its gain over the leaves it adds.
        if branches.worth[weakest] > price:
            return
        yield weakest
        cut_off(tree, branches, weakest)


def branches_of(tree: Tree) -> Branches:
    """Sum the gains and the splits from the leaves up."""
    gain = tree.gain.copy()
    splits = (tree.left != LEAF).astype(np.int64)
    parent = np.full(len(tree.left), _NO_PARENT)
    for node in np.flatnonzero(splits)[::-1]:
        children = slice(tree.left[node], tree.left[node] + 2)
        gain[node] += gain[children].sum()
        splits[node] += splits[children].sum()
        parent[children] = node
    worth = np.where(splits > 0, gain / np.maximum(splits, 1), np.inf)
    return Branches(gain, splits, worth, parent)


def cut_off(tree: Tree, branches: Branches, node: int) -> None:
    """Make the node a leaf. The branches above it lose its gain, and those below it are gone."""
    gain, splits, worth, parent = branches
    above = parent[node]
    while above != _NO_PARENT:
        gain[above] -= gain[node]
        splits[above] -= splits[node]
        worth[above] = gain[above] / splits[above]
        above = parent[above]
    waiting = [node]
    while waiting:
        below = waiting.pop()
        if np.isfinite(worth[below]):
            worth[below] = np.inf
            waiting += [tree.left[below], tree.left[below] + 1]
