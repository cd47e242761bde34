"""From starting the command to the first painted picture, and the command line's own times."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from mllab.data.generators import Recipe

from .report import milliseconds, row, start_table

# The real command, told to print the time of its first picture and leave.
LAUNCH = """
import time
from mllab.ui.cli import main
import mllab.ui.app as app
opened = app.open_window
def watched(*arguments):
    application, window = opened(*arguments)
    from benchmarks.painting import Paints
    from PySide6.QtCore import QTimer
    paints, timer = Paints(window), QTimer(window, interval=2)
    timer.timeout.connect(lambda: paints.log and (timer.stop(), print(time.time()), window.close()))
    timer.start()
    return application, window
app.open_window = watched
main([])
"""
COMMAND = [sys.executable, "-c", "from mllab.ui.cli import main; main()"]


def launch(**environment):
    started = time.time()
    return 1000 * (
        float(subprocess.check_output([sys.executable, "-c", LAUNCH], env=os.environ | environment)) - started
    )


start_table("What", "ms")
with tempfile.TemporaryDirectory() as folder:
    row("Launch to first picture, with nothing compiled yet", launch(NUMBA_CACHE_DIR=folder))
    row("Launch to first picture, median of 5", np.median([launch() for _ in range(5)]))
    for size in (300, 100_000):
        points, table = Recipe(generator="moons", size=size).points(), Path(folder) / "table.csv"
        np.savetxt(table, np.column_stack([points.X, points.y]), "%.6g", ",")
        for id in ("knn", "tree", "linear"):
            words = [*COMMAND, "fit", table, "--method", id]
            row(
                f"`mllab fit --method {id}`, {size:,} rows",
                milliseconds(lambda words=words: subprocess.check_output(words)),
            )
