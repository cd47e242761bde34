"""An experiment in training, and how its models do on its points."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Array, Bools, Floats
from mllab.base.errors import InputError
from mllab.base.scores import margins
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.threshold import Threshold, with_threshold
from mllab.evaluation.timeline import Timeline
from mllab.model.measures import Measure, balanced_error, errors_without_answers, measure_of, r_squared
from mllab.model.model import Model
from mllab.model.partition import Partition
from mllab.model.trained import Trained
from mllab.model.unsupervised import Density, Unsupervised


@dataclass(frozen=True, eq=False)
class Assessment:
    """An assessment holds one model's results. Each array has an entry for every point of the experiment."""

    scores: Floats
    answers: Array
    """An answer is an index into the experiment's classes, a cluster number, or a value."""
    margins: Floats
    """In regression these are the residuals a(x) − y. A point that has no margin gets NaN."""
    losses: Floats
    wrong: Bools
    train_error: float
    test_error: float | None
    measure: Measure
    """The training and the test error are means of this measure."""
    balanced_errors: tuple[float | None, float | None] = (None, None)
    """A classifier has a balanced error on the training points, and one on the test points."""
    r2: tuple[float | None, float | None] = (None, None)
    """A regression has an R² on the training points, and one on the test points."""


class Run:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        points = experiment.seen_points
        self.training = experiment.training
        self.testing = experiment.testing
        sample, self.classes = experiment.method.sample_of(points, self.training, experiment.preparation)
        self.sample = sample
        self.X = sample.prepare(points.X)
        # A test point whose class never trained is an error, but has no margin or loss.
        has_every_class = len(sample.classes) == len(points.classes)
        self.scored = experiment.usable if has_every_class else experiment.usable & np.isin(points.y, self.classes)
        y = points.y[self.scored]
        self.scored_y = np.searchsorted(self.classes, y) if sample.classes else y
        self.timeline = Timeline(lambda: experiment.method.train(sample, np.random.default_rng(experiment.seed)))

    def model_at_step(self) -> Model:
        """Train to the end, and return the model at the experiment's step."""
        self.timeline.finish()
        model = self.timeline.at(self.experiment.step)
        if model.failure:
            raise InputError(model.failure)
        return model

    def assess(self, model: Model, threshold: Threshold | None = None, own: Floats | None = None) -> Assessment:
        """A moved threshold changes the answers, and leaves the model's own margins and losses as they are.

        `own` are the model's scores for `X`, if they are at hand.
        """
        if isinstance(model, Partition):
            return self._assess_partition(model)
        points = self.experiment.points
        decider = with_threshold(model, self.classes, threshold)
        scores = model.scores_or_prior(model.scores(self.X) if own is None else own)
        trained = Trained(model, self.classes)
        deciding_scores = scores if decider is model else decider.scores_or_prior(decider.scores(self.X))
        answers = trained.answers_from(deciding_scores)
        all_margins = np.full(len(points), np.nan)
        losses = np.full(len(points), np.nan)
        scored = scores[self.scored]
        y = self.scored_y
        measure = measure_of(model)
        if isinstance(model, Unsupervised):
            errors = errors_without_answers(model, self.X, scores)
            losses[self.scored] = model.costs_of(scored) if isinstance(model, Density) else errors[self.scored]
        else:
            errors = trained.errors_of(answers, points.y)
            losses[self.scored] = model.losses(scored, y)
            all_margins[self.scored] = margins(scored, y) if points.classes else scored[:, 0] - y
        wrong = self.experiment.usable & (errors > 0) & bool(points.classes)
        test_error = float(errors[self.testing].mean()) if self.testing.any() else None
        train_error = float(errors[self.training].mean())
        task = self.experiment.method.task
        balanced = self._by_part(balanced_error, errors) if task == CLASSIFY else (None, None)
        r2 = self._by_part(r_squared, errors) if task == REGRESS else (None, None)
        return Assessment(scores, answers, all_margins, losses, wrong, train_error, test_error, measure, balanced, r2)

    def _assess_partition(self, model: Partition) -> Assessment:
        """There may be as many clusters as objects, so the scores are left out."""
        count = len(self.X)
        costs = model.costs(self.X)
        return Assessment(
            scores=np.empty((count, 0)),
            answers=model.assign(self.X),
            margins=np.full(count, np.nan),
            losses=np.where(self.scored, costs, np.nan),
            wrong=np.zeros(count, dtype=bool),
            train_error=float(costs[self.training].mean()),
            test_error=float(costs[self.testing].mean()) if self.testing.any() else None,
            measure=measure_of(model),
        )

    def _by_part(
        self, judge: Callable[[Floats, Array], float | None], errors: Floats
    ) -> tuple[float | None, float | None]:
        y = self.experiment.points.y
        train, test = (
            judge(errors.compress(part), y.compress(part)) if part.any() else None
            for part in (self.training, self.testing)
        )
        return train, test
