"""Saving and opening experiments: versioned JSON with the points in it."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from mllab.base.arrays import Array, Bools, Floats
from mllab.base.errors import InputError
from mllab.base.file_faults import cause_of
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
from mllab.files.experiment_format import (
    FORMAT,
    VERSION,
    Heading,
    SavedArrangement,
    SavedChange,
    SavedExperiment,
    SavedMethod,
    SavedOrigin,
    SavedPoints,
    SavedProjection,
    SavedSource,
    SavedThreshold,
    upgraded_from_format_1,
    upgraded_from_format_2,
)
from mllab.files.safe_file import check_writable, write_safely
from mllab.files.workspace import LAYOUTS, MODES, SWITCHES, Arrangement, Source, Workspace
from mllab.model.method import Change, Method
from mllab.scene.data_views import DATA_VIEWS
from mllab.schools.registry import method

SUFFIX = ".mllab"
_MOST_BYTES = 200_000_000
_LONGEST_NUMBER = len("-1.2345678901234567e-100, ")
_NUMBERS_SAMPLED = 20_000
_SAMPLING_ERROR = 0.03


def is_experiment(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def workspace_bytes(workspace: Workspace) -> bytes:
    keys = msgspec.to_builtins(_saved_experiment(workspace), enc_hook=lambda number: number.item())
    return json.dumps(keys, allow_nan=False).encode()


def save_workspace(workspace: Workspace, path: Path) -> None:
    write_safely(path, content_to_save(workspace, path))


def content_to_save(workspace: Workspace, path: Path) -> bytes:
    """Make every check that a save can fail, the quick ones first."""
    check_writable(path)
    check_size(workspace.experiment.points)
    content = workspace_bytes(workspace)
    if len(content) > _MOST_BYTES:
        raise _too_large(len(content))
    return content


def check_size(points: Points) -> None:
    """Refuse at once points that are plainly too many to save. A sample of the rows tells the size of all."""
    numbers_in_a_row = points.X.shape[1] + len(points.spare) + 2
    if len(points) * numbers_in_a_row * _LONGEST_NUMBER < _MOST_BYTES:
        return
    sampled = np.zeros(len(points), dtype=bool)
    sampled[np.random.default_rng(0).integers(len(points), size=100 + _NUMBERS_SAMPLED // numbers_in_a_row)] = True
    saved = _saved_points(points.without(~sampled))
    size = len(json.dumps([saved.X, saved.y, saved.tickets, *saved.spare.values()])) / sampled.mean()
    if size > _MOST_BYTES * (1 + _SAMPLING_ERROR):
        raise _too_large(size)


def _too_large(size: float) -> InputError:
    return InputError(
        f"Saved, this would take about {size / 1e6:,.0f} MB and pass the limit of 200 MB. Use fewer rows or features."
    )


def open_workspace(path: Path) -> Workspace:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f"Could not open {path.name}: it is larger than the limit of 200 MB.")
        return replace(workspace_from(path.read_bytes(), path.name), path=path)
    except OSError as error:
        raise InputError(f"Could not open {path}: {cause_of(error, path)}.") from None


def workspace_from(content: bytes, name: str) -> Workspace:
    try:
        saved = _decoded(content)
        experiment = _experiment(saved)
        source = Source(**msgspec.structs.asdict(saved.source)) if saved.source else None
        arrangement = _arrangement(saved.arrangement, len(experiment.points)) if saved.arrangement else None
        return Workspace(experiment, source, arrangement and replace(arrangement, pinned=_pinned(saved)))
    except InputError as error:
        raise InputError(f"Could not open {name}: {error}") from None
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(f"{name} is damaged, or is not an experiment: {error}.") from None


def _decoded(content: bytes) -> SavedExperiment:
    # Unlike msgspec's own parser, this one takes a table's name that was not valid Unicode on the disk.
    keys = json.loads(content)
    heading = msgspec.convert(keys, Heading)
    if heading.format != FORMAT:
        raise ValueError("its format is unknown")
    if heading.version > VERSION:
        raise InputError(f"it is in format {heading.version}, from a newer mllab. Update mllab to open it.")
    saved = msgspec.convert(upgraded_from_format_1(keys) if heading.version < 2 else keys, SavedExperiment)
    return upgraded_from_format_2(saved) if heading.version < 3 else saved


def _saved_experiment(workspace: Workspace) -> SavedExperiment:
    experiment = workspace.experiment
    saved = _saved_run(experiment, _saved_points(experiment.points))
    if arrangement := workspace.arrangement:
        pinned = _differing_keys(arrangement.pinned, experiment, saved) if arrangement.pinned else None
        keys: dict[str, Any] = {**vars(arrangement), "pinned": pinned}
        saved.arrangement = SavedArrangement(**keys)
    if source := workspace.source:
        saved.source = SavedSource(source.name, source.notes, source.columns, dict(source.units))
    return saved


def _saved_run(experiment: Experiment, points: SavedPoints) -> SavedExperiment:
    recipe = experiment.recipe
    return SavedExperiment(
        format=FORMAT,
        version=VERSION,
        method=_saved_method(experiment.method),
        pinned=[_saved_method(each) for each in experiment.pinned],
        compared=[_saved_method(each) for each in experiment.compared],
        extras=experiment.extras.settings(),
        threshold=SavedThreshold(*experiment.threshold) if experiment.threshold else None,
        held_out=experiment.held_out,
        share_labelled=experiment.share_labelled,
        preparation=experiment.preparation.settings(),
        seed=experiment.seed,
        step=experiment.step,
        recipe={"generator": recipe.generator, "seed": recipe.seed, **recipe.settings()} if recipe else None,
        edited=experiment.edited,
        racing=experiment.racing,
        source=None,
        arrangement=None,
        points=points,
    )


def _differing_keys(pinned: Experiment, present: Experiment, saved: SavedExperiment) -> dict[str, Any]:
    """The points are seldom among these, so a ghost seldom makes a file much larger or slower to write."""
    points = saved.points if pinned.points.bare == present.points.bare else _saved_points(pinned.points)
    before = msgspec.structs.asdict(_saved_run(pinned, points))
    return {key: value for key, value in before.items() if value != getattr(saved, key)}


def _pinned(saved: SavedExperiment) -> Experiment | None:
    if saved.arrangement is None or saved.arrangement.pinned is None:
        return None
    keys = msgspec.structs.asdict(saved) | saved.arrangement.pinned
    return _experiment(msgspec.convert(keys, SavedExperiment)).bare


def _experiment(saved: SavedExperiment) -> Experiment:
    threshold = saved.threshold
    experiment = Experiment(
        points=_points(saved.points),
        method=_method(saved.method),
        pinned=tuple(map(_method, saved.pinned)),
        compared=tuple(map(_method, saved.compared)),
        extras=Extras(**saved.extras),
        threshold=Threshold(threshold.label, as_numbers(threshold.lead, "lead").item()) if threshold else None,
        held_out=saved.held_out,
        share_labelled=saved.share_labelled,
        preparation=Preparation(**saved.preparation),
        seed=saved.seed,
        step=saved.step,
        recipe=Recipe(**saved.recipe) if saved.recipe else None,
        edited=saved.edited,
        racing=saved.racing,
    )
    if experiment.recipe and experiment.recipe.task != experiment.method.task:
        raise ValueError("its generator is for another task")
    return experiment


def _saved_method(chosen: Method) -> SavedMethod:
    changes = [SavedChange(*change) for change in chosen.changes]
    external = SavedOrigin(chosen.name, chosen.method_spec.origin) if isinstance(chosen, ExternalMethod) else None
    return SavedMethod(chosen.id, chosen.task, chosen.settings(), chosen.start, changes, external)


def _method(saved: SavedMethod) -> Method:
    """An external method is only named, since opening a file never runs code."""
    if saved.external is None:
        changes = [Change(change.step, change.parameter, change.value) for change in saved.changes]
        return method(saved.id, task=saved.task, start=saved.start, changes=changes, **saved.settings)
    if saved.task not in SUPERVISED:
        raise ValueError("its own method is for an impossible task")
    missing = MissingMethod(
        name=saved.external.name,
        origin=saved.external.origin,
        tasks=(saved.task,),
        settings=saved.settings,
        token=json.dumps(msgspec.to_builtins(saved), allow_nan=False),
    )
    return kind_of(missing)()


def checked_arrangement(arrangement: Arrangement, objects: int) -> Arrangement:
    """Check an arrangement that a lesson's file asks for, as if it had been saved."""
    saved = msgspec.convert(vars(arrangement) | {"pinned": None}, SavedArrangement)
    return replace(_arrangement(saved, objects), pinned=arrangement.pinned)


def _arrangement(saved: SavedArrangement, objects: int) -> Arrangement:
    places = [saved.window or (), saved.probe or (), *(place for line in saved.ghost for place in line)]
    as_numbers([number for place in places for number in place], "A list of coordinates")
    as_numbers(list(saved.dials.values()), "A list of dials")
    window = Bounds(*saved.window) if saved.window else None
    chosen = [each for each in (*saved.selected, saved.picked) if each is not None]
    if (
        saved.mode not in MODES
        or saved.layout not in LAYOUTS
        or saved.data_view not in DATA_VIEWS
        or not all(0 <= place < len(saved.panels) for place in (saved.enlarged or 0, *saved.alongside))
        or (window and not (window.size > 1e-12 * np.abs(window.low) + 1e-100).all())
        or not all(0 <= each < objects for each in chosen)
    ):
        raise ValueError("its arrangement is impossible")
    switches = {name: saved.switches[name] for name in SWITCHES if name in saved.switches}
    return replace(Arrangement(**msgspec.structs.asdict(saved)), window=window, switches=switches, pinned=None)


def _saved_points(points: Points) -> SavedPoints:
    # Bare points still know the texts of the columns that they have shed.
    columns = {*points.feature_names, *points.spare}
    return SavedPoints(
        features=points.feature_names,
        target=points.target_name,
        former_target=points.former_target,
        classes=points.classes,
        levels={name: texts for name, texts in points.levels.items() if name in columns},
        projection=SavedProjection(**asdict(points.projection)),
        X=_listed(points.X, np.isnan(points.X)),
        y=_listed(points.y, ~points.labelled),
        tickets=points.tickets.tolist(),
        spare={name: _listed(column, np.isnan(column)) for name, column in points.spare.items()},
    )


def _listed(numbers: Array, gaps: Bools) -> Any:
    return (np.where(gaps, np.array(None), numbers) if gaps.any() else numbers).tolist()


def _points(saved: SavedPoints) -> Points:
    """The types are right by now. What is left to check is that the parts agree with each other."""
    names = saved.features
    X = as_features(np.array(saved.X, dtype=np.float64) if saved.X else np.empty((0, len(names))), gaps_allowed=True)
    classes = encode(np.array(saved.classes, dtype=object), saved.classes)[1]
    if len(set(classes)) < len(classes):
        raise ValueError("its classes are not distinct labels")
    y: Array = _column(saved.y, "y")
    if classes:
        _check_codes(y, len(classes))
        y = np.nan_to_num(y, nan=UNLABELLED).astype(np.int64)
    tickets = as_numbers(saved.tickets, "tickets")
    spare = {name: _column(column, name) for name, column in saved.spare.items()}
    if any(len(each) != len(X) for each in (y, tickets, *spare.values())) or X.shape[1] != len(names):
        raise ValueError("the lists of its points differ in length")
    columns = dict(zip(names, X.T, strict=True)) | spare
    for name, values in saved.levels.items():
        if name not in columns:
            raise ValueError(f"it lists the values of a column {name!r} that it lacks")
        _check_codes(columns[name], len(values))
    if not saved.target and (classes or not np.isnan(y).all()):
        raise ValueError("its points have answers, but no target")
    projection = _projection(saved.projection, len(names))
    return Points(X, y, tickets, classes, names, saved.target, saved.levels, spare, projection, saved.former_target)


def _column(numbers: Any, name: str) -> Floats:
    return as_numbers(numbers, name, gaps_allowed=True)


def _check_codes(codes: Floats, count: int) -> None:
    if not count or not (np.isin(codes, np.arange(count)) | np.isnan(codes)).all():
        raise ValueError("a point's class or text is not among those listed")


def _projection(saved: SavedProjection, features: int) -> Projection:
    across, up = saved.axes
    if saved.axes != Projection.axes and (across == up or not {across, up} <= set(range(features))):
        raise ValueError("its axes are not two of its features")
    if not saved.directions:
        return Projection(saved.axes)
    vectors = as_numbers([*saved.directions, saved.origin, saved.unit], "A list of coordinates")
    if features < 2 or vectors.shape != (4, features) or min(saved.unit) <= 0 or len(saved.shares) != 2:
        raise ValueError("its PCA plane is impossible")
    return Projection(**msgspec.structs.asdict(saved))
