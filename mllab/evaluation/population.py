"""Fresh objects from a generator, and what its truth says about any model."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.data.distributions import Oval
from mllab.data.generators import Recipe
from mllab.data.points import Points
from mllab.data.rebalancing import AS_THEY_ARE
from mllab.evaluation.clusters import adjusted_rand
from mllab.evaluation.experiment import Experiment
from mllab.model.measures import measure_of
from mllab.model.trained import Trained
from mllab.model.unsupervised import Clustering, Density, SingleGaussian

# Far from the seeds that Resample reaches.
_FRESH_SEEDS = 1_000_000


def _fresh_recipe(experiment: Experiment, size: int, draw: int) -> Recipe:
    assert experiment.truth
    return replace(experiment.truth, size=max(size, 10), seed=experiment.truth.seed + _FRESH_SEEDS * (1 + draw))


def fresh_points(experiment: Experiment, size: int, draw: int) -> Points:
    """Draw points independent of the experiment's own, and add its extra features. Its truth must be known."""
    recipe = _fresh_recipe(experiment, size, draw)
    return experiment.widened(recipe.points(), recipe.seed)


@dataclass(frozen=True, eq=False)
class Population:
    """A population is a large fresh sample.

    Errors are averaged over the true distribution of answers at each object, not just over the one drawn.
    """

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
    def is_balanced(self) -> bool:
        """If the experiment rebalances its classes, both errors below are balanced ones."""
        return bool(self.points.classes) and self.experiment.preparation.rebalance != AS_THEY_ARE

    @cached_property
    def _gains(self) -> Floats:
        """Each answer at each object is right with this chance, times its class's weight if errors are balanced."""
        chances = self.moments[0]
        return chances / np.maximum(chances.shape[1] * chances.mean(axis=0), 1e-300) if self.is_balanced else chances

    @property
    def bayes_error(self) -> float:
        """Return the error that no model can beat."""
        return float((1 - self._gains.max(axis=1) if self.points.classes else self.moments[1]).mean())

    def true_error(self, trained: Trained) -> float:
        if not self.points.supervised:
            return float(trained.errors(self.points.X, self.points.y).mean())
        means, noise = self.moments
        answers = trained.answers(self.points.X)
        if self.points.classes:
            return float(1 - self._gains[np.arange(len(answers)), answers].mean())
        return float(((answers - means[:, 0]) ** 2 + noise).mean())

    def agreement(self, trained: Trained) -> float:
        """Return the adjusted Rand index of a model's clusters against the true groups."""
        groups = _fresh_recipe(self.experiment, self.size, 0).grouped()[1]
        return adjusted_rand(groups, trained.answers(self.points.X))

    @cached_property
    def _entropy(self) -> float:
        assert self.experiment.truth
        return -float(self.experiment.truth.log_density(self.points.X).mean())

    def divergence(self, trained: Trained) -> tuple[float, bool] | None:
        """Return KL(truth ‖ model) in nats, and whether it is exact.

        The result is None unless the model is a density over the same space as the truth.
        """
        model = trained.model
        sample = trained.model.sample
        truth = self.experiment.truth
        comparable = sample.only_scaled and not self.experiment.extras.count
        if not (truth and comparable and isinstance(model, Density) and model.has_density):
            return None
        first, *others = truth.distributions
        unit = sample.scaler.unit
        if isinstance(model, SingleGaussian) and isinstance(first, Oval) and not others:
            true_mean = sample.scaler.apply(first.mean)
            true_covariance = first.covariance / np.outer(unit, unit)
            return model.divergence_from(true_mean, true_covariance), True
        # Scaling the features scales the density too. Chance alone can take the estimate below zero.
        return max(self.true_error(trained) + float(np.log(unit).sum()) - self._entropy, 0.0), False

    def verdict(self, trained: Trained) -> str:
        """Say in one line how the model compares with the truth."""
        measure = measure_of(trained.model)
        if isinstance(trained.model, Clustering):
            agreement = round(self.agreement(trained), 2) + 0.0
            return f"Agreement with the true groups {agreement:.2f} (adjusted Rand)".replace("-", "−")
        if divergence := self.divergence(trained):
            nats, exact = divergence
            return f"KL(truth ‖ model) {'=' if exact else '≈'} {measure.text(nats if exact else round(nats, 2))} nats"
        name = "balanced error" if self.is_balanced else "error" if self.points.supervised else measure.name
        line = f"True {name} {measure.text(self.true_error(trained))}"
        least = "at best" if self.is_balanced else "Bayes error"
        return f"{line} · {least} {measure.text(self.bayes_error)}" if self.points.supervised else line
