"""A formula is spelled as plain text or as LaTeX, with no more brackets than it needs."""

from typing import NamedTuple

from mllab.base.words import number, subscript
from mllab.schools.evolutionism.formula import CONSTANT, FEATURE, Tree, size

_SUM, _PRODUCT, _POWER, _ATOM = range(4)


class Notation(NamedTuple):
    text: str
    latex: str
    precedence: int
    needs: tuple[int, ...]
    """Each argument needs this precedence to go without brackets."""


_NOTATIONS = {
    "add": Notation("{} + {}", "{}+{}", _SUM, (_SUM, _SUM)),
    "subtract": Notation("{} − {}", "{}-{}", _SUM, (_SUM, _PRODUCT)),
    "multiply": Notation("{}·{}", r"{}\,{}", _PRODUCT, (_PRODUCT, _PRODUCT)),
    "divide": Notation("{}/{}", r"\frac{{{}}}{{{}}}", _PRODUCT, (_PRODUCT, _POWER)),
    "square": Notation("{}²", "{{{}}}^2", _POWER, (_ATOM,)),
    "sin": Notation("sin({})", r"\sin({})", _POWER, (_SUM,)),
    "cos": Notation("cos({})", r"\cos({})", _POWER, (_SUM,)),
    "exp": Notation("exp({})", r"\exp({})", _POWER, (_SUM,)),
}
# A stacked fraction cannot go on in the next line, so one with more nodes above or below gets a slash.
_MOST_STACKED = 5
_LONG_QUOTIENT = Notation("{}/{}", r"{}\;/\;{}", _SUM, (_PRODUCT, _POWER))


def spelled(tree: Tree, letter: str, latex: bool, needed: int = _PRODUCT) -> str:
    """Spell a tree. By default it is ready to stand after a coefficient."""
    if tree[0] == FEATURE:
        return f"{letter}_{{{tree[1] + 1}}}" if latex else letter + subscript(tree[1] + 1)
    if tree[0] == CONSTANT:
        return f"({numeral(tree[1], latex)})" if tree[1] < 0 else numeral(tree[1], latex)
    notation = _NOTATIONS[tree[0]]
    needs = notation.needs
    if latex and tree[0] == "divide":
        if max(map(size, tree[1:])) > _MOST_STACKED:
            notation = _LONG_QUOTIENT
        else:
            needs = (_SUM, _SUM)
    parts = [spelled(branch, letter, latex, need) for branch, need in zip(tree[1:], needs, strict=True)]
    if latex and tree[0] == "multiply":
        text = product(*parts)
    else:
        pattern = notation.latex if latex else notation.text
        text = pattern.format(*parts)
    return f"({text})" if notation.precedence < needed else text


def numeral(amount: float, latex: bool, digits: int = 3) -> str:
    if not latex:
        return number(amount, digits)
    mantissa, _, exponent = number(amount, digits).replace("−", "-").partition("e")
    return mantissa + rf"\cdot 10^{{{int(exponent)}}}" if exponent else mantissa


def product(left: str, right: str) -> str:
    """Write a product in LaTeX, with a dot only where a digit follows."""
    return left + (r"\cdot " if right[0].isdigit() else r"\,") + right
