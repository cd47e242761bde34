"""Axes are marked at round numbers. On a logarithmic one these are 1, 2, 5, 10 and so on."""

import math
from collections.abc import Sequence

import numpy as np

from mllab.base.arrays import Floats

_MOST = 9
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def round_ticks(low: float, high: float) -> Floats:
    """Find two to five round numbers, evenly spaced, in a range."""
    least = (high - low) / 4.5
    steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
    step = steps[steps >= least][0]
    return np.asarray(np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0)


def round_values(low: float, high: float) -> list[tuple[float, str]]:
    """List round values between two positive ones, with their texts. A long range gets only powers of ten."""
    powers = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
    for digits, stride in (((1, 2, 5), 1), ((1,), 1), ((1,), math.ceil(len(powers) / (_MOST - 2)))):
        every = [(digit, power) for power in powers if power % stride == 0 for digit in digits]
        named = [(float(f"{digit}e{power}"), _text(digit, power)) for digit, power in every]
        within = [(value, text) for value, text in named if low <= value <= high]
        if len(within) <= _MOST:
            break
    return within


def log_ticks(low: float, high: float) -> list[tuple[float, str]]:
    """Make the ticks for a figure that plots the decimal logarithm of values from `low` to `high`."""
    return [(math.log10(value), text) for value, text in round_values(low, high)]


def rung_ticks(values: Sequence[float]) -> list[tuple[float, str]]:
    """Make the ticks for positive values that are plotted at 0, 1, 2…, whether they rise or fall."""
    order = np.argsort(values)
    rising = np.array(values)[order]
    rounds = round_values(rising[0], rising[-1])
    return sorted((float(np.interp(value, rising, order)), text) for value, text in rounds)


def _text(digit: int, power: int) -> str:
    if -3 <= power <= 4:
        return f"{digit * 10.0**power:g}"
    return f"{digit}·10".removeprefix("1·") + str(power).translate(_RAISED)
