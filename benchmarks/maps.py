"""Compare the live map with `predict`, pixel by pixel, for every method that divides the plane."""

import numpy as np

import mllab
from mllab.figures.marks import xy

from .cases import chosen_methods, experiment_with, name_of
from .report import chosen, row, start_table

# As many pixels as the live canvas has.
AXIS = np.linspace(-3.5, 3.5, 300)


def compared(method, size):
    """Return the share of equal pixels, and the islands missed: pixels that hold a training point and differ."""
    points = experiment_with(method, size).points
    model = method.fit(points.X, points.y)
    exact = model.predict(xy(AXIS, AXIS[:, None]).reshape(-1, 2)).reshape(len(AXIS), -1)
    equal = mllab.decision_map(model, AXIS, AXIS).labels == exact
    columns, rows = np.searchsorted((AXIS[1:] + AXIS[:-1]) / 2, points.X.T)
    return equal.mean(), np.count_nonzero(~equal[rows, columns])


overfitted = {"`knn`, k = 1": mllab.method("knn", k=1), "`parzen`, h = 0.02": mllab.method("parzen", h=0.02)}
methods = {name_of(each): each for each in chosen_methods() if each.task in ("classify", "cluster")} | overfitted
start_table("Live map", "Points", "Pixels equal to `predict`", "Islands missed")
for size in chosen()[1]:
    results = {name: compared(method, size) for name, method in methods.items()}
    for name, (share, missed) in results.items():
        if share < 1:
            row(name, size, f"{share:.3%}", missed)
    if exact := sum(share == 1 for share, _ in results.values()):
        row(f"the other {exact}", size, "100%", 0)
