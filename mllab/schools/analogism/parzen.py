"""Parzen's window and Nadaraya–Watson smoothing: every object votes, with a weight that falls with distance."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mllab.arrays import Floats
from mllab.contract.drawings import by_class, curves, with_marks
from mllab.contract.figures import Explanation, Figure, Focus
from mllab.contract.marks import Dots, Line, Mark, Window, ball, box, xy
from mllab.contract.method import CLASSIFY, REGRESS, Card, Method
from mllab.contract.model import OwnPanels
from mllab.contract.parameters import AUTO, Auto, choice, real, whole
from mllab.contract.protocols import Gridded, Probabilistic
from mllab.criteria.kernels import (
    SMALLEST_FACTOR,
    WINDOW_KERNELS,
    factored_sums,
    gaussian,
    in_blocks,
    squared_distances,
)
from mllab.data.sample import Sample
from mllab.errors import InputError
from mllab.evaluation.metrics import evenly_chosen
from mllab.words import counted, number


@dataclass(frozen=True, kw_only=True)
class Parzen(Method):
    id = "parzen"
    name = "Parzen window"
    idea = "Let every object vote, the nearer the louder."
    school = "analogism"
    place = 2
    tasks = (CLASSIFY, REGRESS)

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
        "The window's radius. Auto is the typical distance to the √ℓ/2-th neighbour; twice that if it has an edge.",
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

    def card(self, classes: int) -> Card:
        width = "h" if self.width == "fixed" else r"\rho(x,x^{(k+1)})"
        answer = r"\arg\max_y\sum_{i=1}^{\ell}[y_i=y]\,K(r_i)" if classes else r"\frac{\sum_i y_iK(r_i)}{\sum_i K(r_i)}"
        kernel = rf"K(r)={WINDOW_KERNELS[self.kernel].formula},\;r_i=\frac{{\rho(x,x_i)}}{{{width}}}"
        return Card("Each object's weight in the window around x.", (f"a(x)={answer}", kernel))

    def automatic(self, name: str, data: Sample) -> float:
        return typical_spacing(data.X) * (1 if self.kernel == "gaussian" else 2)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["ParzenModel"]:
        if self.width == "variable" and self.k >= len(data):
            raise InputError(
                f"A variable window with k = {self.k:,} needs {self.k + 1:,} training points, and there are "
                f"{len(data):,}. Lower k, or add points."
            )
        yield ParzenModel(data, 0, self, self.settled("h", data))


def typical_spacing(X: Floats) -> float:
    """The median distance to the √ℓ/2-th distinct neighbour, rounded so that it seldom changes in a drag."""
    rank = max(1, round(len(X) ** 0.5 / 2))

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

    def _window(self, X: Floats) -> tuple[Floats, Floats]:
        """Each training object's weight (objects, ℓ), up to a factor for each row; and the widths."""
        squares = squared_distances(X, self.sample.X)
        widths = np.full((len(X), 1), self.h**2)
        if self.method.width == "variable":
            widths = np.maximum(np.partition(squares, self.method.k, axis=1)[:, self.method.k, None], 1e-100)
        if self.method.kernel == "gaussian":
            # Weighing against the nearest object changes no share, and never underflows.
            squares -= squares.min(axis=1, keepdims=True)
        return WINDOW_KERNELS[self.method.kernel].of_square(squares / widths), np.sqrt(widths)

    def scores(self, X: Floats) -> Floats:
        def shares(some: Floats) -> Floats:
            weights = self._window(some)[0]
            with np.errstate(invalid="ignore"):
                return np.asarray(weights @ self.sample.targets / weights.sum(axis=1, keepdims=True))

        return in_blocks(shares, X, 4 * len(self.sample))

    def probabilities(self, X: Floats) -> Floats:
        return self.scores(X)

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats | None:
        if self.method.kernel != "gaussian" or self.method.width != "fixed":
            return None
        squares = [np.subtract.outer(axis, column) ** 2 for axis, column in zip((xs, ys), self.sample.X.T, strict=True)]
        across, down = (gaussian((each - each.min(axis=1, keepdims=True)) / (2 * self.h**2)) for each in squares)
        sums = factored_sums(across, down, self.sample.targets)
        total = sums.sum(axis=0) if self.sample.classes else down @ across.T
        underflowed = total < SMALLEST_FACTOR * 1e15
        if underflowed.mean() > 0.03:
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
        (weights,), ((width,),) = self._window(x[None])
        if weights.any():
            weights = weights / weights.max()
            lines = [f"{counted(int((weights > 0.01).sum()), 'object')} weigh in a window of width {number(width)}."]
            if self.sample.classes:
                lines.append("Weight, with the nearest as 1: " + by_class(self.sample, weights @ self.sample.targets))
        else:
            lines = [f"The window of width {number(width)} is empty."]
        if window is None:
            return Explanation(lines)
        heard = weights > 0.02
        outline = box(x - width, x + width, window) if self.sample.is_curve else ball(x, width)
        marks: list[Mark] = [
            Line(outline, "ink", dashed=True),
            Dots(self.sample.places[heard], "ink", 0.6, size=8 + 16 * np.sqrt(weights[heard]), filled=False),
        ]
        return Explanation(lines, marks)

    def panels(self) -> OwnPanels:
        return {"Kernel": self._kernel_figure}

    def _kernel_figure(self, focus: Focus) -> Figure:
        spot = self.sample.X.mean(axis=0) if focus.spot is None else focus.spot
        width, kernel = self._window(spot[None])[1].item(), WINDOW_KERNELS[self.method.kernel].of_square
        reach = np.linspace(0, 3 if self.method.kernel == "gaussian" else 1.5, 121)
        figure = curves(reach * width, [("", "muted", kernel(reach**2))], "distance", "weight", now=width)
        near = np.sqrt(squared_distances(spot[None], self.sample.X)[0]) / width
        points, seen = xy(near * width, kernel(near**2)), near < reach[-1]
        dots = [
            Dots(points[seen & (self.sample.y == k)], k, shape="class") for k in range(len(self.sample.classes))
        ] or [Dots(points[seen], "ink", size=5)]
        place = "the middle of the data" if focus.spot is None else "the chosen spot"
        return replace(with_marks(figure, *dots), caption=f"The objects around {place}")
