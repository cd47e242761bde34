"""Whatever a lesson's file holds, it gives a scene or a sentence, and runs no code."""

import json
import tomllib

import pytest
import tomlkit
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mllab.ui.cli import main
from support import ODD_VALUES, damaged, places_in, served

import mllab
from mllab.files.experiment_file import workspace_bytes, workspace_from
from mllab.lessons.attempt import Attempt
from mllab.lessons.changes import changed
from mllab.lessons.conditions import ConditionEvaluator
from mllab.lessons.course import lessons
from mllab.lessons.lesson import LESSONS, read_lesson
from mllab.lessons.staging import SetUp
from mllab.lessons.writing import lesson_toml

FULL = """
title = "T"
schools = ["analogism"]
[[scenes]]
title = "S"
text = "$$x$$"
controls = ["k"]
question = { ask = "?", options = ["a", "b"], answer = 1, then = { k = 1, step = 0, generator = "xor", data_seed = 1 } }
challenge = { ask = "!", goal = ["test_error < 0.1"], solution = { classic = "wine", columns = ["ash", "hue"] } }
[scenes.setup]
generator = "moons"
size = 30
method = "knn"
task = "classify"
seed = 1
held_out = 0.2
scale = "rank"
add = [[0, 1, "A"]]
move = [[1, 0.5, 0.5]]
relabel = [[2, ""]]
erase = [3]
compared = [{ k = 2 }]
threshold = ["B", 0.1]
panels = ["ROC", "", ""]
window = [0, 1, 0, 1]
probe = [0, 0]
picked = 1
truth = true
"""
SMALL = changed(None, {"generator": "moons", "size": 40, "method": "knn"})


@settings(
    derandomize=True, deadline=2000, max_examples=250, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    st.sampled_from(list(places_in(tomllib.loads(FULL)))),
    st.sampled_from([each for each in ODD_VALUES if each is not None]),
)
def test_any_damage_gives_a_sentence_or_a_working_scene(tmp_path, memory_cap, place, value):
    (path := tmp_path / "a.mllesson").write_text(tomlkit.dumps(damaged(tomllib.loads(FULL), place, value)))
    try:
        (scene,) = read_lesson(path).scenes
        workspace = SetUp(scene).run(print).workspace or SMALL
        assert served(workspace.experiment)
        workspace = changed(workspace, scene.question.then)
        assert (
            Attempt(scene.challenge, workspace.experiment, changed(workspace, scene.challenge.solution))
            .run(print)
            .words
        )
    except mllab.InputError:
        return


@pytest.mark.parametrize(
    "condition",
    [
        "__import__('os').remove('{}')",
        "open('{}', 'w')",
        "test_error.__class__",
        "[x for x in (1,)]",
        "9 ** 9 ** 9",
        "'a' * 10000000000",
        "test_error(method='{}')",
        "test_error(size=1000000)",
        "1 <",
        "-" * 4000 + "1",
    ],
)
def test_a_condition_is_never_run(condition, tmp_path):
    (witness := tmp_path / "witness.py").write_text("raise SystemExit")
    with pytest.raises(mllab.InputError):
        ConditionEvaluator(SMALL).holds(condition.format(witness))
    assert witness.read_text() == "raise SystemExit"


def test_conditions_mean_what_they_say():
    examiner = ConditionEvaluator(SMALL)
    error = mllab.run(mllab.method("knn", k=9), mllab.generate("moons", size=40)).train_error
    assert examiner.holds(f"train_error(k=9) == {error}")
    truths = [
        "about(0.144, 0.14)",
        "not about(0.146, 0.14)",
        "not about(0.144, 0.140)",
        "1 < k - 3 <= 4 / 2",
        "fails(k=99)",
    ]
    assert all(map(examiner.holds, truths))
    assert not any(map(examiner.holds, ["fails", "1 < k < 5", "method in ('svm', 'tree')", "points != 40"]))


def test_lessons_are_listed_and_survive_writing(tmp_path, capsys):
    assert main(["lessons", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)
    assert len({each["id"] for each in listed if not each["card"]}) == len(listed) == len(lessons()) >= 35
    (path := tmp_path / "a.mllesson").write_text(FULL)
    (scene,) = read_lesson(path).scenes
    path.write_text(lesson_toml(read_lesson(path)))
    assert read_lesson(path).scenes == (scene,)
    path.write_text("version = 4\n" + FULL)
    assert main([str(path)]) == main(["--lesson", "none"]) == 2
    assert "newer mllab" in capsys.readouterr().err
    assert all((LESSONS / f"{each.id}.png").exists() for each in lessons() if not each.is_card)


def test_a_scene_without_answers_can_be_saved_after_adding_points():
    scene = changed(None, {"method": "kmeans", "generator": "three_groups", "size": 20, "add": [[0, 0]]})
    assert len(scene.experiment.points) == 21
    assert workspace_from(workspace_bytes(scene), "scene").experiment == scene.experiment


@pytest.mark.parametrize(
    ("heading", "title"), [("", "Code space"), ("version = 1", "Code space"), ("version = 2", "Code")]
)
def test_format_1_keeps_the_autoencoders_picture_of_its_codes(tmp_path, heading, title):
    setup = 'setup = { generator = "bow", method = "autoencoder", panels = ["Code", "", ""] }'
    (tmp_path / "a.mllesson").write_text(f'{heading}\ntitle = "T"\n[[scenes]]\ntitle = "S"\n{setup}')
    assert read_lesson(tmp_path / "a.mllesson").scenes[0].setup["panels"] == [title, "", ""]
