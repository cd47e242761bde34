"""An experiment from the arguments of a script."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mllab.base.arrays import Bools
from mllab.base.errors import InputError
from mllab.base.tasks import SUPERVISED
from mllab.data.dataset import Dataset
from mllab.data.extras import Extras
from mllab.data.generators import Recipe
from mllab.data.labels import UNLABELLED, Label, as_numbers, encode, label_array
from mllab.data.preparation import Preparation
from mllab.data.seeds import checked_seed
from mllab.evaluation.experiment import Experiment, experiment_on
from mllab.evaluation.threshold import Threshold
from mllab.model.method import Method


def generate(generator: str, **settings: Any) -> Dataset:
    """Return the points of one of the window's generators, given its `seed` and the settings of its sliders."""
    recipe = Recipe.configured(generator=generator, **settings)
    points = recipe.points()
    if not points.supervised:
        return Dataset(points.X, None, points.feature_names, None, task=recipe.task)
    y = points.y
    if points.classes:
        y = np.where(y == UNLABELLED, np.array(None), label_array(points.classes)[y])
    return Dataset(points.X, y, points.feature_names, points.target_name, task=recipe.task)


def experiment_from(
    method: Method,
    data: Dataset,
    *,
    test: float | ArrayLike = 0.3,
    share_labelled: float = 1.0,
    seed: int = 0,
    split_seed: int | None = None,
    step: int | None = None,
    classes: Sequence[Label] = (),
    threshold: tuple[Label, float] | None = None,
    **steps: Any,
) -> Experiment:
    if data.y is None and method.task in SUPERVISED:
        raise InputError(
            f"The task {method.task} needs y, the answers to learn from. For a table, give `load` a target or a task."
        )
    seed = checked_seed(seed)
    split_seed = seed if split_seed is None else checked_seed(split_seed)
    if not isinstance(step, Integral | None):
        raise InputError(f"The step must be a whole number, not {step!r}.")
    points = experiment_on(data, method, split_seed).points
    if len(classes) and data.y is not None and points.classes:
        y, ordered = encode(data.y, np.array(classes, dtype=object).tolist())
        points = replace(points, y=y, classes=ordered).dealt(split_seed)
    if isinstance(test, Real):
        held_out = float(test)
    else:
        held_out = 0.5
        points = replace(points, tickets=np.where(_test_mask(test, len(points)), 0.0, 1.0))
    extras = {name: steps.pop(name) for name in Extras.parameters() if name in steps}
    return Experiment(
        points,
        method,
        held_out,
        Preparation.configured(**steps),
        seed,
        step,
        extras=Extras(**extras),
        threshold=None if threshold is None else _threshold(threshold, points.classes),
        share_labelled=share_labelled,
    )


def _test_mask(test: ArrayLike, count: int) -> Bools:
    rows = np.asarray(test)
    mask = rows if rows.dtype == bool else np.isin(np.arange(count), rows)
    if mask.shape != (count,) or (rows.dtype != bool and mask.sum() != np.unique(rows).size):
        raise InputError(f"test must be a share, a mask, or a list of rows from 0 to {count - 1}.")
    return mask


def _threshold(given: object, classes: tuple[Label, ...]) -> Threshold:
    if not isinstance(given, tuple | list) or len(given) != 2 or not isinstance(given[1], Real):
        raise InputError("The threshold must be a pair: a label, and the lead that this class needs.")
    label, lead = given
    if label not in classes:
        raise InputError(f"The threshold is for {label!r}, which is not a class.")
    return Threshold(classes.index(label), as_numbers(lead, "The threshold's lead").item())
