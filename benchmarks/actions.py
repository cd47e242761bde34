"""Time views, studies, tables and a lecturer's work, at the usual size and at ten times it, by each way in."""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from mllab.ui.document.examples import example
from mllab.ui.export.job import PrintLesson
from mllab.ui.export.style import Style
from mllab.ui.lessons.homework_dialog import HomeworkDialog
from mllab.ui.lessons.marks_dialog import MarksDialog
from PySide6.QtTest import QTest

import mllab
from mllab.files.experiment_file import save_workspace, workspace_bytes
from mllab.files.live_predictions import NewTable
from mllab.files.workspace import DATA, LAB, STUDY, Workspace
from mllab.lessons.changes import changed
from mllab.lessons.hand_in import HAND_IN_SUFFIX, HandedScene, HandIn, write_hand_in
from mllab.lessons.homework import fingerprint
from mllab.lessons.lesson import read_lesson
from mllab.lessons.samples import revealed

from .cases import experiment_with, moons
from .formats import write_formats
from .stand import app, lab, show, warm_up, window
from .stopwatch import in_python, in_window, on_command_line, table

VIEWS = (
    ("Lift", mllab.method("svm")),
    ("Score surface", mllab.method("svm")),
    ("Loss surface", mllab.method("linear", optimiser="gd")),
    ("Hidden space", mllab.method("mlp")),
    ("Backpropagation", mllab.method("mlp")),
    ("Worked step", mllab.method("knn")),
    ("Split gain", mllab.method("tree")),
)
STUDIES = "Double descent", "Drift", "Linear programme", "Lagrangian", "Feature importance", "Partial dependence"
METHODS = "dbscan", "hierarchical", "gaussian_process", "gan", "vae"
SCENE = """
[[scenes]]
title = "Scene {number}"
text = "A vote of $k$ neighbours smooths the boundary. Change $k$, and watch the two errors."
setup = {{ method = "knn", generator = "moons", size = 300, noise = 0.4, seed = {number}, k = 1 }}
[scenes.challenge]
ask = "Smooth it."
goal = ["train_error > 0.01"]
solution = {{ k = 13 }}
"""
scratch = tempfile.TemporaryDirectory()
folder = Path(scratch.name)


def is_settled():
    return lab.settled and window.lesson_controller.settled and not any(jobs.busy for jobs in window.jobs)


def timed(name, start, is_done=is_settled):
    in_window(name, start, is_done)


def dialog():
    return app.activeModalWidget()


def views(size):
    for title, method in VIEWS:
        window.document.look(panels=("Confusion", "ROC", "Margins"))
        show(experiment_with(method, size))
        timed(title, partial(window.document.look, panels=(title, "ROC", "Margins")))
        assert lab.panels[0].shown_title == title
    lab.pin_boundary()
    timed("A change under a ghost", partial(window.document.set_method, mllab.method("tree", max_depth=3), "Depth"))
    lab.toggle_ghost()
    window.document.look(panels=("Loss surface", "Loss", ""))
    racing = replace(experiment_with(mllab.method("linear", optimiser="gd"), size), racing=True)
    timed("The race", partial(window.document.start_over, racing, "Race"))
    window.document.look(panels=("", "", ""))


def studies(size):
    experiment = example().generated(replace(example().recipe, size=size))
    saved = folder / "study.mllab"
    save_workspace(Workspace(experiment), saved)
    show(experiment)
    for name in STUDIES:
        timed(name, lambda name=name: (lab.set_study(name, {}), window.choose_mode(STUDY)))
    window.choose_mode(LAB)
    X, y = experiment.points.X, experiment.points.y
    in_python("`feature_importance`", lambda: mllab.feature_importance("forest", X, y))
    in_python("`partial_dependence`", lambda: mllab.partial_dependence("forest", X, y, feature="x1"))
    for name in STUDIES:
        on_command_line(f"`render --study`, {name}", "render", saved, "--study", name, "-o", folder / "study.png")


def methods(size):
    for id in METHODS:
        experiment = experiment_with(mllab.method(id), size)
        save_workspace(Workspace(experiment), folder / "method.mllab")
        timed(f"`{id}`, until all is final", partial(window.document.start_over, experiment, "Measure"))
        y = experiment.points.y if experiment.points.supervised else None
        in_python(f"`{id}`, `run`", partial(mllab.run, id, experiment.points.X, y))
        on_command_line(f"`{id}`, `mllab fit`", "fit", folder / "method.mllab")


def tables(size):
    new, saved = folder / "new.csv", folder / "model.mllab"
    show(experiment_with(mllab.method("forest"), 300))
    save_workspace(Workspace(window.document.experiment), saved)
    names = ",".join(window.document.experiment.points.feature_names)
    np.savetxt(new, moons(size).points().X, "%.6g", ",", header=names, comments="")
    timed("Predict", partial(window.files.predictions_wanted.emit, NewTable(new)))
    assert len(lab.predictor.answers.order) == size
    lab.predictor.put_away()
    in_python("Predict, in Python", partial(mllab.predict, saved, new))
    on_command_line("`mllab predict`", "predict", saved, new)
    for suffix, path in write_formats(size, folder).items():
        show(example())
        timed(f"Preview a .{suffix}", partial(window.files.open, path))
        timed(f"Open it: .{suffix}", dialog().confirm.click)
        assert len(window.document.experiment.points) == size
        in_python(f"`load` a .{suffix}", partial(mllab.load, path))
    timed("The Data summary", partial(window.choose_mode, DATA))
    window.choose_mode(LAB)
    show(example())


def write_lesson(scenes):
    path = folder / f"lesson-{scenes}.mllesson"
    path.write_text('title = "Neighbours"\n' + "".join(SCENE.format(number=n) for n in range(1, scenes + 1)))
    return path


def teaching(scenes):
    path = write_lesson(scenes)
    controller = window.lesson_controller
    timed("Browse the lessons", window.commands["Browse lessons"].trigger)
    dialog().reject()
    timed("Open a lesson", partial(window.files.open, path))
    timed("Turn to the next scene", partial(controller.turn, 1))
    timed("The export's preview", window.exporter.choose, lambda: not dialog().preview.page.is_stale)
    dialog().reject()
    timed("A handout's preview", window.exporter.print_lesson, lambda: not dialog().preview.page.is_stale)
    dialog().reject()
    handout = PrintLesson(controller.lesson, Style("a4"), True, folder / "handout.pdf")
    timed("Write a handout", partial(window.exporter.do, handout, lambda: None))
    on_command_line("`mllab render` a handout", "render", path, "--answers", "-o", folder / "handout.pdf")
    author = window.author
    timed("Open the editor", partial(author.edit, path), lambda: author.editor and author.editor.settled)
    type_a_letter = partial(QTest.keyClicks, author.editor.scene_page.title, "a")
    timed(
        "Type, until saved and checked",
        type_a_letter,
        lambda: author.editor.settled and author.editor.autosave.is_saved,
    )
    author.close()
    controller.close_lesson()
    setting = HomeworkDialog(window, window.files, str(path))
    setting.own_samples.setChecked(True)
    setting.open()
    copy = folder / "copy.mllesson"
    timed("Export homework, own samples", partial(setting.export_to, copy), lambda: not setting.jobs.busy)
    setting.reject()
    on_command_line("`mllab homework`", "homework", path, "--own-samples", "-o", copy)


def marking(students):
    """Each student hands in three solutions, and few of them are alike."""
    path = write_lesson(3)
    lesson = read_lesson(path)
    hand_ins = folder / f"class-{students}"
    hand_ins.mkdir()
    for student in range(students):
        works = (workspace_bytes(changed(revealed(scene), {"k": 1 + student % 100})) for scene in lesson.scenes)
        scenes = tuple(HandedScene(work=work.decode()) for work in works)
        hand_in = HandIn(
            student=f"Student {student}", title=lesson.title, fingerprint=fingerprint(lesson), scenes=scenes
        )
        write_hand_in(hand_in, hand_ins / f"{student}{HAND_IN_SUFFIX}")
    marks = MarksDialog(window, window.files, window.lesson_controller, str(path))
    marks.open()
    marks.use_folder(hand_ins)
    timed("Mark", marks.mark.click, lambda: not marks.jobs.busy)
    assert len(marks.sheet.marked) == students
    marks.reject()
    on_command_line("`mllab mark`", "mark", path, hand_ins)


TABLES = {
    "Views; points": (views, 300),
    "Studies; points": (studies, 300),
    "Methods; points": (methods, 200),
    "Tables; rows": (tables, 10_000),
    "Lessons; scenes": (teaching, 5),
    "Marking; hand-ins": (marking, 30),
}

if __name__ == "__main__":
    warm_up()
    for title, (measure, usual) in TABLES.items():
        table(title, measure, usual)
    window.close_without_asking()
