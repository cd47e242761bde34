"""How Fisher's discriminant is shown: the direction w, and the classes projected on it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.words import number
from mllab.criteria.normals import Normals
from mllab.figures.figure import Figure, Focus, Spots
from mllab.figures.marks import Bounds, Dots, Line, Mark, Text, straight_line, xy
from mllab.model.view import Card, OwnPanels, shows
from mllab.schools.bayesianism.fisher import Fisher, FisherModel
from mllab.schools.bayesianism.gaussian_classes_view import DiscriminantView, GaussianClassesView
from mllab.schools.common.drawings import curves, with_marks


@shows(Fisher)
class FisherView(DiscriminantView):
    def card(self, classes: int) -> Card:
        rule = self.rule_formula(r"\mathcal{N}(x;\mu_y,\Sigma)")
        covariance = r"\Sigma=\frac{1}{\ell}\sum_i(x_i-\mu_{y_i})(x_i-\mu_{y_i})^T"
        note = "Along Fisher's direction w, the means lie farthest apart for the spread within the classes."
        return Card(
            "Each class's mean, and one covariance.", (rule, covariance, *self.shrinkage_formula(r"\Sigma")), note
        )


@shows(FisherModel)
class FisherModelView(GaussianClassesView[FisherModel]):
    opening_panels = ("Projection", "Worked step", "Score surface", "Class Gaussians")

    def describe_step(self) -> str:
        return (
            "There are no steps: the means and one covariance are estimated directly. Along w, the variance between "
            f"the classes is {number(self.model.separation)} times that within them."
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        middle = self.model.middle
        along = self.model.direction / np.hypot(*self.model.direction)
        across = np.array([-along[1], along[0]])
        reach = window.size.min() / 5
        return [
            Line(straight_line(-float(across @ middle), across, window), "ink", 0.5, dashed=True),
            Line(np.array([middle, middle + reach * along]), width=2, arrow=True),
            Text((middle + reach * (0.6 * along + 0.3 * across))[None], text="w", boxed=True),
            *super().marks(window),
        ]

    def panels(self) -> OwnPanels:
        return {"Projection": self._projection_figure, **super().panels()}

    def _projection_figure(self, focus: Focus) -> Figure:
        """Draw the objects along w, in a row for each class, under the classes' densities."""
        y = self.sample.y
        places = self.model.project(self.sample.X)
        means = self.model.project(self.model.normals.means)
        along = np.linspace(min(places.min(), means.min() - 3), max(places.max(), means.max() + 3), 160)
        # Classes that lie far apart would slip between evenly spaced places.
        along = np.unique(np.append(along, means[:, None] + np.linspace(-3, 3, 13)))
        bells = Normals.of(means[:, None], np.ones((len(means), 1, 1)), np.ones(1))
        densities = np.exp(bells.log_densities(along[:, None])) * self.model.priors_and_costs.priors
        now = None if focus.spot is None else float(self.model.project(focus.spot))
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
