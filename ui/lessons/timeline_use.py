"""A scene that is not about the steps of training leaves the timeline's room to the plots."""

import re

from PySide6.QtCore import QObject

from mllab.lessons.lesson import Scene

from ..lab.lab import Lab
from .controller import LessonController

# A panel's title is no step, and a round shape is no round of training.
_OF_THE_TIMELINE = re.compile(
    r"\b(play|(?<!worked )step|timeline|sentence|rounds|(each|first|last|next) round|epoch|iteration|update|generation"
    r"|sweep)",
    re.IGNORECASE,
)


def _follows_training(scene: Scene) -> bool:
    """Tell whether a scene has a use for the timeline: it speaks of steps, sets one, or plays them."""
    question = scene.question
    challenge = scene.challenge
    words = [scene.text, *scene.setup, *scene.controls]
    words += [question.ask, question.explanation, *question.options, *question.then] if question else []
    words += [challenge.ask, challenge.hint, challenge.praise, *challenge.goal] if challenge else []
    # What is said without a panel's title is read from the timeline's sentence.
    checks = [*scene.claims, *(question.claims if question else ()), *(challenge.goal if challenge else ())]
    quotes = any(re.search(r"""\b(said|says)\((['"])[^'"]*\2\s*(\)|,\s*\w+=)""", check) for check in checks)
    return bool(scene.saved or (question and question.play) or quotes or _OF_THE_TIMELINE.search(" ".join(words)))


class TimelineUse(QObject):
    def __init__(self, lab: Lab, controller: LessonController) -> None:
        super().__init__(lab)
        self._lab = lab
        self._controller = controller
        self._is_used = True
        controller.turned.connect(self._begin_scene)
        lab.document.changed.connect(self._offer)
        lab.folds["method"].toggled.connect(self._offer)

    def _begin_scene(self) -> None:
        scene = self._controller.scene
        self._is_used = scene is None or _follows_training(scene)
        self._offer()

    def _offer(self) -> None:
        """The timeline comes with the method's column. Once the user has stepped, it stays for the scene."""
        lab = self._lab
        self._is_used |= lab.document.experiment.step is not None
        lab.stage.want_foot(self._is_used or lab.folds["method"].isChecked())
