"""The record of a student's progress, and the file that is handed in."""

import json
from dataclasses import replace

import pytest
from mllab.ui.cli.entry import main

from mllab.base.errors import InputError
from mllab.files.experiment_file import save_workspace
from mllab.lessons import hand_in
from mllab.lessons.course import chapters
from mllab.lessons.hand_in import HandedScene, HandIn, read_hand_in, write_hand_in
from mllab.lessons.lesson import Challenge, Lesson, Question, Scene
from mllab.lessons.progress import LessonRecord
from mllab.lessons.progress_jobs import WriteHandIn
from mllab.lessons.staging import workspace_of

SETUP = {"generator": "moons", "size": 20, "method": "knn"}
QUESTION = Question(ask="Which?", options=("This", "That", "Neither"), answer=1)
A = Scene(title="A", setup=SETUP, question=QUESTION, challenge=Challenge(ask="Do.", goal=("k > 8",)))
B = replace(A, title="B")
LESSON = Lesson(title="Mine", scenes=(A, B, B))


def answers(folder, *scenes):
    return [each.answer for each in LessonRecord(folder, replace(LESSON, scenes=scenes)).scenes]


def test_an_answer_follows_its_scene_and_never_lands_on_another(tmp_path):
    record = LessonRecord(tmp_path, LESSON)
    for option, scene in enumerate(record.scenes, 1):
        scene.note_answer(option)
    record.note_place(1)
    assert answers(tmp_path, B, replace(A, text="Reworded."), B, B) == [2, 1, 3, 0]
    assert LessonRecord(tmp_path, replace(LESSON, scenes=(A, A, B))).place == 2
    reordered = replace(A, question=replace(QUESTION, options=QUESTION.options[::-1]))
    assert answers(tmp_path, reordered, replace(B, setup={**SETUP, "k": 2})) == [0, 0]
    assert not LessonRecord(tmp_path, replace(LESSON, homework=True)).scenes[0].answer


def test_a_solution_is_void_once_the_goal_is_another(tmp_path):
    scene = LessonRecord(tmp_path, LESSON).scenes[0]
    scene.note_answer(1)
    save_workspace(workspace_of(A), scene.solution_file(shown=False))
    harder = replace(A, challenge=Challenge(ask="Do.", goal=("k > 9",)))
    (later,) = LessonRecord(tmp_path, replace(LESSON, scenes=(harder,))).scenes
    assert (scene.is_solved_unaided, later.solution, later.answer) == (True, None, 1)


def test_two_windows_add_to_each_other_and_the_first_answer_stays(tmp_path):
    one, other = LessonRecord(tmp_path, LESSON), LessonRecord(tmp_path, LESSON)
    one.scenes[0].note_answer(1)
    other.scenes[1].note_answer(2)
    other.scenes[0].note_answer(3)
    one.scenes[0].restart()
    assert answers(tmp_path, A, B) == [1, 2]
    assert one.tally() == "You answered 2 of 3 questions, 1 rightly. You solved 0 of 3 challenges."
    assert one.still_open() == (
        "The question in scene 3 is not answered. The challenges in scenes 1, 2 and 3 are not solved."
    )


@pytest.mark.parametrize("rubbish", [b"", b"\xff\x00", b"4", b"-1", b"1" * 5000])
def test_a_damaged_note_loses_only_itself(tmp_path, rubbish):
    record = LessonRecord(tmp_path, LESSON)
    for scene in record.scenes:
        scene.note_answer(2)
    record.scenes[1].question_stem.with_suffix(".answer").write_bytes(rubbish)
    assert answers(tmp_path, A, B, B) == [2, 0, 2]


def test_a_homework_keeps_its_answers_when_started_afresh_and_hands_in_what_is_whole(tmp_path):
    homework = replace(LESSON, homework=True)
    LessonRecord(tmp_path, homework).note_name("Åsa")
    record = LessonRecord(tmp_path, homework)
    first = record.scenes[0]
    first.note_answer(3)
    record.start_afresh()
    first.solution_file(shown=False).write_text("{")
    save_workspace(workspace_of(A), first.work_file(asking=False))
    assert WriteHandIn(record, tmp_path / "a.mlhandin").run(print) == [1]
    handed = read_hand_in(tmp_path / "a.mlhandin")
    assert (handed.student, handed.scenes[0].choice, handed.scenes[1]) == ("Åsa", 3, HandedScene())
    assert (handed.scenes[0].workspace().experiment, first.solution) == (workspace_of(A).experiment, None)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"version": 2}, "newer mllab"),
        ({"format": "other"}, "not a hand-in"),
        ({"scenes": [{"choice": -1}]}, "damaged"),
        ({"student": ""}, "damaged"),
        ({"title": "x" * 2000}, "larger than the limit"),
    ],
)
def test_a_faulty_hand_in_is_refused_by_its_name(tmp_path, monkeypatch, change, reason):
    monkeypatch.setattr(hand_in, "MOST_BYTES", 1000)
    path = tmp_path / "a.mlhandin"
    write_hand_in(HandIn(student="A", title="T", fingerprint="f", scenes=()), path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=f"a.mlhandin.*{reason}"):
        read_hand_in(path)


def test_the_command_line_lists_the_lessons_by_chapter(capsys):
    course = [(lesson.id, chapter.title) for chapter in chapters() for lesson in chapter.lessons]
    assert main(["lessons", "--json"]) == 0
    assert [(each["id"], each["chapter"]) for each in json.loads(capsys.readouterr().out)] == course
    assert main(["lessons"]) == 0
    assert [(line.split()[0], line.rpartition("  ")[2]) for line in capsys.readouterr().out.splitlines()] == course
