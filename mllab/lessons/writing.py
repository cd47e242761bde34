"""Writing a draft as TOML. What was not edited stays as its author wrote it, comments included."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import MISSING, dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import tomlkit
from msgspec import convert
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable, Table

from mllab.base.errors import InputError
from mllab.base.jobs import Job, Progress
from mllab.files.safe_file import write_safely
from mllab.lessons.draft import Draft
from mllab.lessons.lesson import MOST_BYTES, VERSION, Lesson, Scene, lesson_from, lesson_text

# Strings are matched too, so that a # or a [ in one is passed over.
_STRING = r"""'''.*?'{3,5}|"{3}(?:\\.|[^\\])*?"{3,5}|'[^']*+'|"(?:\\.|[^"\\])*+\""""
_COMMENT = re.compile(rf"(?s){_STRING}|(#[^\n]*)")
_TABLES = "|".join(each.name for each in fields(Lesson))
_HEADER = re.compile(
    rf"""(?ms)(?:^[ \t]*#[^\n]*\n)*+^[ \t]*\[\[?[ \t]*["']?({_TABLES})["']?[ \t]*([.\]])|{_STRING}|#[^\n]*"""
)


def draft_from(text: str, name: str) -> Draft:
    """Cut a lesson's text into its scenes and the rest. The comments just above a scene go with it."""
    lesson = lesson_from(text, name)
    headers = [found for found in _HEADER.finditer(text) if found[1]]
    ends = [*(found.start() for found in headers), len(text)]
    front = text[: ends[0]]
    sources: list[str] = []
    for header, end in zip(headers, ends[1:], strict=True):
        part = text[header.start() : end]
        if header[1] != "scenes":
            front += part
        elif header[2] == "]" or not sources:
            sources.append(part)
        else:
            sources[-1] += part
    if len(sources) != len(lesson.scenes):
        # The scenes are listed inline, so they are written anew.
        return Draft(lesson, ("",) * len(lesson.scenes), text)
    return Draft(lesson, tuple(sources), front)


def text_of(draft: Draft) -> str:
    front = replace(draft.lesson, scenes=(), version=VERSION)
    parts = [_rewritten(draft.front, front), *map(_rewritten, draft.sources, draft.lesson.scenes)]
    return "\n\n".join(part.strip("\n") for part in parts) + "\n"


def lesson_toml(lesson: Lesson) -> str:
    """Write a lesson afresh, with no comments."""
    return text_of(Draft(lesson, ("",) * len(lesson.scenes)))


@dataclass(frozen=True)
class ReadDraft(Job[tuple[Draft, str]]):
    """This job returns the draft, and the text that it was read from."""

    path: Path

    def run(self, progress: Progress) -> tuple[Draft, str]:
        text = lesson_text(self.path)
        return draft_from(text, self.path.name), text


@dataclass(frozen=True)
class SaveDraft(Job[str]):
    """This job returns the text that it wrote."""

    draft: Draft
    path: Path
    expected: str | None = None
    """If this is given, the file is replaced only if it still has this text."""

    def run(self, progress: Progress) -> str:
        text = text_of(self.draft)
        if len(content := text.encode()) > MOST_BYTES:
            raise InputError("A lesson may have up to 20 MB. Use fewer scenes or smaller tables.")
        # What cannot be read again must not be written.
        lesson_from(text, self.path.name, "save")
        if self.expected is not None and self.path.exists() and lesson_text(self.path) != self.expected:
            raise InputError(f"{self.path.name} was changed elsewhere, and is left as it is.")
        write_safely(self.path, content)
        return text


def _rewritten(source: str, new: Lesson | Scene) -> str:
    text = next(each for each in _versions(source, new) if _read(each, new) == new)
    # A comment outlives the line or the table that it stood in.
    orphans = _comments_in(source) - _comments_in(text)
    return "\n".join([text.rstrip("\n"), *orphans.elements()])


def _versions(source: str, new: Lesson | Scene) -> Iterator[str]:
    """Yield texts for a part, the least changed first. tomlkit cannot edit every layout in place."""
    if source:
        yield source
        with suppress(TOMLKitError, KeyError):
            document = tomlkit.parse(source.rstrip("\n") + "\n")
            table: Any = document
            _update(table["scenes"][0] if isinstance(new, Scene) else table, _read(source, new), new)
            yield tomlkit.dumps(document)
    yield tomlkit.dumps(_as_document(new))
    raise InputError(f"“{new.title:.40}” has a character that a lesson's file cannot hold.")


def _as_document(part: Lesson | Scene) -> Any:
    table = _written(part)
    if isinstance(part, Lesson):
        return table
    scenes = tomlkit.aot()
    scenes.append(table)
    return {"scenes": scenes}


def _read(text: str, like: Lesson | Scene) -> Lesson | Scene | None:
    try:
        written = tomllib.loads(text)
        return convert(written["scenes"][0], Scene) if isinstance(like, Scene) else convert(written, Lesson)
    except ValueError:
        return None


def _update(table: Any, old: Any, new: Any) -> None:
    """Only the keys whose values differ are touched."""
    before = _stated(old)
    after = _stated(new)
    for name in before.keys() - after.keys():
        del table[name]
    for name, value in after.items():
        if name in before and before[name] == value:
            continue
        if name not in before or not (is_dataclass(value) or isinstance(value, Mapping)):
            table[name] = _written(value, name)
        elif isinstance(table[name], Table) or (isinstance(table[name], InlineTable) and is_dataclass(value)):
            _update(table[name], before[name], value)
        else:
            # tomlkit cannot take keys out of a table of dotted keys one by one.
            if not isinstance(table[name], InlineTable):
                del table[name]
            table[name] = _written(value, name)


def _stated(part: Any) -> dict[str, Any]:
    """Return the fields that are not at their defaults."""
    if isinstance(part, Mapping):
        return dict(part)
    defaults = {
        each.name: each.default if each.default_factory is MISSING else each.default_factory() for each in fields(part)
    }
    return {name: getattr(part, name) for name, default in defaults.items() if getattr(part, name) != default}


def _written(value: Any, key: str = "") -> Any:
    if is_dataclass(value) or key == "glossary":
        table = tomlkit.table()
        table.update(
            {name: _written(each, name if is_dataclass(value) else "") for name, each in _stated(value).items()}
        )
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


def _comments_in(text: str) -> Counter[str]:
    return Counter(filter(None, _COMMENT.findall(text)))
