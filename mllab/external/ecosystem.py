"""The ways in from other programs: the window on a script's data, and methods as scikit-learn estimators."""

import pickle
import subprocess
import sys
import time
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from mllab.base.errors import InputError
from mllab.data.dataset import Dataset
from mllab.external.choosing import likely_task, method_for
from mllab.model.method import Method
from mllab.schools.registry import method as method_named
from mllab.tables.frames import dataset

_PAUSE = 0.05


@dataclass(frozen=True)
class ShowRequest:
    data: Dataset
    task: str
    method: Method | None


def show(
    X: Any, y: Any = None, method: Any = None, *, task: str = "", block: bool | None = None
) -> "subprocess.Popen[bytes]":
    """Open the lab on arrays or a data frame, in a process of its own, which is returned.

    A script waits until the window is closed, and a prompt or a notebook does not, unless `block` says otherwise.
    """
    data = dataset(X, y)
    chosen = None if method is None else method_for(data, method, task)
    request = ShowRequest(data, chosen.task if chosen else task or likely_task(data), chosen)
    process = _start_apart([sys.executable, "-P", "-m", "mllab.ui.shown"])
    assert process.stdin
    assert process.stdout
    with process.stdin:
        pickle.dump(request, process.stdin)
    with process.stdout:
        answer = process.stdout.readline()
    if answer.strip() != b"open":
        process.wait()
        raise InputError(answer.decode("unicode_escape").strip() or "The window could not be opened.")
    interactive = hasattr(sys, "ps1") or sys.flags.interactive or "ipykernel" in sys.modules
    if block or (block is None and not interactive):
        # On Windows, Ctrl+C cannot interrupt `wait`.
        while process.poll() is None:
            time.sleep(_PAUSE)
    return process


def _start_apart(command: list[str]) -> "subprocess.Popen[bytes]":
    """A session or, on Windows, a group of its own keeps Ctrl+C at a prompt from ending the process."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP
    pipe = subprocess.PIPE
    # Under pythonw, as in IDLE, there is no standard error to hand down.
    errors = None if sys.__stderr__ else subprocess.DEVNULL
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=errors, start_new_session=True, creationflags=flags
    )


def as_estimator(method: Method | str, /, *, seed: int = 0, **settings: Any) -> Any:
    """Wrap a method, or the id of one with these settings and `task`, as a scikit-learn estimator."""
    if not find_spec("sklearn"):
        raise InputError('This needs scikit-learn. Install it, or mllab with the extra: pip install ".[sklearn]".')
    from mllab.external.scikit import WRAPPERS

    if isinstance(method, str):
        return as_estimator(method_named(method, **settings), seed=seed)
    return WRAPPERS[method.task](method, seed).set_params(**settings)
