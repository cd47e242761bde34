"""One vocabulary for a scene's setup, its controls, a reveal and a solution: named changes to a workspace."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.base.errors import InputError
from mllab.base.parameters import Settings
from mllab.base.tasks import CLASSIFY
from mllab.data.classics import CLASSICS
from mllab.data.column_edits import on_principal_plane, showing, with_features
from mllab.data.generators import Recipe
from mllab.data.labels import as_numbers
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.scripted import experiment_from
from mllab.evaluation.threshold import Threshold
from mllab.files.experiment_file import checked_arrangement
from mllab.files.opening import classic_workspace
from mllab.files.workspace import SWITCHES, Arrangement, Workspace
from mllab.model.method import Change, Method
from mllab.schools.registry import method as method_named
from mllab.tables.frames import dataset

SHARES = ("held_out", "share_labelled")
_LAYOUT = ("panels", "enlarged", "layout", "alongside", "dials")
VIEW = (*_LAYOUT, "mode", "data_view", "window", "picked", "selected", "probe", "study", "choices")
_EDITS = ("add", "move", "erase", "relabel")
# A changed generator makes new points, so these come after all settings, however they are written.
_AFTER_SETTINGS = (*_EDITS, "columns", "axes", "plane", "compared", "pinned", "racing", "threshold", "step")
MOST_POINTS = 20_000


def owner_of(experiment: Experiment, name: str) -> tuple[str, str]:
    """The experiment's field that has this parameter, and its name there. Without a prefix, the method's wins."""
    for part, prefix in (("method", ""), ("recipe", "data_"), ("preparation", "prepare_"), ("extras", "")):
        settings: Settings | None = getattr(experiment, part)
        for own in dict.fromkeys([name, name.removeprefix(prefix)]):
            if settings is not None and own in settings.parameters():
                return part, own
    raise InputError(f"There is no setting {name!r} in this scene.")


def value_of(experiment: Experiment, name: str) -> Any:
    if name in (*SHARES, "method"):
        return experiment.method.id if name == "method" else getattr(experiment, name)
    part, own = owner_of(experiment, name)
    return getattr(getattr(experiment, part), own)


def changed(workspace: Workspace | None, changes: Mapping[str, Any]) -> Workspace:
    """With no workspace, the changes must name a method and data."""
    try:
        return _changed(workspace, dict(changes))
    except InputError:
        raise
    except (KeyError, ValueError, TypeError, IndexError, AttributeError, OverflowError) as error:
        raise InputError(f"The scene cannot be set up ({type(error).__name__}: {error!s:.100}).") from error


def _changed(workspace: Workspace | None, rest: dict[str, Any]) -> Workspace:
    arrangement = _arranged((workspace and workspace.arrangement) or Arrangement(), rest)
    workspace = _with_data(workspace, _method(workspace, rest), rest)
    experiment = workspace.experiment
    experiment = replace(
        experiment,
        seed=int(rest.pop("seed", experiment.seed)),
        held_out=float(rest.pop("held_out", experiment.held_out)),
        share_labelled=float(rest.pop("share_labelled", experiment.share_labelled)),
    )
    if "split_seed" in rest:
        experiment = replace(experiment, points=experiment.points.dealt(int(rest.pop("split_seed"))))
    late = {name: rest.pop(name) for name in _AFTER_SETTINGS if name in rest}
    for name, value in rest.items():
        part, own = owner_of(experiment, name)
        settings = replace(getattr(experiment, part), **{own: value})
        experiment = _generated(experiment, settings) if part == "recipe" else replace(experiment, **{part: settings})
    experiment = _with_run(_with_columns(_with_edits(experiment, late), late), late)
    arrangement = checked_arrangement(arrangement, len(experiment.points))
    return replace(workspace, experiment=experiment, arrangement=arrangement)


def _arranged(arrangement: Arrangement, rest: dict[str, Any]) -> Arrangement:
    switches = {name: rest.pop(name) for name in SWITCHES if name in rest}
    view = {name: rest.pop(name) for name in VIEW if name in rest}
    if "mode" in view and "working" not in switches:
        arrangement = replace(arrangement, switches={k: v for k, v in arrangement.switches.items() if k != "working"})
    return replace(arrangement, switches={**arrangement.switches, **switches}, **view)


def _method(workspace: Workspace | None, rest: dict[str, Any]) -> Method:
    old = workspace.experiment.method if workspace else None
    task = rest.pop("task", old.task if old else "")
    id = rest.pop("method") if "method" in rest or old is None else old.id
    method = old if old and (id, task) == (old.id, old.task) else method_named(id, task=task)
    settings = {name: rest.pop(name) for name in (*method.parameters(), "start") if name in rest}
    kept = tuple(change for change in method.changes if change.parameter not in settings)
    return replace(method, **settings, changes=tuple(Change(*change) for change in rest.pop("changes", kept)))


def _with_data(workspace: Workspace | None, method: Method, rest: dict[str, Any]) -> Workspace:
    if "classic" in rest:
        return classic_workspace(CLASSICS[rest.pop("classic")], method)
    if "X" in rest:
        y = rest.pop("y", None)
        data = dataset(rest.pop("X"), y and [None if label == "" else label for label in y])
        return Workspace(experiment_from(method, data, test=rest.pop("test", 0.0)))
    old = workspace.experiment if workspace else None
    named = {own: rest.pop(name) for name, own in (("generator", "generator"), ("data_seed", "seed")) if name in rest}
    if workspace and old and not named:
        return replace(workspace, experiment=old.with_method(method))
    recipe = replace(old.recipe, **named) if old and old.recipe else Recipe(**named)
    if old and old.recipe and old.method.task == method.task:
        return Workspace(_generated(old.with_method(method), recipe))
    return Workspace(Experiment(recipe.points(), method).generated(recipe))


def _generated(experiment: Experiment, recipe: Recipe) -> Experiment:
    if recipe.size > MOST_POINTS:
        raise InputError(f"A scene may generate up to {MOST_POINTS:,} points.")
    return experiment.generated(recipe)


def _with_edits(experiment: Experiment, late: Mapping[str, Any]) -> Experiment:
    """Objects are numbered from 1, as the window shows them."""
    points = experiment.points

    def answer(label: Any = None) -> float:
        if label == "" or not points.supervised:
            return points.no_label
        if label is None:
            return 0
        return points.classes.index(label) if points.classes else float(label)

    def rows(numbers: Any) -> Any:
        return np.isin(np.arange(len(points)) + 1, numbers)

    for number, *place in late.get("move", ()):
        points = points.moved(int(np.flatnonzero(rows([number]))[0]), as_numbers(place, "move").reshape(2))
    for number, label in late.get("relabel", ()):
        points = points.relabelled(rows([number]), answer(label))
    if "erase" in late:
        points = points.without(rows(late["erase"]))
    for x, y, *label in late.get("add", ()):
        points = points.added(as_numbers([[x, y]], "add"), answer(*label))
    return experiment if points is experiment.points else experiment.with_points(points)


def _with_columns(experiment: Experiment, late: Mapping[str, Any]) -> Experiment:
    for name, change in (("columns", with_features), ("axes", showing)):
        if name in late:
            points = change(experiment.points, list(dict.fromkeys(late[name])), experiment.seed)
            experiment = experiment.with_columns(points)
    if late.get("plane") == "pca":
        points = on_principal_plane(experiment.points, experiment.training, experiment.preparation)
        experiment = experiment.with_columns(points)
    return experiment


def _with_run(experiment: Experiment, late: Mapping[str, Any]) -> Experiment:
    own = Workspace(experiment)
    for name in ("compared", "pinned"):
        if name in late:
            experiment = replace(experiment, **{name: tuple(_method(own, dict(each)) for each in late[name])})  # type: ignore[arg-type]
    if "racing" in late:
        experiment = replace(experiment, racing=bool(late["racing"]))
    if "threshold" in late and experiment.method.task == CLASSIFY:
        label, lead = late["threshold"]
        threshold = Threshold(experiment.points.classes.index(label), as_numbers(lead, "lead").item())
        experiment = replace(experiment, threshold=threshold)
    if "step" in late:
        experiment = replace(experiment, step=None if late["step"] == "end" else int(late["step"]))
    return experiment
