"""Time the learning of two spirals, and measure the SVM's memory on a large sample."""

import sys
from time import perf_counter

import numpy as np

import mllab
from mllab.data.generators import Recipe

from .report import row, start_table


def timed(name, method, train, test):
    method.fit(train.X[::50], train.y[::50])
    started = perf_counter()
    axis = np.linspace(-3.5, 3.5, 512)
    model = method.fit(train.X, train.y)
    mllab.decision_map(model, axis, axis)
    elapsed = 1000 * (perf_counter() - started)
    peak = "not measured"
    if sys.platform != "win32":
        import resource

        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    row(name, elapsed, f"{np.mean(model.predict(test.X) != test.y):.1%}", peak)


start_table("Fit plus map", "ms", "Test error", "Peak memory of the process, MB")
timed(
    "`mlp`, hidden 16,16, 400 epochs, rate 0.01, on 300 points of spirals",
    mllab.method("mlp", hidden=(16, 16), epochs=400, rate=0.01),
    *(Recipe(generator="spirals", size=size, seed=size).points() for size in (300, 4000)),
)
timed(
    "`svm` on 20,000 points of moons",
    mllab.method("svm"),
    *(Recipe(generator="moons", size=size, noise=0.6, seed=size).points() for size in (20_000, 4000)),
)
