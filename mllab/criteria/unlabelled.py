"""An unlabelled object costs more the nearer it lies to a boundary, and all cost more if the class shares drift."""

from typing import Any, NamedTuple

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.scores import softmax, winners_and_leads
from mllab.criteria.activations import SIGMOID, activate
from mllab.criteria.losses import SLOPE, VALUE, Loss, hinge_loss, meshalkin_loss, square_of_excess
from mllab.criteria.risk import as_scores, soft_maximum

BELL, HAT = range(2)
UNLABELLED_RISK_TYPE = "Tuple((i8, f8, f8[::1], f8[::1]))"
# Wide enough that the logistic loss's usual margins still feel it.
_BELL_WIDTH = 20.0


def bell_loss(lead: Any, order: int) -> Any:
    """L = exp(−d²/20) is largest on the boundary, where the winner's lead d is zero."""
    dip = meshalkin_loss(lead, order, _BELL_WIDTH) / _BELL_WIDTH
    return 1 - dip if order == VALUE else -dip


def hat_loss(lead: Any, order: int) -> Any:
    """L = (1 − d)₊ is the hinge loss of the winner's lead d, as if the winner were right."""
    return hinge_loss(lead, order, 0.0)


UNLABELLED_LOSSES = {
    "bell": Loss(BELL, "Bell", r"e^{-@^2/20}", bell_loss, convex=False),
    "hat": Loss(HAT, "Hat", r"(1-|@|)_+", hat_loss, convex=False, kinked=True),
}


class UnlabelledRisk(NamedTuple):
    loss: int = BELL
    balance: float = 0.0
    """This is the weight of the penalty on class shares."""
    shares: Floats = np.empty(0)
    """There is one for each output. The single output of two classes stands for the second."""
    leeway: Floats = np.empty(0)
    """Each share may stray this far for free."""

    def losses(self, outputs: Floats) -> Floats:
        """Give each object's loss, from outputs of shape (..., objects, outputs)."""
        scores = as_scores(outputs, max(outputs.shape[-1], 2))
        return np.asarray(lead_loss(self.loss, winners_and_leads(scores)[1], VALUE))

    def mean_loss(self, outputs: Floats) -> Floats:
        probabilities = softmax(outputs) if outputs.shape[-1] > 1 else activate(SIGMOID, outputs)
        drift = square_of_excess(probabilities.mean(axis=-2) - self.shares, VALUE, self.leeway).sum(axis=-1)
        return np.asarray(self.losses(outputs).mean(axis=-1) + self.balance * drift)


def lead_loss(code: int, lead: Any, order: int) -> Any:
    """Give the value or slope at the winning score's lead, which is |g| for two classes."""
    return hat_loss(lead, order) if code == HAT else bell_loss(lead, order)


def fill_probabilities(outputs: Floats, probabilities: Floats) -> None:
    if len(outputs) == 1:
        probabilities[0] = activate(SIGMOID, outputs[0])
    else:
        soft_maximum(outputs, -1, 1.0, probabilities)


def unlabelled_slopes(
    risk: tuple[int, float, Floats, Floats], outputs: Floats, probabilities: Floats, found: Floats, slopes: Floats
) -> None:
    """Fill `slopes` with one object's part in the derivative of `mean_loss`, given the class shares `found`."""
    loss, balance, shares, leeway = risk
    # The penalty on the shares acts through the softmax.
    mean_pull = 0.0
    for k in range(len(outputs)):
        slopes[k] = balance * square_of_excess(found[k] - shares[k], SLOPE, leeway[k])
        mean_pull += probabilities[k] * slopes[k]
    for k in range(len(outputs)):
        slopes[k] = probabilities[k] * (slopes[k] - mean_pull)
    # The loss of the lead acts on the best two outputs alone.
    best, rival = _best_two(outputs)
    lead = outputs[best] - (outputs[rival] if rival >= 0 else 0.0)
    slope = np.sign(lead) * lead_loss(loss, abs(lead), SLOPE)
    slopes[best] += slope
    if rival >= 0:
        slopes[rival] -= slope


def _best_two(outputs: Floats) -> tuple[int, int]:
    """Find the largest output and the next, which is −1 if there is only one."""
    best = 0
    rival = -1
    for k in range(1, len(outputs)):
        if outputs[k] > outputs[best]:
            rival = best
            best = k
        elif rival < 0 or outputs[k] > outputs[rival]:
            rival = k
    return best, rival
