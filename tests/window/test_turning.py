"""A three-dimensional panel turns under the mouse and the arrow keys."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from mllab.figures.space import Camera


@pytest.fixture
def view(user):
    user.choose_method("svm")
    return user.choose_panel("Lift").figure_view


def test_a_drag_turns_the_picture_at_once_picks_nothing_and_outlasts_a_new_model(user, view):
    before = view.figure
    start = before.spots.points[0]
    user.press(start, view)
    user.move(start + np.array([1.0, 0]), view)
    camera = view.figure.camera
    assert camera.azimuth != before.camera.azimuth
    assert camera.elevation == pytest.approx(before.camera.elevation)
    user.release(start, view)
    assert view.figure.scenery is before.scenery
    user.type(user.controls["C"], 0.05)
    assert view.figure.scenery is not before.scenery
    assert view.figure.camera == camera


def test_the_arrows_turn_it_and_a_click_then_picks_the_object_under_the_pointer(user, view, qtbot):
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Left, Qt.Key.Key_Down):
        qtbot.keyClick(view, key)
    assert view.figure.camera == Camera().moved(12, 5)
    spots = view.figure.spots
    with qtbot.waitSignal(view.chosen) as chosen:
        user.stroke(spots.points[5], plot=view)
    assert chosen.args == [[spots.numbers[5]]]


def test_an_export_shows_the_side_that_the_user_turned_to(user, view, qtbot, tmp_path):
    def exported():
        user.window.exporter.export("Lift", ".svg", tmp_path / "lift.svg")
        user.wait()
        return (tmp_path / "lift.svg").read_text(encoding="utf-8")

    assert ">z<" in exported()
    for _ in range(14):
        qtbot.keyClick(view, Qt.Key.Key_Down)
    # From straight above there is no axis of heights.
    assert ">z<" not in exported()


def test_it_says_that_it_turns_until_it_has_been_turned_but_not_in_an_export(user, view, qtbot, tmp_path):
    def shown():
        return [getattr(mark, "text", "") for mark in view.texts.shown]

    assert "drag to turn" in shown()
    assert view.figure.heading in shown()
    user.window.exporter.export("Lift", ".svg", tmp_path / "lift.svg")
    user.wait()
    exported = (tmp_path / "lift.svg").read_text(encoding="utf-8")
    assert "Lifted by z" in exported
    assert "drag to turn" not in exported.lower()
    qtbot.keyClick(view, Qt.Key.Key_Left)
    assert "drag to turn" not in shown()
