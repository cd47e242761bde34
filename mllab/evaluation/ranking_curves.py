"""The ROC and precision–recall curves, which follow one class's threshold, and the calibration curve."""

from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.figures.marks import xy


@dataclass(frozen=True, eq=False)
class Cuts:
    """The cuts are all the distinct ways to part the objects by score, from accepting none to accepting all."""

    thresholds: Floats
    """A score above the cut's threshold is accepted."""
    false_positives: Floats
    true_positives: Floats
    """These count the negative and the positive objects that each cut accepts."""
    first_accepting: Ints
    """Each object is first accepted by the cut with this number."""

    @staticmethod
    def of(scores: Floats, positive: Bools) -> "Cuts":
        falling, places = np.unique(-scores, return_inverse=True)
        room = 1e-6 * (np.abs(falling).max() or 1)
        edges = -np.concatenate([falling[:1] - room, (falling[1:] + falling[:-1]) / 2, falling[-1:] + room])
        false_positives = np.bincount(places + 1, ~positive).cumsum(dtype=np.float64)
        true_positives = np.bincount(places + 1, positive).cumsum(dtype=np.float64)
        return Cuts(edges, false_positives, true_positives, places + 1)

    @property
    def roc(self) -> Floats:
        return xy(self.false_positives / self.false_positives[-1], self.true_positives / self.true_positives[-1])

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.roc[:, 1], self.roc[:, 0]))

    @property
    def recall_and_precision(self) -> Floats:
        """Accepting nothing counts as precise."""
        accepted = self.true_positives + self.false_positives
        recall = self.true_positives / self.true_positives[-1]
        precision = np.append(1, self.true_positives[1:] / accepted[1:])
        return xy(recall, precision)

    @property
    def average_precision(self) -> float:
        recall, precision = self.recall_and_precision.T
        return float(np.diff(recall) @ precision[1:])


def calibration(chances: Floats, positive: Bools, bins: int = 10) -> tuple[Floats, Ints]:
    """Return (mean probability, share of positives) for each bin that has objects, and each object's bin."""
    edges = np.linspace(0, 1, bins + 1)[1:-1]
    _, places, counts = np.unique(np.searchsorted(edges, chances), return_inverse=True, return_counts=True)
    return xy(np.bincount(places, chances) / counts, np.bincount(places, positive) / counts), places
