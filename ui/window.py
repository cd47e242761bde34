"""The main window: its parts put together, messages, and dropped files."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QLabel, QMainWindow, QWidget

from mllab.errors import InputError
from mllab.guests.guest import Guest
from mllab.guests.student import StudentsMethod
from mllab.workspace import Arrangement, Workspace

from .appearance import Appearance
from .bars import Rail, TopBar
from .controls.tab_order import order_tabs
from .controls.widgets import button, column, row
from .document import Document
from .examples import TASKS, example
from .export.exporter import Exporter
from .files.errands import Errands
from .files.files import Files
from .files.memory import remember_shares
from .files.own_methods import OwnMethods
from .files.recovery import Recovery
from .keyboard import Keyboard
from .lab import GAP, MODES, Lab
from .lessons.author import Author
from .lessons.lesson_column import LessonColumn
from .lessons.tutor import Tutor
from .look import px, styled
from .menus import Menus
from .presenter import Presenter
from .worker_client import WorkerClient

_TASK_HELP = {
    "classify": "Learn a class for each point.",
    "regress": "Learn a number for each point.",
    "cluster": "Find groups among points that have no labels.",
    "density": "Learn where points are likely, and where they are anomalies.",
    "reduce": "Describe each point by fewer numbers.",
}
_SMALLEST, _LESSON_WIDTH = QSize(1000, 540), 350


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
        width = min(
            self.fontMetrics().horizontalAdvance(self.text()) + px(32), max(self._lab.width() - px(600), px(360))
        )
        self.resize(width, self.heightForWidth(width))
        self.move((self._lab.width() - width) // 2, px(48))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()


class MainWindow(QMainWindow):
    def __init__(self, opened: Workspace | None = None, worker: WorkerClient | None = None) -> None:
        super().__init__()
        opened = opened or Workspace(example())
        self.appearance = Appearance(self)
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
            task: button(task.capitalize(), _TASK_HELP[task], partial(self._choose_task, task), checkable=True)
            for task in TASKS
        }
        self.modes = {
            mode: button(mode, help, partial(self.choose_mode, mode), checkable=True) for mode, help in MODES.items()
        }
        self.presenter = Presenter(self)
        self._menus = Menus(self)
        self.commands, self.recent = self._menus.commands, self._menus.recent
        self._keyboard = Keyboard(self, self._menus.clicker)
        self.top_bar = TopBar(self.tasks.values(), self.modes.values(), self.commands)
        self.rail: Rail | None = None
        self._backdrop, self._body = QWidget(), row(self.lab, spacing=GAP)
        self._backdrop.setObjectName("backdrop")
        self._body.setStretch(0, 1)
        column(self.top_bar, self._body, spacing=GAP, on=self._backdrop, margins=(GAP, 0, GAP, GAP))
        # Left to the layout, a lab that has grown with the window would keep it from shrinking again.
        self.setMinimumSize(_SMALLEST)
        self.setCentralWidget(self._backdrop)
        self.setAcceptDrops(True)
        self.lab.canvas.setFocus()
        self.files.said.connect(self.message.say)
        self.presenter.switched.connect(self._show_presenting)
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
            self.lesson_column.method_wanted.connect(self._show_method)
        if self.tutor.lesson and self.lesson_column:
            self.lab.show_at_side(self.lesson_column, _LESSON_WIDTH)
        else:
            self._show_method()
        self.lab.method_column.to_lesson.setVisible(self.tutor.lesson is not None)

    def _show_method(self) -> None:
        self.lab.show_at_side(self.lab.method_column)

    def find_method(self) -> None:
        self._show_method()
        if self.rail:
            self.rail.folds["schools"].setChecked(True)
            self.rail.folds["data"].setChecked(not self.presenter.on)
        self.lab.method_column.search.setFocus()

    def _show_presenting(self, presenting: bool) -> None:
        if not self.rail:
            self.rail = Rail(self.lab, self.commands)
            self._body.insertWidget(0, self.rail)
        self.rail.show_presenting(presenting)
        self.lab.timeline.set_spare(presenting)
        for part in (self.menuBar(), self.top_bar):
            part.setVisible(not presenting)
        self._keyboard.set_presenting(presenting)
        styled(self._body.setContentsMargins, 0, GAP * presenting, 0, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.appearance.adapt_soon()

    def focusNextPrevChild(self, forward: bool) -> bool:
        focus = self.focusWidget()
        # Qt also asks when a control vanishes. Only someone who came by Tab expects to go on to the next one.
        if focus and not (focus.isVisible() and focus.isEnabled()) and focus.focusPolicy() != Qt.FocusPolicy.TabFocus:
            self.lab.easel.canvases[0].setFocus()
            return True
        order_tabs(self._backdrop)
        return super().focusNextPrevChild(forward)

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

    def _arrange(self, arrangement: Arrangement | None) -> None:
        if arrangement:
            self.lab.arrange(arrangement)
        self._show_state()

    def choose_mode(self, mode: str) -> None:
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
            self.appearance.remember(self.presenter.usual_geometry)
            remember_shares(self.lab.shares)
            self.lab.stop()
            self.tutor.stop()
            for errands in self.errands:
                errands.stop()
            self.recovery.close()
