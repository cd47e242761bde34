"""The right column shows a scene's text, its question, its controls and its challenge."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from mllab.lessons.lesson import Challenge, Question, Scene

from ..document.document import Document
from ..style.look import px, styled
from ..widgets.basic import Paper, button, column, discard, heading, label, row, scrolling
from .board import Board
from .controller import LessonController
from .passage import Passage
from .scene_controls import SceneControls

_MARGIN = 10


class _Option(QPushButton):
    """This button wraps its text."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.words = label(text, wrap=True)
        self.words.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setAccessibleName(text)
        self.setToolTip("Choose this answer.")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        column(self.words, on=self, margins=(8, 4, 8, 4))

    def resizeEvent(self, event: object) -> None:
        self.setFixedHeight(self.words.heightForWidth(self.width() - 2 * px(8)) + px(10))


class ScenePage(QWidget):
    def __init__(self, document: Document, controller: LessonController, scene: Scene) -> None:
        super().__init__()
        self._controller = controller
        self._scene = scene
        self.controls = SceneControls(
            document,
            controller.method_column,
            scene.controls,
            lambda name, value, gesture: controller.apply({name: value}, "Change", gesture),
        )
        self.options: list[_Option] = []
        self.question = self._question_box(scene.question) if scene.question else None
        self.challenge = self._challenge_box(scene.challenge) if scene.challenge else None
        parts: list[QWidget | None] = [self.question, self.controls, self.challenge]
        if not controller.is_text_alone:
            parts = [label(scene.title, "brand", wrap=True), Passage(scene.text, controller.staged.formulas), *parts]
        column(*filter(None, parts), spacing=9, on=self)
        controller.progressed.connect(self._show_progress)
        self._show_progress()

    def _question_box(self, question: Question) -> QFrame:
        self.options = [_Option(text) for text in question.options or ("Reveal",)]
        for number, option in enumerate(self.options, 1):
            option.clicked.connect(partial(self._choose, number if question.options else 0))
        self._outcome = label("", "strong", wrap=True)
        self._explanation = Passage(question.explanation, self._controller.staged.formulas)
        return _box(
            "What will happen?" if self._controller.staged.workspace else "Think first",
            Passage(question.ask, {}),
            *self.options,
            self._outcome,
            self._explanation,
        )

    def _choose(self, number: int, checked: bool = False) -> None:
        self._controller.reveal(number)

    def _challenge_box(self, challenge: Challenge) -> QFrame:
        self.verdict = label("", "verdict", wrap=True)
        self._praise = Passage(challenge.praise, {})
        self._hint = Passage(challenge.hint, {})
        self.hint = button("Hint", "A nudge towards the answer.", self._hint.show, style="chip")
        self.solve = button(
            "Show me",
            "Apply one solution.",
            lambda: self._controller.apply(challenge.solution, "Solution"),
            style="chip",
        )
        helps = [each for each, there in ((self.hint, challenge.hint), (self.solve, challenge.solution)) if there]
        box = _box("Challenge", Passage(challenge.ask, {}), self.verdict, self._praise, self._hint, aside=helps)
        self._hint.hide()
        return box

    def _show_progress(self) -> None:
        controller = self._controller
        question = self._scene.question
        if question:
            for each in self.options:
                each.setVisible(controller.is_asking)
            self._explanation.setVisible(not controller.is_asking)
            self._outcome.setVisible(not controller.is_asking and bool(question.options))
            if question.options:
                self._outcome.setText(_outcome(question, controller.guess))
        # The controls would give the answer away.
        self.controls.setVisible(not controller.is_asking)
        if self.challenge:
            self.challenge.setVisible(not controller.is_asking)
            self.verdict.setText(controller.verdict.words or "Checking…")
            self.verdict.setProperty("solved", controller.verdict.solved)
            self.verdict.style().polish(self.verdict)
            self._praise.setVisible(controller.verdict.solved)


def _outcome(question: Question, guess: int | None) -> str:
    right = question.options[question.answer - 1]
    if guess == question.answer:
        return f"Right: {right}"
    return f"No. The answer: {right}" if guess else f"The answer: {right}"


def _box(title: str, *parts: QWidget, aside: Sequence[QWidget] = ()) -> QFrame:
    box = QFrame()
    box.setObjectName("box")
    column(row(heading(title), None, *aside), *parts, spacing=5, on=box, margins=(9, 2, 9, 8))
    return box


class LessonColumn(Paper):
    method_wanted = Signal()

    def __init__(self, document: Document, controller: LessonController) -> None:
        super().__init__()
        self._document = document
        self._controller = controller
        self.page: ScenePage | None = None
        self.board = Board()
        """The window puts this over the lab."""
        self._title = label("", "heading", wrap=True)
        self._count = label("", "muted")
        self._place = column()
        self.leave = button("", "Leave the lesson.", controller.end, picture="reset", style="quiet")
        self.back = button("", "The scene before (Page Up).", partial(controller.turn, -1), picture="back")
        self.restart = button("Restart", "Set this scene up again.", partial(controller.turn, 0))
        self.all_controls = button("Method", "The method's card and all its controls.", self.method_wanted.emit)
        self.next = button("Next", "The next scene (Page Down).", self._go_on, style="primary")
        self.scroller = scrolling(self._place, None)
        top = row(self._title, self.leave)
        foot = row(self.back, self._count, None, self.all_controls, self.restart, self.next)
        top.setStretch(0, 1)
        for each in (top, foot):
            styled(each.setContentsMargins, 12, 0, 10, 0)
        column(top, self.scroller, foot, on=self, margins=(0, 6, 0, 8))
        controller.turned.connect(self._show_scene)
        controller.progressed.connect(self._follow_reveal)
        self._show_scene()

    def read_on(self) -> bool:
        """Scroll to what lies below the edge, if anything does."""
        for scroller in (self.board.scroller, self.scroller):
            bar = scroller.verticalScrollBar()
            if scroller.isVisible() and bar.maximum() - bar.value() > px(_MARGIN):
                bar.setValue(bar.value() + bar.pageStep() * 4 // 5)
                return True
        return False

    def _go_on(self) -> None:
        lesson = self._controller.lesson
        if lesson and self._controller.place + 1 < len(lesson.scenes):
            self._controller.turn(1)
        else:
            self._controller.end()

    def _show_scene(self) -> None:
        controller = self._controller
        self._followed = False
        discard(self.page)
        self.page = None
        if controller.lesson and controller.scene:
            self.page = ScenePage(self._document, controller, controller.scene)
            self._place.addWidget(self.page)
            if controller.is_text_alone:
                self.board.show_scene(controller.scene, controller.staged.formulas)
            self.scroller.verticalScrollBar().setValue(0)
            self._title.setText(controller.lesson.title)
            self._count.setText(f"{controller.place + 1} of {len(controller.lesson.scenes)}")
            self.back.setEnabled(controller.place > 0)
            self.next.setText("Next" if controller.place + 1 < len(controller.lesson.scenes) else "Finish")

    def _follow_reveal(self) -> None:
        """What the reveal adds may lie below the edge."""
        if self._controller.guess is not None and not self._followed:
            self._followed = True
            QTimer.singleShot(30, self, self._scroll_to_question)

    def _scroll_to_question(self) -> None:
        if self.page and self.page.question:
            self.scroller.verticalScrollBar().setValue(self.page.question.y())
