"""The main window: the top bar, the menus and their shortcuts, messages, and dropped files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QLabel, QMainWindow, QMenu, QMenuBar, QSizePolicy, QWidget

from mllab.errors import InputError
from mllab.guests.guest import Guest
from mllab.guests.student import StudentsMethod
from mllab.workspace import Arrangement, Workspace

from .canvas.tools import TOOLS
from .controls.widgets import Card, action_button, button, column, row
from .controls.widgets import label as make_label
from .document import Document
from .examples import TASKS, example
from .export.exporter import Exporter
from .export.job import CANVAS, SCRIPT, WHOLE_LAB
from .files.dialogs import open_once
from .files.errands import Errands
from .files.files import Files
from .files.memory import recent_files
from .files.own_methods import OwnMethods
from .files.recovery import Recovery
from .lab import GAP, MODES, Lab
from .lessons.author import Author
from .lessons.browser import LessonBrowser
from .lessons.lesson_column import LessonColumn
from .lessons.tutor import Tutor
from .worker_client import WorkerClient

Keys = QKeySequence.StandardKey


class Message(QLabel):
    """A line over the top of the lab. News goes by itself; a fault stays until it is clicked."""

    def __init__(self, lab: QWidget) -> None:
        super().__init__(lab, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setObjectName("message")
        self._lab, self._timer = lab, QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def say(self, text: str, fault: bool = False) -> None:
        self.setText(text)
        self.setProperty("fault", fault)
        self.style().polish(self)
        self.setVisible(bool(text))
        self.place()
        self._timer.stop()
        if not fault and not text.endswith("…"):
            self._timer.start(2500 + 60 * len(text))

    def place(self) -> None:
        width = min(self.fontMetrics().horizontalAdvance(self.text()) + 32, self._lab.width() - 600)
        self.resize(width, self.heightForWidth(width))
        self.move((self._lab.width() - width) // 2, 48)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()


class MainWindow(QMainWindow):
    def __init__(self, opened: Workspace | None = None, worker: WorkerClient | None = None) -> None:
        super().__init__()
        opened = opened or Workspace(example())
        self.document = Document(opened)
        self.files = Files(self.document, self, lambda: self.lab.arrangement())
        self.lab = Lab(self.document, self.files, worker or WorkerClient())
        self.recovery, self.own_methods = (
            Recovery(self.document, self.files, self),
            OwnMethods(self.document, self.files, self),
        )
        self.exporter = Exporter(self.document, self.files, self.lab)
        self.tutor, self.author = Tutor(self.document, self.files, self), Author(self.files, self, self.workspace)
        self.lesson_column: LessonColumn | None = None
        self.message = Message(self.lab)
        self._may_close = False
        self.tasks = {
            task: button(task.capitalize(), f"The task: {task}.", partial(self._choose_task, task), checkable=True)
            for task in TASKS
        }
        self.modes = {
            mode: button(mode, help, partial(self._choose_mode, mode), checkable=True) for mode, help in MODES.items()
        }
        self.commands: dict[str, QAction] = {}
        backdrop = QWidget()
        backdrop.setObjectName("backdrop")
        column(self._top_bar(), self.lab, spacing=GAP, on=backdrop).setContentsMargins(GAP, GAP, GAP, GAP)
        self.setCentralWidget(backdrop)
        self.setAcceptDrops(True)
        self.lab.canvas.setFocus()
        self.files.said.connect(self.message.say)
        self.files.saved.connect(self._show_state)
        self.lab.canvas.moved.connect(self.message.place)
        self.lab.method_column.task_wanted.connect(self._choose_task)
        self.lab.method_column.showcase_wanted.connect(self.lab.source_section.generate)
        self.lab.method_column.to_lesson.clicked.connect(self._show_lesson)
        self.files.lesson_opened.connect(self.tutor.begin)
        self.tutor.turned.connect(self._show_lesson)
        self.files.arranged.connect(self._arrange)
        self.document.edited.connect(self._show_state)
        self._arrange(opened.arrangement)
        if isinstance(method := opened.experiment.method, Guest) and isinstance(method.blueprint, StudentsMethod):
            self.own_methods.watch(method.blueprint.script.path)

    @property
    def errands(self) -> list[Errands]:
        return [self.files.reader, self.files.writer, self.own_methods.loader, self.exporter.errands]

    def workspace(self) -> Workspace:
        return Workspace(self.document.experiment, self.document.state.source, self.lab.arrangement())

    def _show_lesson(self) -> None:
        if self.tutor.lesson and not self.lesson_column:
            self.lesson_column = LessonColumn(self.document, self.tutor)
            self.lesson_column.setFixedWidth(350)
            self.lesson_column.method_wanted.connect(lambda: self.lab.show_at_side(self.lab.method_column))
        self.lab.show_at_side(
            self.lesson_column if self.tutor.lesson and self.lesson_column else self.lab.method_column
        )
        self.lab.method_column.to_lesson.setVisible(self.tutor.lesson is not None)

    def _top_bar(self) -> Card:
        bar, menus = Card(), self._menus()
        bar.setFixedHeight(40)
        menus.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        quick = [
            *((name, "", picture) for name, picture in (("Fit all points", "fit"), ("Undo", "undo"), ("Redo", "redo"))),
            *((name, name, name.lower()) for name in ("Open", "Save", "Export")),
        ]
        buttons = [action_button(self.commands[name], text, picture) for name, text, picture in quick]
        layout = row(
            make_label("mllab", "brand"),
            *self.tasks.values(),
            menus,
            None,
            *self.modes.values(),
            None,
            *buttons,
            spacing=6,
            on=bar,
        )
        layout.insertSpacing(1, 10)
        layout.insertSpacing(2 + len(self.tasks), 10)
        layout.setContentsMargins(12, 0, 12, 0)
        return bar

    def _menus(self) -> QMenuBar:
        bar, lab, history = QMenuBar(self), self.lab, self.document.history
        file, edit, view, training, teach = map(bar.addMenu, ("&File", "&Edit", "&View", "&Training", "&Lessons"))
        self._command(
            teach,
            "Browse lessons…",
            "Ctrl+L",
            lambda: open_once(LessonBrowser(self, self.tutor.begin, self.files.choose)),
        )
        self._command(teach, "Reveal, or next scene", "PgDown", self.tutor.advance)
        self._command(teach, "The scene before", "PgUp", partial(self.tutor.turn, -1))
        teach.addSeparator()
        self._command(teach, "Add this as a scene…", "Ctrl+Shift+L", self.author.add_scene)
        self._command(file, "Open…", Keys.Open, self.files.choose)
        self.recent = file.addMenu("Open recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self._command(file, "Save", Keys.Save, self.files.save)
        self._command(file, "Save as…", "Ctrl+Shift+S", self.files.save_as)
        self._command(file, "Export…", "Ctrl+E", self.exporter.choose)
        file.addSeparator()
        self._command(file, "Load a method…", "", self.own_methods.choose)
        self._command(file, "Start a method from the example…", "", self.own_methods.start_from_example)
        file.addSeparator()
        self._command(file, "Quit", "Ctrl+Q", self.close)
        undo, redo = (
            self._command(edit, "Undo", Keys.Undo, history.undo),
            self._command(edit, "Redo", "Ctrl+Shift+Z", history.redo),
        )
        redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        for action, possible in ((undo, history.canUndoChanged), (redo, history.canRedoChanged)):
            action.setEnabled(False)
            possible.connect(action.setEnabled)
        edit.addSeparator()
        self._command(edit, "Copy the canvas", "Ctrl+Shift+C", partial(self.exporter.copy, CANVAS, ".png"))
        self._command(edit, "Copy the whole lab", "", partial(self.exporter.copy, WHOLE_LAB, ".png"))
        self._command(edit, "Copy as Python", "", partial(self.exporter.copy, SCRIPT, ".py"))
        self._command(edit, "Paste a table…", Keys.Paste, self.files.paste)
        self._command(edit, "Clear points", "Ctrl+Backspace", lab.source_section.clear_points)
        edit.addSeparator()
        for key, (name, shortcut, _) in TOOLS.items():
            self._command(edit, name, shortcut, lab.draw_section.tool_buttons[key].click)
        classes = edit.addMenu("Class")
        for number in range(9):
            self._command(
                classes, f"Class {number + 1}", str(number + 1), partial(lab.draw_section.choose_class, number)
            )
        for number, mode in enumerate(MODES, start=1):
            self._command(view, mode, f"Ctrl+{number}", partial(self._choose_mode, mode))
        view.addSeparator()
        zoom_in = self._command(view, "Zoom in", "Ctrl++", lambda: lab.easel.canvases[0].zoom(0.8))
        zoom_in.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
        self._command(view, "Zoom out", "Ctrl+-", lambda: lab.easel.canvases[0].zoom(1.25))
        self._command(view, "Fit all points", "Ctrl+0", lambda: lab.easel.go_home())
        self._command(view, "Hide or reveal the model", "H", lambda: self.document.conceal(self.document.view.model))
        self._command(view, "Pin or drop a ghost of the boundary", "G", lab.toggle_ghost)
        self._command(view, "Drop the pick and the probe", "Esc", lambda: self.document.choose([]))
        self._command(training, "Find a method", Keys.Find, lab.method_column.search.setFocus)
        self._command(training, "Play or pause", "Space", lab.timeline.toggle)
        self._command(training, "One step back", ",", lambda: lab.timeline.step_by(-1))
        self._command(training, "One step on", ".", lambda: lab.timeline.step_by(1))
        self._command(training, "To the start", "Home", lab.timeline.to_start)
        self._command(training, "To the end", "End", lab.timeline.to_end)
        return bar

    def _command(self, menu: QMenu, text: str, keys: Keys | str, run: Callable[[], object]) -> QAction:
        action = menu.addAction(text)
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(lambda: run())
        self.commands[text.rstrip("…")] = action
        return action

    def _choose_task(self, task: str) -> None:
        now = self.document.experiment
        if task != now.method.task and self.document.state.source and not self.document.holds_work_for(task):
            self._turn_table_to(task)
        elif task != now.method.task:
            self.document.switch_task(example(task))
        self._show_state()

    def _turn_table_to(self, task: str) -> None:
        try:
            turned = self.document.experiment.with_target(None, self.files.method_for(task))
        except InputError as error:
            self.message.say(str(error), fault=True)
        else:
            self.document.start_over(turned, task.capitalize(), source=self.document.state.source)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in recent_files():
            action = self.recent.addAction(f"{path.name} – {path.parent}".replace("&", "&&"))
            action.triggered.connect(lambda checked=False, path=path: self.files.open(path))
        if self.recent.isEmpty():
            self.recent.addAction("None yet").setEnabled(False)

    def _arrange(self, arrangement: Arrangement | None) -> None:
        if arrangement:
            self.lab.arrange(arrangement)
        self._show_state()

    def _choose_mode(self, mode: str) -> None:
        self.lab.set_mode(mode)
        self._show_state()

    def _show_state(self) -> None:
        state = self.document.state
        for mode, mode_button in self.modes.items():
            mode_button.setChecked(mode == self.lab.mode)
        for task, task_button in self.tasks.items():
            task_button.setChecked(task == state.experiment.method.task)
        named = state.home.path or state.source
        self.setWindowTitle(f"{named.name.replace('[*]', '[*][*]')}[*] – mllab" if named else "mllab[*]")
        self.setWindowModified(state.has_unsaved_work)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(paths) == 1:
            self.files.open(paths[0])
        else:
            self.message.say("Drop one file at a time.", fault=True)

    def close_without_asking(self) -> None:
        self._may_close = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        unsaved = next((state for state in self.document.states if state.has_unsaved_work), None)
        if self.files.writer.busy and not self._may_close:
            # A save under way is finished first.
            event.ignore()
            self.files.writer.emptied.connect(self.close, Qt.ConnectionType.SingleShotConnection)
        elif unsaved and not self._may_close:
            event.ignore()
            self.files.ask_to_save(unsaved, "closing", then=self.close)
        else:
            self.lab.stop()
            self.tutor.stop()
            for errands in self.errands:
                errands.stop()
            self.recovery.close()
