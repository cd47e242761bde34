"""Tree-augmented naive Bayes: besides the class, each feature may depend on one other feature.

The tree that makes the sample likeliest is the heaviest spanning tree of the features' mutual information
given the class (Chow and Liu). Prim's algorithm builds it an edge at a time.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from mllab.arrays import Array, Floats, Ints
from mllab.contract.figures import Explanation, Figure, Focus, Listing, Spots
from mllab.contract.marks import Dots, Ink, Line, Mark, Text, Window, ring, segments, xy
from mllab.contract.method import Card, Method
from mllab.contract.model import OwnPanels
from mllab.contract.parameters import AUTO, Auto, choice, real, whole
from mllab.contract.protocols import Composite, Gridded, Probabilistic, Rewindable
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.errors import InputError
from mllab.evaluation.metrics import log_loss, log_sum_exp, softmax
from mllab.words import number, percent

_MOST_FEATURES, _MOST_NAMED = 300, 12
# A class that lies on a line still needs some width: this share of the feature's variance.
_LEAST_VARIANCE = 1e-8


class Edge(NamedTuple):
    parent: int
    child: int
    information: float
    """In bits."""


class Nodes(Protocol):
    """The estimates of p(xⱼ | parent, class), for any feature j and any parent or none."""

    def information(self, j: int) -> Floats:
        """Between feature j and each feature, given the class, in bits."""

    def log_density(self, j: int, values: Floats, parent: int | None, given: Floats) -> Floats:
        """Shape (classes, ...), where `values` and the parent's `given` values broadcast together."""

    def mean(self, j: int, parent: int, given: Floats) -> Floats:
        """Shape (classes, given); NaN where a class has no objects to go by."""

    def draw(self, j: int, y: Ints, parent: int | None, given: Floats, rng: np.random.Generator) -> Floats: ...


class Tables:
    """Each feature is cut into equal bins, whose outer ones also answer for values beyond them."""

    def __init__(self, data: Sample, bins: int, smoothing: float) -> None:
        low, high = data.X.min(axis=0), data.X.max(axis=0)
        self.edges = np.linspace(low, np.where(high > low, high, low + 1 + np.abs(low)), bins + 1, axis=1)
        self._data, self._bins, self._smoothing = data, bins, smoothing
        self._codes = np.array([self._bin(j, column) for j, column in enumerate(data.X.T)])
        self._tables: dict[tuple[int, int | None], Floats] = {}

    def _bin(self, j: int | None, values: Floats) -> Ints:
        return np.zeros(values.shape, dtype=np.int64) if j is None else np.searchsorted(self.edges[j, 1:-1], values)

    def _counts(self, j: int, parent: int) -> Floats:
        """Shape (classes, the parent's bins, bins)."""
        cells = (self._data.y * self._bins + self._codes[parent]) * self._bins + self._codes[j]
        counts = np.bincount(cells, minlength=self._data.outputs * self._bins**2)
        return counts.reshape(-1, self._bins, self._bins).astype(np.float64)

    def table(self, j: int, parent: int | None) -> Floats:
        """Shares, shaped as the counts. A row of few objects leans on the feature's own histogram."""
        if (j, parent) not in self._tables:
            if parent is None:
                counts = self._counts(j, j).sum(axis=1, keepdims=True) + 1 / self._bins
            else:
                counts = self._counts(j, parent) + self._smoothing * self.table(j, None)
            self._tables[j, parent] = counts / counts.sum(axis=2, keepdims=True)
        return self._tables[j, parent]

    def information(self, j: int) -> Floats:
        bits = np.empty(self._data.features)
        for other in range(len(bits)):
            joint = self._counts(j, other)
            rows, columns = joint.sum(axis=2, keepdims=True), joint.sum(axis=1, keepdims=True)
            independent = rows * columns / rows.sum(axis=1, keepdims=True)
            bits[other] = joint[joint > 0] @ np.log2(joint[joint > 0] / independent[joint > 0]) / len(self._data)
        return bits

    def log_density(self, j: int, values: Floats, parent: int | None, given: Floats) -> Floats:
        table = np.log(self.table(j, parent) / (np.ptp(self.edges[j]) / self._bins))
        cells = self._bin(j, values) + (0 if parent is None else self._bins * self._bin(parent, given))
        return np.asarray(table.reshape(len(table), -1).take(cells, axis=1))

    def mean(self, j: int, parent: int, given: Floats) -> Floats:
        means = self.table(j, parent) @ ((self.edges[j, 1:] + self.edges[j, :-1]) / 2)
        means = np.where(self._counts(j, parent).any(axis=2), means, np.nan)[:, self._bin(parent, given)]
        return np.where((self.edges[parent, 0] <= given) & (given <= self.edges[parent, -1]), means, np.nan)

    def draw(self, j: int, y: Ints, parent: int | None, given: Floats, rng: np.random.Generator) -> Floats:
        shares = self.table(j, parent)[y, self._bin(parent, given)]
        bins = (shares.cumsum(axis=1)[:, :-1] < rng.random((len(y), 1))).sum(axis=1)
        return rng.uniform(self.edges[j, bins], self.edges[j, bins + 1])


class Gaussians:
    """Within a class, a feature is a linear function of its parent, plus Gaussian noise."""

    def __init__(self, data: Sample) -> None:
        classes = [data.X[data.y == k] for k in range(data.outputs)]
        floor = np.diag(_LEAST_VARIANCE * Scaler.standard(data.X).unit ** 2)
        self._prior, self._means = data.prior, np.array([own.mean(axis=0) for own in classes])
        self._covariances = np.array([np.atleast_2d(np.cov(own.T, bias=True)) + floor for own in classes])

    def information(self, j: int) -> Floats:
        variances = np.einsum("kjj->kj", self._covariances)
        unexplained = 1 - self._covariances[:, j] ** 2 / (variances * variances[:, j, None])
        return np.asarray(self._prior @ np.log2(np.maximum(unexplained, 1e-300)) / -2)

    def _moments(self, j: int, parent: int | None, given: Floats) -> tuple[Floats, Floats]:
        """Each class's mean and variance, ready to broadcast over `given`."""
        shape = (-1,) + (1,) * given.ndim
        mean, variance = self._means[:, j].reshape(shape), self._covariances[:, j, j].reshape(shape)
        if parent is None:
            return mean, variance
        (centre, spread), shared = self._moments(parent, None, given), self._covariances[:, j, parent].reshape(shape)
        return mean + shared / spread * (given - centre), variance - shared**2 / spread

    def log_density(self, j: int, values: Floats, parent: int | None, given: Floats) -> Floats:
        mean, variance = self._moments(j, parent, given)
        return np.asarray((values - mean) ** 2 / (-2 * variance) - np.log(2 * np.pi * variance) / 2)

    def mean(self, j: int, parent: int, given: Floats) -> Floats:
        return self._moments(j, parent, given)[0]

    def draw(self, j: int, y: Ints, parent: int | None, given: Floats, rng: np.random.Generator) -> Floats:
        shape, own = (len(self._prior), len(y)), (y, np.arange(len(y)))
        mean, variance = (np.broadcast_to(each, shape)[own] for each in self._moments(j, parent, given))
        return np.asarray(rng.normal(mean, np.sqrt(variance)))


def _of_tables(method: "BayesianNetwork") -> bool:
    return method.nodes == "tables"


@dataclass(frozen=True, kw_only=True)
class BayesianNetwork(Method):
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
    samples: int = whole("New objects", 0, (0, 500), "Objects drawn from the model, and shown as stars.")
    atypical: float = real(
        "Atypical share", 0.0, (0, 0.3), "This share of the objects, the least likely, is ringed.", rare=True
    )

    @property
    def capacity(self) -> str:
        return "bins" if _of_tables(self) else "edges"

    def card(self, classes: int) -> Card:
        lines = (r"a(x)=\arg\max_y P_y\prod_j p(x_j\mid x_{\pi(j)},y)", r"\sum_j I(x_j;x_{\pi(j)}\mid y)\to\max_\pi")
        note = "I is mutual information. Lines show the child's mean, given its parent."
        return Card("A tree of features, in which π(j) is the parent of j.", lines, note)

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
        model = NetModel(data, 0, self, nodes, tuple(outside), [], int(rng.integers(2**62)))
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
class NetModel(Rewindable, Probabilistic, Gridded, Composite):
    method: BayesianNetwork
    nodes: Nodes
    features: tuple[int, ...]
    shared: list[Edge]
    """The whole run's edges, of which this model has the first `step`."""
    seed: int

    loss_name = "log loss"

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

    def scores(self, X: Floats) -> Floats:
        return sum(self._log_factors(X.T), np.log(self.sample.prior)[:, None] + np.zeros(len(X))).T

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        scores = sum(self._log_factors([xs[None], ys[:, None]]), np.log(self.sample.prior)[:, None, None])
        return np.broadcast_to(scores, (len(scores), len(ys), len(xs)))

    def probabilities(self, X: Floats) -> Floats:
        return softmax(self.scores(X))

    def losses(self, scores: Floats, y: Array) -> Floats:
        return log_loss(scores, y)

    def confidence(self, lead: Array) -> Array:
        return np.asarray(np.tanh(lead / 2))

    def invent(self, count: int) -> tuple[Floats, Ints]:
        """New objects and their classes, each feature drawn after its parent."""
        rng = np.random.default_rng(self.seed)
        X, y = np.tile(self.sample.X[0], (count, 1)), rng.choice(self.sample.outputs, count, p=self.sample.prior)
        for j, parent in self.parents.items():
            X[:, j] = self.nodes.draw(j, y, parent, X[:, j if parent is None else parent], rng)
        return X, y

    def atypical(self) -> Ints:
        """The training objects that the model finds least likely, whatever their class."""
        count = round(self.method.atypical * len(self.sample))
        return np.argsort(log_sum_exp(self.scores(self.sample.X)), kind="stable")[:count] if count else np.arange(0)

    def _arrow(self, edge: Edge) -> str:
        return f"{self.sample.feature_names[edge.parent]} → {self.sample.feature_names[edge.child]}"

    def describe_step(self) -> str:
        if not self.step:
            return "The start is naive Bayes: with no edges, each feature depends on the class alone."
        edge = self.edges[-1]
        return (
            f"Edge {self.step}, {self._arrow(edge)}, is the strongest link from the tree to a new feature: "
            f"given the class, the two share {number(edge.information)} bits."
        )

    def marks(self, window: Window) -> Sequence[Mark]:
        marks: list[Mark] = []
        if isinstance(self.nodes, Tables):
            xs, ys = self.nodes.edges
            upright, level = segments(xy(xs, ys[0]), xy(xs, ys[-1])), segments(xy(xs[0], ys), xy(xs[-1], ys))
            marks.append(Line(np.concatenate([upright, level]), "ink", 0.18))
        for parent, child, _ in self.edges:
            along = np.linspace(window.low[parent], window.high[parent], 600)
            for k, means in enumerate(self.nodes.mean(child, parent, along)):
                marks.append(Line(xy(means, along) if parent else xy(along, means), k, width=2.5))
        X, y = self.invent(self.method.samples)
        marks += [Dots(X[y == k], k, 0.8, size=9, shape="star") for k in np.unique(y).tolist()]
        return [*marks, ring(self.sample.X[self.atypical()], "fourth", 16)]

    def explain(self, x: Floats, window: Window | None) -> Explanation:
        chances, names = self.probabilities(x[None])[0], self.sample.feature_names
        shown, more = list(self.parents.items())[:4], " × …" * (len(self.parents) > 4)
        factors = np.exp(list(self._log_factors(x[:, None]))[:4])
        terms = (f"p({names[j]} | {'' if parent is None else names[parent] + ', '}y)" for j, parent in shown)
        lines = [" × ".join(["Prior", *terms]) + more]
        for k in np.argsort(-chances)[:3]:
            product = " × ".join(map(number, [self.sample.prior[k], *(factor[k, 0] for factor in factors)]))
            lines.append(f"{self.sample.classes[k]}: {product}{more} → {percent(chances[k])}")
        return Explanation(lines)

    def explain_part(self, part: int, window: Window | None) -> Explanation | None:
        if part not in self.parents:
            return None
        name = self.sample.feature_names[part]
        for edge in self.edges:
            if edge.child == part:
                return Explanation(
                    [f"{self._arrow(edge)}: given the class, they share {number(edge.information)} bits."]
                )
        return Explanation([f"{name} depends on the class alone."])

    def panels(self) -> OwnPanels:
        return {"Graph": self._graph, "Edges": self._listing}

    def _listing(self, focus: Focus) -> Listing:
        rows = [(str(t + 1), number(edge.information), self._arrow(edge)) for t, edge in enumerate(self.edges)]
        caption = "Mutual information, given the class"
        return Listing(("", "Bits", "Edge"), rows, caption, numbers=[edge.child for edge in self.edges])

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
        for t, (parent, child, information) in enumerate(self.edges, start=1):
            ends = np.array([places[parent], places[child]])
            along = ends[1] - ends[0]
            ends += np.outer([1, -1], along * min((0.085 if named else 0.02) / np.abs(along).max(), 0.35))
            ink: Ink = "accent" if t == self.step else "ink"
            marks.append(Line(ends, ink, width=1 + 1.2 * information / strongest, arrow=named))
        if named:
            marks += [
                Text(place[None], text=self.sample.feature_names[j][:12], boxed=True) for j, place in places.items()
            ]
        else:
            marks.append(Dots(points, "ink", size=4))
        numbers = dict(
            zip(("parent", "child", "bits"), (np.reshape(self.edges, (-1, 3)) + np.array([1, 1, 0])).T, strict=True)
        )
        caption = "The class is a parent of every feature"
        spots = Spots("part", points, np.array(list(places), dtype=np.int64))
        return Figure(marks, Window(0, width, -0.86, 0.18), caption=caption, spots=spots, numbers=numbers)
