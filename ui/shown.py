"""The process that `mllab.show` starts. It answers on standard output with "open", or with what is wrong."""

import os
import pickle
import sys
from dataclasses import replace

from mllab.data.preparation import AS_GIVEN
from mllab.ecosystem import Showing
from mllab.errors import InputError
from mllab.experiment import experiment_on
from mllab.workspace import Source, Workspace

from .examples import default_method
from .system_libraries import why_no_window


def workspace_of(showing: Showing) -> Workspace:
    """The features are as the script gave them, unless the lab chooses the method."""
    data = showing.data
    experiment = experiment_on(data, showing.method or default_method(showing.task))
    source = Source("From Python", data.notes, (*data.feature_names, *data.spare))
    return Workspace(replace(experiment, preparation=AS_GIVEN) if showing.method else experiment, source)


def _answer(text: str) -> None:
    os.write(1, text.encode("unicode_escape") + b"\n")
    # The script stops listening, and a later print must not fail for that.
    os.dup2(2, 1)


def main() -> int:
    try:
        workspace = workspace_of(pickle.load(sys.stdin.buffer))
        if reason := why_no_window():
            raise InputError(reason)
    except InputError as error:
        _answer(str(error))
        return 2
    from .app import run

    _answer("open")
    return run(workspace)


if __name__ == "__main__":
    sys.exit(main())
