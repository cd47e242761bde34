"""Mouse event to painted picture while a point is dragged, and frames a second while the timeline plays."""

from dataclasses import replace
from time import perf_counter

import numpy as np
from mllab.ui.app import open_window
from PySide6.QtCore import QEvent, QEventLoop, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent

import mllab
from mllab.data.generators import Recipe

from .painting import Paints
from .report import chosen, row, start_table

LEFT, SECONDS = Qt.MouseButton.LeftButton, 2.5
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


def send(kind, pixel):
    point, button = QPointF(*pixel), Qt.MouseButton.NoButton if kind == QEvent.Type.MouseMove else LEFT
    app.sendEvent(
        lab.easel.canvases[0].viewport(), QMouseEvent(kind, point, point, button, LEFT, Qt.KeyboardModifier.NoModifier)
    )


def drag():
    """The mouse moves on whether or not the picture keeps up. Each event waits for the first picture that has it."""
    experiment, events = window.document.experiment, []
    places = experiment.points.places[experiment.training]
    start = lab.easel.canvases[0].to_pixels(places[places[:, 1].argmax()])

    def move():
        angle = (len(events) + 1) / 20
        events.append((lab.worker.asked + 1, perf_counter()))
        send(QEvent.Type.MouseMove, start + 60 * np.array([np.sin(angle), 1 - np.cos(angle)]))

    send(QEvent.Type.MouseButtonPress, start)
    settle()
    paints.log.clear()
    stall = run_for(SECONDS, move)
    frames = len(paints.log) / SECONDS
    send(QEvent.Type.MouseButtonRelease, start)
    settle()
    waits = [next(ended for shown, ended in paints.log if shown >= number) - sent for number, sent in events]
    return 1000 * np.median(waits), 1000 * np.quantile(waits, 0.95), frames, stall


def play():
    """From the middle of the run, a step for every frame."""
    last = lab.canvas.picture.last_step
    if not last:
        return ""
    steps = iter(np.resize(np.arange(last // 2, last + 1), 1000).tolist())
    paints.log.clear()
    run_for(1, lambda: window.document.set_step(next(steps)))
    frames = len(paints.log)
    window.document.set_step(None)
    return frames


def main():
    ids, sizes = chosen()
    example = window.document.experiment
    # Compiling is in the launch figures, not in these.
    for kind in mllab.methods():
        kind().fit(example.points.X, example.points.y)
    run_for(4)
    start_table(
        "Method",
        "Points",
        "Drag: median, ms",
        "95th percentile, ms",
        "Frames a second",
        "Longest stall, ms",
        "Play: frames a second",
    )
    methods = {f"`{id}`": mllab.method(id) for id in ids}
    if example.method.id in ids:
        methods["the opening example"] = example.method
    for size in sizes:
        for name, method in methods.items():
            recipe = Recipe(generator="moons", size=size, noise=0.45, seed=7)
            window.document.start_over(replace(example.generated(recipe), method=method), name)
            settle()
            row(name, size, *drag(), play())
        window.document.set_method(example.method, "")
        for mode in ("Study", "Compare"):
            window.modes[mode].click()
            settle()
            row(f"the example, under {mode}", size, *drag(), "")
        window.modes["Lab"].click()
    window.close_without_asking()


main()
