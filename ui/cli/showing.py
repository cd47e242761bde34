"""Show the window, if this machine can."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ..system_libraries import why_no_window

if TYPE_CHECKING:
    from mllab.files.workspace import Workspace
    from mllab.lessons.lesson import Lesson


def show_example(arguments: Namespace) -> int:
    """With no arguments to check, the worker starts before the code that reads files is loaded."""
    return show(None)


def show(opened: "Workspace | None", lesson: "Lesson | None" = None, lesson_file: Path | None = None) -> int:
    if reason := why_no_window():
        print(f"mllab: {reason}", file=sys.stderr)
        return 1
    from ..document.memory import remember_lesson
    from ..shell.app import run

    if lesson_file:
        remember_lesson(lesson_file)
    return run(opened, lesson)
