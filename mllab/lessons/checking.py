"""Finding the faults of a scene while it is written."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mllab.base.errors import InputError
from mllab.base.jobs import Job, Progress
from mllab.figures.typesetting import typeset_within_limits
from mllab.files.workspace import Workspace
from mllab.lessons.attempt import Attempt
from mllab.lessons.changes import changed
from mllab.lessons.conditions import ConditionEvaluator, conditions_in
from mllab.lessons.goal_menus import value_in_words
from mllab.lessons.lesson import Challenge, Question, Scene
from mllab.lessons.markup import DISPLAYED, INLINE, formulas_in, in_a_line, texts_of
from mllab.lessons.phrasing import is_setting
from mllab.lessons.staging import workspace_of

# A finding is about one of these parts of a scene.
SCENE = "Scene"
QUESTION = "Question"
CHALLENGE = "Challenge"
_COMMAND = re.compile(r"\\[A-Za-z]+")


class Finding(NamedTuple):
    part: str
    words: str
    is_fault: bool = True
    condition: str = ""
    """This is the claim or the goal that it is about, if any."""


Findings = tuple[Finding, ...]


def gaps_in(scene: Scene) -> Findings:
    """List what is still to be written. This needs no training."""
    question = scene.question
    challenge = scene.challenge
    options = question.options if question else ()
    gaps = [
        (not scene.title.strip(), SCENE, "The scene needs a title."),
        (question and not question.ask.strip(), QUESTION, "The question needs its words."),
        (len(options) == 1 or not all(map(str.strip, options)), QUESTION, "Write two choices or more, none empty."),
        (challenge and not challenge.ask.strip(), CHALLENGE, "The challenge needs its words."),
        (challenge and not challenge.goal, CHALLENGE, "The challenge needs a goal."),
    ]
    for part, text in _texts_by_part(scene):
        stray = _COMMAND.search(INLINE.sub("", DISPLAYED.sub("", text)))
        words = f"{stray and stray[0]} stands outside a formula. Put $ signs round it, with no space inside them."
        gaps.append((stray is not None, part, words))
    return tuple(Finding(part, words) for is_open, part, words in gaps if is_open)


def _texts_by_part(scene: Scene) -> list[tuple[str, str]]:
    parts = {
        SCENE: Scene(title="", text=scene.text),
        QUESTION: Scene(title="", question=scene.question),
        CHALLENGE: Scene(title="", challenge=scene.challenge),
    }
    return [(name, text) for name, part in parts.items() for text in texts_of(part)]


def checks_of(scene: Scene) -> list[Job[Findings]]:
    """Return the scene's checks. Each holds only what it reads, so that a change of wording repeats no training."""
    question = scene.question and Question(ask="", then=scene.question.then, claims=scene.question.claims)
    challenge = scene.challenge and replace(scene.challenge, ask="", hint="", praise="")
    bare = replace(scene, title="this scene", text="", question=question, challenge=challenge)
    formulas = tuple((part, latex) for part, text in _texts_by_part(scene) for latex in formulas_in(text))
    return [*([CheckFormulas(formulas)] if formulas else []), CheckScene(bare)]


@dataclass(frozen=True)
class CheckFormulas(Job[Findings]):
    gives_way = True
    formulas: tuple[tuple[str, str], ...]
    """Each is a part of the scene, with the LaTeX of one formula in it."""

    def run(self, progress: Progress) -> Findings:
        return tuple(Finding(part, fault) for part, latex in self.formulas if (fault := _fault_in(latex)))


def _fault_in(latex: str) -> str:
    """The typesetter bears an open brace, and draws a command that it does not know as text."""
    from ziamath.zmath import tex2mml

    formula = f"The formula {latex.removeprefix(in_a_line('')):.60}"
    unescaped = re.sub(r"\\.", "", latex)
    if unescaped.count("{") != unescaped.count("}"):
        return f"{formula} has a brace without its pair."
    try:
        typeset_within_limits(latex)
        unknown = _COMMAND.search(tex2mml(latex))
    except InputError as error:
        return str(error)
    except Exception:
        return f"{formula} cannot be typeset. See that each command has its arguments."
    return f"{formula} has the unknown command {unknown[0]}." if unknown else ""


@dataclass(frozen=True)
class CheckScene(Job[Findings]):
    """This job checks that the claims hold, and that the challenge starts unsolved and is solved by its solution."""

    gives_way = True
    scene: Scene

    def run(self, progress: Progress) -> Findings:
        return tuple(self._findings())

    def _findings(self) -> Iterator[Finding]:
        scene = self.scene
        question = scene.question or Question(ask="")
        try:
            workspace = workspace_of(scene)
        except InputError as error:
            yield Finding(SCENE, f"The scene's start cannot be set up. {_cause(error)}")
            return
        if workspace is None:
            if scene.claims or scene.challenge or question.then or question.claims:
                yield Finding(SCENE, "A claim, a reveal or a challenge needs a start. Take one from the lab.")
            return
        yield from _claims(SCENE, scene.claims, workspace)
        start = workspace
        try:
            workspace = changed(start, question.then)
        except InputError as error:
            yield Finding(QUESTION, f"The reveal does not suit the scene's start. {_cause(error)} Take it again.")
            return
        yield from _idle_controls(scene, start, workspace)
        yield from _claims(QUESTION, question.claims, workspace)
        if scene.challenge and scene.challenge.goal:
            yield from _challenge(scene.challenge, workspace)


def _cause(error: InputError) -> str:
    return "One of its changes is impossible." if error.__cause__ else str(error)


def _idle_controls(scene: Scene, *moments: Workspace) -> Iterator[Finding]:
    """A choice of methods may bring any other control into use."""
    names = [control.partition("=")[0] for control in scene.controls]
    for name in names if "method" not in names else ():
        if not any(is_setting(name, moment.experiment) for moment in moments):
            yield Finding(SCENE, f"The control “{name}” is not one of this scene's method or data. Remove it.")


def _reading(condition: str, evaluator: ConditionEvaluator) -> tuple[bool, str]:
    """Tell whether a condition holds, and what was measured for it."""
    experiment = evaluator.measurements.experiment
    evaluator.measured.clear()
    values = [evaluator.value(each) for each in conditions_in(condition, experiment)]
    if not all(isinstance(value, bool | np.bool_) for value in values):
        raise InputError(f"“{condition:.80}” lacks a comparison, as in “test error < 17%”.")
    facts = (
        f"{name.replace('_', ' ')} is {value_in_words(name, value, experiment)}"
        for name, value in evaluator.measured.items()
    )
    return all(values), ", ".join(facts) or "nothing is measured"


def _claims(part: str, claims: Sequence[str], workspace: Workspace) -> Iterator[Finding]:
    evaluator = ConditionEvaluator(workspace)
    for claim in claims:
        try:
            holds, facts = _reading(claim, evaluator)
        except InputError as error:
            yield Finding(part, str(error), True, claim)
        else:
            yield Finding(part, f"It holds: {facts}." if holds else f"The claim fails: {facts}.", not holds, claim)


def _challenge(challenge: Challenge, start: Workspace) -> Iterator[Finding]:
    try:
        solved = changed(start, challenge.solution)
    except InputError as error:
        yield Finding(CHALLENGE, f"The solution does not suit the scene. {_cause(error)} Take it again.")
        return
    moments = {"At the start": ConditionEvaluator(start)}
    if challenge.solution:
        moments["With the solution"] = ConditionEvaluator(solved)
    findings = [_goal(condition, moments) for condition in challenge.goal]
    yield from findings
    if not any(finding.is_fault for finding in findings):
        yield _verdict(challenge, start, solved)


def _goal(condition: str, moments: dict[str, ConditionEvaluator]) -> Finding:
    """A goal may speak of what only the solution brings, such as another method's setting."""
    sentences = []
    for moment, evaluator in moments.items():
        try:
            sentences.append(f"{moment}, {_reading(condition, evaluator)[1]}.")
        except InputError as error:
            if moment == list(moments)[-1]:
                return Finding(CHALLENGE, str(error), True, condition)
    return Finding(CHALLENGE, " ".join(sentences), False, condition)


def _verdict(challenge: Challenge, start: Workspace, solved: Workspace) -> Finding:
    """Judge the start and the solution as a student's attempts are judged."""
    if Attempt(challenge, start.experiment, start).run(print).solved:
        return Finding(CHALLENGE, "The goal is met already. Make it harder, or start from worse settings.")
    if not challenge.solution:
        return Finding(
            CHALLENGE, "It starts unsolved. Take a solution from the lab to show that it can be solved.", False
        )
    verdict = Attempt(challenge, start.experiment, solved).run(print)
    if verdict.breach:
        return Finding(CHALLENGE, f"The solution changes the {verdict.breach}, which the student may not change.")
    if not verdict.solved:
        return Finding(CHALLENGE, f"The solution does not solve the challenge. {verdict.words}")
    return Finding(CHALLENGE, "It starts unsolved, and the solution solves it.", False)
