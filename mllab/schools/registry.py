"""Every method, found by walking the schools' folders."""

import importlib
import pkgutil
from functools import cache
from types import ModuleType
from typing import Any

from mllab.base.errors import InputError
from mllab.model.method import Method

SCHOOLS = ("symbolism", "evolutionism", "analogism", "bayesianism", "connectionism", "compositionism")


@cache
def method_modules() -> tuple[str, ...]:
    """Name the modules that may define a method. A view is loaded only when its method is first shown."""
    packages = [importlib.import_module(f"mllab.schools.{school}") for school in SCHOOLS]
    return tuple(
        f"{package.__name__}.{file.name}"
        for package in packages
        for file in pkgutil.iter_modules(package.__path__)
        if not file.name.endswith("_view")
    )


@cache
def methods() -> tuple[type[Method], ...]:
    """All methods, by school. Each has `.id`, `.name`, `.school` and `.tasks`."""
    found = [kind for name in method_modules() for kind in _methods_in(name)]
    return tuple(sorted(found, key=lambda kind: (SCHOOLS.index(kind.school), kind.place)))


@cache
def _methods_in(name: str) -> tuple[type[Method], ...]:
    module = importlib.import_module(name)
    return tuple(value for value in vars(module).values() if _is_defined_in(module, value))


def _is_defined_in(module: ModuleType, value: object) -> bool:
    """A class of settings that several methods share has no id, and is no method itself."""
    is_method = isinstance(value, type) and issubclass(value, Method) and "id" in vars(value)
    return is_method and value.__module__ == module.__name__


def methods_for(task: str) -> list[type[Method]]:
    return [kind for kind in methods() if task in kind.tasks]


def method(id: str, /, **settings: Any) -> Method:
    """The method with this id, with its parameters and `task` as given and the rest at their defaults."""
    return _kind_named(id).configured(**settings)


@cache
def _kind_named(id: str) -> type[Method]:
    """The file that is named after the method is tried first, which spares loading the others."""
    for name in sorted(method_modules(), key=lambda name: not name.endswith(f".{id}")):
        for kind in _methods_in(name):
            if kind.id == id:
                return kind
    raise InputError(f"There is no method {id!r}. The methods are {', '.join(kind.id for kind in methods())}.")
