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
NO_MEMBER = r"{} cannot be a member here\. Use another method, or another complexity\. It says: "
K_OF_100 = re.escape("k is 100, but there are only 45 training points. Lower k, or add points.")

CONFLICTS = {
    ("kernel_descent", "optimiser", "adam"): "Adam scales each weight by itself, so its w is no sum of objects"
}
# These options, and no others, are refused on the small samples of the tests of every option.
REFUSED_OPTIONS = {
    ("knn", "classify"): {"k=100": K_OF_100},
    ("knn", "regress"): {"k=100": K_OF_100},
    ("kernel_descent", "classify"): {"loss=quadratic": DIVERGES, "tau=10.0": DIVERGES},
    ("kernel_descent", "regress"): {"kernel=poly": DIVERGES, "rate=10.0": DIVERGES},
    ("ranking", "classify"): dict.fromkeys(
        ["loss=exponential", "loss=quadratic", "tau=10.0", "rate=10.0", "steps=1"], DIVERGES
    ),
    ("mlp", "classify"): {"rate=10.0": DIVERGES},
    ("mlp", "regress"): {"rate=10.0": DIVERGES},
    ("autoencoder", "classify"): {"rate=10.0": DIVERGES},
    ("pca", "reduce"): {
        "components=10": r"30 training points of 2 features cannot have 10 principal components\. "
        r"Lower the components to 2\."
    },
    **{
        (id, task): {"complexity=-3": NO_MEMBER.format("Nearest neighbours") + K_OF_100}
        for id in ("voting", "stacking")
        for task in ("classify", "regress")
    },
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
    if method.id in ("gaussian", "mixture", "pca") and places == 1:
        return r"All the points lie at one place, so they have no spread\. Add points elsewhere\."
    if method.id in ("kmeans", "mixture") and method.k > places:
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


def allowed_refusals(method, X):
    """Yield the words of the refusals that depend on how a run goes, where the settings or the data invite them."""
    X = np.asarray(X, dtype=float)
    settings = method.settings()
    option = option_of(method)
    reach = np.abs(X).max()
    badly_scaled = reach > 1e4 or reach < 1e-4
    if badly_scaled:
        yield r"The features reach \S+ and vary by about \S+, which is too far from 1 for this method\. Standardise .*"
    if "rate" in settings:
        long_steps = settings["rate"] >= 10 or settings.get("tau", 0) >= 10
        # One step may go uphill before the next ones come down.
        one_step = option in ("steps=1", "epochs=1")
        if long_steps or one_step or reach > 1e4:
            yield DIVERGES
    if method.id in ("voting", "stacking") and (len(X) < 10 or method.complexity < 0):
        yield NO_MEMBER.format("Nearest neighbours") + r"k is \d+, but there (is|are) only \d+ training points?\. .*"
    if settings.get("pretraining_rate", 0) >= 10:
        yield r"A Boltzmann machine's weights grow without bound\. Lower the pretraining rate\."


def check_refusal(words, method, X, y=None):
    """Check that the refusal is one that this case warrants. Empty words mean that the method did not refuse."""
    if required := required_refusal(method, X, y):
        assert re.fullmatch(required, words), f"{words or 'It is accepted.'} It should be refused with: {required}"
    elif words:
        assert any(re.fullmatch(each, words) for each in allowed_refusals(method, X)), f"Unwarranted: {words}"
