"""The look is the present theme and size of everything. Widgets and caches follow a change of it from here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import ceil
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from shiboken6 import isValid


@dataclass
class Look:
    dark: bool = False
    scale: float = 1.0
    """This multiplies the size of type, of points and of every length."""
    weight: float = 1.0
    """This multiplies the width of lines, on top of the scale."""
    least_type: int = 0
    """Smaller type is raised to this many pixels, before scaling."""
    grey: bool = False
    """An export may do without colour."""


Function = TypeVar("Function", bound=Callable[..., Any])
look = Look()
_forgetters: list[Callable[[], None]] = []
_calls: WeakKeyDictionary[Any, dict[str, tuple[Any, ...]]] = WeakKeyDictionary()


def px(length: float) -> int:
    return round(length * look.scale)


def type_size(pixels: int) -> int:
    """Return the size, before scaling, that type of this usual size has now."""
    return max(pixels, look.least_type)


def type_px(pixels: int) -> int:
    """Return the size on the screen that type of this usual size has now."""
    return max(int(pixels * look.scale), ceil(look.least_type * look.scale))


def per_look(function: Function) -> Function:
    """Cache a function's results until the look changes."""
    cached = cache(function)
    _forgetters.append(cached.cache_clear)
    return cast(Function, cached)


def styled(method: Any, *values: float | Callable[[], object]) -> None:
    """Call a widget's method now and at each change of look, with lengths scaled and functions called anew."""
    _calls.setdefault(method.__self__, {})[method.__name__] = values
    _call(method, values)


def _call(method: Any, values: tuple[Any, ...]) -> None:
    method(*(value() if callable(value) else px(value) for value in values))


def forget_cached() -> None:
    for forget in _forgetters:
        forget()


def restyle_widgets() -> None:
    for owner, calls in list(_calls.items()):
        for name, values in list(calls.items()):
            if isValid(owner):
                _call(getattr(owner, name), values)
