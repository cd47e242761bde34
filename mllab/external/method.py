"""A method from outside as plain data. The window handles it like any other, and only a worker runs its code."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, make_dataclass, replace
from functools import cache
from typing import Any, ClassVar

import numpy as np

from mllab.base.errors import InputError
from mllab.base.parameters import Parameter, declare
from mllab.data.sample import Sample
from mllab.evaluation.experiment import Experiment
from mllab.model.method import Method
from mllab.model.model import Model

EXTERNAL_SCHOOL = "yours"


@dataclass(frozen=True, kw_only=True, eq=False)
class MethodSpec(ABC):
    name: str
    origin: str
    """This names the file or the library that the method comes from."""
    tasks: tuple[str, ...]
    idea: str = ""
    criterion: tuple[str, ...] = ()
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    """The token identifies the method, and stays the same in every process."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MethodSpec) and self.token == other.token

    def __hash__(self) -> int:
        return hash(self.token)

    @abstractmethod
    def train(self, settings: Mapping[str, Any], data: Sample, rng: np.random.Generator) -> Iterator[Model]: ...


@dataclass(frozen=True, kw_only=True, eq=False)
class MissingMethod(MethodSpec):
    """A saved experiment keeps an external method's name and settings, and none of its code."""

    settings: Mapping[str, Any]

    @property
    def advice(self) -> str:
        how = "Load that file as a method" if self.origin.endswith(".py") else "Pass it to mllab.show"
        return f"This experiment uses {self.name} from {self.origin}, and opening a file never runs code. {how}."

    def train(self, settings: Mapping[str, Any], data: Sample, rng: np.random.Generator) -> Iterator[Model]:
        raise InputError(self.advice)


@dataclass(frozen=True, kw_only=True)
class ExternalMethod(Method):
    school = EXTERNAL_SCHOOL
    method_spec: ClassVar[MethodSpec]

    def settings(self) -> dict[str, Any]:
        return dict(self.method_spec.settings) if isinstance(self.method_spec, MissingMethod) else super().settings()

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator[Model]:
        return self.method_spec.train(self.settings(), data, rng)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.method_spec, {each.name: getattr(self, each.name) for each in fields(self)})


RESERVED_NAMES = {*dir(ExternalMethod), *Method.__annotations__, "method_spec"}


@cache
def kind_of(spec: MethodSpec) -> type[ExternalMethod]:
    declared = [(name, Any, declare(parameter)) for name, parameter in spec.parameters.items()]
    facts = {"id": f"own:{spec.name}", "name": spec.name, "idea": spec.idea, "tasks": spec.tasks}
    namespace = facts | {"method_spec": spec}
    return make_dataclass("External", declared, bases=(ExternalMethod,), namespace=namespace, frozen=True, kw_only=True)


def _rebuilt(spec: MethodSpec, values: dict[str, Any]) -> ExternalMethod:
    return kind_of(spec)(**values)


def successor(old: Method, kind: type[Method]) -> Method:
    """Make the method of a file that was loaded anew, keeping the settings that the user had changed in the old one."""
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
    """Replace each of the experiment's external methods that has been loaded anew with its newest form."""

    def newest(method: Method) -> Method:
        kind = kinds.get(method.id, type(method))
        return successor(method, kind) if kind is not type(method) and method.task in kind.tasks else method

    changed = replace(experiment, method=newest(experiment.method), compared=tuple(map(newest, experiment.compared)))
    return experiment if changed == experiment else changed
