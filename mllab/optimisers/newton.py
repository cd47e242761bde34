"""Newton's method fits a parabola to the criterion of a linear model, and moves to its bottom.

    w ← w − H⁻¹g        g = ∇Q and H = ∇²Q; the move is halved until Q falls enough

With it, any criterion of `linear` is solved exactly. Kinks are rounded off, ever more finely. On a criterion that is
not convex the optimum is local. For L0, weights are added one by one and, if there are few, also eliminated.

The test of whether Q falls enough is from Armijo (1966).
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.blocks import blocks
from mllab.base.errors import InputError
from mllab.criteria.losses import ABSOLUTE, CURVATURE, HINGE, SLOPE
from mllab.criteria.regularisers import L0, L2, is_kinked, penalty_term
from mllab.criteria.risk import RESIDUAL, WORST_RIVAL, Risk
from mllab.optimisers.joint_problem import JointProblem
from mllab.optimisers.problem import FROZEN, PENALISED, Problem

_MANY_WEIGHTS = 100
MOST_WEIGHTS = 1500
_MOST_ELIMINATED = 30
_L0_PATIENCE = 4
_MOST_PRODUCTS = 2_000_000
_BLURS = 10.0 ** -np.arange(11)
# On separable classes the optimum is at infinity, so a loss this small counts as reached.
_VANISHED_LOSS = 1e-10


def newton_direction(gradient: Floats, hessian: Floats) -> Floats:
    """Give −H⁻¹g, turned downhill where Q is concave, and plain −g where Q is flat."""
    curvatures, axes = np.linalg.eigh(hessian)
    curvatures = np.abs(curvatures)
    curvatures[curvatures <= 1e-14 * curvatures.max()] = 1.0
    return np.asarray(-(axes @ (axes.T @ gradient / curvatures)))


def newton_step(
    Q: Callable[[Floats], float], w: Floats, value: float, gradient: Floats, direction: Floats
) -> tuple[Floats, float] | None:
    """Go to the bottom of the parabola, or halve the move until Q falls enough from `value`."""
    promised = -gradient @ direction
    for length in 0.5 ** np.arange(60):
        moved = w + length * direction
        lower = Q(moved)
        if lower < value - 1e-4 * length * promised:
            return moved, lower
    return None


def _balanced_direction(gradient: Floats, hessian: Floats) -> Floats:
    """Find Newton's direction in units where H has ones on its diagonal, which keeps more digits."""
    scale = np.sqrt(np.abs(hessian.diagonal()))
    scale[scale < 1e-100] = 1.0
    balanced = hessian / scale / scale[:, None]
    if len(gradient) > _MANY_WEIGHTS:
        # Cholesky's factor is many times faster than the eigenvectors, but exists only where Q is convex.
        from scipy.linalg import cho_factor, cho_solve

        with suppress(np.linalg.LinAlgError):
            factor = cho_factor(balanced + 1e-11 * np.eye(len(gradient)), lower=True, check_finite=False)
            return np.asarray(-cho_solve(factor, gradient / scale, check_finite=False) / scale)
    return newton_direction(gradient / scale, balanced) / scale


def _direction_among(moving: Bools, gradient: Floats, hessian: Floats) -> Floats:
    """Find Newton's direction if only these weights may move."""
    if np.count_nonzero(moving) == len(moving):
        return _balanced_direction(gradient, hessian)
    direction = np.zeros(len(moving))
    direction[moving] = _balanced_direction(gradient[moving], hessian[np.ix_(moving, moving)])
    return direction


def _is_sparse(problem: Problem) -> bool:
    return is_kinked(problem.regulariser) and problem.regulariser != L0 and problem.tau > 0


def bends_sharply(risk: Risk) -> bool:
    return risk.loss == HINGE or risk.loss >= ABSOLUTE or risk.form == WORST_RIVAL


def needs_rounding(problem: Problem) -> bool:
    """Tell whether the criterion has kinks, or bends so sharply that it is best approached through a rounder one."""
    return bends_sharply(problem.risk) or _is_sparse(problem)


class Newton:
    """It works on centred features, which changes only the intercepts and keeps the Hessian well conditioned."""

    def __init__(self, problem: Problem) -> None:
        if isinstance(problem, JointProblem):
            raise InputError("This criterion has several terms, and only gradient steps minimise it.")
        if len(problem.roles) > MOST_WEIGHTS:
            raise InputError(
                f"Newton's method takes up to {MOST_WEIGHTS:,} weights, and this model has "
                f"{len(problem.roles):,}. Use fewer features, or a gradient optimiser."
            )
        # Each feature's values are adjacent in memory, since NumPy is slow along short rows.
        self._design = np.ones((problem.objects, 1 + problem.X.shape[1]), order="F")
        X = self._design[:, 1:]
        X[:] = problem.X
        # A constant feature must become exactly zero.
        self._centre = np.where((X[0] == X).all(axis=0), X[0], X.mean(axis=0)) * problem.intercept
        X -= self._centre
        self._problem = replace(problem, X=X)
        self._moving = problem.roles != FROZEN
        self._strengths = problem.tau * (problem.roles == PENALISED)

    def steps(self, start: Floats, most: int) -> Iterator[Floats]:
        """Take plain Newton steps, until they stop helping. The criterion must be smooth."""
        for weights in self._iterates(self._shifted(start, 1), self._moving, 0.0, most):
            yield self._shifted(weights, -1)

    def solve(self, start: Floats) -> Iterator[Floats]:
        """Yield ever better weights, of which the last are the optimum: a local one, unless Q is convex."""
        problem = self._problem
        weights = self._shifted(start, 1)
        wide = problem.sizes[0] > problem.objects and len(start) > _MANY_WEIGHTS
        if wide and problem.regulariser == L2 and problem.tau and not start.any():
            yield from (self._shifted(better, -1) for better in self._solve_in_span())
            return
        if problem.regulariser != L0 or not problem.tau:
            yield from (self._shifted(better, -1) for better in self._refinements(weights, self._moving))
            return
        best = self._value(weights, 0.0)
        few = len(weights) <= _MOST_ELIMINATED
        for subset in chain(self._additions(), self._eliminations(weights) if few else ()):
            if (value := self._value(subset, 0.0)) < best:
                best = value
                yield self._shifted(subset, -1)

    def optimum(self, start: Floats) -> Floats:
        return [start, *self.solve(start)][-1]

    def hessian(self, weights: Floats) -> Floats:
        """Give the Hessian of a smooth criterion without an intercept."""
        return self._derivatives(weights, 0.0)[1]

    def parabola(self, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """Give the gradient and the Hessian of a smooth criterion, and the move to the bottom of its parabola."""
        gradient, hessian = self._derivatives(self._shifted(weights, 1), 0.0)
        direction = _direction_among(self._moving, gradient, hessian)
        centring = np.array([self._shifted(unit, 1) for unit in np.eye(len(weights))])
        return centring @ gradient, centring @ hessian @ centring.T, self._shifted(direction, -1)

    def _solve_in_span(self) -> Iterator[Floats]:
        """From zero, L2 never lets the weights leave the objects' span, which has fewer dimensions than X."""
        problem = self._problem
        basis = np.linalg.qr(problem.X.T)[0]
        narrow = replace(problem, X=problem.X @ basis, sizes=(problem.objects, problem.sizes[1]))
        for weights in Newton(narrow).solve(np.zeros(len(narrow.roles))):
            matrix = weights.reshape(1 + problem.objects, -1)
            yield np.vstack([matrix[:1], basis @ matrix[1:]]).ravel()

    def _refinements(self, weights: Floats, moving: Bools) -> Iterator[Floats]:
        problem = self._problem
        if not needs_rounding(problem):
            yield from self._iterates(weights, moving, 0.0, 500)
            return
        # Kinks are rounded off, and sharpened tenfold each time. The optimum moves nearly in proportion.
        previous = weights
        for stage, blur in enumerate(_BLURS):
            guess = weights + (weights - previous) / 10 if stage > 1 else weights
            guess = min(weights, guess, key=lambda candidate: self._value(candidate, blur))
            previous = weights
            weights = [guess, *self._iterates(guess, moving, blur, 100)][-1]
            if _is_sparse(problem) and stage == len(_BLURS) - 1:
                # A weight that still shrinks with the blur is on its way to exactly zero.
                vanishing = (problem.roles == PENALISED) & (np.abs(weights) <= np.abs(previous) / 2)
                weights = np.where(vanishing, 0.0, weights)
            yield weights

    def _refitted(self, weights: Floats, moving: Bools) -> Floats:
        return [weights * moving, *self._refinements(weights * moving, moving)][-1]

    def _additions(self) -> Iterator[Floats]:
        """For L0: from no weights, add the one that would gain most, until several in a row have not paid."""
        moving = self._moving & (self._problem.roles != PENALISED)
        weights = np.zeros(len(moving))
        best = np.inf
        fruitless = 0
        while fruitless < _L0_PATIENCE:
            weights = self._refitted(weights, moving)
            yield weights
            value = self._value(weights, 0.0)
            fruitless = fruitless + 1 if value >= best else 0
            best = min(best, value)
            absent = self._moving & ~moving
            if not absent.any():
                return
            # This is the gain on a quadratic criterion, once the weights that are in have adapted.
            gradient, hessian = self._derivatives(weights, _BLURS[1])
            links = hessian[np.ix_(moving, absent)]
            explained = (links * (np.linalg.pinv(hessian[np.ix_(moving, moving)], hermitian=True) @ links)).sum(axis=0)
            bends = np.abs(np.diag(hessian)[absent] - explained) + 1e-9 * np.abs(np.diag(hessian)[absent]) + 1e-200
            moving[np.flatnonzero(absent)[(gradient[absent] ** 2 / bends).argmax()]] = True

    def _eliminations(self, weights: Floats) -> Iterator[Floats]:
        """For L0: from all the weights, drop the one that is missed least, again and again."""
        moving = self._moving.copy()
        while (candidates := np.flatnonzero(moving & (self._problem.roles == PENALISED))).size:
            weights = self._refitted(weights, moving)
            yield weights
            hessian = self._derivatives(weights, _BLURS[2])[1][np.ix_(moving, moving)]
            variances = np.zeros(len(weights))
            variances[moving] = np.diag(np.linalg.pinv(hessian, hermitian=True))
            rises = weights[candidates] ** 2 / np.maximum(np.abs(variances[candidates]), 1e-200)
            moving[candidates[rises.argmin()]] = False

    def _iterates(self, weights: Floats, moving: Bools, blur: float, most: int) -> Iterator[Floats]:
        value = self._value(weights, blur)
        for _ in range(most if moving.any() else 0):
            gradient, hessian = self._derivatives(weights, blur)
            direction = _direction_among(moving, gradient, hessian)
            promised = -gradient @ direction
            vanished = self._problem.risk.form != RESIDUAL and value < _VANISHED_LOSS
            if vanished or promised <= max(1e-14, blur * 1e-4) * value:
                return
            reached = newton_step(partial(self._value, blur=blur), weights, value, gradient, direction)
            if reached is None:
                return
            weights, value = reached
            yield weights

    def _value(self, weights: Floats, blur: float) -> float:
        problem = self._problem
        loss_blur, penalty_blur = self._blurs(blur)
        with np.errstate(over="ignore", invalid="ignore"):
            return float(problem.mean_loss(weights, loss_blur) + problem.tau * problem.penalty(weights, penalty_blur))

    def _blurs(self, blur: float) -> tuple[float, float]:
        """Give the blur in the units of the outputs, and in those of the weights."""
        return (blur * self._units[0], blur * self._units[1]) if blur else (0.0, 0.0)

    @cached_property
    def _units(self) -> tuple[float, float]:
        problem = self._problem
        unit = (float(problem.y.std()) or 1.0) if problem.risk.form == RESIDUAL else 1.0
        return unit, unit / (float(problem.X.std(axis=0).max()) or 1.0)

    def _derivatives(self, weights: Floats, blur: float) -> tuple[Floats, Floats]:
        problem = self._problem
        rows, outputs = 1 + problem.sizes[0], problem.sizes[1]
        loss_blur, penalty_blur = self._blurs(blur)
        gradient = np.zeros((rows, outputs))
        hessian = np.zeros((rows, outputs, rows, outputs))
        for block in blocks(problem.objects, outputs * max(rows, outputs)):
            design = self._design[block]
            values = design @ weights.reshape(rows, outputs)
            slopes, curvatures = problem.derivatives(values, problem.y[block], loss_blur)
            gradient += design.T @ slopes
            self._add_curvatures(hessian, block, curvatures)
        slope = self._strengths * penalty_term(problem.regulariser, weights, SLOPE, problem.mu, penalty_blur)
        curvature = self._strengths * penalty_term(problem.regulariser, weights, CURVATURE, problem.mu, penalty_blur)
        square = hessian.reshape(len(weights), len(weights)) / problem.objects
        diagonal = square.ravel()[:: len(weights) + 1]
        diagonal += curvature
        return gradient.ravel() / problem.objects + slope, square

    def _add_curvatures(self, hessian: Floats, block: slice, curvatures: Floats) -> None:
        """Add Σᵢ fₐ(xᵢ)·f_b(xᵢ)·∂²Lᵢ/∂gⱼ∂gₖ over the block's objects to each hessian[a, j, b, k]."""
        rows, outputs = hessian.shape[:2]
        # Many outputs share the products of the features, if there is room to keep those.
        if outputs > 1 and self._design.size * rows <= _MOST_PRODUCTS:
            products, pairs = self._products
            sums = products[:, block] @ curvatures.reshape(len(curvatures), -1)
            hessian += sums.take(pairs, axis=0).reshape(rows, rows, outputs, outputs).swapaxes(1, 2)
            return
        features = self._design[block].T
        for j in range(outputs):
            spread = np.multiply(features[:, None], curvatures[:, j].T, order="C").reshape(-1, len(curvatures))
            hessian[:, j] += (features @ spread.T).reshape(rows, rows, outputs)

    @cached_property
    def _products(self) -> tuple[Floats, Ints]:
        """Give fₐ·f_b for each b ≤ a, as (pairs, objects), and the number of the pair for any a and b."""
        features = self._design.T
        products = np.concatenate([features[a] * features[: a + 1] for a in range(len(features))])
        numbers = np.arange(len(features))
        a = np.maximum.outer(numbers, numbers)
        b = np.minimum.outer(numbers, numbers)
        return products, a * (a + 1) // 2 + b

    def _shifted(self, weights: Floats, sign: int) -> Floats:
        """Convert to the weights of centred features, or with sign −1 back."""
        matrix = weights.reshape(1 + len(self._centre), -1).copy()
        matrix[0] += sign * self._centre @ matrix[1:]
        return matrix.ravel()
