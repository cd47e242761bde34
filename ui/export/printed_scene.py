"""A scene on paper has words and a picture before its reveal, and others after it."""

from dataclasses import replace
from functools import partial
from string import ascii_uppercase

from PySide6.QtGui import QPainter, QPicture

from mllab.base.errors import InputError
from mllab.base.words import value_text
from mllab.files.workspace import DATA, FILL, LAB, Arrangement, Workspace
from mllab.lessons.changes import changed
from mllab.lessons.lesson import Scene
from mllab.lessons.staging import SetUp, with_named_panels
from mllab.scene.data_views import DATA_FIGURES
from mllab.scene.messages import Outlines

from .pictures import play, recorded, shown
from .slide import PlaceInLesson, Slide
from .strips import Setter, Strip, held
from .style import Sheet, Style
from .subjects import CANVAS, WHOLE_LAB

_FEW = 3


class PrintedScene:
    def __init__(self, scene: Scene, number: int, style: Style) -> None:
        """The style is that of the pictures."""
        self.scene = scene
        self.number = number
        self.heading = f"{number}. {scene.title}"
        self._style = style
        self._ghost: Outlines = ()
        question = scene.question
        try:
            prepared = SetUp(scene).run(lambda share: None)
            self._start = prepared.workspace
            self._revealed = changed(self._start, question.then) if self._start and question else None
        except InputError as error:
            raise InputError(f"Scene {number} cannot be set up. {error}") from None
        self.formulas = prepared.formulas

    @property
    def has_picture(self) -> bool:
        return self._start is not None

    @property
    def changes_at_reveal(self) -> bool:
        question = self.scene.question
        if not (question and self._start and self._start.arrangement):
            return False
        arrangement = self._start.arrangement
        has_more_panels = with_named_panels(arrangement, self.scene, revealed=True) != arrangement
        return bool(question.then or question.hide or question.play or has_more_panels)

    def count_views(self, revealed: bool) -> int:
        """A study's figures are not known before it has run, so they count as a few."""
        question = self.scene.question
        workspace = self._revealed if revealed else self._start
        arrangement = (workspace and workspace.arrangement) or Arrangement()
        if question and question.hide and not revealed:
            return 1
        arrangement = with_named_panels(arrangement, self.scene, revealed or not question)
        return len(arrangement.places_on_view) + (arrangement.layout != FILL) if arrangement.mode == LAB else _FEW

    def words_before_reveal(self) -> list[str]:
        """A challenge that follows a question builds on its answer, so it is not among them."""
        scene = self.scene
        if scene.question:
            return [scene.text, scene.question.ask, *scene.question.options]
        return [scene.text, scene.challenge.ask if scene.challenge else ""]

    def picture_before(self, setter: Setter, height: float | None, most_height: float) -> list[Strip]:
        workspace = self._start
        if not workspace:
            return []
        arrangement = workspace.arrangement or Arrangement()
        if self.scene.question and self.scene.question.hide:
            arrangement = replace(arrangement, switches={**arrangement.switches, "model": False})
        words = " ".join(self.words_before_reveal())
        return self._picture(replace(workspace, arrangement=arrangement), words, setter, height, most_height)

    def picture_after(self, setter: Setter, height: float | None, most_height: float) -> list[Strip]:
        """Reveal as the window does. The picture before must have been drawn, since it leaves the ghost."""
        question = self.scene.question
        if not (question and self._start and self._revealed):
            return []
        before = self._start.experiment
        experiment = self._revealed.experiment
        arrangement = with_named_panels(self._revealed.arrangement or Arrangement(), self.scene, revealed=True)
        if question.then.get("model", True):
            arrangement = replace(arrangement, switches={**arrangement.switches, "model": True})
        if question.ghost and not (question.hide or question.play) and experiment != before:
            arrangement = replace(arrangement, ghost=self._ghost, pinned=before.bare, turned_back=())
        if question.play:
            experiment = replace(experiment, step=None)
        workspace = replace(self._revealed, experiment=experiment, arrangement=arrangement)
        words = f"{question.explanation} {self.scene.challenge.ask if self.scene.challenge else ''}"
        return self._picture(workspace, words, setter, height, most_height)

    def _picture(
        self, workspace: Workspace, words: str, setter: Setter, height: float | None, most_height: float
    ) -> list[Strip]:
        arrangement = workspace.arrangement or Arrangement()
        shows_data = arrangement.mode == DATA and arrangement.data_view in DATA_FIGURES
        # Panels and studies would give a hidden model away, if only by their titles and axes.
        subject = WHOLE_LAB if arrangement.switches.get("model", True) or shows_data else CANVAS
        place = PlaceInLesson(Sheet(setter.width, height), words)
        try:
            with shown(Slide(workspace, subject, None, self._style, place)) as slide:
                slide.compose(workspace.experiment.step)
                self._ghost = slide.outlines()
                zoom = min(slide.zoom, most_height / slide.height())
                left = (setter.width - zoom * slide.width()) / 2
                return [Strip(min(zoom * slide.height(), most_height), partial(_paint, recorded(slide), zoom, left))]
        except InputError as refusal:
            # A study that refuses says why in the window too.
            return setter.plain(str(refusal), ink="muted")

    def question(self, setter: Setter, with_boxes: bool = False) -> list[Strip]:
        question = self.scene.question
        if not question:
            return []
        strips = setter.prose(question.ask, "Question.")
        for number, option in enumerate(question.options):
            strips += [*setter.item(_letter(number), option, boxed=with_boxes), setter.gap(0.2)]
        return [*held(strips), setter.gap(0.4)]

    def answer(self, setter: Setter) -> list[Strip]:
        question = self.scene.question
        if not question:
            return []
        if not question.options:
            return setter.prose(question.explanation, "Answer.")
        right = setter.prose(question.options[question.answer - 1], f"Answer: {_letter(question.answer - 1)}.")
        return [*right, *setter.prose(question.explanation)]

    def challenge(self, setter: Setter) -> list[Strip]:
        return setter.prose(self.scene.challenge.ask, "Challenge, in mllab.") if self.scene.challenge else []

    def solution(self, setter: Setter) -> list[Strip]:
        challenge = self.scene.challenge
        if not challenge:
            return []
        changes = ", ".join(f"{name} = {_written(value)}" for name, value in challenge.solution.items())
        solution = setter.prose(changes and f"{changes}.", "One solution.")
        return [*setter.prose(challenge.hint, "Hint."), *solution, *setter.prose(challenge.praise)]


def _written(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} = {_written(each)}" for name, each in value.items())
    return f"({', '.join(map(_written, value))})" if isinstance(value, list) else value_text(value)


def _letter(number: int) -> str:
    return ascii_uppercase[number] if number < len(ascii_uppercase) else str(number + 1)


def _paint(record: QPicture, zoom: float, left: float, painter: QPainter) -> None:
    painter.translate(left, 0)
    play(record, painter, zoom)
