import numpy as np
import pytest
from mllab.ui.cli import main

import mllab
from mllab.data.points import Points
from mllab.evaluation.run import Run
from mllab.files import experiment_file


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.setattr(Run, "__init__", lambda *_: pytest.fail("Training began."))
    monkeypatch.chdir(tmp_path)
    np.savetxt("t.csv", np.random.default_rng(0).normal(size=(200, 3)), delimiter=",", header="a,b,y", comments="")
    return "t.csv"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("fit absent.csv --method knn --save nowhere/m.mllab", "Could not save"),
        ("fit absent.csv --method knn --save folder.mllab", "not a plain file"),
        (f"fit absent.csv --method knn --save {'m' * 300}.mllab", "Could not save"),
        ("render absent.csv -o nowhere/p.csv", "Could not save"),
        ("render absent.csv -o p.docx", "can be written as"),
        ("predict absent.mllab absent.csv -o nowhere/p.csv", "Could not save"),
        ("predict absent.mllab absent.csv -o p.xlsx", "written as CSV"),
    ],
)
def test_a_hopeless_output_is_refused_before_the_input_is_read(tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder.mllab").mkdir()
    assert main(words.split()) == 2
    assert cause in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["folder.mllab"]


def test_a_save_beyond_the_limit_is_refused_before_training(table, monkeypatch, capsys):
    monkeypatch.setattr(experiment_file, "_MOST_BYTES", 10_000)
    assert main(["fit", table, "--method", "knn", "--save", "m.mllab"]) == 2
    assert "limit of 200 MB" in capsys.readouterr().err


def test_a_sample_of_the_rows_tells_the_size_within_a_few_per_cent(monkeypatch):
    X = np.random.default_rng(0).normal(size=(20_000, 3))
    X[:10_000] = X[:10_000].round(1)
    points = Points.from_arrays(X, X[:, 0], classify=False)
    size = len(str([X.tolist(), points.y.tolist(), points.tickets.tolist()]))
    monkeypatch.setattr(experiment_file, "_MOST_BYTES", size)
    experiment_file.check_size(points)
    monkeypatch.setattr(experiment_file, "_MOST_BYTES", size / 1.06)
    with pytest.raises(mllab.InputError, match="would take about"):
        experiment_file.check_size(points)
