"""The Export dialog's preview and choices, and a lesson's handout from the window."""

import re

from inspection import faults_in

from mllab.lessons.lesson import Lesson, Question, Scene


def drawn(user, qtbot):
    easel = user.dialog.preview.page
    qtbot.waitUntil(lambda: not easel.is_stale, timeout=60_000)
    return easel.image


def test_the_preview_follows_the_choices_which_are_remembered(user, qtbot, tmp_path):
    user.command("Export")
    dialog = user.dialog
    user.pick(dialog.subject, "canvas")
    user.pick(dialog.size_name, "own")
    dialog.own_size.selectAll()
    qtbot.keyClicks(dialog.own_size, "9 x")
    assert not dialog.save.isEnabled()
    assert "is not a size" in dialog.preview.remark.text()
    qtbot.keyClicks(dialog.own_size, " 9 cm")
    qtbot.keyClicks(dialog.title, "Two moons")
    dialog.grey.click()
    user.pick(dialog.format, ".svg")
    image = drawn(user, qtbot)
    assert (image.width() == image.height(), image.allGray()) == (True, True)
    assert faults_in(dialog) == []
    user.click(dialog.save)
    user.name_file(tmp_path / "a.svg")
    assert ">Two moons<" in (tmp_path / "a.svg").read_text(encoding="utf-8")

    question = Question(ask="Which?", options=("This", "That"), answer=1)
    user.window.lesson_controller.begin(Lesson(title="Short", scenes=(Scene(title="One", question=question),)))
    user.wait()
    user.command("Handout or slides")
    dialog = user.dialog
    assert (dialog.size_name.currentData(), dialog.answers.isChecked()) == ("a4", False)
    user.pick(dialog.subject, "canvas")
    assert (dialog.own_size.text(), dialog.title.text(), dialog.grey.isChecked()) == ("9 x 9 cm", "Two moons", True)
    user.pick(dialog.subject, "lesson slides")
    assert not drawn(user, qtbot).isNull()
    user.click(dialog.save)
    user.name_file(tmp_path / "a.pdf")
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "a.pdf").read_bytes())) == 3
