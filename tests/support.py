"""Data and helpers that many tests share."""

from dataclasses import replace

import numpy as np
from hints import exported_instructions

import mllab
from mllab.base.tasks import SUPERVISED
from mllab.data.generators import Recipe
from mllab.data.points import Points
from mllab.data.preparation import AS_GIVEN, STANDARDISED
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.run import Run
from mllab.figures.figure import Figure
from mllab.files.experiment_file import open_workspace, save_workspace
from mllab.files.workspace import Workspace
from mllab.scene.messages import Panels, Picture, Request, ViewState
from mllab.scene.plane import home_window
from mllab.scene.service import SceneService

CLASSIFIERS = [kind.id for kind in mllab.methods() if "classify" in kind.tasks]
REGRESSORS = [kind.id for kind in mllab.methods() if "regress" in kind.tasks]
EVERY_TASK = [(kind.id, task) for kind in mllab.methods() for task in kind.tasks if task in SUPERVISED]


def generated(generator, size=120, **settings):
    points = Recipe(generator=generator, size=size, **settings).points()
    return points.X, points.y


def example_for(task):
    return generated("moons" if task == "classify" else "waves")


def error(model, X, y):
    return np.mean(model.predict(X) != np.asarray(y))


def experiment_of(method, X, y, standardise=False, **settings):
    points = Points.from_arrays(X, y, classify=method.task == "classify", gaps=True)
    return Experiment(points, method, **{"preparation": STANDARDISED if standardise else AS_GIVEN} | settings)


def save_experiment(experiment, path):
    save_workspace(Workspace(experiment), path)


def open_experiment(path):
    return open_workspace(path).experiment


def finished(experiment):
    run = Run(experiment)
    run.timeline.finish()
    return run


def timeline_of(method, X, y):
    return finished(experiment_of(method, X, y, held_out=0)).timeline


def served(experiment, stage=None, **view):
    """The last reply of each type."""
    request = Request(experiment, ViewState(**{"window": home_window(experiment), "pixels": (90, 70), **view}))
    return {type(reply): reply for reply in (stage or SceneService()).serve(request)}


def show_everything(experiment):
    """Draw the canvas, the probe and every panel, at the end, the start and the middle. Returns the last picture."""
    stage, window = SceneService(), home_window(experiment)
    first = served(experiment, stage, truth=True)
    offered, last = tuple(first[Panels].offered), first[Picture].last_step
    probe = tuple((window.low + window.high) / 2)
    for step, view in ((None, {"probe": probe}), (0, {"probe": probe, "part": 0}), (last // 2, {"picked": 0})):
        for start in range(0, len(offered), 3):
            titles = (offered * 3)[start : start + 3]
            replies = served(replace(experiment, step=step), stage, panels=titles, **view)
            assert replies[Picture].backdrop, replies[Picture].notice
            assert replies[Picture].sentence.endswith(".")
            assert exported_instructions(replies) == []
            assert [title for title, _ in replies[Panels].shown] == list(titles)
            for title, content in replies[Panels].shown:
                if isinstance(content, Figure):
                    assert np.isfinite(content.window).all(), title
                    assert (content.window.size > 0).all(), title
    return first[Picture]


def slopes(function, at, step=1e-6):
    """Central finite differences."""
    moves = np.eye(len(at)) * step
    return np.array([(function(at + move) - function(at - move)) / (2 * step) for move in moves])


ODD_VALUES = [None, True, -1, 0, 2.5, 7, "", "x", [], [[]], [1], {}, {"a": 1}, 1e400, 10**400]


def places_in(value):
    """The path to every part of nested lists and dictionaries; of a list, to its first two items."""
    for key in value if isinstance(value, dict) else range(min(len(value), 2)) if isinstance(value, list) else ():
        yield (key,)
        yield from ((key, *rest) for rest in places_in(value[key]))


def damaged(whole, place, value):
    part = whole
    for key in place[:-1]:
        part = part[key]
    part[place[-1]] = value
    return whole
