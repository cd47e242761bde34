"""The points as the cells of a table, to read and to type into."""

import math
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.data.labels import LARGEST_VALUE, MOST_CLASSES, UNLABELLED, Label, folded
from mllab.data.points import Points
from mllab.tables.cells import number_text
from mllab.tables.column import GAP_MARKS, is_number
from mllab.tables.typed_numbers import typed_number


def column_names(points: Points) -> list[str]:
    target = [points.target_name] if points.supervised else []
    return [*points.feature_names, *target, *points.spare]


def cell_text(points: Points, row: int, name: str, digits: int = 17) -> str:
    """Write one cell as text. A gap is empty. With all its digits, a number is in its shortest exact form."""
    if name in points.spare:
        value = float(points.spare[name][row])
    elif name in points.feature_names:
        value = float(points.X[row, points.feature_names.index(name)])
    elif points.classes:
        return str(points.classes[points.y[row]]) if points.y[row] != UNLABELLED else ""
    else:
        value = float(points.y[row])
    if name in points.levels and not math.isnan(value):
        return points.levels[name][int(value)]
    return number_text(float(f"{value:.{digits}g}"))


def sort_keys(points: Points, name: str) -> Floats:
    """Give numbers that sort as the column should: numbers by size, and text by the alphabet. A gap is NaN."""
    if name in points.spare:
        column = points.spare[name]
    elif name in points.feature_names:
        column = points.X[:, points.feature_names.index(name)]
    else:
        return _label_keys(points.classes)[points.y] if points.classes else points.y
    if name in points.levels:
        return _label_keys(points.levels[name])[np.nan_to_num(column, nan=UNLABELLED).astype(np.int64)]
    return column


def _label_keys(labels: tuple[Label, ...]) -> Floats:
    """The last key is a gap's, where `UNLABELLED` finds it."""
    if not any(isinstance(label, str) for label in labels):
        return np.array([*labels, np.nan], dtype=np.float64)
    alphabet = sorted(range(len(labels)), key=lambda k: str(labels[k]).casefold())
    return np.append(np.argsort(alphabet), np.nan)


def with_cell(points: Points, row: int, name: str, text: str) -> Points:
    """Set one cell. An empty text makes a gap. A new label makes a new class, or a new value of a text column."""
    text = text.strip()
    if name in points.levels:
        code, values = _place_among(text, points.levels[name])
        points = replace(points, levels={**points.levels, name: tuple(map(str, values))})
        value = math.nan if code == UNLABELLED else code
    elif points.classes and name not in (*points.feature_names, *points.spare):
        value, classes = _place_among(text, points.classes)
        points = replace(points, classes=classes)
    else:
        value = _number(text)
    X = points.X
    y = points.y
    spare = dict(points.spare)
    if name in spare:
        spare[name] = spare[name].copy()
        spare[name][row] = value
    elif name in points.feature_names:
        X = X.copy()
        X[row, points.feature_names.index(name)] = value
    else:
        y = y.copy()
        y[row] = value
    return replace(points, X=X, y=y, spare=spare)


def _place_among(text: str, labels: tuple[Label, ...]) -> tuple[int, tuple[Label, ...]]:
    spellings = [folded(label) for label in labels]
    if folded(text) in spellings:
        return spellings.index(folded(text)), labels
    if text.lower() in GAP_MARKS:
        return UNLABELLED, labels
    label: Label = text
    if is_number(text) and not any(isinstance(each, str) for each in labels):
        label = _number(text)
        label = int(label) if label.is_integer() and abs(label) < 2**53 else label
    if label not in labels and len(labels) >= MOST_CLASSES:
        raise InputError(f"A column may have up to {MOST_CLASSES} different labels.")
    labels = labels if label in labels else (*labels, label)
    return labels.index(label), labels


def _number(text: str) -> float:
    value = math.nan if text.lower() in GAP_MARKS else typed_number(text)
    if value is None or abs(value) > LARGEST_VALUE:
        raise InputError(f"'{text:.40}' is not a number of a usable size. Leave the cell empty for a gap.")
    return value
