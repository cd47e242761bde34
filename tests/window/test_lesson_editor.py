"""A lecturer makes and corrects a lesson in the window, and loses nothing."""

from dataclasses import replace

from inspection import faults_in
from mllab.ui.document.memory import drafts_folder, progress_folder
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from mllab.lessons.changes import changed
from mllab.lessons.course import lessons
from mllab.lessons.lesson import LESSONS, Challenge, Question, read_lesson

CTRL = Qt.KeyboardModifier.ControlModifier
BY_HAND = """# Week 3.
title = "Mine"
[[scenes]]
title = "One"  # keep it short
setup = { generator = "moons", size = 40, method = "knn", k = 9 }
[[scenes]]
title = "Two"
"""


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def settle(user, checked=True):
    editor = user.window.author.editor
    user.qtbot.waitUntil(lambda: editor.settled if checked else editor.preview.settled, timeout=30_000)
    return editor


def write(user, words, text):
    words.setFocus()
    words.selectAll()
    user.qtbot.keyClicks(words, text)


def press(user, button):
    assert button.isVisible()
    user.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)


def titles(lesson):
    return [scene.title for scene in lesson.scenes]


def test_a_lesson_is_made_from_the_lab_checked_and_taken(user, tmp_path):
    window = user.window
    controller = window.lesson_controller
    progress = files_in(progress_folder())
    user.choose_method("knn")
    user.command("Add this as a scene")
    editor = window.author.editor
    write(user, editor.scene_page.title, "Votes")
    user.pick(editor.scene_page.controls.adder, "weights")
    user.pick(editor.scene_page.controls.options["weights"], "distance")
    settle(user, checked=False)

    # What is arranged in the lab outlasts the typing.
    controller.apply({"k": 1}, "Change")
    press(user, editor.tabs["Question"])
    question = editor.question_page
    write(user, question.ask, "And $k=1$?")
    for place, text in enumerate(["Some", "None"]):
        write(user, question.choices.entries[place].words, text)
    question.choices.entries[1].right.click()
    settle(user, checked=False)
    assert (user.experiment.method.k, len(window.lesson_strip.page.options)) == (1, 2)
    press(user, question.reveal.take)
    press(user, editor.tabs["Challenge"])
    challenge = editor.challenge_page
    write(user, challenge.ask, "Smooth it.")
    write(user, challenge.goal.lines.entries[0].words, "test error <")
    settle(user)
    assert (question.reveal.words.text(), controller.is_asking, user.experiment.method.k) == ("Neighbours: 1", False, 1)
    assert "lacks a value" in challenge.goal.lines.entries[0].note.text()
    assert editor.scenes.item(0).text() == "1. ⚠ Votes"
    assert read_lesson(editor.autosave.path).scenes[0].challenge.goal == ("test error <",)
    assert faults_in(editor) == []

    press(user, challenge.goal.lines.entries[0].remove)
    builder = challenge.goal.builder
    user.pick(builder.subject, "k")
    user.pick(builder.sign, ">")
    user.qtbot.waitUntil(lambda: builder.now.text() == "In the lab now: 1")
    write(user, builder.value, "3")
    press(user, builder.add)
    controller.apply({"k": 7}, "Change")
    press(user, challenge.solution.take)
    settle(user)
    assert (editor.scenes.item(0).text(), user.experiment.method.k) == ("1. Votes", 7)
    assert challenge.verdict.text() == "It starts unsolved, and the solution solves it."
    assert files_in(progress_folder()) == progress

    draft = editor.autosave.path
    press(user, editor.save_as)
    user.name_file(tmp_path / "mine")
    (scene,) = read_lesson(tmp_path / "mine.mllesson").scenes
    assert (draft.parent, draft.exists()) == (drafts_folder(), False)
    assert (scene.setup["generator"], scene.controls) == ("moons", ("k", "weights=distance"))
    assert scene.question == Question(ask="And $k=1$?", options=("Some", "None"), answer=2, then={"k": 1})
    assert scene.challenge == Challenge(ask="Smooth it.", goal=("k > 3",), solution={"k": 7})
    user.click(editor.trial)
    assert (window.author.editor, controller.is_previewing, controller.is_asking) == (None, False, True)


def test_scenes_are_reordered_with_undo_and_a_file_changed_elsewhere_is_spared(user, tmp_path):
    (path := tmp_path / "a.mllesson").write_text(BY_HAND)
    user.drop(path)
    user.command("Edit this lesson")
    editor = settle(user, checked=False)
    session = editor.session
    assert path.read_text() == BY_HAND
    for button in (editor.copy, editor.down, editor.up, editor.up):
        press(user, button)
    write(user, editor.scene_page.title, "Zero")
    press(user, editor.delete)
    assert titles(session.draft.lesson) == ["One", "Two"]
    for expected in (["Zero", "One", "Two"], ["One (copy)", "One", "Two"], ["One", "One (copy)", "Two"]):
        user.qtbot.keyClick(editor.scene_page.title, Qt.Key.Key_Z, CTRL)
        assert titles(session.draft.lesson) == expected
    for _ in range(2):
        user.qtbot.keyClick(editor.scenes, Qt.Key.Key_Y, CTRL)
    user.qtbot.waitUntil(lambda: titles(read_lesson(path)) == ["Zero", "One", "Two"])
    assert '[[scenes]]\ntitle = "One"  # keep it short' in path.read_text()
    settle(user, checked=False)
    user.click(user.window.lesson_strip.next)
    assert (session.place, editor.scene_page.title.text) == (1, "One")

    path.write_text(theirs := path.read_text() + "# Theirs.\n")
    write(user, editor.scene_page.title, "Ours")
    user.window.close()
    assert (path.read_text(), titles(read_lesson(editor.autosave.path))) == (theirs, ["Zero", "Ours", "Two"])
    assert "changed elsewhere" in editor.trouble.text()


def test_a_bundled_lesson_is_only_ever_copied(user):
    bundled = lessons()[0]
    before = (LESSONS / f"{bundled.id}.mllesson").read_bytes()
    user.window.author.edit(LESSONS / f"{bundled.id}.mllesson")
    user.qtbot.waitUntil(lambda: user.window.author.editor is not None, timeout=30_000)
    editor = user.window.author.editor
    press(user, editor.tabs["Lesson"])
    term = editor.lesson_page.glossary.entries[-1]
    write(user, term.words, "stray")
    write(user, term.meaning, "A point among others.")
    press(user, editor.leave)
    copy = read_lesson(user.window.author.path)
    glossary = {**bundled.glossary, "stray": "A point among others."}
    assert copy == replace(bundled, id=copy.id, title=f"{bundled.title} (copy)", glossary=glossary, version=3)
    assert (copy.id != bundled.id, (LESSONS / f"{bundled.id}.mllesson").read_bytes()) == (True, before)


def test_a_reveal_that_plays_does_not_play_the_next_scene(user):
    user.lab.loop.play_from_start()
    user.window.files.take(changed(None, {"generator": "xor", "size": 20, "method": "linear"}))
    user.wait()
    assert (user.lab.timeline.playing, user.experiment.step) == (False, None)


def test_edits_that_cannot_be_saved_are_not_dropped_unasked(user, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr("mllab.ui.lessons.editor.autosave.drafts_folder", lambda: tmp_path / "file" / "drafts")
    user.command("New lesson")
    user.window.close()
    assert "not saved" in QApplication.activeModalWidget().text()
    user.answer("Cancel")
    assert user.window.author.editor.isVisible()
