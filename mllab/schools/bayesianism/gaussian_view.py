"""How one Gaussian is shown: its ellipses, the objects seen so far, and the first estimates of a variance."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import counted, number, percent
from mllab.criteria.normals import Normals, mean_and_scatter
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, ring, segments, strokes
from mllab.figures.working import Working
from mllab.model.view import Card, Functions, MethodView, OwnPanels, shows
from mllab.schools.bayesianism.gaussian import Gaussian, GaussianModel, maximum_a_posteriori, maximum_likelihood
from mllab.schools.bayesianism.gaussian_working import worked_arrival
from mllab.schools.common.drawings import curves, ellipse_marks, place_in_words
from mllab.schools.common.generative_view import GenerativeView
from mllab.schools.common.normals_view import ellipses, shaped_formula

_MOST_LISTED = 50


@shows(Gaussian)
class GaussianView(MethodView[Gaussian]):
    def card(self, classes: int) -> Card:
        likelihood = r"\sum_i\ln\mathcal{N}(x_i;\mu,\Sigma)"
        scatter = r"\sum_i(x_i-\mu)(x_i-\mu)^T"
        note = "Ellipses lie at 1σ and 2σ. In mid-run, ℓ counts the objects seen so far, which are orange."
        if self.method.estimate == "map":
            goal = likelihood + r"+\ln p(\mu,\Sigma)\to\max"
            mean = r"\mu=\frac{1}{\ell+\kappa}\sum_ix_i"
            spread = rf"S=\frac{{1}}{{\ell+\kappa}}({scatter}+\kappa(s^2I+\mu\mu^T))"
            note += " The prior is dashed."
        else:
            unbiased = self.method.variance == "unbiased"
            goal = r"\mathbb{E}\,S=\mathrm{cov}\,x" if unbiased else likelihood + r"\to\max"
            mean = r"\mu=\frac{1}{\ell}\sum_ix_i"
            spread = (r"S=\frac{1}{\ell-1}" if unbiased else r"S=\frac{1}{\ell}") + scatter
        lines = (goal, rf"{mean},\;\Sigma={shaped_formula(self.method.covariance, 'S')}", spread)
        return Card("The mean μ and the covariance Σ.", lines, note)

    def code(self, data: Sample) -> Functions:
        estimate = maximum_likelihood if self.method.estimate == "mle" else maximum_a_posteriori
        return mean_and_scatter, estimate, Normals.log_densities


@shows(GaussianModel)
class GaussianModelView(GenerativeView[GaussianModel]):
    opening_panels = ("Score surface", "Worked step", "Variance")
    steps_dwindle = True

    def describe_step(self) -> str:
        model = self.model
        if not model.seen:
            return "The start: no object has been seen, so the estimate is the prior's mode."
        flat = " They do not fill the space, so the Gaussian is flat." if model.normal.flat[0] else ""
        if not self.step:
            return f"The start: the first {counted(model.seen, 'object')}, the fewest that can fill the space.{flat}"
        newest = self.sample.name_of(model.order[model.seen - 1]).capitalize()
        mean = place_in_words(self.sample, model.mean)
        prior = percent(model.method.strength / (model.method.strength + model.seen))
        sequel = f", and the prior has {prior} of the weight" if model.method.estimate == "map" else ""
        return f"{newest} arrives; {model.seen:,} of {len(self.sample):,} are seen. The mean is {mean}{sequel}.{flat}"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        model = self.model
        marks = [*ellipse_marks(model.normal, ["ink"]), Dots(model.normal.means, size=12, shape="cross")]
        if model.method.estimate == "map":
            prior = model.at_step(0).normal
            marks.append(Line(strokes(ellipses(prior, 1)), "third", width=2.2, dashed=True))
        if model.seen < len(self.sample):
            seen = self.sample.X[model.order[: model.seen]]
            marks += [Dots(seen, "accent", size=7 if model.seen < 1000 else 4), ring(seen[-1:])]
        return [*marks, *self.generative_marks(window)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        from scipy.special import chdtrc

        normal = self.model.normal
        square = float(normal.squared_distances(x[None])[0, 0])
        lines = [
            f"It lies {number(square**0.5)} standard deviations from the mean (Mahalanobis).",
            f"{percent(float(chdtrc(len(x), square)))} of the model's objects lie farther out.",
            *self.typicality(x),
        ]
        if window is None:
            return Explanation(lines)
        through = Line(ellipses(normal, square**0.5)[0], "accent", dashed=True)
        return Explanation(lines, [through, Line(segments(x, normal.means), "accent", width=1.5)])

    def worked_step(self, focus: Focus) -> Working | None:
        return worked_arrival(self.model) if self.step else None

    def panels(self) -> OwnPanels:
        return {"Variance": self._variance_figure, "Estimate": self._listing}

    def _variance_figure(self, focus: Focus) -> Figure:
        """Draw the three estimates of one variance, as the first objects arrive. Later they hardly differ."""
        model = self.model
        most = min(len(self.sample), 30)
        counts = np.arange(min(2, most), most + 1)
        X = self.sample.X[model.order, :1]
        estimators: list[tuple[str, Ink, Gaussian]] = []
        # One object has no variance without a prior.
        if most > 1:
            estimators.append(("biased", "ink", replace(model.method, estimate="mle", variance="biased")))
            estimators.append(("unbiased", "second", replace(model.method, estimate="mle", variance="unbiased")))
        if model.method.estimate == "map":
            estimators.append(("MAP", "accent", model.method))
        named = []
        for name, ink, method in estimators:
            variances = [method.estimated(X[:count], model.units[:1]).covariances.item() for count in counts]
            named.append((name, ink, np.array(variances) * self.sample.scaler.unit[0] ** 2))
        figure = curves(counts, named, "objects seen", "variance", model.seen if model.seen in counts else None)
        return replace(figure, caption=f"The first estimates for {self.sample.feature_names[0]}")

    def _listing(self, focus: Focus) -> Listing:
        spreads = np.sqrt(self.model.covariance.diagonal())
        correlations = self.model.covariance[0] / spreads / spreads[0]
        rows = [
            (
                name,
                self.sample.in_users_units(j, self.model.mean[j]),
                number(spreads[j] * self.sample.scaler.unit[j]),
                number(correlations[j].round(3)),
            )
            for j, name in enumerate(self.sample.feature_names[:_MOST_LISTED])
        ]
        caption = "ρ: correlation with the first feature"
        return Listing(("feature", "mean", "deviation", "ρ"), rows, caption)
