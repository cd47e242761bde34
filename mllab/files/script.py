"""An experiment as a short Python script that gives the same numbers. The user's text is only ever in literals."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pprint import pformat
from textwrap import indent
from typing import Any, NamedTuple

import numpy as np

from mllab.base.errors import InputError
from mllab.base.parameters import changed_settings
from mllab.data.dataset import Dataset
from mllab.data.points import Points
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.scripted import experiment_from, generate
from mllab.external.method import ExternalMethod
from mllab.external.student import StudentsMethod
from mllab.files.tables import point_columns
from mllab.files.workspace import Source
from mllab.model.method import Method
from mllab.tables.columns import load
from mllab.tables.frames import dataset

MOST_WRITTEN_OUT = 100_000


class _Origin(NamedTuple):
    """An origin is a way to get the points: its code, the data that it gives, and the options of `run` for them."""

    code: str
    data: Dataset
    options: dict[str, Any]


def python_script(experiment: Experiment, source: Source | None = None) -> str:
    # The scaling is always spelled out: `run` has none by default, where the window standardises a table.
    options = (
        {"scale": experiment.preparation.scale}
        | changed_settings(experiment.preparation)
        | changed_settings(experiment.extras)
    )
    if experiment.seed:
        options["seed"] = experiment.seed
    if experiment.step is not None:
        options["step"] = experiment.step
    if experiment.hidden.any():
        options["share_labelled"] = experiment.share_labelled
    if threshold := experiment.threshold:
        options["threshold"] = (experiment.points.classes[threshold.label], threshold.lead)
    origin = next(each for each in _origins(experiment, source) if _reproduces(each, experiment, options))
    return "\n".join(
        [
            "import mllab\n",
            f"data = {origin.code}",
            f"method = {_method_code(experiment.method)}",
            f"result = {_call('run', [], _all_options(origin, options), 'method', 'data')}",
            'print("train error", result.train_error)',
            'print("test error", result.test_error)\n',
        ]
    )


def _all_options(origin: _Origin, options: dict[str, Any]) -> dict[str, Any]:
    """Points that are written out leave out their hidden labels, so no share need hide them."""
    written_out = isinstance(origin.options["test"], list)
    return origin.options | {
        name: value for name, value in options.items() if not (written_out and name == "share_labelled")
    }


def _call(function: str, arguments: list[Any], options: Mapping[str, Any], *names: str) -> str:
    def literal(value: object) -> str:
        return pformat(value, width=100, compact=True, sort_dicts=False)

    parts = [*names, *map(literal, arguments), *(f"{name}={literal(value)}" for name, value in options.items())]
    if len(line := ", ".join(parts)) < 90:
        return f"mllab.{function}({line})"
    return f"mllab.{function}(\n" + indent("".join(f"{part},\n" for part in parts), "    ") + ")"


def _method_code(method: Method) -> str:
    settings: dict[str, Any] = {}
    if method.task != method.tasks[0]:
        settings["task"] = method.task
    settings |= changed_settings(method)
    if method.start:
        settings["start"] = method.start
    if method.changes:
        settings["changes"] = [tuple(change) for change in method.changes]
    if not isinstance(method, ExternalMethod):
        return _call("method", [method.id], settings)
    if isinstance(method.method_spec, StudentsMethod):
        return _call("load_method", [str(method.method_spec.script.path)], settings)
    raise InputError(f"A script cannot recreate {method.name}, whose code is in {method.method_spec.origin}.")


def _origins(experiment: Experiment, source: Source | None) -> Iterator[_Origin]:
    """Yield the ways to get the points, with the shortest first."""
    points = experiment.points
    share = {"test": experiment.held_out}
    if (recipe := experiment.recipe) and not experiment.edited:
        settings: dict[str, Any] = changed_settings(recipe) | {"seed": recipe.seed}
        if not recipe.has_truth:
            settings["size"] = recipe.size
        split = {"split_seed": recipe.seed} if recipe.seed != experiment.seed else {}
        yield _Origin(
            _call("generate", [recipe.generator], settings), generate(recipe.generator, **settings), share | split
        )
    if source and source.path and not experiment.edited:
        settings = {"features": list(points.feature_names), "target": points.target_name or None, "keep_gaps": True}
        settings["task"] = experiment.method.task
        settings |= {name: value for name, value in asdict(source.reading).items() if value is not None}
        # The file may have gone or changed.
        with suppress(InputError):
            yield _Origin(_call("load", [str(source.path)], settings), load(source.path, **settings), share)
    if points.X.size > MOST_WRITTEN_OUT:
        raise InputError(f"A script holds up to {MOST_WRITTEN_OUT:,} numbers. Export the points as CSV, and open that.")
    yield _written_out(experiment)


def _written_out(experiment: Experiment) -> _Origin:
    points = experiment.censored
    listed = [
        [cell if cell == cell else None for cell in np.asarray(column).tolist()]
        for _, column in point_columns(replace(experiment, points=points.bare))
    ]
    X = dict(zip(points.feature_names, listed, strict=False))
    y = listed[len(points.feature_names)]
    levels = {name: points.levels[name] for name in X if name in points.levels}
    settings: dict[str, Any] = {"y": y} if points.target_name else {}
    if levels:
        settings |= {"features": list(X), "levels": levels}
    options: dict[str, Any] = {"test": np.flatnonzero(experiment.testing).tolist()}
    if points.classes:
        options["classes"] = list(points.classes)
    return _Origin(_call("dataset", [X], settings), dataset(X, **settings), options)


def _reproduces(origin: _Origin, experiment: Experiment, options: dict[str, Any]) -> bool:
    def essence(points: Points) -> tuple[object, ...]:
        return (
            points.X.shape,
            np.nan_to_num(points.X, nan=np.inf).tobytes(),
            str(points.classes),
            np.nan_to_num(points.y, nan=np.inf).tobytes(),
        )

    try:
        again = experiment_from(experiment.method, origin.data, **_all_options(origin, options))
    except InputError:
        return False
    return essence(again.censored) == essence(experiment.censored) and np.array_equal(again.testing, experiment.testing)
