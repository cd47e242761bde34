"""These commands need no window."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mllab.base.errors import InputError
from mllab.base.parameters import Choice, MethodChoice, Number, Parameter
from mllab.base.streams import only_output
from mllab.base.tasks import CLUSTER
from mllab.base.words import error_text, number, percent, value_text
from mllab.data.column_edits import unused_columns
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
from mllab.files.figures import study_result_of
from mllab.files.predicting import (
    check_output,
    csv_pieces,
    open_model,
    predict_table,
    with_own_method,
    write_predictions,
)
from mllab.files.safe_file import check_writable, refuse_to_overwrite, write_safely
from mllab.files.workspace import COMPARE, STUDY, Arrangement
from mllab.lessons.course import chapters, lessons
from mllab.lessons.lesson import Lesson, is_lesson, read_lesson
from mllab.model.measures import BALANCED_ERROR, SHARE_OUTSIDE, SQUARED_ERROR, WRONG_SHARE, Measure
from mllab.model.method import Method
from mllab.model.partition import NOISE, Partition
from mllab.model.unsupervised import Clustering
from mllab.scene.studies.service import STUDIES
from mllab.scene.studies.study import Study
from mllab.schools.registry import methods
from mllab.tables.new_rows import read_new_table

from ..export.job import Export, PrintLesson, check_export
from ..export.style import PAPER_SIZES, SLIDE_SIZES, USUAL, WIDE_SLIDE, Style
from ..export.subjects import PREDICTIONS, PYTHON, SCRIPT, TABLE, WHOLE_LAB
from .arguments import assignments, described, reading_of


def _experiment(arguments: Namespace) -> tuple[Experiment, list[str]]:
    workspace, notes = described(arguments)
    return workspace.experiment, notes


def _require_method(arguments: Namespace) -> None:
    if not (arguments.method or is_experiment(arguments.file)):
        raise InputError("Name a method with --method. `mllab methods` lists them.")


def _columns(experiment: Experiment) -> str:
    points = experiment.points
    features = f"Features: {', '.join(points.feature_names)}."
    return f"{features} Target: {points.target_name}." if points.supervised else features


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
    print(_columns(experiment), *notes, sep="\n")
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
        print(_columns(experiment), *notes, sep="\n", file=sys.stderr)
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
    print(_columns(experiment), *notes, sep="\n")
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


def _study_named(name: str) -> Study:
    study = next((each for each in STUDIES.values() if each.name.casefold() == name.casefold()), None)
    if study is None:
        raise InputError(f"There is no study {name!r}. The studies are: {', '.join(STUDIES)}.")
    return study


def _study_choices(study: Study, experiment: Experiment, pairs: Sequence[str]) -> dict[str, str]:
    """A study falls back on its default for a choice that it does not offer, so a slip must be caught here."""
    menus = {menu.key: menu.options for menu in study.menus(experiment)}
    choices = {}
    for pair in pairs:
        key, _, value = pair.partition("=")
        if key not in menus:
            raise InputError(f"The study {study.name} has no menu {key!r}. It has: {', '.join(menus) or 'none'}.")
        if value not in menus[key]:
            raise InputError(f"The menu {key} has no {value!r}. It has: {', '.join(filter(None, menus[key]))}.")
        choices[key] = value
    return choices


def _style(arguments: Namespace, usual_size: str) -> Style:
    size = (arguments.size or usual_size).lower()
    return Style(size, arguments.type_size, arguments.title, arguments.settings, arguments.grey)


def _lesson_to_render(file: Path) -> Lesson | None:
    """A file of that name comes before a bundled lesson's id."""
    if is_lesson(file):
        return read_lesson(file)
    return None if file.is_file() or file.suffix else next((each for each in lessons() if each.id == str(file)), None)


def _render_lesson(lesson: Lesson, arguments: Namespace) -> int:
    if arguments.output.suffix.lower() != ".pdf":
        raise InputError(f"A lesson is written as a PDF, so {arguments.output.name} must end in .pdf.")
    for name in (
        "view",
        "study",
        "choose",
        "step",
        "method",
        "set",
        "task",
        "features",
        "target",
        "test",
        "scale",
        "prepare",
        "seed",
    ):
        if getattr(arguments, name) not in (None, []):
            raise InputError(f"A lesson's scenes have their own settings. Leave out --{name}.")
    style = _style(arguments, WIDE_SLIDE if arguments.slides else "a4")
    is_slides = arguments.slides or style.size in SLIDE_SIZES
    if style.size not in (SLIDE_SIZES if is_slides else PAPER_SIZES):
        raise InputError(f"A handout's size is a4 or letter, and that of slides 16:9 or 4:3; not {style.size}.")
    answers = is_slides and not lesson.homework if arguments.answers is None else arguments.answers
    PrintLesson(lesson, style, answers, arguments.output).run(lambda share: None)
    print(f"Wrote {arguments.output}, {'with' if answers else 'without'} the answers.")
    return 0


def render(arguments: Namespace) -> int:
    if lesson := _lesson_to_render(arguments.file):
        return _render_lesson(lesson, arguments)
    if arguments.slides or arguments.answers is not None:
        raise InputError(f"--slides and --answers are for a lesson, which {arguments.file} is not.")
    suffix = arguments.output.suffix.lower()
    style = _style(arguments, WIDE_SLIDE)
    if style != USUAL and suffix in TABLE | PYTHON:
        raise InputError(f"A {suffix} file is no picture, so it has no size, type size, title, settings line or grey.")
    subject = arguments.view or {".csv": PREDICTIONS, ".py": SCRIPT}.get(suffix, WHOLE_LAB)
    refuse_to_overwrite(
        arguments.output, [Path(name) for name in (arguments.file, arguments.test, arguments.method) if name]
    )
    check_export(subject, suffix, arguments.output)
    study = _study_named(arguments.study) if arguments.study else None
    if arguments.choose and not study:
        raise InputError("--choose sets a menu of a study. Name the study with --study.")
    needs_every_column = suffix in (".csv", ".py") or bool(study and study.is_about_columns)
    workspace, notes = described(arguments, for_canvas=not needs_every_column)
    arrangement = workspace.arrangement or Arrangement()
    if study:
        if (task := workspace.experiment.method.task) not in study.tasks:
            offered = ", ".join(name for name, each in STUDIES.items() if task in each.tasks)
            raise InputError(f"The task {task} has no study {study.name}. Its studies are: {offered}.")
        if study.is_about_columns and (unused := unused_columns(workspace.experiment.points)):
            notes.append(f"Not judged, as the model does not see them: {', '.join(unused)}. Name them in --features.")
        choices = _study_choices(study, workspace.experiment, arguments.choose)
        arrangement = replace(arrangement, mode=COMPARE if study.compares else STUDY, study=study.name)
        arrangement = replace(arrangement, choices={**arrangement.choices, **choices})
    experiment = workspace.experiment if arguments.step is None else replace(workspace.experiment, step=arguments.step)
    workspace = replace(workspace, experiment=experiment, arrangement=arrangement)
    result = None
    if study and suffix == ".csv" and not arguments.view:
        result = study_result_of(workspace)
        assert result
        subject = result.figures[0].title
    Export(workspace, subject, suffix, arguments.output, result, style=style).run(lambda share: None)
    print(f"Wrote {arguments.output}.", _columns(experiment), *notes, sep="\n")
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


def list_lessons(arguments: Namespace) -> int:
    course = [(chapter.title, lesson) for chapter in chapters() for lesson in chapter.lessons]
    listed = [
        {
            "id": lesson.id,
            "title": lesson.title,
            "summary": lesson.summary,
            "scenes": len(lesson.scenes),
            "card": lesson.is_card,
            "chapter": chapter,
        }
        for chapter, lesson in course
    ]
    width = max(len(lesson.title) for _, lesson in course)
    lines = "\n".join(f"{lesson.id:<24} {lesson.title:<{width}}  {chapter}" for chapter, lesson in course)
    print(json.dumps(listed) if arguments.json else lines, file=arguments.out)
    return 0


def list_methods(arguments: Namespace) -> int:
    if arguments.json:
        print(json.dumps([_described(kind) for kind in methods()]), file=arguments.out)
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
        if isinstance(parameter, MethodChoice):
            return common | {"options": list(parameter.allowed(kind.tasks[0]))}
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
