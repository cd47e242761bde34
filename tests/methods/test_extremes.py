"""Every parameter at its extremes, on awkward data: a picture or a warranted refusal, and no exception or warning.

Each setting meets one kind of data here. With MLLAB_EXTREMES=all it meets every kind, which takes some minutes.
"""

import os
from dataclasses import replace
from itertools import cycle

import numpy as np
import pytest
from refusals import check_refusal, option_of, variations
from support import experiment_of
from test_awkward_data import DOUBTFUL, SOLVABLE, X

import mllab
from mllab.base.parameters import Number
from mllab.base.tasks import SUPERVISED
from mllab.scene.messages import Picture, Request, ViewState
from mllab.scene.plane import home_window
from mllab.scene.service import SceneService

CASES = SOLVABLE | DOUBTFUL | {"a constant target": (X, np.full(len(X), 7))}
EVERY_CASE = os.environ.get("MLLAB_EXTREMES") == "all"


def extremes(method):
    """Each option, and each number at its slider's ends and at the limits of what can be typed."""
    yield from variations(method) if EVERY_CASE else ()
    for name, parameter in method.parameters().items():
        for value in (
            (parameter.least, parameter.most) if isinstance(parameter, Number) and parameter.when(method) else ()
        ):
            yield replace(method, **{name: value})


@pytest.mark.parametrize(("id", "task"), [(kind.id, task) for kind in mllab.methods() for task in kind.tasks])
def test_a_picture_or_a_sentence(id, task):
    names, faults = [name for name in CASES if task != "regress" or name != "text labels"], []
    turns = cycle(np.random.default_rng(list(id.encode())).permutation(names).tolist())
    for method in extremes(mllab.method(id, task=task)):
        for name in names if EVERY_CASE else [next(turns)]:
            features, y = CASES[name]
            experiment = experiment_of(method, features, y if task in SUPERVISED else None, held_out=0)
            view = ViewState(home_window(experiment), (24, 18), panels=("", "", "") * EVERY_CASE, card=False)
            try:
                # As if the user went on at once: a run of a million steps shows its first picture, and gives way.
                replies = list(SceneService().serve(Request(experiment, view), lambda seconds: True))
                picture = next(reply for reply in replies if isinstance(reply, Picture))
                check_refusal(picture.notice, method, features, y)
                assert picture.notice or np.isfinite(picture.train_error), "there is no error to show"
            except Exception as error:
                faults.append(f"{option_of(method)} on {name}: {error!r:.250}")
    assert not faults, "\n".join(faults)
