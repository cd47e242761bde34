"""From the user's arrays to features, class numbers and values."""

import math
import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.errors import InputError
from mllab.base.words import subscript

Label = str | int | float | bool
UNLABELLED = -1
MOST_CLASSES = 100
LARGEST_VALUE = 1e100
_FEW_VALUES = 10


def as_numbers(values: ArrayLike, name: str, gaps_allowed: bool = False) -> Floats:
    try:
        numbers = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a regular array of numbers ({error}).") from None
    if np.abs(numbers).max(initial=0) <= LARGEST_VALUE:
        return numbers
    if not gaps_allowed and np.isnan(numbers).any():
        raise InputError(f"{name} has gaps (NaN). Fill them, or leave those rows out.")
    if (np.abs(numbers) > LARGEST_VALUE).any():
        raise InputError(f"{name} has infinite values, or values beyond 1e100. Replace or rescale them.")
    return numbers


def as_features(X: ArrayLike, gaps_allowed: bool = False) -> Floats:
    features = as_numbers(X, "X", gaps_allowed)
    if features.ndim == 1:
        features = features[:, None]
    if features.ndim != 2 or not features.shape[1]:
        raise InputError(f"X must have shape (objects, features), not {features.shape}.")
    return features


def encode(y: ArrayLike, known: Sequence[Label] = ()) -> tuple[Ints, tuple[Label, ...]]:
    """Return class numbers, and the classes that they stand for: the `known` ones, then the others in order.

    None and NaN become `UNLABELLED`.
    """
    column = y if isinstance(y, np.ndarray) else np.array(y, dtype=object)
    if column.ndim != 1:
        raise InputError(f"y must hold one label for each object, not an array of shape {column.shape}.")
    # An array of one plain type is numbered by its distinct values, without a loop over the objects.
    # Asking for their counts makes NumPy find them by sorting, which is the fastest way.
    is_plain = column.dtype.kind in "biuf"
    values = np.unique(column, return_counts=True)[0] if is_plain else column
    labels = values.tolist()
    distinct = [label.item() if isinstance(label, np.generic) else label for label in set(labels)]
    given = [label for label in distinct if label is not None and label == label]
    if not all(isinstance(label, Label) and label not in (math.inf, -math.inf) for label in given):
        raise InputError("Labels must be text or finite numbers.")
    new = sorted(set(given) - set(known), key=lambda label: (isinstance(label, str), label))
    classes = (*known, *new)
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"The target has {len(classes):,} different values, and the limit is {MOST_CLASSES} classes. "
            "Choose another target, or regression."
        )
    numbers = {label: number for number, label in enumerate(classes)}
    encoded = np.array([numbers.get(label, UNLABELLED) for label in labels], dtype=np.int64)
    return encoded.take(values.searchsorted(column)) if is_plain else encoded, classes


def is_continuous(numbers: Floats) -> bool:
    """Tell whether answers are measurements, which must never be taken for classes."""
    return _are_measurements(*np.unique(numbers, return_counts=True))


def _are_measurements(values: Floats, counts: Ints) -> bool:
    """Judge by the distinct values, in order, and by how often each occurs."""
    if len(values) <= 2:
        return False
    repeat = counts.sum() >= 2 * len(values)
    if np.any(values % 1):
        return not repeat or len(values) > _FEW_VALUES
    # A small example may have one object in each class.
    numbered = values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1
    if numbered or len(values) <= 5:
        return False
    return not repeat or bool(len(values) > 2 * _FEW_VALUES and counts.min() < 3)


def are_classes(numbers: Floats, named_so: bool = False) -> bool:
    """Guess whether numbers stand for classes. They do if they are few and whole, and repeat."""
    values, counts = np.unique(numbers, return_counts=True)
    if not 0 < len(values) <= min(max(2, (len(numbers) + 1) / 2), MOST_CLASSES) or is_continuous(numbers):
        return False
    if named_so:
        return True
    # Many classes are numbered from 0 or 1, and unlike the tail of a count each has some objects.
    many_classes = values[0] in (0, 1) and counts.min() >= max(3, counts.mean() / 5)
    return not np.any(values % 1) and bool(len(values) <= _FEW_VALUES or many_classes)


def encode_classes(y: ArrayLike) -> tuple[Ints, tuple[Label, ...]]:
    """Encode the answers of a classification, unless they are continuous."""
    numbers, classes = encode(y)
    if all(isinstance(label, int | float) for label in classes):
        counts = np.bincount(numbers - UNLABELLED)[1:]
        if _are_measurements(np.array(classes, dtype=np.float64), counts):
            raise InputError(
                f"The target is continuous: it has {len(classes)} different numbers in {counts.sum():,} rows, "
                "so they are not classes. Choose the task regress, or another target. Classes may be given as text."
            )
    return numbers, classes


def folded(label: Label) -> str:
    """Give the same text for spellings that differ only in letter case, or in how an accent is stored."""
    return unicodedata.normalize("NFKC", str(label)).casefold()


def label_array(classes: Sequence[Label]) -> Array:
    """Make an array of the classes that keeps each label's own type."""
    mixed = len({isinstance(label, str) for label in classes}) > 1
    return np.array(classes, dtype=object if mixed else None)


def default_feature_names(count: int) -> tuple[str, ...]:
    return ("x",) if count == 1 else tuple(f"x{subscript(j + 1)}" for j in range(count))


def unused_name(name: str, taken: set[str]) -> str:
    return unused_name(name + "′", taken) if name in taken else name


def are_years(numbers: Floats) -> bool:
    return bool(np.all((numbers >= 1900) & (numbers <= 2100)) and not np.any(numbers % 1))
