"""Reading a test table as the training table was read: the same columns, with text coded in the same way."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress

import numpy as np

from mllab.base.arrays import Ints
from mllab.base.errors import InputError
from mllab.data.dataset import Dataset
from mllab.data.labels import Label, encode
from mllab.data.points import Points
from mllab.tables.coding import Coded, as_it_is, as_numbers, as_text, assemble, listed, looked_up
from mllab.tables.column import Column
from mllab.tables.columns import MOST_LEVELS, find_column
from mllab.tables.formats.libsvm import with_features
from mllab.tables.spellings import as_known
from mllab.tables.table import Table


def matching_columns(table: Table, points: Points, names: Sequence[str] = (), units: Mapping[str, str] = {}) -> Dataset:
    """Take the columns that the `points` have. `names` and `units` are those of the table that they came from.

    Columns go by name, or by place where either table has no header. Rows with gaps are kept.
    """
    by_place = bool(names) and not (table.has_header and any(n != f"column {at}" for at, n in enumerate(names, 1)))
    if by_place and len(names) != len(table.names):
        raise InputError(f"One table has {len(names)} columns and the other {len(table.names)}. Give both a header.")
    if table.reading.format == "libsvm":
        table = with_features(table, [*points.feature_names, *points.spare])

    def column_named(name: str) -> Column:
        column = find_column(table, names.index(name) + 1 if by_place and name in names else name)
        if column.unit and units.get(name, column.unit) != column.unit:
            raise InputError(f"Column '{name}' is in {column.unit}, but in training it is in {units[name]}.")
        return replace(column, name=name)

    def coded(name: str) -> Coded:
        column = column_named(name)
        return _by_levels(column, points.levels[name]) if name in points.levels else as_numbers(table, column)

    features = [coded(name) for name in points.feature_names]
    target = _answers(table, column_named(points.target_name), points) if points.supervised else None
    spare = []
    for name in points.spare:
        # A column that nobody chose never blocks.
        with suppress(InputError):
            spare.append(coded(name))
    data = assemble(table, features, target, spare, regress=not points.classes, keep_gaps=True)
    if lacking := [f"'{name}'" for name in points.spare if name not in data.spare]:
        note = f"These columns are missing or unreadable, so its rows have gaps there: {listed(lacking)}"
        return replace(data, notes=(*data.notes, note))
    return data


def _answers(table: Table, column: Column, points: Points) -> Coded:
    if not points.classes:
        return as_numbers(table, column)
    has_text_labels = any(isinstance(label, str) for label in points.classes)
    return as_text(column) if has_text_labels else as_it_is(table, column)


def _by_levels(column: Column, levels: Sequence[str]) -> Coded:
    """Values that the training table lacks are numbered after its own."""
    spellings = as_known(set(compress(column.cells, (~column.gaps).tolist())), levels)
    unseen = sorted({str(value) for value in spellings.values()} - set(levels))
    if len(levels) + len(unseen) > MOST_LEVELS:
        raise InputError(f"With its values, column '{column.name}' has over {MOST_LEVELS} different ones.")
    places = {level: place for place, level in enumerate((*levels, *unseen))}
    values = looked_up(column, {str(cell): places[str(value)] for cell, value in spellings.items()})
    note = f"No training row has these values of '{column.name}': {listed([f'{value!r:.60}' for value in unseen])}"
    return Coded(column.name, values, tuple(places), (note,) if unseen else ())


def joined(points: Points, test: Dataset) -> Points:
    """Join the training points and the test rows, with tickets that keep each on its side at any held-out share."""
    count = len(test.X)
    answers = np.full(count, np.nan) if test.y is None else test.y
    classes = points.classes
    if classes:
        answers, classes = _as_classes(answers.tolist(), points)
    training = replace(points, tickets=np.ones(len(points)), classes=classes, levels={**points.levels, **test.levels})
    both = training.extended(test.X, answers, np.zeros(count))
    spare = {name: np.concatenate([points.spare[name], column]) for name, column in test.spare.items()}
    return replace(both, spare={**both.spare, **spare})


def _as_classes(labels: list[Label], points: Points) -> tuple[Ints, tuple[Label, ...]]:
    spellings = as_known({label for label in labels if label is not None and label == label}, points.classes)
    if spellings and not set(spellings.values()) & set(points.classes):
        theirs = listed(sorted(f"'{label}'" for label in spellings))
        ours = listed([f"'{label}'" for label in points.classes])
        raise InputError(f"None of its labels occurs in training. It has {theirs} The training table has {ours}")
    return encode(np.array([spellings.get(label) for label in labels], dtype=object), points.classes)
