"""Giving a table's columns other roles, with every edit of the points kept."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Array, Bools, Floats
from mllab.base.errors import InputError
from mllab.data.feature_search import FeatureSearch
from mllab.data.labels import (
    MOST_CLASSES,
    UNLABELLED,
    are_classes,
    are_years,
    as_numbers,
    encode,
    encode_classes,
    unused_name,
)
from mllab.data.points import Points
from mllab.data.preparation import Preparation
from mllab.data.projection import Projection
from mllab.data.recodings import Components, Fill, typical_row
from mllab.data.scaling import Scaler


def columns_of(points: Points) -> dict[str, Floats]:
    """Return the features and then the spare columns, by name."""
    return dict(zip(points.feature_names, points.X.T, strict=True)) | dict(points.spare)


def numeric_columns(points: Points) -> list[str]:
    return [name for name in (*points.feature_names, *points.spare) if name not in points.levels]


def unused_columns(points: Points) -> list[str]:
    """List the spare columns that the model could learn from as well. Those that are mostly gaps are not among them."""
    return [name for name, column in points.spare.items() if 2 * np.isnan(column).sum() <= len(column)]


def with_every_column(points: Points, seed: int) -> Points:
    """Make the unused columns features too. The canvas keeps its axes."""
    if not (unused := unused_columns(points)):
        return points
    widened = with_features(points, [*points.feature_names, *unused], seed)
    return replace(widened, projection=Projection(points.projection.axes))


def with_features(points: Points, names: Sequence[str], seed: int) -> Points:
    """Make the named columns the features. The split stays, unless other rows now have gaps."""
    columns = columns_of(points)
    X = np.column_stack([columns.pop(name) for name in names])
    changed = replace(points, X=X, feature_names=tuple(names), spare=columns, projection=Projection())
    return changed if np.array_equal(changed.complete, points.complete) else changed.dealt(seed)


def showing(points: Points, axes: Sequence[str], seed: int) -> Points:
    """Put the named columns on the canvas's axes.

    With up to two features, they become the features. A wider model keeps its own, and is seen from another side.
    """
    if len(points.feature_names) <= 2 or len(axes) < 2:
        return with_features(points, axes, seed)
    if missing := [name for name in axes if name not in points.feature_names]:
        points = with_features(points, [*points.feature_names, *missing], seed)
    across, up = map(points.feature_names.index, axes)
    return replace(points, projection=Projection((across, up)))


def on_principal_plane(points: Points, training: Bools, preparation: Preparation) -> Points:
    """Project the points on the PCA plane of the training rows' numeric features, scaled as the model's are."""
    if len(points.feature_names) - len(points.coded) < 2 or not training.any():
        raise InputError("The PCA plane needs training rows with at least two numeric features.")
    X = Fill(typical_row(points.X[training], points.coded))(points.X[training])
    numeric = np.delete(np.arange(X.shape[1]), points.coded)
    found = Components.of(X[:, numeric], preparation.proportions(X[:, numeric]), 2)
    origin = X.mean(axis=0)
    unit = np.ones(X.shape[1])
    directions = np.zeros((2, X.shape[1]))
    unit[numeric] = found.scaler.unit
    directions[:, numeric] = found.directions
    return replace(
        points, projection=points.projection.along(Components(Scaler(origin, unit), directions, found.shares))
    )


def best_pair(points: Points, training: Bools) -> list[str]:
    names = numeric_columns(points)
    columns = columns_of(points)
    if len(names) < 2 or training.sum() < 4:
        raise InputError("Choosing a pair needs two numeric columns, and some labelled training rows.")
    X = np.column_stack([columns[name][training] for name in names])
    y = points.y[training]
    filled = Fill(typical_row(X, []))(X)
    targets = np.eye(len(points.classes))[y] if points.classes else y[:, None]
    return [names[j] for j in FeatureSearch(filled, targets).best_pair()]


def likely_target(points: Points, classify: bool) -> str | None:
    """Choose a target for another task: the former one, or else the last column that suits. Text comes first."""
    pool = _without_target(points)
    former = points.former_target
    known = {name: column[~np.isnan(column)] for name, column in columns_of(pool).items()}
    if classify:
        if former in pool.levels or (former in known and are_classes(known[former], named_so=True)):
            return former
        varied = [name for name, values in known.items() if np.any(values != values[:1])]
        classes = [name for name in varied if name in pool.levels or are_classes(known[name])]
        return max(reversed(classes), key=lambda name: (name in pool.levels, not are_years(known[name])), default=None)
    labels = points.target_name if points.classes else ""
    if not points.supervised and former in known and are_classes(known[former]):
        labels = former
    numeric = [name for name in numeric_columns(pool) if name != labels and len(known) > 1]
    return max(reversed(numeric), key=lambda name: (name == former, not are_years(known[name])), default=None)


def without_answers(points: Points, seed: int) -> Points:
    """The target becomes a spare column; or, if it was an axis of the canvas, the second feature."""
    if not points.supervised:
        return points
    pool = _without_target(points)
    former = next((name for name in pool.spare if name not in points.spare), "")
    bare = replace(pool, y=np.full(len(points), np.nan), classes=(), target_name="", former_target=former)
    if points.is_curve and former:
        bare = with_features(bare, [*bare.feature_names, former], seed)
    return bare.dealt(seed)


def with_spare_answers(points: Points, name: str, answers: Array) -> Points:
    """Keep answers that the task has no use for as a spare column, unless they are text of too many values."""
    name = unused_name(name, set(columns_of(points)))
    cells = answers.tolist()
    if not any(isinstance(cell, str) for cell in cells):
        column = as_numbers(answers, "y", gaps_allowed=True)
        return replace(points, spare={**points.spare, name: column}, former_target=name)
    if len(set(cells)) > MOST_CLASSES:
        return points
    y, classes = encode(answers)
    spare = {name: np.where(y == UNLABELLED, np.nan, y)}
    levels = {name: tuple(map(str, classes))}
    return replace(points, spare={**points.spare, **spare}, levels={**points.levels, **levels}, former_target=name)


def with_target(points: Points, name: str | None, classify: bool, seed: int) -> Points:
    """Make the named column the target, and the old target a spare column. With no name, no point has an answer."""
    pool = _without_target(points)
    columns = columns_of(pool)
    levels = dict(pool.levels)
    column = columns.pop(name) if name else np.full(len(points), np.nan)
    texts = levels.pop(name or "", None)
    if texts and not classify:
        raise InputError(f"Column '{name}' holds text, and regression needs numbers.")
    features = [each for each in points.feature_names if each != name]
    back_to_curve = not classify and name == points.former_target and name in points.feature_names
    same_task = classify == bool(points.classes)
    fewest = 2
    if same_task:
        fewest = min(len(points.feature_names), 1 if back_to_curve else 2)
    if len(features) < fewest:
        # Another column takes the place of the feature that became the target.
        others = [each for each in reversed(columns) if each not in features and each not in levels]
        features += [each for each in others if each != points.target_name or not points.classes][:1]
    if len(points.feature_names) > 2 and not points.classes and points.target_name in columns:
        # A wide model gets back the column that served as a regression's target.
        features += [points.target_name]
    if not features:
        raise InputError("There would be no feature left. Choose another target.")
    y, classes = _classes(column, texts) if classify else (column, ())
    X = np.column_stack([columns.pop(each) for each in features])
    target = name or unused_name("y", {*features, *columns})
    projection = points.projection if tuple(features) == points.feature_names else Projection()
    # The way back to the task that is left leads to its target again.
    former = points.target_name if not same_task and points.target_name in (*features, *columns) else ""
    changed = Points(X, y, points.tickets, classes, tuple(features), target, levels, columns, projection, former)
    return changed.dealt(seed)


def _classes(column: Floats, texts: tuple[str, ...] | None) -> tuple[Array, tuple[str | int | float, ...]]:
    known = ~np.isnan(column)
    values = column[known]
    are_whole = not (values % 1).any() and not (np.abs(values) > 2**53).any()
    if are_whole:
        values = values.astype(int)
    y = np.full(len(column), UNLABELLED)
    if texts:
        y[known] = values
        return y, texts
    y[known], classes = encode_classes(values)
    return y, classes or ("A", "B")


def _without_target(points: Points) -> Points:
    """Copy the target into the spare columns, so that it can be given another role."""
    name = unused_name(points.target_name, {*points.feature_names, *points.spare})
    levels = dict(points.levels)
    if not points.labelled.any():
        return points
    column = points.y.astype(np.float64)
    if any(isinstance(label, str | bool) for label in points.classes):
        levels[name] = tuple(map(str, points.classes))
    elif points.classes:
        column = np.array(points.classes, dtype=np.float64)[points.y]
    return replace(points, levels=levels, spare={**points.spare, name: np.where(points.labelled, column, np.nan)})
