"""`mllab` with no command opens the window. Qt is imported only once the arguments have proved good."""

import argparse

from mllab.base.errors import InputError
from mllab.lessons.course import lessons
from mllab.lessons.hand_in import is_hand_in
from mllab.lessons.homework import about_hand_in
from mllab.lessons.lesson import Lesson, is_lesson, read_lesson

from .arguments import described
from .showing import show


def _lesson(arguments: argparse.Namespace) -> Lesson | None:
    if arguments.file and is_lesson(arguments.file):
        return read_lesson(arguments.file)
    lesson = next((each for each in lessons() if each.id == arguments.lesson), None) if arguments.lesson else None
    if arguments.lesson and not lesson:
        raise InputError(f"There is no lesson {arguments.lesson!r}. `mllab lessons` lists them.")
    return lesson


def open_window(arguments: argparse.Namespace) -> int:
    if arguments.file and is_hand_in(arguments.file):
        raise InputError(about_hand_in(arguments.file))
    lesson = _lesson(arguments)
    opened = None if lesson else described(arguments, for_canvas=True)[0]
    return show(opened, lesson, arguments.file if arguments.file and is_lesson(arguments.file) else None)
