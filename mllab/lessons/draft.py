"""A draft is a lesson that is being written. Each edit makes a new one, so that any can be undone."""

import re
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from msgspec import ValidationError, convert, to_builtins

from mllab.base.errors import InputError
from mllab.lessons.lesson import VERSION, Lesson, Scene


@dataclass(frozen=True)
class Draft:
    lesson: Lesson
    sources: tuple[str, ...]
    """Each scene has here the TOML that it was read from, comments included. A new scene has none."""
    front: str = ""
    """This is the TOML of all but the scenes."""

    @staticmethod
    def new(first: Scene) -> "Draft":
        return Draft(Lesson(title="A new lesson", id=_new_id("lesson"), scenes=(first,), version=VERSION), ("",))

    def copied(self) -> "Draft":
        """A copy has an id of its own, which keeps a student's progress in it apart."""
        return self.with_keys(id=_new_id(self.lesson.id or self.lesson.title), title=f"{self.lesson.title} (copy)")

    def with_keys(self, **keys: Any) -> "Draft":
        lesson = replace(self.lesson, **keys)
        try:
            convert(to_builtins(lesson), Lesson)
        except ValidationError as error:
            raise InputError(_limit_in(str(error))) from None
        return replace(self, lesson=lesson)

    def with_scene(self, place: int, scene: Scene) -> "Draft":
        scenes = self.lesson.scenes
        return self.with_keys(scenes=(*scenes[:place], scene, *scenes[place + 1 :]))

    def inserted(self, place: int, scene: Scene) -> "Draft":
        places = range(len(self.sources))
        return self._in_order([*places[:place], scene, *places[place:]])

    def without(self, place: int) -> "Draft":
        """A lesson always has a scene, so a blank one takes the place of the last."""
        return self._in_order([each for each in range(len(self.sources)) if each != place] or [Scene(title="")])

    def moved(self, place: int, to: int) -> "Draft":
        order = list(range(len(self.sources)))
        order.insert(to, order.pop(place))
        return self._in_order(order)

    def _in_order(self, order: Sequence[int | Scene]) -> "Draft":
        """Take new scenes, and old ones by their places. The cover stays with its scene."""
        scenes = tuple(self.lesson.scenes[each] if isinstance(each, int) else each for each in order)
        sources = tuple(self.sources[each] if isinstance(each, int) else "" for each in order)
        cover = self.lesson.cover - 1
        draft = self.with_keys(scenes=scenes, cover=order.index(cover) + 1 if cover and cover in order else 1)
        return replace(draft, sources=sources)


def file_stem(title: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", title.lower().replace("'", "")))[:40].strip("-") or "lesson"


def _new_id(name: str) -> str:
    return f"{file_stem(name)}-{uuid.uuid4().hex[:8]}"


def _limit_in(message: str) -> str:
    found = re.search(r"`(\w+)` of length <= (\d+)", message)
    if not found:
        return "A lesson cannot hold that."
    most = f"{int(found[2]):,}"
    return f"That text may have up to {most} characters." if found[1] == "str" else f"That list may have up to {most}."
