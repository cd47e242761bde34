"""The main window: the top bar, the menus and their shortcuts, messages, and dropped files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QLabel, QMainWindow, QMenu, QMenuBar, QSizePolicy, QWidget

from mllab.opening import Opened

from .canvas.tools import TOOLS
from .controls.widgets import Card, action_button, button, column, row
from .controls.widgets import label as make_label
from .document import Document
from .examples import TASKS, example
from .files import Files
from .lab import GAP, MODES, Lab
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
    def __init__(self, opened: Opened | None = None, worker: WorkerClient | None = None) -> None:
        super().__init__()
        opened = opened or Opened(example())
        self.document = Document(opened)
        self.files = Files(self.document, self)
        self.lab = Lab(self.document, self.files, worker or WorkerClient())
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
        self.document.edited.connect(self._show_state)
        self._show_state()

    def _top_bar(self) -> Card:
        bar, menus = Card(), self._menus()
        bar.setFixedHeight(40)
        menus.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        quick = [
            ("Fit all points", "Fit", "fit"),
            *((name, name, name.lower()) for name in ("Undo", "Redo", "Open", "Save")),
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
        file, edit, view, training = map(bar.addMenu, ("&File", "&Edit", "&View", "&Training"))
        self._command(file, "Open…", Keys.Open, self.files.choose)
        self._command(file, "Save", Keys.Save, self.files.save)
        self._command(file, "Save as…", "Ctrl+Shift+S", self.files.save_as)
        self._command(file, "Quit", "Ctrl+Q", self.close)
        undo, redo = (
            self._command(edit, "Undo", Keys.Undo, history.undo),
            self._command(edit, "Redo", "Ctrl+Shift+Z", history.redo),
        )
        redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        for action, possible in ((undo, history.canUndoChanged), (redo, history.canRedoChanged)):
            action.setEnabled(False)
            possible.connect(action.setEnabled)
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
        self._command(view, "Drop the pick and the probe", "Esc", lambda: self.document.choose([]))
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
            self.files.choose_columns(None, None, task)
        elif task != now.method.task:
            self.document.switch_task(example(task))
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
        path = state.home.path or (state.source and state.source.path)
        self.setWindowTitle(f"{path.name}[*] – mllab" if path else "mllab[*]")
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
        states = (self.document.state, *self.document.shelf.values())
        unsaved = next((state for state in states if state.has_unsaved_work), None)
        if unsaved is None or self._may_close:
            self.lab.stop()
            self.files.reader.stop()
            return
        event.ignore()
        if unsaved is not self.document.state:
            self.document.switch_task(unsaved.experiment)
        self.files.ask_to_save(then=self.close)
