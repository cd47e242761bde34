"""From arrays, a data frame or a dictionary of columns to a data set."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from mllab.arrays import Array, Floats
from mllab.data.columns import MOST_LEVELS
from mllab.data.dataset import Dataset
from mllab.data.labels import as_features, as_numbers, default_feature_names, unused_name
from mllab.errors import InputError


def dataset(
    X: Any, y: Any = None, features: Sequence[str] | None = None, levels: Mapping[str, Sequence[str]] | None = None
) -> Dataset:
    """`y` holds the answers, or names their column. The features are by default the columns of numbers."""
    if isinstance(X, Dataset):
        return X
    if hasattr(X, "columns") or isinstance(X, Mapping):
        columns = {str(name): _cells(X[name]) for name in getattr(X, "columns", X)}
    else:
        array = as_features(X, gaps_allowed=True)
        columns = dict(zip(default_feature_names(array.shape[1]), array.T, strict=True))
    for name in {*(features or ()), *([y] if isinstance(y, str) else [])} - columns.keys():
        raise InputError(f"There is no column {name!r}. The columns are {', '.join(columns)}.")
    answers = None if y is None else columns.pop(y) if isinstance(y, str) else _cells(y)
    if len({each.shape for each in (*columns.values(), *([] if answers is None else [answers]))}) > 1:
        raise InputError("The columns of X, and y, must all have one entry for each object.")
    texts = {name: _values(cells) for name, cells in columns.items() if not _is_numeric(cells)}
    texts |= {name: tuple(values) for name, values in (levels or {}).items()}
    varied = [name for name, values in texts.items() if len(values) > MOST_LEVELS]
    names = tuple(features or (name for name in columns if name not in texts))
    if not names or set(names) & set(varied):
        raise InputError(f"The features must be columns of numbers, or named ones of up to {MOST_LEVELS} texts.")
    coded = {name: _coded(name, cells, texts.get(name)) for name, cells in columns.items() if name not in varied}
    return Dataset(
        np.column_stack([coded.pop(name) for name in names]),
        answers,
        names,
        None if y is None else y if isinstance(y, str) else unused_name(str(getattr(y, "name", "") or "y"), {*columns}),
        notes=tuple(f"Column '{name}' has over {MOST_LEVELS} different texts, and is not kept." for name in varied),
        levels={name: values for name, values in texts.items() if name not in varied},
        spare=coded,
    )


def _cells(column: Any) -> Array:
    """Numbers as they are; anything else as objects, with None at gaps."""
    cells = np.asarray(column, dtype=object if isinstance(column, list | tuple) else None)
    if cells.ndim != 1:
        raise InputError(f"A column must have one entry for each object, not the shape {cells.shape}.")
    if cells.dtype.kind in "biuf":
        return cells
    items = (cell if isinstance(cell, str | Real) else str(cell) for cell in cells)
    gaps = (not isinstance(cell, str) and str(cell) in ("None", "nan", "<NA>", "NaT") for cell in cells)
    return np.array([None if gap else item for item, gap in zip(items, gaps, strict=True)], dtype=object)


def _is_numeric(cells: Array) -> bool:
    return cells.dtype != object or not any(isinstance(cell, str) for cell in cells)


def _values(cells: Array) -> tuple[str, ...]:
    return tuple(sorted({str(cell) for cell in cells if cell is not None}))


def _coded(name: str, cells: Array, values: tuple[str, ...] | None) -> Floats:
    if values is None:
        return as_numbers(cells, f"Column '{name}'", gaps_allowed=True)
    codes = {value: float(code) for code, value in enumerate(values)}
    return np.array([np.nan if cell is None else codes.get(str(cell), np.nan) for cell in cells])
