"""Hyperparameters, declared once: controls, validation, `--set` and saved files all follow from this."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from numbers import Real
from typing import Any, Final, Literal, Self, TypedDict, Unpack

from mllab.base.errors import InputError

AUTO: Final = "auto"
Auto = Literal["auto"]
MODEL, LOSS, PENALTY, OPTIMISER = range(4)


@dataclass(frozen=True)
class Option:
    label: str
    task: str = ""
    """This names the only task that the option serves. It is empty if the option serves all."""


def always(settings: Any) -> bool:
    return True


@dataclass(frozen=True, kw_only=True)
class Parameter:
    label: str
    help: str
    default: Any
    """The default is one value, or a mapping from each task to its value."""
    symbol: str = ""
    when: Callable[[Any], bool] = always
    """This tells whether the parameter has any effect, given the method's other settings."""
    live: bool = False
    """A live parameter may change in the middle of a run."""
    rare: bool = False
    """A rare parameter's control is folded away at first."""
    simplifies: bool = False
    """This is true if a larger value makes a simpler model."""
    automatic: bool = False
    """An automatic parameter may be `AUTO`, and the method then chooses its value from the data."""
    in_data_units: bool = False
    """This is true if good values scale with the data, as the value chosen by `AUTO` does."""
    part: int = MODEL
    """The parameter shapes the model, the loss, the penalty or the optimiser. Controls come in that order."""

    def default_for(self, task: str) -> Any:
        return self.default[task] if isinstance(self.default, Mapping) else self.default

    def checked(self, name: str, value: object, task: str) -> Any:
        """Check the value and return it in its proper type. Text, as typed on a command line, is understood."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Number(Parameter):
    low: float
    high: float
    """`low` to `high` is the slider's range; `least` to `most` is what is allowed."""
    least: float
    most: float
    log: bool
    integer: bool

    def checked(self, name: str, value: object, task: str) -> Any:
        if self.automatic and isinstance(value, str) and value.lower() == AUTO:
            return AUTO
        try:
            amount = float(value) if isinstance(value, Real | str) and not isinstance(value, bool) else math.nan
        except (ValueError, OverflowError):
            amount = math.nan
        if not self.least <= amount <= self.most or (self.integer and amount % 1):
            kind = "a whole number" if self.integer else "a number"
            auto = ", or auto" if self.automatic else ""
            raise InputError(f"{name} must be {kind} from {self.least:g} to {self.most:g}{auto}, not {value!r}.")
        return int(amount) if self.integer else amount


@dataclass(frozen=True, kw_only=True)
class Choice(Parameter):
    options: Mapping[str, Option]

    def options_for(self, task: str) -> dict[str, Option]:
        return {key: option for key, option in self.options.items() if option.task in ("", task)}

    def allowed(self, task: str) -> dict[str, Option]:
        """Return all the options that the user may choose."""
        return self.options_for(task)

    def checked(self, name: str, value: object, task: str) -> Any:
        key = str(value).lower()
        if key not in self.allowed(task):
            raise InputError(f"{name} must be one of {', '.join(self.allowed(task))}, not {value!r}.")
        return key


@dataclass(frozen=True, kw_only=True)
class MethodChoice(Choice):
    """The value is another method's id. The `options` are only the few quick ones that sweeps and searches try."""

    suitable: Callable[[str], dict[str, Option]]
    """This lists every method that suits a task. It is a function, as the registry is not full while methods load."""

    def allowed(self, task: str) -> dict[str, Option]:
        return self.suitable(task)


@dataclass(frozen=True, kw_only=True)
class MethodList(MethodChoice):
    """The value is a short list of other methods' ids."""

    most_items: int

    def checked(self, name: str, value: object, task: str) -> Any:
        ids = value if isinstance(value, list | tuple) else re.findall(r"[^,\s]+", str(value))
        if not 1 <= len(ids) <= self.most_items:
            raise InputError(f"{name} must list from 1 to {self.most_items} methods, such as tree,knn, not {value!r}.")
        return tuple(Choice.checked(self, f"Each of {name}", id, task) for id in ids)


@dataclass(frozen=True, kw_only=True)
class Switch(Parameter):
    def checked(self, name: str, value: object, task: str) -> Any:
        key = str(value).lower()
        if key not in ("true", "false", "1", "0"):
            raise InputError(f"{name} must be true or false, not {value!r}.")
        return key in ("true", "1")


@dataclass(frozen=True, kw_only=True)
class Sizes(Parameter):
    """The value is a short list of counts, such as the neurons in each layer."""

    most_items: int
    largest: int

    def checked(self, name: str, value: object, task: str) -> Any:
        items = re.split(r"[,x\s]+", str(value).strip("()[], "))
        counts = tuple(int(item) if item.isdecimal() and len(item) < 9 else 0 for item in items)
        if len(counts) > self.most_items or not all(1 <= count <= self.largest for count in counts):
            raise InputError(
                f"{name} must be up to {self.most_items} whole numbers from 1 to {self.largest}, "
                f"such as 8,8, not {value!r}."
            )
        return counts


class _Details(TypedDict, total=False):
    symbol: str
    when: Callable[[Any], bool]
    live: bool
    rare: bool
    part: int
    simplifies: bool
    in_data_units: bool


class Unset:
    """This stands for a default until the task is known."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Settings are a frozen dataclass whose declared fields are given their defaults and checked."""

    task: str = ""

    def __post_init__(self) -> None:
        for name, parameter in self.parameters().items():
            given = getattr(self, name)
            value = parameter.default_for(self.task) if given is Unset else given
            object.__setattr__(self, name, parameter.checked(name, value, self.task))

    @classmethod
    @cache
    def parameters(cls) -> dict[str, Parameter]:
        declared = {each.name: each.metadata["parameter"] for each in fields(cls) if each.metadata}
        return dict(sorted(declared.items(), key=lambda item: item[1].part))

    @classmethod
    def configured(cls, **settings: Any) -> Self:
        """Make the settings. A name that is no parameter gets a clear message in place of a `TypeError`."""
        for name in settings.keys() - {each.name for each in fields(cls)}:
            owner = getattr(cls, "id", f"The {cls.__name__.lower()}")
            raise InputError(f"{owner} has no parameter {name!r}. It has {', '.join(cls.parameters()) or 'none'}.")
        return cls(**settings)

    def settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.parameters()}


def declare(parameter: Parameter) -> Any:
    return field(default=Unset, metadata={"parameter": parameter})


def real(
    label: str,
    default: object,
    slider: tuple[float, float],
    help: str,
    *,
    log: bool = False,
    limits: tuple[float, float] | None = None,
    integer: bool = False,
    or_auto: bool = False,
    **details: Unpack[_Details],
) -> Any:
    """Declare a numeric parameter. Its `limits` are those of the `slider` unless they are given."""
    low, high = slider
    least, most = limits or slider
    return declare(
        Number(
            label=label,
            help=help,
            default=default,
            low=low,
            high=high,
            least=least,
            most=most,
            log=log,
            integer=integer,
            automatic=or_auto or default == AUTO,
            **details,
        )
    )


def whole(
    label: str,
    default: object,
    slider: tuple[int, int],
    help: str,
    *,
    log: bool = False,
    most: int | None = None,
    or_auto: bool = False,
    **details: Unpack[_Details],
) -> Any:
    limits = (slider[0], most or slider[1])
    return real(label, default, slider, help, log=log, limits=limits, integer=True, or_auto=or_auto, **details)


def choice(
    label: str, default: object, options: Mapping[str, str | Option], help: str, **details: Unpack[_Details]
) -> Any:
    named = {key: Option(option) if isinstance(option, str) else option for key, option in options.items()}
    return declare(Choice(label=label, help=help, default=default, options=named, **details))


def switch(label: str, default: bool, help: str, **details: Unpack[_Details]) -> Any:
    return declare(Switch(label=label, help=help, default=default, **details))


def changed_settings(settings: Settings) -> dict[str, Any]:
    """Return the settings that differ from the defaults of their task."""
    usual = {name: each.default_for(settings.task) for name, each in settings.parameters().items()}
    return {name: value for name, value in settings.settings().items() if value != usual[name]}
