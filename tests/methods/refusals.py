"""Every refusal that a method may give to the common tests: its words, and the setting or data that warrants it."""

import re
from dataclasses import replace

import numpy as np
import pytest

import mllab
from mllab.base.parameters import Choice, Number, Switch

DIVERGES = (
    r"(The steps overshoot: Q rose from \S+ to \S+|The weights grow without bound, so the run stops at step [\d,]+)\. "
    r"Lower the learning rate, or standardise the features\."
)
NO_MEMBER = r"Nearest neighbours cannot be a member here\. Use another method, or another complexity\. It says: "
NO_COUNT = r"Poisson's loss is for counts, from 0 to 10¹⁵, but object \d+ has y = −\S+\. Choose another loss, .*"
K_OF_100 = re.escape("k is 100, but there are only 45 training points. Lower k, or add points.")

CONFLICTS = {
    ("kernel_descent", "optimiser", name.lower()): f"{name} scales each weight by itself, so its w is no sum of objects"
    for name in ("AdaGrad", "RMSProp", "Adam")
}
# These options, and no others, are refused on the small samples of the tests of every option.
REFUSED_OPTIONS = {
    ("linear", "regress"): {"loss=poisson": NO_COUNT},
    ("knn", "classify"): {"k=100": K_OF_100},
    ("knn", "regress"): {"k=100": K_OF_100},
    ("kernel_descent", "classify"): {"loss=quadratic": DIVERGES, "tau=10.0": DIVERGES},
    ("kernel_descent", "regress"): {"kernel=poly": DIVERGES, "rate=10.0": DIVERGES},
    ("ranking", "classify"): dict.fromkeys(
        ["loss=exponential", "loss=quadratic", "tau=10.0", "rate=10.0", "steps=1"], DIVERGES
    ),
    ("ranking", "regress"): dict.fromkeys(["loss=exponential", "loss=quadratic", "tau=10.0"], DIVERGES),
    ("mlp", "classify"): {"rate=10.0": DIVERGES},
    ("mlp", "regress"): {"rate=10.0": DIVERGES},
    ("autoencoder", "classify"): {"rate=10.0": DIVERGES},
    ("pca", "reduce"): {
        "components=10": r"30 training points of 2 features cannot have 10 principal components\. "
        r"Lower the components to 2\."
    },
    **{
        (id, task): {"complexity=-3": NO_MEMBER + K_OF_100}
        for id in ("voting", "stacking")
        for task in ("classify", "regress")
    },
}
NEWTONS_LIMIT = r"Newton's method takes up to 1,500 weights, and this model has [\d,]+\. Use fewer features, or .*"
# These make too large a model only where there are many classes.
TOO_LARGE = {
    ("linear", "degree=15"): NEWTONS_LIMIT,
    ("linear", "degree=30"): NEWTONS_LIMIT,
    ("bayes_linear", "degree=30"): r"Laplace's approximation takes up to 1,485 weights, .* Lower the degree, or .*",
    ("ranking", "degree=30"): r"So many pairs, features and classes do not fit in memory\. Lower the most pairs\.",
    ("perceptron", "hidden=200"): r"So many corrections of so many weights do not fit in memory\. Make fewer\.",
}


def variations(method):
    """Yield the method with each option, and with each number at its slider's ends."""
    for name, parameter in method.parameters().items():
        if isinstance(parameter, Choice):
            values = parameter.options_for(method.task)
        elif isinstance(parameter, Number):
            values = [parameter.low] + [parameter.high] * (name not in ("steps", "epochs", "corrections"))
        else:
            values = [not getattr(method, name)] if isinstance(parameter, Switch) else [(1,), (3, 20, 2)]
        for value in values if parameter.when(method) else ():
            if words := CONFLICTS.get((method.id, name, value)):
                with pytest.raises(mllab.InputError, match=words):
                    replace(method, **{name: value})
            else:
                yield replace(method, **{name: value})


def option_of(method):
    """Name what differs from the defaults, as in `k=100`."""
    defaults = mllab.method(method.id, task=method.task).settings()
    return ", ".join(f"{name}={value}" for name, value in method.settings().items() if value != defaults[name])


def fit_unless_listed(method, *data):
    """Fit the method. If its option is listed as refused, check the refusal and return None."""
    words = REFUSED_OPTIONS.get((method.id, method.task), {}).get(option_of(method))
    if words is None:
        return method.fit(*data)
    with pytest.raises(mllab.InputError, match=f"^{words}$"):
        method.fit(*data)
    return None


def required_refusal(method, X, y=None):
    """Give the words with which these settings must refuse this data, or None if they need not."""
    X = np.asarray(X, dtype=float)
    points = len(X)
    if not points:
        return r"There are no points yet\. Add some to learn from\."
    places = len(np.unique(X, axis=0))
    if method.task == "classify" and len(set(y)) == 1:
        return rf"All training points are of class {y[0]}\. Add points of another class\."
    has_prior = method.id == "gaussian" and method.estimate == "map"
    if method.id in ("gaussian", "mixture", "pca") and places == 1 and not has_prior:
        return r"All the points lie at one place, so they have no spread\. Add points elsewhere\."
    if method.id in ("kmeans", "mixture", "hierarchical") and method.k > places:
        return rf"k = {method.k} needs as many distinct training points, and the sample has {places}\. Lower k, .*"
    if method.id == "knn" and method.k > points:
        return rf"k is {method.k:,}, but there (is|are) only {points} training points?\. Lower k, or add points\."
    if method.id == "gmdh" and points < 6:
        return r"GMDH needs objects for both parts of its sample, 6 at least\. Add points\."
    if method.id == "genetic_search" and points < 6:
        return r"The search needs objects for both halves, 6 at least\. Add points\."
    if method.id == "pca" and method.components > min(X.shape):
        return rf"{points} training points of 2 features cannot have {method.components:,} principal components\. .*"
    return None


def allowed_refusals(method, X, y):
    """Yield the words of the refusals that these settings and this data invite, but need not meet."""
    X = np.asarray(X, dtype=float)
    yield from _of_divergence(method, X, y)
    yield from _of_too_few_points(method, X)
    yield from _of_too_much_work(method, len(set(y)) if method.task == "classify" else 0)
    reach = np.abs(X).max()
    if reach > 1e4 or reach < 1e-4:
        yield r"The features reach \S+ and vary by about \S+, which is too far from 1 for this method\. Standardise .*"
    if option_of(method) == "margin=hard" and (reach > 1e4 or not np.ptp(X, axis=0).any()):
        yield r"This kernel cannot separate the classes, so no hard margin exists\. Use a soft one\."


def _of_divergence(method, X, y):
    settings = method.settings()
    option = option_of(method)
    reach = np.abs(X).max()
    if "rate" in settings:
        long_steps = settings["rate"] >= 10 or settings.get("tau", 0) >= 10
        # One step may go uphill before the next ones come down.
        one_step = option in ("steps=1", "epochs=1")
        # These have no bound on their slope or their kernel, so the default rate suits only features near 1.
        steep = option in ("loss=quadratic", "loss=exponential", "kernel=poly", "kernel=linear")
        steep = steep and method.id in ("kernel_descent", "ranking")
        plain_descent = option in ("optimiser=gd", "optimiser=sgd", "optimiser=momentum") and reach > 10
        # A constant target is fitted from the start, and a kinked loss steps away from it.
        kinked = (method.id, option) == ("kernel_descent", "loss=quantile") and len(set(y)) == 1
        if long_steps or one_step or steep or plain_descent or kinked or reach > 1e4:
            yield DIVERGES
    if settings.get("pretraining_rate", 0) >= 10:
        yield r"A Boltzmann machine's weights grow without bound\. Lower the pretraining rate\."


def _of_too_few_points(method, X):
    settings = method.settings()
    has_neighbours = settings.get("base") == "knn" or "knn" in settings.get("members", ())
    if has_neighbours and (len(X) < 5 or settings.get("complexity", 0) < 0):
        yield NO_MEMBER + r"k is \d+, but there (is|are) only \d+ training points?\. Lower k, or add points\."
    if len(X) == 1 and (method.id == "stacking" or settings.get("weights") in ("error", "optimised")):
        yield r"Cross-validation needs two training points\. Add more\."
    if len(X) <= 2 and method.id == "mlp" and method.patience:
        yield r"Early stopping needs objects to set aside\. Add points, or turn it off\."
    if settings.get("width") == "variable" and method.k >= len(np.unique(X, axis=0)):
        yield rf"A variable window with k = {method.k} needs {method.k + 1} (distinct )?training points, .*"


def _of_too_much_work(method, classes):
    option = option_of(method)
    if (method.id, option) == ("kora", "thresholds=100"):
        yield r"Trying [\d,]+ conjunctions on \d+ objects would take too long\. Lower the conditions or the thr.*"
    if classes >= 15 and (words := TOO_LARGE.get((method.id, option))):
        yield words


def check_refusal(words, method, X, y=None):
    """Check that the refusal is one that this case warrants. Empty words mean that the method did not refuse."""
    if required := required_refusal(method, X, y):
        assert re.fullmatch(required, words), f"{words or 'It is accepted.'} It should be refused with: {required}"
    elif words:
        assert any(re.fullmatch(each, words) for each in allowed_refusals(method, X, y)), f"Unwarranted: {words}"
