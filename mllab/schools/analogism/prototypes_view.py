"""How prototypes are shown: rings on them, squares on the noise, and the error as they are added."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import counted, number, percent
from mllab.criteria.kernels import squared_distances
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing, Spots
from mllab.figures.marks import Bounds, Dots, Line, Mark, ring, segments, xy
from mllab.figures.working import Working
from mllab.model.view import Card, Functions, MethodView, ModelView, OwnPanels, shows
from mllab.schools.analogism.notes import USELESS_FEATURES
from mllab.schools.analogism.prototypes import PrototypeModel, Prototypes, add_prototype, closeness, stolp, worst_served
from mllab.schools.analogism.prototypes_working import worked_selection
from mllab.schools.common.drawings import curves

_MOST_LISTED = 200


@shows(Prototypes)
class PrototypesView(MethodView[Prototypes]):
    def card(self, classes: int) -> Card:
        goal = r"\sum_{x_i\in U}[a(x_i)\ne y_i]\leq\epsilon|U|"
        share = r"g_y(x)\propto1/\min_{\omega\in\Omega_y}\rho(x,\omega),\quad\sum_yg_y=1"
        note = (
            "U is the sample without its noise. After one from each class, a step adds the object of U with the least "
            f"margin. Rings are prototypes, and squares noise. {USELESS_FEATURES}"
        )
        return Card("A small set Ω of prototypes. The nearest one gives the answer.", (share, goal), note)

    def code(self, data: Sample) -> Functions:
        return stolp, worst_served, add_prototype, closeness


@shows(PrototypeModel)
class PrototypeModelView(ModelView[PrototypeModel]):
    opening_panels = ("Selection", "Worked step", "Noise")

    def describe_step(self) -> str:
        if not self.step:
            dropped = counted(int((~self.model.kept).sum()), "object is", "objects are")
            return f"The start: {dropped} dropped as noise, for a low margin in the neighbours' vote."
        prototype, margin, error = self.model.history[self.step - 1]
        why = f"had the lowest margin, {number(margin)}"
        if self.step <= self.sample.outputs:
            why = f"is the most typical of class {self.sample.classes[self.step - 1]}"
        left = f"Noise apart, the error is {percent(error)}."
        if self.step >= self.model.method.prototypes and error > self.model.method.tolerance:
            left += " No more are allowed."
        return f"Prototype {self.step}, {self.sample.name_of(prototype)}, {why}. {left}"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        X = self.sample.X
        noise = Dots(X[~self.model.kept], "ink", size=16 if len(X) < 1500 else 8, shape="square", filled=False)
        rings = [ring(X[self.model.prototypes], "ink", size) for size in (17, 20)]
        return [noise, *rings, ring(X[self.model.prototypes[-1:]], "accent", 28)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        if not self.step:
            return Explanation(["There are no prototypes yet."])
        sample = self.sample
        distances = np.sqrt(squared_distances(x[None], sample.X[self.model.prototypes])[0])
        ranked = np.argsort(distances, kind="stable")
        labels = sample.y[self.model.prototypes[ranked]]
        places = [ranked[0], *ranked[labels != labels[0]][:1]]
        found = zip(("prototype", "rival"), self.model.prototypes[places], distances[places], strict=False)
        lines = [
            f"Nearest {what}: {sample.name_of(i)}, of class {sample.classes[sample.y[i]]}, at {number(distance)}."
            for what, i, distance in found
        ]
        ends = sample.X[self.model.prototypes[places]] if window else ()
        return Explanation(lines, [Line(segments(x, end[None]), width=1.5, dashed=t > 0) for t, end in enumerate(ends)])

    def worked_step(self, focus: Focus) -> Working | None:
        return worked_selection(self.model) if self.step else None

    def panels(self) -> OwnPanels:
        return {"Selection": self._error_figure, "Noise": self._margin_figure, "Prototypes": self._prototype_list}

    def _error_figure(self, focus: Focus) -> Figure:
        errors = np.array([1.0, *(each.error for each in self.model.history)])
        figure = curves(np.arange(len(errors)), [("", "ink", errors)], "prototypes", "error", self.step)
        return replace(figure, caption=f"On the {counted(int(self.model.kept.sum()), 'object')} that are not noise")

    def _margin_figure(self, focus: Focus) -> Figure:
        sample = self.sample
        order = np.argsort(self.model.typicality, kind="stable")
        places = xy(order.argsort() + 1, self.model.typicality)
        window = Bounds(-len(sample) / 30, len(sample) * 1.04 + 1, -1.15, 1.15)
        marks: list[Mark] = [Line(xy(window[:2], self.model.method.noise), "muted", dashed=True)]
        marks += [Dots(places[sample.y == k], k, size=5, shape="class") for k in range(sample.outputs)]
        marks.append(ring(places[self.model.prototypes], "ink", 10))
        caption = "Below the dashed line is noise: its neighbours outvote it"
        numbers = {"object": sample.rows + 1, "margin": self.model.typicality}
        spots = Spots("object", places, sample.rows)
        return Figure(marks, window, "objects, sorted", "margin", caption, spots=spots, numbers=numbers)

    def _prototype_list(self, focus: Focus) -> Listing:
        sample = self.sample
        shown = self.model.prototypes[::-1][:_MOST_LISTED]
        rows = [(str(self.step - t), sample.name_of(i), sample.classes[sample.y[i]]) for t, i in enumerate(shown)]
        caption = f"{self.step:,} of {counted(len(sample), 'object')}"
        return Listing(("t", "Object", "Class"), rows, caption, (), "object", sample.rows[shown].tolist())
