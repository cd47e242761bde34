"""A mixture of experts: linear models, and a softmax gate that shares the plane among them.

    p(y|x) = Σₜ gₜ(x)·pₜ(y|x),   gₜ(x) ∝ exp⟨vₜ, x⟩,   Σᵢ ln p(yᵢ|xᵢ) / ℓ − τ(‖v‖² + ‖w‖²) → max
    E step:  hᵢₜ ∝ gₜ(xᵢ)·pₜ(yᵢ|xᵢ)
    M step:  fit the gate to the shares hᵢₜ, and expert t to the objects with weights hᵢₜ

An expert is a softmax regression, or for values a linear one with Gaussian noise. There is no other base, since EM
needs a weighted likelihood. An M step need only improve each part, so it makes one damped Newton step, or solves
weighted least squares, and the criterion never falls. Features and values are standardised.

    v  gate, (experts, 1 + features)      w  experts, (experts, outputs, 1 + features)      τ  tau
    h  shares, (objects, experts)         x  inputs, (1 + features, objects)

The method is from Jacobs, Jordan, Nowlan and Hinton (1991), and its training by EM from Jordan and Jacobs (1994).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import in_blocks
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Auto, real, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.criteria.kernels import squared_distances
from mllab.data.generators import Recipe
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.model.method import Method
from mllab.model.model import Model
from mllab.model.protocols import Probabilistic, Rewindable
from mllab.optimisers.em import responsibilities, run_em
from mllab.optimisers.softmax_regression import log_softmax, softmax_newton_step

# This is a share of the values' variance. An expert that fits a few objects exactly would have an infinite likelihood.
_LEAST_VARIANCE = 1e-3
_MOST_WEIGHTS = 1000


class ExpertMixture(NamedTuple):
    """The weights act on the constant 1 and the standardised features."""

    gate: Floats
    experts: Floats
    variances: Floats
    """In regression, each expert's noise has this variance."""


class ExpertsProblem:
    """The problem holds one standardised sample, and makes the E and M steps on it."""

    def __init__(self, sample: Sample, tau: float) -> None:
        self.has_classes = bool(sample.classes)
        self.tau = tau
        # The M step sums over the objects, where the criterion takes their mean.
        self.penalty = tau * len(sample)
        self.feature_scaler = Scaler.standard(sample.X)
        self.value_scaler = Scaler.identity(sample.outputs) if sample.classes else Scaler.standard(sample.targets)
        self.inputs = self.inputs_of(sample.X)
        self.targets = self.value_scaler.apply(sample.targets).T.copy()

    def e_step(self, mixture: ExpertMixture) -> tuple[Floats, float]:
        """Share each object among the experts, by their competence and by how well they fit it."""
        log_competences = log_softmax(mixture.gate @ self.inputs)
        log_joint = log_competences + self.log_likelihoods(mixture)
        shares, log_likelihood = responsibilities(log_joint.T)
        squared_norm = (mixture.gate**2).sum() + (mixture.experts**2).sum()
        return shares, log_likelihood - self.tau * float(squared_norm)

    def m_step(self, mixture: ExpertMixture, shares: Floats) -> ExpertMixture:
        """Teach the gate to predict the shares, and each expert to answer its own share."""
        (gate,) = softmax_newton_step(mixture.gate[None], self.inputs, shares.T[None], self.penalty)
        fit = self.fit_classifiers if self.has_classes else self.fit_regressions
        experts, variances = fit(mixture, shares.T)
        return ExpertMixture(gate, experts, variances)

    def fit_classifiers(self, mixture: ExpertMixture, shares: Floats) -> tuple[Floats, Floats]:
        """Improve each softmax expert, counting an object by the expert's share of it."""
        counts = shares[:, None] * self.targets
        experts = softmax_newton_step(mixture.experts, self.inputs, counts, self.penalty)
        return experts, mixture.variances

    def fit_regressions(self, mixture: ExpertMixture, shares: Floats) -> tuple[Floats, Floats]:
        """Fit each linear expert by weighted least squares, and then its noise."""
        weighted = shares[:, None] * self.inputs
        ridges = 2 * self.penalty * mixture.variances[:, None, None] * np.eye(len(self.inputs))
        solutions = np.linalg.solve(weighted @ self.inputs.T + ridges, weighted @ self.targets.T)
        experts = np.asarray(solutions).swapaxes(1, 2)
        residuals = (experts @ self.inputs)[:, 0] - self.targets
        variances = (shares * residuals**2).sum(axis=1) / np.maximum(shares.sum(axis=1), 1e-300)
        return experts, np.maximum(variances, _LEAST_VARIANCE)

    def log_likelihoods(self, mixture: ExpertMixture) -> Floats:
        """Give ln pₜ(yᵢ|xᵢ), as (experts, objects)."""
        outputs = mixture.experts @ self.inputs
        if self.has_classes:
            return np.asarray((self.targets * log_softmax(outputs)).sum(axis=1))
        residuals = outputs[:, 0] - self.targets
        variances = mixture.variances[:, None]
        return np.asarray(-(residuals**2 / variances + np.log(2 * np.pi * variances)) / 2)

    def start(self, count: int, rng: np.random.Generator) -> ExpertMixture:
        """Make experts that know nothing, and a gate that gives each the cell around a centre, far from the others."""
        points = self.inputs[1:].T
        centres: Floats = points[rng.integers(len(points), size=1)]
        for _ in range(count - 1):
            farthest = squared_distances(centres, points).min(axis=0).argmax()
            centres = np.vstack([centres, points[farthest]])
        # This is −‖x − centre‖², less the term that all share.
        gate = np.column_stack([-(centres**2).sum(axis=1), 2 * centres])
        experts = np.zeros((count, len(self.targets), len(self.inputs)))
        return ExpertMixture(gate - gate.mean(axis=0), experts, np.ones(count))

    def inputs_of(self, X: Floats) -> Floats:
        return np.vstack([np.ones(len(X)), self.feature_scaler.apply(X).T])

    def answers(self, experts: Floats, inputs: Floats) -> Floats:
        """Give each expert's probabilities or values, as (experts, outputs, objects)."""
        outputs = experts @ inputs
        return np.exp(log_softmax(outputs)) if self.has_classes else self.value_scaler.undo(outputs)


@dataclass(frozen=True, kw_only=True)
class Experts(Method):
    id = "experts"
    name = "Mixture of experts"
    idea = "Let each linear model take the region where it is competent."
    school = "compositionism"
    showcase = "xor"
    loosened: ClassVar = {"tau": 1e-9}
    capacity = "experts"
    place = 107
    tasks = (CLASSIFY, REGRESS)

    experts: int = whole("Experts", 4, (1, 8), "How many linear models share the plane.", most=30, symbol="T")
    tau: float | Auto = real(
        "Regularisation",
        AUTO,
        (1e-6, 0.1),
        "The penalty on all weights. It softens the borders between regions. Auto is 0.0001 for up to two features, "
        "and for more 1/ℓ.",
        log=True,
        limits=(1e-9, 1e6),
        symbol="τ",
        simplifies=True,
    )
    iterations: int = whole("Iterations", 60, (1, 200), "The most rounds of E and M.", log=True, most=10_000)
    tolerance: float = real(
        "Tolerance", 1e-4, (1e-6, 1e-2), "EM ends when an iteration gains less.", log=True, limits=(0, 1), rare=True
    )

    @property
    def overfits_on(self) -> Recipe:
        """Two experts are enough for these, so that the others have only noise to learn."""
        if self.task == CLASSIFY:
            return Recipe(generator="xor", size=100, noise=0.25, label_noise=0.15, seed=3)
        return Recipe(generator="step", size=30, noise=0.5)

    def automatic(self, name: str, data: Sample) -> float:
        # With many features an expert can fit its few objects exactly, unless a prior holds its weights to unit size.
        return 1e-4 if data.features <= 2 else float(f"{1 / len(data):.2g}")

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["ExpertsModel"]:
        count = (1 + data.features) * max(self.experts, data.outputs)
        if count > _MOST_WEIGHTS:
            raise InputError(
                f"An expert or the gate takes up to {_MOST_WEIGHTS:,} weights, not {count:,}. Use fewer features."
            )
        problem = ExpertsProblem(data, self.settled("tau", data))
        history: list[tuple[ExpertMixture, float]] = []
        start = problem.start(self.experts, rng)
        for state in run_em(start, problem.e_step, problem.m_step, self.tolerance, self.iterations):
            if not state.after_e_step:
                history.append((state.parameters, state.objectives[-1]))
            yield ExpertsModel(data, state.step, problem, history, state.converged, state.exhausted)


@dataclass(frozen=True, eq=False)
class Expert(Model):
    """One expert answers alone, without the gate."""

    problem: ExpertsProblem
    weights: Floats

    continuous = True

    def scores(self, X: Floats) -> Floats:
        return np.asarray(self.problem.answers(self.weights[None], self.problem.inputs_of(X))[0].T)


@dataclass(frozen=True, eq=False)
class ExpertsModel(Rewindable, Probabilistic):
    problem: ExpertsProblem
    history: list[tuple[ExpertMixture, float]]
    """The whole run's weights and criterion are kept, at the start and after each M step."""
    converged: bool = False
    exhausted: bool = False

    continuous = True

    @property
    def mixture(self) -> ExpertMixture:
        return self.history[self.step // 2][0]

    def at_step(self, step: int) -> "ExpertsModel":
        return self if step == self.step else replace(self, step=step, converged=False, exhausted=False)

    def competences(self, X: Floats) -> Floats:
        """Give gₜ(x), as (objects, experts)."""
        return np.exp(log_softmax(self.mixture.gate @ self.problem.inputs_of(X))).T

    def mix_answers(self, X: Floats) -> Floats:
        """Weigh the experts' answers by their competences."""
        inputs = self.problem.inputs_of(X)
        competences = np.exp(log_softmax(self.mixture.gate @ inputs))
        answers = self.problem.answers(self.mixture.experts, inputs)
        return np.asarray((competences[:, None] * answers).sum(axis=0).T)

    def scores(self, X: Floats) -> Floats:
        return in_blocks(self.mix_answers, X, 4 * self.mixture.experts[..., 0].size)

    def probabilities(self, X: Floats) -> Floats:
        return self.scores(X)

    @cached_property
    def shares(self) -> Floats:
        """This is each expert's share of each object, as the latest E step found it."""
        mixture, _ = self.history[max(self.step - 1, 0) // 2]
        shares, _ = self.problem.e_step(mixture)
        return shares
