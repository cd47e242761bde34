"""Classes that are one Gaussian each: what the linear and the quadratic discriminant share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import AUTO, Auto, real
from mllab.base.words import class_name, number
from mllab.criteria.normals import Normals, feature_units, moments, require_room
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Focus, Listing
from mllab.figures.marks import Bounds, Line, Mark
from mllab.model.view import OwnPanels
from mllab.schools.bayesianism.bayes_rule import BayesClassifier, BayesSettings
from mllab.schools.common.drawings import ellipse_marks, mean_marks, place_in_words, spreads_in_words


def class_moments(data: Sample) -> tuple[Floats, Floats, Floats]:
    """Each class's count, mean and scatter."""
    counts, means, scatters = zip(*(moments(data.X[data.y == k]) for k in range(data.outputs)), strict=True)
    return np.concatenate(counts), np.concatenate(means), np.concatenate(scatters)


@dataclass(frozen=True, kw_only=True)
class DiscriminantSettings(BayesSettings):
    capacity = "shrinkage"

    shrinkage: float | Auto = real(
        "Shrinkage",
        AUTO,
        (0, 1),
        "Moves the covariance towards a round one of the same total variance. Auto is 0 unless objects are few for "
        "so many features, and works in standardised units.",
        symbol="τ",
        simplifies=True,
    )

    shared: ClassVar[bool]
    """Whether all classes have one covariance."""

    def automatic(self, name: str, data: Sample) -> float:
        """With under two objects for each feature, the thinnest directions of a covariance are mostly chance."""
        objects = len(data) if self.shared else int(np.bincount(data.y).min())
        # On a plane, a thin ellipse is there to be seen, and an exercise of a few points must come out as by hand.
        return round(max(1 - objects / (2 * data.features), 0.0), 2) if data.features > 2 else 0.0

    def remarks(self, data: Sample) -> list[str]:
        if self.shrinkage != AUTO or not (shrinkage := self.automatic("shrinkage", data)):
            return super().remarks(data)
        shrunk = f"Objects are few, so in standardised units Σ becomes (1 − τ)Σ + τ(tr Σ/n)I, with τ = {shrinkage}."
        return [shrunk, *super().remarks(data)]

    def normals(self, data: Sample) -> Normals:
        """The likeliest Gaussians, with one covariance for all classes or one for each, then shrunk."""
        require_room(data.outputs, data.features)
        counts, means, scatters = class_moments(data)
        if self.shared:
            counts, scatters = np.full_like(counts, len(data)), np.broadcast_to(scatters.sum(axis=0), scatters.shape)
        covariances = scatters / counts[:, None, None]
        units = feature_units(data.X)
        # Nobody asked for the automatic shrinkage, so it must not let a feature in large units swamp the others.
        squares = units**2 if self.shrinkage == AUTO else np.ones(data.features)
        sizes = (covariances.diagonal(axis1=1, axis2=2) / squares).mean(axis=1)
        round_ones = sizes[:, None, None] * np.diag(squares)
        shrunk = covariances + self.settled("shrinkage", data) * (round_ones - covariances)
        return Normals.of(means, shrunk, units)

    def shrinkage_formula(self, name: str) -> tuple[str, ...]:
        if self.shrinkage in (0, AUTO):
            return ()
        return (rf"{name}\leftarrow(1-\tau){name}+\tau\frac{{\mathrm{{tr}}\,{name}}}{{n}}I",)


@dataclass(frozen=True, eq=False)
class GaussianClasses(BayesClassifier):
    normals: Normals

    def class_log_densities(self, X: Floats) -> Floats:
        return self.normals.log_densities(X)

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        return self.normals.on_grid(xs, ys, self.priors_and_costs.log_factors)

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        return self.normals.draw(rng.multinomial(count, self.priors_and_costs.priors), rng)

    def marks(self, window: Bounds) -> Sequence[Mark]:
        ellipses = ellipse_marks(self.normals, range(len(self.normals)))
        return [*ellipses, *mean_marks(self.normals.means, range(len(self.normals))), *self.generative_marks(window)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        distances, likeliest = np.sqrt(self.normals.squared_distances(x[None])[0]), np.argsort(-self.scores(x[None])[0])
        listed = ", ".join(f"{number(distances[k])} from {class_name(self.sample.classes[k])}" for k in likeliest[:2])
        lines = [*super().explain(x, window).lines, f"Mahalanobis: {listed}"]
        if window is None:
            return Explanation(lines)
        through = [Line(self.normals.ellipses(distances[k])[k], k, dashed=True) for k in likeliest[:2].tolist()]
        return Explanation(lines, through)

    def panels(self) -> OwnPanels:
        return {"Class Gaussians": self._listing}

    def _listing(self, focus: Focus) -> Listing:
        rows = [
            (name, place_in_words(self.sample, mean), spreads_in_words(self.sample, covariance))
            for name, mean, covariance in zip(
                self.sample.classes, self.normals.means, self.normals.covariances, strict=True
            )
        ]
        return Listing(("class", "mean", "deviations"), rows, "As estimated from the sample")
