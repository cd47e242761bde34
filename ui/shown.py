"""`mllab.show` starts this process. It answers on standard output with "open", or with what is wrong."""

import pickle
import sys
from dataclasses import replace
from typing import BinaryIO

from mllab.base.errors import InputError
from mllab.base.streams import take_standard_input, take_standard_output
from mllab.data.preparation import AS_GIVEN
from mllab.evaluation.experiment import experiment_on
from mllab.external.ecosystem import ShowRequest
from mllab.files.workspace import Source, Workspace

from .document.examples import default_method
from .system_libraries import why_no_window


def workspace_of(showing: ShowRequest) -> Workspace:
    """The features are as the script gave them, unless the lab chooses the method."""
    data = showing.data
    experiment = experiment_on(data, showing.method or default_method(showing.task))
    source = Source("From Python", data.notes, (*data.feature_names, *data.spare))
    return Workspace(replace(experiment, preparation=AS_GIVEN) if showing.method else experiment, source)


def _answer(script: BinaryIO, text: str) -> None:
    with script:
        script.write(text.encode("unicode_escape") + b"\n")


def main() -> int:
    script = take_standard_output()
    try:
        with take_standard_input() as given:
            workspace = workspace_of(pickle.load(given))
        if reason := why_no_window():
            raise InputError(reason)
    except InputError as error:
        _answer(script, str(error))
        return 2
    from .shell.app import run

    _answer(script, "open")
    return run(workspace)


if __name__ == "__main__":
    sys.exit(main())
