"""From a saved experiment and a table of new rows to that table with the model's answers."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from mllab.base.arrays import Array
from mllab.base.errors import InputError
from mllab.evaluation.prediction import Predictions, predictions_for
from mllab.evaluation.run import Run
from mllab.external.method import ExternalMethod, MissingMethod, successor
from mllab.files.experiment_file import SUFFIX, is_experiment, open_workspace
from mllab.files.safe_file import check_writable, refuse_to_overwrite, write_safely
from mllab.files.tables import Columns
from mllab.files.workspace import Source, Workspace
from mllab.model.method import Method
from mllab.tables.amounts import is_amount
from mllab.tables.cells import BETWEEN
from mllab.tables.column import is_number
from mllab.tables.formula_guard import guard
from mllab.tables.new_rows import NewRows, new_rows
from mllab.tables.table import Table

_CELLS_AT_ONCE = 200_000
_MAY_BE_A_FORMULA = re.compile(r"\0(?:['=@\s]|[-+](?![\d.]++\0))")


def open_model(path: Path) -> Workspace:
    if not is_experiment(path):
        raise InputError(f"The model comes first, and is a saved {SUFFIX} file, not {path.name}.")
    return open_workspace(path)


def with_own_method(workspace: Workspace, loaded: Method | None) -> Workspace:
    """A file only names a method of the user's own, so its code must be `loaded`. All else stays as it was saved."""
    saved = workspace.experiment.method
    spec = saved.method_spec if isinstance(saved, ExternalMethod) else None
    if loaded is None:
        if isinstance(spec, MissingMethod):
            raise InputError(
                f"This model uses {spec.name} from {spec.origin}, and opening a file never runs code. "
                "To run that code, give it with --method, or with method= in Python."
            )
        return workspace
    if spec is None or loaded.id != saved.id:
        raise InputError(f"The model was saved with {saved.name}, so it cannot take the code of {loaded.name}.")
    return replace(workspace, experiment=replace(workspace.experiment, method=successor(saved, type(loaded))))


def rows_for(workspace: Workspace, table: Table) -> NewRows:
    source = workspace.source or Source("")
    return new_rows(table, workspace.experiment.points, source.columns, source.units)


def predict_table(workspace: Workspace, table: Table) -> Predictions:
    return predict_rows(workspace, rows_for(workspace, table))


def predict_rows(workspace: Workspace, rows: NewRows) -> Predictions:
    """A run is a pure function of its experiment, so training again gives the very model that was saved."""
    run = Run(workspace.experiment)
    return predictions_for(workspace.experiment, run.model_at_step(), run.classes, rows)


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    refuse_to_overwrite(path, inputs)
    if path.suffix.lower() not in (".csv", ".txt", ""):
        raise InputError(f"Predictions are written as CSV, so {path.name} would be misread. End the name in .csv.")
    check_writable(path)


def predicted_columns(predictions: Predictions) -> Columns:
    return [*predictions.rows.columns.items(), *predictions.added.items()]


def write_predictions(predictions: Predictions, path: Path) -> None:
    write_safely(path, "".join(csv_pieces(predictions)).encode("utf-8-sig", errors="replace"))


def csv_pieces(predictions: Predictions) -> Iterator[str]:
    """Yield the output in runs of whole lines. Unlike `delimited`, this leaves every number as it was written."""
    names, columns = zip(*predicted_columns(predictions), strict=True)
    yield _lines([_for_a_spreadsheet(list(names))])
    size = max(1, _CELLS_AT_ONCE // len(columns))
    for batch in zip(*(_batches(column, size) for column in columns), strict=True):
        yield _lines(zip(*map(_for_a_spreadsheet, batch), strict=True))


def _lines(rows: Iterable[Sequence[str]]) -> str:
    text = StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def _batches(column: Array | Sequence[Any], size: int) -> Iterator[list[str]]:
    if isinstance(column, np.ndarray):
        for start in range(0, len(column), size):
            yield ["" if cell is None or cell != cell else str(cell) for cell in column[start : start + size].tolist()]
    else:
        cells = iter(column)
        yield from iter(lambda: list(islice(cells, size)), [])


def _for_a_spreadsheet(cells: list[str]) -> list[str]:
    """Most columns need no change, and one look at all their cells together shows that."""
    together = BETWEEN + BETWEEN.join(cells) + BETWEEN
    return list(map(cache(_guarded), cells)) if _MAY_BE_A_FORMULA.search(together) else cells


def _guarded(cell: str) -> str:
    guarded = guard(cell)
    return cell if guarded == cell or is_number(cell) or _is_plain_amount(cell) else guarded


def _is_plain_amount(cell: str) -> bool:
    """A spreadsheet reads -5% and -$3 as numbers, but would take -5 mm for a formula."""
    return is_amount(cell) and not any(map(str.isalpha, cell))
