"""The real window, on a test stand."""

from time import perf_counter

import numpy as np
from mllab.ui.app import open_window
from mllab.ui.examples import example
from PySide6.QtCore import QEventLoop, Qt, QTimer

import mllab

from .painting import Paints

app, window = open_window()
lab, paints = window.lab, Paints(window)


def run_for(seconds, tick=None):
    """Calls `tick` every 16 ms. Returns the longest wait for a turn of the event loop, in ms."""
    loop, turns = QEventLoop(), [perf_counter()]
    timers = [QTimer(interval=interval, timerType=Qt.TimerType.PreciseTimer) for interval in (16, 2)]
    for timer, call in zip(timers, (tick or (lambda: None), lambda: turns.append(perf_counter())), strict=True):
        timer.timeout.connect(call)
        timer.start()
    end = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
    end.timeout.connect(loop.quit)
    end.start(round(1000 * seconds))
    loop.exec()
    for timer in timers:
        timer.stop()
    return 1000 * np.diff(turns).max(initial=0)


def settle():
    run_for(0.05)
    while not lab.settled:
        run_for(0.02)


def warm_up():
    """Compiling is in the launch figures, not in these."""
    for kind in mllab.methods():
        points = example(kind.tasks[0]).points
        kind().fit(points.X, points.y)
    run_for(6)
