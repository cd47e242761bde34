"""How the nearest neighbours are shown: those that are asked about one place, and the error at each k."""

from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import AUTO
from mllab.base.words import counted, number, percent, vector
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus
from mllab.figures.marks import Bounds, Line, Mark, ball, box, ring, segments
from mllab.figures.working import Working
from mllab.model.view import Card, Functions, MethodView, ModelView, OwnPanels, shows
from mllab.schools.analogism.knn import WEIGHTINGS, NearestNeighbours, NeighboursModel, vote, weighted_mean
from mllab.schools.analogism.knn_working import worked_neighbours
from mllab.schools.analogism.notes import USELESS_FEATURES
from mllab.schools.common.drawings import by_class, curves
from mllab.schools.common.written_sums import spot_in_focus

_WEIGHT_FORMULAS = {"uniform": "", "rank": r"\frac{k+1-i}{k}", "distance": r"\frac{1}{\rho(x,x^{(i)})}"}


@shows(NearestNeighbours)
class NearestNeighboursView(MethodView[NearestNeighbours]):
    def card(self, classes: int) -> Card:
        method = self.method
        weight = _WEIGHT_FORMULAS[method.weights]
        if classes:
            answer = rf"a(x)=\arg\max_y\sum_{{i=1}}^k{weight}[y^{{(i)}}=y]"
        elif weight:
            answer = r"a(x)=\sum_{i=1}^k w_i\,y^{(i)}/\sum_{i=1}^k w_i,\quad w_i=" + weight
        else:
            answer = r"a(x)=\frac{1}{k}\sum_{i=1}^k y^{(i)}"
        if method.metric == "minkowski":
            distance = rf"\rho(x,z)=(\sum_j|x_j-z_j|^{{{method.p:g}}})^{{1/{method.p:g}}}"
        else:
            distance = r"\rho(x,z)=\max_j|x_j-z_j|"
        return Card("The k objects nearest to x. Nothing is trained.", (answer, distance), USELESS_FEATURES)

    def code(self, data: Sample) -> Functions:
        answering = vote if data.classes else weighted_mean
        return NeighboursModel.neighbours, NeighboursModel.ask, WEIGHTINGS[self.method.weights], answering


@shows(NeighboursModel)
class NeighboursModelView(ModelView[NeighboursModel]):
    opening_panels = ("Worked step", "Leave-one-out")
    works_locally = True

    def describe_step(self) -> str:
        asked = counted(self.model.k, "neighbour")
        if self.model.method.k == AUTO:
            asked += ", chosen by leave-one-out,"
        return f"There are no steps: the sample is remembered, and {asked} will be asked for each answer."

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        method = self.model.method
        (distances,), (nearest,) = self.model.neighbours(x[None], self.model.k)
        reach = distances[-1]
        lines = [f"{counted(self.model.k, 'neighbour')} within a distance of {number(reach)}."]
        if self.sample.classes:
            weights = WEIGHTINGS[method.weights](distances[None])[0]
            votes = by_class(self.sample, np.bincount(self.sample.y[nearest], weights / weights[0]))
            heading = "Votes, with the nearest as 1" if method.weights == "distance" else "Votes"
            lines.append(f"{heading}: {votes}")
        else:
            lines.append("Their values: " + vector(self.sample.y[nearest]))
        if window is None:
            return Explanation(lines)
        marks: list[Mark] = [ring(self.sample.places[nearest], "ink", 14)]
        if self.sample.is_curve:
            marks.append(Line(box(x - reach, x + reach, window), "ink", dashed=True))
        else:
            marks.append(Line(ball(x, reach, method.exponent), "ink", dashed=True))
            marks.append(Line(segments(x, self.sample.X[nearest]), "ink", opacity=0.6))
        return Explanation(lines, marks)

    def worked_step(self, focus: Focus) -> Working:
        return worked_neighbours(self.model, spot_in_focus(self.sample, focus))

    def panels(self) -> OwnPanels:
        return {"Leave-one-out": self._error_by_k} if len(self.sample) > 1 else {}

    def _error_by_k(self, focus: Focus) -> Figure:
        ks, errors = self.model.leave_one_out
        name = "error" if self.sample.classes else "squared error"
        least = percent(errors.min()) if self.sample.classes else number(errors.min())
        figure = curves(ks, [("", "ink", errors)], "k", name, now=self.model.k)
        return replace(figure, caption=f"Least at k = {ks[errors.argmin()]}: {least}")
