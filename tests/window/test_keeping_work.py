import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from mllab.ui.files.own_methods import EXAMPLE
from mllab.ui.lab.arranging import arrangement_of
from mllab.ui.shell.window import MainWindow
from PySide6.QtWidgets import QApplication
from support import open_experiment

from mllab.data.classics import CLASSICS

KILLED = """
import os, sys
from pathlib import Path
import numpy as np
from PySide6.QtCore import QTimer
from mllab.ui.shell.app import open_window
app, window = open_window()
window.files.save_to(Path(sys.argv[1]))
now = window.document.experiment
window.document.edit(now.with_points(now.points.added(np.array([[1.25, 2.5]]), 1)), "Point")
window.commands["Study"].trigger()
window.exporter.copy("canvas", ".png")
watch = QTimer(interval=20)
watch.timeout.connect(lambda: any(Path(os.environ["MLLAB_HOME"]).rglob("*.mllab")) and os._exit(9))
watch.start()
app.exec()
"""


def test_a_file_restores_the_panels_the_zoom_and_the_study(user, tmp_path):
    lab, files = user.lab, user.window.files
    panel = user.choose_panel("ROC")
    user.click(panel.enlarge)
    user.click(lab.show_section.switches["truth"])
    user.stroke(user.experiment.points.X[5])
    user.command("Zoom in")
    user.slide(lab.timeline.slider, 0.25)
    user.wait()
    files.save_to(tmp_path / "lab.mllab")
    before = arrangement_of(lab), user.canvas.visible, user.picture.sentence
    user.click(panel.enlarge)
    user.choose_panel("Weights")
    user.choose_method("tree")
    user.click(user.window.modes["Study"])
    user.pick(lab.strip.picker, "Validation")
    user.pick(lab.strip.menus[0], "10")
    files.save_to(tmp_path / "study.mllab")
    user.pick(lab.strip.menus[0], "5")
    user.drop(tmp_path / "lab.mllab")
    assert (arrangement_of(lab).window, user.picture.sentence) == (before[0].window, before[2])
    assert np.allclose(user.canvas.visible, before[1])
    assert [each.title.currentText() for each in lab.panels if each.isVisible()] == ["ROC"]
    assert (user.window.document.view.picked, user.window.document.view.truth) == (5, True)
    user.window.recent.aboutToShow.emit()
    assert [action.text().split()[0] for action in user.window.recent.actions()] == ["lab.mllab", "study.mllab"]
    user.window.recent.actions()[1].trigger()
    user.wait()
    assert user.window.modes["Study"].isChecked()
    assert (lab.strip.study.name, lab.strip.menus[0].currentData()) == ("Validation", "10")


def test_opening_asks_first_and_a_failed_save_loses_nothing(user, tmp_path):
    user.window.files.save_to(tmp_path / "other.mllab")
    user.choose_tool("point")
    user.stroke((2, 2))
    drawing = user.experiment
    user.window.files.save_to(tmp_path / "missing" / "a.mllab")
    assert "Could not save" in user.window.message.text()
    assert user.window.isWindowModified()
    user.drop(Path(__file__).parents[1] / "saved" / "format-1.mllab")
    user.answer("Cancel")
    assert user.experiment is drawing
    user.drop(Path(__file__).parents[1] / "saved" / "format-1.mllab")
    user.answer("Save")
    assert open_experiment(tmp_path / "other.mllab") == drawing
    assert user.experiment.step == 2


def test_a_kill_leaves_no_process_and_the_work_is_recovered(user, tmp_path, own_folder):
    # The workers share its standard error, which therefore closes only when none of them is left.
    killed = subprocess.run(
        [sys.executable, "-P", "-c", KILLED, tmp_path / "a.mllab"], stderr=subprocess.PIPE, timeout=60
    )
    assert killed.returncode == 9, killed.stderr
    user.window.recovery.offer()
    user.answer("Open")
    assert user.experiment.points.X[-1].tolist() == [1.25, 2.5]
    assert user.window.isWindowModified()
    assert user.window.document.state.home.path == tmp_path / "a.mllab"
    # A window that is alive has nothing to be recovered.
    second = MainWindow()
    second.recovery.offer()
    assert user.dialog is None
    second.close_without_asking()
    assert len(list(own_folder.rglob("*.mllab"))) == 1
    user.command("Save")
    user.window.close()
    assert not list(own_folder.rglob("*.mllab"))
    assert len(open_experiment(tmp_path / "a.mllab").points) == 301


def test_export_to_a_file_and_to_the_clipboard(user, tmp_path):
    user.choose_panel("Margins")
    user.command("Export")
    dialog = user.dialog
    user.pick(dialog.subject, "Margins")
    user.pick(dialog.format, ".svg")
    user.click(dialog.save)
    user.name_file(tmp_path / "margins")
    assert "Below 0 is an error" in (tmp_path / "margins.svg").read_text()
    assert user.dialog is None
    user.choose_method("rules")
    user.command("To the start")
    user.command("Copy the canvas")
    image = QApplication.clipboard().image()
    assert image.size().toTuple() == (1920, 1080)
    # With no rule all is hatched, and the lines are as far apart as on screen: 8 pixels, at twice the density.
    inked = np.array([image.pixelColor(x, 150).lightness() < 240 for x in range(200, 361)])
    assert np.count_nonzero(inked[1:] & ~inked[:-1]) == 10
    user.command("Undo")
    user.command("Copy as Python")
    exec(QApplication.clipboard().text(), names := {})
    assert (names["result"].train_error, names["result"].test_error) == (
        user.picture.train_error,
        user.picture.test_error,
    )
    # Qt's offscreen clipboard would otherwise outlive Python's objects.
    QApplication.clipboard().clear()


def test_a_students_method_reloads_shows_its_fault_and_can_be_stopped(user, tmp_path):
    path, lab = tmp_path / "mine.py", user.lab

    def save(old, new):
        before = user.experiment.method
        (draft := tmp_path / "draft").write_text(EXAMPLE.read_text().replace(old, new))
        os.replace(draft, path)
        user.qtbot.waitUntil(lambda: user.experiment.method != before, timeout=20_000)

    user.command("Start a method from the example")
    user.name_file(path)
    assert lab.method_column.schools["yours"].isChecked()
    user.type(user.controls["steps"], 30)
    assert (user.picture.last_step, [panel.title.currentText() for panel in lab.panels[:2]]) == (
        30,
        ["Loss", "Margins"],
    )
    save("len(X))", "len(Z))")
    user.wait()
    assert "mine.py, line 17" in user.canvas.notice.text()
    save("i = rng", "while True: i = rng")
    user.qtbot.waitUntil(lab.stop_button.isVisible, timeout=20_000)
    looping = lab.worker.process_id
    user.click(lab.stop_button)
    user.command("Zoom in")
    assert (lab.worker.process_id, lab.stop_button.text()) == (0, "Run again")
    assert not Path(f"/proc/{looping}").exists()
    save("Centre {", "Star {")
    user.wait()
    assert (user.picture.sentence[:4], user.picture.last_step, lab.stop_button.isVisible()) == ("Star", 30, False)
    user.command("Undo")
    assert (user.picture.sentence[:4], user.picture.last_step) == ("Star", 100)


def test_nothing_is_lost_to_a_discard_a_generator_a_half_typed_cell_or_another_writer(user, tmp_path):
    window, source = user.window, user.lab.source_section
    user.choose_tool("point")
    for task in ("regress", "classify"):
        user.click(window.tasks[task])
        user.stroke((2, 2))
    window.close()
    user.answer("Discard")
    user.answer("Cancel")
    assert [state.has_unsaved_work for state in window.document.states] == [True, True]
    user.click(window.tasks["classify"])
    user.click(source.thumbnails["xor"])
    user.answer("Save")
    user.name_file(path := tmp_path / "a.mllab")
    assert (len(open_experiment(path).points), user.experiment.recipe.generator) == (301, "xor")
    user.click(window.modes["Data"])
    user.click(user.lab.data.tabs["Rows"])
    grid = user.lab.data.table
    window.activateWindow()
    user.qtbot.waitUntil(window.isActiveWindow)
    grid.setFocus()
    grid.edit(cell := grid.cells.index(0, 1))
    user.qtbot.keyClicks(grid.indexWidget(cell), "55")
    path.write_text("someone else's")
    user.command("Save")
    assert path.read_text() == "someone else's"
    user.answer("Yes")
    assert open_experiment(path).points.X[0, 0] == 55


def test_a_tables_edits_follow_it_from_task_to_task(user):
    user.pick(user.lab.source_section.classics, "iris")
    for row, task in enumerate(("cluster", "classify")):
        user.stroke(user.experiment.points.X[60 + 50 * row], (3 + row, 2))
        user.click(user.window.tasks[task])
    assert np.isclose(user.experiment.points.X[:, None], [(3, 2), (4, 2)]).all(axis=2).any(axis=0).all()
    assert (len(user.experiment.points.classes), len(user.window.document.states)) == (3, 1)


def test_a_file_that_arrives_during_a_question_waits_for_the_answer(user, tmp_path):
    user.choose_tool("point")
    user.stroke((2, 2))
    drawing = user.experiment
    user.window.files.open_classic(next(each for each in CLASSICS.values() if each.task != "classify"))
    user.click(user.lab.source_section.thumbnails["spirals"])
    assert user.experiment is drawing
    user.answer("Save")
    user.name_file(tmp_path / "drawing.mllab")
    assert open_experiment(tmp_path / "drawing.mllab") == drawing
    user.qtbot.waitUntil(lambda: user.experiment.method.task != "classify")
    assert user.window.document.state_of("classify").experiment.recipe.generator == "spirals"
