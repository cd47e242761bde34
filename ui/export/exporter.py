"""The window exports through a dialog, to a file or the clipboard. A worker does the drawing."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QDialog, QWidget

from mllab.base.errors import InputError
from mllab.files.safe_file import refuse_to_overwrite

from ..document.jobs import Jobs
from ..files.dialogs import ask_where_to_save, finish_typing, open_once
from ..files.files import Files
from ..lab.arranging import workspace_of
from ..lab.lab import Lab
from ..style.look import styled
from ..widgets.basic import Field, Picker, ProgressLine, button, column, row
from .job import Export
from .subjects import CANVAS, POINTS, PREDICTIONS, SCRIPT, WHOLE_LAB, formats_for


class Exporter(QObject):
    def __init__(self, files: Files, lab: Lab) -> None:
        super().__init__(lab)
        self.files = files
        self._lab = lab
        self.jobs = Jobs(self)
        self.last_choice = WHOLE_LAB, ".png"

    def choose(self) -> None:
        subjects = {WHOLE_LAB: "The whole lab", CANVAS: "The canvas"} | {title: title for title in self._lab.titles}
        subjects |= {
            POINTS: "The points",
            PREDICTIONS: "Predictions and margins",
            SCRIPT: "A script with the same numbers",
        }
        open_once(ExportDialog(self._lab.window(), self, subjects))

    def export(self, subject: str, suffix: str, path: Path | None, then: Callable[[], object] = lambda: None) -> None:
        """Export to the path, or to the clipboard if there is none."""

        def done(content: bytes) -> None:
            if path is None:
                QGuiApplication.clipboard().setMimeData(_for_clipboard(content, suffix))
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
        finish_typing(self._lab.window())
        self.files.said.emit("Exporting…", False)
        lab = self._lab
        cameras = {panel.shown_title: camera for panel in lab.panels if (camera := panel.figure_view.camera)}
        job = Export(workspace_of(lab), subject, suffix, path, lab.finished_result, cameras, lab.predictor.marks)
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


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, exporter: Exporter, subjects: dict[str, str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._exporter = exporter
        subject, suffix = exporter.last_choice
        self.subject = Picker("What", lambda key: self._show_formats(self.format.currentData()), "What is exported.")
        self.format = Picker("Format", self._show_formats, "Pictures are laid out for a 16:9 slide.")
        self.subject.offer(subjects, subject if subject in subjects else WHOLE_LAB)
        self.copy = button("Copy", "To the clipboard.", lambda: self._start(None))
        self.save = button("Save…", "To a file.", self._ask_for_name, style="primary")
        self.save.setDefault(True)
        self.cancel = button("Cancel", "Close, and stop any export under way.", self.reject)
        self._progress = ProgressLine()
        fields = Field("What", self.subject, 60), Field("Format", self.format, 60)
        buttons = row(None, self.cancel, self.copy, self.save, spacing=6)
        column(*fields, self._progress, buttons, spacing=8, on=self, margins=(16, 14, 16, 12))
        styled(self.setMinimumWidth, 380)
        exporter.jobs.progressed.connect(self._progress.show_share)
        self.rejected.connect(self._stop)
        self._show_formats(suffix)

    def _show_formats(self, wanted: str) -> None:
        formats = formats_for(self.subject.currentData())
        self.format.offer(formats, wanted if wanted in formats else next(iter(formats)))
        self.copy.setEnabled(self.format.currentData() not in (".pdf", ".gif"))

    def _ask_for_name(self) -> None:
        files = self._exporter.files
        name = re.sub(r"\W+", "-", self.subject.currentData().lower()).strip("-") + self.format.currentData()
        ask_where_to_save(self, "Export", files.folder / name, self._start, files.complain)

    def _start(self, path: Path | None) -> None:
        self._exporter.last_choice = self.subject.currentData(), self.format.currentData()
        for control in (self.subject, self.format, self.copy, self.save):
            control.setEnabled(False)
        self._progress.show_share(0.05)
        self._exporter.export(*self._exporter.last_choice, path, self.accept)

    def _stop(self) -> None:
        if self._exporter.jobs.busy:
            self._exporter.jobs.cancel()
            self._exporter.files.said.emit("The export was stopped.", False)
