"""How a Bayesian network is shown: its graph, each child's mean along its parent, and which edges may be chance."""

import itertools
from collections.abc import Sequence

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import number
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing, Spots
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, Text, segments, xy
from mllab.figures.working import Working
from mllab.model.view import Card, Functions, OwnPanels, shows
from mllab.schools.bayesianism.bayes_net import BayesianNetwork, BayesianNetworkModel, Edge, chow_liu_tree
from mllab.schools.bayesianism.bayes_net_working import worked_edge
from mllab.schools.bayesianism.bayes_rule_view import BayesClassifierView, BayesSettingsView
from mllab.schools.bayesianism.bayes_rule_working import worked_without_edges
from mllab.schools.bayesianism.chance_information import beyond_chance, chance_between
from mllab.schools.bayesianism.network_nodes import GaussianNodes, TableNodes, mutual_information
from mllab.schools.common.written_sums import spot_in_focus

_MOST_NAMED = 12


@shows(BayesianNetwork)
class BayesianNetworkView(BayesSettingsView[BayesianNetwork]):
    def card(self, classes: int) -> Card:
        rule = self.rule_formula(r"\prod_j p(x_j\mid x_{\pi(j)},y)")
        criterion = r"\sum_j I(x_j;x_{\pi(j)}\mid y)\to\max_\pi"
        note = "I is mutual information in the sample; by chance, even independent features show a little. "
        if self.method.nodes == "tables":
            node = r"P(b\mid a,y)=\frac{n_{yab}+mP(b\mid y)}{n_{ya}+m},\;P(b\mid y)=\frac{n_{yb}+1/B}{\ell_y+1}"
            note += (
                "Of the B bins, a is the parent's and b the child's; n counts objects, and p is P over a bin's width. "
                "Joined squares mark the child's means."
            )
        else:
            node = r"I=-\frac{1}{2}\sum_y\frac{\ell_y}{\ell}\log_2(1-\rho_y^2)"
            note += "ρ is the correlation in a class, where a child is Gaussian about its least-squares line."
        return Card("A tree of features, in which π(j) is the parent of j.", (rule, criterion, node), note)

    def code(self, data: Sample) -> Functions:
        information = mutual_information if self.method.nodes == "tables" else GaussianNodes.information
        growing = [information, chow_liu_tree] if self.method.settled("edges", data) else []
        return [*growing, BayesianNetworkModel.log_conditionals, BayesianNetworkModel.scores]


@shows(BayesianNetworkModel)
class BayesianNetworkModelView(BayesClassifierView[BayesianNetworkModel]):
    opening_panels = ("Graph", "Worked step", "Edges")

    def _arrow(self, edge: Edge) -> str:
        return f"{self.sample.feature_names[edge.parent]} → {self.sample.feature_names[edge.child]}"

    def _verdict(self, edge: Edge) -> str:
        nodes = self.model.nodes
        if excess := beyond_chance(self.model, edge):
            chance = "chance among Gaussians" if isinstance(nodes, GaussianNodes) else "chance"
            return f"given the class, the two share {number(excess)} bits beyond {chance}."
        return (
            f"given the class, the two may be independent. They show {number(edge.information)} bits, "
            f"and chance gives {number(chance_between(nodes, edge.parent, edge.child).mean)} on average."
        )

    def describe_step(self) -> str:
        if not self.step:
            return "The start is naive Bayes: with no edges, each feature depends on the class alone."
        edge = self.model.edges[-1]
        return (
            f"Edge {self.step}, {self._arrow(edge)}, is the strongest link from the tree to a new feature: "
            f"{self._verdict(edge)}"
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        nodes = self.model.nodes
        if isinstance(nodes, TableNodes):
            return [*_table_marks(nodes, self.model.edges), *self.generative_marks(window)]
        return [*_regression_lines(nodes, self.model.edges, window), *self.generative_marks(window)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        names = self.sample.feature_names
        shown = list(self.model.parents.items())[:3]
        more = len(self.model.parents) > len(shown)
        terms = [f"p({names[j]} | {'' if parent is None else names[parent] + ', '}y)" for j, parent in shown]
        if more:
            terms.append("…")
        factors = [np.exp(each[:, 0]) for each in self.model.log_conditionals(x[:, None])]
        return Explanation(self.bayes_formula_at(x, " × ".join(terms) or "1", factors[:3], more))

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        if part not in self.model.parents:
            return None
        name = self.sample.feature_names[part]
        for edge in self.model.edges:
            if edge.child == part:
                return Explanation([f"{self._arrow(edge)}: {self._verdict(edge)}"])
        return Explanation([f"{name} depends on the class alone."])

    def worked_step(self, focus: Focus) -> Working:
        if self.step:
            return worked_edge(self.model)
        return worked_without_edges(self.model, spot_in_focus(self.sample, focus))

    def panels(self) -> OwnPanels:
        return {"Graph": self._graph, "Edges": self._listing}

    def _listing(self, focus: Focus) -> Listing:
        rows = [
            (str(t), number(beyond_chance(self.model, edge)), number(edge.information), self._arrow(edge))
            for t, edge in enumerate(self.model.edges, start=1)
        ]
        caption = "Mutual information in bits: beyond chance, and as seen"
        return Listing(("", "Beyond", "Seen", "Edge"), rows, caption, numbers=[edge.child for edge in self.model.edges])

    def _places(self) -> dict[int, Floats]:
        """Lay out the whole run's tree from left to right, so that nodes stay still as edges come."""
        if not self.model.tree:
            # In one column under the class, the features would look like a chain.
            count = len(self.model.features)
            return {
                j: xy((place + 0.5) / count, -0.5 - place % 2 / 5)[0] for place, j in enumerate(self.model.features)
            }
        children = {j: [edge.child for edge in self.model.tree if edge.parent == j] for j in self.model.features}
        places: dict[int, Floats] = {}
        rows = itertools.count()

        def put(j: int, depth: int) -> float:
            below = [put(child, depth + 1) for child in children[j]]
            places[j] = xy(depth, (below[0] + below[-1]) / 2 if below else next(rows))[0]
            return float(places[j][1])

        for root in sorted(set(self.model.features) - {edge.child for edge in self.model.tree}):
            put(root, 0)
        extent = np.max([np.zeros(2), *places.values()], axis=0) + 1
        return {j: (places[j] + 0.5) / extent * (1, -1) for j in self.model.features}

    def _graph(self, focus: Focus) -> Figure:
        # In these units a node keeps its shape, so that arrows can stop short of it.
        width = focus.aspect * 1.15
        places = {j: place * (width, 0.84) for j, place in self._places().items()}
        points = np.array(list(places.values())).reshape(-1, 2)
        top = xy(width / 2, 0.09)
        named = len(places) <= _MOST_NAMED
        marks: list[Mark] = [Line(segments(top, points), "faint", dashed=True), Text(top, text="class y", boxed=True)]
        strongest = max((edge.information for edge in self.model.tree), default=0) or 1
        excesses = np.array([beyond_chance(self.model, edge) for edge in self.model.edges])
        for t, (edge, excess) in enumerate(zip(self.model.edges, excesses, strict=True), start=1):
            ends = np.array([places[edge.parent], places[edge.child]])
            along = ends[1] - ends[0]
            ends += np.outer([1, -1], along * min((0.085 if named else 0.02) / np.abs(along).max(), 0.35))
            ink: Ink = "accent" if t == self.step else "ink" if excess else "muted"
            marks.append(Line(ends, ink, width=1 + 1.2 * excess / strongest, arrow=named))
        if named:
            marks += [
                Text(place[None], text=self.sample.feature_names[j][:12], boxed=True) for j, place in places.items()
            ]
        else:
            marks.append(Dots(points, "ink", size=4))
        parents, children, bits = np.reshape(self.model.edges, (-1, 3)).T
        numbers = {"parent": parents + 1, "child": children + 1, "bits": bits, "bits beyond chance": excesses}
        caption = (
            "The class is a parent of every feature"
            if excesses.all()
            else "A pale edge is no stronger than chance could make it"
        )
        spots = Spots("part", points, np.array(list(places), dtype=np.int64))
        return Figure(marks, Bounds(0, width, -0.86, 0.18), caption=caption, spots=spots, numbers=numbers)


def _table_marks(nodes: TableNodes, edges: Sequence[Edge]) -> list[Mark]:
    """Draw the bins, and the child's mean in each bin of the parent where a class has objects."""
    xs, ys = nodes.edges
    upright = segments(xy(xs, ys[0]), xy(xs, ys[-1]))
    level = segments(xy(xs[0], ys), xy(xs[-1], ys))
    marks: list[Mark] = [Line(np.concatenate([upright, level]), "ink", 0.18)]
    middles = (nodes.edges[:, 1:] + nodes.edges[:, :-1]) / 2
    for parent, child, _ in edges:
        has_objects = nodes.counts(child, parent).any(axis=2)
        class_means = np.where(has_objects, nodes.table(child, parent) @ middles[child], np.nan)
        along = middles[parent]
        for k, means in enumerate(class_means[:, nodes.bin_of(parent, along)]):
            curve = xy(means, along) if parent else xy(along, means)
            marks.append(Line(curve, k, width=2.5))
            marks.append(Dots(curve[np.isfinite(means)], "ink", size=6, shape="square"))
    return marks


def _regression_lines(nodes: GaussianNodes, edges: Sequence[Edge], window: Bounds) -> list[Mark]:
    """Draw the child's least-squares line on the parent, in each class."""
    marks: list[Mark] = []
    for parent, child, _ in edges:
        along = np.array([window.low[parent], window.high[parent]])
        class_means, _variances = nodes.conditional(child, parent, along)
        for k, means in enumerate(class_means):
            marks.append(Line(xy(means, along) if parent else xy(along, means), k, width=2.5))
    return marks
