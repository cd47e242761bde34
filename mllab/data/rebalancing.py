"""Three ways to give every class an equal say in training, however rare it is.

    weights:  an object of class y counts c = ℓ / (K·ℓ_y) times        K classes, of which y has ℓ_y objects
    copy:     each class is repeated until it is as large as the largest
    thin:     each class is cut down to the size of the smallest

Only a training sample is ever rebalanced. A copy among the test points would be answered from memory.
"""

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.errors import InputError

AS_THEY_ARE, WEIGHTS, COPY, THIN = "none", "weights", "copy", "thin"
_MOST_COPIES = 2_000_000
# The choice is random but fixed, so that it holds still while a point is dragged.
_OWN_STREAM = 104729


def balanced_weights(y: Ints, classes: int = 0) -> Floats:
    """Give each class the weight ℓ / (K·ℓ_y). The objects' mean weight is 1, and a class with no object gets 0."""
    sizes = np.bincount(y, minlength=classes)
    return np.where(sizes > 0, len(y) / (np.count_nonzero(sizes) * np.maximum(sizes, 1)), 0.0)


def times_taken(y: Ints, how: str) -> Ints:
    """Count how often each object is taken so that the classes are of one size. Within a class, counts differ by 1."""
    rng = np.random.default_rng(_OWN_STREAM)
    classes, sizes = np.unique(y, return_counts=True)
    wanted = sizes.max() if how == COPY else sizes.min()
    if (copies := wanted * len(classes) - len(y)) > _MOST_COPIES:
        raise InputError(f"Evening out these classes would take {copies:,} copies. Weigh or thin them instead.")
    times = np.zeros(len(y), dtype=np.int64)
    for label in classes:
        members = rng.permutation(np.flatnonzero(y == label))
        each, remainder = divmod(wanted, len(members))
        times[members] = each
        times[members[:remainder]] += 1
    return times
