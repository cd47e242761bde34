"""How classes that are one Gaussian each are shown: their ellipses, and the distances from their means."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import AUTO
from mllab.base.words import class_name, number
from mllab.criteria.normals import Normals, mean_and_scatter
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Focus, Listing
from mllab.figures.marks import Bounds, Line, Mark
from mllab.figures.working import Working
from mllab.model.view import Functions, OwnPanels
from mllab.schools.bayesianism.bayes_rule import BayesClassifier
from mllab.schools.bayesianism.bayes_rule_view import BayesClassifierView, BayesSettingsView
from mllab.schools.bayesianism.bayes_rule_working import worked_gaussian_classes
from mllab.schools.bayesianism.gaussian_classes import DiscriminantSettings, GaussianClasses, shrink
from mllab.schools.common.drawings import ellipse_marks, mean_marks, place_in_words, spreads_in_words
from mllab.schools.common.normals_view import ellipses
from mllab.schools.common.written_sums import spot_in_focus

AnyGaussianClasses = TypeVar("AnyGaussianClasses", bound=GaussianClasses, covariant=True)


class DiscriminantView(BayesSettingsView[DiscriminantSettings]):
    def remarks(self, data: Sample) -> list[str]:
        tau = self.method.settled("shrinkage", data)
        if self.method.shrinkage != AUTO or not tau:
            return super().remarks(data)
        shrunk = f"Objects are few, so in standardised units Σ becomes (1 − τ)Σ + τ(tr Σ/n)I, with τ = {tau}."
        return [shrunk, *super().remarks(data)]

    def code(self, data: Sample) -> Functions:
        shrinking = [shrink] if self.method.settled("shrinkage", data) else []
        estimating: Functions = [mean_and_scatter, type(self.method).maximum_likelihood, *shrinking]
        return [*estimating, Normals.log_densities, BayesClassifier.scores]

    def shrinkage_formula(self, name: str) -> tuple[str, ...]:
        if self.method.shrinkage in (0, AUTO):
            return ()
        return (rf"{name}\leftarrow(1-\tau){name}+\tau\frac{{\mathrm{{tr}}\,{name}}}{{n}}I",)


class GaussianClassesView(BayesClassifierView[AnyGaussianClasses]):
    opening_panels: tuple[str, ...] = ("Score surface", "Worked step", "Class Gaussians")

    def marks(self, window: Bounds) -> Sequence[Mark]:
        normals = self.model.normals
        inks = range(len(normals))
        return [*ellipse_marks(normals, inks), *mean_marks(normals.means, inks), *self.generative_marks(window)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        normals = self.model.normals
        distances = np.sqrt(normals.squared_distances(x[None])[0])
        best_two = np.argsort(-self.model.scores(x[None])[0])[:2].tolist()
        listed = ", ".join(f"{number(distances[k])} from {class_name(self.sample.classes[k])}" for k in best_two)
        lines = [*super().explain(x, window).lines, f"Mahalanobis: {listed}"]
        if window is None:
            return Explanation(lines)
        return Explanation(lines, [Line(ellipses(normals, distances[k])[k], k, dashed=True) for k in best_two])

    def worked_step(self, focus: Focus) -> Working:
        return worked_gaussian_classes(self.model, spot_in_focus(self.sample, focus))

    def panels(self) -> OwnPanels:
        return {"Class Gaussians": self._listing}

    def _listing(self, focus: Focus) -> Listing:
        normals = self.model.normals
        rows = [
            (name, place_in_words(self.sample, mean), spreads_in_words(self.sample, covariance))
            for name, mean, covariance in zip(self.sample.classes, normals.means, normals.covariances, strict=True)
        ]
        return Listing(("class", "mean", "deviations"), rows, "As estimated from the sample")
