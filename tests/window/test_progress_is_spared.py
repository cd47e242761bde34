"""What a student has done in a lesson outlasts a talk, an author's trial, and a sudden turn to other work."""

import pytest
from mllab.ui.document.examples import example
from mllab.ui.document.memory import progress_folder
from test_student import LESSON, begin, no_waiting, settle  # noqa: F401

from mllab.files.workspace import Workspace
from mllab.lessons.draft import Draft
from mllab.lessons.progress import LessonRecord


def test_a_scene_that_was_opened_in_a_talk_gives_way_to_the_work_at_the_desk(user):
    controller = user.window.lesson_controller
    begin(user, LESSON)
    controller.reveal(1)
    controller.apply({"add": [[0.5, 0.5]]}, "Draw")
    work = user.experiment
    user.command("Present")
    controller.advance()
    assert user.experiment != work
    user.command("Present")
    user.command("Views in a row")
    controller.turn(1)
    controller.turn(-1)
    assert user.experiment == work


@pytest.mark.parametrize("leaves_for", ["another task", "a file"])
def test_the_last_edit_is_kept_though_the_scene_is_left_at_once(user, leaves_for):
    controller = user.window.lesson_controller
    begin(user, LESSON)
    controller.apply({"k": 7}, "Change")
    if leaves_for == "a file":
        user.window.files.take(Workspace(example("classify")))
    else:
        user.window.tasks["cluster"].click()
    controller.end()
    begin(user, LESSON)
    assert user.experiment.method.k == 7


def test_every_trial_starts_afresh_and_is_recorded_apart(user):
    controller = user.window.lesson_controller
    author = user.window.author
    begin(user, LESSON)
    controller.reveal(2)
    for option in (1, 2):
        author._open(Draft(LESSON, ("", "")))
        author.editor.trial.click()
        settle(user)
        assert (controller.is_asking, controller.scene_record.answer, user.experiment.method.k) == (True, 0, 20)
        controller.reveal(option)
        controller.apply({"k": 5}, "Change")
        assert controller.scene_record.answer == option
        assert LessonRecord(progress_folder(), LESSON).scenes[0].answer == 2
