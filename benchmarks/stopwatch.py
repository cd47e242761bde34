"""The stopwatch times an action at the usual size and at ten times it."""

import os
import subprocess
import sys
from collections import defaultdict
from time import perf_counter, process_time, thread_time

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer

from .hand import descendants_seconds
from .report import row, start_table

COMMAND = [sys.executable, "-c", "import sys; from mllab.ui.cli import main; sys.exit(main())"]
_found = defaultdict(list)


def _cpu():
    ended = os.times()
    return process_time() + ended.children_user + ended.children_system + descendants_seconds(os.getpid())


def in_window(name, start, is_done):
    """A stall is the window's CPU time between two turns of its event loop, which other programs cannot lengthen."""

    def turn():
        turns.append(thread_time())
        if len(turns) > 10 and is_done():
            loop.quit()

    loop = QEventLoop()
    timer = QTimer(interval=3, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(turn)
    before = perf_counter(), _cpu()
    turns = [thread_time()]
    start()
    timer.start()
    loop.exec()
    timer.stop()
    _note(name, before, f"{1000 * np.diff(turns).max():.0f}")


def in_python(name, work):
    before = perf_counter(), _cpu()
    work()
    _note(name, before, "")


def on_command_line(name, *words):
    in_python(name, lambda: subprocess.run([*COMMAND, *map(str, words)], check=True, capture_output=True))


def _note(name, before, stall):
    _found[name] += [1000 * (perf_counter() - before[0]), 1000 * (_cpu() - before[1]), stall]


def table(title, measure, usual):
    """Call `measure` with each size, and print a row for each action that it timed."""
    _found.clear()
    for size in (usual, 10 * usual):
        measure(size)
    start_table(title, f"{usual:,}: ms", "All CPU", "Stall", f"{10 * usual:,}: ms", "All CPU", "Stall")
    for name, cells in _found.items():
        row(name, *cells)
