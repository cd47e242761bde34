from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest
from mllab.ui.cli import main
from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris, load_wine

import mllab
from mllab.data.dataset import Dataset
from mllab.evaluation.experiment import experiment_on
from mllab.evaluation.findings import findings


def table(X, y, task="classify", **more):
    X = np.asarray(X, dtype=float)
    data = Dataset(X, y, tuple(f"f{j}" for j in range(X.shape[1])), "y", **more)
    return experiment_on(data, mllab.method("kmeans" if y is None else "tree", task=task))


def found(experiment, kind):
    return [each for each in findings(experiment) if each.kind == kind]


def test_repeats_and_unlike_answers_agree_with_brute_force():
    rng = np.random.default_rng(0)
    X = rng.choice([0.0, -0.0, 1, 2, 2 + 1e-12, np.nan, -np.nan], size=(400, 4))
    y = rng.integers(2, size=400)
    experiment = table(X, y)
    objects = [tuple(None if value != value else value for value in row) for row in X.tolist()]
    rows = list(zip(objects, y.tolist(), strict=True))
    counts = Counter(rows)
    trained_on = {rows[i] for i in np.flatnonzero(experiment.training)}
    seen = sum(rows[i] in trained_on for i in np.flatnonzero(experiment.testing))
    (duplicates,) = found(experiment, "duplicates")
    assert duplicates.rows.tolist() == [i for i, row in enumerate(rows) if counts[row] > 1]
    assert duplicates.sentence.startswith(f"{400 - len(counts)} rows repeat")
    assert f" {seen} of {experiment.testing.sum()} test rows have a copy in training" in duplicates.sentence
    answers = defaultdict(set)
    for each, answer in rows:
        answers[each].add(answer)
    (conflicts,) = found(experiment, "conflicts")
    assert conflicts.rows.tolist() == [i for i, x in enumerate(objects) if None not in x and len(answers[x]) > 1]


def test_spare_columns_tell_rows_apart_unless_they_only_number_them():
    X, y = [[1, 2], [1, 2], [3, 4]], np.array([0, 0, 1])
    assert not findings(table(X, y, spare={"age": np.array([5.0, 6, 6])}))
    (finding,) = findings(table(X, y, spare={"id": np.array([1.0, 2, 3])}))
    assert finding.sentence.startswith("1 row repeats an earlier row, apart from 'id' (row 2 equals row 1).")


def test_tables_without_rows_or_answers_are_checked_too():
    assert not findings(table([[1, 2], [3, 4]], np.array([0, 1])).emptied())
    assert [each.kind for each in findings(table([[1, 2], [1, 2], [3, 4]], None, "cluster"))] == ["duplicates"]


@pytest.mark.parametrize("size", [200, 30_000])
@pytest.mark.parametrize(
    ("task", "leak", "words"),
    [
        ("classify", lambda y, noise: y, "a copy"),
        ("classify", lambda y, noise: np.array([7, 2, 9, 4])[y], "a recoding"),
        ("classify", lambda y, noise: y >= 2, "a monotone function"),
        ("classify", lambda y, noise: y * 3 % 4 + noise / 20, "tells the class of"),
        ("classify", lambda y, noise: np.where(y == 1, np.nan, y + noise / 20), "tells the class of"),
        ("regress", lambda y, noise: np.where(noise > 1, np.nan, y), "a copy"),
        ("regress", lambda y, noise: np.exp(-3 * y), "a monotone function"),
        ("regress", lambda y, noise: y.round(), "a monotone function"),
        ("regress", lambda y, noise: y**3 + noise / 1000, "explains 99."),
    ],
)
def test_a_column_that_gives_the_target_away_is_named(task, leak, words, size):
    rng = np.random.default_rng(1)
    y = rng.integers(4, size=size) if task == "classify" else rng.normal(size=size)
    honest = y + rng.normal(size=size) / 3
    idle = [np.arange(size), rng.permutation(size), np.ones(size), np.full(size, np.nan)]
    X = np.column_stack([honest, leak(y, rng.normal(size=size)), *idle])
    (finding,) = found(table(X, y, task), "giveaway")
    assert finding.column == "f1"
    assert words in finding.sentence


def test_a_copy_with_one_wrong_row_among_many_is_not_called_a_copy():
    y = np.arange(50_000) % 2
    X = np.column_stack([y, np.zeros(len(y))])
    X[31_234, 0] = 1
    (finding,) = found(table(X, y), "giveaway")
    assert "tells the class of 49,999 of 50,000 rows" in finding.sentence


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer, load_diabetes])
def test_honest_features_and_a_spare_id_are_left_in_peace(load):
    X, y = load(return_X_y=True)
    task = "regress" if load is load_diabetes else "classify"
    assert not found(table(X, y, task, spare={"id": np.arange(len(y), dtype=float)}), "giveaway")


def test_text_that_recodes_named_classes_is_found_among_the_spare_columns():
    rng = np.random.default_rng(2)
    codes = rng.integers(3, size=60)
    experiment = table(rng.normal(size=(60, 2)), np.array(["ant", "bee", "cat"])[codes])
    points = replace(experiment.points, spare={"latin": (codes + 1.0) % 3}, levels={"latin": ("f", "a", "c")})
    (finding,) = findings(replace(experiment, points=points))
    assert finding.sentence.startswith("'latin' gives 'y' away: it is a recoding of it. Keep it out")


def test_a_spare_price_in_cents_is_not_taken_for_an_id():
    rng = np.random.default_rng(3)
    cents = rng.permutation(10_000)[:50].astype(float)
    (finding,) = findings(table(rng.normal(size=(50, 2)), cents / 100, "regress", spare={"cents": cents}))
    assert finding.column == "cents"


def test_classes_of_one_row_each_accuse_no_column():
    assert not findings(table(np.random.default_rng(4).normal(size=(60, 3)), np.arange(60)))


def test_fit_prints_the_findings(tmp_path, capsys):
    rows = [f"{k % 7 / 3},{k % 2},{k % 2}" for k in range(40)]
    (tmp_path / "a.csv").write_text("\n".join(["size,paid,label", *rows]))
    assert main(["fit", str(tmp_path / "a.csv"), "--method", "naive_bayes"]) == 0
    output = capsys.readouterr().out
    assert "'paid' gives 'label' away: it is a copy of it." in output
    assert "26 rows repeat an earlier row (row 15 equals row 1)." in output
