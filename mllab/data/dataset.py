"""Features and answers as the user gave them."""

from dataclasses import dataclass

from mllab.arrays import Array, Floats


@dataclass(frozen=True, eq=False)
class Dataset:
    """The chosen columns of a table.

    `X` has shape (objects, features). `y` holds the user's own labels or values: integers, floats or
    strings. It is None where no column is the target. `notes` are sentences on rows that were left out.
    """

    X: Floats
    y: Array | None
    feature_names: tuple[str, ...]
    target_name: str | None
    left_out: int = 0
    notes: tuple[str, ...] = ()
