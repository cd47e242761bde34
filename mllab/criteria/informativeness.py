"""How good a rule is that covers p of its class's P objects and n of the N others."""

import math

import numpy as np

from mllab.base.arrays import Floats, Ints

PRECISION, GAIN, GINI, FISHER, BOOSTING = range(5)

# Code, name and LaTeX.
INFORMATIVENESS = {
    "boosting": (BOOSTING, "√p − √n", r"\sqrt{p}-\sqrt{n}"),
    "precision": (PRECISION, "Precision", r"\frac{p}{p+n}"),
    "gain": (GAIN, "Information gain", r"H(y)-H(y\mid R)"),
    "gini": (GINI, "Gini", r"G(y)-G(y\mid R)"),
    "fisher": (FISHER, "Fisher's exact test", r"-\log_2\frac{C_P^p\,C_N^n}{C_{P+N}^{p+n}}"),
}

# What a formula's letters stand for, beyond p and n.
LETTERS = {
    "gain": "H is the entropy in bits, of the rule's class against the rest.",
    "gini": "G = 2q(1 − q), where q is the share of the rule's class.",
    "fisher": "P and N count all objects of the class, and all others.",
}


def informativeness(code: int, p: float, n: float, P: float, N: float) -> float:
    if code == BOOSTING:
        return math.sqrt(p) - math.sqrt(n)
    if code == PRECISION:
        return p / (p + n)
    rest_p, rest_n = max(P - p, 0.0), max(N - n, 0.0)
    if code == FISHER:
        value = (_log_ways(P, N) - _log_ways(p, n) - _log_ways(rest_p, rest_n)) / math.log(2)
    else:
        value = (_impurity(code, P, N) - _impurity(code, p, n) - _impurity(code, rest_p, rest_n)) / (P + N)
    # These three are as large for a rule that avoids its class, which is of no use.
    return value if p * N >= n * P else -value


def pareto_front(p: Floats, n: Floats) -> Ints:
    """The rules that no other beats in both p and n, from the largest p down. Of equal ones, the first."""
    ranked = np.lexsort((n, -p))
    return ranked[n[ranked] < np.minimum.accumulate(np.append(np.inf, n[ranked]))[:-1]]


def _impurity(code: int, p: float, n: float) -> float:
    """Entropy or Gini's index, times the number of objects."""
    if p <= 0 or n <= 0:
        return 0.0
    if code == GINI:
        return 2 * p * n / (p + n)
    return -(p * math.log(p / (p + n)) + n * math.log(n / (p + n))) / math.log(2)


def _log_ways(p: float, n: float) -> float:
    return math.lgamma(p + n + 1) - math.lgamma(p + 1) - math.lgamma(n + 1)
