"""How naive Bayes is shown: each feature's densities along the canvas's edges, and their product at one place."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import counted
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus
from mllab.figures.marks import Area, Bounds, Line, Mark, xy
from mllab.figures.working import Working
from mllab.model.view import Card, Functions, OwnPanels, shows
from mllab.schools.bayesianism.bayes_rule_view import BayesClassifierView, BayesSettingsView
from mllab.schools.bayesianism.bayes_rule_working import worked_naive_bayes
from mllab.schools.bayesianism.marginals import (
    GaussianMarginal,
    HistogramMarginal,
    ParzenMarginal,
    fit_gaussian,
    fit_histogram,
    fit_parzen,
)
from mllab.schools.bayesianism.naive_bayes import NaiveBayes, NaiveBayesModel
from mllab.schools.common.drawings import curves
from mllab.schools.common.written_sums import spot_in_focus

_MARGINALS_CODE: dict[str, Functions] = {
    "gaussian": (fit_gaussian, GaussianMarginal.log_density),
    "parzen": (fit_parzen, ParzenMarginal.log_mean_window),
    "histogram": (fit_histogram, HistogramMarginal.log_density),
}


@shows(NaiveBayes)
class NaiveBayesView(BayesSettingsView[NaiveBayes]):
    def card(self, classes: int) -> Card:
        smoothing = self.method.smoothing
        density = {
            "gaussian": r"\mathcal{N}(x_j;\mu_{yj},\sigma_{yj}^2)",
            "histogram": r"\frac{n_{yj}(x_j)+1/2}{(\ell_y+B/2)\,\Delta_j}",
            "parzen": r"\frac{1}{\ell_y}\sum_{y_i=y}\mathcal{N}(x_j;x_{ij},h_{yj}^2)",
        }[self.method.marginals]
        lines = (self.rule_formula(r"\prod_j p_{yj}(x_j)"), r"p_{yj}(x_j)=" + density)
        note = {
            "gaussian": "μ and σ² are the class's mean, and its mean squared deviation from that.",
            "histogram": "The feature's range has B bins of width Δ, and n counts the class's objects in the bin of x.",
            "parzen": f"h is {smoothing:g} × 1.06 × the class's standard deviation / the fifth root of its size.",
        }[self.method.marginals]
        return Card("The density of each feature in each class.", lines, note)

    def remarks(self, data: Sample) -> list[str]:
        ranges = np.array([np.ptp(data.X[data.y == k], axis=0) for k in range(data.outputs)])
        one_valued = (ranges == 0) & (np.ptp(data.X, axis=0) > 0)
        if self.method.marginals == "histogram" or not one_valued.any():
            return super().remarks(data)
        rounded = "Where a class has only one value, its deviation is the gap to the feature's nearest other, over √12."
        return [rounded, *super().remarks(data)]

    def code(self, data: Sample) -> Functions:
        marginal = _MARGINALS_CODE[self.method.marginals]
        return [NaiveBayes.fit_marginals, *marginal, NaiveBayesModel.class_log_densities, NaiveBayesModel.scores]


@shows(NaiveBayesModel)
class NaiveBayesModelView(BayesClassifierView[NaiveBayesModel]):
    opening_panels = ("Marginals of feature 1", "Worked step", "Marginals of feature 2")

    def describe_step(self) -> str:
        count = counted(len(self.model.marginals) * self.sample.outputs, "density", "densities")
        return f"There are no steps: {count}, one for each class and feature, are estimated directly."

    def _shown_densities(self, feature: int, values: Floats) -> Floats:
        """Multiply the marginals by the priors, so that the highest curve is the answer of this feature alone."""
        densities = np.exp(self.model.log_marginals(feature, values)) * self.model.in_range(feature, values)
        return np.asarray(densities * self.model.priors_and_costs.priors[:, None])

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks = self.generative_marks(window)
        for j in self.model.marginals:
            along = np.linspace(window.low[j], window.high[j], 200)
            densities = self._shown_densities(j, along)
            heights = densities / (densities.max() or 1) * window.size.min() / 7
            for k, height in enumerate(heights):
                outline = xy(np.r_[along[0], along, along[-1]], window.low[1 - j] + np.r_[0, height, 0])
                outline = outline[:, ::-1] if j else outline
                marks += [Area(outline, k, 0.3), Line(outline[1:-1], k)]
        return marks

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        densities = [np.exp(self.model.log_marginals(j, x[j : j + 1])[:, 0]) for j in list(self.model.marginals)[:4]]
        lines = self.bayes_formula_at(x, "each feature's density", densities, more=len(self.model.marginals) > 4)
        if window is None:
            return Explanation(lines)
        return Explanation(lines, [Line(np.array([[x[0], window.bottom], x, [window.left, x[1]]]), dashed=True)])

    def worked_step(self, focus: Focus) -> Working:
        return worked_naive_bayes(self.model, spot_in_focus(self.sample, focus))

    def panels(self) -> OwnPanels:
        features = list(self.model.marginals)[:8]
        return {f"Marginals of feature {j + 1}": partial(self._marginals_figure, j) for j in features}

    def _marginals_figure(self, feature: int, focus: Focus) -> Figure:
        column = self.sample.X[:, feature]
        along = np.linspace(column.min() - np.ptp(column) / 8, column.max() + np.ptp(column) / 8, 160)
        origin = self.sample.scaler.origin[feature]
        unit = self.sample.scaler.unit[feature]
        named = [("", k, density / unit) for k, density in enumerate(self._shown_densities(feature, along))]
        now = None if focus.spot is None else focus.spot[feature] * unit + origin
        figure = curves(along * unit + origin, named, self.sample.feature_names[feature], "density", now)
        return replace(figure, caption="Each class's density, times its prior")
