"""The method that a script means by an id, a method or an estimator, and the task that its data suggests."""

from typing import Any

from mllab.base.errors import InputError
from mllab.base.parameters import changed_settings
from mllab.base.tasks import CLASSIFY, CLUSTER, REGRESS
from mllab.data.dataset import Dataset
from mllab.data.labels import are_classes, as_numbers, is_continuous
from mllab.external.estimator import method_of
from mllab.model.method import Method
from mllab.schools.registry import method as method_named


def as_method(given: Any, task: str = "") -> Method:
    """Make a method of the lab from a method, its id, or a scikit-learn classifier or regressor."""
    method = method_named(given, task=task) if isinstance(given, str) else given
    method = method if isinstance(method, Method) else method_of(given)
    if task not in ("", method.task):
        raise InputError(f"The task is {task}, but the method's is {method.task}.")
    return method


def likely_task(data: Dataset) -> str:
    """Return the task that the data was loaded for, or else the one that its answers suggest."""
    if data.task or data.y is None:
        return data.task or CLUSTER
    known = [value for value in data.y.tolist() if value is not None and value == value]
    if any(isinstance(value, str) for value in set(known)):
        return CLASSIFY
    numbers = as_numbers(known, "y")
    # A small example may have one object in each class.
    few_numbers = len(set(known)) <= 5 and not is_continuous(numbers)
    return CLASSIFY if few_numbers or are_classes(numbers) else REGRESS


def method_for(data: Dataset, given: Any, task: str = "") -> Method:
    """Make the method, and choose its task.

    Unless `task` is given, an id takes the data's task. So does a method, if the table was loaded for another.
    """
    method = as_method(given, task)
    wanted = likely_task(data)
    # A method that is on its first task may never have been given one.
    undecided = isinstance(given, str) or (not data.task_is_guessed and method.task == method.tasks[0])
    if task or not undecided or wanted == method.task or wanted not in method.tasks:
        return method
    if data.y is None and data.task_is_guessed:
        return method
    return method.configured(task=wanted, start=method.start, changes=method.changes, **changed_settings(method))
