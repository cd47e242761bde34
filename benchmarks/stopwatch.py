"""The stopwatch times an action at the usual size and at ten times it, in the window, in Python or as a command."""

import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from time import perf_counter

from .report import COMMAND, row, start_table
from .stand import lab, run_for, warm_up, window

_found = defaultdict(list)


def is_settled():
    return lab.settled and window.lesson_controller.settled and not any(jobs.busy for jobs in window.jobs)


def in_window(name, start, is_done=is_settled):
    """Note the time until the result is there, and the longest stall until it has been painted."""
    started = perf_counter()
    start()
    stalls = [1000 * (perf_counter() - started), run_for(0.01)]
    while not is_done():
        stalls.append(run_for(0.01))
    taken = 1000 * (perf_counter() - started)
    _found[name] += [taken, max(*stalls, run_for(0.05))]


def in_python(name, work):
    started = perf_counter()
    work()
    _found[name] += [1000 * (perf_counter() - started), ""]


def on_command_line(name, *words):
    in_python(name, lambda: subprocess.run([*COMMAND, *map(str, words)], check=True, capture_output=True))


def print_tables(tables):
    """Each title has a function of a size and a folder, and its usual size. A row is an action that it timed."""
    warm_up()
    for title, (measure, usual) in tables.items():
        _found.clear()
        for size in (usual, 10 * usual):
            with tempfile.TemporaryDirectory() as folder:
                measure(size, Path(folder))
        start_table(title, f"{usual:,}: ms", "Longest stall, ms", f"{10 * usual:,}: ms", "Longest stall, ms")
        for name, cells in _found.items():
            row(name, *cells)
    window.close_without_asking()
