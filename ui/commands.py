"""The commands that need no window."""

import json
import sys
from argparse import Namespace
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from mllab.contract.method import CLASSIFY, REGRESS, Method
from mllab.contract.parameters import Choice, Number, Parameter
from mllab.data.columns import choose_columns, matching_columns
from mllab.data.table import read_table
from mllab.errors import InputError
from mllab.evaluation.bench import Bench
from mllab.evaluation.run import Run
from mllab.evaluation.selection import compare_on, first_method, folds_from, sweep_on
from mllab.experiment import Experiment, experiment_on
from mllab.experiment_file import SUFFIX, is_experiment, open_experiment, save_experiment
from mllab.registry import method, methods
from mllab.words import error_text, number, percent, value_text


def _experiment(arguments: Namespace) -> tuple[Experiment, list[str]]:
    """With notes on what was left out, or had no effect."""
    if (arguments.seed or 0) < 0:
        raise InputError("The seed cannot be negative.")
    experiment, notes = _saved(arguments) if is_experiment(arguments.file) else _from_table(arguments)
    if arguments.scale:
        experiment = replace(experiment, standardise=arguments.scale == "standard")
    chosen = experiment.method
    idle = [name for name in _settings(arguments) if not chosen.parameters()[name].when(chosen)]
    return experiment, notes + [f"{name} has no effect with these settings." for name in idle]


def _columns(experiment: Experiment) -> str:
    return f"Features: {', '.join(experiment.points.feature_names)}. Target: {experiment.points.target_name}."


def _print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def sweep(arguments: Namespace) -> int:
    experiment, notes = _experiment(arguments)
    found = sweep_on(Bench(experiment, folds_from(arguments.folds)), arguments.param, arguments.values or ())
    points, notes = experiment.points, notes + found.notes
    if arguments.json:
        print(
            json.dumps(asdict(found) | {"features": points.feature_names, "target": points.target_name, "notes": notes})
        )
        return 0
    results = zip(found.values, found.train_error, found.validation_error, found.test_error, strict=True)
    rows = [
        [value_text(value), *(error_text(each, bool(points.classes)) for each in errors)] for value, *errors in results
    ]
    _print_table([[found.param, "train", "validation", "test"], *rows])
    print(f"Best by validation: {found.param} = {value_text(found.best)}.", _columns(experiment), *notes, sep="\n")
    return 0


def compare(arguments: Namespace) -> int:
    if not is_experiment(arguments.file):
        arguments.method = first_method(arguments.task or CLASSIFY).id
    experiment, notes = _experiment(arguments)
    standings = compare_on(Bench(experiment, folds_from(arguments.folds)), experiment.compared)
    if arguments.json:
        print(json.dumps([asdict(each) for each in standings if not each.note]))
        notes += [f"Left out {each.method}: {each.note}" for each in standings if each.note]
        print(_columns(experiment), *notes, sep="\n", file=sys.stderr)
        return 0
    text = partial(error_text, of_classes=bool(experiment.points.classes))
    rows = [
        [
            each.method,
            text(each.validation_error),
            f"{text(each.behind_best)} ± {text(each.interval)}",
            text(each.test_error),
            each.note or f"{number(1000 * (each.seconds or 0), 2)} ms",
        ]
        for each in standings
    ]
    _print_table([["method", "validation", "behind the best", "test", "fit"], *rows])
    print(_columns(experiment), *notes, sep="\n")
    return 0


def fit(arguments: Namespace) -> int:
    if arguments.save and not is_experiment(arguments.save):
        raise InputError(f"The name after --save must end in {SUFFIX}.")
    experiment, notes = _experiment(arguments)
    chosen = experiment.method
    run = Run(experiment)
    run.timeline.finish()
    model = run.timeline.at(experiment.step)
    if model.failure:
        raise InputError(model.failure)
    result, points = run.assess(model, experiment.threshold), experiment.points
    report: dict[str, Any] = {
        "method": chosen.id,
        "task": chosen.task,
        "settings": chosen.settings(),
        "features": points.feature_names,
        "target": points.target_name,
        "scale": "standard" if experiment.standardise else "none",
        "rows": int(points.labelled.sum()),
        "train_rows": int(run.training.sum()),
        "test_rows": int(run.testing.sum()),
        "classes": [points.classes[k] for k in np.unique(points.y[points.labelled])] if points.classes else [],
        "steps": int(model.step),
        "train_error": result.train_error,
        "test_error": result.test_error,
        "notes": notes,
    }
    if arguments.save:
        save_experiment(experiment, arguments.save)
    print(json.dumps(report) if arguments.json else _in_words(report))
    return 0


def _settings(arguments: Namespace) -> dict[str, str]:
    settings = {}
    for item in arguments.set:
        name, equals, value = item.partition("=")
        if not equals or name.strip() in ("task", "start", "changes"):
            raise InputError(f"--set takes a parameter as NAME=VALUE, not {item!r}.")
        settings[name.strip()] = value.strip()
    return settings


def _saved(arguments: Namespace) -> tuple[Experiment, list[str]]:
    if arguments.features or arguments.target:
        raise InputError("An experiment has its own columns. Leave out --features and --target.")
    saved = open_experiment(arguments.file)
    own, settings = saved.method, _settings(arguments)
    kept = {**own.settings(), "start": own.start, "changes": own.changes} if arguments.method in (None, own.id) else {}
    chosen = method(arguments.method or own.id, task=arguments.task or own.task, **kept | settings)
    seed = saved.seed if arguments.seed is None else arguments.seed
    experiment = replace(saved.with_method(chosen), seed=seed, step=saved.step if chosen == own else None)
    notes = [] if experiment.step is None else [f"The experiment is paused at step {experiment.step:,}."]
    return _with_test(experiment, arguments, None, notes)


def _from_table(arguments: Namespace) -> tuple[Experiment, list[str]]:
    if not arguments.method:
        raise InputError("Name a method with --method. `mllab methods` lists them.")
    chosen = method(arguments.method, task=arguments.task or "", **_settings(arguments))
    table = read_table(arguments.file)
    data = choose_columns(table, arguments.features, arguments.target, numeric_target=chosen.task == REGRESS)
    if data.y is None:
        raise InputError(
            f"No column looks like the target. Name one of {', '.join(table.names)} with --target"
            + (", or use --task regress." if chosen.task != REGRESS else ".")
        )
    return _with_test(experiment_on(data, chosen, arguments.seed or 0), arguments, table.names, list(data.notes))


def _with_test(
    experiment: Experiment, arguments: Namespace, names: tuple[str, ...] | None, notes: list[str]
) -> tuple[Experiment, list[str]]:
    if not arguments.test:
        return experiment, notes
    points = experiment.points
    test = matching_columns(
        read_table(arguments.test), points.feature_names, points.target_name, names, not points.classes
    )
    notes += [f"{arguments.test.name}: {note}" for note in test.notes]
    return experiment.tested_on(test), notes


def _in_words(report: dict[str, Any]) -> str:
    def error(value: float | None) -> str:
        return (
            "none" if value is None else percent(value) if report["classes"] else f"{number(value, 6)} (mean squared)"
        )

    settings = ", ".join(f"{name}={value}" for name, value in report["settings"].items())
    lines = {
        "method": f"{report['method']} ({settings})",
        "features": ", ".join(report["features"]) + " (standardised)" * (report["scale"] == "standard"),
        "target": report["target"],
        "classes": ", ".join(map(str, report["classes"])),
        "rows": f"{report['rows']:,}: {report['train_rows']:,} training, {report['test_rows']:,} test",
        "train error": error(report["train_error"]),
        "test error": error(report["test_error"]),
    }
    return "\n".join([*(f"{name:<12} {text}" for name, text in lines.items() if text), *report["notes"]])


def list_methods(arguments: Namespace) -> int:
    if arguments.json:
        print(json.dumps([_described(kind) for kind in methods()]))
        return 0
    for kind in methods():
        print(f"{kind.id:<15} {kind.school:<15} {', '.join(kind.tasks):<18} {kind.idea}")
        print(" " * 16 + " ".join(f"{name}={value}" for name, value in kind().settings().items()))
    return 0


def _described(kind: type[Method]) -> dict[str, Any]:
    def details(parameter: Parameter) -> dict[str, Any]:
        common = {"default": parameter.default, "help": parameter.help}
        if isinstance(parameter, Number):
            return common | {"least": parameter.least, "most": parameter.most, "auto": parameter.automatic}
        return common | ({"options": list(parameter.options)} if isinstance(parameter, Choice) else {})

    parameters = {name: details(parameter) for name, parameter in kind.parameters().items()}
    return {
        "id": kind.id,
        "name": kind.name,
        "school": kind.school,
        "tasks": kind.tasks,
        "idea": kind.idea,
        "parameters": parameters,
    }
