"""The Export dialog opens as it was left, in this run or an earlier one."""

from dataclasses import dataclass, field

import msgspec

from mllab.base.errors import InputError

from ..document.memory import settings
from .style import USUAL, Style
from .subjects import WHOLE_LAB

_KEY = "export"


@dataclass
class Choices:
    subject: str = WHOLE_LAB
    suffix: str = ".png"
    picture: Style = USUAL
    handout: Style = field(default_factory=lambda: Style("a4"))
    slides: Style = USUAL


def remembered_choices() -> Choices:
    try:
        return msgspec.json.decode(str(settings().value(_KEY)), type=Choices)
    except (msgspec.DecodeError, InputError):
        return Choices()


def remember_choices(choices: Choices) -> None:
    settings().setValue(_KEY, msgspec.json.encode(choices).decode())
