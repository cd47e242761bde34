"""Named changes in the words of the window, so that an author need not learn their names."""

from contextlib import suppress
from typing import Any

from mllab.base.errors import InputError
from mllab.base.words import counted, percent, value_text
from mllab.evaluation.experiment import Experiment
from mllab.lessons.changes import SHARES
from mllab.lessons.lesson import Changes
from mllab.lessons.phrasing import labels_of, options_of
from mllab.schools.registry import method as method_named

_COUNTED = {
    "add": ("point", "added"),
    "move": ("point", "moved"),
    "erase": ("point", "erased"),
    "relabel": ("point", "relabelled"),
    "selected": ("point", "selected"),
    "X": ("point", "listed"),
    "compared": ("method", "compared"),
    "pinned": ("earlier run", "pinned"),
    "changes": ("change", "during the run"),
    "dials": ("dial", "turned"),
    "alongside": ("more panel", "on view"),
}
_SAID = {
    "start": "A chosen start",
    "window": "A chosen zoom",
    "probe": "A probe",
    "picked": "A picked point",
    "threshold": "A moved threshold",
    "enlarged": "A panel enlarged",
    "y": "",
    "test": "",
}
_LABELS = {
    "generator": "Data",
    "classic": "Data",
    "data_seed": "Sample",
    "split_seed": "Split",
    "racing": "Race of optimisers",
    "choices": "The study's choices",
}


def in_words(changes: Changes, experiment: Experiment | None) -> str:
    """Describe changes to this experiment, as in "Neighbours: 1 · 2 points added"."""
    with suppress(InputError, TypeError):
        if experiment and "method" in changes:
            experiment = experiment.turned_to(method_named(changes["method"], task=experiment.method.task))
    return " · ".join(filter(None, (_phrase(name, value, experiment) for name, value in changes.items())))


def _phrase(name: str, value: Any, experiment: Experiment | None) -> str:
    if name in _COUNTED and isinstance(value, list | dict):
        noun, done = _COUNTED[name]
        return f"{counted(len(value), noun)} {done}"
    if name in _SAID:
        return _SAID[name]
    labels = _LABELS | (labels_of(experiment) if experiment else {})
    options = options_of(name, experiment) if experiment else {}
    text = percent(value) if name in SHARES and isinstance(value, float | int) else _text(value)
    return f"{labels.get(name, name.replace('_', ' ').capitalize())}: {options.get(text, text.replace('_', ' '))}"


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, dict):
        return ", ".join(f"{name} {_text(each)}" for name, each in value.items())
    if isinstance(value, list):
        return ", ".join(filter(None, map(_text, value))) or "automatic"
    return value_text(value)
