"""Turn each 3-D view with the mouse, from the event to the end of the repaint."""

from dataclasses import replace
from itertools import product
from time import perf_counter

import numpy as np
from PySide6.QtCore import QEvent

import mllab
from mllab.files.workspace import Arrangement, Workspace

from .cases import experiment_with, name_of
from .report import row, start_table
from .stand import app, lab, paints, run_for, send, settle, warm_up, window

SIZES = 300, 3000
MOVES = 150
PIXELS_A_MOVE = 6
"""The moves add up to one full turn."""
CASES = (
    ("Lift", mllab.method("svm"), False),
    ("Score surface", mllab.method("svm"), False),
    ("Loss surface", mllab.method("linear", optimiser="gd"), True),
)


def turn(view):
    """Give the time of each move, in ms."""
    start = np.array(view.area().center().toTuple())
    send(QEvent.Type.MouseButtonPress, start, view)
    times = []
    for move in range(1, MOVES + 1):
        repaints = paints.repaints
        began = perf_counter()
        send(QEvent.Type.MouseMove, np.add(start, (PIXELS_A_MOVE * move, 0)), view)
        while paints.repaints == repaints:
            app.processEvents()
        times.append(1000 * (perf_counter() - began))
    send(QEvent.Type.MouseButtonRelease, start, view)
    return times


warm_up()
start_table("View", "Method", "Points", "Pixels", "A frame: median, ms", "95th percentile, ms")
for (title, method, racing), size in product(CASES, SIZES):
    experiment = replace(experiment_with(method, size), racing=racing)
    window.files.take(Workspace(experiment, arrangement=Arrangement(panels=(title, "", ""), layout="beside")))
    run_for(0.5)
    settle()
    panel = lab.panels[0]
    assert panel.shown_title == title
    view = panel.figure_view
    times = turn(view)
    row(
        title,
        name_of(method),
        f"{size:,}",
        f"{view.width()}×{view.height()}",
        np.median(times),
        np.quantile(times, 0.95),
    )
window.close_without_asking()
