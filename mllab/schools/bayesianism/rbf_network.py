"""A network of radial basis functions: each class's density is a mixture of Gaussians.

    a(x) = argmax_y λ_y·P_y·p(x|y),      p(x|y) = Σⱼ w_yⱼ·N(x; μ_yⱼ, C_yⱼ)
    in each class, EM raises Σᵢ ln p(xᵢ|y):
    E step:  gᵢⱼ ∝ wⱼ·N(xᵢ; μⱼ, Cⱼ)      M step:  fit wⱼ, μⱼ and Cⱼ to the objects with weights gᵢⱼ

Each Gaussian is a neuron of the hidden layer, the next layer adds up those of a class, and Bayes' rule answers. The
steps are those of `mixture.py`. By default each component holds κ = max(1, n/2) imagined objects, for n features, so
that none collapses.

    w  weights, (k,)      μ  means, (k, n)      C  covariances, (k, n, n)      g  shares, (the class's objects, k)
    P  priors      λ  costs      κ  strength

Such networks are from Broomhead and Lowe (1988) and Moody and Darken (1989), and EM from Dempster, Laird and Rubin
(1977).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import AUTO, OPTIMISER, PENALTY, Auto, choice, real, whole
from mllab.criteria.normals import SHAPES, SHAPES_HELP, Mixture, feature_units, require_room
from mllab.data.sample import Sample
from mllab.model.protocols import Rewindable
from mllab.optimisers.em import EmState
from mllab.schools.bayesianism.bayes_rule import BayesClassifier, BayesSettings
from mllab.schools.bayesianism.gaussian_classes import class_moments
from mllab.schools.bayesianism.mixture import MixtureProblem
from mllab.schools.common.centres import seed_centres


@dataclass(frozen=True, kw_only=True)
class RbfNetwork(BayesSettings):
    id = "rbf_network"
    name = "RBF network"
    idea = "Fit a mixture of Gaussians to each class by EM, then apply Bayes' rule."
    school = "bayesianism"
    place = 5
    showcase = "mixture"
    overfits_on = "moons"
    capacity = "k"

    k: int = whole(
        "Components",
        3,
        (1, 12),
        "For each class. A class with fewer distinct objects gets fewer.",
        most=100,
        symbol="k",
    )
    covariance: str = choice("Covariance", "full", SHAPES, SHAPES_HELP)
    strength: float | Auto = real(
        "Prior's strength",
        AUTO,
        (0, 20),
        "Each component also holds so many imagined objects, which keeps it from collapsing. 0 is maximum likelihood. "
        "Auto is one for every two features.",
        limits=(0, 1e9),
        symbol="κ",
        simplifies=True,
        part=PENALTY,
    )
    tolerance: float = real(
        "Tolerance",
        1e-3,
        (1e-8, 0.1),
        "A class's EM stops when an iteration adds no more than this to the objective, for one object.",
        log=True,
        limits=(0, 1),
        rare=True,
        part=OPTIMISER,
    )
    iterations: int = whole("Most iterations", 200, (1, 500), "Of EM.", log=True, most=3000, rare=True, part=OPTIMISER)

    def automatic(self, name: str, data: Sample) -> float:
        """The more features, the more objects a covariance needs."""
        return max(data.features / 2, 1.0)

    def problems(self, data: Sample) -> list[MixtureProblem]:
        """Each class is a problem of its own for EM."""
        # The imagined objects of a component fill a k-th of a typical class's volume.
        _, _, scatters = class_moments(data)
        within = scatters.sum(axis=0).diagonal() / len(data)
        prior_covariance = np.diag(within) / self.k ** (2 / data.features)
        units = feature_units(data.X)
        strength = self.settled("strength", data)
        classes = [data.X[data.y == label] for label in range(data.outputs)]
        return [MixtureProblem(own, self.covariance, units, strength, prior_covariance) for own in classes]

    def runs_by_class(self, data: Sample, rng: np.random.Generator) -> list[Iterator[EmState[Mixture]]]:
        """Start a run of EM on the objects of each class."""
        return [
            problem.run(seed_centres(problem.X, self.k, rng), self.tolerance, self.iterations)
            for problem in self.problems(data)
        ]

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["RbfModel"]:
        require_room(self.k * data.outputs, data.features)
        runs = self.runs_by_class(data, rng)
        states = [next(run) for run in runs]
        log = [states]
        model = RbfModel(data, 0, self, log, priors_and_costs=self.priors_and_costs(data), sampling=self.sampling(rng))
        yield model
        # The classes take their steps together, and one that has finished waits.
        while not all(state.ended for state in states):
            states = [state if state.ended else next(run) for run, state in zip(runs, states, strict=True)]
            log.append(states)
            yield model.at_step(len(log) - 1)


@dataclass(frozen=True, eq=False)
class RbfModel(Rewindable, BayesClassifier):
    method: RbfNetwork
    log: list[list[EmState[Mixture]]]
    """The states are listed by step, then by class. The whole run shares them, so they may reach beyond this step."""

    @property
    def mixtures(self) -> list[Mixture]:
        return [state.parameters for state in self.log[self.step]]

    def class_log_densities(self, X: Floats) -> Floats:
        """Add up the neurons of each class. This gives ln p(x|y), as (objects, classes)."""
        return np.array([mixture.log_density(X) for mixture in self.mixtures]).T

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        scores = np.array([mixture.log_density_on_grid(xs, ys) for mixture in self.mixtures])
        scores += self.priors_and_costs.log_factors[:, None, None]
        return scores

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        counts = rng.multinomial(count, self.priors_and_costs.priors)
        return [np.concatenate(mixture.draw(own, rng)) for mixture, own in zip(self.mixtures, counts, strict=True)]

    def objective(self, step: int) -> float:
        """Add up the classes' log-likelihoods, or log-posteriors, at this step."""
        return float(np.bincount(self.sample.y) @ [state.objectives[-1] for state in self.log[step]])
