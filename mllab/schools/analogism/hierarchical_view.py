"""How agglomerative clustering is shown: the dendrogram, the clusters' outlines, and each merge worked out."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import blocks
from mllab.base.words import counted, number
from mllab.criteria.kernels import squared_distances
from mllab.criteria.silhouette import MOST_PEERS
from mllab.data.labels import MOST_CLASSES
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Focus, Listing
from mllab.figures.marks import Bounds, Dots, Line, Mark, ring, segments
from mllab.figures.working import Equation, Working, working
from mllab.model.view import Card, Functions, MethodView, ModelView, OwnPanels, shows
from mllab.optimisers.agglomeration import chain_of_neighbours, single_linkage, spanning_order
from mllab.schools.analogism.dendrogram import Dendrogram
from mllab.schools.analogism.hierarchical import Hierarchical, HierarchicalModel, cut
from mllab.schools.common.written_sums import answer_heading, board_caption, short_vector, spot_in_focus, squares_added

_MOST_LINKED = 1000
_MOST_OUTLINES = 300
_DISTANCES = {
    "single": r"R(U,V)=\min_{u\in U,\,v\in V}{‖u-v‖}",
    "complete": r"R(U,V)=\max_{u\in U,\,v\in V}{‖u-v‖}",
    "average": r"R(U,V)=\frac{1}{|U||V|}\sum_{u\in U}\sum_{v\in V}{‖u-v‖}",
    "ward": r"R(U,V)=\sqrt{\frac{2|U||V|}{|U|+|V|}}\,{‖\bar{u}-\bar{v}‖}",
}


@shows(Hierarchical)
class HierarchicalView(MethodView[Hierarchical]):
    def card(self, classes: int) -> Card:
        note = "Each step merges the two clusters of least R. A new point joins its nearest training point's cluster."
        return Card("A tree of merges, cut into k clusters.", (_DISTANCES[self.method.linkage],), note)

    def remarks(self, data: Sample) -> list[str]:
        return [f"Silhouettes are measured against {MOST_PEERS:,} random training points."] * (len(data) > MOST_PEERS)

    def code(self, data: Sample) -> Functions:
        return (single_linkage, spanning_order, cut) if self.method.linkage == "single" else (chain_of_neighbours,)


def _outline(X: Floats) -> Floats:
    """Trace the convex hull of two or more points of a plane, and lift the pen."""
    from scipy.spatial import ConvexHull

    if len(X) > 3 and (spread := np.ptp(X, axis=0).max()):
        # The joggle lets points on one line have a hull too.
        X = X[ConvexHull((X - X[0]) / spread, qhull_options="QJ").vertices]
    return np.vstack([X, X[:1], [[np.nan, np.nan]]])


def _extreme_pair(U: Floats, V: Floats, sign: int) -> Floats:
    """Find the nearest pair for the sign 1, and the farthest for −1."""
    best = np.concatenate([(sign * squared_distances(U[some], V)).min(axis=1) for some in blocks(len(U), len(V))])
    u = U[best.argmin()]
    return np.array([u, V[(sign * squared_distances(u[None], V)).argmin()]])


@shows(HierarchicalModel)
class HierarchicalModelView(ModelView[HierarchicalModel]):
    opening_panels = ("Dendrogram", "Worked step", "Silhouette")
    # Merging minimises no loss, so a curve of one would mislead.
    idle_panels = ("Loss",)

    @cached_property
    def _dendrogram(self) -> Dendrogram:
        return Dendrogram(self.model)

    def _merged(self, merge: int) -> list[Floats]:
        return [self.sample.X[self._dendrogram.objects_of(node)] for node in self.model.tree.children[merge]]

    @property
    def _has_ended(self) -> bool:
        return self.model.clusters == self.model.method.k

    def describe_step(self) -> str:
        tree = self.model.tree
        if not self.step:
            return "Every object is a cluster of its own."
        u, v = tree.sizes[tree.children[self.step - 1]]
        sentence = f"Clusters of {u:,} and {counted(v, 'object')} merge at R = "
        sentence += f"{number(tree.heights[self.step - 1])}, which leaves {self.model.clusters:,}."
        if self._has_ended and self.model.clusters > 1:
            sentence += f" The next is at {number(tree.heights[self.step])}."
        return sentence

    def legend_words(self) -> Sequence[str]:
        if self.model.method.linkage != "single" or len(self.sample) > _MOST_LINKED:
            return []
        return ["lines: the links that merged"]

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks = self._links() if self.model.method.linkage == "single" else self._outlines()
        return marks if self._has_ended or not self.step else [*marks, *self._merge_marks(self.step - 1)]

    def _links(self) -> list[Mark]:
        """Draw the edges of the shortest spanning tree that lie within clusters."""
        if len(self.sample) > _MOST_LINKED:
            return []
        order = spanning_order(self.sample.X)[0]
        X = self.sample.X[order]
        clusters = self.model.members[order]
        earlier = np.where(np.tri(len(X), k=-1, dtype=bool), squared_distances(X, X), np.inf).argmin(axis=1)
        inks = np.where(clusters == clusters[earlier], clusters % MOST_CLASSES, -1)
        return [
            Line(segments(X[inks == ink], X[earlier[inks == ink]]), ink, 0.8, width=1.4)
            for ink in np.unique(inks[inks >= 0]).tolist()
        ]

    def _outlines(self) -> list[Mark]:
        members = self.model.members
        grown = np.flatnonzero(np.bincount(members) > 1)
        if len(grown) > _MOST_OUTLINES:
            return []
        return [Line(_outline(self.sample.X[members == j]), j % MOST_CLASSES, 0.8, width=1.4) for j in grown.tolist()]

    def _merge_marks(self, merge: int) -> list[Mark]:
        """Ring the two clusters, and join the pair or the means that set their distance. An average has no one pair."""
        U, V = self._merged(merge)
        marks: list[Mark] = [ring(U, "ink", 13), ring(V, "accent", 13)]
        linkage = self.model.method.linkage
        if linkage == "average":
            return [self._pairs(U, V), *marks]
        if linkage == "ward":
            ends = np.array([U.mean(axis=0), V.mean(axis=0)])
        else:
            ends = _extreme_pair(U, V, 1 if linkage == "single" else -1)
        return [*marks, Line(ends, "accent", width=2.5), Dots(ends, "accent", size=6)]

    @staticmethod
    def _pairs(U: Floats, V: Floats) -> Line:
        """Join up to a dozen objects of each cluster with those of the other."""
        return Line(segments(U[:12].repeat(len(V[:12]), axis=0), np.tile(V[:12], (len(U[:12]), 1))), "accent", 0.35)

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        (gap,), (i,) = self.model.nearest(x[None])
        line = f"It follows its nearest training point, {self.sample.name_of(i)}, which is {number(gap)} away."
        marks = [Line(segments(x, self.sample.X[i, None]), width=2, arrow=True), ring(self.sample.X[i], "ink", 14)]
        return Explanation([line], marks if window else ())

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        merge = part - len(self.sample)
        tree = self.model.tree
        if not 0 <= merge < len(tree.heights):
            return None
        u, v = tree.sizes[tree.children[merge]]
        line = f"Merge {merge + 1:,} joins {u:,} and {counted(v, 'object')} at R = {number(tree.heights[merge])}."
        return Explanation([line], self._merge_marks(merge) if window else ())

    def worked_step(self, focus: Focus) -> Working | None:
        """Once the run has ended, the board answers a new point. Before that it works out the merge."""
        if self._has_ended:
            return self._worked_answer(spot_in_focus(self.sample, focus))
        return self._worked_merge(self.step - 1) if self.step else None

    def _worked_answer(self, x: Floats) -> Working:
        """The outcome is the cluster's number."""
        (gap,), (i,) = self.model.nearest(x[None])
        cluster = self.model.members[i]
        numbers = f"√({squares_added(x - self.sample.X[i])})"
        lines = [
            Equation(f"The nearest training point is {self.sample.name_of(i)}", "xᵢ", short_vector(self.sample.X[i])),
            Equation("It lies so far away", "‖x − xᵢ‖", numbers, number(gap)),
            Equation("The point takes its cluster", "a(x)", "aᵢ", f"cluster {cluster}"),
        ]
        caption = board_caption(self.sample, "A new point leaves the tree as it is.")
        return working(
            answer_heading(x), lines, np.array([float(cluster)]), caption, hint="Step back to see the merges."
        )

    def _worked_merge(self, merge: int) -> Working:
        """The outcome is the height of the merge, by the linkage's definition."""
        U, V = self._merged(merge)
        u, v = len(U), len(V)
        linkage = self.model.method.linkage
        lines = [Equation("The two nearest clusters hold", "|U|, |V|", result=f"{u:,}, {v:,}")]
        if linkage == "ward":
            gap = np.linalg.norm(U.mean(axis=0) - V.mean(axis=0))
            height = np.sqrt(2 * u * v / (u + v)) * gap
            means = f"‖{short_vector(U.mean(axis=0))} − {short_vector(V.mean(axis=0))}‖"
            lines.append(Equation("Their means lie apart by", "‖ū − v̄‖", means, number(float(gap))))
            formula = "R = √(2|U||V| / (|U| + |V|))·‖ū − v̄‖"
            numbers = f"√(2·{u}·{v} / {u + v})·{number(float(gap))}"
        elif linkage == "average":
            total = sum(np.sqrt(squared_distances(U[some], V)).sum() for some in blocks(u, v))
            height = total / (u * v)
            lines.append(Equation(f"Add up over {counted(u * v, 'pair')}", "Σ ‖u − v‖", result=number(total)))
            formula = "R = Σ ‖u − v‖ / (|U||V|)"
            numbers = f"{number(total)} / ({u}·{v})"
        else:
            which, sign, symbol = ("nearest", 1, "min") if linkage == "single" else ("farthest", -1, "max")
            first, second = _extreme_pair(U, V, sign)
            height = np.linalg.norm(first - second)
            lines.append(Equation(f"Their {which} pair", "u, v", f"{short_vector(first)}, {short_vector(second)}"))
            formula = f"R = {symbol} ‖u − v‖"
            numbers = f"√({squares_added(first - second)})"
        lines.append(Equation("They merge at this height", formula, numbers, number(height)))
        return working(f"Merge {merge + 1:,}", lines, np.array([height]), board_caption(self.sample))

    def panels(self) -> OwnPanels:
        return {"Dendrogram": self._dendrogram.figure, "Clusters": self._listing}

    def _listing(self, focus: Focus) -> Listing:
        model = self.model
        count = len(self.sample)
        tops: Ints = np.zeros(model.clusters, dtype=np.int64)
        np.maximum.at(tops, model.node_clusters[: count + self.step], np.arange(count + self.step))
        heights = np.append(np.zeros(count), model.tree.heights)
        rows = [(str(j), f"{model.tree.sizes[node]:,}", number(heights[node])) for j, node in enumerate(tops)]
        return Listing(("cluster", "size", "formed at R"), rows, "Of the training points", numbers=tops.tolist())
