"""The lecturer marks a folder of hand-ins here. The dialog keeps its marks while a student's solution is on view."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QPlainTextEdit, QWidget

from mllab.base.errors import InputError
from mllab.base.words import short_name
from mllab.lessons.mark_sheet import Entry, MarkSheet
from mllab.lessons.marking import SECONDS, ReadSolution, Solution
from mllab.worker.mark_folder import MarkFolder

from ..files.dialogs import ask_where_to_save, open_once
from ..files.files import Files
from ..style.look import px, styled
from ..widgets.basic import Field, Picker, button, column, describe, label, row, tip
from .controller import LessonController
from .lesson_job_dialog import NAME_WIDTH, LessonJobDialog
from .marks_table import MarksTable

_SAMPLES = {"": "As in most hand-ins", "own": "Each student's own", "common": "Common to all"}
_TIMES = {str(seconds): f"{seconds} s for a solution" for seconds in (SECONDS, 60, 600)}


class MarksDialog(LessonJobDialog):
    def __init__(self, parent: QWidget, files: Files, controller: LessonController, lesson_id: str) -> None:
        super().__init__(parent, files, lesson_id)
        self.setWindowTitle("Mark hand-ins")
        self._controller = controller
        self.folder: Path | None = None
        self.sheet: MarkSheet | None = None
        self._folder_name = label("None is chosen yet.", "muted")
        self.choose = button("Choose a folder…", "Its subfolders are searched too.", self._ask_for_folder)
        self.samples = Picker("Samples", lambda key: None, "Whether the homework gave each student their own sample.")
        self.samples.offer(_SAMPLES, "")
        self.time = Picker("Time", lambda key: None, "A hand-in whose solution takes longer to fit is passed over.")
        self.time.offer(_TIMES, str(SECONDS))
        self.table = MarksTable()
        self.table.chosen.connect(self._open_solution)
        self.summary = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.summary.setPlaceholderText("Choose your own copy of the lesson and the folder of hand-ins, then Mark.")
        self.summary.setObjectName("entry")
        describe(self.summary, "Summary", "How the class did, which wrong answers were common, and what was left out.")
        self.mark = button("Mark", "Refit every solution against your own copy.", self._mark, style="primary")
        self.mark.setDefault(True)
        self.save = button("Save the marks…", "Write the table as CSV, for a spreadsheet.", self._ask_where)
        self.inputs += [self.choose, self.samples, self.time, self.mark]
        self._lay_out()
        self._show(None)

    def _lay_out(self) -> None:
        folder = row(Field("Hand-ins", self._folder_name, NAME_WIDTH), self.choose, spacing=6)
        folder.setStretch(0, 1)
        options = column(Field("Samples", self.samples, NAME_WIDTH), Field("Time", self.time, NAME_WIDTH), spacing=6)
        top = row(column(self.lesson_row, folder, spacing=6), options, spacing=24)
        top.setStretch(0, 5)
        top.setStretch(1, 2)
        foot = row(self.status, self.leave, self.save, self.mark, spacing=6)
        foot.setStretch(0, 1)
        styled(self.summary.setFixedHeight, 132)
        column(top, self.table, self.summary, self.progress, foot, spacing=8, on=self, margins=(14, 12, 14, 12))
        room = self.screen().availableSize()
        self.resize(min(px(1180), room.width() - 40), min(px(660), room.height() - 60))

    def refresh(self) -> None:
        """Catch up with the theme and the files opened since the dialog was last on view."""
        self.offer_lessons(self.lesson.currentData())
        self.table.recolour()

    def choice_changed(self) -> None:
        super().choice_changed()
        self._show(None)

    def _ask_for_folder(self) -> None:
        dialog = QFileDialog(self, "Choose the folder of hand-ins", str(self.folder or self.files.folder))
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.fileSelected.connect(lambda name: self.use_folder(Path(name)))
        open_once(dialog)

    def use_folder(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._folder_name.setText(short_name(str(self.folder), 70))
        self._folder_name.setToolTip(tip(str(self.folder)))
        self.choice_changed()

    def _mark(self) -> None:
        if not self.folder:
            self.complain("Choose the folder of hand-ins first.")
            return
        samples = self.samples.currentData()
        job = MarkFolder(self.source, self.folder, samples == "own" if samples else None, int(self.time.currentData()))
        self.start(job, "Marking…", self._show)

    def _show(self, sheet: MarkSheet | None) -> None:
        self.sheet = sheet
        self.table.show_sheet(sheet)
        self.save.setEnabled(sheet is not None)
        self.summary.clear()
        if sheet:
            outcomes = map(sheet.outcome, sheet.tasks if sheet.marked else ())
            passed_over = (f"Passed over {entry.file}. {' '.join(entry.notes)}" for entry in sheet.passed_over)
            self.summary.setPlainText("\n".join([*outcomes, *passed_over]))
            self.say(sheet.headline() + (" Click a mark to open that solution." if sheet.marked else ""))
            self.table.setFocus()

    def _ask_where(self) -> None:
        assert self.sheet
        ask_where_to_save(self, "Save the marks", self.sheet.folder.parent / "marks.csv", self.save_to, self.complain)

    def save_to(self, path: Path) -> None:
        assert self.sheet
        try:
            self.sheet.save(path)
        except InputError as error:
            self.complain(str(error))
        else:
            self.say(f"{self.sheet.headline()} Saved {path.name}.")

    def _open_solution(self, entry: Entry, place: int) -> None:
        def show(solution: Solution) -> None:
            if self.jobs.busy or not self.isVisible():
                return
            self.accept()
            self._controller.turned.connect(lambda: name_it(solution), Qt.ConnectionType.SingleShotConnection)
            self._controller.show_work(solution.lesson, place, solution.work, solution.choice)

        def name_it(solution: Solution) -> None:
            if self._controller.lesson is solution.lesson:
                way_back = "Lessons → Mark hand-ins returns to the marks."
                self.files.said.emit(f"This is the work of {entry.student}. {way_back}", False)

        if self.sheet and not self.jobs.busy:
            self.files.reader.do(ReadSolution(self.sheet, entry, place), show, self.complain)
