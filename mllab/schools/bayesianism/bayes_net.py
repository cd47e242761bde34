"""Tree-augmented naive Bayes: besides the class, each feature may depend on one other feature.

    model:      p(x | y) = Πⱼ p(xⱼ | x_π(j), y),   a(x) = argmax_y λ_y·P_y·p(x | y)
    criterion:  Σⱼ I(xⱼ; x_π(j) | y) → max over the trees π
    step:       add the edge of most information from the tree to a feature outside it

An edge raises the log-likelihood of the sample by ℓ times the mutual information of its ends, given the class. So the
likeliest tree is the heaviest spanning tree, and Prim's algorithm builds it an edge at a time. Step 0 has no edges, and
is naive Bayes. A node is a table over equal bins, or a linear Gaussian; on two features the latter equals the
quadratic discriminant. A constant feature says nothing, so it gets no node.

    π(j)  parents[j]      I  information (features,), in bits      p(xⱼ | x_π(j), y)  nodes

The tree is from Chow and Liu (1968), and the classifier from Friedman, Geiger and Goldszmidt (1997).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Auto, choice, real, whole
from mllab.data.sample import Sample
from mllab.model.protocols import Rewindable
from mllab.schools.bayesianism.bayes_rule import BayesClassifier, BayesSettings
from mllab.schools.bayesianism.network_nodes import GaussianNodes, Nodes, TableNodes
from mllab.schools.common.generative import GenerativeModel

_MOST_FEATURES = 300


class Edge(NamedTuple):
    parent: int
    child: int
    information: float
    """The sample shows so many bits. Even between independent features they are above zero."""


def chow_liu_tree(nodes: Nodes, features: Sequence[int], width: int) -> Iterator[Edge]:
    """Grow the heaviest spanning tree from the first feature, by Prim's algorithm."""
    newest, *outside = features
    strongest = np.full(width, -np.inf)  # Each feature has one strongest link to the tree,
    parents = np.zeros(width, dtype=np.int64)  # and this is the link's other end.
    while outside:
        information = nodes.information(newest)
        parents[information > strongest] = newest
        strongest = np.maximum(strongest, information)
        newest = outside.pop(int(strongest[outside].argmax()))
        yield Edge(int(parents[newest]), newest, max(float(strongest[newest]), 0.0))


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

    def automatic(self, name: str, data: Sample) -> int:
        if name == "edges":
            return data.features - 1
        return min(round(2.2 * len(data) ** 0.25 * (data.outputs / 2) ** 0.5), 60)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["BayesianNetworkModel"]:
        if data.features > _MOST_FEATURES:
            raise InputError(f"The network takes up to {_MOST_FEATURES} features. Choose fewer.")
        nodes = (
            TableNodes(data, self.settled("bins", data), self.smoothing) if _of_tables(self) else GaussianNodes(data)
        )
        features = np.flatnonzero(np.ptp(data.X, axis=0)).tolist()
        tree: list[Edge] = []
        model = BayesianNetworkModel(
            data, 0, nodes, features, tree, priors_and_costs=self.priors_and_costs(data), sampling=self.sampling(rng)
        )
        yield model
        if not features:
            return
        for edge in islice(chow_liu_tree(nodes, features, data.features), self.settled("edges", data)):
            tree.append(edge)
            yield replace(model, step=len(tree))


@dataclass(frozen=True, eq=False)
class BayesianNetworkModel(BayesClassifier, Rewindable):
    nodes: TableNodes | GaussianNodes
    features: Sequence[int]
    """These features vary, and have a node each."""
    tree: list[Edge]
    """These are the whole run's edges, of which this model has the first `step`."""

    @property
    def continuous(self) -> bool:  # type: ignore[override]
        return isinstance(self.nodes, GaussianNodes)

    @property
    def edges(self) -> list[Edge]:
        return self.tree[: self.step]

    @cached_property
    def parents(self) -> dict[int, int | None]:
        """Each node has one parent or none. A parent comes before its children."""
        children = {edge.child: edge.parent for edge in self.edges}
        roots = {j: None for j in self.features if j not in children}
        return {**roots, **children}

    def log_conditionals(self, columns: Sequence[Floats] | Floats) -> Iterator[Floats]:
        """Give ln p(xⱼ | x_π(j), y) for each node. Their sum is ln p(x | y)."""
        for j, parent in self.parents.items():
            given = columns[j if parent is None else parent]
            yield self.nodes.log_density(j, columns[j], parent, given)

    def class_log_densities(self, X: Floats) -> Floats:
        return sum(self.log_conditionals(X.T), np.zeros((self.sample.outputs, len(X)))).T

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        scores = sum(self.log_conditionals([xs[None], ys[:, None]]), self.priors_and_costs.log_factors[:, None, None])
        return np.broadcast_to(scores, (len(scores), len(ys), len(xs)))

    def log_density(self, X: Floats) -> Floats:
        """The density is zero beyond a table's range, where its outer bins serve only to choose a class."""
        log_density = super().log_density(X)
        if isinstance(self.nodes, TableNodes):
            low, high = self.nodes.edges[:, 0], self.nodes.edges[:, -1]
            log_density[((low > X) | (high < X)).any(axis=1)] = -np.inf
        return log_density

    def log_density_on_grid(self, xs: Floats, ys: Floats) -> Floats:
        """Go point by point, so that the tables' range counts."""
        return GenerativeModel.log_density_on_grid(self, xs, ys)

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        """Each feature is drawn after its parent."""
        X = np.tile(self.sample.X[0], (count, 1))
        y = rng.choice(self.sample.outputs, count, p=self.priors_and_costs.priors)
        for j, parent in self.parents.items():
            X[:, j] = self.nodes.draw(j, y, parent, X[:, j if parent is None else parent], rng)
        return [X[y == k] for k in range(self.sample.outputs)]
