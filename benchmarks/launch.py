"""Time the command from its start to the first painted picture, beside the floor, and the commands with no window."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from .cases import write_table
from .report import row, start_table

# Once its first picture is painted, a program prints the time, and the CPU time of itself and of its workers.
TELL = """
import time
def tell():
    now, own = time.time(), time.process_time()
    import os
    from benchmarks.hand import descendants_seconds
    print(now, own, descendants_seconds(os.getpid()))
"""
FLOOR = """
from benchmarks.bare_plot import show
app, plot = show(1440, 900)
while not plot.frames:
    app.processEvents()
tell()
"""
LAUNCH = """
from mllab.ui.cli import main
import mllab.ui.shell.app as app
opened = app.open_window
def watched(*arguments):
    application, window = opened(*arguments)
    from benchmarks.painting import Paints
    from PySide6.QtCore import QTimer
    paints, timer = Paints(window), QTimer(window, interval=1)
    timer.timeout.connect(lambda: paints.log and (timer.stop(), tell(), window.close()))
    timer.start()
    return application, window
app.open_window = watched
main([])
"""
COMMAND = [sys.executable, "-c", "from mllab.ui.cli import main; main()"]
ROUNDS = 7
SIZES = 300, 3000


def launch(program, **environment):
    """Give the wall time, the window's CPU time and that of all processes, in ms."""
    started = time.time()
    printed = subprocess.check_output([sys.executable, "-c", TELL + program], env=os.environ | environment)
    now, own, workers = map(float, printed.split())
    return 1000 * np.array([now - started, own, own + workers])


def launches():
    launch(LAUNCH)
    times = {"The floor": [], "The lab": [], "The lab, with nothing compiled yet": []}
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as empty:
            measured = launch(FLOOR), launch(LAUNCH), launch(LAUNCH, NUMBA_CACHE_DIR=empty)
        for each, found in zip(times.values(), measured, strict=True):
            each.append(found)
    start_table(f"To the first picture, median of {ROUNDS}", "Wall, ms", "Window's CPU, ms", "All CPU, ms")
    floor = np.median(times["The floor"], axis=0)
    for name, each in times.items():
        medians = np.median(each, axis=0)
        row(name, *(f"{median:.0f} ({ratio:.2f}×)" for median, ratio in zip(medians, medians / floor, strict=True)))


def ran(words):
    started = time.perf_counter()
    subprocess.check_output([*COMMAND, *words])
    return 1000 * (time.perf_counter() - started)


def commands(folder):
    start_table("Command", "ms")
    for word in ("--version", "lessons", "methods"):
        row(f"`mllab {word}`", np.median([ran([word]) for _ in range(3)]))
    table, saved, picture = (folder / name for name in ("table.csv", "saved.mllab", "picture.png"))
    lines = {f"fit --method {id}": ["fit", table, "--method", id, "--save", saved] for id in ("knn", "tree")}
    lines["predict"] = ["predict", saved, table]
    lines["sweep --method knn"] = ["sweep", table, "--method", "knn", "--param", "k"]
    lines |= {"compare": ["compare", table], "render": ["render", saved, "-o", picture]}
    times = {name: [] for name in lines}
    for size in SIZES:
        write_table(size, table)
        for name, words in lines.items():
            times[name].append(ran(words))
    start_table("Command", *(f"{size:,} rows, ms" for size in SIZES))
    for name, each in times.items():
        row(f"`mllab {name}`", *each)


launches()
with tempfile.TemporaryDirectory() as name:
    commands(Path(name))
