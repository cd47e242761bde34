"""Guessing the target with its task, and then the features."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.tables.column import Column
from mllab.tables.column_kinds import (
    counts_the_rows,
    distinct_values,
    exported_results,
    has_class_name,
    holds_classes,
    is_id,
    is_long_code,
    is_mixed_code,
    is_mostly_gaps,
    is_split_flag,
    tells_when,
    varies,
)
from mllab.tables.table import Table

_PLAIN_NAME = re.compile(
    r"(?i)(.*[\W_])?target|y|outcome|response|diagnosis|survived|churn|cultivar|variety|variété|class?e|klass?[ae]|класс"
)
_LIKELY_NAME = re.compile(
    r"(?i)y\d+|category|cluster|group|kind|quality|result|type"
    r"|(.*[\W_])?(charges|cost|mpg|pay|price|salary|sales|score|value|yield)"
)


class Target(NamedTuple):
    column: Column
    task: str


class Features(NamedTuple):
    columns: list[Column]
    notes: list[str]
    """The notes tell of the columns of numbers that were passed over."""


class Roles:
    """This guesses the roles of one table's columns."""

    def __init__(self, table: Table) -> None:
        self._table = table

    @cached_property
    def bookkeeping(self) -> dict[Column, str]:
        """These columns say nothing about the objects. Each has the reason, unless its name makes that plain."""
        table = self._table
        reasons = dict.fromkeys(exported_results(table), "a model's results, from an export")
        for column in table.columns:
            if is_id(table, column):
                reasons[column] = ""
            elif is_split_flag(column):
                reasons[column] = "a split into training and test rows"
            elif is_long_code(table, column) or is_mixed_code(column):
                reasons[column] = "codes rather than measurements"
        return reasons

    @cached_property
    def _of_objects(self) -> list[Column]:
        """These are the columns that may get a role without being named."""
        columns = (column for column in self._table.columns if column.role != "ignored" and not column.gaps.all())
        return [column for column in columns if column not in self.bookkeeping]

    def targets(self, tasks: Sequence[str], features: Sequence[Column] = ()) -> list[Target]:
        """List the likeliest target for one of the `tasks`, and after it any rival that is about as likely."""
        columns = [column for column in self._of_objects if column not in features]
        # Where the column that is meant for the answers is blank, no other takes its place.
        blank = [Target(column, CLASSIFY) for column in self._table.columns if column.gaps.all()]
        if any(map(self.is_plainly_named, blank)) or (not features and len(columns) < 2):
            return []
        possible = [Target(column, task) for column in columns if (task := self._task_if_target(column))]
        suited = [Target(column, task if task in tasks else REGRESS) for column, task in possible]
        suited = [each for each in suited if each.task in tasks and self._suits(each)]
        unsuited = (each for each in possible if each.task not in tasks)
        # A table that declares a continuous target has no classes.
        if not suited or any(each.column.role == "target" and each.task == REGRESS for each in unsuited):
            return []
        best = max(reversed(suited), key=lambda each: self._claim(each, suited))
        return [best, *self._rivals(best, possible, tasks)]

    def task_of(self, column: Column, tasks: Sequence[str]) -> str:
        """The target's values choose among the `tasks`."""
        task = CLASSIFY if column.values is None or holds_classes(column) else REGRESS
        return task if task in tasks else tasks[0]

    def _task_if_target(self, column: Column) -> str | None:
        """None stands for a column that nobody would mean as the target: names, dates, a constant, or mostly gaps."""
        task = CLASSIFY if holds_classes(column) else REGRESS
        if task == REGRESS and column.values is None:
            return None
        if self.is_plainly_named(Target(column, task)):
            return task
        # A file of one class, such as a test file, has its label last.
        informative = varies(column) or (column is self._table.columns[-1] and not self._table.has_header)
        if not informative or tells_when(column) or is_mostly_gaps(column) or counts_the_rows(self._table, column):
            return None
        return task

    def _suits(self, target: Target) -> bool:
        return target.task == CLASSIFY or target.column.values is not None

    def is_plainly_named(self, target: Target) -> bool:
        column = target.column
        if column.role == "target":
            return True
        if has_class_name(column):
            return target.task == CLASSIFY or not holds_classes(column)
        # In x, y, z the y is a coordinate; in y, x it is the response.
        earlier = self._table.names[: self._table.columns.index(column)]
        is_coordinate = column.name.lower() == "y" and "x" in map(str.lower, earlier)
        return bool(_PLAIN_NAME.fullmatch(column.name)) and not is_coordinate

    def is_named(self, target: Target) -> bool:
        """Tell whether the column's name is at least a hint that it holds the answers."""
        return self.is_plainly_named(target) or bool(_LIKELY_NAME.fullmatch(target.column.name))

    def _claim(self, target: Target, among: list[Target]) -> tuple[bool, ...]:
        """The claim is larger for the likelier target. Of equal claims, the last column's wins."""
        is_last = target is among[-1]
        is_first = target.column is self._of_objects[0]
        # Files without a header, such as those of the UCI repository, often start with the class.
        leads = is_first and (self.is_named(target) or (target.task == CLASSIFY and not self._table.has_header))
        return (
            target.column.role == "target",
            self.is_plainly_named(target),
            is_last and (target.task == CLASSIFY or self.is_named(target)),
            leads,
        )

    def _rivals(self, best: Target, possible: list[Target], tasks: Sequence[str]) -> list[Target]:
        """Rivals are the last column, those named like a target, and classes that come first or beside values."""
        others = [each for each in possible if each.column is not best.column]
        if self.is_plainly_named(best):
            # In the middle of a table, a name such as `class` may be that of a ticket.
            in_the_middle = best.column.role is None and best.column is not self._of_objects[0]
            last_classes = [each for each in others if each is possible[-1] and each.task == CLASSIFY and in_the_middle]
            return list(dict.fromkeys([*filter(self.is_plainly_named, others), *last_classes]))
        classes = [each for each in others if each.task == CLASSIFY and CLASSIFY in tasks]
        rivals = [each for each in reversed(others) if each is possible[-1] or self.is_named(each)]
        rivals += [each for each in classes if each.column is self._of_objects[0]]
        if best.task == REGRESS and classes:
            rivals.append(max(reversed(classes), key=lambda each: each.column.values is None))
        return list(dict.fromkeys(rivals))

    def features(self, target: Column | None, most: int | None) -> Features:
        """Take the columns of numbers besides the `target`. Past the `most`, constant ones go first."""
        free = [column for column in self._of_objects if column is not target and column.role is None]
        reasons = {column: reason for column, reason in self.bookkeeping.items() if column is not target}
        numeric = [column for column in free if column.values is not None]
        reasons |= {column: "mostly gaps" for column in numeric if is_mostly_gaps(column)}
        reasons |= {column: "the target in other words" for column in numeric if self._restates(column, target)}
        counters = [column for column in numeric if counts_the_rows(self._table, column)]
        dates = [column for column in numeric if column.is_time or column.name.lower() == "date"]
        measured = [column for column in numeric if column not in (*reasons, *counters, *dates)]
        sound = [column for column in measured if not column.fault]
        # A slip in a column that the picture needs is better corrected than passed over.
        chosen = sound if len(sound) >= 2 else measured
        texts = (column for column in free if column.values is None and not is_mostly_gaps(column))
        chosen = chosen or dates or [column for column in texts if holds_classes(column) and varies(column)] or counters

        reasons |= dict.fromkeys(counters, "a count of the rows") | dict.fromkeys(dates, "dates or times")
        reasons |= {column: self._fault(column) for column in measured if column.fault}
        passed_over = {column: reason for column, reason in reasons.items() if reason and column not in chosen}
        shown = set(sorted(chosen, key=lambda column: not varies(column))[:most]) if most else set(chosen)
        return Features([column for column in chosen if column in shown], _notes_on(passed_over))

    def _restates(self, column: Column, target: Column | None) -> bool:
        """A column `target` with a number for each value of `species` would give the answer away."""
        if target is None or not self.is_plainly_named(Target(column, CLASSIFY)) or not holds_classes(column):
            return False
        pairs = set(zip(column.cells, target.cells, strict=True))
        return len(pairs) == distinct_values(column) == distinct_values(target)

    def _fault(self, column: Column) -> str:
        assert column.fault
        row, fault = column.fault
        return f"line {self._table.lines[row]}: '{column.cells[row]:.60}' {fault}"


def _notes_on(passed_over: dict[Column, str]) -> list[str]:
    """Columns that were passed over for the same reason share a note."""
    names: dict[str, list[str]] = {}
    for column, reason in passed_over.items():
        names.setdefault(reason, []).append(f"'{column.name}'")
    listings = {reason: ", ".join(each[:5]) + (", …" if len(each) > 5 else "") for reason, each in names.items()}
    return [f"Not among the features: {listing} ({reason})." for reason, listing in listings.items()]
