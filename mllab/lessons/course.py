"""The course is the lessons that come with mllab, in chapters."""

import tomllib
from dataclasses import dataclass
from functools import cache

from mllab.lessons.lesson import LESSON_SUFFIX, LESSONS, Lesson, read_lesson


@dataclass(frozen=True)
class Chapter:
    title: str
    lessons: tuple[Lesson, ...]


@cache
def chapters() -> tuple[Chapter, ...]:
    listed = tomllib.loads((LESSONS / "course.toml").read_text("utf-8"))["chapters"]
    return tuple(
        Chapter(chapter["title"], tuple(read_lesson(LESSONS / (id + LESSON_SUFFIX)) for id in chapter["lessons"]))
        for chapter in listed
    )


def lessons() -> tuple[Lesson, ...]:
    return tuple(lesson for chapter in chapters() for lesson in chapter.lessons)
