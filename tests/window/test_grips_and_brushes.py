import numpy as np
import pytest


def test_a_centre_is_dragged_in_one_step_and_sprayed_points_join_a_cluster(user):
    user.click(user.window.tasks["cluster"])
    before, section = user.experiment, user.lab.draw_section
    user.stroke(user.picture.grips[0].place, (-3, 1.5))
    assert user.experiment.points == before.points
    assert user.experiment.method.start[:2] == pytest.approx((-3, 1.5))
    user.command("Undo")
    assert user.experiment == before
    user.command("Redo")
    user.click(section.reset_start)
    assert user.experiment == before
    assert not section.tool_buttons["box"].isVisible()
    user.choose_tool("spray")
    user.stroke((2, -1), (2.5, -1))
    assert len(user.picture.memberships.inks) == len(user.experiment.points) > len(before.points)
    assert {dots.ink for dots in user.canvas.points.shown} == {0, 1, 2}


def test_a_box_is_drawn_and_labels_are_brushed_and_slid_away(user):
    user.choose_method("rules")
    user.choose_tool("box")
    user.stroke((1, 1), (-1, -0.5))
    assert user.experiment.method.start == pytest.approx((-1, -0.5, 1, 1))
    user.choose_tool("relabel")
    user.click(user.lab.draw_section.no_label)
    user.stroke(user.experiment.points.places[0])
    assert not user.experiment.points.labelled[0]
    user.type(user.lab.source_section.prepare.share_labelled, 0.05)
    assert user.experiment.training.sum() == 10
    grey = next(dots for dots in user.canvas.points.shown if dots.ink == "muted")
    assert len(grey.points) == np.count_nonzero(~user.experiment.usable)
