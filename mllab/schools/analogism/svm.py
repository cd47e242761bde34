"""The support vector machine: the widest margin, found through its dual problem by SMO."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.parameters import AUTO, Auto, choice, real
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.base.words import class_name, counted, number, scaling_note
from mllab.criteria.kernels import LINEAR, Kernel
from mllab.criteria.losses import EPSILON, HINGE, loss_term
from mllab.criteria.one_against_rest import rest_losses, rest_scores, signs
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing, Spots, round_range
from mllab.figures.marks import Bounds, Line, Mark, ring, segments, xy
from mllab.model.protocols import Banded, Gridded, Rewindable, Staged, Surrogate
from mllab.model.view import Card, OwnPanels, Tube
from mllab.optimisers.smo import DUAL, INTERCEPT, MOST_UPDATES, VIOLATION, KernelRows, Smo, Updates
from mllab.schools.analogism.kernel_settings import KernelSettings
from mllab.schools.analogism.notes import USELESS_FEATURES
from mllab.schools.analogism.support_drawings import duality_figure, kkt_marks, support_marks
from mllab.schools.common.drawings import weight_arrow

# Classes that come closer than this share of the sample's size count as inseparable.
_THINNEST_MARGIN = 1e-4
_MOST_ROWS = 300


@dataclass(frozen=True, kw_only=True)
class SupportVectorMachine(KernelSettings):
    id = "svm"
    name = "Support vector machine"
    idea = "Find the widest margin; only the objects on or inside it matter."
    school = "analogism"
    place = 5
    tasks = (CLASSIFY, REGRESS)

    margin: str = choice(
        "Margin",
        "soft",
        {"soft": "Soft", "hard": "Hard"},
        "A hard margin lets no object in.",
        when=lambda method: method.task == CLASSIFY,
    )
    C: float | Auto = real(
        "Price of slack",
        {CLASSIFY: 1.0, REGRESS: AUTO},
        (0.01, 1000),
        "What it costs to violate the margin by 1. Auto is 1, or in regression 3 standard deviations of y.",
        log=True,
        limits=(1e-15, 1e15),
        or_auto=True,
        symbol="C",
        in_data_units=True,
        when=lambda method: not method.is_hard,
    )
    epsilon: float | Auto = real(
        "Tube",
        AUTO,
        (0, 2),
        "Residuals up to this size cost nothing. Auto is a fifth of the standard deviation of y.",
        limits=(0, 1e15),
        symbol="ϵ",
        simplifies=True,
        in_data_units=True,
        when=lambda method: method.task == REGRESS,
    )
    tolerance: float = real(
        "Tolerance", 1e-3, (1e-9, 0.1), "SMO stops when no KKT condition is off by more.", log=True, rare=True
    )

    @property
    def is_hard(self) -> bool:
        return self.margin == "hard" and self.task == CLASSIFY

    def automatic(self, name: str, data: Sample) -> float:
        if name == "gamma":
            return super().automatic(name, data)
        spread = 1 / 3 if data.classes else float(data.y.std()) or 1.0
        return float(f"{spread * (3 if name == 'C' else 0.2):.2g}")

    @property
    def capacity(self) -> str:
        return "C" if self.kernel == "linear" and not self.is_hard else super().capacity

    def card(self, classes: int) -> Card:
        slack = r"(1-M_i)_+" if classes else r"(|a(x_i)-y_i|-\epsilon)_+"
        primal = r"\frac{1}{2}{‖w‖}^2" + (r"\to\min,\;M_i\ge1" if self.is_hard else rf"+C\sum_i{slack}\to\min")
        if classes:
            find = "α ≥ 0 of g(x) = w₀ + Σ αᵢyᵢK(xᵢ, x)"
            gain = r"\sum_i\alpha_i"
            balance = "Σ αᵢyᵢ = 0"
        else:
            find = "β of a(x) = w₀ + Σ βᵢK(xᵢ, x), with α = |β|"
            gain = r"\sum_i(y_i\beta_i-\epsilon\alpha_i)"
            balance = "Σ βᵢ = 0"
        dual = gain + r"-\frac{1}{2}{‖w‖}^2\to\max" + ("" if self.is_hard else r",\;\alpha_i\le C")
        notes = [f"A step moves two α to raise the dual, the second line, and keeps {balance}."]
        if self.is_hard:
            notes.append("Rings mark the support vectors.")
        else:
            notes.append("Rings mark free support vectors, and squares those bound at α = C.")
        if classes > 2:
            notes.append("Each class runs against the rest.")
        return Card(f"Multipliers {find}", (primal, dual, self.kernel_formula), " ".join([*notes, USELESS_FEATURES]))

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["SupportModel"]:
        kernel, epsilon = self.kernel_for(data), 0.0 if data.classes else self.settled("epsilon", data)
        C, rows = np.inf if self.is_hard else self.settled("C", data), KernelRows(kernel, data.X)
        if data.classes:
            every, tolerance = [(y, y > 0) for y in signs(data.y, data.outputs).T], self.tolerance
        else:
            # An object has one variable that pulls the curve up, and one that pulls it down.
            every = [(np.append(data.y - epsilon, data.y + epsilon), np.arange(2 * len(data)) < len(data))]
            tolerance = self.tolerance * (float(data.y.std()) or 1.0)
        solvers = [Smo(rows, targets, np.where(up, 0.0, -C), np.where(up, C, 0.0), tolerance) for targets, up in every]
        trouble = ""
        while not trouble and (busy := [solver for solver in solvers if not solver.converged]):
            for solver in busy:
                solver.advance()
                trouble = trouble or ("" if solver.converged else self._trouble(solver, rows))
            machines = [solver.updates for solver in solvers]
            yield SupportModel(
                data, max(each.count for each in machines), kernel, machines, C, epsilon, tolerance, trouble
            )

    def _trouble(self, solver: Smo, rows: KernelRows) -> str:
        total, dual = np.abs(solver.beta).sum(), solver.updates.log[-1, DUAL]
        exhausted = solver.updates.count == MOST_UPDATES
        # No margin is wider than ‖w‖ / Σα, and ‖w‖² = 2(Σα − dual).
        if self.is_hard and (exhausted or 2 * (total - dual) < (_THINNEST_MARGIN * total) ** 2 * rows.diagonal.mean()):
            return "This kernel cannot separate the classes, so no hard margin exists. Use a soft one."
        if exhausted:
            return f"SMO has not converged in {MOST_UPDATES:,} steps. Lower C, or standardise the features."
        return ""


class Machine(NamedTuple):
    """One machine at one step. The arrays run over the training objects."""

    coefficients: Floats
    intercept: float
    overshoot: Floats
    """How far inside the margin, or outside the tube, each object is. Its positive part is the slack."""
    squared_norm: float


@dataclass(frozen=True, eq=False)
class SupportModel(Rewindable, Staged, Gridded, Banded, Surrogate):
    kernel: Kernel
    machines: list[Updates]
    C: float
    epsilon: float
    tolerance: float
    trouble: str

    continuous = True

    def _expansion(self, step: int) -> tuple[Floats, Floats]:
        """Coefficients (objects, machines), and intercepts."""
        coefficients = [each.variables_at(step).reshape(-1, len(self.sample)).sum(axis=0) for each in self.machines]
        intercepts = [each.log[min(step, each.count), INTERCEPT] for each in self.machines]
        return np.array(coefficients).T, np.array(intercepts)

    @cached_property
    def expansion(self) -> tuple[Floats, Floats]:
        return self._expansion(self.step)

    def _outputs(self, coefficients: Floats, intercepts: Floats, X: Floats) -> Floats:
        return self.kernel.sums(X, self.sample.X, coefficients) + intercepts

    def _as_scores(self, outputs: Floats) -> Floats:
        return rest_scores(outputs) if self.sample.classes else outputs

    def scores(self, X: Floats) -> Floats:
        return self._as_scores(self._outputs(*self.expansion, X))

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        coefficients, intercepts = self.expansion
        outputs = self.kernel.on_grid(self.sample.X, coefficients, xs, ys)
        outputs += intercepts[:, None, None]
        return np.moveaxis(self._as_scores(np.moveaxis(outputs, 0, -1)), -1, 0)

    def _staged(self, X: Floats, most: int) -> tuple[Ints, Floats, Floats]:
        """Steps, with the coefficients and the outputs on X at each: (steps, objects, machines)."""
        steps = evenly_chosen(self.step + 1, min(most, 40))
        coefficients, intercepts = zip(*map(self._expansion, steps), strict=True)
        outputs = self._outputs(np.hstack(coefficients), np.hstack(intercepts), X)
        return steps, np.array(coefficients), outputs.reshape(len(X), len(steps), -1).swapaxes(0, 1)

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        steps, _, outputs = self._staged(X, most)
        return steps, self._as_scores(outputs)

    @property
    def loss_name(self) -> str:
        return "hinge loss" if self.sample.classes else "ε-insensitive loss"

    @property
    def loss_curve(self) -> tuple[int, float] | None:
        return None if len(self.machines) > 1 else (HINGE if self.sample.classes else EPSILON, self.epsilon)

    def losses(self, scores: Floats, y: Array) -> Floats:
        if self.sample.classes:
            return rest_losses(HINGE, scores, y)
        return np.asarray(loss_term(EPSILON, scores[..., 0] - y, 0, self.epsilon, 0.0))

    def confidence(self, lead: Array) -> Array:
        return np.asarray(np.tanh(0.8 * lead))

    def tube(self, X: Floats) -> Tube:
        return Tube("ϵ-tube", -self.epsilon, self.epsilon)

    def at_step(self, step: int) -> Self:
        return replace(self, step=step, trouble="")

    @property
    def failure(self) -> str:
        return self.trouble

    def _overshoots(self, outputs: Floats) -> Floats:
        if self.sample.classes:
            return 1 - outputs * signs(self.sample.y, self.sample.outputs)
        return np.abs(outputs - self.sample.targets) - self.epsilon

    def machine(self, index: int) -> Machine:
        coefficients, intercepts = self.expansion
        outputs = self._outputs(coefficients, intercepts, self.sample.X)
        squared_norm = coefficients[:, index] @ (outputs[:, index] - intercepts[index])
        return Machine(
            coefficients[:, index], intercepts[index], self._overshoots(outputs)[:, index], max(squared_norm, 0)
        )

    def dual_objective(self, step: int) -> float:
        """Summed over the machines."""
        return float(sum(each.log[min(step, each.count), DUAL] for each in self.machines))

    def objectives(self, most: int) -> tuple[Ints, Floats, Floats]:
        """Steps, with the primal and the dual objective at each, summed over the machines."""
        steps, coefficients, outputs = self._staged(self.sample.X, most)
        # Since Σβ = 0, the intercept drops out of ‖w‖² = Σ βᵢ g(xᵢ).
        halves, overshoots = (coefficients * outputs).sum(axis=1) / 2, self._overshoots(outputs)
        if np.isfinite(self.C):
            primal = halves + self.C * np.maximum(overshoots, 0).sum(axis=1)
        else:
            # A hard margin's w is feasible once it separates, and is scaled to a least margin of 1.
            least = 1 - overshoots.max(axis=1)
            primal = np.where(least > 0, halves / np.maximum(least, 1e-100) ** 2, np.inf)
        return steps, primal.sum(axis=1), np.array([self.dual_objective(step) for step in steps])

    def describe_step(self) -> str:
        if not self.step:
            return "The start: every α is zero, so there is no support vector."
        latest = next(each for each in self.machines if each.count >= self.step)
        first, second = self.sample.rows[latest.pairs[self.step] % len(self.sample)] + 1
        support, violation = self.expansion[0].any(axis=1).sum(), latest.log[self.step, VIOLATION]
        state = f"KKT is off by up to {number(violation, 2)}" if violation >= self.tolerance else "KKT now holds"
        return (
            f"SMO moves the α of objects {first} and {second}. The dual rises to "
            f"{number(self.dual_objective(self.step), 4)}, with {counted(support, 'support vector')}. {state}."
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        places, alphas = self.sample.places, np.abs(self.expansion[0]).max(axis=1)
        marks = support_marks(places, alphas, self.C)
        if self.kernel.code == LINEAR and self.sample.outputs == 2 and (w := self.expansion[0][:, 0] @ places).any():
            machine, y = self.machine(0), 2.0 * self.sample.y - 1
            inside = machine.overshoot > self.tolerance
            ends = places[inside] + np.outer((y * machine.overshoot)[inside], w / (w @ w))
            marks += [Line(segments(places[inside], ends), "ink", 0.4), *weight_arrow(machine.intercept, w, window)]
        moving = [each.pairs[self.step] % len(places) for each in self.machines if 0 < self.step < each.count]
        return [*marks, *(Line(places[pair], "accent", width=2) for pair in moving)]

    def _in_focus(self, spot: Floats | None) -> tuple[int, str]:
        """The machine whose class wins at the spot, and words that name it."""
        if len(self.machines) == 1:
            return 0, ""
        index = 0 if spot is None else int(self.scores(spot[None]).argmax())
        return index, f"{class_name(self.sample.classes[index])} against the rest: "

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        index, name = self._in_focus(x)
        machine = self.machine(index)
        terms = machine.coefficients * self.kernel.gram(x[None], self.sample.X)[0]
        output, loudest = machine.intercept + terms.sum(), np.argsort(-np.abs(terms))[: min(3, np.count_nonzero(terms))]
        support = counted(int(np.count_nonzero(machine.coefficients)), "support vector")
        lines = [
            f"{name}w₀ = {number(machine.intercept)} and {support} give {number(output)}.",
            "Loudest: " + (", ".join(f"{self.sample.name_of(i)} with {number(terms[i])}" for i in loudest) or "none"),
        ]
        if self.sample.classes and machine.squared_norm:
            geometric = abs(output) / machine.squared_norm**0.5
            lines.append(
                f"Functional margin |g| = {number(abs(output))}; "
                f"geometric |g| / ‖w‖ = {number(geometric)}{scaling_note(self.sample.scaler.name)}."
            )
        return Explanation(lines, [ring(self.sample.places[loudest], size=22)] if window else ())

    def panels(self) -> OwnPanels:
        return {"KKT conditions": self._kkt_figure, "Duality gap": self._gap_figure, "Support vectors": self._listing}

    def violations(self, machine: Machine) -> Bools:
        """The objects whose α is too small for their slack, or too large for their margin."""
        alphas = np.abs(machine.coefficients)
        return ((machine.overshoot > self.tolerance) & (alphas < self.C)) | (
            (machine.overshoot < -self.tolerance) & (alphas > 0)
        )

    def _kkt_figure(self, focus: Focus) -> Figure:
        index, name = self._in_focus(focus.spot)
        machine, classes = self.machine(index), bool(self.sample.classes)
        edge = 1.0 if classes else self.epsilon
        places = xy(edge - machine.overshoot if classes else edge + machine.overshoot, np.abs(machine.coefficients))
        top = self.C if places[:, 1].max() > self.C / 20 else round_range(0, places[:, 1].max())[1]
        left, right = round_range(min(places[:, 0].min(), 0), max(places[:, 0].max(), 1.5 * edge))
        heights = np.array([1, 1, 0, 0] if classes else [0, 0, 1, 1]) * min(self.C, 2 * top)
        broken = self.violations(machine)
        marks = kkt_marks(xy([left, edge, edge, right], heights), places, broken)
        caption = f"{name}{counted(int(broken.sum()), 'object')} off the line"
        if classes and machine.squared_norm:
            caption += f"; width 2/‖w‖ = {number(2 / machine.squared_norm**0.5)}{scaling_note(self.sample.scaler.name)}"
        window, spots = Bounds(left, right, -top / 12, top * 1.1), Spots("object", places, self.sample.rows)
        across = "margin M" if classes else "|residual|"
        numbers = {"object": self.sample.rows + 1, across: places[:, 0], "α": places[:, 1]}
        return Figure(marks, window, across, "α", caption, spots=spots, numbers=numbers)

    def _gap_figure(self, focus: Focus) -> Figure:
        return duality_figure(*self.objectives(40))

    def _listing(self, focus: Focus) -> Listing:
        index, name = self._in_focus(focus.spot)
        machine = self.machine(index)
        alphas, broken = np.abs(machine.coefficients), self.violations(machine)
        listed = np.flatnonzero((alphas > 0) | broken)
        shown = listed[np.argsort(np.abs(machine.overshoot[listed]), kind="stable")][:_MOST_ROWS]
        rows = [
            (
                str(self.sample.rows[i] + 1),
                number(alphas[i], 4),
                number(machine.overshoot[i] if machine.overshoot[i] > self.tolerance else 0, 4),
                "bound" if alphas[i] >= self.C else "free" if alphas[i] else "none",
                "violated" if broken[i] else "holds",
            )
            for i in shown
        ]
        caption = f"{name}{len(shown):,} of {len(listed):,}, nearest the edge first"
        return Listing(
            ("object", "α", "slack", "support", "KKT"),
            rows,
            caption,
            kind="object",
            numbers=self.sample.rows[shown].tolist(),
        )
