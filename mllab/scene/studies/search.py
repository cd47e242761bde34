"""Finding the best model, with a live leaderboard."""

from dataclasses import replace
from functools import partial

import numpy as np

from mllab.automl.halving import FINAL_RUNG, Entry, leaderboards
from mllab.contract.figures import Listing, nothing_to_show
from mllab.contract.method import CLUSTER, DENSITY, SUPERVISED
from mllab.scene.handles import MethodHandle
from mllab.scene.studies.study import FOLDS_MENU, Exhibit, Menu, Progress, Setting, Sheet, Study, thumbnail
from mllab.words import counted

_ROWS = 40
_BUDGETS = {"5": "5 s", "2": "2 s", "15": "15 s", "60": "1 min"}


def _sheet(setting: Setting, finished: bool, entries: list[Entry]) -> Sheet:
    shown, measure = entries[:_ROWS], entries[0].trial.measure
    assert measure
    rows = [(measure.text(each.trial.validation_error), f"{each.points:,}", each.method.summary()) for each in shown]
    finalists = sum(each.rung == FINAL_RUNG for each in entries)
    caption = f"{counted(len(entries), 'candidate')}, {finalists} in the final. Click one to take it"
    board = Listing(
        ("Validation" if setting.bench.points.supervised else measure.short, "Points", "Candidate"),
        rows,
        caption,
        handle=MethodHandle([each.method for each in shown]),
    )
    picture = nothing_to_show("The test points wait for the winner.")
    if finished:
        # The winner's validation error is flattered by its having been chosen; the test error is not.
        winner = setting.fitted(entries[0].method)
        tested = setting.bench.error(winner, setting.bench.testing)
        verdict = (
            "No points are held out to test it" if np.isnan(tested) else f"Test {measure.short} {measure.text(tested)}"
        )
        picture = replace(thumbnail(setting.experiment, winner, ""), caption=verdict)
    return Sheet([Exhibit("Leaderboard", board, 5), Exhibit("The winner", picture)])


def _search(setting: Setting) -> Progress:
    entries: list[Entry] = []
    for spent, entries in leaderboards(setting.bench, float(setting.choices["budget"])):
        yield min(spent, 0.99), partial(_sheet, setting, False, entries)
    yield 1.0, partial(_sheet, setting, True, entries)


SEARCH = Study(
    "Find the best model",
    _search,
    lambda experiment: [Menu("budget", "Within", _BUDGETS), FOLDS_MENU],
    on_demand=True,
    tasks=(*SUPERVISED, CLUSTER, DENSITY),
)
