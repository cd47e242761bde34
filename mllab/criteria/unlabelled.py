"""What unlabelled objects cost: each the more the nearer it lies to a boundary, and all if the class shares drift."""

from typing import Any, NamedTuple

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.scores import softmax, winners_and_leads
from mllab.criteria.activations import SIGMOID, activate
from mllab.criteria.losses import HINGE, MESHALKIN, Loss, loss_term, square_of_excess
from mllab.criteria.risk import as_scores, soft_maximum

BELL, HAT = range(2)
UNLABELLED_LOSSES = {
    "bell": Loss(BELL, "Bell", r"e^{-@^2/20}", convex=False),
    "hat": Loss(HAT, "Hat", r"(1-|@|)_+", convex=False, kinked=True),
}
UNLABELLED_RISK_TYPE = "Tuple((i8, f8, f8[::1], f8[::1]))"
# Wide enough that the logistic loss's usual margins still feel it.
_BELL_WIDTH = 20.0


class UnlabelledRisk(NamedTuple):
    loss: int = BELL
    balance: float = 0.0
    """The weight of the penalty on class shares."""
    shares: Floats = np.empty(0)
    """One for each output. The single output of two classes stands for the second."""
    leeway: Floats = np.empty(0)
    """How far each share may stray for free."""

    def losses(self, outputs: Floats) -> Floats:
        """Each object's loss, from outputs of shape (..., objects, outputs)."""
        scores = as_scores(outputs, max(outputs.shape[-1], 2))
        return np.asarray(lead_loss(self.loss, winners_and_leads(scores)[1], 0))

    def mean_loss(self, outputs: Floats) -> Floats:
        chances = softmax(outputs) if outputs.shape[-1] > 1 else activate(SIGMOID, outputs)
        drift = square_of_excess(chances.mean(axis=-2) - self.shares, 0, self.leeway).sum(axis=-1)
        return np.asarray(self.losses(outputs).mean(axis=-1) + self.balance * drift)


def lead_loss(code: int, lead: Any, order: int) -> Any:
    """The value (order 0) or slope (1) at the winning score's lead, which is |g| for two classes."""
    if code == HAT:
        return loss_term(HINGE, lead, order, 0.0, 0.0)
    return (1 - order) - loss_term(MESHALKIN, lead, order, _BELL_WIDTH, 0.0) / _BELL_WIDTH


def fill_chances(outputs: Floats, chances: Floats) -> None:
    if len(outputs) == 1:
        chances[0] = activate(SIGMOID, outputs[0])
    else:
        soft_maximum(outputs, -1, 1.0, chances)


def unlabelled_slopes(
    risk: tuple[int, float, Floats, Floats], outputs: Floats, chances: Floats, mean_chances: Floats, slopes: Floats
) -> None:
    """Fill `slopes` with one object's part in the derivative of `mean_loss`, by each of its outputs."""
    loss, balance, shares, leeway = risk
    mean_pull, best, rival = 0.0, 0, -1
    for k in range(len(outputs)):
        slopes[k] = balance * square_of_excess(mean_chances[k] - shares[k], 1, leeway[k])
        mean_pull += chances[k] * slopes[k]
        if outputs[k] > outputs[best]:
            best, rival = k, best
        elif k != best and (rival < 0 or outputs[k] > outputs[rival]):
            rival = k
    for k in range(len(outputs)):
        slopes[k] = chances[k] * (slopes[k] - mean_pull)
    lead = outputs[best] - (outputs[rival] if rival >= 0 else 0.0)
    slope = np.sign(lead) * lead_loss(loss, abs(lead), 1)
    slopes[best] += slope
    if rival >= 0:
        slopes[rival] -= slope
