"""The values of a parameter, in order from the simplest model to the most complex."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mllab.base.errors import InputError
from mllab.base.parameters import Choice, MethodChoice, MethodList, Number, Sizes
from mllab.base.words import value_text
from mllab.data.sample import Sample
from mllab.model.method import Method


@dataclass(frozen=True)
class Ladder:
    """A ladder holds one parameter's values, except those that conflict with the method's other settings."""

    parameter: str
    values: tuple[Any, ...]

    def methods(self, method: Method) -> list[Method]:
        return [method.changed(self.parameter, value) for value in self.values]

    def texts(self) -> list[str]:
        texts = [value_text(value) for value in self.values]
        # A list of methods that only extends the one before is named by what it adds.
        return [
            "+" + text.removeprefix(before + ",") if text.startswith(before + ",") and text[0].isalpha() else text
            for before, text in zip(["", *texts], texts, strict=False)
        ]

    def nearest(self, place: float) -> Any:
        return self.values[int(np.clip(round(place), 0, len(self.values) - 1))]

    def place_of(self, value: Any) -> float | None:
        """Return where a value lies among the rungs, which are numbered from 0."""
        if value in self.values:
            return self.values.index(value)
        if (
            isinstance(value, int | float)
            and not isinstance(value, bool)
            and min(self.values) < value < max(self.values)
        ):
            order = np.argsort(self.values)
            return float(np.interp(value, np.array(self.values)[order], order))
        return None


def sweepable(method: Method) -> list[str]:
    """List the parameters that have an effect, with the capacity first."""
    names = [name for name, parameter in method.parameters().items() if parameter.when(method)]
    return sorted(names, key=lambda name: name != method.capacity)


def ladder(method: Method, name: str | None, sample: Sample, count: int = 20, given: Sequence[Any] = ()) -> Ladder:
    """Build the ladder of the named parameter, or else of the method's capacity."""
    name = name or method.capacity
    if name not in sweepable(method):
        raise InputError(f"With these settings {method.id} can vary {', '.join(sweepable(method))}; not {name!r}.")
    parameter = method.parameters()[name]
    values: list[Any] = [False, True]
    if len(given):
        return Ladder(name, tuple(parameter.checked(name, value, method.task) for value in given))
    if isinstance(parameter, Number):
        values = _numbers(parameter, method.automatic(name, sample) if parameter.in_data_units else None, count)
    elif isinstance(parameter, Sizes):
        widths = np.unique(np.geomspace(1, 32, min(count, 10)).round().astype(int)).tolist()
        values = [(width,) * len(getattr(method, name)) for width in widths]
    elif isinstance(parameter, MethodList):
        members = getattr(method, name)
        values = [members[: size + 1] for size in range(len(members))]
    elif isinstance(parameter, MethodChoice):
        values = list(dict.fromkeys([*parameter.options_for(method.task), getattr(method, name)]))
    elif isinstance(parameter, Choice):
        values = list(parameter.options_for(method.task))
    return Ladder(name, tuple(value for value in values if _allows(method, name, value)))


def _numbers(parameter: Number, typical: float | None, count: int) -> list[float]:
    low, high = parameter.low, parameter.high
    if typical is not None and not 3 * low <= typical <= high / 3:
        # The slider's range suits data of about unit size; this data has another.
        factor = 10.0 ** round(np.log10(typical / (np.sqrt(low * high) or high / 10)))
        low = max(low * factor, parameter.least)
        high = min(high * factor, parameter.most)
    spaced = np.geomspace(low, high, count) if parameter.log else np.linspace(low, high, count)
    if parameter.integer:
        # Small whole numbers would repeat, so each is at least one more than the last.
        steps = np.arange(count)
        rising = np.maximum(spaced.round(), low + steps)
        values = np.unique(np.minimum(rising, high).astype(int)).tolist()
    else:
        rounded = (float(f"{value:.2g}") for value in spaced)
        values = sorted({min(max(value, parameter.least), parameter.most) for value in rounded})
    return values[::-1] if parameter.simplifies else values  # type: ignore[no-any-return]


def _allows(method: Method, name: str, value: object) -> bool:
    try:
        method.changed(name, value)
    except InputError:
        return False
    return True
