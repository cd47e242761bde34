"""Naive Bayes: within a class the features are taken to be independent.

    model:     p(x | y) = Πⱼ p_yj(xⱼ),   a(x) = argmax_y λ_y·P_y·p(x | y)
    training:  each marginal p_yj is estimated from the values of feature j in class y alone

One density of n features needs a vast sample, but n densities of one feature each do not. The assumption is seldom
true, yet the class with the largest product is often still the right one. A marginal is a Gaussian, a sum of Parzen
windows or a histogram. A constant feature says nothing, so it gets none.

    p_yj  marginals[j][y]      xⱼ  column (objects,)      λ_y, P_y  priors_and_costs (classes,)

The rule is from Bayes (1763). Maron (1961) used it with this assumption to classify texts.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Bools, Floats
from mllab.base.grid_terms import GridTerms
from mllab.base.parameters import choice, real, whole
from mllab.data.sample import Sample
from mllab.schools.bayesianism.bayes_rule import BayesClassifier, BayesSettings
from mllab.schools.bayesianism.marginals import HistogramMarginal, Marginal, fit_gaussian, fit_histogram, fit_parzen


@dataclass(frozen=True, kw_only=True)
class NaiveBayes(BayesSettings):
    id = "naive_bayes"
    name = "Naive Bayes"
    idea = "Estimate each feature's density in each class, and multiply."
    school = "bayesianism"
    place = 1
    showcase = "blobs"
    overfits_on = "moons"
    resists = "Each feature is modelled alone, so chance combinations of features cannot be learnt."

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

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["NaiveBayesModel"]:
        marginals = self.fit_marginals(data)
        yield NaiveBayesModel(
            data, 0, marginals, priors_and_costs=self.priors_and_costs(data), sampling=self.sampling(rng)
        )

    def fit_marginals(self, data: Sample) -> dict[int, list[Marginal]]:
        """Estimate the density of each feature that varies, in each class."""
        classes = [data.y == k for k in range(data.outputs)]
        marginals = {}
        for j, column in enumerate(np.ascontiguousarray(data.X.T)):
            if column.max() > column.min():
                marginals[j] = [self.fit_marginal(column[members], column) for members in classes]
        return marginals

    def fit_marginal(self, own: Floats, column: Floats) -> Marginal:
        if self.marginals == "histogram":
            return fit_histogram(own, column, self.bins)
        if self.marginals == "parzen":
            return fit_parzen(own, column, self.smoothing)
        return fit_gaussian(own, column)


@dataclass(frozen=True, eq=False)
class NaiveBayesModel(BayesClassifier):
    marginals: dict[int, list[Marginal]]
    """Each feature that varies has a density for every class."""

    def log_marginals(self, feature: int, values: Floats) -> Floats:
        """Compute ln p_yj at these values of one feature. The result is (classes, values)."""
        if feature not in self.marginals:
            return np.zeros((self.sample.outputs, len(values)))
        return np.array([marginal.log_density(values) for marginal in self.marginals[feature]])

    def class_log_densities(self, X: Floats) -> Floats:
        """Independent features' densities multiply, so their logarithms add up."""
        total = np.zeros((self.sample.outputs, len(X)))
        for j, column in enumerate(X.T):
            total += self.log_marginals(j, column)
        return total.T

    def grid_terms(self, xs: Floats, ys: Floats) -> GridTerms:
        across = self.log_marginals(0, xs) + self.priors_and_costs.log_factors[:, None]
        down = self.log_marginals(1, ys)
        return GridTerms.added(down, across)

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        """Each feature is drawn on its own. A constant one keeps its value."""
        sizes = rng.multinomial(count, self.priors_and_costs.priors)
        invented = [np.tile(self.sample.X[0], (size, 1)) for size in sizes]
        for j, estimates in self.marginals.items():
            for objects, marginal in zip(invented, estimates, strict=True):
                objects[:, j] = marginal.draw(len(objects), rng)
        return invented

    def log_density(self, X: Floats) -> Floats:
        """The density is zero beyond a histogram's range, where its outer bins serve only to choose a class."""
        inside = np.all([self.in_range(j, column) for j, column in enumerate(X.T)], axis=0)
        return np.where(inside, super().log_density(X), -np.inf)

    def log_density_on_grid(self, xs: Floats, ys: Floats) -> Floats:
        inside = self.in_range(0, xs) & self.in_range(1, ys)[:, None]
        return np.where(inside, super().log_density_on_grid(xs, ys), -np.inf)

    def in_range(self, feature: int, values: Floats) -> Bools:
        """Tell which values lie in the range of the feature's histograms. Other marginals have no ends."""
        if feature in self.marginals and isinstance(first := self.marginals[feature][0], HistogramMarginal):
            return np.asarray((values >= first.edges[0]) & (values <= first.edges[-1]))
        return np.ones(len(values), dtype=bool)
