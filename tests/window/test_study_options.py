"""Dials and handles that set a study's own options."""

from dataclasses import replace

from mllab.ui.lab.arranging import workspace_of

from mllab.files.experiment_file import open_workspace, save_workspace


def open_study(user, name):
    user.click(user.window.modes["Study"])
    user.pick(user.lab.strip.picker, name)
    return user.lab.strip


def test_a_dragged_constraint_moves_both_optima_and_is_saved(user, tmp_path):
    before = user.experiment
    strip = open_study(user, "Linear programme")
    assert not user.canvas.isVisible()
    primal, dual, _ = strip.views[:3]
    user.stroke((3.5, 0.5), (4, 1.5), primal.figure_view)
    assert strip.options["b"] == "5.5 5"
    assert all("is 15.5," in view.figure_view.figure.caption for view in (primal, dual))
    assert user.experiment == before
    save_workspace(workspace_of(user.lab), tmp_path / "a.mllab")
    user.click(primal.reset)
    assert "is 14," in dual.figure_view.figure.caption
    user.window.files.take(replace(open_workspace(tmp_path / "a.mllab"), path=None))
    user.wait()
    assert "is 15.5," in dual.figure_view.figure.caption
    user.pick(strip.menus[0], "slack")
    assert "is 16," in dual.figure_view.figure.caption

    user.pick(strip.picker, "Lagrangian")
    dial = strip.views[2]
    user.slide(dial.dial.slider, 0.3, 0.6, 1)
    user.wait()
    assert "At λ = 4 " in dial.figure_view.figure.caption
    user.stroke((1, 0), (2, 0), dial.figure_view)
    assert "equals p*" in dial.figure_view.figure.caption
    assert dial.dial.slider.value() == 100
    user.click(user.window.modes["Lab"])
    assert user.canvas.isVisible()
