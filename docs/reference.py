"""Writes reference.md from the registry: `.venv/bin/python docs/reference.py`."""

from pathlib import Path

import mllab
from mllab.base.parameters import Choice, MethodChoice, Number
from mllab.base.words import value_text
from mllab.schools.registry import SCHOOLS


def allowed(parameter):
    if isinstance(parameter, MethodChoice):
        return "ids of methods"
    if isinstance(parameter, Number):
        return f"{parameter.least:g} to {parameter.most:g}" + ", `auto`" * parameter.automatic
    return ", ".join(f"`{key}`" for key in parameter.options) if isinstance(parameter, Choice) else ""


def section(kind):
    yield f"### `{kind.id}`: {kind.name}\n\n{kind.idea} Tasks: {', '.join(kind.tasks)}.\n"
    yield "| Parameter | Default | Values | Meaning |\n|---|---|---|---|"
    for name, parameter in kind.parameters().items():
        defaults = {task: f"`{value_text(getattr(kind(task=task), name))}`" for task in kind.tasks}
        by_task = ", ".join(f"{text} ({task})" for task, text in defaults.items())
        default = by_task if len(set(defaults.values())) > 1 else defaults[kind.tasks[0]]
        help = parameter.help.replace("|", r"\|")
        yield f"| `{name}` | {default} | {allowed(parameter)} | {help} |"
    yield ""


def page():
    lines = [
        "# Reference of methods\n",
        "`docs/reference.py` writes this page from the registry. [Methods](methods.md) has the conventions.\n",
    ]
    for school in SCHOOLS:
        lines.append(f"## {school.capitalize()}\n")
        lines += [line for kind in mllab.methods() if kind.school == school for line in section(kind)]
    return "\n".join(lines)


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), encoding="utf-8")
