"""Newton's method for several softmax regressions at once, whose objects may belong to the classes in shares.

    weights  (models, outputs, inputs)      inputs  (inputs, objects)      counts  (models, outputs, objects)

Objects run along the last axis, where NumPy is fast. The objective is Σ counts·ln p − penalty·‖weights‖².
"""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import blocks

_MOST_HALVINGS = 30


def log_softmax(logits: Floats) -> Floats:
    """Take the logarithm of the softmax over the last axis but one."""
    logits = logits - logits.max(axis=-2, keepdims=True)
    return np.asarray(logits - np.log(np.exp(logits).sum(axis=-2, keepdims=True)))


def softmax_newton_step(weights: Floats, inputs: Floats, counts: Floats, penalty: float) -> Floats:
    """Improve each model by one Newton step, which is halved until the objective does not fall."""

    def objectives(trial: Floats, log_probabilities: Floats) -> Floats:
        return np.asarray((counts * log_probabilities).sum(axis=(1, 2)) - penalty * (trial**2).sum(axis=(1, 2)))

    totals = counts.sum(axis=1, keepdims=True)
    log_probabilities = log_softmax(weights @ inputs)
    probabilities = np.exp(log_probabilities)
    gradients = (counts - totals * probabilities) @ inputs.T - 2 * penalty * weights
    hessians = _negative_hessians(probabilities, totals, inputs, penalty)
    step = np.linalg.solve(hessians, gradients.reshape(len(weights), -1, 1)).reshape(weights.shape)

    before = objectives(weights, log_probabilities)
    for _ in range(_MOST_HALVINGS):
        trial = weights + step
        worse = objectives(trial, log_softmax(trial @ inputs)) < before - 1e-12 * np.abs(before)
        if not worse.any():
            break
        step[worse] /= 2
    return np.asarray(np.where(worse[:, None, None], weights, trial))


def _negative_hessians(probabilities: Floats, totals: Floats, inputs: Floats, penalty: float) -> Floats:
    """For each model, give Σᵢ totalᵢ·(diag pᵢ − pᵢpᵢᵀ) ⊗ xᵢxᵢᵀ + 2·penalty·I."""
    models, outputs, objects = probabilities.shape
    width = len(inputs)
    size = outputs * width
    hessians = np.tile(2 * penalty * np.eye(size), (models, 1, 1))
    for some in blocks(objects, models * size):
        products = probabilities[:, :, None, some] * inputs[:, some]
        weighted = products * totals[:, :, None, some]
        hessians -= weighted.reshape(models, size, -1) @ products.reshape(models, size, -1).swapaxes(1, 2)
        diagonal_blocks = weighted @ inputs[:, some].T
        for k in range(outputs):
            own = slice(k * width, (k + 1) * width)
            hessians[:, own, own] += diagonal_blocks[:, k]
    return hessians
