"""A sample shows some mutual information even between independent features. This file works out how much.

An edge of a Bayesian network is beyond chance if a χ² test rules chance out, over all the pairs of features. For
tables the test is cautious, and misses dependences in a few dozen objects. For Gaussian nodes it presumes Gaussian
features, so skewed or binary ones can pass it by chance. Training does not use the test.
"""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from mllab.base.arrays import Floats
from mllab.criteria.losses import LN2
from mllab.schools.bayesianism.bayes_net import BayesianNetworkModel, Edge
from mllab.schools.bayesianism.network_nodes import GaussianNodes, Nodes, TableNodes

# In this share of the samples of independent features, some edge may pass for a dependence.
_FALSE_ALARMS = 0.01
# A cell that expects this many objects has a nearly Gaussian count. Any other almost never holds four times as many.
_AMPLE_COUNT = 10


class Chance(NamedTuple):
    """The information that a sample shows between independent features is spread nearly as a multiple of χ²."""

    mean: float
    """The mean is in bits."""
    freedom: float
    """The χ² has so many degrees of freedom."""

    def limit(self, rarity: float) -> float:
        """Find the bits that only this share of such samples exceeds."""
        from scipy.special import chdtri

        return float(self.mean * chdtri(self.freedom, rarity) / self.freedom) if self.mean > 0 else 0.0


_known: WeakKeyDictionary[Nodes, dict[tuple[int, int], Chance]] = WeakKeyDictionary()


def beyond_chance(model: BayesianNetworkModel, edge: Edge) -> float:
    """Take from the edge's bits those that independent features show on average. Give 0 unless chance is ruled out."""
    chance = chance_between(model.nodes, edge.parent, edge.child)
    # An edge is the best of many pairs, and any of them could have been lucky.
    limit = chance.limit(_FALSE_ALARMS / math.comb(len(model.features), 2))
    return edge.information - chance.mean if edge.information > limit + 1e-9 else 0.0


def chance_between(nodes: TableNodes | GaussianNodes, j: int, other: int) -> Chance:
    """Find what two features would show if independent within each class. All steps of a run share the result."""
    known = _known.setdefault(nodes, {})
    if (j, other) not in known:
        known[j, other] = (
            _in_tables(nodes, j, other) if isinstance(nodes, TableNodes) else _in_gaussians(nodes, j, other)
        )
    return known[j, other]


def _in_tables(nodes: TableNodes, j: int, other: int) -> Chance:
    nats = sum(_shuffled_information(joint) for joint in nodes.counts(j, other))
    # Twice this is the mean of the G statistic. In a sparse table, a χ² of that freedom errs on the side of doubt.
    return Chance(nats / len(nodes.data) / LN2, 2 * nats)


def _in_gaussians(nodes: GaussianNodes, j: int, other: int) -> Chance:
    """In a class of m Gaussian objects, the squared correlation follows Beta(1/2, m/2 − 1)."""
    from scipy.special import digamma

    sizes = np.maximum(nodes.sizes, 3)
    nats = (digamma((sizes - 1) / 2) - digamma((sizes - 2) / 2)) / 2
    # Two objects always lie on a line, so all that they show is chance.
    pair = nodes.covariances[:, [j, other]][:, :, [j, other]]
    shown = -np.log(1 - pair[:, 0, 1] ** 2 / (pair[:, 0, 0] * pair[:, 1, 1])) / 2
    bits = nodes.shares * np.where(nodes.sizes < 3, shown, nats) / LN2
    return Chance(float(bits.sum()), len(sizes))


def _shuffled_information(joint: Floats) -> float:
    """Find the mean of Σ n ln(n / expected n) over a table's cells, when one feature's values are shuffled."""
    from scipy.special import gammaln

    def log_ways(objects: Floats, chosen: Floats) -> Floats:
        """Compute ln C(objects, chosen), which is −∞ where so many cannot be chosen."""
        rest = objects - chosen
        return np.where(rest < 0, -np.inf, gammaln(objects + 1) - gammaln(chosen + 1) - gammaln(np.abs(rest) + 1))

    total = joint.sum()
    if total < 2:
        return 0.0
    rows, columns = np.meshgrid(joint.sum(axis=1), joint.sum(axis=0))
    expected = rows * columns / total
    # An ample cell adds half its variance over its mean.
    ample = expected >= _AMPLE_COUNT
    nats = ((total - rows[ample]) * (total - columns[ample])).sum() / (2 * total * (total - 1))
    # The count in any other cell is hypergeometric.
    scant = (expected > 0) & ~ample
    row, column = rows[scant, None], columns[scant, None]
    counts = np.arange(1.0, 4 * _AMPLE_COUNT)
    ways = log_ways(row, counts) + log_ways(total - row, np.abs(column - counts))
    chances = np.exp(np.where(counts <= column, ways - log_ways(total, column), -np.inf))
    return float(nats + (chances * counts * np.log(counts / expected[scant, None])).sum())
