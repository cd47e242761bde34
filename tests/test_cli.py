import csv
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from mllab.ui import system_libraries
from mllab.ui.cli import main
from support import generated

import mllab
from mllab.base.locations import RESOURCES


@pytest.fixture
def run(capsys):
    def run(*words):
        status = main([str(word) for word in words])
        output = capsys.readouterr()
        return status, json.loads(output.out) if "--json" in words and not status else output.out + output.err

    return run


@pytest.fixture
def table(tmp_path):
    X, y = generated("moons", 100)
    rows = [
        f"{['cat', 'dog'][k]},{a * 1000 + 5e4},{b},{'' if i % 10 else 'note'}"
        for i, ((a, b), k) in enumerate(zip(X, y, strict=True))
    ]
    (tmp_path / "pets.csv").write_text("\n".join(["kind,mass,height,remark", *rows, "cat,,1,"]))
    return tmp_path / "pets.csv"


def test_fit_guesses_the_columns_and_says_which(run, table):
    status, report = run("fit", table, "--method", "knn", "--set", "k=3", "--json")
    assert status == 0
    assert (report["features"], report["target"], report["classes"]) == (["mass", "height"], "kind", ["cat", "dog"])
    assert (report["rows"], report["test_rows"], report["settings"]["k"]) == (100, 30, 3)
    assert "Left out 1 of 101 rows" in report["notes"][0]
    assert (
        report["test_error"] < 0.1 < run("fit", table, "--method", "knn", "--scale", "none", "--json")[1]["test_error"]
    )
    assert "mass, height (standardised)" in run("fit", table, "--method", "knn")[1]


def test_regression_reports_the_mean_squared_error(run, table):
    words = ("--task", "regress", "--features", "2", "--target", "height", "--test", table, "--json")
    report = run("fit", table, "--method", "linear", *words)[1]
    x, y = mllab.load(table).X.T
    assert (
        report["train_error"] == report["test_error"] == pytest.approx(np.var(y - np.polyval(np.polyfit(x, y, 1), x)))
    )


def test_a_saved_fit_gives_the_same_figures_and_can_change_method(run, table, tmp_path):
    saved = tmp_path / "out.mllab"
    first = run("fit", table, "--method", "linear", "--set", "optimiser=sgd", "--seed", 5, "--save", saved, "--json")[1]
    assert run("fit", saved, "--json")[1] == first
    assert run("fit", saved, "--method", "tree", "--set", "max_depth=1", "--json")[1]["steps"] == 1


def test_a_test_table_is_matched_by_name_and_may_have_a_new_class(run, table, tmp_path):
    (tmp_path / "test.csv").write_text("height;KIND;mass\n1,5;Cat;49000\n-1,5;dog;51000\n0,5;fox;50000\n")
    report = run("fit", table, "--method", "knn", "--test", tmp_path / "test.csv", "--json")[1]
    assert (report["train_rows"], report["classes"]) == (100, ["cat", "dog", "fox"])
    assert report["test_error"] == pytest.approx(1 / 3)


def test_a_test_table_may_store_its_accents_another_way(run, tmp_path):
    for name, accented in (("train.csv", "caf\u00e9"), ("test.csv", "cafe\u0301")):
        rows = (f"{x / 2},{x % 3},{accented if x < 10 else 'tea'}" for x in range(20))
        (tmp_path / name).write_text("\n".join(["a,b,drink", *rows]), encoding="utf-8")
    report = run("fit", tmp_path / "train.csv", "--method", "tree", "--test", tmp_path / "test.csv", "--json")[1]
    assert (report["classes"], report["test_error"]) == (["caf\u00e9", "tea"], 0)


def test_ripley(run, shared_data):
    ripley = ("fit", shared_data / "synth.tr", "--test", shared_data / "synth.te", "--scale", "none", "--json")
    assert run(*ripley, "--method", "knn", "--set", "k=1")[1]["test_error"] == pytest.approx(0.15)


def test_penguins(run):
    penguins = run("fit", RESOURCES / "data" / "penguins.csv", "--method", "tree", "--json")[1]
    assert (penguins["rows"], penguins["classes"]) == (342, ["Adelie", "Chinstrap", "Gentoo"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "--method"),
        (["--method", "magic"], "no method 'magic'"),
        (["--method", "knn", "--set", "k"], "NAME=VALUE"),
        (["--method", "knn", "--set", "k=500"], "Lower k"),
        (["--method", "knn", "--task", "cluster"], "no task"),
        (["--method", "knn", "--features", "weight"], "no column 'weight'"),
        (["--method", "knn", "--seed", "-1"], "negative"),
        (["--method", "knn", "--save", "pets.csv"], "end in .mllab"),
        (["--method", "knn", "--save", "no/such/folder.mllab"], "Could not save"),
    ],
)
def test_a_fault_of_the_input_is_a_message_and_status_2(run, table, words, message):
    status, output = run("fit", table, *words)
    assert status == 2
    assert message in output


def test_a_setting_without_effect_is_pointed_out(run, table):
    assert "rate has no effect" in run("fit", table, "--method", "linear", "--set", "rate=1")[1]


def test_methods(run):
    listed = run("methods", "--json")[1]
    assert [each["id"] for each in listed] == [kind.id for kind in mllab.methods()]
    assert all(each["id"] in run("methods")[1] and each["school"] and each["tasks"] for each in listed)


def test_a_missing_file_opens_no_window(run, tmp_path):
    assert run(tmp_path / "absent.csv")[0] == 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs libraries and a display")
def test_what_qt_lacks_is_named_before_it_can_abort(run, monkeypatch):
    bare = {name: value for name, value in os.environ.items() if not name.endswith(("DISPLAY", "QPA_PLATFORM"))}
    script = "import sys; from mllab.ui.cli import main; sys.exit(main([]))"
    result = subprocess.run([sys.executable, "-P", "-c", script], env=bare, capture_output=True, text=True)
    assert result.returncode == 1
    assert "no display" in result.stderr or "apt-get install" in result.stderr
    monkeypatch.setitem(system_libraries._ALWAYS, "libabsent.so.9", "libabsent9")
    assert "sudo apt-get install libabsent9" in run()[1]


def test_sweep_runs_from_underfitted_to_overfitted(run, table):
    report = run("sweep", table, "--method", "knn", "--param", "k", "--json")[1]
    assert report["values"] == sorted(report["values"], reverse=True)
    assert (report["values"][-1], report["train_error"][-1]) == (1, 0)
    assert report["best"] == report["values"][np.argmin(report["validation_error"])]
    assert "Best by validation: k = " in run("sweep", table, "--method", "knn", "--folds", "loo", "--values", 9, 1)[1]
    assert (
        run("sweep", table, "--method", "knn", "--param", "depth")[0]
        == run("sweep", table, "--method", "knn", "--folds", 1)[0]
        == 2
    )


def test_compare_lists_every_school_best_first(run, table):
    report = run("compare", table, "--json")[1]
    assert len({each["school"] for each in report}) == 6
    assert report == sorted(report, key=lambda each: each["validation_error"])
    assert "Features: mass. Target: height." in run("compare", table, "--task", "regress")[1]


def write_table(path, columns):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def test_the_target_chooses_the_task_among_those_that_the_settings_allow(run, tmp_path):
    x = np.linspace(1, 9, 24)
    path = write_table(tmp_path / "rent.csv", {"area": x, "heating": ["gas", "oil"] * 12, "rent": 3 * x + 0.25})
    report = run("fit", path, "--method", "linear", "--json")[1]
    assert (report["task"], report["target"]) == ("regress", "rent")
    assert report["test_error"] < 1e-3
    assert run("fit", path, "--method", "linear", "--set", "loss=hinge", "--json")[1]["target"] == "heating"
    status, message = run("fit", path, "--method", "knn", "--target", "rent", "--task", "classify")
    assert status == 2
    assert "continuous" in message


def test_python_sweeps_and_compares_as_the_command_line_does(run, table):
    data = mllab.load(table)
    printed, found = run("sweep", table, "--method", "knn", "--json")[1], mllab.sweep("knn", data.X, data.y)
    assert (printed["validation_error"], printed["test_error"]) == (found.validation_error, found.test_error)
    printed = {each["method"]: each["validation_error"] for each in run("compare", table, "--json")[1]}
    standings = mllab.compare(data, methods=["knn", "tree", "fisher"])
    assert [each.validation_error for each in standings] == [printed[each.method] for each in standings]


@pytest.mark.parametrize("task", ["classify", "regress"])
def test_exported_predictions_are_those_of_fit_and_read_back_as_the_table(run, tmp_path, task):
    random = np.random.default_rng(0)
    features = dict(zip(["part", "prediction", "=third"], random.normal(size=(3, 200)), strict=True))
    answers = random.choice(["-ve", "+ve"], 200) if task == "classify" else random.normal(size=200)
    table, exported = write_table(tmp_path / "coin.csv", features | {"toss": answers}), tmp_path / "out.csv"
    report = run("fit", table, "--method", "linear", "--json")[1]
    assert run("render", table, "--method", "linear", "-o", exported)[0] == 0
    with exported.open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    assert len(set(header)) == len(header)
    part, toss, answer = (header.index(name) for name in ("part (2)", "toss", "prediction (2)"))
    tested = [(row[toss], row[answer]) for row in rows if row[part] == "test"]
    losses = [a != b if task == "classify" else (float(a) - float(b)) ** 2 for a, b in tested]
    assert np.mean(losses) == pytest.approx(report["test_error"])
    again = run("fit", exported, "--method", "linear", "--json")[1]
    assert again | {"notes": []} == report | {"notes": []}
    assert (
        run("fit", table, "--method", "tree", "--set", "max_depth=30", "--test", exported, "--json")[1]["test_rows"]
        == 200
    )


def test_a_script_spells_its_scaling_out(run, table, tmp_path):
    for scale in ("none", "standard"):
        run("render", table, "--method", "knn", "--scale", scale, "-o", tmp_path / "script.py")
        assert f"scale='{scale}'" in (tmp_path / "script.py").read_text()
