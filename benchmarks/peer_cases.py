"""Our methods and scikit-learn's, paired at equal settings: on noisy moons, and on cases drawn from a seed."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import (
    AdaBoostClassifier,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import mllab
from mllab.data.generators import Recipe
from mllab.schools.bayesianism.gaussian_process import MOST_OBJECTS

from .cases import moons

LN2 = np.log(2)
CLASSES = {
    2: ("blobs", "moons", "circles", "xor", "spirals", "checkerboard"),
    3: ("mixture", "three_groups", "stripes", "unequal"),
    4: ("five_groups", "ring_of_blobs"),
    5: ("five_groups", "ring_of_blobs"),
}
FUNCTIONS = ("plane", "waves")
# scikit-learn takes minutes to fit a larger Gaussian process.
MOST_DRAWN_FOR_PROCESS = 1000


class Task(NamedTuple):
    """The settings of both sides depend on these. Regression has no classes."""

    size: int
    classes: int


class Pair(NamedTuple):
    settings: dict
    peer: Any
    same: bool = True
    """If this is true, both sides seek the same model, and neither draws lots, so their maps must agree."""


class Case(NamedTuple):
    method: Any
    peer: Any
    same: bool
    X: np.ndarray
    y: np.ndarray
    description: str = ""


def tree(task, max_depth=6, min_leaf=1):
    kind = DecisionTreeClassifier if task.classes else DecisionTreeRegressor
    peer = kind(max_depth=max_depth, min_samples_leaf=min_leaf, random_state=0)
    # Among equally good questions scikit-learn draws lots, and small nodes have many.
    return Pair({"max_depth": max_depth, "min_leaf": min_leaf}, peer, same=False)


def knn(task, k=5, weights="uniform"):
    kind = KNeighborsClassifier if task.classes else KNeighborsRegressor
    return Pair({"k": k, "weights": weights}, kind(k, weights=weights))


def svm(task, gamma=1, C=1):
    if not task.classes:
        return Pair({"gamma": gamma, "C": C, "epsilon": 0.1}, SVR(gamma=gamma, C=C, epsilon=0.1))
    # With more classes, ours sets each against the rest, and theirs each against each.
    return Pair({"gamma": gamma, "C": C}, SVC(gamma=gamma, C=C), same=task.classes == 2)


def naive_bayes(task):
    return Pair({}, GaussianNB())


def linear(task, degree=1, tau=1e-4):
    peer = LogisticRegression(C=1 / (2 * tau * task.size * LN2)) if task.classes else Ridge(tau * task.size)
    if degree > 1:
        peer = make_pipeline(MinMaxScaler((-1, 1)), PolynomialFeatures(degree, include_bias=False), peer)
    return Pair({"degree": degree, "tau": tau}, peer)


def mlp(task, hidden=(8, 8), activation="tanh", epochs=40):
    kind, alpha = (MLPClassifier, 32e-4 * LN2) if task.classes else (MLPRegressor, 16e-4)
    peer = kind(hidden_layer_sizes=hidden, activation=activation, batch_size=16, learning_rate_init=0.02, alpha=alpha)
    peer.set_params(max_iter=epochs, n_iter_no_change=epochs, random_state=0)
    return Pair({"hidden": hidden, "activation": activation, "epochs": epochs, "tau": 1e-4}, peer, same=False)


def adaboost(task, rounds=50, max_depth=1):
    peer = AdaBoostClassifier(DecisionTreeClassifier(max_depth=max_depth), n_estimators=rounds, random_state=0)
    return Pair({"rounds": rounds, "max_depth": max_depth}, peer, same=False)


def forest(task, trees=100, max_depth=30):
    kind = RandomForestClassifier if task.classes else RandomForestRegressor
    peer = kind(trees, max_depth=max_depth, max_features=1, random_state=0)
    return Pair({"trees": trees, "max_depth": max_depth, "max_features": 1}, peer, same=False)


def gradient_boosting(task, rounds=100, max_depth=3):
    kind = GradientBoostingClassifier if task.classes else GradientBoostingRegressor
    peer = kind(n_estimators=rounds, max_depth=max_depth, random_state=0)
    # With more than two classes, ours grows one tree a round for them all, and theirs one for each, which takes longer.
    return Pair({"rounds": rounds, "max_depth": max_depth}, peer, same=False)


def quadratic(task):
    return Pair({}, QuadraticDiscriminantAnalysis())


def kmeans(task, k=3, restarts=1):
    # The two draw different first centres, as the mixtures do, and so may end in different optima.
    return Pair({"k": k, "restarts": restarts}, KMeans(k, n_init=restarts, tol=0, random_state=0), same=False)


def dbscan(task, reach=5, min_points=5):
    eps = round(reach / task.size**0.5, 3)
    # Ours calls a pixel noise if it is far from every core point, and theirs asks the nearest point however far.
    return Pair({"eps": eps, "min_points": min_points}, DBSCAN(eps, min_samples=min_points), same=False)


def hierarchical(task, k=3, linkage="ward"):
    return Pair({"k": k, "linkage": linkage}, AgglomerativeClustering(k, linkage=linkage))


def mixture(task, k=3, covariance="full"):
    shape = "diag" if covariance == "diagonal" else covariance
    peer = GaussianMixture(k, covariance_type=shape, init_params="k-means++", random_state=0)
    return Pair({"k": k, "covariance": covariance, "tolerance": 1e-3}, peer, same=False)


def gaussian_process(task):
    # Ours standardises the features, and the two may climb different peaks of the evidence.
    return Pair({}, GaussianProcessRegressor(1.0 * RBF() + WhiteKernel(), normalize_y=True), same=False)


# A drawn case takes one of these values for each setting.
CHOICES = {
    gaussian_process: {},
    tree: {"max_depth": range(2, 13), "min_leaf": (1, 1, 3, 10)},
    knn: {"k": (1, 3, 5, 9, 15, 25), "weights": ("uniform", "distance")},
    svm: {"gamma": (0.2, 0.5, 1, 3), "C": (0.3, 1, 3, 10)},
    naive_bayes: {},
    linear: {"degree": (1, 1, 1, 2, 3, 5), "tau": (1e-4, 1e-3, 1e-2)},
    mlp: {"hidden": ((8,), (8, 8), (16, 16), (32,)), "activation": ("tanh", "relu"), "epochs": (20, 40)},
    adaboost: {"rounds": (20, 50, 100), "max_depth": (1, 2, 3)},
    forest: {"trees": (30, 100, 200), "max_depth": (5, 10, 30)},
    gradient_boosting: {"rounds": (30, 100, 200), "max_depth": (2, 3, 5)},
    quadratic: {},
    kmeans: {"k": range(2, 9), "restarts": (1, 1, 3)},
    dbscan: {"reach": (3, 5, 8), "min_points": (3, 5, 10)},
    hierarchical: {"k": range(2, 9), "linkage": ("ward", "average", "complete", "single")},
    mixture: {"k": range(2, 7), "covariance": ("full", "diagonal", "spherical")},
}
PAIRINGS = {pairing.__name__: pairing for pairing in CHOICES}


def usual_case(id, size):
    """Pair the method on noisy moons, or give None if it refuses so many."""
    if id == "gaussian_process" and size > MOST_OBJECTS:
        return None
    points = moons(size).points()
    settings, peer, same = PAIRINGS[id](Task(size, 2))
    return Case(mllab.method(id, **settings), peer, same, points.X, points.y)


def drawn_case(id, seed):
    """Draw the data and the settings. A method that can do both regresses in one case of four."""
    pairing = PAIRINGS[id]
    rng = np.random.default_rng([seed, *id.encode()])

    def one_of(values):
        return values[rng.integers(len(values))]

    tasks = mllab.method(id).tasks
    regresses = "regress" in tasks and (len(tasks) == 1 or rng.random() < 1 / 4)
    classes = 0 if regresses else one_of((2, 2, 3, 4, 5))
    most = MOST_DRAWN_FOR_PROCESS if pairing is gaussian_process else 5000
    task = Task(round(100 * (most / 100) ** rng.random()), classes)
    generator = one_of(CLASSES[classes] if classes else FUNCTIONS)
    noise = round(rng.uniform(0.1, 0.6), 2)
    X, y = _drawn_data(generator, task, noise, seed)
    settings, peer, same = pairing(task, **{name: one_of(values) for name, values in CHOICES[pairing].items()})
    method = mllab.method(id, task="regress" if regresses else tasks[0], **settings)
    data = f"{generator}, noise {noise}, {len(X)} points, {f'{classes} classes' if classes else 'values'}"
    return Case(method, peer, same, X, y, "; ".join([data, *(f"{name} {value}" for name, value in settings.items())]))


def _drawn_data(generator, task, noise, seed):
    recipe = Recipe(generator=generator, size=task.size, noise=noise, seed=seed)
    if not task.classes:
        points = recipe.points()
        return points.X, points.y
    # Of five groups, the first and the last make one class if there are to be four.
    X, groups = recipe.grouped()
    return X, groups % task.classes
