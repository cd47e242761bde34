"""Time a 20-value, 5-fold sweep beside scikit-learn's `validation_curve`, on the same values."""

from functools import partial

import numpy as np
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import validation_curve
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import mllab
from mllab.data.generators import Recipe

from .report import milliseconds, row, start_table

SWEEPS = {
    "knn": (KNeighborsClassifier(), "n_neighbors", range(1, 41, 2)),
    "tree": (DecisionTreeClassifier(), "max_depth", range(1, 21)),
    "svm": (SVC(), "gamma", np.geomspace(0.01, 100, 20)),
    "adaboost": (AdaBoostClassifier(), "n_estimators", range(5, 101, 5)),
}

points = Recipe(generator="moons", noise=0.45, seed=7).points()
start_table("Sweep, 300 points", "mllab, ms", "scikit-learn, ms", "Ratio")
for id, (peer, name, values) in SWEEPS.items():
    own = milliseconds(
        partial(mllab.sweep, mllab.method(id), points.X, points.y, values=values, standardise=False, test=0)
    )
    other = milliseconds(partial(validation_curve, peer, points.X, points.y, param_name=name, param_range=values, cv=5))
    row(f"`{id}`", own, other, f"{other / own:.1f}×")
