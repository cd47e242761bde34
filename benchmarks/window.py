"""Time a drag from mouse event to painted picture, and count the frames a second while the timeline plays."""

from time import perf_counter

import numpy as np
from PySide6.QtCore import QEvent

from .cases import chosen_methods, experiment_with, name_of
from .report import chosen, row, start_table
from .stand import circling, highest_point, lab, paints, play, run_for, send, show, warm_up, window

DRAG_SECONDS = 0.7
PLAY_SECONDS = 0.5
PATIENCE = 0.3


def drag():
    """The mouse moves on whether or not the picture keeps up. Each event waits for the first picture that has it."""
    start = highest_point()
    events = []
    path = circling(start)

    def move():
        events.append((lab.worker.asked + 1, perf_counter()))
        send(QEvent.Type.MouseMove, next(path))

    send(QEvent.Type.MouseButtonPress, start)
    run_for(0.05)
    paints.log.clear()
    stall = run_for(DRAG_SECONDS, move)
    frames = len(paints.log) / DRAG_SECONDS
    send(QEvent.Type.MouseButtonRelease, start)
    while not paints.log or paints.log[-1][0] < events[-1][0]:
        run_for(0.01)
    waits = [next(ended for shown, ended in paints.log if shown >= number) - sent for number, sent in events]
    return 1000 * np.median(waits), 1000 * np.quantile(waits, 0.95), frames, stall


def played():
    while lab.canvas.picture.training:
        run_for(0.01)
    return play(PLAY_SECONDS) if lab.canvas.picture.last_step > 1 else ""


def main():
    example = window.document.experiment.method
    warm_up()
    dragging = "Drag: median, ms", "95th percentile, ms", "Frames a second", "Longest stall, ms"
    start_table("Method", "Points", *dragging, "Play: frames a second")
    for size in chosen()[1]:
        for method in (each for each in chosen_methods() if each.task == each.tasks[0]):
            show(experiment_with(method, size), PATIENCE)
            row(name_of(method), size, *drag(), played())
        show(experiment_with(example, size))
        for mode in ("Study", "Compare", "Lab"):
            window.modes[mode].click()
            run_for(1.5)
            row(f"the opening example, under {mode}", size, *drag(), played() if mode == "Lab" else "")
    window.close_without_asking()


main()
