"""A pinned experiment shows in every panel, under the present one or behind a button."""

from dataclasses import replace

import numpy as np
from support import experiment_of, generated, served

import mllab
from mllab.scene.messages import Panels
from mllab.scene.service import SceneService

GHOST = (((0.0, 0.0), (1.0, 1.0)),)


def on_moons(id, **settings):
    return experiment_of(mllab.method(id, **settings), *generated("moons"))


def panel(experiment, title, service=None, **view):
    return served(experiment, service, panels=(title,), **view)[Panels].shown[0][1]


def pink(figure):
    return [mark for mark in figure.marks if mark.ink == "fourth"]


def test_the_margins_after_twenty_rounds_lie_under_those_after_three_hundred():
    few = on_moons("adaboost", rounds=20)
    many = on_moons("adaboost", rounds=300)
    alone = panel(few, "Margin distribution").marks[-1].points
    used = SceneService()
    served(few, used)
    for service in (used, SceneService()):
        both = panel(many, "Margin distribution", service, ghost=GHOST, pinned=few)
        assert pink(both) == [both.marks[0]]
        assert np.array_equal(both.marks[0].points, alone)
        assert np.array_equal(both.marks[-1].points, panel(many, "Margin distribution").marks[-1].points)
        assert not np.array_equal(both.marks[-1].points, alone)
        assert not pink(panel(many, "Margin distribution", service, pinned=few))


def test_a_ghost_keeps_the_step_at_which_it_was_pinned():
    whole = on_moons("adaboost", rounds=40)
    early = replace(whole, step=5)
    (ghost,) = pink(panel(whole, "Margin distribution", ghost=GHOST, pinned=early))
    assert np.array_equal(ghost.points, panel(early, "Margin distribution").marks[-1].points)


def test_the_axes_widen_to_hold_a_longer_pinned_run():
    both = panel(on_moons("adaboost", rounds=10), "Loss", ghost=GHOST, pinned=on_moons("adaboost", rounds=80))
    assert max(mark.points[:, 0].max() for mark in pink(both)) == 80 <= both.window.right


def test_a_table_turns_back():
    few = on_moons("adaboost", rounds=3)
    many = on_moons("adaboost", rounds=9)
    now = panel(many, "Members", ghost=GHOST, pinned=few)
    before = panel(many, "Members", ghost=GHOST, pinned=few, turned_back=("Members",))
    assert (len(now.rows), now.is_pinned) == (9, False)
    assert (before.rows, before.is_pinned) == (panel(few, "Members").rows, True)
    assert before.caption.startswith("The pinned model.")


def test_a_view_with_its_own_dial_turns_back_at_the_same_setting():
    smooth = on_moons("svm", gamma=0.3)
    sharp = on_moons("svm", gamma=5)
    dials = (("Lift", 0.5),)
    before = panel(sharp, "Lift", ghost=GHOST, pinned=smooth, turned_back=("Lift",), dials=dials)
    assert before.dial.value == 0.5
    assert np.array_equal(before.numbers["height"], panel(smooth, "Lift").numbers["height"])
    assert not np.allclose(before.numbers["height"], panel(sharp, "Lift").numbers["height"])


def test_a_panel_that_the_pinned_method_lacks_has_no_ghost():
    figure = panel(on_moons("adaboost"), "Margin distribution", ghost=GHOST, pinned=on_moons("knn"))
    assert not pink(figure)
    assert figure.is_pinned is None
