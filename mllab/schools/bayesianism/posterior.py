"""The weights of a linear model have a Gaussian posterior, and the evidence tells how well a prior suits the data.

`F` is the design matrix, (objects, terms). `prior` is the spread s of each weight, and `noise` the spread σ of y.
"""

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

# Beyond this many weights a posterior takes a noticeable part of a second.
_MANY_WEIGHTS = 500
_MOST_REESTIMATES = 40


class Posterior(NamedTuple):
    mean: Floats
    """The mean weights, (terms, outputs), are flattened."""
    root: Floats
    """The covariance is root · rootᵀ."""
    log_evidence: float


def exact_posterior(F: Floats, y: Floats, prior: float, noise: float) -> Posterior:
    """A Gaussian prior and Gaussian noise give a Gaussian posterior, in closed form."""
    precision = F.T @ F / noise**2 + np.eye(F.shape[1]) / prior**2
    root, log_narrowing = covariance_root(precision, prior)  # A⁻¹ = root · rootᵀ
    mean = root @ (root.T @ (F.T @ y)) / noise**2
    squares = ((F @ mean - y) ** 2).sum()
    log_likelihood = -squares / (2 * noise**2) - len(y) * np.log(noise * np.sqrt(2 * np.pi))
    return Posterior(mean, root, log_evidence(log_likelihood, mean, prior, log_narrowing))


def laplace_posterior(F: Floats, y: Array, classes: int, prior: float, start: Floats) -> Posterior:
    """Put a Gaussian at the posterior's mode, with the same curvature there."""
    mode, log_likelihood, precision = newton_mode(F, y, classes, prior, start)
    root, log_narrowing = covariance_root(precision, prior)  # A⁻¹ = root · rootᵀ
    return Posterior(mode, root, log_evidence(log_likelihood, mode, prior, log_narrowing))


def log_evidence(log_likelihood: float, mean: Floats, prior: float, log_narrowing: float) -> float:
    """The evidence is the best fit times Occam's factor, which punishes finely tuned weights."""
    return float(log_likelihood - mean @ mean / (2 * prior**2) - log_narrowing)


def determined_weights(posterior: Posterior, prior: float) -> float:
    """Count γ, the weights that the data determine rather than the prior."""
    return float(max(len(posterior.mean) - (posterior.root**2).sum() / prior**2, 1e-3))


def reestimated_prior(posterior: Posterior, determined: float) -> float:
    """Raise the evidence by MacKay's update s² = ‖m‖² / γ."""
    return float(np.clip(np.sqrt(posterior.mean @ posterior.mean / determined), 0.03, 1e4))


def reestimated_noise(residuals: Floats, determined: float) -> float:
    """Raise the evidence by MacKay's update σ² = ‖Fm − y‖² / (ℓ − γ)."""
    freedom = max(len(residuals) - determined, 0.5)
    return max(float(np.sqrt((residuals**2).sum() / freedom)), 1e-4)


def newton_mode(F: Floats, y: Array, classes: int, prior: float, start: Floats) -> tuple[Floats, float, Floats]:
    """Find the most probable weights for classes, the log-likelihood there, and the log-posterior's curvature."""
    outputs = output_count(classes)
    # The criterion is a mean in bits, and the log-likelihood a sum in nats.
    tau = 1 / (2 * prior**2 * len(y) * LN2)
    # The constant term is a column of F, so that it has a prior too. The problem's own intercepts stay at zero.
    problem = Problem(F, y, logistic_risk(classes), (F.shape[1], outputs), L2, tau, intercept=False)
    newton = Newton(problem)
    weights = newton.optimum(np.append(np.zeros(outputs), start))
    log_likelihood = -float(problem.mean_loss(weights)) * len(y) * LN2
    precision = newton.hessian(weights)[outputs:, outputs:] * len(y) * LN2
    return weights[outputs:], log_likelihood, precision


def covariance_root(precision: Floats, prior: float) -> tuple[Floats, float]:
    """Find a root of the covariance, and the logarithm of the prior's volume over the posterior's."""
    if len(precision) > _MANY_WEIGHTS:
        from scipy.linalg.lapack import dtrtri

        # This is many times faster than the eigenvectors. Under a very wide prior, rounding may leave no factor.
        with suppress(np.linalg.LinAlgError):
            factor = np.linalg.cholesky(precision).T
            return dtrtri(factor)[0], float(np.log(factor.diagonal() * prior).sum())
    curvatures, axes = np.linalg.eigh(precision)
    curvatures = np.maximum(curvatures, 1 / prior**2)
    return axes / np.sqrt(curvatures), float(np.log(curvatures * prior**2).sum() / 2)


@dataclass(frozen=True, eq=False)
class Observations:
    """The objects are kept in the order in which they are seen, and give a posterior after any number of them."""

    design: Floats
    y: Array
    classes: int

    @property
    def outputs(self) -> int:
        return output_count(self.classes)

    @property
    def weight_count(self) -> int:
        return int(self.design.shape[1]) * self.outputs

    def posterior(self, seen: int, prior: float, noise: float, near: Floats | None = None) -> Posterior:
        """Find the posterior after the first `seen` objects. The search for a mode starts from `near`."""
        zeros = np.zeros(self.weight_count)
        if not seen:
            return Posterior(zeros, prior * np.eye(self.weight_count), 0.0)
        F, y = self.design[:seen], self.y[:seen]
        if self.classes:
            return laplace_posterior(F, y, self.classes, prior, zeros if near is None else near)
        return exact_posterior(F, y, prior, noise)

    def maximise_evidence(self, given_prior: float | None, given_noise: float | None) -> tuple[float, float]:
        """Find the spreads that make the data most probable, to two digits, for those that are not given."""
        if given_prior and given_noise:
            return given_prior, given_noise
        prior = given_prior or 3.0
        noise = given_noise or 0.5
        mean = None
        for _ in range(_MOST_REESTIMATES):
            before = (prior, noise)
            posterior = self.posterior(len(self.y), prior, noise, near=mean)
            mean = posterior.mean
            determined = determined_weights(posterior, prior)
            prior = given_prior or reestimated_prior(posterior, determined)
            noise = given_noise or reestimated_noise(self.design @ mean - self.y, determined)
            if np.allclose(before, (prior, noise), rtol=0.003, atol=0):
                break
        return given_prior or float(f"{prior:.2g}"), given_noise or float(f"{noise:.2g}")
