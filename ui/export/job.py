"""This job exports one thing. Qt is loaded only if that is a picture, and needs no display."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mllab.base.errors import InputError
from mllab.base.jobs import Job, Progress
from mllab.base.words import counted
from mllab.figures.marks import Dots
from mllab.figures.space import Camera
from mllab.files.safe_file import check_writable, write_safely
from mllab.files.script import python_script
from mllab.files.tables import delimited, figure_columns, point_columns, prediction_columns
from mllab.files.workspace import Arrangement, Workspace
from mllab.lessons.lesson import Lesson

from ..system_libraries import advice, missing_libraries
from .style import USUAL, Style
from .subjects import HANDOUT, PICTURES, POINTS, PREDICTIONS, PYTHON, WHOLE_LAB, formats_for

if TYPE_CHECKING:
    from mllab.scene.studies.study import StudyResult

_FIRST_LINES = 24
_WIDEST_LINE = 200


def check_export(subject: str, suffix: str, path: Path | None) -> None:
    """Refuse an export that is bound to fail, before any work is done for it."""
    if suffix not in (formats := formats_for(subject)):
        raise InputError(f"The view {subject!r} can be written as {', '.join(formats)}; not {suffix!r}.")
    if suffix in PICTURES and (missing := missing_libraries(x11=False)):
        raise InputError(advice(missing))
    if path:
        check_writable(path)


@dataclass(frozen=True)
class Export(Job[bytes]):
    workspace: Workspace
    subject: str
    suffix: str
    path: Path | None = None
    """Without one the content is the outcome, and a table has tabs, as the clipboard wants."""
    result: "StudyResult | None" = None
    """This study is on view, and so need not be run again."""
    cameras: Mapping[str, Camera] = field(default_factory=dict)
    """The user has turned the panels with these titles."""
    new_rows: Sequence[Dots] = ()
    style: Style = USUAL

    def run(self, progress: Progress) -> bytes:
        check_export(self.subject, self.suffix, self.path)
        workspace = replace(self.workspace, arrangement=self.workspace.arrangement or Arrangement())
        if self.suffix in PICTURES:
            content = self._picture(workspace, progress)
        elif self.suffix in PYTHON:
            content = python_script(workspace.experiment, workspace.source).encode()
        else:
            content = self._table(workspace)
        if self.path is None:
            return content
        write_safely(self.path, content)
        return b""

    def _table(self, workspace: Workspace) -> bytes:
        if self.subject in (POINTS, PREDICTIONS):
            columns = (point_columns if self.subject == POINTS else prediction_columns)(workspace.experiment)
        else:
            from mllab.files.figures import figure_named

            columns = figure_columns(figure_named(self.subject, workspace, self.result).content)
        # Excel takes a file without the mark for its own local encoding.
        return delimited(columns).encode("utf-8-sig") if self.path else delimited(columns, "\t").encode()

    def _picture(self, workspace: Workspace, progress: Progress) -> bytes:
        from .pictures import drawing, picture_of, shown
        from .slide import Slide

        with drawing(self.style), shown(Slide(workspace, self.subject, self.result, self.style)) as slide:
            slide.cameras = self.cameras
            return picture_of(slide, workspace.experiment.step, self.suffix, self.new_rows, progress)


@dataclass(frozen=True)
class PrintLesson(Job[bytes]):
    """This job writes a handout, or slides if the style's size is a slide's."""

    lesson: Lesson
    style: Style
    answers: bool
    path: Path

    def run(self, progress: Progress) -> bytes:
        check_export(HANDOUT, self.path.suffix.lower(), self.path)
        from .handout import lesson_pdf
        from .pictures import drawing

        with drawing(self.style):
            write_safely(self.path, lesson_pdf(self.lesson, self.style, self.answers, progress))
        return b""


class Preview(NamedTuple):
    png: bytes
    remark: str
    text: str = ""


@dataclass(frozen=True)
class DrawPreview(Job[Preview]):
    """This job shows what an export would write: a picture, a lesson's first pages, or the first lines of a text."""

    gives_way = True
    export: Export | PrintLesson

    def run(self, progress: Progress) -> Preview:
        export = self.export
        if isinstance(export, Export) and export.suffix not in PICTURES:
            lines = export.run(progress).decode().splitlines()
            text = "\n".join(line[:_WIDEST_LINE].replace("\t", ", ") for line in lines[:_FIRST_LINES])
            return Preview(b"", f"It has {counted(len(lines), 'line')}.", text)
        check_export(WHOLE_LAB, ".png", None)
        from .handout import first_pages
        from .pictures import drawing, preview_of, shown
        from .slide import Slide

        with drawing(export.style):
            if isinstance(export, PrintLesson):
                return Preview(first_pages(export.lesson, export.style, export.answers), "These are the first pages.")
            with shown(Slide(export.workspace, export.subject, export.result, export.style)) as slide:
                slide.cameras = export.cameras
                slide.show_new_rows(export.new_rows)
                slide.compose(export.workspace.experiment.step, exact=False)
                return Preview(*preview_of(slide, export.suffix))
