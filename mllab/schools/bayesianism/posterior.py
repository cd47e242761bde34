"""The Gaussian posterior of a linear model's weights, and the evidence for its prior."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.criteria.losses import LN2
from mllab.criteria.regularisers import L2
from mllab.criteria.risk import logistic_risk, output_count
from mllab.optimisers.newton import Newton
from mllab.optimisers.problem import Problem

# Beyond this many weights a belief takes a noticeable part of a second.
_MANY_WEIGHTS = 500


class Belief(NamedTuple):
    mean: Floats
    """Of the weights (terms, outputs), flattened."""
    root: Floats
    """The covariance is root · rootᵀ."""
    log_evidence: float


@dataclass(frozen=True, eq=False)
class Evidence:
    """The objects in the order that they are seen, and the belief after any number of them."""

    design: Floats
    y: Array
    classes: int

    @property
    def outputs(self) -> int:
        return output_count(self.classes)

    @property
    def weight_count(self) -> int:
        return int(self.design.shape[1]) * self.outputs

    def belief(self, seen: int, prior: float, noise: float, near: Floats | None = None) -> Belief:
        """After the first `seen` objects. The search for a mode starts from `near`."""
        count = self.weight_count
        if not seen:
            return Belief(np.zeros(count), prior * np.eye(count), 0.0)
        F, y = self.design[:seen], self.y[:seen]
        if self.classes:
            mean, misfit, precision = self._mode(seen, prior, np.zeros(count) if near is None else near)
            root, log_narrowing = _root(precision, prior)
        else:
            root, log_narrowing = _root(F.T @ F / noise**2 + np.eye(count) / prior**2, prior)
            mean = root @ (root.T @ (F.T @ y)) / noise**2
            misfit = ((F @ mean - y) ** 2).sum() / (2 * noise**2) + seen * np.log(noise * np.sqrt(2 * np.pi))
        return Belief(mean, root, float(-misfit - mean @ mean / (2 * prior**2) - log_narrowing))

    def _mode(self, seen: int, prior: float, near: Floats) -> tuple[Floats, float, Floats]:
        """The most probable weights for classes, minus the log-likelihood there, and the log-posterior's curvature."""
        F, outputs = self.design[:seen], self.outputs
        # The criterion is a mean in bits, and the log-likelihood a sum in nats.
        risk, tau = logistic_risk(self.classes), 1 / (2 * prior**2 * seen * LN2)
        # The constant term is a column of the design, so that it has a prior too.
        problem = Problem(F, self.y[:seen], risk, (F.shape[1], outputs), L2, tau, intercept=False)
        newton = Newton(problem)
        weights = newton.optimum(np.append(np.zeros(outputs), near))
        misfit = float(problem.mean_loss(weights)) * seen * LN2
        return weights[outputs:], misfit, newton.hessian(weights)[outputs:, outputs:] * seen * LN2

    def most_evident(self, prior: float | None, noise: float | None) -> tuple[float, float]:
        """The spreads that make the data most probable, for those not given (MacKay's iteration)."""
        seen, spreads, belief = len(self.y), (prior or 3.0, noise or 0.5), None
        for _ in range(0 if prior and noise else 40):
            belief = self.belief(seen, *spreads, near=belief.mean if belief else None)
            # How many weights the data determine, rather than the prior.
            determined = max(len(belief.mean) - (belief.root**2).sum() / spreads[0] ** 2, 1e-3)
            squares = 1.0 if self.classes else ((self.design @ belief.mean - self.y) ** 2).sum()
            found = np.sqrt([float(belief.mean @ belief.mean) / determined, squares / max(seen - determined, 0.5)])
            before = spreads
            spreads = prior or float(np.clip(found[0], 0.03, 1e4)), noise or max(float(found[1]), 1e-4)
            if np.allclose(before, spreads, rtol=0.003, atol=0):
                break
        return prior or float(f"{spreads[0]:.2g}"), noise or float(f"{spreads[1]:.2g}")


def _root(precision: Floats, prior: float) -> tuple[Floats, float]:
    """A root of the covariance, and the logarithm of the prior's volume over the posterior's."""
    if len(precision) > _MANY_WEIGHTS:
        from scipy.linalg.lapack import dtrtri

        # Many times faster than the eigenvectors. Under a very wide prior, rounding may leave no factor.
        with suppress(np.linalg.LinAlgError):
            factor = np.linalg.cholesky(precision).T
            return dtrtri(factor)[0], float(np.log(factor.diagonal() * prior).sum())
    curvatures, axes = np.linalg.eigh(precision)
    curvatures = np.maximum(curvatures, 1 / prior**2)
    return axes / np.sqrt(curvatures), float(np.log(curvatures * prior**2).sum() / 2)
