"""These are the data and the methods that the parts measure."""

from dataclasses import replace

import numpy as np
from mllab.ui.document.examples import example

import mllab
from mllab.base.parameters import changed_settings
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment

from .report import chosen

# These options train in a way of their own, so they are measured beside the defaults.
# The learned weights of `eca` are not, as they refuse the larger size.
OPTIONS = [
    mllab.method("kmeans", metric="manhattan"),
    mllab.method("ranking", ordered=True),
    mllab.method("voting", weights="optimised"),
]


def moons(size, seed=7):
    return Recipe(generator="moons", size=size, noise=0.45, seed=seed)


def experiment_with(method, size):
    """Set the method up on noisy moons, or for another task on its opening example."""
    recipe = moons(size) if method.task == "classify" else replace(example(method.task).recipe, size=size)
    return Experiment(recipe.points(), method, recipe=recipe)


def write_table(size, path):
    points = moons(size).points()
    np.savetxt(path, np.column_stack([points.X, points.y]), "%.6g", ",")


def name_of(method):
    if method in OPTIONS:
        ((name, value),) = changed_settings(method).items()
        return f"`{method.id}`, {name} {value}"
    return f"`{method.id}`" if method.task == method.tasks[0] else f"`{method.id}`, {method.task}"


def chosen_methods():
    """Give the methods at their defaults, once for each of their tasks, and then their options."""
    usual = [kind(task=task) for kind in mllab.methods() for task in kind.tasks]
    return [method for method in (*usual, *OPTIONS) if method.id in chosen()[0]]
