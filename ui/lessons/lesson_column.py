"""A scene in the right column: its text, its question, its controls and its challenge."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from mllab.lessons.lesson import Challenge, Question, Scene

from ..document.document import Document
from ..style.look import px, styled
from ..widgets.basic import Card, button, column, discard, heading, label, row, scrolling
from .board import Board
from .controller import LessonController
from .passage import Passage
from .scene_controls import SceneControls

_MARGIN = 10


class _Option(QPushButton):
    """A button whose text wraps."""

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
    def __init__(self, document: Document, tutor: LessonController, scene: Scene) -> None:
        super().__init__()
        self._tutor, self._scene = tutor, scene
        self.controls = SceneControls(
            document,
            tutor.method_column,
            scene.controls,
            lambda name, value, gesture: tutor.apply({name: value}, "Change", gesture),
        )
        self.options: list[_Option] = []
        self.question = self._question_box(scene.question) if scene.question else None
        self.challenge = self._challenge_box(scene.challenge) if scene.challenge else None
        parts: list[QWidget | None] = [self.question, self.controls, self.challenge]
        if not tutor.is_text_alone:
            parts = [label(scene.title, "brand", wrap=True), Passage(scene.text, tutor.staged.formulas), *parts]
        column(*filter(None, parts), spacing=9, on=self)
        tutor.progressed.connect(self._show_progress)
        self._show_progress()

    def _question_box(self, question: Question) -> QFrame:
        self.options = [_Option(text) for text in question.options or ("Reveal",)]
        for number, option in enumerate(self.options, 1):
            option.clicked.connect(partial(self._choose, number * bool(question.options)))
        self._outcome = label("", "strong", wrap=True)
        self._explanation = Passage(question.explanation, self._tutor.staged.formulas)
        return _box(
            "What will happen?" if self._tutor.staged.workspace else "Think first",
            Passage(question.ask, {}),
            *self.options,
            self._outcome,
            self._explanation,
        )

    def _choose(self, number: int, checked: bool = False) -> None:
        self._tutor.reveal(number)

    def _challenge_box(self, challenge: Challenge) -> QFrame:
        self.verdict = label("", "verdict", wrap=True)
        self._praise, self._hint = Passage(challenge.praise, {}), Passage(challenge.hint, {})
        self.hint = button("Hint", "A nudge towards the answer.", self._hint.show, style="chip")
        self.solve = button(
            "Show me", "Apply one solution.", lambda: self._tutor.apply(challenge.solution, "Solution"), style="chip"
        )
        helps = [each for each, there in ((self.hint, challenge.hint), (self.solve, challenge.solution)) if there]
        box = _box("Challenge", Passage(challenge.ask, {}), self.verdict, self._praise, self._hint, aside=helps)
        self._hint.hide()
        return box

    def _show_progress(self) -> None:
        tutor, question = self._tutor, self._scene.question
        if question:
            for each in self.options:
                each.setVisible(tutor.is_asking)
            self._explanation.setVisible(not tutor.is_asking)
            self._outcome.setVisible(not tutor.is_asking and bool(question.options))
            if question.options:
                self._outcome.setText(_outcome(question, tutor.guess))
        # The controls would give the answer away.
        self.controls.setVisible(not tutor.is_asking)
        if self.challenge:
            self.challenge.setVisible(not tutor.is_asking)
            self.verdict.setText(tutor.verdict.words or "Checking…")
            self.verdict.setProperty("solved", tutor.verdict.solved)
            self.verdict.style().polish(self.verdict)
            self._praise.setVisible(tutor.verdict.solved)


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


class LessonColumn(Card):
    method_wanted = Signal()

    def __init__(self, document: Document, tutor: LessonController) -> None:
        super().__init__()
        self._document, self._tutor = document, tutor
        self.page: ScenePage | None = None
        self.board = Board()
        """For the window to put over the lab."""
        self._title, self._count, self._place = label("", "heading", wrap=True), label("", "muted"), column()
        self.leave = button("", "Leave the lesson.", tutor.end, picture="reset", style="quiet")
        self.back = button("", "The scene before (Page Up).", partial(tutor.turn, -1), picture="back")
        self.restart = button("Restart", "Set this scene up again.", partial(tutor.turn, 0))
        self.all_controls = button("Method", "The method's card and all its controls.", self.method_wanted.emit)
        self.next = button("Next", "The next scene (Page Down).", self._go_on, style="primary")
        self.scroller = scrolling(self._place, None)
        top = row(self._title, self.leave)
        foot = row(self.back, self._count, None, self.all_controls, self.restart, self.next)
        top.setStretch(0, 1)
        for each in (top, foot):
            styled(each.setContentsMargins, 12, 0, 10, 0)
        column(top, self.scroller, foot, on=self, margins=(0, 6, 0, 8))
        tutor.turned.connect(self._show_scene)
        tutor.progressed.connect(self._follow_reveal)
        self._show_scene()

    def read_on(self) -> bool:
        """Scrolls to what lies below the edge, if anything does."""
        for scroller in (self.board.scroller, self.scroller):
            bar = scroller.verticalScrollBar()
            if scroller.isVisible() and bar.maximum() - bar.value() > px(_MARGIN):
                bar.setValue(bar.value() + bar.pageStep() * 4 // 5)
                return True
        return False

    def _go_on(self) -> None:
        lesson = self._tutor.lesson
        if lesson and self._tutor.place + 1 < len(lesson.scenes):
            self._tutor.turn(1)
        else:
            self._tutor.end()

    def _show_scene(self) -> None:
        tutor, self._followed = self._tutor, False
        discard(self.page)
        self.page = None
        if tutor.lesson and tutor.scene:
            self.page = ScenePage(self._document, tutor, tutor.scene)
            self._place.addWidget(self.page)
            if tutor.is_text_alone:
                self.board.show_scene(tutor.scene, tutor.staged.formulas)
            self.scroller.verticalScrollBar().setValue(0)
            self._title.setText(tutor.lesson.title)
            self._count.setText(f"{tutor.place + 1} of {len(tutor.lesson.scenes)}")
            self.back.setEnabled(tutor.place > 0)
            self.next.setText("Next" if tutor.place + 1 < len(tutor.lesson.scenes) else "Finish")

    def _follow_reveal(self) -> None:
        """What the reveal adds may lie below the edge."""
        if self._tutor.guess is not None and not self._followed:
            self._followed = True
            QTimer.singleShot(30, self, self._scroll_to_question)

    def _scroll_to_question(self) -> None:
        if self.page and self.page.question:
            self.scroller.verticalScrollBar().setValue(self.page.question.y())
