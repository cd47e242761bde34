"""Points, predictions and a panel's numbers as delimited text that a spreadsheet reads as it is meant."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.data.column_edits import columns_of
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.run import Run
from mllab.figures.figure import Figure, Listing
from mllab.figures.marks import Area, Dots, Line, Text
from mllab.model.model import Model
from mllab.model.partition import NOISE
from mllab.model.unsupervised import Clustering, Density, Reduction
from mllab.tables.column import ColumnHeading
from mllab.tables.formula_guard import guard
from mllab.tables.table_building import uniquely_named

Columns = Sequence[tuple[str, Array | Sequence[object]]]
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def delimited(columns: Columns, separator: str = ",") -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\r\n" if separator == "," else "\n")
    writer.writerow(_as_text(heading.name) for heading in uniquely_named(ColumnHeading(name) for name, _ in columns))
    writer.writerows(zip(*(_cells(column) for _, column in columns), strict=True))
    return text.getvalue()


def _cells(column: Array | Sequence[object]) -> Iterable[object]:
    cells = column.tolist() if isinstance(column, np.ndarray) else column
    texts: dict[object, object] = {cell: _as_text(cell) for cell in set(cells) if isinstance(cell, str)}
    return (texts.get(cell, cell) if cell == cell else None for cell in cells)


def _as_text(cell: str) -> str:
    """A leading sign would make a formula of the text, so an apostrophe goes before it."""
    if _NUMBER.fullmatch(plain := cell.replace("−", "-")):
        return plain
    return guard(cell)


def _named(codes: Array, names: Sequence[object]) -> Array:
    """Replace each code with its name. A gap, and the number −1, become None."""
    return np.array([*names, None], dtype=object)[np.nan_to_num(codes, nan=-1).astype(np.int64)]


def point_columns(experiment: Experiment) -> Columns:
    """List every column in the user's units, the target, and each row's part in the split."""
    points = experiment.points
    columns = [
        (name, _named(values, points.levels[name]) if name in points.levels else values)
        for name, values in columns_of(points).items()
    ]
    if points.supervised:
        columns.append((points.target_name, _named(points.y, points.classes) if points.classes else points.y))
    return [*columns, ("part", experiment.parts)]


def prediction_columns(experiment: Experiment) -> Columns:
    """List the points with the model's answer, margin, loss and scores. A row left out for a gap has none."""
    run = Run(experiment)
    points = experiment.points
    model = run.model_at_step()
    answered = experiment.answerable
    result = run.assess(model, experiment.threshold)
    answers = np.where(answered, result.answers, np.nan)
    scores = np.where(answered[:, None], result.scores, np.nan).T
    if not points.supervised:
        return [*point_columns(experiment), *_findings(model, answers, scores), ("loss", result.losses)]
    return [
        *point_columns(experiment),
        ("prediction", _named(answers, points.classes) if points.classes else answers),
        ("margin" if points.classes else "residual", result.margins),
        ("loss", result.losses),
        *((f"score of {name}", column) for name, column in zip(run.sample.classes, scores, strict=False)),
    ]


def _findings(model: Model, answers: Floats, scores: Floats) -> Columns:
    """List what a model found in a task without answers. `scores` has a column for each object."""
    if isinstance(model, Clustering):
        return [("cluster", _named(answers - NOISE, range(NOISE, model.clusters)))]
    if not isinstance(model, Reduction):
        return [("log density" if isinstance(model, Density) and model.has_density else "score", answers)]
    sample = model.sample
    code = [(f"code {j}", column) for j, column in enumerate(scores, 1)]
    decoded = sample.scaler.undo(model.decode(np.nan_to_num(scores.T)))
    decoded = np.where(np.isnan(answers)[:, None], np.nan, decoded)
    return code + [(f"{name} reconstructed", each) for name, each in zip(sample.feature_names, decoded.T, strict=True)]


def figure_columns(content: Figure | Listing) -> Columns:
    """With a ghost on view, a first column says which model each row is of."""
    if isinstance(content, Figure) and content.numbers and content.pinned_numbers:
        return _stacked({"present": content.numbers, "pinned": content.pinned_numbers})
    columns = _own_columns(content)
    if content.is_pinned and columns:
        return [("model", ["pinned"] * len(columns[0][1])), *columns]
    return columns


def _stacked(tables: Mapping[str, Mapping[str, Array]]) -> Columns:
    """Put one model's rows under the other's. A column that only one of them has is empty for the other."""
    models: list[object] = []
    columns: dict[str, list[object]] = {name: [] for table in tables.values() for name in table}
    for model, table in tables.items():
        rows = len(next(iter(table.values())))
        models += [model] * rows
        for name, cells in columns.items():
            cells += np.asarray(table[name]).tolist() if name in table else [None] * rows
    return [("model", models), *columns.items()]


def _own_columns(content: Figure | Listing) -> Columns:
    if isinstance(content, Listing):
        return [(name, [row[place] for row in content.rows]) for place, name in enumerate(content.header)]
    return list((content.numbers or _marks_as_drawn(content)).items())


def _marks_as_drawn(figure: Figure) -> Mapping[str, Array]:
    names = {ink: name for name, ink in figure.legend}
    rows = [
        (number, type(mark).__name__.lower(), mark.text if isinstance(mark, Text) else names.get(mark.ink, ""), x, y)
        for number, mark in enumerate(figure.marks, 1)
        if isinstance(mark, Line | Area | Dots | Text)
        for x, y in mark.points.tolist()
        if x == x
    ]
    header = "mark", "kind", "name", figure.x_label or "x", figure.y_label or "y"
    return dict(zip(header, np.array(rows, dtype=object).reshape(-1, 5).T, strict=True))
