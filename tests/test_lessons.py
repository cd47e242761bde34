"""Every bundled lesson is run, scene by scene."""

import re

import numpy as np
import pytest
from mllab.ui.lessons.scene_controls import parameters_for

from mllab.files.figures import render_context_of
from mllab.lessons.changes import changed
from mllab.lessons.conditions import ConditionEvaluator
from mllab.lessons.lesson import lessons
from mllab.lessons.staging import FORMULA, Attempt, SetUp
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
    assert set(staged.formulas) == set(FORMULA.findall(scene.text + (question.explanation if question else "")))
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
def test_a_lesson_is_whole_and_declares_its_percentages(lesson):
    assert lesson.summary
    assert set(lesson.schools) <= set(SCHOOLS)
    assert lesson.is_card or any(scene.question for scene in lesson.scenes)
    assert lesson.is_card or any(scene.challenge for scene in lesson.scenes)
    for scene in lesson.scenes:
        question, challenge = scene.question, scene.challenge
        texts, declared = [scene.text], [scene.claims, scene.setup]
        if question:
            texts += [question.ask, question.explanation, *question.options[question.answer - 1 : question.answer]]
            declared += [question.claims, question.then]
        if challenge:
            texts += [challenge.ask, challenge.hint, challenge.praise]
            declared += [challenge.goal, challenge.solution]
        figures = [float(figure) for figure in re.findall(r"\d+\.?\d*", str(declared))]
        for percentage in re.findall(r"(\d+\.?\d*)%", " ".join(texts)):
            assert np.isclose(float(percentage) / 100, figures).any(), f"{percentage}% in '{scene.title}'"
