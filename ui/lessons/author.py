"""Making a lesson in the app: the lab as it stands becomes a scene of a lesson file, which is saved each time."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from mllab.errors import InputError
from mllab.experiment_file import workspace_bytes
from mllab.lessons.changes import SHARES
from mllab.lessons.lesson import LESSON_SUFFIX, Challenge, Lesson, Question, Scene, read_lesson, write_lesson
from mllab.lessons.staging import CheckScene
from mllab.words import counted
from mllab.workspace import Workspace

from ..controls.widgets import Field, Picker, button, column, heading, label, row, tip
from ..files.dialogs import ask_for_file, ask_where_to_save, open_once
from ..files.files import Files
from ..look import px, styled
from .scene_controls import parameters_for

_END, _MOST_NUMBERS = "end", 200_000


class Author(QObject):
    def __init__(self, files: Files, window: QWidget, workspace: Callable[[], Workspace]) -> None:
        super().__init__(window)
        self.files, self._window, self._workspace = files, window, workspace
        self.path: Path | None = None

    def add_scene(self) -> None:
        workspace = self._workspace()
        points = workspace.experiment.points
        if len(points) * (points.X.shape[1] + len(points.spare)) > _MOST_NUMBERS:
            self.files.complain(f"A scene may hold up to {_MOST_NUMBERS:,} numbers. Use a smaller table.")
        else:
            open_once(SceneDialog(self._window, self, workspace))


class SceneDialog(QDialog):
    def __init__(self, parent: QWidget, author: Author, workspace: Workspace) -> None:
        super().__init__(parent)
        self._author, self._workspace = author, workspace
        self.setWindowTitle("Add this as a scene")
        lines = {
            "lesson": ("Lesson", "The lesson's title."),
            "title": ("Scene", "The scene's title."),
            "ask": ("Question", "Asked while the model is hidden. Optional."),
            "explanation": ("Answer", "Shown at the reveal."),
            "challenge": ("Challenge", "What the student is to achieve. Optional."),
            "goal": ("Goal", "Such as: test_error < 0.1"),
        }
        self.lines = {key: QLineEdit(placeholderText=help) for key, (_, help) in lines.items()}
        self.text = QPlainTextEdit(placeholderText="The text, with **bold** words and $$LaTeX$$ formulas.")
        self.text.setTabChangesFocus(True)
        self.controls, self.problem = QListWidget(), label("", "problem", wrap=True)
        self.place = Picker("Place", lambda key: None, "Where in the lesson the scene goes.")
        named = [
            *((self.lines[key], *each) for key, each in lines.items()),
            (self.text, "Text", "What the student reads."),
            (self.controls, "Controls", "The two or three that matter."),
        ]
        for widget, name, help in named:
            widget.setObjectName("entry")
            widget.setAccessibleName(name)
            widget.setToolTip(tip(help))
        experiment = workspace.experiment
        own = [
            *experiment.method.parameters(),
            *(f"data_{name}" for name in (experiment.recipe.parameters() if experiment.recipe else ())),
        ]
        for name, parameter in parameters_for([*own, *SHARES, "prepare_scale", "method"], experiment).items():
            item = QListWidgetItem(parameter.label, self.controls)
            item.setData(Qt.ItemDataRole.UserRole, name)
            item.setCheckState(Qt.CheckState.Checked if name == experiment.method.capacity else Qt.CheckState.Unchecked)
        self._file = label("", "muted")
        self.add = button("Add and save", "Add the scene, and write the lesson's file.", self._check, style="primary")
        self.add.setDefault(True)
        self._lay_out({key: Field(lines[key][0], line, 70) for key, line in self.lines.items()})
        self._use(author.path)
        self.lines["title" if author.path else "lesson"].setFocus()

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
        column(
            top,
            lesson,
            Field("Place", self.place, 70),
            title,
            middle,
            *optional,
            foot,
            spacing=6,
            on=self,
            margins=(14, 12, 14, 12),
        )
        self.resize(px(720), px(520))

    def _use(self, path: Path | None) -> None:
        try:
            lesson = read_lesson(path) if path else Lesson(title="")
        except InputError as error:
            self._use(None)
            self.problem.setText(str(error))
            return
        self._path = path
        self._file.setText(f"{path.name}, {counted(len(lesson.scenes), 'scene')}" if path else "A new lesson")
        self.lines["lesson"].setText(lesson.title)
        places = {
            f"{place}:{span}": f"{how} {place + 1}. {scene.title}"
            for span, how in enumerate(("Before", "In place of"))
            for place, scene in enumerate(lesson.scenes)
        }
        self.place.offer({_END: "At the end"} | places, _END)

    def _scene(self) -> Scene:
        said = {key: line.text().strip() for key, line in self.lines.items()}
        if not (said["lesson"] and said["title"]) or bool(said["challenge"]) != bool(said["goal"]):
            raise InputError(
                "The lesson and the scene each need a title, and a challenge needs both its words and its goal."
            )
        items = (self.controls.item(place) for place in range(self.controls.count()))
        controls = tuple(
            item.data(Qt.ItemDataRole.UserRole) for item in items if item.checkState() == Qt.CheckState.Checked
        )
        # Whatever the scene's own controls change must be allowed in its challenge.
        owners = {"method": "method", **dict.fromkeys(SHARES, "split")}
        free = {"points" if name.startswith("data_") else owners.get(name, "") for name in controls} - {""}
        return Scene(
            title=said["title"],
            text=self.text.toPlainText(),
            saved=workspace_bytes(self._workspace).decode(),
            controls=controls,
            question=Question(ask=said["ask"], explanation=said["explanation"], hide=True) if said["ask"] else None,
            challenge=Challenge(ask=said["challenge"], goal=(said["goal"],), free=tuple(sorted(free)))
            if said["goal"]
            else None,
        )

    def _check(self) -> None:
        try:
            self._author.files.reader.do(CheckScene(self._scene()), self._choose_file, self.problem.setText)
        except InputError as error:
            self.problem.setText(str(error))

    def _choose_file(self, scene: Scene) -> None:
        if self._path:
            self._write(scene, self._path)
        else:
            proposed = self._author.files.folder / f"lesson{LESSON_SUFFIX}"
            ask_where_to_save(
                self, "Save the lesson", proposed, lambda path: self._write(scene, path), self.problem.setText
            )

    def _write(self, scene: Scene, path: Path) -> None:
        try:
            # It is read again, in case it was edited meanwhile.
            lesson = read_lesson(path) if self._path else Lesson(title="")
            scenes, key = list(lesson.scenes), self.place.currentData()
            place, span = (len(scenes), 0) if key == _END else map(int, key.split(":"))
            scenes[place : place + span] = [scene]
            write_lesson(replace(lesson, title=self.lines["lesson"].text().strip(), scenes=tuple(scenes)), path)
        except InputError as error:
            self.problem.setText(str(error))
            return
        self._author.path = path
        self._author.files.said.emit(f"Saved {path.name}, with {counted(len(scenes), 'scene')}.", False)
        self.accept()
