"""`mllab render` exports a view or a lesson, and needs no display."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mllab.base.errors import InputError
from mllab.data.column_edits import unused_columns
from mllab.evaluation.experiment import Experiment
from mllab.files.figures import study_result_of
from mllab.files.safe_file import refuse_to_overwrite
from mllab.files.workspace import COMPARE, STUDY, Arrangement
from mllab.lessons.course import lessons
from mllab.lessons.lesson import Lesson, is_lesson, read_lesson
from mllab.scene.studies.service import STUDIES
from mllab.scene.studies.study import Study

from ..export.job import Export, PrintLesson, check_export
from ..export.style import PAPER_SIZES, SLIDE_SIZES, USUAL, WIDE_SLIDE, Style
from ..export.subjects import PREDICTIONS, PYTHON, SCRIPT, TABLE, WHOLE_LAB
from .arguments import columns_in_words, described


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
    print(f"Wrote {arguments.output}.", columns_in_words(experiment), *notes, sep="\n")
    return 0
