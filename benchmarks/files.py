"""Time opening, saving and exporting through the window, and the longest stall meanwhile."""

import tempfile
from functools import partial
from pathlib import Path
from time import perf_counter

from .cases import write_table
from .report import row, start_table
from .stand import app, run_for, settle, warm_up, window


def timed(name, size, start, then=lambda: None):
    started = perf_counter()
    stalls = []
    for action in (start, then):
        before = perf_counter()
        action()
        stalls += [1000 * (perf_counter() - before), run_for(0.02)]
        while any(jobs.busy for jobs in window.jobs):
            stalls.append(run_for(0.02))
    row(name, f"{size:,}", 1000 * (perf_counter() - started), max(stalls))
    settle()


def measure(size, folder):
    table = folder / "table.csv"
    saved = folder / "saved.mllab"
    write_table(size, table)
    timed(
        "Open a table, until its points are painted",
        size,
        lambda: window.files.open(table),
        lambda: app.activeModalWidget().confirm.click(),
    )
    timed("Save", size, lambda: window.files.save_to(saved))
    timed("Open the experiment", size, lambda: window.files.open(saved))
    exports = [("lab", ".png"), ("lab", ".svg"), ("predictions", ".csv"), ("canvas", ".gif")]
    for subject, suffix in exports[: 1 if size >= 10**6 else None]:
        timed(
            f"Export the {subject} as {suffix}",
            size,
            partial(window.exporter.export, subject, suffix, folder / f"out{suffix}"),
        )


warm_up()
start_table("What", "Rows", "ms", "Longest stall, ms")
with tempfile.TemporaryDirectory() as name:
    for rows in (300, 3000, 1_000_000):
        measure(rows, Path(name))
window.close_without_asking()
