"""A scene goes into a lesson's file, and nothing else in the file changes."""

from dataclasses import replace

import pytest

import mllab
from mllab.lessons.lesson import LESSONS, Challenge, Question, Scene, read_lesson
from mllab.lessons.writing import PutScene

BY_HAND = """# For week 3.
title = "Mine"  # short
cover = 2

# About one.
[[scenes]]
title = "One"
text = '''
A # that is no comment.'''
question.ask = "Why?"  # ask slowly
question.options = ["a", "b"]
question.answer = 2

[scenes.setup]
# Seed 5 looks best.
generator = "moons"
method = "knn"  # for now

# About two.
[[scenes]]
title = "Two"
setup = { generator = "xor", method = "tree" }  # small

[scenes.challenge]
ask = "Go."
goal = [
    "k > 1",  # not too easy
]
# The end."""
COMMENTS = [line[line.index("# ") :] for line in BY_HAND.splitlines() if "# " in line and "no comment" not in line]
NEW = Scene(
    title='It\'s "new"',
    text="\n$$\\alpha$$ '''\n\t\x7f",
    saved='{"a": 1}',
    question=Question(ask="So?", hide=True, ghost=False, then={"k": 1}),
    challenge=Challenge(ask="Do.", goal=("k > 2",)),
)


def put(path, scene, place, replacing=False):
    lesson = read_lesson(path)
    at = None if place is None else (place, lesson.scenes[place])
    PutScene(path, lesson.title, scene, at=at, replacing=replacing).run(print)
    return path.read_text()


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a.mllesson").write_text(BY_HAND)
    return tmp_path / "a.mllesson"


@pytest.mark.parametrize("place", [0, 1, None])
def test_an_added_scene_leaves_every_line_and_each_comment_above_its_scene(path, place):
    expected = list(read_lesson(path).scenes)
    expected.insert(2 if place is None else place, NEW)
    text = put(path, NEW, place)
    lesson, lines = read_lesson(path), iter(text.splitlines())
    assert (list(lesson.scenes), lesson.scenes[lesson.cover - 1].title) == (expected, "Two")
    assert all(line in lines for line in BY_HAND.splitlines() if line and not line.startswith("cover"))
    assert all(f'# About {name.lower()}.\n[[scenes]]\ntitle = "{name}"' in text for name in ("One", "Two"))


@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize("whole", [False, True])
def test_a_replaced_scene_keeps_the_comments(path, place, whole):
    expected = list(read_lesson(path).scenes)
    expected[place] = NEW if whole else replace(expected[place], setup={}, saved="{}")
    text = put(path, expected[place], place, replacing=True)
    assert list(read_lesson(path).scenes) == expected
    assert [text.count(comment) for comment in COMMENTS] == [1] * 10
    assert "# About two.\n[[scenes]]" in text


@pytest.mark.parametrize(("place", "replacing"), [(0, False), (0, True), (None, False)])
def test_scenes_that_are_listed_inline_take_another(path, place, replacing):
    path.write_text('title = "T"\nscenes = [\n  # kept\n  { title = "One" },\n]\n')
    assert "# kept" in put(path, NEW, place, replacing)
    assert read_lesson(path).scenes[-1 if place is None else 0] == NEW


def test_every_scene_of_a_bundled_lesson_can_be_given_another_experiment(path):
    path.write_bytes((LESSONS / "knn-k.mllesson").read_bytes())
    expected = tuple(replace(scene, setup={}, saved="{}") for scene in read_lesson(path).scenes)
    for place, scene in enumerate(expected):
        put(path, scene, place, replacing=True)
    assert read_lesson(path).scenes == expected


def test_nothing_is_written_over_a_scene_that_changed_meanwhile_or_past_a_limit(path):
    with pytest.raises(mllab.InputError, match="changed elsewhere"):
        PutScene(path, "Mine", NEW, at=(0, Scene(title="Gone")), replacing=True).run(print)
    with pytest.raises(mllab.InputError, match=r"Could not save .* longer than"):
        put(path, replace(NEW, text="x" * 6000), None)
    assert path.read_text() == BY_HAND
