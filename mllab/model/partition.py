"""Clusterings without centres, which name a cluster outright and may have thousands of them, or none."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.scores import NO_ANSWER
from mllab.model.model import Model
from mllab.model.unsupervised import Clustering

NOISE = NO_ANSWER


class Assigning(Model):
    """The model answers without scores, so a map of it never needs a column for each cluster."""

    @abstractmethod
    def assign(self, X: Floats) -> Ints:
        """Return each object's cluster, or `NOISE` if it is in none."""

    def confidence(self, lead: Array) -> Array:
        return lead / 2


class Partition(Assigning, Clustering):
    finds_noise: ClassVar[bool] = False
    """If this is true, an object's cost is 1 for noise and else 0. Otherwise it is 1 − its silhouette."""

    @property
    def is_complete(self) -> bool:
        """Until this is true, an object in no cluster may yet be reached, and is not called noise."""
        return True

    def scores(self, X: Floats) -> Floats:
        """An object scores 1 for its cluster and 0 for the others. Noise scores 0 for all."""
        return np.asarray(self.assign(X)[:, None] == np.arange(self.clusters), dtype=np.float64)


def clusters_at(model: Clustering, X: Floats) -> Ints:
    """Return each object's cluster, or `NOISE`, for a clustering of any kind."""
    return model.assign(X) if isinstance(model, Partition) else np.asarray(model.scores(X).argmax(axis=1))
