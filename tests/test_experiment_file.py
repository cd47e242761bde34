import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import EVERY_TASK, example_for, experiment_of, finished, open_experiment, save_experiment, served

import mllab

FORMAT_1 = Path(__file__).parent / "saved" / "format-1.mllab"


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


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "[1, 2]", "not an experiment"),
        (lambda text: text.replace('"version": 1', '"version": 99'), "newer mllab"),
        (lambda text: text.replace('"linear"', '"os.system"'), "no method 'os.system'"),
        (lambda text: text.replace('"tickets"', '"other"'), "'tickets' is missing"),
    ],
)
def test_a_bad_file_gets_a_sentence(change, message, tmp_path):
    (tmp_path / "a.mllab").write_text(change(FORMAT_1.read_text()))
    with pytest.raises(mllab.InputError, match=message):
        open_experiment(tmp_path / "a.mllab")


def places_in(value):
    for key in value if isinstance(value, dict) else range(min(len(value), 2)) if isinstance(value, list) else ():
        yield (key,)
        yield from ((key, *rest) for rest in places_in(value[key]))


@settings(
    derandomize=True, deadline=None, max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    st.sampled_from(list(places_in(json.loads(FORMAT_1.read_text())))),
    st.sampled_from([None, True, -1, 0, 2.5, 7, "", "x", [], [[]], [1], {}, {"a": 1}, 1e400, 10**400]),
)
def test_any_damage_gives_a_sentence_or_a_working_experiment(tmp_path, place, value):
    saved = part = json.loads(FORMAT_1.read_text())
    for key in place[:-1]:
        part = part[key]
    part[place[-1]] = value
    (tmp_path / "a.mllab").write_text(json.dumps(saved))
    try:
        experiment = open_experiment(tmp_path / "a.mllab")
    except mllab.InputError:
        return
    assert served(experiment, truth=True)
    save_experiment(experiment, tmp_path / "b.mllab")
    assert open_experiment(tmp_path / "b.mllab") == experiment
