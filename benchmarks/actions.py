"""Time views, studies, methods and tables, at the usual size and at ten times it, by each way in."""

from dataclasses import replace
from functools import partial

import numpy as np
from mllab.ui.document.examples import example

import mllab
from mllab.files.experiment_file import save_workspace
from mllab.files.live_predictions import NewTable
from mllab.files.workspace import DATA, LAB, STUDY, Workspace

from .cases import experiment_with, moons
from .formats import write_formats
from .stand import app, lab, show, window
from .stopwatch import in_python, in_window, on_command_line, print_tables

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
document = window.document


def views(size, folder):
    for title, method in VIEWS:
        document.look(panels=("Confusion", "ROC", "Margins"))
        show(experiment_with(method, size))
        in_window(title, partial(document.look, panels=(title, "ROC", "Margins")))
        assert lab.panels[0].shown_title == title
    lab.pin_boundary()
    in_window("A change under a ghost", partial(document.set_method, mllab.method("tree", max_depth=3), "Depth"))
    lab.toggle_ghost()
    document.look(panels=("Loss surface", "Loss", ""))
    racing = replace(experiment_with(mllab.method("linear", optimiser="gd"), size), racing=True)
    in_window("The race", partial(document.start_over, racing, "Race"))
    in_window("Present", window.presenter.toggle)
    in_window("Leave the presentation", window.presenter.toggle)
    in_window("Export the race as .pdf", partial(window.exporter.export, "lab", ".pdf", folder / "race.pdf"))
    assert (folder / "race.pdf").exists()
    document.look(panels=("", "", ""))


def open_study(name):
    lab.set_study(name, {})
    window.choose_mode(STUDY)


def studies(size, folder):
    experiment = example().generated(replace(example().recipe, size=size))
    saved = folder / "study.mllab"
    save_workspace(Workspace(experiment), saved)
    show(experiment)
    for name in STUDIES:
        in_window(name, partial(open_study, name))
        assert lab.study[0] == name
        assert lab.finished_result
    window.choose_mode(LAB)
    X, y = experiment.points.X, experiment.points.y
    in_python("`feature_importance`, `forest`", partial(mllab.feature_importance, "forest", X, y))
    in_python("`partial_dependence`, `forest`", partial(mllab.partial_dependence, "forest", X, y, feature="x₁"))
    for name in STUDIES:
        on_command_line(f"`mllab render --study`, {name}", "render", saved, "--study", name, "-o", folder / "study.png")


def methods(size, folder):
    for id in METHODS:
        experiment = experiment_with(mllab.method(id), size)
        save_workspace(Workspace(experiment), folder / "method.mllab")
        in_window(f"`{id}`, until all is final", partial(document.start_over, experiment, "Measure"))
        assert not lab.canvas.picture.notice
        y = experiment.points.y if experiment.points.supervised else None
        in_python(f"`{id}`, `run`", partial(mllab.run, id, experiment.points.X, y))
        on_command_line(f"`{id}`, `mllab fit`", "fit", folder / "method.mllab")


def tables(size, folder):
    new, saved = folder / "new.csv", folder / "model.mllab"
    show(experiment_with(mllab.method("forest"), 300))
    save_workspace(Workspace(document.experiment), saved)
    names = ",".join(document.experiment.points.feature_names)
    np.savetxt(new, moons(size).points().X, "%.6g", ",", header=names, comments="", encoding="utf-8")
    in_window("Predict", partial(window.files.predictions_wanted.emit, NewTable(new)))
    assert len(lab.predictor.answers.order) == size
    lab.predictor.put_away()
    in_python("`predict`", partial(mllab.predict, saved, new))
    on_command_line("`mllab predict`", "predict", saved, new)
    for suffix, path in write_formats(size, folder).items():
        show(example())
        in_window(f"Preview a .{suffix}", partial(window.files.open, path))
        in_window(f"Open the .{suffix}", app.activeModalWidget().confirm.click)
        assert len(document.experiment.points) == size
        in_python(f"`load` the .{suffix}", partial(mllab.load, path))
    in_window("The Data summary", partial(window.choose_mode, DATA))
    window.choose_mode(LAB)
    show(example())


TABLES = {
    "Views, by points": (views, 300),
    "Studies, by points": (studies, 300),
    "Methods, by points": (methods, 200),
    "Tables, by rows": (tables, 10_000),
}

if __name__ == "__main__":
    print_tables(TABLES)
