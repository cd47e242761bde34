"""The tanh of a whole map. On a laptop's processor NumPy's own takes longer than the rest of the map does.

    tanh x = x / (1 + x² / (3 + x² / (5 + …)))

Lambert's continued fraction, cut short, is a ratio of two polynomials in x². It is right to a few last digits.
"""

from typing import Any

import numpy as np

from mllab.base.arrays import Array
from mllab.base.compiled import compiled

Polynomials = tuple[tuple[Any, ...], tuple[Any, ...]]
_FEWEST_VALUES = 10_000
_SECONDS_SAVED_ON_A_BYTE = 1e-9


def tanh_in_place(values: Array) -> Array:
    loop = {"float32": _of_singles, "float64": _of_doubles}.get(values.dtype.name)
    is_large_block = values.size >= _FEWEST_VALUES and values.flags.carray
    if loop and is_large_block and loop.is_worth_loading(values.nbytes * _SECONDS_SAVED_ON_A_BYTE):
        loop(values.ravel())
    else:
        np.tanh(values, out=values)
    return values


def _polynomials(last_odd: int, kind: type) -> Polynomials:
    """Give the coefficients above and below the bar, from the highest power down."""
    above = np.array([1.0])
    below = np.array([float(last_odd)])
    for odd in range(last_odd - 2, 0, -2):
        above, below = below, np.polyadd(odd * below, np.append(above, 0))
    # The compiler writes a loop over a tuple out in full, and can then take several values at once.
    return tuple(map(kind, above / below[-1])), tuple(map(kind, below / below[-1]))


_FOR_SINGLES = _polynomials(25, np.float32)
_FOR_DOUBLES = _polynomials(57, np.float64)


def _fraction(x: Any, polynomials: Polynomials, reach: Any, one: Any) -> Any:
    """Beyond ±`reach`, tanh rounds to ±1. A NaN stays so."""
    x = max(min(x, reach), -reach)
    above, below = polynomials
    return max(min(x * _horner(above, x * x) / _horner(below, x * x), one), -one)


def _horner(coefficients: tuple[Any, ...], x: Any) -> Any:
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = total * x + coefficient
    return total


@compiled("void(f4[::1])", allocates=False)
def _of_singles(values: Array) -> None:
    for i in range(len(values)):
        values[i] = _fraction(values[i], _FOR_SINGLES, np.float32(9), np.float32(1))


@compiled("void(f8[::1])", allocates=False)
def _of_doubles(values: Array) -> None:
    for i in range(len(values)):
        values[i] = _fraction(values[i], _FOR_DOUBLES, 19.0, 1.0)
