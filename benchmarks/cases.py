"""These are the data and the methods that the parts measure."""

from dataclasses import replace

import numpy as np
from mllab.ui.document.examples import example

import mllab
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment

from .report import chosen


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
    return f"`{method.id}`" if method.task == method.tasks[0] else f"`{method.id}`, {method.task}"


def chosen_methods():
    """Give the methods at their defaults, once for each of their tasks."""
    return [kind(task=task) for kind in mllab.methods() if kind.id in chosen()[0] for task in kind.tasks]
