"""Informativeness tells how good a rule is that covers p of its class's P objects and n of the N others."""

import math
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats, Ints

# A compiled loop chooses its criterion by one of these codes.
PRECISION, GAIN, GINI, FISHER, BOOSTING = range(5)


class RuleCriterion(NamedTuple):
    code: int
    name: str
    latex: str


INFORMATIVENESS = {
    "boosting": RuleCriterion(BOOSTING, "√p − √n", r"\sqrt{p}-\sqrt{n}"),
    "precision": RuleCriterion(PRECISION, "Precision", r"\frac{p}{p+n}"),
    "gain": RuleCriterion(GAIN, "Information gain", r"H(y)-H(y\mid R)"),
    "gini": RuleCriterion(GINI, "Gini", r"G(y)-G(y\mid R)"),
    "fisher": RuleCriterion(FISHER, "Fisher's exact test", r"-\log_2\frac{C_P^p\,C_N^n}{C_{P+N}^{p+n}}"),
}


def boosting_criterion(p: float, n: float) -> float:
    """The larger this is, the more the rule's vote can lower the exponential loss."""
    return math.sqrt(p) - math.sqrt(n)


def precision(p: float, n: float) -> float:
    """Give the share of the rule's class among what it covers."""
    return p / (p + n)


def information_gain(p: float, n: float, P: float, N: float) -> float:
    """The entropy falls by this much when the covered objects are parted from the rest."""
    return (_entropy(P, N) - _entropy(p, n) - _entropy(P - p, N - n)) / (P + N)


def gini_gain(p: float, n: float, P: float, N: float) -> float:
    """Gini's index falls by this much when the covered objects are parted from the rest."""
    return (_gini(P, N) - _gini(p, n) - _gini(P - p, N - n)) / (P + N)


def fisher_test(p: float, n: float, P: float, N: float) -> float:
    """Give −log₂ of the hypergeometric probability of covering p and n by chance."""
    return (_log_ways(P, N) - _log_ways(p, n) - _log_ways(P - p, N - n)) / math.log(2)


def informativeness(code: int, p: float, n: float, P: float, N: float) -> float:
    """Work out the criterion that has this code. The larger it is, the better the rule."""
    if code == BOOSTING:
        return boosting_criterion(p, n)
    if code == PRECISION:
        return precision(p, n)
    if code == FISHER:
        value = fisher_test(p, n, P, N)
    elif code == GINI:
        value = gini_gain(p, n, P, N)
    else:
        value = information_gain(p, n, P, N)
    # These three are as large for a rule that avoids its class, which is of no use.
    return value if p * N >= n * P else -value


def pareto_front(p: Floats, n: Floats) -> Ints:
    """List the rules that no other beats in both p and n, from the largest p down. Of equal ones, take the first."""
    ranked = np.lexsort((n, -p))
    least_n_before = np.minimum.accumulate(np.append(np.inf, n[ranked]))[:-1]
    return ranked[n[ranked] < least_n_before]


def _entropy(p: float, n: float) -> float:
    """Give the entropy in bits, times the number of objects."""
    if p <= 0 or n <= 0:
        return 0.0
    return -(p * math.log(p / (p + n)) + n * math.log(n / (p + n))) / math.log(2)


def _gini(p: float, n: float) -> float:
    """Give Gini's index, times the number of objects."""
    if p <= 0 or n <= 0:
        return 0.0
    return 2 * p * n / (p + n)


def _log_ways(p: float, n: float) -> float:
    """Give the logarithm of the number of ways to choose p objects among p + n."""
    # Rounding can leave a difference of weights just below zero.
    p = max(p, 0.0)
    n = max(n, 0.0)
    return math.lgamma(p + n + 1) - math.lgamma(p + 1) - math.lgamma(n + 1)
