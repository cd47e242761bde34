"""Features and answers as the user gave them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from mllab.base.arrays import Array, Floats


class Rival(NamedTuple):
    """A rival is a column that is about as likely to be the target as the one that was guessed."""

    name: str
    task: str


@dataclass(frozen=True, eq=False)
class Dataset:
    """A data set holds the chosen columns of a table.

    `X` has shape (objects, features). `y` holds the user's own labels or values: integers, floats or
    strings. It is None where no column is the target. `notes` are sentences on rows that were left out.
    Where gaps are kept, they are NaN in `X`, and None or NaN in `y`.
    """

    X: Floats
    y: Array | None
    feature_names: tuple[str, ...]
    target_name: str | None
    left_out: int = 0
    notes: tuple[str, ...] = ()
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each column of text has its values here, by name. In `X` and `spare`, a value is its place here, from 0."""
    spare: Mapping[str, Floats] = field(default_factory=dict)
    """These are the table's other columns, by name."""
    task: str = ""
    """The columns were chosen for this task. It is empty if the task is not known."""
    task_is_guessed: bool = True
    rivals: tuple[Rival, ...] = ()
