"""Time the Data mode on a table of 1,000,000 × 10, and the longest stall meanwhile."""

from time import perf_counter

import numpy as np
from PySide6.QtCore import QEvent

from mllab.data.dataset import Dataset
from mllab.evaluation.experiment import experiment_on

from .report import row, start_table
from .stand import lab, run_for, send, settle, warm_up, window

ROWS = 1_000_000


def timed(name, start, is_done):
    started = perf_counter()
    start()
    stalls = [1000 * (perf_counter() - started), run_for(0.02)]
    while not is_done():
        stalls.append(run_for(0.05))
    row(name, 1000 * (perf_counter() - started), max(stalls))


def load():
    window.document.start_over(experiment, "Measure")
    lab.set_mode("Data")


def drag():
    view = lab.data.summary.view
    box = view.sheet.histogram(1)
    start, end = (view.to_pixels(box.low + box.size * (share, 0.5)) for share in (0.5, 0.9))
    send(QEvent.Type.MouseButtonPress, start, view)
    send(QEvent.Type.MouseMove, end, view)
    send(QEvent.Type.MouseButtonRelease, end, view)


rng = np.random.default_rng(0)
X = rng.normal(size=(ROWS, 10))
y = (X[:, 0] + rng.normal(size=ROWS) > 0).astype(int)
data = Dataset(X, y, tuple(f"v{j}" for j in range(10)), "class")
experiment = experiment_on(data, window.document.experiment.method)
warm_up()
start_table("1,000,000 × 10", "ms", "Longest stall, ms")
timed("From the loaded table to its summary", load, lambda: lab.data.summary.view.figure)
timed("Then its findings", lambda: None, lambda: lab.data.settled)
settle()
timed("Ring half of the rows", drag, lambda: lab.data.settled)
window.document.choose([])
settle()
for title in ("Correlations", "Scatter matrix"):
    timed(title, lab.data.tabs[title].click, lambda: lab.data.settled)
window.close_without_asking()
