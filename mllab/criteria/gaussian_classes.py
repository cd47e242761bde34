"""Classes that are one Gaussian each: what the linear and the quadratic discriminant share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats
from mllab.contract.drawings import ellipse_marks, mean_marks, place_in_words, spreads_in_words
from mllab.contract.figures import Explanation, Focus, Listing
from mllab.contract.marks import Line, Mark, Window
from mllab.contract.model import OwnPanels
from mllab.contract.parameters import real
from mllab.criteria.bayes_rule import BayesClassifier, BayesSettings
from mllab.criteria.normals import Normals, feature_units, moments, require_room
from mllab.data.sample import Sample
from mllab.words import number


def class_moments(data: Sample) -> tuple[Floats, Floats, Floats]:
    """Each class's count, mean and scatter."""
    counts, means, scatters = zip(*(moments(data.X[data.y == k]) for k in range(data.outputs)), strict=True)
    return np.concatenate(counts), np.concatenate(means), np.concatenate(scatters)


@dataclass(frozen=True, kw_only=True)
class DiscriminantSettings(BayesSettings):
    capacity = "shrinkage"

    shrinkage: float = real(
        "Shrinkage",
        0.0,
        (0, 1),
        "Moves the covariance towards a round one of the same total variance, which helps where objects are few.",
        symbol="τ",
        simplifies=True,
    )

    def normals(self, data: Sample, shared: bool) -> Normals:
        """The likeliest Gaussians, with one covariance for all classes or one for each, then shrunk."""
        require_room(data.outputs, data.features)
        counts, means, scatters = class_moments(data)
        if shared:
            counts, scatters = np.full_like(counts, len(data)), np.broadcast_to(scatters.sum(axis=0), scatters.shape)
        covariances = scatters / counts[:, None, None]
        round_ones = covariances.trace(axis1=1, axis2=2)[:, None, None] / data.features * np.eye(data.features)
        return Normals.of(means, covariances + self.shrinkage * (round_ones - covariances), feature_units(data.X))

    def shrinkage_formula(self, name: str) -> tuple[str, ...]:
        if not self.shrinkage:
            return ()
        return (rf"{name}\leftarrow(1-\tau){name}+\tau\frac{{\mathrm{{tr}}\,{name}}}{{n}}I",)


@dataclass(frozen=True, eq=False)
class GaussianClasses(BayesClassifier):
    normals: Normals

    def class_log_densities(self, X: Floats) -> Floats:
        return self.normals.log_densities(X)

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        return self.normals.on_grid(xs, ys, self.stakes.log_factors)

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        return self.normals.draw(rng.multinomial(count, self.stakes.priors), rng)

    def marks(self, window: Window) -> Sequence[Mark]:
        ellipses = ellipse_marks(self.normals, range(len(self.normals)))
        return [*ellipses, *mean_marks(self.normals.means, range(len(self.normals))), *self.generative_marks(window)]

    def explain(self, x: Floats, window: Window | None) -> Explanation:
        distances, likeliest = np.sqrt(self.normals.squared_distances(x[None])[0]), np.argsort(-self.scores(x[None])[0])
        listed = ", ".join(f"{number(distances[k])} from {self.sample.classes[k]}" for k in likeliest[:2])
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
