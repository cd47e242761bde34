"""The test stand opens the real window and works it."""

from itertools import count, cycle
from time import perf_counter

import numpy as np
from mllab.ui.shell.app import open_window
from PySide6.QtCore import QEvent, QEventLoop, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent

from .painting import Paints

LEFT = Qt.MouseButton.LeftButton
app, window = open_window()
lab = window.lab
paints = Paints(window)


def run_for(seconds, tick=None):
    """Call `tick` every 16 ms, and return the longest wait for a turn of the event loop, in ms."""
    loop = QEventLoop()
    turns = [perf_counter()]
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


def settle(patience=np.inf):
    """Tell whether all is final within so many seconds."""
    end = perf_counter() + patience
    run_for(0.02)
    while not lab.settled and perf_counter() < end:
        run_for(0.01)
    return lab.settled


def show(experiment, patience=np.inf):
    window.document.start_over(experiment, "Measure")
    settle(patience)


def warm_up():
    """The worker loads its compiled loops while it is idle."""
    settle()
    run_for(3)


def send(kind, pixel, plot=None):
    """Send a mouse event to a plot, which is the canvas unless another is given."""
    point = QPointF(*pixel)
    button = Qt.MouseButton.NoButton if kind == QEvent.Type.MouseMove else LEFT
    event = QMouseEvent(kind, point, point, button, LEFT, Qt.KeyboardModifier.NoModifier)
    app.sendEvent((plot or lab.pane.canvases[0]).viewport(), event)


def circling(start):
    """Give the places of a mouse that never rests."""
    return (start + 60 * np.array([np.sin(turn / 20), 1 - np.cos(turn / 20)]) for turn in count(1))


def highest_point():
    """Find the pixel of a training point that is easy to take hold of."""
    experiment = window.document.experiment
    places = experiment.points.places[experiment.training]
    return lab.pane.canvases[0].to_pixels(places[places[:, 1].argmax()])


def play(seconds):
    """Play the second half of the run again and again, a step for every frame, and return the frames a second."""
    last = lab.canvas.picture.last_step
    steps = cycle(range(last // 2, last + 1))
    paints.log.clear()
    run_for(seconds, lambda: window.document.set_step(next(steps)))
    frames = round(len(paints.log) / seconds)
    window.document.set_step(None)
    return frames
