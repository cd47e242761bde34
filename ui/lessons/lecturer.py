"""The lecturer's two commands. Their dialogs are loaded only when they are opened."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from mllab.lessons.course import lessons

from ..files.dialogs import open_once
from ..files.files import Files
from ..widgets.tab_order import order_tabs
from .controller import LessonController

if TYPE_CHECKING:
    from .marks_dialog import MarksDialog


class Lecturer:
    def __init__(self, window: QWidget, files: Files, controller: LessonController) -> None:
        self._window = window
        self._files = files
        self._controller = controller
        self._marks: MarksDialog | None = None

    @property
    def _lesson_id(self) -> str:
        """Name the lesson on view if it comes with mllab. A file that was copied from one may still have its id."""
        lesson = self._controller.lesson
        return lesson.id if lesson and lesson in lessons() else ""

    def export_homework(self) -> None:
        from .homework_dialog import HomeworkDialog

        open_once(HomeworkDialog(self._window, self._files, self._lesson_id))

    def mark(self) -> None:
        from .marks_dialog import MarksDialog

        self._marks = self._marks or MarksDialog(self._window, self._files, self._controller, self._lesson_id)
        self._marks.refresh()
        self._marks.open()
        order_tabs(self._marks)
