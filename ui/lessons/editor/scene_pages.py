"""A scene is edited on three pages: the scene itself, its question and its challenge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtWidgets import QWidget

from mllab.evaluation.experiment import Experiment
from mllab.lessons.change_words import in_words
from mllab.lessons.checking import CHALLENGE, QUESTION, SCENE, Finding
from mllab.lessons.difference import FREE_PARTS, REVEAL, SETUP, SOLUTION, freed_by

from ...lab.lab import Lab
from ...widgets.basic import button, column, heading, row
from .checker import Checker
from .condition_list import ConditionList
from .control_list import ControlList
from .fields import Entries, Entry, TakenBox, Words, note, say, tick
from .preview import CONTROLS, Moment, Preview
from .session import NO_CHALLENGE, NO_QUESTION, Session

_MARKUP = "It may have **bold** and *italic* words, $inline$ formulas and $$displayed$$ ones."
# A field is read in one part of the scene, at one moment.
_OPENING = SCENE, Moment.START
_ASKING = QUESTION, Moment.START
_ANSWERING = QUESTION, Moment.REVEALED
_SOLVING = CHALLENGE, Moment.REVEALED


@dataclass(frozen=True)
class Desk:
    """This is what the pages work with."""

    session: Session
    lab: Lab
    checker: Checker
    preview: Preview
    take: Callable[[str], object]

    @property
    def experiment(self) -> Experiment:
        return self.lab.document.experiment

    def words(
        self, name: str, help: str, typed: Callable[[str], object], read_at: tuple[str, Moment], lines: int = 1
    ) -> Words:
        made = Words(name, f"{help} {_MARKUP}", typed, lines)
        made.entered.connect(partial(self.preview.suggest, *read_at))
        return made


class Page(QWidget):
    def show_draft(self) -> None:
        raise NotImplementedError

    def show_findings(self, findings: Sequence[Finding], are_final: bool) -> None:
        """Show the checker's findings on this page's part of the scene."""


class ScenePage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        session = desk.session
        self.title = Words("Scene's title", "The scene's title.", lambda text: session.set_scene(title=text))
        self.text = desk.words("Text", "What is read first.", lambda text: session.set_scene(text=text), _OPENING, 4)
        self.text.setPlaceholderText(_MARKUP)
        self.start = TakenBox(
            "the scene's start",
            "This scene is text alone. To give it a picture, arrange the lab and take it.",
            partial(desk.take, SETUP),
            lambda: session.put(replace(session.scene, setup={}, saved="", controls=())),
        )
        self.controls = ControlList(self._set_controls)
        self.claims = ConditionList("Claim", desk.lab, desk.checker, lambda claims: session.set_scene(claims=claims))
        column(
            *(heading("Title"), self.title, heading("Text"), self.text, heading("Start"), self.start),
            *(heading("Controls"), self.controls, heading("Claims to check at the start"), self.claims, None),
            spacing=3,
            on=self,
        )

    def _set_controls(self, controls: tuple[str, ...]) -> None:
        """Whatever a new control changes must be allowed in the challenge."""
        scene = self._desk.session.scene
        challenge = scene.challenge
        if challenge and len(controls) > len(scene.controls):
            freed = freed_by(controls[-1:], self._desk.experiment)
            challenge = replace(challenge, free=tuple(dict.fromkeys([*challenge.free, *freed])))
        self._desk.session.put(replace(scene, controls=controls, challenge=challenge))
        self._desk.preview.suggest(CONTROLS, Moment.REVEALED)

    def show_draft(self) -> None:
        scene = self._desk.session.scene
        experiment = self._desk.experiment
        self.title.show_text(scene.title)
        self.text.show_text(scene.text)
        parts = ["A whole experiment, with its own points" if scene.saved else "", in_words(scene.setup, experiment)]
        self.start.show_words(" · ".join(filter(None, parts)))
        self.controls.show_controls(scene.controls, experiment)
        self.claims.lines.show_values(scene.claims)

    def show_findings(self, findings: Sequence[Finding], are_final: bool) -> None:
        self.claims.show_findings(findings, are_final)


class _Choice(Entry):
    def __init__(self, desk: Desk, edited: Callable[[], object], chosen: Callable[["_Choice"], object]) -> None:
        super().__init__("Choice", f"An answer to choose. {_MARKUP}", "Type a choice", edited)
        self.right = tick("", "This is the right choice.", lambda ticked: chosen(self))
        self.right.setAccessibleName("Right choice")
        self.line.insertWidget(0, self.right)
        self.words.entered.connect(partial(desk.preview.suggest, *_ASKING))


class QuestionPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        put = desk.session.set_question
        self.ask = desk.words("Question", "What is asked first.", lambda text: put(ask=text), _ASKING)
        self.ask.setPlaceholderText("What will happen if…?")
        self._right: _Choice | None = None
        self.choices = Entries(lambda report: _Choice(desk, report, self._choose), self._set_choices)
        self.reveal = TakenBox(
            "the change at the reveal",
            "Nothing changes. To change something, arrange the lab as it should be afterwards, and take it.",
            partial(desk.take, REVEAL),
            lambda: put(then={}),
        )
        self.switches = {
            "hide": tick("Hide the model until then", "Only the points are seen at first.", lambda on: put(hide=on)),
            "play": tick("Play the training", "The timeline runs from its start.", lambda on: put(play=on)),
            "ghost": tick(
                "Leave the old boundary as a ghost",
                "It stays if the reveal changes the model, and neither hides nor plays it.",
                lambda on: put(ghost=on),
            ),
        }
        self.explanation = desk.words(
            "Explanation", "What is read at the reveal.", lambda text: put(explanation=text), _ANSWERING, 3
        )
        self.claims = ConditionList("Claim", desk.lab, desk.checker, lambda claims: put(claims=claims))
        self.remove = button(
            "Remove the question",
            "Undo brings it back.",
            lambda: desk.session.put(replace(desk.session.scene, question=None)),
            style="quiet",
        )
        column(
            *(heading("Question"), self.ask, heading("Choices, with the right one ticked"), self.choices),
            *(heading("At the reveal"), self.reveal, *self.switches.values(), heading("Explanation"), self.explanation),
            *(heading("Claims to check after the reveal"), self.claims, row(None, self.remove), None),
            spacing=3,
            on=self,
        )

    def _choose(self, choice: _Choice) -> None:
        self._right = choice
        self.choices.report()
        self.show_draft()

    def _set_choices(self, options: tuple[str, ...]) -> None:
        """The tick stays with its line, also while that is emptied and typed anew."""
        filled = self.choices.filled
        answer = filled.index(self._right) + 1 if self._right in filled else min(1, len(options))
        self._desk.session.set_question(options=options, answer=answer)

    def show_draft(self) -> None:
        question = self._desk.session.scene.question or NO_QUESTION
        self.ask.show_text(question.ask)
        self.choices.show_values(question.options)
        filled = self.choices.filled
        is_retyped = self._right in self.choices.entries[:-1] and self._right not in filled
        if not is_retyped:
            self._right = filled[question.answer - 1] if 0 < question.answer <= len(filled) else None
        for choice in self.choices.entries:
            choice.right.setChecked(choice is self._right)
            choice.right.setEnabled(not choice.is_blank)
        self.reveal.show_words(in_words(question.then, self._desk.experiment))
        for name, switch in self.switches.items():
            switch.setChecked(getattr(question, name))
        self.switches["ghost"].setEnabled(bool(question.then) and not (question.hide or question.play))
        self.explanation.show_text(question.explanation)
        self.claims.lines.show_values(question.claims)
        self.remove.setVisible(question is not NO_QUESTION)

    def show_findings(self, findings: Sequence[Finding], are_final: bool) -> None:
        self.claims.show_findings(findings, are_final)


class ChallengePage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        put = self._put
        self.ask = desk.words("Challenge", "What the student is to achieve.", lambda text: put(ask=text), _SOLVING)
        self.ask.setPlaceholderText("Get the test error under…")
        self.goal = ConditionList("Goal", desk.lab, desk.checker, lambda goal: put(goal=goal))
        self.goal.open()
        self.solution = TakenBox(
            "the solution",
            "Solve the challenge in the lab, and take it. The student's “Show me” applies it.",
            partial(desk.take, SOLUTION),
            lambda: put(solution={}),
        )
        self.verdict = note()
        self.hint = desk.words("Hint", "A nudge, shown on request.", lambda text: put(hint=text), _SOLVING)
        self.praise = desk.words("Praise", "What is read once it is solved.", lambda text: put(praise=text), _SOLVING)
        self.free = {
            part: tick(part.capitalize(), f"A change of the {part} does not void the challenge.", self._set_free)
            for part in FREE_PARTS
        }
        self.remove = button(
            "Remove the challenge",
            "Undo brings it back.",
            lambda: desk.session.put(replace(desk.session.scene, challenge=None)),
            style="quiet",
        )
        column(
            *(heading("Challenge"), self.ask, heading("Goal: all of these must hold"), self.goal),
            *(heading("Solution"), self.solution, self.verdict, heading("Hint"), self.hint),
            *(heading("Praise"), self.praise, heading("The student may also change")),
            *(row(*self.free.values(), None, spacing=8), row(None, self.remove), None),
            spacing=3,
            on=self,
        )

    def _put(self, **keys: object) -> None:
        """A new challenge allows whatever the scene's controls change."""
        scene = self._desk.session.scene
        allowed = {} if scene.challenge else {"free": freed_by(scene.controls, self._desk.experiment)}
        self._desk.session.set_challenge(**(allowed | keys))

    def _set_free(self, ticked: bool) -> None:
        self._put(free=tuple(part for part, switch in self.free.items() if switch.isChecked()))

    def show_draft(self) -> None:
        challenge = self._desk.session.scene.challenge or NO_CHALLENGE
        self.ask.show_text(challenge.ask)
        self.goal.lines.show_values(challenge.goal)
        self.solution.show_words(in_words(challenge.solution, self._desk.experiment))
        self.hint.show_text(challenge.hint)
        self.praise.show_text(challenge.praise)
        for part, switch in self.free.items():
            switch.setChecked(part in challenge.free)
        self.remove.setVisible(challenge is not NO_CHALLENGE)

    def show_findings(self, findings: Sequence[Finding], are_final: bool) -> None:
        self.goal.show_findings(findings, are_final)
        self.verdict.setEnabled(are_final)
        if are_final:
            say(self.verdict, " ".join(each.words for each in findings if not (each.condition or each.is_fault)))
