"""Every bundled lesson is run, scene by scene."""

import pytest
from mllab.ui.lessons.scene_controls import parameters_for
from percentages import claimed, stated

from mllab.files.figures import render_context_of
from mllab.lessons.attempt import Attempt
from mllab.lessons.changes import changed
from mllab.lessons.conditions import ConditionEvaluator
from mllab.lessons.course import lessons
from mllab.lessons.markup import formulas_of
from mllab.lessons.measures import Measurements
from mllab.lessons.staging import SetUp
from mllab.scene.panels.chooser import offered_panels
from mllab.scene.studies.service import STUDIES
from mllab.schools.registry import SCHOOLS

SCENES = {f"{lesson.id}-{place}": scene for lesson in lessons() for place, scene in enumerate(lesson.scenes, 1)}


def verdict(challenge, start, workspace):
    return Attempt(challenge, start.experiment, workspace).run(lambda share: None)


def check_claims(claims, workspace):
    examiner = ConditionEvaluator(workspace)
    for claim in claims:
        assert examiner.holds(claim), f"{claim}: {examiner.measured}"
    if wanted := set(workspace.arrangement.panels) - {""}:
        assert wanted <= set(offered_panels(render_context_of(workspace)))
    assert workspace.arrangement.study in ("", *STUDIES)


@pytest.mark.parametrize("name", SCENES)
def test_a_scene_keeps_its_word(name):
    scene = SCENES[name]
    question, challenge, staged = scene.question, scene.challenge, SetUp(scene).run(lambda share: None)
    assert set(staged.formulas) == set(formulas_of(scene))
    if (start := staged.workspace) is None:
        assert (scene.claims, scene.controls, challenge) == ((), (), None)
        return
    check_claims(scene.claims, start)
    states = [start]
    if question:
        assert question.claims, "the answer is a claim"
        assert question.hide or question.then or question.play, "a question needs a reveal"
        check_claims(question.claims, start := changed(start, question.then))
        states.append(start)
    if challenge:
        assert not verdict(challenge, start, start).solved
        solved = verdict(challenge, start, solution := changed(start, challenge.solution))
        assert solved.solved, solved.words
        states.append(solution)
    working = {name for state in states for name in parameters_for(scene.controls, state.experiment)}
    assert working == {control.partition("=")[0] for control in scene.controls}


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.id)
def test_a_lesson_is_whole(lesson):
    assert lesson.summary
    assert set(lesson.schools) <= set(SCHOOLS)
    assert lesson.is_card or any(scene.question for scene in lesson.scenes)
    assert lesson.is_card or any(scene.challenge for scene in lesson.scenes)
    assert not stated(lesson.title, lesson.summary), "only a scene has claims"


@pytest.mark.parametrize("name", [name for name, scene in SCENES.items() if stated(str(scene))])
def test_each_percentage_is_claimed_in_its_own_part_of_the_scene(name):
    scene = SCENES[name]
    question, challenge = scene.question, scene.challenge
    counts_errors = Measurements(changed(None, scene.setup)).result.measure.is_share
    before = latest = claimed(scene.claims, counts_errors)
    assert stated(scene.title, scene.text) <= before
    if question:
        latest = claimed(question.claims, counts_errors)
        assert stated(question.ask) <= before | latest
        assert stated(question.explanation, *question.options[question.answer - 1 : question.answer]) <= latest
    if challenge:
        goal = claimed(challenge.goal, counts_errors)
        assert stated(challenge.ask, challenge.hint, challenge.praise) <= latest | goal
        if asked := stated(challenge.ask):
            assert goal <= asked, "the goal that is checked is not the one that is asked for"


@pytest.mark.parametrize(
    ("claim", "agrees"),
    [
        ("test_error < 0.3", True),
        ("0.2 < true_error(k=3) <= 0.30", True),
        ("0.3 > least('Error', 'validation')", True),
        ("test_error > 0.3", False),
        ("not test_error < 0.3", False),
        ("about(test_error, 0.3)", False),
        ("weight(1) < 0.3", False),
        ("test_error(noise=0.3) < 0.5", False),
        ("test_error < train_error + 0.3", False),
        ("least('Weights', 'weight') < 0.3", False),
    ],
)
def test_only_a_like_claim_on_a_share_bears_out_a_percentage(claim, agrees):
    assert (claimed([claim], counts_errors=True) >= stated("It errs on under 30%.")) == agrees
    assert not claimed([claim], counts_errors=False)
