"""Clusters keep their colours while the points are edited, although each run numbers them anew."""

from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Ints
from mllab.base.blocks import evenly_chosen
from mllab.data.labels import MOST_CLASSES
from mllab.evaluation.clusters import counterparts
from mllab.evaluation.run import Run
from mllab.model.model import Model
from mllab.model.partition import Partition, clusters_at
from mllab.model.unsupervised import Clustering

_MOST_COMPARED = 500


class _Shown(NamedTuple):
    run: Run
    model: Clustering
    inks: Ints


def _can_be_matched(old: Clustering, new: Clustering) -> bool:
    """An edit may change how many clusters a partition has, and the others should keep their colours even so."""
    both_partitions = isinstance(old, Partition) and isinstance(new, Partition)
    return (both_partitions or old.clusters == new.clusters) and max(old.clusters, new.clusters) <= MOST_CLASSES


class Palette:
    def __init__(self) -> None:
        self._settled: _Shown | None = None
        """This is the latest picture of a finished run."""

    def inks(self, run: Run, model: Model) -> Ints | None:
        """Choose the inks of the model that is about to be shown.

        Once its run has finished, they stay the same at every step.
        """
        if not isinstance(model, Clustering):
            self._settled = None
            return None
        inks = self._inherited(run, model)
        if run.timeline.finished:
            self._settled = _Shown(run, model, inks)
        return inks

    def _inherited(self, run: Run, model: Clustering) -> Ints:
        before = self._settled
        experiment = run.experiment
        alike = (
            before is not None
            and _can_be_matched(before.model, model)
            and before.model.sample.features == model.sample.features
        )
        # An experiment that no hand has touched looks the same every time.
        if not (before and alike and (experiment.edited or experiment.method.start)):
            return np.arange(model.clusters) % MOST_CLASSES
        count = max(model.clusters, before.model.clusters)
        inks = np.append(before.inks, np.setdiff1d(np.arange(count), before.inks))
        # A dragged centre keeps its number, and so its colour.
        if before.run is run or before.run.experiment.method.start != experiment.method.start:
            return inks[: model.clusters]
        X = model.sample.X[evenly_chosen(len(model.sample), _MOST_COMPARED)]
        new, old = (clusters_at(each, X) for each in (model, before.model))
        return inks[counterparts(new, old, count)[: model.clusters]]
