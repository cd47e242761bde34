"""The benchmark's parts share these helpers."""

import sys
from time import perf_counter, process_time

import numpy as np

COMMAND = [sys.executable, "-c", "import sys; from mllab.ui.cli import main; sys.exit(main())"]


def chosen():
    """Read the methods and sizes from the command line."""
    return sys.argv[1].split(","), [int(size) for size in sys.argv[2].split(",")]


def minutes():
    return float(sys.argv[3])


def seeds():
    return [int(seed) for seed in sys.argv[4].split(",")]


def milliseconds(work, budget=0.25):
    """Return the median time of as many calls as fit the budget, after one to warm up."""
    work()
    times = []
    started = perf_counter()
    while len(times) < 1 or (perf_counter() - started < budget and len(times) < 50):
        before = perf_counter()
        work()
        times.append(perf_counter() - before)
    return 1000 * np.median(times)


def once(work):
    """Return what the call gives, and its CPU time in ms."""
    started = process_time()
    return work(), 1000 * (process_time() - started)


def start_table(*header):
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)


def row(*cells):
    texts = [f"{cell:.{cell < 20:d}f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print(f"| {' | '.join(texts)} |", flush=True)
