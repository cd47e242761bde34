"""The editor's checks name each fault of a scene, and find none in a sound one."""

from dataclasses import replace

import pytest

from mllab.lessons.checking import checks_of, gaps_in
from mllab.lessons.lesson import Challenge, Question, Scene

# The goal holds before the reveal, but not after it, which is when the challenge begins.
SOUND = Scene(
    title="S",
    text=r"It costs $5, and $\frac{1}{k}$ of it is $$\{x\}.$$",
    setup={"method": "knn", "generator": "moons", "size": 40, "k": 9},
    controls=("k",),
    claims=("k = 9",),
    question=Question(ask="?", options=("a", "b"), answer=1, then={"k": 1}, claims=("training error = 0%",)),
    challenge=Challenge(ask="!", goal=("k above 3",), solution={"k": 5}),
)


def faults(scene):
    findings = [*gaps_in(scene), *(finding for job in checks_of(scene) for finding in job.run(print))]
    return [(finding.part, finding.words) for finding in findings if finding.is_fault]


def test_a_sound_scene_has_no_fault():
    assert faults(SOUND) == []


@pytest.mark.parametrize(
    ("part", "keys", "words"),
    [
        ("Scene", {"title": " "}, "needs a title"),
        ("Scene", {"claims": ("k = 1",)}, "fails: k is 9"),
        ("Scene", {"controls": ("degree",)}, "control “degree”"),
        ("Scene", {"setup": {}}, "needs a start"),
        ("Scene", {"setup": {"generator": "moons"}}, "cannot be set up. One of"),
        ("Scene", {"text": r"$\frac{1}{2$"}, "brace"),
        ("Scene", {"text": r"$ \alpha $"}, "outside a formula"),
        ("Question", {"explanation": r"$\alhpa$"}, r"unknown command \alhpa"),
        ("Question", {"options": ("a",)}, "two choices"),
        ("Question", {"then": {"C": 1}}, "reveal does not suit"),
        ("Question", {"claims": ("train error > 0",)}, "fails: train error is 0.0%"),
        ("Challenge", {"hint": "$x^$"}, "cannot be typeset"),
        ("Challenge", {"goal": ()}, "needs a goal"),
        ("Challenge", {"goal": ("k < 7",)}, "met already"),
        ("Challenge", {"goal": ("test error",)}, "lacks a comparison"),
        ("Challenge", {"goal": ("test_error < 17",)}, "never reach 17"),
        ("Challenge", {"solution": {"k": 3}}, "does not solve"),
        ("Challenge", {"solution": {"k": 5, "size": 50}}, "changes the points"),
    ],
)
def test_a_fault_is_named_in_its_part(part, keys, words):
    name = part.lower()
    ((found_in, found),) = faults(
        replace(SOUND, **(keys if part == "Scene" else {name: replace(getattr(SOUND, name), **keys)}))
    )
    assert found_in == part
    assert words in found


def test_a_goal_may_name_a_setting_that_only_the_solution_brings():
    challenge = Challenge(ask="!", goal=("depth = 2",), free=("method",), solution={"method": "tree", "max_depth": 2})
    assert faults(replace(SOUND, challenge=challenge)) == []


def test_other_words_need_no_new_check():
    reworded = replace(SOUND, title="T", challenge=replace(SOUND.challenge, ask="Go.", hint="Up."))
    assert checks_of(reworded) == checks_of(SOUND)
