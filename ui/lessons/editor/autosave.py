"""Every edit is saved by itself. A lesson that has no file, or whose file must not be written, is kept as a draft."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from mllab.base.errors import InputError
from mllab.base.locations import RESOURCES
from mllab.lessons.draft import file_stem
from mllab.lessons.lesson import LESSON_SUFFIX, lesson_text
from mllab.lessons.writing import SaveDraft

from ...document.memory import drafts_folder, remember_file
from ...files.files import Files
from .session import Session

_EVERY_MILLISECONDS = 400
_QUICK_CHARACTERS = 60_000


class Autosave(QObject):
    changed = Signal()

    def __init__(self, session: Session, files: Files, path: Path | None, text: str) -> None:
        """The draft was read from this text at the path. With no path, it is new."""
        super().__init__(session)
        self._session = session
        self._files = files
        self.path = path or self._new_draft()
        self._text = text
        self._saved = session.draft if path else None
        self.is_writing = False
        self._next_path: Path | None = None
        self.trouble = ""
        """This says why the lesson is not where the author expects it."""
        self.has_failed = False
        self._timer = QTimer(self, singleShot=True, interval=_EVERY_MILLISECONDS)
        self._timer.timeout.connect(self.save)
        session.changed.connect(self._soon)

    @property
    def is_draft(self) -> bool:
        return self.path.parent == drafts_folder()

    @property
    def is_saved(self) -> bool:
        return self._saved is self._session.draft and not (self.is_writing or self._next_path)

    def _soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def save(self) -> None:
        self._timer.stop()
        if self.is_saved or self.is_writing:
            return
        draft = self._session.draft
        if path := self._next_path:
            self._next_path = None
            self._write(SaveDraft(draft, path), self._keep_old_path)
        else:
            self._write(SaveDraft(draft, self.path, self._text), self._turn_to_a_draft)

    def save_as(self, path: Path) -> None:
        if path.resolve().is_relative_to(RESOURCES.resolve()):
            self._files.complain("The lessons that come with mllab are never written over. Choose another folder.")
        else:
            self._next_path = path.absolute()
            self.save()

    def _new_draft(self) -> Path:
        return drafts_folder() / f"{file_stem(self._session.draft.lesson.title)}-{uuid.uuid4().hex[:8]}{LESSON_SUFFIX}"

    def _write(self, job: SaveDraft, failed: Callable[[str], object]) -> None:
        if job.path.parent == drafts_folder():
            with suppress(OSError):
                job.path.parent.mkdir(parents=True, exist_ok=True)
        self.is_writing = True
        size = len(self._text) + sum(len(scene.saved) for scene in job.draft.lesson.scenes)
        self._files.writer.do(job, partial(self._written, job), failed, quick=size < _QUICK_CHARACTERS)

    def _written(self, job: SaveDraft, text: str) -> None:
        if job.expected is None:
            self._drop_draft(job.path)
            self._files.folder = job.path.parent
            self.trouble = ""
        if job.path != self.path or not self._text:
            remember_file(job.path)
        self.path = job.path
        self._text = text
        self._saved = job.draft
        if self.has_failed:
            self.trouble = ""
        self.is_writing = self.has_failed = False
        self.save()
        self.changed.emit()

    def _drop_draft(self, successor: Path) -> None:
        """A draft goes once the lesson has a file, unless another window has written to it."""
        with suppress(OSError, InputError):
            if self.is_draft and not self.path.samefile(successor) and lesson_text(self.path) == self._text:
                self.path.unlink()

    def _keep_old_path(self, reason: str) -> None:
        self.is_writing = False
        self._files.complain(reason)
        self.save()

    def _turn_to_a_draft(self, reason: str) -> None:
        self.trouble = f"{reason} Your version goes on as a draft."
        self._write(SaveDraft(self._session.draft, self._new_draft(), ""), self._give_up)

    def _give_up(self, reason: str) -> None:
        self.trouble = f"Your last changes are not saved. {reason}"
        self.is_writing = False
        self.has_failed = True
        self.changed.emit()
