"""An object's loss as a function of a model's outputs: one output for a value or two classes, else many."""

from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.compiled import compiled
from mllab.base.scores import log_loss, log_sum_exp, margins, own_scores
from mllab.criteria.losses import LN2, LOGISTIC, loss_term

RESIDUAL, BINARY, SOFTMAX, RIVAL_SUM, WORST_RIVAL = range(5)
RISK_TYPE = "Tuple((i8, i8, f8))"


class Risk(NamedTuple):
    loss: int
    form: int
    shape: float = 0.0

    def losses(self, outputs: Floats, y: Array, blur: float = 0.0) -> Floats:
        """Each object's loss, from outputs of shape (..., objects, outputs)."""
        losses: Floats
        if self.form == SOFTMAX:
            return log_loss(outputs, y)
        if self.form == RIVAL_SUM:
            each = loss_term(self.loss, own_scores(outputs, y)[..., None] - outputs, 0, self.shape, blur)
            losses = each.sum(axis=-1) - own_scores(each, y)
        else:
            losses = loss_term(self.loss, self.arguments(outputs, y, blur), 0, self.shape, blur)
        return np.asarray(losses)

    def arguments(self, outputs: Floats, y: Array, blur: float = 0.0) -> Floats:
        """Each object's residual or margin."""
        if self.form == RESIDUAL:
            return outputs[..., 0] - y.astype(np.float64)
        if self.form == BINARY:
            return outputs[..., 0] * (2.0 * y.astype(np.float64) - 1)
        if not blur:
            return margins(outputs, y)
        rivals = np.where(y[:, None] == np.arange(outputs.shape[-1]), -np.inf, outputs)
        return own_scores(outputs, y) - blur * log_sum_exp(rivals / blur)

    def derivatives(self, outputs: Floats, y: Array, blur: float = 0.0) -> tuple[Floats, Floats]:
        """Each object's gradient (objects, outputs) and Hessian (objects, outputs, outputs)."""
        if self.form <= BINARY:
            arguments, signs = self.arguments(outputs, y), 2.0 * y - 1 if self.form == BINARY else 1.0
            slope, curvature = (loss_term(self.loss, arguments, order, self.shape, blur) for order in (1, 2))
            return (signs * slope)[:, None], curvature[:, None, None]
        slopes, curvatures = np.zeros_like(outputs), np.zeros((*outputs.shape, outputs.shape[1]))
        _derivatives_among_classes((*self,), outputs, y.astype(np.float64), blur, slopes, curvatures)
        return slopes, curvatures


def logistic_risk(classes: int) -> Risk:
    """−log₂ of the own class's probability."""
    return Risk(LOGISTIC, SOFTMAX if classes > 2 else BINARY)


def output_count(classes: int) -> int:
    """How many outputs carry weights: one serves two classes, and regression."""
    return classes if classes > 2 else 1


def as_scores(outputs: Floats, classes: int) -> Floats:
    """Two classes share one output g, as the scores −g/2 and g/2, so that the margin is y·g."""
    return np.moveaxis(np.multiply.outer([-0.5, 0.5], outputs[..., 0]), 0, -1) if classes == 2 else outputs


def as_outputs(scores: Floats) -> Floats:
    return scores[..., 1:] - scores[..., :1] if scores.shape[-1] == 2 else scores


def object_slopes(risk: tuple[int, int, float], outputs: Floats, y: float, blur: float, slopes: Floats) -> None:
    """Fill `slopes` with the derivative of one object's loss by each output."""
    loss, form, shape = risk
    own = int(y)
    if form == RESIDUAL:
        slopes[0] = loss_term(loss, outputs[0] - y, 1, shape, blur)
    elif form == BINARY:
        slopes[0] = (2 * y - 1) * loss_term(loss, (2 * y - 1) * outputs[0], 1, shape, blur)
    elif form == RIVAL_SUM:
        slopes[own] = 0.0
        for k in range(len(outputs)):
            if k != own:
                slopes[k] = -loss_term(loss, outputs[own] - outputs[k], 1, shape, blur)
                slopes[own] -= slopes[k]
    else:
        top = soft_maximum(outputs, -1 if form == SOFTMAX else own, 1.0 if form == SOFTMAX else blur, slopes)
        slopes[own] -= 1
        factor = 1 / LN2 if form == SOFTMAX else -loss_term(loss, outputs[own] - top, 1, shape, blur)
        for k in range(len(outputs)):
            slopes[k] *= factor


def soft_maximum(outputs: Floats, skipped: int, blur: float, shares: Floats) -> float:
    """blur · ln Σ exp(output / blur), or the maximum when blur is 0. Fills `shares` with its gradient."""
    top, total = -np.inf, 0.0
    for k in range(len(outputs)):
        if k != skipped:
            top = max(top, outputs[k])
    for k in range(len(outputs)):
        shares[k] = 0.0 if k == skipped else np.exp((outputs[k] - top) / max(blur, 1e-100))
        total += shares[k]
    for k in range(len(outputs)):
        shares[k] /= total
    return float(top + blur * np.log(total))


@compiled(f"void({RISK_TYPE}, f8[:, ::1], f8[::1], f8, f8[:, ::1], f8[:, :, ::1])")
def _derivatives_among_classes(
    risk: tuple[int, int, float], outputs: Floats, y: Floats, blur: float, slopes: Floats, curvatures: Floats
) -> None:
    loss, form, shape = risk
    count = outputs.shape[1]
    shares = np.empty(count)
    for i in range(len(y)):
        object_slopes(risk, outputs[i], y[i], blur, slopes[i])
        own, hessian = int(y[i]), curvatures[i]
        if form == RIVAL_SUM:
            for k in range(count):
                if k != own:
                    hessian[k, k] = loss_term(loss, outputs[i, own] - outputs[i, k], 2, shape, blur)
                    hessian[k, own] = hessian[own, k] = -hessian[k, k]
                    hessian[own, own] += hessian[k, k]
        else:
            # The soft maximum bends, and under the worst rival so does the loss of it.
            inner, outer = 1 / LN2, 0.0
            top = soft_maximum(outputs[i], -1 if form == SOFTMAX else own, 1.0 if form == SOFTMAX else blur, shares)
            if form == WORST_RIVAL:
                inner = -loss_term(loss, outputs[i, own] - top, 1, shape, blur) / blur if blur else 0.0
                outer = loss_term(loss, outputs[i, own] - top, 2, shape, blur)
            for j in range(count):
                for k in range(count):
                    hessian[j, k] = inner * shares[j] * ((j == k) - shares[k])
                    hessian[j, k] += outer * (shares[j] - (j == own)) * (shares[k] - (k == own))
