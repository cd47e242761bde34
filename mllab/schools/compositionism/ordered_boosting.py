"""Ordered boosting: an object's pseudo-residual comes from a model that never saw that object.

The objects are put in one random order, and there are supporting models of the first 0, 1, 2, 4, 8, … of them. Each
gives the residuals of the objects that the next one adds. Those residuals choose a tree's questions, and the values of
its leaves still come from all the objects. CatBoost also uses several orders, and scores the splits in order.

The idea is from Prokhorenkova, Gusev, Vorobev, Dorogush and Gulin (2018).
"""

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.criteria.risk import Risk
from mllab.optimisers.leaf_steps import Leaves, leaf_steps, pseudo_residuals


class SupportingModels:
    """All the models' outputs are in one array. A model has rows for its own objects, then for those it answers."""

    def __init__(self, risk: Risk, y: Array, start: Floats, order: Ints) -> None:
        sizes = np.append(0, 2 ** np.arange((len(y) - 1).bit_length()))
        ends = np.append(sizes[1:], len(y))
        places = np.concatenate([np.arange(end) for end in ends])
        self._count = len(sizes)
        self._object_of_row = order[places]
        self._model_of_row = np.arange(len(sizes)).repeat(ends)
        self._is_trained_on = places < sizes[self._model_of_row]
        self._answering_rows = np.flatnonzero(~self._is_trained_on)[order.argsort()]
        self._loss = pseudo_residuals(risk, np.tile(start, (len(places), 1)), y[self._object_of_row])

    def residuals(self) -> Floats:
        """Take each object's pseudo-residual from the largest model that was trained without it."""
        return self._loss.residuals[self._answering_rows]

    def follow(self, leaves: Leaves, shrinkage: float) -> None:
        """Each model takes the new tree's questions, with leaf values from its own objects."""
        own_leaves = Leaves(
            of_objects=self._model_of_row * leaves.size + leaves.of_objects[self._object_of_row],
            weights=leaves.weights[self._object_of_row] * self._is_trained_on,
            size=self._count * leaves.size,
        )
        steps = leaf_steps(self._loss, own_leaves)
        outputs = self._loss.outputs + shrinkage * steps[own_leaves.of_objects]
        self._loss = pseudo_residuals(self._loss.risk, outputs, self._loss.y)
