"""Tree-augmented naive Bayes: besides the class, each feature may depend on one other feature.

The tree that makes the sample likeliest is the heaviest spanning tree of the features' mutual information
given the class (Chow and Liu). Prim's algorithm builds it an edge at a time.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Auto, choice, real, whole
from mllab.base.words import number
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing, Spots
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, Text, segments, xy
from mllab.model.protocols import Composite, Rewindable
from mllab.model.view import Card, OwnPanels
from mllab.schools.bayesianism.bayes_rule import BayesClassifier, BayesSettings
from mllab.schools.bayesianism.network_nodes import Chance, Gaussians, Nodes, Tables
from mllab.schools.common.generative import GenerativeModel

_MOST_FEATURES, _MOST_NAMED = 300, 12
# The share of samples of independent features in which some edge may pass for a dependence.
_FALSE_ALARMS = 0.01


class Edge(NamedTuple):
    parent: int
    child: int
    information: float
    """In bits, as counted in the sample. Even between independent features it is above zero."""


def _of_tables(method: "BayesianNetwork") -> bool:
    return method.nodes == "tables"


@dataclass(frozen=True, kw_only=True)
class BayesianNetwork(BayesSettings):
    id = "bayes_net"
    name = "Bayesian network"
    idea = "Mend naive Bayes: let each feature depend on the one that tells most about it."
    school = "bayesianism"
    place = 4
    showcase = "dependence_tree"

    nodes: str = choice(
        "Nodes",
        "tables",
        {"tables": "Tables of bins", "gaussian": "Linear Gaussian"},
        "How a feature's density, given its parent and the class, is estimated.",
    )
    bins: int | Auto = whole(
        "Bins",
        AUTO,
        (2, 40),
        "Equal bins over each feature's range. Auto grows with the numbers of objects and classes.",
        most=200,
        when=_of_tables,
    )
    smoothing: float = real(
        "Smoothing",
        2.0,
        (0.1, 100),
        "So many objects, spread as if the feature had no parent, are added to each row of its table.",
        log=True,
        limits=(1e-6, 1e9),
        symbol="m",
        simplifies=True,
        when=_of_tables,
    )
    edges: int | Auto = whole(
        "Edges", AUTO, (0, 20), "The most edges; 0 is naive Bayes. Auto is the whole tree.", most=1000
    )

    @property
    def capacity(self) -> str:
        return "bins" if _of_tables(self) else "edges"

    def card(self, classes: int) -> Card:
        rule = self.rule_formula(r"\prod_j p(x_j\mid x_{\pi(j)},y)")
        criterion = r"\sum_j I(x_j;x_{\pi(j)}\mid y)\to\max_\pi"
        note = "I is mutual information in the sample, which chance alone makes positive. "
        if _of_tables(self):
            node = r"P(b\mid a,y)=\frac{n_{yab}+mP(b\mid y)}{n_{ya}+m},\;P(b\mid y)=\frac{n_{yb}+1/B}{\ell_y+1}"
            note += (
                "Of the B bins, a is the parent's and b the child's; n counts objects, and p is P over a bin's width. "
                "Joined squares mark the child's means."
            )
        else:
            node = r"I=-\frac{1}{2}\sum_y\frac{\ell_y}{\ell}\log_2(1-\rho_y^2)"
            note += "ρ is the correlation in a class, where a child is Gaussian about its least-squares line."
        return Card("A tree of features, in which π(j) is the parent of j.", (rule, criterion, node), note)

    def automatic(self, name: str, data: Sample) -> int:
        if name == "edges":
            return data.features - 1
        return min(round(2.2 * len(data) ** 0.25 * (data.outputs / 2) ** 0.5), 60)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["NetModel"]:
        if data.features > _MOST_FEATURES:
            raise InputError(f"The network takes up to {_MOST_FEATURES} features. Choose fewer.")
        nodes = Tables(data, self.settled("bins", data), self.smoothing) if _of_tables(self) else Gaussians(data)
        # A constant feature says nothing, so it gets no node.
        outside = np.flatnonzero(np.ptp(data.X, axis=0)).tolist()
        model = NetModel(
            data,
            0,
            nodes,
            tuple(outside),
            [],
            {},
            priors_and_costs=self.priors_and_costs(data),
            showing=self.showing(rng),
        )
        yield model
        strongest, parents = np.full(data.features, -np.inf), np.zeros(data.features, dtype=np.int64)
        newest = outside.pop(0) if outside else 0
        while outside and model.step < self.settled("edges", data):
            information = nodes.information(newest)
            parents[information > strongest], strongest = newest, np.maximum(strongest, information)
            newest = outside.pop(int(strongest[outside].argmax()))
            model.shared.append(Edge(int(parents[newest]), newest, max(float(strongest[newest]), 0.0)))
            yield (model := replace(model, step=model.step + 1))


@dataclass(frozen=True, eq=False)
class NetModel(BayesClassifier, Rewindable, Composite):
    nodes: Nodes
    features: tuple[int, ...]
    shared: list[Edge]
    """The whole run's edges, of which this model has the first `step`."""
    known_chances: dict[Edge, Chance]
    """Worked out when first shown, and shared by the whole run."""

    @property
    def continuous(self) -> bool:  # type: ignore[override]
        return isinstance(self.nodes, Gaussians)

    @property
    def edges(self) -> list[Edge]:
        return self.shared[: self.step]

    @cached_property
    def parents(self) -> dict[int, int | None]:
        """Of each node. A parent comes before its children."""
        children = {edge.child: edge.parent for edge in self.edges}
        return {**{j: None for j in self.features if j not in children}, **children}

    def _log_factors(self, columns: Sequence[Floats] | Floats) -> Iterator[Floats]:
        for j, parent in self.parents.items():
            yield self.nodes.log_density(j, columns[j], parent, columns[j if parent is None else parent])

    def class_log_densities(self, X: Floats) -> Floats:
        return sum(self._log_factors(X.T), np.zeros((self.sample.outputs, len(X)))).T

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        scores = sum(self._log_factors([xs[None], ys[:, None]]), self.priors_and_costs.log_factors[:, None, None])
        return np.broadcast_to(scores, (len(scores), len(ys), len(xs)))

    def log_density(self, X: Floats) -> Floats:
        """Zero beyond a table's range, where its outer bins serve only to choose a class."""
        log_density = super().log_density(X)
        if isinstance(self.nodes, Tables):
            log_density[((self.nodes.edges[:, 0] > X) | (self.nodes.edges[:, -1] < X)).any(axis=1)] = -np.inf
        return log_density

    def log_density_on_grid(self, xs: Floats, ys: Floats) -> Floats:
        """Point by point, so that the tables' range counts."""
        return GenerativeModel.log_density_on_grid(self, xs, ys)

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        """Each feature is drawn after its parent."""
        X, y = (
            np.tile(self.sample.X[0], (count, 1)),
            rng.choice(self.sample.outputs, count, p=self.priors_and_costs.priors),
        )
        for j, parent in self.parents.items():
            X[:, j] = self.nodes.draw(j, y, parent, X[:, j if parent is None else parent], rng)
        return [X[y == k] for k in range(self.sample.outputs)]

    def _arrow(self, edge: Edge) -> str:
        return f"{self.sample.feature_names[edge.parent]} → {self.sample.feature_names[edge.child]}"

    def chance(self, edge: Edge) -> Chance:
        if edge not in self.known_chances:
            self.known_chances[edge] = self.nodes.chance(edge.parent, edge.child)
        return self.known_chances[edge]

    def beyond_chance(self, edge: Edge) -> float:
        """The edge's bits, less those that independent features show on average; 0 unless chance is ruled out."""
        chance = self.chance(edge)
        # An edge is the best of many pairs, and any of them could have been lucky.
        limit = chance.limit(_FALSE_ALARMS / math.comb(len(self.features), 2))
        return edge.information - chance.mean if edge.information > limit + 1e-9 else 0.0

    def _verdict(self, edge: Edge) -> str:
        if excess := self.beyond_chance(edge):
            chance = "chance among Gaussians" if isinstance(self.nodes, Gaussians) else "chance"
            return f"given the class, the two share {number(excess)} bits beyond {chance}."
        return (
            f"given the class, the two may be independent. They show {number(edge.information)} bits, "
            f"and chance gives {number(self.chance(edge).mean)} on average."
        )

    def describe_step(self) -> str:
        if not self.step:
            return "The start is naive Bayes: with no edges, each feature depends on the class alone."
        edge = self.edges[-1]
        return (
            f"Edge {self.step}, {self._arrow(edge)}, is the strongest link from the tree to a new feature: "
            f"{self._verdict(edge)}"
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks: list[Mark] = []
        if isinstance(self.nodes, Tables):
            xs, ys = self.nodes.edges
            upright, level = segments(xy(xs, ys[0]), xy(xs, ys[-1])), segments(xy(xs[0], ys), xy(xs[-1], ys))
            marks.append(Line(np.concatenate([upright, level]), "ink", 0.18))
        for parent, child, _ in self.edges:
            along = np.array([window.low[parent], window.high[parent]])
            if isinstance(self.nodes, Tables):
                along = (self.nodes.edges[parent, 1:] + self.nodes.edges[parent, :-1]) / 2
            for k, means in enumerate(self.nodes.mean(child, parent, along)):
                curve = xy(means, along) if parent else xy(along, means)
                marks.append(Line(curve, k, width=2.5))
                if isinstance(self.nodes, Tables):
                    marks.append(Dots(curve[np.isfinite(means)], "ink", size=6, shape="square"))
        return [*marks, *self.generative_marks(window)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        names, shown = self.sample.feature_names, list(self.parents.items())[:3]
        terms = [f"p({names[j]} | {'' if parent is None else names[parent] + ', '}y)" for j, parent in shown]
        factors, more = [np.exp(each[:, 0]) for each in self._log_factors(x[:, None])], len(self.parents) > 3
        return Explanation(self.reckoning(x, " × ".join(terms + ["…"] * more) or "1", factors[:3], more))

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        if part not in self.parents:
            return None
        name = self.sample.feature_names[part]
        for edge in self.edges:
            if edge.child == part:
                return Explanation([f"{self._arrow(edge)}: {self._verdict(edge)}"])
        return Explanation([f"{name} depends on the class alone."])

    def panels(self) -> OwnPanels:
        return {"Graph": self._graph, "Edges": self._listing}

    def _listing(self, focus: Focus) -> Listing:
        rows = [
            (str(t), number(self.beyond_chance(edge)), number(edge.information), self._arrow(edge))
            for t, edge in enumerate(self.edges, start=1)
        ]
        caption = "Bits beyond chance, and all those seen"
        return Listing(("", "Beyond", "Seen", "Edge"), rows, caption, numbers=[edge.child for edge in self.edges])

    def _places(self) -> dict[int, Floats]:
        """The whole run's tree from left to right, so that nodes stay still as edges come."""
        children = {j: [edge.child for edge in self.shared if edge.parent == j] for j in self.features}
        places: dict[int, Floats] = {}
        rows = itertools.count()

        def put(j: int, depth: int) -> float:
            below = [put(child, depth + 1) for child in children[j]]
            places[j] = xy(depth, (below[0] + below[-1]) / 2 if below else next(rows))[0]
            return float(places[j][1])

        for root in sorted(set(self.features) - {edge.child for edge in self.shared}):
            put(root, 0)
        extent = np.max([np.zeros(2), *places.values()], axis=0) + 1
        return {j: (places[j] + 0.5) / extent * (1, -1) for j in self.features}

    def _graph(self, focus: Focus) -> Figure:
        # In these units a node keeps its shape, so that arrows can stop short of it.
        width = focus.aspect * 1.15
        places = {j: place * (width, 0.84) for j, place in self._places().items()}
        points, top = np.array(list(places.values())).reshape(-1, 2), xy(width / 2, 0.09)
        named = len(places) <= _MOST_NAMED
        marks: list[Mark] = [Line(segments(top, points), "faint", dashed=True), Text(top, text="class y", boxed=True)]
        strongest = max((edge.information for edge in self.shared), default=0) or 1
        excesses = np.array([self.beyond_chance(edge) for edge in self.edges])
        for t, (edge, excess) in enumerate(zip(self.edges, excesses, strict=True), start=1):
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
        numbers = dict(
            zip(("parent", "child", "bits"), (np.reshape(self.edges, (-1, 3)) + np.array([1, 1, 0])).T, strict=True)
        )
        numbers["bits beyond chance"] = excesses
        caption = "The class is a parent of every feature" if excesses.all() else "Thin, pale edges may be chance"
        spots = Spots("part", points, np.array(list(places), dtype=np.int64))
        return Figure(marks, Bounds(0, width, -0.86, 0.18), caption=caption, spots=spots, numbers=numbers)
