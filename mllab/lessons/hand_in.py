"""A student hands in one file. It holds choices and work, but no verdict: marking finds that out for itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from mllab.base.errors import InputError
from mllab.base.file_faults import cause_of
from mllab.files.experiment_file import workspace_from
from mllab.files.safe_file import write_safely
from mllab.files.workspace import Workspace
from mllab.lessons.lesson import Text

HAND_IN_SUFFIX = ".mlhandin"
FORMAT = "mllab hand-in"
VERSION = 1
MOST_BYTES = 50_000_000
LONGEST_NAME = 100


@dataclass(frozen=True, kw_only=True)
class HandedScene:
    choice: Annotated[int, Meta(ge=0)] = 0
    """This is the option chosen, from 1, or 0 if none was."""
    option: Text = ""
    """These are that option's words, which find it again if the lecturer has changed the order."""
    work: str = ""
    """This is an experiment's whole file, or nothing if the student left the scene's challenge untouched."""

    def choice_among(self, options: Sequence[str]) -> int:
        return options.index(self.option) + 1 if self.choice and options.count(self.option) == 1 else self.choice

    def workspace(self) -> Workspace | None:
        return workspace_from(self.work.encode(), "the work") if self.work else None


@dataclass(frozen=True, kw_only=True)
class HandIn:
    student: Annotated[str, Meta(min_length=1, max_length=LONGEST_NAME)]
    title: Text
    fingerprint: Text
    """The title and the fingerprint are the lesson's."""
    scenes: Annotated[tuple[HandedScene, ...], Meta(max_length=100)]
    """There is one for each scene of the lesson, in its order."""


@dataclass(frozen=True)
class _Heading:
    format: str
    version: int


def is_hand_in(path: Path) -> bool:
    return path.suffix.lower() == HAND_IN_SUFFIX


def write_hand_in(hand_in: HandIn, path: Path) -> None:
    content = msgspec.json.encode({"format": FORMAT, "version": VERSION, **vars(hand_in)})
    if len(content) > MOST_BYTES:
        raise InputError(f"The work would take {len(content) / 1e6:,.0f} MB, and a hand-in may have 50 MB.")
    write_safely(path, content)


def read_hand_in(path: Path) -> HandIn:
    """The work in each scene is only read by its `workspace`, so that a fault in one spoils no other."""
    try:
        # A pipe or a device would never end.
        if path.exists() and not path.is_file():
            raise InputError(f"Could not open {path.name}: it is not a plain file.")
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Could not open {path.name}: {cause_of(error, path)}.") from None
    if len(content) > MOST_BYTES:
        raise InputError(f"Could not open {path.name}: it is larger than the limit of 50 MB.")
    try:
        heading = msgspec.json.decode(content, type=_Heading)
        if heading.format != FORMAT:
            raise ValueError("its format is unknown")
        if heading.version <= VERSION:
            return msgspec.json.decode(content, type=HandIn)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is damaged, or is not a hand-in: {error}.") from None
    raise InputError(f"Could not open {path.name}: it is in format {heading.version}, from a newer mllab.")
