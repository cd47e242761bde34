"""How far a boosted model moves in each leaf of a new tree: by Newton's step, a line search or a plain step."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.blocks import in_blocks
from mllab.criteria.losses import EXPONENTIAL, HINGE, LOGISTIC, QUADRATIC, SIGMOID, SQUARED
from mllab.criteria.risk import BINARY, RESIDUAL, RIVAL_SUM, SOFTMAX, Risk

# Where a loss of margins falls for ever, a step of the outputs must end somewhere.
LONGEST_NEWTON_STEP = 20.0
LONGEST_SEARCH = 4.0
PLAIN_STEP = 4.0
# An empty leaf divides 0 by this, and so stays still.
TINY = 1e-150
_HALVINGS = np.append(0, 0.5 ** np.arange(20)[::-1])[:, None]
_AROUND = np.array([-4, -3, -2, -1, 0, 1, 2, 3, 4])[:, None] / 4


class LocalLoss(NamedTuple):
    """This is the loss near the objects' present outputs. The outputs and both derivatives are (objects, outputs)."""

    risk: Risk
    outputs: Floats
    y: Array
    residuals: Floats
    curvatures: Floats


class Leaves(NamedTuple):
    """Each object is in one of `size` leaves, and has a weight: 1 if it was drawn, and 0 if not."""

    of_objects: Ints
    weights: Floats
    size: int

    @classmethod
    def single(cls, weights: Floats) -> "Leaves":
        """Put all the objects into one leaf."""
        return cls(np.zeros(len(weights), np.int64), weights, 1)

    def sums(self, values: Floats) -> Floats:
        """Add up the weighted values in each leaf, from (objects, outputs) to (leaves, outputs)."""
        sums = np.empty((self.size, values.shape[1]))
        for k in range(values.shape[1]):
            sums[:, k] = np.bincount(self.of_objects, self.weights * values[:, k], self.size)
        return sums

    def means(self, values: Floats) -> Floats:
        """The mean in an empty leaf is 0."""
        totals = np.maximum(np.bincount(self.of_objects, self.weights, self.size), TINY)
        return np.asarray(self.sums(values) / totals[:, None])


def pseudo_residuals(risk: Risk, outputs: Floats, y: Array) -> LocalLoss:
    """Find each object's antigradient r = −∂L/∂g, and with it the curvature ∂²L/∂g²."""
    gradients, hessians = risk.derivatives(outputs, y)
    return LocalLoss(risk, outputs, y, residuals=-gradients, curvatures=hessians.diagonal(0, 1, 2))


def newton_steps(loss: LocalLoss, leaves: Leaves) -> Floats:
    """Each leaf takes Newton's step for its objects: Σ r / Σ ∂²L/∂g²."""
    steps = leaves.sums(loss.residuals) / np.maximum(leaves.sums(loss.curvatures), TINY)
    if loss.risk.form == SOFTMAX:
        steps *= 1 - 1 / steps.shape[1]  # Friedman's factor allows for all outputs moving at once.
    if loss.risk.form == RESIDUAL:
        return steps
    return steps.clip(-LONGEST_NEWTON_STEP, LONGEST_NEWTON_STEP)


def plain_steps(loss: LocalLoss, leaves: Leaves) -> Floats:
    """Each leaf moves by a fixed multiple of its mean pseudo-residual."""
    rivals = loss.outputs.shape[1] - 1 if loss.risk.form == RIVAL_SUM else 1
    return PLAIN_STEP / rivals * leaves.means(loss.residuals)


def searched_steps(loss: LocalLoss, leaves: Leaves) -> Floats:
    """Each leaf goes along the sum of its pseudo-residuals, as far as gives the least loss."""
    sums = leaves.sums(loss.residuals)
    directions = sums / np.maximum(np.abs(sums).max(axis=1, keepdims=True), 1e-300)
    lengths = line_search(loss, directions[leaves.of_objects], leaves)
    return np.asarray(directions * lengths[:, None])


def step_rule(risk: Risk) -> Callable[[LocalLoss, Leaves], Floats]:
    """Choose how the leaves move. A rule gives what to add in each, as (leaves, outputs)."""
    # With these losses the best step takes a leaf that is barely decided as far as a pure one, and never past a kink.
    # So the residuals would keep their proportions, and every round would grow the same tree.
    if risk.loss in (HINGE, SIGMOID):
        return plain_steps
    # These losses bend everywhere, so a leaf can divide its slope by its curvature.
    if risk.loss in (LOGISTIC, EXPONENTIAL, QUADRATIC, SQUARED) and risk.form in (RESIDUAL, BINARY, SOFTMAX):
        return newton_steps
    return searched_steps


def leaf_steps(loss: LocalLoss, leaves: Leaves) -> Floats:
    return step_rule(loss.risk)(loss, leaves)


def line_search(loss: LocalLoss, directions: Floats, leaves: Leaves) -> Floats:
    """Find, to about 1%, how far each leaf's objects should go along their directions, the largest of which is 1.

    The search starts over all scales, since a loss that is not convex may dip several times.
    """

    def losses_at(lengths: Floats) -> Floats:
        """Both the lengths and the sums of losses are (trials, leaves)."""
        moved = loss.outputs + lengths.take(leaves.of_objects, axis=1)[..., None] * directions
        losses = loss.risk.losses(moved, loss.y) * leaves.weights
        cells = leaves.of_objects + leaves.size * np.arange(len(lengths))[:, None]
        return np.bincount(cells.ravel(), losses.ravel(), lengths.size).reshape(lengths.shape).astype(np.float64)

    def best_of(lengths: Floats) -> Floats:
        best_trials = in_blocks(losses_at, lengths, loss.outputs.size).argmin(axis=0)
        return np.asarray(lengths[best_trials, np.arange(leaves.size)])

    reach = LONGEST_SEARCH
    if loss.risk.form == RESIDUAL:
        reach = 2 * np.abs(loss.risk.arguments(loss.outputs, loss.y)).max()
    best = best_of(_HALVINGS * np.full(leaves.size, reach))
    for width in (1, 1 / 4, 1 / 16):
        best = best_of(np.minimum(best * (1 + width * _AROUND), reach))
    return best


def best_length(loss: LocalLoss, direction: Floats, weights: Floats) -> float:
    """Find the multiple of the direction, one for all objects, that gives the least loss."""
    largest = float(np.abs(direction).max()) or 1.0
    return float(line_search(loss, direction / largest, Leaves.single(weights)).item()) / largest
