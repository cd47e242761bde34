"""The window exports through a dialog, to a file or the clipboard. A worker does the drawing."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject
from PySide6.QtGui import QGuiApplication, QImage

from mllab.base.errors import InputError
from mllab.files.safe_file import refuse_to_overwrite
from mllab.lessons.lesson import Lesson

from ..document.jobs import Jobs
from ..files.dialogs import finish_typing, open_once
from ..files.files import Files
from ..lab.arranging import workspace_of
from ..lab.lab import Lab
from .job import Export, PrintLesson
from .style import USUAL, Style
from .subjects import CANVAS, HANDOUT, POINTS, PREDICTIONS, SCRIPT, SLIDES, WHOLE_LAB


class Exporter(QObject):
    def __init__(self, files: Files, lab: Lab) -> None:
        super().__init__(lab)
        self.files = files
        self._lab = lab
        self.jobs = Jobs(self)
        self.lesson: Callable[[], Lesson | None] = lambda: None
        """This gives the lesson that is open."""

    def choose(self, wanted: str = "") -> None:
        """Open the dialog on this subject, or on the last one."""
        from .dialog import ExportDialog

        subjects = {WHOLE_LAB: "The whole lab", CANVAS: "The canvas"} | {title: title for title in self._lab.titles}
        subjects |= {
            POINTS: "The points",
            PREDICTIONS: "Predictions and margins",
            SCRIPT: "A script with the same numbers",
        }
        if self.lesson():
            subjects |= {HANDOUT: "The lesson, as a handout", SLIDES: "The lesson, as slides"}
        finish_typing(self._lab.window())
        open_once(ExportDialog(self._lab.window(), self, subjects, wanted))

    def print_lesson(self) -> None:
        if self.lesson():
            self.choose(HANDOUT)
        else:
            self.files.complain("Open a lesson first, to make a handout or slides of it.")

    def job_for(self, subject: str, suffix: str, path: Path | None, style: Style = USUAL) -> Export:
        lab = self._lab
        cameras = {panel.shown_title: camera for panel in lab.panels if (camera := panel.figure_view.camera)}
        return Export(
            workspace_of(lab), subject, suffix, path, lab.finished_result, cameras, lab.predictor.marks, style
        )

    def export(self, subject: str, suffix: str, path: Path | None, then: Callable[[], object] = lambda: None) -> None:
        finish_typing(self._lab.window())
        self.do(self.job_for(subject, suffix, path), then)

    def do(self, job: Export | PrintLesson, then: Callable[[], object]) -> None:
        """Export to the job's path, or to the clipboard if there is none."""
        path = job.path

        def done(content: bytes) -> None:
            if isinstance(job, Export) and path is None:
                QGuiApplication.clipboard().setMimeData(_for_clipboard(content, job.suffix))
            self.files.said.emit(f"Wrote {path.name}." if path else "Copied.", False)
            then()

        def failed(reason: str) -> None:
            self.files.complain(reason)
            then()

        try:
            if path:
                refuse_to_overwrite(path, self._lab.document.open_files)
        except InputError as error:
            failed(str(error))
            return
        self.files.said.emit("Exporting…", False)
        self.jobs.do(job, done, failed)

    def copy(self, subject: str, suffix: str) -> None:
        """A newer copy makes the one under way pointless."""
        self.jobs.cancel()
        self.export(subject, suffix, None)


def _for_clipboard(content: bytes, suffix: str) -> QMimeData:
    data = QMimeData()
    if suffix == ".png":
        data.setImageData(QImage.fromData(content))
    elif suffix == ".svg":
        data.setData("image/svg+xml", content)
    else:
        data.setText(content.decode())
    return data
