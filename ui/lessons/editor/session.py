"""A session holds the draft that is being edited, the scene in hand, and the way back."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from time import monotonic
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from mllab.base.errors import InputError
from mllab.lessons.draft import Draft
from mllab.lessons.lesson import Challenge, Question, Scene

NO_QUESTION = Question(ask="")
NO_CHALLENGE = Challenge(ask="", goal=())
_MOST_STEPS = 500
_PAUSE_SECONDS = 1.5


class _Edit(NamedTuple):
    """Each side has the draft, and the place of the scene in hand."""

    before: tuple[Draft, int]
    after: tuple[Draft, int]


class Session(QObject):
    changed = Signal()
    """The draft has changed, or another scene is in hand."""
    refused = Signal(str)

    def __init__(self, parent: QObject, draft: Draft, place: int) -> None:
        super().__init__(parent)
        self.draft = draft
        self.place = place
        self.visit = 0
        """This counts the turns to another scene. Moving a scene in the list is none."""
        self.past: deque[_Edit] = deque(maxlen=_MOST_STEPS)
        self.future: deque[_Edit] = deque()
        self._typing: object = None
        self._typed_at = 0.0

    @property
    def scene(self) -> Scene:
        return self.draft.lesson.scenes[self.place]

    @property
    def count(self) -> int:
        return len(self.draft.lesson.scenes)

    def choose(self, place: int) -> None:
        if place != self.place:
            self.place = place
            self.visit += 1
            self.changed.emit()

    def set_lesson(self, **keys: Any) -> None:
        self._edit(lambda draft: draft.with_keys(**keys), self.place, typing=tuple(keys))

    def put(self, scene: Scene, typing: object = None) -> None:
        self._edit(lambda draft: draft.with_scene(self.place, scene), self.place, typing and (self.visit, typing))

    def set_scene(self, **keys: Any) -> None:
        self.put(replace(self.scene, **keys), ("scene", *keys))

    def set_question(self, **keys: Any) -> None:
        """A scene has a question as soon as, and as long as, any part of one is filled in."""
        question = replace(self.scene.question or NO_QUESTION, **keys)
        self.put(replace(self.scene, question=None if question == NO_QUESTION else question), ("question", *keys))

    def set_challenge(self, **keys: Any) -> None:
        challenge = replace(self.scene.challenge or NO_CHALLENGE, **keys)
        self.put(replace(self.scene, challenge=None if challenge == NO_CHALLENGE else challenge), ("challenge", *keys))

    def add(self, scene: Scene) -> None:
        self._edit(lambda draft: draft.inserted(self.place + 1, scene), self.place + 1, turns=True)

    def copy(self) -> None:
        self.add(replace(self.scene, title=f"{self.scene.title} (copy)"))

    def delete(self) -> None:
        self._edit(lambda draft: draft.without(self.place), max(0, min(self.place, self.count - 2)), turns=True)

    def move(self, to: int) -> None:
        if 0 <= to < self.count:
            self._edit(lambda draft: draft.moved(self.place, to), to)

    def undo(self) -> None:
        if self.past:
            self.future.append(edit := self.past.pop())
            self._return_to(*edit.before)

    def redo(self) -> None:
        if self.future:
            self.past.append(edit := self.future.pop())
            self._return_to(*edit.after)

    def _return_to(self, draft: Draft, place: int) -> None:
        """An edit is undone or redone in the scene in which it was made, so that it is seen."""
        self.visit += place != self.place or len(draft.sources) != self.count
        self.draft = draft
        self.place = place
        self._typing = None
        self.changed.emit()

    def _edit(self, edit: Callable[[Draft], Draft], place: int, typing: object = None, turns: bool = False) -> None:
        """What is typed in one field without a pause is undone at once."""
        try:
            draft = edit(self.draft)
        except InputError as error:
            self.refused.emit(f"{error} This change is not kept.")
            return
        if draft == self.draft:
            return
        goes_on = typing is not None and typing == self._typing and monotonic() - self._typed_at < _PAUSE_SECONDS
        before = self.past.pop().before if goes_on else (self.draft, self.place)
        self.past.append(_Edit(before, (draft, place)))
        self.future.clear()
        self._typing = typing
        self._typed_at = monotonic()
        self.draft = draft
        self.place = place
        self.visit += turns
        self.changed.emit()
