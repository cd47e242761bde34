"""Experiments on disk: versioned JSON with the points in it. The format is in docs/experiments.md."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.errors import InputError
from mllab.base.tasks import SUPERVISED
from mllab.data.extras import Extras
from mllab.data.generators import Recipe
from mllab.data.labels import UNLABELLED, as_features, as_numbers, encode
from mllab.data.points import Points
from mllab.data.preparation import Preparation
from mllab.data.projection import Projection
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.threshold import Threshold
from mllab.external.method import ExternalMethod, MissingMethod, kind_of
from mllab.figures.marks import Bounds
from mllab.files.safe_file import write_safely
from mllab.files.workspace import MODES, SWITCHES, Arrangement, Source, Workspace
from mllab.model.method import Change, Method
from mllab.schools.registry import method

SUFFIX = ".mllab"
VERSION = 2
_FORMAT = "mllab experiment"
_MOST_BYTES = 200_000_000


def is_experiment(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def workspace_bytes(workspace: Workspace) -> bytes:
    return json.dumps(_to_json(workspace), allow_nan=False).encode()


def save_workspace(workspace: Workspace, path: Path) -> None:
    if len(content := workspace_bytes(workspace)) > _MOST_BYTES:
        raise InputError(f"{path.name} would pass the limit of 200 MB. Use fewer rows or features.")
    write_safely(path, content)


def open_workspace(path: Path) -> Workspace:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f"Could not open {path.name}: it is larger than the limit of 200 MB.")
        return replace(workspace_from(path.read_bytes(), path.name), path=path)
    except OSError as error:
        raise InputError(f"Could not open {path}: {error.strerror}.") from None


def workspace_from(content: bytes, name: str) -> Workspace:
    try:
        saved = _upgraded(json.loads(content))
        experiment = _experiment_from_json(saved)
        arranged = saved["arrangement"]
        arrangement = None if arranged is None else checked_arrangement(arranged, len(experiment.points))
        return Workspace(experiment, _source_from_json(saved["source"]), arrangement)
    except InputError as error:
        raise InputError(f"Could not open {name}: {error}") from None
    except KeyError as error:
        raise InputError(f"{name} is damaged: {error} is missing.") from None
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(f"{name} is damaged, or is not an experiment: {error}.") from None


def _upgraded(saved: Any) -> Any:
    if saved["format"] != _FORMAT:
        raise ValueError("its format is unknown")
    if _typed(saved["version"], int) > VERSION:
        raise InputError(f"it is in format {saved['version']}, from a newer mllab. Update mllab to open it.")
    if saved["version"] < 2:
        scale = "standard" if _typed(saved["standardise"], bool) else "none"
        saved |= {"preparation": {"scale": scale}, "share_labelled": 1, "source": None, "arrangement": None}
        saved["points"] |= {"levels": {}, "spare": {}, "lens": asdict(Projection()), "former_target": ""}
    return saved


def _listed(numbers: Array, gaps: Array) -> Any:
    return (np.where(gaps, np.array(None), numbers) if gaps.any() else numbers).tolist()


def _to_json(workspace: Workspace) -> dict[str, Any]:
    experiment, source = workspace.experiment, workspace.source
    points, recipe = experiment.points, experiment.recipe
    return {
        "format": _FORMAT,
        "version": VERSION,
        "method": _method_to_json(experiment.method),
        "pinned": [_method_to_json(each) for each in experiment.pinned],
        "compared": [_method_to_json(each) for each in experiment.compared],
        "extras": experiment.extras.settings(),
        "threshold": experiment.threshold and experiment.threshold._asdict(),
        "held_out": experiment.held_out,
        "share_labelled": experiment.share_labelled,
        "preparation": experiment.preparation.settings(),
        "seed": experiment.seed,
        "step": experiment.step,
        "recipe": recipe and {"generator": recipe.generator, "seed": recipe.seed, **recipe.settings()},
        "edited": experiment.edited,
        "source": source and {"name": source.name, "notes": source.notes, "columns": source.columns},
        "arrangement": workspace.arrangement and asdict(workspace.arrangement),
        "points": {
            "features": points.feature_names,
            "target": points.target_name,
            "former_target": points.former_target,
            "classes": points.classes,
            "levels": dict(points.levels),
            "lens": asdict(points.lens),
            "X": _listed(points.X, np.isnan(points.X)),
            "y": _listed(points.y, ~points.labelled),
            "tickets": points.tickets.tolist(),
            "spare": {name: _listed(column, np.isnan(column)) for name, column in points.spare.items()},
        },
    }


def _experiment_from_json(saved: Any) -> Experiment:
    recipe = saved["recipe"] and Recipe(**saved["recipe"])
    experiment = Experiment(
        points=_points_from_json(saved["points"]),
        method=_method_from_json(saved["method"]),
        pinned=tuple(map(_method_from_json, saved["pinned"])),
        compared=tuple(map(_method_from_json, saved["compared"])),
        extras=Extras(**saved["extras"]),
        threshold=_threshold_from_json(saved["threshold"]),
        held_out=_typed(saved["held_out"], float, int),
        share_labelled=_typed(saved["share_labelled"], float, int),
        preparation=Preparation(**saved["preparation"]),
        seed=_typed(saved["seed"], int),
        step=_typed(saved["step"], int, type(None)),
        recipe=recipe or None,
        edited=_typed(saved["edited"], bool),
    )
    if recipe and recipe.task != experiment.method.task:
        raise ValueError("its generator is for another task")
    return experiment


def _method_to_json(chosen: Method) -> dict[str, Any]:
    guest = (
        {"guest": {"name": chosen.name, "origin": chosen.method_spec.origin}}
        if isinstance(chosen, ExternalMethod)
        else {}
    )
    return {
        "id": chosen.id,
        "task": chosen.task,
        "settings": chosen.settings(),
        "start": chosen.start,
        "changes": [change._asdict() for change in chosen.changes],
        **guest,
    }


def _method_from_json(saved: Any) -> Method:
    if "guest" in saved:
        name, origin = (_typed(saved["guest"][key], str) for key in ("name", "origin"))
        if saved["task"] not in SUPERVISED:
            raise ValueError("its own method is for an impossible task")
        tasks, settings = (saved["task"],), _typed(saved["settings"], dict)
        token = json.dumps(saved, allow_nan=False)
        return kind_of(MissingMethod(name=name, origin=origin, tasks=tasks, settings=settings, token=token))()
    changes = [Change(**change) for change in saved["changes"]]
    return method(saved["id"], task=saved["task"], start=saved["start"], changes=changes, **saved["settings"])


def _source_from_json(saved: Any) -> Source | None:
    if saved is None:
        return None
    return Source(_typed(saved["name"], str), _texts(saved["notes"]), _texts(saved["columns"]))


def checked_arrangement(saved: Any, objects: int) -> Arrangement:
    """From a mapping of its fields, which came from a file."""
    arrangement = Arrangement(
        mode=_typed(saved["mode"], str),
        panels=_texts(saved["panels"]),
        enlarged=_typed(saved["enlarged"], int, type(None)),
        window=None if saved["window"] is None else Bounds(*_numbers(saved["window"], 4)),
        switches={name: _typed(saved["switches"][name], bool) for name in SWITCHES if name in saved["switches"]},
        picked=_typed(saved["picked"], int, type(None)),
        selected=tuple(_typed(each, int) for each in saved["selected"]),
        probe=None if saved["probe"] is None else _numbers(saved["probe"], 2),
        study=_typed(saved["study"], str),
        choices={key: _typed(value, str) for key, value in saved["choices"].items()},
        ghost=tuple(tuple(_numbers(point, 2) for point in line) for line in saved["ghost"]),
    )
    chosen = [each for each in (*arrangement.selected, arrangement.picked) if each is not None]
    window, places = arrangement.window or Bounds(0, 1, 0, 1), len(Arrangement.panels)
    if (
        arrangement.mode not in MODES
        or len(arrangement.panels) != places
        or not 0 <= (arrangement.enlarged or 0) < places
        or not (window.size > 1e-12 * np.abs(window.low) + 1e-100).all()
        or not all(0 <= each < objects for each in chosen)
    ):
        raise ValueError("its arrangement is impossible")
    return arrangement


def _threshold_from_json(saved: Any) -> Threshold | None:
    return None if saved is None else Threshold(_typed(saved["label"], int), as_numbers(saved["lead"], "lead").item())


def _points_from_json(saved: Any) -> Points:
    names = _texts(saved["features"])
    X = as_features(saved["X"] or np.empty((0, len(names))), gaps_allowed=True)
    classes = encode(_typed(saved["classes"], list), saved["classes"])[1]
    if len(set(classes)) < len(classes) or any(label is None or label != label for label in classes):
        raise ValueError("its classes are not distinct labels")
    y: Any = as_numbers(saved["y"], "y", gaps_allowed=True)
    if classes:
        _check_codes(y, len(classes))
        y = np.nan_to_num(y, nan=UNLABELLED).astype(np.int64)
    tickets = as_numbers(saved["tickets"], "tickets")
    spare = {name: as_numbers(column, name, gaps_allowed=True) for name, column in saved["spare"].items()}
    if any(each.shape != (len(X),) for each in (y, tickets, *spare.values())) or X.shape[1] != len(names):
        raise ValueError("the lists of its points differ in length")
    levels = {name: _texts(values) for name, values in saved["levels"].items()}
    for name, values in levels.items():
        _check_codes(X[:, names.index(name)] if name in names else spare[name], len(values))
    lens = _lens_from_json(saved["lens"], len(names))
    target, former = (_typed(saved[key], str) for key in ("target", "former_target"))
    if not target and (classes or not np.isnan(y).all()):
        raise ValueError("its points have answers, but no target")
    return Points(X, y, tickets, classes, names, target, levels, spare, lens, former)


def _check_codes(codes: Floats, count: int) -> None:
    if not count or not (np.isin(codes, np.arange(count)) | np.isnan(codes)).all():
        raise ValueError("a point's class or text is not among those listed")


def _lens_from_json(saved: Any, features: int) -> Projection:
    across, up = (_typed(axis, int) for axis in saved["axes"])
    if (across, up) != Projection.axes and (across == up or not {across, up} <= set(range(features))):
        raise ValueError("its axes are not two of its features")
    if not saved["directions"]:
        return Projection((across, up))
    first, second, origin, unit = (
        _numbers(each, features) for each in (*saved["directions"], saved["origin"], saved["unit"])
    )
    if features < 2 or min(unit) <= 0:
        raise ValueError("its PCA plane is impossible")
    return Projection((across, up), (first, second), origin, unit, _numbers(saved["shares"], 2))


def _numbers(saved: Any, count: int) -> Any:
    return tuple(as_numbers(saved, "A list of coordinates").reshape(count).tolist())


def _texts(saved: Any) -> tuple[str, ...]:
    return tuple(_typed(text, str) for text in _typed(saved, list, tuple))


def _typed(value: Any, *types: type) -> Any:
    if type(value) not in types:
        raise ValueError(f"{str(value)[:40]!r} is not of type {types[0].__name__}")
    return value
