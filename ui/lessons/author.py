"""The author turns the lab as it stands into a scene of a lesson file, and saves the file each time."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from mllab.base.errors import InputError
from mllab.base.words import counted
from mllab.files.experiment_file import workspace_bytes
from mllab.files.workspace import Workspace
from mllab.lessons.changes import SHARES
from mllab.lessons.lesson import LESSON_SUFFIX, Challenge, Lesson, Question, Scene, read_lesson
from mllab.lessons.staging import CheckScene

from ..files.dialogs import Button, ask, ask_for_file, ask_where_to_save, finish_typing, open_once
from ..files.files import Files
from ..style.look import px, styled
from ..widgets.basic import Field, Picker, button, column, heading, label, row, tip
from .scene_controls import parameters_for

_END = "end"
_MOST_NUMBERS = 200_000
_CONDITION = re.compile(r"""(?:'[^']*'|"[^"]*"|[^;])+""")
_BLANK = Scene(title="")


def _words_of(scene: Scene) -> dict[str, str]:
    """Return what the dialog's fields hold for the scene."""
    question = scene.question or Question(ask="")
    challenge = scene.challenge or Challenge(ask="", goal=())
    return {
        "title": scene.title,
        "text": scene.text,
        "ask": question.ask,
        "explanation": question.explanation,
        "challenge": challenge.ask,
        "goal": "; ".join(challenge.goal),
    }


class Author(QObject):
    def __init__(self, files: Files, window: QWidget, workspace: Callable[[], Workspace]) -> None:
        super().__init__(window)
        self.files = files
        self._window = window
        self._workspace = workspace
        self.path: Path | None = None

    def add_scene(self) -> None:
        finish_typing(self._window)
        workspace = self._workspace()
        points = workspace.experiment.points
        if len(points) * (points.X.shape[1] + len(points.spare)) > _MOST_NUMBERS:
            self.files.complain(f"A scene may hold up to {_MOST_NUMBERS:,} numbers. Use a smaller table.")
        else:
            open_once(SceneDialog(self._window, self, workspace))


class SceneDialog(QDialog):
    def __init__(self, parent: QWidget, author: Author, workspace: Workspace) -> None:
        super().__init__(parent)
        self._author = author
        self._workspace = workspace
        self.setWindowTitle("Add this as a scene")
        lines = {
            "lesson": ("Lesson", "The lesson's title."),
            "title": ("Scene", "The scene's title."),
            "ask": ("Question", "Asked while the model is hidden. Optional."),
            "explanation": ("Answer", "Shown at the reveal."),
            "challenge": ("Challenge", "What the student is to achieve. Optional."),
            "goal": ("Goal", "Such as: test_error < 0.1; k > 3"),
        }
        self.lines = {key: QLineEdit(placeholderText=help) for key, (_, help) in lines.items()}
        self.text = QPlainTextEdit(placeholderText="The text, with **bold** words and $$LaTeX$$ formulas.")
        self.text.setTabChangesFocus(True)
        self.controls = QListWidget()
        self.problem = label("", "problem", wrap=True)
        self.place = Picker("Place", lambda key: self._show_place(), "Where in the lesson the scene goes.")
        named = [
            *((self.lines[key], *each) for key, each in lines.items()),
            (self.text, "Text", "What the student reads."),
            (self.controls, "Controls", "The two or three that matter."),
        ]
        for widget, name, help in named:
            widget.setObjectName("entry")
            widget.setAccessibleName(name)
            widget.setToolTip(tip(help))
        self._lesson = Lesson(title="")
        self._old = _BLANK
        self._offered = self._typed()
        """The fields held this before the user's own typing."""
        self._list_controls()
        self._file = label("", "muted")
        self.add = button("Add and save", "Add the scene, and write the lesson's file.", self._check, style="primary")
        self.add.setDefault(True)
        self._lay_out({key: Field(lines[key][0], line, 70) for key, line in self.lines.items()})
        self._use(author.path)
        self.lines["title" if author.path else "lesson"].setFocus()

    def _list_controls(self) -> None:
        """List a replaced scene's controls first, as they were written, even those that the lab has no use for now."""
        experiment = self._workspace.experiment
        own = [
            *experiment.method.parameters(),
            *(f"data_{name}" for name in (experiment.recipe.parameters() if experiment.recipe else ())),
        ]
        usual = parameters_for([*own, *SHARES, "prepare_scale", "method"], experiment)
        known = usual | parameters_for(self._old.controls, experiment)
        written = {control.partition("=")[0]: control for control in self._old.controls}
        chosen = [experiment.method.capacity] if self._old is _BLANK else list(written)
        self.controls.clear()
        for name in dict.fromkeys([*written, *(name for name in usual if name.removeprefix("data_") not in written)]):
            item = QListWidgetItem(known[name].label if name in known else name, self.controls)
            item.setData(Qt.ItemDataRole.UserRole, written.get(name, name))
            item.setCheckState(Qt.CheckState.Checked if name in chosen else Qt.CheckState.Unchecked)

    def _lay_out(self, fields: dict[str, Field]) -> None:
        files = self._author.files
        self.other = button(
            "Another file…",
            "Add to a lesson that exists.",
            lambda: ask_for_file(self, "Add to a lesson", files.folder, f"*{LESSON_SUFFIX}", self._use),
        )
        self.fresh = button("New lesson", "Start another lesson.", lambda: self._use(None))
        styled(self.controls.setFixedWidth, 190)
        middle = row(column(heading("Text"), self.text), column(heading("Controls"), self.controls), spacing=8)
        lesson, title, *optional = fields.values()
        foot = row(self.problem, button("Cancel", "Add nothing.", self.reject), self.add, spacing=6)
        foot.setStretch(0, 1)
        top = row(self._file, None, self.other, self.fresh)
        place = Field("Place", self.place, 70)
        column(top, lesson, place, title, middle, *optional, foot, spacing=6, on=self, margins=(14, 12, 14, 12))
        self.resize(px(720), px(520))

    def _use(self, path: Path | None) -> None:
        try:
            lesson = read_lesson(path) if path else Lesson(title="")
        except InputError as error:
            self._use(None)
            self.problem.setText(str(error))
            return
        self._path = path
        self._lesson = lesson
        self._file.setText(f"{path.name}, {counted(len(lesson.scenes), 'scene')}" if path else "A new lesson")
        self.lines["lesson"].setText(lesson.title)
        self._offer_places()
        self._show_place()

    def _offer_places(self) -> None:
        places = {
            f"{place}:{span}": f"{how} {place + 1}. {scene.title}"
            for span, how in enumerate(("Before", "In place of"))
            for place, scene in enumerate(self._lesson.scenes)
        }
        self.place.offer({_END: "At the end"} | places, _END)

    def _chosen_place(self) -> tuple[tuple[int, Scene] | None, bool]:
        """Return the place with the scene that is there now, and whether that is to be replaced."""
        if self.place.currentData() == _END:
            return None, False
        place, span = map(int, self.place.currentData().split(":"))
        return (place, self._lesson.scenes[place]), bool(span)

    def _typed(self) -> dict[str, str]:
        lines = {key: line.text() for key, line in self.lines.items() if key != "lesson"}
        return lines | {"text": self.text.toPlainText()}

    def _own_words(self) -> dict[str, str]:
        """Return the fields that the user has changed."""
        return {key: text for key, text in self._typed().items() if text != self._offered[key]}

    def _fill(self, words: dict[str, str]) -> None:
        for key, text in words.items():
            if key == "text":
                self.text.setPlainText(text)
            else:
                self.lines[key].setText(text)
                self.lines[key].setCursorPosition(0)

    def _show_place(self) -> None:
        """A scene that is to be replaced lends its words to every field that the user has not typed in."""
        at, replacing = self._chosen_place()
        old = at[1] if at and replacing else _BLANK
        if old is self._old:
            return
        own = {key: text for key, text in self._own_words().items() if text}
        self._old = old
        self._fill(_words_of(old))
        self._offered = self._typed()
        self._fill(own)
        self._list_controls()
        displaced = [key for key in self._own_words() if self._offered[key]]
        names = ", ".join(self.lines.get(key, self.text).accessibleName() for key in displaced)
        self.problem.setText(names and f"What you typed will replace the scene's own: {names}.")

    def _scene(self) -> Scene:
        """What the dialog does not show of a replaced scene, such as its options and its hint, is kept."""
        old = self._old
        said = _words_of(old) | {
            key: text if key == "text" else text.strip() for key, text in self._own_words().items()
        }
        if not (self.lines["lesson"].text().strip() and said["title"]):
            raise InputError("The lesson and the scene each need a title.")
        if bool(said["challenge"]) != bool(said["goal"]):
            raise InputError("A challenge needs both its words and its goal.")
        if said["explanation"] and not said["ask"]:
            raise InputError("An answer needs its question.")
        items = (self.controls.item(place) for place in range(self.controls.count()))
        controls = tuple(
            item.data(Qt.ItemDataRole.UserRole) for item in items if item.checkState() == Qt.CheckState.Checked
        )
        question = old.question or Question(ask="", hide=True)
        return replace(
            old,
            title=said["title"],
            text=said["text"],
            setup={},
            saved=workspace_bytes(self._workspace).decode(),
            controls=controls,
            question=replace(question, ask=said["ask"], explanation=said["explanation"]) if said["ask"] else None,
            challenge=self._challenge(said["challenge"], said["goal"], controls) if said["goal"] else None,
        )

    def _challenge(self, words: str, goal: str, controls: tuple[str, ...]) -> Challenge:
        old = self._old.challenge or Challenge(ask="", goal=())
        # Whatever a new control changes must be allowed in the challenge.
        owners = {"method": "method", **dict.fromkeys(SHARES, "split")}
        new = [name for name in controls if not (self._old.challenge and name in self._old.controls)]
        freed = {"points" if name.startswith("data_") else owners.get(name, "") for name in new} - {"", *old.free}
        conditions = tuple(filter(None, map(str.strip, _CONDITION.findall(goal))))
        return replace(old, ask=words, goal=conditions, free=(*old.free, *sorted(freed)))

    def _check(self) -> None:
        try:
            scene = self._scene()
        except InputError as error:
            self.problem.setText(str(error))
            return

        def unfit(reason: str) -> None:
            kept = (
                " The question's reveal and the goal must suit the lab as it stands." if self._old is not _BLANK else ""
            )
            self._refuse(reason + kept)

        # The challenge begins after the reveal, whose changes must therefore suit the lab as it now stands.
        revealed = replace(scene, setup=scene.question.then if scene.question else {})
        self.setEnabled(False)
        self._author.files.reader.do(CheckScene(revealed), lambda checked: self._choose_file(scene), unfit)

    def _refuse(self, reason: str) -> None:
        self.setEnabled(True)
        self.problem.setText(reason)

    def _choose_file(self, scene: Scene) -> None:
        self.setEnabled(True)
        if self._path:
            self._write(scene, self._path)
        else:
            proposed = self._author.files.folder / f"lesson{LESSON_SUFFIX}"
            ask_where_to_save(self, "Save the lesson", proposed, lambda path: self._write(scene, path), self._refuse)

    def _write(self, scene: Scene, path: Path) -> None:
        # tomlkit is loaded only for those who write lessons.
        from mllab.lessons.writing import PutScene

        def done(lesson: Lesson) -> None:
            self._author.path = path
            self._author.files.said.emit(f"Saved {path.name}, with {counted(len(lesson.scenes), 'scene')}.", False)
            self.accept()

        def failed(reason: str) -> None:
            with suppress(InputError):
                if self._path and (lesson := read_lesson(path)) != self._lesson:
                    self._lesson = lesson
                    self._offer_places()
            self._refuse(reason)

        at, replacing = self._chosen_place()
        put = PutScene(path, self.lines["lesson"].text().strip(), scene, not self._path, at, replacing)
        self.setEnabled(False)
        self._author.files.writer.do(put, done, failed)

    def reject(self) -> None:
        """Esc, Cancel and closing the window all come here."""
        if not self.isEnabled():
            return
        if any(self._own_words().values()) or self.lines["lesson"].text() != self._lesson.title:
            box = ask(self, "Discard what you have typed for this scene?", {Button.Discard: super().reject})
            box.button(Button.Cancel).setText("Keep writing")
            box.setDefaultButton(Button.Cancel)
        else:
            super().reject()
