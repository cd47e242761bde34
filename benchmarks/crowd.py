"""Draw on, pan and zoom 100,000 points in the real window."""

from itertools import cycle

import numpy as np
from PySide6.QtCore import QEvent

import mllab

from .cases import experiment_with, name_of
from .report import row, start_table
from .stand import circling, highest_point, lab, paints, run_for, send, settle, show, warm_up, window

SIZE = 100_000
SECONDS = 1


def frames(tick):
    """A frame counts if it is painted after the gesture's latest step."""
    seen = []
    stall = run_for(SECONDS, lambda: (seen.append(paints.repaints), tick()))
    return (len(set(seen)) - 1) / SECONDS, stall


def stroke(tool, start):
    lab.tools.choose(tool)
    path = circling(start)
    send(QEvent.Type.MouseButtonPress, start)
    result = frames(lambda: send(QEvent.Type.MouseMove, next(path)))
    send(QEvent.Type.MouseButtonRelease, start)
    return result


def zoom():
    factors = cycle([0.97] * 15 + [1 / 0.97] * 15)
    return frames(lambda: lab.canvas.zoom(next(factors)))


GESTURES = {
    "Pan": lambda: stroke("move", np.add(lab.canvas.area().topLeft().toTuple(), 5)),
    "Zoom": zoom,
    "Spray": lambda: stroke("spray", highest_point()),
}

warm_up()
start_table(f"{SIZE:,} points", "Method", "Frames a second", "Longest stall, ms")
for method in (mllab.method("linear"), mllab.method("tree"), mllab.method("kmeans")):
    show(experiment_with(method, SIZE))
    for name, gesture in GESTURES.items():
        row(name, name_of(method), *gesture())
        settle()
window.close_without_asking()
