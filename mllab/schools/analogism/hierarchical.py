"""Agglomerative clustering: merge the two nearest clusters, again and again, until k are left.

    single:  R(U, V) = min ‖u − v‖      complete:  max ‖u − v‖      average:  the mean of ‖u − v‖
    Ward:    R(U, V) = √(2|U||V| / (|U| + |V|))·‖ū − v̄‖

Ward's R²/2 is what the merge adds to the sum of squares within clusters. The merges are found out of order, which is
faster, and are then sorted by R. A new object takes the cluster of its nearest training object, and moves nothing.

    R  heights      U, V  clusters, with the objects u and v and the means ū and v̄

The method is from Sneath (1957) and Ward (1963), and the update of R from Lance and Williams (1967).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.errors import InputError
from mllab.base.parameters import choice, whole
from mllab.base.tasks import CLUSTER
from mllab.criteria.kernels import squared_distances
from mllab.criteria.neighbours import NeighbourIndex
from mllab.criteria.silhouette import peers_among, silhouette_values
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.model.partition import Partition
from mllab.model.protocols import Rewindable
from mllab.optimisers.agglomeration import AVERAGE, COMPLETE, WARD, MergeTree, chain_of_neighbours, single_linkage
from mllab.schools.analogism.pair_limits import require_few_pairs

MOST_OBJECTS = 10_000
_CHAINED = {"complete": COMPLETE, "average": AVERAGE, "ward": WARD}


def merge_tree(X: Floats, linkage: str) -> MergeTree:
    from scipy.spatial.distance import pdist

    if linkage == "single":
        return single_linkage(X)
    return MergeTree.of(*chain_of_neighbours(pdist(X), len(X), _CHAINED[linkage]))


def cut(tree: MergeTree, merges: int) -> Ints:
    """Give the cluster of each node, when so many merges are made.

    The larger child keeps its parent's number, so a cluster has the same one at every cut.
    """
    count = len(tree.heights) + 1
    numbers = [0] * (2 * count - 1)
    for merge, (larger, smaller) in reversed(list(enumerate(tree.children.tolist()))):
        numbers[larger] = numbers[count + merge]
        numbers[smaller] = numbers[larger] if merge < merges else count - 1 - merge
    return np.array(numbers)


@dataclass(frozen=True, kw_only=True)
class Hierarchical(Method):
    id = "hierarchical"
    name = "Hierarchical clustering"
    idea = "Merge the two nearest clusters again and again, and cut the tree of merges."
    school = "analogism"
    place = 10
    showcase = "three_groups"
    tasks = (CLUSTER,)
    capacity = "k"

    k: int = whole("Clusters", 3, (1, 15), "The tree is cut where so many are left.", most=MOST_OBJECTS, symbol="k")
    linkage: str = choice(
        "Linkage",
        "ward",
        {"single": "Single", "complete": "Complete", "average": "Average", "ward": "Ward"},
        "The distance between two clusters: that of their nearest pair, of their farthest pair, the mean over all "
        "pairs, or by the growth of the sum of squares. Single follows long shapes; the others prefer round ones.",
    )

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["HierarchicalModel"]:
        require_few_pairs(self.name, data, MOST_OBJECTS)
        tree = merge_tree(data.X, self.linkage)
        distinct = 1 + np.count_nonzero(tree.heights)
        if self.k > distinct:
            raise InputError(
                f"k = {self.k} needs as many distinct training points, and the sample has {distinct}. "
                "Lower k, or add points."
            )
        yield HierarchicalModel(data, len(data) - self.k, self, tree)


@dataclass(frozen=True, eq=False)
class HierarchicalModel(Partition, Rewindable):
    method: Hierarchical
    tree: MergeTree

    loss_name = "1 − silhouette"

    @property
    def clusters(self) -> int:
        return len(self.sample) - self.step

    @cached_property
    def node_clusters(self) -> Ints:
        return cut(self.tree, self.step)

    @property
    def members(self) -> Ints:
        return self.node_clusters[: len(self.sample)]

    def nearest(self, X: Floats) -> tuple[Floats, Ints]:
        """Give the distance to each object's nearest training object, and its number."""
        distances, nearest = self._index.query(X, 1)
        return distances[:, 0], nearest[:, 0]

    @cached_property
    def _index(self) -> NeighbourIndex:
        return NeighbourIndex(self.sample.X)

    def assign(self, X: Floats) -> Ints:
        return self.members[self.nearest(X)[1]]

    def costs(self, X: Floats) -> Floats:
        """An object that lies on a training object is taken to be that one, and is not measured against itself."""
        gaps, nearest = self.nearest(X)
        chosen = peers_among(len(self.sample))
        peers = self.sample.X[chosen]
        is_peer = (gaps == 0) & np.isin(nearest, chosen)

        def distances(some: slice) -> Floats:
            return np.sqrt(squared_distances(X[some], peers))

        return 1 - silhouette_values(distances, self.members[nearest], self.members[chosen], is_peer)
