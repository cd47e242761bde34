"""A formula as a tree: its value, its spelling, and how trees are grown and grafted."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import number, subscript

Tree = tuple[Any, ...]
"""(FEATURE, its number), (CONSTANT, its value), or an operation's name followed by its arguments."""
FEATURE, CONSTANT = "feature", "constant"
_SUM, _PRODUCT, _POWER, _ATOM = range(4)


class Operation(NamedTuple):
    apply: Callable[..., Any]
    text: str
    latex: str
    binding: int
    needs: tuple[int, ...]
    """For each argument, how tightly it must bind to go without brackets."""


OPERATIONS = {
    "add": Operation(np.add, "{} + {}", "{}+{}", _SUM, (_SUM, _SUM)),
    "subtract": Operation(np.subtract, "{} − {}", "{}-{}", _SUM, (_SUM, _PRODUCT)),
    "multiply": Operation(np.multiply, "{}·{}", r"{}\,{}", _PRODUCT, (_PRODUCT, _PRODUCT)),
    "divide": Operation(np.divide, "{}/{}", r"\frac{{{}}}{{{}}}", _PRODUCT, (_PRODUCT, _POWER)),
    "square": Operation(np.square, "{}²", "{{{}}}^2", _POWER, (_ATOM,)),
    "sin": Operation(np.sin, "sin({})", r"\sin({})", _POWER, (_SUM,)),
    "cos": Operation(np.cos, "cos({})", r"\cos({})", _POWER, (_SUM,)),
    "exp": Operation(np.exp, "exp({})", r"\exp({})", _POWER, (_SUM,)),
}


def is_leaf(tree: Tree) -> bool:
    return tree[0] not in OPERATIONS


def size(tree: Tree) -> int:
    return 1 if is_leaf(tree) else 1 + sum(map(size, tree[1:]))


def uses(tree: Tree, operation: str) -> bool:
    return not is_leaf(tree) and (tree[0] == operation or any(uses(branch, operation) for branch in tree[1:]))


def value(tree: Tree, columns: Floats, refuse_poles: bool = False) -> Any:
    """At each object. With `refuse_poles`, a quotient whose divisor nears zero among the objects is NaN."""
    if is_leaf(tree):
        return columns[tree[1]] if tree[0] == FEATURE else tree[1]
    arguments = [value(branch, columns, refuse_poles) for branch in tree[1:]]
    if refuse_poles and tree[0] == "divide":
        least, most = np.min(arguments[1]), np.max(arguments[1])
        if not max(least, -most) > 0.01 * (most - least):
            return np.nan
    return OPERATIONS[tree[0]].apply(*arguments)


def spelled(tree: Tree, letter: str, latex: bool, needed: int = _PRODUCT) -> str:
    """As plain text or LaTeX, by default ready to stand after a coefficient."""
    if tree[0] == FEATURE:
        return f"{letter}_{{{tree[1] + 1}}}" if latex else letter + subscript(tree[1] + 1)
    if tree[0] == CONSTANT:
        return f"({numeral(tree[1], latex)})" if tree[1] < 0 else numeral(tree[1], latex)
    operation = OPERATIONS[tree[0]]
    needs = (_SUM, _SUM) if latex and tree[0] == "divide" else operation.needs
    parts = [spelled(branch, letter, latex, need) for branch, need in zip(tree[1:], needs, strict=True)]
    text = (
        product(*parts)
        if latex and tree[0] == "multiply"
        else (operation.latex if latex else operation.text).format(*parts)
    )
    return f"({text})" if operation.binding < needed else text


def numeral(amount: float, latex: bool, digits: int = 3) -> str:
    if not latex:
        return number(amount, digits)
    mantissa, _, exponent = number(amount, digits).replace("−", "-").partition("e")
    return mantissa + rf"\cdot 10^{{{int(exponent)}}}" if exponent else mantissa


def product(left: str, right: str) -> str:
    """In LaTeX, with a dot only where a digit follows."""
    return left + (r"\cdot " if right[0].isdigit() else r"\,") + right


def joined(name: str, *arguments: Tree) -> Tree:
    """An operation on its arguments, with the plainest simplifications made."""
    if all(argument[0] == CONSTANT for argument in arguments):
        result = OPERATIONS[name].apply(*(argument[1] for argument in arguments))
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
    """Rounded as it is shown, so that the formula on view is the one that is computed."""
    return CONSTANT, float(f"{amount:.3g}")


def random_tree(depth: int, features: int, operations: Sequence[str], dice: Random) -> Tree:
    if depth <= 0:
        return (FEATURE, dice.randrange(features)) if dice.random() < 0.8 else constant(dice.uniform(0.2, 3))
    name = dice.choice(operations)
    branches = (random_tree(dice.randrange(depth), features, operations, dice) for _ in OPERATIONS[name].needs)
    return joined(name, *branches)


def subtree(tree: Tree, dice: Random) -> Tree:
    """The end of a random walk down from the root."""
    return tree if is_leaf(tree) or dice.random() < 0.4 else subtree(dice.choice(tree[1:]), dice)


def changed(tree: Tree, change: Callable[[Tree], Tree], dice: Random, stop: float = 0.4) -> Tree:
    """With a change made to the subtree where a random walk ends. `stop` is the chance of ending at a node."""
    if is_leaf(tree) or dice.random() < stop:
        return change(tree)
    branches, place = list(tree[1:]), dice.randrange(len(tree) - 1)
    branches[place] = changed(branches[place], change, dice, stop)
    return joined(tree[0], *branches)
