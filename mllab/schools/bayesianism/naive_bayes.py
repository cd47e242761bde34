"""Naive Bayes: within a class the features are taken to be independent, so each has a density of its own."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import numpy as np

from mllab.base.arrays import Bools, Floats
from mllab.base.blocks import in_blocks
from mllab.base.parameters import choice, real, whole
from mllab.base.scores import log_sum_exp
from mllab.base.words import counted
from mllab.criteria.normals import LEAST_SPREAD
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus
from mllab.figures.marks import Area, Bounds, Line, Mark, xy
from mllab.model.view import Card, OwnPanels
from mllab.schools.bayesianism.bayes_rule import BayesClassifier, BayesSettings
from mllab.schools.common.drawings import curves


class Marginal(Protocol):
    def log_density(self, values: Floats) -> Floats: ...

    def draw(self, count: int, rng: np.random.Generator) -> Floats: ...


@dataclass(frozen=True, eq=False)
class GaussianKDE:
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
class NaiveBayes(BayesSettings):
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

    @property
    def capacity(self) -> str:
        return {"gaussian": "marginals", "histogram": "bins", "parzen": "smoothing"}[self.marginals]

    def card(self, classes: int) -> Card:
        density = {
            "gaussian": r"\mathcal{N}(x_j;\mu_{yj},\sigma_{yj}^2)",
            "histogram": r"\frac{n_{yj}(x_j)+1/2}{(\ell_y+B/2)\,\Delta_j}",
            "parzen": r"\frac{1}{\ell_y}\sum_{y_i=y}\mathcal{N}(x_j;x_{ij},h_{yj}^2)",
        }[self.marginals]
        lines = (self.rule_formula(r"\prod_j p_{yj}(x_j)"), r"p_{yj}(x_j)=" + density)
        note = {
            "gaussian": "μ and σ² are the class's mean, and its mean squared deviation from that.",
            "histogram": "The feature's range has B bins of width Δ, and n counts the class's objects in the bin of x.",
            "parzen": f"h is {self.smoothing:g} × 1.06 × the class's standard deviation / the fifth root of its size.",
        }[self.marginals]
        return Card("The density of each feature in each class.", lines, note)

    def remarks(self, data: Sample) -> list[str]:
        ranges = np.array([np.ptp(data.X[data.y == k], axis=0) for k in range(data.outputs)])
        if self.marginals == "histogram" or not ((ranges == 0) & (np.ptp(data.X, axis=0) > 0)).any():
            return super().remarks(data)
        rounded = "Where a class has only one value, its deviation is the gap to the feature's nearest other, over √12."
        return [rounded, *super().remarks(data)]

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["NaiveBayesModel"]:
        classes = range(data.outputs)
        # A constant feature says nothing, so it gets no density.
        marginals = {
            j: [self._estimate(column[data.y == k], column) for k in classes]
            for j, column in enumerate(np.ascontiguousarray(data.X.T))
            if np.ptp(column)
        }
        yield NaiveBayesModel(
            data, 0, marginals, priors_and_costs=self.priors_and_costs(data), showing=self.showing(rng)
        )

    def _estimate(self, own: Floats, column: Floats) -> Marginal:
        if self.marginals == "histogram":
            edges = np.unique(np.linspace(column.min(), column.max(), self.bins + 1))
            counts = np.bincount(np.searchsorted(edges[1:-1], own), minlength=len(edges) - 1) + 0.5
            return Histogram(edges, counts / counts.sum())
        spread = max(float(own.std()), LEAST_SPREAD * float(column.std()))
        if not np.ptp(own):
            # A needle-thin bell would veto the class at any other value, so take the value to be a rounded one.
            gap = np.abs(column[column != own[0]] - own[0]).min()
            spread = max(spread, float(gap / np.sqrt(12)))
        if self.marginals == "gaussian":
            return GaussianKDE(own.mean(keepdims=True), spread)
        return GaussianKDE(own, self.smoothing * 1.06 * spread * len(own) ** -0.2)


@dataclass(frozen=True, eq=False)
class NaiveBayesModel(BayesClassifier):
    marginals: dict[int, list[Marginal]]
    """By feature, then by class."""

    def _log_densities(self, feature: int, values: Floats) -> Floats:
        """Shape (classes, values)."""
        if feature not in self.marginals:
            return np.zeros((self.sample.outputs, len(values)))
        return np.array([marginal.log_density(values) for marginal in self.marginals[feature]])

    def class_log_densities(self, X: Floats) -> Floats:
        return np.asarray(sum(self._log_densities(j, column) for j, column in enumerate(X.T))).T

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        across = self._log_densities(0, xs) + self.priors_and_costs.log_factors[:, None]
        return np.asarray(across[:, None, :] + self._log_densities(1, ys)[:, :, None])

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        invented = [np.tile(self.sample.X[0], (own, 1)) for own in rng.multinomial(count, self.priors_and_costs.priors)]
        for j, estimates in self.marginals.items():
            for objects, marginal in zip(invented, estimates, strict=True):
                objects[:, j] = marginal.draw(len(objects), rng)
        return invented

    def log_density(self, X: Floats) -> Floats:
        """Zero beyond a histogram's range, where its outer bins serve only to choose a class."""
        inside = np.all([self._inside(j, column) for j, column in enumerate(X.T)], axis=0)
        return np.where(inside, super().log_density(X), -np.inf)

    def log_density_on_grid(self, xs: Floats, ys: Floats) -> Floats:
        inside = self._inside(0, xs) & self._inside(1, ys)[:, None]
        return np.where(inside, super().log_density_on_grid(xs, ys), -np.inf)

    def _inside(self, feature: int, values: Floats) -> Bools:
        if feature in self.marginals and isinstance(first := self.marginals[feature][0], Histogram):
            return np.asarray((values >= first.edges[0]) & (values <= first.edges[-1]))
        return np.ones(len(values), dtype=bool)

    def describe_step(self) -> str:
        count = counted(len(self.marginals) * self.sample.outputs, "density", "densities")
        return f"There are no steps: {count}, one for each class and feature, are estimated directly."

    def _shown_densities(self, feature: int, values: Floats) -> Floats:
        """Times the priors, so that the highest curve is the answer of this feature alone."""
        densities = np.exp(self._log_densities(feature, values)) * self._inside(feature, values)
        return np.asarray(densities * self.priors_and_costs.priors[:, None])

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks = self.generative_marks(window)
        for j in self.marginals:
            along = np.linspace(window.low[j], window.high[j], 200)
            densities = self._shown_densities(j, along)
            heights = densities / (densities.max() or 1) * window.size.min() / 7
            for k, height in enumerate(heights):
                outline = xy(np.r_[along[0], along, along[-1]], window.low[1 - j] + np.r_[0, height, 0])
                outline = outline[:, ::-1] if j else outline
                marks += [Area(outline, k, 0.3), Line(outline[1:-1], k)]
        return marks

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        densities = [np.exp(self._log_densities(j, x[j : j + 1])[:, 0]) for j in list(self.marginals)[:4]]
        lines = self.reckoning(x, "each feature's density", densities, more=len(self.marginals) > 4)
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
