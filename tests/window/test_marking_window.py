"""The lecturer exports homework and marks it in the window."""

from homework_class import LESSON, hand_in
from inspection import faults_in
from PySide6.QtCore import Qt

from mllab.lessons.lesson import read_lesson


def test_a_lecturer_exports_marks_and_opens_a_solution(user, qtbot, tmp_path):
    (source := tmp_path / "own.mllesson").write_text(LESSON)
    user.command("Export a homework copy")
    dialog = user.dialog
    dialog.use_lesson(source)
    dialog.export_to(tmp_path / "copy.mllesson")
    qtbot.waitUntil(lambda: not dialog.jobs.busy, timeout=60_000)
    assert dialog.status.text() == "Wrote copy.mllesson."
    assert not faults_in(dialog)
    dialog.reject()
    copy = read_lesson(tmp_path / "copy.mllesson")
    path = hand_in(tmp_path / "in" / "a.mlhandin", copy, "<b>Ada</b>", 2, ({"k": 13}, None, None))
    (tmp_path / "in" / "b.mlhandin").write_text("{")

    user.command("Mark hand-ins")
    dialog = user.dialog
    dialog.use_folder(path.parent)
    dialog.mark.click()
    assert dialog.leave.text() == "Cancel"
    dialog.leave.click()
    assert (dialog.isVisible(), dialog.jobs.busy, dialog.sheet) == (True, False, None)
    dialog.mark.click()
    qtbot.waitUntil(lambda: not dialog.jobs.busy, timeout=60_000)
    table = dialog.table
    cells = [table.item(1, column).text() for column in range(5)]
    assert cells == ["<b>Ada</b>", "1 of 4", "✗ Half", "✓ solved", "not tried"]
    assert "<b>" not in table.item(1, 0).toolTip()
    assert "1 chose “Half”" in dialog.summary.toPlainText()
    assert "damaged" in table.item(2, 1).text()
    assert not faults_in(dialog)

    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualItemRect(table.item(1, 3)).center())
    controller = user.window.lesson_controller
    qtbot.waitUntil(lambda: controller.verdict.solved, timeout=60_000)
    assert (controller.place, controller.guess, user.experiment.method.k) == (0, 2, 13)
    user.command("Mark hand-ins")
    assert user.dialog.table.rowCount() == 3
    user.dialog.reject()

    user.window.files.open(path)
    assert "Mark hand-ins" in user.window.message.text()
