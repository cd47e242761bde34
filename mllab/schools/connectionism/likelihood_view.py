"""The Likelihood of a linear model: its loss stands for a law p(y | x), drawn at a few objects along the fit.

The mean of −ln p over the objects rises with the mean loss, so the weights of least loss are the most likely ones.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.errors import InputError
from mllab.base.words import class_name, number
from mllab.criteria.losses import ABSOLUTE, LOGISTIC, POISSON, SQUARED, error_probability
from mllab.criteria.risk import SOFTMAX, Risk
from mllab.figures.figure import Figure, Focus, Spots, round_range
from mllab.figures.marks import Area, Bounds, Dots, Ink, Line, Mark, Text, rectangles, ring, xy
from mllab.schools.common.remarks import sentences
from mllab.schools.common.written_sums import power_of_e
from mllab.schools.connectionism.linear import LinearModel

_STANDS = 4
_MOST_BARS = 60
_SURE = 5.0
"""Beyond this output a class is all but certain, and the picture would show nothing new."""
_LOWEST_FOR_LABELS = 170


class Law(NamedTuple):
    """A law is the distribution of y, given the model's output g."""

    mean: Callable[[Floats], Floats]
    spread: Callable[[Floats], Floats]
    log_p: Callable[[Floats, Floats], Floats]
    """This takes y and g."""
    is_discrete: bool
    formula: str
    """This writes the mean of −ln p by way of the mean loss Q."""
    moral: str


def has_likelihood(risk: Risk) -> bool:
    return risk.loss in (SQUARED, ABSOLUTE, POISSON) or (risk.loss == LOGISTIC and risk.form < SOFTMAX)


def _gaussian(mean_loss: float) -> Law:
    sigma = np.sqrt(mean_loss)
    return Law(
        lambda g: g,
        lambda g: np.full_like(g, sigma),
        lambda y, g: -((y - g) ** 2) / (2 * sigma**2) - np.log(sigma * np.sqrt(2 * np.pi)),
        False,
        "Q / 2σ² + ln(σ√2π)",
        f"So least squares is maximum likelihood under Gaussian noise, for any σ. The likeliest is {number(sigma)}.",
    )


def _laplace(b: float) -> Law:
    return Law(
        lambda g: g,
        lambda g: np.full_like(g, np.sqrt(2) * b),
        lambda y, g: -np.abs(y - g) / b - np.log(2 * b),
        False,
        "Q / b + ln 2b",
        f"So the least loss is maximum likelihood under Laplace's noise, for any b. The likeliest is {number(b)}.",
    )


def _bernoulli() -> Law:
    return Law(
        lambda g: error_probability(-g),
        np.ones_like,
        lambda y, g: -np.logaddexp(0, -(2 * y - 1) * g),
        True,
        "Q·ln 2",
        "So the least logistic loss is maximum likelihood under Bernoulli's law, a biased coin at each x.",
    )


def _poisson(risk: Risk, counts: Floats) -> Law:
    from scipy.special import gammaln, xlogy

    least = (counts - xlogy(counts, counts) + gammaln(counts + 1)).mean()
    return Law(
        risk.unlinked,
        lambda g: np.sqrt(risk.unlinked(g)),
        lambda y, g: y * g - risk.unlinked(g) - gammaln(y + 1),
        True,
        f"Q + {number(least)}",
        sentences(
            "So the least loss is maximum likelihood under Poisson's law, whose variance equals its mean.",
            "Some y are not whole, so their p is only interpolated." if (counts % 1).any() else "",
        ),
    )


def _law_of(model: LinearModel, mean_loss: float) -> Law:
    if model.risk.loss == LOGISTIC:
        return _bernoulli()
    if model.risk.loss == POISSON:
        return _poisson(model.risk, model.sample.y)
    residual = np.sqrt(mean_loss) if model.risk.loss == SQUARED else mean_loss
    if residual <= 1e-12 * np.abs(model.sample.y).max():
        raise InputError("The fit passes through every object, so there is no noise to draw.")
    return _gaussian(mean_loss) if model.risk.loss == SQUARED else _laplace(mean_loss)


def _chosen(across: Floats, among: Ints, pitch: float, picked: int | None) -> Ints:
    """Choose objects about a pitch apart. The picked object takes the place of those that it would overlap."""
    wanted = across[among].min() + pitch * (0.2 + np.arange(_STANDS))
    chosen = [] if picked is None else [picked]
    for nearest in among[np.abs(across[among] - wanted[:, None]).argmin(axis=1)].tolist():
        if (np.abs(across[chosen] - across[nearest]) > 0.75 * pitch).all():
            chosen.append(nearest)
    return np.array(chosen)


def _profile(law: Law, g: Floats, window: Bounds) -> tuple[Floats, Floats, bool]:
    """Give the values of y that are worth drawing at this output, their p, and whether they are drawn as bars."""
    reach = 4 * law.spread(g) + 2 * law.is_discrete
    low, high = np.clip(np.append(law.mean(g) - reach, law.mean(g) + reach), window.bottom, window.top)
    as_bars = law.is_discrete and window.size[1] <= _MOST_BARS
    low = max(low, 0) if law.is_discrete else low
    ys = np.arange(np.ceil(low), np.floor(high) + 1) if as_bars else np.linspace(low, high, 81)
    return ys, np.exp(law.log_p(ys, g)), as_bars


def likelihood_figure(model: LinearModel, focus: Focus) -> Figure:
    """Each law lies on its side along y, and a bar across it at the object's own y is that object's likelihood."""
    sample = model.sample
    y = sample.y.astype(np.float64)

    def outputs(X: Floats) -> Floats:
        return model.problem.outputs(model.weights, model.inputs(X))[:, 0]

    g = outputs(sample.X)
    mean_loss = float(model.risk.losses(g[:, None], sample.y).mean())
    if not mean_loss < 1e100:
        raise InputError("The fit is too far from the objects to draw their likelihoods.")
    law = _law_of(model, mean_loss)
    log_p = law.log_p(y, g)

    across = sample.scaler.undo(sample.X)[:, 0] if sample.is_curve else g
    shown = np.arange(len(y))
    if sample.classes and np.count_nonzero(np.abs(g) < _SURE) >= _STANDS:
        shown = shown[(np.abs(g) < _SURE) | (shown == focus.picked)]
    first = float(across[shown].min())
    span = float(np.ptp(across[shown]))
    span = span if span > 1e-12 * abs(first) else abs(first) or 1.0
    pitch = span / (_STANDS - 0.4)
    chosen = _chosen(across, shown, pitch, focus.picked)
    bottom, top = -0.22, 1.22
    if not sample.classes:
        room = 1.25 * min(float(law.spread(g[chosen]).min()), float(np.ptp(y)) or 1.0)
        bottom, top = round_range(y.min() - (0 if law.is_discrete else room), y.max() + room)
    window = Bounds(first - span / 20, max(first + 1.05 * span, across[chosen].max() + pitch), bottom, top)

    along = np.linspace(window.left, window.right, 121)
    fit = law.mean(outputs(sample.scaler.apply(along[:, None])) if sample.is_curve else along)
    places = xy(across, y)
    marks: list[Mark] = [Line(xy(along, np.clip(fit, 2 * bottom - top, 2 * top - bottom)), "ink", width=2)]
    if sample.classes:
        marks += [Dots(places[y == k], k, 0.5, size=6, shape="class") for k in (0, 1)]
    else:
        marks.append(Dots(places, "muted", 0.5, size=4))

    profiles = [_profile(law, g[i : i + 1], window) for i in chosen]
    tallest = max(np.exp(log_p[chosen]).max(), *(p.max(initial=1e-300) for _, p, _ in profiles))
    stretch = 0.68 * pitch / tallest
    for i, (ys, p, as_bars) in zip(chosen.tolist(), profiles, strict=True):
        ink: Ink = "terrain" if sample.classes else "second"
        marks += _standing_law(across[i], ys, stretch * p, as_bars, min(0.36, window.size[1] / 24), ink)
    for i, (ys, _, _) in zip(chosen.tolist(), profiles, strict=True):
        end = across[i] + stretch * np.exp(log_p[i])
        marks += [Line(xy([across[i], end], y[i]), "accent", width=3), ring(places[i], "accent", 9)]
        if focus.height >= _LOWEST_FOR_LABELS or i == focus.picked:
            # Above its law, a label covers neither the bars nor the next law.
            over = y[i] + 0.13 * (2 * y[i] - 1) if sample.classes else ys.max(initial=y[i]) + window.size[1] / 30
            label = xy(across[i], min(over, top - window.size[1] / 30))
            marks.append(Text(label, "accent", text=power_of_e(float(log_p[i])), anchor="right", boxed=True))

    is_plain = np.isclose(model.criterion(model.weights[None])[0], mean_loss, rtol=1e-9, atol=0)
    Q = "Q" if is_plain else "Q₀"
    beyond = np.count_nonzero((across < window.left) | (across > window.right))
    caption = sentences(
        "A marked bar is an object's likelihood p(y | x).",
        f"The mean loss is {Q} = {number(mean_loss)}, and the mean of −ln p is",
        f"{law.formula.replace('Q', Q)} = {number(-log_p.mean())}.",
        law.moral,
        "" if is_plain else "Training's Q has a penalty or class weights besides.",
        f"{beyond:,} lie off the plot." if beyond else "",
    )
    x_label = sample.feature_names[0] if sample.is_curve else "output g(x)"
    ticks = [(k, class_name(name)) for k, name in enumerate(sample.classes)] or None
    numbers = {"object": sample.rows + 1, x_label: across, "y": y, "mean of y": law.mean(g), "ln p": log_p}
    spots = Spots("object", places, sample.rows)
    return Figure(
        marks, window, x_label, "y", caption, spots=spots, y_ticks=ticks, numbers=numbers, hint="Click any object."
    )


def _standing_law(x: float, ys: Floats, lengths: Floats, as_bars: bool, half_bar: float, ink: Ink) -> list[Mark]:
    if not len(ys):
        return []
    axis = xy(x, ys[[-1, 0]])
    if as_bars:
        bars = rectangles(xy(x, ys - half_bar), xy(x + lengths, ys + half_bar))
        return [Area(bars, ink, 0.55), Line(axis, ink)]
    outline = xy(x + lengths, ys)
    return [Area(np.vstack([outline, axis]), ink, 0.3), Line(outline, ink, width=1.5), Line(axis, ink)]
