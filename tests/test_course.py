"""The course teaches every method, explains each term before it uses it, and relies on no lucky sample."""

import pytest

import mllab
from mllab.lessons.course import lessons
from mllab.lessons.fresh import broken_claims, is_conclusion, on_fresh_sample
from mllab.lessons.glossary import Glossary, spellings_of
from mllab.lessons.lesson import LESSON_SUFFIX, LESSONS, Question, Scene
from mllab.lessons.markup import texts_of

SCENES = {f"{lesson.id}-{place}": scene for lesson in lessons() for place, scene in enumerate(lesson.scenes, 1)}
FRESH_SEEDS = range(101, 111)


def failures_on_fresh_samples(scene):
    """Nine samples that hold settle the matter, as do two that fail."""
    failures = {}
    for count, seed in enumerate(FRESH_SEEDS, 1):
        if faults := broken_claims(on_fresh_sample(scene, seed), only_conclusions=True):
            failures[seed] = faults
        if len(failures) == 2 or count - len(failures) == 9:
            break
    return failures


@pytest.mark.parametrize("name", [name for name, scene in SCENES.items() if on_fresh_sample(scene, 0)])
def test_a_conclusion_holds_on_nine_of_ten_fresh_samples(name):
    scene = SCENES[name]
    if scene.question:
        assert any(map(is_conclusion, scene.question.claims)), "the answer must be more than a figure of this sample"
    failures = failures_on_fresh_samples(scene)
    assert len(failures) <= 1, failures


def test_a_lucky_sample_is_found_out():
    setup = {"method": "knn", "generator": "moons", "size": 60, "noise": 0.5}
    lucky = Question(ask="?", then={"k": 5}, claims=("test_error(k=7) > test_error",))
    assert len(failures_on_fresh_samples(Scene(title="Luck", setup=setup, question=lucky))) == 2


def test_every_lesson_has_its_place_in_a_chapter():
    assert sorted(lesson.id for lesson in lessons()) == sorted(path.stem for path in LESSONS.glob("*" + LESSON_SUFFIX))


def test_every_method_is_taught():
    changes = [each for scene in SCENES.values() for each in (scene.setup, scene.question and scene.question.then)]
    assert {kind.id for kind in mllab.methods()} - {each.get("method") for each in changes if each} == set()


@pytest.mark.parametrize("place", range(len(lessons())), ids=[lesson.id for lesson in lessons()])
def test_no_term_is_used_before_a_lesson_explains_it(place):
    course = lessons()
    whole = Glossary({term: lesson.id for lesson in reversed(course) for term in spellings_of(lesson.glossary)})
    known = {term for lesson in course[: place + 1] for term in spellings_of(lesson.glossary)}
    words = " \n ".join(text for scene in course[place].scenes for text in (scene.title, *texts_of(scene)))
    used = {term for _, term in whole.found_in(words)}
    assert {term: whole.meanings[term] for term in used - known} == {}
