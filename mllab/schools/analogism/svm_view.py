"""How the support vector machine is shown: its support vectors, slack, KKT conditions and duality gap."""

from collections.abc import Sequence

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.words import class_name, counted, number, scaling_note
from mllab.criteria.kernels import LINEAR
from mllab.criteria.losses import EPSILON, HINGE
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing, Spots, round_range
from mllab.figures.marks import Bounds, Line, Mark, ring, segments, xy
from mllab.figures.working import Working
from mllab.model.view import Card, Functions, MethodView, ModelView, OwnPanels, Tube, shows
from mllab.optimisers.smo import VIOLATION, curvature, select_pair, update_pair
from mllab.schools.analogism.kernel_settings_view import kernel_formula
from mllab.schools.analogism.notes import USELESS_FEATURES
from mllab.schools.analogism.smo_working import worked_margin_step
from mllab.schools.analogism.support_drawings import duality_figure, kkt_caption, kkt_marks, kkt_sentence, support_marks
from mllab.schools.analogism.svm import (
    BinaryMachine,
    SupportModel,
    SupportVectorMachine,
    classification_dual,
    regression_dual,
)
from mllab.schools.analogism.svm_hulls import hulls_figure
from mllab.schools.common.drawings import weight_arrow

_MOST_ROWS = 300


@shows(SupportVectorMachine)
class SupportVectorMachineView(MethodView[SupportVectorMachine]):
    def card(self, classes: int) -> Card:
        slack = r"(1-M_i)_+" if classes else r"(|a(x_i)-y_i|-\epsilon)_+"
        primal = r"\frac{1}{2}{‖w‖}^2" + (r"\to\min,\;M_i\ge1" if self.method.is_hard else rf"+C\sum_i{slack}\to\min")
        if classes:
            find = "α ≥ 0 of g(x) = w₀ + Σ αᵢyᵢK(xᵢ, x)"
            gain = r"\sum_i\alpha_i"
            balance = "Σ αᵢyᵢ = 0"
        else:
            find = "β of a(x) = w₀ + Σ βᵢK(xᵢ, x), with α = |β|"
            gain = r"\sum_i(y_i\beta_i-\epsilon\alpha_i)"
            balance = "Σ βᵢ = 0"
        dual = gain + r"-\frac{1}{2}{‖w‖}^2\to\max" + ("" if self.method.is_hard else r",\;\alpha_i\le C")
        notes = [f"A step moves two α to raise the dual, the second line, and keeps {balance}."]
        if self.method.is_hard:
            notes.append("Rings mark the support vectors.")
        else:
            notes.append(
                "Rings mark support vectors with α < C, which end on the margin's edge, and squares those with α = C."
            )
        if classes > 2:
            notes.append("Each class runs against the rest.")
        return Card(
            f"Multipliers {find}", (primal, dual, kernel_formula(self.method)), " ".join([*notes, USELESS_FEATURES])
        )

    def weighted(self, formula: str) -> str:
        return formula.replace(r"C\sum_i", r"C\sum_i c_i").replace(r"\le C", r"\le C\,c_i")

    def code(self, data: Sample) -> Functions:
        problem = classification_dual if data.classes else regression_dual
        return problem, select_pair, curvature, update_pair


@shows(SupportModel)
class SupportModelView(ModelView[SupportModel]):
    steps_dwindle = True

    @property
    def opening_panels(self) -> tuple[str, ...]:  # type: ignore[override]
        """A linear kernel lifts nothing, and its hulls lie in the plane of the points."""
        is_straight = self.model.kernel.code == LINEAR and self.sample.classes
        return "Convex hulls" if is_straight else "Lift", "KKT conditions", "Worked step", "Duality gap"

    @property
    def has_margin_band(self) -> bool:
        return True

    @property
    def loss_curve(self) -> tuple[int, float] | None:
        if len(self.model.machines) > 1:
            return None
        return HINGE if self.sample.classes else EPSILON, self.model.epsilon

    def tube(self, X: Floats) -> Tube:
        return Tube("ϵ-tube", -self.model.epsilon, self.model.epsilon)

    def objectives(self, most: int) -> tuple[Ints, Floats, Floats]:
        """Choose steps, and give the primal and the dual objective at each, summed over the machines."""
        steps, coefficients, outputs = self.model.staged_outputs(self.sample.X, most)
        # Since Σβ = 0, the intercept drops out of ‖w‖² = Σ βᵢ g(xᵢ).
        halves = (coefficients * outputs).sum(axis=1) / 2
        overshoots = self.model.overshoots(outputs)
        if np.isfinite(self.model.C):
            primal = halves + self.model.prices @ np.maximum(overshoots, 0)
        else:
            # A hard margin's w is feasible once it separates, and is scaled to a least margin of 1.
            least = 1 - overshoots.max(axis=1)
            primal = np.where(least > 0, halves / np.maximum(least, 1e-100) ** 2, np.inf)
        return steps, primal.sum(axis=1), np.array([self.model.dual_objective(step) for step in steps])

    def describe_step(self) -> str:
        if not self.step:
            return "The start: every α is zero, so there is no support vector."
        latest = next(each for each in self.model.machines if each.count >= self.step)
        first, second = self.sample.rows[latest.pairs[self.step] % len(self.sample)] + 1
        support = self.model.expansion[0].any(axis=1).sum()
        violation = max(each.log[min(self.step, each.count), VIOLATION] for each in self.model.machines)
        state = kkt_sentence(violation, self.model.tolerance)
        return (
            f"SMO moves the α of objects {first} and {second}. The dual rises to "
            f"{number(self.model.dual_objective(self.step), 4)}, with {counted(support, 'support vector')}. {state}"
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        places = self.sample.places
        alphas = np.abs(self.model.expansion[0]).max(axis=1)
        marks = support_marks(places, alphas, self.model.prices)
        if self.model.kernel.code == LINEAR and self.sample.outputs == 2:
            marks += self._slack_and_weights(window)
        for machine in self.model.machines:
            if 0 < self.step < machine.count:
                moved = machine.pairs[self.step] % len(places)
                marks.append(Line(places[moved], "accent", width=2))
        return marks

    def _slack_and_weights(self, window: Bounds) -> list[Mark]:
        """Draw the weight vector of a straight boundary, and join each object with slack to its edge of the margin."""
        places = self.sample.places
        w = self.model.expansion[0][:, 0] @ places
        if not w.any():
            return []
        machine = self.model.machine(0)
        y = 2.0 * self.sample.y - 1
        inside = machine.overshoot > self.model.tolerance
        ends = places[inside] + np.outer((y * machine.overshoot)[inside], w / (w @ w))
        return [Line(segments(places[inside], ends), "ink", 0.4), *weight_arrow(machine.intercept, w, window)]

    def _in_focus(self, spot: Floats | None) -> tuple[int, str]:
        """Find the machine whose class wins at the spot, and words that name it."""
        if len(self.model.machines) == 1:
            return 0, ""
        index = 0 if spot is None else int(self.model.scores(spot[None]).argmax())
        return index, f"{class_name(self.sample.classes[index])} against the rest: "

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        index, name = self._in_focus(x)
        machine = self.model.machine(index)
        terms = machine.coefficients * self.model.kernel.gram(x[None], self.sample.X)[0]
        output = machine.intercept + terms.sum()
        loudest = np.argsort(-np.abs(terms))[: min(3, np.count_nonzero(terms))]
        support = counted(int(np.count_nonzero(machine.coefficients)), "support vector")
        lines = [
            f"{name}w₀ = {number(machine.intercept)} and {support} give {number(output)}.",
            "Largest terms: "
            + (", ".join(f"{self.sample.name_of(i)} with {number(terms[i])}" for i in loudest) or "none"),
        ]
        if self.sample.classes and machine.squared_norm:
            geometric = abs(output) / machine.squared_norm**0.5
            lines.append(
                f"Functional margin |g| = {number(abs(output))}; "
                f"geometric |g| / ‖w‖ = {number(geometric)}{scaling_note(self.sample.scaler.name)}."
            )
        return Explanation(lines, [ring(self.sample.places[loudest], size=22)] if window else ())

    def worked_step(self, focus: Focus) -> Working | None:
        return worked_margin_step(self.model) if self.step else None

    def panels(self) -> OwnPanels:
        own: OwnPanels = {
            "KKT conditions": self._kkt_figure,
            "Duality gap": self._gap_figure,
            "Support vectors": self._listing,
        }
        return {**own, "Convex hulls": self._hulls_figure} if self.sample.classes else own

    def _hulls_figure(self, focus: Focus) -> Figure:
        return hulls_figure(self.model, *self._in_focus(focus.spot), focus.height)

    def violations(self, machine: BinaryMachine) -> Bools:
        """Flag the objects whose α is too small for their slack, or too large for their margin."""
        alphas = np.abs(machine.coefficients)
        too_small = (machine.overshoot > self.model.tolerance) & (alphas < self.model.prices)
        too_large = (machine.overshoot < -self.model.tolerance) & (alphas > 0)
        return too_small | too_large

    def _kkt_figure(self, focus: Focus) -> Figure:
        index, name = self._in_focus(focus.spot)
        machine = self.model.machine(index)
        classes = bool(self.sample.classes)
        edge = 1.0 if classes else self.model.epsilon
        # Divided by its class's weight c, every α has the same bound.
        up = "α" if self.sample.class_weights is None else "α / c"
        alphas = np.abs(machine.coefficients) / self.sample.weights
        places = xy(edge - machine.overshoot if classes else edge + machine.overshoot, alphas)
        top = self.model.C if places[:, 1].max() > self.model.C / 20 else round_range(0, places[:, 1].max())[1]
        left, right = round_range(min(places[:, 0].min(), 0), max(places[:, 0].max(), 1.5 * edge))
        heights = np.array([1, 1, 0, 0] if classes else [0, 0, 1, 1]) * min(self.model.C, 2 * top)
        broken = self.violations(machine)
        marks = kkt_marks(xy([left, edge, edge, right], heights), places, broken)
        caption = f"{name}{kkt_caption(broken)}"
        if classes and machine.squared_norm:
            caption += f"; width 2/‖w‖ = {number(2 / machine.squared_norm**0.5)}{scaling_note(self.sample.scaler.name)}"
        window = Bounds(left, right, -top / 12, top * 1.1)
        spots = Spots("object", places, self.sample.rows)
        across = "margin M" if classes else "|residual|"
        numbers = {"object": self.sample.rows + 1, across: places[:, 0], up: places[:, 1]}
        return Figure(marks, window, across, up, caption, spots=spots, numbers=numbers)

    def _gap_figure(self, focus: Focus) -> Figure:
        return duality_figure(*self.objectives(40))

    def _listing(self, focus: Focus) -> Listing:
        index, name = self._in_focus(focus.spot)
        machine = self.model.machine(index)
        alphas = np.abs(machine.coefficients)
        broken = self.violations(machine)
        prices = self.model.prices
        listed = np.flatnonzero((alphas > 0) | broken)
        shown = listed[np.argsort(np.abs(machine.overshoot[listed]), kind="stable")][:_MOST_ROWS]
        rows = [
            (
                str(self.sample.rows[i] + 1),
                number(alphas[i], 4),
                number(machine.overshoot[i] if machine.overshoot[i] > self.model.tolerance else 0, 4),
                "bound" if alphas[i] >= prices[i] else "free" if alphas[i] else "none",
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
