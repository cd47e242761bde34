"""Measure the CPU time of reading large tables, and the longest wait between two reports of progress."""

import tempfile
from itertools import pairwise
from pathlib import Path
from time import process_time

import numpy as np

from mllab.tables.columns import choose_columns
from mllab.tables.table import read_table

from .report import row, start_table

ROWS = 1_000_000


def joined(columns, separator=","):
    header = separator.join(f"v{at}" for at in range(1, len(columns))) + f"{separator}class\n"
    return header + "\n".join(map(separator.join, zip(*columns, strict=True))) + "\n"


def texts():
    rng = np.random.default_rng(0)

    def numbers(count, form="{:.6f}"):
        return list(map(form.format, rng.normal(size=count).tolist()))

    u = numbers(ROWS)
    v = numbers(ROWS)
    words = rng.choice(["oak", "elm", "birch"], ROWS).tolist()
    digits = rng.choice(list("012"), ROWS).tolist()
    yield "1,000,000 × 3, text labels", joined([u, v, words])
    yield "the same, integer labels", joined([u, v, digits])
    yield "the same, quoted labels", joined([u, v, [f'"{word}"' for word in words]])
    yield "the same, 17 digits", joined([numbers(ROWS, "{}"), numbers(ROWS, "{}"), words])
    yield "the same, decimal commas", joined([u, v, words], ";").replace(".", ",")
    yield "the same, padded with spaces", joined([u, v, words], "   ")
    gappy = [np.where(rng.random(ROWS) < 0.02, "NA", column).tolist() for column in (u, v, words)]
    yield "the same, 2% NA", joined(gappy)
    header = "@relation r\n@attribute u real\n@attribute v real\n@attribute class {oak,elm,birch}\n@data\n"
    yield "the same, ARFF", header + joined([u, v, words]).partition("\n")[2]
    yield "the same, LIBSVM", "".join(map("{} 1:{} 2:{}\n".format, digits, u, v))
    yield "200,000 × 50", joined([*(numbers(200_000) for _ in range(49)), words[:200_000]])


def timed(name, path):
    times = [process_time()]
    table = read_table(path, progress=lambda share: times.append(process_time()))
    choose_columns(table)
    times.append(process_time())
    row(name, path.stat().st_size / 1e6, times[-1] - times[0], 1000 * max(b - a for a, b in pairwise(times)))


start_table("Table", "MB", "Seconds of CPU", "Longest silence, ms")
with tempfile.TemporaryDirectory() as folder:
    for name, text in texts():
        (path := Path(folder) / "table").write_text(text)
        timed(name, path)
