"""Time the command from its start to the first painted picture, beside the floor, and the commands with no window."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from .cases import write_table
from .report import COMMAND, row, start_table

# Once it has painted what is asked, a program prints the time, and the CPU time of itself and of its workers.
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
import sys
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication, QMainWindow
from mllab.ui.cli import main

class Watch(QObject):
    has_come = False
    def note(self):
        self.has_come = True
    def eventFilter(self, window, event):
        if not (self.has_come and event.type() == QEvent.Type.UpdateRequest):
            return False
        window.removeEventFilter(self)
        window.event(event)
        tell()
        window.close()
        return True

def watched(application, run=QApplication.exec):
    (window,) = (each for each in application.topLevelWidgets() if isinstance(each, QMainWindow))
    watch = Watch()
    getattr(window.lab.loop, sys.argv[1]).connect(watch.note)
    window.installEventFilter(watch)
    return run()

QApplication.exec = watched
main(sys.argv[2:])
"""
ROUNDS = 7
SIZES = 300, 3000


def launch(program, *words, **environment):
    """Give the wall time, the window's CPU time and that of all processes, in ms."""
    started = time.time()
    printed = subprocess.check_output([sys.executable, "-c", TELL + program, *words], env=os.environ | environment)
    now, own, workers = map(float, printed.split())
    return 1000 * np.array([now - started, own, own + workers])


def with_nothing_compiled():
    with tempfile.TemporaryDirectory() as empty:
        return launch(LAUNCH, "pictured", NUMBA_CACHE_DIR=empty)


def launches(folder):
    write_table(SIZES[0], table := folder / "table.csv")
    ways = {
        "The floor": partial(launch, FLOOR),
        "The lab": partial(launch, LAUNCH, "pictured"),
        "The lab, until its panels are painted too": partial(launch, LAUNCH, "panels_arrived"),
        "The lab, on a table": partial(launch, LAUNCH, "pictured", table),
        "The lab, with nothing compiled yet": with_nothing_compiled,
    }
    # This writes the bytecode.
    launch(LAUNCH, "panels_arrived", table)
    times = {name: [] for name in ways}
    for _ in range(ROUNDS):
        for name, way in ways.items():
            times[name].append(way())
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
    lines = {f"fit --method {id}": ["fit", table, "--method", id, "--save", saved] for id in ("linear", "knn", "tree")}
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


with tempfile.TemporaryDirectory() as name:
    launches(Path(name))
    commands(Path(name))
