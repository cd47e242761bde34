"""The Parzen–Rosenblatt density: the mean of a bump on each object."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import log

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.blocks import in_blocks
from mllab.base.errors import InputError
from mllab.base.words import counted, number, percent
from mllab.criteria.kernels import (
    MOST_UNDERFLOWED,
    SMALLEST_FACTOR,
    WINDOW_KERNELS,
    WindowKernel,
    gaussian_grid,
    squared_distances,
)
from mllab.criteria.patches import NEGLIGIBLE_EXPONENT, by_patches
from mllab.figures.figure import Explanation, Figure, Focus
from mllab.figures.marks import Bounds, Line, Mark, ball, strokes, xy
from mllab.model.protocols import Gridded
from mllab.model.unsupervised import Density
from mllab.model.view import OwnPanels
from mllab.schools.analogism.parzen_pictures import chosen_spot, kernel_figure, spot_in_words, window_marks
from mllab.schools.common.drawings import curves, with_marks
from mllab.schools.common.generative import GenerativeModel

_MOST_BUMPS = 30


def own_widths(X: Floats, k: int) -> Floats:
    """The distance from each object to its k-th neighbour. Equal objects count as one, so that no width is zero."""
    from scipy.spatial import KDTree

    places = np.unique(X, axis=0)
    if k >= len(places):
        raise InputError(
            f"A variable window with k = {k:,} needs {k + 1:,} distinct training points, and the sample has "
            f"{len(places):,}. Lower k, or add points."
        )
    return np.ravel(KDTree(places).query(X, [k + 1])[0]).clip(1e-50)


@dataclass(frozen=True, eq=False)
class ParzenDensity(GenerativeModel, Density, Gridded):
    kernel: str
    neighbours: int
    """How many each bump reaches; 0 if all have one width."""
    widths: Floats
    """Each object's own. Were the width to follow x, as it does for votes, the density would have no finite volume."""

    continuous = True
    works_locally = True
    loss_name = "negative log-likelihood"

    @property
    def _is_fixed(self) -> bool:
        return not self.neighbours

    @property
    def _shape(self) -> WindowKernel:
        return WINDOW_KERNELS[self.kernel]

    @cached_property
    def _log_heights(self) -> Floats:
        """Of each object's bump: −ln(ℓ V(h))."""
        count, features = self.sample.X.shape
        return np.asarray(-features * np.log(self.widths) - self._shape.log_volume(features) - log(count))

    def _bumps(self, X: Floats, near: Ints | None = None) -> tuple[Floats, Floats]:
        """The term of each training object, or of those `near`, up to a factor for each row of X; and its logarithm."""
        chosen = np.arange(len(self.sample)) if near is None else near
        squares, widths = squared_distances(X, self.sample.X.take(chosen, axis=0)), self.widths[chosen]
        if self.kernel != "gaussian":
            top = self._log_heights.max()
            bumps = self._shape.of_square(np.minimum(squares, widths**2) / widths**2)
            return bumps * np.exp(self._log_heights[chosen] - top), np.full(len(X), top)
        # In place, since a training sample's own density takes ℓ² of these.
        logs = np.multiply(squares, -0.5 / widths**2, out=squares)
        logs += self._log_heights[chosen]
        tops = logs.max(axis=1)
        logs -= tops[:, None]
        return np.exp(logs.clip(np.log(SMALLEST_FACTOR), 0, out=logs), out=logs), tops

    def _heard(self, near: Ints, least: Floats, greatest: Floats) -> Bools:
        if self.kernel != "gaussian":
            return least <= self.widths[near] ** 2
        heights, spreads = self._log_heights[near], 2 * self.widths[near] ** 2
        return np.asarray(heights - least / spreads >= (heights - greatest / spreads).max() - NEGLIGIBLE_EXPONENT)

    def log_density(self, X: Floats) -> Floats:
        """−∞ where no window reaches."""

        def logs(some: Floats, near: Ints) -> Floats:
            bumps, factors = self._bumps(some, near)
            with np.errstate(divide="ignore"):
                return np.asarray(np.log(bumps.sum(axis=1)) + factors)

        def of_patch(patch: Floats, near: Ints) -> Floats:
            return in_blocks(lambda some: logs(some, near), patch, len(near))

        return by_patches(of_patch, X, self.sample.X, self._heard)

    def _gaussian_grid(self, xs: Floats, ys: Floats) -> tuple[Floats, Bools]:
        """The log-density, and where it is so far down that it has underflowed."""
        top = self._log_heights.max()
        (total,), factors = gaussian_grid(self.sample.X, self.widths, np.exp(self._log_heights - top)[:, None], xs, ys)
        logs = np.log(np.maximum(total, SMALLEST_FACTOR)) + (top + factors)
        return logs, total < SMALLEST_FACTOR * 1e15

    def _bounded_grid(self, xs: Floats, ys: Floats) -> Floats:
        """Each object adds its bump to the few pixels that it reaches."""
        total, top = np.zeros((len(ys), len(xs))), self._log_heights.max()
        X, widths, heights = self.sample.X, self.widths, np.exp(self._log_heights - top)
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
        logs[rows, columns] = self.log_density(xy(xs[columns], ys[rows]))
        return logs[None]

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        parents = rng.integers(len(self.sample), size=count)
        return [
            self.sample.X[parents] + self.widths[parents, None] * self._shape.draw(count, self.sample.features, rng)
        ]

    @property
    def _draws_for_level(self) -> int:
        return int(np.clip(2_000_000 // len(self.sample), 1000, 10_000))

    def describe_step(self) -> str:
        width = (
            f"of width {number(self.widths[0])}"
            if self._is_fixed
            else f"that reaches {counted(self.neighbours, 'neighbour')}"
        )
        return f"There are no steps: a bump {width} stands on each object, and the density is their mean."

    def marks(self, window: Bounds) -> Sequence[Mark]:
        return self.generative_marks(window)

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        weights = self._bumps(x[None])[0][0]
        loudest = int(weights.argmax())
        if weights.any():
            count = counted(int((weights > 0.01 * weights[loudest]).sum()), "object")
            share = percent(weights[loudest] / weights.sum())
            lines = [f"The bumps of {count} reach here; {self.sample.name_of(loudest)} gives {share} of the density."]
            weights = weights / weights[loudest]
        else:
            lines = ["No object's window reaches here, so the density is zero."]
        lines += self.typicality(x)
        if window is None:
            return Explanation(lines)
        if self._is_fixed:
            outline = ball(x, self.widths[0])
        else:
            largest = np.argsort(-weights)[:3]
            outline = strokes(np.array([ball(self.sample.X[i], self.widths[i]) for i in largest]))
        return Explanation(lines, window_marks(outline, self.sample.X, weights))

    def panels(self) -> OwnPanels:
        own = {"Kernel": self._kernel_figure} if self._is_fixed else {}
        return {"Cross-section": self._section_figure, **own}

    def _kernel_figure(self, focus: Focus) -> Figure:
        return kernel_figure(self.sample, self.kernel, chosen_spot(self.sample, focus), self.widths[0], focus)

    def _section_figure(self, focus: Focus) -> Figure:
        """The density along the first feature through the spot, as the sum of the objects' bumps."""
        spot, column, scaler = chosen_spot(self.sample, focus), self.sample.X[:, 0], self.sample.scaler
        room = 2 * float(np.median(self.widths))
        line = np.tile(spot, (160, 1))
        line[:, 0] = np.linspace(column.min() - room, column.max() + room, len(line))
        bumps, factors = self._bumps(line)
        bumps *= np.exp(np.minimum(factors - np.log(scaler.unit).sum(), 600))[:, None]
        along = line[:, 0] * scaler.unit[0] + scaler.origin[0]
        now = spot[0] * scaler.unit[0] + scaler.origin[0]
        figure = curves(along, [("", "ink", bumps.sum(axis=1))], self.sample.feature_names[0], "density", now)
        highest = bumps.T[np.argsort(-bumps.max(axis=0))[:_MOST_BUMPS]]
        caption = f"Through {spot_in_words(focus)}"
        figure = with_marks(figure, Line(strokes(xy(along, highest)), "second", 0.6))
        return replace(figure, caption=caption, legend=[("top bumps", "second")])
