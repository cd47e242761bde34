"""How the one-class SVM is shown: the ball's outline, its outliers, the KKT conditions and the duality gap."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import evenly_chosen
from mllab.base.words import counted, number
from mllab.criteria.kernels import LINEAR
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Spots, round_range
from mllab.figures.marks import Bounds, Dots, Line, Mark, Text, ball, ring, xy
from mllab.figures.working import Working
from mllab.model.view import Card, Functions, MethodView, ModelView, OwnPanels, shows
from mllab.optimisers.smo import VIOLATION, curvature, select_pair, update_pair
from mllab.schools.analogism.kernel_settings_view import kernel_formula
from mllab.schools.analogism.smo_working import worked_ball_step
from mllab.schools.analogism.support_drawings import duality_figure, kkt_caption, kkt_marks, kkt_sentence, support_marks
from mllab.schools.analogism.svdd import BallModel, DataDescription, ball_dual
from mllab.schools.common.drawings import level_outline


@shows(DataDescription)
class DataDescriptionView(MethodView[DataDescription]):
    def card(self, classes: int) -> Card:
        primal = r"r^2+\frac{1}{\nu\ell}\sum_i({‖\varphi(x_i)-c‖}^2-r^2)_+\to\min"
        dual = r"\sum_i\alpha_iK(x_i,x_i)-{‖c‖}^2\to\max,\;0\le\alpha_i\le\frac{1}{\nu\ell}"
        note = (
            "A step moves two α to raise the dual, the second line, and keeps Σ αᵢ = 1. "
            "The map shows the depth in the ball, r² − ‖φ(x) − c‖², which is not a density. "
            "Rings mark support objects on the ball's surface, and squares those with the largest α allowed."
        )
        return Card("The radius r, and the centre c = Σ αᵢφ(xᵢ).", (primal, dual, kernel_formula(self.method)), note)

    def code(self, data: Sample) -> Functions:
        return ball_dual, select_pair, curvature, update_pair


@shows(BallModel)
class BallModelView(ModelView[BallModel]):
    opening_panels = ("Score surface", "KKT conditions", "Worked step")
    steps_dwindle = True

    @cached_property
    def _depths(self) -> Floats:
        return self.model.scores(self.sample.X)[:, 0]

    @property
    def _outliers(self) -> str:
        return counted(int((self._depths < 0).sum()), "outlier")

    def describe_step(self) -> str:
        support = counted(int(np.count_nonzero(self.model.alphas)), "support object")
        if not self.step:
            return f"The start: the centre is the mean of {support}, chosen by chance."
        gainer, loser = self.sample.rows[self.model.updates.pairs[self.step]] + 1
        state = kkt_sentence(self.model.updates.log[self.step, VIOLATION], self.model.tolerance)
        radius = number(self.model.squared_radius**0.5)
        return (
            f"SMO moves α from object {loser} to object {gainer}. The radius is {radius}, "
            f"with {support} and {self._outliers}. {state}"
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        X = self.sample.X
        marks: list[Mark] = []
        if self.model.kernel.code == LINEAR:
            centre = self.model.alphas @ X
            outline = ball(centre, self.model.squared_radius**0.5)
            marks += [Dots(centre[None], size=12, shape="cross"), Line(np.array([centre, outline[12]]), dashed=True)]
        else:
            outline = level_outline(lambda xs, ys: self.model.grid_scores(xs, ys)[0], 0.0, window, 240)
        marks += [Line(outline, width=2.2), Dots(X[self._depths < 0], "fourth", size=8)]
        marks += support_marks(X, self.model.alphas, self.model.C)
        marks.append(Text(xy(window.right, window.top), "fourth", text=self._outliers, boxed=True))
        if 0 < self.step < self.model.updates.count:
            marks.append(Line(X[self.model.updates.pairs[self.step]], "accent", width=2))
        return marks

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        depth = self.model.scores(x[None]).item()
        radius = self.model.squared_radius**0.5
        terms = self.model.alphas * self.model.kernel.gram(x[None], self.sample.X)[0]
        loudest = np.argsort(-np.abs(terms))[: min(2, np.count_nonzero(self.model.alphas))]
        distance = max(self.model.squared_radius - depth, 0) ** 0.5
        verdict = "An outlier" if depth < 0 else "Inside the ball"
        lines = [
            f"{verdict}: it lies {number(distance, 4)} from the centre, and r = {number(radius, 4)}.",
            "Largest αK: " + ", ".join(f"{self.sample.name_of(i)} with {number(terms[i], 2)}" for i in loudest),
        ]
        return Explanation(lines, [ring(self.sample.X[loudest], size=22)] if window else ())

    def worked_step(self, focus: Focus) -> Working | None:
        return worked_ball_step(self.model) if self.step else None

    def panels(self) -> OwnPanels:
        return {"KKT conditions": self._kkt_figure, "Duality gap": self._gap_figure}

    def _kkt_figure(self, focus: Focus) -> Figure:
        distances = np.sqrt(np.maximum(self.model.squared_radius - self._depths, 0))
        radius = self.model.squared_radius**0.5
        places = xy(distances, self.model.alphas)
        top = min(self.model.C, 1)
        left, right = round_range(min(distances.min(), radius), max(distances.max(), radius))
        too_small = (self._depths < 0) & (self.model.alphas < self.model.C)
        too_large = (self._depths > 4 * self.model.tolerance) & (self.model.alphas > 0)
        broken = too_small | too_large
        return Figure(
            kkt_marks(xy([left, radius, radius, right], [0, 0, self.model.C, self.model.C]), places, broken),
            Bounds(left, right, -top / 12, top * 1.1),
            "distance from the centre",
            "α",
            f"{kkt_caption(broken)}; r = {number(radius)}",
            spots=Spots("object", places, self.sample.rows),
            numbers={"object": self.sample.rows + 1, "distance": distances, "α": self.model.alphas},
        )

    def _gap_figure(self, focus: Focus) -> Figure:
        affordable = 10_000_000 // (len(self.sample) * np.count_nonzero(self.model.alphas))
        steps = evenly_chosen(self.step + 1, int(np.clip(affordable, 3, 30)))
        models = [self.model.at_step(step) for step in steps.tolist()]
        primal = np.array([model.costs(self.sample.X).mean() for model in models])
        dual = np.array([model.dual_objective for model in models])
        return duality_figure(steps, primal, dual)
