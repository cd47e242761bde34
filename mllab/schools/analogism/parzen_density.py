"""The Parzen–Rosenblatt density: a bump stands on each object, and the density is their mean.

    p(x) = Σᵢ K(ρ(x, xᵢ) / hᵢ) / (ℓ·V(hᵢ)),      V(h) = hⁿ·∫K(‖x‖)dx

A variable width belongs to each object. Were it to follow x, as it does for votes, the density would have no finite
volume. A window with an edge gives a log-density of −∞ where none reaches. The training loss counts each object's own
bump, and takes ℓ² terms.

    hᵢ  widths, (ℓ,)      1 / (ℓ·V(hᵢ))  heights, (ℓ,)      ρ²  squares, (objects, ℓ)      n  features

The estimate is from Rosenblatt (1956) and Parzen (1962), and the variable width from Breiman, Meisel and Purcell
(1977).
"""

from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.blocks import in_blocks
from mllab.base.errors import InputError
from mllab.criteria.kernels import (
    MOST_UNDERFLOWED,
    SMALLEST_FACTOR,
    WINDOW_KERNELS,
    WindowKernel,
    gaussian_grid,
    squared_distances,
)
from mllab.criteria.patches import NEGLIGIBLE_EXPONENT, by_patches
from mllab.model.unsupervised import Density
from mllab.schools.common.generative import GenerativeModel


def log_heights(widths: Floats, features: int, kernel: WindowKernel) -> Floats:
    """Make each of the ℓ bumps so high that its volume is 1/ℓ. This gives −ln(ℓ·V(h))."""
    log_volumes = features * np.log(widths) + kernel.log_volume(features)
    return np.asarray(-log_volumes - log(len(widths)))


def gaussian_bumps(squares: Floats, widths: Floats, log_heights: Floats) -> tuple[Floats, Floats]:
    """Give height·exp(−ρ²/2h²) over the largest in its row, and the logarithm of that largest."""
    # The work is done in place, since a training sample's own density takes ℓ² terms.
    logs = np.multiply(squares, -0.5 / widths**2, out=squares)
    logs += log_heights
    log_scales = logs.max(axis=1)
    logs -= log_scales[:, None]
    logs.clip(np.log(SMALLEST_FACTOR), 0, out=logs)
    return np.exp(logs, out=logs), log_scales


def bounded_bumps(squares: Floats, widths: Floats, heights: Floats, kernel: WindowKernel) -> Floats:
    """Give height·K(ρ/h) for a kernel that ends at ρ = h."""
    up_to_the_edge = np.minimum(squares, widths**2)
    return heights * kernel.of_square(up_to_the_edge / widths**2)


def own_widths(X: Floats, k: int) -> Floats:
    """Find each object's distance to its k-th neighbour. Equal objects count as one, so that no width is zero."""
    from scipy.spatial import KDTree

    places = np.unique(X, axis=0)
    if k >= len(places):
        raise InputError(
            f"A variable window with k = {k:,} needs {k + 1:,} distinct training points, and the sample has "
            f"{len(places):,}. Lower k, or add points."
        )
    return np.ravel(KDTree(places).query(X, [k + 1])[0]).clip(1e-50)


@dataclass(frozen=True, eq=False)
class ParzenDensity(GenerativeModel, Density):
    kernel: str
    neighbours: int
    """Each bump reaches so many. It is 0 if all have one width."""
    widths: Floats

    continuous = True
    loss_name = "negative log-likelihood"

    @property
    def _shape(self) -> WindowKernel:
        return WINDOW_KERNELS[self.kernel]

    @cached_property
    def _log_heights(self) -> Floats:
        return log_heights(self.widths, self.sample.features, self._shape)

    def add_bumps(self, X: Floats, near: Ints) -> Floats:
        """Add up the bumps of the training objects that are near. This gives ln p(x)."""
        bumps, log_scales = self.bumps(X, near)
        return np.asarray(np.log(bumps.sum(axis=1)) + log_scales)

    def bumps(self, X: Floats, near: Ints) -> tuple[Floats, Floats]:
        """Give the near bumps at X, each row over a scale that keeps it in range; and ln(scale)."""
        squares = squared_distances(X, self.sample.X.take(near, axis=0))
        widths = self.widths[near]
        if self.kernel == "gaussian":
            return gaussian_bumps(squares, widths, self._log_heights[near])
        log_scale = self._log_heights.max()
        heights = np.exp(self._log_heights[near] - log_scale)
        return bounded_bumps(squares, widths, heights, self._shape), np.full(len(X), log_scale)

    def log_density(self, X: Floats) -> Floats:
        def of_patch(patch: Floats, near: Ints) -> Floats:
            return in_blocks(lambda some: self.add_bumps(some, near), patch, len(near))

        with np.errstate(divide="ignore"):
            return by_patches(of_patch, X, self.sample.X, self._within_reach)

    def _within_reach(self, near: Ints, least: Floats, greatest: Floats) -> Bools:
        if self.kernel != "gaussian":
            return least <= self.widths[near] ** 2
        heights = self._log_heights[near]
        spreads = 2 * self.widths[near] ** 2
        return np.asarray(heights - least / spreads >= (heights - greatest / spreads).max() - NEGLIGIBLE_EXPONENT)

    def _gaussian_grid(self, xs: Floats, ys: Floats) -> tuple[Floats, Bools]:
        """Give the log-density, and where it is so far down that it has underflowed."""
        top = self._log_heights.max()
        (total,), factors = gaussian_grid(self.sample.X, self.widths, np.exp(self._log_heights - top)[:, None], xs, ys)
        logs = np.log(np.maximum(total, SMALLEST_FACTOR)) + (top + factors)
        return logs, total < SMALLEST_FACTOR * 1e15

    def _bounded_grid(self, xs: Floats, ys: Floats) -> Floats:
        """Each object adds its bump to the few pixels that it reaches."""
        total = np.zeros((len(ys), len(xs)))
        top = self._log_heights.max()
        X = self.sample.X
        widths = self.widths
        heights = np.exp(self._log_heights - top)
        spans = [np.searchsorted(axis, X[:, j] + side * widths) for j, axis in enumerate((xs, ys)) for side in (-1, 1)]
        for (x, y), width, height, left, right, low, high in zip(X, widths, heights, *spans, strict=True):
            if left < right and low < high:
                squares = ((xs[left:right] - x) / width) ** 2 + ((ys[low:high, None] - y) / width) ** 2
                total[low:high, left:right] += height * self._shape.of_square(squares)
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(total) + top)

    def log_density_on_grid(self, xs: Floats, ys: Floats) -> Floats:
        if self.kernel != "gaussian":
            ascending = (np.diff(xs) > 0).all() and (np.diff(ys) > 0).all()
            return self._bounded_grid(xs, ys) if ascending else super().log_density_on_grid(xs, ys)
        # What has underflowed lies far below any level that is outlined.
        return self._gaussian_grid(xs, ys)[0]

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats | None:
        if self.kernel != "gaussian":
            return self.log_density_on_grid(xs, ys)[None]
        logs, underflowed = self._gaussian_grid(xs, ys)
        if underflowed.mean() > MOST_UNDERFLOWED:
            return None
        rows, columns = np.nonzero(underflowed)
        logs[rows, columns] = self.log_density(np.column_stack([xs[columns], ys[rows]]))
        return logs[None]

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        parents = rng.integers(len(self.sample), size=count)
        offsets = self._shape.draw(count, self.sample.features, rng)
        return [self.sample.X[parents] + self.widths[parents, None] * offsets]

    @property
    def _draws_for_level(self) -> int:
        return int(np.clip(2_000_000 // len(self.sample), 1000, 10_000))
