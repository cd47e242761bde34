"""An object's loss is a function of a model's outputs: one output for a value or two classes, else many."""

from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.compiled import compiled
from mllab.base.scores import log_loss, log_sum_exp, margins, own_scores
from mllab.criteria.losses import CURVATURE, LN2, LOGISTIC, SLOPE, VALUE, loss_term, poisson_loss

RESIDUAL, BINARY, SOFTMAX, RIVAL_SUM, WORST_RIVAL, COUNT = range(6)
RISK_TYPE = "Tuple((i8, i8, f8))"
# Within these, a mean count is not zero, and its squared error can be squared again.
_LOG_COUNTS = (-700.0, 80.0)


class Risk(NamedTuple):
    loss: int
    form: int
    shape: float = 0.0

    @property
    def of_values(self) -> bool:
        return self.form in (RESIDUAL, COUNT)

    def linked(self, answers: Floats) -> Floats:
        """Give the outputs that make these answers. The link of a count is the logarithm."""
        return np.log(np.maximum(answers, np.exp(_LOG_COUNTS[0]))) if self.form == COUNT else answers

    def unlinked(self, outputs: Floats) -> Floats:
        """Give the answers that these outputs make. A mean count is the exponential of its output."""
        return np.exp(np.clip(outputs, *_LOG_COUNTS)) if self.form == COUNT else outputs

    def losses(self, outputs: Floats, y: Array, blur: float = 0.0) -> Floats:
        """Give each object's loss, from outputs of shape (..., objects, outputs)."""
        losses: Floats
        if self.form == SOFTMAX:
            return log_loss(outputs, y)
        if self.form == COUNT:
            return np.asarray(poisson_loss(outputs[..., 0], VALUE, y))
        if self.form == RIVAL_SUM:
            each = loss_term(self.loss, own_scores(outputs, y)[..., None] - outputs, VALUE, self.shape, blur)
            losses = each.sum(axis=-1) - own_scores(each, y)
        else:
            losses = loss_term(self.loss, self.arguments(outputs, y, blur), VALUE, self.shape, blur)
        return np.asarray(losses)

    def arguments(self, outputs: Floats, y: Array, blur: float = 0.0) -> Floats:
        """Give each object's residual or margin."""
        if self.of_values:
            return self.unlinked(outputs[..., 0]) - y.astype(np.float64)
        if self.form == BINARY:
            return outputs[..., 0] * (2.0 * y.astype(np.float64) - 1)
        if not blur:
            return margins(outputs, y)
        rivals = np.where(y[:, None] == np.arange(outputs.shape[-1]), -np.inf, outputs)
        return own_scores(outputs, y) - blur * log_sum_exp(rivals / blur)

    def derivatives(self, outputs: Floats, y: Array, blur: float = 0.0) -> tuple[Floats, Floats]:
        """Give each object's gradient (objects, outputs) and Hessian (objects, outputs, outputs)."""
        if self.form == COUNT:
            counts = y[:, None]
            return poisson_loss(outputs, SLOPE, counts), poisson_loss(outputs, CURVATURE, counts)[:, None]
        if self.form <= BINARY:
            arguments = self.arguments(outputs, y)
            signs = 2.0 * y - 1 if self.form == BINARY else 1.0
            slope = loss_term(self.loss, arguments, SLOPE, self.shape, blur)
            curvature = loss_term(self.loss, arguments, CURVATURE, self.shape, blur)
            return (signs * slope)[:, None], curvature[:, None, None]
        slopes = np.zeros(outputs.shape)
        curvatures = np.zeros((*outputs.shape, outputs.shape[1]))
        if self.form == SOFTMAX:
            _softmax_derivatives(outputs, y.astype(np.float64), np.empty(outputs.shape[1]), slopes, curvatures)
        else:
            _derivatives_against_rivals((*self,), outputs, y.astype(np.float64), blur, slopes, curvatures)
        return slopes, curvatures


def logistic_risk(classes: int) -> Risk:
    """The loss is −log₂ of the own class's probability."""
    return Risk(LOGISTIC, SOFTMAX if classes > 2 else BINARY)


def output_count(classes: int) -> int:
    """Count the outputs that carry weights. One serves two classes, and regression."""
    return classes if classes > 2 else 1


def as_scores(outputs: Floats, classes: int) -> Floats:
    """Two classes share one output g, as the scores −g/2 and g/2, so that the margin is y·g."""
    if classes != 2:
        return outputs
    scores: Floats = np.multiply.outer([-0.5, 0.5], outputs[..., 0])
    return scores.transpose(*range(1, scores.ndim), 0)


def as_outputs(scores: Floats) -> Floats:
    return scores[..., 1:] - scores[..., :1] if scores.shape[-1] == 2 else scores


def object_slopes(risk: tuple[int, int, float], outputs: Floats, y: float, blur: float, slopes: Floats) -> None:
    """Fill `slopes` with the derivative of one object's loss by each output."""
    loss, form, shape = risk
    own = int(y)
    if form == RESIDUAL:
        slopes[0] = loss_term(loss, outputs[0] - y, SLOPE, shape, blur)
    elif form == COUNT:
        slopes[0] = poisson_loss(outputs[0], SLOPE, y)
    elif form == BINARY:
        sign = 2 * y - 1
        slopes[0] = sign * loss_term(loss, sign * outputs[0], SLOPE, shape, blur)
    elif form == RIVAL_SUM:
        slopes[own] = 0.0
        for k in range(len(outputs)):
            if k != own:
                slopes[k] = -loss_term(loss, outputs[own] - outputs[k], SLOPE, shape, blur)
                slopes[own] -= slopes[k]
    elif form == SOFTMAX:
        softmax_slopes(outputs, own, slopes, slopes)
    else:
        rival = soft_maximum(outputs, own, blur, slopes)
        slopes[own] -= 1
        slope = loss_term(loss, outputs[own] - rival, SLOPE, shape, blur)
        for k in range(len(outputs)):
            slopes[k] *= -slope


def softmax_slopes(outputs: Floats, own: int, p: Floats, slopes: Floats) -> None:
    """L = −log₂ p(own class), so its slope by output k is (pₖ − [k = own]) / ln 2."""
    soft_maximum(outputs, -1, 1.0, p)  # This fills `p` with the probabilities pₖ.
    for k in range(len(outputs)):
        slopes[k] = (p[k] - (k == own)) * (1 / LN2)


def soft_maximum(outputs: Floats, skipped: int, blur: float, shares: Floats) -> float:
    """Give blur · ln Σ exp(output / blur), or the maximum when blur is 0. Fill `shares` with its gradient."""
    top = -np.inf
    for k in range(len(outputs)):
        if k != skipped:
            top = max(top, outputs[k])
    total = 0.0
    for k in range(len(outputs)):
        shares[k] = 0.0 if k == skipped else np.exp((outputs[k] - top) / max(blur, 1e-100))
        total += shares[k]
    for k in range(len(outputs)):
        shares[k] /= total
    return float(top + blur * np.log(total))


@compiled("void(f8[:, ::1], f8[::1], f8[::1], f8[:, ::1], f8[:, :, ::1])", allocates=False)
def _softmax_derivatives(outputs: Floats, y: Floats, p: Floats, slopes: Floats, curvatures: Floats) -> None:
    """The curvature by the outputs j and k is pⱼ·([j = k] − pₖ) / ln 2. One object's probabilities go in `p`."""
    for i in range(len(y)):
        softmax_slopes(outputs[i], int(y[i]), p, slopes[i])
        for j in range(len(p)):
            for k in range(len(p)):
                curvatures[i, j, k] = 1 / LN2 * p[j] * ((j == k) - p[k])


@compiled(f"void({RISK_TYPE}, f8[:, ::1], f8[::1], f8, f8[:, ::1], f8[:, :, ::1])")
def _derivatives_against_rivals(
    risk: tuple[int, int, float], outputs: Floats, y: Floats, blur: float, slopes: Floats, curvatures: Floats
) -> None:
    loss, form, shape = risk
    count = outputs.shape[1]
    shares = np.empty(count)
    for i in range(len(y)):
        object_slopes(risk, outputs[i], y[i], blur, slopes[i])
        own = int(y[i])
        hessian = curvatures[i]
        if form == RIVAL_SUM:
            for k in range(count):
                if k != own:
                    hessian[k, k] = loss_term(loss, outputs[i, own] - outputs[i, k], CURVATURE, shape, blur)
                    hessian[k, own] = hessian[own, k] = -hessian[k, k]
                    hessian[own, own] += hessian[k, k]
        else:
            # The soft maximum of the rivals bends, and so does the loss of it.
            top = soft_maximum(outputs[i], own, blur, shares)
            inner = -loss_term(loss, outputs[i, own] - top, SLOPE, shape, blur) / blur if blur else 0.0
            outer = loss_term(loss, outputs[i, own] - top, CURVATURE, shape, blur)
            for j in range(count):
                for k in range(count):
                    hessian[j, k] = inner * shares[j] * ((j == k) - shares[k])
                    hessian[j, k] += outer * (shares[j] - (j == own)) * (shares[k] - (k == own))
