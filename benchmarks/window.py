"""Mouse event to painted picture while a point is dragged, and frames a second while the timeline plays."""

from dataclasses import replace
from time import perf_counter

import numpy as np
from mllab.ui.examples import example as example_of
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent

import mllab
from mllab.data.generators import Recipe
from mllab.experiment import Experiment

from .report import chosen, row, start_table
from .stand import app, lab, paints, run_for, settle, warm_up, window

LEFT, SECONDS = Qt.MouseButton.LeftButton, 2.5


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
    warm_up()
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
            recipe = recipe if method.task == recipe.task else replace(example_of(method.task).recipe, size=size)
            window.document.start_over(Experiment(recipe.points(), method, recipe=recipe), name)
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
