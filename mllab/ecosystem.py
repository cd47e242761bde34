"""The ways in from other programs: the window on a script's data, and methods as scikit-learn estimators."""

import pickle
import subprocess
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from mllab.contract.method import CLASSIFY, CLUSTER, REGRESS, Method
from mllab.contract.parameters import Settings
from mllab.data.dataset import Dataset
from mllab.data.frames import dataset
from mllab.data.labels import are_classes, as_numbers, is_continuous
from mllab.errors import InputError
from mllab.guests.estimator import method_of
from mllab.registry import method as method_named


@dataclass(frozen=True)
class Showing:
    data: Dataset
    task: str
    method: Method | None


def as_method(given: Any, task: str = "") -> Method:
    """From a method, its id, or a scikit-learn classifier or regressor."""
    method = method_named(given, task=task) if isinstance(given, str) else given
    method = method if isinstance(method, Method) else method_of(given)
    if task not in ("", method.task):
        raise InputError(f"The task is {task}, but the method's is {method.task}.")
    return method


def likely_task(data: Dataset) -> str:
    """It is the task that the data was loaded for, or else the one that its answers suggest."""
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
    """Unless the `task` is given, an id takes the data's. So does a method, if the table was loaded for another."""
    method = as_method(given, task)
    wanted = likely_task(data)
    # A method that is on its first task may never have been given one.
    undecided = isinstance(given, str) or (not data.task_is_guessed and method.task == method.tasks[0])
    if task or not undecided or wanted == method.task or wanted not in method.tasks:
        return method
    if data.y is None and data.task_is_guessed:
        return method
    return method.configured(task=wanted, start=method.start, changes=method.changes, **changed_settings(method))


def changed_settings(settings: Settings) -> dict[str, Any]:
    """These differ from the defaults of their task."""
    usual = {name: each.default_for(settings.task) for name, each in settings.parameters().items()}
    return {name: value for name, value in settings.settings().items() if value != usual[name]}


def show(
    X: Any, y: Any = None, method: Any = None, *, task: str = "", block: bool | None = None
) -> "subprocess.Popen[bytes]":
    """Open the lab on arrays or a data frame, in a process of its own, which is returned.

    A script waits until the window is closed, and a prompt or a notebook does not, unless `block` says otherwise.
    """
    data = dataset(X, y)
    chosen = None if method is None else method_for(data, method, task)
    showing = Showing(data, chosen.task if chosen else task or likely_task(data), chosen)
    # A session of its own keeps Ctrl+C at a prompt from ending the window.
    command, pipe = [sys.executable, "-P", "-m", "mllab.ui.shown"], subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
    assert process.stdin
    assert process.stdout
    with process.stdin:
        pickle.dump(showing, process.stdin)
    with process.stdout:
        answer = process.stdout.readline()
    if answer.strip() != b"open":
        process.wait()
        raise InputError(answer.decode("unicode_escape").strip() or "The window could not be opened.")
    interactive = hasattr(sys, "ps1") or sys.flags.interactive or "ipykernel" in sys.modules
    if block or (block is None and not interactive):
        process.wait()
    return process


def as_estimator(method: Method | str, /, *, seed: int = 0, **settings: Any) -> Any:
    """A scikit-learn estimator of the method, or of the id with these settings and `task`."""
    if not find_spec("sklearn"):
        raise InputError('This needs scikit-learn. Install it, or mllab with the extra: pip install ".[sklearn]".')
    from mllab.scikit import WRAPPERS

    if isinstance(method, str):
        return as_estimator(method_named(method, **settings), seed=seed)
    return WRAPPERS[method.task](method, seed).set_params(**settings)
