"""In a feature map each new feature is a product of functions of single features, so a grid factors by axis."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement, islice, product

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.errors import InputError
from mllab.base.words import power, subscript
from mllab.data.scaling import Scaler

MOST_FEATURES = 1000


@dataclass(frozen=True, eq=False)
class FeatureMap:
    kind: str
    """It is raw, polynomial, chebyshev, radial or sine."""
    degree: int
    scaler: Scaler
    """It brings the inputs to −1…1. Raw powers would lose most of their digits."""
    terms: Ints
    """This tells which function of each input goes into the product, as (new features, inputs)."""

    @staticmethod
    def fitted(kind: str, degree: int, X: Floats) -> "FeatureMap":
        inputs = X.shape[1]
        if is_raw(kind, degree):
            return FeatureMap("raw", 1, Scaler.identity(inputs), np.eye(inputs, dtype=np.int64))
        degrees = (
            [counts[j] for j in range(inputs)]
            for total in range(1, degree + 1)
            for counts in map(Counter, combinations_with_replacement(range(inputs), total))
        )
        every = {
            "polynomial": map(tuple, degrees),
            "chebyshev": map(tuple, degrees),
            "radial": product(range(degree + 1), repeat=inputs),
            "sine": (term for row in degrees for term in product(*({max(2 * k - 1, 0), 2 * k} for k in row))),
        }[kind]
        terms = list(islice(every, MOST_FEATURES + 1))
        if len(terms) > MOST_FEATURES:
            raise InputError(f"Degree {degree} makes over {MOST_FEATURES:,} features here. Lower the degree.")
        return FeatureMap(kind, degree, Scaler.unit_box(X), np.array(terms, dtype=np.int64))

    def near_origin(self, X: Floats) -> "FeatureMap":
        """Bring raw features to the origin and to unit size, if they are far from either."""
        scaler = Scaler.near_origin(X)
        return self if self.kind != "raw" or scaler.changes_nothing else replace(self, kind="polynomial", scaler=scaler)

    def apply(self, X: Floats) -> Floats:
        if self.kind == "raw":
            return X
        features = self._factors(0, X[:, 0])
        for j in range(1, X.shape[1]):
            features *= self._factors(j, X[:, j])
        return features

    def on_grid(self, weights: Floats, xs: Floats, ys: Floats) -> Floats:
        """Give w₀ + Σ wⱼ fⱼ for weights (1 + features, outputs), as (outputs, len(ys), len(xs))."""
        across = np.vstack([np.ones(len(xs)), self._factors(0, xs).T])
        down = np.column_stack([np.ones(len(ys)), self._factors(1, ys)])
        values: Floats = (down * weights.T[:, None]) @ across
        return values

    @cached_property
    def names(self) -> list[str]:
        inputs = self.terms.shape[1]
        letter = "x" if self.kind == "raw" else "u"
        symbols = [letter + subscript(j + 1) if inputs > 1 else letter for j in range(inputs)]
        if self.kind == "radial":
            return [f"φ{subscript(j + 1)}" for j in range(len(self.terms))]
        name = {"sine": _wave_name, "chebyshev": _chebyshev_name}.get(self.kind, power)
        return ["".join(map(name, symbols, term)).strip() for term in self.terms.tolist()]

    @cached_property
    def centres(self) -> Floats:
        """Radial features have these centres."""
        return self.scaler.undo(2.0 * self.terms / self.degree - 1)

    def _factors(self, feature: int, values: Floats) -> Floats:
        u = ((values - self.scaler.origin[feature]) / self.scaler.unit[feature])[:, None]
        if self.kind == "radial":
            basis = np.exp(-0.5 * ((u + 1) * self.degree / 2 - np.arange(self.degree + 1)) ** 2)
        elif self.kind == "chebyshev":
            basis = np.polynomial.chebyshev.chebvander(np.clip(u[:, 0], -1e6, 1e6), self.degree)
        elif self.kind == "sine":
            index = np.arange(2 * self.degree + 1)
            basis = np.cos(np.pi / 2 * ((index + 1) // 2 * u - index % 2))
        else:
            basis = np.vander(np.clip(u[:, 0], -1e6, 1e6) if self.degree > 1 else u[:, 0], self.degree + 1, True)
        return np.asarray(basis.take(self.terms[:, feature], axis=1))


def is_raw(kind: str, degree: int) -> bool:
    return kind == "raw" or (kind in ("polynomial", "chebyshev") and degree == 1)


def feature_note(kind: str, degree: int) -> str:
    """Say what the features f(u) are."""
    if is_raw(kind, degree):
        return ""
    features = {
        "polynomial": f"products of powers of u, up to degree {degree}",
        "chebyshev": f"products of Chebyshev polynomials of u, up to degree {degree}",
        "radial": f"bumps exp(−‖u − c‖² · {degree**2}/8), with {degree + 1} even centres c along each axis",
        "sine": f"products of sin and cos(kπu/2), whose k add up to {degree} at most",
    }[kind]
    return f"u is x scaled to −1…1, and f holds {features}."


def _chebyshev_name(symbol: str, exponent: int) -> str:
    return f"T{subscript(exponent)}({symbol})" if exponent > 1 else symbol * exponent


def _wave_name(symbol: str, index: int) -> str:
    frequency = (index + 1) // 2
    return f"{'sin' if index % 2 else 'cos'}({frequency if frequency > 1 else ''}π{symbol}/2) " if index else ""
