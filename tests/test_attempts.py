"""An attempt that comes from an edited file cannot claim a pass."""

import json
from dataclasses import replace

import numpy as np
import pytest

from mllab.files.experiment_file import workspace_bytes, workspace_from
from mllab.lessons.attempt import Attempt
from mllab.lessons.changes import changed
from mllab.lessons.conditions import ConditionEvaluator
from mllab.lessons.lesson import Challenge

MOONS = changed(None, {"method": "knn", "generator": "moons", "size": 60, "noise": 0.5, "k": 1})
IRIS = changed(None, {"method": "knn", "classic": "iris", "k": 1})
PENGUINS = changed(None, {"method": "knn", "classic": "penguins", "k": 1})


def verdict(start, edit=lambda keys: None, changes=None, free=(), goal="k == 5"):
    keys = json.loads(workspace_bytes(changed(start, {"k": 5, **(changes or {})})))
    edit(keys)
    work = workspace_from(json.dumps(keys).encode(), "work")
    return Attempt(Challenge(ask="", goal=(goal,), free=free), start.experiment, work).run(print)


def move(keys):
    keys["points"]["X"][0][0] += 0.001


def relabel(keys):
    keys["points"]["y"][0] = 1 - keys["points"]["y"][0]


def choose_test_rows(keys):
    keys["points"]["tickets"].reverse()


def reseed(keys):
    keys["seed"] += 1


def own_method(keys):
    keys["method"]["guest"] = {"name": "Mine", "origin": "mine.py"}


@pytest.mark.parametrize("start", [MOONS, IRIS], ids=["generated", "table"])
@pytest.mark.parametrize(
    ("edit", "breach"),
    [(move, "points"), (relabel, "points"), (choose_test_rows, "split"), (reseed, "split"), (own_method, "own method")],
)
def test_an_edit_that_leaves_the_flags_alone_is_void(start, edit, breach):
    assert verdict(start).solved
    judged = verdict(start, edit)
    assert (judged.solved, judged.breach) == (False, breach)


@pytest.mark.parametrize("changes", [{}, {"size": 80}, {"move": [[2, 0.5, 0.5]]}, {"erase": [3]}, {"data_seed": 4}])
def test_free_points_and_shares_do_not_free_the_choice_of_test_rows(changes):
    free = ("points", "split", "method")
    assert verdict(MOONS, changes=changes | {"held_out": 0.4}, free=free).solved
    assert verdict(MOONS, choose_test_rows, changes, free).breach == "split"
    assert verdict(MOONS, own_method, changes, free).breach == "own method"


def test_altered_points_lose_their_recipes_truth():
    assert verdict(MOONS, free=("points",), goal="true_error < 1").solved
    assert "unedited" in verdict(MOONS, relabel, free=("points",), goal="true_error < 1").words


def test_a_recipe_cannot_be_huge():
    assert verdict(MOONS, lambda keys: keys["recipe"].update(size=10**6), free=("points",)).breach == "size"


def test_another_computers_rounding_does_not_count():
    def round_otherwise(keys):
        keys["points"]["X"] = np.nextafter(keys["points"]["X"], 9).tolist()

    assert verdict(MOONS, round_otherwise).solved


@pytest.mark.parametrize("start", [IRIS, PENGUINS], ids=["whole", "gaps"])
def test_a_tables_features_may_be_chosen_but_not_altered(start):
    points = start.experiment.points
    for name in points.spare:
        columns = {"columns": [name, *points.feature_names]}
        assert verdict(start, changes=columns).solved
        assert verdict(changed(start, columns), changes={"columns": points.feature_names}).solved
    assert verdict(start, changes={"plane": "pca"}).solved
    assert verdict(start, move, {"columns": points.feature_names[::-1]}).breach == "points"


def test_a_ghost_shows_nothing_to_the_goal():
    start = changed(MOONS, {"panels": ["Confusion", "", ""]})
    easy = changed(start, {"noise": 0}).experiment
    ghosted = replace(start.arrangement, pinned=easy, ghost=(((0, 0), (1, 1)),), turned_back=("Confusion",))
    work = replace(start, arrangement=ghosted)
    goal = "said('Test objects: error #', 'Confusion') == 0"
    assert not Attempt(Challenge(ask="", goal=(goal,)), start.experiment, work).run(print).solved
    assert ConditionEvaluator(work).holds(goal)
