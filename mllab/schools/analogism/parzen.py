"""One kernel, three tasks: Parzen's window, Nadaraya–Watson smoothing, and the Parzen–Rosenblatt density.

Every object counts, with a weight that falls with distance.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import log

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.contract.drawings import by_class, curves, with_marks
from mllab.contract.figures import Explanation, Figure, Focus
from mllab.contract.generative import GenerativeModel, GenerativeSettings
from mllab.contract.marks import Dots, Line, Mark, Window, ball, box, strokes, xy
from mllab.contract.method import CLASSIFY, DENSITY, REGRESS, Card
from mllab.contract.model import OwnPanels
from mllab.contract.parameters import AUTO, Auto, choice, real, whole
from mllab.contract.protocols import Gridded, Probabilistic
from mllab.contract.unsupervised import Density
from mllab.criteria.kernels import (
    SMALLEST_FACTOR,
    WINDOW_KERNELS,
    WindowKernel,
    gaussian_grid,
    in_blocks,
    squared_distances,
)
from mllab.criteria.patches import NEGLIGIBLE_EXPONENT, by_patches
from mllab.data.sample import Sample
from mllab.errors import InputError
from mllab.evaluation.metrics import evenly_chosen
from mllab.words import counted, number, percent

_MOST_BUMPS = 30
# Beyond this share of a grid's pixels, redoing them is slower than having no fast path.
_MOST_UNDERFLOWED = 0.03


@dataclass(frozen=True, kw_only=True)
class Parzen(GenerativeSettings):
    id = "parzen"
    name = "Parzen window"
    idea = "Let every object vote, the nearer the louder."
    also_called = "KDE, kernel density estimation, Nadaraya-Watson"
    school = "analogism"
    place = 2
    tasks = (CLASSIFY, REGRESS, DENSITY)

    kernel: str = choice(
        "Kernel",
        "gaussian",
        {key: kernel.name for key, kernel in WINDOW_KERNELS.items()},
        "How weight falls with distance. All but the Gaussian end at the window's edge.",
    )
    width: str = choice(
        "Window",
        "fixed",
        {"fixed": "Fixed width", "variable": "Variable width"},
        "A variable window reaches to the (k + 1)-th neighbour, so it widens where objects are sparse.",
    )
    h: float | Auto = real(
        "Width",
        AUTO,
        (0.01, 5),
        "The window's radius. Auto is the typical distance to the √ℓ/2-th neighbour, or for a density to the one "
        "that Silverman's rule would reach; twice that if the window has an edge.",
        log=True,
        limits=(1e-15, 1e15),
        symbol="h",
        simplifies=True,
        in_data_units=True,
        when=lambda method: method.width == "fixed",
    )
    k: int = whole(
        "Neighbours",
        10,
        (1, 100),
        "How many objects lie inside a variable window.",
        log=True,
        most=1_000_000,
        symbol="k",
        simplifies=True,
        when=lambda method: method.width == "variable",
    )

    @property
    def capacity(self) -> str:
        return "h" if self.width == "fixed" else "k"

    @property
    def generates(self) -> bool:
        return self.task == DENSITY

    def card(self, classes: int) -> Card:
        if self.task == DENSITY:
            own = "h" if self.width == "fixed" else "h_i"
            density = rf"p(x)=\frac{{1}}{{\ell}}\sum_{{i=1}}^{{\ell}}\frac{{K(\rho(x,x_i)/{own})}}{{V({own})}}"
            widths = r",\;h_i=\rho(x_i,x_i^{(k)})" * (self.width == "variable")
            lines = (density, f"K(r)={WINDOW_KERNELS[self.kernel].formula}{widths}")
            return Card("A density: a bump on each object.", lines, "V makes each bump's volume 1.")
        width = "h" if self.width == "fixed" else r"\rho(x,x^{(k+1)})"
        answer = r"\arg\max_y\sum_{i=1}^{\ell}[y_i=y]\,K(r_i)" if classes else r"\frac{\sum_i y_iK(r_i)}{\sum_i K(r_i)}"
        kernel = rf"K(r)={WINDOW_KERNELS[self.kernel].formula},\;r_i=\frac{{\rho(x,x_i)}}{{{width}}}"
        return Card("Each object's weight in the window around x.", (f"a(x)={answer}", kernel))

    def automatic(self, name: str, data: Sample) -> float:
        count, n = data.X.shape
        if self.task == DENSITY:
            # On Gaussian data, a window of Silverman's width typically holds about this many objects.
            held = 2 * count ** (4 / (n + 4)) * 3.0**-n
            silverman = float(np.sqrt(data.X.var(axis=0).mean())) * count ** (-1 / (n + 4))
            h = float(f"{min(typical_spacing(data.X, held), silverman or 1):.2g}")
        else:
            h = typical_spacing(data.X, count**0.5 / 2)
        return h * (1 if self.kernel == "gaussian" else 2)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["ParzenModel | ParzenDensity"]:
        if self.width == "variable" and self.k >= len(data):
            raise InputError(
                f"A variable window with k = {self.k:,} needs {self.k + 1:,} training points, and there are "
                f"{len(data):,}. Lower k, or add points."
            )
        h = self.settled("h", data)
        if self.task == DENSITY:
            widths = np.full(len(data), h) if self.width == "fixed" else own_widths(data.X, self.k)
            yield ParzenDensity(data, 0, self, widths, showing=self.showing(rng))
        else:
            yield ParzenModel(data, 0, self, h)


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


def typical_spacing(X: Floats, neighbours: float) -> float:
    """The median distance that takes in so many distinct neighbours, rounded so that it seldom changes in a drag."""
    rank = max(1, round(neighbours))

    def reach(some: Floats) -> Floats:
        squares = squared_distances(some, X)
        squares[squares == 0] = np.inf
        return np.sqrt(np.partition(squares, rank - 1, axis=1)[:, rank - 1])

    reaches = in_blocks(reach, X[evenly_chosen(len(X), 64)], len(X))
    finite = reaches[np.isfinite(reaches)]
    return float(f"{np.median(finite):.2g}") if finite.size else float(np.ptp(X, axis=0).max()) / 4 or 1.0


@dataclass(frozen=True, eq=False)
class ParzenModel(Probabilistic, Gridded):
    method: Parzen
    h: float

    continuous = True
    works_locally = True

    def _window(self, X: Floats, objects: Floats) -> tuple[Floats, Floats]:
        """The weight of each of the training `objects` (rows of X, objects), up to a factor a row; and the widths."""
        squares = squared_distances(X, objects)
        widths = self._squared_widths(squares)
        if self.method.kernel == "gaussian":
            # Weighing against the nearest object changes no share, and never underflows.
            squares -= squares.min(axis=1, keepdims=True)
        return WINDOW_KERNELS[self.method.kernel].of_square(squares / widths), np.sqrt(widths)

    def _squared_widths(self, squares: Floats) -> Floats:
        if self.method.width == "fixed":
            return np.full((len(squares), 1), self.h**2)
        return np.maximum(np.partition(squares, self.method.k, axis=1)[:, self.method.k, None], 1e-100)

    def _heard(self, near: Ints, least: Floats, greatest: Floats) -> Bools:
        reach = self._squared_widths(greatest[None]).item()
        if self.method.kernel == "gaussian":
            reach = greatest.min() + 2 * NEGLIGIBLE_EXPONENT * reach
        return np.asarray(least <= reach)

    def scores(self, X: Floats) -> Floats:
        def shares(patch: Floats, near: Ints) -> Floats:
            objects, terms = self.sample.X.take(near, axis=0), self._terms.take(near, axis=0)
            sums = in_blocks(lambda some: self._window(some, objects)[0] @ terms, patch, 4 * len(near))
            with np.errstate(invalid="ignore"):
                return sums[:, : self.sample.outputs] / self._total(sums.T)[:, None]

        return by_patches(shares, X, self.sample.X, self._heard)

    @cached_property
    def _terms(self) -> Floats:
        """What is weighed and summed: the ones that mark a class; or the value, and 1."""
        return self.sample.targets if self.sample.classes else xy(self.sample.y, 1.0)

    def _total(self, sums: Floats) -> Floats:
        return np.asarray(sums.sum(axis=0) if self.sample.classes else sums[1])

    def probabilities(self, X: Floats) -> Floats:
        return self.scores(X)

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats | None:
        if self.method.kernel != "gaussian" or self.method.width != "fixed":
            return None
        sums = gaussian_grid(self.sample.X, np.full(len(self.sample), self.h), self._terms, xs, ys)[0]
        sums, total = sums[: self.sample.outputs], self._total(sums)
        underflowed = total < SMALLEST_FACTOR * 1e15
        if underflowed.mean() > _MOST_UNDERFLOWED:
            return None
        sums /= np.maximum(total, SMALLEST_FACTOR, out=total)
        if underflowed.any():
            rows, columns = np.nonzero(underflowed)
            sums[:, rows, columns] = self.scores(xy(xs[columns], ys[rows])).T
        return sums

    def describe_step(self) -> str:
        width = f"of width {number(self.h)}" if self.method.width == "fixed" else f"that holds {self.method.k} objects"
        return f"There are no steps: the sample is remembered, and a window {width} is laid over each new object."

    def explain(self, x: Floats, window: Window | None) -> Explanation:
        (weights,), ((width,),) = self._window(x[None], self.sample.X)
        if weights.any():
            weights = weights / weights.max()
            lines = [f"{counted(int((weights > 0.01).sum()), 'object')} weigh in a window of width {number(width)}."]
            if self.sample.classes:
                lines.append("Weight, with the nearest as 1: " + by_class(self.sample, weights @ self.sample.targets))
        else:
            lines = [f"The window of width {number(width)} is empty."]
        if window is None:
            return Explanation(lines)
        outline = box(x - width, x + width, window) if self.sample.is_curve else ball(x, width)
        return Explanation(lines, window_marks(outline, self.sample.places, weights))

    def panels(self) -> OwnPanels:
        return {"Kernel": self._kernel_figure}

    def _kernel_figure(self, focus: Focus) -> Figure:
        spot = _spot(self.sample, focus)
        return kernel_figure(self.sample, self.method, spot, self._window(spot[None], self.sample.X)[1].item(), focus)


def kernel_figure(sample: Sample, method: Parzen, spot: Floats, width: float, focus: Focus) -> Figure:
    kernel = WINDOW_KERNELS[method.kernel].of_square
    reach = np.linspace(0, 3 if method.kernel == "gaussian" else 1.5, 121)
    figure = curves(reach * width, [("", "muted", kernel(reach**2))], "distance", "weight", now=width)
    near = np.sqrt(squared_distances(spot[None], sample.X)[0]) / width
    points, seen = xy(near * width, kernel(near**2)), near < reach[-1]
    dots = [Dots(points[seen & (sample.y == k)], k, shape="class") for k in range(len(sample.classes))] or [
        Dots(points[seen], "ink", size=5)
    ]
    return replace(with_marks(figure, *dots), caption=f"Around {_place(focus)}")


@dataclass(frozen=True, eq=False)
class ParzenDensity(GenerativeModel, Density, Gridded):
    method: Parzen
    widths: Floats
    """Each object's own. Were the width to follow x, as it does for votes, the density would have no finite volume."""

    continuous = True
    works_locally = True
    loss_name = "negative log-likelihood"

    @property
    def _kernel(self) -> WindowKernel:
        return WINDOW_KERNELS[self.method.kernel]

    @cached_property
    def _log_heights(self) -> Floats:
        """Of each object's bump: −ln(ℓ V(h))."""
        count, features = self.sample.X.shape
        return np.asarray(-features * np.log(self.widths) - self._kernel.log_volume(features) - log(count))

    def _bumps(self, X: Floats, near: Ints | None = None) -> tuple[Floats, Floats]:
        """The term of each training object, or of those `near`, up to a factor for each row of X; and its logarithm."""
        chosen = np.arange(len(self.sample)) if near is None else near
        squares, widths = squared_distances(X, self.sample.X.take(chosen, axis=0)), self.widths[chosen]
        if self.method.kernel != "gaussian":
            top = self._log_heights.max()
            bumps = self._kernel.of_square(np.minimum(squares, widths**2) / widths**2)
            return bumps * np.exp(self._log_heights[chosen] - top), np.full(len(X), top)
        # In place, since a training sample's own density takes ℓ² of these.
        logs = np.multiply(squares, -0.5 / widths**2, out=squares)
        logs += self._log_heights[chosen]
        tops = logs.max(axis=1)
        logs -= tops[:, None]
        return np.exp(logs.clip(np.log(SMALLEST_FACTOR), 0, out=logs), out=logs), tops

    def _heard(self, near: Ints, least: Floats, greatest: Floats) -> Bools:
        if self.method.kernel != "gaussian":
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
                total[low:high, left:right] += height * self._kernel.of_square(squares)
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(total) + top)

    def log_density_on_grid(self, xs: Floats, ys: Floats) -> Floats:
        if self.method.kernel != "gaussian":
            ascending = (np.diff(xs) > 0).all() and (np.diff(ys) > 0).all()
            return self._bounded_grid(xs, ys) if ascending else super().log_density_on_grid(xs, ys)
        # What has underflowed lies far below any level that is outlined.
        return self._gaussian_grid(xs, ys)[0]

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats | None:
        if self.method.kernel != "gaussian":
            return self.log_density_on_grid(xs, ys)[None]
        logs, underflowed = self._gaussian_grid(xs, ys)
        if underflowed.mean() > _MOST_UNDERFLOWED:
            return None
        rows, columns = np.nonzero(underflowed)
        logs[rows, columns] = self.log_density(xy(xs[columns], ys[rows]))
        return logs[None]

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        parents = rng.integers(len(self.sample), size=count)
        return [
            self.sample.X[parents] + self.widths[parents, None] * self._kernel.draw(count, self.sample.features, rng)
        ]

    @property
    def _draws_for_level(self) -> int:
        return int(np.clip(2_000_000 // len(self.sample), 1000, 10_000))

    def describe_step(self) -> str:
        fixed = self.method.width == "fixed"
        width = f"of width {number(self.widths[0])}" if fixed else f"that reaches {counted(self.method.k, 'neighbour')}"
        return f"There are no steps: a bump {width} stands on each object, and the density is their mean."

    def marks(self, window: Window) -> Sequence[Mark]:
        return self.generative_marks(window)

    def explain(self, x: Floats, window: Window | None) -> Explanation:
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
        if self.method.width == "fixed":
            outline = ball(x, self.widths[0])
        else:
            largest = np.argsort(-weights)[:3]
            outline = strokes(np.array([ball(self.sample.X[i], self.widths[i]) for i in largest]))
        return Explanation(lines, window_marks(outline, self.sample.X, weights))

    def panels(self) -> OwnPanels:
        own = {"Kernel": self._kernel_figure} if self.method.width == "fixed" else {}
        return {"Cross-section": self._section_figure, **own}

    def _kernel_figure(self, focus: Focus) -> Figure:
        return kernel_figure(self.sample, self.method, _spot(self.sample, focus), self.widths[0], focus)

    def _section_figure(self, focus: Focus) -> Figure:
        """The density along the first feature through the spot, as the sum of the objects' bumps."""
        spot, column, scaler = _spot(self.sample, focus), self.sample.X[:, 0], self.sample.scaler
        room = 2 * float(np.median(self.widths))
        line = np.tile(spot, (160, 1))
        line[:, 0] = np.linspace(column.min() - room, column.max() + room, len(line))
        bumps, factors = self._bumps(line)
        bumps *= np.exp(np.minimum(factors - np.log(scaler.unit).sum(), 600))[:, None]
        along = line[:, 0] * scaler.unit[0] + scaler.origin[0]
        now = spot[0] * scaler.unit[0] + scaler.origin[0]
        figure = curves(along, [("", "ink", bumps.sum(axis=1))], self.sample.feature_names[0], "density", now)
        highest = bumps.T[np.argsort(-bumps.max(axis=0))[:_MOST_BUMPS]]
        caption = f"Through {_place(focus)}"
        figure = with_marks(figure, Line(strokes(xy(along, highest)), "second", 0.6))
        return replace(figure, caption=caption, legend=[("top bumps", "second")])


def _spot(sample: Sample, focus: Focus) -> Floats:
    return sample.X.mean(axis=0) if focus.spot is None else focus.spot


def _place(focus: Focus) -> str:
    return "the middle of the data" if focus.spot is None else "the chosen spot"


def window_marks(outline: Floats, places: Floats, weights: Floats) -> list[Mark]:
    """The window, and on each object a ring that grows with its weight, of which the largest is 1."""
    heard = weights > 0.02
    rings = Dots(places[heard], "ink", 0.6, size=8 + 16 * np.sqrt(weights[heard]), filled=False)
    return [Line(outline, "ink", dashed=True), rings]
