"""Each task opens on an example experiment."""

from mllab.base.errors import InputError
from mllab.data.generators import Recipe
from mllab.evaluation.examples import EXAMPLES, opening_method
from mllab.evaluation.experiment import Experiment
from mllab.model.method import Method
from mllab.schools.registry import method

TASKS: tuple[str, ...] = tuple(EXAMPLES)


def example(task: str = TASKS[0]) -> Experiment:
    recipe = Recipe(**EXAMPLES[task]["recipe"])
    return Experiment(recipe.points(), opening_method(task), recipe=recipe)


def default_method(task: str) -> Method:
    """Choose a method for the user's own data: the example's, at its defaults."""
    if task not in TASKS:
        raise InputError(f"There is no task {task!r}. Choose one of {', '.join(TASKS)}.")
    return method(EXAMPLES[task]["method"], task=task)
