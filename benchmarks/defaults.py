"""Every method and task at its defaults, in the real window: from choosing it to its first picture, and to its last."""

from time import perf_counter

from mllab.ui.examples import example

import mllab

from .report import chosen, row, start_table
from .stand import lab, paints, run_for, settle, warm_up, window


def timed(experiment):
    ended = []

    def note_end(number):
        if not lab.canvas.picture.training:
            ended.append(perf_counter())

    window.document.start_over(example(experiment.method.task).emptied(), "Empty")
    settle()
    lab.pictured.connect(note_end)
    paints.log.clear()
    started, asked = perf_counter(), lab.worker.asked
    window.document.start_over(experiment, "Method")
    while not ended or not any(number > asked for number, _ in paints.log):
        run_for(0.005)
    lab.pictured.disconnect(note_end)
    first = next(time for number, time in paints.log if number > asked)
    return 1000 * (first - started), 1000 * (max(ended[0], first) - started)


warm_up()
start_table("Method", "Task", "First picture, ms", "End of training, ms")
for kind in (kind for kind in mllab.methods() if kind.id in chosen()[0]):
    for task in kind.tasks:
        row(f"`{kind.id}`", task, *timed(example(task).with_method(kind(task=task))))
window.close_without_asking()
