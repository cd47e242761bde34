"""Experiments on disk: versioned JSON with the points in it. The format is in docs/experiments.md."""

import json
import os
import shutil
import uuid
from pathlib import Path
from typing import Any

import numpy as np

from mllab.contract.method import Change, Method
from mllab.data.extras import Extras
from mllab.data.generators import Recipe
from mllab.data.labels import UNLABELLED, as_features, as_numbers, encode
from mllab.data.points import Points
from mllab.errors import InputError
from mllab.evaluation.threshold import Threshold
from mllab.experiment import Experiment
from mllab.registry import method

SUFFIX = ".mllab"
VERSION = 1
_FORMAT = "mllab experiment"
_MOST_BYTES = 200_000_000


def is_experiment(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_experiment(experiment: Experiment, path: Path) -> None:
    """Write beside the file and then replace it, so that a failure leaves the old one whole."""
    content = json.dumps(_to_json(experiment), allow_nan=False).encode()
    if len(content) > _MOST_BYTES:
        raise InputError(f"{path.name} would pass the limit of 200 MB. Use fewer rows or features.")
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Could not save {path}: {error.strerror}.") from None


def open_experiment(path: Path) -> Experiment:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError("it is larger than the limit of 200 MB.")
        return _from_json(json.loads(path.read_bytes()))
    except OSError as error:
        raise InputError(f"Could not open {path}: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"Could not open {path.name}: {error}") from None
    except KeyError as error:
        raise InputError(f"{path.name} is damaged: {error} is missing.") from None
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(f"{path.name} is damaged, or is not an experiment: {error}.") from None


def _to_json(experiment: Experiment) -> dict[str, Any]:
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
        "standardise": experiment.standardise,
        "seed": experiment.seed,
        "step": experiment.step,
        "recipe": recipe and {"generator": recipe.generator, "seed": recipe.seed, **recipe.settings()},
        "edited": experiment.edited,
        "points": {
            "features": points.feature_names,
            "target": points.target_name,
            "classes": points.classes,
            "X": points.X.tolist(),
            "y": [y if known else None for y, known in zip(points.y.tolist(), points.labelled, strict=True)],
            "tickets": points.tickets.tolist(),
        },
    }


def _from_json(saved: Any) -> Experiment:
    if saved["format"] != _FORMAT:
        raise ValueError("its format is unknown")
    if _typed(saved["version"], int) > VERSION:
        raise InputError(f"it is in format {saved['version']}, from a newer mllab. Update mllab to open it.")
    recipe = saved["recipe"] and Recipe(**saved["recipe"])
    if recipe and _typed(recipe.seed, int) < 0:
        raise ValueError("the generator's seed is negative")
    experiment = Experiment(
        points=_points_from_json(saved["points"]),
        method=_method_from_json(saved["method"]),
        pinned=tuple(map(_method_from_json, saved["pinned"])),
        compared=tuple(map(_method_from_json, saved["compared"])),
        extras=Extras(**saved["extras"]),
        threshold=_threshold_from_json(saved["threshold"]),
        held_out=_typed(saved["held_out"], float, int),
        standardise=_typed(saved["standardise"], bool),
        seed=_typed(saved["seed"], int),
        step=_typed(saved["step"], int, type(None)),
        recipe=recipe or None,
        edited=_typed(saved["edited"], bool),
    )
    if recipe and recipe.task != experiment.method.task:
        raise ValueError("its generator is for another task")
    return experiment


def _method_to_json(chosen: Method) -> dict[str, Any]:
    return {
        "id": chosen.id,
        "task": chosen.task,
        "settings": chosen.settings(),
        "start": chosen.start,
        "changes": [change._asdict() for change in chosen.changes],
    }


def _method_from_json(saved: Any) -> Method:
    changes = [Change(**change) for change in saved["changes"]]
    return method(saved["id"], task=saved["task"], start=saved["start"], changes=changes, **saved["settings"])


def _threshold_from_json(saved: Any) -> Threshold | None:
    return None if saved is None else Threshold(_typed(saved["label"], int), as_numbers(saved["lead"], "lead").item())


def _points_from_json(saved: Any) -> Points:
    names = tuple(_typed(name, str) for name in _typed(saved["features"], list))
    X = as_features(saved["X"] or np.empty((0, len(names))))
    classes = encode(_typed(saved["classes"], list), saved["classes"])[1]
    if len(set(classes)) < len(classes) or any(label is None or label != label for label in classes):
        raise ValueError("its classes are not distinct labels")
    y: Any = as_numbers(saved["y"], "y", gaps_allowed=True)
    if classes:
        if not (np.isin(y, np.arange(len(classes))) | np.isnan(y)).all():
            raise ValueError("a point's class is not among the classes")
        y = np.nan_to_num(y, nan=UNLABELLED).astype(np.int64)
    tickets = as_numbers(saved["tickets"], "tickets")
    if not y.shape == tickets.shape == (len(X),) or X.shape[1] != len(names):
        raise ValueError("the lists of its points differ in length")
    return Points(X, y, tickets, classes, names, _typed(saved["target"], str))


def _typed(value: Any, *types: type) -> Any:
    if type(value) not in types:
        raise ValueError(f"{str(value)[:40]!r} is not of type {types[0].__name__}")
    return value
