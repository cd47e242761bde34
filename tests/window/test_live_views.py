import os
import signal
import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from user import LEFT, NO_BUTTON

from mllab.figures.marks import Area, Dots, Tile


def test_rewind_and_play_boosting(user):
    timeline = user.lab.timeline
    user.choose_method("adaboost")
    final = user.picture
    user.click(timeline.back)
    assert timeline.counter.text() == "step 49 of 50"
    user.click(timeline.first)
    assert "no members" in timeline.sentence.text()
    user.click(timeline.forward)
    assert timeline.sentence.text().startswith("Member 1,")
    assert user.picture.train_error > final.train_error
    assert len(set(user.picture.sizes[user.experiment.training].round(6))) == 2
    user.slide(timeline.slider, 0.9, 0.5)
    user.choose_tool("point")
    user.stroke((2, 2))
    assert user.picture.step == 25
    user.pick(timeline.speed, "4")
    user.qtbot.mouseClick(timeline.play, LEFT)
    user.qtbot.waitUntil(lambda: 25 < user.picture.step < 50)
    user.qtbot.waitUntil(lambda: not timeline.playing)
    user.type(user.controls["rounds"], 60)
    assert user.picture.step == 60


def test_the_rate_changes_in_mid_run_and_the_past_stays(user):
    timeline, before = user.lab.timeline, user.experiment.method
    user.slide(timeline.slider, 0.5)
    user.pick(timeline.speed, "0.02")
    user.qtbot.mouseClick(timeline.play, LEFT)
    user.slide(user.controls["rate"].slider, 0.7)
    user.click(timeline.play)
    (change,) = user.experiment.method.changes
    assert (user.experiment.method.rate, change.step) == (before.rate, pytest.approx(300, abs=3))
    user.click(timeline.last)
    assert f"h = {change.value:g}" in user.picture.sentence
    assert user.controls["rate"].box.text() == f"{change.value:g}"
    user.slide(timeline.slider, 0.2)
    user.wait()
    assert f"h = {before.rate:g}" in user.picture.sentence


def rings(plot):
    return [dots.points for dots in plot.dots.shown if dots.ink == "accent" and not dots.filled]


def test_an_object_picked_in_one_view_is_ringed_in_all(user):
    user.pick(user.lab.panels[0].title, "Loss")
    user.pick(user.lab.panels[1].title, "Margins")
    loss, margins = (panel.figure_view for panel in user.lab.panels[:2])
    spots = margins.figure.spots
    user.stroke(spots.points[0], plot=margins)
    worst = spots.numbers[0]
    assert np.array_equal(user.canvas.rings.shown[0].points[0], user.experiment.points.X[worst])
    assert np.array_equal(rings(margins)[0][0], spots.points[0])
    assert rings(loss)
    user.stroke(user.experiment.points.X[7])
    assert np.array_equal(rings(margins)[0], spots.points[spots.numbers == 7])
    user.command("Drop the pick and the probe")
    assert not rings(margins) + rings(loss) + list(user.canvas.rings.shown)


def test_the_probe_explains(user):
    user.choose_tool("probe")
    for id, words in (("knn", "5 neighbours"), ("rules", "Rule "), ("adaboost", "votes"), ("svm", "support vectors")):
        user.choose_method(id)
        user.stroke((2.6, -1.9))
        assert user.canvas.callout.isVisible()
        assert "the answer is class B" in user.canvas.callout.text()
        assert words in user.canvas.callout.text()
    user.choose_tool("move")
    assert not user.canvas.callout.isVisible()


@pytest.mark.parametrize(("id", "words", "kind"), [("tree", "The cell", Area), ("mlp", "Neuron 1.2", Tile)])
def test_pointing_at_a_part_shows_it_on_the_canvas(user, id, words, kind):
    user.choose_method(id)
    diagram = user.choose_panel("Tree" if id == "tree" else "Network").figure_view
    user.move(diagram.figure.spots.points[3], diagram, held=NO_BUTTON)
    user.wait()
    assert words in user.canvas.callout.text()
    assert any(isinstance(mark, kind) for mark in user.canvas.strokes.shown)


def test_drag_the_start_and_race_pinned_runs(user):
    panel = user.lab.panels[0]
    space, window = panel.figure_view, panel.figure_view.visible
    user.press((0, 0), space)
    user.move((1.5, 0.5), space)
    user.wait()
    assert space.visible == window
    user.release((1.5, 0.5), space)
    assert np.allclose(user.experiment.method.start[1:], (1.5, 0.5))
    for optimiser in ("gd", "momentum", "adam"):
        user.click(panel.view.pin)
        user.pick(user.controls["optimiser"], optimiser)
    assert [entry.text for entry in panel.view.legend.entries or panel.view.long_legend.entries] == [
        "SGD",
        "GD",
        "Momentum",
        "Adam",
    ]
    starts = [dots.points for dots in space.figure.marks if isinstance(dots, Dots) and not dots.filled]
    assert np.allclose(starts, [[(1.5, 0.5)]] * 4)
    user.click(panel.view.reset)
    assert user.experiment.pinned == user.experiment.method.start == ()


def test_the_card_follows_and_a_senseless_choice_is_disabled_with_its_reason(user):
    card, optimiser = user.lab.method_column.card, user.controls["optimiser"]
    formula, newton = card.shown.formulas[0], optimiser.model().item(optimiser.findData("newton"))
    assert newton.isEnabled()
    user.pick(user.controls["regulariser"], "l1")
    assert card.shown.formulas[0] != formula
    assert "Laplace" in card.note.text()
    assert not newton.isEnabled()
    assert "L1 has a kink" in newton.toolTip()
    user.pick(optimiser, "exact")
    assert not user.controls["rate"].isVisible()


def test_the_table_of_steps_picks_objects_and_is_copied(user):
    panel = user.choose_panel("Steps")
    table = panel.listing_view
    user.qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(1, 0)).center())
    user.wait()
    assert user.window.document.view.picked == int(table.listing.rows[1][1]) - 1
    user.click(panel.view.copy)
    header, newest, *_ = (line.split("\t") for line in QApplication.clipboard().text().splitlines())
    assert (header[:3], newest[0]) == (["step", "object", "margin"], "600")
    assert float(newest[header.index("w₂")]) < 0


def test_awkward_settings_give_a_sentence_and_no_stale_picture(user):
    user.choose_method("knn")
    user.type(user.controls["k"], 5000)
    assert "Lower k" in user.canvas.notice.text()
    assert user.canvas.backdrop.shown is None
    assert not user.canvas.strokes.shown
    assert user.lab.scoreboard.train_error.text() == "–"
    assert QApplication.activeModalWidget() is None
    user.type(user.controls["k"], "many")
    assert user.experiment.method.k == 5000
    user.click(user.controls["k"].auto)
    assert user.controls["k"].box.text() == str(user.picture.automatic["k"])


def test_endless_training_shows_its_progress_and_gives_way(user):
    row = user.controls["steps"]
    row.box.selectAll()
    user.qtbot.keyClicks(row.box, "100000000")
    user.qtbot.keyClick(row.box, Qt.Key.Key_Return)
    user.qtbot.waitUntil(lambda: user.picture.training and user.picture.step > 600, timeout=30_000)
    assert user.lab.timeline.counter.text().endswith("…")
    user.command("Undo")
    assert (user.picture.step, user.picture.training) == (600, False)


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")
def test_a_killed_or_stuck_worker_is_replaced_and_none_is_left_behind(user):
    worker = user.lab.worker
    os.kill(killed := worker.process_id, signal.SIGKILL)
    user.choose_method("tree")
    assert "question" in user.picture.sentence
    os.kill(stuck := worker.process_id, signal.SIGSTOP)
    user.qtbot.mouseClick(user.lab.timeline.back, LEFT)
    user.qtbot.waitUntil(lambda: user.canvas.notice.text() == "Computing…")
    assert user.canvas.backdrop.opacity < 0.5
    user.click(user.lab.timeline.first)
    assert (user.picture.step, user.canvas.backdrop.opacity) == (0, 1)
    last = worker.process_id
    user.window.close()
    for process in (killed, stuck, last):
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)


def test_a_panel_takes_the_whole_stage_and_gives_it_back(user):
    panel = user.choose_panel("Steps")
    narrow = panel.width()
    user.click(panel.enlarge)
    user.click(panel.corner.fill)
    assert panel.width() > 3 * narrow
    user.click(panel.enlarge)
    assert all(each.isVisible() for each in user.lab.panels)
