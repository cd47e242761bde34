"""Two ways to find every merge of an agglomerative clustering in O(ℓ²), and the tree that the merges make.

Prim's spanning tree serves single linkage, and the chain of nearest neighbours the others. Ties are broken as in
Müllner, "Modern hierarchical, agglomerative clustering algorithms" (2011), and so as in SciPy and scikit-learn.
"""

from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.compiled import compiled

COMPLETE, AVERAGE, WARD = range(3)


@dataclass(frozen=True, eq=False)
class MergeTree:
    """The nodes 0 to ℓ − 1 are the objects. Merge number t, counted from the lowest, makes the node ℓ + t."""

    children: Ints
    """The shape is (merges, 2), and the larger child comes first."""
    heights: Floats
    sizes: Ints
    """Each node holds so many objects."""

    @staticmethod
    def of(pairs: Ints, heights: Floats) -> "MergeTree":
        """Build the tree from merges in any order. Each pair has one object from each of the two clusters."""
        order = np.argsort(heights, kind="stable")
        children, sizes = _join(pairs[order])
        return MergeTree(children, heights[order], sizes)


def lance_williams(linkage: int, us: float, vs: float, uv: float, u: float, v: float, s: float) -> float:
    """Give the distance from U ∪ V to S, from the distances before and the sizes u, v and s."""
    if linkage == COMPLETE:
        return max(us, vs)
    if linkage == AVERAGE:
        return (u * us + v * vs) / (u + v)
    each = 1 / (u + v + s)
    return float(np.sqrt((s + u) * each * us * us + (s + v) * each * vs * vs - s * each * uv * uv))


def nearest_cluster(R: Floats, rows: Ints, alive: Ints, u: int, before: int) -> int:
    """Find the cluster nearest to u. In a tie, the one before it in the chain wins."""
    nearest = before
    least = np.inf if before == u else R[rows[min(u, before)] + max(u, before)]
    own = np.searchsorted(alive, u)
    # Gathering a column first lets the processor fetch many of its cells at once.
    distances = np.empty(len(alive))
    for place in range(own):
        distances[place] = R[np.uint64(rows[np.uint64(alive[place])] + u)]
    distances[own] = np.inf
    for place in range(own + 1, len(alive)):
        distances[place] = R[np.uint64(rows[u] + alive[place])]
    for place in range(len(alive)):
        if distances[place] < least:
            nearest = alive[place]
            least = distances[place]
    return nearest


def update_distances(R: Floats, rows: Ints, alive: Ints, sizes: Floats, u: int, v: int, linkage: int) -> None:
    """The merged cluster takes the place of v."""
    uv = R[rows[u] + v]
    for place in range(len(alive)):
        s = alive[place]
        if s != v:
            us = rows[min(u, s)] + max(u, s)
            vs = rows[min(v, s)] + max(v, s)
            R[vs] = lance_williams(linkage, R[us], R[vs], uv, sizes[u], sizes[v], sizes[s])


@compiled("Tuple((i8[:, ::1], f8[::1]))(f8[::1], i8, i8)")
def chain_of_neighbours(R: Floats, count: int, linkage: int) -> tuple[Ints, Floats]:
    """Walk from each cluster to its nearest until two are each other's nearest, and merge those.

    The distance between i < j is `R[rows[i] + j]`. `R` is overwritten.
    """
    alive = np.arange(count)
    rows = alive * (2 * count - alive - 3) // 2 - 1
    sizes = np.ones(count)
    pairs = np.empty((count - 1, 2), dtype=np.int64)
    heights = np.empty(count - 1)
    chain = [0]
    for merge in range(count - 1):
        if not chain:
            chain.append(alive[0])
        while len(chain) < 3 or chain[-1] != chain[-3]:
            chain.append(nearest_cluster(R, rows, alive, chain[-1], chain[max(len(chain) - 2, 0)]))
        chain.pop()
        u = min(chain[-1], chain[-2])
        v = max(chain.pop(), chain.pop())
        heights[merge] = R[rows[u] + v]
        alive = alive[alive != u]
        update_distances(R, rows, alive, sizes, u, v, linkage)
        sizes[v] += sizes[u]
        pairs[merge] = (u, v)
    return pairs, heights


@compiled("Tuple((i8[::1], f8[::1]))(f8[:, ::1], f8[::1])")
def _prim(columns: Floats, floors: Floats) -> tuple[Ints, Floats]:
    """The objects that have joined are moved to the front, so that the rest are a plain run of memory."""
    count = len(floors)
    order = np.arange(count)
    gaps = np.full(count, np.inf)
    for done in range(1, count):
        squares = np.zeros(count - done)
        for column in columns:
            add_squares(squares, column[done:], column[done - 1])
        nearest = done + _shorten(gaps[done:], squares, floors[done:], floors[done - 1], order[done:])
        for column in columns:
            column[done], column[nearest] = column[nearest], column[done]
        order[done], order[nearest] = order[nearest], order[done]
        gaps[done], gaps[nearest] = gaps[nearest], gaps[done]
        floors[done], floors[nearest] = floors[nearest], floors[done]
    return order, gaps[1:].copy()


def add_squares(squares: Floats, column: Floats, value: float) -> None:
    for j in range(len(squares)):
        squares[j] += (column[j] - value) * (column[j] - value)


def _shorten(gaps: Floats, squares: Floats, floors: Floats, floor: float, numbers: Ints) -> int:
    """Shorten the gaps to the tree, now that it has a new object, and find the least. The first object wins a tie."""
    for j in range(len(gaps)):
        gaps[j] = min(gaps[j], max(np.sqrt(squares[j]), floors[j], floor))
    nearest = 0
    least = gaps[0]
    for j in range(len(gaps)):
        if gaps[j] <= least and (gaps[j] < least or numbers[j] < numbers[nearest]):
            nearest = j
            least = gaps[j]
    return nearest


def spanning_order(X: Floats, floors: Floats | None = None) -> tuple[Ints, Floats]:
    """Grow the shortest spanning tree. Give the objects as they join it, and the gaps crossed.

    With `floors`, two objects are at least as far apart as the floor of either.
    """
    return _prim(np.array(X.T, order="C"), np.zeros(len(X)) if floors is None else floors.copy())


def single_linkage(X: Floats, floors: Floats | None = None) -> MergeTree:
    """Merge along the edges of the shortest spanning tree, the shortest first."""
    order, gaps = spanning_order(X, floors)
    # By the height of its gap, an object's cluster has met that of the object before it.
    neighbours = np.column_stack([order[:-1], order[1:]])
    return MergeTree.of(neighbours, gaps)


@compiled("Tuple((i8[:, ::1], i8[::1]))(i8[:, ::1])")
def _join(pairs: Ints) -> tuple[Ints, Ints]:
    count = len(pairs) + 1
    above = np.arange(2 * count - 1)
    sizes = np.ones(2 * count - 1, dtype=np.int64)
    children = np.empty_like(pairs)
    for merge in range(count - 1):
        u = _top(above, pairs[merge, 0])
        v = _top(above, pairs[merge, 1])
        if sizes[v] > sizes[u]:
            u, v = v, u
        children[merge, 0] = u
        children[merge, 1] = v
        above[u] = above[v] = count + merge
        sizes[count + merge] = sizes[u] + sizes[v]
    return children, sizes


def _top(above: Ints, node: int) -> int:
    """Climb to the top of the node's cluster, and halve the way for the next climb."""
    while above[node] != node:
        above[node] = above[above[node]]
        node = above[node]
    return node
