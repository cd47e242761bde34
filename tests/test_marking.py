"""Setting homework, and marking a folder of hand-ins."""

import csv
import json
import os
import unicodedata
from collections import Counter
from dataclasses import replace

import pytest
from homework_class import LESSON, hand_in
from mllab.ui.cli import main

from mllab.base.errors import InputError
from mllab.lessons import samples
from mllab.lessons.attempt import Attempt
from mllab.lessons.changes import changed
from mllab.lessons.fresh import broken_claims
from mllab.lessons.homework import fingerprint, for_student, on_sample
from mllab.lessons.lesson import lesson_from, read_lesson
from mllab.lessons.marking import Marker, ReadSolution
from mllab.lessons.setting import SetHomework, without_answers

OWN = lesson_from(LESSON, "own")
COMMON = without_answers(OWN)
NAMES = [f"Student {number}" for number in range(30)]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("homework") / "own.mllesson"
    path.write_text(LESSON)
    return path


@pytest.fixture(scope="module")
def exported(source):
    notes = SetHomework(source, source.with_name("copy.mllesson"), own_samples=True).run(lambda share: None)
    return source.with_name("copy.mllesson"), notes


@pytest.fixture(scope="module")
def copy(exported):
    return read_lesson(exported[0])


def marked(source, folder, own_samples=None):
    marker = Marker(source, lambda job, seconds: (job.run(print), 0.0))
    return marker.mark(folder, own_samples, lambda share: None)


def totals(sheet):
    return {entry.student: entry.total for entry in sheet.marked}


def test_the_copy_gives_nothing_away(exported, copy):
    text = exported[0].read_text()
    assert not [word for word in ("SECRET", "answer", "solution", "claims", "k = 13") if word in text]
    first = copy.scenes[0]
    assert (first.question.then, first.challenge.goal) == ({"k": 1}, ("test_error < 0.1",))
    assert first.challenge.hint == "Ask more of them."
    assert "Scene 3, “Listed points”, keeps the common sample: its points are fixed." in exported[1]


def test_mending_keeps_the_fingerprint_and_another_task_does_not(copy):
    mended = LESSON.replace("answer = 3", "answer = 2").replace("Half", "Some").replace("Neighbours", "Neighbors")
    assert fingerprint(OWN) == fingerprint(copy) == fingerprint(for_student(copy, "Ada"))
    assert fingerprint(OWN) == fingerprint(lesson_from(mended.replace("SECRET", "A better"), ""))
    for old, new in (
        ("size = 120", "size = 121"),
        ('"All", ', '"All", "Most", '),
        ("then = { k = 1", "then = { k = 2"),
    ):
        assert fingerprint(OWN) != fingerprint(lesson_from(LESSON.replace(old, new), ""))


def test_only_fair_samples_are_listed(copy):
    own = OWN.scenes[0]
    assert 3 <= len(copy.scenes[0].samples) < 40
    for sample in copy.scenes[0].samples:
        scene = on_sample(own, sample)
        start = samples.revealed(scene)
        works = (start, changed(start, own.challenge.solution))
        assert [Attempt(own.challenge, start.experiment, each).run(print).solved for each in works] == [False, True]
        assert not broken_claims(scene)


def test_a_name_chooses_the_samples_however_it_is_typed(copy):
    assert for_student(copy, "Zoë  Müller") == for_student(copy, unicodedata.normalize("NFD", " ZOË müller"))
    seeds = Counter(tuple(scene.setup.get("seed") for scene in for_student(copy, name).scenes) for name in NAMES)
    assert len(seeds) >= 26
    ada, bob = (samples.revealed(for_student(copy, name).scenes[1]).experiment for name in ("Ada", "Bob"))
    assert (ada.testing != bob.testing).any()


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("solution = { k = 13 }", "", "no solution"),
        ("train_error > 0.03", "about(test_error, 0.123)", "quoted figure"),
        ("test_error < 0.1", "k < 99", "solved from the start"),
    ],
)
def test_a_scene_that_cannot_vary_says_why(old, new, reason):
    assert reason in samples.SceneSamples(lesson_from(LESSON.replace(old, new), "").scenes[0]).why_common


def test_a_figure_counts_only_where_the_student_reads_it():
    text = LESSON.replace('"train_error == 0"]\n\n', '"about(test_error, 0.123)"]\n\n')
    assert not samples.SceneSamples(lesson_from(text, "").scenes[0]).why_common
    assert samples.SceneSamples(lesson_from(text.replace("Half", "12.3%"), "").scenes[0]).why_common


def test_each_student_is_marked_on_the_sample_of_their_name(source, copy, tmp_path):
    for name in NAMES[:6]:
        hand_in(tmp_path / name / "work.mlhandin", copy, name)
    hand_in(tmp_path / "copied.mlhandin", copy, "Ada", working_as="Bob")
    hand_in(tmp_path / "stripped.mlhandin", COMMON, "Cy")
    sheet = marked(source, tmp_path)
    assert totals(sheet) == dict.fromkeys(NAMES[:6], 4) | {"Ada": 2, "Cy": 2}
    assert "Challenge 1 is void. The points are not those" in sheet.entries[0].notes[0]
    solution = ReadSolution(sheet, sheet.entries[2], 0).run(print)
    assert solution.lesson.scenes[0].setup == for_student(copy, NAMES[0]).scenes[0].setup
    assert (solution.work.experiment.method.k, solution.choice) == (13, 3)


def test_an_easy_sample_is_not_for_the_student_to_take(source, copy, tmp_path):
    tried = samples.LessonSamples(OWN)
    easy = next(each for each in tried.candidates(0) if tried.scenes[0].is_solved(each, {}))
    every = replace(copy, scenes=(replace(copy.scenes[0], samples=tuple(tried.candidates(0))), *copy.scenes[1:]))
    names = (f"Name {number}" for number in range(999))
    name = next(name for name in names if for_student(every, name).scenes[0].setup["seed"] == easy["seed"])
    hand_in(tmp_path / "a.mlhandin", every, name, solutions=({}, None, None))
    assert marked(source, tmp_path, own_samples=True).entries[0].marks[1].void


def test_the_table_counts_marks_and_wrong_answers_and_keeps_names_as_text(source, tmp_path):
    folder = tmp_path / "in"
    answers = [("=1+1", 2), ("Ada", 2), ("ada ", 1), ("<b>Bob</b>", 3), ("Cy", 0)]
    for number, (name, choice) in enumerate(answers):
        hand_in(folder / f"{number}.mlhandin", COMMON, name, choice, (None, {"k": 7}, {"k": 3}))
    sheet = marked(source, folder)
    assert sheet.outcome(sheet.tasks[0]).endswith(
        "1 of 5 right, 1 gave no answer. Wrong: 2 chose “Half”; 1 chose “All”."
    )
    assert sheet.outcome(sheet.tasks[3]).endswith("0 of 5 solved, 5 did not try.")
    sheet.save(folder / "marks.csv")
    rows = {row["student"]: row for row in csv.DictReader((folder / "marks.csv").read_text("utf-8-sig").splitlines())}
    assert {name: row["total"] for name, row in rows.items()} == {
        "'=1+1": "1", "Ada": "1", "ada": "1", "<b>Bob</b>": "2", "Cy": "1"
    }  # fmt: skip
    assert (rows["Ada"]["answer 1"], rows["Ada"]["notes"]) == ("Half", "2 hand-ins have this name.")
    assert len(marked(source, folder).entries) == 5


def test_the_command_names_what_it_passes_over_and_marks_the_rest(source, tmp_path, capsys):
    folder = tmp_path / "in"
    endless = {"method": "mlp", "epochs": 2000, "batch": 1, "hidden": "64,64,64", "generator": "moons", "size": 5000}
    endless["held_out"] = 0
    hand_in(folder / "a-endless.mlhandin", COMMON, "Eve", solutions=(None, None, endless))
    good = hand_in(folder / "week 1" / "good.mlhandin.txt", COMMON, "Ada").read_text()
    keys = json.loads(good)
    contents = {
        "cut.mlhandin": (good[:500], "damaged"),
        "foreign.mlhandin": (json.dumps(keys | {"fingerprint": "0", "title": "Trees"}), "another lesson, “Trees”"),
        "short.mlhandin": (json.dumps(keys | {"scenes": []}), "damaged"),
        "option.mlhandin": (json.dumps(keys | {"scenes": [{"choice": 9}, {}, {}]}), "no such option"),
        "work.mlhandin": (json.dumps(keys | {"scenes": [{"work": "{}"}, {}, {}]}), "damaged"),
        "essay.pdf": ("%PDF", "another kind of file"),
        "huge.mlhandin": ("", "50 MB"),
    }
    for name, (content, _) in contents.items():
        (folder / name).write_text(content)
    os.truncate(folder / "huge.mlhandin", 51_000_000)
    reasons = {name: reason for name, (_, reason) in contents.items()} | {"a-endless.mlhandin": "still being fitted"}
    if hasattr(os, "mkfifo"):
        os.mkfifo(folder / "pipe.mlhandin")
        reasons["pipe.mlhandin"] = "not a plain file"
    assert main(["mark", str(source), str(folder), "-o", str(tmp_path / "marks.csv"), "--seconds", "1.5"]) == 0
    first, *rest = csv.DictReader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines())
    assert (first["student"], first["total"]) == ("Ada", "4")
    assert {row["file"]: reasons[row["file"]] in row["notes"] and not row["total"] for row in rest} == dict.fromkeys(
        reasons, True
    )
    assert capsys.readouterr().out.count("Passed over ") == len(reasons)


def test_no_input_is_overwritten_and_the_copy_marks_nothing(source, exported, tmp_path, capsys):
    renamed = hand_in(tmp_path / "ada.csv", COMMON, "Ada")
    other = source.with_name("other.mllesson")
    other.write_text(LESSON)
    before = renamed.read_bytes()
    for words, reason in [
        (["homework", source, "-o", source], "would be lost"),
        (["homework", source, "-o", other], "would be lost"),
        (["mark", source, tmp_path, "-o", renamed], "would be lost"),
        (["mark", exported[0], tmp_path], "Use your own copy"),
        (["mark", "no-such-id", tmp_path], "mllab lessons"),
        ([tmp_path / "a.mlhandin"], "Mark hand-ins"),
    ]:
        assert main(list(map(str, words))) == 2
        assert reason in capsys.readouterr().err
    assert (source.read_text(), other.read_text(), renamed.read_bytes()) == (LESSON, LESSON, before)
    with pytest.raises(InputError, match="not a folder"):
        marked(source, renamed)


def test_an_answer_follows_its_option_when_the_lecturer_reorders_them(tmp_path):
    question = OWN.scenes[0].question
    first, _, right = question.options
    reordered = LESSON.replace(f'"{first}"', '"?"').replace(f'"{right}"', f'"{first}"').replace('"?"', f'"{right}"')
    (source := tmp_path / "own.mllesson").write_text(reordered.replace("answer = 3", "answer = 1"))
    for name, choice in (("Right", 3), ("Wrong", 1)):
        hand_in(tmp_path / "in" / f"{name}.mlhandin", COMMON, name, choice, solutions=(None,) * 3)
    assert totals(marked(source, tmp_path / "in")) == {"Right": 1, "Wrong": 0}
