"""Support vector data description: the smallest ball, in a kernel's space, that holds all but a few outliers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from mllab.base.arrays import Bools, Floats
from mllab.base.blocks import evenly_chosen
from mllab.base.errors import InputError
from mllab.base.parameters import OPTIMISER, real
from mllab.base.tasks import DENSITY
from mllab.base.words import counted, number
from mllab.criteria.kernels import LINEAR, RADIAL, Kernel, kernel_value
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Spots, round_range
from mllab.figures.marks import Bounds, Dots, Line, Mark, Text, ball, ring, xy
from mllab.model.protocols import Gridded, Rewindable
from mllab.model.unsupervised import Density, Flagging
from mllab.model.view import Card, OwnPanels
from mllab.optimisers.smo import DUAL, INTERCEPT, MOST_UPDATES, VIOLATION, KernelRows, Smo, Updates
from mllab.schools.analogism.kernel_settings import KernelSettings
from mllab.schools.analogism.support_drawings import duality_figure, kkt_marks, support_marks
from mllab.schools.common.drawings import level_outline

_MOST_WORK_TO_START = 250_000_000


@dataclass(frozen=True, kw_only=True)
class DataDescription(KernelSettings):
    id = "svdd"
    name = "One-class SVM"
    idea = "Find the smallest ball that holds all but a few outliers."
    school = "analogism"
    place = 7
    tasks = (DENSITY,)
    usual_sharpness = 0.5

    nu: float = real(
        "Share of outliers",
        0.05,
        (0.002, 0.5),
        "At most this share of the objects lie outside the ball, and at least this share are support objects.",
        log=True,
        limits=(1e-9, 0.99),
        symbol="ν",
        simplifies=True,
    )
    tolerance: float = real(
        "Tolerance",
        1e-3,
        (1e-9, 0.1),
        "SMO stops when no KKT condition is off by more, on the scale of one object's greatest pull.",
        log=True,
        rare=True,
        part=OPTIMISER,
    )

    @property
    def capacity(self) -> str:
        return "nu" if self.kernel == "linear" else super().capacity

    def vc_dimension(self, data: Sample) -> None:
        return None

    def card(self, classes: int) -> Card:
        primal = r"r^2+\frac{1}{\nu\ell}\sum_i({‖\varphi(x_i)-c‖}^2-r^2)_+\to\min"
        dual = r"\sum_i\alpha_iK(x_i,x_i)-{‖c‖}^2\to\max,\;0\le\alpha_i\le\frac{1}{\nu\ell}"
        note = (
            "A step moves two α to raise the dual, the second line, and keeps Σ αᵢ = 1. "
            "No density: the map shows r² − ‖φ(x) − c‖². Rings: free support objects; squares: bound."
        )
        return Card("The radius r, and the centre c = Σ αᵢφ(xᵢ).", (primal, dual, self.kernel_formula), note)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["BallModel"]:
        """The dual: maximise Σ αᵢK(xᵢ, xᵢ) − ΣΣ αᵢαⱼK(xᵢ, xⱼ), with Σα = 1 and 0 ≤ α ≤ 1/νℓ. SMO gets half of it."""
        count, kernel = len(data), self.kernel_for(data)
        if self.nu * count**2 > _MOST_WORK_TO_START:
            most = number(0.95 * _MOST_WORK_TO_START / count**2, 2)
            raise InputError(f"So many outliers among {count:,} points would take too long. Lower ν to {most}.")
        rows, C = KernelRows(kernel, data.X), min(1 / (self.nu * count), 2.0)
        # The start gives as few objects as possible all the weight.
        start = np.clip(1 - C * rng.permutation(count), 0, C)
        start[start < 1e-9 * C] = 0
        # The objects' squared size in the kernel's space. A linear kernel's diagonal would depend on the origin.
        size = float(data.X.var(axis=0).sum() if kernel.code == LINEAR else rows.diagonal.mean())
        tolerance = max(self.tolerance * min(C, 1) * size, 1e-13 * rows.diagonal.max(), 1e-300)
        solver = Smo(rows, rows.diagonal / 2, np.zeros(count), np.full(count, C), tolerance, start)
        trouble = ""
        while not (solver.converged or trouble):
            solver.advance()
            if solver.updates.count == MOST_UPDATES and not solver.converged:
                trouble = f"SMO has not converged in {MOST_UPDATES:,} steps. Raise the tolerance, or lower γ."
            yield BallModel(data, solver.updates.count, kernel, solver.updates, C, self.nu, tolerance, trouble)


@dataclass(frozen=True, eq=False)
class BallModel(Rewindable, Density, Flagging, Gridded):
    kernel: Kernel
    updates: Updates
    C: float
    nu: float
    tolerance: float
    trouble: str

    continuous = True
    has_density = False
    loss_name = "r² + slack / ν"

    @cached_property
    def alphas(self) -> Floats:
        return self.updates.variables_at(self.step)

    @property
    def _intercept(self) -> float:
        """r² − ‖c‖². Objects within the tolerance of the sphere count as inside."""
        return float(2 * (self.updates.log[self.step, INTERCEPT] + self.tolerance))

    @property
    def dual_objective(self) -> float:
        return float(2 * self.updates.log[self.step, DUAL])

    @cached_property
    def squared_radius(self) -> float:
        centre_squared = self.alphas @ self.kernel.diagonal(self.sample.X) - self.dual_objective
        return max(self._intercept + float(centre_squared), 0.0)

    def log_density(self, X: Floats) -> Floats:
        raise InputError("A one-class SVM finds a region, and no density. Use its scores, or atypical(X).")

    def scores(self, X: Floats) -> Floats:
        """r² − ‖φ(x) − c‖²."""
        pull = self.kernel.sums(X, self.sample.X, self.alphas[:, None])
        return self._intercept + 2 * pull - self.kernel.diagonal(X)[:, None]

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        own = 1.0 if self.kernel.code == RADIAL else kernel_value(self.kernel, xs**2 + ys[:, None] ** 2)
        return self.kernel.on_grid(self.sample.X, 2 * self.alphas[:, None], xs, ys) + (self._intercept - own)

    def costs_of(self, scores: Floats) -> Floats:
        """Their mean on the training objects is the criterion. Those of different kernels cannot be compared."""
        return self.squared_radius + np.maximum(-scores[:, 0], 0) / self.nu

    def atypical(self, X: Floats) -> Bools:
        return self.scores(X)[:, 0] < 0

    def at_step(self, step: int) -> Self:
        return replace(self, step=step, trouble="")

    @property
    def failure(self) -> str:
        return self.trouble

    @cached_property
    def _depths(self) -> Floats:
        return self.scores(self.sample.X)[:, 0]

    @property
    def _outliers(self) -> str:
        return counted(int((self._depths < 0).sum()), "outlier")

    def describe_step(self) -> str:
        support = counted(int(np.count_nonzero(self.alphas)), "support object")
        if not self.step:
            return f"The start: the centre is the mean of {support}, chosen by chance."
        gainer, loser = self.sample.rows[self.updates.pairs[self.step]] + 1
        violation = self.updates.log[self.step, VIOLATION]
        state = f"KKT is off by up to {number(violation, 2)}" if violation >= self.tolerance else "KKT now holds"
        return (
            f"SMO moves α from object {loser} to object {gainer}. The radius is {number(self.squared_radius**0.5)}, "
            f"with {support} and {self._outliers}. {state}."
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        X, marks = self.sample.X, list[Mark]()
        if self.kernel.code == LINEAR:
            centre = self.alphas @ X
            outline = ball(centre, self.squared_radius**0.5)
            marks += [Dots(centre[None], size=12, shape="cross"), Line(np.array([centre, outline[12]]), dashed=True)]
        else:
            outline = level_outline(lambda xs, ys: self.grid_scores(xs, ys)[0], 0.0, window, 240)
        marks += [Line(outline, width=2.2), Dots(X[self._depths < 0], "fourth", size=8)]
        marks += support_marks(X, self.alphas, self.C)
        marks.append(Text(xy(window.right, window.top), "fourth", text=self._outliers, boxed=True))
        if 0 < self.step < self.updates.count:
            marks.append(Line(X[self.updates.pairs[self.step]], "accent", width=2))
        return marks

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        depth, radius = self.scores(x[None]).item(), self.squared_radius**0.5
        terms = self.alphas * self.kernel.gram(x[None], self.sample.X)[0]
        loudest = np.argsort(-np.abs(terms))[: min(2, np.count_nonzero(self.alphas))]
        distance, verdict = max(self.squared_radius - depth, 0) ** 0.5, "An outlier" if depth < 0 else "Inside the ball"
        lines = [
            f"{verdict}: it lies {number(distance, 4)} from the centre, and r = {number(radius, 4)}.",
            "Largest αK: " + ", ".join(f"{self.sample.name_of(i)} with {number(terms[i], 2)}" for i in loudest),
        ]
        return Explanation(lines, [ring(self.sample.X[loudest], size=22)] if window else ())

    def panels(self) -> OwnPanels:
        return {"KKT conditions": self._kkt_figure, "Duality gap": self._gap_figure}

    def _kkt_figure(self, focus: Focus) -> Figure:
        distances, radius = np.sqrt(np.maximum(self.squared_radius - self._depths, 0)), self.squared_radius**0.5
        places, top = xy(distances, self.alphas), min(self.C, 1)
        left, right = round_range(min(distances.min(), radius), max(distances.max(), radius))
        broken = ((self._depths < 0) & (self.alphas < self.C)) | (
            (self._depths > 4 * self.tolerance) & (self.alphas > 0)
        )
        return Figure(
            kkt_marks(xy([left, radius, radius, right], [0, 0, self.C, self.C]), places, broken),
            Bounds(left, right, -top / 12, top * 1.1),
            "distance from the centre",
            "α",
            f"{counted(int(broken.sum()), 'object')} off the line; r = {number(radius)}",
            spots=Spots("object", places, self.sample.rows),
            numbers={"object": self.sample.rows + 1, "distance": distances, "α": self.alphas},
        )

    def _gap_figure(self, focus: Focus) -> Figure:
        affordable = 10_000_000 // (len(self.sample) * np.count_nonzero(self.alphas))
        steps = evenly_chosen(self.step + 1, int(np.clip(affordable, 3, 30)))
        models = [self.at_step(step) for step in steps.tolist()]
        primal = np.array([model.costs(self.sample.X).mean() for model in models])
        dual = np.array([model.dual_objective for model in models])
        return duality_figure(steps, primal, dual)
