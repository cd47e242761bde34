"""Time a fit and a 512×512 map, beside scikit-learn at equal settings."""

import warnings
from functools import partial

import numpy as np
from scipy.spatial import KDTree
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import mllab
from mllab.schools.bayesianism.gaussian_process import MOST_OBJECTS

from .cases import moons
from .report import chosen, milliseconds, row, start_table

AXIS = np.linspace(-3.5, 3.5, 512)
GRID = np.stack(np.meshgrid(AXIS, AXIS), axis=-1).reshape(-1, 2)
LN2 = np.log(2)


def pairings(size):
    """Pair our settings with a peer, for the methods that scikit-learn has in the same form."""
    network = MLPClassifier((8, 8), "tanh", batch_size=16, learning_rate_init=0.02, alpha=32e-4 * LN2, random_state=0)
    process = GaussianProcessRegressor(1.0 * RBF() + WhiteKernel(), normalize_y=True)
    return {
        **({"gaussian_process": ({}, process)} if size <= MOST_OBJECTS else {}),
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
        "dbscan": ({"eps": 5 / size**0.5}, DBSCAN(5 / size**0.5)),
        "hierarchical": ({"k": 3}, AgglomerativeClustering(3)),
        "mixture": ({"k": 3, "tolerance": 1e-3}, GaussianMixture(3, init_params="k-means++", random_state=0)),
    }


def ours(method, X, y):
    return mllab.decision_map(method.fit(X, y), AXIS, AXIS).labels.ravel()


def theirs(peer, X, y):
    if isinstance(peer, DBSCAN | AgglomerativeClustering):
        # These cannot answer new points, so each pixel takes its nearest training point's cluster.
        return peer.fit_predict(X)[KDTree(X).query(GRID)[1]]
    return peer.fit(X, y).predict(GRID)


def quality(model, peer, test):
    """Score both on fresh points, by the distortion, the mean of −ln p, or the share of errors."""
    if isinstance(peer, GaussianProcessRegressor):
        # It regresses on the classes' numbers, and is scored by the squared error.
        return " / ".join(f"{np.mean((each.predict(test.X) - test.y) ** 2):.3f}" for each in (model, peer))
    if isinstance(peer, DBSCAN | AgglomerativeClustering):
        return f"agreement {adjusted_rand_score(model.model.members, peer.labels_):.3f}"
    if isinstance(peer, KMeans):
        return f"{model.model.costs(test.X).mean():.3f} / {-peer.score(test.X) / len(test):.3f}"
    if isinstance(peer, GaussianMixture):
        return f"{-model.log_density(test.X).mean():.3f} / {-peer.score(test.X):.3f}"
    return " / ".join(f"{np.mean(each.predict(test.X) != test.y):.1%}" for each in (model, peer))


def main():
    warnings.simplefilter("ignore", ConvergenceWarning)
    # Until a large array has been freed, glibc maps fresh pages for every small one, on both sides alike.
    np.ones(3_500_000)
    ids, sizes = chosen()
    ratios = []
    start_table("Method", "Points", "mllab, ms", "scikit-learn, ms", "Ratio", "Test error, ours / theirs")
    for size in sizes:
        train, test = moons(size).points(), moons(4000, seed=8).points()
        for id, (settings, peer) in pairings(size).items():
            if id in ids:
                method = mllab.method(id, **settings)
                own = milliseconds(partial(ours, method, train.X, train.y))
                other = milliseconds(partial(theirs, peer, train.X, train.y))
                ratios.append(other / own)
                row(
                    f"`{id}`",
                    size,
                    own,
                    other,
                    f"{other / own:.1f}×",
                    quality(method.fit(train.X, train.y), peer, test),
                )
    if ratios:
        print(f"\nGeometric mean of the {len(ratios)} ratios: {np.exp(np.log(ratios).mean()):.1f}×")


main()
