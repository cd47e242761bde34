"""Finding the best model, with a live leaderboard."""

from dataclasses import replace
from functools import partial

import numpy as np

from mllab.base.tasks import CLUSTER, DENSITY, SUPERVISED
from mllab.base.words import counted
from mllab.evaluation.automl.halving import FINAL_RUNG, Candidate, leaderboards
from mllab.figures.figure import Listing, nothing_to_show
from mllab.scene.handles import MethodHandle
from mllab.scene.studies.study import (
    FOLDS_MENU,
    Menu,
    Progress,
    Study,
    StudyContext,
    StudyResult,
    TitledFigure,
    thumbnail,
)

_ROWS = 40
_BUDGETS = {"5": "5 s", "2": "2 s", "15": "15 s", "60": "1 min"}


def _draw_result(context: StudyContext, finished: bool, candidates: list[Candidate]) -> StudyResult:
    shown = candidates[:_ROWS]
    measure = candidates[0].trial.measure
    assert measure
    rows = [(measure.text(each.trial.validation_error), f"{each.points:,}", each.method.summary()) for each in shown]
    finalists = sum(each.rung == FINAL_RUNG for each in candidates)
    caption = f"{counted(len(candidates), 'candidate')}, {finalists} in the final"
    board = Listing(
        ("Validation" if context.validator.points.supervised else measure.short, "Points", "Candidate"),
        rows,
        caption,
        handle=MethodHandle([each.method for each in shown]),
        hint="Click one to take it",
    )
    picture = nothing_to_show("The test points wait for the winner.")
    if finished:
        # The winner's validation error is flattered by its having been chosen; the test error is not.
        winner = context.fitted(candidates[0].method)
        tested = context.validator.error(winner, context.validator.testing)
        verdict = (
            "No points are held out to test it" if np.isnan(tested) else f"Test {measure.short} {measure.text(tested)}"
        )
        picture = replace(thumbnail(context.experiment, winner, ""), caption=verdict)
    return StudyResult([TitledFigure("Leaderboard", board, 5), TitledFigure("The winner", picture)])


def _search(context: StudyContext) -> Progress:
    candidates: list[Candidate] = []
    for spent, candidates in leaderboards(context.validator, float(context.choices["budget"])):
        yield min(spent, 0.99), partial(_draw_result, context, False, candidates)
    yield 1.0, partial(_draw_result, context, True, candidates)


SEARCH = Study(
    "Find the best model",
    _search,
    lambda experiment: [Menu("budget", "Within", _BUDGETS), FOLDS_MENU],
    on_demand=True,
    tasks=(*SUPERVISED, CLUSTER, DENSITY),
)
