"""The lecturer's commands set homework and mark it."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from mllab.base.errors import InputError
from mllab.base.jobs import Progress


@contextmanager
def _progress(doing: str) -> Iterator[Progress]:
    def show(text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r{text:<30}\r", end="", file=sys.stderr)

    try:
        yield lambda share: show(f"{doing}… {share:.0%}")
    finally:
        show("")


def _print(*lines: str) -> None:
    """A student's text must not carry a terminal's control codes."""
    for line in lines:
        print("".join(each if each.isprintable() else " " for each in line))


def set_homework(arguments: Namespace) -> int:
    # These are loaded only for a lecturer, so that the window opens no later.
    from mllab.lessons.setting import SetHomework, lesson_path

    with _progress("Trying samples") as progress:
        notes = SetHomework(lesson_path(arguments.lesson), arguments.output, arguments.own_samples).run(progress)
    _print(f"Wrote {arguments.output}.", *notes)
    return 0


def mark(arguments: Namespace) -> int:
    from mllab.lessons.mark_sheet import check_output
    from mllab.lessons.marking import SECONDS, files_in
    from mllab.lessons.setting import lesson_path
    from mllab.worker.mark_folder import MarkFolder

    source = lesson_path(arguments.lesson)
    seconds = SECONDS if arguments.seconds is None else arguments.seconds
    if not 0 < seconds <= 86_400:
        raise InputError("--seconds must be above 0, and a day at most.")
    if arguments.output:
        check_output(arguments.output, [source, *files_in(arguments.folder, source)])
    own_samples = arguments.samples and arguments.samples == "own"
    with _progress("Marking") as progress:
        sheet = MarkFolder(source, arguments.folder, own_samples, seconds).run(progress)
    width = max((len(entry.student) for entry in sheet.marked), default=0)
    for entry in sheet.marked:
        _print(f"{entry.student:<{width}}  {entry.total:>2} of {len(entry.marks)}  {' '.join(entry.notes)}".rstrip())
    if sheet.marked:
        _print("", *map(sheet.outcome, sheet.tasks), "")
    _print(*(f"Passed over {entry.file}. {' '.join(entry.notes)}" for entry in sheet.passed_over), sheet.headline())
    if arguments.output:
        sheet.save(arguments.output)
        _print(f"Wrote {arguments.output}.")
    return 0
