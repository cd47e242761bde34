"""The answer of Parzen's window at one place, worked out: a vote, a mean or a density."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.scores import log_sum_exp
from mllab.base.words import number, power
from mllab.criteria.kernels import WINDOW_KERNELS, squared_distances
from mllab.figures.working import Equation, Working, working
from mllab.schools.analogism.parzen import ParzenModel, window_weights
from mllab.schools.analogism.parzen_density import ParzenDensity
from mllab.schools.analogism.votes_working import tally
from mllab.schools.common.written_sums import answer_heading, board_caption, joined, power_of_e, short_vector, term

_KERNEL_FORMS = {
    "gaussian": "exp(−{}²/2)",
    "epanechnikov": "max(1 − {}², 0)",
    "quartic": "max(1 − {}², 0)²",
    "triangular": "max(1 − {}, 0)",
    "rectangular": "[{} < 1]",
}
# Farther from every object than this many widths, the Gaussian weights come near to underflowing.
_FARTHEST = 20


def worked_window(model: ParzenModel, x: Floats) -> Working:
    sample = model.sample
    method = model.method
    squares = squared_distances(x[None], sample.X)
    squared_widths = model.squared_widths(squares)
    width = np.sqrt(squared_widths).item()
    order = np.argsort(squares[0], kind="stable")
    nearest = order[0]
    distance = np.sqrt(squares[0, nearest])

    lines = []
    if method.width == "variable":
        lines.append(Equation(f"The window reaches to neighbour {method.k + 1}", "h", result=number(width)))
    lines += _one_weight(f"The nearest is {sample.name_of(nearest)}", method.kernel, distance, width)
    weights = WINDOW_KERNELS[method.kernel].of_square(squares / squared_widths)[0]
    symbol = "K(rᵢ)"
    if method.kernel == "gaussian" and distance > _FARTHEST * width:
        (weights,) = window_weights(squares, squared_widths, method.kernel)
        symbol = "wᵢ"
        words = "All weights are tiny, so divide them by the largest"
        lines.append(Equation(words, "wᵢ = K(rᵢ) / K(r)", result=short_vector(weights[order[:4]])))
    if not weights.any():
        lines.append(Equation("The window is empty, so there is no answer", "Σᵢ K(rᵢ)", result="0"))
        return working(answer_heading(x), lines, np.full(sample.outputs, np.nan), board_caption(sample))
    votes, scores = tally(sample, sample.y[order], weights[order], symbol)
    return working(answer_heading(x), [*lines, *votes], scores, board_caption(sample))


def worked_density(model: ParzenDensity, x: Floats) -> Working:
    """The outcome is ln p(x), since p(x) itself may be beyond the range of floats."""
    sample = model.sample
    squares = squared_distances(x[None], sample.X)[0]
    distances = np.sqrt(squares)
    log_unit_volume = WINDOW_KERNELS[model.kernel].log_volume(sample.features)
    log_volumes = log_unit_volume + sample.features * np.log(model.widths)
    log_bumps = _log_kernel(model.kernel, squares / model.widths**2) - log_volumes
    order = np.lexsort((distances, -log_bumps))
    reaching = order[np.isfinite(log_bumps[order])]
    top = order[0]
    log_total = float(log_sum_exp(log_bumps[None, reaching])[0]) if len(reaching) else -np.inf
    log_density = log_total - np.log(len(sample))

    words = "The highest bump here is that of" if len(reaching) else "No bump reaches here; the nearest is"
    lines = [
        *_one_weight(f"{words} {sample.name_of(top)}", model.kernel, distances[top], model.widths[top]),
        Equation(
            "The volume under its window",
            "V(h) = V(1)·hⁿ",
            f"{power_of_e(log_unit_volume)}·{power(term(model.widths[top]), sample.features)}",
            power_of_e(log_volumes[top]),
        ),
        Equation(
            "All the bumps at x, from the highest",
            "Σᵢ K(rᵢ) / V(hᵢ)" if model.neighbours else "Σᵢ K(rᵢ) / V(h)",
            joined(map(power_of_e, log_bumps[reaching])),
            power_of_e(log_total),
        ),
        Equation(
            "The density is their mean", "p(x)", f"{power_of_e(log_total)} / {len(sample)}", power_of_e(log_density)
        ),
    ]
    return working(answer_heading(x), lines, np.array([log_density]), board_caption(sample))


def _log_kernel(kernel: str, r_squared: Floats) -> Floats:
    if kernel == "gaussian":
        return -r_squared / 2
    with np.errstate(divide="ignore"):
        return np.log(WINDOW_KERNELS[kernel].of_square(r_squared))


def _one_weight(words: str, kernel: str, distance: float, width: float) -> list[Equation]:
    r = distance / width
    form = _KERNEL_FORMS[kernel]
    weight = power_of_e(_log_kernel(kernel, np.array([r**2]))[0])
    return [
        Equation(f"{words}, at the distance ρ", "r = ρ / h", f"{number(distance)} / {number(width)}", number(r)),
        Equation("Its weight", f"K(r) = {form.format('r')}", form.format(term(r)), weight),
    ]
