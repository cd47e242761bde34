"""A scene's page has its text, its question, its challenge and its controls, side by side."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from mllab.lessons.glossary import glossary_for
from mllab.lessons.lesson import Challenge, Question, Scene

from ..document.document import Document
from ..style.look import px, styled
from ..widgets.basic import button, column, label, row
from .columns import Columns
from .controller import LessonController
from .passage import RunningText, in_strip_type, paragraphs_of, set_in_strip_type, strip_label
from .scene_controls import SceneControls

_LETTER_WIDTH = 9
_WIDEST_ROW = 460
_NARROWEST_TEXT = 280
_LONGEST_CURT_ANSWER = 10


class _Option(QPushButton):
    """This button wraps its text."""

    def __init__(self, text: str, formulas: Mapping[str, bytes]) -> None:
        super().__init__()
        self.words = strip_label(text, formulas)
        self.words.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setAccessibleName(text)
        self.setToolTip("Choose this answer.")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._lines = column(self.words, on=self, margins=(8, 1, 8, 1))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return self._lines.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, px(20))


class ScenePage(Columns):
    def __init__(self, document: Document, controller: LessonController, scene: Scene) -> None:
        super().__init__()
        self._controller = controller
        self._scene = scene
        self.glossary = controller.lesson and glossary_for(controller.lesson)
        self._running = partial(RunningText, formulas=controller.staged.formulas, glossary=self.glossary)
        self.controls = SceneControls(
            document,
            controller.method_column,
            scene.controls,
            lambda name, value, gesture: controller.apply({name: value}, "Change", gesture),
        )
        self.tools = controller.tools_for(scene)
        self._handles = QWidget()
        column(self.controls, *([] if scene.challenge else [self.tools]), on=self._handles)
        self._has_handles = bool(scene.controls or (self.tools.names and not scene.challenge))
        self.options: list[_Option] = []
        self.question = self._question_box(scene.question) if scene.question else None
        self.challenge = self._challenge_box(scene.challenge) if scene.challenge else None
        self.text = self._running(scene.text, title=scene.title)
        paragraphs = [
            self._running(text, title="" if place else scene.title)
            for place, text in enumerate(paragraphs_of(scene.text))
        ]
        texts = [(each, max(each.formula_width, _NARROWEST_TEXT)) for each in (self.text, *paragraphs)]
        question_width = max(_NARROWEST_TEXT, _row_width(scene.question) if scene.question else 0)
        blocks = *texts, (self.question, question_width), (self._handles, 228), (self.challenge, _NARROWEST_TEXT)
        self.hold({block: least for block, least in blocks if block})
        self.parts[self.text] = paragraphs or [self.text]
        if self.challenge:
            self.companions[self._handles] = self.challenge
        self.tools.setVisible(bool(self.tools.names))
        self._was_asking = controller.is_asking
        controller.progressed.connect(self._show_progress)
        self._show_progress()

    def _question_box(self, question: Question) -> QWidget:
        self.options = [_Option(text, self._controller.staged.formulas) for text in question.options or ("Reveal",)]
        for number, option in enumerate(self.options, 1):
            option.clicked.connect(partial(self._choose, number if question.options else 0))
        self._outcome = label("", "strong", wrap=True)
        self._outcome.setTextFormat(Qt.TextFormat.RichText)
        set_in_strip_type(self._outcome)
        self._explanation = self._running(question.explanation)
        self._ask = self._running(question.ask)
        box = QWidget()
        # Short options stand side by side, which leaves the height to the plots.
        options = (row if _row_width(question) else column)(*self.options, spacing=2)
        column(self._ask, options, self._outcome, self._explanation, spacing=2, on=box)
        return box

    def _choose(self, number: int, checked: bool = False) -> None:
        self._controller.reveal(number)

    def _challenge_box(self, challenge: Challenge) -> QWidget:
        self.verdict = label("", "verdict", wrap=True)
        self._praise = self._running(challenge.praise)
        self._hint = self._running(challenge.hint)
        self.hint = button("Hint", "A nudge towards the answer.", self._give_hint, style="chip")
        self.solve = button(
            "Show me",
            "Apply one solution.",
            lambda: self._controller.apply(challenge.solution, "Solution"),
            style="chip",
        )
        helps = [each for each, there in ((self.hint, challenge.hint), (self.solve, challenge.solution)) if there]
        parts = self._running(challenge.ask), self.tools, self.verdict, self._praise, self._hint
        box = _box("Challenge", *parts, aside=helps)
        self._hint.hide()
        return box

    def _show_progress(self) -> None:
        controller = self._controller
        question = self._scene.question
        if question:
            for each in self.options:
                each.setVisible(controller.is_asking)
            # An answer as short as "0" says nothing without its question.
            is_curt = bool(question.options) and len(question.options[question.answer - 1]) <= _LONGEST_CURT_ANSWER
            self._ask.setVisible(controller.is_asking or is_curt or not question.explanation)
            self._explanation.setVisible(not controller.is_asking)
            self._outcome.setVisible(not controller.is_asking and bool(question.options))
            if question.options:
                outcome = _outcome(question, controller.guess)
                styled(self._outcome.setText, partial(in_strip_type, outcome, controller.staged.formulas))
        # The controls would give the answer away.
        controls = self._handles if self._has_handles else None
        later = [] if controller.is_asking else [self.challenge, controls]
        blocks = [None if controller.is_text_alone else self.text, self.question, *later]
        wanted = self.question if self._was_asking and not controller.is_asking else None
        self._was_asking = controller.is_asking
        # The text has been read by the reveal, so the answer takes its place.
        self.opener = self.question if question and question.explanation and not controller.is_asking else None
        if self.challenge:
            self.verdict.setText(controller.verdict.words or "Checking…")
            self.verdict.setProperty("solved", controller.verdict.solved)
            self.verdict.style().polish(self.verdict)
            self._praise.setVisible(controller.verdict.solved)
            if controller.verdict.solved and self.challenge.isVisible():
                wanted = self.challenge
        self.offer([block for block in blocks if block], wanted)

    def _give_hint(self) -> None:
        self._hint.show()
        self.offer(self._blocks, self.challenge)


def _row_width(question: Question) -> int:
    """Return the width of the options side by side, or 0 if they are too long for that."""
    width = _LETTER_WIDTH * sum(len(text) + 3 for text in question.options)
    return width if width <= _WIDEST_ROW else 0


def _outcome(question: Question, guess: int | None) -> str:
    right = question.options[question.answer - 1]
    if guess == question.answer:
        return f"Right: {right}"
    return f"No. The answer: {right}" if guess else f"The answer: {right}"


def _box(title: str, *parts: QWidget, aside: Sequence[QWidget] = ()) -> QWidget:
    box = QWidget()
    column(row(label(title.upper(), "heading"), None, *aside), *parts, spacing=2, on=box)
    return box
