"""Fit plus a 512×512 map, beside scikit-learn at equal settings."""

import warnings
from functools import partial

import numpy as np
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import mllab
from mllab.data.generators import Recipe

from .report import chosen, milliseconds, row, start_table

AXIS = np.linspace(-3.5, 3.5, 512)
GRID = np.stack(np.meshgrid(AXIS, AXIS), axis=-1).reshape(-1, 2)
LN2 = np.log(2)


def pairings(size):
    """Our settings and the peer, for the methods that scikit-learn has in the same form."""
    network = MLPClassifier((8, 8), "tanh", batch_size=16, learning_rate_init=0.02, alpha=32e-4 * LN2, random_state=0)
    return {
        "tree": ({"max_depth": 6}, DecisionTreeClassifier(max_depth=6, random_state=0)),
        "knn": ({"k": 5}, KNeighborsClassifier(5)),
        "svm": ({"gamma": 1}, SVC(gamma=1)),
        "naive_bayes": ({}, GaussianNB()),
        "linear": ({}, LogisticRegression(C=1 / (2e-4 * size * LN2))),
        "mlp": ({"epochs": 40}, network.set_params(max_iter=40, n_iter_no_change=40)),
        "adaboost": ({}, AdaBoostClassifier(random_state=0)),
        "forest": ({}, RandomForestClassifier(max_depth=30, random_state=0)),
        "gradient_boosting": ({}, GradientBoostingClassifier(random_state=0)),
        "quadratic": ({}, QuadraticDiscriminantAnalysis()),
        "kmeans": ({"k": 3}, KMeans(3, n_init=1, tol=0, random_state=0)),
        "mixture": ({"k": 3, "tolerance": 1e-3}, GaussianMixture(3, init_params="k-means++", random_state=0)),
    }


def ours(method, X, y):
    return mllab.decision_map(method.fit(X, y), AXIS, AXIS).labels.ravel()


def theirs(peer, X, y):
    return peer.fit(X, y).predict(GRID)


def main():
    warnings.simplefilter("ignore", ConvergenceWarning)
    (ids, sizes), ratios = chosen(), []
    start_table("Method", "Points", "mllab, ms", "scikit-learn, ms", "Ratio", "Test error, ours / theirs")
    for size in sizes:
        train, test = (
            Recipe(generator="moons", size=n, noise=0.45, seed=seed).points() for seed, n in ((7, size), (8, 4000))
        )
        for id in ids:
            settings, peer = pairings(size).get(id, ({}, None))
            method = mllab.method(id, **settings)
            own = milliseconds(partial(ours, method, train.X, train.y))
            error = f"{np.mean(method.fit(train.X, train.y).predict(test.X) != test.y):.1%}"
            if peer is None:
                row(f"`{id}`", size, own, "", "", error)
                continue
            other = milliseconds(partial(theirs, peer, train.X, train.y))
            ratios.append(other / own)
            row(f"`{id}`", size, own, other, f"{other / own:.1f}×", f"{error} / {1 - peer.score(test.X, test.y):.1%}")
    if ratios:
        print(f"\nGeometric mean of the ratios: {np.exp(np.log(ratios).mean()):.1f}×")


main()
