"""How far a boosted model moves in each leaf of a new tree: by Newton's step, a line search or a plain step."""

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.blocks import in_blocks
from mllab.criteria.losses import EXPONENTIAL, HINGE, LOGISTIC, QUADRATIC, SIGMOID, SQUARED
from mllab.criteria.risk import BINARY, RESIDUAL, RIVAL_SUM, SOFTMAX, Risk

# Where a loss falls for ever, a step of the outputs must end somewhere.
LONGEST_NEWTON_STEP, LONGEST_SEARCH = 20.0, 4.0
PLAIN_STEP = 4.0
_HALVINGS = np.append(0, 0.5 ** np.arange(20)[::-1])[:, None]
_AROUND = np.array([-4, -3, -2, -1, 0, 1, 2, 3, 4])[:, None] / 4


def takes_plain_steps(risk: Risk) -> bool:
    """Whether a leaf moves by its mean residual, since the best step would stall boosting.

    It takes a leaf that is barely decided as far as a pure one, and never past a kink. So the residuals
    would keep their proportions, and every round would grow the same tree.
    """
    return risk.loss in (HINGE, SIGMOID)


def takes_newtons_steps(risk: Risk) -> bool:
    """Whether the loss bends everywhere, so that a leaf can divide its slope by its curvature."""
    return risk.loss in (LOGISTIC, EXPONENTIAL, QUADRATIC, SQUARED) and risk.form in (RESIDUAL, BINARY, SOFTMAX)


class Standing:
    """Objects with their present outputs, and the derivatives of their losses there."""

    def __init__(self, risk: Risk, outputs: Floats, y: Array) -> None:
        self._risk, self._outputs, self._y = risk, outputs, y
        slopes, hessians = risk.derivatives(outputs, y)
        self._curvatures = hessians.diagonal(axis1=1, axis2=2)
        self.residuals: Floats = -slopes

    def leaf_steps(self, weights: Floats, leaves: Ints, count: int) -> Floats:
        """Shape (count, outputs): what to add in each leaf, to lower the weighted loss of its objects."""

        def by_leaf(values: Floats) -> Floats:
            return np.stack([np.bincount(leaves, weights * each, count) for each in values.T], axis=1, dtype=np.float64)

        pull = by_leaf(self.residuals)
        form = self._risk.form
        if takes_plain_steps(self._risk):
            rivals = pull.shape[1] - 1 if form == RIVAL_SUM else 1
            sizes = np.maximum(np.bincount(leaves, weights, count), 1e-150)
            return np.asarray(PLAIN_STEP / rivals * pull / sizes[:, None])
        if not takes_newtons_steps(self._risk):
            directions = pull / np.maximum(np.abs(pull).max(axis=1, keepdims=True), 1e-300)
            return np.asarray(directions * self.best_lengths(directions[leaves], weights, leaves, count)[:, None])
        steps = pull / np.maximum(by_leaf(self._curvatures), 1e-150)
        if form == SOFTMAX:
            # Friedman's factor: each output moves as though the others stood still.
            steps *= 1 - 1 / steps.shape[1]
        return steps if form == RESIDUAL else steps.clip(-LONGEST_NEWTON_STEP, LONGEST_NEWTON_STEP)

    def best_lengths(self, directions: Floats, weights: Floats, leaves: Ints, count: int) -> Floats:
        """For each leaf, how far its objects should go along their directions, the largest of which is 1.

        The search starts over all scales, since a loss that is not convex may dip several times.
        """
        risk, outputs, y = self._risk, self._outputs, self._y

        def losses(lengths: Floats) -> Floats:
            each = risk.losses(outputs + lengths.take(leaves, axis=1)[..., None] * directions, y) * weights
            cells = leaves + count * np.arange(len(lengths))[:, None]
            return np.bincount(cells.ravel(), each.ravel(), lengths.size).reshape(lengths.shape).astype(np.float64)

        def best_of(lengths: Floats) -> Floats:
            return np.asarray(lengths[in_blocks(losses, lengths, outputs.size).argmin(axis=0), np.arange(count)])

        reach = 2 * np.abs(risk.arguments(outputs, y)).max() if risk.form == RESIDUAL else LONGEST_SEARCH
        best = best_of(_HALVINGS * np.full(count, reach))
        for width in (1, 1 / 4, 1 / 16):
            best = best_of(np.minimum(best * (1 + width * _AROUND), reach))
        return best
