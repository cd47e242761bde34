"""Cluster, Density and Reduce as whole tasks: generators, the canvas, panels, sweeps, studies, files and commands."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from mllab.ui.cli import main
from mllab.ui.document.examples import example
from scipy.stats import multivariate_normal
from sklearn.metrics import adjusted_rand_score, silhouette_samples
from support import open_experiment, save_experiment, served, show_everything

import mllab
from mllab.base.tasks import SUPERVISED
from mllab.data.classics import CLASSICS
from mllab.data.column_edits import on_principal_plane
from mllab.data.generators import GENERATORS, Recipe
from mllab.data.preparation import AS_GIVEN, STANDARDISED
from mllab.evaluation.clusters import adjusted_rand, silhouettes
from mllab.evaluation.experiment import Experiment, experiment_on
from mllab.evaluation.population import Population
from mllab.evaluation.run import Run
from mllab.figures.marks import Text
from mllab.files.script import python_script
from mllab.files.tables import delimited, prediction_columns
from mllab.model.trained import Trained
from mllab.scene.messages import CLASS_SHADES, Panels, Picture, ViewState
from mllab.scene.plane import home_window
from mllab.scene.service import SceneService
from mllab.scene.studies.service import STUDIES, StudyRequest, StudyService

TASKS = ("cluster", "density", "reduce")
PAIRS = [(kind.id, task) for kind in mllab.methods() for task in kind.tasks if task not in SUPERVISED]
QUICK = {"autoencoder": {"epochs": 5}, "mixture": {"iterations": 8}}
IRIS = str(CLASSICS["iris"].path)


def on(generator, id, size=90, preparation=AS_GIVEN, **settings):
    recipe = Recipe(generator=generator, size=size)
    method = mllab.method(id, task=recipe.task, **settings)
    return Experiment(recipe.points(), method, recipe=recipe, preparation=preparation)


def panel(experiment, title):
    return served(experiment, panels=(title,))[Panels].shown[0][1]


@pytest.mark.parametrize("name", [name for name, each in GENERATORS.items() if each.task in TASKS])
def test_a_generators_density_is_that_of_its_points(name):
    recipe, axis = Recipe(generator=name, size=6000, noise=0.6), np.linspace(-6, 6, 81)
    grid, X = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2), recipe.points().X
    weights = np.exp(recipe.log_density(grid)) * (axis[1] - axis[0]) ** 2
    assert recipe.points().target_name == ""
    assert weights.sum() == pytest.approx(1, abs=0.01)
    assert np.cov(grid.T, aweights=weights) == pytest.approx(np.cov(X.T), abs=0.12)


@pytest.mark.parametrize(("id", "task"), PAIRS)
def test_every_method_is_drawn_with_its_panels(id, task):
    experiment = on(example(task).recipe.generator, id, size=40, **QUICK.get(id, {}))
    assert np.isfinite(show_everything(experiment).test_error)


@pytest.mark.parametrize("task", TASKS)
def test_wide_and_narrow_tables_are_drawn(task):
    method = example(task).method
    wide = experiment_on(mllab.load(IRIS, task=task), method)
    principal = wide.with_columns(on_principal_plane(wide.points, wide.training, wide.preparation))
    assert "slice at" in served(wide)[Picture].legend[0]
    assert "PCA plane" in served(principal)[Picture].legend[0]
    narrow = served(experiment_on(mllab.load(IRIS, features=[1], task=task), method), probe=(5.0, 0.0))[Picture]
    assert narrow.backdrop.shades.min() < narrow.backdrop.shades.max()
    assert not narrow.grips


def test_silhouettes_and_the_rand_index_are_scikit_learns():
    X = np.vstack([mllab.generate("unequal", size=80).X, [[30, 30]]])
    fitted = mllab.method("kmeans", k=4).fit(X)
    labels = fitted.predict(X)
    assert np.bincount(labels).min() == 1
    assert silhouettes(fitted.model, X, np.arange(len(X))) == pytest.approx(silhouette_samples(X, labels), abs=1e-6)
    # A new object is measured as if it had joined the sample alone.
    joined = silhouette_samples(np.vstack([X, [[0, 0]]]), [*labels, *fitted.predict([[0, 0]])])[-1]
    assert silhouettes(fitted.model, np.zeros((1, 2)), np.array([len(X)])) == pytest.approx([joined], abs=1e-6)
    other = (X[:, 0] > 0).astype(int)
    assert adjusted_rand(labels, other) == pytest.approx(adjusted_rand_score(labels, other))


def test_a_point_has_the_colour_of_its_cell_and_keeps_it_through_edits():
    experiment, stage, renumbered = on("five_groups", "kmeans", k=5, restarts=4), SceneService(), False
    first = served(experiment, stage, panels=())[Picture].memberships.inks
    for place in np.linspace((-2, 1), (-1.4, -1.2), 6):
        experiment = experiment.with_points(experiment.points.moved(3, place).added(place[None], np.nan))
        picture = served(experiment, stage, panels=(), pixels=(300, 240))[Picture]
        inks, window = picture.memberships.inks, picture.backdrop.window
        columns, rows = ((experiment.points.X - window.low) / window.size * (300, 240)).astype(int).T
        assert np.mean((picture.backdrop.shades[rows, columns] - 1) // CLASS_SHADES == inks) > 0.97
        assert np.mean(inks[: len(first)] == first) > 0.95
        renumbered |= picture.memberships.palette.tolist() != [0, 1, 2, 3, 4]
    assert renumbered


def test_a_grip_works_in_the_canvass_units():
    experiment = on("three_groups", "kmeans", preparation=STANDARDISED)
    grip, shift = served(experiment, panels=())[Picture].grips[0], np.array([-0.8, 1.5])
    dragged = experiment.with_method(replace(experiment.method, start=tuple(grip.start + grip.follows @ shift)))
    assert served(replace(dragged, step=0), panels=())[Picture].grips[0].place == pytest.approx(grip.place + shift)


def test_the_scoreboard_and_the_probe_tell_the_gaussians_own_numbers():
    experiment = on("bell", "gaussian")
    X, test = experiment.points.X[experiment.training], experiment.points.X[experiment.testing]
    normal, picture = multivariate_normal(X.mean(axis=0), np.cov(X.T, bias=True)), served(experiment, probe=(0, 0))
    assert picture[Picture].test_error == pytest.approx(-normal.logpdf(test).mean(), abs=1e-4)
    assert f"the density is {normal.pdf([0, 0]):.3g}" in picture[Picture].callout[0]


def test_the_divergence_from_the_truth_does_not_depend_on_units_or_on_the_way_to_it():
    def divergence(id, preparation, **settings):
        experiment = on("bell", id, size=14, preparation=preparation, **settings)
        run = Run(experiment)
        return Population(experiment, 40_000).divergence(Trained(run.model_at_step(), run.classes))

    nats, exact = divergence("gaussian", AS_GIVEN)
    assert exact
    assert nats > 0.1
    assert divergence("gaussian", STANDARDISED) == (pytest.approx(nats, abs=1e-4), True)
    assert divergence("mixture", STANDARDISED, k=1) == (pytest.approx(nats, rel=0.1), False)
    said = [mark.text for mark in served(on("bell", "svdd"), truth=True)[Picture].marks if isinstance(mark, Text)]
    assert said[-1].startswith("True share outside")


def test_the_best_k_is_the_silhouettes_while_the_distortion_goes_on_falling():
    found = mllab.sweep(mllab.method("kmeans", restarts=3), mllab.generate("three_groups").X, values=[1, 2, 3, 5, 9])
    assert (found.best, found.measure) == (3, "distortion")
    assert found.validation_error == sorted(found.validation_error, reverse=True)
    assert np.argmax(found.silhouette) == 2
    assert "Highest at 3" in panel(on("three_groups", "kmeans", size=200), "Silhouette curve").caption
    assert "not for the least" in panel(on("three_groups", "kmeans"), "Elbow").caption


def test_held_out_likelihood_finds_a_width_between_the_ends():
    found = mllab.sweep(mllab.method("parzen", task="density"), mllab.generate("peaks", size=150).X)
    assert 0.1 < found.best < 0.6
    assert found.train_error[-1] == min(found.train_error)


def test_no_best_is_named_and_no_rank_given_where_the_losses_cannot_be_compared():
    X = mllab.generate("peaks", size=60).X
    assert mllab.sweep("pca", X).best is None
    assert mllab.sweep("svdd", X, values=[0.1, 1]).best is None
    *ranked, last = mllab.compare(X, methods=["svdd", "gaussian", "parzen"], task="density")
    assert (last.method, last.validation_error, last.note[:10]) == ("svdd", None, "Not ranked")
    assert ranked[0].validation_error < ranked[1].validation_error
    codes = mllab.compare(X, methods=[mllab.method("pca", components=m) for m in (1, 2)], task="reduce")
    assert [each.validation_error is None for each in codes] == [False, True]
    assert {each.measure for each in mllab.compare(X)} == {"1 − silhouette"}


@pytest.mark.parametrize("task", TASKS)
def test_a_study_either_runs_or_says_that_it_has_no_meaning(task):
    experiment = on(example(task).recipe.generator, example(task).method.id, size=30)
    experiment, desk = replace(experiment, compared=(experiment.method,)), StudyService()
    for name, study in STUDIES.items():
        if not study.on_demand:
            suited = on("bell", "gaussian", size=30) if (name, task) == ("Estimator", "density") else experiment
            *_, report = desk.serve(StudyRequest(suited, ViewState(home_window(suited)), name, {"folds": "1"}))
            assert bool(report.result.figures) == (task in study.tasks), (name, report.notice)
            assert ("no meaning" in report.notice) == (task not in study.tasks)


@pytest.mark.parametrize(("classic", "task"), [("penguins", "classify"), ("wine", "classify"), ("cars", "regress")])
def test_a_table_gets_its_answers_back(classic, task, tmp_path):
    chosen, method = CLASSICS[classic], mllab.method("knn", task=task)
    data = mllab.load(chosen.path, chosen.features[: 1 + (task == "classify")], chosen.target, task=task)
    before = experiment_on(replace(data, spare={"coin": np.arange(len(data.X)) % 2.0}), method)
    save_experiment(before.with_target(None, mllab.method("kmeans")), tmp_path / "a.mllab")
    between = open_experiment(tmp_path / "a.mllab")
    assert (between.points.target_name, between.points.labelled.any()) == ("", False)
    assert between.with_target(None, method).points == before.points


@pytest.mark.parametrize(("task", "column"), [("cluster", "cluster"), ("density", "log density"), ("reduce", "code 1")])
def test_the_table_the_script_and_the_command_agree(task, column, tmp_path, capsys):
    experiment, path, made = example(task), tmp_path / "a.mllab", {}
    experiment = experiment.with_points(experiment.points.added(np.array([[1.0, 2.0]]), np.nan))
    exec(python_script(experiment), made)
    rows = list(csv.DictReader(io.StringIO(delimited(prediction_columns(experiment)))))
    assert [float(row[column]) for row in rows] == pytest.approx(made["result"].predictions.ravel())
    assert made["result"].predict(experiment.points.X) == pytest.approx(made["result"].predictions)
    save_experiment(experiment, path)
    capsys.readouterr()
    assert main(["fit", str(path), "--json"]) == 0
    tested = np.mean([float(row["loss"]) for row in rows if row["part"] == "test"])
    assert json.loads(capsys.readouterr().out)["test_error"] == made["result"].test_error == pytest.approx(tested)


def test_the_commands_take_a_table_and_leave_its_labels_out(capsys):
    def said(*words):
        assert main(words) == 0
        return capsys.readouterr().out

    report = json.loads(
        said("fit", IRIS, "--method", "kmeans", "--test", IRIS, "--scale", "none", "--set", "restarts=10", "--json")
    )
    assert (len(report["features"]), report["target"], sorted(report["clusters"])) == (4, "", [38, 50, 62])
    assert report["test_error"] == pytest.approx(78.8514 / 150, abs=1e-5)
    assert report["silhouette"] == pytest.approx(0.5528, abs=1e-4)
    assert "Best by silhouette: k = 2." in said("sweep", IRIS, "--method", "kmeans", "--values", "2", "3", "6")
    assert "Ranked by 1 − silhouette." in said("compare", IRIS, "--task", "cluster", "--folds", "holdout")
