"""The criterion workbench: a linear model that minimises mean loss + τ · regulariser."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import PENALTY, choice, real, switch, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.base.words import class_name, number, subscript, weighted_sum
from mllab.criteria.features import FeatureMap, feature_note, is_raw
from mllab.criteria.losses import QUANTILE
from mllab.criteria.regularisers import REGULARISERS
from mllab.criteria.risk import WORST_RIVAL, as_scores, output_count
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation
from mllab.figures.marks import Bounds, Dots, Mark
from mllab.model.protocols import Gridded
from mllab.model.view import Card, Tube
from mllab.optimisers.descent import Trail
from mllab.optimisers.newton import Newton, bends_sharply
from mllab.optimisers.problem import Problem
from mllab.schools.common.descent_settings import (
    GRADIENT_OPTIMISERS,
    DescentSettings,
    LossSettings,
    optimiser_field,
    steps_field,
    tau_field,
)
from mllab.schools.common.drawings import weight_arrow
from mllab.schools.common.remarks import Remarking, is_wide, sentences, sign_remark, width_remark
from mllab.schools.common.weighted_model import WeightedModel

_MOST_NEWTON_STEPS = 50
# Short formulas share a line, which leaves room for the controls below the card.
_LATEX_IN_A_LINE = 60


@dataclass(frozen=True, kw_only=True)
class Linear(LossSettings, DescentSettings, Remarking):
    id = "linear"
    name = "Linear model"
    idea = "Compose a criterion from a loss and a regulariser, and minimise it."
    school = "connectionism"
    place = 2
    tasks = (CLASSIFY, REGRESS)

    features: str = choice(
        "Features",
        "polynomial",
        {"raw": "Raw", "polynomial": "Polynomial", "chebyshev": "Chebyshev", "radial": "Radial", "sine": "Sine"},
        "What the model is linear in. Orthogonal (Chebyshev) polynomials span the same functions as plain powers, "
        "and gradient steps learn them far faster. Of degree 1, both are the raw features.",
    )
    degree: int = whole(
        "Degree",
        1,
        (1, 15),
        "The highest power or frequency; for radial features, one less than the centres along an axis.",
        most=30,
        when=lambda method: method.features != "raw",
    )
    regulariser: str = choice(
        "Regulariser",
        "l2",
        {key: each.name for key, each in REGULARISERS.items()},
        "The penalty on the weights.",
        part=PENALTY,
    )
    tau: float = tau_field({CLASSIFY: 1e-4, REGRESS: 0.0}, when=lambda method: method.regulariser != "none")
    mu: float = real(
        "Selectivity",
        1.0,
        (0.01, 100),
        "How strongly small weights are pushed to zero.",
        log=True,
        limits=(1e-9, 1e9),
        symbol="μ",
        part=PENALTY,
        when=lambda method: REGULARISERS[method.regulariser].selective,
    )
    optimiser: str = optimiser_field("exact", {**GRADIENT_OPTIMISERS, "newton": "Newton", "exact": "Exact"})
    steps: int = steps_field(1000)
    intercept: bool = switch("Intercept", True, "Whether there is a free term w₀. It is never penalised.", rare=True)

    def conflict(self) -> str:
        if self.optimiser == "newton":
            for part in (self.chosen_loss, REGULARISERS[self.regulariser]):
                if part.kinked:
                    return f"Newton's method needs second derivatives, and {part.name} has a kink. Use exact."
            if self.task == CLASSIFY and self.multiclass == "worst_rival":
                return "Newton's method needs second derivatives, and the worst rival has a kink. Use exact."
        return super().conflict()

    @property
    def capacity(self) -> str:
        return "degree" if self.features != "raw" else "tau" if self.regulariser != "none" else "features"

    def vc_dimension(self, data: Sample) -> int:
        return len(FeatureMap.fitted(self.features, self.degree, data.X).terms) + self.intercept

    def card(self, classes: int) -> Card:
        regulariser = REGULARISERS[self.regulariser]
        mean_loss, definition = self.risk_formula(classes)
        penalty = rf"+\tau {regulariser.formula}" if regulariser.formula else ""
        raw = is_raw(self.features, self.degree)
        form = f"w₀ + ⟨w, {'x' if raw else 'f(u)'}⟩".removeprefix("" if self.intercept else "w₀ + ")
        find = {0: f"a(x) = {form}", 2: f"a(x) = sign g(x), g = {form}"}.get(classes, f"g = {form} for each class")
        notes = [feature_note(self.features, self.degree)]
        if regulariser.formula and self.tau:
            notes.append(f"{regulariser.name} means a {regulariser.prior} prior.")
        rises = self.loss == "quadratic" and self.risk(classes).form == WORST_RIVAL
        if rises or not self.chosen_loss.convex or (self.tau and not regulariser.convex):
            notes.append("The criterion is not convex, so the optimum found is local.")
        step, step_note = self._step(classes)
        working = [definition, *step]
        if len("".join(working)) <= _LATEX_IN_A_LINE:
            working = [r",\;\;".join(working)]
        lines = (rf"Q={mean_loss}{penalty}\to\min_w", *working)
        return Card(f"Weights of {find}", lines, sentences(*notes, step_note))

    def _step(self, classes: int) -> tuple[tuple[str, ...], str]:
        """The formula of a step, if it has one, and a note on it."""
        if self.optimiser in GRADIENT_OPTIMISERS:
            return (self.step_formula(self._selects),), self.step_note(self._selects)
        if self._selects and self.regulariser == "l0":
            return (), "Each step is a better subset of the weights, refitted."
        if self.optimiser == "exact" and (self._selects or bends_sharply(self.risk(classes))):
            return (), "Each step minimises Q with its sharp bends rounded off, ten times more finely than the last."
        note = "A move is halved until Q falls enough."
        if not (self.chosen_loss.convex and REGULARISERS[self.regulariser].convex):
            note += " A negative curvature counts as positive."
        return (r"w\gets w-(\nabla^2Q)^{-1}\nabla Q",), note

    @property
    def _selects(self) -> bool:
        """Whether the penalty sets weights to exactly zero."""
        return bool(self.tau) and REGULARISERS[self.regulariser].kinked

    def remarks(self, data: Sample) -> list[str]:
        if self._selects:
            return [sign_remark(data)]
        is_unchecked = is_wide(data) and (not self.tau or self.regulariser == "none")
        noise = "With no penalty, so many weights fit the noise." if is_unchecked else ""
        return [sign_remark(data), noise, width_remark(data, "the L1 penalty, and raise τ")]

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["LinearModel"]:
        features = FeatureMap.fitted(self.features, self.degree, data.X)
        tau = self.tau * (self.regulariser != "none")
        if features.kind == "raw" and (tau or self.optimiser in GRADIENT_OPTIMISERS):
            data.require_moderate_scale()
        problem = Problem(
            features.apply(data.X),
            data.y,
            self.risk(len(data.classes)),
            sizes=(len(features.terms), output_count(data.outputs)),
            regulariser=REGULARISERS[self.regulariser].code,
            tau=tau,
            mu=self.mu,
            intercept=self.intercept,
        )
        start = self.starting_weights(problem)
        if self.optimiser in GRADIENT_OPTIMISERS:
            trails = self.descend(data, problem, start, self.steps, rng)
        else:
            newton = Newton(problem)
            iterates = newton.solve(start) if self.optimiser == "exact" else newton.steps(start, _MOST_NEWTON_STEPS)
            trails = Trail.growing(start, iterates)
        for trail in trails:
            yield LinearModel(data, trail.last_step, problem, trail, features)


@dataclass(frozen=True, eq=False)
class LinearModel(WeightedModel, Gridded):
    features: FeatureMap

    @property
    def matrix(self) -> Floats:
        """Shape (1 + features, outputs), the intercepts first."""
        return self.weights.reshape(-1, self.problem.sizes[1])

    @property
    def feature_scaling(self) -> str:
        return self.features.scaler.name or self.sample.scaler.name

    def linear_weights(self) -> Floats | None:
        return self.matrix if self.features.kind == "raw" else None

    def inputs(self, X: Floats) -> Floats:
        return self.features.apply(X)

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        return self.features.on_grid(as_scores(self.matrix, len(self.sample.classes)), xs, ys)

    @cached_property
    def weight_names(self) -> Sequence[str]:
        return self.for_each_output([f"w{subscript(j)}" for j in range(len(self.matrix))])

    @property
    def weight_axes(self) -> tuple[int, int]:
        outputs = self.problem.sizes[1]
        return (outputs, 2 * outputs) if len(self.matrix) > 2 else (0, outputs)

    def weight_terms(self) -> Sequence[str]:
        return [name for name in ("1", *self.features.names) for _ in range(self.problem.sizes[1])]

    def landmarks(self) -> Mapping[str, Floats]:
        final = self.trail.weights_at(self.trail.last_step)
        if not self.trail.descent:
            return {"optimum": final}
        if len(final) > 100:
            return {}
        # From the end of the run, so that on a non-convex criterion it is the optimum that the run was near.
        start = 0 * final if self.trail.diverged else final
        return {"optimum": Newton(self.problem).optimum(start)}

    def tube(self, X: Floats) -> Tube | None:
        if self.risk.loss != QUANTILE:
            return super().tube(X)
        other = self.problem.outputs(self._opposite_quantile, self.inputs(X)) - self.scores(X)
        return Tube(f"band to the optimal {1 - self.risk.shape:.2g} quantile", 0.0, other[:, 0])

    @cached_property
    def _opposite_quantile(self) -> Floats:
        return Newton(replace(self.problem, risk=self.risk._replace(shape=1 - self.risk.shape))).optimum(
            0 * self.weights
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks = [*super().marks(window)]
        if self.features.kind == "raw" and len(self.sample.classes) == 2:
            marks += weight_arrow(self.weights[0], self.weights[1:], window)
        if self.features.kind == "radial" and self.sample.features == 2:
            marks.append(Dots(self.features.centres, "muted", size=7, shape="square", filled=False))
        return marks

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        values = np.append(1, self.inputs(x[None])[0])
        outputs = values @ self.matrix
        names = [class_name(name) for name in self.sample.classes]
        lines = []
        for k in np.argsort(-outputs)[:2]:
            name = f"g of {names[k]}" if len(outputs) > 1 else "g" if self.sample.classes else "a"
            shown = np.sort(np.argsort(-np.abs(self.matrix[:, k] * values))[:6])
            terms = weighted_sum(self.matrix[shown, k], [["", *self.features.names][j] for j in shown])
            lines.append(f"{name} = {terms}{' + …' * (len(values) > 6)} = {number(outputs[k])}")
        if len(self.sample.classes) == 2:
            lines.append(f"g is the lead of {names[1]} over {names[0]}.")
        return Explanation(lines)
