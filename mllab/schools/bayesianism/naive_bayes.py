"""Naive Bayes: within a class the features are taken to be independent, so each has a density of its own."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import numpy as np

from mllab.arrays import Array, Floats
from mllab.contract.drawings import curves
from mllab.contract.figures import Explanation, Figure, Focus
from mllab.contract.marks import Area, Dots, Line, Mark, Window, xy
from mllab.contract.method import Card, Method
from mllab.contract.model import OwnPanels
from mllab.contract.parameters import choice, real, whole
from mllab.contract.protocols import Gridded, Probabilistic
from mllab.criteria.kernels import in_blocks
from mllab.data.sample import Sample
from mllab.evaluation.metrics import log_loss, log_sum_exp, softmax
from mllab.words import counted, number, percent

# A class that lies on a line still needs some width: this share of the feature's standard deviation.
_LEAST_SPREAD = 1e-4


class Marginal(Protocol):
    def log_density(self, values: Floats) -> Floats: ...

    def draw(self, count: int, rng: np.random.Generator) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Bells:
    """Equal Gaussian bells: one for a Gaussian marginal, or one on each object for Parzen's."""

    centres: Floats
    spread: float

    def log_density(self, values: Floats) -> Floats:
        def exponents(some: Floats) -> Floats:
            squares = -0.5 * ((some[:, None] - self.centres) / self.spread) ** 2
            return log_sum_exp(squares) if len(self.centres) > 1 else squares[:, 0]

        scale = len(self.centres) * self.spread * np.sqrt(2 * np.pi)
        return in_blocks(exponents, values, 4 * len(self.centres)) - float(np.log(scale))

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        return np.asarray(rng.choice(self.centres, count) + self.spread * rng.normal(size=count))


@dataclass(frozen=True, eq=False)
class Histogram:
    """The outer bins also answer for values beyond them."""

    edges: Floats
    shares: Floats

    def log_density(self, values: Floats) -> Floats:
        return np.log(self.shares / np.diff(self.edges))[np.searchsorted(self.edges[1:-1], values)]

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        bins = rng.choice(len(self.shares), count, p=self.shares)
        return rng.uniform(self.edges[bins], self.edges[bins + 1])


@dataclass(frozen=True, kw_only=True)
class NaiveBayes(Method):
    id = "naive_bayes"
    name = "Naive Bayes"
    idea = "Estimate each feature's density in each class, and multiply."
    school = "bayesianism"
    place = 1

    marginals: str = choice(
        "Marginals",
        "gaussian",
        {"gaussian": "Gaussian", "parzen": "Parzen", "histogram": "Histogram"},
        "How the density of one feature in one class is estimated.",
    )
    bins: int = whole(
        "Bins",
        10,
        (2, 60),
        "Equal bins over the feature's range. Half an object is added to each, so none is impossible.",
        most=10_000,
        when=lambda method: method.marginals == "histogram",
    )
    smoothing: float = real(
        "Smoothing",
        1.0,
        (0.05, 5),
        "The window's width, as a multiple of Silverman's rule.",
        simplifies=True,
        log=True,
        when=lambda method: method.marginals == "parzen",
    )
    priors: str = choice(
        "Priors", "sample", {"sample": "Class shares", "equal": "Equal"}, "How likely each class is beforehand."
    )
    cost: float = real(
        "First class's cost",
        1.0,
        (0.02, 50),
        "How much worse it is to miss the first class than any other.",
        log=True,
        limits=(1e-9, 1e9),
        symbol="λ",
    )
    samples: int = whole("New objects", 0, (0, 500), "Objects drawn from the model, and shown as stars.")

    @property
    def capacity(self) -> str:
        return {"gaussian": "marginals", "histogram": "bins", "parzen": "smoothing"}[self.marginals]

    def card(self, classes: int) -> Card:
        density = {
            "gaussian": r"\mathcal{N}(x_j;\mu_{yj},\sigma_{yj}^2)",
            "histogram": r"\frac{n_{yj}(x_j)+1/2}{(\ell_y+B/2)\,\Delta_j}",
            "parzen": r"\frac{1}{\ell_y}\sum_{y_i=y}\mathcal{N}(x_j;x_{ij},h_{yj}^2)",
        }[self.marginals]
        factors = r"\lambda_y " * (self.cost != 1) + r"P_y" * (self.priors == "sample")
        lines = (rf"a(x)=\arg\max_y {factors}\prod_j p_{{yj}}(x_j)", r"p_{yj}(x_j)=" + density)
        return Card("The density of each feature in each class.", lines)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["NaiveBayesModel"]:
        classes = range(data.outputs)
        # A constant feature says nothing, so it gets no density.
        marginals = {
            j: [self._estimate(column[data.y == k], column) for k in classes]
            for j, column in enumerate(np.ascontiguousarray(data.X.T))
            if np.ptp(column)
        }
        priors = data.prior if self.priors == "sample" else np.full(data.outputs, 1 / data.outputs)
        log_costs = np.log([self.cost if k == 0 else 1.0 for k in classes])
        invented = [np.tile(data.X[0], (count, 1)) for count in rng.multinomial(self.samples, priors)]
        for j, estimates in marginals.items() if self.samples else ():
            for objects, marginal in zip(invented, estimates, strict=True):
                objects[:, j] = marginal.draw(len(objects), rng)
        yield NaiveBayesModel(data, 0, marginals, priors, log_costs, invented)

    def _estimate(self, own: Floats, column: Floats) -> Marginal:
        if self.marginals == "histogram":
            edges = np.unique(np.linspace(column.min(), column.max(), self.bins + 1))
            counts = np.bincount(np.searchsorted(edges[1:-1], own), minlength=len(edges) - 1) + 0.5
            return Histogram(edges, counts / counts.sum())
        spread = max(float(own.std()), _LEAST_SPREAD * float(column.std()))
        if self.marginals == "gaussian":
            return Bells(own.mean(keepdims=True), spread)
        return Bells(own, self.smoothing * 1.06 * spread * len(own) ** -0.2)


@dataclass(frozen=True, eq=False)
class NaiveBayesModel(Probabilistic, Gridded):
    marginals: dict[int, list[Marginal]]
    """By feature, then by class."""
    priors: Floats
    log_costs: Floats
    invented: list[Floats]

    continuous = True
    loss_name = "log loss"

    def _log_densities(self, feature: int, values: Floats) -> Floats:
        """Shape (classes, values)."""
        if feature not in self.marginals:
            return np.zeros((len(self.priors), len(values)))
        return np.array([marginal.log_density(values) for marginal in self.marginals[feature]])

    def scores(self, X: Floats) -> Floats:
        evidence = sum(self._log_densities(j, column) for j, column in enumerate(X.T))
        return np.asarray(evidence + (np.log(self.priors) + self.log_costs)[:, None]).T

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        across = self._log_densities(0, xs) + (np.log(self.priors) + self.log_costs)[:, None]
        return np.asarray(across[:, None, :] + self._log_densities(1, ys)[:, :, None])

    def probabilities(self, X: Floats) -> Floats:
        return softmax(self.scores(X) - self.log_costs)

    def losses(self, scores: Floats, y: Array) -> Floats:
        return log_loss(scores - self.log_costs, y)

    def confidence(self, lead: Array) -> Array:
        return np.asarray(np.tanh(lead / 2))

    def describe_step(self) -> str:
        count = counted(len(self.marginals) * len(self.priors), "density", "densities")
        return f"There are no steps: {count}, one for each class and feature, are estimated directly."

    def _shown_densities(self, feature: int, values: Floats) -> Floats:
        """Times the priors, so that the highest curve is the answer of this feature alone."""
        inside = np.ones(len(values))
        if isinstance(first := self.marginals[feature][0], Histogram):
            inside = (values >= first.edges[0]) & (values <= first.edges[-1])
        return np.asarray(np.exp(self._log_densities(feature, values)) * self.priors[:, None] * inside)

    def marks(self, window: Window) -> Sequence[Mark]:
        marks: list[Mark] = [Dots(new, k, 0.8, size=9, shape="star") for k, new in enumerate(self.invented) if len(new)]
        for j in self.marginals:
            along = np.linspace(window.low[j], window.high[j], 200)
            densities = self._shown_densities(j, along)
            heights = densities / (densities.max() or 1) * window.size.min() / 7
            for k, height in enumerate(heights):
                outline = xy(np.r_[along[0], along, along[-1]], window.low[1 - j] + np.r_[0, height, 0])
                outline = outline[:, ::-1] if j else outline
                marks += [Area(outline, k, 0.3), Line(outline[1:-1], k)]
        return marks

    def explain(self, x: Floats, window: Window | None) -> Explanation:
        chances = self.probabilities(x[None])[0]
        densities = np.exp([self._log_densities(j, x[j : j + 1])[:, 0] for j in list(self.marginals)[:4]])
        lines = ["Prior × each feature's density → probability"]
        for k in np.argsort(-chances)[:3]:
            factors = " × ".join(map(number, [self.priors[k], *(row[k] for row in densities)]))
            lines.append(
                f"{self.sample.classes[k]}: {factors}{' × …' * (len(self.marginals) > 4)} → {percent(chances[k])}"
            )
        if self.log_costs.any():
            lines.append(f"{self.sample.classes[0]} is then weighed by its cost, {number(np.exp(self.log_costs[0]))}.")
        if window is None:
            return Explanation(lines)
        return Explanation(lines, [Line(np.array([[x[0], window.bottom], x, [window.left, x[1]]]), dashed=True)])

    def panels(self) -> OwnPanels:
        figures: dict[str, Callable[[Focus], Figure]] = {}
        for j in list(self.marginals)[:8]:
            figures[f"Marginals of feature {j + 1}"] = partial(self._marginals_figure, j)
        return figures

    def _marginals_figure(self, feature: int, focus: Focus) -> Figure:
        column, scaler = self.sample.X[:, feature], self.sample.scaler
        along = np.linspace(column.min() - np.ptp(column) / 8, column.max() + np.ptp(column) / 8, 160)
        origin, unit = scaler.origin[feature], scaler.unit[feature]
        named = [("", k, density / unit) for k, density in enumerate(self._shown_densities(feature, along))]
        now = None if focus.spot is None else focus.spot[feature] * unit + origin
        figure = curves(along * unit + origin, named, self.sample.feature_names[feature], "density", now)
        return replace(figure, caption="Each class's density, times its prior")
