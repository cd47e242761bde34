"""Measure the memory of the window and its workers: with each method at 5,000 points, then over a long play."""

import os
import sys
from pathlib import Path

import mllab

from .cases import chosen_methods, experiment_with, name_of
from .report import minutes, row, start_table
from .stand import play, run_for, settle, show, warm_up, window

SIZE = 5000
READINGS = 5


def megabytes(process):
    """Measure a process with its descendants. Pages that processes share are divided among them."""
    folder = Path(f"/proc/{process}")
    try:
        own = int((folder / "smaps_rollup").read_text().split("Pss:")[1].split()[0]) / 1000
        children = [child for listed in folder.glob("task/*/children") for child in listed.read_text().split()]
    except (FileNotFoundError, ProcessLookupError):
        return 0.0
    return own + sum(map(megabytes, children))


def main():
    warm_up()
    start_table(f"{SIZE:,} points", "MB in all processes")
    row("At launch", megabytes(os.getpid()))
    used = {}
    for method in (each for each in chosen_methods() if each.task == each.tasks[0]):
        show(experiment_with(method, SIZE), patience=0.3)
        used[name_of(method)] = megabytes(os.getpid())
    for name in sorted(used, key=used.get, reverse=True)[:3]:
        row(f"Every method in turn, the most: {name}", used[name])
    show(experiment_with(mllab.method("mlp"), SIZE))
    for reading in range(1, READINGS + 1):
        play(60 * minutes() / READINGS)
        row(f"Playing `mlp`, after {60 * minutes() * reading / READINGS:.0f} s", megabytes(os.getpid()))
    show(experiment_with(mllab.method("svm"), SIZE))
    for mode in ("Study", "Compare"):
        window.modes[mode].click()
        run_for(0.1)
        settle(patience=4)
        row(f"`svm` under {mode}", megabytes(os.getpid()))


if sys.platform == "linux":
    main()
else:
    print("\nMemory is measured on Linux only.")
window.close_without_asking()
