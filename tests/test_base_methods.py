"""Choosing an ensemble's base methods: in Python, on the command line, in a file and in the window's form."""

import json

import numpy as np
import pytest
from mllab.ui.cli import main
from mllab.ui.controls.form import Form
from support import experiment_of, generated, open_experiment, save_experiment, show_everything

import mllab
from mllab.evaluation.run import Run
from mllab.model.ladder import ladder
from mllab.schools.compositionism.members_view import member_name

X, Y = generated("moons", 40)


def test_a_list_is_given_as_text_or_as_ids():
    given = ("knn, SVM", ["knn", "svm"], ("knn", "svm"))
    assert {mllab.method("voting", members=each).members for each in given} == {("knn", "svm")}


@pytest.mark.parametrize(
    ("id", "settings"),
    [
        ("bagging", {"base": "forest"}),
        ("adaboost", {"base": "kmeans"}),
        ("bagging", {"base": "naive_bayes", "task": "regress"}),
        ("gradient_boosting", {"base": "naive_bayes"}),
        ("voting", {"members": "knn,voting"}),
        ("voting", {"members": ""}),
        ("voting", {"members": None}),
        ("stacking", {"members": ["knn"] * 7}),
    ],
)
def test_ensembles_and_methods_of_other_tasks_are_refused(id, settings):
    with pytest.raises(mllab.InputError, match=r"must (be one of|list)"):
        mllab.method(id, **settings)


def test_complexity_moves_each_member_along_its_own_ladder():
    data = generated("moons", 120)
    names = [
        list(map(member_name, mllab.method("voting", members="knn,tree", complexity=each).fit(*data).model.members))
        for each in (-3, 0, 3)
    ]
    assert names == [
        ["Nearest neighbours, k 100", "Decision tree, max_depth 1"],
        ["Nearest neighbours", "Decision tree"],
        ["Nearest neighbours, k 1", "Decision tree, max_depth 20"],
    ]


def test_a_member_that_cannot_train_is_named():
    with pytest.raises(mllab.InputError, match=r"Nearest neighbours cannot be a member.*add points"):
        mllab.method("voting").fit(X[[0, -1]], [0, 1])


@pytest.mark.parametrize(
    ("id", "settings"),
    [
        ("adaboost", {"base": "svm", "rounds": 3}),
        ("gradient_boosting", {"base": "parzen", "rounds": 3, "subsample": 0.8}),
        ("bagging", {"base": "rules", "trees": 2, "subspace": 0.5}),
        ("stacking", {"members": "svm,prototypes", "form": "feature_weighted"}),
    ],
)
def test_other_bases_are_saved_and_drawn(id, settings, tmp_path):
    experiment = experiment_of(mllab.method(id, **settings), X, Y)
    save_experiment(experiment, tmp_path / "saved.mllab")
    assert open_experiment(tmp_path / "saved.mllab").method == experiment.method
    assert show_everything(experiment).train_error < 0.25


def test_members_are_set_on_the_command_line(tmp_path, capsys):
    np.savetxt(tmp_path / "moons.csv", np.column_stack([X, Y]), delimiter=",", fmt="%g")
    options = ["--method", "voting", "--set", "members=svm,knn", "--param", "members", "--json"]
    assert main(["sweep", str(tmp_path / "moons.csv"), *options]) == 0
    assert json.loads(capsys.readouterr().out)["values"] == [["svm"], ["svm", "knn"]]


def test_sweeps_try_the_quick_bases_and_the_chosen_one():
    sample = Run(experiment_of(mllab.method("tree"), X, Y)).sample
    assert ladder(mllab.method("bagging", base="svm"), "base", sample).values == ("naive_bayes", "knn", "tree", "svm")
    assert ladder(mllab.method("voting"), "members", sample).texts() == ["naive_bayes", "+knn", "+tree"]


def test_the_form_changes_adds_and_removes_members(qtbot):
    chosen = [mllab.method("voting", task="regress")]

    def change(name, value, gesture):
        chosen.append(chosen[-1].changed(name, value))
        form.show_settings(chosen[-1])

    qtbot.addWidget(form := Form(chosen[0], change))
    form.show_settings(chosen[0])
    row = form.controls["members"]
    assert row.pickers[1].findData("naive_bayes") == row.pickers[1].findData("forest") == -1
    row.pickers[1].activated.emit(row.pickers[1].findData("svm"))
    row.more.click()
    row.removers[0].click()
    assert [each.members for each in chosen[1:]] == [
        ("linear", "svm", "tree"),
        ("linear", "svm", "tree", "knn"),
        ("svm", "tree", "knn"),
    ]
    assert [picker.currentData() for picker in row.pickers if picker.isVisibleTo(form)] == ["svm", "tree", "knn"]
