import json
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from mllab.ui.cli import main
from mllab.ui.files.own_methods import EXAMPLE
from mllab.ui.shown import workspace_of
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor, StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator
from support import example_for, experiment_of, generated, open_experiment, save_experiment, served, show_everything

import mllab
from mllab.external.ecosystem import ShowRequest
from mllab.files.workspace import Arrangement
from mllab.scene.messages import Picture
from mllab.scene.studies.service import STUDIES, StudyRequest, StudyService

X, Y = generated("mixture", 90, noise=0.6)
NAMES = np.array(["ant", "bee", "cat"])[Y]


def own_file(tmp_path, old="", new=""):
    assert old in EXAMPLE.read_text()
    (tmp_path / "mine.py").write_text(EXAMPLE.read_text().replace(old, new, 1))
    return tmp_path / "mine.py"


@pytest.mark.parametrize(("id", "task"), [(kind.id, task) for kind in mllab.methods() for task in kind.tasks])
def test_every_method_works_in_a_pipeline(id, task):
    features, y = (each[::4] for each in example_for(task))
    pipeline = clone(make_pipeline(StandardScaler(), mllab.as_estimator(id, task=task))).fit(features, y)
    own = mllab.method(id, task=task).fit(scaled := pipeline[0].transform(features), y)
    answer = {"density": "score_samples", "reduce": "transform"}.get(task, "predict")
    assert np.array_equal(getattr(pipeline, answer)(features), own.predict(scaled))
    assert np.isfinite(pipeline.score(features, y))


def test_a_grid_search_agrees_with_scikit_learns_own_neighbours():
    ours = GridSearchCV(make_pipeline(StandardScaler(), mllab.as_estimator("knn")), {"classifier__k": [1, 7, 25]})
    theirs = GridSearchCV(
        make_pipeline(StandardScaler(), KNeighborsClassifier()), {"kneighborsclassifier__n_neighbors": [1, 7, 25]}
    )
    assert np.array_equal(*(each.fit(X, NAMES).cv_results_["mean_test_score"] for each in (ours, theirs)))
    assert np.allclose(pickle.loads(pickle.dumps(ours)).predict_proba(X), theirs.predict_proba(X))
    assert not hasattr(mllab.as_estimator("perceptron").fit(X, Y), "predict_proba")
    with pytest.raises(mllab.InputError, match="no parameter 'depth'"):
        mllab.as_estimator("knn").set_params(depth=3)


@pytest.mark.parametrize(("id", "task"), [(kind.id, task) for kind in mllab.methods() for task in kind.tasks])
def test_scikit_learns_own_checks(id, task):
    # These checks fit some sixty times, and ask nothing of a density's quality.
    brief = {"steps": 30} if id in ("gan", "vae") else {}
    results = check_estimator(mllab.as_estimator(id, task=task, **brief), on_fail=None, on_skip=None)
    assert len(results) > 40
    assert {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"} == {}


def test_an_estimator_becomes_a_method_with_controls():
    estimator = make_pipeline(StandardScaler(), SVC(C=3.0))
    method = pickle.loads(pickle.dumps(mllab.as_method(estimator))).changed("svc__C", 0.2)
    assert method.capacity == "svc__C"
    grid = np.random.default_rng(0).uniform(-3, 3, (3000, 2))
    assert np.array_equal(
        method.fit(X, NAMES).predict(grid), clone(estimator).set_params(svc__C=0.2).fit(X, NAMES).predict(grid)
    )
    assert not show_everything(experiment_of(method, X, Y)).notice
    forest = mllab.as_method(RandomForestRegressor(3))
    assert np.array_equal(forest.fit(X, Y).predict(X), forest.fit(X, Y).predict(X))
    assert "SVC raised" in served(experiment_of(mllab.as_method(SVC(kernel="none")), X, Y))[Picture].notice
    with pytest.raises(mllab.InputError, match="not a scikit-learn classifier"):
        mllab.as_method(StandardScaler())


def test_the_example_method_is_short_and_right():
    assert len(EXAMPLE.read_text().splitlines()) <= 26
    method = mllab.load_method(EXAMPLE, rate=0.02, steps=500)
    features, y = generated("blobs", 200)
    assert np.mean(method.fit(features, y).predict(X) == NearestCentroid().fit(features, y).predict(X)) > 0.93
    experiment = experiment_of(pickle.loads(pickle.dumps(mllab.load_method(EXAMPLE))), features, y)
    assert show_everything(experiment).last_step == 100
    # Training changes the centres in place, and the first step must not follow.
    stars = (served(replace(experiment, step=step))[Picture].marks[0].points for step in (0, None))
    assert [len(np.unique(each, axis=0)) for each in stars] == [1, 2]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("len(X))", "len(Z))", r"mine.py, line 17: i = rng.integers\(len\(Z\)\)\nNameError"),
        ("self.centres) ** 2", "self.centres[9]) ** 2", "line 22: .*\nIndexError"),
        ("def marks(self):", "def marks(self)", "line 24: .*\nSyntaxError"),
        ("import mllab", "raise SystemExit(3)", "line 3: .*\nSystemExit"),
        (".sum(axis=2)", ".sum(axis=1)", r"must have shape \(90, 3\)"),
        ("def scores", "def other", "needs a class"),
        ("rate = ", "task = ", "Rename that parameter"),
        ("0.1, (0.01", "7, (0.01", "rate must be a number"),
        (r"\sum_{i=1}", r"\frac{", "criterion"),
    ],
)
def test_a_fault_in_an_own_method_is_told_with_its_line(tmp_path, old, new, message):
    with pytest.raises(mllab.InputError, match=message):
        mllab.load_method(own_file(tmp_path, old, new)).fit(X, Y).predict(X)


def test_a_method_with_no_parameters_or_steps_meets_every_study(tmp_path):
    (tmp_path / "mean.py").write_text(
        "class Mean:\n    tasks = ['regress']\n    def train(self, X, y, rng): self.mean = y.mean()\n"
        "    def scores(self, X): return 0 * X[:, 0] + self.mean\n"
    )
    experiment = experiment_of(mllab.load_method(tmp_path / "mean.py"), X[:30], Y[:30] + X[:30, 0])
    assert show_everything(experiment).train_error == pytest.approx(experiment.points.y[experiment.training].var())
    for name in (name for name, study in STUDIES.items() if not study.on_demand and not study.compares):
        *_, report = StudyService().serve(StudyRequest(experiment, Arrangement().view(experiment), name))
        assert report.notice or report.result.figures


def test_a_saved_experiment_names_an_own_method_and_never_runs_it(tmp_path, capsys):
    witness = tmp_path / "ran"
    path = own_file(tmp_path, "import mllab", f"import mllab; open({str(witness)!r}, 'w').close()")
    experiment = experiment_of(mllab.load_method(path, steps=7), X, Y)
    save_experiment(experiment, saved := tmp_path / "a.mllab")
    witness.unlink()
    assert "centres" not in saved.read_text()
    opened = open_experiment(saved)
    assert "NearestCentre from mine.py" in served(opened)[Picture].notice
    save_experiment(opened, saved)
    assert main(["fit", str(saved)]) == 2
    assert not witness.exists()
    assert main(["fit", str(saved), "--method", str(path), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["steps"], report["test_error"]) == (7, served(experiment)[Picture].test_error)


def test_a_data_frame_keeps_its_names_text_and_gaps():
    frame = pd.DataFrame({"a": X[:, 0], "b": pd.array([None, *range(89)], "Int64"), "tag": NAMES[::-1], "kind": NAMES})
    frame.loc[1, "kind"] = None
    points = workspace_of(ShowRequest(mllab.dataset(frame, "kind"), "classify", None)).experiment.points
    assert (points.feature_names, points.target_name, points.classes) == (("a", "b"), "kind", ("ant", "bee", "cat"))
    assert (np.flatnonzero(~points.complete).tolist(), np.flatnonzero(~points.labelled).tolist()) == ([0], [1])
    assert [points.levels["tag"][int(code)] for code in points.spare["tag"]] == NAMES[::-1].tolist()
    with pytest.raises(mllab.InputError, match="one entry for each object"):
        mllab.show(X, Y[1:])


def test_show_opens_a_window_from_an_unguarded_script(tmp_path):
    (tmp_path / "script.py").write_text(
        "import sys, mllab\nprint('once')\n"
        "lab = mllab.show([[0, 0], [1, 1], [2, 0]], ['a', 'b', 'a'], 'tree', block=False)\n"
        "print(lab.poll(), 'PySide6' in sys.modules)\nlab.kill()\n"
        "try: mllab.show([[0, 0]], [1], task='fly')\nexcept mllab.InputError as error: print(error)\n"
    )
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert done.stdout.startswith("once\nNone False\nThere is no task 'fly'."), done.stderr


def test_a_data_frame_is_read_as_carefully_as_a_file():
    frame = pd.DataFrame({"index": range(90), "a": [*X[:89, 0], "?"], "b": X[:, 1], "target": Y})
    result = mllab.run("knn", frame, frame[["target"]], test=np.arange(90) % 3 == 0)
    assert mllab.dataset(frame, frame.target).feature_names == ("a", "b")
    assert (result.testing.sum(), result.predictions[-1]) == (30, None)
    assert result.predict(frame[["b", "a"]][:89]).tolist() == result.predictions[:89].tolist()
    with pytest.raises(mllab.InputError, match="also the text 'high'"):
        mllab.dataset(frame.replace("?", "high"), "target")


def test_estimators_that_name_labels_or_columns_and_meta_estimators():
    frame, y = pd.DataFrame(X, columns=["a", "b"]), np.where(Y == 2, 2, 1)
    weighted = make_pipeline(
        make_column_transformer((StandardScaler(), ["b"])), LogisticRegression(class_weight={1: 3})
    )
    assert np.array_equal(mllab.run(weighted, frame, y, test=0).predictions, weighted.fit(frame, y).predict(frame))
    stack = StackingClassifier([(id, mllab.as_estimator(id)) for id in ("svm", "knn")]).fit(X, Y)
    assert stack.stack_method_ == ["decision_function", "predict_proba"]
    assert list(mllab.as_estimator("pca").set_output(transform="pandas").fit_transform(frame)) == ["reducer0"]
