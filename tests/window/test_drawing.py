import numpy as np
import pytest
from mllab.ui.style.theme import class_shape, colour
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel
from support import CLASSIFIERS, REGRESSORS
from user import NO_BUTTON, NO_KEYS

from mllab.data.labels import MOST_CLASSES
from mllab.model.view import method_view


def is_blue(rgb):
    return rgb[2] > rgb[0] + 5


def is_orange(rgb):
    return rgb[0] > rgb[2] + 5


def test_opens_on_a_trained_example_with_no_dialog(user):
    assert [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()] == [user.window]
    assert 0 < user.picture.train_error < 0.2
    assert user.lab.scoreboard.train_error.text() == f"{user.picture.train_error:.1%}"
    assert [panel.title.currentText() for panel in user.lab.panels] == ["Weight space", "Worked step", "Loss"]
    assert is_blue(user.colour_at((-2.9, 2.2)))
    assert is_orange(user.colour_at((2.9, -2.2)))


def test_spray_two_classes_and_try_every_method(user):
    user.click(user.lab.source_section.clear)
    assert "no points" in user.canvas.notice.text()
    user.choose_tool("spray")
    user.stroke((-1.5, -1.5), (-1.5, 1.5))
    assert "another class" in user.canvas.notice.text()
    assert user.canvas.backdrop.shown is None
    user.click(user.lab.draw_section.class_buttons[1])
    user.stroke((1.5, -1.5), (1.5, 1.5))
    user.click(user.lab.show_section.switches["working"])
    for id in CLASSIFIERS:
        user.choose_method(id)
        assert user.experiment.method.id == id
        assert not user.canvas.notice.isVisible()
        assert user.picture.train_error == 0
        assert is_blue(user.colour_at((-0.9, 0.03))), id
        assert is_orange(user.colour_at((0.9, 0.03))), id
        assert all(picture.isValid() for picture in user.lab.method_column.card.formulas.pictures)
        assert user.lab.method_column.card.shown.find == method_view(user.experiment.method).card(2).find
        assert len({panel.title.currentText() for panel in user.lab.panels}) == 3


def test_the_boundary_follows_before_the_button_is_released(user):
    user.choose_method("knn")
    user.type(user.controls["k"], 1)
    experiment = user.experiment
    index = np.flatnonzero(experiment.training & (experiment.points.y == 1))[0]
    assert is_blue(user.colour_at((-2.9, 2.1)))
    user.press(experiment.points.X[index])
    user.move((-2.6, 2.1))
    user.wait()
    assert is_orange(user.colour_at((-2.9, 2.1)))
    user.release((-2.6, 2.1))
    assert np.allclose(user.experiment.points.X[index], (-2.6, 2.1))
    assert np.array_equal(user.experiment.testing, experiment.testing)


def test_every_edit_is_one_step_to_undo_and_redo(user):
    source, draw = user.lab.source_section, user.lab.draw_section
    edits = [
        lambda: (user.choose_tool("point"), user.stroke((2, 2), (2.5, 2))),
        lambda: (user.choose_tool("spray"), user.stroke((-2, -2), (0, -2))),
        lambda: (user.choose_tool("erase"), user.stroke((-3, 0), (3, 0))),
        lambda: user.click(draw.add_class),
        lambda: (user.choose_tool("relabel"), user.stroke((-2, 1), (0, 1))),
        lambda: user.slide(source.prepare.held_out.slider, 0.1, 0.3, 0.6),
        lambda: user.slide(user.controls["rate"].slider, 0.2, 0.3),
        lambda: user.pick(user.controls["loss"], "hinge"),
        lambda: (user.click(source.thumbnails["spirals"]), user.answer("Discard")),
        lambda: user.slide(source.recipe_form.controls["noise"].slider, 0.5, 0.6),
        lambda: user.click(source.resample),
        lambda: user.click(user.window.tasks["regress"]),
        lambda: user.click(source.clear),
    ]
    states = [user.experiment]
    for edit in edits:
        edit()
        assert user.experiment != states[-1]
        states.append(user.experiment)
    assert np.allclose(states[1].points.X[-1], (2.5, 2))
    assert not (np.abs(states[3].points.X[:, 1]) < 0.2).any()
    assert (states[5].points.y == 2).sum() > 5
    for name, expected in (("Undo", states[-2::-1]), ("Redo", states[1:])):
        for state in expected:
            user.command(name)
            assert user.experiment == state
        assert not user.window.commands[name].isEnabled()


def test_zoom_and_pan_keep_the_plane_square(user):
    canvas, before = user.canvas, user.canvas.visible
    pixel = QPointF(*canvas.to_pixels(np.array([1.0, 1.0])))
    wheel = QWheelEvent(pixel, pixel, QPoint(), QPoint(0, 480), NO_BUTTON, NO_KEYS, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(canvas.viewport(), wheel)
    assert np.allclose(canvas.to_place(pixel), 1)
    assert canvas.visible.size[0] < 0.6 * before.size[0]
    user.press((1, 1), button=Qt.MouseButton.RightButton)
    user.move((1.5, 1), held=Qt.MouseButton.RightButton)
    user.release((1, 1), button=Qt.MouseButton.RightButton)
    assert np.allclose(canvas.to_place(pixel), (0.5, 1))
    across, up = np.diff(canvas.to_pixels(np.array([[0.0, 0.0], [1.0, 1.0]])), axis=0)[0]
    assert across == pytest.approx(-up)
    assert canvas.backdrop.shown.window == canvas.visible
    assert canvas.backdrop.shown.exact
    user.command("Fit all points")
    assert canvas.visible == before


def test_regression_is_drawn_as_a_curve_or_a_heat_map(user):
    source = user.lab.source_section
    user.click(user.window.tasks["regress"])
    user.click(source.clear)
    user.choose_tool("spray")
    user.stroke((-2.5, -1.5), (2.5, 1.5))
    for id in REGRESSORS:
        user.choose_method(id)
        assert user.picture.train_error < 0.1, id
    user.click(source.thumbnails["plane"])
    user.answer("Discard")
    user.click(source.clear)
    for value, x in ((-2, -1.5), (2, 1.5)):
        user.type(user.lab.draw_section.value, value)
        user.stroke((x, -2), (x, 2))
    assert set(user.experiment.points.y) == {-2, 2}
    assert is_blue(user.colour_at((-2.3, 0)))
    assert is_orange(user.colour_at((2.3, 0)))


def test_fits_1280_by_720(user):
    assert user.window.size().toTuple() == (1280, 720)
    assert user.lab.left_scroller.verticalScrollBar().maximum() == 0
    for id in CLASSIFIERS:
        user.choose_method(id)
        for widget in [*user.window.findChildren(QLabel), *user.window.findChildren(QAbstractButton)]:
            if widget.isVisible() and widget.text():
                wraps = isinstance(widget, QLabel) and widget.wordWrap()
                needed = (
                    widget.heightForWidth(widget.width())
                    if wraps
                    else widget.fontMetrics().horizontalAdvance(widget.text())
                )
                assert needed <= (widget.height() if wraps else widget.width()), (id, widget.text())
    assert user.window.size().toTuple() == (1280, 720)


def test_every_class_has_its_own_colour_and_neighbours_differ_in_shape(themed):
    assert len({colour(k).name() for k in range(MOST_CLASSES)}) == MOST_CLASSES
    assert len({class_shape(k) for k in range(11)}) == 11
