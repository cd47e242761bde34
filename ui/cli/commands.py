"""These commands train, compare and predict, with no window."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from mllab.base.errors import InputError
from mllab.base.streams import only_output
from mllab.base.tasks import CLUSTER
from mllab.base.words import error_text, number, percent, value_text
from mllab.data.rebalancing import COPY, THIN
from mllab.data.sample import Sample
from mllab.evaluation.clusters import silhouette_notes, silhouettes
from mllab.evaluation.cross_validation import CrossValidator
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.findings import findings
from mllab.evaluation.run import Run
from mllab.evaluation.selection import compare_on, folds_from, sweep_on
from mllab.external.student import load_method
from mllab.files.experiment_file import SUFFIX, content_to_save, is_experiment
from mllab.files.predicting import (
    check_output,
    csv_pieces,
    open_model,
    predict_table,
    with_own_method,
    write_predictions,
)
from mllab.files.safe_file import check_writable, write_safely
from mllab.model.measures import BALANCED_ERROR, SHARE_OUTSIDE, SQUARED_ERROR, WRONG_SHARE, Measure
from mllab.model.partition import NOISE, Partition
from mllab.model.unsupervised import Clustering
from mllab.tables.new_rows import read_new_table

from .arguments import assignments, columns_in_words, described, reading_of


def _experiment(arguments: Namespace) -> tuple[Experiment, list[str]]:
    workspace, notes = described(arguments)
    return workspace.experiment, notes


def _require_method(arguments: Namespace) -> None:
    if not (arguments.method or is_experiment(arguments.file)):
        raise InputError("Name a method with --method. `mllab methods` lists them.")


def _print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def sweep(arguments: Namespace) -> int:
    _require_method(arguments)
    experiment, notes = _experiment(arguments)
    validator = CrossValidator(experiment, folds_from(arguments.folds))
    found = sweep_on(validator, arguments.param, arguments.values or (), kept=assignments(arguments.set, "--set"))
    points = experiment.points
    notes = notes + found.notes
    if arguments.json:
        columns_taken = {"features": points.feature_names, "target": points.target_name}
        print(json.dumps(asdict(found) | columns_taken | {"notes": notes}), file=arguments.out)
        return 0
    columns: dict[str, Sequence[float | None]] = {"train": found.train_error, "validation": found.validation_error}
    columns |= {"test": found.test_error} | ({"silhouette": found.silhouette} if found.silhouette else {})
    shares = found.measure in (WRONG_SHARE.name, BALANCED_ERROR.name, SHARE_OUTSIDE.name)
    results = zip(found.values, *columns.values(), strict=True)
    rows = [[value_text(value), *(error_text(each, shares) for each in errors)] for value, *errors in results]
    _print_table([[found.param, *columns], *rows])
    if not points.supervised or found.measure == BALANCED_ERROR.name:
        print(f"Each error is the {found.measure}.")
    if found.best is not None:
        judge = "silhouette" if found.silhouette else "validation"
        print(f"Best by {judge}: {found.param} = {value_text(found.best)}.")
    print(columns_in_words(experiment), *notes, sep="\n")
    return 0


def compare(arguments: Namespace) -> int:
    experiment, notes = _experiment(arguments)
    validator = CrossValidator(experiment, folds_from(arguments.folds))
    standings = compare_on(validator, experiment.compared)
    if not experiment.points.supervised or validator.is_balanced:
        notes.append(f"Ranked by {standings[0].measure}.")
    if experiment.method.task == CLUSTER:
        notes += silhouette_notes(validator.sample)
    if arguments.json:
        print(json.dumps([asdict(each) for each in standings if not each.note]), file=arguments.out)
        notes += [f"Left out {each.method}: {each.note}" for each in standings if each.note]
        print(columns_in_words(experiment), *notes, sep="\n", file=sys.stderr)
        return 0
    text = partial(error_text, of_classes=bool(experiment.points.classes))
    rows = [
        [
            each.method,
            text(each.validation_error),
            f"{text(each.behind_best)} ± {text(each.interval)}" if not each.note else "–",
            text(each.test_error),
            each.note or f"{number(1000 * (each.seconds or 0), 2)} ms",
        ]
        for each in standings
    ]
    _print_table([["method", "validation", "behind the best", "test", "fit"], *rows])
    print(columns_in_words(experiment), *notes, sep="\n")
    return 0


def fit(arguments: Namespace) -> int:
    _require_method(arguments)
    if arguments.save and not is_experiment(arguments.save):
        raise InputError(f"The name after --save must end in {SUFFIX}.")
    if arguments.save:
        check_writable(arguments.save)
    workspace, notes = described(arguments)
    content = content_to_save(workspace, arguments.save) if arguments.save else b""
    experiment = workspace.experiment
    chosen = experiment.method
    run = Run(experiment)
    model = run.model_at_step()
    result = run.assess(model, experiment.threshold)
    points = experiment.points
    report: dict[str, Any] = {
        "method": chosen.id,
        "task": chosen.task,
        "settings": chosen.settings(),
        "features": points.feature_names,
        "target": points.target_name,
        "scale": experiment.preparation.scale,
        "preparation": experiment.preparation.settings(),
        "prepared_features": run.sample.feature_names,
        "rows": int(experiment.usable.sum()),
        "train_rows": int(run.training.sum()),
        "test_rows": int(run.testing.sum()),
        "classes": [points.classes[k] for k in np.unique(points.y[experiment.usable])] if points.classes else [],
        "steps": int(model.step),
        "measure": result.measure.name,
        "train_error": result.train_error,
        "test_error": None if result.test_error == np.inf else result.test_error,
        "notes": notes,
    }
    report["train_balanced_error"], report["test_balanced_error"] = result.balanced_errors
    report["train_r2"], report["test_r2"] = result.r2
    notes += [each.sentence for each in findings(experiment)]
    notes += _rebalancing_notes(run.sample)
    if outliers := int(run.training.sum()) - len(np.unique(run.sample.rows)) - len(run.sample.thinned_out):
        notes.append(f"Outliers not trained on: {outliers:,}.")
    if result.test_error == np.inf:
        notes.append("A test point has a density of 0, so the test error is infinite.")
    if hidden := int(experiment.hidden.sum()):
        notes.append(f"Training rows whose labels are hidden: {hidden:,}.")
    if isinstance(model, Clustering):
        sample = model.sample
        noise, *sizes = np.bincount(result.answers[sample.rows] - NOISE, minlength=model.clusters + 1).tolist()
        report["clusters"] = sizes
        if isinstance(model, Partition) and model.finds_noise:
            report["noise"] = noise
        report["silhouette"] = float(silhouettes(model, sample.X, sample.rows).mean())
        notes += silhouette_notes(sample)
    if arguments.save:
        write_safely(arguments.save, content)
    print(json.dumps(report) if arguments.json else _in_words(report, result.measure), file=arguments.out)
    return 0


def _rebalancing_notes(sample: Sample) -> list[str]:
    if sample.class_weights is not None:
        weights = (
            f"{name}: {number(weight)}" for name, weight in zip(sample.classes, sample.class_weights, strict=True)
        )
        return [f"The classes' weights are {', '.join(weights)}."]
    if sample.rebalancing == COPY:
        return [f"Copies added to the training rows: {len(sample) - len(np.unique(sample.rows)):,}."]
    return [f"Training rows thinned out: {len(sample.thinned_out):,}."] if sample.rebalancing == THIN else []


def predict(arguments: Namespace) -> int:
    if arguments.output:
        check_output(arguments.output, filter(None, (arguments.model, arguments.file, arguments.method)))
    # What a student's method prints must not land in the table.
    with only_output():
        workspace = open_model(arguments.model)
        experiment = workspace.experiment
        loaded = load_method(arguments.method, task=experiment.method.task) if arguments.method else None
        workspace = with_own_method(workspace, loaded)
        table = read_new_table(arguments.file, reading_of(arguments), experiment.points.feature_names)
        predictions = predict_table(workspace, table)
    if arguments.output:
        write_predictions(predictions, arguments.output)
        print(f"Wrote {arguments.output}.", *predictions.notes, sep="\n")
    else:
        print(*predictions.notes, sep="\n", file=sys.stderr)
        # As text, the lines' ends would be doubled on Windows, and letters beyond its code page lost.
        sys.stdout.buffer.writelines(piece.encode(errors="replace") for piece in csv_pieces(predictions))
        sys.stdout.flush()
    return 0


def _in_words(report: dict[str, Any], measure: Measure) -> str:
    def error(value: float | None) -> str:
        if value is None:
            return "infinite" if report["test_rows"] else "none"
        name = {WRONG_SHARE: "", SQUARED_ERROR: " (mean squared)"}.get(measure, f" ({measure.name})")
        return (percent(value) if measure.is_share else number(value, 6)) + name

    def by_part(key: str, text: Callable[[float], str]) -> str:
        values = {part: report[f"{part}_{key}"] for part in ("train", "test")}
        return ", ".join(f"{part} {text(value)}" for part, value in values.items() if value is not None)

    settings = ", ".join(f"{name}={value}" for name, value in report["settings"].items())
    lines = {
        "method": f"{report['method']} ({settings})",
        "features": ", ".join(report["features"]) + (" (standardised)" if report["scale"] == "standard" else ""),
        "prepared": ", ".join(report["prepared_features"]) if report["prepared_features"] != report["features"] else "",
        "task": report["task"],
        "target": report["target"],
        "classes": ", ".join(map(str, report["classes"])),
        "rows": f"{report['rows']:,}: {report['train_rows']:,} training, {report['test_rows']:,} test",
        "clusters": (", ".join(f"{size:,}" for size in report["clusters"]) or "none") if "clusters" in report else "",
        "noise": f"{report['noise']:,}" if "noise" in report else "",
        "silhouette": number(report["silhouette"]) if "silhouette" in report else "",
        "train error": error(report["train_error"]),
        "test error": error(report["test_error"]),
        "balanced": by_part("balanced_error", percent),
        "R²": by_part("r2", partial(number, digits=4)),
    }
    return "\n".join([*(f"{name:<12} {text}" for name, text in lines.items() if text), *report["notes"]])
