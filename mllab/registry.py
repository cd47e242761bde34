"""Every method, found by walking the schools' folders."""

import importlib
import pkgutil
from functools import cache
from typing import Any

from mllab.contract.method import Method
from mllab.errors import InputError

SCHOOLS = ("symbolism", "evolutionism", "analogism", "bayesianism", "connectionism", "compositionism")


@cache
def methods() -> tuple[type[Method], ...]:
    """All methods, by school. Each has `.id`, `.name`, `.school` and `.tasks`."""
    found = []
    for school in SCHOOLS:
        package = importlib.import_module(f"mllab.schools.{school}")
        for file in pkgutil.iter_modules(package.__path__):
            module = importlib.import_module(f"{package.__name__}.{file.name}")
            found += [
                value
                for value in vars(module).values()
                if isinstance(value, type) and issubclass(value, Method) and value.__module__ == module.__name__
            ]
    return tuple(sorted(found, key=lambda kind: (SCHOOLS.index(kind.school), kind.place)))


def methods_for(task: str) -> list[type[Method]]:
    return [kind for kind in methods() if task in kind.tasks]


def method(id: str, /, **settings: Any) -> Method:
    """The method with this id, with its parameters and `task` as given and the rest at their defaults."""
    known = {kind.id: kind for kind in methods()}
    if id not in known:
        raise InputError(f"There is no method {id!r}. The methods are {', '.join(known)}.")
    return known[id].configured(**settings)
