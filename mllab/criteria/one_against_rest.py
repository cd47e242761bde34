"""How a two-class method handles more: a machine for each class against the rest. Two classes need only one."""

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.criteria.losses import loss_term
from mllab.criteria.risk import as_outputs, as_scores


def signs(y: Ints, classes: int) -> Floats:
    """Shape (objects, machines): 1 for a machine's own class, and −1 for the rest."""
    return np.where(y[:, None] == np.arange(classes == 2, classes), 1.0, -1.0)


def rest_scores(outputs: Floats) -> Floats:
    """Halved, so that outputs of 1 and −1 make a margin of 1."""
    return as_scores(outputs, 2) if outputs.shape[-1] == 1 else outputs / 2


def rest_losses(loss: int, scores: Floats, y: Ints) -> Floats:
    """Each object's loss, averaged over the machines."""
    outputs = as_outputs(scores) if scores.shape[-1] == 2 else 2 * scores
    return np.asarray(loss_term(loss, outputs * signs(y, scores.shape[-1]), 0, 0.0, 0.0).mean(axis=-1))
