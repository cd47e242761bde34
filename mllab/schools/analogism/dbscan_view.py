"""How DBSCAN is shown: ε-balls, the three kinds of point, and the sorted k-distance curve."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.words import counted, number
from mllab.criteria.kernels import squared_distances
from mllab.data.labels import MOST_CLASSES
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing, Spots, nothing_to_show, round_range
from mllab.figures.marks import Area, Bounds, Dots, Ink, Line, Mark, ball, ring, segments, strokes, xy
from mllab.figures.working import Equation, Working, working
from mllab.model.partition import NOISE
from mllab.model.setting_handle import LevelHandle
from mllab.model.view import Card, Functions, MethodView, ModelView, OwnPanels, shows
from mllab.schools.analogism.automatic_radius import k_distances
from mllab.schools.analogism.dbscan import LEAST_EPS, MOST_EPS, Dbscan, DbscanModel, grow_clusters
from mllab.schools.common.written_sums import answer_heading, board_caption, digits_apart, joined, spot_in_focus

_MOST_BALLS = 400
_MOST_SPOKES = 60


@shows(Dbscan)
class DbscanView(MethodView[Dbscan]):
    def card(self, classes: int) -> Card:
        neighbours = r"U(x)=\{x_i:‖x_i-x‖\leq\varepsilon\}"
        core = r"x_i\text{ is a core point if }|U(x_i)|\geq m"
        note = "A new point within ε of a core point joins the nearest clustered point. Any other is noise."
        return Card("Chains of core points with their neighbours. The rest is noise.", (neighbours, core), note)

    def code(self, data: Sample) -> Functions:
        return (grow_clusters,)


@shows(DbscanModel)
class DbscanModelView(ModelView[DbscanModel]):
    opening_panels = ("k-distance", "Worked step", "Clusters")
    # The cost only marks noise, and a larger ε always leaves less of it.
    idle_panels = ("Loss", "Ranked by loss", "Loss distributions")

    def _near(self, x: Floats) -> tuple[Floats, Ints]:
        """Give the distances to all the objects, and the numbers of those within ε, the nearest first."""
        squares = squared_distances(x[None], self.sample.X)[0]
        near = np.flatnonzero(squares <= self.model.eps * self.model.eps)
        return np.sqrt(squares), near[np.argsort(squares[near], kind="stable")]

    def describe_step(self) -> str:
        model = self.model
        least = model.method.min_points
        if not len(model.all_cores):
            return (
                f"No point has {least:,} points within ε = {number(model.eps)}, so all are noise. Raise ε, or lower m."
            )
        if not self.step:
            return f"No point has been visited. A cluster will start at the first that has {least:,} within ε."
        if model.is_complete:
            noise = int(np.sum(model.members == NOISE))
            kinds = f"{self.step:,} core, {len(self.sample) - self.step - noise:,} border and {noise:,} noise points"
            return f"Done: ε = {number(model.eps)} gives {counted(model.clusters, 'cluster')}, with {kinds}."
        i = int(model.cores[-1])
        does = "starts" if model.reached[i] == self.step else "extends"
        found = counted(len(self._near(self.sample.X[i])[1]), "point")
        gain = counted(int(np.sum(model.reached == self.step)), "point")
        reason = f"With {found} within ε, {self.sample.name_of(i)} is a core point."
        return f"{reason} It {does} cluster {model.labels[i]}, which gains {gain}."

    def legend_words(self) -> Sequence[str]:
        kinds = "large: core, small: border" if self.model.is_complete else "large: core so far"
        return [kinds] if self.step else []

    def object_weights(self) -> Floats | None:
        weights = np.where(self.model.is_core, 1.0, 0.3)
        return np.where(self.model.members == NOISE, 0.7, weights) if self.step else None

    def marks(self, window: Bounds) -> Sequence[Mark]:
        model = self.model
        X = self.sample.X
        if not self.step:
            return ()
        marks: list[Mark] = []
        if len(model.all_cores) <= _MOST_BALLS:
            outline = ball(np.zeros(2), model.eps)[::3]
            inks = model.labels[model.cores] % MOST_CLASSES
            for ink in np.unique(inks).tolist():
                marks.append(Line(strokes(X[model.cores[inks == ink], None] + outline), ink, 0.14))
        if model.is_complete:
            return marks
        joined_now = ring(X[model.reached == self.step], "ink", 13)
        return [*marks, *self._ball_marks(X[model.cores[-1]]), joined_now]

    def _ball_marks(self, x: Floats) -> list[Mark]:
        outline = ball(x, self.model.eps)
        spokes = segments(x, self.sample.X[self._near(x)[1][:_MOST_SPOKES]])
        return [Area(outline, "accent", 0.1), Line(outline, "accent", width=2), Line(spokes, "ink", 0.5)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        near = self._near(x)[1]
        cores = near[self.model.is_core[near]]
        lines = [f"Its ε-ball holds {counted(len(near), 'training point')}, with {counted(len(cores), 'core point')}."]
        if not len(near):
            lines = ["No training point lies within ε."]
        if len(np.unique(self.model.labels[cores])) > 1:
            lines.append("Several clusters reach it, and the nearest clustered point decides.")
        return Explanation(lines, self._ball_marks(x) if window else ())

    def worked_step(self, focus: Focus) -> Working | None:
        if focus.picked is not None:
            return self._worked_object(focus.picked)
        if self.model.is_complete or not self.step:
            return self._worked_answer(spot_in_focus(self.sample, focus))
        i = int(self.model.cores[-1])
        does = "It starts a cluster" if self.model.reached[i] == self.step else "It is already in a cluster"
        gain = str(np.sum(self.model.reached == self.step))
        lines = [
            *self._counting(i),
            Equation(does, "a", result=f"cluster {self.model.labels[i]}"),
            Equation("Its neighbours without a cluster join, and wait for their turn", "new members", result=gain),
        ]
        outcome = np.array([float(self.model.labels[i])])
        return working(f"Visit {self.sample.name_of(i)}", lines, outcome, board_caption(self.sample), key=1)

    def _counting(self, i: int) -> list[Equation]:
        distances, near = self._near(self.sample.X[i])
        least = self.model.method.min_points
        verdict = "So it is a core point" if len(near) >= least else "So it is no core point"
        return [
            Equation(
                f"Its neighbours within ε = {number(self.model.eps)}, itself included",
                "‖xᵢ − x‖",
                joined(map(number, distances[near]), ", ", most=5),
            ),
            Equation(verdict, "|U(x)|", result=f"{len(near):,} {'≥' if len(near) >= least else '<'} {least:,}"),
        ]

    def _worked_object(self, i: int) -> Working:
        lines, answer = self._answering(self.sample.X[i])
        if answer[0] != NOISE:
            lines[-1] = lines[-1]._replace(words="It stays with the first cluster that reached it")
        heading = f"The kind and the cluster of {self.sample.name_of(i)}"
        return working(heading, [*self._counting(i), *lines[1:]], answer, board_caption(self.sample))

    def _worked_answer(self, x: Floats) -> Working:
        lines, answer = self._answering(x)
        caption = board_caption(self.sample, "A new point changes no cluster.")
        return working(answer_heading(x), lines, answer, caption)

    def _answering(self, x: Floats) -> tuple[list[Equation], Floats]:
        """The outcome is the cluster's number, or −1."""
        model = self.model
        distances, near = self._near(x)
        cores = near[model.is_core[near]]
        lines = [Equation(f"The training points within ε = {number(model.eps)}", "|U(x)|", result=f"{len(near):,}")]
        if self.step:
            gap = distances[model.cores].min()
            digits = digits_apart(gap, model.eps)
            sides = f"{number(gap, digits)} {'≤' if len(cores) else '>'} {number(model.eps, digits)}"
            lines.append(Equation("The nearest core point, against ε", "min ‖xᵢ − x‖", result=sides))
        if not len(cores):
            answer = "−1, noise" if model.is_complete else "−1, not reached yet"
            return [*lines, Equation("No core point reaches it", "a(x)", result=answer)], np.array([float(NOISE)])
        nearest = int(near[model.members[near] != NOISE][0])
        cluster = model.members[nearest]
        words = f"It joins the nearest clustered point, {self.sample.name_of(nearest)}"
        return [*lines, Equation(words, "a(x)", result=f"cluster {cluster}")], np.array([float(cluster)])

    def panels(self) -> OwnPanels:
        return {"k-distance": self._k_distance_figure, "Clusters": self._listing}

    @cached_property
    def _reaches(self) -> Floats:
        return k_distances(self.sample.X, self.model.method.min_points)

    def _k_distance_figure(self, focus: Focus) -> Figure:
        """The curve tells each point's kind at the end of the run, and points that are not reached yet are pale."""
        model = self.model
        count = len(self.sample)
        least = model.method.min_points
        if least > count:
            return nothing_to_show(f"There are fewer than {least:,} points.")
        order = np.argsort(self._reaches, kind="stable")
        places = xy(np.arange(1, count + 1), self._reaches[order])
        kinds = np.where(model.labels == NOISE, "noise", "border")
        kinds[model.all_cores] = "core"
        kinds = kinds[order]
        top = round_range(0, 1.3 * (places[-1, 1] or model.eps))[1]
        # A drag stops short of the top, so the axis never grows under the hand.
        top *= 2 ** max(np.ceil(np.log2(model.eps / (0.98 * top))), 0)
        window = Bounds(-count / 40, count * 1.03 + 0.5, -top / 40, top)
        legend: list[tuple[str, Ink]] = [("core", "ink"), ("border", "fourth"), ("noise", "muted")]
        marks: list[Mark] = [Line(places, "faint")]
        is_known = (model.members != NOISE)[order] | model.is_complete
        for kind, ink in legend:
            for chosen, opacity in ((~is_known, 0.2), (is_known, 1.0)):
                some = places[chosen & (kinds == kind)]
                marks.append(Dots(some, ink, opacity, *((8, "cross") if kind == "noise" else (5, "dot"))))
        marks.append(Line(xy([window.left, window.right], model.eps), "accent", width=2))
        stops = np.clip([float(f"{each:.3g}") for each in np.linspace(0, 0.97 * top, 401)[1:]], LEAST_EPS, MOST_EPS)
        objects = self.sample.rows[order]
        return Figure(
            marks,
            window,
            "points, sorted",
            f"{least}-distance",
            f"ε = {number(model.eps)}. Under it lie the points with {least:,} within ε",
            legend,
            spots=Spots("object", places, objects),
            hint="Drag ε",
            handle=LevelHandle(model.method.id, "eps", (stops[1:] + stops[:-1]) / 2, stops),
            numbers={"object": objects + 1, "k-distance": places[:, 1], "kind": kinds, "cluster": model.labels[order]},
        )

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        if part >= self.model.clusters:
            return None
        own = self.sample.X[self.model.members == part]
        return Explanation([f"Cluster {part} has {counted(len(own), 'point')}."], [ring(own, size=13)] * bool(window))

    def _listing(self, focus: Focus) -> Listing:
        model = self.model
        left, *sizes = np.bincount(model.members - NOISE, minlength=model.clusters + 1).tolist()
        cores = np.bincount(model.labels[model.cores], minlength=model.clusters).tolist()
        rows = [(str(j), f"{size:,}", f"{cores[j]:,}", f"{size - cores[j]:,}") for j, size in enumerate(sizes)]
        rows.append(("noise" if model.is_complete else "not reached", f"{left:,}", "", ""))
        header = ("cluster", "size", "core", "border" if model.is_complete else "others")
        return Listing(header, rows, "Of the training points", numbers=range(len(rows)))
