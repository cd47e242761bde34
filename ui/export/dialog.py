"""The Export dialog has the choices on the left, and a preview of their outcome on the right."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from mllab.base.errors import InputError
from mllab.lessons.lesson import Lesson

from ..document.jobs import Jobs
from ..files.dialogs import ask_where_to_save
from ..files.files import Files
from ..style.look import px, styled
from ..widgets.basic import Field, Picker, ProgressLine, button, column, describe, row, switch
from .choices import remember_choices, remembered_choices
from .job import Export, PrintLesson
from .preview import PreviewPane
from .style import PAPER_SIZES, PICTURE_SIZES, SLIDE_SIZES, USUAL, Style
from .subjects import HANDOUT, PICTURES, SLIDES, WHOLE_LAB, formats_for

_OWN = "own"
_SIZES = {HANDOUT: PAPER_SIZES, SLIDES: SLIDE_SIZES}
_TYPE_SIZES = (6, 7, 8, 9, 10, 11, 12, 14, 16, 18, 20, 24)
_NAME_WIDTH = 64


class Exporter(Protocol):
    """This is what the dialog needs of the window's exporter."""

    files: Files
    jobs: Jobs
    lesson: Callable[[], Lesson | None]

    def job_for(self, subject: str, suffix: str, path: Path | None, style: Style) -> Export: ...

    def do(self, job: Export | PrintLesson, then: Callable[[], object]) -> None: ...


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, exporter: Exporter, subjects: dict[str, str], wanted: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._exporter = exporter
        self._lesson = exporter.lesson()
        self._choices = remembered_choices()
        self._is_writing = False
        self._add_controls()
        subject = wanted or self._choices.subject
        self.subject.offer(subjects, subject if subject in subjects else WHOLE_LAB)
        self.copy = button("Copy", "To the clipboard.", lambda: self._start(None))
        self.save = button("Save…", "To a file.", self._ask_for_name, style="primary")
        self.save.setDefault(True)
        self.cancel = button("Cancel", "Close, and stop any export under way.", self.reject)
        self.preview = PreviewPane(exporter.jobs)
        self._progress = ProgressLine()
        self._lay_out()
        exporter.jobs.progressed.connect(self._show_progress)
        self.finished.connect(self._finish)
        self._show_subject()

    def _add_controls(self) -> None:
        self.subject = Picker("What", lambda key: self._show_subject(), "What is exported.")
        self.format = Picker("Format", lambda key: self._follow(), "The kind of file.")
        self.size_name = Picker("Size", lambda key: self._follow(), "For a page or a column, the height follows.")
        self.own_size = QLineEdit("12 x 8 cm")
        describe(self.own_size, "Width and height", "In cm, mm, in or px, such as 12 x 8 cm.")
        self.type_size = Picker("Type size", lambda key: self._follow(), "Of a picture's captions, or a lesson's text.")
        self.title = QLineEdit()
        describe(self.title, "Title", "It is written at the top.")
        self.settings = switch("A line of the settings", "Name the method, its parameters, the data and the split.")
        self.grey = switch("Greyscale", "Use shapes, dashes and hatching in place of colour.")
        self.answers = switch("With the answers", "Add the answers, the revealed pictures and the solutions.")
        for box in (self.own_size, self.title):
            box.setObjectName("entry")
            box.textEdited.connect(lambda text: self._follow())
        for each in (self.settings, self.grey, self.answers):
            each.clicked.connect(lambda checked: self._follow())

    def _lay_out(self) -> None:
        self._own_field = Field("", self.own_size, _NAME_WIDTH)
        self._style_part = QWidget()
        size = Field("Size", self.size_name, _NAME_WIDTH)
        words = Field("Type size", self.type_size, _NAME_WIDTH), Field("Title", self.title, _NAME_WIDTH)
        column(size, self._own_field, *words, self.settings, self.grey, self.answers, spacing=8, on=self._style_part)
        self._form = QWidget()
        fields = Field("What", self.subject, _NAME_WIDTH), Field("Format", self.format, _NAME_WIDTH)
        column(*fields, self._style_part, None, spacing=8, on=self._form)
        styled(self._form.setFixedWidth, 300)
        buttons = row(None, self.cancel, self.copy, self.save, spacing=6)
        upper = row(self._form, self.preview, spacing=16)
        column(upper, self._progress, buttons, spacing=8, on=self, margins=(16, 14, 16, 12)).setStretch(0, 1)
        styled(self.setMinimumWidth, 620)
        self.resize(QSize(px(1000), px(540)).boundedTo(self.screen().availableSize() * 0.9))

    @property
    def _kind(self) -> str:
        """Name the field of the choices that has this subject's style."""
        return {HANDOUT: "handout", SLIDES: "slides"}.get(self.subject.currentData(), "picture")

    def _show_subject(self) -> None:
        subject = self.subject.currentData()
        formats = formats_for(subject)
        self.format.offer(formats, self._choices.suffix if self._choices.suffix in formats else next(iter(formats)))
        style: Style = getattr(self._choices, self._kind)
        sizes = _SIZES.get(subject, PICTURE_SIZES | {_OWN: "Your own"})
        self.size_name.offer(sizes, style.size if style.size in sizes else list(sizes)[-1])
        if self.size_name.currentData() == _OWN:
            self.own_size.setText(style.size)
        type_sizes = {"": "To suit the size"} | {str(points): f"{points} pt" for points in _TYPE_SIZES}
        points = f"{style.type_size or 0:g}"
        self.type_size.offer(type_sizes, points if points in type_sizes else "")
        lesson = self._lesson if subject in _SIZES else None
        self.title.setText(style.title)
        self.title.setPlaceholderText(lesson.title if lesson else "None")
        self.settings.setChecked(style.settings)
        self.grey.setChecked(style.grey)
        # This is not remembered, so that no handout gets the answers unasked.
        self.answers.setChecked(bool(lesson and subject == SLIDES and not lesson.homework))
        self.answers.setVisible(bool(lesson and not lesson.homework))
        self._follow()

    def _style(self) -> Style:
        if self.format.currentData() not in PICTURES:
            return USUAL
        size = self.own_size.text() if self.size_name.currentData() == _OWN else self.size_name.currentData()
        points = float(self.type_size.currentData() or 0) or None
        return Style(size, points, self.title.text().strip(), self.settings.isChecked(), self.grey.isChecked())

    def _job(self, path: Path | None) -> Export | PrintLesson:
        if self._lesson and self.subject.currentData() in _SIZES:
            return PrintLesson(self._lesson, self._style(), self.answers.isChecked(), path or Path())
        return self._exporter.job_for(self.subject.currentData(), self.format.currentData(), path, self._style())

    def _follow(self) -> None:
        suffix = self.format.currentData()
        self._style_part.setVisible(suffix in PICTURES)
        self._own_field.setVisible(self.size_name.currentData() == _OWN)
        try:
            job = self._job(None)
        except InputError as error:
            self.preview.refuse(str(error))
            self.save.setEnabled(False)
            self.copy.setEnabled(False)
            return
        self.save.setEnabled(True)
        self.copy.setEnabled(suffix not in (".pdf", ".gif"))
        self.preview.follow(job)
        self._choices.subject = self.subject.currentData()
        if isinstance(job, PrintLesson):
            # The next lesson has a title of its own.
            setattr(self._choices, self._kind, replace(job.style, title=""))
            return
        self._choices.suffix = suffix
        if suffix in PICTURES:
            self._choices.picture = job.style

    def _ask_for_name(self) -> None:
        files = self._exporter.files
        name = self.subject.currentData()
        if self._lesson and name in _SIZES:
            has_key = name == HANDOUT and self.answers.isChecked()
            name = f"{(self._lesson.id or self._lesson.title)[:80]} {self._kind}{' with answers' * has_key}"
        name = re.sub(r"\W+", "-", name.lower()).strip("-") + self.format.currentData()
        ask_where_to_save(self, "Export", files.folder / name, self._start, files.complain)

    def _start(self, path: Path | None) -> None:
        job = self._job(path)
        self._is_writing = True
        self.preview.stop()
        for control in (self._form, self.copy, self.save):
            control.setEnabled(False)
        self._progress.show_share(0.05)
        self._exporter.do(job, self.accept)

    def _show_progress(self, share: float) -> None:
        if self._is_writing:
            self._progress.show_share(max(share, 0.05))

    def _finish(self, result: int) -> None:
        remember_choices(self._choices)
        self.preview.stop()
        if result == QDialog.DialogCode.Rejected and self._exporter.jobs.busy:
            self._exporter.jobs.cancel()
            if self._is_writing:
                self._exporter.files.said.emit("The export was stopped.", False)
