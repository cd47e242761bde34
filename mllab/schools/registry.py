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
def methods() -> tuple[type[Method], ...]:
    """All methods, by school. Each has `.id`, `.name`, `.school` and `.tasks`."""
    found = []
    for school in SCHOOLS:
        package = importlib.import_module(f"mllab.schools.{school}")
        for file in pkgutil.iter_modules(package.__path__):
            # A view is loaded only when its method is first shown.
            if file.name.endswith("_view"):
                continue
            module = importlib.import_module(f"{package.__name__}.{file.name}")
            found += [value for value in vars(module).values() if _is_defined_in(module, value)]
    return tuple(sorted(found, key=lambda kind: (SCHOOLS.index(kind.school), kind.place)))


def _is_defined_in(module: ModuleType, value: object) -> bool:
    """A class of settings that several methods share has no id, and is no method itself."""
    is_method = isinstance(value, type) and issubclass(value, Method) and "id" in vars(value)
    return is_method and value.__module__ == module.__name__


def methods_for(task: str) -> list[type[Method]]:
    return [kind for kind in methods() if task in kind.tasks]


def method(id: str, /, **settings: Any) -> Method:
    """The method with this id, with its parameters and `task` as given and the rest at their defaults."""
    known = {kind.id: kind for kind in methods()}
    if id not in known:
        raise InputError(f"There is no method {id!r}. The methods are {', '.join(known)}.")
    return known[id].configured(**settings)
