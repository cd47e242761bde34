"""A lesson and its file, which is TOML. The format is in docs/lessons.md."""

import tomllib
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

from mllab.base.errors import InputError
from mllab.base.locations import RESOURCES

LESSON_SUFFIX, VERSION = ".mllesson", 1
LESSONS = RESOURCES / "lessons"
MOST_BYTES = 20_000_000
_MOST_SCENES, _MOST_LETTERS, _MOST_ITEMS = 100, 5000, 40
Changes = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Question:
    ask: str
    options: tuple[str, ...] = ()
    answer: int = 0
    """The right option, from 1."""
    hide: bool = False
    """Whether the model is concealed until the reveal."""
    then: Changes = field(default_factory=dict)
    play: bool = False
    ghost: bool = True
    """Whether the old boundary stays, if the reveal changes the model and neither hides nor plays it."""
    explanation: str = ""
    claims: tuple[str, ...] = ()
    """On the scene after the reveal."""


@dataclass(frozen=True, kw_only=True)
class Challenge:
    ask: str
    goal: tuple[str, ...]
    free: tuple[str, ...] = ()
    """Which of `points`, `split` and `method` may be changed."""
    hint: str = ""
    praise: str = ""
    solution: Changes = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Scene:
    title: str
    text: str = ""
    setup: Changes = field(default_factory=dict)
    saved: str = ""
    """An experiment's whole file, for `setup` to start from. With neither, the scene is text alone."""
    controls: tuple[str, ...] = ()
    claims: tuple[str, ...] = ()
    question: Question | None = None
    challenge: Challenge | None = None


@dataclass(frozen=True, kw_only=True)
class Lesson:
    title: str
    id: str = ""
    summary: str = ""
    schools: tuple[str, ...] = ()
    scenes: tuple[Scene, ...] = ()
    cover: int = 1
    """The scene that the thumbnail shows."""
    version: int = VERSION

    @property
    def is_card(self) -> bool:
        return not any(scene.setup or scene.saved for scene in self.scenes)


def is_lesson(path: Path) -> bool:
    return path.suffix.lower() == LESSON_SUFFIX


def read_lesson(path: Path) -> Lesson:
    return lesson_from(lesson_text(path), path.name)


def lesson_text(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError("it is larger than the limit of 20 MB.")
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"Could not open {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"Could not open {path.name}: {str(error).rstrip('.')}.") from None


def lesson_from(text: str, name: str, purpose: str = "open") -> Lesson:
    try:
        written = tomllib.loads(text)
        if isinstance(version := written.get("version"), int) and version > VERSION:
            raise InputError(f"it is in format {version}, from a newer mllab. Update mllab to open it.")
        lesson: Lesson = _built(Lesson, written, "the lesson")
        if not lesson.scenes:
            raise InputError("it has no scenes.")
        for question in (scene.question for scene in lesson.scenes if scene.question):
            if question.options and not 1 <= question.answer <= len(question.options):
                raise InputError(f"the answer to '{question.ask:.40}' must be the number of an option, from 1.")
        return lesson
    except (ValueError, RecursionError) as error:
        raise InputError(f"Could not {purpose} {name}: {str(error).rstrip('.')}.") from None


def _built(kind: Any, written: Any, name: str) -> Any:
    """Checks what was written against the type that it should have."""
    if isinstance(kind, UnionType):
        return _built(get_args(kind)[0], written, name)
    if is_dataclass(kind):
        given, known = _built(Changes, written, name), {each.name: each for each in fields(kind)}
        for key in given.keys() - known.keys():
            raise InputError(f"{name} has no key {key!r}. Its keys are {', '.join(known)}.")
        for key in (key for key, each in known.items() if each.default is each.default_factory is MISSING):
            if key not in given:
                raise InputError(f"{name} needs {key!r}.")
        return kind(**{key: _built(known[key].type, value, key) for key, value in given.items()})  # type: ignore[operator]
    plain = {tuple: list, Mapping: dict}.get(get_origin(kind), kind)
    if type(written) is not plain:
        raise InputError(f"{name} must be of type {plain.__name__}.")
    most = {"saved": MOST_BYTES, "scenes": _MOST_SCENES}.get(name, _MOST_LETTERS if plain is str else _MOST_ITEMS)
    if plain in (str, list) and len(written) > most:
        raise InputError(f"{name} is longer than the limit of {most:,}.")
    if plain is list:
        return tuple(_built(get_args(kind)[0], each, f"one of the {name}") for each in written)
    return written


@cache
def lessons() -> tuple[Lesson, ...]:
    """Those that come with mllab, in the order of a course."""
    return tuple(map(read_lesson, sorted(LESSONS.glob("*" + LESSON_SUFFIX))))
