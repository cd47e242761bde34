"""This job exports one thing. Qt is loaded only if that is a picture, and needs no display."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mllab.base.errors import InputError
from mllab.base.jobs import Job, Progress
from mllab.figures.marks import Dots
from mllab.figures.space import Camera
from mllab.files.figures import figure_named
from mllab.files.safe_file import check_writable, write_safely
from mllab.files.script import python_script
from mllab.files.tables import delimited, figure_columns, point_columns, prediction_columns
from mllab.files.workspace import Arrangement, Workspace
from mllab.scene.studies.study import StudyResult

from ..system_libraries import advice, missing_libraries
from .subjects import PICTURES, POINTS, PREDICTIONS, PYTHON, formats_for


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
    result: StudyResult | None = None
    """This study is on view, and so need not be run again."""
    cameras: Mapping[str, Camera] = field(default_factory=dict)
    """The user has turned the panels with these titles."""
    new_rows: Sequence[Dots] = ()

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
            columns = figure_columns(figure_named(self.subject, workspace, self.result).content)
        # Excel takes a file without the mark for its own local encoding.
        return delimited(columns).encode("utf-8-sig") if self.path else delimited(columns, "\t").encode()

    def _picture(self, workspace: Workspace, progress: Progress) -> bytes:
        from .pictures import picture_of

        return picture_of(workspace, self.subject, self.suffix, self.result, self.cameras, self.new_rows, progress)
