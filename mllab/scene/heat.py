"""How a model's values become the shades and level lines of a heat map."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.blocks import evenly_chosen
from mllab.base.words import number
from mllab.model.implicit import Implicit
from mllab.model.model import Model
from mllab.model.unsupervised import Density, Reduction
from mllab.scene.messages import ColourBar
from mllab.scene.plane import Plane, value_range

HELD_SHARES = (0.5, 0.8, 0.95)
# Places on the colour scale of values. Points must stay clear on the deepest.
_PAPER = 0.5
_DEEP_BLUE = 0.17
_PALE_ORANGE = 0.62
_CODE_TINT = 0.2
_MOST_CONSULTED = 1000
_LEAST_LOGARITHM = -1e100


@dataclass(frozen=True, eq=False)
class Heat:
    shade: Callable[[Array], Array]
    """This function maps values to places on the colour scale, from 0 to 1."""
    levels: Sequence[float]
    bar: ColourBar | None = None


def finite(values: Array) -> Array:
    """A line needs numbers to pass between, and a log-density may be infinite."""
    return np.asarray(np.nan_to_num(values.astype(np.float64), neginf=_LEAST_LOGARITHM))


def holding_levels(log_densities: Floats) -> list[float]:
    """Return the levels above which the `HELD_SHARES` of these objects lie."""
    return [float(np.quantile(finite(log_densities), 1 - share)) for share in HELD_SHARES]


def heat_of(plane: Plane, model: Model) -> Heat:
    """Without answers the scale is set by the values at the training points, so that zooming keeps the colours."""
    if isinstance(model, Implicit):
        return _of_discriminator()
    if not isinstance(model, Density | Reduction):
        low, high = value_range(plane.experiment.points)
        levels = np.linspace(low, high, 9)[1:-1].tolist() if model.continuous else []
        return Heat(lambda values: np.clip((values - low) / (high - low), 0, 1), levels)
    flat = plane.flattened(model)
    seen = finite(flat.scores(flat.sample.X[evenly_chosen(len(flat.sample), _MOST_CONSULTED)])[:, 0])
    if isinstance(model, Reduction):
        return _of_code(float(seen.min()), float(seen.max()))
    return _of_density(seen) if model.has_density else _of_region(seen)


def _of_code(low: float, high: float) -> Heat:
    ends = _PAPER - _CODE_TINT, _PAPER + _CODE_TINT
    bar = ColourBar(f"code z₁: {number(low, 2)} to {number(high, 2)}", *ends)
    levels = np.linspace(low, high, 9).tolist() if high > low else []
    return Heat(lambda values: np.interp(values, (low, high), ends), levels, bar)


def _of_density(seen: Floats) -> Heat:
    # A spike on a few objects must not bleach the rest.
    top = float(min(seen.max(), np.quantile(seen, 0.9) + 1))
    peak = number(np.exp(top), 2) if abs(top) < 600 else f"exp({number(top)})"
    text = f"density 0 to {peak}"
    if top < seen.max():
        text += " and over"

    def shade(values: Array) -> Array:
        return np.asarray(_PAPER + (_DEEP_BLUE - _PAPER) * np.exp(np.minimum(values - top, 0)))

    return Heat(shade, holding_levels(seen), ColourBar(text, _PAPER, _DEEP_BLUE))


def _of_discriminator() -> Heat:
    """The scale is fixed, so the map fades to paper as the discriminator is reduced to guessing."""
    ends = 1 - _DEEP_BLUE, _DEEP_BLUE
    bar = ColourBar("discriminator: fake to real", *ends)
    return Heat(lambda values: np.interp(values, (0, 1), ends), [0.5], bar)


def _of_region(seen: Floats) -> Heat:
    """Inside and outside differ at once, however little the score does."""
    deepest = float(np.abs(seen).max()) or 1.0
    edge = 0.06

    def shade(values: Array) -> Array:
        inside = np.interp(values, (0, deepest), (_PAPER - edge, _DEEP_BLUE + edge))
        return np.where(values >= 0, inside, np.interp(values, (-8 * deepest, 0), (_PALE_ORANGE, _PAPER)))

    return Heat(shade, [0.0], ColourBar("outside to inside (no density)", _PALE_ORANGE, _DEEP_BLUE + edge))
