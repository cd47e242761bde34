"""In Present the type is large enough for a hall, and a class can sketch its guess."""

import numpy as np
import pytest
from inspection import faults_in
from mllab.ui.style.look import Look, look
from mllab.ui.style.theme import change_look, colour, font
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QWidget

from mllab.data.classics import CLASSICS

Key = Qt.Key
GUESS = """
title = "A guess"
[[scenes]]
title = "One"
setup = { generator = "moons", method = "knn" }
question = { ask = "Where is the boundary?", hide = true, then = { noise = 0.1 } }
[[scenes]]
title = "Two"
text = "The same points."
controls = ["k"]
"""


@pytest.fixture
def hall(user):
    with user.qtbot.waitActive(user.window):
        user.window.activateWindow()
    user.command("Present")
    resize(user, 1366, 768)
    yield user
    change_look(Look())


def resize(user, width, height):
    user.window.resize(width, height)
    user.window.appearance.adapt()
    user.qtbot.wait(20)
    user.wait()


def press(user, key):
    user.qtbot.keyClick(QApplication.focusWidget() or user.window, key)
    user.wait()


def is_inked(user, place):
    return np.abs(user.colour_at(place) - colour("third").getRgb()[:3]).max() < 25


def test_no_type_is_under_a_fortieth_of_the_screen_and_a_key_scales_it(hall):
    def least():
        widgets = [each.font().pixelSize() for each in hall.window.findChildren(QWidget) if each.isVisible()]
        ticks = hall.canvas.x_axis.style["tickFont"].pixelSize()
        return min(*widgets, ticks, font(9, scaled=False).pixelSize() * look.scale)

    assert 768 / 40 <= least() < 21
    assert faults_in(hall.window) == []
    press(hall, Key.Key_Plus)
    hall.qtbot.waitUntil(lambda: least() >= 21)
    press(hall, Key.Key_Minus)
    resize(hall, 1920, 1080)
    assert 1080 / 40 <= least() < 29


def test_a_sketch_stays_through_the_reveal_and_a_zoom_and_goes_with_the_scene(hall, tmp_path):
    (tmp_path / "guess.mllesson").write_text(GUESS)
    hall.drop(tmp_path / "guess.mllesson")
    before = hall.experiment
    press(hall, Key.Key_D)
    hall.stroke((-1, -1), (1, 1))
    assert hall.experiment is before
    assert is_inked(hall, (0.5, 0.5))
    hall.window.lesson_controller.reveal(0)
    hall.canvas.zoom(0.6, np.array([1.0, 0.0]))
    hall.wait()
    assert hall.experiment.points != before.points
    assert is_inked(hall, (0.5, 0.5))
    hall.window.lesson_controller.turn(1)
    hall.wait()
    assert not is_inked(hall, (0.5, 0.5))


def test_the_eraser_takes_only_the_strokes_it_crosses_and_the_pointer_leaves_nothing(hall):
    sketch, points = hall.lab.tools.sketch, hall.experiment.points
    hall.click(hall.window.rail.sketching["pen"])
    hall.stroke((-2, 1), (2, 1))
    hall.stroke((-2, -1), (2, -1))
    press(hall, Key.Key_X)
    hall.press((0.1, 2))
    hall.move((0.1, 0))
    hall.release((0.1, 0))
    assert [stroke[-1].tolist() for stroke in sketch.strokes] == [pytest.approx([2, -1])]
    press(hall, Key.Key_L)
    hall.stroke((0, 0), (1, 0))
    assert QGuiApplication.overrideCursor()
    assert len(sketch.trail)
    hall.qtbot.waitUntil(lambda: not len(sketch.trail))
    assert (len(sketch.strokes), hall.experiment.points) == (1, points)
    press(hall, Key.Key_W)
    assert not hall.canvas.sketch.shown
    press(hall, Key.Key_Escape)
    assert (hall.lab.tools.tool, QGuiApplication.overrideCursor()) == ("move", None)


def test_the_rails_menus_open_again_and_again(hall):
    rail = hall.window.rail
    for button in (rail.more_tools, rail.classes, rail.more_tools):
        hall.click(button)
        menu = QApplication.activePopupWidget()
        menu.close()
    assert menu.actions()[-1] is hall.window.commands["Fit all points"]
    next(action for action in menu.actions() if action.text() == "Erase").trigger()
    assert hall.lab.tools.tool == "erase"


def test_the_rail_clears_draws_in_any_class_and_reaches_study_and_compare(hall):
    rail = hall.window.rail
    for clicked, reached in (("Study", "Study"), ("Compare", "Compare"), ("Compare", "Lab")):
        hall.click(rail.modes[clicked])
        assert hall.lab.mode == reached
    hall.click(rail.clear)
    hall.click(rail.classes)
    rail.menu.actions()[1].trigger()
    rail.menu.close()
    hall.stroke((0, 0))
    assert set(hall.experiment.points.y.tolist()) == {1}


def test_the_window_fits_a_small_screen_at_one_and_a_half_times(user):
    resize(user, 910, 450)
    assert user.window.size().toTuple() == (910, 450)
    for mode in ("Lab", "Data", "Study"):
        user.command(mode)
        assert faults_in(user.window) == [], mode


def test_a_long_legend_keeps_to_two_lines_but_still_says_that_the_axes_are_stretched(hall):
    hall.window.files.open_classic(CLASSICS["iris"])
    hall.wait()
    legend = hall.lab.scoreboard.legend
    assert legend.lines_for(legend.entries) == 2
    assert "axes stretched to fit" in [entry.text for entry in legend.entries]
    assert "shade: confidence" in legend.toolTip()
