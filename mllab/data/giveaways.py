"""Whether one column alone gives the target away.

It does if it is a copy, a recoding or a monotone function of the target, or if a rule that reads only this column is
nearly always right. The rule is judged on rows that it was not learnt from, so unique values earn it nothing.
"""

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.words import counted
from mllab.data.points import Points

_FEWEST_ROWS = 20
_FEWEST_UNUSUAL = 10
"""With fewer rows than this off the commonest value, a perfect fit may be luck."""
_MOST_TEACHING = 4000
_ERRORS_LEFT = 0.03
_VARIANCE_LEFT = 0.01
"""A near-perfect rule leaves at most these shares of the errors, or of the variance, that the best constant leaves."""
_HOPELESS = 0.3


class GiveawaySearch:
    """A few thousand rows suffice to acquit a column. Whatever is said against one holds for all the labelled rows."""

    def __init__(self, points: Points) -> None:
        self._points = points
        self._rows = np.flatnonzero(points.labelled)
        self._y = points.y[self._rows]
        self._is_ordered = not any(isinstance(label, str) for label in points.classes)
        self._values = self._y.astype(np.float64)
        if points.classes and self._is_ordered:
            self._values = np.array(points.classes, dtype=np.float64)[self._y]
        self._halves, self._teachers = _split(self._y if points.classes else np.zeros(len(self._y), dtype=np.int64))

    def relation(self, column: Floats, is_text: bool) -> str:
        """Say how the column follows from the target, as in "a copy", or return "" if it does not."""
        few = np.concatenate(self._teachers)
        ordered = self._is_ordered and not is_text
        if not _relation(column[self._rows[few]], self._values[few], ordered, fewest_unusual=1, fewest_repeats=1.2):
            return ""
        return _relation(column[self._rows], self._values, ordered, _FEWEST_UNUSUAL, fewest_repeats=2)

    def feat(self, column: Floats) -> str:
        """Say how well the column alone predicts the target, or return "" if that is far from perfect."""
        y = self._y
        first, second = self._teachers
        if len(y) < _FEWEST_ROWS or not len(second):
            return ""
        trial = self._answers(column[self._rows[first]], y[first], column[self._rows[second]])
        if self._loss(trial, y[second]) > _HOPELESS * self._constant_loss(y[second]):
            return ""
        x = column[self._rows]
        loss = sum(
            self._loss(self._answers(x[teachers], y[teachers], x[others]), y[others])
            for teachers, others in zip(self._teachers, reversed(self._halves), strict=True)
        )
        baseline = self._constant_loss(y)
        if self._points.classes:
            if baseline < _FEWEST_UNUSUAL or loss > _ERRORS_LEFT * baseline:
                return ""
            return f"tells the class of {len(y) - int(loss):,} of {counted(len(y), 'row')}"
        if loss >= _VARIANCE_LEFT * baseline or np.count_nonzero(y != np.median(y)) < _FEWEST_UNUSUAL:
            return ""
        return f"explains {np.floor(1000 * (1 - loss / baseline)) / 10:g}% of the variance"

    def _answers(self, x: Floats, y: Array, asked: Floats) -> Array:
        return nearest_class(x, y, asked) if self._points.classes else interpolated_mean(x, y, asked)

    def _loss(self, answers: Array, y: Array) -> float:
        return float(np.count_nonzero(answers != y) if self._points.classes else ((answers - y) ** 2).sum())

    def _constant_loss(self, y: Array) -> float:
        return self._loss(np.asarray(np.bincount(y).argmax() if self._points.classes else y.mean()), y)


def nearest_class(x: Floats, y: Ints, asked: Floats) -> Ints:
    """Answer with the commonest class at the nearest value. A gap is a value of its own, beyond all the others."""
    values, places = np.unique(np.where(np.isnan(x), np.inf, x), return_inverse=True)
    classes = int(y.max()) + 1
    votes = np.bincount(places * classes + y, minlength=len(values) * classes).reshape(-1, classes)
    winners = votes.argmax(axis=1)
    # A lone row between two neighbours that agree is taken for noise.
    is_noise = (votes.sum(axis=1)[1:-1] == 1) & (winners[:-2] == winners[2:])
    winners[1:-1] = np.where(is_noise, winners[:-2], winners[1:-1])
    changes = np.flatnonzero(np.diff(winners))
    borders = (values[changes] + values[changes + 1]) / 2
    return np.append(winners[changes], winners[-1])[np.searchsorted(borders, asked, side="right")]


def interpolated_mean(x: Floats, y: Floats, asked: Floats) -> Floats:
    """Answer from the broken line through the mean at each value. Gaps have a mean of their own."""
    gaps = np.isnan(x)
    at_gaps = y[gaps].mean() if gaps.any() else y.mean()
    if gaps.all():
        return np.full(len(asked), at_gaps)
    values, places, counts = np.unique(x[~gaps], return_inverse=True, return_counts=True)
    means = np.bincount(places, y[~gaps]) / counts
    return np.where(np.isnan(asked), at_gaps, np.interp(asked, values, means))


def _split(groups: Ints) -> tuple[list[Ints], list[Ints]]:
    """Halve each group at random. Return the halves, and of each a few rows to learn from, with every group in them."""
    rng = np.random.default_rng(0)
    present = np.flatnonzero(np.bincount(groups))
    members = [rng.permutation(np.flatnonzero(groups == group)) for group in present] or [groups]
    most = _MOST_TEACHING // len(members)
    halves = [np.sort(np.concatenate([rows[half::2] for rows in members])) for half in (0, 1)]
    teachers = [np.concatenate([rows[half::2][:most] for rows in members]) for half in (0, 1)]
    return halves, teachers


def _relation(x: Floats, y: Floats, ordered: bool, fewest_unusual: int, fewest_repeats: float) -> str:
    """Name the function that gives x from y, wherever x is known. Only `ordered` columns can be compared in size."""
    known = ~np.isnan(x)
    x, y = x[known], y[known]
    answers, places = np.unique(y, return_inverse=True)
    values = np.empty(len(answers))
    values[places] = x
    if not np.array_equal(values[places], x):
        return ""
    _, counts = np.unique(x, return_counts=True)
    if len(x) - counts.max(initial=0) < fewest_unusual:
        return ""
    if ordered and np.array_equal(x, y):
        return "a copy"
    # Any two columns of unique values match one to one, so the values must repeat.
    if len(counts) == len(answers) <= len(x) / fewest_repeats:
        return "a recoding"
    steps = np.diff(values)
    return "a monotone function" if ordered and ((steps >= 0).all() or (steps <= 0).all()) else ""
