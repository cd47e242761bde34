"""Finding the best model, with a live leaderboard."""

from dataclasses import replace
from functools import partial

import numpy as np

from mllab.base.tasks import CLUSTER, DENSITY, SUPERVISED
from mllab.base.words import counted
from mllab.evaluation.automl.halving import FINAL_RUNG, Entry, leaderboards
from mllab.figures.figure import Listing, nothing_to_show
from mllab.scene.handles import MethodHandle
from mllab.scene.studies.study import FOLDS_MENU, Menu, Progress, Setting, Study, StudyResult, TitledFigure, thumbnail

_ROWS = 40
_BUDGETS = {"5": "5 s", "2": "2 s", "15": "15 s", "60": "1 min"}


def _sheet(setting: Setting, finished: bool, entries: list[Entry]) -> StudyResult:
    shown, measure = entries[:_ROWS], entries[0].trial.measure
    assert measure
    rows = [(measure.text(each.trial.validation_error), f"{each.points:,}", each.method.summary()) for each in shown]
    finalists = sum(each.rung == FINAL_RUNG for each in entries)
    caption = f"{counted(len(entries), 'candidate')}, {finalists} in the final. Click one to take it"
    board = Listing(
        ("Validation" if setting.validator.points.supervised else measure.short, "Points", "Candidate"),
        rows,
        caption,
        handle=MethodHandle([each.method for each in shown]),
    )
    picture = nothing_to_show("The test points wait for the winner.")
    if finished:
        # The winner's validation error is flattered by its having been chosen; the test error is not.
        winner = setting.fitted(entries[0].method)
        tested = setting.validator.error(winner, setting.validator.testing)
        verdict = (
            "No points are held out to test it" if np.isnan(tested) else f"Test {measure.short} {measure.text(tested)}"
        )
        picture = replace(thumbnail(setting.experiment, winner, ""), caption=verdict)
    return StudyResult([TitledFigure("Leaderboard", board, 5), TitledFigure("The winner", picture)])


def _search(setting: Setting) -> Progress:
    entries: list[Entry] = []
    for spent, entries in leaderboards(setting.validator, float(setting.choices["budget"])):
        yield min(spent, 0.99), partial(_sheet, setting, False, entries)
    yield 1.0, partial(_sheet, setting, True, entries)


SEARCH = Study(
    "Find the best model",
    _search,
    lambda experiment: [Menu("budget", "Within", _BUDGETS), FOLDS_MENU],
    on_demand=True,
    tasks=(*SUPERVISED, CLUSTER, DENSITY),
)
