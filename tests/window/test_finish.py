"""Presenting, themes, the keyboard, resets, memory, and a walk over every control."""

from dataclasses import replace

import numpy as np
import pytest
from inspection import controls_in, faults_in
from mllab.ui.lessons.passage import Passage
from mllab.ui.shell.window import MainWindow
from mllab.ui.style.look import Look, look
from mllab.ui.style.theme import change_look, colour
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFont, QGuiApplication
from PySide6.QtWidgets import QApplication, QLabel, QListView, QMenu, QMenuBar, QTableView

import mllab
from mllab.base.locations import RESOURCES
from mllab.data.classics import CLASSICS
from mllab.lessons.course import lessons
from mllab.schools.registry import methods_for

Key = Qt.Key
TWO_SCENES = """
title = "Two"
[[scenes]]
title = "One"
setup = { generator = "xor", method = "tree" }
question = { ask = "Where?", hide = true }
[[scenes]]
title = "Two"
setup = { generator = "moons", method = "knn" }
"""


@pytest.fixture
def user(user):
    with user.qtbot.waitActive(user.window):
        user.window.activateWindow()
    yield user
    change_look(Look())


def press(user, *keys, holding=Qt.KeyboardModifier.NoModifier):
    for key in keys:
        user.qtbot.keyClick(QApplication.focusWidget() or user.window, key, holding)
        user.wait()


def test_every_control_has_a_name_and_a_tooltip_and_no_text_is_cut_off(user):
    window, column = user.window, user.lab.method_column
    assert len(controls_in(window)) > 80
    assert {"Lessons", "Present", "Hide", "Ghost"} < {each.text() for each in controls_in(window.top_bar)}
    assert [each.verticalScrollBar().maximum() for each in (user.lab.left_scroller, column.scroller)] == [0, 0]
    for task in reversed(window.tasks):
        user.click(window.tasks[task])
        assert faults_in(window) == [], task
    # The forms need no model.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(user.lab.worker, "ask", lambda request: None)
        for kind in methods_for("classify"):
            window.document.set_method(kind(task="classify"), "Method")
            column.form.more.click()
            assert faults_in(column.form) == [], kind.id
    user.choose_method("knn")
    window.files.open_classic(CLASSICS["penguins"])
    user.wait()
    window.document.edit(replace(user.experiment, compared=(user.experiment.method, mllab.method("tree"))), "Two")
    for mode in window.modes:
        user.click(window.modes[mode])
        assert faults_in(window) == [], mode
    # A slow neighbour must not fade a canvas that has had its last picture.
    user.lab.loop._ageing.timeout.emit()
    assert [canvas.notice.text() for canvas in user.lab.compare.canvases[:2]] == ["", ""]
    window.lesson_controller.begin(next(each for each in lessons() if each.id == "knn-k"))
    user.wait()
    for _ in range(2):
        assert faults_in(window) == []
        user.command("Reveal, or next scene")
    for command in ("Browse lessons", "Export", "Shortcuts", "About mllab"):
        user.command(command)
        assert faults_in(user.dialog) == [], command
        user.dialog.reject()
    user.drop(RESOURCES / "data" / "penguins.csv", confirm=False)
    assert faults_in(user.dialog) == []
    user.dialog.reject()
    user.click(window.lesson_strip.leave)
    user.lab.timeline.play.setText("Far too long a text")
    user.lab.timeline.play.setToolTip("")
    assert faults_in(window) == ["no tooltip: QPushButton 'Play'", "cut off: QPushButton 'Play'"]


def test_a_clicker_works_wherever_the_focus_is(user, tmp_path):
    window, view = user.window, lambda: user.window.document.view
    press(user, Key.Key_F5)
    assert window.isFullScreen()
    assert not any(each.isVisible() for each in (window.menuBar(), window.top_bar, user.lab.left))
    # The screen that tests have is small.
    window.resize(1536, 864)
    window.appearance.adapt()
    user.wait()
    assert user.lab.timeline.sentence.font().pixelSize() == 22
    assert faults_in(window) == []
    method = user.experiment.method
    for step, focus in enumerate((user.canvas, user.controls["rate"].slider, user.controls["rate"].box)):
        focus.setFocus()
        press(user, Key.Key_Right)
        assert (user.picture.step, user.experiment.method) == (step, method)
    user.controls["loss"].setFocus()
    press(user, Key.Key_Down, Key.Key_PageDown, Key.Key_Left, Key.Key_Period)
    assert (user.picture.step, user.experiment.method, window.presenter.blank.isVisible()) == (3, method, True)
    press(user, Key.Key_B, Key.Key_G)
    user.click(window.rail.hider)
    assert not window.presenter.blank.isVisible()
    assert (window.rail.ghost.isChecked(), bool(view().ghost), view().model) == (True, True, False)
    (tmp_path / "two.mllesson").write_text(TWO_SCENES)
    user.drop(tmp_path / "two.mllesson")
    for key, place, shown in ((Key.Key_Right, 0, True), (Key.Key_Right, 1, True), (Key.Key_PageUp, 0, False)):
        press(user, key)
        assert (window.lesson_controller.place, view().model) == (place, shown)
    press(user, Key.Key_Escape)
    window.resize(1280, 720)
    user.qtbot.waitUntil(lambda: look == Look())
    assert (window.isFullScreen(), faults_in(window)) == (False, [])
    window.lesson_controller.end()
    assert user.lab.left.isVisible()


def test_the_theme_follows_the_system_and_the_window_is_remembered(user, monkeypatch):
    def lightness(widget):
        image = widget.grab().toImage()
        return np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3].mean(axis=1)

    window, formulas, hints = user.window, user.lab.method_column.card.formulas, QGuiApplication.styleHints()
    user.qtbot.wait(20)
    before = window.grab().toImage()
    monkeypatch.setattr(hints, "colorScheme", lambda: Qt.ColorScheme.Dark)
    hints.colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    user.qtbot.waitUntil(lambda: look.dark)
    assert max(np.median(lightness(each)) for each in (window, user.canvas, formulas)) < 80
    assert lightness(formulas).max() > 200
    assert all(colour(k).lightness() > 120 for k in (0, 1, 6, 8))
    passage = Passage("The black curve of a black box.", {})
    assert passage.findChild(QLabel).text() == "The white curve of a black box."
    user.command("Light")
    assert passage.findChild(QLabel).text() == "The black curve of a black box."
    user.qtbot.wait(20)
    user.wait()
    assert window.grab().toImage() == before
    user.command("Dark")
    user.lab.below.parent().moveSplitter(300, 1)
    window.move(9000, 9000)
    window.close()
    change_look(Look())
    again = MainWindow()
    user.qtbot.addWidget(again)
    again.appearance.show_as_left()
    assert (look.dark, again.commands["Dark"].isChecked()) == (True, True)
    assert again.lab.split.shares["panels"] == pytest.approx(0.46, abs=0.02)
    assert again.screen().geometry().contains(again.geometry().topLeft())


@pytest.mark.parametrize("kind", [QMenuBar, QMenu, QTableView, QListView])
def test_the_fonts_that_windows_and_a_mac_give_to_some_widgets_are_overruled(themed, qtbot, kind):
    QApplication.setFont(QFont("DejaVu Sans Mono"), kind.__name__)
    widget = kind()
    qtbot.addWidget(widget)
    widget.ensurePolished()
    family = widget.font().family()
    QApplication.setFont(QApplication.font())
    assert family == "Inter"


def test_the_keyboard_alone_draws_types_and_resets(user):
    window, timeline, count = user.window, user.lab.timeline, len(user.experiment.points)
    press(user, Key.Key_P, Key.Key_C, *[Key.Key_Left] * 25, Key.Key_Return, Key.Key_M)
    placed = user.experiment.points.places[count]
    assert user.canvas.to_pixels(placed) == pytest.approx(user.canvas.pointer.place.toTuple(), abs=3)
    press(user, Key.Key_Up, Key.Key_Up, holding=Qt.KeyboardModifier.ShiftModifier)
    assert user.experiment.points.places[count, 1] > placed[1] + 0.2
    assert not window.document.drawing

    window.tasks["classify"].setFocus()
    visited = []
    while QApplication.focusWidget() not in visited:
        visited.append(QApplication.focusWidget())
        user.qtbot.keyClick(visited[-1], Key.Key_Tab)
    assert set(visited) == {each for each in controls_in(window) if each.isEnabled()}
    form = [each.mapTo(window, QPoint()).y() for each in visited if user.lab.method_column.form.isAncestorOf(each)]
    assert np.diff(form).min() > -5
    user.lab.draw_section.tool_buttons["erase"].setFocus()
    press(user, Key.Key_Space)
    assert (user.lab.tools.tool, timeline.playing) == ("erase", False)

    timeline.counter.selectAll()
    user.qtbot.keyClicks(timeline.counter, "17\r")
    user.wait()
    assert timeline.counter.text() == "step 17 of 600"
    usual = type(user.experiment.method)(task="classify")
    user.click(user.controls["rate"].reset)
    user.lab.method_column.form.resets["features"].trigger()
    now = user.experiment.method
    assert (now.rate, now.features, now.steps) == (usual.rate, usual.features, 600)
    assert not user.controls["rate"].reset.isVisible()
    user.click(user.lab.method_column.defaults)
    assert user.experiment.method == usual

    user.command("Shortcuts")
    listed = {name: keys for group in user.dialog.listed.values() for name, keys in group.items()}
    assert (listed["Present"], listed["Class"], listed["Probe"]) == ("F5 or F11", "1 to 9", "Q")
    user.dialog.reject()
