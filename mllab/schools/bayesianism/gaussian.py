"""One Gaussian, estimated anew as the objects arrive one by one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.parameters import PENALTY, choice, real
from mllab.base.tasks import DENSITY
from mllab.base.words import counted, number, percent
from mllab.criteria.normals import (
    SHAPES,
    SHAPES_HELP,
    Normals,
    feature_units,
    moments,
    require_room,
    require_spread,
    shaped_formula,
)
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, ring, segments, strokes
from mllab.model.protocols import Gridded, Rewindable
from mllab.model.unsupervised import SingleGaussian
from mllab.model.view import Card, OwnPanels
from mllab.schools.common.drawings import curves, ellipse_marks, place_in_words
from mllab.schools.common.generative import GenerativeModel, GenerativeSettings, strength_field

_MOST_LISTED = 50


@dataclass(frozen=True, kw_only=True)
class Gaussian(GenerativeSettings):
    id = "gaussian"
    name = "One Gaussian"
    idea = "Estimate a mean and a covariance, with or without a prior."
    school = "bayesianism"
    place = 7
    tasks = (DENSITY,)

    covariance: str = choice("Covariance", "full", dict(reversed(SHAPES.items())), SHAPES_HELP)
    estimate: str = choice(
        "Estimate",
        "mle",
        {"mle": "Likelihood", "map": "Posterior"},
        "The most likely Gaussian (MLE), or the most probable one under a prior (MAP).",
    )
    variance: str = choice(
        "Variance",
        "biased",
        {"biased": "Biased", "unbiased": "Unbiased"},
        "Maximum likelihood divides the scatter by ℓ, which is too small on average. Dividing by ℓ − 1 is not.",
        when=lambda method: method.estimate == "mle",
    )
    strength: float = strength_field(
        10.0, (0.1, 1000), "The prior counts as so many imagined objects around the origin."
    )
    spread: float = real(
        "Prior's spread",
        1.0,
        (0.1, 10),
        "The standard deviation of the imagined objects, in every direction.",
        log=True,
        limits=(1e-15, 1e15),
        symbol="s",
        when=lambda method: method.estimate == "map",
        part=PENALTY,
    )

    @property
    def capacity(self) -> str:
        return "strength" if self.estimate == "map" else "covariance"

    def card(self, classes: int) -> Card:
        likelihood = r"\sum_i\ln\mathcal{N}(x_i;\mu,\Sigma)"
        scatter = r"\sum_i(x_i-\mu)(x_i-\mu)^T"
        note = "Ellipses lie at 1σ and 2σ. In mid-run, ℓ counts the objects seen so far, which are orange."
        if self.estimate == "map":
            goal = likelihood + r"+\ln p(\mu,\Sigma)\to\max"
            mean = r"\mu=\frac{1}{\ell+\kappa}\sum_ix_i"
            spread = rf"S=\frac{{1}}{{\ell+\kappa}}({scatter}+\kappa(s^2I+\mu\mu^T))"
            note += " The prior is dashed."
        else:
            unbiased = self.variance == "unbiased"
            goal = r"\mathbb{E}\,S=\mathrm{cov}\,x" if unbiased else likelihood + r"\to\max"
            mean = r"\mu=\frac{1}{\ell}\sum_ix_i"
            spread = (r"S=\frac{1}{\ell-1}" if unbiased else r"S=\frac{1}{\ell}") + scatter
        lines = (goal, rf"{mean},\;\Sigma={shaped_formula(self.covariance, 'S')}", spread)
        return Card("The mean μ and the covariance Σ.", lines, note)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["GaussianModel"]:
        require_room(1, data.features)
        if self.estimate == "mle":
            require_spread(data.X)
        # Without a prior, it takes n + 1 objects to give the ellipse any volume.
        first = min(data.features + 1, len(data)) if self.estimate == "mle" else 0
        order, units = rng.permutation(len(data)), feature_units(data.X)
        yield GaussianModel(data, len(data) - first, self, order, first, units, showing=self.showing(rng))

    def estimated(self, X: Floats, units: Floats) -> Normals:
        count, features = X.shape
        _, mean, scatter = moments(X) if count else (0, np.zeros((1, features)), np.zeros((1, features, features)))
        if self.estimate == "mle":
            return Normals.of(mean, scatter / (count - (self.variance == "unbiased")), units, self.covariance)
        # The moments of the real and the imagined objects together.
        total = count + self.strength
        imagined = self.strength * (self.spread**2 * np.eye(features) + count / total * mean.T @ mean)
        return Normals.of(mean * count / total, (scatter + imagined) / total, units, self.covariance)


@dataclass(frozen=True, eq=False)
class GaussianModel(Rewindable, GenerativeModel, SingleGaussian, Gridded):
    method: Gaussian
    order: Ints
    first: int
    """How many objects the start has seen."""
    units: Floats

    continuous = True
    loss_name = "negative log-likelihood"

    @property
    def seen(self) -> int:
        return self.first + self.step

    @cached_property
    def normal(self) -> Normals:
        return self.method.estimated(self.sample.X[self.order[: self.seen]], self.units)

    @property
    def mean(self) -> Floats:
        return np.asarray(self.normal.means[0])

    @property
    def covariance(self) -> Floats:
        return np.asarray(self.normal.covariances[0])

    def divergence_from(self, mean: Floats, covariance: Floats) -> float:
        entropy = np.linalg.slogdet(2 * np.pi * np.e * covariance)[1] / 2
        return float(-entropy - self.normal.expected_log_densities(covariance, mean)[0])

    def log_density(self, X: Floats) -> Floats:
        return self.normal.log_densities(X)[:, 0]

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        return self.normal.on_grid(xs, ys)

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        return self.normal.draw(np.array([count]), rng)

    @cached_property
    def typical_level(self) -> float:
        """Exact, since Mahalanobis's squared distance follows χ²."""
        from scipy.special import chdtri

        return float(self.normal.log_peaks[0] - chdtri(self.sample.features, self.showing.rarity) / 2)

    def describe_step(self) -> str:
        if not self.seen:
            return "The start: no object has been seen, so the estimate is the prior's mode."
        flat = " They do not fill the space, so the Gaussian is flat." if self.normal.flat[0] else ""
        if not self.step:
            return f"The start: the first {counted(self.seen, 'object')}, as fewer give no volume.{flat}"
        newest = self.sample.name_of(self.order[self.seen - 1]).capitalize()
        mean = place_in_words(self.sample, self.mean)
        prior = percent(self.method.strength / (self.method.strength + self.seen))
        sequel = f", and the prior has {prior} of the weight" if self.method.estimate == "map" else ""
        return f"{newest} arrives; {self.seen:,} of {len(self.sample):,} are seen. The mean is {mean}{sequel}.{flat}"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks = [*ellipse_marks(self.normal, ["ink"]), Dots(self.normal.means, size=12, shape="cross")]
        if self.method.estimate == "map":
            marks.append(Line(strokes(self.at_step(0).normal.ellipses(1)), "third", width=2.2, dashed=True))
        if self.seen < len(self.sample):
            seen = self.sample.X[self.order[: self.seen]]
            marks += [Dots(seen, "accent", size=7 if self.seen < 1000 else 4), ring(seen[-1:])]
        return [*marks, *self.generative_marks(window)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        from scipy.special import chdtrc

        square = float(self.normal.squared_distances(x[None])[0, 0])
        lines = [
            f"It lies {number(square**0.5)} standard deviations from the mean (Mahalanobis).",
            f"{percent(float(chdtrc(len(x), square)))} of the model's objects lie farther out.",
            *self.typicality(x),
        ]
        if window is None:
            return Explanation(lines)
        through = Line(self.normal.ellipses(square**0.5)[0], "accent", dashed=True)
        return Explanation(lines, [through, Line(segments(x, self.normal.means), "accent", width=1.5)])

    def panels(self) -> OwnPanels:
        return {"Variance": self._variance_figure, "Estimate": self._listing}

    def _variance_figure(self, focus: Focus) -> Figure:
        """The three estimates of one variance, as the first objects arrive. Later they hardly differ."""
        most = min(len(self.sample), 30)
        counts = np.arange(min(2, most), most + 1)
        X, unit = self.sample.X[self.order, :1], self.sample.scaler.unit[0]
        kinds: list[tuple[str, Ink, dict[str, str]]] = [
            ("biased", "ink", {"estimate": "mle", "variance": "biased"}),
            ("unbiased", "second", {"estimate": "mle", "variance": "unbiased"}),
        ]
        if most < 2:
            # One object has no variance without a prior.
            kinds = []
        if self.method.estimate == "map":
            kinds.append(("MAP", "accent", {"estimate": "map"}))
        named = []
        for name, ink, settings in kinds:
            method = replace(self.method, **settings)  # type: ignore[arg-type]
            variances = [method.estimated(X[:count], self.units[:1]).covariances.item() for count in counts]
            named.append((name, ink, np.array(variances) * unit**2))
        figure = curves(counts, named, "objects seen", "variance", self.seen if self.seen in counts else None)
        return replace(figure, caption=f"The first estimates for {self.sample.feature_names[0]}")

    def _listing(self, focus: Focus) -> Listing:
        spreads = np.sqrt(self.covariance.diagonal())
        correlations = self.covariance[0] / spreads / spreads[0]
        rows = [
            (
                name,
                self.sample.in_users_units(j, self.mean[j]),
                number(spreads[j] * self.sample.scaler.unit[j]),
                number(correlations[j].round(3)),
            )
            for j, name in enumerate(self.sample.feature_names[:_MOST_LISTED])
        ]
        caption = "ρ: correlation with the first feature"
        return Listing(("feature", "mean", "deviation", "ρ"), rows, caption)
