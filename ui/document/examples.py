"""Each task opens on an example experiment."""

import json

from mllab.base.errors import InputError
from mllab.base.locations import RESOURCES
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment
from mllab.model.method import Method
from mllab.schools.registry import method

_EXAMPLES = json.loads((RESOURCES / "examples.json").read_bytes())
TASKS: tuple[str, ...] = tuple(_EXAMPLES)


def example(task: str = TASKS[0]) -> Experiment:
    chosen = _EXAMPLES[task]
    recipe = Recipe(**chosen["recipe"])
    return Experiment(recipe.points(), method(chosen["method"], task=task, **chosen["settings"]), recipe=recipe)


def default_method(task: str) -> Method:
    """Choose a method for the user's own data: the example's, at its defaults."""
    if task not in TASKS:
        raise InputError(f"There is no task {task!r}. Choose one of {', '.join(TASKS)}.")
    return method(_EXAMPLES[task]["method"], task=task)
