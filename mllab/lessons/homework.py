"""What ties a homework copy, a student and the lecturer's own copy together."""

import hashlib
import json
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from mllab.files.workspace import SWITCHES
from mllab.lessons.changes import VIEW
from mllab.lessons.lesson import Changes, Lesson, Scene

# These say how a scene looks, or differ from one student to the next.
_NOT_OF_THE_TASK = {*VIEW, *SWITCHES, "seed", "data_seed", "split_seed"}


def fingerprint(lesson: Lesson) -> str:
    """Identify what a lesson asks for. Its words, answers, goals and solutions can be mended without changing this."""
    # Without an experiment, only the title tells one quiz from another of the same shape.
    title = plain_name(lesson.title) if lesson.is_card else ""
    return _digest([title, *map(_task, lesson.scenes)])[:32]


def _task(scene: Scene) -> list[Any]:
    question = scene.question
    return [
        _of_the_task(scene.setup),
        scene.saved,
        question and [len(question.options), _of_the_task(question.then)],
        scene.challenge is not None,
    ]


def _of_the_task(changes: Changes) -> Changes:
    return {name: value for name, value in changes.items() if name not in _NOT_OF_THE_TASK}


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def plain_name(name: str) -> str:
    """Case, spacing and Unicode form do not count in a name."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return "".join(each for each in folded if not each.isspace() and unicodedata.category(each) != "Cf")


def in_order_of_choice(samples: Iterable[Changes], name: str, place: int) -> list[Changes]:
    """Shuffle the samples of the scene in this place by a name. The student gets the first that is fair.

    Each sample's rank is its own, so leaving the unfair ones out of the copy does not change which that is.
    """
    plain = plain_name(name)
    return sorted(samples, key=lambda sample: _digest([plain, place, dict(sample)]))


def on_sample(scene: Scene, sample: Changes) -> Scene:
    return replace(scene, setup={**scene.setup, **sample}, samples=())


def has_own_samples(lesson: Lesson) -> bool:
    return any(scene.samples for scene in lesson.scenes)


def for_student(lesson: Lesson, name: str) -> Lesson:
    """Put each scene that lists samples on this student's own. The fingerprint stays."""
    scenes = [
        on_sample(scene, in_order_of_choice(scene.samples, name, place)[0]) if scene.samples else scene
        for place, scene in enumerate(lesson.scenes)
    ]
    return replace(lesson, scenes=tuple(scenes))


def about_hand_in(path: Path) -> str:
    """Tell whoever tries to open a hand-in what to do with it."""
    return (
        f"{path.name} is a student's hand-in. If it is yours, send it to your lecturer. "
        "To mark it or see its work, choose Lessons → Mark hand-ins, and then the lesson and this file's folder."
    )
