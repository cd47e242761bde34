"""From arrays, a data frame or a dictionary of columns to a data set, or to a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.errors import InputError
from mllab.data.dataset import Dataset
from mllab.data.labels import as_features, as_numbers, default_feature_names, unused_name
from mllab.tables.cells import Cells
from mllab.tables.coding import check_named_once
from mllab.tables.column import GAP_MARKS, Column, ColumnHeading, number_column
from mllab.tables.column_kinds import ID_NAME
from mllab.tables.columns import MOST_LEVELS
from mllab.tables.reading import Reading
from mllab.tables.table_building import ReadingContext, Table, build_table


def dataset(
    X: Any, y: Any = None, features: Sequence[str] | None = None, levels: Mapping[str, Sequence[str]] | None = None
) -> Dataset:
    """`y` holds the answers, or names their column. The features are by default the columns of numbers."""
    if isinstance(X, Dataset):
        if any(each is not None for each in (y, features, levels)):
            raise InputError("This data set has its columns chosen already. To choose others, give its .X instead.")
        return X
    if hasattr(X, "columns") or isinstance(X, Mapping):
        columns = {str(name): _cells(X[name]) for name in getattr(X, "columns", X)}
    else:
        array = as_features(X, gaps_allowed=True)
        columns = dict(zip(default_feature_names(array.shape[1]), array.T, strict=True))
    if isinstance(features, str):
        features = [features]
    features = [] if features is None else list(map(str, features))
    for name in [*features, y] if isinstance(y, str) else features:
        if name not in columns:
            raise InputError(f"There is no column {name!r}. The columns are {', '.join(columns)}.")
    answers, target = _answers(y, columns)
    check_named_once(features, target)
    columns = {name: cells if name in (levels or {}) else _mended(name, cells) for name, cells in columns.items()}
    if len({each.shape for each in (*columns.values(), *([] if answers is None else [answers]))}) > 1:
        raise InputError("The columns of X, and y, must all have one entry for each object.")
    texts = {name: _values(cells) for name, cells in columns.items() if not _is_numeric(cells)}
    texts |= {name: tuple(values) for name, values in (levels or {}).items()}
    varied = [name for name, values in texts.items() if len(values) > MOST_LEVELS]
    numbering = [
        name for name in columns if not features and name not in texts and _numbers_the_rows(name, columns[name])
    ]
    names = tuple(features or (name for name in columns if name not in (*texts, *numbering)))
    if not names or set(names) & set(varied):
        raise InputError(f"The features must be columns of numbers, or named ones of up to {MOST_LEVELS} texts.")
    coded = {name: _coded(name, cells, texts.get(name)) for name, cells in columns.items() if name not in varied}
    return Dataset(
        np.column_stack([coded.pop(name) for name in names]),
        answers,
        names,
        target,
        notes=(
            *(f"Column '{name}' has over {MOST_LEVELS} different texts, and is not kept." for name in varied),
            *(f"Column '{name}' seems to number the rows, so it is not a feature." for name in numbering),
        ),
        levels={name: values for name, values in texts.items() if name not in varied},
        spare=coded,
    )


def as_table(given: Any) -> tuple[Table, dict[str, Array]]:
    """Make a table of a data frame, a dictionary of columns or an array. Its columns also come back as arrays."""
    has_header = hasattr(given, "columns") or isinstance(given, Mapping)
    if has_header:
        columns = {str(name): _listed(given[name]) for name in getattr(given, "columns", given)}
    elif (array := np.asarray(given, dtype=None if isinstance(given, np.ndarray) else object)).ndim == 2:
        columns = {f"column {place}": cells for place, cells in enumerate(array.T, 1)}
    else:
        raise InputError("Give the rows as a file, a data frame, a dictionary of columns or an array of rows.")
    parsed = tuple(_as_column(name, _cells(cells)) for name, cells in columns.items())
    if len(lengths := {len(column.cells) for column in parsed}) != 1:
        raise InputError("There must be some columns, and all must have one entry for each row.")
    return Table(parsed, np.arange(1, lengths.pop() + 1), has_header, reading=Reading(decimal=".")), columns


def _listed(column: Any) -> Array:
    """A lone value stands for a column of one row."""
    return np.atleast_1d(np.array(column, dtype=None if hasattr(column, "dtype") else object))


def _as_column(name: str, cells: Array) -> Column:
    heading = ColumnHeading(name)
    if _is_numeric(cells):
        column = number_column(heading, cells.astype(np.float64))
        # The model may know True and False as text.
        is_boolean = any(isinstance(cell, bool | np.bool_) for cell in cells[~column.gaps][:1])
        return replace(column, cells=list(map(str, cells))) if is_boolean else column
    texts = Cells()
    texts.extend(["" if cell is None else str(cell) for cell in cells])
    context = ReadingContext(name, Reading(decimal="."), lambda share: None)
    return replace(build_table(context, [heading], [texts], np.arange(len(cells))).columns[0], name=name)


def _answers(y: Any, columns: dict[str, Array]) -> tuple[Array | None, str | None]:
    """Return the answers and their name. If they are one of the columns, take it out, so that it is no feature."""
    if y is None:
        return None, None
    if isinstance(y, str):
        return columns.pop(y), y
    if len(getattr(y, "columns", ())) == 1:
        y = y[y.columns[0]]
    answers = _cells(y)
    name = str(getattr(y, "name", None) or "y")
    if name in columns and list(map(str, columns[name])) == list(map(str, answers)):
        del columns[name]
    return answers, unused_name(name, {*columns})


def _numbers_the_rows(name: str, cells: Array) -> bool:
    return bool(ID_NAME.fullmatch(name)) and cells.dtype != object and not (cells % 1).any()


def _mended(name: str, cells: Array) -> Array:
    """As in a file, a mark such as ? among numbers is a gap, and a stray word an error."""
    strays = [cell for cell in cells if isinstance(cell, str)] if cells.dtype == object else []
    if not strays or 2 * len(strays) >= sum(cell is not None for cell in cells):
        return cells
    for stray in (each for each in strays if each.strip().lower() not in GAP_MARKS):
        raise InputError(
            f"Column '{name}' holds numbers, and also the text '{stray:.40}'. Correct it, or make it None."
        )
    return np.array([None if isinstance(cell, str) else cell for cell in cells], dtype=object)


def _cells(column: Any) -> Array:
    """Keep a column of numbers as it is. Turn any other into objects, with None at gaps."""
    cells = np.asarray(column, dtype=object if isinstance(column, list | tuple) else None)
    cells = cells[:, 0] if cells.shape[1:] == (1,) else cells
    if cells.ndim != 1:
        raise InputError(f"A column must have one entry for each object, not the shape {cells.shape}.")
    if cells.dtype.kind in "biuf":
        return cells
    items = (cell if isinstance(cell, str | Real | Decimal) else str(cell) for cell in cells)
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
