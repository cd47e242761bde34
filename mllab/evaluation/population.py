"""Fresh objects from a generator, and what its truth says about any model."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mllab.arrays import Floats
from mllab.data.points import Points
from mllab.evaluation.trained import Trained
from mllab.experiment import Experiment

# Far from the seeds that Resample reaches.
_FRESH_SEEDS = 1_000_000


def fresh_points(experiment: Experiment, size: int, draw: int) -> Points:
    """Independent of the experiment's own, with its extra features. Its truth must be known."""
    assert experiment.truth
    seed = experiment.truth.seed + _FRESH_SEEDS * (1 + draw)
    return experiment.widened(replace(experiment.truth, size=max(size, 10), seed=seed).points(), seed)


@dataclass(frozen=True, eq=False)
class Population:
    """A large fresh sample. Errors are averaged over the true answers at each object, not just the one drawn."""

    experiment: Experiment
    size: int = 4000

    @cached_property
    def points(self) -> Points:
        return fresh_points(self.experiment, self.size, 0)

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        assert self.experiment.truth
        return self.experiment.truth.moments(self.points.X[:, : self.experiment.points.X.shape[1]])

    @property
    def bayes_error(self) -> float:
        """What no model can beat."""
        means, noise = self.moments
        return float((1 - means.max(axis=1) if self.points.classes else noise).mean())

    def true_error(self, trained: Trained) -> float:
        (means, noise), answers = self.moments, trained.answers(self.points.X)
        if self.points.classes:
            return float(1 - means[np.arange(len(answers)), answers].mean())
        return float(((answers - means[:, 0]) ** 2 + noise).mean())
