"""Impurity: how mixed the answers in a node of a tree are.

    Gini:      I = 1 − Σ p²                 p = m/ℓ is the share of a class with m of the node's ℓ objects
    entropy:   I = −Σ p·log₂ p
    variance:  I = Σ (y − ȳ)² / ℓ

A split is judged by ℓ·I, summed over its two sides. Each function gives one class's term of ℓ·I from two running sums,
so that moving a cut past one object costs the same however large the node is. With weighted objects, ℓ and m are sums
of weights. The variance of the ones and zeros that mark the classes is Gini's index, so those two come out alike.
"""

from collections.abc import Callable

import numpy as np

GINI, ENTROPY, VARIANCE = range(3)
Impurity = Callable[[float, float], float]


def gini(in_class: float, size: float) -> float:
    """Give a class's term of ℓ·I = ℓ − Σ m²/ℓ. The first ℓ adds up alike for every split."""
    return -in_class * in_class / size


def entropy(in_class: float, size: float) -> float:
    """Give a class's term of ℓ·I = −Σ m·log₂(m/ℓ), where m of the ℓ objects are in the class."""
    return float(-in_class * np.log2(in_class / size)) if in_class > 0 else 0.0


def variance(total: float, size: float) -> float:
    """Give the last term of ℓ·I = Σy² − (Σy)²/ℓ. The first adds up alike for every split."""
    return -total * total / size
