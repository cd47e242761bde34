"""The experiment that each task opens on."""

import json

from mllab.data.generators import Recipe
from mllab.experiment import Experiment
from mllab.registry import method

from .locations import RESOURCES

_EXAMPLES = json.loads((RESOURCES / "examples.json").read_bytes())
TASKS: tuple[str, ...] = tuple(_EXAMPLES)


def example(task: str = TASKS[0]) -> Experiment:
    chosen = _EXAMPLES[task]
    recipe = Recipe(**chosen["recipe"])
    return Experiment(recipe.points(), method(chosen["method"], task=task, **chosen["settings"]), recipe=recipe)
