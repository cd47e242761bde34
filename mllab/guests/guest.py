"""A method from outside as plain data. The window handles it like any other, and only a worker runs its code."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, make_dataclass, replace
from functools import cache
from typing import Any, ClassVar

import numpy as np

from mllab.contract.method import Card, Method
from mllab.contract.model import Model
from mllab.contract.parameters import Parameter, declare
from mllab.data.sample import Sample
from mllab.errors import InputError
from mllab.experiment import Experiment

GUEST_SCHOOL = "yours"


@dataclass(frozen=True, kw_only=True, eq=False)
class Blueprint(ABC):
    name: str
    origin: str
    """The name of its file or its library."""
    tasks: tuple[str, ...]
    idea: str = ""
    criterion: tuple[str, ...] = ()
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Stays the same in every process."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Blueprint) and self.token == other.token

    def __hash__(self) -> int:
        return hash(self.token)

    @abstractmethod
    def train(self, settings: Mapping[str, Any], data: Sample, rng: np.random.Generator) -> Iterator[Model]: ...


@dataclass(frozen=True, kw_only=True, eq=False)
class Absent(Blueprint):
    """What a saved experiment tells of a guest: its name and settings, and none of its code."""

    settings: Mapping[str, Any]

    @property
    def advice(self) -> str:
        how = "Load that file as a method" if self.origin.endswith(".py") else "Pass it to mllab.show"
        return f"This experiment uses {self.name} from {self.origin}, and opening a file never runs code. {how}."

    def train(self, settings: Mapping[str, Any], data: Sample, rng: np.random.Generator) -> Iterator[Model]:
        raise InputError(self.advice)


@dataclass(frozen=True, kw_only=True)
class Guest(Method):
    school = GUEST_SCHOOL
    blueprint: ClassVar[Blueprint]

    def settings(self) -> dict[str, Any]:
        return dict(self.blueprint.settings) if isinstance(self.blueprint, Absent) else super().settings()

    def card(self, classes: int) -> Card:
        return Card(self.idea, self.blueprint.criterion, f"It is defined in {self.blueprint.origin}.")

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator[Model]:
        return self.blueprint.train(self.settings(), data, rng)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.blueprint, {each.name: getattr(self, each.name) for each in fields(self)})


RESERVED_NAMES = {*dir(Guest), *Method.__annotations__, "blueprint"}


@cache
def kind_of(blueprint: Blueprint) -> type[Guest]:
    declared = [(name, Any, declare(parameter)) for name, parameter in blueprint.parameters.items()]
    facts = {"id": f"own:{blueprint.name}", "name": blueprint.name, "idea": blueprint.idea, "tasks": blueprint.tasks}
    namespace = facts | {"blueprint": blueprint}
    return make_dataclass("Guest", declared, bases=(Guest,), namespace=namespace, frozen=True, kw_only=True)


def _rebuilt(blueprint: Blueprint, values: dict[str, Any]) -> Guest:
    return kind_of(blueprint)(**values)


def successor(old: Method, kind: type[Method]) -> Method:
    """The method of a file that was loaded anew, with those of the old one's settings that the user had changed."""
    method = kind(task=old.task if old.task in kind.tasks else "")
    if old.id != kind.id:
        return method
    usual = {name: parameter.default_for(old.task) for name, parameter in old.parameters().items()}
    for name, value in old.settings().items():
        if name in kind.parameters() and value != usual.get(name):
            # Its range may have changed, and then the new default stands.
            with suppress(InputError):
                method = method.changed(name, value)
    return method


def renewed(experiment: Experiment, kinds: Mapping[str, type[Method]]) -> Experiment:
    """With each guest that has been loaded anew in its newest form."""

    def newest(method: Method) -> Method:
        kind = kinds.get(method.id, type(method))
        return successor(method, kind) if kind is not type(method) and method.task in kind.tasks else method

    changed = replace(experiment, method=newest(experiment.method), compared=tuple(map(newest, experiment.compared)))
    return experiment if changed == experiment else changed
