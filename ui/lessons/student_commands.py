"""These are the student's commands on a whole lesson: browse, sum up, hand in and start afresh."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from mllab.lessons.course import lessons
from mllab.lessons.hand_in import HAND_IN_SUFFIX
from mllab.lessons.lesson import Lesson
from mllab.lessons.progress import LessonRecord
from mllab.lessons.progress_jobs import WriteHandIn
from mllab.lessons.staging import PreparedScene, SetUp

from ..files.dialogs import Button, ask, ask_where_to_save, finish_typing, open_once
from ..files.files import Files
from .controller import LessonController

_LONGEST_PART_OF_A_FILE_NAME = 30


def _file_name(record: LessonRecord) -> str:
    """A class's files meet in one folder, so each is named after its student."""
    parts = (re.sub(r"\W+", "-", words)[:_LONGEST_PART_OF_A_FILE_NAME] for words in (record.name, record.lesson.title))
    return "_".join(part.strip("-") for part in parts) + HAND_IN_SUFFIX


def _lesson_after(lesson: Lesson) -> Lesson | None:
    return next((later for earlier, later in pairwise(lessons()) if earlier == lesson), None)


class StudentCommands(QObject):
    def __init__(self, window: QWidget, files: Files, controller: LessonController) -> None:
        super().__init__(window)
        self._window = window
        self._files = files
        self._controller = controller
        controller.finished.connect(self.sum_up)

    def enable_when_apt(self, of_a_lesson: Sequence[QAction], of_a_homework: Sequence[QAction]) -> None:
        def follow() -> None:
            record = self._controller.record
            for action in of_a_lesson:
                action.setEnabled(record is not None)
            for action in of_a_homework:
                action.setEnabled(record is not None and record.lesson.homework)

        self._controller.turned.connect(follow)
        follow()

    def browse(self, edit_copy: Callable[[Lesson], object]) -> None:
        from .browser import LessonBrowser

        self._controller.keeper.keep()
        browser = LessonBrowser(self._window, self._files, self._controller.begin, edit_copy)
        browser.afresh_wanted.connect(partial(self.start_afresh, parent=browser, then=browser.accept))
        open_once(browser)

    def sum_up(self) -> None:
        from .summary import words_to_typeset

        if record := self._controller.record:
            job = SetUp(words_to_typeset(record.lesson))
            self._files.reader.do(job, partial(self._show_summary, record), self._files.complain)

    def _show_summary(self, record: LessonRecord, typeset: PreparedScene) -> None:
        from .summary import Summary

        controller = self._controller
        if controller.record is not record:
            return
        summary = Summary(self._window, record, typeset.formulas)
        summary.scene_chosen.connect(partial(controller.begin, record.handed_out))
        controller.progressed.connect(summary.show_record)
        later = _lesson_after(record.handed_out)
        is_homework = record.lesson.homework
        leaving = "Back to the lab. Your progress is kept."
        summary.offer("Leave the lesson", leaving, controller.close_lesson, is_main=not (later or is_homework))
        if is_homework:
            summary.offer("Hand in…", "Write the one file to give to your lecturer.", self.hand_in, is_main=True)
        elif later:
            summary.offer("Next lesson", later.title, partial(self._go_on_to, later), is_main=True)
        open_once(summary)

    def _go_on_to(self, lesson: Lesson) -> None:
        self._controller.close_lesson()
        self._controller.begin(lesson)

    def correct_name(self) -> None:
        if record := self._controller.record:
            self._controller.ask_name(record, self._controller.place)

    def hand_in(self) -> None:
        record = self._controller.record
        if not record:
            return
        finish_typing(self._window)
        if still_open := record.still_open():
            box = ask(
                self._window, f"{still_open} Hand in all the same?", {Button.Yes: partial(self._ask_where, record)}
            )
            box.button(Button.Yes).setText("Hand in…")
        else:
            self._ask_where(record)

    def _ask_where(self, record: LessonRecord) -> None:
        def chosen(path: Path) -> None:
            job = WriteHandIn(record, path)
            done = partial(self._tell_of_hand_in, record, path)
            self._controller.once_kept(partial(self._files.writer.do, job, done, self._files.complain))

        ask_where_to_save(
            self._window, "Hand in", self._files.folder / _file_name(record), chosen, self._files.complain
        )

    def _tell_of_hand_in(self, record: LessonRecord, path: Path, damaged: list[int]) -> None:
        box = ask(self._window, f"Saved {path.name} in {path.parent}. Give this file to your lecturer.", {})
        losses = [f"Some work in scene {number} was damaged, and is left out." for number in damaged]
        again = "If you do more, hand in again."
        box.setInformativeText(" ".join(filter(None, (record.tally(), record.still_open(), *losses, again))))
        box.setStandardButtons(Button.Ok)

    def start_afresh(
        self,
        record: LessonRecord | None = None,
        parent: QWidget | None = None,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        chosen = record or self._controller.record
        if not chosen:
            return

        def forget() -> None:
            then()
            self._controller.start_afresh(chosen)

        lost = "Your answers, solved challenges and work in it are forgotten."
        if chosen.lesson.homework:
            lost = "Your solved challenges and work in it are forgotten. A homework's answers are final, and stay."
        box = ask(parent or self._window, f"Start “{chosen.lesson.title}” afresh? {lost}", {Button.Yes: forget})
        box.button(Button.Yes).setText("Start afresh")
        box.setDefaultButton(Button.Cancel)
