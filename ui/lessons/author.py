"""The author's commands open the lesson editor: on a new lesson, on a file, or on a copy."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from mllab.base.errors import InputError
from mllab.base.locations import RESOURCES
from mllab.lessons.draft import Draft
from mllab.lessons.lesson import LESSON_SUFFIX, LESSONS, Lesson, Scene, is_lesson, read_lesson

from ..document.jobs import Jobs
from ..document.memory import drafts_folder, recent_files
from ..files.dialogs import Button, ask, ask_for_file, when
from ..files.files import Files
from ..lab.lab import Lab
from ..widgets.basic import discard
from .controller import LessonController

# The editor and tomlkit are loaded only for those who write lessons.
if TYPE_CHECKING:
    from .editor.panel import Editor
    from .editor.taker import Taker

_HOMEWORK = "This is a homework copy, which has no answers. Edit the lesson that it was made from."


def _drafts() -> list[Path]:
    """The newest comes first."""
    return sorted(drafts_folder().glob(f"*{LESSON_SUFFIX}"), key=lambda each: -each.lstat().st_mtime)


class Author(QObject):
    opened = Signal(QWidget)
    """It carries the editor's column, for the window to place."""

    def __init__(self, files: Files, window: QWidget, lab: Lab, controller: LessonController) -> None:
        super().__init__(window)
        self._files = files
        self._window = window
        self._lab = lab
        self._controller = controller
        self.checks = Jobs(self)
        self.editor: Editor | None = None
        self.path: Path | None = None
        """This lesson was edited last."""
        self._after_saving: Callable[[], object] | None = None
        self._first_taker: Taker | None = None
        """It has taken the lab for an editor that is yet to open."""

    def new_lesson(self) -> None:
        """Begin a lesson whose first scene is the lab as it stands."""
        self._with_the_lab(lambda scene: self._once_saved(partial(self._open, Draft.new(scene))))

    def add_scene(self) -> None:
        """Add the lab to the lesson that is being edited, or was edited last, or else to a new one."""
        if self.editor:
            self.editor.add_lab()
        elif (path := self.path) and path.exists():
            self._with_the_lab(lambda scene: self._read(path, partial(self._append, path, scene)))
        else:
            self.new_lesson()

    def edit_open_lesson(self) -> None:
        """With no lesson open, go on with the one that was edited last."""
        lesson = self._controller.lesson
        if self.editor:
            self.editor.scenes.setFocus()
        elif lesson and (path := self._file_of(lesson)):
            self.edit(path, self._controller.place)
        elif lesson:
            self.edit_copy(lesson)
        elif path := self.path or next(iter(_drafts()), None):
            self.edit(path)
        else:
            self.choose()

    def copy_open_lesson(self) -> None:
        if editor := self.editor:
            self._once_saved(lambda: self._open(editor.session.draft.copied(), editor.session.place))
        elif lesson := self._controller.lesson:
            self.edit_copy(lesson, self._controller.place)
        else:
            self._files.complain("No lesson is open. Choose one in Lessons → Browse lessons first.")

    def choose(self) -> None:
        ask_for_file(self._window, "Edit a lesson", self._files.folder, f"*{LESSON_SUFFIX}", self.edit)

    def edit(self, path: Path, place: int = 0) -> None:
        """A lesson that comes with mllab is copied, and any other is edited in its file."""
        if path.resolve().is_relative_to(RESOURCES.resolve()):
            self._read(path, lambda draft, text: self._open(draft.copied(), place))
        else:
            self._read(path, lambda draft, text: self._open(draft, place, path.absolute(), text))

    def edit_copy(self, lesson: Lesson, place: int = 0) -> None:
        """The copy is made from the lesson's file where that is known, so that it has the comments too."""
        if path := self._file_of(lesson):
            self._read(path, lambda draft, text: self._open(draft.copied(), place))
        else:
            self._once_saved(partial(self._open, Draft(lesson, ("",) * len(lesson.scenes)).copied(), place))

    def list_in(self, menu: QMenu) -> None:
        """Fill a menu with the drafts and the lessons that were opened lately."""
        menu.clear()
        names = {path: f"{path.name} – {path.parent}" for path in recent_files() if is_lesson(path) and path.exists()}
        drafts = {}
        for path in _drafts():
            with suppress(InputError):
                drafts[path] = f"{read_lesson(path).title:.60} – a draft, saved {when(path.stat().st_mtime)}"
        for path, name in (drafts | names | drafts).items():
            menu.addAction(name.replace("&", "&&")).triggered.connect(lambda checked=False, path=path: self.edit(path))
        menu.addSeparator()
        menu.addAction("From a file…").triggered.connect(self.choose)

    def save(self) -> bool:
        """Save the last edits now, and tell whether that has not failed."""
        if self.editor:
            self.editor.autosave.save()
        return not (self.editor and self.editor.autosave.has_failed)

    def close(self, then: Callable[[], object] = lambda: None) -> None:
        def leave() -> None:
            if was_previewing and self._controller.is_previewing:
                self._controller.end()
            then()

        was_previewing = bool(self.editor and self.editor.preview.is_on)
        self._once_saved(leave)

    def _with_the_lab(self, then: Callable[[Scene], object]) -> None:
        self._first_taker = self._new_taker()
        self._first_taker.new_scene(then, self._files.complain)

    def _new_taker(self) -> "Taker":
        from .editor.taker import Taker

        return Taker(self._lab, self._controller, self._files)

    def _files_to_search(self, lesson: Lesson) -> Iterator[Path]:
        if self.path:
            yield self.path
        yield from filter(is_lesson, recent_files())
        yield from (path for path in LESSONS.glob(f"*{LESSON_SUFFIX}") if path.stem == lesson.id)

    def _file_of(self, lesson: Lesson) -> Path | None:
        for path in self._files_to_search(lesson):
            with suppress(InputError):
                if read_lesson(path) == lesson:
                    return path
        return None

    def _read(self, path: Path, then: Callable[[Draft, str], object]) -> None:
        from mllab.lessons.writing import ReadDraft

        self._once_saved(lambda: self._files.reader.do(ReadDraft(path), lambda read: then(*read), self._files.complain))

    def _append(self, path: Path, scene: Scene, draft: Draft, text: str) -> None:
        self._open(draft, len(draft.sources) - 1, path, text)
        if self.editor:
            self.editor.add_scene(scene)

    def _open(self, draft: Draft, place: int = 0, path: Path | None = None, text: str = "") -> None:
        from .editor.panel import Editor

        if draft.lesson.homework:
            self._files.complain(_HOMEWORK)
            return
        if self.editor:
            self._once_saved(partial(self._open, draft, place, path, text))
            return
        place = min(place, len(draft.sources) - 1)
        taker = self._first_taker or self._new_taker()
        self._first_taker = None
        self.editor = editor = Editor(
            draft,
            place,
            (path, text),
            lab=self._lab,
            controller=self._controller,
            files=self._files,
            jobs=self.checks,
            taker=taker,
        )
        editor.close_wanted.connect(self.close)
        editor.preview.displaced.connect(self.close)
        editor.trial_wanted.connect(lambda: self.close(partial(self._controller.try_out, editor.session.draft.lesson)))
        editor.autosave.changed.connect(self._go_on_if_saved)
        # The column takes the room of the lab's own two.
        self._lab.set_staged("editor", True)
        self.opened.emit(editor)
        editor.scene_page.title.setFocus()

    def _once_saved(self, then: Callable[[], object]) -> None:
        """Put the editor away as soon as its last edits are on the disk, and go on."""
        if self.editor:
            self.editor.autosave.save()
        self._after_saving = then
        self._go_on_if_saved()

    def _go_on_if_saved(self) -> None:
        then = self._after_saving
        autosave = self.editor.autosave if self.editor else None
        if not then or (autosave and autosave.is_writing):
            return
        self._after_saving = None
        if autosave and not autosave.is_saved:
            question = f"{autosave.trouble} Close the editor, and lose them?"
            ask(self._window, question, {Button.Discard: partial(self._put_away, then)})
        else:
            self._put_away(then)

    def _put_away(self, then: Callable[[], object]) -> None:
        if editor := self.editor:
            self.editor = None
            self.path = editor.autosave.path
            editor.stop()
            discard(editor)
            self._lab.set_staged("editor", False)
            if editor.autosave.is_draft and editor.autosave.is_saved:
                trouble = editor.autosave.trouble
                words = f"{trouble} The draft is kept under Lessons → Edit another lesson."
                self._files.said.emit(words.strip(), bool(trouble))
        then()
