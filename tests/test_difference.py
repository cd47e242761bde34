"""What is taken from the lab sets the lab up again, in as few changes as were made."""

from dataclasses import replace

import numpy as np
import pytest

import mllab
from mllab.lessons.change_words import in_words
from mllab.lessons.changes import changed
from mllab.lessons.difference import REVEAL, SETUP, SOLUTION, Take, freed_by
from mllab.lessons.fresh import on_fresh_sample
from mllab.lessons.lesson import Challenge, Question, Scene
from mllab.lessons.staging import workspace_of

SCENE = Scene(title="S", setup={"method": "knn", "task": "classify", "generator": "moons", "size": 40, "k": 9})
START = workspace_of(SCENE)


def taken(part, lab, scene=SCENE):
    return Take(part, scene, lab).run(print)


@pytest.mark.parametrize(
    "changes",
    [
        {"k": 1, "weights": "distance"},
        {"method": "svm", "C": 5.0},
        {"generator": "xor", "data_seed": 3, "noise": 0.1},
        {"method": "linear", "task": "regress", "generator": "sine"},
        {"held_out": 0.5, "scale": "standard", "noise_features": 2},
        {"move": [[2, 0.5, 0.25]], "relabel": [[3, ""]], "erase": [1, 40], "add": [[0.0, 1.0, "B"]]},
        {"threshold": ["B", 0.25]},
        {"mode": "Compare", "compared": [{"k": 1}, {"method": "tree", "max_depth": 2}]},
        {"mode": "Study", "study": "Learning curve"},
        {"panels": ["ROC", "", ""], "probe": [0.0, 1.0], "window": [0.0, 1.0, 0.0, 1.0], "truth": True},
        {"classic": "wine", "columns": ["ash", "hue"]},
    ],
)
def test_a_reveal_is_the_changes_that_were_made(changes):
    assert taken(REVEAL, changed(START, changes)).changes == changes


def test_generated_points_stay_a_generator_and_a_seed_and_so_can_be_sampled_afresh():
    lab = changed(START, {"data_seed": 7, "add": [[0.0, 1.0, "B"]]})
    scene = taken(SETUP, lab).put_in(Scene(title="New"))
    assert (scene.saved, scene.setup["generator"], scene.setup["data_seed"]) == ("", "moons", 7)
    assert workspace_of(scene).experiment == lab.experiment
    assert workspace_of(on_fresh_sample(scene, 1)).experiment.points != lab.experiment.points


def test_a_drawing_is_kept_whole_and_no_reveal_can_turn_to_it():
    drawn = changed(START, {"X": [[0, 0], [1, 1], [2, 0]], "y": ["a", "b", "a"]})
    assert workspace_of(taken(SETUP, drawn).put_in(SCENE)).experiment == drawn.experiment
    with pytest.raises(mllab.InputError, match="cannot repeat"):
        taken(REVEAL, drawn)


def test_a_split_that_was_dealt_anew_is_kept():
    dealt = replace(START.experiment, points=START.experiment.points.dealt(5), seed=5)
    scene = taken(SETUP, replace(START, experiment=dealt)).put_in(SCENE)
    assert np.array_equal(workspace_of(scene).experiment.testing, dealt.testing)
    assert not np.array_equal(START.experiment.testing, dealt.testing)


def test_a_solution_starts_after_the_reveal_and_frees_what_it_changes():
    scene = replace(SCENE, question=Question(ask="?", then={"size": 60}), challenge=Challenge(ask="!", goal=()))
    lab = changed(START, {"size": 60, "method": "tree", "held_out": 0.5, "probe": [0, 0]})
    challenge = taken(SOLUTION, lab, scene).put_in(scene).challenge
    assert (challenge.solution, challenge.free) == ({"method": "tree", "held_out": 0.5}, ("method", "split"))
    assert freed_by(["k", "noise", "method=knn,tree"], START.experiment) == ("points", "method")


def test_changes_are_told_in_the_windows_words():
    changes = {"k": 1, "weights": "uniform", "held_out": 0.5, "erase": [1, 2], "truth": True}
    words = "Neighbours: 1 · Weights: Equal · Held out for test: 50.0% · 2 points erased · Truth: on"
    assert in_words(changes, START.experiment) == words
