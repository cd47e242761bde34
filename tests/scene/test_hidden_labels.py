"""The share labelled, wide generators, and an ensemble's member alone."""

from dataclasses import replace

import numpy as np
import pytest
from support import open_experiment, save_experiment, served

import mllab
from mllab.data.generators import Recipe
from mllab.data.wide_generators import WIDE_GENERATORS
from mllab.evaluation.cross_validation import CrossValidator
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.run import Run
from mllab.files.script import python_script
from mllab.scene.messages import CLASS_SHADES, Picture
from mllab.scene.service import SceneService


def on(generator, share=1.0, id="knn", **settings):
    recipe = Recipe(generator=generator, **settings)
    return Experiment(recipe.points(), mllab.method(id, task=recipe.task), recipe=recipe, share_labelled=share)


def test_labels_go_in_nested_stratified_sets_and_test_points_keep_theirs():
    whole = before = on("mixture", balance=0.8)
    sizes = np.bincount(whole.points.y[whole.training])
    for share in (0.9, 0.5, 0.2, 0.048, 0.01, 0):
        now = replace(whole, share_labelled=share)
        kept = np.bincount(now.points.y[now.training])
        assert kept.sum() == max(round(share * 210), 3)
        assert kept.min() >= 1
        assert np.abs(kept - share * sizes).max() <= 1.2
        assert not (now.training & ~before.training).any()
        assert np.array_equal(now.testing, whole.testing)
        before = now


@pytest.mark.parametrize("generator", ["moons", "waves"])
def test_hidden_labels_reach_no_fit_but_their_objects_do(generator):
    experiment = on(generator, 0.048)
    hidden, validator = experiment.points.X[experiment.hidden], CrossValidator(experiment)
    run, fold = (
        Run(experiment).sample,
        validator.fit(experiment.method, validator.training & ~validator.parts[0]).model.sample,
    )
    assert (len(run), len(fold), len(hidden)) == (10, 8, 200)
    assert np.array_equal(run.unlabelled, hidden)
    assert np.array_equal(fold.unlabelled, hidden)


@pytest.mark.parametrize("drawn", [False, True])
def test_the_share_is_saved_and_copied_as_python(drawn, tmp_path):
    experiment, made = on("moons", 0.1), {}
    if drawn:
        experiment = experiment.with_points(experiment.points.added(np.zeros((2, 2)), experiment.points.no_label))
    save_experiment(experiment, tmp_path / "a.mllab")
    assert open_experiment(tmp_path / "a.mllab") == experiment
    exec(python_script(experiment), made)
    assert np.array_equal(made["result"].training, experiment.training)
    assert made["result"].test_error == served(experiment, panels=())[Picture].test_error


@pytest.mark.parametrize("name", [name for name, each in WIDE_GENERATORS.items() if each.task == "classify"])
def test_wide_data_is_a_recipe_without_a_truth(name, tmp_path):
    experiment = on("moons").generated(Recipe(generator=name))
    assert len(experiment.points) == len(mllab.generate(name).X) == WIDE_GENERATORS[name].size
    assert experiment.usable.all()
    assert experiment.truth is None
    assert experiment.points != replace(experiment.recipe, seed=1).points()
    save_experiment(experiment, tmp_path / "a.mllab")
    assert open_experiment(tmp_path / "a.mllab") == experiment
    assert f"mllab.generate('{name}'" in python_script(experiment)


def test_gaps_of_wide_data_reach_a_method_that_takes_them():
    assert np.isnan(Run(on("moons", id="eca").generated(Recipe(generator="deposits"))).sample.X).any()


def test_the_map_is_the_members_while_the_pointer_is_on_it():
    experiment, stage = on("moons", id="forest", size=80), SceneService()
    whole, alone, again = (served(experiment, stage, panels=(), part=part)[Picture] for part in (None, 2, None))
    window = alone.backdrop.window
    xs, ys = (window.low[j] + (np.arange(n) + 0.5) / n * window.size[j] for j, n in enumerate((90, 70)))
    member = Run(experiment).model_at_step().members[2]
    answers = member.scores(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)).argmax(axis=1)
    assert np.array_equal((alone.backdrop.shades.ravel() - 1) // CLASS_SHADES, answers)
    assert "map: one member alone" in alone.legend
    assert not np.array_equal(alone.backdrop.shades, whole.backdrop.shades)
    assert np.array_equal(again.backdrop.shades, whole.backdrop.shades)
