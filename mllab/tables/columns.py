"""From a table to a data set: the features and the target that were named, and guesses for the rest."""

import os
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from mllab.base.errors import InputError
from mllab.base.tasks import CLASSIFY, EVERY_TASK, REGRESS, SUPERVISED
from mllab.data.dataset import Dataset, Rival
from mllab.tables.coding import Coded, as_it_is, as_labels, as_numbers, assemble
from mllab.tables.column import GAP_MARKS, Column
from mllab.tables.column_kinds import counts_the_rows, distinct_values, holds_classes
from mllab.tables.column_roles import Roles, Target
from mllab.tables.reading import Reading
from mllab.tables.table import Table, read_table

MOST_LEVELS = 100
MOST_CELLS_WITH_SPARE = 5_000_000
MOST_RIVALS = 2


def load(
    path: str | os.PathLike[str],
    features: Sequence[str | int] | None = None,
    target: str | int | None = None,
    *,
    keep_gaps: bool = False,
    task: str = "",
    **reading: Any,
) -> Dataset:
    """Read a table. Columns go by name or by number from 1. Those not given are guessed, and so is the `task`.

    `reading` may give the format, encoding, separator, decimal, header_row, first_row and sheet.
    """
    if task and task not in EVERY_TASK:
        raise InputError(f"There is no task {task!r}. Choose one of {', '.join(EVERY_TASK)}.")
    table = read_table(path, reading_from(reading))
    return choose_columns(table, features, target, tasks=(task,) if task else (), keep_gaps=keep_gaps)


def reading_from(given: dict[str, Any]) -> Reading:
    options = [option.name for option in fields(Reading)]
    if unknown := sorted(given.keys() - set(options)):
        raise InputError(f"There is no option '{unknown[0]}'. Those for reading are {', '.join(options)}.")
    return Reading(**given)


def choose_columns(
    table: Table,
    features: Sequence[str | int] | None = None,
    target: str | int | None = None,
    *,
    tasks: Sequence[str] = (),
    most_features: int | None = None,
    keep_gaps: bool = False,
    keep_spare: bool = False,
) -> Dataset:
    """Take the given columns, and guess the rest together with one of the `tasks`.

    With no `tasks`, nothing says that the table has answers, so one of measurements alone gets no target.
    In a task without answers, the column that is or would be the labels is merely kept out of the features.
    """
    roles = Roles(table)
    keys = [features] if isinstance(features, str | int) else features
    inputs = [] if keys is None else [find_column(table, key) for key in keys]
    supervised = not tasks or tasks[0] in SUPERVISED
    if target is not None:
        column = find_column(table, target)
        targets = [Target(column, roles.task_of(column, tasks or SUPERVISED))]
    elif not supervised:
        targets = _labels_to_pass_over(roles, inputs)
    else:
        targets = roles.targets(tasks or SUPERVISED, inputs)
        if not tasks and not any(each.task == CLASSIFY or roles.is_named(each) for each in targets):
            targets = []

    notes: list[str] = []
    if features is None:
        inputs, notes = roles.features(targets[0].column if targets else None, most_features)
        if targets and not supervised and target is None and targets[0].column.values is not None:
            notes.append(f"Column '{targets[0].column.name}' looks like labels, so it is not a feature.")
    if not inputs:
        raise _no_features(targets)

    chosen = targets[0] if targets and supervised else None
    rivals = tuple(Rival(each.column.name, each.task) for each in targets[1 : 1 + MOST_RIVALS] if chosen)
    spare = []
    if keep_spare and len(table.lines) * len(table.columns) <= MOST_CELLS_WITH_SPARE:
        spare = _spare(table, roles, [*inputs, chosen.column] if chosen else inputs)
    elif keep_spare and len(table.columns) > len(inputs) + bool(chosen):
        notes.append(f"The table has over {MOST_CELLS_WITH_SPARE:,} cells, so only the chosen columns are kept.")
    task = chosen.task if chosen else next(iter(tasks), "")
    coded = [_as_feature(table, column) for column in inputs]
    data = assemble(table, coded, _as_target(table, chosen), spare, regress=task == REGRESS, keep_gaps=keep_gaps)
    notes = [*data.notes, *notes, *_note_on_rivals(data.target_name, rivals)]
    return replace(data, notes=tuple(notes), task=task, task_is_guessed=len(tasks) != 1, rivals=rivals)


def find_column(table: Table, key: str | int) -> Column:
    loose = " ".join(str(key).split()).casefold()
    if isinstance(key, str):
        matches = [column for column in table.columns if column.name == key]
        matches = matches or [column for column in table.columns if column.name.casefold() == loose]
        if len(matches) > 1:
            raise InputError(f"'{key}' may be '{matches[0].name}' or '{matches[1].name}'. Give the exact name.")
        if matches:
            return matches[0]
    if loose.isdecimal() and 1 <= int(loose) <= len(table.columns):
        return table.columns[int(loose) - 1]
    listing = ", ".join(f"{number} '{name}'" for number, name in enumerate(table.names, 1))
    raise InputError(f"There is no column '{key}'. The columns are: {listing}.")


def _labels_to_pass_over(roles: Roles, inputs: list[Column]) -> list[Target]:
    """Whole numbers are taken for labels only if two features remain without them."""
    labels = [each for each in roles.targets(SUPERVISED, inputs) if each.task == CLASSIFY][:1]
    return [each for each in labels if len(roles.features(each.column, None).columns) >= 2]


def _as_feature(table: Table, column: Column) -> Coded:
    coded = as_it_is(table, column)
    if len(coded.levels) > MOST_LEVELS:
        raise InputError(
            f"Column '{column.name}' is text with {len(coded.levels):,} different values, such as "
            f"'{coded.levels[0]:.60}'. A feature may have at most {MOST_LEVELS}: choose another column."
        )
    return coded


def _as_target(table: Table, target: Target | None) -> Coded | None:
    if target is None:
        return None
    return as_numbers(table, target.column) if target.task == REGRESS else as_labels(table, target.column)


def _spare(table: Table, roles: Roles, taken: list[Column]) -> list[Coded]:
    """These are the other columns that could be given a role later."""
    others = (column for column in table.columns if column not in taken and column not in roles.bookkeeping)
    usable = (column for column in others if _may_be_spare(column) and not counts_the_rows(table, column))
    coded = (
        as_labels(table, column) if holds_classes(column) and not column.unit else as_it_is(table, column)
        for column in usable
    )
    return [column for column in coded if len(column.levels) <= MOST_LEVELS]


def _may_be_spare(column: Column) -> bool:
    if column.values is not None:
        return not column.fault
    # Coding a million names only to turn them down would be slow. The count includes the marks for gaps.
    return not column.gaps.all() and distinct_values(column) <= MOST_LEVELS + len(GAP_MARKS)


def _note_on_rivals(target: str | None, rivals: Sequence[Rival]) -> list[str]:
    names = " or ".join(f"'{rival.name}'" for rival in rivals)
    return [f"Guessed '{target}' as the target; it could also be {names}."] if rivals else []


def _no_features(targets: list[Target]) -> InputError:
    besides = f" besides the target, '{targets[0].column.name}'" if targets else ""
    return InputError(
        f"There are no features: the table has no column of numbers{besides}, nor one of text whose values repeat. "
        "Check the separator, or name the features."
    )
