import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import (
    EVERY_TASK,
    ODD_VALUES,
    damaged,
    example_for,
    experiment_of,
    finished,
    open_experiment,
    places_in,
    save_experiment,
    served,
)

import mllab
from mllab.data.column_edits import on_principal_plane
from mllab.data.preparation import Preparation
from mllab.evaluation.experiment import experiment_on
from mllab.figures.marks import Bounds
from mllab.files.experiment_file import open_workspace, workspace_bytes, workspace_from
from mllab.files.workspace import Arrangement, Source, Workspace
from mllab.scene.messages import Panels

FORMAT_1 = Path(__file__).parent / "saved" / "format-1.mllab"
FORMAT_2 = FORMAT_1.with_stem("format-2")


@pytest.mark.parametrize(("id", "task"), EVERY_TASK)
def test_an_experiment_comes_back_whole(id, task, tmp_path):
    X, y = example_for(task)
    y = [None, *(["Adélie", 7][k] for k in y[1:])] if task == "classify" else [None, *y[1:]]
    experiment = experiment_of(mllab.method(id, task=task), X, y, held_out=0.25, standardise=True, seed=4, step=3)
    save_experiment(experiment, tmp_path / "a.mllab")
    assert open_experiment(tmp_path / "a.mllab") == experiment


def test_format_1_still_opens_and_trains_as_it_did():
    experiment = open_experiment(FORMAT_1)
    assert experiment.points.classes == ("A", "B")
    assert (experiment.step, experiment.recipe.generator, experiment.pinned[0].optimiser) == (2, "moons", "adam")
    X, y = experiment.points.X[experiment.training], 2 * experiment.points.y[experiment.training] - 1
    weights, design = np.array([0.0, -1.0, 2.0]), np.column_stack([np.ones(len(X)), X])
    for rate in (0.1, 0.5):
        weights += rate * (y * (y * (design @ weights) < 1)) @ design / len(X)
    assert np.allclose(finished(experiment).timeline.at(experiment.step).weights, weights)


def test_a_failed_save_harms_nothing(tmp_path, monkeypatch):
    experiment, path = open_experiment(FORMAT_1), tmp_path / "a.mllab"
    save_experiment(experiment, path)

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(mllab.InputError, match="No space left"):
        save_experiment(replace(experiment, seed=9), path)
    assert open_experiment(path) == experiment
    assert list(tmp_path.iterdir()) == [path]


def test_a_read_only_file_or_folder_is_left_alone(tmp_path, monkeypatch):
    experiment, path = open_experiment(FORMAT_1), tmp_path / "a.mllab"
    path.write_text("kept")

    def refuse(*arguments):
        raise PermissionError(13, "Permission denied")

    # Tests may run as root, whom no permission binds.
    for owner, name, stand_in, words in (
        (os, "access", lambda *_: False, "read-only"),
        (Path, "open", refuse, "denied"),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, stand_in)
            with pytest.raises(mllab.InputError, match=words):
                save_experiment(experiment, path)
        assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "kept")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "[1, 2]", "not an experiment"),
        (lambda text: text.replace('"version": 1', '"version": 99'), "newer mllab"),
        (lambda text: text.replace('"linear"', '"os.system"'), "no method 'os.system'"),
        (lambda text: text.replace('"tickets"', '"other"'), "missing required field `tickets`"),
    ],
)
def test_a_bad_file_gets_a_sentence(change, message, tmp_path):
    (tmp_path / "a.mllab").write_text(change(FORMAT_1.read_text()))
    with pytest.raises(mllab.InputError, match=message):
        open_experiment(tmp_path / "a.mllab")


def full_workspace():
    """It uses every part of format 2."""
    columns = {
        "a": [0.5, None, 2, 3, 4, 5.5, 1, 2],
        "b": [*range(8)],
        "c": [3, 1, 4, 1, 5, 9, 2, 6],
        "t": [*"xyxyxyyx"],
        "k": [*"uuuuvvvv"],
    }
    experiment = experiment_on(mllab.dataset(columns, "k", ["a", "b", "t"]), mllab.method("knn", k=1))
    points = on_principal_plane(experiment.points, experiment.training, experiment.preparation)
    experiment = replace(
        experiment, points=points, preparation=Preparation(scale="rank", gaps="median"), share_labelled=0.8
    )
    ghost, window = (((0.0, 1.0), (2.0, 3.0)),), Bounds(-2, 2, -1, 1)
    arrangement = Arrangement(
        "Study", ("ROC", "", ""), 0, window, {"truth": True}, 2, (), (0.5, 0.5), "Validation", {"folds": "10"}, ghost
    )
    return Workspace(experiment, Source("a.csv", ("A note.",), tuple(columns)), arrangement)


def test_format_2_holds_everything():
    opened, expected = open_workspace(FORMAT_2), full_workspace()
    assert (opened.source, opened.arrangement) == (expected.source, expected.arrangement)
    assert np.allclose(opened.experiment.points.places, expected.experiment.points.places)
    projection = opened.experiment.points.projection
    assert opened.experiment == replace(
        expected.experiment, points=replace(expected.experiment.points, projection=projection)
    )


@settings(
    derandomize=True, deadline=2000, max_examples=500, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    st.sampled_from(
        [(file, place) for file in (FORMAT_1, FORMAT_2) for place in places_in(json.loads(file.read_text()))]
    ),
    st.sampled_from(ODD_VALUES),
)
def test_any_damage_gives_a_sentence_or_a_working_experiment(tmp_path, memory_cap, where, value):
    file, place = where
    (tmp_path / "a.mllab").write_text(json.dumps(damaged(json.loads(file.read_text()), place, value)))
    try:
        workspace = open_workspace(tmp_path / "a.mllab")
    except mllab.InputError:
        return
    experiment = workspace.experiment
    assert served(
        experiment,
        **vars((workspace.arrangement or Arrangement()).view(experiment)) | {"truth": True, "pixels": (30, 20)},
    )
    save_experiment(experiment, tmp_path / "b.mllab")
    assert open_experiment(tmp_path / "b.mllab") == experiment


def test_a_table_whose_name_is_not_valid_unicode_comes_back():
    workspace = replace(full_workspace(), source=Source("caf\udce9.csv"))
    assert workspace_from(workspace_bytes(workspace), "a.mllab").source == workspace.source


@pytest.mark.parametrize(("version", "title"), [(2, "Code space"), (3, "Code")])
def test_format_2_keeps_the_autoencoders_picture_of_its_codes(version, title):
    X, y = example_for("classify")
    experiment = experiment_of(mllab.method("autoencoder", task="classify", epochs=2), X, y)
    keys = json.loads(workspace_bytes(Workspace(experiment, arrangement=Arrangement(panels=("Code", "", "")))))
    opened = workspace_from(json.dumps(keys | {"version": version}).encode(), "a.mllab")
    assert served(opened.experiment, panels=opened.arrangement.panels)[Panels].shown[0][0] == title
