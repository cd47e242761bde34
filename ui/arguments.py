"""From a command's arguments to the workspace that they describe."""

import sys
from argparse import Namespace
from dataclasses import fields, replace
from pathlib import Path

from mllab.contract.method import REGRESS, SUPERVISED, Method
from mllab.data.columns import choose_columns, matching_columns
from mllab.data.preparation import Preparation
from mllab.data.reading import SEPARATORS, Reading
from mllab.data.table import read_table
from mllab.errors import InputError
from mllab.experiment import Experiment, experiment_on
from mllab.experiment_file import is_experiment, open_workspace
from mllab.guests.guest import successor
from mllab.guests.student import load_method
from mllab.opening import Opening
from mllab.registry import method
from mllab.workspace import Source, Workspace

from .examples import TASKS, default_method, example


def described(arguments: Namespace, for_canvas: bool = False) -> tuple[Workspace, list[str]]:
    """With notes on what was left out, or had no effect. For the canvas, whatever is not given is guessed."""
    if (arguments.seed or 0) < 0:
        raise InputError("The seed cannot be negative.")
    if arguments.file is None:
        chosen = _method(arguments, example(default_method(arguments.task or TASKS[0]).task).method)
        workspace = Workspace(example(chosen.task).with_method(chosen))
    elif is_experiment(arguments.file):
        workspace = _saved(arguments)
    else:
        workspace = _guessed(arguments) if for_canvas else _from_table(arguments)
    experiment, source = workspace.experiment, workspace.source
    steps = _assignments(arguments.prepare, "--prepare") | ({"scale": arguments.scale} if arguments.scale else {})
    experiment = replace(experiment, preparation=Preparation.configured(**experiment.preparation.settings() | steps))
    notes = [*(source.notes if source else ()), *experiment.gap_notes()]
    if arguments.test:
        experiment, test_notes = _with_test(experiment, arguments, source)
        notes += test_notes
    chosen = experiment.method
    idle = [name for name in _assignments(arguments.set, "--set") if not chosen.parameters()[name].when(chosen)]
    notes += [f"{name} has no effect with these settings." for name in idle]
    notes += [] if experiment.step is None else [f"The experiment is paused at step {experiment.step:,}."]
    return replace(workspace, experiment=experiment), notes


def _assignments(items: list[str], flag: str) -> dict[str, str]:
    settings = {}
    for item in items:
        name, equals, value = item.partition("=")
        if not equals or name.strip() in ("task", "start", "changes"):
            raise InputError(f"{flag} takes a parameter as NAME=VALUE, not {item!r}.")
        settings[name.strip()] = value.strip()
    return settings


def _reading(arguments: Namespace) -> Reading:
    options = {each.name: getattr(arguments, each.name) for each in fields(Reading)}
    by_name = {name.lower(): sign for sign, name in SEPARATORS.items()} | {"space": " ", "\\t": "\t", "point": "."}
    for name in ("separator", "decimal"):
        options[name] = by_name.get(options[name], options[name])
    return Reading(**options)


def _method(arguments: Namespace, own: Method | None = None) -> Method:
    """A method that is the experiment's `own` keeps its settings."""
    name, task = arguments.method, arguments.task or (own.task if own else "")
    if name and name.lower().endswith(".py"):
        chosen = load_method(name, task=task)
        chosen = successor(own, type(chosen)) if own and own.task == task else chosen
    elif own and name in (None, own.id) and task == own.task:
        chosen = own
    else:
        chosen = method(name or (own.id if own else ""), task=task)
    settings = _assignments(arguments.set, "--set")
    kept = {"task": chosen.task, "start": chosen.start, "changes": chosen.changes, **chosen.settings()}
    return chosen.configured(**kept | settings) if settings else chosen


def _saved(arguments: Namespace) -> Workspace:
    if arguments.features or arguments.target or (_reading(arguments) != Reading() and not arguments.test):
        raise InputError("An experiment has its own columns. Leave out --features, --target and the reading options.")
    workspace = open_workspace(arguments.file.absolute())
    saved, chosen = workspace.experiment, _method(arguments, workspace.experiment.method)
    seed = saved.seed if arguments.seed is None else arguments.seed
    same = (chosen.id, chosen.settings()) == (saved.method.id, saved.method.settings())
    experiment = replace(saved.with_method(chosen), seed=seed, step=saved.step if same else None)
    return replace(workspace, experiment=replace(experiment, threshold=saved.threshold if same else None))


def _show_progress(share: float) -> None:
    if sys.stderr.isatty():
        print(f"\rReading… {share:.0%}" if share < 1 else "\r" + " " * 14 + "\r", end="", file=sys.stderr)


def _guessed(arguments: Namespace) -> Workspace:
    if arguments.method or arguments.task or arguments.set:
        methods: tuple[Method, ...] = (
            _method(arguments, None if arguments.method else default_method(arguments.task or TASKS[0])),
        )
    else:
        methods = tuple(map(default_method, TASKS))
    features = arguments.features and tuple(arguments.features)
    opening = Opening(
        arguments.file.absolute(), methods, _reading(arguments), features, arguments.target, arguments.seed or 0
    )
    preview = opening.run(_show_progress)
    _show_progress(1)
    if preview.workspace is None:
        raise InputError(preview.problem)
    return preview.workspace


def _from_table(arguments: Namespace) -> Workspace:
    if not arguments.method:
        raise InputError("Name a method with --method. `mllab methods` lists them.")
    chosen, path, reading = _method(arguments), arguments.file, _reading(arguments)
    table, supervised = read_table(path, reading, _show_progress), chosen.task in SUPERVISED
    _show_progress(1)
    data = choose_columns(
        table,
        arguments.features,
        arguments.target,
        numeric_target=chosen.task == REGRESS,
        no_target=not supervised,
        keep_gaps=True,
    )
    if data.y is None and supervised:
        raise InputError(
            f"No column looks like the target. Name one of {', '.join(table.names)} with --target"
            + (", or use --task regress." if chosen.task != REGRESS else ".")
        )
    source = Source(path.name, data.notes, table.names, path.absolute(), reading)
    return Workspace(experiment_on(data, chosen, arguments.seed or 0), source)


def _with_test(experiment: Experiment, arguments: Namespace, source: Source | None) -> tuple[Experiment, list[str]]:
    points, path = experiment.points, Path(arguments.test)
    test = matching_columns(
        read_table(path, _reading(arguments)),
        points.feature_names,
        points.target_name,
        source.columns if source else None,
        not points.classes,
        points.levels,
        keep_gaps=experiment.preparation.gaps != "drop",
    )
    return experiment.tested_on(test), [f"{path.name}: {note}" for note in test.notes]
