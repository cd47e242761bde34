"""Penalties R(w) = Σ r(wⱼ) have derivatives and proximal steps. The style is that of losses.py."""

from dataclasses import dataclass
from typing import Any

from mllab.criteria.losses import VALUE, log_of_square, magnitude, square, square_of_excess

NONE, L2, RFM, L1, L0, ELASTIC_NET, SFM = range(7)


@dataclass(frozen=True)
class Regulariser:
    code: int
    name: str
    formula: str
    prior: str
    convex: bool = True
    selective: bool = False
    """Some penalties have the selectivity parameter μ."""

    @property
    def kinked(self) -> bool:
        return is_kinked(self.code)


REGULARISERS = {
    "none": Regulariser(NONE, "None", "", "flat"),
    "l2": Regulariser(L2, "L2", r"{‖w‖}^2", "Gaussian"),
    "l1": Regulariser(L1, "L1", r"\sum_j|w_j|", "Laplace"),
    "l0": Regulariser(L0, "L0", r"\sum_j[w_j\ne0]", "spike-and-slab", convex=False),
    "elastic_net": Regulariser(
        ELASTIC_NET, "Elastic net", r"\sum_j(\mu|w_j|+w_j^2)", "Laplace times Gaussian", selective=True
    ),
    "sfm": Regulariser(SFM, "SFM", r"\sum_j(2\mu|w_j|+(|w_j|-\mu)_+^2)", "Laplace with Gaussian tails", selective=True),
    "rfm": Regulariser(RFM, "RFM", r"\sum_j\ln(\mu w_j^2+1)", "Student's t", convex=False, selective=True),
}


def is_kinked(code: int) -> bool:
    """A kink at zero calls for the proximal step, which gives exact zeros."""
    return code >= L1


def penalty_term(code: int, w: Any, order: int, mu: float, blur: float) -> Any:
    if code == L2:
        return square(w, order)
    if code == RFM:
        return log_of_square(w, order, mu)
    if code == L1:
        return magnitude(w, order, blur)
    if code == ELASTIC_NET:
        return mu * magnitude(w, order, blur) + square(w, order)
    if code == SFM:
        return 2 * mu * magnitude(w, order, blur) + square_of_excess(w, order, mu)
    return 1.0 * (w != 0) if code == L0 and order == VALUE else 0 * w


def proximal(code: int, w: float, amount: float, mu: float) -> float:
    """Find the v that minimises (v − w)²/2 + amount · r(v), for a kinked r."""
    size = abs(w)
    if code == L1:
        size -= amount
    elif code == ELASTIC_NET:
        size = (size - amount * mu) / (1 + 2 * amount)
    elif code == SFM:
        size = min(size - 2 * amount * mu, size / (1 + 2 * amount))
    elif size * size <= 2 * amount:  # L0 either keeps a weight whole or drops it.
        size = 0.0
    if size <= 0:
        return 0.0
    return size if w > 0 else -size
