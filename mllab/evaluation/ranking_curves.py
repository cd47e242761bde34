"""What happens as the threshold for one class moves: ROC, precision and recall; and calibration."""

from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.figures.marks import xy


@dataclass(frozen=True, eq=False)
class Cuts:
    """Every distinct way to cut the objects by score, from accepting none to accepting all."""

    thresholds: Floats
    """A score above the cut's threshold is accepted."""
    false: Floats
    true: Floats
    """The numbers of negative and of positive objects accepted."""
    first_accepting: Ints
    """For each object, the first cut that accepts it."""

    @staticmethod
    def of(scores: Floats, positive: Bools) -> "Cuts":
        falling, places = np.unique(-scores, return_inverse=True)
        room = 1e-6 * (np.abs(falling).max() or 1)
        edges = -np.concatenate([falling[:1] - room, (falling[1:] + falling[:-1]) / 2, falling[-1:] + room])
        false, true = (np.bincount(places + 1, chosen).cumsum(dtype=np.float64) for chosen in (~positive, positive))
        return Cuts(edges, false, true, places + 1)

    @property
    def roc(self) -> Floats:
        return xy(self.false / self.false[-1], self.true / self.true[-1])

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.roc[:, 1], self.roc[:, 0]))

    @property
    def recall_and_precision(self) -> Floats:
        """Accepting nothing counts as precise."""
        return xy(self.true / self.true[-1], np.append(1, self.true[1:] / (self.true + self.false)[1:]))

    @property
    def average_precision(self) -> float:
        recall, precision = self.recall_and_precision.T
        return float(np.diff(recall) @ precision[1:])


def calibration(chances: Floats, positive: Bools, bins: int = 10) -> tuple[Floats, Ints]:
    """For each bin that has objects, (mean probability, share of positives); and each object's place among them."""
    edges = np.linspace(0, 1, bins + 1)[1:-1]
    _, places, counts = np.unique(np.searchsorted(edges, chances), return_inverse=True, return_counts=True)
    return xy(np.bincount(places, chances) / counts, np.bincount(places, positive) / counts), places
