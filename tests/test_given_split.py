"""The rows of a test table stay the test rows through every edit."""

import numpy as np
import pytest

import mllab
from mllab.base.errors import InputError
from mllab.data.column_edits import columns_of, showing
from mllab.files.experiment_file import workspace_bytes, workspace_from
from mllab.files.opening import Opening, with_test_table
from mllab.tables.reading import Reading

TRAINING, TESTING = 20, 80


def write(path, rows, seed, header="a,b,c,site,label", labels=("AA", "Aa"), sites=("north", "south")):
    numbers = np.random.default_rng(seed).normal(size=(rows, 3)).round(3)
    lines = [f"{a},{b},{c},{sites[row // 2 % 2]},{labels[row % 2]}" for row, (a, b, c) in enumerate(numbers)]
    path.write_text("\n".join([header, *lines]))
    return path


@pytest.fixture
def opened(tmp_path):
    def tested_on(**options):
        training = Opening(write(tmp_path / "train.csv", TRAINING, 0), (mllab.method("knn"),)).run(lambda share: None)
        return with_test_table(training.workspace, write(tmp_path / "test.csv", TESTING, 1, **options), Reading())

    return tested_on


def assert_split_is_given(experiment):
    assert np.flatnonzero(experiment.testing).tolist() == list(range(TRAINING, TRAINING + TESTING))
    assert experiment.training.sum() == len(experiment.points) - TESTING
    assert not experiment.gap_notes()


def test_it_survives_other_tasks_and_saving(opened):
    experiment = workspace_from(workspace_bytes(opened()), "saved").experiment
    for method in (
        mllab.method("kmeans"),
        mllab.method("knn"),
        mllab.method("knn", task="regress"),
        mllab.method("knn"),
    ):
        experiment = experiment.with_target(None, method)
        assert_split_is_given(experiment)
    assert (experiment.points.target_name, experiment.points.classes) == ("label", ("AA", "Aa"))


def test_it_survives_other_columns(opened, tmp_path):
    experiment = opened().experiment
    assert_split_is_given(experiment.with_target("site", experiment.method))
    experiment = experiment.with_columns(showing(experiment.points, ["c", "site"], 0))
    assert_split_is_given(experiment)
    assert experiment.points.X[TRAINING:, 0].tolist() == mllab.load(tmp_path / "test.csv", ["c"]).X[:, 0].tolist()


def test_drawn_points_train_and_other_data_has_the_usual_share(opened):
    experiment = opened().experiment
    assert_split_is_given(experiment.with_points(experiment.points.added(np.zeros((9, 2)), 0)))
    assert experiment.emptied().held_out == 0.3


def test_a_text_is_coded_as_in_training_and_a_new_value_keeps_its_row(opened):
    points = opened(sites=("SOUTH", "west")).experiment.points
    assert points.levels["site"] == ("north", "south", "west")
    assert columns_of(points)["site"][TRAINING : TRAINING + 4].tolist() == [1, 1, 2, 2]


def test_a_spare_column_that_the_test_table_lacks_is_named(opened):
    workspace = opened(header="a,b,other,site,label")
    assert_split_is_given(workspace.experiment)
    assert "gaps there: 'c'" in workspace.source.notes[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": ("AA.", "Aa.")}, "test.csv: None of its labels occurs in training"),
        ({"header": "a,b,c,site,remark"}, "test.csv: There is no column 'label'"),
    ],
)
def test_a_test_table_that_does_not_match_is_named(opened, options, message):
    with pytest.raises(InputError, match=message):
        opened(**options)


def test_a_test_table_in_other_units_is_refused(tmp_path):
    for name, unit in (("train.csv", "mm"), ("test.csv", "cm")):
        (tmp_path / name).write_text("length,label\n" + "".join(f"{k}.5 {unit},{'ab'[k % 2]}\n" for k in range(20)))
    opening = Opening(tmp_path / "train.csv", (mllab.method("knn"),), test=tmp_path / "test.csv")
    assert "'length' is in cm, but in training it is in mm" in opening.run(lambda share: None).problem
