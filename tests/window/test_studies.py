import numpy as np
from PySide6.QtCore import Qt
from user import LEFT

from mllab.scene.messages import CLASS_SHADES


def open_study(user, name, mode="Study"):
    user.click(user.window.modes[mode])
    user.pick(user.lab.strip.picker, name)
    return user.lab.strip


def test_dragging_on_the_complexity_curve_sets_the_parameter(user):
    user.choose_method("knn")
    user.click(user.window.modes["Study"])
    strip = user.lab.strip
    curve = strip.views[0].figure_view
    assert [view.isVisible() for view in strip.views] == [True] * 4 + [False]
    user.press((0, 0.05), curve)
    user.wait()
    assert user.experiment.method.k == 100
    user.move((19, 0.05), curve)
    user.wait()
    assert (user.experiment.method.k, user.picture.train_error) == (1, 0)
    user.release((19, 0.05), curve)
    user.command("Undo")
    assert user.experiment.method.k == 5
    user.pick(strip.picker, "Two parameters")
    user.stroke((7, 0), plot=curve)
    assert (user.experiment.method.k, user.experiment.method.p) == (1, 1)


def test_long_work_shows_progress_leaves_the_canvas_live_and_can_be_cancelled(user):
    user.choose_method("mlp")
    user.qtbot.mouseClick(user.window.modes["Study"], LEFT)
    strip = user.lab.strip
    strip.menus[1].setCurrentIndex(3)
    strip.menus[1].activated.emit(3)
    user.qtbot.waitUntil(lambda: 0 < strip.progress.value() < 100 and strip.views[0].isVisible(), timeout=60_000)
    user.qtbot.mouseClick(user.lab.timeline.first, LEFT)
    user.qtbot.waitUntil(lambda: user.picture.step == 0)
    user.click(strip.switch)
    assert 0 < strip.progress.value() < 100
    assert strip.switch.text() == "Resume"
    assert strip.views[0].isVisible()


def test_folds_and_resampled_fits_are_drawn_on_the_canvas_and_leave_with_their_study(user):
    user.choose_method("tree")
    strip = open_study(user, "Validation")
    assert sorted({mark.text for mark in user.canvas.texts.shown}) == ["1", "2", "3", "4", "5"]
    user.pick(strip.picker, "Bias and variance")
    assert len(user.canvas.overlay) == 31
    assert "fresh" in strip.views[0].figure_view.figure.caption
    user.click(user.lab.show_section.switches["truth"])
    assert "Bayes error" in user.canvas.texts.shown[0].text
    user.choose_tool("point")
    user.stroke((2, 2))
    assert "bootstrap" in strip.views[0].figure_view.figure.caption
    assert "no longer applies" in user.canvas.texts.shown[0].text
    user.click(user.window.modes["Lab"])
    assert not user.canvas.overlay


def test_only_the_folds_that_exist_can_be_shown(user):
    strip = open_study(user, "Validation")
    scheme, fold = strip.menus[:2]
    assert fold.count() == 5
    user.pick(scheme, "10")
    user.pick(fold, "7")
    assert strip._titles[1].text() == "Trained without fold 8"
    user.pick(scheme, "1")
    assert (fold.count(), fold.currentText()) == (1, "Fold 1")
    assert strip._titles[1].text() == "Trained without fold 1"


def test_noise_features_are_added_by_a_drag_and_the_canvas_names_its_slice(user):
    user.choose_method("knn")
    before, strip = user.picture.test_error, open_study(user, "Dimensionality")
    user.stroke((8, 0.1), plot=strip.views[0].figure_view)
    assert user.picture.test_error > before + 0.15
    assert "slice: 100 more features at the mean" in [entry.text for entry in user.lab.scoreboard.legend.entries]
    user.type(user.lab.source_section.prepare.form.controls["noise_features"], 0)
    assert user.picture.test_error == before


def test_the_leaderboard_fills_and_its_winner_can_be_taken(user):
    strip = open_study(user, "Find the best model")
    user.pick(strip.menus[0], "2")
    user.click(strip.switch)
    board, winner = strip.views[0].listing_view, strip.views[1].figure_view.figure
    user.qtbot.mouseClick(board.viewport(), LEFT, pos=board.visualRect(board.model().index(0, 2)).center())
    user.wait()
    assert user.experiment.method.summary() == board.listing.rows[0][2]
    assert winner.caption == f"Test error {user.picture.test_error:.1%}"
    assert board.isVisible()


def test_six_canvases_follow_a_drawing_on_any_of_them(user):
    user.click(user.window.modes["Compare"])
    compare, strip = user.lab.compare, user.lab.strip
    assert len({method.school for method in user.experiment.contestants}) == 6
    assert len(strip.views[0].listing_view.listing.rows) == 6
    before = [canvas.backdrop.shown.shades for canvas in compare.canvases]
    user.click(user.lab.draw_section.class_buttons[1])
    user.stroke((-2.5, 2), (-1, 2), plot=compare.canvases[4])
    assert user.experiment.points.X[-1, 1] > 1
    for canvas, shades in zip(compare.canvases, before, strict=True):
        assert not np.array_equal(canvas.backdrop.shown.shades, shades)
        assert sum(len(dots.points) for dots in canvas.points.shown) == len(user.experiment.points)
    compare.canvases[2].zoom(0.5)
    assert np.allclose([canvas.visible for canvas in compare.canvases], compare.canvases[2].visible, atol=0.03)

    user.click(compare.titles[2])
    user.type(user.controls["k"], 1)
    assert compare.canvases[2].picture.train_error == 0
    user.click(compare.closers[0])
    user.click(compare.add)
    assert [method.id for method in user.experiment.compared] == [
        "gmdh",
        "knn",
        "naive_bayes",
        "linear",
        "adaboost",
        "knn",
    ]
    user.pick(strip.picker, "A/B test")
    assert "Hold-out" in strip.views[1].figure_view.figure.caption


def test_a_threshold_is_dragged_and_selections_are_ringed(user):
    panel, before = user.choose_panel("ROC"), user.picture
    user.stroke((0.6, 1.0), plot=panel.figure_view)
    assert user.picture.train_error > before.train_error + 0.1
    assert np.mean(user.picture.backdrop.shades > CLASS_SHADES) > np.mean(before.backdrop.shades > CLASS_SHADES) + 0.1
    user.click(panel.view.reset)
    assert user.picture.train_error == before.train_error

    user.stroke((0.3, -1.3), plot=user.choose_panel("Confusion").figure_view)
    selected, points = list(user.window.document.view.selected), user.experiment.points
    assert len(selected) > 1
    assert (user.experiment.testing & (points.y == 1))[selected].all()
    assert np.array_equal(user.canvas.rings.shown[0].points, points.X[selected])

    bars = user.choose_panel("Ranked by loss").figure_view
    user.stroke((0, 1), (30, 2), plot=bars)
    assert set(bars.figure.spots.numbers[2:27]) < set(user.window.document.view.selected)
    user.choose_panel("ROC")
    user.press((-0.02, -0.02), bars, Qt.MouseButton.RightButton)
    user.move((0.02, 0.5), bars, Qt.MouseButton.RightButton)
    user.release((0.02, 0.5), bars, Qt.MouseButton.RightButton)
    assert points.y[list(user.window.document.view.selected)].mean() > 0.9
