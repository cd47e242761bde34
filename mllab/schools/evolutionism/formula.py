"""A formula is a tree. It has a value, and it can be grown at random, cut and grafted."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import numpy as np

from mllab.base.arrays import Floats

Tree = tuple[Any, ...]
"""A tree is (FEATURE, its number), (CONSTANT, its value), or an operation's name followed by its arguments."""
TreeChange = Callable[[Tree], Tree]
FEATURE = "feature"
CONSTANT = "constant"

OPERATIONS: dict[str, np.ufunc] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "square": np.square,
    "sin": np.sin,
    "cos": np.cos,
    "exp": np.exp,
}


def arity(operation: str) -> int:
    """Give the number of arguments that an operation takes."""
    return OPERATIONS[operation].nin


def is_leaf(tree: Tree) -> bool:
    return tree[0] not in OPERATIONS


def size(tree: Tree) -> int:
    """Count the nodes: features, constants and operations."""
    return 1 if is_leaf(tree) else 1 + sum(map(size, tree[1:]))


def uses(tree: Tree, operation: str) -> bool:
    return not is_leaf(tree) and (tree[0] == operation or any(uses(branch, operation) for branch in tree[1:]))


def value(tree: Tree, columns: Floats, refuse_poles: bool = False) -> Any:
    """Work the tree out at each object. With `refuse_poles`, a quotient whose divisor nears zero is NaN."""
    if is_leaf(tree):
        return columns[tree[1]] if tree[0] == FEATURE else tree[1]
    arguments = [value(branch, columns, refuse_poles) for branch in tree[1:]]
    if refuse_poles and tree[0] == "divide":
        least, most = np.min(arguments[1]), np.max(arguments[1])
        if not max(least, -most) > 0.01 * (most - least):
            return np.nan
    return OPERATIONS[tree[0]](*arguments)


def joined(name: str, *arguments: Tree) -> Tree:
    """Apply an operation to its arguments, and make the plainest simplifications."""
    if all(argument[0] == CONSTANT for argument in arguments):
        result = OPERATIONS[name](*(argument[1] for argument in arguments))
        return constant(result if np.isfinite(result) else 1.0)
    if name == "multiply" and arguments[0] == arguments[1]:
        return "square", arguments[0]
    if name == "multiply":
        # A constant comes first, then features in order, then the rest.
        left, right = sorted(arguments, key=lambda tree: (not is_leaf(tree), tree if is_leaf(tree) else ()))
        if left[0] == CONSTANT and right[0] == name and right[1][0] == CONSTANT:
            return name, constant(left[1] * right[1][1]), right[2]
        return name, left, right
    return name, *arguments


def constant(amount: float) -> Tree:
    """A constant has three digits, as it is shown, so that the formula on view is the one that is computed."""
    return CONSTANT, float(f"{amount:.3g}")


def random_tree(depth: int, features: int, operations: Sequence[str], random: Random) -> Tree:
    """Grow a tree of at most this depth. Four leaves in five are features."""
    if depth <= 0:
        return (FEATURE, random.randrange(features)) if random.random() < 0.8 else constant(random.uniform(0.2, 3))
    name = random.choice(operations)
    branches = (random_tree(random.randrange(depth), features, operations, random) for _ in range(arity(name)))
    return joined(name, *branches)


def random_subtree(tree: Tree, random: Random) -> Tree:
    """Walk down from the root at random, and give the subtree where the walk ends."""
    return tree if is_leaf(tree) or random.random() < 0.4 else random_subtree(random.choice(tree[1:]), random)


def change_subtree(tree: Tree, change: TreeChange, random: Random, stop: float = 0.4) -> Tree:
    """Change the subtree where a random walk ends. `stop` is the chance of ending at a node."""
    if is_leaf(tree) or random.random() < stop:
        return change(tree)
    branches = list(tree[1:])
    place = random.randrange(len(branches))
    branches[place] = change_subtree(branches[place], change, random, stop)
    return joined(tree[0], *branches)


def graft(tree: Tree, branch: Tree, random: Random) -> Tree:
    """Subtree crossover puts one parent's branch in place of a random subtree of the other."""
    return change_subtree(tree, lambda subtree: branch, random)
