"""A draft is written to its file, and what was not edited there stays."""

from dataclasses import replace

import pytest

import mllab
from mllab.lessons.lesson import LESSONS, Challenge, Question, Scene, lesson_from, read_lesson
from mllab.lessons.writing import SaveDraft, draft_from, text_of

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


DRAFT = draft_from(BY_HAND, "a.mllesson")


def written(draft):
    text = text_of(draft)
    assert lesson_from(text, "a.mllesson") == replace(draft.lesson, version=3)
    return text


@pytest.mark.parametrize("place", [0, 1, 2])
def test_an_added_scene_leaves_every_line_and_each_comment_above_its_scene(place):
    expected = list(DRAFT.lesson.scenes)
    expected.insert(place, NEW)
    text = written(DRAFT.inserted(place, NEW))
    lesson, lines = lesson_from(text, ""), iter(text.splitlines())
    assert (list(lesson.scenes), lesson.scenes[lesson.cover - 1].title) == (expected, "Two")
    assert all(line in lines for line in BY_HAND.splitlines() if line and not line.startswith("cover"))
    assert all(f'# About {name.lower()}.\n[[scenes]]\ntitle = "{name}"' in text for name in ("One", "Two"))


@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize("whole", [False, True])
def test_a_replaced_scene_keeps_the_comments(place, whole):
    scene = NEW if whole else replace(DRAFT.lesson.scenes[place], setup={}, saved="{}")
    text = written(DRAFT.with_scene(place, scene))
    assert [text.count(comment) for comment in COMMENTS] == [1] * 10
    assert "# About two.\n[[scenes]]" in text


def test_an_edit_leaves_each_comment_in_its_line():
    scene = DRAFT.lesson.scenes[0]
    scene = replace(scene, title="First", setup={**scene.setup, "method": "svm"})
    text = written(DRAFT.with_scene(0, scene).with_keys(title="Ours", glossary={"⟨w, x⟩": "It's $w^Tx$."}))
    assert all(line in text for line in ("'Ours'  # short", "'svm'  # for now", 'best.\ngenerator = "moons"'))


def test_comments_and_the_cover_move_with_their_scene_and_go_with_it():
    moved = DRAFT.moved(1, 0)
    text = written(moved)
    assert (moved.lesson.cover, [text.count(comment) for comment in COMMENTS]) == (1, [1] * 10)
    assert text.index('# About two.\n[[scenes]]\ntitle = "Two"') < text.index("# About one.")
    assert ["# About one." in written(DRAFT.without(place)) for place in (0, 1)] == [False, True]
    assert DRAFT.without(0).without(0).lesson.scenes == (Scene(title=""),)


def test_a_glossary_after_the_scenes_and_a_header_in_a_text_stay_where_they_belong():
    text = BY_HAND.replace("A # that", "[[scenes]]\nA # that") + '\n\n[glossary]\nk = "Voters."  # plain\n'
    draft = draft_from(text, "")
    assert "# plain" in written(draft.without(1))
    assert '"Voters."  # plain' in written(draft.with_keys(summary="Short.", glossary={"k": "Voters.", "x": "A spot."}))


@pytest.mark.parametrize("place", [0, 1])
def test_scenes_that_are_listed_inline_take_another(place):
    draft = draft_from('title = "T"\nscenes = [\n  # kept\n  { title = "One" },\n]\n', "")
    assert "# kept" in written(draft.inserted(place, NEW))


def test_a_lesson_of_format_1_means_the_same_once_it_is_written_anew():
    setup = 'setup = { generator = "bow", method = "autoencoder", panels = ["Code", "", ""] }'
    assert "Code space" in written(draft_from(f'title = "T"\n[[scenes]]\ntitle = "S"\n{setup}', ""))


def test_every_scene_of_a_copied_lesson_can_be_given_another_experiment():
    original = draft_from((LESSONS / "knn-k.mllesson").read_text(), "")
    draft = original.copied()
    for place, scene in enumerate(draft.lesson.scenes):
        draft = draft.with_scene(place, replace(scene, setup={}, saved="{}"))
    assert written(draft).count("saved = ") == len(draft.lesson.scenes)
    assert len({original.lesson.id, draft.lesson.id, original.copied().lesson.id}) == 3


def test_nothing_is_written_over_a_file_that_changed_meanwhile_or_past_a_limit(tmp_path):
    (path := tmp_path / "a.mllesson").write_text(BY_HAND + " Really.")
    with pytest.raises(mllab.InputError, match="changed elsewhere"):
        SaveDraft(DRAFT.inserted(0, NEW), path, expected=BY_HAND).run(print)
    with pytest.raises(mllab.InputError, match="up to 5,000 characters"):
        DRAFT.inserted(0, replace(NEW, text="x" * 6000))
    assert path.read_text() == BY_HAND + " Really."
    SaveDraft(DRAFT.inserted(0, NEW), path, expected=path.read_text()).run(print)
    assert read_lesson(path).scenes[0] == NEW
