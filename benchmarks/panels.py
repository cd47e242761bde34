"""Measure the CPU time of every panel of every method, and of every study, at the usual size and at ten times it."""

from collections import defaultdict, deque
from dataclasses import replace
from functools import partial
from operator import itemgetter

import numpy as np
from mllab.ui.document.examples import example

from mllab.base.errors import InputError
from mllab.evaluation.run import Run
from mllab.scene.context import Memo, RenderContext
from mllab.scene.messages import ViewState
from mllab.scene.panels.chooser import offered_panels
from mllab.scene.plane import home_window
from mllab.scene.studies.service import STUDIES, StudyRequest, StudyService

from .cases import chosen_methods, experiment_with, name_of
from .report import once, row, start_table

SIZES = 300, 3000
SLOW = 20
LARGE = itemgetter(-1)


def panel_times(method, size):
    experiment = experiment_with(method, size)
    try:
        run = Run(experiment)
    except InputError:
        return {}  # The method takes fewer points.
    context = RenderContext(experiment, ViewState(home_window(experiment)), run, Memo(), run.model_at_step())
    return {title: once(partial(panel, context))[1] for title, panel in offered_panels(context).items()}


def panels():
    times = defaultdict(list)
    for method in chosen_methods():
        usual, large = (panel_times(method, size) for size in SIZES)
        for title in usual.keys() & large.keys():
            times[title].append((name_of(method), usual[title], large[title]))
    start_table("Panel", "Slowest with", *(f"{size:,} points, ms" for size in SIZES))
    slowest = [(title, *max(each, key=LARGE)) for title, each in times.items()]
    for found in sorted(slowest, key=LARGE, reverse=True):
        if LARGE(found) >= SLOW:
            row(*found)
    quick = [found[-2:] for found in slowest if LARGE(found) < SLOW]
    row(f"the other {len(quick)}, at most", "", *np.max(quick, axis=0))


def study_time(name, size):
    experiment = example(STUDIES[name].tasks[0])
    experiment = experiment.generated(replace(experiment.recipe, size=size))
    request = StudyRequest(experiment, ViewState(home_window(experiment)), name)
    (report,), time = once(partial(deque, StudyService().serve(request), maxlen=1))
    return "refuses these points" if report.notice else time


def studies():
    start_table("Study of the opening example", *(f"{size:,} points, ms" for size in SIZES))
    for name in (name for name, study in STUDIES.items() if not study.on_demand):
        row(name, *(study_time(name, size) for size in SIZES))


panels()
studies()
