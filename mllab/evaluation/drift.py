"""Learning from a stream that drifts. Each model first answers a batch, and only then may learn from it.

    frozen:   stays as it was trained
    window:   is trained anew on the latest objects
    online:   w ← w − h ∇L(w, xₜ) on each object xₜ, with random features φ(x)

For classes L is the log loss, and for values half the squared error. Either way ∇L = φ(x) (a(x) − y)ᵀ.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.errors import InputError
from mllab.base.scores import softmax
from mllab.data.points import Points
from mllab.data.scaling import Scaler
from mllab.evaluation.cross_validation import CrossValidator
from mllab.evaluation.population import fresh_points
from mllab.evaluation.random_features import RandomFeatureModel, RandomFeatures
from mllab.model.method import Method
from mllab.model.trained import Trained

STEPS = 50
BATCH = 40
FEWEST_TESTED = 20
MOST_TESTED = 400
_WAVES = 150
_FINENESS = 3.0
_WARM_UP = 2000

_TIME = np.linspace(0, 1, STEPS + 1)
SCHEDULES: dict[str, Floats] = {
    "gradual": _TIME,
    "sudden": 1.0 * (_TIME > 0.4),
    "returning": np.minimum(2 * _TIME, 2 - 2 * _TIME),
    "slide": _TIME,
    "none": 0 * _TIME,
}
"""Each kind of drift has gone so far at each step, from 0 to 1."""


def slid(X: Floats, spreads: float | Floats, training: Floats) -> Floats:
    """Slide objects along the first feature, by so many of the training objects' standard deviations."""
    moved = X.copy()
    moved[:, 0] += spreads * np.nanstd(training[:, 0])
    return moved


def turned(points: Points, angle: float, training: Points) -> Floats:
    """Turn objects about the training objects' centre, in the canvas's plane with both axes standardised.

    An object with a gap on an axis has no place there, and stays.
    """
    scaler = Scaler.standard(training.places[~np.isnan(training.places).any(axis=1)])
    rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    moved = points.placed(points.X, scaler.undo(scaler.apply(points.places) @ rotation))
    return np.where(np.isnan(moved), points.X, moved)


def can_turn(points: Points) -> bool:
    return points.X.shape[1] > 1 and not set(points.axis_names) & set(points.levels) and bool(points.complete.any())


def _rows(points: Points, rows: Ints) -> Points:
    return replace(points.bare, X=points.X[rows], y=points.y[rows], tickets=points.tickets[rows])


class DriftingStream:
    """The objects move, by a quarter turn or by a standard deviation in all, and keep their answers.

    Where the truth is known, every batch is fresh and is its own test. Otherwise the batches are drawn from the
    training points, and so repeat. Then the test points move along with them, and no model ever learns from those.
    """

    def __init__(self, validator: CrossValidator, kind: str) -> None:
        experiment = validator.experiment
        points = experiment.points
        rng = np.random.default_rng(experiment.seed)
        self._experiment = experiment
        self._training = _rows(points, np.flatnonzero(validator.training))
        self.schedule = SCHEDULES[kind]
        self.turns = kind != "slide" and can_turn(points)
        self.is_fresh = experiment.truth is not None
        if self.is_fresh:
            fresh = fresh_points(experiment, STEPS * BATCH + MOST_TESTED, 0)
            source = replace(points.bare, X=fresh.X[:, : points.X.shape[1]], y=fresh.y, tickets=fresh.tickets)
            arriving, tested = np.split(rng.permutation(len(source)), [STEPS * BATCH])
        elif validator.testing.sum() < FEWEST_TESTED:
            raise InputError(f"A stream needs {FEWEST_TESTED} test points. Add points, or hold out more.")
        else:
            source = points
            arriving = rng.choice(np.flatnonzero(validator.training), STEPS * BATCH)
            tested = rng.permutation(np.flatnonzero(validator.testing))[:MOST_TESTED]
        self._tested = _rows(source, tested)
        self.shown = [self._moved(_rows(source, rows), 1 + t) for t, rows in enumerate(np.split(arriving, STEPS))]
        """These are the batches as the canvas has them, without the extra features."""
        self.first_regime = self._seen(self._tested, 0)

    def _moved(self, points: Points, step: int) -> Points:
        amount = self.schedule[step]
        if self.turns:
            return replace(points, X=turned(points, amount * np.pi / 2, self._training))
        return replace(points, X=slid(points.X, amount, self._training.X))

    def _seen(self, points: Points, draw: int) -> Points:
        return self._experiment.widened(points, self._experiment.seed + 1 + draw)

    def batch(self, step: int) -> Points:
        return self._seen(self.shown[step - 1], step)

    def test(self, step: int) -> Points:
        return self.batch(step) if self.is_fresh else self._seen(self._moved(self._tested, step), 0)


class Frozen:
    """A learner holds its present model. This one never changes it."""

    def __init__(self, trained: Trained) -> None:
        self.trained = trained

    def learn(self, batch: Points) -> Bools:
        """Learn from a batch, and mark the objects whose answers were seen."""
        return np.zeros(len(batch), dtype=bool)


class Window(Frozen):
    def __init__(self, trained: Trained, validator: CrossValidator, method: Method, size: int) -> None:
        """The window starts with the training points, in a random order."""
        super().__init__(trained)
        self._validator = validator
        self._method = method
        self._size = size
        rng = np.random.default_rng(validator.experiment.seed)
        self._latest = _rows(validator.points, rng.permutation(np.flatnonzero(validator.training)))

    def learn(self, batch: Points) -> Bools:
        X = np.vstack([self._latest.X, batch.X])[-self._size :]
        y = np.append(self._latest.y, batch.y)[-self._size :]
        self._latest = replace(batch, X=X, y=y, tickets=np.ones(len(y)))
        # One class alone has no boundary to learn, so the last model goes on serving.
        if not batch.classes or len(np.unique(y)) > 1:
            try:
                self.trained = self._validator.fit(self._method, self._latest.labelled, self._latest)
            except InputError as error:
                raise InputError(f"The method cannot be trained on a window of {len(y):,} objects. {error}") from None
        return np.ones(len(batch), dtype=bool)


def sgd(weights: Floats, Phi: Floats, targets: Floats, prior: Floats, rate: float) -> Floats:
    """Take one gradient step on each object in turn. Targets of several columns are classes."""
    weights = weights.copy()
    for phi, target in zip(Phi, targets, strict=True):
        scores = prior + phi @ weights
        answer = softmax(scores[None])[0] if len(target) > 1 else scores
        weights -= rate * np.outer(phi, answer - target)
    return weights


def _stepped(trained: Trained, X: Floats, y: Array) -> Trained:
    model = trained.model
    assert isinstance(model, RandomFeatureModel)
    sample = model.sample
    targets = 1.0 * (y[:, None] == trained.classes) if sample.classes else y[:, None]
    rate = 1.0 if sample.classes else 0.3
    weights = sgd(model.weights, model.features(sample.prepare(X)), targets, sample.prior, rate)
    return Trained(replace(model, weights=weights), trained.classes)


def warmed_up(validator: CrossValidator) -> Trained:
    """Train the online model on the training points, by the same steps that it takes on the stream."""
    points = validator.points
    sample, classes = points.sample(validator.training, validator.experiment.preparation)
    rng = np.random.default_rng(validator.experiment.seed)
    features = RandomFeatures.drawn(sample.X, np.full(_WAVES, _FINENESS), np.full(_WAVES, np.sqrt(2 / _WAVES)), rng)
    blank = RandomFeatureModel(sample, 0, features, np.zeros((_WAVES, sample.outputs)))
    rows = rng.choice(sample.rows, _WARM_UP)
    return _stepped(Trained(blank, classes), points.X[rows], points.y[rows])


class Online(Frozen):
    def learn(self, batch: Points) -> Bools:
        self.trained = _stepped(self.trained, batch.X, batch.y)
        return np.ones(len(batch), dtype=bool)


class Replaying(Frozen):
    """After each new object, this learner takes a step on one of the old training points too."""

    def __init__(self, trained: Trained, validator: CrossValidator) -> None:
        super().__init__(trained)
        self._old = _rows(validator.points, np.flatnonzero(validator.training))
        self._rng = np.random.default_rng(validator.experiment.seed)

    def learn(self, batch: Points) -> Bools:
        old = _rows(self._old, self._rng.integers(len(self._old), size=len(batch)))
        X = np.stack([batch.X, old.X], axis=1).reshape(2 * len(batch), -1)
        y = np.stack([batch.y, old.y], axis=1).ravel()
        self.trained = _stepped(self.trained, X, y)
        return np.ones(len(batch), dtype=bool)


def is_good(trained: Trained, answers: Array) -> Bools:
    """Mark the answers that a lender hopes for: the first class, or a value above the training mean."""
    return np.asarray(answers == trained.classes[0] if trained.classes.size else answers > trained.model.sample.prior)


class Choosing(Frozen):
    """Like a lender, this learner finds out the answers only of the objects that it accepts.

    It accepts those that it expects to be good, and each of the others with the chance `exploring`.
    """

    def __init__(self, trained: Trained, exploring: float, seed: int) -> None:
        super().__init__(trained)
        self._exploring = exploring
        self._rng = np.random.default_rng(seed)

    def learn(self, batch: Points) -> Bools:
        accepted = is_good(self.trained, self.trained.answers(batch.X))
        accepted |= self._rng.random(len(batch)) < self._exploring
        self.trained = _stepped(self.trained, batch.X[accepted], batch.y[accepted])
        return accepted


@dataclass(frozen=True, eq=False)
class Record:
    """A record tells how one learner fared at one step."""

    trained: Trained
    """This is the model after the step."""
    error: float
    """This is its error on the present regime, before it learnt from the batch."""
    first_error: float
    """This is its error on the first regime, after the step."""
    missed: float
    """This is the share of the present regime's good objects that it took for bad, before it learnt."""
    seen: Bools
    """It found out the answers of these objects of the batch."""


def _mean_error(trained: Trained, points: Points) -> float:
    return float(trained.errors(points.X, points.y).mean())


def _missed(trained: Trained, answers: Array, y: Array) -> float:
    good = is_good(trained, y)
    return float(1 - is_good(trained, answers[good]).mean()) if good.any() else np.nan


def prequential(stream: DriftingStream, learners: list[Frozen]) -> Iterator[list[Record]]:
    """Test, then train. Yield a record for each learner before the stream begins, and after each batch."""
    first = stream.first_regime
    waves: dict[RandomFeatures, Floats] = {}

    def error_on_first(trained: Trained) -> float:
        """SGD changes only the weights, so the first regime's random features are computed once."""
        model = trained.model
        if not isinstance(model, RandomFeatureModel):
            return _mean_error(trained, first)
        if model.features not in waves:
            waves[model.features] = model.features(model.sample.prepare(first.X))
        scores = model.scores_or_prior(model.sample.prior + waves[model.features] @ model.weights)
        return float(trained.errors_of(trained.answers_from(scores), first.y).mean())

    def at_start(trained: Trained) -> Record:
        error = error_on_first(trained)
        missed = _missed(trained, trained.answers(first.X), first.y)
        return Record(trained, error, error, missed, np.zeros(0, dtype=bool))

    def advanced(learner: Frozen, batch: Points, test: Points, last: Record) -> Record:
        answers = last.trained.answers(test.X)
        error = float(last.trained.errors_of(answers, test.y).mean())
        missed = _missed(last.trained, answers, test.y)
        seen = learner.learn(batch)
        unchanged = learner.trained is last.trained
        first_error = last.first_error if unchanged else error_on_first(learner.trained)
        return Record(learner.trained, error, first_error, missed, seen)

    records = [at_start(learner.trained) for learner in learners]
    yield records
    for step in range(1, STEPS + 1):
        batch = stream.batch(step)
        test = stream.test(step)
        records = [advanced(learner, batch, test, last) for learner, last in zip(learners, records, strict=True)]
        yield records


def running_mean(values: Floats, span: int) -> Floats:
    """Average each value with those just before it, `span` in all. Gaps are passed over."""
    known = ~np.isnan(values)
    sums, counts = (np.convolve(each, np.ones(span))[: len(values)] for each in (np.nan_to_num(values), known))
    return np.asarray(sums / np.where(counts > 0, counts, np.nan))
