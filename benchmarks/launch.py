"""Time the command from its start to the first painted picture, and the commands that need no window."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from .cases import write_table
from .report import row, start_table

# The real command, told to print the time of its first picture and leave.
LAUNCH = """
import time
from mllab.ui.cli import main
import mllab.ui.shell.app as app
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
SIZES = 300, 3000


def launch(**environment):
    started = time.time()
    return 1000 * (
        float(subprocess.check_output([sys.executable, "-c", LAUNCH], env=os.environ | environment)) - started
    )


def ran(words):
    started = time.perf_counter()
    subprocess.check_output([*COMMAND, *words])
    return 1000 * (time.perf_counter() - started)


start_table("What", "ms")
with tempfile.TemporaryDirectory() as folder:
    row("Launch to first picture, with nothing compiled yet", launch(NUMBA_CACHE_DIR=folder))
    row("Launch to first picture, median of 5", np.median([launch() for _ in range(5)]))
    table, saved, picture = (Path(folder) / name for name in ("table.csv", "saved.mllab", "picture.png"))
    commands = {f"fit --method {id}": ["fit", table, "--method", id, "--save", saved] for id in ("knn", "tree")}
    commands["sweep --method knn"] = ["sweep", table, "--method", "knn", "--param", "k"]
    commands |= {"compare": ["compare", table], "render": ["render", saved, "-o", picture]}
    times = {name: [] for name in commands}
    for size in SIZES:
        write_table(size, table)
        for name, words in commands.items():
            times[name].append(ran(words))
    start_table("Command", *(f"{size:,} rows, ms" for size in SIZES))
    for name, each in times.items():
        row(f"`mllab {name}`", *each)
