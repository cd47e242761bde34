"""Count the CPU time of each dragged frame, in all processes, against that of a bare plot as large as the canvas."""

import subprocess
import sys

import numpy as np
from PySide6.QtCore import QPointF

import mllab

from .cases import experiment_with
from .hand import Cost, drag
from .report import chosen, row, start_table
from .stand import highest_point, lab, paints, run_for, settle, show, warm_up, window

USUAL = "linear", "knn", "svm", "naive_bayes", "forest", "mlp"
SIZE = 300


def drag_the_floor(size):
    command = [sys.executable, "-m", "benchmarks.bare_plot", str(size.width()), str(size.height())]
    return Cost(*map(float, subprocess.check_output(command).split()))


def drag_the_lab():
    """A frame counts if it shows a model of points that no frame has shown. Under Compare, every canvas must."""
    start = lab.pane.canvases[0].viewport().mapToGlobal(QPointF(*highest_point())).toPoint()
    paints.log.clear()
    cost = drag(start, lambda: len({number for number, _ in paints.log}))
    settle()
    return cost


def main():
    wanted = chosen()[0]
    example = window.document.experiment.method
    warm_up()
    size = lab.canvas.size()
    # The floor is taken before and after each drag, since a machine's speed drifts.
    floors = [drag_the_floor(size)]
    costs = {}
    for name in USUAL if len(wanted) == len(mllab.methods()) else wanted:
        show(experiment_with(mllab.method(name), SIZE))
        costs[f"`{name}`"] = drag_the_lab()
        floors.append(drag_the_floor(size))
    show(experiment_with(example, SIZE))
    window.modes["Compare"].click()
    run_for(0.1)
    settle()
    compared = drag_the_lab()
    floors.append(drag_the_floor(size))
    floor = Cost(*np.median(floors, axis=0))

    def ratio(cost):
        return (cost.window + cost.workers) / floor.window

    times = "Window: CPU a frame, ms", "Workers, ms", "Times the floor"
    start_table("Dragged", *times, "Frames a second", "Of the floor's frames")
    for name, cost in {"The floor": floor, **costs, "Compare": compared}.items():
        share = cost.frames_a_second / floor.frames_a_second
        row(name, cost.window, cost.workers, f"{ratio(cost):.1f}×", cost.frames_a_second, f"{share:.0%}")
    mean = np.exp(np.mean([np.log(ratio(cost)) for cost in costs.values()]))
    print(f"\nThe geometric mean of the methods is {mean:.1f}× the floor.")


if sys.platform == "linux":
    main()
else:
    print("\nA drag is measured against the floor on Linux only.")
window.close_without_asking()
