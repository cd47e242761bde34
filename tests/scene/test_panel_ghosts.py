"""A pinned experiment shows in every panel, under the present one or behind a button."""

from dataclasses import replace

import numpy as np
import pytest
from support import experiment_of, generated, served

import mllab
from mllab.data.preparation import Preparation
from mllab.evaluation.threshold import Threshold
from mllab.figures.marks import Area
from mllab.files.tables import figure_columns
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
    assert before.caption.startswith("Pinned: rounds 3. ")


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


def on_three_classes(id):
    X = np.random.default_rng(0).normal(size=(90, 2)) + np.repeat([[0, 0], [2, 0], [0, 2]], 30, axis=0)
    return experiment_of(mllab.method(id), X, np.repeat([0, 1, 2], 30))


def unlike_pairs():
    linear = on_moons("linear")
    three = on_three_classes("knn")
    return {
        "margins of two methods": ("Margins", on_moons("knn"), on_moons("svm")),
        "two losses": ("Loss", linear, on_moons("linear", loss="hinge")),
        "other classes": ("ROC", on_moons("knn"), three),
        "another class in focus": ("ROC", *(replace(three, threshold=Threshold(each, 0.1)) for each in (0, 2))),
        "other units": ("Weight space", linear, replace(linear, preparation=Preparation(scale="minmax"))),
        "axes of the fit's own": ("Projection", on_moons("fisher"), replace(on_moons("fisher"), held_out=0.5)),
    }


@pytest.mark.parametrize("case", unlike_pairs())
def test_unlike_axes_take_turns_and_are_never_overlaid(case):
    title, earlier, present = unlike_pairs()[case]
    figure = panel(present, title, ghost=GHOST, pinned=earlier)
    assert figure.is_pinned is False
    assert not pink(figure)


def test_two_methods_share_the_roc_and_training_is_told_from_test():
    earlier = on_moons("fisher")
    both = panel(on_moons("knn"), "ROC", ghost=GHOST, pinned=earlier)
    alone = panel(earlier, "ROC")
    assert both.legend[-1] == (f"pinned: {earlier.method.name}", "fourth")
    threads = both.marks[2:4]
    assert {thread.ink for thread in threads} == {ink for _, ink in alone.legend}
    for band, thread in zip(pink(both)[:2], threads, strict=True):
        assert np.array_equal(band.points, thread.points)


def test_the_ghost_is_named_by_what_sets_it_apart():
    present = on_moons("adaboost", rounds=9)
    fewer_points = replace(present, points=present.points.without(np.arange(len(present.points)) < 5))
    names = {
        "pinned": present,
        "pinned: rounds 3": on_moons("adaboost", rounds=3),
        "pinned: step 4": replace(present, step=4),
        "pinned: earlier points": fewer_points,
    }
    for name, earlier in names.items():
        assert panel(present, "Margin distribution", ghost=GHOST, pinned=earlier).legend[-1][0] == name


def test_both_models_are_asked_about_the_picked_object_after_others_were_erased():
    earlier = on_moons("knn", k=3)
    present = replace(earlier, points=earlier.points.without(np.arange(len(earlier.points)) < 5))
    turned = panel(present, "Worked step", ghost=GHOST, pinned=earlier, turned_back=("Worked step",), picked=10)
    assert turned.rows == panel(earlier, "Worked step", picked=15).rows
    assert turned.rows != panel(earlier, "Worked step").rows


def test_the_numbers_of_both_models_are_exported():
    few = on_moons("adaboost", rounds=3)
    many = on_moons("adaboost", rounds=9)
    columns = dict(figure_columns(panel(many, "Loss", ghost=GHOST, pinned=few)))
    models = np.array(columns.pop("model"))
    for model, experiment in {"present": many, "pinned": few}.items():
        for name, expected in figure_columns(panel(experiment, "Loss")):
            assert np.array_equal(np.array(columns[name])[models == model], expected)


def test_the_pinned_path_lies_over_the_shading_of_weight_space():
    slow = on_moons("linear", optimiser="gd", rate=0.2)
    both = panel(on_moons("linear", optimiser="gd", rate=0.5), "Weight space", ghost=GHOST, pinned=slow)
    shading = [place for place, mark in enumerate(both.marks) if isinstance(mark, Area)]
    assert both.marks.index(pink(both)[0]) > max(shading)


def test_a_map_takes_turns_since_it_would_cover_its_ghost():
    figure = panel(on_moons("tree"), "Prepared data", ghost=GHOST, pinned=on_moons("tree", max_depth=1))
    assert figure.is_pinned is False
