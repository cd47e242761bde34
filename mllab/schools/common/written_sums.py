"""Sums and products as they are written in a worked step."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.words import number, vector
from mllab.data.sample import Sample
from mllab.figures.figure import Focus

# Beyond this exponent, a power of e is too large or too small for a float.
_WIDEST_EXPONENT = 700
# Two parts of so many characters fit on one line of the board.
_LONGEST_PART = 28


def term(value: float, digits: int = 3) -> str:
    """Write a number that follows an operator or takes a power. A negative one, or 1e−05, gets brackets."""
    text = number(value, digits)
    return f"({text})" if "−" in text or "+" in text else text


def joined(parts: Iterable[str], operator: str = " + ", most: int = 4) -> str:
    """Write the first few parts, and dots for the rest."""
    shown = list(islice(parts, most + 1))
    if len(shown) <= most:
        return operator.join(shown)
    shown.pop()
    while len(shown) > 2 and len(operator.join(shown)) > _LONGEST_PART:
        shown.pop()
    return operator.join([*shown, "…"])


def without_dust(values: Floats) -> Floats:
    """Write as zero what is only rounding beside the other entries."""
    return np.where(np.abs(values) < 1e-13 * np.abs(values).max(), 0.0, values)


def digits_apart(a: float, b: float) -> int:
    """Give three digits and up to three more, as many as a and b have in common."""
    common = np.log10(max(abs(a), abs(b)) / abs(a - b)) if 0 < abs(a - b) < np.inf else 0
    return 3 + int(np.clip(common + 0.5, 0, 3))


def difference(a: float, b: float) -> str:
    digits = digits_apart(a, b)
    return f"{number(a, digits)} − {term(b, digits)}"


def before_and_after(before: Floats, after: Floats, most: int = 3) -> tuple[str, str]:
    """Write a number or a vector before and after a move, each entry with digits enough for its move to be seen."""
    digits = [max(digits_apart(a, b) - 1, 3) for a, b in zip(before[:most], after[:most], strict=True)]

    def written(values: Floats) -> str:
        entries = [*map(number, without_dust(values), digits), *["…"] * (len(values) > most)]
        return f"({', '.join(entries)})" if len(values) > 1 else entries[0]

    return written(before), written(after)


def added(values: Iterable[float], most: int = 4) -> str:
    return joined(map(term, values), most=most) or "0"


def squares_added(values: Iterable[float], most: int = 3) -> str:
    return joined((f"{term(value)}²" for value in values), most=most)


def products_added(left: Iterable[float], right: Iterable[float], most: int = 3) -> str:
    return joined((f"{term(a)}·{term(b)}" for a, b in zip(left, right, strict=True)), most=most) or "0"


def power_of_e(exponent: float) -> str:
    """Write the number whose logarithm this is. A density of many features may be beyond the range of floats."""
    if _WIDEST_EXPONENT < abs(exponent) < np.inf:
        return f"exp({number(exponent)})"
    return number(np.exp(exponent))


def short_vector(values: Floats) -> str:
    """Write the first three numbers, or two if they are long, so that two vectors fit on a line."""
    text = vector(values, most=3)
    return text if len(text) <= _LONGEST_PART else vector(values, most=2)


def matrix_rows(matrix: Floats) -> str:
    """Write the top left corner of a matrix, row by row."""
    return "(" + joined((vector(row, most=2) for row in matrix), ", ", most=2) + ")"


def answer_heading(x: Floats) -> str:
    return f"The answer at x = {short_vector(x)}"


def board_caption(sample: Sample, *sentences: str) -> str:
    """A board is in the model's units, so its caption names any scaling."""
    scaling = f"The features are {sample.scaler.name}." if sample.scaler.name else ""
    return " ".join(filter(None, (*sentences, scaling)))


def spot_in_focus(sample: Sample, focus: Focus) -> Floats:
    return sample.X.mean(axis=0) if focus.spot is None else focus.spot


def object_in_focus(sample: Sample, focus: Focus, among: Ints) -> int:
    """Take the picked object, or else that of `among` which is nearest to the spot."""
    if focus.picked is not None:
        return focus.picked
    spot = spot_in_focus(sample, focus)
    return int(among[((sample.X[among] - spot) ** 2).sum(axis=1).argmin()])
