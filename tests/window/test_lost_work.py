"""Nothing that the user saved or typed is replaced, dropped or misread without a word."""

import os
import shutil
from dataclasses import replace
from datetime import datetime

import pytest
from mllab.ui.files import files as files_module
from mllab.ui.files.own_methods import EXAMPLE
from mllab.ui.widgets.count_box import CountBox
from mllab.ui.widgets.message import Message
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog
from support import open_experiment

from mllab.files.experiment_file import save_workspace
from mllab.files.workspace import Workspace
from mllab.lessons.lesson import read_lesson

LESSON = """# Week 3.
title = "Mine"
[[scenes]]
title = "One"
text = "Read **this**.\\n\\nAnd this.\\n"
setup = { generator = "moons", method = "knn" }
controls = ["weights=uniform,distance", "k", "noise"]
question = { ask = "And one?", options = ["No", "Yes"], answer = 2, then = { k = 1 }, explanation = "So.\\nThere." }
challenge = { ask = "Go up.", goal = ["k > 2", "not says('a; b')"], hint = "Slide.", solution = { k = 9 } }
"""


def leave_a_copy(user, path, own_folder):
    """As a window does that is killed with a point more than its file has."""
    user.window.files.save_to(path)
    user.choose_tool("point")
    user.stroke((2, 2))
    user.window.recovery.keep()
    (folder,) = (own_folder / "recovery").iterdir()
    shutil.copytree(folder, folder.with_name("killed"), ignore=shutil.ignore_patterns("lock"))
    copy = folder.with_name("killed") / "classify.mllab"
    os.utime(copy, (0, datetime(2020, 3, 4, 15, 6).timestamp()))
    return copy


def test_a_recovered_copy_is_named_and_does_not_replace_a_newer_file_unasked(user, tmp_path, own_folder):
    leave_a_copy(user, path := tmp_path / "hw.mllab", own_folder)
    user.stroke((1, 2))
    user.command("Save")
    user.window.recovery.offer()
    told = user.dialog.informativeText()
    assert f"hw.mllab in {tmp_path}, as it was on 4 March 2020 at 15:06. The file itself was saved on" in told
    user.answer("Open")
    user.command("Save")
    assert (len(user.experiment.points), len(open_experiment(path).points)) == (301, 302)
    assert user.dialog.defaultButton().text() == "Save as…"
    user.answer("Yes")
    assert len(open_experiment(path).points) == 301


@pytest.mark.parametrize("note_is_whole", [True, False])
def test_a_recovered_copy_returns_to_its_unchanged_file_if_that_is_known(user, tmp_path, own_folder, note_is_whole):
    copy = leave_a_copy(user, path := tmp_path / "hw.mllab", own_folder)
    if not note_is_whole:
        copy.with_suffix(".json").write_text('{"pa')
    user.command("Undo")
    user.window.recovery.offer()
    assert "The file itself" not in user.dialog.informativeText()
    user.answer("Open")
    user.command("Save")
    assert (user.dialog is None, len(open_experiment(path).points)) == (note_is_whole, 300 + note_is_whole)
    if user.dialog:
        user.dialog.reject()


def test_a_file_that_arrives_during_a_long_save_waits_for_what_follows_it(user, tmp_path, monkeypatch):
    files, order = user.window.files, []
    monkeypatch.setattr(files_module, "_QUICK_NUMBERS", 0)
    files.save_to(tmp_path / "a.mllab", then=lambda: order.append("follow-up"))
    files.take(Workspace(replace(user.experiment, seed=7)), then=lambda: order.append("file"))
    user.qtbot.waitUntil(lambda: len(order) == 2, timeout=30_000)
    assert (order, user.dialog) == (["follow-up", "file"], None)
    files.save_to(tmp_path / "missing" / "a.mllab", then=lambda: order.append("after a failure"))
    user.wait()
    assert user.dialog is None
    files.save_to(tmp_path / "b.mllab", then=lambda: order.append("unwanted"))
    user.answer("Cancel")
    assert (len(order), open_experiment(tmp_path / "b.mllab").seed) == (2, 7)


def test_export_replaces_no_file_that_is_open(user, tmp_path):
    table, script, saved = tmp_path / "points.csv", tmp_path / "mine.py", tmp_path / "a.mllab"
    table.write_text("a,b,kind\n" + "".join(f"{k / 3},{k * 7 % 11 / 3},{'uv'[k % 2]}\n" for k in range(20)))
    script.write_bytes(EXAMPLE.read_bytes())
    save_workspace(Workspace(user.experiment), saved)
    user.drop(table)
    user.window.files.save_to(saved)
    user.window.own_methods.load(script)
    user.wait()
    os.link(saved, link := tmp_path / "link.csv")
    for subject, path in [("points", table), ("script", script), ("points", link)]:
        before = path.read_bytes()
        user.window.exporter.export(subject, path.suffix, path)
        user.wait()
        assert (path.read_bytes(), f"{path.name} is a file that is read" in user.window.message.text()) == (
            before,
            True,
        )


def test_a_scene_with_another_experiment_keeps_its_words_and_esc_drops_nothing(user, tmp_path):
    (path := tmp_path / "a.mllesson").write_text(LESSON)
    (old,) = read_lesson(path).scenes
    user.window.author.edit(path)
    user.wait()
    editor = user.window.author.editor
    user.qtbot.waitUntil(lambda: editor.preview.settled)
    page = editor.scene_page
    assert (page.text.text, editor.question_page.ask.text) == (old.text, "And one?")
    user.window.lesson_controller.apply({"size": 20}, "Change")
    page.title.selectAll()
    user.qtbot.keyClicks(page.title, "Better")
    user.qtbot.keyClick(page.title, Qt.Key.Key_Escape)
    user.click(page.start.take)
    user.click(editor.leave)
    (new,) = read_lesson(path).scenes
    assert new == replace(old, title="Better", setup=new.setup)
    assert (path.read_text().startswith("# Week 3."), new.setup["size"]) == (True, 20)


def test_a_doubtful_number_is_refused_in_sight(user):
    message = user.window.message
    counter = user.lab.timeline
    for text, step in [("1,5", None), ("-3", None), ("1e1", 10), ("step 12 of 600", 12)]:
        counter.counter.selectAll()
        user.qtbot.keyClicks(counter.counter, text)
        user.qtbot.keyClick(counter.counter, Qt.Key.Key_Return)
        user.wait()
        assert (user.experiment.step, message.isVisible()) == (step, step is None)
    for method, name, bad, words, good, meant in [
        ("knn", "k", "1,5", "whole number", "1,000", 1000),
        ("svm", "C", "1,000", "Write 1000 or 1", "2,5", 2.5),
    ]:
        user.choose_method(method)
        before = user.experiment.method
        user.type(user.controls[name], bad)
        assert (user.experiment.method, message.isVisible(), words in message.text()) == (before, True, True)
        user.type(user.controls[name], good)
        assert (getattr(user.experiment.method, name), message.isVisible()) == (meant, False)


def test_no_shortcut_takes_the_first_keys_of_a_cell(user):
    user.click(user.window.modes["Data"])
    user.click(user.lab.data.tabs["Rows"])
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)
    grid = user.lab.data.table
    for text, meant in [("10", 10), ("1,05", 1.05), ("2,000", 1.05)]:
        grid.setFocus()
        grid.setCurrentIndex(grid.cells.index(0, 1))
        for key in (*text, Qt.Key.Key_Return):
            user.qtbot.keyClick(QApplication.focusWidget(), key)
        user.qtbot.waitUntil(grid.hasFocus)
        assert user.experiment.points.X[0, 0] == meant
    assert "ambiguous" in user.window.message.text()


def test_a_count_with_arrows_refuses_a_fraction(qtbot, themed):
    dialog = QDialog()
    box = CountBox(1, 2000)
    box.setParent(dialog)
    qtbot.addWidget(dialog)
    dialog.show()
    for text, value, refused in [("1,5", 1, True), ("25", 25, False), ("30000", 25, True), ("1,200", 1200, False)]:
        box.selectAll()
        qtbot.keyClicks(box, text)
        qtbot.keyClick(box, Qt.Key.Key_Return)
        assert (box.value(), box.text(), dialog.findChild(Message).isVisible()) == (value, str(value), refused)


@pytest.mark.parametrize("losing", ["undo", "delete"])
def test_a_drawing_that_has_left_the_lesson_is_unsaved_again(user, losing):
    user.window.author.new_lesson()
    user.qtbot.waitUntil(lambda: bool((editor := user.window.author.editor) and editor.preview.settled))
    user.wait()
    editor = user.window.author.editor
    user.lab.tools.choose("spray")
    user.stroke((0, 0), (1, 1))
    drawn = user.window.document.state
    assert drawn.has_unsaved_work
    user.click(editor.add)
    assert not drawn.has_unsaved_work
    user.click(getattr(editor, losing))
    assert drawn.has_unsaved_work
    user.click(editor.redo if losing == "undo" else editor.undo)
    assert not drawn.has_unsaved_work
