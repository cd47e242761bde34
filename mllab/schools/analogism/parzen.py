"""One kernel, three tasks: Parzen's window, Nadaraya–Watson smoothing, and the Parzen–Rosenblatt density.

Every object counts, with a weight that falls with distance.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.blocks import evenly_chosen, in_blocks
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Auto, choice, real, whole
from mllab.base.tasks import CLASSIFY, DENSITY, REGRESS
from mllab.base.words import counted, number
from mllab.criteria.kernels import MOST_UNDERFLOWED, SMALLEST_FACTOR, WINDOW_KERNELS, gaussian_grid, squared_distances
from mllab.criteria.patches import NEGLIGIBLE_EXPONENT, by_patches
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus
from mllab.figures.marks import Bounds, ball, box, xy
from mllab.model.protocols import Gridded, Probabilistic
from mllab.model.view import Card, OwnPanels
from mllab.schools.analogism.notes import USELESS_FEATURES
from mllab.schools.analogism.parzen_density import ParzenDensity, own_widths
from mllab.schools.analogism.parzen_pictures import chosen_spot, kernel_figure, window_marks
from mllab.schools.common.drawings import by_class
from mllab.schools.common.generative import GenerativeSettings


@dataclass(frozen=True, kw_only=True)
class Parzen(GenerativeSettings):
    id = "parzen"
    name = "Parzen window"
    idea = "Let every object vote, the nearer the louder."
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
        "The window's radius. In a plane, auto is the typical distance to the √ℓ/2-th neighbour, or for a density to "
        "the one that Silverman's rule would reach; twice that if the window has an edge. More features narrow it.",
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
        return Card("Each object's weight in the window around x.", (f"a(x)={answer}", kernel), USELESS_FEATURES)

    def automatic(self, name: str, data: Sample) -> float:
        count, n = data.X.shape
        if self.task == DENSITY:
            # On Gaussian data, a window of Silverman's width typically holds about this many objects.
            held = 2 * count ** (4 / (n + 4)) * 3.0**-n
            silverman = float(np.sqrt(data.X.var(axis=0).mean())) * count ** (-1 / (n + 4))
            h = float(f"{min(typical_spacing(data.X, held), silverman or 1):.2g}")
            return h * (1 if self.kernel == "gaussian" else 2)
        has_edge = self.kernel != "gaussian"
        return voting_width(data.X, 2 if has_edge else 1, has_edge)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["ParzenModel | ParzenDensity"]:
        if self.width == "variable" and self.k >= len(data):
            raise InputError(
                f"A variable window with k = {self.k:,} needs {self.k + 1:,} training points, and there are "
                f"{len(data):,}. Lower k, or add points."
            )
        h = self.settled("h", data)
        if self.task == DENSITY:
            neighbours = 0 if self.width == "fixed" else self.k
            widths = own_widths(data.X, neighbours) if neighbours else np.full(len(data), h)
            yield ParzenDensity(data, 0, self.kernel, neighbours, widths, showing=self.showing(rng))
        else:
            yield ParzenModel(data, 0, self, h)


def voting_width(X: Floats, spacings: int, has_edge: bool) -> float:
    """A width at which near objects outvote the crowd. In a plane it is so many times the typical spacing.

    Among n features a Gaussian window has most of its weight at a distance of h√n. Unless h shrinks to match, all
    objects weigh much the same, and the vote is a head count. A window with an edge must still reach the neighbours,
    so only its part beyond them shrinks.
    """
    spacing = typical_spacing(X, len(X) ** 0.5 / 2)
    if X.shape[1] <= 2:
        return spacings * spacing
    narrowing = (2 / X.shape[1]) ** 0.5
    factor = 1 + (spacings - 1) * narrowing if has_edge else spacings * narrowing
    return float(f"{factor * spacing:.3g}")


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
        if underflowed.mean() > MOST_UNDERFLOWED:
            return None
        sums /= np.maximum(total, SMALLEST_FACTOR, out=total)
        if underflowed.any():
            rows, columns = np.nonzero(underflowed)
            sums[:, rows, columns] = self.scores(xy(xs[columns], ys[rows])).T
        return sums

    def describe_step(self) -> str:
        width = f"of width {number(self.h)}" if self.method.width == "fixed" else f"that holds {self.method.k} objects"
        return f"There are no steps: the sample is remembered, and a window {width} is laid over each new object."

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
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
        spot = chosen_spot(self.sample, focus)
        return kernel_figure(
            self.sample, self.method.kernel, spot, self._window(spot[None], self.sample.X)[1].item(), focus
        )
