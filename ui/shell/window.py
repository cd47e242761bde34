"""The main window puts its parts together, takes dropped files, and asks before it closes."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from mllab.base.errors import InputError
from mllab.base.tasks import SUPERVISED
from mllab.base.words import counted
from mllab.external.method import ExternalMethod
from mllab.external.student import StudentsMethod
from mllab.files.live_predictions import NewTable
from mllab.files.workspace import LAB, STUDY, Arrangement, Workspace
from mllab.scene.messages import CODE

from ..document.document import Document
from ..document.examples import TASKS, example
from ..document.jobs import Jobs
from ..document.memory import remember_shares
from ..document.state import State
from ..document.worker_client import WorkerClient
from ..export.exporter import Exporter
from ..files.dialogs import finish_typing
from ..files.files import Files
from ..files.own_methods import OwnMethods
from ..files.recovery import Recovery
from ..lab.arranging import arrange, arrangement_of
from ..lab.lab import GAP, MODES, Lab
from ..lessons.author import Author
from ..lessons.controller import LessonController
from ..lessons.timeline_use import TimelineUse
from ..style.look import styled
from ..style.theme import undressed
from ..widgets.basic import button, column, row
from ..widgets.message import Message
from ..widgets.tab_order import order_tabs
from .appearance import Appearance
from .bars import Rail, TopBar
from .keyboard import Keyboard
from .late_loading import LateLoading
from .menus import Menus
from .presenter import Presenter

if TYPE_CHECKING:
    from ..lessons.lesson_strip import LessonStrip

_TASK_HELP = {
    "classify": "Learn a class for each point.",
    "regress": "Learn a number for each point.",
    "cluster": "Find groups among points that have no labels.",
    "density": "Learn where points are likely, and where they are anomalies.",
    "reduce": "Describe each point by fewer numbers.",
}
_SMALLEST = QSize(880, 440)
_WIDTH_FOR_TWO_COLUMNS = 1000


class MainWindow(QMainWindow):
    def __init__(
        self, opened: Workspace | None = None, worker: WorkerClient | None = None, hurry: bool = False
    ) -> None:
        """In a `hurry`, what the first picture does not need is loaded just after it."""
        super().__init__()
        opened = opened or Workspace(example())
        self.appearance = Appearance(self)
        with undressed():
            self._build(opened, worker)
        self._connect_parts()
        self._arrange(opened.arrangement)
        if isinstance(method := opened.experiment.method, ExternalMethod) and isinstance(
            method.method_spec, StudentsMethod
        ):
            self.own_methods.watch(method.method_spec.script.path)
        # Other tasks grey some schools out, which takes all the methods to tell.
        if hurry and opened.experiment.method.task in SUPERVISED:
            LateLoading(self.lab).start()
        else:
            self.lab.method_column.offer_all()

    def _build(self, opened: Workspace, worker: WorkerClient | None) -> None:
        self.document = Document(opened)
        self.files = Files(self.document, self, lambda: arrangement_of(self.lab))
        self.lab = Lab(self.document, self.files, worker or WorkerClient())
        self.recovery = Recovery(self.document, self.files, self)
        self.own_methods = OwnMethods(self.document, self.files, self)
        self.exporter = Exporter(self.files, self.lab)
        self.lesson_controller = LessonController(self.document, self.files, self.lab)
        self.exporter.lesson = lambda: self.lesson_controller.lesson
        self._timeline_use = TimelineUse(self.lab, self.lesson_controller)
        self.author = Author(self.files, self, self.lab, self.lesson_controller)
        self.lesson_strip: LessonStrip | None = None
        self.message = Message(self.lab)
        self._may_close = False
        self.tasks = {
            task: button(task.capitalize(), _TASK_HELP[task], partial(self._choose_task, task), checkable=True)
            for task in TASKS
        }
        self.modes = {
            mode: button(mode, help, partial(self.choose_mode, mode), checkable=True) for mode, help in MODES.items()
        }
        self.presenter = Presenter(self, self.lab, self.lesson_controller, self.appearance)
        self._menus = Menus(
            self,
            lab=self.lab,
            files=self.files,
            own_methods=self.own_methods,
            exporter=self.exporter,
            lesson_controller=self.lesson_controller,
            author=self.author,
            presenter=self.presenter,
            appearance=self.appearance,
        )
        self.commands = self._menus.commands
        self.recent = self._menus.recent
        self._keyboard = Keyboard(self, self._menus.clicker)
        self.lab.source_section.table.importance_wanted.connect(self._show_importance)
        self.top_bar = TopBar(self.tasks.values(), self.modes.values(), self.commands)
        self.rail: Rail | None = None
        self._backdrop = QWidget()
        self._body = row(self.lab, spacing=GAP)
        self._backdrop.setObjectName("backdrop")
        self._body.setStretch(0, 1)
        column(self.top_bar, self._body, spacing=GAP, on=self._backdrop, margins=(GAP, 0, GAP, GAP))
        # Left to the layout, a lab that has grown with the window would keep it from shrinking again.
        self.setMinimumSize(_SMALLEST)
        self.setCentralWidget(self._backdrop)
        self.setAcceptDrops(True)
        self.lab.take_focus()

    def _connect_parts(self) -> None:
        self.files.said.connect(self.message.say)
        self.presenter.switched.connect(self._show_presenting)
        self.presenter.switched.connect(self.lesson_controller.set_presenting)
        self.presenter.advance_wanted.connect(self._advance_lesson)
        self._menus.mode_chosen.connect(self.choose_mode)
        self._menus.search_wanted.connect(self.find_method)
        self.files.saved.connect(self._show_state)
        self.lab.canvas.moved.connect(self.message.place)
        self.lab.method_column.task_wanted.connect(self._choose_task)
        self.lab.method_column.showcase_wanted.connect(self.lab.source_section.generate)
        self.lab.method_column.to_lesson.clicked.connect(self._return_to_lesson)
        self.files.lesson_opened.connect(self.lesson_controller.begin)
        self.lesson_controller.turned.connect(self._show_lesson)
        self.author.opened.connect(self._place_editor)
        self.lab.laid_out.connect(self._show_strip)
        self.files.arranged.connect(self._arrange)
        self.files.predictions_wanted.connect(self._predict)
        self.document.edited.connect(self._show_state)
        self.document.edited.connect(self._uncover_lab)
        self.document.history.shortened.connect(self._tell_of_forgetting)

    def _tell_of_forgetting(self, steps: int) -> None:
        self.message.say(f"To spare memory, the oldest edits were forgotten. Undo goes back {counted(steps, 'step')}.")

    @property
    def jobs(self) -> list[Jobs]:
        return [
            self.files.reader,
            self.files.writer,
            self.own_methods.loader,
            self.author.checks,
            self.exporter.jobs,
            self.lab.predictor.jobs,
        ]

    def _predict(self, table: NewTable) -> None:
        self.choose_mode(LAB)
        self.lab.set_lower_visible(True)
        self.lab.predictor.begin(table)

    def _show_lesson(self) -> None:
        if self.lesson_controller.lesson and not self.lesson_strip:
            from ..lessons.lesson_strip import LessonStrip

            self.lesson_strip = LessonStrip(self.document, self.lesson_controller)
            self.lesson_strip.method_wanted.connect(self._toggle_method)
            self.lab.show_in_strip(self.lesson_strip)
            self._fit_strip()
        strip = self.lesson_strip
        if strip:
            self._show_strip()
            self.lab.cover(strip.board if self.lesson_controller.is_text_alone else None)
        self.lab.method_column.to_lesson.setVisible(self.lesson_controller.lesson is not None)

    def _place_editor(self, editor: QWidget) -> None:
        self._body.insertWidget(self._body.indexOf(self.lab), editor)
        editor.setVisible(not self.presenter.on)

    def _show_strip(self) -> None:
        """Code needs the strip's room too, unless the scene is about it."""
        controller = self.lesson_controller
        own = controller.staged.workspace and controller.staged.workspace.arrangement
        needs_strip = controller.is_text_alone or bool(own and CODE in own.panels)
        gives_way = self.lab.placement.shows_large_code and self.document.view.model and not needs_strip
        if self.lesson_strip:
            self.lesson_strip.setVisible(controller.lesson is not None and not gives_way)

    def _return_to_lesson(self) -> None:
        self.lab.folds["method"].setChecked(False)
        self._show_lesson()

    def _advance_lesson(self) -> None:
        """A text that is too long for the strip is first shown to its end."""
        if not (self.lesson_strip and self.lesson_strip.read_on()):
            self.lesson_controller.advance()

    def _show_method(self) -> None:
        self.lab.cover(None)
        self.lab.folds["method"].setChecked(True)

    def _toggle_method(self) -> None:
        if self.lab.method_column.isVisible():
            self._return_to_lesson()
        else:
            self._show_method()

    def _uncover_lab(self) -> None:
        """Whoever works the lab must see it."""
        if self.lab.is_covered:
            self._show_method()

    def find_method(self) -> None:
        self._show_method()
        if self.rail:
            self.rail.folds["schools"].setChecked(True)
        self.lab.method_column.search.setFocus()

    def _show_presenting(self, presenting: bool) -> None:
        if not self.rail:
            self.rail = Rail(self.lab, self.commands)
            self._body.insertWidget(0, self.rail)
        self.rail.show_presenting(presenting)
        self.lab.set_staged("present", presenting)
        self._fit_strip()
        self.lab.timeline.set_spare(presenting)
        for part in filter(None, (self.menuBar(), self.top_bar, self.author.editor)):
            part.setVisible(not presenting)
        self._keyboard.set_presenting(presenting)
        styled(self._body.setContentsMargins, 0, GAP if presenting else 0, 0, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.appearance.adapt_soon()
        self._fit_strip()
        was_narrow = 0 <= event.oldSize().width() < _WIDTH_FOR_TWO_COLUMNS
        if event.size().width() < _WIDTH_FOR_TWO_COLUMNS and not was_narrow and self.lab.folds["method"].isChecked():
            self.lab.folds["data"].setChecked(False)

    def _fit_strip(self) -> None:
        if self.lesson_strip:
            self.lesson_strip.fit_window(self.presenter.on)

    def focusNextPrevChild(self, forward: bool) -> bool:
        focus = self.focusWidget()
        # Qt also asks when a control vanishes. Only someone who came by Tab expects to go on to the next one.
        if focus and not (focus.isVisible() and focus.isEnabled()) and focus.focusPolicy() != Qt.FocusPolicy.TabFocus:
            self.lab.take_focus()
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
            self.document.turn_table(turned)

    def _arrange(self, arrangement: Arrangement | None) -> None:
        if arrangement:
            arrange(self.lab, arrangement)
        self._show_state()

    def choose_mode(self, mode: str) -> None:
        self._uncover_lab()
        self.lab.set_mode(mode)
        self._show_state()

    def _show_importance(self) -> None:
        from mllab.scene.studies.explanation import FEATURE_IMPORTANCE

        self.lab.set_study(FEATURE_IMPORTANCE.name, {})
        self.choose_mode(STUDY)

    def _show_state(self) -> None:
        state = self.document.state
        for mode, mode_button in self.modes.items():
            mode_button.setChecked(mode == self.lab.mode)
        for task, task_button in self.tasks.items():
            task_button.setChecked(task == state.experiment.method.task)
        named = state.home.path or state.source
        self.setWindowTitle(f"{named.name.replace('[*]', '[*][*]')}[*] – mllab" if named else "mllab[*]")
        # Even when nothing changes, Qt would send the title to the window manager again.
        if (is_modified := state.has_unsaved_work) != self.isWindowModified():
            self.setWindowModified(is_modified)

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

    def _close_after(self, unsaved: list[State]) -> None:
        """Each is asked about in turn, and Cancel leaves them all as they were."""
        if unsaved:
            self.files.ask_to_save(unsaved[0], "closing", then=lambda: self._close_after(unsaved[1:]))
        else:
            self.close_without_asking()

    def closeEvent(self, event: QCloseEvent) -> None:
        finish_typing(self)
        self.lesson_controller.keeper.keep()
        unsaved = [state for state in self.document.states if state.has_unsaved_work]
        if not self.author.save() and not self._may_close:
            event.ignore()
            self.author.close(then=self.close)
        elif self.files.writer.busy and not self._may_close:
            # A save under way is finished first.
            event.ignore()
            self.files.writer.emptied.connect(self.close, Qt.ConnectionType.SingleShotConnection)
        elif unsaved and not self._may_close:
            event.ignore()
            self._close_after(unsaved)
        else:
            self.appearance.remember(self.presenter.usual_geometry)
            remember_shares(self.lab.split.shares)
            if self.author.editor:
                self.author.editor.stop()
            self.lab.stop()
            self.lesson_controller.stop()
            for jobs in self.jobs:
                jobs.stop()
            self.recovery.close()
