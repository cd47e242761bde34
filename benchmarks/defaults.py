"""Time every method and task at its defaults, in the real window, from its choice to its first and last pictures."""

from dataclasses import replace
from time import perf_counter

from mllab.ui.document.examples import default_method

from .cases import chosen_methods, experiment_with, name_of
from .report import chosen, row, start_table
from .stand import lab, paints, run_for, show, warm_up, window

PATIENCE = 1


def timed(experiment):
    """The points are on view already, and the worker is idle."""
    show(replace(experiment, method=default_method(experiment.method.task), seed=1))
    paints.log.clear()
    started = perf_counter()
    asked = lab.worker.asked
    window.document.edit(experiment, "Method")
    while not any(number > asked for number, _ in paints.log):
        run_for(0.005)
    first = next(time for number, time in paints.log if number > asked)
    while lab.canvas.picture.training and perf_counter() < started + PATIENCE:
        run_for(0.005)
    run_for(0.005)
    return 1000 * (first - started), "later" if lab.canvas.picture.training else 1000 * (paints.log[-1][1] - started)


warm_up()
sizes = chosen()[1]
start_table("Method", *(f"{size} points: {what}, ms" for size in sizes for what in ("first picture", "last")))
for method in sorted(chosen_methods(), key=lambda each: each.task):
    row(name_of(method), *(time for size in sizes for time in timed(experiment_with(method, size))))
window.close_without_asking()
