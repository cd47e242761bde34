import numpy as np
from inspection import faults_in
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLabel

from mllab.lessons.course import lessons
from mllab.lessons.lesson import read_lesson

LESSON = """
title = "<b>Mine</b>"
[[scenes]]
title = "One"
text = "Plain <img src=x> and **bold**.\\n\\n$$k^2$$"
setup = { generator = "moons", noise = 0.6, method = "knn", k = 60, panels = ["Confusion", "", ""] }
controls = ["k", "noise", "outliers"]
question = { ask = "And with one?", options = ["No errors", "Some"], answer = 1, then = { k = 1 } }
challenge = { ask = "Go back up.", goal = ["k > 8", "train_error > 0"] }
[[scenes]]
title = "Two"
setup = { generator = "xor", method = "tree" }
question = { ask = "Where?", hide = true }
"""


def test_a_handed_out_lesson_asks_reveals_and_checks(user, tmp_path):
    window, lesson_controller = user.window, user.window.lesson_controller
    (tmp_path / "a.mllesson").write_text(LESSON)
    user.drop(tmp_path / "a.mllesson")
    page = window.lesson_strip.page
    words, formula = page.text.findChild(QLabel).text().split(" <img ")
    bold = '<span style="font-weight: 600">{}</span>'.format
    assert words.endswith(f">{bold('One.')} Plain &lt;img src=x&gt; and {bold('bold')}.")
    assert formula.startswith('src="data:image/png')
    assert (user.lab.panels[0].title.currentText(), page.controls.isVisible()) == ("Confusion", False)
    user.click(page.options[1])
    assert (user.experiment.method.k, user.picture.train_error) == (1, 0)
    assert window.document.view.ghost
    assert page.verdict.text().startswith("Not yet")
    lesson_controller.judge.failed.emit("It keeps stopping.")
    assert page.verdict.text() == "It keeps stopping."
    user.type(page.controls.form.controls["k"], 9)
    assert page.verdict.text().startswith("Solved")
    user.type(page.controls.form.controls["noise"], 0.5)
    assert "scene's own points" in page.verdict.text()
    # Here outliers comes to mean the generator's share, and on a table the preparation's switch.
    user.click(window.tasks["regress"])
    user.pick(user.lab.source_section.classics, "cars")
    assert isinstance(page.controls.form.controls["outliers"], QCheckBox)
    user.click(window.tasks["classify"])
    user.command("Undo")
    user.command("Undo")
    user.command("Undo")
    user.click(user.lab.folds["data"])
    user.choose_tool("point")
    user.stroke((2, 2))
    user.command("Reveal, or next scene")
    assert (lesson_controller.place, user.dialog, window.document.view.ghost) == (1, None, ())
    assert (user.canvas.backdrop.shown, user.picture.train_error, user.lab.panels[0].isVisible()) == (None, None, False)
    user.command("Reveal, or next scene")
    assert user.canvas.backdrop.shown is not None
    user.click(window.lesson_strip.next)
    user.click(user.dialog.ways["Leave the lesson"])
    assert user.lab.method_column.isVisible()


def test_a_scene_of_text_alone_covers_the_lab_until_that_is_used(user):
    window = user.window
    lesson = next(each for each in lessons() if each.id == "lp-duality")
    window.lesson_controller.begin(lesson, next(place for place, scene in enumerate(lesson.scenes) if not scene.setup))
    user.wait()
    board = window.lesson_strip.board
    assert (board.isVisible(), user.canvas.isVisible(), faults_in(window)) == (True, False, [])
    assert window.lesson_controller.scene.title in [each.text() for each in board.findChildren(QLabel)]
    assert window.focusWidget().isAncestorOf(board)
    for use in (window.lesson_strip.all_controls, window.tasks["regress"], window.modes["Data"]):
        user.click(use)
        assert (board.isVisible(), user.canvas.isVisible()) == (False, True)
        user.click(user.lab.method_column.to_lesson)
        assert board.isVisible()
    user.click(window.lesson_strip.leave)
    assert user.canvas.isVisible()


def test_a_lecturer_makes_a_lesson_and_browses_the_others(user, tmp_path):
    user.stroke(user.experiment.points.X[0], (2.5, 2))
    user.slide(user.lab.timeline.slider, 0.3)
    first = user.experiment
    user.command("Add this as a scene")
    editor = user.window.author.editor
    editor.lesson_page.title.setPlainText('"); =1')
    editor.scene_page.title.setPlainText("First")
    editor.challenge_page.ask.setPlainText("Do better.")
    editor.challenge_page.goal.lines.entries[0].words.setPlainText("train_error < 0.05")
    user.click(editor.save_as)
    user.name_file(tmp_path / "mine")
    user.click(editor.leave)
    user.choose_method("tree")
    user.command("Add this as a scene")
    editor = user.window.author.editor
    editor.scene_page.title.setPlainText("Second")
    user.click(editor.leave)
    lesson = read_lesson(tmp_path / "mine.mllesson")
    assert [lesson.title, *(scene.title for scene in lesson.scenes)] == ['"); =1', "First", "Second"]
    user.drop(tmp_path / "mine.mllesson")
    assert user.experiment == first
    assert user.window.lesson_controller.verdict.words.startswith("Not yet: the training error is")

    user.command("Browse lessons")
    user.click(user.dialog.schools["analogism"])
    user.click(user.dialog.start)
    assert user.window.lesson_controller.lesson == next(each for each in lessons() if "analogism" in each.schools)


def test_a_ghost_stays_and_a_search_finds_a_method_of_another_task(user):
    user.choose_method("knn")
    user.command("Pin or drop a ghost of the boundary")
    boundary = user.canvas.backdrop.shown.marks[-1].points
    user.choose_method("tree")
    ghost = user.picture.marks[0].points
    assert np.array_equal(*(each[~np.isnan(each[:, 0])] for each in (boundary, ghost)))
    search = user.lab.method_column.search
    user.qtbot.keyClicks(search, "means analog")
    user.qtbot.keyClick(search, Qt.Key.Key_Return)
    user.wait()
    assert (user.experiment.method.id, user.window.document.view.ghost) == ("kmeans", ())
