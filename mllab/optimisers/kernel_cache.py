"""SMO computes a row of the Gram matrix only when it needs one, and keeps up to 200 MB of them."""

from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.criteria.kernels import KERNEL_TYPE, RADIAL, Kernel, kernel_value

CACHE_TYPE = f"Tuple(({KERNEL_TYPE}, f8[:, ::1], f8[::1], f8[:, ::1], i8[::1], i8[::1], i8[::1]))"
_NUMBERS_CACHED = 25_000_000
_NONE = -1


class KernelCache(NamedTuple):
    """The cache has slots for rows. When all are full, the oldest row makes way."""

    kernel: tuple[int, float, float, int]
    columns: Floats
    """These are the objects, as (features, objects)."""
    diagonal: Floats
    slots: Floats
    slot_of: Ints
    object_in: Ints
    next_slot: Ints
    """This is one number, in an array so that a compiled loop can change it."""


def empty_cache(kernel: Kernel, X: Floats) -> KernelCache:
    count = len(X)
    slots = max(min(count, _NUMBERS_CACHED // count), 1)
    return KernelCache(
        (*kernel,),
        columns=np.ascontiguousarray(X.T),
        diagonal=kernel.diagonal(X),
        slots=np.empty((slots, count)),
        slot_of=np.full(count, _NONE, dtype=np.int64),
        object_in=np.full(slots, _NONE, dtype=np.int64),
        next_slot=np.zeros(1, dtype=np.int64),
    )


def fetch_row(cache: KernelCache, variable: int, row: Floats) -> None:
    """Fill `row` with the kernel between one variable's object and every variable's. Variable v has object v mod ℓ."""
    count = len(cache.diagonal)
    i = variable if variable < count else variable - count
    if cache.slot_of[i] == _NONE:
        _compute_row(cache, i)
    slot = cache.slot_of[i]
    # A range with a step could raise an error, and Numba would then count references at every call.
    for side in range(len(row) // count):
        for k in range(count):
            row[np.uint64(side * count + k)] = cache.slots[slot, k]


def _compute_row(cache: KernelCache, i: int) -> None:
    slot = cache.next_slot[0]
    cache.next_slot[0] = (slot + 1) % len(cache.slots)
    if cache.object_in[slot] != _NONE:
        cache.slot_of[cache.object_in[slot]] = _NONE
    cache.object_in[slot] = i
    cache.slot_of[i] = slot

    features, count = cache.columns.shape
    is_radial = cache.kernel[0] == RADIAL
    for k in range(count):
        cache.slots[slot, k] = 0.0
    for j in range(features):
        own = cache.columns[j, i]
        for k in range(count):
            cache.slots[slot, k] += (cache.columns[j, k] - own) ** 2 if is_radial else cache.columns[j, k] * own
    for k in range(count):
        cache.slots[slot, k] = kernel_value(cache.kernel, cache.slots[slot, k])
