"""Work on many objects in blocks, or on an even choice of them, so that memory and time stay bounded."""

from collections.abc import Callable, Iterator

import numpy as np

from mllab.base.arrays import Floats, Ints

_BLOCK = 250_000


def blocks(count: int, cost: int) -> Iterator[slice]:
    """Cut `count` items into slices that are small enough to stay in the cache, at `cost` numbers an item."""
    size = max(1, _BLOCK // max(cost, 1))
    return (slice(start, start + size) for start in range(0, max(count, 1), size))


def in_blocks(function: Callable[[Floats], Floats], X: Floats, cost: int) -> Floats:
    """Apply the function to X block by block. Results are written in place, as they may be a whole Gram matrix."""
    first, *rest = blocks(len(X), cost)
    head = function(X[first])
    if not rest:
        return head
    rows = np.empty_like(head, shape=(len(X), *head.shape[1:]))
    rows[first] = head
    for block in rest:
        rows[block] = function(X[block])
    return rows


def evenly_chosen(count: int, most: int) -> Ints:
    """Choose at most `most` evenly spaced numbers from 0 to `count` − 1, starting and ending with those two."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
