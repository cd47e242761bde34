"""Answers, margins and errors, from scores whose last axis runs over classes.

The loops over classes are deliberate: NumPy is slow along a short last axis.
"""

import numpy as np

from mllab.base.arrays import Array, Floats, Ints

NO_ANSWER = -1


def winners_and_leads(scores: Floats) -> tuple[Array, Floats]:
    """Return the class with the largest score, and its lead over the next.

    The first class wins a tie. An object whose scores are NaN gets `NO_ANSWER`.
    """
    lead = scores[..., 1] - scores[..., 0]
    winner = (lead > 0).astype(np.int8)
    np.abs(lead, out=lead)
    if scores.shape[-1] > 2:
        best = np.maximum(scores[..., 0], scores[..., 1])
        for k in range(2, scores.shape[-1]):
            behind = best - scores[..., k]
            np.maximum(winner, (behind < 0) * np.int8(k), out=winner)
            np.abs(np.minimum(lead, behind, out=lead), out=lead)
            if k + 1 < scores.shape[-1]:
                np.maximum(best, scores[..., k], out=best)
    unanswered = np.isnan(lead)
    if unanswered.any():
        winner[unanswered] = NO_ANSWER
        lead[unanswered] = 0.0
    return winner, lead


def own_scores(scores: Floats, y: Ints) -> Floats:
    own: Floats = scores[..., np.arange(len(y)), y]
    return own


def margins(scores: Floats, y: Ints) -> Floats:
    """An object's margin is its own class's score less the best score of any other class."""
    if scores.shape[-1] == 2:
        return (scores[..., 1] - scores[..., 0]) * (2.0 * y - 1)
    rival = np.full(scores.shape[:-1], -np.inf)
    for k in range(scores.shape[-1]):
        np.maximum(rival, scores[..., k], out=rival, where=y != k)
    return np.asarray(own_scores(scores, y) - rival)


def threshold_losses(scores: Floats, y: Ints) -> Floats:
    """The loss is 1 where the margin is not positive, so that a tie counts as an error."""
    return (margins(scores, y) <= 0).astype(np.float64)


def log_sum_exp(scores: Floats) -> Floats:
    """Compute ln Σ exp over the last axis, without overflow."""
    top = scores.max(axis=-1)
    total: Floats = top + np.log(np.exp(scores - top[..., None]).sum(axis=-1))
    return total


def softmax(scores: Floats) -> Floats:
    return np.exp(scores - log_sum_exp(scores)[..., None])


def log_loss(scores: Floats, y: Ints) -> Floats:
    """The loss is −log₂ of the softmax probability of the object's own class."""
    return (log_sum_exp(scores) - own_scores(scores, y)) / float(np.log(2))
