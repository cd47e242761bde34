"""Clusters keep their colours while the points are edited, although each run numbers them anew."""

from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Ints
from mllab.base.blocks import evenly_chosen
from mllab.evaluation.clusters import counterparts
from mllab.evaluation.run import Run
from mllab.model.model import Model
from mllab.model.unsupervised import Clustering

_MOST_COMPARED = 500


class _Shown(NamedTuple):
    run: Run
    model: Clustering
    inks: Ints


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
            and before.model.clusters == model.clusters
            and before.model.sample.features == model.sample.features
        )
        # An experiment that no hand has touched looks the same every time.
        if not (before and alike and (experiment.edited or experiment.method.start)):
            return np.arange(model.clusters)
        # A dragged centre keeps its number, and so its colour.
        if before.run is run or before.run.experiment.method.start != experiment.method.start:
            return before.inks
        X = model.sample.X[evenly_chosen(len(model.sample), _MOST_COMPARED)]
        new, old = (each.scores(X).argmax(axis=1) for each in (model, before.model))
        return before.inks[counterparts(new, old, model.clusters)]
