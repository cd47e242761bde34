"""Fisher's linear discriminant: the classes are Gaussians with one covariance, so the boundaries are straight."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import number
from mllab.criteria.normals import Normals
from mllab.data.sample import Sample
from mllab.figures.figure import Figure, Focus, Spots
from mllab.figures.marks import Bounds, Dots, Line, Mark, Text, straight_line, xy
from mllab.model.view import Card, OwnPanels
from mllab.schools.bayesianism.gaussian_classes import DiscriminantSettings, GaussianClasses
from mllab.schools.common.drawings import curves, with_marks


@dataclass(frozen=True, kw_only=True)
class Fisher(DiscriminantSettings):
    id = "fisher"
    name = "Fisher's discriminant"
    idea = "Fit Gaussians of one shape to the classes; the boundary is straight."
    school = "bayesianism"
    place = 2
    shared = True

    def vc_dimension(self, data: Sample) -> int:
        return data.features + 1

    def card(self, classes: int) -> Card:
        rule = self.rule_formula(r"\mathcal{N}(x;\mu_y,\Sigma)")
        covariance = r"\Sigma=\frac{1}{\ell}\sum_i(x_i-\mu_{y_i})(x_i-\mu_{y_i})^T"
        note = "Along Fisher's direction w, the means lie farthest apart for the spread within the classes."
        return Card(
            "Each class's mean, and one covariance.", (rule, covariance, *self.shrinkage_formula(r"\Sigma")), note
        )

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["FisherModel"]:
        normals = self.normals(data)
        yield FisherModel(data, 0, normals, priors_and_costs=self.priors_and_costs(data), showing=self.showing(rng))


class FisherModel(GaussianClasses):
    @cached_property
    def middle(self) -> Floats:
        return self.priors_and_costs.priors @ self.normals.means

    @cached_property
    def direction(self) -> Floats:
        """The w with the most variance between the classes for a variance of 1 within them.

        Once Σ is whitened, that is the means' first principal axis. For two classes it is along Σ⁻¹(μ₁ − μ₀).
        """
        whitener = self.normals.whiteners[0]
        means = (self.normals.means - self.middle) @ whitener.T
        axis = np.linalg.svd(means * np.sqrt(self.priors_and_costs.priors)[:, None], full_matrices=False)[2][0]
        return np.asarray(axis @ whitener * (-1 if (means[-1] - means[0]) @ axis < 0 else 1))

    def _projected(self, X: Floats) -> Floats:
        return (X - self.middle) @ self.direction

    @property
    def separation(self) -> float:
        """Fisher's ratio: the variance between the classes over that within them, along w."""
        return float(self.priors_and_costs.priors @ self._projected(self.normals.means) ** 2)

    def describe_step(self) -> str:
        return (
            "There are no steps: the means and one covariance are estimated directly. Along w, the variance between "
            f"the classes is {number(self.separation)} times that within them."
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        along = self.direction / np.hypot(*self.direction)
        across, reach = np.array([-along[1], along[0]]), window.size.min() / 5
        return [
            Line(straight_line(-float(across @ self.middle), across, window), "ink", 0.5, dashed=True),
            Line(np.array([self.middle, self.middle + reach * along]), width=2, arrow=True),
            Text((self.middle + reach * (0.6 * along + 0.3 * across))[None], text="w", boxed=True),
            *super().marks(window),
        ]

    def panels(self) -> OwnPanels:
        return {"Projection": self._projection_figure, **super().panels()}

    def _projection_figure(self, focus: Focus) -> Figure:
        """The objects along w, in a row for each class, under the classes' densities."""
        places, means, y = self._projected(self.sample.X), self._projected(self.normals.means), self.sample.y
        along = np.linspace(min(places.min(), means.min() - 3), max(places.max(), means.max() + 3), 160)
        # Classes that lie far apart would slip between evenly spaced places.
        along = np.unique(np.append(along, means[:, None] + np.linspace(-3, 3, 13)))
        bells = Normals.of(means[:, None], np.ones((len(means), 1, 1)), np.ones(1))
        densities = np.exp(bells.log_densities(along[:, None])) * self.priors_and_costs.priors
        now = None if focus.spot is None else float(self._projected(focus.spot))
        named = [(name, k, densities[:, k]) for k, name in enumerate(self.sample.classes)]
        figure = curves(along, named, "⟨w, x⟩", "density", now)
        depth = figure.window.top / 4
        rows = xy(places, -depth * (y + 0.7) / (len(means) + 0.4))
        return replace(
            with_marks(figure, *(Dots(rows[y == k], k, 0.6, size=4) for k in range(len(means)))),
            window=figure.window._replace(bottom=-depth),
            legend=(),
            caption="Densities along w, times the priors",
            spots=Spots("object", rows, self.sample.rows),
        )
