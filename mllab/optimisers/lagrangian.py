"""Lagrangian duality, for polynomials in one variable.

    primal:         p* = min f(x)          with g(x) ≤ 0
    Lagrangian:     L(x, λ) = f(x) + λg(x)
    dual function:  q(λ) = inf L(x, λ)     over all x, allowed or not
    dual:           d* = sup q(λ)          with λ ≥ 0

Where x is allowed, λg(x) ≤ 0. So every q(λ) is a lower bound on p*, and the gap p* − d* is never negative.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Polynomial

from mllab.base.arrays import Floats

_HUGE_MULTIPLIER = 2.0**40
_HALVINGS = 90


class Optimum(NamedTuple):
    place: float
    """It is infinite where the value is approached and never reached."""
    value: float


@dataclass(frozen=True, eq=False)
class ConstrainedProblem:
    f: Polynomial
    g: Polynomial
    edge: float = -np.inf
    """The problem is defined from this x on."""
    jump: float = 0.0
    """At the edge itself, f is higher by so much. That leaves a convex f convex."""

    def lagrangian(self, multiplier: float) -> Polynomial:
        return (self.f + multiplier * self.g).trim()

    def _candidates(self, *polynomials: Polynomial) -> Floats:
        """List the real roots that lie in the domain, and its edge."""
        roots = np.concatenate([each.roots() for each in polynomials])
        places = np.append(roots[np.abs(roots.imag) < 1e-7].real, self.edge)
        return np.asarray(places[np.isfinite(places) & (places >= self.edge)])

    @cached_property
    def primal(self) -> Optimum:
        """The least f lies where its slope is zero, or where the allowed region ends."""
        places = self._candidates(self.f.deriv(), self.g)
        allowed = places[self.g(places) <= 1e-12]
        values = self.f(allowed) + self.jump * (allowed == self.edge)
        return Optimum(float(allowed[values.argmin()]), float(values.min()))

    def dual_function(self, multiplier: float) -> Optimum:
        """Give q(λ), and the x at which L comes down to it. An infimum passes under the jump."""
        L = self.lagrangian(multiplier)
        if L.degree() % 2 and np.isinf(self.edge):
            return Optimum(-np.inf * np.sign(L.coef[-1]), -np.inf)
        places = self._candidates(L.deriv())
        values = L(places)
        return Optimum(float(places[values.argmin()]), float(values.min()))

    def _dual_rises(self, multiplier: float) -> bool:
        """The slope of q is g at the x that minimises L."""
        x, value = self.dual_function(multiplier)
        return bool(np.isinf(value) or self.g(x) > 0)

    @cached_property
    def dual(self) -> Optimum:
        """Since q is concave, bisection finds where it stops rising."""
        low = 0.0
        high = _HUGE_MULTIPLIER
        if self._dual_rises(high):
            return Optimum(np.inf, round(self.dual_function(high).value, 9))
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            if self._dual_rises(middle):
                low = middle
            else:
                high = middle
        return Optimum(round(high, 9), round(self.dual_function(high).value, 9))
