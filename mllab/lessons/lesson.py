"""A lesson and its file, which is TOML. The format is in docs/lessons.md."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, convert

from mllab.base.errors import InputError
from mllab.base.file_faults import cause_of
from mllab.base.locations import RESOURCES
from mllab.files.experiment_format import retitled

LESSON_SUFFIX = ".mllesson"
VERSION = 3
LESSONS = RESOURCES / "lessons"
MOST_BYTES = 20_000_000
Text = Annotated[str, Meta(max_length=5000)]
Texts = Annotated[tuple[Text, ...], Meta(max_length=40)]
Term = Annotated[str, Meta(max_length=200)]
Changes = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Question:
    ask: Text
    options: Texts = ()
    answer: int = 0
    """The right option, from 1. A homework copy has none."""
    hide: bool = False
    """Whether the model is concealed until the reveal."""
    then: Changes = field(default_factory=dict)
    play: bool = False
    ghost: bool = True
    """Whether the old boundary stays, if the reveal changes the model and neither hides nor plays it."""
    explanation: Text = ""
    claims: Texts = ()
    """On the scene after the reveal."""


@dataclass(frozen=True, kw_only=True)
class Challenge:
    ask: Text
    goal: Texts
    free: Texts = ()
    """Which of `points`, `split` and `method` may be changed."""
    hint: Text = ""
    praise: Text = ""
    solution: Changes = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Scene:
    title: Text
    text: Text = ""
    setup: Changes = field(default_factory=dict)
    saved: Annotated[str, Meta(max_length=MOST_BYTES)] = ""
    """An experiment's whole file, for `setup` to start from. With neither, the scene is text alone."""
    controls: Texts = ()
    claims: Texts = ()
    question: Question | None = None
    challenge: Challenge | None = None
    samples: Annotated[tuple[Changes, ...], Meta(max_length=1000)] = ()
    """In a homework copy, the student's name chooses one of these changes to the `setup`."""


@dataclass(frozen=True, kw_only=True)
class Lesson:
    title: Text
    id: Text = ""
    summary: Text = ""
    schools: Texts = ()
    scenes: Annotated[tuple[Scene, ...], Meta(max_length=100)] = ()
    glossary: Annotated[Mapping[Term, Text], Meta(max_length=200)] = field(default_factory=dict)
    """The terms and symbols that this lesson brings in, each with a sentence or two that is shown on hover."""
    cover: int = 1
    """The scene that the thumbnail shows."""
    homework: bool = False
    """Whether this is the students' copy, which has no answers or solutions."""
    version: int = 1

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
        raise InputError(f"Could not open {path}: {cause_of(error, path)}.") from None
    except ValueError as error:
        raise InputError(f"Could not open {path.name}: {str(error).rstrip('.')}.") from None


def lesson_from(text: str, name: str, purpose: str = "open") -> Lesson:
    try:
        written = tomllib.loads(text)
        if isinstance(version := written.get("version"), int) and version > VERSION:
            raise InputError(f"it is in format {version}, from a newer mllab. Update mllab to open it.")
        lesson = convert(written, Lesson)
        _refuse_unknown_keys(written, lesson)
        if not lesson.scenes:
            raise InputError("it has no scenes.")
        for question in (scene.question for scene in lesson.scenes if scene.question):
            if question.options and not lesson.homework and not 1 <= question.answer <= len(question.options):
                raise InputError(f"the answer to '{question.ask:.40}' must be the number of an option, from 1.")
        return _upgraded_from_format_1(lesson) if lesson.version < 2 else lesson
    except (ValueError, RecursionError) as error:
        raise InputError(f"Could not {purpose} {name}: {_in_authors_words(str(error)).rstrip('.')}.") from None


def _upgraded_from_format_1(lesson: Lesson) -> Lesson:
    """Format 1 had the same keys, but another title for one panel."""

    def upgraded(changes: Changes, method_id: str) -> Changes:
        panels = changes.get("panels")
        if not isinstance(panels, list):
            return changes
        return {**changes, "panels": retitled(panels, changes.get("method", method_id))}

    scenes = []
    for scene in lesson.scenes:
        question = scene.question
        if question:
            question = replace(question, then=upgraded(question.then, scene.setup.get("method", "")))
        scenes.append(replace(scene, setup=upgraded(scene.setup, ""), question=question))
    return replace(lesson, scenes=tuple(scenes))


def _in_authors_words(message: str) -> str:
    """An author counts scenes from 1, where msgspec says `$.scenes[0].text`."""
    message = re.sub(r"Expected `\w+` of length <= (\d+)", r"something is longer than the limit of \1", message)
    message = re.sub(r"\[(\d+)\]", lambda index: f" {int(index[1]) + 1}", message)
    return message.replace(" - at `$.scenes", ", in `scene").replace(" - at `$.", ", in `")


def _refuse_unknown_keys(written: Any, part: Any) -> None:
    """A misspelt key would be passed over in silence, and its part of the lesson with it."""
    if isinstance(part, tuple):
        for written_item, item in zip(written, part, strict=True):
            _refuse_unknown_keys(written_item, item)
    elif is_dataclass(part):
        known = [each.name for each in fields(part)]
        for key, value in written.items():
            if key not in known:
                raise InputError(
                    f"a {type(part).__name__.lower()} has no key {key!r}. Its keys are {', '.join(known)}."
                )
            _refuse_unknown_keys(value, getattr(part, key))
