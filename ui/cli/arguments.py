"""Turn a command's arguments into the workspace that they describe."""

import sys
from argparse import Namespace
from contextlib import suppress
from dataclasses import fields, replace

from mllab.base.errors import InputError
from mllab.base.tasks import CLASSIFY, SUPERVISED
from mllab.data.preparation import Preparation
from mllab.evaluation.experiment import Experiment
from mllab.external.method import successor
from mllab.external.student import load_method
from mllab.files.experiment_file import is_experiment, open_workspace
from mllab.files.opening import Opening, with_test_table
from mllab.files.workspace import Workspace
from mllab.model.method import Method
from mllab.schools.registry import method
from mllab.tables.reading import SEPARATORS, Reading
from mllab.tables.table import read_table

from ..document.examples import TASKS, default_method, example


def described(arguments: Namespace, for_canvas: bool = False) -> tuple[Workspace, list[str]]:
    """Build the workspace, with notes on what was left out or had no effect. A canvas gets two features, not all."""
    if (arguments.seed or 0) < 0:
        raise InputError("The seed cannot be negative.")
    if arguments.file is None:
        chosen = _method(arguments, example(default_method(arguments.task or TASKS[0]).task).method)
        workspace = Workspace(example(chosen.task).with_method(chosen))
    elif is_experiment(arguments.file):
        workspace = _saved(arguments)
    else:
        workspace = _from_table(arguments, for_canvas)
    if arguments.test:
        workspace = with_test_table(workspace, arguments.test, reading_of(arguments))
    experiment = workspace.experiment
    source = workspace.source
    steps = assignments(arguments.prepare, "--prepare") | ({"scale": arguments.scale} if arguments.scale else {})
    experiment = replace(experiment, preparation=Preparation.configured(**experiment.preparation.settings() | steps))
    notes = [*experiment.gap_notes(), *(source.notes if source else ())]
    chosen = experiment.method
    idle = [name for name in assignments(arguments.set, "--set") if not chosen.parameters()[name].when(chosen)]
    notes += [f"{name} has no effect with these settings." for name in idle]
    if "rebalance" in steps and chosen.task != CLASSIFY:
        notes.append("rebalance has no effect without classes.")
    notes += [] if experiment.step is None else [f"The experiment is paused at step {experiment.step:,}."]
    return replace(workspace, experiment=experiment), notes


def columns_in_words(experiment: Experiment) -> str:
    points = experiment.points
    features = f"Features: {', '.join(points.feature_names)}."
    return f"{features} Target: {points.target_name}." if points.supervised else features


def assignments(items: list[str], flag: str) -> dict[str, str]:
    settings = {}
    for item in items:
        name, equals, value = item.partition("=")
        if not equals or name.strip() in ("task", "start", "changes"):
            raise InputError(f"{flag} takes a parameter as NAME=VALUE, not {item!r}.")
        settings[name.strip()] = value.strip()
    return settings


def reading_of(arguments: Namespace) -> Reading:
    options = {each.name: getattr(arguments, each.name) for each in fields(Reading)}
    by_name = {name.lower(): sign for sign, name in SEPARATORS.items()} | {"space": " ", "\\t": "\t", "point": "."}
    for name in ("separator", "decimal"):
        options[name] = by_name.get(options[name], options[name])
    return Reading(**options)


def _method(arguments: Namespace, own: Method) -> Method:
    """A method that is the experiment's `own` keeps its settings."""
    name = arguments.method or own.id
    task = arguments.task or own.task
    if name.lower().endswith(".py"):
        chosen = load_method(name, task=task)
        chosen = successor(own, type(chosen)) if own.task == task else chosen
    else:
        chosen = own if (name, task) == (own.id, own.task) else method(name, task=task)
    return _with_settings(chosen, arguments)


def _with_settings(chosen: Method, arguments: Namespace) -> Method:
    settings = assignments(arguments.set, "--set")
    kept = {"task": chosen.task, "start": chosen.start, "changes": chosen.changes, **chosen.settings()}
    return chosen.configured(**kept | settings) if settings else chosen


def _methods_on_offer(arguments: Namespace) -> tuple[Method, ...]:
    """Give the method once for each task that the table may choose. A setting such as a hinge loss rules some out."""
    name = arguments.method
    task = arguments.task or ""
    if name:
        first = load_method(name, task=task) if name.lower().endswith(".py") else method(name, task=task)
        others = [] if task else [each for each in first.tasks if each != first.task and each in SUPERVISED]
        methods = [first, *(type(first)(task=each) for each in others)]
    else:
        methods = [default_method(each) for each in ([task] if task else TASKS)]
    offered = []
    for each in methods:
        with suppress(InputError):
            offered.append(_with_settings(each, arguments))
    # If the settings suit no task, the first one says why.
    return tuple(offered) or (_with_settings(methods[0], arguments),)


def _saved(arguments: Namespace) -> Workspace:
    if arguments.features or arguments.target or (reading_of(arguments) != Reading() and not arguments.test):
        raise InputError("An experiment has its own columns. Leave out --features, --target and the reading options.")
    workspace = open_workspace(arguments.file.absolute())
    saved = workspace.experiment
    chosen = _method(arguments, workspace.experiment.method)
    seed = saved.seed if arguments.seed is None else arguments.seed
    same = (chosen.id, chosen.settings()) == (saved.method.id, saved.method.settings())
    experiment = replace(saved.with_method(chosen), seed=seed, step=saved.step if same else None)
    return replace(workspace, experiment=replace(experiment, threshold=saved.threshold if same else None))


def _show_progress(share: float) -> None:
    if sys.stderr.isatty():
        print(f"\rReading… {share:.0%}" if share < 1 else "\r" + " " * 14 + "\r", end="", file=sys.stderr)


def _from_table(arguments: Namespace, for_canvas: bool) -> Workspace:
    path = arguments.file.absolute()
    reading = reading_of(arguments)
    opening = Opening(
        path,
        _methods_on_offer(arguments),
        reading,
        arguments.features and tuple(arguments.features),
        arguments.target,
        arguments.seed or 0,
        most_features=2 if for_canvas else None,
    )
    table = read_table(path, reading, _show_progress)
    workspace = opening.workspace_on(table)
    points = workspace.experiment.points
    if points.supervised and points.target_name not in table.names and not for_canvas:
        names = ", ".join(table.names)
        other_task = ", or use --task regress" if workspace.experiment.method.task == CLASSIFY else ""
        raise InputError(f"No column looks like the target. Name one of {names} with --target{other_task}.")
    return workspace
