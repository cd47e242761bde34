"""Putting a scene into a lesson's file. The rest of the file stays as its author wrote it, comments included."""

import re
from collections import Counter
from dataclasses import MISSING, dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.items import AoT, Comment, InlineTable, Item, Null, Table

from mllab.base.errors import InputError
from mllab.base.jobs import Job, Progress
from mllab.files.safe_file import write_safely
from mllab.lessons.lesson import MOST_BYTES, VERSION, Lesson, Scene, lesson_from, lesson_text

# Strings are matched too, so that a # in one is passed over.
_COMMENT = re.compile(r"""(?s)'''.*?'{3,5}|"{3}(?:\\.|[^\\])*?"{3,5}|'[^']*+'|"(?:\\.|[^"\\])*+"|(#[^\n]*)""")


@dataclass(frozen=True)
class PutScene(Job[Lesson]):
    path: Path
    title: str
    """This is the lesson's title."""
    scene: Scene
    new_file: bool = False
    at: tuple[int, Scene] | None = None
    """This is the place, from 0, with the scene that is expected there. None stands for the end."""
    replacing: bool = False

    def run(self, progress: Progress) -> Lesson:
        text = f"version = {VERSION}\n" if self.new_file else lesson_text(self.path)
        old = Lesson(title="") if self.new_file else lesson_from(text, self.path.name)
        place = self.at[0] if self.at else len(old.scenes)
        if self.at and old.scenes[place : place + 1] != (self.at[1],):
            raise InputError(f"{self.path.name} was changed elsewhere meanwhile. Choose the scene's place again.")
        document = tomlkit.parse(text.rstrip("\n") + "\n")
        if self.title != old.title:
            document["title"] = self.title
        if self.replacing:
            _replace(document, place, old.scenes[place], self.scene)
        else:
            _insert(document, place, self.scene)
        text = tomlkit.dumps(document)
        if len(content := text.encode()) > MOST_BYTES:
            raise InputError("A lesson may have up to 20 MB. Use fewer scenes or smaller tables.")
        # What cannot be read again must not be written.
        lesson = lesson_from(text, self.path.name, "save")
        if lesson.scenes != (*old.scenes[:place], self.scene, *old.scenes[place + self.replacing :]):
            raise InputError(f"The scene cannot be fitted into {self.path.name} as that is laid out. Nothing changed.")
        write_safely(self.path, content)
        return lesson


def _insert(document: tomlkit.TOMLDocument, place: int, scene: Scene) -> None:
    scenes: Any = document.setdefault("scenes", tomlkit.aot())
    table = _written(scene, inline=not isinstance(scenes, AoT))
    if isinstance(scenes, AoT) and place < len(scenes):
        before = _last_part(scenes[place - 1]) if place else document
        heading = _take_closing_comments(before)
        for item in (tomlkit.nl(), *heading):
            _last_part(table).add(item)
    scenes.insert(place, table)
    if "cover" in document and place < document["cover"].unwrap() < len(scenes):
        document["cover"] = document["cover"].unwrap() + 1


def _replace(document: tomlkit.TOMLDocument, place: int, old: Scene, new: Scene) -> None:
    scenes: Any = document["scenes"]
    table = scenes[place]
    if not isinstance(table, Table):
        scenes[place] = _written(new, inline=True)
        return
    heading = _take_closing_comments(_last_part(table))
    comments = _comments_in(table)
    _update(table, old, new)
    # A comment outlives the line or the table that it stood in.
    orphans = [tomlkit.comment(each[1:].strip()) for each in (comments - _comments_in(table)).elements()]
    for item in (*orphans, *([tomlkit.nl()] if orphans else []), *heading):
        _last_part(table).add(item)


def _update(table: Any, old: Any, new: Any) -> None:
    """Only the keys whose values differ are touched."""
    stated = _stated(new)
    for name in (each.name for each in fields(new)):
        before = getattr(old, name)
        after = getattr(new, name)
        if before == after:
            continue
        if name not in stated:
            del table[name]
        elif not is_dataclass(before):
            table[name] = _written(after, inline=False)
        elif isinstance(table[name], Table | InlineTable):
            _update(table[name], before, after)
        else:
            # tomlkit cannot take keys out of a table of dotted keys one by one.
            del table[name]
            table[name] = _written(after, inline=False)


def _stated(part: Any) -> dict[str, Any]:
    """Return the fields that are not at their defaults."""
    defaults = {
        each.name: each.default if each.default_factory is MISSING else each.default_factory() for each in fields(part)
    }
    return {name: getattr(part, name) for name, default in defaults.items() if getattr(part, name) != default}


def _written(value: Any, inline: bool) -> Any:
    if is_dataclass(value):
        table = tomlkit.inline_table() if inline else tomlkit.table()
        table.update({name: _written(each, inline) for name, each in _stated(value).items()})
        return table
    if isinstance(value, dict):
        changes = tomlkit.inline_table()
        changes.update(value)
        return changes
    if isinstance(value, str):
        # Between single quotes, LaTeX and JSON need no escapes.
        literal = "'" not in value and value.replace("\n", "").isprintable() and not value.startswith("\n")
        return tomlkit.string(value, literal=literal, multiline=literal and "\n" in value)
    return list(value) if isinstance(value, tuple) else value


def _last_part(table: Table) -> Container:
    """Find where the table's last lines are: in itself, or in the last table within it."""
    inner = [item for _, item in table.value.body if isinstance(item, Table | AoT)]
    last = inner[-1] if inner else None
    if isinstance(last, AoT):
        last = last[-1]
    return _last_part(last) if last is not None and not last.is_super_table() else table.value


def _take_closing_comments(part: Container) -> list[Item]:
    """Take out the comments just above the next scene. They are about it, though TOML counts them to this part."""
    taken: list[Item] = []
    for place, (_, item) in reversed(list(enumerate(part.body))):
        if isinstance(item, Comment):
            taken.insert(0, item)
            part.body[place] = None, Null()
        elif not isinstance(item, AoT | Null):
            break
    return taken


def _comments_in(table: Table) -> Counter[str]:
    return Counter(filter(None, _COMMENT.findall(table.as_string())))
