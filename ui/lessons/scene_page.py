"""A scene's page has its text, its question, its challenge and its controls, side by side."""

import re
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from mllab.lessons.glossary import glossary_for
from mllab.lessons.lesson import Challenge, Question, Scene
from mllab.lessons.markup import INLINE

from ..document.document import Document
from ..files.dialogs import Button, ask
from ..style.look import look, styled
from ..widgets.basic import button, column, label, row
from .columns import Columns
from .controller import LessonController
from .passage import RunningText, in_strip_type, paragraphs_of, set_in_strip_type, strip_label
from .scene_controls import SceneControls
from .wordy_button import WordyButton

_LETTER_WIDTH = 9
_WIDEST_ROW = 460
_NARROWEST_TEXT = 280
_LONGEST_CURT_ANSWER = 10


class ScenePage(Columns):
    def __init__(self, document: Document, controller: LessonController, scene: Scene) -> None:
        super().__init__()
        self._controller = controller
        self._scene = scene
        self._shows_all = controller.is_authoring
        """An author sees the hint and the praise at once."""
        self.glossary = glossary_for(controller.lesson) if controller.lesson else None
        self._running = partial(RunningText, formulas=controller.staged.formulas, glossary=self.glossary)
        self.controls = SceneControls(
            document,
            controller.method_column,
            scene.controls,
            lambda name, value, gesture: controller.apply({name: value}, "Change", gesture),
        )
        self.tools = controller.tools_for(scene)
        self.first_tools = controller.tools_for(scene, asking=True) if scene.question else None
        """These are on offer before the reveal."""
        self._handles = QWidget()
        column(self.controls, *([] if scene.challenge else [self.tools]), on=self._handles)
        self._has_handles = bool(scene.controls or (self.tools.names and not scene.challenge))
        self.options: list[WordyButton] = []
        self.question = self._question_box(scene.question) if scene.question else None
        self.challenge = self._challenge_box(scene.challenge) if scene.challenge else None
        self.text = self._running(scene.text, title=scene.title)
        paragraphs = [
            self._running(text, title="" if place else scene.title)
            for place, text in enumerate(paragraphs_of(scene.text))
        ]
        texts = [(each, max(each.formula_width, _NARROWEST_TEXT)) for each in (self.text, *paragraphs)]
        question_width = max(_NARROWEST_TEXT, _row_width(scene.question) if scene.question else 0)
        blocks = [*texts, (self.question, question_width), (self._handles, 228), (self.challenge, _NARROWEST_TEXT)]
        if self.first_tools:
            blocks.append((self.first_tools, round(self.first_tools.sizeHint().width() / look.scale)))
        self.hold({block: least for block, least in blocks if block})
        self.parts[self.text] = paragraphs or [self.text]
        if self.challenge:
            self.companions[self._handles] = self.challenge
        self.tools.setVisible(bool(self.tools.names))
        self._was_asking = controller.is_asking
        controller.progressed.connect(self._show_progress)
        self._show_progress()
        if controller.is_resumed and not controller.is_asking:
            # The text is about the picture that the scene began with.
            self.offer(self._blocks, self.challenge or self.question)

    def _question_box(self, question: Question) -> QWidget:
        self.options = [
            WordyButton(text, "Choose this answer.", strip_label(text, self._controller.staged.formulas))
            for text in question.options or ("Reveal",)
        ]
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
        controller = self._controller
        if not (number and controller.is_homework and controller.record):
            controller.reveal(number)
            return
        # A slip of the hand must not cost a mark.
        question = "Is this your answer? It cannot be changed afterwards."
        box = ask(self.window(), question, {Button.Yes: partial(controller.reveal, number)})
        box.setTextFormat(Qt.TextFormat.RichText)
        box.setInformativeText(f"<b>{self.options[number - 1].lines[0].text()}</b>")
        box.button(Button.Yes).setText("Answer")
        box.setDefaultButton(Button.Yes)

    def _challenge_box(self, challenge: Challenge) -> QWidget:
        controller = self._controller
        self.verdict = label("", "verdict", wrap=True)
        self._praise = self._running(challenge.praise)
        self._hint = self._running(challenge.hint)
        self.hint = button("Hint", "A nudge towards the answer.", self._give_hint, style="chip")
        self.solve = button("Show me", "Apply one solution.", controller.show_solution, style="chip")
        self.recall = button("My solution", "Bring back what solved it.", controller.return_to_solution, style="chip")
        self.standing = label("", "verdict")
        can_show = challenge.solution and not controller.is_homework
        helps = [each for each, there in ((self.hint, challenge.hint), (self.solve, can_show)) if there]
        parts = self._running(challenge.ask), self.tools, self.verdict, self._praise, self._hint
        box = QWidget()
        head = row(label("CHALLENGE", "heading"), self.standing, None, self.recall, *helps)
        column(head, *parts, spacing=2, on=box)
        self._hint.setVisible(self._shows_all)
        return box

    def _show_verdict(self) -> None:
        controller = self._controller
        verdict = controller.verdict
        record = controller.scene_record if controller.shows_progress else None
        is_solved = bool(record and record.solution)
        is_unaided = bool(record and record.is_solved_unaided)
        self.verdict.setText(verdict.words or "Checking…")
        self.standing.setText("✓ solved" if is_unaided else "shown to you" if is_solved else "")
        for words, is_green in ((self.verdict, verdict.solved), (self.standing, is_unaided)):
            words.setProperty("solved", is_green)
            words.style().polish(words)
        self.recall.setVisible(is_unaided and bool(verdict.words) and not verdict.solved)
        self._praise.setVisible(verdict.solved or self._shows_all)

    def _show_progress(self) -> None:
        controller = self._controller
        question = self._scene.question
        if question:
            for each in self.options:
                each.setVisible(controller.is_asking)
            # An answer as short as "0" says nothing without its question.
            is_curt = len(_option(question, question.answer)) <= _LONGEST_CURT_ANSWER and bool(question.options)
            self._ask.setVisible(controller.is_asking or is_curt or not question.explanation)
            self._explanation.setVisible(not controller.is_asking)
            self._outcome.setVisible(not controller.is_asking and bool(question.options))
            if question.options:
                record = controller.scene_record if controller.shows_progress else None
                told = replace(question, answer=0) if controller.is_homework else question
                outcome = _outcome(told, controller.guess or 0, record.answer if record else 0)
                styled(self._outcome.setText, partial(in_strip_type, outcome, controller.staged.formulas))
        # The controls would give the answer away.
        controls = self._handles if self._has_handles else None
        later = [] if controller.is_asking else [self.challenge, controls]
        tools = self.first_tools if controller.is_asking and self.first_tools and self.first_tools.names else None
        blocks = [*([] if controller.is_text_alone else [self.text, tools]), self.question, *later]
        wanted = self.question if self._was_asking and not controller.is_asking else None
        self._was_asking = controller.is_asking
        # The text has been read by the reveal, so the answer takes its place.
        has_answer = question and (question.explanation or (question.options and controller.is_homework))
        self.opener = self.question if has_answer and not controller.is_asking else None
        if self.challenge:
            self._show_verdict()
            if controller.verdict.solved and self.challenge.isVisible():
                wanted = self.challenge
        self.offer([block for block in blocks if block], wanted)

    def _give_hint(self) -> None:
        self._hint.show()
        self.offer(self._blocks, self.challenge)


def _row_width(question: Question) -> int:
    """Return the width of the options side by side, or 0 if they are too long for that."""
    width = _LETTER_WIDTH * sum(_letters_in(text) + 3 for text in question.options)
    return width if width <= _WIDEST_ROW else 0


def _letters_in(text: str) -> int:
    """In a formula, a command draws about one letter, and braces and the signs of indices draw none."""
    return len(INLINE.sub(lambda formula: re.sub(r"[{}_^ ]", "", re.sub(r"\\[A-Za-z]+", "x", formula[1])), text))


def _option(question: Question, number: int) -> str:
    return question.options[number - 1] if 1 <= number <= len(question.options) else ""


def _outcome(question: Question, guess: int, first_answer: int) -> str:
    right = _option(question, question.answer)
    if not right:
        # A homework copy does not know the answer.
        return f"Your answer: {_option(question, guess)}" if guess else ""
    if guess == question.answer:
        return f"Right: {right}" if first_answer in (0, guess) else f"Right this time: {right}"
    return f"No. The answer: {right}" if guess else f"The answer: {right}"
