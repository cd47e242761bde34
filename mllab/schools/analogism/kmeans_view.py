"""How k-means is shown: spokes from each centre to its objects, and the sum of squares."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.words import counted, number
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing
from mllab.figures.marks import Bounds, Dots, Line, Mark, ball, segments, strokes, xy
from mllab.figures.working import Working
from mllab.model.view import Card, Functions, MethodView, OwnPanels, shows
from mllab.schools.analogism.kmeans import (
    KMeans,
    KMeansModel,
    KMediansModel,
    assign,
    assign_by_manhattan,
    move_centres,
    move_to_medians,
)
from mllab.schools.analogism.kmeans_working import worked_assignment, worked_median, worked_move
from mllab.schools.common.centres import SEEDINGS
from mllab.schools.common.centres_view import CentresView
from mllab.schools.common.drawings import place_in_words
from mllab.schools.common.written_sums import object_in_focus

_MOST_SPOKES = 1500


@shows(KMeans)
class KMeansView(MethodView[KMeans]):
    def card(self, classes: int) -> Card:
        lines: tuple[str, ...] = (
            r"\sum_{i=1}^{\ell}{‖x_i-\mu_{a_i}‖}^2\to\min",
            r"a_i=\arg\min_j‖x_i-\mu_j‖,\quad\mu_j=\frac{1}{\ell_j}\sum_{a_i=j}x_i",
        )
        note = "It finds a local minimum. Squares mark where the centres started."
        if self.method.metric == "manhattan":
            lines = (
                r"\sum_{i=1}^{\ell}\rho(x_i,\mu_{a_i})\to\min",
                r"\rho(x,\mu)=\sum_d|x_d-\mu_d|",
                r"a_i=\arg\min_j\rho(x_i,\mu_j)",
                r"\mu_{jd}=\mathrm{median}_{a_i=j}\,x_{id}",
            )
            note = f"This is k-medians. A diamond holds the nearer half of a centre's objects. {note}"
        return Card("Centres μⱼ, and a cluster aᵢ for each object.", lines, note, "Drag a centre or its square.")

    def code(self, data: Sample) -> Functions:
        steps = (assign_by_manhattan, move_to_medians) if self.method.metric == "manhattan" else (assign, move_centres)
        if self.method.is_dragged(data) or self.method.k == 1:
            return steps
        return *steps, SEEDINGS[self.method.seeding]


@shows(KMeansModel)
class KMeansModelView(CentresView[KMeansModel]):
    opening_panels = ("Worked step", "Criterion", "Elbow")
    terms_name = "squares"
    centre_name = "mean"

    def distances(self, x: Floats) -> Floats:
        """Measure from x to each centre."""
        return np.asarray(np.sqrt(-self.model.scores(x[None])[0]))

    def routes(self, starts: Floats, ends: Floats) -> Floats:
        """Draw ways that are as long as the distances between their ends."""
        return segments(starts, ends)

    @cached_property
    def _switched(self) -> Ints:
        """This step gave these objects to another centre."""
        if not (self.model.state.after_e_step and self.model.state.iteration):
            return np.empty(0, dtype=np.int64)
        return np.flatnonzero(self.model.members != self.model.nearest(self.model.path[-2]))

    def describe_step(self) -> str:
        result = f"the sum of {self.terms_name} is {number(self.model.criterion, 5)}"
        if not self.model.state.after_e_step:
            sentence = f"Move: each centre goes to the {self.centre_name} of its objects; {result}."
        elif self.model.state.converged:
            sentence = f"Assign: no object finds a nearer centre, so the run has converged; {result}."
        elif self.model.state.iteration:
            sentence = f"Assign: a nearer centre takes {counted(len(self._switched), 'object')}; {result}."
        else:
            sentence = f"Assign: every object goes to its nearest centre; {result}."
        if empty := self.model.clusters - int(np.count_nonzero(np.bincount(self.model.members))):
            sentence += f" No object is with {counted(empty, 'centre')}."
        return self.in_run(sentence, result)

    def marks(self, window: Bounds) -> Sequence[Mark]:
        X = self.sample.X
        marks: list[Mark] = []
        if self.model.state.step and len(X) <= _MOST_SPOKES:
            opacity = 0.18 if self.model.state.ended else 0.45
            for j, centre in enumerate(self.model.centres):
                marks.append(Line(self.routes(X[self.model.members == j], centre), j, opacity))
        marks.append(Dots(X[self._switched], "ink", size=13, filled=False))
        return [*marks, *self.centre_marks(range(self.model.clusters))]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        distances = self.distances(x)
        order = np.argsort(distances, kind="stable")[:3]
        lines = [f"Centre {j} lies {number(distances[j])} away." for j in order]
        if window is None:
            return Explanation(lines)
        nearest = self.routes(x, self.model.centres[order[:1]])
        others = self.routes(x, self.model.centres[order[1:]])
        return Explanation(lines, [Line(others, "ink", 0.7, dashed=True), Line(nearest, width=2, arrow=True)])

    def worked_step(self, focus: Focus) -> Working | None:
        if not self.model.state.step:
            return None
        i = object_in_focus(self.sample, focus, self._switched if len(self._switched) else np.arange(len(self.sample)))
        if self.model.state.after_e_step:
            return worked_assignment(self.model, i)
        move = worked_median if self.model.is_manhattan else worked_move
        return move(self.model, int(self.model.members[i]))

    def panels(self) -> OwnPanels:
        return {"Criterion": self._criterion_figure, "Clusters": self._listing}

    def _criterion_figure(self, focus: Focus) -> Figure:
        return self.objective_figure(f"sum of {self.terms_name}", -1, "To each object's nearest centre")

    def _listing(self, focus: Focus) -> Listing:
        counts = np.bincount(self.model.members, minlength=self.model.clusters)
        sums = np.bincount(self.model.members, self.model.terms, self.model.clusters)
        rows = [
            (str(j), f"{counts[j]:,}", number(sums[j]), place_in_words(self.sample, centre))
            for j, centre in enumerate(self.model.centres)
        ]
        caption = f"The {self.terms_name} add up to {number(sums.sum(), 5)}"
        return Listing(("j", "size", self.terms_name, "centre"), rows, caption)


@shows(KMediansModel)
class KMediansModelView(KMeansModelView):
    terms_name = "distances"
    centre_name = "median"

    def distances(self, x: Floats) -> Floats:
        return np.asarray(-self.model.scores(x[None])[0])

    def routes(self, starts: Floats, ends: Floats) -> Floats:
        """A way runs along one axis and then along the other, as on the streets of Manhattan."""
        starts, ends = np.broadcast_arrays(np.atleast_2d(starts), ends)
        return strokes(np.stack([starts, xy(ends[:, 0], starts[:, 1]), ends], axis=1))

    def marks(self, window: Bounds) -> Sequence[Mark]:
        """This metric's circles are diamonds. Each centre gets the one that holds half of its objects."""
        model = self.model
        diamonds = [
            Line(ball(model.centres[j], float(np.median(model.terms[model.members == j])), 1), width=1.4, dashed=True)
            for j in np.unique(model.members)
        ]
        return [*diamonds, *super().marks(window)] if model.state.step else super().marks(window)
