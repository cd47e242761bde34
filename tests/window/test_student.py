"""A student's progress across pages and windows, the summary, and a homework from the name to the hand-in."""

from dataclasses import replace

import pytest
from inspection import faults_in
from mllab.ui.document.memory import progress_folder
from PySide6.QtCore import QTimer

from mllab.lessons.course import chapters
from mllab.lessons.hand_in import read_hand_in
from mllab.lessons.homework import fingerprint
from mllab.lessons.lesson import Challenge, Lesson, Question, Scene
from mllab.lessons.progress import LessonRecord

SETUP = {"generator": "moons", "size": 40, "method": "knn", "k": 20}
QUESTION = Question(ask="With one?", options=("No errors", "Some"), answer=1, then={"k": 1})
CHALLENGE = Challenge(ask="Go up.", goal=("k > 8",), free=("points",), solution={"k": 11})
FIRST = Scene(title="One", setup=SETUP, controls=("k",), question=QUESTION, challenge=CHALLENGE)
SECOND = Scene(title="Two", setup=SETUP, question=replace(QUESTION, ask="Again?"))
LESSON = Lesson(title="Mine", scenes=(FIRST, SECOND))


@pytest.fixture(autouse=True)
def no_waiting(user, monkeypatch):
    """Jobs are done on the spot, which spares starting a worker for each queue."""
    for jobs in (user.window.files.reader, user.window.files.writer):
        monkeypatch.setattr(jobs, "do", lambda job, then, failed, quick=False, do=jobs.do: do(job, then, failed, True))
    controller = user.window.lesson_controller
    judge = controller.judge

    def ask(job):
        judge.asked = judge.completed = number = judge.asked + 1
        QTimer.singleShot(0, judge, lambda: judge.replied.emit(number, job.run(lambda share: None)))

    monkeypatch.setattr(judge, "ask", ask)
    controller._lull.setInterval(5)


def begin(user, lesson, place=None):
    user.window.lesson_controller.begin(lesson, place)
    settle(user)
    return user.window.lesson_strip


def settle(user):
    user.wait()
    user.qtbot.wait(10)


def set_k(user, k):
    user.type(user.window.lesson_strip.page.controls.form.controls["k"], k)
    settle(user)


def outcomes(summary):
    return [[line.accessibleName() for line in row.lines[1:]] for row in summary.rows]


def test_answers_solutions_and_work_outlast_pages_and_restarts(user):
    controller = user.window.lesson_controller
    strip = begin(user, LESSON)
    user.click(strip.page.options[1])
    set_k(user, 9)
    set_k(user, 3)
    controller.apply({"add": [[0.5, 0.5]]}, "Draw")
    work = user.experiment
    user.click(strip.next)
    user.click(strip.leave)
    begin(user, LESSON)
    assert (controller.place, controller.is_asking) == (1, True)
    user.click(strip.back)
    settle(user)
    assert (controller.guess, user.experiment, user.dialog) == (2, work, None)
    assert (strip.page.standing.text(), controller.verdict.solved) == ("✓ solved", False)
    assert not user.window.document.state.has_unsaved_work
    user.click(strip.page.recall)
    assert (user.experiment.method.k, len(user.experiment.points)) == (9, 40)

    user.click(strip.restart)
    assert (controller.is_asking, user.experiment.method.k) == (True, 20)
    user.click(strip.page.options[0])
    user.click(strip.next)
    user.click(strip.next)
    assert outcomes(user.dialog) == [
        ["Wrong: With one?", "You chose: Some", "The answer: No errors", "Solved: Go up."],
        ["Not answered: Again?"],
    ]
    assert faults_in(user.dialog) == []
    user.click(user.dialog.rows[0])
    assert (controller.place, controller.guess) == (0, 1)

    # Undo brings the other scene's experiment back, which is no work in this one.
    user.command("Undo")
    user.click(strip.next)
    user.click(strip.back)
    assert user.experiment.method.k == 1

    user.command("Start this lesson afresh")
    user.answer("Yes")
    settle(user)
    assert (controller.is_asking, controller.record.scenes_done, controller.scene_record.solution) == (True, 0, None)


def test_a_hall_and_a_preview_neither_see_nor_spoil_the_rehearsal(user):
    controller = user.window.lesson_controller
    strip = begin(user, LESSON)
    user.click(strip.page.options[0])
    user.click(strip.page.solve)
    settle(user)
    assert strip.page.standing.text() == "shown to you"
    controller.keeper.keep()
    kept = {path: path.read_bytes() for path in progress_folder().glob("*/*")}
    controller.set_presenting(True)
    assert (controller.is_asking, user.experiment.method.k) == (True, 20)
    controller.advance()
    assert strip.page.standing.text() == ""
    controller.set_presenting(False)
    controller.show_work(LESSON, 0, None, 2)
    set_k(user, 15)
    assert (controller.guess, controller.verdict.solved) == (2, True)
    controller.end()
    assert {path: path.read_bytes() for path in progress_folder().glob("*/*")} == kept


def test_a_drawing_left_under_another_task_stops_no_lesson_in_a_hall(user):
    controller = user.window.lesson_controller
    controller.set_presenting(True)
    wave = Scene(title="Wave", setup={"task": "regress", "generator": "sine", "size": 20, "method": "knn"})
    begin(user, Lesson(title="Mine", scenes=(FIRST, wave, SECOND)))
    controller.apply({"add": [[0.5, 0.5]]}, "Draw")
    controller.turn(1)
    controller.turn(1)
    assert (controller.place, user.dialog) == (2, None)
    controller.set_presenting(False)
    controller.apply({"k": 4}, "Change")
    controller.turn(-1)
    controller.turn(1)
    assert user.experiment.method.k == 4


def test_damaged_work_and_a_home_that_cannot_be_written_never_block_a_lesson(user, monkeypatch, tmp_path):
    controller = user.window.lesson_controller
    user.click(begin(user, LESSON).page.options[1])
    set_k(user, 3)
    controller.end()
    LessonRecord(progress_folder(), LESSON).scenes[0].work_file(asking=False).write_text("{")
    begin(user, LESSON)
    assert (controller.guess, user.experiment.method.k) == (2, 1)
    assert "damaged" in user.window.message.text()
    (tmp_path / "progress").write_text("")
    monkeypatch.setenv("MLLAB_HOME", str(tmp_path))
    user.click(begin(user, LESSON).page.options[0])
    assert (controller.guess, "not being kept" in user.window.message.text()) == (1, True)


def test_a_homework_is_named_answered_for_good_and_handed_in(user, tmp_path):
    controller = user.window.lesson_controller
    samples = tuple({"data_seed": seed} for seed in range(50))
    first = replace(FIRST, question=replace(QUESTION, answer=0), samples=samples)
    homework = Lesson(title="Mine", homework=True, scenes=(first, replace(SECOND, question=first.question)))
    assert not user.window.commands["Hand in"].isEnabled()
    begin(user, homework)
    assert (user.dialog.confirm.isEnabled(), faults_in(user.dialog)) == (False, [])
    user.dialog.entry.setText(" Ada  Lovelace")
    user.click(user.dialog.confirm)
    strip = user.window.lesson_strip
    user.command("Reveal, or next scene")
    user.command("The scene before")
    user.click(strip.page.options[0])
    user.answer("Cancel")
    assert controller.is_asking
    user.click(strip.page.options[1])
    user.answer("Yes")
    assert not strip.page.solve.isVisible()
    assert "Your answer: Some" in strip.page._outcome.text()
    user.click(strip.restart)
    assert (controller.guess, user.experiment.method.k) == (2, 1)
    set_k(user, 9)
    solution = user.experiment
    set_k(user, 2)

    for name, is_solved in (("Bob", False), ("ada lovelace", True)):
        user.command("Correct your name")
        user.dialog.entry.setText(name)
        user.click(user.dialog.confirm)
        assert (controller.guess, bool(controller.scene_record.solution)) == (2, is_solved)
        assert (user.experiment.points == solution.points) == is_solved

    user.command("Summary of this lesson")
    assert outcomes(user.dialog)[0] == ["Answered: With one?", "You chose: Some", "Solved: Go up."]
    user.click(user.dialog.ways["Hand in…"])
    assert user.dialog.text().startswith("The question in scene 2 is not answered.")
    user.answer("Yes")
    user.name_file(tmp_path / "ada")
    handed = read_hand_in(tmp_path / "ada.mlhandin")
    assert (handed.student, handed.fingerprint) == ("ada lovelace", fingerprint(homework))
    assert [scene.choice for scene in handed.scenes] == [2, 0]
    assert handed.scenes[0].workspace().experiment == solution
    user.dialog.reject()


def test_the_browser_has_the_chapters_and_the_opened_files_with_their_progress(user, tmp_path):
    (tmp_path / "a.mllesson").write_text('title = "Handed out"\n[[scenes]]\ntitle = "A"\n[[scenes]]\ntitle = "B"')
    user.drop(tmp_path / "a.mllesson")
    user.command("Browse lessons")
    browser = user.dialog
    titles = [browser.contents.item(row).text() for row in range(browser.contents.count())]
    assert titles == ["Your files", *(chapter.title for chapter in chapters())]
    assert (browser.list.chosen.caption, browser.list.chosen.standing) == ("Handed out", "1 of 2")
    assert (browser.start.text(), faults_in(browser)) == ("Continue", [])
    browser.contents.setCurrentRow(len(titles) - 1)
    assert browser.list.chosen.record.lesson == chapters()[-1].lessons[0]
    assert browser.list.viewport().rect().contains(browser.list.visualItemRect(browser.list.currentItem()))
    browser.reject()
